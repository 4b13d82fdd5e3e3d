//! Linking text to entities: training a linker, adding to it, running it and judging it.
//!
//! ```
//! use ieum::link::{Document, Options};
//!
//! let linker = ieum::link::demo::linker()?; // or `Linker::open` on a trained folder
//! let linked = linker.link(Document::plain("가수 이승철이 노래했다."), Options::default())?;
//! assert_eq!(linked.mentions[0].entity.as_deref(), Some("이승철 (가수)"));
//! # Ok::<(), ieum::Error>(())
//! ```

pub mod demo;

pub use ieum_jobs::link::*;
