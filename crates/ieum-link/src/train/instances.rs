//! A window of a training document, read as the linker will read new text, and its loss.

use candle_core::{Result as TensorResult, Tensor};
use ieum_eval::links::{Label, Mention};
use ieum_names::Finder;
use ieum_ops::seeded_rng;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Example;
use crate::evidence::{FeatureExtractor, Mark, ReadSpan, Reading, Role, Task, overlaps};
use crate::link::add_types;
use crate::model::{Batch, Network, Scores};
use crate::names::{Dictionary, Mask, Usage, usages};
use crate::text::{Window, hash, windows};
use crate::{Mode, Result};

/// The share of entities that are withheld, to show what a missing one looks like.
const WITHHELD: f32 = 0.1;
/// The share of windows that are cut down to one mention's surroundings.
const GLIMPSES: f32 = 0.25;
/// Spots far outnumber mentions, and would otherwise drown out the choice of entity.
const FINDING_WEIGHT: f64 = 0.5;

/// The share of windows whose mentions keep any type that the corpus gives them, as users' spans may.
const STATED_TYPES: f32 = 0.25;
/// For the built-in scorer, the shares of windows that are read as if there were no corpus, and of
/// those, as if the entities were a short list.
const WITHOUT_CORPUS: f32 = 0.75;
const SHORT_LISTS: f32 = 0.4;

/// A document, with what is worked out from it once for all epochs.
pub(super) struct Study<'a> {
    pub(super) example: &'a Example,
    /// What it adds to the names' counts.
    usages: Vec<(String, Usage)>,
    /// Its mentions as the finder types them.
    pub(super) marks: Vec<Mark>,
}

impl<'a> Study<'a> {
    pub(super) fn new(
        example: &'a Example,
        dictionary: &Dictionary,
        finder: Option<&Finder>,
    ) -> Result<Self> {
        let mut marks = Vec::from_iter(example.spans().into_iter().map(Mark::untyped));
        if let Some(finder) = finder {
            marks = add_types(finder, &example.text, marks)?;
        }
        Ok(Self { example, usages: usages(example, Some(dictionary)), marks })
    }
}

pub(super) struct Instance<'a> {
    window: Window<'a>,
    /// The mentions that start in the window's core.
    pub(super) mentions: &'a [Mention<u32>],
    marks: &'a [Mark],
    usages: &'a [(String, Usage)],
    /// Whether it teaches finding mentions, or else linking given ones.
    pub(super) is_spotting: bool,
}

/// What a span should be scored as, so far as is known.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Target {
    /// Its right choice, zero being NIL.
    pub(super) choice: Option<usize>,
    is_mention: Option<bool>,
}

pub(super) fn instances<'a>(corpus: &'a [Study], mode: Mode) -> Vec<Instance<'a>> {
    let mut instances = Vec::new();
    for Study { example, usages, marks } in corpus {
        for window in windows(&example.text) {
            let mentions = window.own(&example.mentions, |mention| mention.span.start);
            let marks = window.own(marks, |mark| mark.span.start);
            let instance = |is_spotting| Instance {
                window: window.clone(),
                mentions,
                marks,
                usages,
                is_spotting,
            };
            if mentions.iter().any(|mention| mention.label != Label::Unlabelled) {
                instances.push(instance(false));
            }
            // A text that marks nothing at all was most likely never labelled.
            if example.complete && mode.learns_to_find() && !example.mentions.is_empty() {
                instances.push(instance(true));
            }
        }
    }
    instances
}

impl Instance<'_> {
    /// Reads the window behind a mask that `seed` fixes. If it is `for_any_entities`, the mask also
    /// hides what only this corpus and this knowledge base can offer.
    pub(super) fn read(
        &self,
        extractor: &FeatureExtractor,
        seed: u32,
        for_any_entities: bool,
    ) -> Result<(Reading, Vec<Target>)> {
        // Where every name is marked and typed, the corpus has enough real NILs.
        let share = if self.mentions.iter().all(|it| it.kind.is_some()) {
            WITHHELD / 3.0
        } else {
            WITHHELD
        };
        let is_withheld =
            |entity: &u32| (hash(seed ^ entity, &[]) as f32) < share * u32::MAX as f32;
        let entities = self.mentions.iter().filter_map(|mention| mention.label.entity().copied());
        let entities = Vec::from_iter(entities);
        let withheld: Vec<u32> =
            entities.iter().copied().filter(|_| !self.is_spotting).filter(is_withheld).collect();
        let mut rng = seeded_rng(seed.into(), "mask");
        let hides_counts = for_any_entities && rng.random::<f32>() < WITHOUT_CORPUS;
        let short_list =
            (hides_counts && rng.random::<f32>() < SHORT_LISTS).then_some(&entities[..]);
        let mask = Mask {
            own: self.usages,
            withheld: &withheld,
            seed: Some(seed),
            hides_counts,
            short_list,
        };
        let (window, states_types) = (self.glimpse(seed), rng.random::<f32>() < STATED_TYPES);
        let mark = |(mark, mention): (&Mark, &Mention<u32>)| match &mention.kind {
            Some(kind) if states_types => Mark::stated(mark.span.clone(), kind),
            _ => mark.clone(),
        };
        let marks = window.own(self.marks, |it| it.span.start).iter();
        let spans =
            Vec::from_iter(marks.zip(window.own(self.mentions, |it| it.span.start)).map(mark));
        let task = if self.is_spotting { Task::Spot } else { Task::Given(&spans) };
        let reading = extractor.read(&window, task, &mask)?;
        let targets = reading.iter().map(|span| self.target(span, &mask)).collect();
        Ok((reading, targets))
    }

    /// The window, or now and then only the words around one mention, as users send single sentences.
    fn glimpse(&self, seed: u32) -> Window<'_> {
        let mut rng = seeded_rng(seed.into(), "glimpse");
        match self.mentions.choose(&mut rng).filter(|_| !self.is_spotting) {
            Some(mention) if rng.random::<f32>() < GLIMPSES => {
                self.window.around(&mention.span, rng.random_range(15..80))
            }
            _ => self.window.clone(),
        }
    }

    fn target(&self, span: &ReadSpan, mask: &Mask) -> Target {
        let gold = self.mentions.iter().find(|mention| overlaps(&mention.span, &span.source));
        let label = gold.filter(|gold| gold.span == span.source).map(|gold| gold.label);
        let choice = match label {
            Some(Label::Nil) => Some(0),
            Some(Label::Entity(entity)) => {
                let found = span.choices.iter().position(|choice| choice.entity() == Some(entity));
                // A wrong entity is a worse answer than none, where the right one is not on offer.
                found.or((mask.hides_counts || mask.withheld.contains(&entity)).then_some(0))
            }
            _ => None,
        };
        // Editors mark a name once, so its other places are mentions for all we know.
        let is_repeat = gold.is_none() && mask.is_own(&span.key, Usage::MARKED);
        let is_mention = (span.role == Role::Spotted && !is_repeat).then_some(label.is_some());
        Target { choice, is_mention }
    }
}

/// The losses before the graph layer and after it, summed. The first stage's chances weigh the
/// graph's messages, so they are trained too.
pub(super) fn loss(network: &Network, batch: &Batch, targets: &[Target]) -> TensorResult<Tensor> {
    let (alone, together) = network.forward(batch)?;
    let first = cross_entropy(batch, targets, &alone)?;
    together.map_or(Ok(first.clone()), |scores| cross_entropy(batch, targets, &scores))? + first
}

/// Summed over the choices and over being a mention.
fn cross_entropy(batch: &Batch, targets: &[Target], scores: &Scores) -> TensorResult<Tensor> {
    const TINY: f64 = 1e-8;
    let device = scores.choices.device();
    let mut weights = vec![0f32; batch.span_of_choice.len()];
    for (span, target) in targets.iter().enumerate() {
        if let Some(choice) = target.choice {
            weights[batch.choices_of(span).start + choice] = 1.0;
        }
    }
    let choosing = ((&scores.choices + TINY)?.log()? * Tensor::new(weights, device)?)?.sum_all()?;

    let column = |of: fn(bool) -> f32| {
        Tensor::from_iter(targets.iter().map(|target| target.is_mention.map_or(0.0, of)), device)
    };
    let signed = (&scores.mentions * column(|is_mention| if is_mention { 1.0 } else { -1.0 })?)?;
    let finding =
        ((candle_nn::ops::sigmoid(&signed)? + TINY)?.log()? * column(|_| 1.0)?)?.sum_all()?;
    (choosing + (finding * FINDING_WEIGHT)?)?.neg()
}
