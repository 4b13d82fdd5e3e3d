//! Judging clusters against the right ones.

use std::fmt;
use std::path::Path;

use ieum_eval::{ClusterScores, Rates, calibration_error};
use ieum_formats::{Encoding, Membership, read_clusters};
use ieum_store::canonical_id;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::{Error, Progress, Result, counted};

/// The figures of one clustering, over the records of the gold file.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    /// How many records were judged.
    pub records: usize,
    /// Over the pairs of records that share a cluster.
    pub pairwise: Rates,
    /// Over the records.
    pub b_cubed: Rates,
    /// Of the confidences, if there are any. A record in company is right if at least half of the
    /// others are the same thing as it, and one alone if it has no duplicate.
    pub calibration_error: Option<f64>,
}

/// Judges a file of clusters. Every record of `gold` must be in it, and others are passed over.
pub fn evaluate_files(
    found: &Path,
    gold: &Path,
    encoding: Encoding,
    progress: &dyn Progress,
) -> Result<Evaluation> {
    let read = |path| -> Result<IndexMap<String, Membership>> {
        let ((rows, reading), mut by_id) = (read_clusters(path, encoding)?, IndexMap::new());
        progress.note(&reading.to_string());
        for row in rows {
            let line = row.line;
            if let Some(first) = by_id.insert(canonical_id(&row.id).into_owned(), row) {
                return Err(Error::unusable(
                    path,
                    format!("lines {} and {line} both have the id `{}`", first.line, first.id),
                ));
            }
        }
        Some(by_id)
            .filter(|rows| !rows.is_empty())
            .ok_or_else(|| Error::unusable(path, "holds no records"))
    };
    let (rows, gold_rows) = (read(found)?, read(gold)?);
    let (mut names, mut records, mut confidences) = (IndexSet::new(), Vec::new(), Vec::new());
    for (id, right) in &gold_rows {
        let missing = || {
            format!("lacks `{}`, which is on line {} of {}", right.id, right.line, gold.display())
        };
        let row = rows.get(id).ok_or_else(|| Error::unusable(found, missing()))?;
        // A record with no cluster is alone.
        records.push([row, right].map(|it| {
            names.insert_full((&it.cluster, it.cluster.is_empty().then_some(id))).0 as u32
        }));
        confidences.extend(row.confidence);
    }
    let ClusterScores { pairs, b_cubed } = ClusterScores::of(&records);
    let answers = confidences.iter().copied().zip(are_right(&records));
    Ok(Evaluation {
        records: records.len(),
        pairwise: Rates::new(pairs.precision(), pairs.recall()),
        b_cubed,
        calibration_error: (confidences.len() == records.len()).then(|| calibration_error(answers)),
    })
}

fn are_right(records: &[[u32; 2]]) -> impl Iterator<Item = bool> {
    let mut sizes = foldhash::HashMap::<[Option<u32>; 2], usize>::default();
    let keys = |[found, gold]: [u32; 2]| {
        [[Some(found), None], [None, Some(gold)], [Some(found), Some(gold)]]
    };
    records.iter().flat_map(|&it| keys(it)).for_each(|key| *sizes.entry(key).or_default() += 1);
    records.iter().map(move |&record| {
        let [found, gold, both] = keys(record).map(|key| sizes[&key] - 1);
        if found == 0 { gold == 0 } else { 2 * both >= found }
    })
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "          precision  recall      F1")?;
        for (name, Rates { precision, recall, f1 }) in
            [("pairwise", self.pairwise), ("B-cubed", self.b_cubed)]
        {
            writeln!(f, "{name:8}     {precision:.4}  {recall:.4}  {f1:.4}")?;
        }
        write!(f, "\n{}", counted(self.records, "records"))?;
        self.calibration_error.map_or(Ok(()), |error| write!(f, ", calibration error {error:.4}"))
    }
}
