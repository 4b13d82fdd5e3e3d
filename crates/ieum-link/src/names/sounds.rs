//! Other spellings of a foreign name, which mostly differ in their vowels: 탐 크루즈 for 톰 크루즈.
//!
//! Titles are indexed by their consonants, as in Soundex (Russell 1918).

use std::ops::RangeInclusive;

use ieum_text::{is_hanzi, romanise, sound_class};

use super::index::key_of_title;
use super::{Dictionary, Kinds, Name};

/// Fewer consonants tell too little, and a title with more is found by its bigrams.
const CONSONANTS: RangeInclusive<usize> = 3..=10;
const LEAST_LIKENESS: f32 = 0.6;
const LONGEST_NATIVE: usize = 4;
const MOST_SUGGESTED: usize = 3;
/// Only so much of a name is listened to.
const LONGEST: usize = 64;

/// A key in Latin letters, with one for all those that transcriptions mix up. One with Hanzi has
/// none, since two that sound alike make different names.
pub(crate) fn sounds(key: &[char]) -> Option<Vec<u8>> {
    let key = key.iter().take(LONGEST).copied();
    let sounds =
        (!key.clone().any(is_hanzi)).then(|| Vec::from_iter(romanise(key).map(sound_class)));
    sounds.filter(|it| !it.is_empty())
}

/// One less the share of two names' sounds that must be edited to make one the other.
pub(crate) fn likeness(a: &Vec<u8>, b: &Vec<u8>) -> f32 {
    1.0 - strsim::generic_levenshtein(a, b) as f32 / a.len().max(b.len()).max(1) as f32
}

/// What a name is indexed under. It is longer than a bigram, so the two can share an index.
pub(super) fn consonants(sounds: &[u8]) -> Option<String> {
    // A doubled letter is one sound, and so are "ch" and "sh".
    let runs = sounds.chunk_by(|a, b| a == b || [*a, *b] == *b"sh");
    let consonants =
        String::from_iter(runs.map(|run| char::from(run[0])).filter(|it| !"aeiou".contains(*it)));
    CONSONANTS.contains(&consonants.len()).then_some(consonants)
}

/// Adds the entities whose titles sound most like the name.
pub(crate) fn suggest_sound_alikes(name: &mut Name, dictionary: &Dictionary) {
    let Some(own) = sounds(&name.key) else { return };
    // A native name has one spelling: 김민수 is not 김만수.
    let is_surname = |first: &char| dictionary.grammar.lexicon().is_surname(*first);
    let is_foreign = name.key.len() > LONGEST_NATIVE || !name.key.first().is_some_and(is_surname);
    let Some(written) = consonants(&own).filter(|_| is_foreign) else { return };
    // English "th" becomes either: 매튜 and 매슈.
    let swapped = written.match_indices(['s', 't']).map(|(at, letter)| {
        [&written[..at], if letter == "s" { "t" } else { "s" }, &written[at + 1..]].concat()
    });
    let mut alike = Vec::new();
    for spelling in swapped.chain([written.clone()]) {
        for (first, shard) in dictionary.kb.shards() {
            for entity in
                shard.grams().get(spelling.chars()).iter().map(|it| first.wrapping_add(*it))
            {
                let title = key_of_title(&dictionary.kb.entity(entity).name());
                alike.extend(sounds(&title).map(|it| (likeness(&own, &it), entity)));
            }
        }
    }
    alike.retain(|it| it.0 >= LEAST_LIKENESS);
    alike.sort_by(|a, b| b.0.total_cmp(&a.0));
    alike.into_iter().take(MOST_SUGGESTED).for_each(|it| name.suggest(it.1, Kinds::SOUNDED));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_spellings_of_a_foreign_name_have_the_same_consonants() {
        let indexed =
            |name: &str| consonants(&sounds(&Vec::from_iter(name.chars())).unwrap()).unwrap();
        for [a, b] in [["탐크루즈", "톰크루즈"], ["숀코넬리", "숀코너리"], ["헐리우드", "할리우드"]]
        {
            assert_eq!(indexed(a), indexed(b));
        }
        assert_ne!(indexed("탐크루즈"), indexed("탐행크스"));
        assert_eq!(sounds(&['恒', '大', 'f', 'c']), None);
    }
}
