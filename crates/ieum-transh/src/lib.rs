//! Triple scorers behind one trait. This crate knows no graphs, training loops or files.
//!
//! A scorer owns its relations' weights. Entity vectors come from the caller, so they may be a
//! table or the output of an encoder.
//!
//! ```
//! use candle_core::{DType, Device, Tensor};
//! use ieum_ops::{Parameters, Triples, margin_loss};
//! use ieum_transh::{Scorer, Sizes, TransH};
//!
//! let sizes = Sizes { entities: 3, relations: 1, width: 8 };
//! let scorer = TransH::new(sizes, Parameters::new(7).builder(&Device::Cpu))?;
//! let entities = Tensor::ones((3, 8), DType::F32, &Device::Cpu)?;
//!
//! // A true triple, then a corrupted one. Their tails are alike, so the whole margin is missing.
//! let triples = Triples::from_iter([[0, 0, 1], [0, 0, 2]]);
//! let distances = scorer.distances(&entities, &triples)?;
//! assert_eq!(margin_loss(&distances.reshape((1, 2))?, 2.0)?.to_scalar::<f32>()?.round(), 2.0);
//! # Ok::<(), candle_core::Error>(())
//! ```

mod scorers;

use candle_core::{Result, Tensor};
use ieum_ops::Triples;
pub use scorers::*;

/// Says how far a triple is from holding.
pub trait Scorer: Send + Sync {
    /// A Euclidean distance for each triple, low for a plausible one. `entities` is
    /// `[entities, width]`.
    fn distances(&self, entities: &Tensor, triples: &Triples) -> Result<Tensor>;
}

/// What a scorer's weights are sized by.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// The number of entities.
    pub entities: usize,
    /// The number of relations.
    pub relations: usize,
    /// The width of an entity's vector.
    pub width: usize,
}
