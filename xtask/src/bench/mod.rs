//! `cargo xtask bench`: the tables of accuracy, time and memory, for the command and the library.

mod accuracy;
mod commands;
mod duplicates;
mod inputs;
mod library;
mod linkage;
mod measure;
pub(crate) mod people;
mod review;
mod stress;
mod twins;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use self::measure::Runner;
use crate::datasets::Sources;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Which table to print
    #[arg(value_enum, default_value_t = Suite::Accuracy)]
    suite: Suite,
    /// Of the tables on matching, run only the rows whose name holds this text
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    only: String,
    /// Measure this `ieum` instead of a fresh build; repeat it to compare several, row by row
    #[arg(long = "binary", value_name = "PATH")]
    binaries: Vec<PathBuf>,
    /// For the duplicates: also run Splink, in a Python with benches/peers/dedupe/requirements.txt
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    #[command(flatten)]
    sources: Sources,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Suite {
    /// The public benchmarks
    Accuracy,
    /// Graphs and lists of names that have little in common, with no seeds
    Overlap,
    /// Public tables and generated people, with no seeds
    Tables,
    /// Public tables with duplicates, and generated people
    Duplicates,
    /// The errors that a hundred decisions of a reviewer remove
    Review,
    /// Generated graphs of awkward shapes
    Stress,
    /// Each command, on small and large generated inputs
    Commands,
    /// Each entry point of the library, on the same
    Library,
    /// Generated graphs of up to a million entities
    Scale,
}

pub(crate) fn run(Args { suite, only, binaries, python, sources }: &Args) -> Result<()> {
    let runners = || Runner::all(binaries, only);
    match suite {
        Suite::Accuracy => accuracy::run(&runners()?, sources),
        Suite::Overlap => linkage::overlap(&runners()?, sources),
        Suite::Tables => linkage::tables(&runners()?, sources),
        Suite::Duplicates => duplicates::run(&runners()?, sources, python.as_deref()),
        Suite::Review => review::run(sources, only),
        Suite::Stress => stress::shapes(&runners()?),
        Suite::Commands => commands::run(&runners()?),
        Suite::Library => {
            ensure!(
                binaries.is_empty(),
                "the library is timed in this process, so it takes no --binary"
            );
            library::run()
        }
        Suite::Scale => stress::scale(&runners()?),
    }
}

/// Prints the top of a Markdown table whose last columns are a [`measure::Cost`].
fn print_header(columns: &[&str]) {
    let columns = [columns, &["Time", "CPU time", "Memory"]].concat();
    println!("\n| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
}

fn row_name(data: &str, flags: &[&str]) -> String {
    if flags.is_empty() { data.into() } else { format!("{data} `{}`", flags.join(" ")) }
}
