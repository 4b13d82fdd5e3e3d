//! A paired bootstrap (Efron and Tibshirani 1993) that draws both the contexts and the random seeds.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

const DRAWS: usize = 2000;

/// A context's right answers, and its labelled mentions.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Tally(pub(super) usize, pub(super) usize);

pub(super) fn accuracy(contexts: &[Tally]) -> f64 {
    let [right, all] = contexts.iter().fold([0, 0], |sum, it| [sum[0] + it.0, sum[1] + it.1]);
    right as f64 / all.max(1) as f64
}

/// How much more accurate `ours` is than `theirs`, and the ends of that figure's 95% interval.
/// Each holds the same contexts for each of the same seeds.
pub(super) fn gain(ours: &[&[Tally]], theirs: &[&[Tally]]) -> [f64; 3] {
    let over = |seeds: &[usize], contexts: &[usize]| {
        let of = |runs: &[&[Tally]]| {
            let drawn =
                seeds.iter().flat_map(|&seed| contexts.iter().map(move |&at| runs[seed][at]));
            accuracy(&Vec::from_iter(drawn))
        };
        of(ours) - of(theirs)
    };
    let (seeds, contexts) = (ours.len(), ours.first().map_or(0, |run| run.len()));
    let mut rng = Pcg64::seed_from_u64(0);
    let mut draw = |count| Vec::from_iter((0..count).map(|_| rng.random_range(0..count)));
    let mut gains = Vec::from_iter((0..DRAWS).map(|_| over(&draw(seeds), &draw(contexts))));
    gains.sort_by(f64::total_cmp);
    let whole = over(&Vec::from_iter(0..seeds), &Vec::from_iter(0..contexts));
    [whole, gains[DRAWS / 40], gains[DRAWS - 1 - DRAWS / 40]]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(right: impl Fn(usize) -> bool) -> Vec<Tally> {
        (0..400).map(|at| Tally(right(at).into(), 1)).collect()
    }

    #[test]
    fn the_interval_is_that_of_the_contexts_on_which_the_models_differ() {
        let (ours, theirs) = (run(|at| at < 240), run(|at| at < 200));
        let [gain, low, high] = gain(&[&ours], &[&theirs]);
        // The standard error of a share of 0.1 among 400 is 0.015.
        assert!((gain - 0.1).abs() < 1e-9 && (low - 0.071).abs() < 0.005, "{gain} {low}");
        assert!((high - 0.129).abs() < 0.005, "{high}");
    }

    #[test]
    fn a_gain_on_one_seed_of_three_is_not_told_from_none() {
        let (lucky, usual) = (run(|at| at < 320), run(|at| at < 200));
        let [gain, low, _] = gain(&[&lucky, &usual, &usual], &[&usual, &usual, &usual]);
        assert!((gain - 0.1).abs() < 1e-9 && low == 0.0, "{gain} {low}");
    }
}
