//! What does a whole document mention? Windows in, links that do not overlap out.

mod finding;
mod homonyms;
mod repeats;
mod selection;

use std::ops::Range;
use std::sync::Arc;

use ieum_graph::sigmoid;
use ieum_names::train::USUAL_THRESHOLD;
use ieum_names::{Finder, TunedEncoder};
use ieum_store::kb::KnowledgeBase;
use ieum_text::Kind;
use ieum_text::korean::Normalised;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use self::finding::add_types;
use crate::evidence::{FeatureExtractor, Mark, Role, Task};
use crate::model::{Batch, Network};
use crate::names::{Dictionary, Mask};
use crate::text::{Window, windows};
use crate::{Error, Mode, Result, Settings};

/// A mention and what it means.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    /// Code points of the text.
    pub span: Range<usize>,
    /// `person`, `place`, `organisation`, `other`, or a type of the user's.
    pub kind: String,
    /// The chance that the span is a mention; one for a given span.
    pub mention_probability: f32,
    /// The chance that it mentions something that the knowledge base lacks.
    pub nil_probability: f32,
    /// Entities with their chances, the likeliest first.
    pub candidates: Vec<(u32, f32)>,
}

impl Link {
    fn certain(span: Range<usize>, entity: Option<u32>) -> Self {
        let candidates = Vec::from_iter(entity.map(|entity| (entity, 1.0)));
        Self {
            span,
            kind: String::new(),
            mention_probability: 1.0,
            nil_probability: entity.is_none().into(),
            candidates,
        }
    }

    /// The entity's number in [`Linker::knowledge_base`], or `None` for NIL.
    pub fn entity(&self) -> Option<u32> {
        let best = self.candidates.first().filter(|(_, chance)| *chance > self.nil_probability);
        best.map(|&(entity, _)| entity)
    }

    /// The chance that the span is a mention and that [`entity`](Self::entity) is right.
    pub fn confidence(&self) -> f32 {
        self.mention_probability * self.chance_of_answer()
    }

    /// The chance that [`entity`](Self::entity) is right, if the span is a mention.
    fn chance_of_answer(&self) -> f32 {
        self.candidates.first().map_or(0.0, |&(_, chance)| chance).max(self.nil_probability)
    }

    fn claim(&self) -> (&Range<usize>, f32) {
        (&self.span, self.mention_probability)
    }

    /// Multiplies the odds of NIL.
    pub(crate) fn weigh_nil(&mut self, factor: f32) {
        let total = 1.0 + (factor - 1.0) * self.nil_probability;
        self.nil_probability *= factor / total;
        self.candidates.iter_mut().for_each(|(_, chance)| *chance /= total);
    }
}

/// The numbers that are chosen on the dev files.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Calibration {
    /// Multiplies the odds of NIL.
    pub(crate) nil_factor: f32,
    /// The least chance of being a mention with which a span is reported.
    pub(crate) threshold: f32,
}

impl Calibration {
    /// Before any dev file has been seen.
    pub(crate) fn untuned(mode: Mode, dictionary: &Dictionary) -> Self {
        match mode {
            // Training withholds entities, and so shows more NILs than text has, above all beside an
            // encyclopaedia, which lacks few of the namesakes that are written about.
            Mode::Names => Self {
                nil_factor: 0.25 * (1.0 + dictionary.deliberateness),
                threshold: USUAL_THRESHOLD,
            },
            _ => Self { nil_factor: 1.0, threshold: 0.5 },
        }
    }
}

/// A trained model with its knowledge base. Share it between threads.
pub struct Linker {
    pub(crate) extractor: FeatureExtractor,
    pub(crate) network: Network,
    pub(crate) finder: Finder,
    pub(crate) settings: Settings,
    pub(crate) calibration: Calibration,
}

impl Linker {
    /// The entities that links refer to.
    pub fn knowledge_base(&self) -> &KnowledgeBase {
        &self.extractor.dictionary.kb
    }

    /// How it was trained.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Replaces the threshold that training chose: a span is reported if its chance of being a
    /// mention is above this one.
    pub fn set_threshold(&mut self, threshold: f32) {
        self.calibration.threshold = threshold;
    }

    /// What finds its names.
    pub fn finder(&self) -> &Finder {
        &self.finder
    }

    /// The type that an entity states, or else that its description shows.
    pub fn kind_of(&self, entity: u32) -> Result<Option<&str>> {
        Ok(match self.knowledge_base().entity(entity).kind {
            "" => self.extractor.glance_at(entity)?.kind.map(Kind::name),
            stated => Some(Kind::spelt(stated)),
        })
    }

    /// Finds names with a tuned encoder, in place of the small network.
    pub fn set_finder(&mut self, encoder: Arc<TunedEncoder>) {
        self.finder = self.finder.clone().with_encoder(encoder);
    }

    /// Finds the mentions of a text of any length and links them. They are in order and apart.
    pub fn link(&self, text: &str) -> Result<Vec<Link>> {
        let windows = windows(text);
        let (mut links, marks): (Vec<Link>, Vec<Mark>);
        if self.settings.mode == Mode::Names {
            let found = self.find(text)?.into_iter().map(|it| (it.mark, it.probability));
            let probabilities: Vec<f32>;
            (marks, probabilities) = found.unzip();
            links = self.link_marks(&windows, &marks)?;
            links
                .iter_mut()
                .zip(probabilities)
                .for_each(|(link, it)| link.mention_probability = it);
        } else {
            links =
                selection::select(self.spot(&windows, self.calibration.threshold)?, Link::claim);
            let spans = Vec::from_iter(links.iter().map(|link| Mark::untyped(link.span.clone())));
            if self.settings.mode == Mode::Pipeline {
                for (link, again) in links.iter_mut().zip(self.link_marks(&windows, &spans)?) {
                    *link = Link { mention_probability: link.mention_probability, ..again };
                }
            }
            marks = add_types(&self.finder, text, spans)?;
        }
        self.name_types(&mut links, &marks)?;
        self.with_repeats(&windows, links)
    }

    /// Links exactly these code points of the text, and answers in the same order.
    pub fn link_spans(&self, text: &str, spans: &[Range<usize>]) -> Result<Vec<Link>> {
        self.link_typed_spans(text, &Vec::from_iter(spans.iter().map(|span| (span.clone(), None))))
    }

    /// The same for spans that may come with a type, which counts as evidence and is kept.
    pub fn link_typed_spans(
        &self,
        text: &str,
        spans: &[(Range<usize>, Option<&str>)],
    ) -> Result<Vec<Link>> {
        let windows = windows(text);
        let length = windows.last().map_or(0, |last| last.core.end);
        if let Some((span, _)) = spans.iter().find(|(span, _)| span.is_empty() || span.end > length)
        {
            return Err(Error::Span { span: span.clone(), length });
        }
        let mark = |(span, kind): &(Range<usize>, Option<&str>)| match kind {
            Some(kind) => Mark::stated(span.clone(), kind),
            None => Mark::untyped(span.clone()),
        };
        let mut marks = Vec::from_iter(spans.iter().map(mark));
        marks.sort_by_key(|mark| edges(&mark.span));
        let marks = add_types(&self.finder, text, marks)?;
        let mut links = self.link_marks(&windows, &marks)?;
        self.name_types(&mut links, &marks)?;
        let answer = |(span, kind): &(Range<usize>, Option<&str>)| {
            let link = &links[marks.partition_point(|other| edges(&other.span) < edges(span))];
            Link { kind: kind.unwrap_or(&link.kind).into(), ..link.clone() }
        };
        Ok(spans.iter().map(answer).collect())
    }

    /// Gives each link the type that its entity states or its description shows, or else the finder's.
    fn name_types(&self, links: &mut [Link], marks: &[Mark]) -> Result<()> {
        /// The least chance at which the finder's type counts, for NIL and against a description.
        const FAINTEST: f32 = 0.1;
        const FIRM: f32 = 0.5;
        for (link, mark) in links.iter_mut().zip(marks) {
            let entity = link
                .entity()
                .map(|entity| self.knowledge_base().entity(entity))
                .unwrap_or_default();
            let kind = link.entity().map(|entity| self.kind_of(entity)).transpose()?.flatten();
            let least = if entity.description.is_empty() { FAINTEST } else { FIRM };
            link.kind = match kind {
                Some(stated) if !entity.kind.is_empty() => stated,
                // A type that the corpus has taught says more than a description.
                _ if mark.chance >= FIRM && Kind::named(&mark.kind).is_none() => &mark.kind,
                Some(described) => described,
                None if mark.chance >= least => &mark.kind,
                None => Kind::OTHER,
            }
            .into();
        }
        Ok(())
    }

    /// The baseline that reads no context: each span's most frequent entity, or NIL if it has none.
    pub fn most_frequent(&self, text: &str, spans: &[Range<usize>]) -> Vec<Link> {
        let text = Normalised::new(text);
        let answer = |span: &Range<usize>| {
            let given = &text.chars()[text.covering(span.clone())];
            let name = self.extractor.dictionary.look_up_given(given, &Mask::default());
            Link::certain(span.clone(), self.extractor.most_frequent(&name))
        };
        spans.iter().map(answer).collect()
    }

    /// The spots that are likelier than `threshold` to be mentions, overlapping or not.
    pub(crate) fn spot(&self, windows: &[Window], threshold: f32) -> Result<Vec<Link>> {
        in_parallel(windows, |window| {
            let mut links = self.score(window, Task::Spot)?;
            links.retain(|link| link.mention_probability > threshold);
            Ok(links)
        })
    }

    /// Links `marks`, which are in order.
    pub(crate) fn link_marks(&self, windows: &[Window], marks: &[Mark]) -> Result<Vec<Link>> {
        in_parallel(windows, |window| {
            let own = window.own(marks, |mark| mark.span.start);
            let links =
                if own.is_empty() { Vec::new() } else { self.score(window, Task::Given(own))? };
            let mut links = links.into_iter().peekable();
            // A span of invisible characters leaves nothing to read.
            let answer = |Mark { span, .. }: &Mark| {
                let link = links.next_if(|link| link.span == *span);
                link.unwrap_or_else(|| Link::certain(span.clone(), None))
            };
            Ok(own.iter().map(answer).collect())
        })
    }

    /// A window is a batch by itself, so that no rounding depends on what is linked beside it.
    fn score(&self, window: &Window, task: Task) -> Result<Vec<Link>> {
        let reading = [self.extractor.read(window, task, &Mask::default())?];
        if reading[0].iter().all(|span| span.role == Role::Context) {
            return Ok(Vec::new());
        }
        let batch = Batch::new(&reading, self.network.device())?;
        let (alone, together) = self.network.forward(&batch)?;
        let scores = together.unwrap_or(alone);
        let (chances, mentions) = (scores.choices.to_vec1::<f32>()?, scores.mentions.to_vec1()?);
        let answered =
            batch.spans.iter().enumerate().filter(|(_, span)| span.role != Role::Context);
        let links = answered.map(|(number, span)| {
            let chances = &chances[batch.choices_of(number)];
            let entities = span.choices.iter().filter_map(|choice| choice.entity());
            let mut link = Link {
                span: span.source.clone(),
                kind: String::new(),
                mention_probability: if span.role == Role::Given {
                    1.0
                } else {
                    sigmoid(mentions[number])
                },
                nil_probability: chances[0],
                candidates: entities.zip(chances[1..].iter().copied()).collect(),
            };
            link.candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
            link.weigh_nil(self.calibration.nil_factor);
            if self.settings.mode == Mode::Names {
                self.doubt_homonym(window, span, &mut link);
            }
            link
        });
        Ok(links.collect())
    }

    /// What [`link`](Self::link) would give in one pass at a higher threshold than `spots` were cut at.
    pub(crate) fn decide(
        &self,
        windows: &[Window],
        spots: &[Link],
        threshold: f32,
    ) -> Result<Vec<Link>> {
        let likely = spots.iter().filter(|spot| spot.mention_probability > threshold);
        self.with_repeats(windows, selection::select(likely.cloned().collect(), Link::claim))
    }
}

fn edges(span: &Range<usize>) -> (usize, usize) {
    (span.start, span.end)
}

/// Joins the results for the pieces of a text in order, on all cores if there are several.
fn in_parallel<Piece: Sync, T: Send>(
    pieces: &[Piece],
    work: impl Fn(&Piece) -> Result<Vec<T>> + Sync,
) -> Result<Vec<T>> {
    if let [only] = pieces {
        return work(only);
    }
    let parts: Vec<_> = pieces.par_iter().map(&work).collect::<Result<_>>()?;
    Ok(parts.into_iter().flatten().collect())
}
