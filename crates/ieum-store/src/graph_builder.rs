//! Gathers a graph's statements in any order and lays them out as a segment.

use std::cell::LazyCell;

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

use crate::graph::{LABEL_TAGS, VALUE_TAGS};
use crate::{Error, Graph, Result, SegmentBuilder, Triple, canonical_id};

/// Builds a [`Graph`]. Repeated statements count once, and blank labels and values not at all.
#[derive(Debug, Default)]
pub struct GraphBuilder {
    entities: Ids,
    relations: Ids,
    keys: Ids,
    triples: Vec<Triple>,
    labels: IndexSet<(u32, Box<str>), RandomState>,
    languages: Ids,
    /// A label's number and a language's.
    tags: Vec<[u32; 2]>,
    /// The entity, the key, the value and its tag.
    attributes: Vec<(u32, u32, Box<str>, u32)>,
    value_tags: Ids,
    label_bytes: usize,
    value_bytes: usize,
}

impl GraphBuilder {
    /// Adds an entity that may have nothing else.
    pub fn add_entity(&mut self, id: &str) {
        self.entities.number(id);
    }

    /// Adds an entity, and returns its place in the order in which entities were first added.
    pub fn number_entity(&mut self, id: &str) -> usize {
        self.entities.number(id) as usize
    }

    /// Fails once there is more text than a graph can hold, so that a reader can stop there and
    /// not when memory runs out.
    pub fn check_size(&self) -> Result<()> {
        let ids = self.entities.bytes + self.relations.bytes + self.keys.bytes;
        let sizes = [("ids", ids), ("labels", self.label_bytes), ("values", self.value_bytes)];
        let full = sizes.into_iter().find(|size| u32::try_from(size.1).is_err());
        full.map_or(Ok(()), |(part, _)| Err(Error::TooLarge(part.into())))
    }

    /// Adds an edge, and its two ends.
    pub fn add_triple(&mut self, head: &str, relation: &str, tail: &str) {
        let relation = self.relations.number(relation);
        self.triples.push([self.entities.number(head), relation, self.entities.number(tail)]);
    }

    /// Adds one of an entity's labels.
    pub fn add_label(&mut self, id: &str, label: &str) {
        self.add_label_in(id, label, "");
    }

    /// Adds a label with its language tag, such as `ko` or `zh-Hant`. An empty tag is none.
    pub fn add_label_in(&mut self, id: &str, label: &str, language: &str) {
        let (entity, label) = (self.entities.number(id), label.trim());
        if !label.is_empty() {
            let bytes = label.len();
            let (label, is_new) = self.labels.insert_full((entity, label.into()));
            self.label_bytes += if is_new { bytes } else { 0 };
            self.tags.push([label as u32, self.languages.number(&language.to_ascii_lowercase())]);
        }
    }

    /// Adds one of an entity's attribute values.
    pub fn add_attribute(&mut self, id: &str, key: &str, value: &str) {
        self.add_tagged_attribute(id, key, value, "");
    }

    /// Adds a value with its language tag or its datatype's IRI. An empty tag is neither.
    pub fn add_tagged_attribute(&mut self, id: &str, key: &str, value: &str, tag: &str) {
        let (entity, value) = (self.entities.number(id), value.trim());
        if !value.is_empty() {
            self.value_bytes += value.len();
            let (key, tag) = (self.keys.number(key), self.value_tags.number(tag));
            self.attributes.push((entity, key, value.into(), tag));
        }
    }

    /// Adds everything in another graph.
    pub fn add_graph(&mut self, graph: &Graph) {
        self.add_renamed(graph, |entity| graph.id(entity), |_| true);
    }

    /// Adds another graph under other ids, with the attributes whose keys it `keeps`.
    pub fn add_renamed<'a>(
        &mut self,
        graph: &Graph,
        id: impl Fn(u32) -> &'a str,
        keeps: impl Fn(&str) -> bool,
    ) {
        (0..graph.entity_count() as u32).for_each(|it| self.add_texts(id(it), (graph, it), &keeps));
        for &[head, number, tail] in graph.triples() {
            self.add_triple(id(head), graph.relations().get(number as usize), id(tail));
        }
    }

    /// Adds an entity with the labels and attributes of one in another graph.
    pub fn add_texts(
        &mut self,
        id: &str,
        (graph, entity): (&Graph, u32),
        keeps: impl Fn(&str) -> bool,
    ) {
        self.add_entity(id);
        graph.tagged_labels(entity).for_each(|(label, tag)| self.add_label_in(id, label, tag));
        self.add_attributes(id, (graph, entity), keeps);
    }

    /// Adds only the attributes.
    pub fn add_attributes(
        &mut self,
        id: &str,
        (graph, entity): (&Graph, u32),
        keeps: impl Fn(&str) -> bool,
    ) {
        for (key, value, tag) in graph.tagged_attributes(entity) {
            let key = graph.attribute_keys().get(key as usize);
            if keeps(key) {
                self.add_tagged_attribute(id, key, value, tag);
            }
        }
    }

    /// Numbers everything in the order of its id and builds the graph in memory.
    pub fn build(self) -> Result<Graph> {
        Ok(self.build_in_order()?.0)
    }

    /// The same, with the entities' numbers in the order in which they were first added.
    pub fn build_in_order(self) -> Result<(Graph, Vec<u32>)> {
        let mut segment = SegmentBuilder::default();
        let entities = self.entities.write_sorted("ids", &mut segment)?;
        let relations = self.relations.write_sorted("relations", &mut segment)?;
        let keys = self.keys.write_sorted("keys", &mut segment)?;
        let entity = |number: u32| entities[number as usize];

        let mut triples = self.triples;
        for [head, relation, tail] in &mut triples {
            (*head, *relation, *tail) =
                (entity(*head), relations[*relation as usize], entity(*tail));
        }
        triples.par_sort_unstable();
        triples.dedup();
        segment.add("triples", &triples);

        let labels = self.labels.iter().enumerate();
        let mut labels: Vec<_> = labels.map(|(at, (of, text))| (entity(*of), text, at)).collect();
        labels.par_sort_by_key(|label| label.0);
        segment.add("label_offsets", &offsets(entities.len(), labels.iter().map(|label| label.0)));
        segment.add_strings("labels", labels.iter().map(|label| label.1))?;
        let places = LazyCell::new(|| places(labels.iter().map(|label| label.2)));
        let tags = self.tags.into_iter().map(|[label, tag]| [places[label as usize], tag]);
        self.languages.write_as_tags(LABEL_TAGS, tags, &mut segment)?;

        let mut attributes = self.attributes;
        for (of, key, ..) in &mut attributes {
            (*of, *key) = (entity(*of), keys[*key as usize]);
        }
        attributes.par_sort_unstable();
        let is_same = |a: &(u32, u32, Box<str>, u32), b: &(u32, u32, Box<str>, u32)| {
            (a.0, a.1, &a.2) == (b.0, b.1, &b.2)
        };
        let tags = attributes.chunk_by(is_same).zip(0..);
        let tags = tags.flat_map(|(copies, value)| copies.iter().map(move |it| [value, it.3]));
        self.value_tags.write_as_tags(VALUE_TAGS, tags, &mut segment)?;
        attributes.dedup_by(|a, b| is_same(a, b));
        let (owners, keys): (Vec<_>, Vec<_>) =
            attributes.iter().map(|(of, key, ..)| (*of, *key)).unzip();
        segment.add("attribute_offsets", &offsets(entities.len(), owners));
        segment.add("attribute_keys", &keys);
        segment.add_strings("attribute_values", attributes.iter().map(|attribute| &attribute.2))?;
        Ok((Graph::new(segment.build()?)?, entities))
    }
}

/// Where each entity's items start in a list sorted by owner.
fn offsets(entities: usize, owners: impl IntoIterator<Item = u32>) -> Vec<u32> {
    let mut offsets = vec![0; entities + 1];
    owners.into_iter().for_each(|owner| offsets[owner as usize + 1] += 1);
    (0..entities).for_each(|entity| offsets[entity + 1] += offsets[entity]);
    offsets
}

/// Where each number stands in an order of them all.
fn places(order: impl ExactSizeIterator<Item = usize>) -> Vec<u32> {
    let mut places = vec![0; order.len()];
    order.zip(0..).for_each(|(number, place)| places[number] = place);
    places
}

/// Canonical ids in order of arrival, each with its first spelling if that differs.
#[derive(Debug, Default)]
struct Ids {
    spellings: IndexMap<Box<str>, Option<Box<str>>, RandomState>,
    bytes: usize,
}

impl Ids {
    fn number(&mut self, id: &str) -> u32 {
        // A record's cells follow one another.
        if self.spellings.last().is_some_and(|(last, _)| **last == *id) {
            return self.spellings.len() as u32 - 1;
        }
        // Most ids are repeats that are already canonical.
        let number = self.spellings.get_index_of(id).unwrap_or_else(|| {
            let canonical = canonical_id(id);
            let spelling = (canonical != id).then(|| id.into());
            let next = self.spellings.len();
            let entry = self.spellings.entry(canonical.into());
            let number = entry.index();
            entry.or_insert(spelling);
            self.bytes += if number == next { id.len() } else { 0 };
            number
        });
        number as u32
    }

    /// Writes these as tags, with the pairs of a text's number and a tag's, unless all are empty.
    fn write_as_tags(
        self,
        [names, block]: [&str; 2],
        pairs: impl Iterator<Item = [u32; 2]>,
        segment: &mut SegmentBuilder,
    ) -> Result<()> {
        if self.spellings.keys().any(|tag| !tag.is_empty()) {
            let tags = self.write_sorted(names, segment)?;
            let mut pairs = Vec::from_iter(pairs.map(|[text, tag]| [text, tags[tag as usize]]));
            pairs.par_sort_unstable();
            pairs.dedup();
            segment.add(block, &pairs);
        }
        Ok(())
    }

    /// Returns the place in the sorted table of each number given out so far.
    fn write_sorted(self, name: &str, segment: &mut SegmentBuilder) -> Result<Vec<u32>> {
        // Short ids are told apart by their first bytes, without a visit to where they lie.
        let start = |id: &str| {
            (0..8).fold(0, |start, at| {
                start << 8 | u64::from(id.as_bytes().get(at).copied().unwrap_or(0))
            })
        };
        let ids = self.spellings.iter().enumerate();
        let mut ids: Vec<_> =
            ids.map(|(at, (id, spelling))| (start(id), id, spelling, at)).collect();
        ids.par_sort_unstable();
        let spellings =
            ids.iter().map(|(_, canonical, spelling, _)| spelling.as_ref().unwrap_or(canonical));
        segment.add_strings(name, spellings)?;
        Ok(places(ids.iter().map(|id| id.3)))
    }
}
