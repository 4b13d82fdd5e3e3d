//! The talk's scorer alone (Hong 2020), which sees the two vectors and none of Ieum's features.

use candle_core::{Result, Tensor};
use candle_nn::VarBuilder;
use ieum_ops::{Activation, activate, edge_softmax, gather_rows, linear, sparse_product};

use super::Batch;
use super::parts::{Scores, WIDTH, dense, readout};

pub(super) struct Biaffine {
    bilinear: Tensor,
    of_entity: Tensor,
    /// A hidden layer over a span and its likely entity says whether it is a mention.
    hidden: Tensor,
    mention: Tensor,
}

impl Biaffine {
    pub(super) fn new(builder: &VarBuilder) -> Result<Self> {
        Ok(Self {
            bilinear: dense(builder, "bilinear", WIDTH, WIDTH)?,
            of_entity: readout(builder, "of_entity", WIDTH)?,
            hidden: dense(builder, "hidden", 2 * WIDTH, WIDTH)?,
            mention: readout(builder, "mention", WIDTH)?,
        })
    }

    /// Each choice's logit `sᵀ U e + w · e`, and the scores. A term of the span alone would cancel.
    pub(super) fn forward(
        &self,
        batch: &Batch,
        spans: &Tensor,
        entities: &Tensor,
    ) -> Result<(Tensor, Scores)> {
        let entities = gather_rows(entities, &batch.entity_of_choice)?;
        let product =
            (gather_rows(&linear(spans, &self.bilinear)?, &batch.span_of_choice)? * &entities)?;
        let logits = (product.sum(1)? + linear(&entities, &self.of_entity)?.squeeze(1)?)?;
        let choices = edge_softmax(&batch.choices, &logits)?;
        let likely =
            sparse_product(&batch.choices, &choices.detach(), &entities, Activation::Identity)?;
        let hidden = linear(&Tensor::cat(&[spans, &likely], 1)?, &self.hidden)?;
        let mentions = linear(&activate(&hidden, Activation::Relu)?, &self.mention)?.squeeze(1)?;
        Ok((logits, Scores { choices, mentions }))
    }
}
