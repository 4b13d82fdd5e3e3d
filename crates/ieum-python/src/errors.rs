//! A job's errors as the package's exceptions.

use pyo3::{PyErr, import_exception};

import_exception!(ieum.errors, Error);
import_exception!(ieum.errors, FileError);
import_exception!(ieum.errors, InputError);

pub(crate) fn exception(error: ieum::Error) -> PyErr {
    use ieum::Error::{Format, Tensor, Training, Write};
    let message = error.to_string();
    match error {
        Format(ieum_formats::Error::Io { .. }) | Write { .. } => FileError::new_err(message),
        Tensor(_) | Training(_) => Error::new_err(message),
        _ => InputError::new_err(message),
    }
}

pub(crate) fn bad_input(problem: impl ToString) -> PyErr {
    InputError::new_err(problem.to_string())
}
