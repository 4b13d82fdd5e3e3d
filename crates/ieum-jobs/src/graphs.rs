//! From a user's files to a graph.

use std::fmt;
use std::path::{Path, PathBuf};

use ieum_formats::{EdgeDetails, Encoding, ReadOptions, Reading};
use ieum_formats::{narrow, read_graph, read_labels, read_records};
use ieum_graph::Connectivity;
use ieum_store::{Graph, GraphBuilder};
use serde::Serialize;

use crate::{Error, Progress, Result, counted};

/// The files that make up one graph.
#[derive(Clone, Debug, Default)]
pub struct GraphFiles {
    /// A table of edges or records, an RDF file, Wikidata's dump, or a store.
    pub graph: PathBuf,
    /// Tables of id and label.
    pub labels: Vec<PathBuf>,
    /// Tables of an id and attributes.
    pub records: Vec<PathBuf>,
    /// The encoding of all of them.
    pub encoding: Encoding,
    /// How to read `graph`, and which part of the whole to keep. Its own encoding is not used.
    pub options: ReadOptions,
}

impl GraphFiles {
    /// Every path that is read.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [&self.graph].into_iter().chain(&self.labels).chain(&self.records).map(PathBuf::as_path)
    }

    /// Reads the graph, which must have an entity. A store by itself is mapped and not parsed.
    pub fn load(&self) -> Result<Graph> {
        self.load_noting(&())
    }

    /// The same, with a note on how each file was read.
    pub fn load_noting(&self, progress: &dyn Progress) -> Result<Graph> {
        Ok(self.load_source(progress)?.graph)
    }

    /// The same, with how the files laid it out.
    pub fn load_source(&self, progress: &dyn Progress) -> Result<Source> {
        let read = self.read(progress)?;
        let verbatim =
            narrow(read.graph.clone(), &self.options, &self.graph.display().to_string())?;
        let verbatim = require_entities(verbatim, &self.graph)?;
        let mut order = read.order;
        if order.len() != verbatim.entity_count() {
            order = order.iter().filter_map(|&it| verbatim.find(read.graph.id(it))).collect();
        }
        let mut graph = verbatim.clone();
        if !read.label_columns.is_empty() {
            let mut builder = GraphBuilder::default();
            let is_attribute = |key: &str| read.label_columns.iter().all(|label| label != key);
            builder.add_renamed(&verbatim, |entity| verbatim.id(entity), is_attribute);
            graph = builder.build()?;
        }
        Ok(Source { graph, verbatim, order, ..read })
    }

    /// The graph, not yet narrowed.
    pub(crate) fn read(&self, progress: &dyn Progress) -> Result<Source> {
        let (mut builder, mut columns, mut label_columns) =
            (GraphBuilder::default(), Vec::new(), Vec::new());
        let mut edge_details = EdgeDetails::default();
        let mut note = |reading: Reading| {
            progress.note(&reading.to_string());
            columns.extend(reading.columns);
            label_columns
                .extend(reading.label_columns.into_iter().filter(|_| self.options.is_verbatim));
        };
        let options = ReadOptions { encoding: self.encoding, ..self.options.clone() };
        if options.frame.is_none() && self.graph.is_dir() {
            if options.id.is_some() || options.sheet.is_some() || !options.labels.is_empty() {
                let problem = "is a store, so it has no column or sheet to choose";
                return Err(Error::unusable(&self.graph, problem));
            }
            let stored = Graph::open(&self.graph)?;
            if self.paths().count() == 1 {
                return Ok(stored.into());
            }
            builder.add_graph(&stored);
        } else {
            let mut reading = read_graph(&self.graph, options, &mut builder)?;
            edge_details = std::mem::take(&mut reading.edge_details);
            note(reading);
        }
        let ReadOptions { skip_bad_lines, is_verbatim, .. } = self.options;
        let options = ReadOptions { skip_bad_lines, is_verbatim, ..self.encoding.into() };
        for path in &self.labels {
            note(read_labels(path, &options, &mut builder)?);
        }
        for path in &self.records {
            note(read_records(path, &options, &mut builder)?);
        }
        let (graph, order) = builder.build_in_order()?;
        Ok(Source { verbatim: graph.clone(), graph, order, columns, label_columns, edge_details })
    }
}

/// A graph, with what it takes to hand its records back as they came.
#[derive(Clone, Debug)]
pub struct Source {
    /// What is matched.
    pub graph: Graph,
    /// The same entities, with the `label_columns` as attributes too.
    pub(crate) verbatim: Graph,
    /// The entities in the order of the files.
    pub(crate) order: Vec<u32>,
    pub(crate) columns: Vec<String>,
    pub(crate) label_columns: Vec<String>,
    pub(crate) edge_details: EdgeDetails,
}

impl From<Graph> for Source {
    fn from(graph: Graph) -> Self {
        let order = (0..graph.entity_count() as u32).collect();
        let (columns, label_columns, edge_details) = Default::default();
        Self { verbatim: graph.clone(), graph, order, columns, label_columns, edge_details }
    }
}

pub(crate) fn require_entities(graph: Graph, path: &Path) -> Result<Graph> {
    if graph.entity_count() == 0 {
        Err(Error::unusable(path, "holds no entities"))
    } else {
        Ok(graph)
    }
}

/// What a graph holds, and how it hangs together.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs, reason = "each field counts what it names")]
pub struct GraphSummary {
    pub entities: usize,
    pub triples: usize,
    pub relations: usize,
    pub labels: usize,
    pub attribute_values: usize,
    /// The CRC-32 of the graph as stored, which is the same however its files were saved.
    pub checksum: String,
    #[serde(skip)]
    pub connectivity: Connectivity,
}

impl GraphSummary {
    /// Counts a graph.
    pub fn of(graph: &Graph) -> Self {
        let edges = graph.triples().iter().map(|&[head, _, tail]| (head, tail));
        Self {
            entities: graph.entity_count(),
            triples: graph.triples().len(),
            relations: graph.relations().len(),
            labels: graph.label_count(),
            attribute_values: graph.attribute_count(),
            checksum: format!("{:08x}", graph.checksum()),
            connectivity: Connectivity::of(graph.entity_count(), edges),
        }
    }
}

/// One line of counts, and with `{:#}` a second one on the components.
impl fmt::Display for GraphSummary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let counts = [
            counted(self.entities, "entities"),
            counted(self.triples, "triples"),
            counted(self.relations, "relations"),
            counted(self.labels, "labels"),
            counted(self.attribute_values, "attribute values"),
        ];
        write!(f, "{}", counts.join(", "))?;
        if f.alternate() {
            let Connectivity { components, largest_component, isolated, highest_degree } =
                self.connectivity;
            write!(
                f,
                "\n{}, the largest of {}; ",
                counted(components, "components"),
                counted(largest_component, "entities")
            )?;
            write!(
                f,
                "{} with no edge; at most {} at one",
                counted(isolated, "entities"),
                counted(highest_degree, "edges")
            )?;
        }
        Ok(())
    }
}
