//! The native part of the Python package. It turns arguments into jobs, and results into tuples and
//! Arrow streams. `python/ieum` has the interface that users see.

mod arrow;
mod errors;
mod records;
mod running;
mod text;

/// Serves Rust's allocations only, and leaves the host's `malloc` alone.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::arrow::Table;
    #[pymodule_export]
    use super::records::{align, dedupe, merge};
    #[pymodule_export]
    use super::text::{Linker, names, train};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn command(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| ieum::command::run(arguments))
    }

    /// Has candle size its own thread pool now, by what the environment says at this moment.
    #[pyfunction]
    fn size_candle_pool() {
        candle_core::utils::barrier_pool();
    }
}
