//! `ieum names`.

use std::path::PathBuf;

use crate::names::{Finder, Language, Totals, mark_stream, open_finder};
use crate::{Device, Progress, counted};
use anyhow::Result;

use super::documents;
use super::terminal::Terminal;

#[derive(clap::Args)]
pub(super) struct Args {
    /// ko or zh [default: by the script of each sentence]
    #[arg(long, value_name = "TAG")]
    language: Option<Language>,
    /// What `ieum finder train` made [default: the built-in finder]
    #[arg(long, value_name = "FILE")]
    finder: Option<PathBuf>,
    /// Where its encoder runs: cpu or cuda
    #[arg(long, default_value_t, requires = "finder")]
    device: Device,
    #[command(flatten)]
    documents: documents::Args,
}

pub(super) fn run(args: &Args, terminal: &Terminal) -> Result<()> {
    let documents = args.documents.open(&args.finder)?;
    let finder = match &args.finder {
        Some(path) => Finder::builtin().with_encoder(open_finder(path, args.device)?),
        None => Finder::builtin(),
    };
    let Totals { documents, names } = (args.documents)
        .write(|name, out| mark_stream(&finder, documents, args.language, (name, out), terminal))?;
    terminal.note(&format!("{}, {}", counted(documents, "documents"), counted(names, "names")));
    Ok(())
}
