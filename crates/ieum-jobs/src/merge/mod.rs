//! One table or graph from two, in which matched entities are one thing and nothing is lost.

mod cell;
mod columns;
mod edges;
mod graph;
mod table;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::path::Path;

use ieum_align::Schema;
pub use ieum_formats::GraphFormat;
use ieum_formats::{TableFormat, some_of};
use ieum_graph::{Csr, Partition};
use ieum_store::Graph;

use self::columns::Column;
use crate::align::{Pair, Problem, Settings, align, load_sources, outcome};
use crate::{Error, GraphFiles, Progress, Result, Source, counted};

/// The columns that a merged table starts with.
const OWN_COLUMNS: [&str; 3] = ["left_id", "right_id", "confidence"];

/// Reads both sides, with all that is needed to write them out again.
pub fn load(sides: &[GraphFiles; 2], progress: &dyn Progress) -> Result<(Problem, [Source; 2])> {
    let mut sides = sides.clone();
    sides.iter_mut().for_each(|side| side.options.is_verbatim = true);
    load_sources(&sides, progress)
}

/// Aligns the two sides as by default, for a merge that is given no matches.
pub fn find_matches(problem: Problem, progress: &dyn Progress) -> Vec<(Pair, f32)> {
    let (problem, settings) = (&Problem { top: 0, ..problem }, &Settings::default());
    let alignment = align(problem, settings, progress);
    progress.note(&outcome(problem, settings, &alignment));
    alignment.links()
}

/// A form in which a merge is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MergeFormat {
    /// A row for each thing. TSV, though, holds a graph if either side has edges.
    Table(TableFormat),
    /// A node for each thing.
    Graph(GraphFormat),
}

impl MergeFormat {
    /// The form that a file's name asks for.
    pub fn of(path: &Path) -> Result<Self> {
        let format =
            TableFormat::of(path)?.map(Self::Table).or(GraphFormat::rdf_of(path).map(Self::Graph));
        format.ok_or_else(|| {
            Error::unusable(path, "a merge is written as .csv, .tsv, .xlsx, .parquet, .nt or .ttl")
        })
    }
}

/// Two sources as one.
#[derive(Debug)]
pub struct Merged {
    sources: [Source; 2],
    /// Each side's entities by thing, and each entity's thing. Things are in the order of the files.
    members: [Csr<u32>; 2],
    things: [Vec<u32>; 2],
    /// Of each thing's least sure match.
    confidences: Vec<Option<f32>>,
    columns: Vec<Column>,
    schema: Schema,
}

impl Merged {
    /// Makes one thing of all the entities that `matches` connect. One with a number that its graph
    /// lacks says nothing.
    pub fn new(sources: [Source; 2], matches: &[(Pair, f32)]) -> Self {
        let graphs = sources.each_ref().map(|source| source.graph.clone());
        let [lefts, rights] = graphs.each_ref().map(|graph| graph.entity_count() as u32);
        let matches = Vec::from_iter(
            matches.iter().filter(|([left, right], _)| *left < lefts && *right < rights),
        );
        let links = matches.iter().map(|&&([left, right], _)| [left, lefts + right]);
        let groups = Partition::joining((lefts + rights) as usize, links);
        let (mut numbers, mut count) = (vec![None; groups.groups().len()], 0);
        let things = [(0, 0), (1, lefts)].map(|(side, first)| {
            let mut things = vec![0; graphs[side].entity_count()];
            for &entity in &sources[side].order {
                things[entity as usize] = *numbers[groups.group_of(first + entity) as usize]
                    .get_or_insert_with(|| {
                        count += 1;
                        count - 1
                    });
            }
            things
        });
        let members = [0, 1].map(|side| {
            Csr::group(
                count as usize,
                sources[side].order.iter().map(|&it| (things[side][it as usize], it)),
            )
        });
        let mut confidences = vec![None::<f32>; count as usize];
        for &&([left, _], confidence) in &matches {
            let least = &mut confidences[things[0][left as usize] as usize];
            *least = Some(least.map_or(confidence, |it| it.min(confidence)));
        }
        let firsts = members[0]
            .rows()
            .zip(members[1].rows())
            .filter_map(|(a, b)| Some([*a.first()?, *b.first()?]));
        let schema = Schema::learn(&graphs, &Vec::from_iter(firsts));
        let columns = columns::unite(&sources, &schema);
        Self { sources, members, things, confidences, columns, schema }
    }

    /// Writes it whole.
    pub fn write(&self, format: MergeFormat, out: &mut dyn Write) -> io::Result<()> {
        let has_edges = (0..2).any(|side| !self.side(side).triples().is_empty());
        let format = match format {
            MergeFormat::Table(TableFormat::Tsv) if has_edges => GraphFormat::Tsv,
            MergeFormat::Table(format) => return self.table().write(format, out),
            MergeFormat::Graph(format) => format,
        };
        format.write(&self.graph().map_err(io::Error::other)?, out)
    }

    /// Lines on what was joined, and where the sides disagree.
    pub fn summary(&self) -> String {
        let count = |has: [bool; 2]| {
            let things = self.members[0].rows().zip(self.members[1].rows());
            things.filter(|(left, right)| [!left.is_empty(), !right.is_empty()] == has).count()
        };
        let [both, left, right] = [[true, true], [true, false], [false, true]].map(count);
        let things = counted(both + left + right, "things");
        let mut lines = format!(
            "{things}: {both} on both sides, {left} only on the left, {right} only on the right"
        );
        let columns = self
            .columns
            .iter()
            .filter_map(|it| it.other_name.as_ref().map(|other| [&*it.name, other]));
        let relations = self.schema.relations.iter().map(|(pair, _)| {
            [0, 1].map(|side| self.side(side).relations().get(pair[side] as usize))
        });
        let united = columns.chain(relations).filter(|[left, right]| left != right);
        let united = Vec::from_iter(united.map(|[left, right]| format!("`{right}` into `{left}`")));
        if !united.is_empty() {
            lines += &format!("\nUnited {}", some_of(united));
        }
        let conflicts = Vec::from_iter(self.conflicts().filter(|it| it.1 > 0));
        let cells = counted(conflicts.iter().map(|it| it.1).sum(), "conflicts");
        let by_column = conflicts.iter().map(|(name, count)| format!("{count} in `{name}`"));
        lines
            + &if conflicts.is_empty() {
                "\nNo conflicts".into()
            } else {
                format!("\n{cells}, with every value kept: {}", some_of(by_column))
            }
    }

    fn side(&self, side: usize) -> &Graph {
        &self.sources[side].graph
    }

    /// A thing's entities, each with its side.
    fn entities(&self, thing: usize) -> impl Iterator<Item = (usize, u32)> + Clone {
        (0..2).flat_map(move |side| {
            self.members[side].row(thing).iter().map(move |&entity| (side, entity))
        })
    }
}
