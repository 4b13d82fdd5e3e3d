//! Fused, differentiable [candle](candle_core) operations on sparse graphs, for the CPU and CUDA.
//! This crate knows no models and no files.
//!
//! No operation holds a row for each edge or a matrix of all pairs. All take `f32`. On the CPU
//! their results do not depend on the number of threads.
//!
//! ```
//! use candle_core::{Device, Tensor, Var};
//! use ieum_ops::{Activation, SparseGraph, sparse_product};
//!
//! // The one target receives from both sources.
//! let graph = SparseGraph::from_rows(2, [[0, 1]])?;
//! let weights = Var::new(&[0.5f32, 2.0], &Device::Cpu)?;
//! let x = Tensor::new(&[[2f32, 0.0], [1.0, 3.0]], &Device::Cpu)?;
//! let sum = sparse_product(&graph, &weights, &x, Activation::Identity)?;
//! assert_eq!(sum.to_vec2::<f32>()?, [[3.0, 6.0]]);
//!
//! let gradients = sum.sum_all()?.backward()?;
//! assert_eq!(gradients.get(&weights).unwrap().to_vec1::<f32>()?, [2.0, 4.0]);
//! # Ok::<(), candle_core::Error>(())
//! ```

mod activation;
mod adagrad;
mod attention;
mod autograd;
pub mod check;
#[cfg(feature = "cuda")]
mod cuda;
mod dense;
mod device;
mod dropout;
mod graph;
mod launch;
mod linear;
mod margin;
mod nearest;
mod parameters;
mod product;
mod score;
pub mod simd;
mod softmax;
mod table;
#[cfg(test)]
mod tests;

pub use activation::{Activation, activate};
pub use adagrad::AdaGrad;
pub use attention::{LEAK, attend};
pub use device::{cuda_device, overlap};
pub use dropout::dropout;
pub use graph::SparseGraph;
pub use linear::linear;
pub use margin::margin_loss;
pub use nearest::{Neighbour, nearest, nearest_both_ways};
pub use parameters::{Parameters, glorot, seeded_rng};
pub use product::{sparse_product, sum_rows};
pub use score::{Geometry, Metric, Pairs, Triples, pair_distances, triple_scores};
pub use softmax::edge_softmax;
pub use table::{SparseTable, gather_rows};
