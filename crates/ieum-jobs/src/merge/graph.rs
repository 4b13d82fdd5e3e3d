//! A merge with a node for each thing.

use std::borrow::Cow;

use foldhash::HashSet;
use ieum_store::{Graph, GraphBuilder};

use super::{Merged, OWN_COLUMNS};
use crate::Result;
use crate::align::rounded;

const SAME_AS: &str = "http://www.w3.org/2002/07/owl#sameAs";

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
                for (key, value) in source.verbatim.attributes(entity) {
                    let name = source.verbatim.attribute_keys().get(key as usize);
                    if source.label_columns.iter().all(|label| label != name) {
                        graph.add_attribute(
                            node,
                            &self.columns[places[side][key as usize] - OWN_COLUMNS.len()].name,
                            value,
                        );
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
        Ok(graph.build()?)
    }

    /// Each thing's id.
    pub(super) fn nodes(&self) -> Vec<Cow<'_, str>> {
        let mut minted = HashSet::default();
        let mut node = |(side, entity): (usize, u32)| {
            let id = self.side(side).id(entity);
            if side == 0 || self.side(0).find(id).is_none() {
                return id.into();
            }
            let mut id = format!("right:{id}");
            while (0..2).any(|side| self.side(side).find(&id).is_some())
                || !minted.insert(id.clone())
            {
                id.insert_str(0, "right:");
            }
            id.into()
        };
        (0..self.confidences.len())
            .filter_map(|thing| self.entities(thing).next().map(&mut node))
            .collect()
    }

    /// Both sides' edges between things. A united relation has the left's name and direction.
    pub(super) fn edges(&self) -> impl Iterator<Item = (u32, &str, u32)> + Clone {
        (0..2).flat_map(move |side| {
            let relations = self.side(side).relations();
            let mut renamed =
                Vec::from_iter((0..relations.len()).map(|it| (relations.get(it), false)));
            for &([left, right], is_inverse) in self.schema.relations.iter().filter(|_| side == 1) {
                renamed[right as usize] = (self.side(0).relations().get(left as usize), is_inverse);
            }
            self.side(side).triples().iter().map(move |&[head, relation, tail]| {
                let (name, is_inverse) = renamed[relation as usize];
                let [head, tail] = if is_inverse { [tail, head] } else { [head, tail] }
                    .map(|it| self.things[side][it as usize]);
                (head, name, tail)
            })
        })
    }
}
