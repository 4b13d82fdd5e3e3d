//! The models of one random seed. A run that is finished or under way is kept on disk.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use ieum::Device;
use ieum::link::{Example, Figures, Settings, report};
use ieum_link::{Event, Link, Linker, Training, score};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::bootstrap::Tally;
use super::data::{Data, TestSet};
use super::models::Model;
use crate::machine::{Hardware, Log, Seconds, timed};
use crate::results::{kept, run_path};

/// For each test set, each context's spans.
type Spans = Vec<Vec<Vec<Range<usize>>>>;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Run {
    pub(super) model: Model,
    pub(super) settings: Settings,
    pub(super) hardware: Hardware,
    /// Training, without the encoder, which all runs share, or the epochs that were resumed.
    pub(super) seconds: Seconds,
    pub(super) resumed_epochs: usize,
    pub(super) kept_epoch: usize,
    /// With the spans given, and from raw text.
    dev: [Option<Figures>; 2],
    /// For each test set.
    pub(super) tests: Vec<Judged>,
    /// For each crowded context of all test sets, with the spans given.
    pub(super) crowded: Vec<Tally>,
}

/// The figures on one test set.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Judged {
    pub(super) given: Figures,
    /// The most frequent entity of each given span.
    pub(super) given_most_frequent: Figures,
    /// On a complete test set: with the spans that the model finds, or else with model 4's.
    pub(super) raw: Option<Figures>,
    /// The most frequent entity of each of those spans.
    pub(super) raw_most_frequent: Option<Figures>,
}

pub(super) struct Experiment<'a> {
    pub(super) data: &'a Data,
    /// What the models have in common.
    pub(super) shared: Settings,
    pub(super) device: Device,
    pub(super) folder: &'a Path,
}

impl Experiment<'_> {
    /// Does whatever the folder shows to be left of these models, or of all if none is named.
    pub(super) fn finish(&self, models: &[Model]) -> Result<Vec<Run>> {
        let wants = |model| models.is_empty() || models.contains(&model);
        let has_pipeline = wants(Model::PIPELINE);
        let mut runs = Vec::new();
        let mut detected = None;
        // The pipeline trains nothing of its own, and its first half must come before its second.
        for model in Model::RAW_TEXT.into_iter().chain(Model::GIVEN_SPANS) {
            let is_half = has_pipeline && [Model::DETECTOR, Model::LINKER].contains(&model);
            if model == Model::PIPELINE || !(wants(model) || is_half) {
                continue;
            }
            let (run, spans) =
                self.run(model, detected.as_ref().filter(|_| is_half && model == Model::LINKER))?;
            if is_half && model == Model::DETECTOR {
                detected = Some(spans);
            } else if is_half {
                runs.push(Run { model: Model::PIPELINE, ..run.clone() });
            }
            runs.push(run);
        }
        runs.sort_by_key(|run| run.model.0);
        Ok(runs)
    }

    fn run(&self, model: Model, detected: Option<&Spans>) -> Result<(Run, Spans)> {
        let settings = model.settings(self.shared);
        eprintln!("Model {} ({}), seed {}", model.0, model.title(), settings.seed);
        let inputs = (settings, self.data, self.device.to_string(), detected.is_some());
        kept(&run_path(self.folder, &model.0.to_string(), &inputs)?, || {
            let (linker, mut run) = self.train(model, settings)?;
            let mut spans = Spans::new();
            for (number, set) in self.data.tests.iter().enumerate() {
                let find = |at: usize, example: &Example| match detected {
                    Some(detected) => linker.link_spans(&example.text, &detected[number][at]),
                    None => linker.link(&example.text),
                };
                let finds =
                    set.complete && (detected.is_some() || Model::RAW_TEXT.contains(&model));
                let found = finds.then(|| answers(set, find)).transpose()?;
                let given = answers(set, |_, it| linker.link_spans(&it.text, &it.spans()))?;
                run.crowded.extend(set.crowded().map(|(at, example)| {
                    let answers = score([example], &given[at..=at]).answers;
                    Tally(answers.correct, answers.expected)
                }));
                run.tests.push(judge(&linker, set, &given, found.as_deref()));
                spans.push(found.iter().flatten().map(|links| spans_of(links)).collect());
            }
            Ok((run, spans))
        })
    }

    fn train(&self, model: Model, settings: Settings) -> Result<(Linker, Run)> {
        // One folder for all runs, so that they share the encoder.
        let checkpoints = run_path(self.folder, "checkpoint", &self.device.to_string())?;
        let (checkpoints, device) = (checkpoints.with_extension(""), &self.device.open()?);
        let corpus = &self.data.corpus;
        let training = Training { corpus, settings, device, checkpoints: Some(&checkpoints) };
        training.prepare(|event| report(event, &Log))?;
        let (mut resumed_epochs, mut chosen) = (0, (0, None));
        let (stored, seconds) = timed(|| {
            training.run(|event| match event {
                Event::Step { .. } | Event::Adapted => {}
                Event::Resumed { epochs } => resumed_epochs = epochs,
                Event::Epoch { .. } => report(event, &Log),
                Event::Chosen { epoch, dev } => chosen = (epoch, dev),
            })
        });
        let (kept_epoch, dev) = chosen;
        let dev = [dev.map(|dev| dev.given), dev.and_then(|dev| dev.raw)];
        let (dev, hardware) = (dev.map(|it| it.map(Figures::from)), Hardware::of(self.device));
        let (tests, crowded) = Default::default();
        let run = Run {
            model,
            settings,
            hardware,
            seconds,
            resumed_epochs,
            kept_epoch,
            dev,
            tests,
            crowded,
        };
        Ok((stored?.load(device)?, run))
    }
}

fn judge(
    linker: &Linker,
    set: &TestSet,
    given: &[Vec<Link>],
    found: Option<&[Vec<Link>]>,
) -> Judged {
    let figures = |links: &[Vec<Link>]| Figures::from(score(&set.examples, links));
    let most_frequent = |links: &[Vec<Link>]| {
        let answer = |(example, links): (&Example, &Vec<Link>)| {
            linker.most_frequent(&example.text, &spans_of(links))
        };
        figures(&Vec::from_iter(set.examples.iter().zip(links).map(answer)))
    };
    Judged {
        given: figures(given),
        given_most_frequent: most_frequent(given),
        raw: found.map(figures),
        raw_most_frequent: found.map(most_frequent),
    }
}

fn answers(
    set: &TestSet,
    link: impl Fn(usize, &Example) -> ieum_link::Result<Vec<Link>> + Sync,
) -> Result<Vec<Vec<Link>>> {
    let numbered = set.examples.par_iter().enumerate();
    Ok(numbered.map(|(at, example)| link(at, example)).collect::<ieum_link::Result<_>>()?)
}

fn spans_of(links: &[Link]) -> Vec<Range<usize>> {
    links.iter().map(|link| link.span.clone()).collect()
}
