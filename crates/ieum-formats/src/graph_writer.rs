//! Writing a whole graph, so that Ieum reads it back the same.

use std::io::{self, Write};
use std::path::Path;

use ieum_store::Graph;
use oxrdf::vocab::{rdfs, xsd};
use oxrdf::{Literal, NamedNode, Term, TripleRef};
use oxrdfio::{RdfFormat, RdfSerializer};

use crate::matches::iri::iri_in;
use crate::rdf::tagged_literal;
use crate::{Sheet, TableFormat, Value, format_extension};

/// The namespaces of the ids, and of the relations and columns, that are no IRIs.
const NODES: &str = "urn:ieum:node:";
const PROPERTIES: &str = "urn:ieum:property:";

/// A relation or a column, as RDF names it.
pub fn property_iri(name: &str) -> String {
    iri_in(PROPERTIES, name)
}

/// A form in which a graph is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants are the formats' names")]
pub enum GraphFormat {
    Tsv,
    NTriples,
    Turtle,
}

/// What a statement says of its subject.
enum Object<'a> {
    Entity(&'a str),
    Text(Literal),
}

impl GraphFormat {
    /// The syntax of RDF that a file's name asks for, if any.
    pub fn rdf_of(path: &Path) -> Option<Self> {
        match format_extension(path).as_str() {
            "nt" => Some(Self::NTriples),
            "ttl" => Some(Self::Turtle),
            _ => None,
        }
    }

    /// Writes each entity's labels, attributes and edges.
    pub fn write(self, graph: &Graph, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Tsv => table(graph).write(TableFormat::Tsv, out),
            Self::NTriples => write_rdf(graph, RdfFormat::NTriples, out),
            Self::Turtle => write_rdf(graph, RdfFormat::Turtle, out),
        }
    }
}

/// A label has no property.
fn statements(graph: &Graph) -> impl Iterator<Item = (&str, Option<&str>, Object<'_>)> {
    (0..graph.entity_count() as u32).flat_map(move |entity| {
        let text = |text, tag| Object::Text(tagged_literal(text, tag));
        let labels = graph.tagged_labels(entity).map(move |(label, tag)| (None, text(label, tag)));
        let attributes = graph.tagged_attributes(entity).map(move |(key, value, tag)| {
            (Some(graph.attribute_keys().get(key as usize)), text(value, tag))
        });
        let later = &graph.triples()[graph.triples().partition_point(|it| it[0] < entity)..];
        let edges =
            later.iter().take_while(move |it| it[0] == entity).map(move |&[_, relation, tail]| {
                (Some(graph.relations().get(relation as usize)), Object::Entity(graph.id(tail)))
            });
        labels
            .chain(attributes)
            .chain(edges)
            .map(move |(property, object)| (graph.id(entity), property, object))
    })
}

/// Text is written as in N-Triples, and always with its language or type, which tells it from an id.
fn table(graph: &Graph) -> Sheet<'_> {
    let rows = statements(graph).map(|(head, property, object)| {
        let tail = match object {
            Object::Entity(id) => id.into(),
            Object::Text(text) if text.datatype() != xsd::STRING => text.to_string().into(),
            Object::Text(text) => format!("{text}^^{}", xsd::STRING).into(),
        };
        [head.into(), property.unwrap_or("label").into(), tail].map(Value::Text)
    });
    Sheet::new(["head", "relation", "tail"].map(|name| (name, Value::TEXT)), rows)
}

fn write_rdf(graph: &Graph, format: RdfFormat, out: &mut dyn Write) -> io::Result<()> {
    let mut serializer = RdfSerializer::from_format(format);
    for (prefix, namespace) in [
        ("rdfs", "http://www.w3.org/2000/01/rdf-schema#"),
        ("node", NODES),
        ("property", PROPERTIES),
    ] {
        serializer = serializer.with_prefix(prefix, namespace).map_err(io::Error::other)?;
    }
    let mut writer = serializer.for_writer(out);
    // A property is a node too, where something is said of a statement.
    let node = |id: &str, namespace| {
        let property = id.starts_with(PROPERTIES).then(|| NamedNode::new(id).ok()).flatten();
        property.unwrap_or_else(|| NamedNode::new_unchecked(iri_in(namespace, id)))
    };
    for (subject, property, object) in statements(graph) {
        let property = property.map_or(rdfs::LABEL.into_owned(), |name| node(name, PROPERTIES));
        let object: Term = match object {
            Object::Entity(id) => node(id, NODES).into(),
            Object::Text(text) => text.into(),
        };
        writer.serialize_triple(TripleRef::new(&node(subject, NODES), &property, &object))?;
    }
    writer.finish().map(drop)
}
