//! Metrics of an alignment against gold pairs.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::{Ranking, Retrieval, calibration_error, rank_among};

type Pair = [u32; 2];

/// The least confidence of a match.
pub const LEAST_ACCEPTED: f32 = 0.52;

/// Whether a proposed pair is a match and not only a candidate, for the matcher and for every reader
/// of its rows. It must be first, and more likely than not: a tie of two reaches just above a half.
pub fn is_accepted(rank: Option<usize>, confidence: Option<f32>) -> bool {
    rank.is_none_or(|rank| rank == 1)
        && confidence.is_none_or(|confidence| confidence >= LEAST_ACCEPTED)
}

/// The pairs known to be right, as numbers of a left and a right entity.
#[derive(Clone, Debug)]
pub struct GoldPairs {
    pairs: Vec<Pair>,
    entities: [HashSet<u32>; 2],
}

/// How good a set of accepted pairs is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Acceptance {
    /// The pairs that were judged, against the gold ones.
    pub pairs: Retrieval,
    /// The expected calibration error of the judged pairs, if they have confidences.
    pub calibration_error: Option<f64>,
}

impl GoldPairs {
    /// A pair that is listed twice counts once.
    pub fn new(pairs: impl IntoIterator<Item = Pair>) -> Self {
        let mut pairs: Vec<_> = pairs.into_iter().collect();
        pairs.sort_unstable();
        pairs.dedup();
        Self { entities: [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).collect()), pairs }
    }

    /// Whether the pair is gold.
    pub fn contains(&self, pair: Pair) -> bool {
        self.pairs.binary_search(&pair).is_ok()
    }

    /// Whether the pair's left entity, and its right one, are in any gold pair.
    pub fn covers(&self, pair: Pair) -> [bool; 2] {
        [0, 1].map(|side| self.entities[side].contains(&pair[side]))
    }

    /// Ranks each gold pair among the scored pairs of its left entity, and of its right one.
    /// An entity's other gold partners are no rivals.
    pub fn rank(&self, scored: impl Iterator<Item = (Pair, f32)> + Clone) -> [Ranking; 2] {
        [0, 1].map(|side| {
            let (mut scores, mut rivals) = (HashMap::new(), HashMap::<u32, Vec<f32>>::new());
            for (pair, score) in scored.clone() {
                if self.contains(pair) {
                    scores.insert(pair, score);
                } else if self.entities[side].contains(&pair[side]) {
                    rivals.entry(pair[side]).or_default().push(score);
                }
            }
            Ranking::from_ranks(self.pairs.iter().map(|pair| {
                Some(rank_among(
                    *scores.get(pair)?,
                    rivals.get(&pair[side]).into_iter().flatten().copied(),
                ))
            }))
        })
    }

    /// Judges distinct pairs with their confidences. Unless the gold is `complete`, it says
    /// nothing about a pair that touches none of its entities.
    pub fn judge(
        &self,
        accepted: impl IntoIterator<Item = (Pair, Option<f32>)>,
        complete: bool,
    ) -> Acceptance {
        let judged: Vec<_> = (accepted.into_iter())
            .filter(|&(pair, _)| complete || self.covers(pair) != [false; 2])
            .map(|(pair, confidence)| (confidence, self.contains(pair)))
            .collect();
        let correct = judged.iter().filter(|(_, is_right)| *is_right).count();
        let answers: Option<Vec<_>> =
            judged.iter().map(|&(confidence, is_right)| Some((confidence?, is_right))).collect();
        Acceptance {
            pairs: Retrieval { correct, found: judged.len(), expected: self.pairs.len() },
            calibration_error: answers.filter(|answers| !answers.is_empty()).map(calibration_error),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_direction_has_its_own_rivals_and_a_tie_is_a_miss() {
        let gold = GoldPairs::new([[0, 0], [1, 1]]);
        let [forward, backward] =
            gold.rank([([0, 0], 0.5), ([0, 2], 0.5), ([1, 1], 0.9)].into_iter());
        assert_eq!((forward.hits_at_1, forward.mrr, backward.hits_at_1), (0.5, 0.75, 1.0));
    }

    #[test]
    fn a_pair_outside_the_gold_is_wrong_only_if_the_gold_is_complete() {
        let gold = GoldPairs::new([[0, 0], [1, 1]]);
        let accepted = [[0, 0], [7, 1], [8, 9]].map(|pair| (pair, None));
        assert_eq!(
            gold.judge(accepted, false).pairs,
            Retrieval { correct: 1, found: 2, expected: 2 }
        );
        assert_eq!(gold.judge(accepted, true).pairs.found, 3);
    }
}
