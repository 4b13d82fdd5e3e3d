//! What the scorers and the graph layers have in common.

use candle_core::{Result, Tensor};
use candle_nn::{Init, VarBuilder};
use ieum_ops::glorot;

/// The length of span and entity vectors.
pub(crate) const WIDTH: usize = 32;

/// One stage's verdicts on a batch.
pub(crate) struct Scores {
    /// Each choice's chance among its span's, given that the span is a mention.
    pub(crate) choices: Tensor,
    /// Each span's logit of being a mention.
    pub(crate) mentions: Tensor,
}

/// A weight between layers.
pub(super) fn dense(
    builder: &VarBuilder,
    name: &str,
    inputs: usize,
    outputs: usize,
) -> Result<Tensor> {
    builder.get_with_hints((inputs, outputs), name, glorot(inputs, outputs))
}

/// A weight that gives a logit. It starts at zero, so that the built-in weights decide at first.
pub(super) fn readout(builder: &VarBuilder, name: &str, inputs: usize) -> Result<Tensor> {
    builder.get_with_hints((inputs, 1), name, Init::Const(0.0))
}
