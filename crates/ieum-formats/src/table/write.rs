//! Writing a table, so that data frames, spreadsheets and Ieum all read the same cells.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use arrow_schema::ArrowError;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Workbook, XlsxError};

use crate::compression::is_compressed;
use crate::{Error, format_extension};

/// The rows of a sheet below its header, and the characters of a cell.
const MOST_SHEET_ROWS: u32 = 1_048_575;
const MOST_CELL_CHARS: usize = 32_767;
const BATCH_ROWS: usize = 8192;

/// A form in which a table is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants are the formats' names")]
pub enum TableFormat {
    #[default]
    Tsv,
    Csv,
    Workbook,
    Parquet,
}

/// A cell to write. All of a column's are of one kind, or empty.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the variants are kinds of cells")]
pub enum Value<'a> {
    Empty,
    Text(Cow<'a, str>),
    Count(usize),
    Number(f64),
}

impl Value<'_> {
    /// Stands for a column of text in a header.
    pub const TEXT: Self = Self::Text(Cow::Borrowed(""));
}

/// A table on its way to a file or a data frame.
pub struct Sheet<'a> {
    /// Each column's name, and a value of its kind.
    pub header: Vec<(String, Value<'static>)>,
    /// Each as long as the header.
    pub rows: Box<dyn Iterator<Item = Vec<Value<'a>>> + 'a>,
}

impl TableFormat {
    /// The form that a file's name asks for, under any compression, if it asks for a table. A name
    /// with no suffix, as a pipe has, asks for TSV.
    pub fn of(path: &Path) -> crate::Result<Option<Self>> {
        Ok(Some(match format_extension(path).as_str() {
            "" | "tsv" | "tab" | "txt" => Self::Tsv,
            "csv" => Self::Csv,
            "xlsx" | "parquet" if is_compressed(path) => {
                let problem = "this form is compressed already; drop the last suffix";
                return Err(Error::file(&path.display().to_string(), problem));
            }
            "xlsx" => Self::Workbook,
            "parquet" => Self::Parquet,
            _ => return Ok(None),
        }))
    }
}

impl<'a> Sheet<'a> {
    /// A table with a fixed header.
    pub fn new<const N: usize>(
        header: [(&str, Value<'static>); N],
        rows: impl Iterator<Item = [Value<'a>; N]> + 'a,
    ) -> Self {
        let header = header.map(|(name, kind)| (name.into(), kind)).into();
        Self { header, rows: Box::new(rows.map(Vec::from)) }
    }

    /// Writes the header and the rows.
    pub fn write(self, format: TableFormat, out: &mut dyn Write) -> io::Result<()> {
        match format {
            TableFormat::Tsv => self.write_text(b'\t', out),
            TableFormat::Csv => self.write_text(b',', out),
            TableFormat::Workbook => out.write_all(&self.workbook().map_err(io::Error::other)?),
            TableFormat::Parquet => out.write_all(&self.parquet().map_err(io::Error::other)?),
        }
    }

    /// The rows in Arrow's layout. There is always a first batch, if only for its schema.
    pub fn batches(self) -> impl Iterator<Item = Result<RecordBatch, ArrowError>> {
        let (header, mut rows, mut is_first) = (self.header, self.rows, true);
        std::iter::from_fn(move || {
            let rows = Vec::from_iter(rows.by_ref().take(BATCH_ROWS));
            let columns = header.iter().enumerate();
            let columns = columns.map(|(at, (name, kind))| {
                (name, array(kind, rows.iter().map(|row| &row[at])), true)
            });
            (std::mem::take(&mut is_first) || !rows.is_empty())
                .then(|| RecordBatch::try_from_iter_with_nullable(columns))
        })
    }

    fn write_text(self, separator: u8, out: &mut dyn Write) -> io::Result<()> {
        // Keeps the error's kind, by which a closed pipe is known.
        let io_error = |error: csv::Error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        };
        let mut table = csv::WriterBuilder::new().delimiter(separator).from_writer(out);
        let names = self.header.into_iter().map(|(name, _)| Value::Text(name.into())).collect();
        for row in [names].into_iter().chain(self.rows) {
            for value in &row {
                let cell = match value {
                    Value::Empty => "".into(),
                    Value::Text(text) if separator == b'\t' => on_one_line(guard(text)),
                    Value::Text(text) => guard(text),
                    Value::Count(count) => count.to_string().into(),
                    Value::Number(number) => number.to_string().into(),
                };
                table.write_field(cell.as_bytes()).map_err(io_error)?;
            }
            table.write_record(None::<&[u8]>).map_err(io_error)?;
        }
        table.flush()
    }

    /// Text is stored as text, so it needs no guard.
    fn workbook(self) -> Result<Vec<u8>, XlsxError> {
        let mut workbook = Workbook::new();
        // The time of writing would make the same matches a different file.
        let created = ExcelDateTime::from_ymd(2000, 1, 1)?;
        workbook.set_properties(&DocProperties::new().set_creation_datetime(&created));
        let sheet = workbook.add_worksheet();
        sheet.set_freeze_panes(1, 0)?.write_row(
            0,
            0,
            self.header.iter().map(|column| &column.0),
        )?;
        for (row, number) in self.rows.zip(1..) {
            if number > MOST_SHEET_ROWS {
                let problem =
                    format!("a sheet holds {MOST_SHEET_ROWS} rows; write .csv or .parquet");
                return Err(XlsxError::CustomError(problem));
            }
            for (value, column) in row.into_iter().zip(0..) {
                match value {
                    Value::Empty => continue,
                    Value::Text(text) if text.chars().nth(MOST_CELL_CHARS).is_some() => {
                        let most = format!("a cell holds {MOST_CELL_CHARS} characters");
                        return Err(XlsxError::CustomError(most + "; write .csv or .parquet"));
                    }
                    Value::Text(text) => sheet.write_string(number, column, text),
                    Value::Count(count) => sheet.write_number(number, column, count as f64),
                    Value::Number(value) => sheet.write_number(number, column, value),
                }?;
            }
        }
        workbook.save_to_buffer()
    }

    fn parquet(self) -> parquet::errors::Result<Vec<u8>> {
        let (mut batches, mut bytes) = (self.batches(), Vec::new());
        if let Some(first) = batches.next().transpose()? {
            let properties =
                WriterProperties::builder().set_compression(Compression::SNAPPY).build();
            let mut writer = ArrowWriter::try_new(&mut bytes, first.schema(), Some(properties))?;
            [Ok(first)].into_iter().chain(batches).try_for_each(|batch| writer.write(&batch?))?;
            writer.close()?;
        }
        Ok(bytes)
    }
}

fn array<'a>(kind: &Value, values: impl Iterator<Item = &'a Value<'a>>) -> ArrayRef {
    let text = |value: &'a Value| if let Value::Text(it) = value { Some(&**it) } else { None };
    let count = |value: &Value| if let Value::Count(it) = value { Some(*it as i64) } else { None };
    let number = |value: &Value| if let Value::Number(it) = value { Some(*it) } else { None };
    match kind {
        Value::Empty | Value::Text(_) => Arc::new(values.map(text).collect::<StringArray>()),
        Value::Count(_) => Arc::new(values.map(count).collect::<Int64Array>()),
        Value::Number(_) => Arc::new(values.map(number).collect::<Float64Array>()),
    }
}

/// Text with no tab or line break, as a cell of a TSV file.
pub fn tsv_cell(text: &str) -> Cow<'_, str> {
    if text.contains('"') {
        format!("\"{}\"", text.replace('"', "\"\"")).into()
    } else {
        text.into()
    }
}

/// An id as a cell of a TSV file with a `verdict` column, which reads back as the same id.
pub fn seed_cell(id: &str) -> Cow<'_, str> {
    match guard(id) {
        Cow::Borrowed(id) => tsv_cell(id),
        Cow::Owned(guarded) => tsv_cell(&guarded).into_owned().into(),
    }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
fn guard(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// The inverse of [`guard`].
pub(crate) fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| is_formula(text)).unwrap_or(cell)
}

fn is_formula(text: &str) -> bool {
    text.trim_start_matches(['\'', '"']).starts_with(['=', '+', '-', '@'])
        && text.parse::<f64>().is_err()
}

/// Spells out the characters that would end a cell of a TSV file.
fn on_one_line(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.contains(['\t', '\n', '\r']) {
        text.replace('\t', "\\t").replace('\n', "\\n").replace('\r', "\\r").into()
    } else {
        text
    }
}
