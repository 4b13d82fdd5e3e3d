//! `ieum wiki`.

use std::path::PathBuf;

use crate::Progress;
use crate::link::Language;
use crate::wiki::{DEFAULT_HELD_OUT, Download, Extraction};
use anyhow::Result;

use super::terminal::Terminal;

#[derive(clap::Args)]
pub(super) struct Args {
    /// MediaWiki XML of one wiki, whole or in shards; add its page_props.sql.gz for Wikidata ids
    #[arg(required_unless_present = "download", value_name = "DUMP")]
    dumps: Vec<PathBuf>,
    /// Download this Wikipedia, ko or zh, into a folder within --out, and read that
    #[arg(long, value_name = "TAG", conflicts_with = "dumps", requires = "contact")]
    download: Option<Language>,
    /// Your e-mail address or web page, which Wikimedia requires of automated downloads
    #[arg(long, value_name = "ADDRESS", requires = "download")]
    contact: Option<String>,
    /// The export to download, as YYYY-MM-DD [default: the newest that is complete]
    #[arg(long, requires = "download")]
    date: Option<String>,
    /// The folder of a mirror that lists this wiki's exports by date
    #[arg(long, value_name = "URL", requires = "download")]
    exports: Option<String>,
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

pub(super) fn run(args: Args, terminal: &Terminal) -> Result<()> {
    let Args { mut dumps, download, contact, date, exports, out, held_out } = args;
    if let Some((language, contact)) = download.zip(contact) {
        let download = Download { language, contact, date, exports };
        let export = download.find()?;
        dumps = download.fetch(
            &export,
            &out.join(format!("{language}wiki-{}", export.date)),
            terminal,
        )?;
    }
    let summary = Extraction { dumps, out, held_out }.run(terminal)?;
    terminal.note(&summary.to_string());
    Ok(())
}
