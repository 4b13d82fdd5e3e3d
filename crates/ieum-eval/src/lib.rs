//! Metrics. This crate knows no files and no models.
//!
//! ```
//! use ieum_eval::{Ranking, rank_among};
//!
//! // The second answer ties with a rival, which counts as a miss.
//! let ranks = [rank_among(0.9, [0.1]), rank_among(0.5, [0.5])];
//! assert_eq!(Ranking::from_ranks(ranks.map(Some)).hits_at_1, 0.5);
//! ```

mod calibration;
mod clusters;
pub mod links;
mod matches;
mod ranking;
mod retrieval;

pub use calibration::calibration_error;
pub use clusters::{ClusterScores, Rates};
pub use matches::{Acceptance, GoldPairs, LEAST_ACCEPTED, is_accepted};
pub use ranking::{Ranking, rank_among};
pub use retrieval::Retrieval;
