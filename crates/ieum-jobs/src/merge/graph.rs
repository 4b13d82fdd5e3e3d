//! A merge with a node for each thing.

use std::borrow::Cow;

use foldhash::HashSet;
use ieum_formats::property_iri;
use ieum_store::{Graph, GraphBuilder};

use super::edges::Tail;
use super::{Merged, OWN_COLUMNS};
use crate::Result;
use crate::align::rounded;

const SAME_AS: &str = "http://www.w3.org/2002/07/owl#sameAs";
const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";

impl Merged {
    /// Each node has all its entities' labels, attributes and edges, and their ids as the attributes
    /// `left_id` and `right_id`. Its own id is its first entity's, after `right:` if the left has
    /// that id for something else.
    pub fn graph(&self) -> Result<Graph> {
        let (nodes, mut graph) = (self.nodes(), GraphBuilder::default());
        let places = [0, 1].map(|side| self.places_of_keys(side).0);
        for (thing, node) in nodes.iter().enumerate() {
            for (side, entity) in self.entities(thing) {
                let source = &self.sources[side];
                let id = source.graph.id(entity);
                graph.add_attribute(node, OWN_COLUMNS[side], id);
                if id != node && id.contains("://") {
                    graph.add_triple(node, SAME_AS, id);
                }
                source
                    .graph
                    .tagged_labels(entity)
                    .for_each(|(label, tag)| graph.add_label_in(node, label, tag));
                for (key, value, tag) in source.verbatim.tagged_attributes(entity) {
                    let column = &self.columns[places[side][key as usize] - OWN_COLUMNS.len()];
                    // The labels themselves are written under that name.
                    let is_label =
                        || source.graph.tagged_labels(entity).any(|it| it == (value, tag));
                    if column.name != "label" || !is_label() {
                        graph.add_tagged_attribute(node, &column.name, value, tag);
                    }
                }
            }
            if let Some(confidence) = self.confidences[thing] {
                graph.add_attribute(node, OWN_COLUMNS[2], &rounded(confidence).to_string());
            }
        }
        for (head, relation, tail) in self.edges() {
            graph.add_triple(&nodes[head as usize], relation, &nodes[tail as usize]);
        }
        self.add_details(&nodes, &mut graph);
        Ok(graph.build()?)
    }

    /// A row that says more of an edge is a node of its own, as RDF 1.1 reifies a statement.
    fn add_details(&self, nodes: &[Cow<str>], graph: &mut GraphBuilder) {
        let mut taken = HashSet::default();
        let [subject, predicate, object] =
            &["subject", "predicate", "object"].map(|it| format!("{RDF}{it}"));
        for (row, number) in self.detailed_edges().zip(1..) {
            let id = &self.unused_id(format!("edge:{number}"), "edge:", &mut taken);
            graph.add_triple(id, subject, &nodes[row.head as usize]);
            graph.add_triple(id, predicate, &property_iri(row.relation));
            match row.tail {
                Tail::Thing(tail) => graph.add_triple(id, object, &nodes[tail as usize]),
                Tail::Text(text, tag) => graph.add_tagged_attribute(id, object, text, tag),
            }
            row.values().for_each(|(column, value)| graph.add_attribute(id, column, value));
        }
    }

    /// `id`, after as many prefixes as it takes for no side to have it, and it is now `taken`.
    fn unused_id(&self, mut id: String, prefix: &str, taken: &mut HashSet<String>) -> String {
        while (0..2).any(|side| self.side(side).find(&id).is_some()) || !taken.insert(id.clone()) {
            id.insert_str(0, prefix);
        }
        id
    }

    /// Each thing's id.
    pub(super) fn nodes(&self) -> Vec<Cow<'_, str>> {
        let mut minted = HashSet::default();
        let mut node = |(side, entity): (usize, u32)| {
            let id = self.side(side).id(entity);
            if side == 0 || self.side(0).find(id).is_none() {
                return id.into();
            }
            self.unused_id(format!("right:{id}"), "right:", &mut minted).into()
        };
        (0..self.confidences.len())
            .filter_map(|thing| self.entities(thing).next().map(&mut node))
            .collect()
    }
}
