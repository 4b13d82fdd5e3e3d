//! Metrics of a clustering against the right one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Retrieval;

/// How two clusterings of the same records agree.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterScores {
    /// Over the pairs of records that share a cluster, so large clusters count most.
    pub pairs: Retrieval,
    /// Over the records, each by its own cluster (Bagga and Baldwin 1998).
    pub b_cubed: Rates,
}

/// Precision, recall and their harmonic mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the fields are the metrics' names")]
pub struct Rates {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

impl Rates {
    /// Adds the F1.
    pub fn new(precision: f64, recall: f64) -> Self {
        Self {
            precision,
            recall,
            f1: 2.0 * precision * recall / (precision + recall).max(f64::MIN_POSITIVE),
        }
    }
}

impl ClusterScores {
    /// From each record's found cluster and its right one, with no pair ever listed.
    pub fn of(records: &[[u32; 2]]) -> Self {
        let (mut shared, mut sizes) = (BTreeMap::new(), [BTreeMap::new(), BTreeMap::new()]);
        for clusters in records {
            *shared.entry(clusters).or_insert(0usize) += 1;
            (0..2).for_each(|side| *sizes[side].entry(clusters[side]).or_insert(0usize) += 1);
        }
        let pairs = |size: &usize| size * (size - 1) / 2;
        let [found, expected] = sizes.each_ref().map(|sizes| sizes.values().map(pairs).sum());
        let [precision, recall] = [0, 1].map(|side| {
            let shares = shared
                .iter()
                .map(|(it, &both)| (both * both) as f64 / sizes[side][&it[side]] as f64);
            shares.sum::<f64>() / records.len().max(1) as f64
        });
        let pairs = Retrieval { correct: shared.values().map(pairs).sum(), found, expected };
        Self { pairs, b_cubed: Rates::new(precision, recall) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_in_the_wrong_cluster_costs_both_its_clusters() {
        let scores = ClusterScores::of(&[[0, 0], [0, 0], [0, 1], [1, 1], [2, 2]]);
        assert_eq!(scores.pairs, Retrieval { correct: 1, found: 3, expected: 2 });
        let Rates { precision, recall, .. } = scores.b_cubed;
        assert!((precision - 11.0 / 15.0).abs() < 1e-12 && (recall - 0.8).abs() < 1e-12);
    }
}
