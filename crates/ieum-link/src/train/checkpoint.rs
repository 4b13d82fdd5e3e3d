//! What a killed run leaves for the next: the language, and the weights after each epoch.

use std::path::Path;

use candle_core::Device;
use ieum_eval::links::Label;
use ieum_store::kb::Shard;
use ieum_store::{Contents, Segment, SegmentBuilder, StoreWriter, open_store};
use ieum_text::Grammar;
use ieum_text::korean::NORMALISER_VERSION;
use serde::{Deserialize, Serialize};

use super::{Corpus, Example, Training};
use crate::folder::{load_json, store_json};
use crate::language::Language;
use crate::model::{Tensors, join_by_feature, load_tensors, split_by_feature, store_tensors};
use crate::names::{language_of, plain_checksum};
use crate::{GraphLayer, Mode, Pretrained, Result, Settings};

const KIND: &str = "linker checkpoint";
/// The first had no block that says so, and held its weights by position.
const VERSION: u32 = 2;
/// Raised to pass over every older checkpoint. A new normaliser need not, since the checksums of
/// the shards and the anchors change with any key.
const FINGERPRINT_VERSION: u32 = 1;

/// How far training has come.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Standing {
    pub(super) epochs: usize,
    pub(super) best_epoch: usize,
    pub(super) best_merit: f64,
}

pub(super) struct State {
    pub(super) standing: Standing,
    pub(super) weights: Tensors,
    /// A running mean of the epochs' weights, which is what gets scored and kept.
    pub(super) mean_weights: Tensors,
    pub(super) best_weights: Tensors,
    pub(super) optimiser: Tensors,
}

/// A checkpoint only saves time, so one that is damaged or from other inputs is passed over.
pub(super) struct Checkpoint<'a> {
    folder: Option<&'a Path>,
    /// Of what the language depends on, and of what the weights depend on.
    fingerprints: [u32; 2],
    grammar: &'static dyn Grammar,
}

impl<'a> Checkpoint<'a> {
    pub(super) fn new(training: &Training<'a>, encoder: Option<Pretrained>) -> Self {
        let Corpus { kb, anchors, sample, dev, sampling, .. } = training.corpus;
        let is_first = training.checkpoints.is_some_and(has_first_version);
        let checksum = |shard: &Shard| {
            let plain = is_first.then(|| plain_checksum(shard).ok()).flatten();
            plain.unwrap_or(shard.segment().checksum())
        };
        let shards = Vec::from_iter(kb.shards().iter().map(|(_, shard)| checksum(shard)));
        let model = encoder.as_ref().map(Pretrained::identity);
        let language = digest((FINGERPRINT_VERSION, FINGERPRINT_VERSION, shards, model));
        let documents = [sample, dev].map(|set| Vec::from_iter(set.iter().map(digest_document)));
        let is_tuned = encoder.is_some_and(|encoder| encoder.fine_tune);
        let choices = (training.settings, sampling.size, sampling.seed);
        let weights = digest((language, choices, anchors.checksum(), &documents));
        Self {
            folder: training.checkpoints,
            fingerprints: [if is_tuned { weights } else { language }, weights],
            grammar: language_of(kb).grammar(),
        }
    }

    /// The settings to train with. A run that left version 1 ends as it began, and the defaults
    /// were then the pipeline and the KG score.
    pub(super) fn settings_of(training: &Training, encoder: Option<Pretrained>) -> Settings {
        let given = training.settings;
        if !training.checkpoints.is_some_and(has_first_version) {
            return given;
        }
        let mode = if given.mode == Mode::Names { Mode::Pipeline } else { given.mode };
        let old_default = (given.graph == GraphLayer::None).then_some(GraphLayer::Kg);
        let graphs = [given.graph].into_iter().chain(old_default);
        let is_saved = |&settings: &Settings| {
            Checkpoint::new(&Training { settings, ..*training }, encoder).open(2).is_some()
        };
        graphs.map(|graph| Settings { mode, graph, ..given }).find(is_saved).unwrap_or(given)
    }

    /// The language and the state, if the first `matching` fingerprints are ours.
    fn open(&self, matching: usize) -> Option<[Segment; 2]> {
        let [language, state] =
            <[Segment; 2]>::try_from(open_store(self.folder?, KIND).ok()?.segments).ok()?;
        let is_ours =
            state.block::<u32>("fingerprints").ok()?.starts_with(&self.fingerprints[..matching]);
        is_ours.then_some([language, state])
    }

    pub(super) fn language(&self) -> Option<Segment> {
        self.open(1)
            .map(|[language, _]| language)
            .filter(|language| Language::open(language, self.grammar, &Device::Cpu).is_ok())
    }

    pub(super) fn state(&self, device: &Device) -> Option<State> {
        let [_, state] = self.open(2)?;
        let set = |name| join_by_feature(load_tensors(name, &state, device).ok()?).ok();
        Some(State {
            standing: load_json("standing", &state).ok()?,
            weights: set("weights")?,
            mean_weights: set("mean")?,
            best_weights: set("best")?,
            optimiser: set("optimiser")?,
        })
    }

    /// Returns the language as saved, which later checkpoints need not write again.
    pub(super) fn save_language(&self, language: Segment) -> Result<Segment> {
        self.commit(&language, SegmentBuilder::default())?;
        Ok(self.language().unwrap_or(language))
    }

    pub(super) fn save(&self, language: &Segment, state: &State) -> Result<()> {
        let mut segment = SegmentBuilder::default();
        store_json("standing", &state.standing, &mut segment);
        let State { weights, mean_weights, best_weights, optimiser, .. } = state;
        for (name, set) in [
            ("weights", weights),
            ("mean", mean_weights),
            ("best", best_weights),
            ("optimiser", optimiser),
        ] {
            store_tensors(name, &split_by_feature(set)?, &mut segment)?;
        }
        self.commit(language, segment)
    }

    fn commit(&self, language: &Segment, mut state: SegmentBuilder) -> Result<()> {
        let Some(folder) = self.folder else { return Ok(()) };
        state.add("version", &[VERSION]);
        state.add("fingerprints", &self.fingerprints);
        let segments = vec![language.clone(), state.build()?];
        let contents = Contents { normaliser_version: NORMALISER_VERSION, segments };
        Ok(StoreWriter::lock(folder, KIND)?.commit(&contents)?)
    }
}

fn has_first_version(folder: &Path) -> bool {
    open_store(folder, KIND)
        .is_ok_and(|it| it.segments.last().is_some_and(|state| !state.has_block("version")))
}

/// Through JSON, since what `Hash` feeds a hasher may change with the compiler.
fn digest(value: impl Serialize) -> u32 {
    crc32fast::hash(&serde_json::to_vec(&value).unwrap_or_default())
}

fn digest_document(Example { text, complete, mentions }: &Example) -> u32 {
    let labels = mentions.iter().map(|it| (&it.span, it.label.entity(), it.label == Label::Nil));
    let untyped = digest((text, complete, Vec::from_iter(labels)));
    mentions.iter().filter_map(|it| it.kind.as_ref()).fold(untyped, |sum, kind| digest((sum, kind)))
}
