//! Alignment by trained embeddings: GAT+TransH and the models it is compared with.

mod candidates;
mod export;
mod training;

pub use candidates::propose;
pub use export::EmbeddingFormat;
pub use ieum_joint::{Embeddings, Equations, Losses, Model, Settings};
pub use training::{Trained, Training, numbered};
