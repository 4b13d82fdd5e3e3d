//! A model as a folder holds it.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;

use crate::config::{CONFIG, Config};
use crate::tokeniser::TOKENISER;
use crate::{Error, Layers, Result, Tokeniser};

const WEIGHTS: &str = "model.safetensors";

/// The files that make a model's folder.
pub const FILES: [&str; 3] = [CONFIG, TOKENISER, WEIGHTS];

/// An encoder's settings, vocabulary and weights, checked against each other.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) config: Config,
    pub(crate) texts: [String; 2],
    pub(crate) weights: HashMap<String, Tensor>,
}

impl Model {
    /// Reads the [`FILES`] of a folder. Any head for a task is left out.
    pub fn open(folder: &Path) -> Result<Self> {
        let open = || {
            if let Some(file) = FILES.iter().find(|file| !folder.join(file).is_file()) {
                let problem = format!("is missing; an encoder has {}", FILES.join(", "));
                return Err(Error::unusable(file, problem));
            }
            let text = |file| {
                fs::read_to_string(folder.join(file)).map_err(|cause| Error::unusable(file, cause))
            };
            let stored = candle_core::safetensors::load(folder.join(WEIGHTS), &Device::Cpu)
                .map_err(|cause| Error::unusable(WEIGHTS, cause))?;
            let own = stored.iter().filter_map(|(name, weight)| Some((own_name(name)?, weight)));
            let weights = own.map(|(name, weight)| Ok((name, weight.to_dtype(DType::F32)?)));
            let texts = [text(CONFIG)?, text(TOKENISER)?];
            let model = Self::new(texts, weights.collect::<Result<_>>()?)?;
            model.tokeniser().map(|_| model)
        };
        open().map_err(|error| match error {
            Error::Unusable { file, problem } => Error::unusable(folder.join(file), problem),
            other => other,
        })
    }

    /// From what [`texts`](Self::texts) and [`weights`](Self::weights) gave.
    pub fn new(texts: [String; 2], weights: HashMap<String, Tensor>) -> Result<Self> {
        let model = Self { config: Config::parse(&texts[0])?, texts, weights };
        model.layers(&Device::Cpu).map_err(|cause| Error::unusable(WEIGHTS, cause))?;
        Ok(model)
    }

    /// Writes the [`FILES`] to a folder that exists.
    pub fn save(&self, folder: &Path) -> Result<()> {
        for (file, text) in FILES.map(|file| folder.join(file)).iter().zip(&self.texts) {
            fs::write(file, text).map_err(|cause| Error::unusable(file, cause))?;
        }
        Ok(candle_core::safetensors::save(&self.weights, folder.join(WEIGHTS))?)
    }

    /// The contents of `config.json` and `tokenizer.json`.
    pub fn texts(&self) -> &[String; 2] {
        &self.texts
    }

    /// The weights, on the CPU.
    pub fn weights(&self) -> &HashMap<String, Tensor> {
        &self.weights
    }

    /// The length of a token's state.
    pub fn width(&self) -> usize {
        self.config.hidden_size
    }

    /// Builds its tokeniser, which takes most of a second for a multilingual vocabulary.
    pub fn tokeniser(&self) -> Result<Tokeniser> {
        Tokeniser::new(&self.texts[1], &self.config)
    }

    pub(crate) fn layers(&self, device: &Device) -> Result<Layers> {
        let builder = VarBuilder::from_tensors(self.weights.clone(), DType::F32, device);
        Layers::new(&self.config, &builder)
    }
}

/// A stored weight's name as a bare encoder has it, unless it is no part of the encoder.
fn own_name(stored: &str) -> Option<String> {
    let name = stored.trim_start_matches("bert.").trim_start_matches("roberta.");
    let is_own = name.starts_with("embeddings.") || name.starts_with("encoder.");
    // The first BERT checkpoints keep TensorFlow's words.
    (is_own && !name.ends_with("_ids"))
        .then(|| name.replace(".gamma", ".weight").replace(".beta", ".bias"))
}
