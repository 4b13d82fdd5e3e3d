//! A graph through its builder, the disk and damage.
#![cfg(test)]

use std::collections::BTreeSet;
use std::fs;

use ieum_store::{Contents, Error, Graph, GraphBuilder, SegmentBuilder, StoreWriter, open_store};
use proptest::collection::vec;
use proptest::prelude::*;

fn sample() -> Graph {
    let mut builder = GraphBuilder::default();
    builder.add_triple("seoul", "capital of", "korea");
    builder.add_label("seoul", "서울");
    builder.add_label("seoul", "漢城");
    builder.add_attribute("korea", "code", "KR");
    builder.build().unwrap()
}

fn assert_is_sample(graph: &Graph) {
    let (seoul, korea) = (graph.find("seoul").unwrap(), graph.find("korea").unwrap());
    assert_eq!(graph.triples(), [[seoul, 0, korea]]);
    assert_eq!(graph.relations().get(0), "capital of");
    assert!(graph.labels(seoul).eq(["서울", "漢城"]));
    assert!(graph.attributes(korea).eq([(0, "KR")]));
    assert_eq!(graph.name(korea), "korea");
}

fn tagged() -> Graph {
    let mut builder = GraphBuilder::default();
    builder.add_label_in("seoul", "서울", "ko");
    builder.add_label_in("beijing", "北京", "zh-Hans");
    builder.add_label("beijing", "Peking");
    builder.add_label_in("beijing", "北京", "ja");
    builder.add_label_in("seoul", "서울", "KO");
    builder.add_triple("beijing", "twin of", "seoul");
    builder.build().unwrap()
}

fn fixture(name: &str) -> Graph {
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/");
    Graph::open((fixtures.to_owned() + name).as_ref()).unwrap()
}

#[test]
fn labels_keep_their_languages_in_a_copy_and_in_a_store_of_format_2() {
    let mut copy = GraphBuilder::default();
    copy.add_graph(&tagged());
    for graph in [tagged(), copy.build().unwrap(), fixture("graph-v2")] {
        assert!(graph.labels(0).eq(["北京", "Peking"]));
        assert!(graph.tagged_labels(0).eq([("北京", "ja"), ("北京", "zh-hans"), ("Peking", "")]));
        assert!(graph.tagged_labels(1).eq([("서울", "ko")]));
    }
}

#[test]
fn values_keep_their_languages_and_datatypes_and_count_once() {
    let mut builder = GraphBuilder::default();
    for (value, tag) in [("1", "urn:km"), ("서울", "ko"), ("1", ""), ("1", "urn:km")] {
        builder.add_tagged_attribute("b", "key", value, tag);
    }
    builder.add_attribute("a", "key", "2");
    let mut copy = GraphBuilder::default();
    copy.add_graph(&builder.build().unwrap());
    let folder = tempfile::tempdir().unwrap();
    copy.build().unwrap().save(folder.path()).unwrap();
    let graph = Graph::open(folder.path()).unwrap();
    assert!(graph.attributes(1).eq([(0, "1"), (0, "서울")]));
    assert!(graph.tagged_attributes(0).eq([(0, "2", "")]));
    assert!(graph.tagged_attributes(1).eq([(0, "1", ""), (0, "1", "urn:km"), (0, "서울", "ko")]));
}

#[test]
fn a_store_of_format_1_has_all_its_labels_untagged() {
    let graph = fixture("graph-v1");
    assert!(graph.label_count() > 0);
    for entity in 0..graph.entity_count() as u32 {
        assert!(graph.tagged_labels(entity).eq(graph.labels(entity).map(|label| (label, ""))));
    }
    let mut copy = GraphBuilder::default();
    copy.add_graph(&graph);
    assert_eq!(copy.build().unwrap().checksum(), graph.checksum());
}

#[test]
fn saving_replaces_the_old_graph_and_leaves_no_stale_segment() {
    let folder = tempfile::tempdir().unwrap();
    GraphBuilder::default().build().unwrap().save(folder.path()).unwrap();
    let old = Graph::open(folder.path()).unwrap();
    sample().save(folder.path()).unwrap();
    assert_is_sample(&Graph::open(folder.path()).unwrap());
    assert_eq!(old.entity_count(), 0);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn a_folder_of_other_things_is_neither_opened_nor_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    assert!(matches!(Graph::open(folder.path()), Err(Error::Foreign { .. })));
    assert!(matches!(sample().save(folder.path()), Err(Error::Occupied { .. })));

    let linker = folder.path().join("linker");
    let empty = Contents { normaliser_version: 1, segments: vec![] };
    StoreWriter::lock(&linker, "linker").unwrap().commit(&empty).unwrap();
    assert!(matches!(sample().save(&linker), Err(Error::OtherContents { .. })));
    assert_eq!(open_store(&linker, "linker").unwrap().normaliser_version, 1);
}

#[test]
fn any_truncation_or_flipped_byte_is_an_error_or_harmless() {
    let folder = tempfile::tempdir().unwrap();
    sample().save(folder.path()).unwrap();
    for name in ["manifest.ieum", "1.segment.ieum"] {
        let path = folder.path().join(name);
        let whole = fs::read(&path).unwrap();
        for at in 0..whole.len() {
            fs::write(&path, &whole[..at]).unwrap();
            assert!(Graph::open(folder.path()).is_err(), "{name} cut at {at}");
            let mut flipped = whole.clone();
            flipped[at] ^= 0x10;
            fs::write(&path, flipped).unwrap();
            // Only the padding between blocks is unchecked.
            Graph::open(folder.path()).iter().for_each(assert_is_sample);
        }
        fs::write(&path, whole).unwrap();
    }
}

#[test]
fn numbers_out_of_range_are_refused_despite_good_checksums() {
    let mut segment = SegmentBuilder::default();
    for table in ["ids", "relations", "labels", "keys", "attribute_values"] {
        segment.add_strings(table, ["only"]).unwrap();
    }
    segment.add("triples", &[[0u32, 0, 7]]);
    segment.add("label_offsets", &[0u32, 1]);
    segment.add("attribute_offsets", &[0u32, 1]);
    segment.add("attribute_keys", &[0u32]);
    let folder = tempfile::tempdir().unwrap();
    let contents = Contents { normaliser_version: 0, segments: vec![segment.build().unwrap()] };
    StoreWriter::lock(folder.path(), "graph").unwrap().commit(&contents).unwrap();
    assert!(Graph::open(folder.path()).unwrap_err().to_string().contains("out of range"));
}

const TABLES: [&str; 5] = ["ids", "relations", "labels", "keys", "attribute_values"];
const ARRAYS: [&str; 4] = ["triples", "label_offsets", "attribute_offsets", "attribute_keys"];

/// The sample with one block changed, under checksums that are all good.
fn tampered(which: usize, change: impl Fn(&mut Vec<u8>)) -> Result<Graph, Error> {
    let folder = tempfile::tempdir().unwrap();
    sample().save(folder.path()).unwrap();
    let whole = open_store(folder.path(), "graph").unwrap().segments.remove(0);
    let tables =
        TABLES.iter().flat_map(|name| [".offsets", ".text"].map(|end| format!("{name}{end}")));
    let mut segment = SegmentBuilder::default();
    for (at, name) in tables.chain(ARRAYS.map(String::from)).enumerate() {
        let mut bytes = whole.block::<u8>(&name).unwrap().to_vec();
        if at == which {
            change(&mut bytes);
        }
        segment.add(&name, &bytes);
    }
    let contents = Contents { normaliser_version: 0, segments: vec![segment.build().unwrap()] };
    StoreWriter::lock(folder.path(), "graph").unwrap().commit(&contents).unwrap();
    Graph::open(folder.path())
}

proptest! {
    #[test]
    fn any_block_under_a_good_checksum_is_refused_or_safe_to_read(
        which in 0..2 * TABLES.len() + ARRAYS.len(),
        edits in vec((0..24usize, prop_oneof![0..8u8, any::<u8>()]), 0..3),
        len in proptest::option::of(0..24usize),
    ) {
        let opened = tampered(which, |bytes| {
            bytes.resize(len.unwrap_or(bytes.len()), 0);
            edits.iter().for_each(|&(at, byte)| bytes.get_mut(at).into_iter().for_each(|old| *old = byte));
        });
        let Ok(graph) = opened else {
            prop_assert!(matches!(opened, Err(Error::Damaged { .. })), "{opened:?}");
            return Ok(());
        };
        // Copying reads every id, triple, label and attribute.
        let mut copy = GraphBuilder::default();
        copy.add_graph(&graph);
        prop_assert!(copy.build().unwrap().entity_count() <= graph.entity_count());
        prop_assert!(graph.find("seoul").is_none_or(|seoul| graph.id(seoul) == "seoul"));
    }

    #[test]
    fn a_graph_is_the_set_of_its_triples_in_any_order(rows in vec(["[a-c가나]{1,2}"; 3], 0..30)) {
        let build = |rows: &mut dyn Iterator<Item = &[String; 3]>| {
            let mut builder = GraphBuilder::default();
            rows.for_each(|[head, relation, tail]| builder.add_triple(head, relation, tail));
            builder.build().unwrap()
        };
        let graph = build(&mut rows.iter());
        prop_assert_eq!(graph.checksum(), build(&mut rows.iter().rev()).checksum());
        let spelled = |&[head, relation, tail]: &[u32; 3]| {
            [graph.id(head), graph.relations().get(relation as usize), graph.id(tail)].map(String::from)
        };
        prop_assert!(graph.triples().iter().map(spelled).eq(BTreeSet::from_iter(rows.clone())));
        for [head, ..] in &rows {
            prop_assert_eq!(graph.id(graph.find(head).unwrap()), head);
        }
    }
}
