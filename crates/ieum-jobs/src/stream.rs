//! Answering a stream of documents on every core, in bounded memory.

use std::io::{self, Write};
use std::path::Path;

use ieum_formats::link::{Document, DocumentFormat, Documents};
use rayon::prelude::*;
use serde::Serialize;

use crate::{Error, Progress, Result};

/// A batch ends at so many documents or bytes, or when the next line has yet to arrive.
const BATCH_DOCUMENTS: usize = 4096;
const BATCH_BYTES: usize = 1 << 20;

pub(crate) struct Stream<'a> {
    pub(crate) documents: Documents,
    /// Whether plain text, which marks no spans, is an error.
    pub(crate) needs_spans: bool,
    pub(crate) task: &'a str,
    pub(crate) progress: &'a dyn Progress,
}

impl Stream<'_> {
    /// Shows `count` each document's answer and writes it as a line of JSON, in order.
    pub(crate) fn answer<Answer: Serialize + Send>(
        mut self,
        answer: impl Fn(Document) -> Result<Answer> + Sync,
        mut count: impl FnMut(&Answer),
        (name, out): (&Path, &mut dyn Write),
    ) -> Result<()> {
        let unwritable = |cause| Error::Write { path: name.into(), cause };
        let mut done = 0;
        loop {
            let mut batch = Vec::new();
            let has_more = self.fill(&mut batch);
            done += batch.len();
            for answer in batch.into_par_iter().map(&answer).collect::<Vec<_>>() {
                let answer = answer?;
                count(&answer);
                let written = serde_json::to_writer(&mut *out, &answer).map_err(io::Error::from);
                written.and_then(|()| out.write_all(b"\n")).map_err(unwritable)?;
            }
            out.flush().map_err(unwritable)?;
            self.progress.advance(self.task, done, 0);
            if !has_more? {
                self.progress.advance(self.task, 1, 1);
                return Ok(());
            }
        }
    }

    /// Reads a batch, and says whether the stream may hold more.
    fn fill(&mut self, batch: &mut Vec<Document>) -> Result<bool> {
        let (documents, mut bytes) = (&mut self.documents, 0);
        while let Some(document) = documents.next().transpose()? {
            if self.needs_spans && documents.format() == Some(DocumentFormat::Text) {
                let problem = "plain text has no spans; give JSON Lines with \"mentions\"";
                return Err(documents.input().error(problem).into());
            }
            batch.push(document);
            bytes += documents.line_bytes();
            let is_full = batch.len() == BATCH_DOCUMENTS || bytes >= BATCH_BYTES;
            if is_full || !documents.input().has_buffered_text() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
