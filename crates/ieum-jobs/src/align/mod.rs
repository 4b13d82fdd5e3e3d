//! Aligning two graphs: reading the problem, matching, writing and judging the result.

mod changes;
mod evaluate;
mod inputs;
mod pairs;
mod report;
mod rows;

pub use changes::Changes;
pub use evaluate::{Evaluation, Pool, evaluate, evaluate_files, evaluate_files_noting};
pub use ieum_align::{Alignment, Candidate, Pair, Pairing, Problem, Settings};
pub use ieum_formats::{MatchFormat, match_table};
pub(crate) use inputs::load_sources;
pub use inputs::{load_benchmark, load_graphs, restrict};
pub use pairs::{add_seeds, ask, read_matches, start_from};
pub use report::{write_cluster_report, write_report};
pub(crate) use rows::rounded;
pub use rows::{conclude, contradictions, match_rows, outcome};

use crate::Progress;

/// Runs the default matcher.
pub fn align(problem: &Problem, settings: &Settings, progress: &dyn Progress) -> Alignment {
    ieum_align::align(problem, settings, &|done, total| progress.advance("Matching", done, total))
}
