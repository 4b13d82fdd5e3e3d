//! `ieum wiki`.

use std::path::PathBuf;

use crate::Progress;
use crate::wiki::{DEFAULT_HELD_OUT, Extraction};
use anyhow::Result;

use super::terminal::Terminal;

#[derive(clap::Args)]
pub(super) struct Args {
    /// MediaWiki XML of one wiki, whole or in shards; add its page_props.sql.gz for Wikidata ids
    #[arg(required = true, value_name = "DUMP")]
    dumps: Vec<PathBuf>,
    /// The folder for entities.jsonl, train.jsonl, dev.jsonl, test.jsonl and triples.tsv
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The share of articles for dev.jsonl; as many again go to test.jsonl
    #[arg(long, value_name = "SHARE", default_value_t = DEFAULT_HELD_OUT, value_parser = share)]
    held_out: f64,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=0.5).contains(share))
        .ok_or("a number from 0 to 0.5 is needed")
}

pub(super) fn run(Args { dumps, out, held_out }: Args, terminal: &Terminal) -> Result<()> {
    let summary = Extraction { dumps, out, held_out }.run(terminal)?;
    terminal.note(&summary.to_string());
    Ok(())
}
