//! `ieum eval`.

use std::path::PathBuf;

use crate::Encoding;
use crate::align::evaluate_files_noting;
use anyhow::Result;

use super::link;
use super::terminal::{Terminal, print_figures};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Hits@k, MRR, precision, recall and F1 of what `ieum align` wrote
    Matches {
        /// The matches; make them with --top 10 for Hits@5 and Hits@10 to mean anything
        found: PathBuf,
        /// The right pairs
        gold: PathBuf,
        /// Count every pair outside GOLD as wrong, and not only those that touch its entities
        #[arg(long)]
        complete: bool,
        /// Print the figures as JSON
        #[arg(long)]
        json: bool,
        /// The encoding of both files, such as cp949 or gb18030
        #[arg(long, value_name = "NAME", default_value = "utf-8")]
        encoding: Encoding,
    },
    /// Pairwise and B-cubed precision, recall and F1 of what `ieum dedupe` wrote
    Clusters {
        /// The clusters
        found: PathBuf,
        /// Rows of an id and its right cluster
        gold: PathBuf,
        /// Print the figures as JSON
        #[arg(long)]
        json: bool,
        /// The encoding of both files, such as cp949 or gb18030
        #[arg(long, value_name = "NAME", default_value = "utf-8")]
        encoding: Encoding,
    },
    #[command(flatten)]
    Link(link::EvalCommand),
}

pub(super) fn run(command: Command, terminal: &Terminal) -> Result<()> {
    match command {
        Command::Matches { found, gold, complete, json, encoding } => print_figures(
            &evaluate_files_noting(&found, &gold, complete, encoding, terminal)?,
            json,
        ),
        Command::Clusters { found, gold, json, encoding } => {
            print_figures(&crate::dedupe::evaluate_files(&found, &gold, encoding, terminal)?, json)
        }
        Command::Link(command) => link::eval(command, terminal),
    }
}
