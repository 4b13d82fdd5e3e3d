//! `ieum import`.

use std::path::PathBuf;

use crate::{Encoding, GraphFiles, GraphSummary, Progress, ReadOptions, check_outputs};
use anyhow::Result;

use super::terminal::Terminal;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    files: Files,
    /// The store's folder; a store that is already there is replaced
    #[arg(long, value_name = "STORE")]
    out: PathBuf,
}

/// The flags that say how one graph is read.
#[derive(clap::Args)]
pub(super) struct Files {
    /// A table of edges or of records, an RDF file, Wikidata's JSON dump, or a store
    #[arg(value_name = "FILE")]
    graph: PathBuf,
    /// Rows of id and label; may be repeated
    #[arg(long, value_name = "FILE")]
    labels: Vec<PathBuf>,
    /// A table with a header: an id, then one attribute a column; may be repeated
    #[arg(long, value_name = "FILE")]
    records: Vec<PathBuf>,
    /// The encoding of the files, such as cp949 or gb18030
    #[arg(long, value_name = "NAME", default_value = "utf-8")]
    encoding: Encoding,
    /// The column of ids, where the header and the values do not show it
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
    /// A column of labels, in place of those that the header suggests; may be repeated
    #[arg(long, value_name = "COLUMN")]
    label: Vec<String>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Keep only text in this language, such as ko or zh; may be repeated
    #[arg(long, value_name = "TAG")]
    language: Vec<String>,
    /// Keep only entities of this class; may be repeated
    #[arg(long, value_name = "IRI")]
    class: Vec<String>,
    /// Count the lines that cannot be read, and go on
    #[arg(long)]
    skip_bad_lines: bool,
}

impl Files {
    pub(super) fn resolved(&self) -> GraphFiles {
        let options = ReadOptions {
            id: self.id.clone(),
            labels: self.label.clone(),
            sheet: self.sheet.clone(),
            languages: self.language.clone(),
            classes: self.class.clone(),
            skip_bad_lines: self.skip_bad_lines,
            flag_prefix: Some("--"),
            ..self.encoding.into()
        };
        let (labels, records) = (self.labels.clone(), self.records.clone());
        GraphFiles { graph: self.graph.clone(), labels, records, encoding: self.encoding, options }
    }
}

pub(super) fn run(Args { files, out }: Args, terminal: &Terminal) -> Result<()> {
    let files = files.resolved();
    check_outputs(&[&out], &files.paths().collect::<Vec<_>>())?;
    terminal.advance("Importing", 0, 0);
    let graph = files.load_noting(terminal)?;
    graph.save(&out)?;
    terminal.advance("Importing", 1, 1);
    terminal.note(&format!("{}: {:#}", out.display(), GraphSummary::of(&graph)));
    Ok(())
}
