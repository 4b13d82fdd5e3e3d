//! What a user may choose about a linker.

use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

/// How the candidates of neighbouring mentions inform one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GraphLayer {
    /// They do not, beyond the features.
    None,
    /// Through learned attention.
    Gat,
    /// Through TransE's score of the relation between them.
    Kg,
}

/// How mentions are found in raw text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The name finder's spans and the dictionary's terms are linked as given spans. The others
    /// find only what the dictionary knows, and mark as the corpus does.
    Names,
    /// Only linking is trained, and the built-in weights find mentions.
    Spans,
    /// One pass finds mentions and links them.
    Joint,
    /// The joint pass finds mentions, and a second links them as given spans.
    Pipeline,
}

impl Mode {
    /// Whether the network learns from the corpus which spans are mentions.
    pub(crate) fn learns_to_find(self) -> bool {
        matches!(self, Self::Joint | Self::Pipeline)
    }
}

/// Flags spell a choice as the stored settings do.
macro_rules! named_as_stored {
    ($($choice:ty),*) => {$(
        impl FromStr for $choice {
            type Err = serde::de::value::Error;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                Self::deserialize(name.into_deserializer())
            }
        }

        impl fmt::Display for $choice {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}

named_as_stored!(GraphLayer, Mode);

/// The choices of a training run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The graph layer.
    pub graph: GraphLayer,
    /// How mentions are found.
    pub mode: Mode,
    /// Whether a message counts by the chance that its sender is a real link. In Hong's model every
    /// span sends alike.
    pub weigh_senders: bool,
    /// Whether it is Hong's model alone: a biaffine score of span and entity vectors, with no feature.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub literal: bool,
    /// The most passes over the corpus.
    pub epochs: usize,
    /// The windows in a step. With none, 32 on a CPU, and up to 128 on a GPU.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<NonZeroUsize>,
    /// Fixes every random choice.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            graph: GraphLayer::None,
            mode: Mode::Names,
            weigh_senders: true,
            literal: false,
            epochs: 6,
            batch: None,
            seed: 0,
        }
    }
}
