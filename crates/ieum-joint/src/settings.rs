//! Which model to train, and how.

use std::fmt;
use std::str::FromStr;

use candle_nn::VarBuilder;
use ieum_transh::{Scorer, Sizes};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

macro_rules! models {
    ($($scorer:ident $model:ident $name:literal,)*) => {
        /// The models of the paper's table, of which `GatTransH` is its own, and its encoder alone.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(into = "&str", try_from = "String")]
        pub enum Model {
            /// TransE in each graph and a linear map between them (Chen et al. 2017).
            MTransE,
            /// The structure channel of GCN-Align (Wang et al. 2018).
            GcnAlign,
            /// Graph attention with no triple loss.
            Gat,
            $(
                #[doc = concat!("Graph attention with ", stringify!($scorer), "'s triple loss.")]
                $model,
            )*
        }

        impl Model {
            /// Every model.
            pub const ALL: [Self; 3 + [$($name),*].len()] =
                [Self::MTransE, Self::GcnAlign, Self::Gat, $(Self::$model),*];

            /// The name on the command line and in checkpoints.
            pub const fn name(self) -> &'static str {
                match self {
                    Self::MTransE => "mtranse",
                    Self::GcnAlign => "gcn-align",
                    Self::Gat => "gat",
                    $(Self::$model => $name,)*
                }
            }

            /// The triple scorer that judges graph attention's output, if the model has one.
            pub(crate) fn scorer(
                self,
                sizes: Sizes,
                builder: VarBuilder<'_>,
            ) -> candle_core::Result<Option<Box<dyn Scorer>>> {
                Ok(Some(match self {
                    $(Self::$model => Box::new(ieum_transh::$scorer::new(sizes, builder)?),)*
                    Self::Gat | Self::MTransE | Self::GcnAlign => return Ok(None),
                }))
            }
        }
    };
}

ieum_transh::with_scorers!(models);

impl fmt::Display for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Model {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|model| model.name() == name).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::Invalid(format!("there is no model called {name:?}; the models are {names}"))
        })
    }
}

impl From<Model> for &str {
    fn from(model: Model) -> Self {
        model.name()
    }
}

impl TryFrom<String> for Model {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        name.parse()
    }
}

/// Which reading of the paper the GAT models follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Equations {
    /// Diagonal weights, rows of unit length after every layer, mean losses.
    Practical,
    /// As printed: full weights, ReLU after every layer, rows of any length, summed losses.
    Literal,
}

/// Everything that decides a run's result, given its graphs and seeds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The model.
    pub model: Model,
    /// The reading of the paper.
    pub equations: Equations,
    /// The seed of every random choice.
    pub seed: u64,
    /// Full-batch steps.
    pub epochs: usize,
    /// AdaGrad's learning rate.
    pub learning_rate: f32,
    /// The width of an entity's vector.
    pub width: usize,
    /// Graph layers.
    pub layers: usize,
    /// Attention heads, which are averaged.
    pub heads: usize,
    /// The share of the entity table that a GAT model drops in each step.
    pub dropout: f32,
    /// The margin γ₁ of the alignment loss O_G.
    pub alignment_margin: f32,
    /// Wrong partners for each end of each seed.
    pub wrong_partners: usize,
    /// The margin γ₂ of the triple loss O_K.
    pub triple_margin: f32,
    /// The weight of O_K beside O_G.
    pub triple_weight: f32,
    /// Corrupted triples for each true one.
    pub corruptions: usize,
    /// Epochs between draws of wrong partners and corrupted triples.
    pub redraw_every: usize,
}

impl Settings {
    /// The defaults for `model`. `docs/reproduce-zh-ko.md` says why they depart from
    /// [`literal`](Self::literal).
    pub fn new(model: Model) -> Self {
        let paper = Self { equations: Equations::Practical, ..Self::literal(model) };
        let gat = |triple_weight| Self {
            learning_rate: 0.02,
            heads: 2,
            dropout: 0.3,
            // Unit rows are at most 2 apart, so the paper's margins could never be met.
            alignment_margin: 1.0,
            triple_margin: 0.7,
            triple_weight,
            ..paper
        };
        match model {
            Model::MTransE => paper,
            Model::GcnAlign => Self { wrong_partners: 5, redraw_every: 10, ..paper },
            Model::GatRotatE => gat(0.3),
            _ => gat(1.0),
        }
    }

    /// The paper's equations and figures. What it omits is as in KECG, the model that it extends.
    pub fn literal(model: Model) -> Self {
        Self {
            model,
            equations: Equations::Literal,
            seed: 0,
            epochs: 500,
            learning_rate: 0.01,
            width: 128,
            layers: 2,
            heads: 1,
            dropout: 0.0,
            alignment_margin: 3.0,
            wrong_partners: 25,
            triple_margin: 3.0,
            triple_weight: 1.0,
            corruptions: 2,
            redraw_every: 5,
        }
    }

    /// Refuses settings that no model can be trained with.
    pub fn check(&self) -> Result<()> {
        let counts = [
            ("width", self.width),
            ("number of layers", self.layers),
            ("number of heads", self.heads),
            ("number of wrong partners", self.wrong_partners),
            ("number of corruptions", self.corruptions),
            ("time between draws", self.redraw_every),
        ];
        let numbers = [
            ("learning rate", self.learning_rate),
            ("alignment margin", self.alignment_margin),
            ("triple margin", self.triple_margin),
            ("triple weight", self.triple_weight),
        ];
        for (name, value) in
            counts.map(|(name, count)| (name, count as f32)).into_iter().chain(numbers)
        {
            if !(value > 0.0 && value.is_finite()) {
                return Err(Error::Invalid(format!("the {name} must be above zero, not {value}")));
            }
        }
        if !(0.0..1.0).contains(&self.dropout) {
            let rate = self.dropout;
            return Err(Error::Invalid(format!(
                "the dropout must be from 0 to below 1, not {rate}"
            )));
        }
        if self.model == Model::GatRotatE && self.width % 2 == 1 {
            return Err(Error::Invalid(format!("RotatE needs an even width, not {}", self.width)));
        }
        if self.equations == Equations::Literal
            && matches!(self.model, Model::MTransE | Model::GcnAlign)
        {
            return Err(Error::Invalid(format!(
                "the literal equations are for GAT models, not {}",
                self.model
            )));
        }
        Ok(())
    }
}
