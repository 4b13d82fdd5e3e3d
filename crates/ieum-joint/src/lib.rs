//! Trains one embedding space for two knowledge graphs, in which partners lie close together.
//! This crate knows entities only by number: no ids, names or users' file formats.
//!
//! The main model is GAT joined with TransH (Jin, Cui, Zhao and Zhang 2021).
//!
//! ```
//! use candle_core::Device;
//! use ieum_joint::{Model, Problem, Settings, Side, Trainer};
//!
//! // The same chain twice. Every link but the middle one is a seed.
//! let chain = Side { entities: 5, relations: 1, triples: (0..4).map(|e| [e, 0, e + 1]).collect() };
//! let problem = Problem::new([chain.clone(), chain], &[[0, 0], [1, 1], [3, 3], [4, 4]])?;
//! let mut trainer = Trainer::new(&problem, &Settings::new(Model::GatTransH), &Device::Cpu)?;
//! for _ in 0..30 {
//!     trainer.step()?;
//! }
//! let [nearest, _] = trainer.embeddings()?.nearest([&[2], &[0, 2, 4]], 1)?;
//! assert_eq!(nearest[0][0].key, 2);
//! # Ok::<(), ieum_joint::Error>(())
//! ```

mod checkpoint;
mod embeddings;
mod error;
mod models;
mod negatives;
mod problem;
mod settings;
#[cfg(test)]
mod tests;
mod trainer;

pub use embeddings::Embeddings;
pub use error::{Error, Result};
pub use problem::{Problem, Side};
pub use settings::{Equations, Model, Settings};
pub use trainer::{Losses, Trainer};
