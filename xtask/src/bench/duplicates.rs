//! Deduplicating public tables and generated people, beside Splink.

use std::fs;
use std::path::Path;

use anyhow::Result;
use ieum::Encoding;
use ieum::dedupe::{Evaluation, evaluate_files};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::measure::{Cost, Runner};
use super::people::{Country, Headers, People};
use super::print_header;
use crate::datasets::Sources;

/// Splink gets the best of these. Its time is that of finding the pairs and clustering them once.
const THRESHOLDS: [&str; 4] = ["0.5", "0.8", "0.95", "0.99"];

pub(super) fn run(runners: &[Runner], sources: &Sources, python: Option<&Path>) -> Result<()> {
    print_header(&["Data", "Precision", "Recall", "F1", "B-cubed F1", "Calibration error"]);
    for (name, has_settings) in [("historical", true), ("music", false), ("childcare", true)] {
        for runner in runners.iter().filter(|runner| runner.wants(name)) {
            let folder = std::path::absolute(sources.folder(name)?)?;
            dedupe(runner, name, &folder)?;
            if let Some(python) = python.filter(|_| has_settings) {
                splink(runner, python, name, &folder)?;
            }
        }
    }
    for (row, records) in [("10,000 people", 10_000), ("1,000,000 people", 1_000_000)] {
        for runner in runners.iter().filter(|runner| runner.wants(row)) {
            write_people(runner.folder(), records)?;
            dedupe(runner, row, runner.folder())?;
        }
    }
    Ok(())
}

/// Both of the generator's tables as one, in which a third of the people are entered twice.
fn write_people(folder: &Path, records: usize) -> Result<()> {
    let people = People {
        country: Country::Korea,
        headers: Headers::Equal,
        rows: records / 2,
        overlap: 0.5,
    };
    let [left, right, links] = people.tables(&mut Pcg64Mcg::seed_from_u64(1));
    let table = left + right.split_once('\n').map_or("", |(_, rows)| rows);
    let partners =
        links.lines().filter_map(|link| link.split_once(',')).map(|(left, right)| (right, left));
    let partners = std::collections::HashMap::<_, _>::from_iter(partners);
    let ids = table.lines().skip(1).filter_map(|row| row.split(',').next());
    let gold = ids.map(|id| format!("{id},{}\n", partners.get(id).unwrap_or(&id)));
    fs::write(
        folder.join("gold.csv"),
        String::from_iter(["id,cluster\n".into()].into_iter().chain(gold)),
    )?;
    Ok(fs::write(folder.join("records.csv"), table)?)
}

fn judge(found: &Path, folder: &Path) -> Result<Evaluation> {
    Ok(evaluate_files(found, &folder.join("gold.csv"), Encoding::default(), &())?)
}

fn dedupe(runner: &Runner, row: &str, folder: &Path) -> Result<()> {
    let found = runner.folder().join("found.tsv");
    let cost =
        runner.run_in(folder, &["dedupe", "records.csv", "--out", &found.to_string_lossy()])?;
    print_row(&runner.row(row), &judge(&found, folder)?, &cost);
    Ok(())
}

fn splink(runner: &Runner, python: &Path, name: &str, folder: &Path) -> Result<()> {
    let (script, found) = (
        crate::workspace().join("benches/peers/dedupe/splink_dedupe.py"),
        runner.folder().join("found.csv"),
    );
    let mut runs = Vec::new();
    for threshold in THRESHOLDS {
        let arguments =
            [&*script.to_string_lossy(), name, "records.csv", threshold, &found.to_string_lossy()];
        let cost = runner.run_program(&std::path::absolute(python)?, folder, &arguments)?;
        runs.push((judge(&found, folder)?, cost, threshold));
    }
    if let Some((figures, cost, threshold)) =
        runs.iter().max_by(|a, b| a.0.pairwise.f1.total_cmp(&b.0.pairwise.f1))
    {
        print_row(&format!("{name}, by Splink at {threshold}"), figures, cost);
    }
    Ok(())
}

fn print_row(
    row: &str,
    Evaluation { pairwise, b_cubed, calibration_error, .. }: &Evaluation,
    cost: &Cost,
) {
    let rates =
        [pairwise.precision, pairwise.recall, pairwise.f1, b_cubed.f1].map(|it| format!("{it:.3}"));
    let error = calibration_error.map(|it| format!("{it:.3}")).unwrap_or_default();
    println!("| {row} | {} | {error} | {cost} |", rates.join(" | "));
}
