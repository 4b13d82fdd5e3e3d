//! A linker that takes and gives documents in the shape of the files.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ieum_formats::link::{Candidate, Document, LinkedDocument, LinkedMention};
use ieum_formats::{Encoding, IdPair, read_pairs};
use ieum_link::Link;
use ieum_names::TunedEncoder;
use ieum_store::store_revision;
use rayon::prelude::*;

use super::same_as::SameAs;
use crate::{Device, Error, Result};

/// What to answer for a document.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Link exactly the spans that the document gives, and look for no others.
    pub spans: bool,
    /// List so many of each mention's likeliest entities.
    pub top: Option<NonZeroUsize>,
}

/// A model with its knowledge base. It is `Send + Sync`, and its answers depend on nothing but
/// the document.
pub struct Linker {
    model: ieum_link::Linker,
    same_as: SameAs,
    origin: Option<Origin>,
    choices: Choices,
}

/// Where a linker was opened from, and what the folder then held.
struct Origin {
    folder: PathBuf,
    device: Device,
    revision: Option<u32>,
}

/// What has been set since a linker was opened.
#[derive(Clone, Default)]
struct Choices {
    matches: Arc<[IdPair]>,
    threshold: Option<f32>,
    encoder: Option<Arc<TunedEncoder>>,
}

impl From<ieum_link::Linker> for Linker {
    fn from(model: ieum_link::Linker) -> Self {
        Self { model, same_as: SameAs::default(), origin: None, choices: Choices::default() }
    }
}

impl Linker {
    /// Opens a folder that [`train`](super::train) wrote.
    pub fn open(folder: &Path, device: Device) -> Result<Self> {
        // Read first, so that a change during the opening is seen later.
        let origin =
            Some(Origin { folder: folder.into(), device, revision: store_revision(folder) });
        Ok(Self { origin, ..ieum_link::Linker::open(folder, &device.open()?)?.into() })
    }

    /// The linker that its folder holds now, with the same choices, if that has changed.
    pub fn reopened(&self) -> Result<Option<Self>> {
        let has_changed = |origin: &&Origin| store_revision(&origin.folder) != origin.revision;
        let Some(origin) = self.origin.as_ref().filter(has_changed) else { return Ok(None) };
        let mut linker = Self::open(&origin.folder, origin.device)?;
        let Choices { matches, threshold, encoder } = self.choices.clone();
        linker.set_same_as(matches);
        threshold.into_iter().for_each(|threshold| linker.set_threshold(threshold));
        encoder.into_iter().for_each(|encoder| linker.set_finder(encoder));
        Ok(Some(linker))
    }

    /// Gives each entity its counterpart from the accepted rows of a file of matches, and says how
    /// many have one. The linker's entities may be on either side of the file.
    pub fn read_same_as(&mut self, matches: &Path, encoding: Encoding) -> Result<usize> {
        let mut rows = read_pairs(matches, encoding)?;
        rows.retain(IdPair::is_accepted);
        let problem = if rows.is_empty() {
            "none of its rows is an accepted match"
        } else {
            "none of its ids is an entity of the linker"
        };
        self.set_same_as(rows.into());
        Some(self.same_as.len())
            .filter(|&it| it > 0)
            .ok_or_else(|| Error::unusable(matches, problem))
    }

    /// The model and its knowledge base, which deal in entities' numbers.
    pub fn model(&self) -> &ieum_link::Linker {
        &self.model
    }

    /// Gives each entity its counterpart from these pairs.
    pub fn set_same_as(&mut self, matches: Arc<[IdPair]>) {
        self.same_as = SameAs::new(self.model.knowledge_base(), &matches);
        self.choices.matches = matches;
    }

    /// Reports the spans whose chance of being a mention is above this, whatever training chose.
    pub fn set_threshold(&mut self, threshold: f32) {
        self.choices.threshold = Some(threshold);
        self.model.set_threshold(threshold);
    }

    /// Finds names with what [`open_finder`](crate::names::open_finder) gave.
    pub fn set_finder(&mut self, encoder: impl Into<Arc<TunedEncoder>>) {
        self.model.set_finder(self.choices.encoder.insert(encoder.into()).clone());
    }

    /// The number of entities.
    pub fn entity_count(&self) -> usize {
        let kb = self.model.knowledge_base();
        kb.entity_count() as usize - kb.removed_count()
    }

    /// Links one document, on all cores if it is long.
    pub fn link(&self, document: Document, options: Options) -> Result<LinkedDocument> {
        let Document { id, text, complete, mentions, other_fields } = document;
        let links = if options.spans {
            let spans: Vec<_> =
                mentions.iter().map(|it| (it.span.clone(), it.kind.as_deref())).collect();
            self.model.link_typed_spans(&text, &spans)?
        } else {
            self.model.link(&text)?
        };
        let slices = slices(&text, &links);
        let mentions = links.into_iter().zip(slices);
        let mentions = mentions.map(|(link, slice)| self.describe(&link, slice, options)).collect();
        let complete = (options.spans && !complete).then_some(false);
        Ok(LinkedDocument { id, text, complete, mentions, other_fields })
    }

    /// Links documents on all cores, and answers in their order.
    pub fn link_all(
        &self,
        documents: Vec<Document>,
        options: Options,
    ) -> Result<Vec<LinkedDocument>> {
        documents.into_par_iter().map(|document| self.link(document, options)).collect()
    }

    /// The start of an entity's description, if it has one.
    pub fn description(&self, id: &str) -> Option<String> {
        const LONGEST: usize = 200;
        let kb = self.model.knowledge_base();
        let description = kb.entity(kb.find(id)?).description;
        (!description.is_empty()).then(|| description.chars().take(LONGEST).collect())
    }

    fn describe(&self, link: &Link, text: &str, options: Options) -> LinkedMention {
        let kb = self.model.knowledge_base();
        let entity = link.entity().map(|number| kb.entity(number));
        let known = |field: Option<&str>| field.filter(|text| !text.is_empty()).map(String::from);
        let candidate = |&(number, chance): &(u32, f32)| {
            let entity = kb.entity(number);
            let title = entity.name().into();
            Candidate {
                entity: entity.id.into(),
                title,
                confidence: rounded(chance),
                description: None,
            }
        };
        LinkedMention {
            start: link.span.start,
            end: link.span.end,
            text: text.into(),
            kind: link.kind.clone(),
            entity: entity.as_ref().map(|entity| entity.id.into()),
            confidence: rounded(link.confidence()),
            mention_probability: rounded(link.mention_probability),
            nil_probability: rounded(link.nil_probability),
            title: entity.as_ref().map(|entity| entity.name().into()),
            url: known(entity.as_ref().map(|entity| entity.url)),
            wikidata: known(entity.as_ref().map(|entity| entity.wikidata)),
            same_as: known(link.entity().and_then(|number| self.same_as.get(number))),
            candidates: (options.top)
                .map(|top| link.candidates.iter().take(top.get()).map(candidate).collect()),
        }
    }
}

/// Further digits are noise, and differ from one processor to the next.
fn rounded(chance: f32) -> f32 {
    (chance * 1e4).round() / 1e4
}

/// The text of each link, in one pass over the text whatever their order.
fn slices<'a>(text: &'a str, links: &[Link]) -> Vec<&'a str> {
    let mut edges: Vec<_> = links.iter().flat_map(|it| [it.span.start, it.span.end]).collect();
    edges.sort_unstable();
    edges.dedup();
    let (mut starts, mut passed) = (text.char_indices().map(|(byte, _)| byte), 0);
    let advance = |&edge: &usize| {
        let skipped = edge - std::mem::replace(&mut passed, edge + 1);
        starts.nth(skipped).unwrap_or(text.len())
    };
    let bytes: Vec<usize> = edges.iter().map(advance).collect();
    let byte = |edge: usize| bytes[edges.partition_point(|&other| other < edge)];
    links.iter().map(|link| &text[byte(link.span.start)..byte(link.span.end)]).collect()
}
