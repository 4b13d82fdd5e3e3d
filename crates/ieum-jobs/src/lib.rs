//! Ieum's whole jobs, over files or tables in memory. They never print: they tell a [`Progress`] what
//! they are doing. They know no command line, server or allocator, and leave the environment alone.
//!
//! The crate `ieum` offers all of this under its own name, with examples.

pub mod align;
pub mod dedupe;
mod device;
pub mod embed;
mod error;
mod graphs;
pub mod http;
pub mod link;
pub mod merge;
pub mod names;
mod outputs;
#[doc(hidden)]
pub mod pages;
mod progress;
mod stream;
pub mod wiki;

pub use device::Device;
pub use error::{Error, Result};
pub use graphs::{GraphFiles, GraphSummary, Source};
pub use ieum_formats::{Encoding, Frame, ReadOptions, Sheet, TableFormat};
pub use outputs::{check_outputs, write_file};
pub use progress::{Progress, counted};
