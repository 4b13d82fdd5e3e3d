//! Judging linked documents against gold ones.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::path::Path;

pub use ieum_eval::Rates;
use ieum_eval::Retrieval;
use ieum_eval::links::{LinkScores, Mention};
use ieum_formats::{Encoding, link};
use ieum_store::canonical_id;
use serde::{Deserialize, Serialize};

use super::inputs::{label, labelled_documents};
use crate::{Error, Result, counted};

/// The least confidence of an answer that a user would take unchecked.
const SURE: f64 = 0.9;

/// The figures of a set of linked documents.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    /// The gold mentions that have an entity or NIL.
    pub labelled_mentions: usize,
    /// The share of those with the right answer.
    pub accuracy: f64,
    /// Exact spans.
    pub mentions: Rates,
    /// Exact spans with the right entity.
    pub links: Rates,
    /// Exact spans with the right answer, NIL being one, leaving out those of the type `other`.
    pub names: Rates,
    /// The same for the answers with a confidence of 0.9 or more, if any has.
    pub sure: Option<Rates>,
    /// NIL answers.
    pub nil: Rates,
    /// The share of gold entities among the candidates, if those are listed.
    pub candidate_recall: Option<f64>,
}

impl From<LinkScores> for Figures {
    fn from(scores: LinkScores) -> Self {
        Self {
            labelled_mentions: scores.answers.expected,
            accuracy: scores.accuracy(),
            mentions: rates(scores.mentions),
            links: rates(scores.links),
            names: rates(scores.names),
            sure: None,
            nil: rates(scores.nil),
            candidate_recall: scores.candidate_recall(),
        }
    }
}

fn rates(of: Retrieval) -> Rates {
    Rates { precision: of.precision(), recall: of.recall(), f1: of.f1() }
}

/// Judges what `ieum link` wrote. Documents are paired by their text, so their order is free.
/// `encoding` is that of `gold`.
pub fn evaluate_files(found: &Path, gold: &Path, encoding: Encoding) -> Result<Figures> {
    let mut answers: HashMap<String, VecDeque<_>> = HashMap::new();
    for document in labelled_documents(found, Encoding::default())? {
        let document = document?;
        answers.entry(document.text).or_default().push_back(document.mentions);
    }
    let mut documents = labelled_documents(gold, encoding)?;
    let [mut scores, mut sure] = [LinkScores::default(); 2];
    while let Some(document) = documents.next().transpose()? {
        let Some(answer) = answers.get_mut(&document.text).and_then(VecDeque::pop_front) else {
            let problem = format!("{} has no document with this text", found.display());
            return Err(documents.input().error(problem).into());
        };
        let right = canonical(document.mentions);
        let surest = answer.iter().filter(|it| it.confidence >= Some(SURE)).cloned().collect();
        sure.add(&canonical(surest), &right, document.complete);
        scores.add(&canonical(answer), &right, document.complete);
    }
    if scores.mentions.expected == 0 {
        return Err(Error::unusable(gold, "marks no mentions"));
    }
    Ok(Figures { sure: (sure.names.found > 0).then(|| rates(sure.names)), ..scores.into() })
}

fn canonical(mentions: Vec<link::Mention>) -> Vec<Mention<String>> {
    let id = |id: String| canonical_id(&id).into_owned();
    let convert = |link::Mention { span, entity, kind, candidates, .. }| Mention {
        span,
        kind,
        label: label(entity.map(|entity| entity.map(id))),
        candidates: candidates.map(|ids| ids.into_iter().map(id).collect()),
    };
    mentions.into_iter().map(convert).collect()
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let labelled = counted(self.labelled_mentions, "labelled mentions");
        writeln!(f, "accuracy {:.4} on {labelled}\n", self.accuracy)?;
        writeln!(f, "          precision  recall      F1")?;
        let rows = [
            ("mentions", self.mentions),
            ("links", self.links),
            ("names", self.names),
            ("NIL", self.nil),
        ];
        let sure = self.sure.map(|rates| ("sure", rates));
        for (name, Rates { precision, recall, f1 }) in rows.into_iter().chain(sure) {
            writeln!(f, "{name:8}     {precision:.4}  {recall:.4}  {f1:.4}")?;
        }
        match self.candidate_recall {
            Some(recall) => write!(f, "\ncandidate recall {recall:.4}"),
            None => {
                write!(f, "\ncandidate recall is not known: link with --top to list candidates")
            }
        }
    }
}
