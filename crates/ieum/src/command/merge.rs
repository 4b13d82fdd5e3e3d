//! `ieum merge`.

use std::path::PathBuf;

use anyhow::Result;

use super::terminal::Terminal;
use super::{reading, usage_error};
use crate::align::{add_seeds, read_matches};
use crate::merge::{MergeFormat, Merged, find_matches, load};
use crate::{GraphFiles, Progress, check_outputs, write_file};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A table of edges or of records (CSV, TSV, xlsx, Parquet or JSON Lines), an RDF file,
    /// Wikidata's JSON dump, or a store
    left: PathBuf,
    /// The table or graph to merge it with
    right: PathBuf,
    /// What `ieum align` wrote, or any pairs of ids [default: align the two first]
    #[arg(long, value_name = "FILE")]
    matches: Option<PathBuf>,
    /// Known pairs to align with, as for `ieum align`; may be repeated
    #[arg(long, value_name = "FILE", conflicts_with = "matches")]
    seeds: Vec<PathBuf>,
    /// A table (.csv, .xlsx, .parquet) or a graph (.nt, .ttl); .tsv is a graph if a side has edges
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    reading: reading::Args,
}

pub(super) fn run(args: &Args, terminal: &Terminal) -> Result<()> {
    let sides = args.reading.sides([&args.left, &args.right].map(Some));
    let pairs = args.seeds.iter().chain(&args.matches).map(PathBuf::as_path);
    check_outputs(
        &[&args.out],
        &Vec::from_iter(sides.iter().flat_map(GraphFiles::paths).chain(pairs)),
    )?;
    let format = MergeFormat::of(&args.out).map_err(|error| usage_error(&error.to_string()))?;

    let (mut problem, sources) = load(&sides, terminal)?;
    for path in &args.seeds {
        add_seeds(&mut problem, path, args.reading.encoding, terminal)?;
    }
    let matches = match &args.matches {
        Some(path) => read_matches(&problem, path, args.reading.encoding, terminal)?,
        None => find_matches(problem, terminal),
    };
    let merged = Merged::new(sources, &matches);
    write_file(&args.out, |out| merged.write(format, out))?;
    terminal.note(&merged.summary());
    Ok(())
}
