//! `ieum dedupe`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::terminal::{Terminal, write_out};
use super::{import, usage_error};
use crate::align::{add_seeds, write_cluster_report};
use crate::dedupe::{Settings, cluster_table, dedupe, load};
use crate::{TableFormat, check_outputs, write_file};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    files: import::Files,
    /// Known pairs: rows of two ids, and optionally `same` or `different`; may be repeated, and a
    /// later file overrules an earlier
    #[arg(long, value_name = "FILE")]
    seeds: Vec<PathBuf>,
    /// Where the clusters go: .tsv, .csv, .xlsx or .parquet [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also write a web page on which to review the duplicates
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

pub(super) fn run(args: &Args, terminal: &Terminal) -> Result<()> {
    let files = args.files.resolved();
    let inputs = Vec::from_iter(files.paths().chain(args.seeds.iter().map(PathBuf::as_path)));
    let outputs: Vec<&Path> =
        [&args.out, &args.report].into_iter().filter_map(Option::as_deref).collect();
    check_outputs(&outputs, &inputs)?;
    let format = args.out.as_deref().map_or(Ok(Some(TableFormat::Tsv)), TableFormat::of);
    let format = format.map_err(|error| usage_error(&error.to_string()))?;
    let format = format
        .ok_or_else(|| usage_error("clusters are written as .tsv, .csv, .xlsx or .parquet"))?;

    let (mut problem, source) = load(&files, terminal)?;
    for path in &args.seeds {
        add_seeds(&mut problem, path, files.encoding, terminal)?;
    }
    let settings = Settings { seed: args.seed, ..Settings::default() };
    let clusters = dedupe(&problem, &settings, terminal);
    if let Some(path) = &args.report {
        write_file(path, |out| write_cluster_report(&problem, &settings, &clusters, out))?;
    }
    let table = cluster_table(&source, &clusters);
    match &args.out {
        Some(path) => Ok(write_file(path, |out| table.write(format, out))?),
        None => write_out(|out| table.write(format, out)),
    }
}
