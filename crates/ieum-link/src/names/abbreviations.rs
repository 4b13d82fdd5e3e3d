//! Full names for a short form, which keeps some of their characters in order: 국정원 for 국가정보원,
//! 北大 for 北京大学.

use std::cmp::Reverse;
use std::sync::Arc;

use ieum_store::kb::{AliasIndex, Prefix};
use ieum_text::Kind;

use super::{Dictionary, Kinds, Mask, Name};

/// The lengths of a short form. Headlines call a country by its first character.
const LENGTHS: std::ops::RangeInclusive<usize> = 1..=12;
/// The most characters that are dropped between two that are kept: 전국교직원노동조합 is 전교조.
const LONGEST_GAP: usize = 4;
/// The most that are dropped at the end, and at the start of a form that is long enough to tell.
const LONGEST_EDGE: usize = 2;
const MOST_SUGGESTED: usize = 12;

/// Adds the best known of the entities that `name` could be short for.
pub(crate) fn suggest_full_names(name: &mut Name, dictionary: &Dictionary) {
    if !LENGTHS.contains(&name.key.len()) {
        return;
    }
    let cache = &dictionary.full_names;
    let entities = cache.get(&name.key).unwrap_or_else(|| {
        let found = best_known_full_names(&name.key, dictionary);
        cache.insert(name.key.clone(), found.clone());
        found
    });
    let is_guess =
        |&entity: &u32| name.candidates.iter().all(|it| it.entity != entity || !it.is_direct());
    let guesses = Vec::from_iter(entities.iter().copied().filter(is_guess).take(MOST_SUGGESTED));
    guesses.into_iter().for_each(|it| name.suggest(it, Kinds::ABBREVIATED));
}

fn best_known_full_names(short: &[char], dictionary: &Dictionary) -> Arc<[u32]> {
    /// Enough that some are left beside a name's own bearers.
    const MOST_KEPT: usize = 256;
    let mut entities = Vec::new();
    for (first, shard) in dictionary.kb.shards() {
        let postings = full_names(shard.names(), short).flat_map(|it| shard.names().postings(it));
        let is_whole =
            |[_, kinds]: &&[u32; 2]| kinds & (Kinds::SPOTTED | Kinds::LAST_WORDS).bits() != 0;
        entities.extend(postings.filter(is_whole).map(|[at, _]| first.wrapping_add(*at)));
    }
    let popularity = |entity| dictionary.kb.popularity(entity).unwrap_or(0.0).to_bits();
    entities.sort_by_cached_key(|&entity| (Reverse(popularity(entity)), entity));
    entities.dedup();
    entities.into_iter().take(MOST_KEPT).collect()
}

/// Adds the entities whose titles are `name` as it is formally written.
pub(crate) fn suggest_formal_names(name: &mut Name, kind: Kind, dictionary: &Dictionary) {
    const MOST_NAMESAKES: usize = 4;
    for formal in dictionary.grammar.lexicon().formal_names(&String::from_iter(&name.key), kind) {
        for (first, shard) in dictionary.kb.shards() {
            let exact = shard
                .names()
                .get(formal.chars())
                .iter()
                .filter(|it| it[1] & Kinds::EXACT.bits() != 0);
            exact
                .take(MOST_NAMESAKES)
                .for_each(|it| name.suggest(first.wrapping_add(it[0]), Kinds::COMPLETED));
        }
    }
}

/// Adds the people whom `span` calls by their given name alone, or by a name and a title.
pub(crate) fn suggest_people(name: &mut Name, span: &[char], dictionary: &Dictionary) {
    let lexicon = dictionary.grammar.lexicon();
    let mut suggest = |spelling: Vec<char>, kinds, most| {
        let bearers = dictionary.look_up(spelling, &Mask::default()).candidates.into_iter();
        // A name that only training knows would give a training example away.
        let listed = bearers.filter(|it| it.kinds != Kinds::ANCHOR).take(most);
        listed.for_each(|it| name.suggest(it.entity, kinds));
    };
    if span.len() == 2 {
        for surname in lexicon.surnames.chars() {
            suggest([&[surname], span].concat(), Kinds::ABBREVIATED, 1);
        }
    }
    if let Some(space) = span.iter().position(|&it| it == ' ')
        && lexicon.kind_of(span) == Some(Kind::Person)
    {
        suggest(span[..space].to_vec(), Kinds::PART, MOST_SUGGESTED);
    }
}

/// The ends of the keys that hold `short` with no more left out than the limits allow.
fn full_names(index: &AliasIndex<[u32; 2]>, short: &[char]) -> impl Iterator<Item = Prefix> {
    let (mut prefixes, mut late) = (vec![Prefix::default()], Vec::new());
    for (at, &character) in short.iter().enumerate() {
        let (mut longer, gap) = (Vec::new(), if at == 0 { 0 } else { LONGEST_GAP });
        prefixes.iter().for_each(|&it| index.extend_to(it, 1 + gap, character, &mut longer));
        // Thousands of names have some character near their start, so the next must follow at once.
        longer.extend(late.drain(..).filter_map(|it| index.step(it, character)));
        if at == 0 && short.len() > 2 {
            index.extend_to(Prefix::default(), 1 + LONGEST_EDGE, character, &mut late);
        }
        longer.sort_unstable();
        longer.dedup();
        prefixes = longer;
    }
    prefixes
        .into_iter()
        .flat_map(move |prefix| index.extensions(prefix, LONGEST_EDGE).chain([prefix]))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use ieum_store::SegmentBuilder;
    use proptest::collection::btree_set;
    use proptest::prelude::*;

    use super::*;

    fn abbreviates(short: &[char], full: &[char], gap: usize) -> bool {
        let Some((first, rest)) = short.split_first() else { return full.len() <= LONGEST_EDGE };
        let mut places = full.iter().take(1 + gap).enumerate().filter(|it| it.1 == first);
        places.any(|(at, _)| abbreviates(rest, &full[at + 1..], LONGEST_GAP))
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(64))]

        #[test]
        fn the_search_finds_what_trying_each_key_finds(keys in btree_set("[가나다]{1,12}", 1..60), short in "[가나다]{1,4}") {
            let entries = Vec::from_iter(keys.iter().zip(0..).map(|(key, at)| (key, [at, 0u32])));
            let mut segment = SegmentBuilder::default();
            segment.add_aliases("names", &entries).unwrap();
            let index = segment.build().unwrap().aliases("names").unwrap();
            let short = Vec::from_iter(short.chars());
            let found = BTreeSet::from_iter(full_names(&index, &short).flat_map(|it| index.postings(it)).map(|it| it[0]));
            let fits = entries.iter().filter(|(key, _)| {
                let full = Vec::from_iter(key.chars());
                let starts_late = |at: usize| short.len() > 2 && full.get(at..at + 2) == Some(&short[..2]) && abbreviates(&short[2..], &full[at + 2..], LONGEST_GAP);
                abbreviates(&short, &full, 0) || (1..=LONGEST_EDGE).any(starts_late)
            });
            prop_assert_eq!(found, BTreeSet::from_iter(fits.map(|(_, [at, _])| *at)));
        }
    }
}
