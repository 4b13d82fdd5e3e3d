//! Pretrained encoders of the BERT and XLM-R families. This crate knows no entities and no network.
//!
//! A [`Model`] is what a folder holds. Its [`Tokeniser`] turns text into ids, and [`Frozen`] turns
//! those into states. A [`Tuner`] trains the same weights, which candle's own models cannot do.
//!
//! ```
//! use candle_core::Device;
//! use ieum_transformer::{Family, Frozen, toy};
//!
//! // For a real one: `Model::open(folder)?`.
//! let model = toy(Family::Bert, "서울은 크다")?;
//! let tokeniser = model.tokeniser()?;
//! let pieces = tokeniser.pieces("서울은 크다")?;
//! let states = Frozen::new(&model, &Device::Cpu)?.states(&tokeniser.sequence(&pieces))?;
//! assert_eq!(states.len(), (pieces.len() + 2) * model.width());
//! # Ok::<(), ieum_transformer::Error>(())
//! ```

mod config;
mod error;
mod frozen;
mod layers;
mod model;
mod tokeniser;
mod toy;
mod tuner;

pub use config::Family;
pub use error::{Error, Result};
pub use frozen::Frozen;
pub use layers::Layers;
pub use model::{FILES, Model};
pub use tokeniser::{Piece, Tokeniser};
pub use toy::toy;
pub use tuner::{Tuner, adam, rate_share};
