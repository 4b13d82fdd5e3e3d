//! Batches of Arrow, from Parquet or from memory, as rows of text.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{ArrowError, Schema, SchemaRef};
use serde::Deserialize;

use super::arrow::{MOST_BATCH_BYTES, Outcome, Texts};
use super::{Rows, Start};
use crate::cells::{Cells, MOST_COLUMNS, too_many_columns};
use crate::{Error, Reading, Result};

pub(super) const BATCH_ROWS: usize = 256;

/// A table in memory, such as a data frame.
#[derive(Clone, Debug)]
pub struct Frame {
    /// Its columns.
    pub schema: SchemaRef,
    /// Its rows, in batches of that schema.
    pub batches: Arc<[RecordBatch]>,
}

impl Frame {
    pub(super) fn open<T>(
        &self,
        name: &str,
        read: impl FnOnce(Start, &mut dyn Rows) -> Result<T>,
    ) -> Result<T> {
        let slices = self.batches.iter().flat_map(|batch| {
            let starts = (0..batch.num_rows()).step_by(BATCH_ROWS);
            starts.map(|start| Ok(batch.slice(start, BATCH_ROWS.min(batch.num_rows() - start))))
        });
        let pandas = self.schema.metadata().get("pandas").map(|json| &**json);
        open((name, "a data frame"), (&self.schema, pandas), slices, read)
    }
}

struct Batches<'a, R> {
    name: &'a str,
    format: &'a str,
    batches: R,
    /// The start and the step of a first column that is not stored.
    counter: Option<[i64; 2]>,
    /// The batch in hand: each column's place in it, and its cells.
    columns: Vec<(usize, Texts)>,
    /// Its rows that are still to be read.
    left: std::ops::Range<usize>,
    row: u64,
}

/// `pandas` is what that library notes of a table that it wrote.
pub(super) fn open<T>(
    (name, format): (&str, &str),
    (schema, pandas): (&Schema, Option<&str>),
    batches: impl Iterator<Item = std::result::Result<RecordBatch, ArrowError>>,
    read: impl FnOnce(Start, &mut dyn Rows) -> Result<T>,
) -> Result<T> {
    let (mut index, mut counter) = (Vec::new(), None);
    let pandas = pandas.and_then(|json| serde_json::from_str::<Pandas>(json).ok());
    for column in pandas.into_iter().flat_map(|pandas| pandas.index_columns) {
        match column {
            Index::Stored(name) => index.extend(schema.index_of(&name)),
            Index::Range { name, start, step } => counter = name.map(|name| (name, [start, step])),
        }
    }
    let fields = schema.fields();
    if fields.len() >= MOST_COLUMNS {
        return Err(Error::file(name, too_many_columns()));
    }
    let mut order: Vec<_> = (0..fields.len()).collect();
    order.sort_by_key(|at| !index.contains(at));
    let (counter_name, counter) = counter.unzip();
    let names =
        Some(counter_name.iter().chain(order.iter().map(|&at| fields[at].name())).collect());
    let columns = order.into_iter().map(|at| (at, Texts::default())).collect();
    let start = Start { reading: Reading::new(name, format), names, separator: None };
    read(start, &mut Batches { name, format, batches, columns, counter, left: 0..0, row: 0 })
}

#[derive(Deserialize)]
struct Pandas {
    index_columns: Vec<Index>,
}

/// pandas shows its index first but stores it last, and evenly spaced ids only in its metadata.
#[derive(Deserialize)]
#[serde(untagged)]
enum Index {
    Stored(String),
    Range { name: Option<String>, start: i64, step: i64 },
}

pub(super) fn unreadable(name: &str, format: &str, cause: impl std::fmt::Display) -> Error {
    Error::file(name, format!("cannot be read as {format}: {cause}"))
}

impl<R> Batches<'_, R> {
    fn load(&mut self, batch: &RecordBatch) -> Outcome {
        self.left = 0..batch.num_rows();
        self.columns.iter_mut().try_fold(MOST_BATCH_BYTES, |room, (at, texts)| {
            texts.load(batch.column(*at), room).map(|()| room - texts.bytes())
        })?;
        Ok(())
    }
}

impl<R: Iterator<Item = std::result::Result<RecordBatch, ArrowError>>> Rows for Batches<'_, R> {
    fn next_row(&mut self, cells: &mut Cells) -> Result<Option<u64>> {
        loop {
            if let Some(at) = self.left.next() {
                cells.clear();
                if let Some([start, step]) = self.counter {
                    cells.push(
                        &start.saturating_add(step.saturating_mul(self.row as i64)).to_string(),
                    );
                }
                self.columns.iter().for_each(|(_, texts)| cells.push(texts.get(at)));
                self.row += 1;
                return Ok(Some(self.row));
            }
            let Some(batch) = self.batches.next() else { return Ok(None) };
            batch
                .map_err(Into::into)
                .and_then(|batch| self.load(&batch))
                .map_err(|it| unreadable(self.name, self.format, it))?;
        }
    }
}
