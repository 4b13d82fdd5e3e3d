//! The flags that say how each side is read.

use std::path::PathBuf;

use crate::{Encoding, GraphFiles, ReadOptions};

#[derive(clap::Args)]
#[group(id = "reading_flags")]
#[command(next_help_heading = "Reading LEFT and RIGHT")]
pub(super) struct Args {
    /// The column of ids, where the header and the values do not show it
    #[arg(long, value_name = "COLUMN")]
    left_id: Option<String>,
    /// A column of labels, in place of those that the header suggests; may be repeated
    #[arg(long, value_name = "COLUMN")]
    left_label: Vec<String>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    left_sheet: Option<String>,
    /// Keep only text in this language, such as ko or zh; may be repeated
    #[arg(long, value_name = "TAG")]
    left_language: Vec<String>,
    /// Keep only entities of this class; may be repeated
    #[arg(long, value_name = "IRI")]
    left_class: Vec<String>,
    /// As --left-id
    #[arg(long, value_name = "COLUMN")]
    right_id: Option<String>,
    /// As --left-label
    #[arg(long, value_name = "COLUMN")]
    right_label: Vec<String>,
    /// As --left-sheet
    #[arg(long, value_name = "NAME")]
    right_sheet: Option<String>,
    /// As --left-language
    #[arg(long, value_name = "TAG")]
    right_language: Vec<String>,
    /// As --left-class
    #[arg(long, value_name = "IRI")]
    right_class: Vec<String>,
    /// Rows of id and label; may be repeated
    #[arg(long, value_name = "FILE")]
    left_labels: Vec<PathBuf>,
    /// A table with a header: an id, then one attribute a column; may be repeated
    #[arg(long, value_name = "FILE")]
    left_records: Vec<PathBuf>,
    /// The encoding of this side's files, where it is not --encoding
    #[arg(long, value_name = "NAME")]
    left_encoding: Option<Encoding>,
    /// As --left-labels
    #[arg(long, value_name = "FILE")]
    right_labels: Vec<PathBuf>,
    /// As --left-records
    #[arg(long, value_name = "FILE")]
    right_records: Vec<PathBuf>,
    /// As --left-encoding
    #[arg(long, value_name = "NAME")]
    right_encoding: Option<Encoding>,
    /// The encoding of the text files, such as cp949 or gb18030
    #[arg(long, value_name = "NAME", default_value = "utf-8")]
    pub encoding: Encoding,
    /// Count the lines of either side's files that cannot be read, and go on
    #[arg(long)]
    skip_bad_lines: bool,
}

impl Args {
    pub(super) fn sides(&self, graphs: [Option<&PathBuf>; 2]) -> [GraphFiles; 2] {
        let [left, right] = self.options();
        [
            (graphs[0], &self.left_labels, &self.left_records, self.left_encoding, left),
            (graphs[1], &self.right_labels, &self.right_records, self.right_encoding, right),
        ]
        .map(|(graph, labels, records, encoding, options)| GraphFiles {
            graph: graph.cloned().unwrap_or_default(),
            labels: labels.clone(),
            records: records.clone(),
            encoding: encoding.unwrap_or(self.encoding),
            options,
        })
    }

    fn options(&self) -> [ReadOptions; 2] {
        let both = ReadOptions { skip_bad_lines: self.skip_bad_lines, ..ReadOptions::default() };
        [
            ReadOptions {
                id: self.left_id.clone(),
                labels: self.left_label.clone(),
                sheet: self.left_sheet.clone(),
                languages: self.left_language.clone(),
                classes: self.left_class.clone(),
                flag_prefix: Some("--left-"),
                ..both.clone()
            },
            ReadOptions {
                id: self.right_id.clone(),
                labels: self.right_label.clone(),
                sheet: self.right_sheet.clone(),
                languages: self.right_language.clone(),
                classes: self.right_class.clone(),
                flag_prefix: Some("--right-"),
                ..both.clone()
            },
        ]
    }
}
