//! The rows of the table, and the paper's figures for them.

use clap::ValueEnum;
use clap::builder::PossibleValue;
use ieum::embed::{Model, Settings};

use super::runs::Method;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Row {
    Model(Model),
    /// TransH+GAT, to the letter of the paper.
    Literal,
    /// Ieum's default method.
    Matcher {
        names: bool,
    },
}

impl Row {
    /// The paper's rows in its order, then ours.
    pub(super) const ALL: [Self; 11] = [
        Self::Model(Model::MTransE),
        Self::Model(Model::GcnAlign),
        Self::Model(Model::GatTransR),
        Self::Model(Model::GatTransD),
        Self::Model(Model::GatTransE),
        Self::Model(Model::GatRotatE),
        Self::Model(Model::GatTransH),
        Self::Model(Model::Gat),
        Self::Literal,
        Self::Matcher { names: false },
        Self::Matcher { names: true },
    ];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Model(model) => model.name(),
            Self::Literal => "literal",
            Self::Matcher { names: false } => "matcher-no-names",
            Self::Matcher { names: true } => "matcher",
        }
    }

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Model(Model::MTransE) => "MTransE",
            Self::Model(Model::GcnAlign) => "GCN-Align",
            Self::Model(Model::GatTransR) => "TransR+GAT",
            Self::Model(Model::GatTransD) => "TransD+GAT",
            Self::Model(Model::GatTransE) => "TransE+GAT",
            Self::Model(Model::GatRotatE) => "RotatE+GAT",
            Self::Model(Model::GatTransH) => "TransH+GAT",
            Self::Model(model) if model != Model::Gat => model.name(),
            Self::Model(_) => "GAT alone",
            Self::Literal => "TransH+GAT, literal",
            Self::Matcher { names: false } => "Default matcher, no names",
            Self::Matcher { names: true } => "Default matcher, with names",
        }
    }

    /// Hits@1, 5 and 10 on the paper's own data: Chinese to Korean, then Korean to Chinese.
    pub(super) fn published(self) -> Option<[f64; 6]> {
        let Self::Model(model) = self else { return None };
        Some(match model {
            Model::MTransE => [0.4282, 0.6750, 0.7533, 0.4294, 0.6833, 0.7622],
            Model::GcnAlign => [0.4387, 0.7077, 0.7981, 0.4359, 0.7089, 0.8029],
            Model::GatTransR => [0.4551, 0.7587, 0.8910, 0.4594, 0.7643, 0.8925],
            Model::GatTransD => [0.4570, 0.7618, 0.8940, 0.4632, 0.7709, 0.8942],
            Model::GatTransE => [0.4411, 0.7393, 0.8678, 0.4443, 0.7424, 0.8719],
            Model::GatRotatE => [0.4758, 0.7440, 0.8226, 0.4770, 0.7531, 0.8350],
            Model::GatTransH => [0.4979, 0.8074, 0.9167, 0.4962, 0.8089, 0.9176],
            _ => return None,
        })
    }

    pub(super) fn method(self, seed: u64) -> Method {
        match self {
            Self::Model(model) => Method::Trained(Settings { seed, ..Settings::new(model) }),
            Self::Literal => {
                Method::Trained(Settings { seed, ..Settings::literal(Model::GatTransH) })
            }
            Self::Matcher { names } => Method::Matcher { names, seed },
        }
    }
}

impl ValueEnum for Row {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}
