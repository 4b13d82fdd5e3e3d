//! `ieum align`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crate::align::{
    MatchFormat, Pairing, Settings, add_seeds, ask, conclude, evaluate, load_benchmark,
    load_graphs, match_rows, restrict, start_from, write_report,
};
use crate::{GraphFiles, check_outputs, write_file};
use anyhow::Result;

use super::terminal::{Terminal, print_figures, write_out};
use super::{embed, reading, usage_error};

/// More candidates than this for every entity would not fit in memory on a large graph.
const MOST_TOP: usize = 1000;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A table of edges or of records (CSV, TSV, xlsx, Parquet or JSON Lines), an RDF file,
    /// Wikidata's JSON dump, or a store
    #[arg(required_unless_present = "benchmark")]
    left: Option<PathBuf>,
    /// The graph to match it with
    #[arg(required_unless_present = "benchmark")]
    right: Option<PathBuf>,
    /// Align a DBP15K or OpenEA folder, and print the figures on its test links
    #[arg(long, value_name = "DIR", conflicts_with_all = ["left", "left_labels", "right_labels", "left_records", "right_records", "left_id", "left_label", "left_sheet", "left_language", "left_class", "right_id", "right_label", "right_sheet", "right_language", "right_class", "skip_bad_lines"])]
    benchmark: Option<PathBuf>,
    /// Known pairs: rows of left id, right id, and optionally `same` or `different`; may be
    /// repeated, and a later file overrules an earlier
    #[arg(long, value_name = "FILE")]
    seeds: Vec<PathBuf>,
    /// An earlier result to start from and to compare with; it is not taken as true
    #[arg(long, value_name = "MATCHES")]
    previous: Option<PathBuf>,
    /// Write a row for each of these pairs, whatever its confidence, and for no other
    #[arg(long, value_name = "FILE", conflicts_with_all = ["top", "method"])]
    pairs: Option<PathBuf>,
    /// Leave out the benchmark's seeds
    #[arg(long, conflicts_with_all = ["seeds", "left"])]
    no_seeds: bool,
    /// Give each entity one partner at most, so that duplicates are left out
    #[arg(long)]
    one_to_one: bool,
    /// Ignore labels and attribute values
    #[arg(long)]
    no_names: bool,
    /// Where the matches go: .tsv, .csv, .xlsx, .parquet, .jsonl, .nt, .ttl, .sssom.tsv or .rdf
    /// (OAEI); add .gz, .bz2, .xz or .zst to compress [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also write a web page on which to review the matches
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// List each left entity's K best candidates, whatever their confidence
    #[arg(long, value_name = "K")]
    top: Option<NonZeroUsize>,
    /// Print the benchmark's figures as JSON
    #[arg(long, conflicts_with = "left")]
    json: bool,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Ids, one a line: only these are proposed as matches
    #[arg(long, value_name = "FILE")]
    left_among: Option<PathBuf>,
    /// As --left-among
    #[arg(long, value_name = "FILE")]
    right_among: Option<PathBuf>,

    #[command(flatten)]
    reading: reading::Args,
    #[command(flatten)]
    method: embed::Args,
}

impl Args {
    /// Everything that can be refused before the work starts.
    fn check(&self, sides: &[GraphFiles; 2]) -> Result<MatchFormat> {
        let others =
            [&self.benchmark, &self.previous, &self.pairs, &self.left_among, &self.right_among];
        let others = others.into_iter().flatten().chain(&self.seeds).map(PathBuf::as_path);
        let inputs: Vec<&Path> = sides.iter().flat_map(GraphFiles::paths).chain(others).collect();
        let outputs = [&self.out, &self.report].into_iter().filter_map(Option::as_deref);
        let outputs: Vec<&Path> = outputs.chain(self.method.outputs()).collect();
        check_outputs(&outputs, &inputs)?;
        let format = self.out.as_deref().map(MatchFormat::of).transpose();
        let format = format.map_err(|error| usage_error(&error.to_string()))?.unwrap_or_default();
        let lists = self.top.map(|_| "--top").or(self.pairs.as_ref().map(|_| "--pairs"));
        if let Some(flag) = lists.filter(|_| format.asserts_every_row()) {
            return Err(usage_error(&format!(
                "{flag} lists candidates, which this form would state as facts; write .tsv or .jsonl",
            )));
        }
        if self.top.is_some_and(|top| top.get() > MOST_TOP) {
            return Err(usage_error(&format!("--top is at most {MOST_TOP}")));
        }
        Ok(format)
    }
}

pub(super) fn run(args: &Args, terminal: &Terminal) -> Result<()> {
    let sides = args.reading.sides([args.left.as_ref(), args.right.as_ref()]);
    let format = args.check(&sides)?;
    let (mut problem, gold) = match &args.benchmark {
        Some(folder) => load_benchmark(folder, args.reading.encoding, terminal)
            .map(|(problem, gold)| (problem, Some(gold)))?,
        None => (load_graphs(&sides, terminal)?, None),
    };
    if args.one_to_one || args.method.is_trained() {
        problem.pairing = Pairing::OneToOne;
        problem.seeds = problem.normalised().seeds;
    }
    if args.no_seeds || !args.seeds.is_empty() {
        problem.seeds.clear();
    }
    for path in &args.seeds {
        add_seeds(&mut problem, path, args.reading.encoding, terminal)?;
    }
    if let Some(path) = &args.previous {
        start_from(&mut problem, path, args.reading.encoding, terminal)?;
    }
    if let Some(path) = &args.pairs {
        ask(&mut problem, path, args.reading.encoding, terminal)?;
    }
    for (side, among) in [&args.left_among, &args.right_among].into_iter().enumerate() {
        if let Some(path) = among {
            restrict(&mut problem, side, path, sides[side].encoding, terminal)?;
        }
    }
    let top = args.top.map(NonZeroUsize::get);
    let shows_runners_up = args.report.is_some() || gold.is_some();
    problem.top = top.unwrap_or(0).max(if shows_runners_up { problem.top } else { 0 });

    let settings = Settings { names: !args.no_names, seed: args.seed };
    let alignment = args.method.align(&problem, &settings, terminal)?;
    conclude(&problem, &settings, &alignment, terminal)?;

    if let Some(path) = &args.report {
        let made_by = (args.method.name(), &settings);
        write_file(path, |out| write_report(&problem, made_by, &alignment, out))?;
    }
    let rows = || match_rows(&problem, &alignment, top, format == MatchFormat::JsonLines);
    match &args.out {
        Some(path) => write_file(path, |out| format.write(rows(), out))?,
        None if gold.is_none() => write_out(|out| format.write(rows(), out))?,
        None => {}
    }
    gold.map_or(Ok(()), |gold| print_figures(&evaluate(&alignment, &gold), args.json))
}
