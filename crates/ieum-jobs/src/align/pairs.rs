//! Files of pairs that steer a run: seeds, an earlier result, and pairs to score.

use std::collections::HashSet;
use std::path::Path;

use ieum_formats::{Encoding, IdPair, PairFile, ReadOptions};
use ieum_graph::Partition;

use super::{Pair, Pairing, Problem};
use crate::{Error, Progress, Result, counted};

pub(super) const SIDES: [&str; 2] = ["left", "right"];

/// Adds the seeds in a file. Where they disagree with those that the problem has, the file's hold.
pub fn add_seeds(
    problem: &mut Problem,
    path: &Path,
    options: impl Into<ReadOptions>,
    progress: &dyn Progress,
) -> Result<()> {
    let mut rows = read(path, options, progress)?;
    let candidates = rows.extract_if(.., |row| !row.different && !row.is_accepted()).count();
    if candidates > 0 {
        progress
            .note(&format!("left out {} that are only candidates", counted(candidates, "rows")));
    }
    if rows.iter().any(|row| !row.has_verdict && row.confidence.is_some_and(|it| it < 1.0)) {
        progress.note(
            "seeds are taken as certain; to start from matches that may be wrong, use --previous",
        );
    }
    take_seeds(problem, &rows, path, progress)
}

/// Lets the accepted matches in a file be the start, which the evidence may overturn.
pub fn start_from(
    problem: &mut Problem,
    path: &Path,
    encoding: Encoding,
    progress: &dyn Progress,
) -> Result<()> {
    problem.previous = read_matches(problem, path, encoding, progress)?;
    Ok(())
}

/// The accepted matches in a file, with their confidences.
pub fn read_matches(
    problem: &Problem,
    path: &Path,
    options: impl Into<ReadOptions>,
    progress: &dyn Progress,
) -> Result<Vec<(Pair, f32)>> {
    let mut rows = read(path, options, progress)?;
    rows.retain(IdPair::is_accepted);
    let known = known(problem, &rows, ["match", "matches"], path, progress)?.into_iter();
    Ok(known.map(|(pair, row)| (pair, row.confidence.unwrap_or(1.0))).collect())
}

/// Has every pair in a file scored, whatever the file says of it. An unknown id is an error.
pub fn ask(
    problem: &mut Problem,
    path: &Path,
    encoding: Encoding,
    progress: &dyn Progress,
) -> Result<()> {
    let rows = read(path, encoding, progress)?;
    if rows.is_empty() {
        return Err(Error::unusable(path, "holds no pairs"));
    }
    let pairs = rows.iter().map(|row| numbered(problem, row));
    let pairs = pairs.collect::<std::result::Result<_, _>>();
    problem.asked = pairs.map_err(|unknown| Error::unusable(path, unknown))?;
    Ok(())
}

/// The rows of a file, with a note on how it was read.
pub(super) fn read(
    path: &Path,
    options: impl Into<ReadOptions>,
    progress: &dyn Progress,
) -> Result<Vec<IdPair>> {
    let PairFile { pairs, reading } = PairFile::read(path, options)?;
    progress.note(&reading.to_string());
    Ok(pairs)
}

/// A row's entities, or which of its ids is unknown.
fn numbered(problem: &Problem, row: &IdPair) -> std::result::Result<Pair, String> {
    let find = |side: usize, id: &str| {
        let side_name = if problem.pairing == Pairing::Within { "" } else { SIDES[side] };
        let unknown = || {
            format!(
                "on line {}, `{id}` is not in the {}",
                row.line,
                format!("{side_name} graph").trim()
            )
        };
        problem.graphs[side].find(id).ok_or_else(unknown)
    };
    let [a, b] = [find(0, &row.left)?, find(1, &row.right)?];
    Ok(if problem.pairing == Pairing::Within { [a.max(b), a.min(b)] } else { [a, b] })
}

/// The rows whose ids the graphs have. The others are counted, and must not be all.
fn known<'a>(
    problem: &Problem,
    rows: &'a [IdPair],
    [one, several]: [&str; 2],
    path: &Path,
    progress: &dyn Progress,
) -> Result<Vec<(Pair, &'a IdPair)>> {
    let (mut known, mut example) = (Vec::new(), None);
    for row in rows {
        match numbered(problem, row) {
            Ok(pair) => known.push((pair, row)),
            Err(unknown) => example = example.or(Some(unknown)),
        }
    }
    let Some(example) = example else { return Ok(known) };
    if known.is_empty() {
        let [left, right] = &problem.graphs;
        let is_swapped =
            rows.iter().any(|row| left.find(&row.right).and(right.find(&row.left)).is_some());
        let hint = if is_swapped { "; the two columns seem to be swapped" } else { "" };
        return Err(Error::unusable(
            path,
            format!("no {one} names two known ids: {example}{hint}"),
        ));
    }
    let count = rows.len() - known.len();
    let what = if count == 1 { one } else { several };
    progress.note(&format!("left out {count} {what} with an unknown id: {example}"));
    Ok(known)
}

pub(super) fn take_seeds(
    problem: &mut Problem,
    rows: &[IdPair],
    path: &Path,
    progress: &dyn Progress,
) -> Result<()> {
    let mut known = known(problem, rows, ["seed", "seeds"], path, progress)?;
    let mut seen = HashSet::new();
    known.retain(|(pair, row)| seen.insert((*pair, row.different)));
    let (different, mut same): (Vec<_>, Vec<_>) =
        known.into_iter().partition(|(_, row)| row.different);
    if let Some((_, row)) = same.iter().find(|(pair, _)| seen.contains(&(*pair, true))) {
        let problem = format!(
            "line {} pairs `{}` with `{}`, and another line says that they differ",
            row.line, row.left, row.right
        );
        return Err(Error::unusable(path, problem));
    }
    let mut partners = problem.sizes().map(|size| vec![0u32; size]);
    same.iter()
        .for_each(|(pair, _)| (0..2).for_each(|side| partners[side][pair[side] as usize] += 1));
    let is_contested = |(pair, _): &mut (Pair, _)| {
        problem.pairing == Pairing::OneToOne
            && (0..2).any(|side| partners[side][pair[side] as usize] > 1)
    };
    let contested: Vec<_> = same.extract_if(.., is_contested).collect();
    if let Some((_, row)) = contested.first() {
        let count = counted(contested.len(), "seeds");
        progress.note(&format!(
            "left out {count} that give an entity several partners, as on line {}",
            row.line
        ));
    }
    let earlier = problem.seeds.len() + problem.different.len();
    let is_within = problem.pairing == Pairing::Within;
    let is_displaced =
        |pair: &Pair| !is_within && (0..2).any(|side| partners[side][pair[side] as usize] > 0);
    problem.seeds.retain(|pair| !seen.contains(&(*pair, true)));
    problem.seeds.retain(|pair| !is_displaced(pair) || seen.contains(&(*pair, false)));
    problem.different.retain(|pair| !seen.contains(&(*pair, false)));
    let overruled = earlier - problem.seeds.len() - problem.different.len();
    if overruled > 0 {
        progress.note(&format!(
            "{} overrules {} of earlier files",
            path.display(),
            counted(overruled, "rows")
        ));
    }
    let reviewed = same.iter().chain(&different).filter(|(_, row)| row.is_reviewed);
    problem.reviewed.extend(reviewed.map(|(pair, _)| pair));
    problem.seeds.extend(same.iter().map(|(pair, _)| pair));
    problem.different.extend(different.iter().map(|(pair, _)| pair));
    let Problem { seeds, different, .. } = problem.normalised();
    (problem.seeds, problem.different) = (seeds, different);
    check_consistent(problem, path)?;
    let (same, different) =
        (counted(problem.seeds.len(), "seeds"), counted(problem.different.len(), "pairs"));
    progress.note(&if problem.different.is_empty() {
        same
    } else {
        format!("{same}, and {different} marked different")
    });
    Ok(())
}

/// Seeds that share an entity make their other ends one thing, which no row may then call two.
fn check_consistent(problem: &Problem, path: &Path) -> Result<()> {
    let [lefts, rights] = problem.sizes();
    let first_right = if problem.pairing == Pairing::Within { 0 } else { lefts as u32 };
    let nodes = |&[left, right]: &Pair| [left, first_right + right];
    let things = Partition::joining(lefts + rights, problem.seeds.iter().map(nodes));
    let is_one =
        |pair: &&Pair| matches!(nodes(pair).map(|node| things.group_of(node)), [a, b] if a == b);
    let Some(pair) = problem.different.iter().find(is_one) else { return Ok(()) };
    let [left, right] = [0, 1].map(|side| problem.graphs[side].id(pair[side]));
    Err(Error::unusable(
        path,
        format!("`{left}` and `{right}` are marked different, but other seeds make them one thing"),
    ))
}
