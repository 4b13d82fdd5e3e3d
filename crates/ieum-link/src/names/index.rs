//! The names that an entity answers to, exactly or by back-off.

use std::cmp::Reverse;

use ieum_store::Segment;
use ieum_store::kb::{Entity, KnowledgeBase, Shard, ShardBuilder};
use ieum_text::{
    Grammar, Language, fold, is_joiner, name_key, without_legal_form, without_qualifier,
};
use rayon::prelude::*;

use super::glosses::{Glossary, attested};
use super::sounds::{consonants, sounds};
use crate::Result;

/// How many entities a name keeps besides those that it names exactly.
const MOST_INEXACT: usize = 24;
/// A bigram of more titles than this says too little to be worth reading.
const MOST_TITLES_PER_GRAM: usize = 1500;

bitflags::bitflags! {
    /// How a name relates to an entity.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Kinds: u32 {
        /// Its whole title.
        const TITLE = 1;
        /// Its title without the qualifier, the punctuation or a legal form.
        const BASE = 1 << 1;
        const ALIAS = 1 << 2;
        /// A name that its description opens with.
        const DESCRIBED = 1 << 3;
        /// Its title without an ending such as 시.
        const SHORTENED = 1 << 4;
        const LAST_WORDS = 1 << 5;
        const FIRST_WORDS = 1 << 6;
        const INNER_WORD = 1 << 7;
        /// A description gives it as another name.
        const GLOSSED = 1 << 15;

        // The rest are never stored.
        /// Training linked the name to it.
        const ANCHOR = 1 << 8;
        /// The text names it in full nearby.
        const IN_TEXT = 1 << 9;
        /// It is the span's name without brackets or particles, or as its Hanja are read.
        const RESPELT = 1 << 10;
        /// Part of the span names it.
        const PART = 1 << 11;
        /// Its title shares bigrams with the span.
        const SIMILAR = 1 << 12;

        /// Its title holds the span's characters in order.
        const ABBREVIATED = 1 << 13;
        /// The text gives the span as another name of it, in brackets.
        const APPOSED = 1 << 14;
        /// Its title sounds like the span.
        const SOUNDED = 1 << 16;
        /// Its title is one of the span's [formal names](ieum_text::Lexicon::formal_names).
        const COMPLETED = 1 << 17;

        const EXACT = Self::TITLE.bits() | Self::BASE.bits() | Self::ALIAS.bits();
        const SPOTTED = Self::EXACT.bits() | Self::DESCRIBED.bits() | Self::SHORTENED.bits();
    }
}

/// The key under which normalised text is looked up. It keeps commas, quotes and brackets, so that
/// running text is matched across one only by a name that has it.
pub(crate) fn key(name: &[char]) -> impl Iterator<Item = char> + Clone {
    name.iter().copied().filter(|&character| !is_joiner(character))
}

pub(super) fn key_of(name: &str) -> String {
    let mut key = fold(name);
    key.retain(|character| !is_joiner(character));
    key
}

/// The key of a title without its qualifier.
pub(super) fn key_of_title(title: &str) -> Vec<char> {
    key_of(base(title)).chars().collect()
}

/// The keys that all spellings of a name share: without punctuation, and without a legal form too.
pub(super) fn plain_keys(name: &str) -> impl Iterator<Item = String> + use<> {
    let bare = without_legal_form(&fold(name)).map(name_key);
    std::iter::once(name_key(name)).chain(bare)
}

/// The language of a knowledge base. One that states none is Korean.
pub(crate) fn language_of(kb: &KnowledgeBase) -> Language {
    kb.language().and_then(|tag| tag.parse().ok()).unwrap_or(Language::Korean)
}

/// The language that most of a sample of the entities are written in.
fn commonest_language(entities: &[Entity]) -> Language {
    const SAMPLE: usize = 1000;
    let mut votes = Language::ALL.map(|_| 0);
    for entity in entities.iter().step_by(entities.len().div_ceil(SAMPLE).max(1)) {
        let text = fold(&format!("{} {}", entity.name(), entity.description));
        Language::of(&Vec::from_iter(text.chars()))
            .into_iter()
            .for_each(|it| votes[it as usize] += 1);
    }
    Language::ALL
        .into_iter()
        .min_by_key(|&it| Reverse(votes[it as usize]))
        .unwrap_or(Language::Korean)
}

/// Builds the segment that holds these entities and finds them by name. Unless the shard names its
/// language, the entities show it.
pub fn index_entities(shard: ShardBuilder) -> Result<Segment> {
    index(shard, true)
}

/// The checksum that a shard has without glosses and sounds. A checkpoint of version 1 knows it by that.
pub(crate) fn plain_checksum(shard: &Shard) -> Result<u32> {
    Ok(index(ShardBuilder::from_shard(shard), false)?.checksum())
}

fn index(mut shard: ShardBuilder, with_other_spellings: bool) -> Result<Segment> {
    let named = shard.language.as_deref().and_then(|tag| tag.parse().ok());
    let language = named.unwrap_or_else(|| commonest_language(shard.entities()));
    shard.language = (language != Language::Korean).then(|| language.to_string());
    let entities = shard.entities();
    let numbered = || {
        let all = entities.par_iter().enumerate().map(|(at, entity)| (at as u32, entity));
        all.filter(|&(at, _)| !shard.is_removed(at))
    };
    let mut names: Vec<Entry> = numbered()
        .flat_map_iter(|(at, entity)| {
            names_of(entity, language.grammar())
                .into_iter()
                .map(move |(key, kinds)| (key.into(), [at, kinds.bits()]))
        })
        .collect();
    let rank = |&[entity, kinds]: &[u32; 2]| {
        let is_spotted = Kinds::from_bits_retain(kinds).intersects(Kinds::SPOTTED | Kinds::GLOSSED);
        let popularity = entities[entity as usize].popularity.unwrap_or(0.0);
        (!is_exact(kinds), !is_spotted, Reverse(popularity.to_bits()), entity)
    };
    let order = |a: &Entry, b: &Entry| a.0.cmp(&b.0).then_with(|| rank(&a.1).cmp(&rank(&b.1)));
    names.par_sort_unstable_by(order);
    let titles =
        Vec::from_par_iter(numbered().map(|(at, entity)| (at, key_of_title(&entity.name()))));
    let mut grams = bigram_postings(&titles);
    if with_other_spellings {
        add_glosses(&mut names, numbered(), language.grammar());
        names.par_sort_by(order);
        grams.extend(sound_postings(&titles, entities));
        grams.par_sort_unstable();
    }
    let names: Vec<_> = (names.chunk_by(|a, b| a.0 == b.0))
        .flat_map(|group| {
            let exact = group.partition_point(|(_, [_, kinds])| is_exact(*kinds));
            group.iter().take(exact + MOST_INEXACT).map(|(key, posting)| (&**key, *posting))
        })
        .collect();
    let grams: Vec<_> =
        grams.iter().flat_map(|(gram, group)| group.iter().map(move |&at| (gram, at))).collect();
    Ok(shard.build(&names, &grams)?)
}

/// The entities whose titles have each bigram.
fn bigram_postings(titles: &[(u32, Vec<char>)]) -> Vec<(String, Vec<u32>)> {
    let mut grams: Vec<([char; 2], u32)> = (titles.par_iter())
        .flat_map_iter(|(at, title)| title.array_windows().map(|&gram| (gram, *at)))
        .collect();
    grams.par_sort_unstable();
    grams.dedup();
    let groups = grams.chunk_by(|a, b| a.0 == b.0).filter(|g| g.len() <= MOST_TITLES_PER_GRAM);
    groups
        .map(|group| (String::from_iter(group[0].0), group.iter().map(|it| it.1).collect()))
        .collect()
}

/// The most popular entities whose titles have each run of [`consonants`].
fn sound_postings(titles: &[(u32, Vec<char>)], entities: &[Entity]) -> Vec<(String, Vec<u32>)> {
    let fame = |at: u32| Reverse(entities[at as usize].popularity.unwrap_or(0.0).to_bits());
    let mut sounded: Vec<_> = (titles.par_iter())
        .filter_map(|(at, title)| Some((consonants(&sounds(title)?)?, fame(*at), *at)))
        .collect();
    sounded.par_sort_unstable();
    let best =
        |group: &[(String, _, u32)]| group.iter().take(MOST_INEXACT).map(|it| it.2).collect();
    sounded.chunk_by(|a, b| a.0 == b.0).map(|group| (group[0].0.clone(), best(group))).collect()
}

/// A key, its entity and the bits of its [`Kinds`].
type Entry = (Box<str>, [u32; 2]);

/// Marks or appends what the descriptions call the entities. `names` must be in order.
fn add_glosses<'a>(
    names: &mut Vec<Entry>,
    entities: impl ParallelIterator<Item = (u32, &'a Entity)>,
    grammar: &dyn Grammar,
) {
    let bearers = |names: &[Entry], key: &str| {
        let first = names.partition_point(|it| &*it.0 < key);
        first..first + names[first..].iter().take_while(|it| &*it.0 == key).count()
    };
    let titled = |key: &str| {
        let exact = names[bearers(names, key)].iter().map(|it| it.1).filter(|it| is_exact(it[1]));
        exact.min_by_key(|[_, kinds]| kinds & Kinds::TITLE.bits() == 0).map(|[entity, _]| entity)
    };
    let glossary = Glossary { grammar, titled };
    let glosses = entities.flat_map_iter(|(at, entity)| glossary.read(at, &entity.description));
    let mut new = Vec::new();
    for (key, entity) in attested(glosses.collect()) {
        let range = bearers(names, &key);
        match names[range].iter_mut().find(|it| it.1[0] == entity) {
            Some((_, [_, kinds])) if is_exact(*kinds) => {}
            Some((_, [_, kinds])) => *kinds |= Kinds::GLOSSED.bits(),
            None => new.push((key.into(), [entity, Kinds::GLOSSED.bits()])),
        }
    }
    names.extend(new);
}

fn is_exact(kinds: u32) -> bool {
    Kinds::from_bits_retain(kinds).intersects(Kinds::EXACT)
}

fn base(title: &str) -> &str {
    without_qualifier(title).unwrap_or(title)
}

/// Each key of an entity, once.
fn names_of(entity: &Entity, grammar: &'static dyn Grammar) -> Vec<(String, Kinds)> {
    /// A longer title is a sentence, whose pieces name nothing.
    const MOST_WORDS: usize = 8;
    let title = entity.name();
    let mut names = vec![(key_of(&title), Kinds::TITLE)];
    names.extend(without_qualifier(&title).map(|base| (key_of(base), Kinds::BASE)));
    names.extend(entity.aliases.iter().map(|alias| (key_of(alias), Kinds::ALIAS)));
    let aliases = entity.aliases.iter().map(|alias| (alias.as_str(), Kinds::ALIAS));
    for (name, kinds) in aliases.chain([(base(&title), Kinds::BASE)]) {
        let written = key_of(name);
        names.extend(plain_keys(name).filter(|key| *key != written).map(|key| (key, kinds)));
    }
    let exact = names.len();
    names.extend(
        grammar
            .opening_names(&entity.description)
            .into_iter()
            .map(|name| (key_of(name), Kinds::DESCRIBED)),
    );

    let words: Vec<String> = base(&title).split_whitespace().map(key_of).collect();
    let whole: Vec<char> = words.concat().chars().collect();
    names.extend(
        grammar
            .lexicon()
            .short_forms(&whole)
            .iter()
            .map(|form| (String::from_iter(form), Kinds::SHORTENED)),
    );
    for cut in (1..words.len()).filter(|_| words.len() <= MOST_WORDS) {
        names.push((words[..cut].concat(), Kinds::FIRST_WORDS));
        names.push((words[cut..].concat(), Kinds::LAST_WORDS));
        names.extend((cut + 1 < words.len()).then(|| (words[cut].clone(), Kinds::INNER_WORD)));
    }

    let inexact = names.split_off(exact);
    let is_new = |key: &String| names.iter().all(|name| &name.0 != key);
    let inexact: Vec<_> = inexact.into_iter().filter(|name| is_new(&name.0)).collect();
    names.extend(inexact);
    names.retain(|name| !name.0.is_empty());
    names.sort_by(|a, b| a.0.cmp(&b.0));
    names.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 |= next.1).is_some());
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(id: &str, description: &str) -> Vec<(String, Kinds)> {
        names_of(
            &Entity { id: id.into(), description: description.into(), ..Entity::default() },
            Language::Korean.grammar(),
        )
    }

    #[test]
    fn a_title_answers_without_its_qualifier_spacing_or_ending() {
        let found = names("경기 광주시 (도시)", "");
        for (key, kinds) in [
            ("경기광주시(도시)", Kinds::TITLE),
            ("경기광주시", Kinds::BASE),
            ("경기광주", Kinds::SHORTENED),
            ("광주시", Kinds::LAST_WORDS),
            ("경기", Kinds::FIRST_WORDS),
        ] {
            assert!(found.contains(&(key.into(), kinds)), "{key}");
        }
    }

    #[test]
    fn a_title_answers_without_its_punctuation_or_legal_form() {
        for (title, key) in
            [("㈜가온", "가온"), ("Gaon Co., Ltd. (기업)", "gaon"), ("나, 너", "나너")]
        {
            assert!(names(title, "").contains(&(key.into(), Kinds::BASE)), "{title}");
        }
    }

    #[test]
    fn a_definition_gives_names_but_not_dates_or_plain_prose() {
        let found =
            names("허균", "허균(許筠, 영어: Heo Gyun, 1569년 ~ 1618년) 또는 교산은 문인이다.");
        let keys: Vec<_> = found.into_iter().map(|(key, _)| key).collect();
        assert_eq!(keys, ["heogyun", "许筠", "교산", "허균"]);
        assert_eq!(names("가온", "전지를 만드는 회사").len(), 1);
    }
}
