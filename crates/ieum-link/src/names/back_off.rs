//! Guesses for a given span that names nothing exactly.

use std::cmp::Reverse;

use foldhash::HashMap;
use ieum_text::{Grammar, is_hanzi, readings, splits_foreign_word};

use super::index::plain_keys;
use super::{Dictionary, Kinds, Mask, Name, key, spot};

/// A longer span is no name, and only its start is searched.
const LONGEST_NAME: usize = 64;
/// How many entities each way of guessing offers.
const GUESSES: usize = 4;

/// Adds to `name` the entities of other spellings, of its parts and of similar titles.
pub(crate) fn back_off(name: &mut Name, span: &[char], dictionary: &Dictionary) {
    let span = &span[..span.len().min(LONGEST_NAME)];
    let mut suggest = |spelling: &[char], kinds, most| {
        let other = dictionary.look_up(key(spelling).collect(), &Mask::default());
        let exact = other.candidates.iter().filter(|found| found.kinds.intersects(Kinds::EXACT));
        // By popularity alone, since the counts would give a training example away.
        let mut exact: Vec<_> = exact.map(|found| found.entity).collect();
        let popularity = |entity| dictionary.kb.popularity(entity).unwrap_or(0.0).to_bits();
        exact.sort_by_key(|&entity| (Reverse(popularity(entity)), entity));
        exact.into_iter().take(most).for_each(|entity| name.suggest(entity, kinds));
    };
    for spelling in respellings(span, dictionary.grammar) {
        suggest(&spelling, Kinds::RESPELT, GUESSES);
    }
    let mut parts = spot(span, dictionary);
    parts.retain(|part| (2..span.len()).contains(&part.range.len()));
    parts.sort_by_key(|part| Reverse(part.range.len()));
    for part in parts.into_iter().take(GUESSES) {
        suggest(&span[part.range], Kinds::PART, 2);
    }
    for entity in similar_titles(&key(span).collect::<Vec<_>>(), dictionary) {
        // Being merely similar counts against a candidate, so it is said only of new ones.
        if name.candidates.iter().all(|found| found.entity != entity) {
            name.suggest(entity, Kinds::SIMILAR);
        }
    }
}

/// The span without its punctuation, legal form or particles, and with its Hanja read aloud.
fn respellings(span: &[char], grammar: &dyn Grammar) -> Vec<Vec<char>> {
    let plain = plain_keys(&String::from_iter(span));
    let mut spellings: Vec<Vec<char>> = plain.map(|key| key.chars().collect()).collect();
    let written: Vec<char> = key(span).collect();
    spellings.retain(|spelling| *spelling != written);
    for piece in span.split(|character| matches!(character, '(' | ')')) {
        let Some(first) = piece.iter().position(|c| c.is_alphanumeric()) else { continue };
        let last = piece.iter().rposition(|c| c.is_alphanumeric()).unwrap_or(first);
        let piece = &piece[first..=last];
        spellings.extend([piece.to_vec(), grammar.stem(piece).to_vec()]);
        // A name's first sound is the one that varies: 李 is 리 or 이.
        for opening in readings(piece[0]).filter(|_| is_hanzi(piece[0])) {
            let rest = piece[1..].iter().map(|&c| readings(c).next().unwrap_or(c));
            spellings.push(std::iter::once(opening).chain(rest).collect());
        }
    }
    // The sign of C# is no punctuation.
    let is_sign = |&at: &usize| !span[at].is_alphanumeric() && splits_foreign_word(span, at);
    let sign = (0..span.len()).find(is_sign).map(|at| span[at]);
    spellings.retain(|spelling| spelling != span && sign.is_none_or(|it| spelling.contains(&it)));
    spellings.dedup();
    spellings
}

/// The entities whose titles have the most of a key's bigrams and the fewest others.
fn similar_titles(key: &[char], dictionary: &Dictionary) -> Vec<u32> {
    const SHORTLIST: usize = 48;
    let mut shared: HashMap<u32, usize> = HashMap::default();
    for (first, shard) in dictionary.kb.shards() {
        for at in key.windows(2).flat_map(|gram| shard.grams().get(gram.iter().copied())) {
            *shared.entry(first.wrapping_add(*at)).or_default() += 1;
        }
    }
    let least = shared.values().max().map_or(0, |most| most.saturating_sub(1).max(2));
    let mut shortlist: Vec<_> = shared.into_iter().filter(|&(_, grams)| grams >= least).collect();
    shortlist.sort_unstable_by_key(|&(entity, grams)| (Reverse(grams), entity));
    shortlist.truncate(SHORTLIST);
    shortlist.sort_by_cached_key(|&(entity, grams)| {
        let length = dictionary.kb.entity(entity).name().chars().count();
        Reverse(1000 * grams / (length + key.len()))
    });
    shortlist.into_iter().take(GUESSES).map(|(entity, _)| entity).collect()
}

/// Dice's coefficient of two keys' runs of `n` characters.
pub(crate) fn dice<T: PartialEq>(a: &[T], b: &[T], n: usize) -> f32 {
    if a == b {
        return 1.0;
    }
    let [a, b] = [a, b].map(|key| key[..key.len().min(LONGEST_NAME)].windows(n));
    let shared = a.clone().filter(|gram| b.clone().any(|other| other == *gram)).count();
    2.0 * shared.min(b.len()) as f32 / (a.len() + b.len()).max(1) as f32
}
