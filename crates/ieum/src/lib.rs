//! Ieum's whole jobs, from files to files. The `ieum` command is a thin layer over this library,
//! which never prints: it tells a [`Progress`] what it is doing.
//!
//! ```
//! use ieum::align::{Settings, align};
//!
//! let problem = ieum::demo::problem()?;
//! let matches = align(&problem, &Settings::default(), &()).accepted();
//!
//! let [chinese, korean] = &problem.graphs;
//! let paris = matches.iter().find(|found| chinese.id(found.pair[0]) == "巴黎");
//! assert_eq!(paris.map(|found| korean.id(found.pair[1])), Some("파리"));
//! # Ok::<(), ieum::Error>(())
//! ```

#[doc(hidden)]
pub mod command;
pub mod demo;
pub mod link;

/// Alignment by trained embeddings: GAT+TransH and the models it is compared with.
///
/// ```
/// use ieum::embed::{Model, Settings, Training, propose};
///
/// let mut problem = ieum::demo::problem()?;
/// let [chinese, korean] = &problem.graphs;
/// problem.seeds = vec![[chinese.find("巴黎").unwrap(), korean.find("파리").unwrap()]];
///
/// let settings = Settings { epochs: 5, ..Settings::new(Model::GatTransH) };
/// let trained = Training::new(settings).run(&problem, &())?;
/// let alignment = propose(&problem, &trained.embeddings)?;
/// assert!(alignment.candidates().items().len() > problem.seeds.len());
/// # Ok::<(), ieum::Error>(())
/// ```
pub mod embed {
    pub use ieum_jobs::embed::*;
}

/// Finding the names in documents, with no knowledge base.
///
/// ```
/// use ieum::link::Document;
/// use ieum::names::{Finder, mark};
///
/// let finder = Finder::builtin();
/// let document = mark(&finder, Document::plain("他去年在上海工作。"), None)?;
/// let found = &document.mentions[0];
/// assert_eq!((&*found.text, found.kind), ("上海", "place"));
/// # Ok::<(), ieum::Error>(())
/// ```
pub mod names {
    pub use ieum_jobs::names::*;
}

#[doc(inline)]
pub use ieum_jobs::{
    Device, Encoding, Error, Frame, GraphFiles, GraphSummary, Progress, ReadOptions, Result, Sheet,
    Source, TableFormat, align, check_outputs, counted, dedupe, merge, wiki, write_file,
};
#[doc(inline)]
pub use ieum_serve as serve;

/// Keeps candle from starting a thread pool of its own, unless the environment asks for one. Its
/// workers spin while they wait, and so take the cores from Ieum's.
///
/// # Safety
///
/// It sets an environment variable, so no other thread may be running yet.
#[expect(unsafe_code)]
pub unsafe fn use_one_thread_pool() {
    const VARIABLE: &str = "CANDLE_NUM_THREADS";
    if std::env::var_os(VARIABLE).is_none() {
        // SAFETY: the caller vouches that this is the only thread.
        unsafe { std::env::set_var(VARIABLE, "1") };
    }
}
