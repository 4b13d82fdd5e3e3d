//! How a job tells its caller what it is doing.

use std::sync::{Mutex, PoisonError};

/// Hears from a running job. `()` ignores everything.
pub trait Progress: Sync {
    /// `done` steps of a task are over. The task ends when `done` reaches a `total` above zero;
    /// a total of zero is not known.
    fn advance(&self, _task: &str, _done: usize, _total: usize) {}

    /// A line that the user should see.
    fn note(&self, _line: &str) {}
}

impl Progress for () {}

/// Keeps the notes of work that runs beside other work, so that they can be shown in order.
#[derive(Default)]
pub(crate) struct Notes(Mutex<Vec<String>>);

impl Progress for Notes {
    fn note(&self, line: &str) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(line.into());
    }
}

impl Notes {
    pub(crate) fn pass_on(self, progress: &dyn Progress) {
        let lines = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        lines.iter().for_each(|line| progress.note(line));
    }
}

/// A count with its noun, which is given in the plural: `1 entity`, `42,740 entities`.
pub fn counted(count: usize, plural: &str) -> String {
    if count == 1 {
        let singular = match (plural.strip_suffix("ies"), plural.strip_suffix("ches")) {
            (Some(stem), _) => format!("{stem}y"),
            (_, Some(stem)) => format!("{stem}ch"),
            _ => plural.strip_suffix('s').unwrap_or(plural).into(),
        };
        return format!("1 {singular}");
    }
    format!("{} {plural}", indicatif::HumanCount(count as u64))
}
