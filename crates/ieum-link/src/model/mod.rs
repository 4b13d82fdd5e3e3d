//! Which candidate, and is it a mention at all? The network, on candle.

mod batch;
mod biaffine;
mod by_name;
mod graph;
mod network;
mod parts;
mod weights;

pub(crate) use batch::Batch;
pub(crate) use by_name::{Tensors, join_by_feature, split_by_feature};
pub(crate) use network::{Network, Shape};
pub(crate) use parts::{Scores, WIDTH};
pub(crate) use weights::{load_tensors, store_tensors};
