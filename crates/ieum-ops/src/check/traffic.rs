//! What a piece of work would ask of a GPU, counted on any device.

use std::cell::Cell;

/// A GPU waits some microseconds for each of these, whatever its size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// Launches of this crate's kernels.
    pub launches: usize,
    /// Lists of row numbers that they had copied from the host.
    pub uploads: usize,
}

thread_local! {
    static SO_FAR: Cell<Traffic> = const { Cell::new(Traffic { launches: 0, uploads: 0 }) };
}

impl Traffic {
    /// What `work` gives, and what it asks for on this thread.
    pub fn of<T>(work: impl FnOnce() -> T) -> (T, Self) {
        SO_FAR.take();
        (work(), SO_FAR.get())
    }

    pub(crate) fn add_launch(uploads: usize) {
        SO_FAR.with(|it| {
            it.update(|it| Self { launches: it.launches + 1, uploads: it.uploads + uploads });
        });
    }
}
