//! Trained vectors, and searches among them.

use candle_core::Tensor;
use ieum_ops::{Metric, Neighbour, gather_rows, nearest_both_ways};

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
    /// For each of these entities of each side, the `k` nearest of the other side's, nearest first.
    /// Each neighbour's key is an entity.
    pub fn nearest(&self, entities: [&[u32]; 2], k: usize) -> Result<[Vec<Vec<Neighbour>>; 2]> {
        let [left, right] = [0, 1].map(|side| gather_rows(&self.sides[side], entities[side]));
        let mut found = nearest_both_ways([&left?, &right?], k, self.metric)?;
        for (found, others) in found.iter_mut().zip([entities[1], entities[0]]) {
            found.iter_mut().flatten().for_each(|near| near.key = others[near.key as usize]);
        }
        Ok(found)
    }
}
