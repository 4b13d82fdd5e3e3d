//! A knowledge graph, read in place from a segment.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use crate::{Block, Contents, Error, Result, Segment, StoreWriter, Strings};
use crate::{local_name, open_store};

const KIND: &str = "graph";

/// The numbers of a head entity, a relation and a tail entity.
pub type Triple = [u32; 3];

/// Entities with their edges, labels and attributes.
///
/// Entities are numbered in the order of their ids, so the order of a file's rows leaves no trace.
#[derive(Clone, Debug)]
pub struct Graph {
    segment: Segment,
    ids: Strings,
    relations: Strings,
    triples: Block<Triple>,
    label_offsets: Block<u32>,
    labels: Strings,
    /// Absent where no label has a language, as in every store of format 1.
    tags: Option<Tags>,
    /// Absent where no value has a language or a datatype.
    value_tags: Option<Tags>,
    keys: Strings,
    attribute_offsets: Block<u32>,
    attribute_keys: Block<u32>,
    attribute_values: Strings,
}

/// The blocks of the tags' names and of their pairs, for labels and for attribute values.
pub(crate) const LABEL_TAGS: [&str; 2] = ["languages", "tags"];
pub(crate) const VALUE_TAGS: [&str; 2] = ["value_types", "value_tags"];

#[derive(Clone, Debug)]
struct Tags {
    names: Strings,
    /// A text's number and a tag's, in the order of the texts.
    pairs: Block<[u32; 2]>,
}

impl Tags {
    fn read(segment: &Segment, [names, pairs]: [&str; 2]) -> Result<Option<Self>> {
        let read = || Ok(Self { names: segment.strings(names)?, pairs: segment.block(pairs)? });
        segment.has_block(pairs).then(read).transpose()
    }
}

/// The numbers of some texts, each once for every tag that it has.
fn tagged(
    tags: Option<&Tags>,
    texts: Range<usize>,
) -> impl ExactSizeIterator<Item = (usize, &str)> {
    let places = tags.map_or(texts.clone(), |Tags { pairs, .. }| {
        let first = |text| pairs.partition_point(|pair| (pair[0] as usize) < text);
        first(texts.start)..first(texts.end)
    });
    places.map(move |at| match tags {
        Some(Tags { names, pairs }) => (pairs[at][0] as usize, names.get(pairs[at][1] as usize)),
        None => (at, ""),
    })
}

impl Graph {
    /// Opens a store that [`save`](Self::save) wrote.
    pub fn open(folder: &Path) -> Result<Self> {
        match <[Segment; 1]>::try_from(open_store(folder, KIND)?.segments) {
            Ok([segment]) => Self::new(segment),
            Err(_) => Err(Error::Damaged { path: folder.into(), problem: "no graph".into() }),
        }
    }

    /// Writes the graph as a store, replacing in one step any graph that the folder holds.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let contents = Contents { normaliser_version: 0, segments: vec![self.segment.clone()] };
        StoreWriter::lock(folder, KIND)?.commit(&contents)
    }

    pub(crate) fn new(segment: Segment) -> Result<Self> {
        let graph = Self {
            tags: Tags::read(&segment, LABEL_TAGS)?,
            value_tags: Tags::read(&segment, VALUE_TAGS)?,
            ids: segment.strings("ids")?,
            relations: segment.strings("relations")?,
            triples: segment.block("triples")?,
            label_offsets: segment.block("label_offsets")?,
            labels: segment.strings("labels")?,
            keys: segment.strings("keys")?,
            attribute_offsets: segment.block("attribute_offsets")?,
            attribute_keys: segment.block("attribute_keys")?,
            attribute_values: segment.strings("attribute_values")?,
            segment,
        };
        if graph.is_consistent() {
            Ok(graph)
        } else {
            Err(graph.segment.damaged("a number is out of range"))
        }
    }

    /// Users index arrays by these numbers, so they must be in range even under a valid checksum.
    fn is_consistent(&self) -> bool {
        let entities = self.entity_count();
        let limits = [entities, self.relations.len(), entities];
        let divides = |offsets: &[u32], items: usize| {
            offsets.len() == entities + 1
                && offsets.is_sorted()
                && offsets[entities] as usize == items
        };
        self.triples
            .iter()
            .all(|triple| triple.iter().zip(limits).all(|(&n, end)| (n as usize) < end))
            && divides(&self.label_offsets, self.labels.len())
            && self
                .tags
                .iter()
                .chain(&self.value_tags)
                .all(|it| it.pairs.is_sorted_by_key(|it| it[0]))
            && divides(&self.attribute_offsets, self.attribute_keys.len())
            && self.attribute_keys.iter().all(|&key| (key as usize) < self.keys.len())
    }

    /// The number of entities.
    pub fn entity_count(&self) -> usize {
        self.ids.len()
    }

    /// An entity's id, as its file spelled it.
    pub fn id(&self, entity: u32) -> &str {
        self.ids.get(entity as usize)
    }

    /// The entity with this id, in any spelling that [`canonical_id`](crate::canonical_id) accepts.
    pub fn find(&self, id: &str) -> Option<u32> {
        self.ids.find_id(id).map(|entity| entity as u32)
    }

    /// The relations' names, by number.
    pub fn relations(&self) -> &Strings {
        &self.relations
    }

    /// The distinct triples, sorted.
    pub fn triples(&self) -> &[Triple] {
        &self.triples
    }

    /// An entity's labels, in the order given.
    pub fn labels(&self, entity: u32) -> impl ExactSizeIterator<Item = &str> {
        span(&self.label_offsets, entity).map(|label| self.labels.get(label))
    }

    /// An entity's labels, each with its language tag in lower case, or `""` if it has none.
    /// A label that was given in several languages comes once for each.
    pub fn tagged_labels(&self, entity: u32) -> impl ExactSizeIterator<Item = (&str, &str)> {
        tagged(self.tags.as_ref(), span(&self.label_offsets, entity))
            .map(|(label, tag)| (self.labels.get(label), tag))
    }

    /// What to call an entity: its first label, or else its id's local name.
    pub fn name(&self, entity: u32) -> Cow<'_, str> {
        self.labels(entity).next().map_or_else(|| local_name(self.id(entity)).into(), Cow::from)
    }

    /// The number of labels of all entities.
    pub fn label_count(&self) -> usize {
        self.labels.len()
    }

    /// The names of the attributes, by key number.
    pub fn attribute_keys(&self) -> &Strings {
        &self.keys
    }

    /// An entity's attributes, as key number and value.
    pub fn attributes(&self, entity: u32) -> impl ExactSizeIterator<Item = (u32, &str)> {
        span(&self.attribute_offsets, entity)
            .map(|at| (self.attribute_keys[at], self.attribute_values.get(at)))
    }

    /// The same, with each value's language tag, or its datatype's IRI, or `""` if it has neither.
    /// A value that was given with several comes once for each.
    pub fn tagged_attributes(&self, entity: u32) -> impl Iterator<Item = (u32, &str, &str)> {
        tagged(self.value_tags.as_ref(), span(&self.attribute_offsets, entity))
            .map(|(at, tag)| (self.attribute_keys[at], self.attribute_values.get(at), tag))
    }

    /// The number of attribute values of all entities.
    pub fn attribute_count(&self) -> usize {
        self.attribute_keys.len()
    }

    /// A checksum of everything in the graph.
    pub fn checksum(&self) -> u32 {
        self.segment.checksum()
    }
}

fn span(offsets: &[u32], entity: u32) -> Range<usize> {
    offsets[entity as usize] as usize..offsets[entity as usize + 1] as usize
}
