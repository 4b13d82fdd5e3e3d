use std::path::{Path, PathBuf};

/// The result of a job.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a job failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum Error {
    #[error(transparent)]
    Format(#[from] ieum_formats::Error),
    #[error(transparent)]
    Store(#[from] ieum_store::Error),
    #[error(transparent)]
    Training(#[from] ieum_joint::Error),
    #[error(transparent)]
    Wiki(#[from] ieum_wiki::Error),
    #[error(transparent)]
    Link(#[from] ieum_link::Error),
    #[error(transparent)]
    Names(#[from] ieum_names::Error),
    #[error(transparent)]
    Tensor(#[from] candle_core::Error),
    #[error(
        "{} left and {} right records are all one thing, {example:?}, and make more than the {} pairs \
         that are written for one; use `ieum merge`, or `ieum dedupe` on each side first",
        sizes[0], sizes[1], ieum_align::Alignment::MOST_PAIRS
    )]
    Crowded { sizes: [usize; 2], example: String },
    #[error("cannot download {address}: {cause}")]
    Download { address: String, cause: ureq::Error },
    #[error("{}: {problem}", path.display())]
    Unusable { path: PathBuf, problem: String },
    #[error("{}: cannot be written: {cause}", path.display())]
    Write { path: PathBuf, cause: std::io::Error },
}

impl Error {
    pub(crate) fn unusable(path: &Path, problem: impl Into<String>) -> Self {
        Self::Unusable { path: path.into(), problem: problem.into() }
    }
}
