//! How a file was read, in words for the user.

use std::fmt;

use crate::{EdgeDetails, Error, ReadOptions, Result};

/// More names than this are only counted.
const MOST_LISTED: usize = 8;

/// What a file was taken for, and what of it was left out. It displays as one line.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// The file's name.
    pub file: String,
    /// Its format, then what its columns were taken to mean, then anything else of note.
    pub remarks: Vec<String>,
    /// The names of the columns of a table of records, in their order.
    pub columns: Vec<String>,
    /// The columns, or the predicates, that were read as labels.
    pub label_columns: Vec<String>,
    /// The further columns of edges, if the options keep them.
    pub edge_details: EdgeDetails,
    /// The columns or fields that were not read.
    pub ignored: Vec<String>,
    /// The rows whose id an earlier row has.
    pub repeated_ids: Tally,
    /// The rows that say neither that two things are the same nor that they differ.
    pub undecided: Tally,
    /// The lines that could not be read, where the options let reading go on.
    pub bad_lines: Tally,
}

/// How often something was met, and the first time.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// How often.
    pub count: usize,
    /// Where it was first, and what.
    pub first: String,
}

impl Tally {
    pub(crate) fn add(&mut self, line: u64, what: impl fmt::Display) {
        if self.count == 0 {
            self.first = format!("line {line}: {what}");
        }
        self.count += 1;
    }
}

impl Reading {
    pub(crate) fn new(file: &str, format: impl Into<String>) -> Self {
        Self { file: file.into(), remarks: vec![format.into()], ..Self::default() }
    }

    /// An error in some line of the file.
    pub(crate) fn error_at(&self, line: u64, problem: impl Into<String>) -> Error {
        Error::Line { file: self.file.clone(), line, problem: problem.into() }
    }

    /// Counts a line that cannot be read if the options allow that, and is otherwise an error.
    pub(crate) fn bad_line(&mut self, line: u64, why: &str, options: &ReadOptions) -> Result<()> {
        if options.skip_bad_lines {
            self.bad_lines.add(line, why);
            return Ok(());
        }
        let way_out = options
            .flag_prefix
            .filter(|it| it.starts_with("--"))
            .map_or("", |_| " (--skip-bad-lines skips such lines)");
        Err(self.error_at(line, format!("{why}{way_out}")))
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.file, self.remarks.join("; "))?;
        if !self.ignored.is_empty() {
            write!(f, "; ignored {}", listed(&self.ignored))?;
        }
        for (Tally { count, first }, noun, fate) in [
            (&self.repeated_ids, "repeated id", "merged"),
            (&self.undecided, "row", "neither same nor different, left out"),
            (&self.bad_lines, "bad line", "skipped"),
        ] {
            match count {
                0 => {}
                1 => write!(f, "; 1 {noun} {fate} ({first})")?,
                _ => write!(f, "; {count} {noun}s {fate} (first {first})")?,
            }
        }
        Ok(())
    }
}

/// Names in a message: `` `a`, `b` and 3 more ``.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    some_of(names.into_iter().map(|name| quoted(name.as_ref())))
}

/// The first few of a list in a message, and how many more there are.
pub fn some_of(items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter();
    let shown = Vec::from_iter(items.by_ref().take(MOST_LISTED)).join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// A user's text in a message, cut where it is long.
pub(crate) fn quoted(text: &str) -> String {
    let end = text.floor_char_boundary(200);
    let start = text[..end].replace('\n', " ");
    format!("`{start}{}`", if end < text.len() { "…" } else { "" })
}
