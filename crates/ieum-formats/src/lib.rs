//! Users' files in and out. This crate knows no models and no tensors.
//!
//! ```
//! use ieum_formats::{Encoding, Input, read_triples};
//! use ieum_store::GraphBuilder;
//!
//! let text = "Capitals\r\n\r\nSubject;Predicate;Object\r\n서울;수도;대한민국\r\n";
//! let mut graph = GraphBuilder::default();
//! read_triples(Input::new("capitals.csv", text.as_bytes(), Encoding::default()), &mut graph)?;
//! assert_eq!(graph.build()?.triples().len(), 1);
//! # Ok::<(), ieum_formats::Error>(())
//! ```

mod benchmark;
mod cells;
mod columns;
mod compression;
mod edge_details;
mod error;
mod graph;
mod graph_writer;
mod input;
mod json;
pub mod link;
mod lists;
mod matches;
mod narrow;
mod options;
mod rdf;
mod reading;
mod source;
mod table;
mod wikidata;

pub use benchmark::{Benchmark, read_benchmark};
pub use compression::{format_extension, open_decompressed, write_compressed};
pub use edge_details::{DetailedEdge, EdgeDetails};
pub use error::{Error, Result};
pub use graph::{read_graph, read_records, read_triples};
pub use graph_writer::{GraphFormat, property_iri};
pub use input::{Encoding, Input, MAX_LINE_BYTES};
pub use lists::{Membership, read_clusters, read_ids, read_labels};
pub use matches::{
    IdPair, MatchFormat, MatchRow, PairFile, match_table, read_pair_table, read_pairs,
};
pub use narrow::narrow;
pub use options::ReadOptions;
pub use rdf::tagged_literal_in_cell;
pub use reading::{Reading, Tally, some_of};
pub use table::{Frame, Sheet, TableFormat, Value, seed_cell, tsv_cell};
