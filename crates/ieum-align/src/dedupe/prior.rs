//! How common a graph's duplicates are, as the verdicts on it bear out.

use ieum_graph::{Csr, Partition, sigmoid};

use super::verdict::{Prior, Verdict};

const ROUNDS: usize = 6;
/// A table is taken to hold at least this share of duplicates, and this many.
const LEAST_JOINS: [f32; 2] = [0.002, 0.5];
/// The pairs that stand out and are judged duplicates lend the others this share of their chance.
const LENT: f32 = 0.5;
/// So many that are no duplicates are counted with them, since a few say little.
const EXPECTED_STRANGERS: f32 = 10.0;

pub(super) fn estimate(candidates: &Csr<u32>, verdicts: &[Verdict]) -> Prior {
    let improve = |prior, _| Prior {
        log_odds: of_any_pair(candidates, verdicts, prior),
        least_of_standouts: of_standouts(verdicts, prior),
    };
    (0..ROUNDS).fold(Prior::flat(-(candidates.row_count() as f32 + 5.0).ln()), improve)
}

/// As with two sides (Sadinle 2017), it is the joins that are expected over those still possible.
fn of_any_pair(candidates: &Csr<u32>, verdicts: &[Verdict], prior: Prior) -> f32 {
    let size = candidates.row_count();
    let pairs =
        candidates.entries().zip(verdicts).map(|((a, &b), it)| ([a, b], it.log_odds(prior)));
    let clusters = Partition::joining(size, pairs.clone().filter(|it| it.1 > 0.0).map(|it| it.0));
    // A record that is left alone may have a duplicate all the same.
    let mut odds = vec![0f32; size];
    for (pair, log_odds) in pairs.filter(|it| (-10.0..=0.0).contains(&it.1)) {
        pair.iter().for_each(|&end| odds[end as usize] += log_odds.exp());
    }
    let alone =
        clusters.groups().filter(|it| it.len() == 1).map(|it| f64::from(odds[it[0] as usize]));
    let missed = alone.map(|odds| odds / (1.0 + odds)).sum::<f64>() as f32 / 2.0;
    let (size, things) = (size as f32, clusters.groups().len() as f32 - missed);
    let joins = (size - things).max(LEAST_JOINS[0] * size + LEAST_JOINS[1]);
    // Chains of look-alikes must not raise the prior that made them.
    (2.0 * joins / (things.max(size / 5.0) + 5.0).powi(2)).ln()
}

/// Where two shops word everything differently, the scorer misses many duplicates. But then those
/// that it does find are a large share of the pairs that stand out.
fn of_standouts(verdicts: &[Verdict], prior: Prior) -> f32 {
    let chances = verdicts.iter().filter(|it| it.stands_out).map(|it| sigmoid(it.log_odds(prior)));
    let sum = chances.clone().map(f64::from).sum::<f64>() as f32;
    let chance = LENT * sum / (chances.count() as f32 + EXPECTED_STRANGERS);
    (chance / (1.0 - chance)).ln()
}
