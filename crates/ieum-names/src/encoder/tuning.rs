//! Fine-tunes an encoder and a new head together (Devlin et al. 2019).

use candle_core::{Device, Tensor};
use candle_nn::Optimizer;
use ieum_ops::{Parameters, seeded_rng};
use ieum_text::Language;
use ieum_transformer::{Model, Tuner, adam, rate_share};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::head::{Encoded, Head};
use super::{Stored, TunedEncoder};
use crate::tags::{Calibration, USUAL_THRESHOLD};
use crate::train::{Example, Sentence, sentences_of};
use crate::{Error, Result};

/// The tokens in a step with their padding, about 32 sentences. The memory needed grows with it.
const BATCH_TOKENS: usize = 1024;
/// Sentences are sorted by length within so many, which spares most of the padding.
const SORTED_TOGETHER: usize = 1024;
const ENCODER_RATE: f64 = 7e-5;
const HEAD_RATE: f64 = 2e-3;
/// With no dev documents, one sentence in this many is held back.
const HELD_BACK: usize = 10;
/// Fewer names than this say too little about how sure the finder may be.
const FEWEST_TO_CALIBRATE: usize = 50;

/// One run of teaching a pretrained encoder names.
#[derive(Clone, Copy, Debug)]
pub struct Tuning<'a> {
    /// A BERT or an XLM-R.
    pub model: &'a Model,
    /// What it learns from. Only texts that are complete count, and their types become its own.
    pub examples: &'a [Example<'a>],
    /// What its confidence is calibrated on.
    pub dev: &'a [Example<'a>],
    /// Passes over the examples.
    pub epochs: usize,
    /// Decides the order of the sentences and the head's first weights.
    pub seed: u64,
    /// Where it is trained.
    pub device: &'a Device,
}

impl Tuning<'_> {
    /// The file of a [`TunedEncoder`]. `progress` hears how many steps are done, and of how many.
    pub fn run(&self, progress: impl FnMut(usize, usize)) -> Result<Vec<u8>> {
        let complete = |examples, kinds: &mut Vec<String>| -> Result<Vec<Sentence>> {
            let sentences = sentences_of(examples, kinds)?.into_iter();
            Ok(sentences.filter(|it| it.1 && !it.0.chars.is_empty()).map(|it| it.0).collect())
        };
        let mut kinds = Vec::new();
        let mut sentences = complete(self.examples, &mut kinds)?;
        let mut dev = complete(self.dev, &mut kinds.clone())?;
        if dev.is_empty() {
            let mut number = 1usize..;
            let is_held = |_: &mut _| number.next().is_some_and(|it| it.is_multiple_of(HELD_BACK));
            dev = sentences.extract_if(.., is_held).collect();
        }
        if sentences.iter().all(|sentence| sentence.marks.is_empty()) {
            return Err(Error::Untrainable("no complete document has a mention with a type"));
        }
        let mut languages = Language::ALL.to_vec();
        languages.retain(|&language| {
            let own = sentences.iter().filter(|it| Language::of(&it.chars) == Some(language));
            // A stray quotation does not teach a language.
            own.count() * HELD_BACK >= sentences.len()
        });
        if languages.is_empty() {
            return Err(Error::Untrainable("the documents are in neither Korean nor Chinese"));
        }
        let (model, head) = self.fit(&sentences, kinds.len(), progress)?;
        let head = head
            .variables()
            .into_iter()
            .map(|(name, weight)| Ok((name, weight.as_detached_tensor().to_device(&Device::Cpu)?)));
        let (head, calibration) = (head.collect::<Result<_>>()?, Calibration::default());
        let stored = Stored { model, head, kinds, languages, calibration };
        let calibration = calibrate(&stored.ready(self.device)?, &dev)?;
        Ok(Stored { calibration, ..stored }.into_bytes()?)
    }

    fn fit(
        &self,
        sentences: &[Sentence],
        kinds: usize,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<(Model, Parameters)> {
        let tokeniser = self.model.tokeniser()?;
        tokeniser.check_reads(sentences.iter().map(|it| String::from_iter(&it.chars)))?;
        let encoded = sentences.par_iter().map(|it| Encoded::new(&tokeniser, &it.chars));
        let encoded = encoded.collect::<Result<Vec<_>>>()?;
        let (mut tuner, parameters) =
            (Tuner::new(self.model, self.device)?, Parameters::new(self.seed));
        let head = Head::new(self.model.width(), kinds, &parameters.builder(self.device))?;
        let variables = parameters.variables().into_iter().map(|(_, variable)| variable);
        let mut optimiser = adam(variables.collect())?;
        let batches = self.batches(&encoded);
        for (step, batch) in batches.iter().enumerate() {
            let read = Vec::from_iter(batch.iter().map(|&at| &encoded[at]));
            let sequences = Vec::from_iter(read.iter().flat_map(|it| it.sequences.clone()));
            let chances = head.log_chances(&tuner.layers().forward(&sequences)?, &read)?;
            let targets = Vec::from_iter(batch.iter().flat_map(|&at| sentences[at].targets(kinds)));
            let targets = Tensor::from_vec(targets, chances.shape(), self.device)?;
            let loss = (chances * targets)?.sum(1)?.mean_all()?.neg()?;
            if !loss.to_scalar::<f32>()?.is_finite() {
                return Err(Error::Untrainable("the loss is no longer finite"));
            }
            let (gradients, share) = (loss.backward()?, rate_share(step, batches.len()));
            tuner.step(&gradients, ENCODER_RATE * share)?;
            optimiser.set_learning_rate(HEAD_RATE * share);
            optimiser.step(&gradients)?;
            progress(step + 1, batches.len());
        }
        Ok((tuner.finish()?, parameters))
    }

    /// The sentences' numbers for each step of every epoch.
    fn batches(&self, encoded: &[Encoded]) -> Vec<Vec<usize>> {
        let (mut rng, mut batches) = (seeded_rng(self.seed, "batches"), Vec::new());
        let mut order = Vec::from_iter(0..encoded.len());
        for _ in 0..self.epochs {
            order.shuffle(&mut rng);
            let first = batches.len();
            for part in order.chunks_mut(SORTED_TOGETHER) {
                part.sort_by_key(|&at| encoded[at].token_count());
                let mut rest = &part[..];
                while let Some(&longest) = rest.last() {
                    let count = (BATCH_TOKENS / encoded[longest].token_count()).max(1);
                    let (shorter, batch) = rest.split_at(rest.len().saturating_sub(count));
                    batches.push(batch.to_vec());
                    rest = shorter;
                }
            }
            batches[first..].shuffle(&mut rng);
        }
        batches
    }
}

fn calibrate(encoder: &TunedEncoder, dev: &[Sentence]) -> Result<Calibration> {
    let answers = dev.par_iter().map(|Sentence { chars, marks }| {
        let found = encoder.read(chars)?.names(chars, USUAL_THRESHOLD).into_iter();
        Ok(Vec::from_iter(found.map(|(mark, chance)| (chance, marks.contains(&mark)))))
    });
    let answers = answers.collect::<Result<Vec<_>>>()?.concat();
    let has_enough = answers.len() >= FEWEST_TO_CALIBRATE;
    Ok(if has_enough { Calibration::fitted(&answers) } else { Calibration::default() })
}
