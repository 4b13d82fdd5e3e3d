//! Nothing is lost, whatever is matched.

use ieum_formats::Value;
use ieum_store::GraphBuilder;
use proptest::array::{uniform2, uniform3};
use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

/// Ids, keys and relations are few, so that the two sides' collide with each other and with a merge's own.
fn sources() -> impl Strategy<Value = Source> {
    const IDS: [&str; 5] = ["1", "2", "3", "right:1", "http://e.org/a"];
    const NAMES: [&str; 4] = ["label", "left_id", "Born", "born"];
    const TAGS: [&str; 3] = ["", "ko", "http://www.w3.org/2001/XMLSchema#date"];
    let texts = vec((0..5usize, 0..5usize, r#"[a=1김|"]{1,2}"#, 0..3usize), 0..16);
    (vec(uniform3(0..4usize), 0..10), texts).prop_map(|(triples, texts)| {
        let mut graph = GraphBuilder::default();
        IDS.iter().for_each(|id| graph.add_entity(id));
        triples.iter().for_each(|&[head, relation, tail]| {
            graph.add_triple(IDS[head], NAMES[relation], IDS[tail])
        });
        for (entity, key, text, tag) in texts {
            match NAMES.get(key) {
                Some(key) => graph.add_tagged_attribute(IDS[entity], key, &text, TAGS[tag]),
                None => graph.add_label_in(IDS[entity], &text, "ko"),
            }
        }
        graph.build().unwrap().into()
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(128))]

    #[test]
    fn no_record_value_or_triple_is_lost(sources in uniform2(sources()), matches in vec(uniform2(0..6u32), 0..6)) {
        let graphs = sources.each_ref().map(|source| source.graph.clone());
        let merged = Merged::new(sources, &Vec::from_iter(matches.iter().map(|&pair| (pair, 0.9))));
        let (whole, table) = (merged.graph().unwrap(), merged.table());
        let header = Vec::from_iter(table.header.iter().map(|column| column.0.clone()));
        let parts = |cell| match cell {
            Value::Text(text) if text.contains('|') => {
                let mut reader = csv::ReaderBuilder::new();
                let reader = reader.delimiter(b'|').has_headers(false).from_reader(text.as_bytes());
                reader.into_deserialize().next().unwrap().unwrap()
            }
            Value::Text(text) => vec![text.into_owned()],
            _ => Vec::new(),
        };
        let rows = Vec::from_iter(table.rows.map(|row| Vec::from_iter(row.into_iter().map(parts))));
        prop_assert_eq!(header.iter().collect::<std::collections::HashSet<_>>().len(), header.len());

        let mut homes = [Vec::new(), Vec::new()];
        for (side, graph) in graphs.iter().enumerate() {
            let node_of = |entity| {
                let has_id = |&node: &u32| whole.attributes(node).any(|(key, id)| {
                    (whole.attribute_keys().get(key as usize), id) == (OWN_COLUMNS[side], graph.id(entity))
                });
                let nodes = Vec::from_iter((0..whole.entity_count() as u32).filter(has_id));
                <[u32; 1]>::try_from(nodes).unwrap()[0]
            };
            for entity in 0..5 {
                let own = Vec::from_iter(rows.iter().filter(|row| row[side].iter().any(|id| id == graph.id(entity))));
                prop_assert_eq!(own.len(), 1);
                homes[side].push(node_of(entity));
                for text in graph.labels(entity).chain(graph.attributes(entity).map(|it| it.1)) {
                    prop_assert!(own[0][3..].iter().flatten().any(|it| it == text));
                }
                prop_assert!(graph.tagged_labels(entity).all(|label| whole.tagged_labels(node_of(entity)).any(|it| it == label)));
                let values = whole.tagged_attributes(node_of(entity)).map(|it| (it.1, it.2));
                let texts = Vec::from_iter(values.chain(whole.tagged_labels(node_of(entity))));
                prop_assert!(graph.tagged_attributes(entity).all(|it| texts.contains(&(it.1, it.2))));
            }
            for &[head, relation, tail] in graph.triples() {
                let united = merged.schema.relations.iter().find(|it| side == 1 && it.0[1] == relation);
                let name = united.map_or(graph.relations().get(relation as usize), |it| graphs[0].relations().get(it.0[0] as usize));
                let ends = if united.is_some_and(|it| it.1) { [tail, head] } else { [head, tail] }.map(node_of);
                prop_assert!(whole.triples().iter().any(|it| [it[0], it[2]] == ends && whole.relations().get(it[1] as usize) == name));
            }
        }
        let nodes = std::collections::HashSet::<&u32>::from_iter(homes.iter().flatten());
        prop_assert_eq!(nodes.len(), rows.len());
        for [left, right] in matches.into_iter().filter(|pair| !pair.contains(&5)) {
            prop_assert_eq!(homes[0][left as usize], homes[1][right as usize]);
        }
    }
}
