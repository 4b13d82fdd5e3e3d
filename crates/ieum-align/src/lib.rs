//! Ieum's default matcher of knowledge graphs. It trains no embeddings and knows no files.
//!
//! ```
//! use ieum_align::{Problem, Settings, align};
//! use ieum_store::GraphBuilder;
//!
//! let graph = |[head, relation, tail]: [&str; 3]| {
//!     let mut builder = GraphBuilder::default();
//!     builder.add_triple(head, relation, tail);
//!     builder.build()
//! };
//! let problem = Problem::new([graph(["釜山", "位于", "大韩民国"])?, graph(["부산", "나라", "대한민국"])?]);
//! let accepted = align(&problem, &Settings::default(), &|_, _| ()).accepted();
//!
//! let [left, right] = &problem.graphs;
//! assert!(accepted.iter().any(|found| found.pair == [left.find("釜山"), right.find("부산")].map(Option::unwrap)));
//! # Ok::<(), ieum_store::Error>(())
//! ```

mod alignment;
mod beliefs;
pub mod builtin;
mod candidates;
mod changes;
mod contraction;
mod contradicted;
mod copies;
mod dedupe;
mod duplicates;
mod evidence;
mod explanation;
mod matcher;
mod names;
mod overlap;
mod problem;
mod records;
mod review;
mod round;
mod runners_up;
mod same_ids;
mod schedule;
mod schema;
mod score;
mod sparse_lists;
mod standouts;
mod structure;
mod text;
mod tie_breaks;

pub use alignment::{Alignment, Candidate, Crowd};
use builtin::Knowledge;
use contraction::Contraction;
pub use contradicted::Contradiction;
pub use dedupe::{Clusters, dedupe};
pub use explanation::{Correspondence, Explanation, PairedColumns, Reasons, SharedNeighbour};
use ieum_graph::{Csr, sigmoid};
use ieum_store::Graph;

pub use problem::{Pair, Pairing, Problem};
pub use schema::Schema;

/// How the default matcher runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Settings {
    /// Whether labels, ids and attribute values are evidence, or only the edges.
    pub names: bool,
    /// Chooses the held-back seeds, and breaks ties.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { names: true, seed: 0 }
    }
}

/// Aligns two graphs on all cores. `progress` is told the rounds done and the fewest there will be.
pub fn align(
    problem: &Problem,
    settings: &Settings,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Alignment {
    align_knowing(Knowledge::built_in(), problem, settings, progress)
}

/// Aligns as [`align`] does, but starting from other knowledge than the built-in.
pub fn align_knowing(
    knowledge: &Knowledge,
    problem: &Problem,
    settings: &Settings,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Alignment {
    let whole = &problem.normalised();
    let contraction = Contraction::between(whole, settings.names);
    let problem = &contraction.problem(whole);
    // The smaller graph always goes first, so that swapping the sides mirrors the result exactly.
    let size = |graph: &Graph| (graph.entity_count(), graph.triples().len(), graph.checksum());
    let is_mirrored = size(&problem.graphs[0]) > size(&problem.graphs[1]);
    let oriented = if is_mirrored { problem.mirrored().normalised() } else { problem.normalised() };
    let mut matcher = matcher::Matcher::new(&oriented, settings, knowledge);
    progress(0, schedule::Schedule::new(false).least_rounds());
    matcher.run(|_, schedule| progress(schedule.rounds + 1, schedule.least_rounds()));

    let runners_up = runners_up::runners_up(&oriented, &matcher, usize::from(is_mirrored));
    let contradicted = contradicted::contradicted(&oriented, &matcher);
    let round::Round { candidates, log_odds, are_uncorroborated, .. } =
        std::mem::take(&mut matcher.round);
    let mut duplicates = matcher.duplicates.clone();
    duplicates.rotate_left(usize::from(is_mirrored));
    let candidate = |(a, b): (u32, u32), log_odds: f32, is_uncorroborated: bool| {
        // Rounded, so that sums that differ only in their order stay tied.
        let score = (log_odds * 256.0).round() / 256.0;
        let confidence =
            if is_uncorroborated { score::tempered(sigmoid(score)) } else { sigmoid(score) };
        Candidate { pair: if is_mirrored { [b, a] } else { [a, b] }, score, confidence }
    };
    let solved = candidates.entries().zip(0..);
    let solved =
        solved.map(|((a, &b), at)| candidate((a, b), log_odds[at], are_uncorroborated[at]));
    let candidates = solved
        .chain(runners_up.entries().map(|(a, &(b, log_odds))| candidate((a, b), log_odds, false)));
    let is_first = |it: &Candidate| {
        (0..2).all(|side| duplicates[side].fellows(it.pair[side])[0] == it.pair[side])
    };
    let between_things = Alignment::new(problem, candidates.filter(is_first));
    let members = [0, 1].map(|side| {
        let entities = 0..whole.sizes()[side] as u32;
        let thing = |entity| duplicates[side].fellows(contraction.groups[side].group_of(entity))[0];
        Csr::group(problem.sizes()[side], entities.map(|entity| (thing(entity), entity)))
    });
    let mut alignment = between_things.spread(whole, members);
    let mut explanation = Explanation::new(contraction, is_mirrored, matcher, contradicted);
    explanation.include(between_things.accepted().iter().map(|it| it.confidence));
    alignment.explanation = Some(explanation);
    alignment
}
