//! Matches, in each form that they are written and read.

pub(crate) mod iri;
mod oaei;
pub(crate) mod pairs;
mod sssom;

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use oxrdf::{NamedNode, NamedNodeRef, TripleRef};
use oxrdfio::{RdfFormat, RdfSerializer};
use serde::Serialize;

use self::iri::iri_of_id;
pub use self::pairs::{IdPair, PairFile, read_pair_table, read_pairs};
use crate::table::{Sheet, TableFormat, Value};
use crate::{Error, Result, format_extension};

const OWL: &str = "http://www.w3.org/2002/07/owl#";
const SAME_AS: NamedNodeRef = NamedNodeRef::new_unchecked("http://www.w3.org/2002/07/owl#sameAs");
const TEXT: Value = Value::TEXT;

/// One proposed pair.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "the fields are the columns of the file")]
pub struct MatchRow<'a> {
    pub left: &'a str,
    pub right: &'a str,
    pub rank: usize,
    pub confidence: f32,
    pub left_label: Cow<'a, str>,
    pub right_label: Cow<'a, str>,
    /// Only JSON Lines has room for this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<serde_json::Value>,
}

impl MatchRow<'_> {
    /// By way of its digits, or 0.9 would be 0.8999999762.
    fn confidence(&self) -> Value<'static> {
        Value::Number(self.confidence.to_string().parse().unwrap_or_default())
    }
}

/// A form in which matches are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants are the formats' names")]
pub enum MatchFormat {
    #[default]
    Tsv,
    Csv,
    Xlsx,
    Parquet,
    JsonLines,
    NTriples,
    Turtle,
    Sssom,
    Oaei,
}

impl MatchFormat {
    /// The form that a file's name asks for, under any compression. A name with no suffix, as a
    /// pipe has, asks for TSV, and one with an unknown suffix is refused.
    pub fn of(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let refused = |problem| Err(Error::file(&path.display().to_string(), problem));
        Ok(match (TableFormat::of(path)?, format_extension(path).as_str()) {
            (_, "tsv") if name.contains(".sssom.tsv") => Self::Sssom,
            (Some(TableFormat::Tsv), _) => Self::Tsv,
            (Some(TableFormat::Csv), _) => Self::Csv,
            (Some(TableFormat::Workbook), _) => Self::Xlsx,
            (Some(TableFormat::Parquet), _) => Self::Parquet,
            (_, "jsonl" | "ndjson") => Self::JsonLines,
            (_, "nt") => Self::NTriples,
            (_, "ttl") => Self::Turtle,
            (_, "rdf") => Self::Oaei,
            _ => {
                return refused(
                    "matches are written as .tsv, .csv, .xlsx, .parquet, .jsonl, .nt, .ttl, \
                     .sssom.tsv or .rdf, and text may end in .gz, .bz2, .xz or .zst",
                );
            }
        })
    }

    /// Whether each row states a fact, with no room to say that it is only a candidate.
    pub fn asserts_every_row(self) -> bool {
        matches!(self, Self::NTriples | Self::Turtle | Self::Oaei)
    }

    /// Writes the rows.
    pub fn write<'a>(
        self,
        rows: impl Iterator<Item = MatchRow<'a>> + 'a,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match self {
            Self::Tsv => match_table(rows).write(TableFormat::Tsv, out),
            Self::Csv => match_table(rows).write(TableFormat::Csv, out),
            Self::Xlsx => match_table(rows).write(TableFormat::Workbook, out),
            Self::Parquet => match_table(rows).write(TableFormat::Parquet, out),
            Self::NTriples => write_rdf(rows, RdfFormat::NTriples, out),
            Self::Turtle => write_rdf(rows, RdfFormat::Turtle, out),
            Self::Sssom => sssom::write(&rows.collect::<Vec<_>>(), out),
            Self::Oaei => oaei::write(rows, out),
            Self::JsonLines => rows.into_iter().try_for_each(|row| {
                serde_json::to_writer(&mut *out, &row)?;
                out.write_all(b"\n")
            }),
        }
    }
}

/// The rows as a table.
pub fn match_table<'a>(rows: impl Iterator<Item = MatchRow<'a>> + 'a) -> Sheet<'a> {
    let header = [
        ("left", TEXT),
        ("right", TEXT),
        ("rank", Value::Count(0)),
        ("confidence", Value::Number(0.0)),
        ("left_label", TEXT),
        ("right_label", TEXT),
    ];
    let cells = |row: MatchRow<'a>| {
        let (rank, confidence) = (Value::Count(row.rank), row.confidence());
        let [left, right, left_label, right_label] =
            [row.left.into(), row.right.into(), row.left_label, row.right_label].map(Value::Text);
        [left, right, rank, confidence, left_label, right_label]
    };
    Sheet::new(header, rows.map(cells))
}

fn write_rdf<'a>(
    rows: impl Iterator<Item = MatchRow<'a>>,
    format: RdfFormat,
    out: &mut dyn Write,
) -> io::Result<()> {
    let serializer = RdfSerializer::from_format(format).with_prefix("owl", OWL);
    let mut writer = serializer.map_err(io::Error::other)?.for_writer(out);
    for row in rows {
        let node = |id, side| NamedNode::new_unchecked(iri_of_id(id, side));
        writer.serialize_triple(TripleRef::new(
            &node(row.left, 0),
            SAME_AS,
            &node(row.right, 1),
        ))?;
    }
    writer.finish().map(drop)
}
