//! The training loop.

use std::num::NonZeroUsize;

use candle_core::Tensor;
use foldhash::HashMap;
use ieum_names::Finder;
use ieum_ops::{Parameters, overlap, seeded_rng};
use ieum_store::Segment;
use ieum_transh::{Sizes, TransE};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::checkpoint::{Checkpoint, Standing, State};
use super::instances::{Instance, Study, Target, instances, loss};
use super::optimiser::{Optimiser, WARM_UP};
use super::relations::{adjacency_loss, triple_loss};
use super::{Event, FEWEST_DEV_MENTIONS, Stage, Training, dev, merit};
use crate::evidence::{FeatureExtractor, Reading};
use crate::folder::Description;
use crate::link::Calibration;
use crate::model::{Batch, Network, Shape, Tensors, WIDTH};
use crate::{Linker, Mode, Result, builtin};

/// Windows in a step, and the most on a GPU, which pays for each launch whatever its size.
const BATCH: usize = 32;
const GPU_BATCH: usize = 128;
/// Weights that start from the built-in scorer take smaller steps, so as not to forget it.
const FINE_TUNING_PACE: f32 = 0.4;
/// An epoch passes over a small corpus up to this many times, to get past the warm-up.
const MOST_PASSES: usize = 5;
const TRIPLES_PER_STEP: usize = 512;
/// Training stops after this many epochs without a better dev score.
const PATIENCE: usize = 3;
/// An entity gets a learned vector if this many documents or triples have it.
const FAMILIAR: u32 = 20;
/// How the names of the scorer's weights start.
const SCORER: &str = "scorer.";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    /// The whole network, for these entities.
    Linker,
    /// The scorer alone, with every vector of a span or an entity held at zero.
    BuiltInScorer,
}

pub(super) struct Trainer<'a> {
    goal: Goal,
    /// Its network has the weights that were last scored on dev.
    linker: Linker,
    instances: Vec<Instance<'a>>,
    /// Of one epoch. Long documents have many more, which are drawn from afresh each time.
    most_instances: usize,
    batch: usize,
    parameters: Parameters,
    network: Network,
}

impl<'a> Trainer<'a> {
    pub(super) fn new(
        goal: Goal,
        extractor: FeatureExtractor,
        finder: Finder,
        training: &Training,
        sample: &'a [Study],
    ) -> Result<Self> {
        let Training { corpus, settings, device, .. } = *training;
        let instances = instances(sample, settings.mode);
        let most_instances = corpus.sampling.size.get().saturating_mul(2);
        let largest = if device.is_cpu() { BATCH } else { GPU_BATCH };
        let usual = (instances.len() / WARM_UP).clamp(BATCH, largest);
        let batch = settings.batch.map_or(usual, NonZeroUsize::get);
        let shape = Shape {
            encoder_width: extractor.encoder.width(),
            token_rows: (8 * instances.len() as u32).clamp(1, 1 << 17),
            familiar: familiar(&extractor),
        };
        let parameters = Parameters::new(settings.seed);
        let network = Network::new(shape.clone(), &settings, &parameters.builder(device))?;
        let mut start = if goal == Goal::Linker && settings.mode == Mode::Names {
            builtin::scorer()?
        } else {
            Tensors::new()
        };
        if !instances.is_empty() {
            // The built-in scorer has seen no vectors, and from zeros a corpus would be slow to teach them.
            start.retain(|name, _| {
                !["scorer.from_product", "scorer.from_entity"].contains(&&**name)
            });
        }
        for (name, variable) in parameters.variables() {
            if let Some(weight) = start.get(&name) {
                variable.set(&weight.to_device(device)?)?;
            } else if goal == Goal::BuiltInScorer && !name.starts_with(SCORER) {
                variable.set(&variable.zeros_like()?)?;
            }
        }
        let linker = Linker {
            calibration: Calibration::untuned(settings.mode, &extractor.dictionary),
            extractor,
            finder,
            network: Network::for_linking(shape, &settings, copy(&parameters)?)?,
            settings,
        };
        Ok(Self { goal, linker, instances, most_instances, batch, parameters, network })
    }

    /// Trains until the dev score stops rising, and gives the best epoch's model.
    pub(super) fn run(
        mut self,
        dev: &[Study],
        checkpoint: &Checkpoint,
        language: &Segment,
        progress: &mut impl FnMut(Event),
    ) -> Result<(Description, Tensors)> {
        let settings = self.linker.settings;
        let epochs = if self.instances.is_empty() { 0 } else { settings.epochs };
        let saved = checkpoint.state(self.network.device());
        let mut standing = saved.as_ref().map_or(Standing::default(), |saved| saved.standing);
        let steps_per_epoch = self.epoch_size().min(self.most_instances).div_ceil(self.batch);
        let mut variables = self.parameters.variables();
        variables.retain(|(name, _)| self.goal == Goal::Linker || name.starts_with(SCORER));
        let is_fine_tuning = self.goal == Goal::Linker && settings.mode == Mode::Names;
        let pace = if is_fine_tuning { FINE_TUNING_PACE } else { 1.0 };
        let mut optimiser = Optimiser::new(variables, standing.epochs * steps_per_epoch, pace)?;
        let mut best_weights = copy(&self.parameters)?;
        let mut mean_weights = best_weights.clone();
        if let Some(saved) = saved {
            for (name, variable) in self.parameters.variables() {
                saved.weights.get(&name).map(|weight| variable.set(weight)).transpose()?;
            }
            optimiser.inner.restore(&saved.optimiser)?;
            (mean_weights, best_weights) = (saved.mean_weights, saved.best_weights);
            progress(Event::Resumed { epochs: standing.epochs });
        } else if epochs > 0 && self.network.relations().is_some() {
            self.learn_relations(progress)?;
        }

        while standing.epochs < epochs && standing.epochs < standing.best_epoch + PATIENCE {
            standing.epochs += 1;
            let loss = self.epoch(standing.epochs, &mut optimiser, progress)?;
            let weights = copy(&self.parameters)?;
            // Each epoch ends wherever its last few batches threw it, and a mean evens that out.
            let share = if standing.epochs == 1 { 1.0 } else { 0.5 };
            mean_weights = blend(&mean_weights, &weights, share)?;
            let scores = self.calibrate(&mean_weights, dev)?.map(|(_, scores)| scores);
            // The built-in scorer gains less in an epoch than a dev score swings, so it has them all.
            let telling = scores.filter(|scores| {
                self.goal == Goal::Linker && scores.given.answers.expected >= FEWEST_DEV_MENTIONS
            });
            if telling.is_none_or(|scores| merit(&scores) > standing.best_merit) {
                standing.best_epoch = standing.epochs;
                standing.best_merit = telling.map_or(0.0, |scores| merit(&scores));
                best_weights = mean_weights.clone();
            }
            let (mean_weights, best_weights) = (mean_weights.clone(), best_weights.clone());
            let optimiser = optimiser.inner.state()?;
            checkpoint.save(
                language,
                &State { standing, weights, mean_weights, best_weights, optimiser },
            )?;
            progress(Event::Epoch { number: standing.epochs, loss, dev: scores });
        }

        let (calibration, dev) = self.calibrate(&best_weights, dev)?.unzip();
        if self.goal == Goal::BuiltInScorer {
            best_weights = learned_part(&best_weights, optimiser.inner.state()?)?;
        }
        progress(Event::Chosen { epoch: standing.best_epoch, dev });
        let (popularity, shape) = (self.linker.extractor.popularity, self.network.shape);
        Ok((
            Description {
                settings,
                calibration: calibration.unwrap_or(self.linker.calibration),
                popularity,
                shape,
            },
            best_weights,
        ))
    }

    fn calibrate(
        &mut self,
        weights: &Tensors,
        dev: &[Study],
    ) -> Result<Option<(Calibration, dev::DevScores)>> {
        let (shape, settings) = (self.network.shape.clone(), &self.linker.settings);
        self.linker.network = Network::for_linking(shape, settings, weights.clone())?;
        dev::calibrate(&self.linker, dev)
    }

    fn epoch_size(&self) -> usize {
        let count = self.instances.len();
        count * WARM_UP.saturating_mul(self.batch).div_ceil(count.max(1)).min(MOST_PASSES)
    }

    /// Gives the mean loss of a window.
    fn epoch(
        &self,
        number: usize,
        optimiser: &mut Optimiser,
        progress: &mut impl FnMut(Event),
    ) -> Result<f32> {
        let instances = self.instances.iter().cycle().take(self.epoch_size()).collect();
        self.each_batch(Stage::Epoch(number), instances, progress, |batch, targets| {
            let both = loss(&self.network, batch, targets)?;
            optimiser.descend(&self.network, &(both / (2.0 * self.batch as f64))?)
        })
    }

    fn learn_relations(&self, progress: &mut impl FnMut(Event)) -> Result<()> {
        let Linker { extractor, settings, .. } = &self.linker;
        let mut rng = seeded_rng(settings.seed, "relations");
        let mut triples = extractor.dictionary.kb.triples().to_vec();
        triples.shuffle(&mut rng);
        triples.truncate(self.most_instances.saturating_mul(4));
        let relations = triples.iter().map(|triple| triple[1] as usize + 1).max().unwrap_or(1);
        // The given relations serve only to shape the entities, and are not kept.
        let scratch = Parameters::new(settings.seed);
        let transe = TransE::new(
            Sizes { entities: 0, relations, width: WIDTH },
            scratch.builder(self.network.device()),
        )?;
        let mut optimiser =
            Optimiser::new([self.parameters.variables(), scratch.variables()].concat(), 0, 1.0)?;
        for triples in triples.chunks(TRIPLES_PER_STEP) {
            optimiser.descend(
                &self.network,
                &triple_loss(extractor, &self.network, &transe, triples, &mut rng)?,
            )?;
        }
        let has_pair = |instance: &&Instance| {
            let mut entities =
                instance.mentions.iter().filter_map(|mention| mention.label.entity());
            !instance.is_spotting
                && entities.next().is_some_and(|first| entities.any(|other| other != first))
        };
        let instances = self.instances.iter().filter(has_pair).collect();
        self.each_batch(Stage::Relations, instances, progress, |batch, targets| {
            let loss = adjacency_loss(&self.network, batch, targets, &mut rng)?;
            loss.map_or(Ok(0.0), |loss| optimiser.descend(&self.network, &loss))
        })?;
        Ok(())
    }

    /// Calls `learn` on a sample of `instances` in random batches, reading the next batch meanwhile.
    fn each_batch(
        &self,
        stage: Stage,
        mut instances: Vec<&Instance>,
        progress: &mut impl FnMut(Event),
        mut learn: impl FnMut(&Batch, &[Target]) -> Result<f32> + Send,
    ) -> Result<f32> {
        let mut rng = seeded_rng(self.linker.settings.seed, &format!("{stage:?}"));
        instances.shuffle(&mut rng);
        instances.truncate(self.most_instances);
        let seeded: Vec<(&Instance, u32)> =
            instances.into_iter().map(|instance| (instance, rng.random())).collect();
        let batches: Vec<_> = seeded.chunks(self.batch).collect();
        let read = |step: usize| -> Result<(Vec<Reading>, Vec<Vec<Target>>)> {
            let instances = batches.get(step).copied().unwrap_or_default();
            instances
                .par_iter()
                .map(|(instance, seed)| {
                    instance.read(&self.linker.extractor, *seed, self.goal == Goal::BuiltInScorer)
                })
                .collect()
        };
        let (mut current, mut total) = (read(0)?, 0.0);
        for step in 1..=batches.len() {
            let (readings, targets) = (current.0, current.1.concat());
            let dropout = rng.random();
            let work = || match targets[..] {
                [] => Ok(0.0),
                _ => learn(
                    &Batch::new(&readings, self.network.device())?.with_dropout(dropout),
                    &targets,
                ),
            };
            let (loss, next) = overlap(self.network.device(), work, || read(step));
            (current, total) = (next?, total + loss?);
            progress(Event::Step { stage, done: step, total: batches.len() });
        }
        Ok(total / batches.len().max(1) as f32)
    }
}

/// The entities that training sees often, in order.
fn familiar(extractor: &FeatureExtractor) -> Vec<u32> {
    let kb = &extractor.dictionary.kb;
    let mut degrees: HashMap<u32, u32> = HashMap::default();
    for end in kb.triples().iter().flat_map(|&[head, _, tail]| [head, tail]) {
        *degrees.entry(end).or_default() += 1;
    }
    let seen =
        |entity| extractor.dictionary.anchors.links(entity) + degrees.get(&entity).unwrap_or(&0);
    (0..kb.entity_count()).filter(|&entity| seen(entity) >= FAMILIAR).collect()
}

/// The weights as they are now, apart from the variables that go on changing.
fn copy(parameters: &Parameters) -> Result<Tensors> {
    let copy = |(name, variable): (String, candle_core::Var)| Ok((name, variable.detach().copy()?));
    parameters.variables().into_iter().map(copy).collect()
}

/// The weights that were optimised, with zero for each that never had a gradient. Left at its random
/// start, it would be noise for a linker whose vectors or triples feed it.
fn learned_part(weights: &Tensors, squared_gradients: Tensors) -> Result<Tensors> {
    let learned = |(name, squares): (String, Tensor)| {
        let weight = squares.gt(0.0)?.where_cond(&weights[&name], &squares.zeros_like()?)?;
        Ok((name, weight))
    };
    squared_gradients.into_iter().map(learned).collect()
}

/// `old`, moved by `share` of the way to `new`.
fn blend(old: &Tensors, new: &Tensors, share: f64) -> Result<Tensors> {
    let blend = |(name, new): (&String, &Tensor)| {
        Ok((name.clone(), ((old.get(name).unwrap_or(new) * (1.0 - share))? + (new * share)?)?))
    };
    new.iter().map(blend).collect()
}
