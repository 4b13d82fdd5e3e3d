//! `ieum link` and `ieum eval links`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::link::{Linker, Options, Totals, evaluate_files};
use crate::names::open_finder;
use crate::{Device, Encoding, Progress, counted};
use anyhow::Result;

use super::terminal::{Terminal, print_figures};
use super::{documents, linker};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Make a linker for a knowledge base, or change its entities
    #[command(subcommand)]
    Linker(linker::Command),
    /// Find the names in Korean or Chinese text and say which entity each one is
    Link(Args),
}

/// The flags that open a linker.
#[derive(clap::Args)]
pub(super) struct LinkerArgs {
    /// A folder that `ieum linker train` made
    #[arg(long, value_name = "DIR")]
    linker: PathBuf,
    /// Add each entity's counterpart from what `ieum align` wrote
    #[arg(long, value_name = "MATCHES")]
    same_as: Option<PathBuf>,
    /// Report spans whose chance of being a mention is above this [default: as chosen in training]
    #[arg(long, value_name = "P", value_parser = probability)]
    threshold: Option<f32>,
    /// Find names with what `ieum finder train` made
    #[arg(long, value_name = "FILE")]
    finder: Option<PathBuf>,
    /// Where a pretrained encoder runs: cpu or cuda
    #[arg(long, default_value_t)]
    device: Device,
}

fn probability(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|it| (0.0..=1.0).contains(it)).ok_or("expected a number from 0 to 1")
}

impl LinkerArgs {
    pub(super) fn open(&self, terminal: &Terminal) -> Result<Linker> {
        let mut linker = Linker::open(&self.linker, self.device)?;
        if let Some(threshold) = self.threshold {
            linker.set_threshold(threshold);
        }
        if let Some(path) = &self.finder {
            linker.set_finder(open_finder(path, self.device)?);
        }
        if let Some(path) = &self.same_as {
            let count = counted(linker.read_same_as(path, Encoding::default())?, "entities");
            terminal.note(&format!("{}: counterparts for {count}", path.display()));
        }
        Ok(linker)
    }
}

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    linker: LinkerArgs,
    /// Link exactly the spans that the documents give
    #[arg(long, conflicts_with = "plain")]
    spans: bool,
    /// List each mention's K likeliest entities
    #[arg(long, value_name = "K")]
    top: Option<NonZeroUsize>,
    #[command(flatten)]
    documents: documents::Args,
    /// Accepted as elsewhere; linking makes no random choice
    #[arg(long, value_name = "N", hide = true)]
    seed: Option<u64>,
}

#[derive(clap::Subcommand)]
pub(super) enum EvalCommand {
    /// Accuracy, mention F1, linking F1, NIL and candidate recall of what `ieum link` wrote
    Links {
        /// The linked documents; make them with --top 100 for candidate recall
        found: PathBuf,
        /// The same documents with the right mentions
        gold: PathBuf,
        /// Print the figures as JSON
        #[arg(long)]
        json: bool,
        /// The encoding of GOLD, such as cp949
        #[arg(long, value_name = "NAME", default_value = "utf-8")]
        encoding: Encoding,
    },
}

pub(super) fn run(command: Command, terminal: &Terminal) -> Result<()> {
    match command {
        Command::Linker(command) => linker::run(command, terminal),
        Command::Link(args) => link(&args, terminal),
    }
}

fn link(args: &Args, terminal: &Terminal) -> Result<()> {
    let documents = args.documents.open(
        [&args.linker.linker].into_iter().chain(&args.linker.same_as).chain(&args.linker.finder),
    )?;
    let linker = args.linker.open(terminal)?;
    let options = Options { spans: args.spans, top: args.top };
    let Totals { documents, mentions, nil } = args
        .documents
        .write(|name, out| linker.link_stream(documents, options, (name, out), terminal))?;
    let (documents, mentions) = (counted(documents, "documents"), counted(mentions, "mentions"));
    terminal.note(&format!("{documents}, {mentions}, {nil} of them NIL"));
    Ok(())
}

pub(super) fn eval(command: EvalCommand, _: &Terminal) -> Result<()> {
    let EvalCommand::Links { found, gold, json, encoding } = command;
    print_figures(&evaluate_files(&found, &gold, encoding)?, json)
}
