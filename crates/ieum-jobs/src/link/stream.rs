//! Linking a stream of documents in bounded memory.

use std::io::{self, Write};
use std::path::Path;

use ieum_formats::link::{DocumentFormat, Documents, LinkedDocument};
use ieum_formats::{Encoding, Input};

use super::{Linker, Options};
use crate::stream::Stream;
use crate::{Progress, Result};

/// The documents of a file, or of standard input if there is none or it is `-`.
pub fn open_documents(
    path: Option<&Path>,
    format: Option<DocumentFormat>,
    encoding: Encoding,
) -> Result<Documents> {
    let input = match path.filter(|&path| path != "-") {
        Some(path) => Input::open(path, encoding)?,
        None => Input::new("standard input", io::stdin(), encoding),
    };
    Ok(Documents::new(input, format.or(path.and_then(DocumentFormat::named_by))))
}

/// What a stream held.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    /// Documents.
    pub documents: usize,
    /// Mentions, found or given.
    pub mentions: usize,
    /// The mentions that are NIL.
    pub nil: usize,
}

impl Linker {
    /// Writes a line of JSON for each document, in order, to an output that errors call `name`.
    /// Documents before a bad line are answered first.
    pub fn link_stream(
        &self,
        documents: Documents,
        options: Options,
        out: (&Path, &mut dyn Write),
        progress: &dyn Progress,
    ) -> Result<Totals> {
        let mut totals = Totals::default();
        let stream = Stream { documents, needs_spans: options.spans, task: "Linking", progress };
        let count = |document: &LinkedDocument| {
            totals.documents += 1;
            totals.mentions += document.mentions.len();
            totals.nil += document.mentions.iter().filter(|it| it.entity.is_none()).count();
        };
        stream.answer(|document| self.link(document, options), count, out)?;
        Ok(totals)
    }
}
