//! The characters and the n-grams that have embeddings.

use std::cmp::Reverse;
use std::hash::Hash;
use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use ieum_text::{is_hangul, is_hanzi};

/// The row of a character that training has hidden, and the character that stands for it.
pub(crate) const MASK: (u32, char) = (0, '\u{10FFFF}');
/// The mask's row and three for unknown characters come before the alphabet's.
const RESERVED_ROWS: usize = 4;

/// The most characters in an n-gram.
pub(crate) const LONGEST_GRAM: usize = 10;
/// A character sums apart the n-grams that start at it, pass through it and end at it, as in
/// SoftLexicon (Ma et al. 2020).
pub(crate) const ROLES: usize = 3;

/// The words of a lexicon share this many rows, which come first in the table of n-grams.
const CLASSES: usize = 1 << u8::BITS;

/// The rows of a network's two embedding tables.
///
/// N-grams are kept only as hashes, so about one unknown n-gram in 10,000 passes for a known one.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    pub(crate) alphabet: Vec<u32>,
    /// First the lexicon's words, and then the n-grams that have rows of their own.
    pub(crate) hashes: Vec<u32>,
    /// The class of each word.
    pub(crate) classes: Vec<u8>,
    character_rows: HashMap<u32, u32>,
    /// Places in `hashes`: the last of each hash, and for each place the one before it.
    last: HashMap<u32, u32>,
    previous: Vec<u32>,
}

impl Vocabulary {
    pub(crate) fn new(alphabet: Vec<u32>, hashes: Vec<u32>, classes: Vec<u8>) -> Self {
        let character_rows = alphabet.iter().copied().zip(RESERVED_ROWS as u32..).collect();
        let mut last = HashMap::with_capacity(hashes.len());
        let link = |(&hash, place)| last.insert(hash, place).unwrap_or(u32::MAX);
        let previous = hashes.iter().zip(0..).map(link).collect();
        Self { alphabet, hashes, classes, character_rows, last, previous }
    }

    /// The commonest characters of `text`, in at most `rows` rows, and no n-grams.
    pub fn of_characters(text: impl IntoIterator<Item = char>, rows: usize) -> Self {
        let weighted = text.into_iter().map(|character| (u32::from(character), 1));
        Self::new(heaviest(weighted, rows.saturating_sub(RESERVED_ROWS)), Vec::new(), Vec::new())
    }

    /// The same characters with a lexicon. Its words of one class share an embedding, so that what
    /// is learned of one holds for those that training never met.
    pub fn with_lexicon<'a>(&self, words: impl IntoIterator<Item = (&'a [char], u8)>) -> Self {
        let mut words: Vec<_> = hashed(words).collect();
        words.sort_unstable();
        words.dedup();
        let (hashes, classes) = words.into_iter().unzip();
        Self::new(self.alphabet.clone(), hashes, classes)
    }

    /// The same characters and lexicon, with a row for each of the `count` n-grams whose weights
    /// have the greatest sums.
    pub fn with_grams<'a>(
        &self,
        weighted: impl IntoIterator<Item = (&'a [char], u32)>,
        count: usize,
    ) -> Self {
        let hashes =
            [&self.hashes[..self.classes.len()], &heaviest(hashed(weighted), count)].concat();
        Self::new(self.alphabet.clone(), hashes, self.classes.clone())
    }

    /// The rows of the table of n-grams.
    pub(crate) fn gram_count(&self) -> usize {
        CLASSES + self.hashes.len().saturating_sub(self.classes.len())
    }

    /// The rows of the table of characters.
    pub fn character_count(&self) -> usize {
        RESERVED_ROWS + self.alphabet.len()
    }

    /// The characters that have a row of their own.
    pub fn characters(&self) -> impl Iterator<Item = char> {
        self.alphabet.iter().copied().filter_map(char::from_u32)
    }

    pub(crate) fn row(&self, character: char) -> u32 {
        match self.character_rows.get(&u32::from(character)) {
            Some(&row) => row,
            None if character == MASK.1 => MASK.0,
            None if is_hangul(character) => 1,
            None if is_hanzi(character) => 2,
            None => 3,
        }
    }

    /// Gives `visit` the span and the row of each known n-gram, in order of start.
    #[inline]
    pub(crate) fn each_gram(&self, text: &[char], mut visit: impl FnMut(Range<usize>, u32)) {
        for (start, first) in text.iter().enumerate() {
            let mut hash = extend_hash(0, first);
            for (last, next) in text.iter().enumerate().skip(start + 1).take(LONGEST_GRAM - 1) {
                hash = extend_hash(hash, next);
                let mut place = self.last.get(&hash).map_or(usize::MAX, |&it| it as usize);
                while let Some(&previous) = self.previous.get(place) {
                    let own = || (CLASSES + place - self.classes.len()) as u32;
                    visit(
                        start..last + 1,
                        self.classes.get(place).map_or_else(own, |&it| it.into()),
                    );
                    place = previous as usize;
                }
            }
        }
    }
}

/// Where an n-gram's embedding is added, among the [`ROLES`] sums of each character.
#[inline]
pub(crate) fn slots(span: Range<usize>) -> impl Iterator<Item = usize> {
    span.clone()
        .map(move |at| ROLES * at + usize::from(at > span.start) + usize::from(at + 1 == span.end))
}

/// Leaves out what is too short or too long to be looked up.
fn hashed<'a, T>(
    grams: impl IntoIterator<Item = (&'a [char], T)>,
) -> impl Iterator<Item = (u32, T)> {
    let usable = grams.into_iter().filter(|it| (2..=LONGEST_GRAM).contains(&it.0.len()));
    usable.map(|(gram, value)| (gram.iter().fold(0, extend_hash), value))
}

/// Stored taggers depend on this function.
#[inline]
fn extend_hash(hash: u32, character: &char) -> u32 {
    let mixed = (hash ^ u32::from(*character)).wrapping_add(1).wrapping_mul(0x9e37_79b1);
    mixed ^ mixed >> 15
}

fn heaviest<K: Copy + Hash + Ord>(
    weighted: impl Iterator<Item = (K, u32)>,
    count: usize,
) -> Vec<K> {
    let mut sums = HashMap::<K, u32>::default();
    for (key, weight) in weighted {
        let sum = sums.entry(key).or_default();
        *sum = sum.saturating_add(weight);
    }
    let mut ranked: Vec<_> = sums.into_iter().map(|(key, sum)| (Reverse(sum), key)).collect();
    ranked.sort_unstable();
    ranked.into_iter().take(count).map(|(_, key)| key).collect()
}
