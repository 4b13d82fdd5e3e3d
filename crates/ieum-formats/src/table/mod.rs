//! A table in any format, as a header and rows of text. What they mean is left to `columns`.

mod arrow;
mod batches;
mod delimited;
mod json_lines;
mod parquet;
mod splitter;
mod workbook;
mod write;

use std::collections::VecDeque;

pub use self::batches::Frame;
pub(crate) use self::write::unguard;
pub use self::write::{Sheet, TableFormat, Value, seed_cell, tsv_cell};
use crate::cells::Cells;
use crate::columns::{Column, Doubt, Purpose, Sample, find_header};
use crate::source::TableSource;
use crate::{Error, ReadOptions, Reading, Result};

/// How much of a table is looked at to tell what its columns mean.
const SAMPLE_ROWS: usize = 1000;
const SAMPLE_BYTES: usize = 4 << 20;

/// The rows of a table, blank ones included.
trait Rows {
    /// Reads the next row into `cells`, and returns its line or its number.
    fn next_row(&mut self, cells: &mut Cells) -> Result<Option<u64>>;
}

/// What a format knows of a table before its rows are read.
struct Start {
    reading: Reading,
    /// The columns' names, in a format that keeps them apart from the rows.
    names: Option<Cells>,
    /// What divides the cells, in a format where a row can be too short.
    separator: Option<&'static str>,
}

/// What every row must have.
#[derive(Clone, Copy)]
pub(crate) struct Needs<'a> {
    /// In words, for error messages.
    pub described: &'a str,
    /// The columns that hold ids.
    pub ids: &'a [usize],
    /// The least number of cells, filled or not.
    pub cells: usize,
}

/// Why a row was not taken.
pub(crate) enum Refusal {
    /// The row is bad, and may be skipped.
    Row(String),
    /// The row shows that the table cannot be read.
    Table(String),
}

impl From<String> for Refusal {
    fn from(problem: String) -> Self {
        Self::Row(problem)
    }
}

impl From<ieum_store::Error> for Refusal {
    fn from(error: ieum_store::Error) -> Self {
        Self::Table(error.to_string())
    }
}

/// A table whose start has been looked at.
pub(crate) struct Table<'a> {
    pub sample: Sample,
    reading: Reading,
    rows: &'a mut dyn Rows,
    /// The rows that were looked at, which are still to be read.
    ahead: VecDeque<(u64, Cells)>,
    /// A header that is a row, and so comes again where files are joined end to end.
    header_row: Option<Cells>,
    first_line: u64,
    most_cells: usize,
    separator: Option<&'static str>,
    options: &'a ReadOptions,
}

impl TableSource {
    /// Opens the table, for as long as `read` runs.
    pub(crate) fn read<T>(
        self,
        purpose: Purpose,
        options: &ReadOptions,
        read: impl FnOnce(Table) -> Result<T>,
    ) -> Result<T> {
        let go = |start, rows: &mut dyn Rows| read(Table::new(start, rows, purpose, options)?);
        match self {
            Self::Workbook(name, file) => workbook::open(&name, file, options, go),
            Self::Delimited(input) => delimited::open(input, purpose, options, go),
            Self::JsonLines(input) => json_lines::open(input, options, go),
            Self::Parquet(name, file) => parquet::open(&name, file, go),
            Self::Frame(name, frame) => frame.open(&name, go),
        }
    }
}

impl<'a> Table<'a> {
    fn new(
        Start { mut reading, names, separator }: Start,
        rows: &'a mut dyn Rows,
        purpose: Purpose,
        options: &'a ReadOptions,
    ) -> Result<Self> {
        let (mut lines, mut first, mut cells, mut bytes) = (vec![], vec![], Cells::default(), 0);
        while (first.len() < 3 || first.len() < SAMPLE_ROWS && bytes < SAMPLE_BYTES)
            && let Some(line) = rows.next_row(&mut cells)?
        {
            bytes += cells.bytes();
            lines.push(line);
            first.push(cells.clone());
        }
        let place = match names {
            Some(_) => None,
            None => find_header(&first, purpose, options)
                .map_err(|(at, doubt)| reading.error_at(lines[at], doubt))?,
        };
        let above = &first[..place.unwrap_or(0)];
        let first_line = lines.get(above.len()).copied().unwrap_or(1);
        if above.iter().any(|row| row.filled_len() > 0) {
            reading.remarks.push(format!("header on line {first_line}"));
        }
        let mut ahead: VecDeque<_> = lines.into_iter().zip(first).collect();
        let header_row = place.and_then(|at| ahead.drain(..=at).next_back()).map(|row| row.1);
        let header = names.as_ref().or(header_row.as_ref()).map_or(Vec::new(), |names| {
            // A column may have no name. In text, though, a cell too many shifts those after it.
            let widest = ahead.iter().map(|row| row.1.filled_len()).max().unwrap_or(0);
            let widest = if separator.is_some() { widest.min(names.len()) } else { widest };
            (0..widest.max(names.filled_len())).map(|at| Column::new(names.get(at))).collect()
        });

        let most_cells = if header.is_empty() { purpose.widths().1 } else { header.len() };
        let is_data = |row: &&Cells| {
            row.filled_count() > usize::from(row.is_remark()) && Some(*row) != header_row.as_ref()
        };
        let sampled = ahead.iter().map(|row| &row.1).filter(is_data).cloned().collect();
        let sample = Sample { header, rows: sampled };
        Ok(Self {
            sample,
            reading,
            rows,
            ahead,
            header_row,
            first_line,
            most_cells,
            separator,
            options,
        })
    }

    /// Whether it is delimited text, whose cells have no type to keep them from being formulas.
    pub(crate) fn is_delimited(&self) -> bool {
        self.separator.is_some()
    }

    /// The error for a table whose meaning cannot be told.
    pub(crate) fn doubt(&self, doubt: Doubt) -> Error {
        self.reading.error_at(self.first_line, doubt)
    }

    /// Notes what the columns were taken to mean, and which are not read.
    pub(crate) fn explain(&mut self, (meaning, ignored): (String, Vec<String>)) {
        self.reading.remarks.push(meaning);
        self.reading.ignored.extend(ignored);
    }

    /// Notes the columns' names in their order, and which of them are labels.
    pub(crate) fn name_columns(&mut self, labels: &[usize]) {
        let name = |column: &Column| column.name.clone();
        self.reading.columns = self.sample.header.iter().map(name).collect();
        self.reading.label_columns =
            labels.iter().map(|&at| name(&self.sample.header[at])).collect();
    }

    /// Hands over each row with its line, and gives any problem with it its file and line.
    pub(crate) fn read(
        mut self,
        needs: Needs,
        mut take: impl FnMut(&Cells, u64, &mut Reading) -> std::result::Result<(), Refusal>,
    ) -> Result<Reading> {
        let least_cells = needs.ids.iter().map(|at| at + 1).fold(needs.cells, usize::max);
        let mut cells = Cells::default();
        while let Some(line) = self.next_row(&mut cells)? {
            let is_short = self.is_delimited() && cells.len() < least_cells;
            let fits = !is_short && cells.filled_len() <= self.most_cells;
            let is_header = self.header_row.as_ref() == Some(&cells);
            if cells.filled_len() == 0 || is_header || !fits && cells.is_remark() {
                continue;
            }
            let outcome = if !fits {
                Err(self.misfit(&cells, needs.described).into())
            } else {
                check_ids(&cells, &needs).and_then(|()| take(&cells, line, &mut self.reading))
            };
            match outcome {
                Ok(()) => {}
                Err(Refusal::Row(why)) => self.reading.bad_line(line, &why, self.options)?,
                Err(Refusal::Table(why)) => return Err(self.reading.error_at(line, why)),
            }
        }
        Ok(self.reading)
    }

    fn next_row(&mut self, cells: &mut Cells) -> Result<Option<u64>> {
        let Some((line, row)) = self.ahead.pop_front() else { return self.rows.next_row(cells) };
        *cells = row;
        Ok(Some(line))
    }

    fn misfit(&self, cells: &Cells, expected: &str) -> String {
        let found = cells.filled_len();
        match (self.sample.header.len(), self.separator) {
            (0, Some(marks)) => {
                format!("expected {expected}, but {marks} divide this row in {found}")
            }
            (0, None) => format!("expected {expected}, but this row has {found} cells"),
            (width, _) => format!("the header has {width} cells, but this row has {found}"),
        }
    }
}

/// Refuses a row in which an id is missing or unusable.
pub(crate) fn check_ids(cells: &Cells, needs: &Needs) -> std::result::Result<(), Refusal> {
    needs.ids.iter().try_for_each(|&at| match cells.get(at) {
        "" => Err(format!("expected {}, but a cell is empty", needs.described).into()),
        id if id.bytes().any(|byte| byte < b' ') => {
            Err(Refusal::Row("an id is a list, or holds a tab or another control character".into()))
        }
        _ => Ok(()),
    })
}
