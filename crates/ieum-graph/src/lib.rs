//! Sparse rows and the algorithms over them. This crate knows only numbers: no ids or tensors.
//!
//! ```
//! use ieum_graph::{Csr, Matching};
//!
//! // Row 0 likes both columns equally, but row 1 has no other choice than column 1.
//! let candidates: Csr<u32> = [vec![0, 1], vec![1]].into_iter().collect();
//! let matching = Matching::solve(&candidates, 2, &[6.0, 6.0, 6.0], 20);
//! assert!(matching.log_odds[0] > 4.0 && matching.log_odds[1] < -4.0);
//! ```

mod accumulator;
mod components;
mod csr;
mod matching;
mod partition;
mod prefetch;

pub use accumulator::{Accumulator, keep_best};
pub use components::Connectivity;
pub use csr::Csr;
pub use matching::{Matching, sigmoid};
pub use partition::Partition;
pub use prefetch::{prefetch, prefetch_at};
