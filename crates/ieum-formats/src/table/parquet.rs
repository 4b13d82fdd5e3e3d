//! Parquet as rows of text.

use std::fs::File;
use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Fields, Schema};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};

use super::arrow::{MOST_BATCH_BYTES, Outcome};
use super::batches::{self, BATCH_ROWS, unreadable};
use super::{Rows, Start};
use crate::Result;

const FORMAT: &str = "Parquet";
/// How many times its packed size a column may be, once it is larger than a batch may be.
const MOST_RATIO: i64 = 1000;

pub(super) fn open<T>(
    name: &str,
    file: File,
    read: impl FnOnce(Start, &mut dyn Rows) -> Result<T>,
) -> Result<T> {
    let metadata = metadata(&file).map_err(|cause| unreadable(name, FORMAT, cause))?;
    let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata.clone());
    let rows =
        builder.with_batch_size(BATCH_ROWS).build().map_err(|it| unreadable(name, FORMAT, it))?;
    let mut entries =
        metadata.metadata().file_metadata().key_value_metadata().into_iter().flatten();
    let pandas =
        entries.find(|entry| entry.key == "pandas").and_then(|entry| entry.value.as_deref());
    batches::open((name, FORMAT), (metadata.schema(), pandas), rows, read)
}

fn metadata(file: &File) -> Outcome<ArrowReaderMetadata> {
    // Without the writer's own schema, all text is of one type and all zones are UTC.
    let plain =
        ArrowReaderMetadata::load(file, ArrowReaderOptions::new().with_skip_arrow_metadata(true))?;
    for column in plain.metadata().row_groups().iter().flat_map(|group| group.columns()) {
        let most = column.compressed_size().saturating_mul(MOST_RATIO).max(MOST_BATCH_BYTES as i64);
        if column.uncompressed_size() > most {
            return Err(
                format!("a column unpacks to over {MOST_RATIO} times its size, the limit").into()
            );
        }
    }
    let schema = Schema::new(plain.schema().fields().iter().map(as_view).collect::<Fields>());
    let options = ArrowReaderOptions::new().with_schema(Arc::new(schema));
    Ok(ArrowReaderMetadata::try_new(plain.metadata().clone(), options)?)
}

/// A field whose text points into the file's dictionary, and is not copied out for every row.
fn as_view(field: &FieldRef) -> FieldRef {
    let kind = match field.data_type() {
        DataType::Utf8 => DataType::Utf8View,
        DataType::Binary => DataType::BinaryView,
        DataType::List(item) => DataType::List(as_view(item)),
        DataType::Map(entry, is_sorted) => DataType::Map(as_view(entry), *is_sorted),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(as_view).collect()),
        other => other.clone(),
    };
    Arc::new((**field).clone().with_data_type(kind))
}
