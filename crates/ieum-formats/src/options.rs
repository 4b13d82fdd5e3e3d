//! What a user can say about how a file is to be read.

use crate::{Encoding, Frame};

/// How to read a file, where its own contents are not to decide.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// A table in memory to read in place of the file, whose path then only names it in messages.
    pub frame: Option<Frame>,
    /// The encoding of a text file.
    pub encoding: Encoding,
    /// The column of ids, which makes a table one of records. An empty name numbers the rows.
    pub id: Option<String>,
    /// The columns of labels, in place of those that the header suggests.
    pub labels: Vec<String>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// Keep only text in these languages, and text with no language. `zh` covers `zh-Hant`.
    pub languages: Vec<String>,
    /// Keep only the entities of these classes.
    pub classes: Vec<String>,
    /// Keep what it takes to write the file out again: labels as attributes too, under their
    /// columns or predicates, and the [further columns of edges](crate::EdgeDetails).
    pub is_verbatim: bool,
    /// Count the lines that cannot be read, and go on.
    pub skip_bad_lines: bool,
    /// How the flags that set these begin, such as `--left-`, so that an error can name the one
    /// to use. `None` where the user has no such flags.
    pub flag_prefix: Option<&'static str>,
}

impl From<Encoding> for ReadOptions {
    fn from(encoding: Encoding) -> Self {
        Self { encoding, ..Self::default() }
    }
}

impl ReadOptions {
    /// The flag that sets an option, such as `--left-id` for `id`, if the user has one.
    pub(crate) fn flag(&self, option: &str) -> Option<String> {
        self.flag_prefix.map(|prefix| format!("{prefix}{option}"))
    }

    /// Whether text with this language tag is kept. Wikidata's `mul` stands for every language.
    pub(crate) fn keeps_language(&self, tag: &str) -> bool {
        self.languages.is_empty() || matches!(tag, "" | "mul") || self.language_rank(tag).is_some()
    }

    /// Which of the chosen languages covers a tag, by the basic filtering of RFC 4647.
    pub(crate) fn language_rank(&self, tag: &str) -> Option<usize> {
        self.languages.iter().position(|range| {
            tag.split_at_checked(range.len()).is_some_and(|(start, rest)| {
                start.eq_ignore_ascii_case(range) && (rest.is_empty() || rest.starts_with('-'))
            })
        })
    }
}
