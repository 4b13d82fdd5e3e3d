//! From vectors to ranked candidates.

use std::collections::HashSet;

use ieum_graph::sigmoid;
use ieum_joint::Embeddings;
use rayon::prelude::*;

use crate::Result;
use crate::align::{Alignment, Candidate, Pair, Problem};

/// The candidates of each entity, unless more are asked for: enough that the ten best of a
/// benchmark's smaller pool are among them.
const DEPTH: usize = 50;

/// A pair's log-odds is `SLOPE × ln(rival's distance / its own) - OFFSET`. A run's own seeds are
/// too well learned to calibrate on, so these were fitted once, on seeds held back from benchmarks.
const SLOPE: f32 = 11.0;
const OFFSET: f32 = 1.3;

/// Ranks each entity's nearest entities of the other graph by their plain distance. A pair is as
/// confident as it is nearer than its nearest rival, the next candidate of either end.
pub fn propose(problem: &Problem, embeddings: &Embeddings) -> Result<Alignment> {
    let near = nearest_pairs(problem, embeddings)?;
    let mut two_least = problem.sizes().map(|size| vec![[f32::INFINITY; 2]; size]);
    for &(pair, distance) in &near {
        for side in 0..2 {
            let [first, second] = &mut two_least[side][pair[side] as usize];
            (*first, *second) = (distance.min(*first), distance.max(*first).min(*second));
        }
    }
    let candidate = |&(pair, distance): &(Pair, f32)| {
        let rival = |side: usize| {
            let [first, second] = two_least[side][pair[side] as usize];
            if distance == first { second } else { first }
        };
        let lead = (rival(0).min(rival(1)) + f32::EPSILON) / (distance + f32::EPSILON);
        Candidate { pair, score: -distance, confidence: sigmoid(SLOPE * lead.ln() - OFFSET) }
    };
    Ok(Alignment::new(problem, near.iter().map(candidate)))
}

/// The pairs that either end counts among its nearest, each once, with their distances.
fn nearest_pairs(problem: &Problem, embeddings: &Embeddings) -> Result<Vec<(Pair, f32)>> {
    let open = [0, 1].map(|side| open_entities(problem, side));
    let different: HashSet<_> = problem.different.iter().collect();
    // One more than is shown, so that the last is seen to tie.
    let depth = problem.top.max(DEPTH) + 1;
    let mut near = Vec::new();
    for (side, found) in embeddings.nearest([&open[0], &open[1]], depth)?.into_iter().enumerate() {
        for (&entity, found) in open[side].iter().zip(found) {
            let pair = |other| if side == 0 { [entity, other] } else { [other, entity] };
            let pairs = found.iter().map(|other| (pair(other.key), other.distance));
            near.extend(pairs.filter(|(pair, _)| !different.contains(pair)));
        }
    }
    near.par_sort_unstable_by_key(|&(pair, distance)| (pair, distance.to_bits()));
    near.dedup_by_key(|(pair, _)| *pair);
    Ok(near)
}

/// Those that may be proposed. An entity with no edge may not: its vector is still random.
fn open_entities(problem: &Problem, side: usize) -> Vec<u32> {
    let mut is_open = vec![false; problem.sizes()[side]];
    let ends = problem.graphs[side].triples().iter().flat_map(|&[head, _, tail]| [head, tail]);
    ends.for_each(|entity| is_open[entity as usize] = problem.admits(side, entity));
    problem.seeds.iter().for_each(|seed| is_open[seed[side] as usize] = false);
    (0..).zip(is_open).filter_map(|(entity, is_open)| is_open.then_some(entity)).collect()
}
