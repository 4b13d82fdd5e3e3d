//! From a user's files to a [`Problem`].

use std::path::Path;

use ieum_eval::GoldPairs;
use ieum_formats::{Encoding, read_benchmark, read_ids};
use ieum_store::Graph;

use super::Problem;
use super::pairs::{SIDES, take_seeds};
use crate::graphs::require_entities;
use crate::progress::Notes;
use crate::{Error, GraphFiles, GraphSummary, Progress, Result, Source, counted};

/// Reads both graphs at once.
pub fn load_graphs(sides: &[GraphFiles; 2], progress: &dyn Progress) -> Result<Problem> {
    Ok(load_sources(sides, progress)?.0)
}

pub(crate) fn load_sources(
    [left, right]: &[GraphFiles; 2],
    progress: &dyn Progress,
) -> Result<(Problem, [Source; 2])> {
    progress.advance("Reading", 0, 0);
    let notes = [Notes::default(), Notes::default()];
    let (left, right) =
        rayon::join(|| left.load_source(&notes[0]), || right.load_source(&notes[1]));
    progress.advance("Reading", 1, 1);
    notes.into_iter().for_each(|notes| notes.pass_on(progress));
    let sources = [left?, right?];
    Ok((announce(sources.each_ref().map(|source| source.graph.clone()), progress), sources))
}

/// Reads a benchmark folder as a problem with its seeds, and its test links.
pub fn load_benchmark(
    folder: &Path,
    encoding: Encoding,
    progress: &dyn Progress,
) -> Result<(Problem, GoldPairs)> {
    let benchmark = read_benchmark(folder, encoding)?;
    let [left, right] = benchmark.graphs.map(|graph| require_entities(graph, folder));
    let mut problem = announce([left?, right?], progress);
    take_seeds(&mut problem, &benchmark.seeds, folder, progress)?;
    // A test entity that is in neither graph can never be found, and still counts.
    let number =
        |side: usize, id: &str, row: u32| problem.graphs[side].find(id).unwrap_or(u32::MAX - row);
    let test = benchmark
        .test
        .iter()
        .zip(0..)
        .map(|(link, row)| [number(0, &link.left, row), number(1, &link.right, row)]);
    let gold = GoldPairs::new(test);
    Ok((problem, gold))
}

fn announce(graphs: [Graph; 2], progress: &dyn Progress) -> Problem {
    for (side, graph) in SIDES.iter().zip(&graphs) {
        progress.note(&format!("{side}: {}", GraphSummary::of(graph)));
    }
    Problem::new(graphs)
}

/// Lets only the entities listed in a file be proposed on one side: 0 for left, 1 for right.
pub fn restrict(
    problem: &mut Problem,
    side: usize,
    path: &Path,
    encoding: Encoding,
    progress: &dyn Progress,
) -> Result<()> {
    let (graph, (mut unknown, reading)) = (&problem.graphs[side], read_ids(path, encoding)?);
    progress.note(&reading.to_string());
    if unknown.is_empty() {
        return Err(Error::unusable(path, "lists no id"));
    }
    let mut among = vec![false; graph.entity_count()];
    unknown.retain(|id| graph.find(id).inspect(|&entity| among[entity as usize] = true).is_none());
    let example = unknown.first().map(|id| format!(", such as `{id}`")).unwrap_or_default();
    let missing =
        format!("{} not in the {} graph{example}", counted(unknown.len(), "ids"), SIDES[side]);
    if !among.contains(&true) {
        return Err(Error::unusable(path, format!("lists no known id, and {missing}")));
    }
    if !unknown.is_empty() {
        progress.note(&format!("{}: left out {missing}", path.display()));
    }
    problem.among[side] = Some(among);
    Ok(())
}
