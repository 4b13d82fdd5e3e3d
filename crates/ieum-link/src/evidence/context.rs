//! A window indexed by term, so that any description can be held up against it quickly.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use ieum_text::{Kind, Standing};

use super::profile::{Place, Profile};
use crate::text::{Passage, Term};

/// An entity that the window surely mentions, which tells on the spans around it.
#[derive(Debug)]
pub(super) struct Landmark {
    pub(super) range: Range<usize>,
    pub(super) profile: Arc<Profile>,
}

/// The most landmarks of a window: one for each bit of [`Occurrences::landmarks`].
pub(super) const MOST_LANDMARKS: usize = u16::BITS as usize;
/// So many words of sport leave no doubt of a sentence's subject, and one in ten of a longer text's.
const SPORTING_WORDS: usize = 3;

#[derive(Clone, Copy, Default)]
struct Occurrences {
    /// Where the term's words are listed in [`Context::words`].
    words: [u32; 2],
    /// A bit for each landmark whose description has the term.
    landmarks: u16,
}

pub(super) struct Context<'a> {
    pub(super) passage: &'a Passage,
    pub(super) landmarks: Vec<Landmark>,
    pub(super) years: Vec<i32>,
    /// The sum of the distinct terms' squared weights.
    pub(super) mass: f32,
    /// From zero to one, by its words of sport.
    pub(super) sport: f32,
    terms: HashMap<Term, Occurrences>,
    words: Vec<u32>,
}

/// Where in a window a description is compared from.
pub(super) struct Viewpoint {
    /// The span's words, whose terms every candidate would share.
    pub(super) words: Range<usize>,
    /// A bit for each landmark that is some other name.
    pub(super) landmarks: u16,
    /// The word before the span is an occupation, as in 가수 이승철.
    pub(super) follows_occupation: bool,
    /// The kind of thing that the word before is a word for.
    pub(super) introduced_as: Option<Kind>,
    /// What puts its bearer in private life, if a word beside it does.
    pub(super) standing: Option<Standing>,
}

/// Sums over shared terms, mostly of their squared weights.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Overlap {
    pub(super) all: f32,
    pub(super) rare: f32,
    pub(super) words: f32,
    pub(super) numbers: f32,
    pub(super) rarest: f32,
    pub(super) near: f32,
    pub(super) adjacent: f32,
    pub(super) with_landmarks: f32,
    /// The weight of the title's rarest term that the text lacks.
    pub(super) omitted: f32,
    pub(super) qualifier: Coverage,
    pub(super) title: Coverage,
    pub(super) title_by_landmarks: Coverage,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Coverage {
    found: f32,
    total: f32,
}

impl Coverage {
    fn add(&mut self, weight: f32, is_found: bool) {
        self.total += weight;
        self.found += weight * f32::from(is_found);
    }

    pub(super) fn share(self) -> f32 {
        self.found / self.total.max(f32::EPSILON)
    }
}

impl<'a> Context<'a> {
    pub(super) fn new(passage: &'a Passage, landmarks: Vec<Landmark>) -> Self {
        let mut found: Vec<_> =
            passage.terms.entries().map(|(word, term)| (term.term, word, term.weight)).collect();
        found.sort_unstable_by_key(|&(term, word, _)| (term, word));
        let expected = found.len() + landmarks.iter().map(|l| l.profile.terms.len()).sum::<usize>();
        let mut terms = HashMap::with_capacity_and_hasher(expected, Default::default());
        let (mut start, mut mass) = (0, 0.0);
        for group in found.chunk_by(|a, b| a.0 == b.0) {
            let (term, _, weight) = group[0];
            let end = start + group.len() as u32;
            terms.insert(term, Occurrences { words: [start, end], landmarks: 0 });
            (start, mass) = (end, mass + weight * weight);
        }
        for (bit, landmark) in landmarks.iter().enumerate() {
            for &(term, ..) in &landmark.profile.terms {
                terms.entry(term).or_default().landmarks |= 1 << bit;
            }
        }
        let words = found.into_iter().map(|(_, word, _)| word).collect();
        let (text, grammar) = (passage.chars(), passage.grammar);
        let is_of_sport = |word: &&Range<usize>| {
            let end = word.start + grammar.stem(&text[(*word).clone()]).len();
            grammar.lexicon().is_of_sport(&text[..end])
        };
        let enough = SPORTING_WORDS.max(passage.words.len() / 10);
        let sport =
            passage.words.iter().filter(is_of_sport).take(enough).count() as f32 / enough as f32;
        Self { passage, landmarks, years: passage.years().collect(), mass, sport, terms, words }
    }

    pub(super) fn viewpoint(&self, range: &Range<usize>) -> Viewpoint {
        let text = self.passage.chars();
        let is_other = |landmark: &Landmark| {
            let is_apart = landmark.range.end <= range.start || range.end <= landmark.range.start;
            is_apart && text[landmark.range.clone()] != text[range.clone()]
        };
        let bits = self.landmarks.iter().enumerate().map(|(bit, l)| u16::from(is_other(l)) << bit);
        let words = self.passage.words_in(range);
        // A form puts a colon between a role and the name.
        let is_next_to = |word: &&Range<usize>| {
            word.end + 1 >= range.start
                || text[word.end..range.start].iter().all(|it| " :".contains(*it))
        };
        let before = self.passage.words[..words.start].last().filter(is_next_to);
        let (before, lexicon) =
            (&text[..before.map_or(0, |word| word.end)], self.passage.grammar.lexicon());
        let after = self.passage.words.get(words.end).filter(|it| it.start <= range.end + 1);
        let after =
            after.map_or(0, |it| it.start + self.passage.grammar.stem(&text[it.clone()]).len());
        // A friend is the writer's own, unless the text names someone else whose friend it may be.
        let names_another = || self.landmarks.iter().any(|it| is_other(it) && it.profile.is_human);
        let standing = (lexicon.standing(before))
            .filter(|&it| it != Standing::Relation || !names_another())
            .or_else(|| lexicon.standing(&text[..after]).filter(|&it| it == Standing::Lay));
        Viewpoint {
            words,
            landmarks: bits.sum(),
            follows_occupation: lexicon.calling(before).is_some(),
            introduced_as: lexicon.kind_of(before),
            standing,
        }
    }

    pub(super) fn overlap(&self, profile: &Profile, from: &Viewpoint) -> Overlap {
        let mut overlap = Overlap::default();
        for &(term, weight, place) in &profile.terms {
            let found = self.terms.get(&term);
            if found.is_none() && place == Place::Description {
                continue;
            }
            let Occurrences { words: [start, end], landmarks } = found.copied().unwrap_or_default();
            let (square, by_landmark) = (weight * weight, landmarks & from.landmarks != 0);
            let distance = |&word: &u32| {
                let word = word as usize;
                from.words.start.saturating_sub(word).max((word + 1).saturating_sub(from.words.end))
            };
            let distance = self.words[start as usize..end as usize].iter().map(distance).min();
            match place {
                Place::Qualifier => overlap.qualifier.add(weight, distance.is_some()),
                Place::Title => overlap.title_by_landmarks.add(weight, by_landmark),
                Place::Description => {}
            }
            if distance == Some(0) {
                continue;
            }
            if place == Place::Title {
                overlap.title.add(weight, distance.is_some());
            }
            let Some(distance) = distance else {
                overlap.omitted = overlap.omitted.max(weight * f32::from(place == Place::Title));
                overlap.with_landmarks += square * f32::from(by_landmark);
                continue;
            };
            overlap.all += square;
            overlap.rare += square * square;
            overlap.words += square * f32::from(term.is_long());
            overlap.numbers += square * f32::from(term.is_number());
            overlap.rarest = overlap.rarest.max(weight);
            overlap.near += square * 3.0 / (2.0 + distance as f32);
            overlap.adjacent = overlap.adjacent.max(weight * f32::from(distance == 1));
        }
        overlap
    }
}
