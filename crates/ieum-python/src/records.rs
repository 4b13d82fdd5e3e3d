//! The jobs on tables.

use std::num::NonZeroUsize;

use ieum::align::{self as aligning, Pairing, Problem, Settings};
use ieum::merge::Merged;
use ieum::{GraphFiles, Progress};
use pyo3::prelude::*;

use crate::arrow::{Source, Table};
use crate::running::run;

fn sides(left: Source, right: Source) -> PyResult<[GraphFiles; 2]> {
    Ok([left.files(Some("left_"))?, right.files(Some("right_"))?])
}

fn pairs(source: Option<Source>) -> PyResult<Option<GraphFiles>> {
    source.map(|source| source.files(None)).transpose()
}

fn add_seeds(
    problem: &mut Problem,
    seeds: Option<GraphFiles>,
    progress: &dyn Progress,
) -> ieum::Result<()> {
    seeds
        .map_or(Ok(()), |seeds| aligning::add_seeds(problem, &seeds.graph, seeds.options, progress))
}

#[pyfunction]
pub(crate) fn align(
    left: Source,
    right: Source,
    seeds: Option<Source>,
    top: Option<NonZeroUsize>,
    one_to_one: bool,
    seed: u64,
    listener: &Bound<PyAny>,
) -> PyResult<Table> {
    let (sides, seeds, top) = (sides(left, right)?, pairs(seeds)?, top.map(NonZeroUsize::get));
    run(listener, move |progress| {
        let pairing = if one_to_one { Pairing::OneToOne } else { Pairing::Duplicates };
        let mut problem =
            Problem { pairing, top: top.unwrap_or(0), ..aligning::load_graphs(&sides, progress)? };
        add_seeds(&mut problem, seeds, progress)?;
        let settings = Settings { seed, ..Settings::default() };
        let alignment = aligning::align(&problem, &settings, progress);
        aligning::conclude(&problem, &settings, &alignment, progress)?;
        Ok(aligning::match_table(aligning::match_rows(&problem, &alignment, top, false)).into())
    })
}

#[pyfunction]
pub(crate) fn dedupe(
    records: Source,
    seeds: Option<Source>,
    seed: u64,
    listener: &Bound<PyAny>,
) -> PyResult<Table> {
    let (files, seeds) = (records.files(Some(""))?, pairs(seeds)?);
    run(listener, move |progress| {
        let (mut problem, source) = ieum::dedupe::load(&files, progress)?;
        add_seeds(&mut problem, seeds, progress)?;
        let clusters =
            ieum::dedupe::dedupe(&problem, &Settings { seed, ..Settings::default() }, progress);
        Ok(ieum::dedupe::cluster_table(&source, &clusters).into())
    })
}

#[pyfunction]
pub(crate) fn merge(
    left: Source,
    right: Source,
    matches: Option<Source>,
    seeds: Option<Source>,
    listener: &Bound<PyAny>,
) -> PyResult<Table> {
    let (sides, matches, seeds) = (sides(left, right)?, pairs(matches)?, pairs(seeds)?);
    run(listener, move |progress| {
        let (mut problem, sources) = ieum::merge::load(&sides, progress)?;
        add_seeds(&mut problem, seeds, progress)?;
        let matches = match matches {
            Some(file) => aligning::read_matches(&problem, &file.graph, file.options, progress)?,
            None => ieum::merge::find_matches(problem, progress),
        };
        let merged = Merged::new(sources, &matches);
        progress.note(&merged.summary());
        Ok(merged.table().into())
    })
}
