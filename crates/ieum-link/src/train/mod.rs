//! How does a linker learn? Counting, two kinds of pre-training, then epochs checked on dev.

mod adaptation;
mod checkpoint;
mod corpus;
mod dev;
mod instances;
mod optimiser;
mod relations;
#[cfg(test)]
mod tests;
mod trainer;

use std::path::Path;

use candle_core::Device;
use ieum_eval::links::LinkScores;
use ieum_names::Finder;
use ieum_store::Segment;
use rayon::prelude::*;

use self::checkpoint::Checkpoint;
pub use self::corpus::{Corpus, Example, Sampling};
pub use self::dev::{DevScores, score};
use self::instances::Study;
use self::trainer::{Goal, Trainer};
use crate::evidence::Popularity;
use crate::folder::{Description, open_extractor};
use crate::language::Language;
use crate::model::Tensors;
use crate::names::language_of;
use crate::{Mode, Pretrained, Result, Settings, StoredLinker};

/// Fewer dev mentions than this cannot tell two models apart, so nothing is chosen on them.
const FEWEST_DEV_MENTIONS: usize = 200;

/// What training reports as it goes.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the fields are named for what they hold")]
pub enum Event {
    /// A checkpoint of the same inputs was found, with so many epochs done.
    Resumed { epochs: usize },
    /// The name finder has learned from the corpus's typed mentions.
    Adapted,
    /// So many steps of a stage are done.
    Step { stage: Stage, done: usize, total: usize },
    /// An epoch has ended.
    Epoch { number: usize, loss: f32, dev: Option<DevScores> },
    /// The weights of this epoch are kept, and score so once calibrated.
    Chosen { epoch: usize, dev: Option<DevScores> },
}

/// A long part of training.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The light encoder learns from the descriptions, or a pretrained one from the corpus.
    Encoder,
    /// Entity and relation vectors learn from triples and adjacent mentions.
    Relations,
    /// A pass over the corpus, numbered from one.
    Epoch(usize),
}

/// Everything that a training run takes.
#[derive(Clone, Copy, Debug)]
pub struct Training<'a> {
    /// The entities and the documents.
    pub corpus: &'a Corpus,
    /// The user's choices.
    pub settings: Settings,
    /// Where tensors live.
    pub device: &'a Device,
    /// A folder for checkpoints. A run with the same inputs goes on from the last one.
    pub checkpoints: Option<&'a Path>,
}

impl Training<'_> {
    /// Trains a linker with the light encoder.
    pub fn run(&self, progress: impl FnMut(Event)) -> Result<StoredLinker> {
        let training = Training { settings: Checkpoint::settings_of(self, None), ..*self };
        training.train(None, &Checkpoint::new(&training, None), progress)
    }

    /// Trains a linker with a pretrained encoder.
    pub fn run_with(
        &self,
        encoder: Pretrained,
        progress: impl FnMut(Event),
    ) -> Result<StoredLinker> {
        let training = Training { settings: Checkpoint::settings_of(self, Some(encoder)), ..*self };
        let checkpoint = &Checkpoint::new(&training, Some(encoder));
        let (examples, corpus) = &encoder.share_out(self.corpus);
        Training { corpus, ..training }.train(Some((encoder, examples)), checkpoint, progress)
    }

    /// Trains only the light encoder, and leaves it in the checkpoints for runs of any settings.
    pub fn prepare(&self, mut progress: impl FnMut(Event)) -> Result<()> {
        self.language(None, &Checkpoint::new(self, None), &mut progress).map(drop)
    }

    fn language(
        &self,
        pretrained: Option<(Pretrained, &[Example])>,
        checkpoint: &Checkpoint,
        progress: &mut impl FnMut(Event),
    ) -> Result<Segment> {
        let report = |done, total| progress(Event::Step { stage: Stage::Encoder, done, total });
        match checkpoint.language() {
            Some(language) => Ok(language),
            None => checkpoint.save_language(Language::learn(self, pretrained, report)?),
        }
    }

    fn train(
        &self,
        pretrained: Option<(Pretrained, &[Example])>,
        checkpoint: &Checkpoint,
        mut progress: impl FnMut(Event),
    ) -> Result<StoredLinker> {
        let Corpus { kb, anchors, sample, .. } = self.corpus;
        let language = self.language(pretrained, checkpoint, &mut progress)?;
        let (mut finder, mut tagger) = (Finder::builtin(), None);
        if self.settings.mode == Mode::Names
            && let Some(adapted) = adaptation::adapt(sample, language_of(kb))?
        {
            tagger = Some(adapted.bytes().to_vec());
            finder = finder.with(language_of(kb), adapted);
            progress(Event::Adapted);
        }
        let (description, weights) =
            self.fit(Goal::Linker, finder, &language, checkpoint, progress)?;
        StoredLinker::new(
            &description,
            &weights,
            tagger.as_deref(),
            [anchors.clone(), language],
            kb,
        )
    }

    /// The weights of a scorer that goes by the features alone, for any knowledge base.
    pub(crate) fn features_alone(&self, mut progress: impl FnMut(Event)) -> Result<Tensors> {
        let checkpoint = &Checkpoint::new(self, None);
        let language = self.language(None, checkpoint, &mut progress)?;
        Ok(self.fit(Goal::BuiltInScorer, Finder::builtin(), &language, checkpoint, progress)?.1)
    }

    fn fit(
        &self,
        goal: Goal,
        finder: Finder,
        language: &Segment,
        checkpoint: &Checkpoint,
        mut progress: impl FnMut(Event),
    ) -> Result<(Description, Tensors)> {
        let (Corpus { kb, anchors, sample, dev, .. }, mode) = (self.corpus, self.settings.mode);
        let extractor =
            open_extractor(kb.clone(), [anchors, language], Popularity::of(kb), mode, self.device)?;
        extractor.encoder.expect_epochs();
        let typist = (mode == Mode::Names).then_some(&finder);
        let study = |example| Study::new(example, &extractor.dictionary, typist);
        let [sample, dev] =
            [sample, dev].map(|set| set.par_iter().map(study).collect::<Result<Vec<_>>>());
        let (sample, dev) = (sample?, dev?);
        Trainer::new(goal, extractor, finder, self, &sample)?.run(
            &dev,
            checkpoint,
            language,
            &mut progress,
        )
    }
}

/// How well a model does, in one number for choosing between epochs.
fn merit(DevScores { given, raw }: &DevScores) -> f64 {
    given.accuracy() + raw.as_ref().map_or(0.0, |raw: &LinkScores| raw.links.f1() / 4.0)
}
