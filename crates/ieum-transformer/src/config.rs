//! What `config.json` says of a model's shape.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

pub(crate) const CONFIG: &str = "config.json";

/// The families differ only in how they number positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Family {
    /// Positions count from zero.
    #[serde(rename = "bert")]
    Bert,
    /// Positions count from after the padding token's id, as in RoBERTa.
    #[serde(rename = "xlm-roberta", alias = "roberta")]
    XlmRoberta,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Config {
    model_type: Family,
    pub(crate) vocab_size: usize,
    pub(crate) hidden_size: usize,
    pub(crate) num_hidden_layers: usize,
    pub(crate) num_attention_heads: usize,
    pub(crate) intermediate_size: usize,
    pub(crate) max_position_embeddings: usize,
    pub(crate) type_vocab_size: usize,
    layer_norm_eps: Option<f64>,
    pad_token_id: Option<u32>,
    hidden_act: String,
    position_embedding_type: Option<String>,
    #[serde(default)]
    is_decoder: bool,
}

impl Config {
    /// Refuses any model that the layers would run without complaint but wrongly.
    pub(crate) fn parse(json: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Kind {
            model_type: String,
        }
        let unreadable = |cause| Error::unusable(CONFIG, cause);
        // Other families name their sizes differently, and a missing size would be the wrong complaint.
        let Kind { model_type } = serde_json::from_str(json).map_err(unreadable)?;
        if serde_json::from_value::<Family>(model_type.as_str().into()).is_err() {
            let problem = format!("the model is a {model_type}, but bert or xlm-roberta is needed");
            return Err(Error::unusable(CONFIG, problem));
        }
        let config: Self = serde_json::from_str(json).map_err(unreadable)?;
        let sizes = [config.hidden_size, config.intermediate_size, config.type_vocab_size];
        let positions = config.position_embedding_type.as_deref();
        let faults = [
            (config.hidden_act != "gelu", "hidden_act must be gelu"),
            (positions.is_some_and(|kind| kind != "absolute"), "positions must be absolute"),
            (config.is_decoder, "the model is a decoder"),
            (sizes.contains(&0) || config.longest() == 0, "a size is zero"),
            (
                !config.hidden_size.is_multiple_of(config.num_attention_heads),
                "num_attention_heads must divide hidden_size",
            ),
        ];
        match faults.into_iter().find(|(is_faulty, _)| *is_faulty) {
            Some((_, problem)) => Err(Error::unusable(CONFIG, problem)),
            None => Ok(config),
        }
    }

    pub(crate) fn first_position(&self) -> usize {
        match self.model_type {
            Family::Bert => 0,
            Family::XlmRoberta => self.pad_token_id.unwrap_or(1) as usize + 1,
        }
    }

    /// The most tokens in a sequence.
    pub(crate) fn longest(&self) -> usize {
        self.max_position_embeddings.saturating_sub(self.first_position())
    }

    pub(crate) fn head_size(&self) -> usize {
        self.hidden_size / self.num_attention_heads
    }

    /// The first BERT checkpoints leave it out.
    pub(crate) fn epsilon(&self) -> f64 {
        self.layer_norm_eps.unwrap_or(1e-12)
    }

    pub(crate) fn check(&self, ids: &[u32]) -> Result<()> {
        let (longest, vocabulary) = (self.longest(), self.vocab_size);
        let fits =
            (1..=longest).contains(&ids.len()) && ids.iter().all(|&id| (id as usize) < vocabulary);
        if fits { Ok(()) } else { Err(Error::Sequence { longest, vocabulary }) }
    }
}
