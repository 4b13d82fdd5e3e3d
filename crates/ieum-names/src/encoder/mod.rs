//! The slow finder: a fine-tuned BERT or XLM-R, with a tag for each character.

mod head;
#[cfg(test)]
mod tests;
mod tuning;

use std::collections::HashMap;
use std::fmt;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use ieum_text::Language;
use ieum_transformer::{Frozen, Model, Tokeniser};

use self::head::{Encoded, Head};
pub use self::tuning::Tuning;
use crate::file::Tensors;
use crate::tags::{Calibration, Probabilities};
use crate::{Error, Result};

/// What the names of the encoder's weights, and of the head's, start with in a file.
const PREFIXES: [&str; 2] = ["encoder/", "head/"];
/// The names of the encoder's two texts there.
const TEXTS: [&str; 2] = ["config", "tokeniser"];

/// A pretrained encoder that has learned to tag names. [`Tuning`] makes one.
pub struct TunedEncoder {
    pub(crate) kinds: Vec<String>,
    pub(crate) calibration: Calibration,
    /// Those of the sentences that it learned from.
    pub(crate) languages: Vec<Language>,
    tokeniser: Tokeniser,
    frozen: Frozen,
    head: Head,
}

impl fmt::Debug for TunedEncoder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "TunedEncoder of {:?} in {:?}", self.kinds, self.languages)
    }
}

impl TunedEncoder {
    /// Opens what [`Tuning::run`] gave. `device` is where the encoder runs.
    pub fn from_bytes(bytes: &[u8], device: &Device) -> Result<Self> {
        let stored = Tensors::from_bytes(bytes).and_then(|tensors| Stored::read(&tensors));
        stored.map_err(|error| Error::Damaged(error.to_string()))?.ready(device)
    }

    fn encode(&self, sentence: &[char]) -> Result<Encoded> {
        Encoded::new(&self.tokeniser, sentence)
    }

    pub(crate) fn read(&self, sentence: &[char]) -> Result<Probabilities> {
        let (encoded, mut states) = (self.encode(sentence)?, Vec::new());
        for sequence in &encoded.sequences {
            states.extend(self.frozen.states(sequence)?);
        }
        let states = Tensor::from_vec(states, ((), self.frozen.width()), &Device::Cpu)?;
        let chances = self.head.log_chances(&states, &[&encoded])?.exp()?;
        Ok(Probabilities::new(chances.flatten_all()?.to_vec1()?, self.kinds.len()))
    }
}

/// A tuned encoder as its file holds it.
struct Stored {
    model: Model,
    head: HashMap<String, Tensor>,
    kinds: Vec<String>,
    languages: Vec<Language>,
    calibration: Calibration,
}

impl Stored {
    fn read(tensors: &Tensors) -> candle_core::Result<Self> {
        let [config, tokeniser] = TEXTS.map(|name| tensors.text(name));
        let [weights, head] = PREFIXES.map(|prefix| tensors.under(prefix));
        let model = Model::new([config?, tokeniser?], weights).map_err(candle_core::Error::msg)?;
        let tags = tensors.text("languages")?;
        let languages = tags.split(' ').filter_map(|tag| tag.parse().ok()).collect();
        let (kinds, calibration) = tensors.answers()?;
        Ok(Self { model, head, kinds, languages, calibration })
    }

    fn into_bytes(self) -> candle_core::Result<Vec<u8>> {
        let mut tensors = Tensors::default();
        for (name, text) in TEXTS.iter().zip(self.model.texts()) {
            tensors.put_list(name, text.as_bytes())?;
        }
        for (prefix, weights) in PREFIXES.iter().zip([self.model.weights(), &self.head]) {
            tensors.put_under(prefix, weights);
        }
        let tags = Vec::from_iter(self.languages.iter().map(Language::to_string));
        tensors.put_list("languages", tags.join(" ").as_bytes())?;
        tensors.put_answers(&self.kinds, self.calibration)?;
        tensors.into_bytes()
    }

    fn ready(&self, device: &Device) -> Result<TunedEncoder> {
        let builder = VarBuilder::from_tensors(self.head.clone(), DType::F32, &Device::Cpu);
        let head = Head::new(self.model.width(), self.kinds.len(), &builder);
        let (tokeniser, frozen) =
            rayon::join(|| self.model.tokeniser(), || Frozen::new(&self.model, device));
        Ok(TunedEncoder {
            kinds: self.kinds.clone(),
            calibration: self.calibration,
            languages: self.languages.clone(),
            tokeniser: tokeniser?,
            frozen: frozen?,
            head: head.map_err(|error| Error::Damaged(error.to_string()))?,
        })
    }
}
