//! Trained vectors, and searches among them.

use candle_core::Tensor;
use ieum_ops::{Metric, Neighbour, gather_rows, nearest};

use crate::error::Result;

/// A vector for each entity of two graphs. Side 0 is the left and side 1 the right.
#[derive(Clone, Debug)]
pub struct Embeddings {
    /// Each side's vectors, `[entities, width]`.
    pub sides: [Tensor; 2],
    /// How the model compares them.
    pub metric: Metric,
}

impl Embeddings {
    /// For each of `queries` on `side`, the `k` nearest of `candidates` on the other side, nearest
    /// first. Each neighbour's key is an entity.
    pub fn nearest(
        &self,
        side: usize,
        queries: &[u32],
        candidates: &[u32],
        k: usize,
    ) -> Result<Vec<Vec<Neighbour>>> {
        let rows = gather_rows(&self.sides[side], queries)?;
        let keys = gather_rows(&self.sides[1 - side], candidates)?;
        let mut found = nearest(&rows, &keys, k, self.metric)?;
        found.iter_mut().flatten().for_each(|near| near.key = candidates[near.key as usize]);
        Ok(found)
    }
}
