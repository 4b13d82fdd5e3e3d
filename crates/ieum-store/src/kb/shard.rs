//! The entities of one segment, and how they get there.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::AliasIndex;
use crate::{Block, Result, Segment, SegmentBuilder, Strings, Triple, canonical_id};

/// Parts an entity's aliases in storage. A name has no use for it, so it becomes a space there.
const ALIAS_SEPARATOR: char = '\n';

/// Something that a text may mention. `S` is `&str` when it is read from a store.
///
/// An empty string stands for what is not known.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entity<S = String> {
    /// The user's id.
    pub id: S,
    /// Its main name, perhaps with a qualifier in parentheses; empty where that is the id.
    pub title: S,
    /// Its other names.
    pub aliases: Vec<S>,
    /// A sentence or a few that say what it is.
    pub description: S,
    /// Its type, as the user states it.
    pub kind: S,
    /// Any count that grows with its fame.
    pub popularity: Option<f32>,
    /// Its web address.
    pub url: S,
    /// Its Wikidata id.
    pub wikidata: S,
}

/// Collects a new [`Shard`].
#[derive(Debug)]
pub struct ShardBuilder {
    entities: Vec<Entity>,
    triples: Vec<Triple>,
    removed: BTreeSet<u32>,
    /// The tag of the language by whose rules the names are indexed, where one has been chosen.
    pub language: Option<String>,
}

impl ShardBuilder {
    /// Numbers the entities in the order of their ids, which must differ.
    pub fn new(mut entities: Vec<Entity>) -> Self {
        entities.par_sort_by_cached_key(|entity| canonical_id(&entity.id).into_owned());
        Self { entities, triples: Vec::new(), removed: BTreeSet::new(), language: None }
    }

    /// Starts from a shard's entities and triples, under the same numbers, to index them anew.
    pub fn from_shard(shard: &Shard) -> Self {
        let entities = (0..shard.entity_count()).into_par_iter().map(|at| shard.entity(at).owned());
        Self {
            entities: entities.collect(),
            triples: shard.triples().to_vec(),
            removed: shard.removed().iter().copied().collect(),
            language: shard.language().map(String::from),
        }
    }

    /// Puts `entity` in the place of the one with its id, whose number and triples it keeps.
    /// Says whether there was one.
    pub fn replace(&mut self, entity: &Entity) -> bool {
        self.find(&entity.id).map(|at| self.entities[at].clone_from(entity)).is_some()
    }

    /// Erases an entity and its triples. Its number and id stay taken, so that no other number
    /// changes. Says whether there was one.
    pub fn remove(&mut self, id: &str) -> bool {
        let Some(at) = self.find(id) else { return false };
        self.entities[at] = Entity { id: self.entities[at].id.clone(), ..Entity::default() };
        self.removed.insert(at as u32)
    }

    /// Whether the entity of this number has been removed.
    pub fn is_removed(&self, entity: u32) -> bool {
        self.removed.contains(&entity)
    }

    fn find(&self, id: &str) -> Option<usize> {
        let id = canonical_id(id);
        let at = self.entities.binary_search_by(|entity| canonical_id(&entity.id).cmp(&id)).ok()?;
        (!self.is_removed(at as u32)).then_some(at)
    }

    /// The entities, by number.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// Adds a triple if both of its ends are entities, and says whether they are.
    pub fn add_triple(&mut self, head: &str, relation: u32, tail: &str) -> bool {
        let ends = self.find(head).zip(self.find(tail));
        self.triples.extend(ends.map(|(head, tail)| [head as u32, relation, tail as u32]));
        ends.is_some()
    }

    /// Adds those of the triples whose ends are numbers of its entities.
    pub fn add_numbered_triples(&mut self, mut triples: Vec<Triple>) {
        triples.retain(|&[head, _, tail]| (head.max(tail) as usize) < self.entities.len());
        self.triples.append(&mut triples);
    }

    /// Builds the segment. Both indexes are sorted by key; [`Shard`] says what they hold.
    pub fn build(
        mut self,
        names: &[(impl AsRef<str>, [u32; 2])],
        grams: &[(impl AsRef<str>, u32)],
    ) -> Result<Segment> {
        let mut segment = SegmentBuilder::default();
        let entities = || self.entities.iter();
        let joined = |entity: &Entity| {
            let aliases = entity.aliases.iter().map(|alias| alias.replace(ALIAS_SEPARATOR, " "));
            aliases.map(|alias| format!("{alias}{ALIAS_SEPARATOR}")).collect::<String>()
        };
        segment.add_strings("ids", entities().map(|entity| &entity.id))?;
        segment.add_strings("titles", entities().map(|entity| &entity.title))?;
        segment.add_strings("aliases", entities().map(joined))?;
        segment.add_strings("descriptions", entities().map(|entity| &entity.description))?;
        segment.add_strings("urls", entities().map(|entity| &entity.url))?;
        segment.add_strings("wikidata", entities().map(|entity| &entity.wikidata))?;
        let popularity = entities().map(|entity| entity.popularity.unwrap_or(f32::NAN));
        segment.add("popularity", &popularity.collect::<Vec<_>>());
        // These three are left out where they would say nothing.
        if entities().any(|entity| !entity.kind.is_empty()) {
            segment.add("has_kinds", &[1u8]);
            segment.add_strings("kinds", entities().map(|entity| &entity.kind))?;
        }
        if let Some(language) = &self.language {
            segment.add("language", language.as_bytes());
        }
        if !self.removed.is_empty() {
            segment.add("removed", &Vec::from_iter(self.removed.iter().copied()));
        }
        drop(self.entities);
        self.triples
            .retain(|[head, _, tail]| !self.removed.contains(head) && !self.removed.contains(tail));
        segment.add_aliases("names", names)?;
        segment.add_aliases("grams", grams)?;
        self.triples.par_sort_unstable_by_key(|&[head, relation, tail]| [head, tail, relation]);
        self.triples.dedup();
        segment.add("triples", &self.triples);
        segment.build()
    }
}

/// The entities of one segment, numbered from zero, with the indexes that find them.
#[derive(Clone, Debug)]
pub struct Shard {
    segment: Segment,
    ids: Strings,
    titles: Strings,
    aliases: Strings,
    descriptions: Strings,
    urls: Strings,
    wikidata: Strings,
    kinds: Option<Strings>,
    language: Option<Block<u8>>,
    /// In order.
    removed: Option<Block<u32>>,
    popularity: Block<f32>,
    names: AliasIndex<[u32; 2]>,
    grams: AliasIndex<u32>,
    triples: Block<Triple>,
}

impl Shard {
    pub(super) fn new(segment: Segment) -> Result<Self> {
        // The descriptions are about half of the bytes, so two cores share the checksums evenly.
        let (descriptions, indexes) = rayon::join(
            || segment.strings("descriptions"),
            || Ok((segment.aliases("names")?, segment.aliases("grams")?)),
        );
        let (names, grams) = indexes?;
        let has = |block| segment.has_block(block);
        Ok(Self {
            ids: segment.strings("ids")?,
            titles: segment.strings("titles")?,
            aliases: segment.strings("aliases")?,
            descriptions: descriptions?,
            urls: segment.strings("urls")?,
            wikidata: segment.strings("wikidata")?,
            kinds: has("has_kinds").then(|| segment.strings("kinds")).transpose()?,
            language: has("language").then(|| segment.block("language")).transpose()?,
            removed: has("removed").then(|| segment.block("removed")).transpose()?,
            popularity: segment.block("popularity")?,
            names,
            grams,
            triples: segment.block("triples")?,
            segment,
        })
    }

    /// The segment that holds it.
    pub fn segment(&self) -> &Segment {
        &self.segment
    }

    /// The number of entities.
    pub fn entity_count(&self) -> usize {
        self.ids.len()
    }

    /// For each name, pairs of an entity and flags that say how the name relates to it.
    pub fn names(&self) -> &AliasIndex<[u32; 2]> {
        &self.names
    }

    /// For each short run of characters, and each name's consonants, the entities whose title has it.
    pub fn grams(&self) -> &AliasIndex<u32> {
        &self.grams
    }

    pub(super) fn triples(&self) -> &[Triple] {
        &self.triples
    }

    pub(super) fn find(&self, id: &str) -> Option<usize> {
        self.ids.find_id(id).filter(|&at| !self.is_removed(at))
    }

    pub(super) fn language(&self) -> Option<&str> {
        str::from_utf8(self.language.as_deref()?).ok()
    }

    pub(super) fn removed(&self) -> &[u32] {
        self.removed.as_deref().unwrap_or_default()
    }

    pub(super) fn is_removed(&self, entity: usize) -> bool {
        self.removed().binary_search(&(entity as u32)).is_ok()
    }

    pub(super) fn popularity(&self, entity: usize) -> Option<f32> {
        self.popularity.get(entity).copied().filter(|popularity| !popularity.is_nan())
    }

    pub(super) fn entity(&self, entity: usize) -> Entity<&str> {
        Entity {
            id: self.ids.get(entity),
            title: self.titles.get(entity),
            aliases: self.aliases.get(entity).split_terminator(ALIAS_SEPARATOR).collect(),
            description: self.descriptions.get(entity),
            kind: self.kinds.as_ref().map_or("", |kinds| kinds.get(entity)),
            popularity: self.popularity(entity),
            url: self.urls.get(entity),
            wikidata: self.wikidata.get(entity),
        }
    }
}

impl<S: AsRef<str>> Entity<S> {
    /// Its title, or else its id; of an IRI, the local name.
    pub fn name(&self) -> std::borrow::Cow<'_, str> {
        match (self.title.as_ref(), self.id.as_ref()) {
            ("", id) if id.contains("://") => crate::local_name(id).into(),
            ("", name) | (name, _) => name.into(),
        }
    }

    /// A copy that owns its text.
    pub fn owned(&self) -> Entity {
        let own = |text: &S| text.as_ref().to_owned();
        Entity {
            id: own(&self.id),
            title: own(&self.title),
            aliases: self.aliases.iter().map(own).collect(),
            description: own(&self.description),
            kind: own(&self.kind),
            popularity: self.popularity,
            url: own(&self.url),
            wikidata: own(&self.wikidata),
        }
    }
}
