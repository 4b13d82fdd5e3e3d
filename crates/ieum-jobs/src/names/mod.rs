//! Finding the names in documents, with no knowledge base.

mod tuning;

use std::io::Write;
use std::path::Path;

use ieum_formats::link::{Document, Documents};
pub use ieum_names::{Finder, Language, TunedEncoder};
use serde::Serialize;
use serde_json::{Map, Value};

pub use self::tuning::{FinderTraining, open_finder};
use crate::stream::Stream;
use crate::{Progress, Result};

/// A document with its names marked.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MarkedDocument<'a> {
    /// The id as given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Value>,
    /// The text as given.
    pub text: String,
    /// The names, in the order of the text.
    pub mentions: Vec<Mention<'a>>,
    /// The user's own fields.
    #[serde(flatten)]
    pub other_fields: Map<String, Value>,
}

/// A name in a document.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mention<'a> {
    /// Its first code point.
    pub start: usize,
    /// The code point after its last.
    pub end: usize,
    /// The text between the two.
    pub text: String,
    /// Its type, such as `person`.
    #[serde(rename = "type")]
    pub kind: &'a str,
    /// The chance that both the span and the type are right.
    pub confidence: f32,
}

/// Replaces a document's mentions by the names that `finder` finds in it.
pub fn mark(
    finder: &Finder,
    document: Document,
    language: Option<Language>,
) -> Result<MarkedDocument<'_>> {
    let Document { id, text, other_fields, .. } = document;
    let (mut rest, mut passed, mut mentions) = (text.chars(), 0, Vec::new());
    for ieum_names::Name { span, kind, confidence } in finder.find(&text, language)? {
        let text = rest.by_ref().skip(span.start - passed).take(span.len()).collect();
        let confidence = (confidence * 1e4).round() / 1e4;
        mentions.push(Mention { start: span.start, end: span.end, text, kind, confidence });
        passed = span.end;
    }
    Ok(MarkedDocument { id, text, mentions, other_fields })
}

/// What a stream held.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    /// Documents.
    pub documents: usize,
    /// Names found.
    pub names: usize,
}

/// Writes a line of JSON for each document, in order, to an output and the name that errors call
/// it. Documents before a bad line are answered first.
pub fn mark_stream(
    finder: &Finder,
    documents: Documents,
    language: Option<Language>,
    out: (&Path, &mut dyn Write),
    progress: &dyn Progress,
) -> Result<Totals> {
    let mut totals = Totals::default();
    let count = |document: &MarkedDocument| {
        totals.documents += 1;
        totals.names += document.mentions.len();
    };
    let stream = Stream { documents, needs_spans: false, task: "Finding names", progress };
    stream.answer(|document| mark(finder, document, language), count, out)?;
    Ok(totals)
}
