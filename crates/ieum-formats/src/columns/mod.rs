//! What a table is and what its columns mean: the one place that decides, for every job and format.
//!
//! It sees a header and a sample of rows, and knows nothing of files. Where it cannot tell, it
//! answers with a [`Doubt`] and does not guess.

mod contents;
pub(crate) mod entities;
pub(crate) mod graph;
mod header;
pub(crate) mod lists;
mod names;
pub(crate) mod pairs;
pub(crate) mod records;

pub(crate) use self::header::{find_header, is_named_header};
pub(crate) use self::names::{Column, word_of};
use crate::cells::Cells;
use crate::reading::listed;

/// Why the meaning of a table cannot be told, and what the user can do about it.
pub(crate) type Doubt = String;

/// What a table is wanted for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Purpose {
    /// Edges or records, whichever it holds.
    Graph,
    /// More attributes, for ids that are known from elsewhere.
    Records,
    Labels,
    Ids,
    Pairs,
    Clusters,
    /// A linker's entities.
    Entities,
}

impl Purpose {
    /// The least and the most cells in a row of a table with no header.
    pub(crate) fn widths(self) -> (usize, usize) {
        match self {
            Self::Graph => (3, 3),
            Self::Records | Self::Labels | Self::Clusters | Self::Entities => (2, 2),
            Self::Ids => (1, 1),
            Self::Pairs => (2, 3),
        }
    }
}

/// The start of a table.
#[derive(Debug, Default)]
pub(crate) struct Sample {
    /// Empty where the table has no header.
    pub header: Vec<Column>,
    /// The first rows below the header, none of them blank.
    pub rows: Vec<Cells>,
}

impl Sample {
    /// The first column that passes a test.
    fn find(&self, test: impl Fn(&Column) -> bool) -> Option<usize> {
        self.header.iter().position(test)
    }

    /// The column that a user named: as it is written, or else without case and punctuation.
    fn named(&self, name: &str) -> Result<usize, Doubt> {
        let found = self.find(|column| column.written == name);
        found.or_else(|| self.find(|column| column.answers_to(name))).ok_or_else(|| {
            match self.header.len() {
                0 => format!("no header row has a column `{name}`"),
                _ => format!("there is no column `{name}`, only {}", self.listed(0..)),
            }
        })
    }

    /// A column's name for a message. One that has none goes by its place.
    pub(crate) fn name(&self, at: usize) -> String {
        let written = self.header.get(at).map(|column| column.written.clone());
        written.filter(|name| !name.is_empty()).unwrap_or_else(|| format!("column {}", at + 1))
    }

    fn listed(&self, columns: impl IntoIterator<Item = usize>) -> String {
        listed(columns.into_iter().take_while(|&at| at < self.header.len()).map(|at| self.name(at)))
    }

    /// The names of all columns but these.
    pub(crate) fn names_besides(&self, used: &[usize]) -> Vec<String> {
        let mut is_used = vec![false; self.header.len()];
        used.iter().filter(|&&at| at < self.header.len()).for_each(|&at| is_used[at] = true);
        (0..self.header.len()).filter(|&at| !is_used[at]).map(|at| self.name(at)).collect()
    }
}
