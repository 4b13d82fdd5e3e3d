//! Text as tokens, for names and records alike.

mod bags;
mod corpus;
mod script;
mod tokens;

pub(crate) use bags::{BagComparer, Bags};
pub(crate) use corpus::Corpus;
use ieum_text::fold;
pub(crate) use script::{Script, ScriptCounts};
pub(crate) use tokens::{View, codes, is_syllabic, runs, spelled, token};

/// How much of a label or of a value is compared, in characters. Past it, a text is prose whose
/// words cost time and say little about identity.
const MOST_CHARACTERS: usize = 256;

/// The start of a text, folded.
pub(crate) fn folded(text: &str) -> String {
    // Cut after folding, since a decomposed text has more characters than the same text composed.
    let start = |text: &str, count| text.char_indices().nth(count).map_or(text.len(), |(at, _)| at);
    let mut folded = fold(&text[..start(text, 4 * MOST_CHARACTERS)]);
    folded.truncate(start(&folded, MOST_CHARACTERS));
    folded
}
