//! What is a text about? Vectors for spans and entities, from any encoder behind one trait.

mod light;
mod pretrained;
mod pretraining;

use std::ops::Range;

pub(crate) use light::LightEncoder;
pub use pretrained::Pretrained;
pub(crate) use pretrained::open_pretrained;
pub(crate) use pretraining::Pretraining;

use crate::{Passage, Result};

/// An encoder's view of one span. Each vector has unit length, or is zero.
#[derive(Clone, Debug)]
pub struct SpanStates {
    /// The state at the span's start.
    pub start: Vec<f32>,
    /// The state at its end.
    pub end: Vec<f32>,
    /// The whole passage.
    pub whole: Vec<f32>,
}

/// Puts texts and entities in one space, where a high cosine means that they are on one subject.
///
/// The linker calls it from many threads, and keeps the entities' vectors.
pub trait Encoder: Send + Sync {
    /// The length of its vectors.
    fn width(&self) -> usize;

    /// The vector of an entity, whose passage is its title, a line feed and its description.
    fn entity(&self, passage: &Passage) -> Result<Vec<f32>>;

    /// The states of each span, a range of [`Passage::chars`].
    fn spans(&self, passage: &Passage, spans: &[Range<usize>]) -> Result<Vec<SpanStates>>;

    /// Whether its vectors say anything. A few entities are too little text to learn any from.
    fn tells_topics(&self) -> bool {
        true
    }

    /// Says that the same passages will come again and again, so that their states are worth keeping.
    fn expect_epochs(&self) {}
}

fn unit(vector: &[f32]) -> Vec<f32> {
    /// What is left of a sum after taking all its parts away again is rounding, not a direction.
    const SHORTEST: f32 = 1e-3;
    let length = dot(vector, vector).sqrt();
    let scale = if length > SHORTEST { 1.0 / length } else { 0.0 };
    vector.iter().map(|x| x * scale).collect()
}

/// Sums in lanes, which the compiler may vectorise because the order is spelt out.
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_lanes, a_rest), (b_lanes, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}
