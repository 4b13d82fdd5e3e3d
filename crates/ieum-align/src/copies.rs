//! Entities that are entered more than once, word for word.
//!
//! Comparing one of each keeps ten thousand copies from costing a hundred million pairs, and from
//! making their own values look common.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use ieum_graph::Csr;
use ieum_store::Graph;
use ieum_text::is_placeholder;
use rayon::prelude::*;

use crate::Pair;
use crate::text::folded;

/// All that a graph says of an entity: its texts by column, and its edges.
type Description = (Vec<(Option<u32>, String)>, Vec<[u32; 3]>);

/// An entity's labels, which have no column, and values. A table may hold its ids as values too, and
/// those differ between any two duplicates.
pub(crate) fn texts(graph: &Graph, entity: u32) -> impl Iterator<Item = (Option<u32>, &str)> {
    let values = graph.attributes(entity).filter(move |it| it.1 != graph.id(entity));
    let labels = graph.labels(entity).map(|label| (None, label));
    labels.chain(values.map(|(key, value)| (Some(key), value))).filter(|it| !is_placeholder(it.1))
}

/// Links that join each entity to its first copy. One with no label and no value is a copy of
/// nothing, and nor is one that `stands_alone`.
pub(crate) fn links(graph: &Graph, stands_alone: &[bool]) -> Vec<Pair> {
    let both_ways = |&[head, relation, tail]: &[u32; 3]| {
        [(head, [0, relation, tail]), (tail, [1, relation, head])]
    };
    let edges = Csr::group(graph.entity_count(), graph.triples().iter().flat_map(both_ways));
    let describe = |entity: u32| -> Option<Description> {
        let texts = texts(graph, entity).map(|(key, it)| (key, folded(it)));
        let (mut texts, mut edges) = (Vec::from_iter(texts), edges.row(entity as usize).to_vec());
        texts.sort_unstable();
        texts.dedup();
        edges.sort_unstable();
        (!texts.is_empty() && !stands_alone[entity as usize]).then_some((texts, edges))
    };
    let hashed = |entity| Some((FixedState::default().hash_one(describe(entity)?), entity));
    let mut hashes: Vec<_> =
        (0..graph.entity_count() as u32).into_par_iter().filter_map(hashed).collect();
    hashes.par_sort_unstable();
    let alike = hashes.par_chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1);
    let links = alike.flat_map_iter(|alike| {
        let (first, description) = (alike[0].1, describe(alike[0].1));
        let copies = alike[1..].iter().filter(move |other| describe(other.1) == description);
        copies.map(move |copy| [first, copy.1])
    });
    links.collect()
}

#[cfg(test)]
mod tests {
    use ieum_store::GraphBuilder;

    use super::*;

    #[test]
    fn copies_agree_in_every_text_and_edge() {
        let mut graph = GraphBuilder::default();
        for (id, name) in
            [("0", "Gaon"), ("1", "GAON"), ("2", "gaon"), ("3", "gaon"), ("4", "gaon")]
        {
            graph.add_label(id, name);
        }
        graph.add_attribute("1", "city", "NULL");
        graph.add_attribute("2", "city", "부산");
        graph.add_triple("3", "owns", "5");
        graph.add_triple("3", "owns", "6");
        let graph = graph.build().unwrap();
        let found = links(&graph, &[false, false, false, false, true, false, false]);
        assert_eq!(found, [[0, 1]]);
    }
}
