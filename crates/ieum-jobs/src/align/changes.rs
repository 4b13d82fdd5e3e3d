//! How an alignment differs from an earlier one.

use std::collections::HashMap;
use std::fmt;

use super::{Alignment, Pair, Problem};

/// The matches that are not as they were, by their left entity.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    /// Matches of entities that had none.
    pub added: Vec<Pair>,
    /// Earlier matches of entities that now have none.
    pub dropped: Vec<Pair>,
    /// The earlier match and the new one of entities that have another partner.
    pub changed: Vec<[Pair; 2]>,
}

impl Changes {
    /// Compares with the problem's `previous` matches.
    pub fn of(problem: &Problem, alignment: &Alignment) -> Self {
        let mut earlier: HashMap<u32, Pair> =
            problem.previous.iter().map(|&(pair, _)| (pair[0], pair)).collect();
        let mut changes = Self::default();
        for pair in alignment.accepted().into_iter().map(|found| found.pair) {
            match earlier.remove(&pair[0]) {
                None => changes.added.push(pair),
                Some(old) if old != pair => changes.changed.push([old, pair]),
                Some(_) => {}
            }
        }
        changes.dropped = earlier.into_values().collect();
        changes.dropped.sort_unstable();
        changes
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [added, dropped, changed] = [self.added.len(), self.dropped.len(), self.changed.len()];
        write!(f, "Since the previous matches: {added} added, {dropped} dropped, {changed} changed")
    }
}
