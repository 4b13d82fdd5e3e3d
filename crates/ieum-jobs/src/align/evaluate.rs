//! Judging matches against gold pairs.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;

use ieum_eval::{Acceptance, GoldPairs, Ranking};
use ieum_formats::{Encoding, IdPair};
use ieum_store::canonical_id;
use indexmap::IndexSet;
use serde::Serialize;

use super::{Alignment, Pair, pairs};
use crate::{Error, Progress, Result, counted};

/// The figures of one alignment.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    /// The rankings against all candidates, then against those that the gold pairs hold.
    pub pools: [Pool; 2],
    /// The accepted pairs.
    pub accepted: Acceptance,
    /// The share of gold pairs that stand first in their left entity's list, where ties are drawn
    /// by lot. This is what tools that do not count ties as misses call Hits@1.
    pub listed_first: f64,
}

/// The rankings within one pool of candidates.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pool {
    /// Which entities compete with the right answer.
    pub name: &'static str,
    /// Each left entity's candidates.
    pub left_to_right: Ranking,
    /// Each right entity's candidates.
    pub right_to_left: Ranking,
}

/// Judges an alignment against test links that it has not seen.
pub fn evaluate(alignment: &Alignment, gold: &GoldPairs) -> Evaluation {
    let scored =
        alignment.candidates().items().iter().map(|candidate| (candidate.pair, candidate.score));
    let firsts = alignment.candidates().rows().filter_map(|row| Some((row.first()?.pair, None)));
    let accepted = alignment
        .accepted()
        .into_iter()
        .map(|candidate| (candidate.pair, Some(candidate.confidence)));
    Evaluation {
        pools: pools(["whole graph", "test entities"], scored, gold),
        accepted: gold.judge(accepted, false),
        listed_first: gold.judge(firsts, false).pairs.recall(),
    }
}

/// Judges a file of matches. Its rankings count every row, and its precision the accepted ones.
pub fn evaluate_files(
    found: &Path,
    gold: &Path,
    complete: bool,
    encoding: Encoding,
) -> Result<Evaluation> {
    evaluate_files_noting(found, gold, complete, encoding, &())
}

/// The same as [`evaluate_files`], with a note on how each file was read.
pub fn evaluate_files_noting(
    found: &Path,
    gold: &Path,
    complete: bool,
    encoding: Encoding,
    progress: &dyn Progress,
) -> Result<Evaluation> {
    let mut ids = [IndexSet::new(), IndexSet::new()];
    let mut read = |path| -> Result<Vec<(Pair, IdPair)>> {
        let mut number =
            |side: usize, id: &str| ids[side].insert_full(canonical_id(id).into_owned()).0 as u32;
        let mut seen = HashSet::new();
        let rows = pairs::read(path, encoding, progress)?.into_iter().filter(|row| !row.different);
        let numbered = rows.map(|row| ([number(0, &row.left), number(1, &row.right)], row));
        Ok(numbered.filter(|(pair, _)| seen.insert(*pair)).collect())
    };
    let (rows, mut gold_rows) = (read(found)?, read(gold)?);
    gold_rows.retain(|(_, row)| row.is_accepted());
    if gold_rows.is_empty() {
        return Err(Error::unusable(gold, "holds no pairs"));
    }
    let gold = GoldPairs::new(gold_rows.iter().map(|row| row.0));
    let score = |row: &IdPair| row.confidence.unwrap_or(-(row.rank.unwrap_or(1) as f32));
    let scored = rows.iter().map(|(pair, row)| (*pair, score(row)));
    let firsts = rows.iter().filter(|(_, row)| row.rank.is_none_or(|rank| rank == 1));
    let accepted = rows.iter().filter(|(_, row)| row.is_accepted());
    Ok(Evaluation {
        pools: pools(["all rows found", "gold entities"], scored, &gold),
        accepted: gold.judge(accepted.map(|(pair, row)| (*pair, row.confidence)), complete),
        listed_first: gold.judge(firsts.map(|(pair, _)| (*pair, None)), complete).pairs.recall(),
    })
}

fn pools(
    names: [&'static str; 2],
    scored: impl Iterator<Item = (Pair, f32)> + Clone,
    gold: &GoldPairs,
) -> [Pool; 2] {
    let pool = |name, [left_to_right, right_to_left]: [Ranking; 2]| Pool {
        name,
        left_to_right,
        right_to_left,
    };
    let among_gold = scored.clone().filter(|(pair, _)| gold.covers(*pair) == [true; 2]);
    [pool(names[0], gold.rank(scored)), pool(names[1], gold.rank(among_gold))]
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "direction      candidate pool  Hits@1  Hits@5  Hits@10     MRR")?;
        for pool in &self.pools {
            for (direction, ranking) in
                [("left to right", pool.left_to_right), ("right to left", pool.right_to_left)]
            {
                let Ranking { hits_at_1, hits_at_5, hits_at_10, mrr, .. } = ranking;
                writeln!(
                    f,
                    "{direction}  {:14}  {hits_at_1:.4}  {hits_at_5:.4}   {hits_at_10:.4}  {mrr:.4}",
                    pool.name
                )?;
            }
        }
        let pairs = self.accepted.pairs;
        let (gold, judged) =
            (counted(pairs.expected, "gold pairs"), counted(pairs.found, "accepted pairs"));
        writeln!(
            f,
            "A tie counts as a miss. Drawn by lot instead, {:.4} are listed first.",
            self.listed_first
        )?;
        writeln!(f, "\n{gold}, {judged} judged")?;
        write!(
            f,
            "precision {:.4}  recall {:.4}  F1 {:.4}",
            pairs.precision(),
            pairs.recall(),
            pairs.f1()
        )?;
        self.accepted
            .calibration_error
            .map_or(Ok(()), |error| write!(f, "  calibration error {error:.4}"))
    }
}
