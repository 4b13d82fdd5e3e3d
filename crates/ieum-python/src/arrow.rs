//! Tables in and out through Arrow's C stream interface, in the capsules that Python's libraries share.

use std::ffi::CStr;
use std::path::PathBuf;

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{RecordBatch, RecordBatchIterator, RecordBatchReader};
use ieum::{Frame, GraphFiles, ReadOptions, Sheet};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::errors::{Error, bad_input};

const STREAM: &CStr = c"arrow_array_stream";

/// A path or a table, with how to read it: `ieum._frames.Source`.
#[derive(FromPyObject)]
pub(crate) struct Source<'py> {
    /// The path, or what to call the table.
    path: PathBuf,
    stream: Option<Bound<'py, PyCapsule>>,
    id: Option<String>,
    labels: Vec<String>,
    sheet: Option<String>,
    encoding: String,
}

impl Source<'_> {
    /// `prefix` is how the names of the arguments that chose all this begin.
    pub(crate) fn files(self, prefix: Option<&'static str>) -> PyResult<GraphFiles> {
        let encoding = self.encoding.parse().map_err(bad_input)?;
        let frame = self.stream.as_ref().map(frame).transpose()?;
        let (id, labels, sheet) = (self.id, self.labels, self.sheet);
        let options = ReadOptions {
            frame,
            id,
            labels,
            sheet,
            encoding,
            flag_prefix: prefix,
            ..ReadOptions::default()
        };
        Ok(GraphFiles { graph: self.path, encoding, options, ..GraphFiles::default() })
    }
}

fn frame(capsule: &Bound<PyCapsule>) -> PyResult<Frame> {
    let stream = capsule.pointer_checked(Some(STREAM))?.cast::<FFI_ArrowArrayStream>();
    // SAFETY: a capsule of this name holds an `ArrowArrayStream`. It is moved out, and what is left
    // is marked as released, as the interface asks.
    #[expect(unsafe_code)]
    let reader =
        unsafe { RecordBatchStreamReader::from_raw(stream.as_ptr()) }.map_err(bad_input)?;
    Ok(Frame {
        schema: reader.schema(),
        batches: reader.collect::<Result<_, _>>().map_err(bad_input)?,
    })
}

/// A result that any library which knows Arrow can take.
#[pyclass(frozen, module = "ieum._native")]
pub(crate) struct Table(Result<Vec<RecordBatch>, String>);

impl From<Sheet<'_>> for Table {
    fn from(sheet: Sheet) -> Self {
        Self(sheet.batches().collect::<Result<_, _>>().map_err(|error| error.to_string()))
    }
}

#[pymethods]
impl Table {
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        // The interface lets a producer keep its own schema.
        drop(requested_schema);
        let batches = self.0.clone().map_err(Error::new_err)?;
        let schema = batches[0].schema();
        let reader = RecordBatchIterator::new(batches.into_iter().map(Ok), schema);
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(reader)), STREAM)
    }
}
