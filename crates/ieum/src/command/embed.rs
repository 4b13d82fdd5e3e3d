//! The flags of `ieum align` that choose a method.

use std::num::{NonZeroU16, NonZeroUsize};
use std::path::{Path, PathBuf};

use crate::align::{Alignment, Problem, Settings};
use crate::embed::{self, EmbeddingFormat, Model, Training, propose};
use crate::{Device, Progress};
use anyhow::Result;
use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};

use super::terminal::Terminal;
use super::usage_error;

#[derive(clap::Args)]
#[group(id = "method_flags")]
#[command(next_help_heading = "Trained embeddings")]
pub(super) struct Args {
    /// Train this model on the edges and seeds, instead of running the default matcher
    #[arg(long, value_name = "NAME", value_parser = model_parser())]
    method: Option<Model>,
    /// Save progress here, and resume from it if it exists
    #[arg(long, value_name = "FILE", requires = "method")]
    checkpoint: Option<PathBuf>,
    /// Write every entity's vector: .safetensors or .jsonl
    #[arg(long, value_name = "FILE", requires = "method", value_parser = export_parser())]
    embeddings: Option<(PathBuf, EmbeddingFormat)>,
    /// Passes over the graphs [default: 500]
    #[arg(long, value_name = "N", requires = "method")]
    epochs: Option<NonZeroUsize>,
    /// Numbers in each vector [default: 128]
    #[arg(long, value_name = "N", requires = "method")]
    dimensions: Option<NonZeroU16>,
    /// AdaGrad's learning rate [default: the model's]
    #[arg(long, value_name = "X", requires = "method")]
    learning_rate: Option<f32>,
    /// The weight of the triples' loss beside the seeds' [default: the model's]
    #[arg(long, value_name = "X", requires = "method")]
    triple_weight: Option<f32>,
    /// Follow the paper's equations and settings to the letter
    #[arg(long, requires = "method")]
    literal: bool,
    /// Where to train: cpu or cuda
    #[arg(long, value_name = "NAME", default_value_t)]
    device: Device,
}

fn model_parser() -> impl TypedValueParser<Value = Model> {
    PossibleValuesParser::new(Model::ALL.map(Model::name)).try_map(|name| name.parse())
}

fn export_parser() -> impl TypedValueParser<Value = (PathBuf, EmbeddingFormat)> {
    PathBufValueParser::new().try_map(|path| EmbeddingFormat::of(&path).map(|form| (path, form)))
}

impl Args {
    pub(super) fn name(&self) -> &'static str {
        self.method.map_or("default", Model::name)
    }

    pub(super) fn is_trained(&self) -> bool {
        self.method.is_some()
    }

    /// The files that the method itself writes.
    pub(super) fn outputs(&self) -> Vec<&Path> {
        let export = self.embeddings.iter().map(|(path, _)| path.as_path());
        export.chain(self.checkpoint.as_deref()).collect()
    }

    pub(super) fn align(
        &self,
        problem: &Problem,
        settings: &Settings,
        terminal: &Terminal,
    ) -> Result<Alignment> {
        let Some(model) = self.method else {
            if self.device != Device::Cpu {
                return Err(usage_error("the default matcher runs on the CPU; name a --method"));
            }
            return Ok(crate::align::align(problem, settings, terminal));
        };
        let trained = self.training(model, settings.seed)?.run(problem, terminal)?;
        if let Some(losses) = trained.losses.last() {
            terminal.note(&format!("{model} after epoch {}: {losses}", trained.losses.len()));
        }
        if let Some((path, format)) = &self.embeddings {
            format.write(path, problem, &trained.embeddings)?;
        }
        Ok(propose(problem, &trained.embeddings)?)
    }

    fn training(&self, model: Model, seed: u64) -> Result<Training> {
        let preset = if self.literal { embed::Settings::literal } else { embed::Settings::new };
        let preset = preset(model);
        let settings = embed::Settings {
            seed,
            epochs: self.epochs.map_or(preset.epochs, NonZeroUsize::get),
            width: self.dimensions.map_or(preset.width, |width| width.get().into()),
            learning_rate: self.learning_rate.unwrap_or(preset.learning_rate),
            triple_weight: self.triple_weight.unwrap_or(preset.triple_weight),
            ..preset
        };
        settings.check().map_err(|error| usage_error(&error.to_string()))?;
        Ok(Training { settings, device: self.device, checkpoint: self.checkpoint.clone() })
    }
}
