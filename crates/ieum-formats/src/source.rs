//! Which format a file is in, by its name and its first bytes.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use oxrdfio::RdfFormat;

use crate::{Error, Frame, Input, ReadOptions, Result, format_extension, rdf, wikidata};

/// A file that is open and whose format is known.
pub(crate) enum Source {
    Table(TableSource),
    Rdf(Input, RdfFormat),
    Wikidata(Input),
}

/// A file of rows and columns.
pub(crate) enum TableSource {
    Delimited(Input),
    JsonLines(Input),
    Workbook(String, File),
    Parquet(String, File),
    Frame(String, Frame),
}

impl Source {
    pub(crate) fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        if let Some(frame) = &options.frame {
            return Ok(Self::Table(TableSource::Frame(path.display().to_string(), frame.clone())));
        }
        if let Some(table) = open_binary(path)? {
            return Ok(Self::Table(table));
        }
        let extension = format_extension(path);
        if let Some((input, format)) = rdf::open(path, &extension, options)? {
            return Ok(Self::Rdf(input, format));
        }
        Self::of_text(Input::open(path, options.encoding)?, &extension)
    }

    /// Text that is not RDF. A pipe has no extension, so JSON is also known by how it opens.
    pub(crate) fn of_text(mut input: Input, extension: &str) -> Result<Self> {
        input.limit_to_rows();
        let lines = input.peek()?;
        let mut lines = lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty());
        let (first, second) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
        if wikidata::is_entity(if first == "[" { second } else { first }) {
            return Ok(Self::Wikidata(input));
        }
        let is_json = matches!(extension, "jsonl" | "ndjson" | "json")
            || first.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
            || first.starts_with("[{")
            || first == "[";
        let table = if is_json { TableSource::JsonLines } else { TableSource::Delimited };
        Ok(Self::Table(table(input)))
    }

    /// The file as a table, where nothing else will do.
    pub(crate) fn table(self) -> Result<TableSource> {
        let (input, format) = match self {
            Self::Table(table) => return Ok(table),
            Self::Rdf(input, format) => (input, format.name()),
            Self::Wikidata(input) => (input, wikidata::FORMAT),
        };
        Err(Error::file(input.name(), format!("is {format}, where a table is expected")))
    }
}

/// Formats that are not text go by their signatures, since people rename them.
fn open_binary(path: &Path) -> Result<Option<TableSource>> {
    let name = path.display().to_string();
    let open = || File::open(path).map_err(|cause| Error::Io { file: name.clone(), cause });
    let mut start = Vec::new();
    // What is read from a pipe cannot be put back. A fault shows again when the text is read.
    if path.is_file() {
        let _ = open()?.take(5).read_to_end(&mut start);
    }
    let problem = match (&start[..], format_extension(path).as_str()) {
        ([b'P', b'K', 3, 4, ..], _) => {
            return Ok(Some(TableSource::Workbook(name.clone(), open()?)));
        }
        (b"PAR1\x15", _) | ([b'P', b'A', b'R', b'1', ..], "parquet") => {
            return Ok(Some(TableSource::Parquet(name.clone(), open()?)));
        }
        ([0xD0, 0xCF, 0x11, 0xE0, ..], _) => {
            "is an old .xls workbook or one with a password; save it as a plain .xlsx"
        }
        _ if !path.exists() => return Ok(None),
        (_, "xlsx" | "xlsm") => "is not an xlsx workbook; if it is compressed, unpack it",
        (_, "parquet") => "is not a Parquet file; if it is compressed, unpack it",
        (_, "jsonld") => "is JSON-LD, which is not read; convert it to Turtle or N-Triples",
        _ => return Ok(None),
    };
    Err(Error::file(&name, problem))
}
