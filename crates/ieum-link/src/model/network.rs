//! Span vectors, entity vectors, the biaffine scorer and the two ways to abstain.

use std::collections::HashMap;

use candle_core::{DType, Device, Result, Tensor};
use candle_nn::{Init, VarBuilder};
use ieum_ops::{
    Activation, SparseTable, activate, edge_softmax, gather_rows, linear, sparse_product,
};
use serde::{Deserialize, Serialize};

use super::Batch;
use super::biaffine::Biaffine;
use super::graph::{Coherence, Relations};
use super::parts::{Scores, WIDTH, dense, readout};
use crate::evidence::{CandidateFeatures, Profile, ReadSpan, SpanFeatures};
use crate::{GraphLayer, Settings};

const HIDDEN: usize = 64;
/// The vectors could learn a small corpus by heart, so they are thinned most.
const VECTOR_DROPOUT: f32 = 0.5;
const STATE_DROPOUT: f32 = 0.3;
const HIDDEN_DROPOUT: f32 = 0.2;

/// What a network's weights are sized by.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub(crate) encoder_width: usize,
    /// The rows that hashed tokens share.
    pub(crate) token_rows: u32,
    /// The entities that have a learned vector, in order. Their rows follow the tokens'.
    pub(crate) familiar: Vec<u32>,
}

pub(crate) struct Network {
    pub(crate) shape: Shape,
    pub(crate) table: SparseTable,
    /// What each hashed token adds to the logit of being a mention.
    pub(crate) cues: SparseTable,
    span_from_states: Tensor,
    entity_from_topic: Tensor,
    scorer: Scorer,
    detector: Detector,
    coherence: Option<Coherence>,
    /// In the place of the scorer and the detector, for the talk's model alone.
    biaffine: Option<Biaffine>,
}

/// The built-in weights of some features, plus what training has changed about them.
struct Linear {
    built_in: Tensor,
    change: Tensor,
}

impl Linear {
    fn new(built_in: &[f32], builder: &VarBuilder) -> Result<Self> {
        Ok(Self {
            built_in: Tensor::from_slice(built_in, (built_in.len(), 1), builder.device())?,
            change: readout(builder, "linear", built_in.len())?,
        })
    }

    fn forward(&self, features: &Tensor) -> Result<Tensor> {
        linear(features, &(&self.built_in + &self.change)?)
    }
}

/// Scores each choice: a biaffine term of span and entity, and a hidden layer over it and the features.
struct Scorer {
    linear: Linear,
    bilinear: Tensor,
    from_features: Tensor,
    from_span: Tensor,
    from_entity: Tensor,
    from_product: Tensor,
    deeper: Tensor,
    out: Tensor,
}

impl Scorer {
    fn new(builder: &VarBuilder) -> Result<Self> {
        Ok(Self {
            linear: Linear::new(&CandidateFeatures::BUILT_IN, builder)?,
            bilinear: readout(builder, "bilinear", WIDTH)?,
            from_features: dense(builder, "from_features", CandidateFeatures::COUNT, HIDDEN)?,
            from_span: dense(builder, "from_span", SpanFeatures::COUNT + WIDTH, HIDDEN)?,
            from_entity: dense(builder, "from_entity", WIDTH, HIDDEN)?,
            deeper: dense(builder, "deeper", HIDDEN, HIDDEN)?,
            from_product: dense(builder, "from_product", WIDTH, HIDDEN)?,
            out: readout(builder, "out", HIDDEN)?,
        })
    }

    /// The logits and the hidden rows. `described` is each span's features beside its vector.
    fn forward(
        &self,
        batch: &Batch,
        [spans, described, entities]: [&Tensor; 3],
    ) -> Result<[Tensor; 2]> {
        let by_span = |rows: &Tensor| gather_rows(rows, &batch.span_of_choice);
        let by_entity = |rows: &Tensor| gather_rows(rows, &batch.entity_of_choice);
        let product = (by_span(spans)? * by_entity(entities)?)?;
        let sum = (linear(&batch.choice_features, &self.from_features)?
            + linear(&product, &self.from_product)?
            + by_span(&linear(described, &self.from_span)?)?
            + by_entity(&linear(entities, &self.from_entity)?)?)?;
        let hidden = activate(&sum, Activation::Relu)?;
        let thinned = batch.thin(&hidden, HIDDEN_DROPOUT)?;
        let deep = activate(&linear(&thinned, &self.deeper)?, Activation::Relu)?;
        let hidden = (hidden + deep)?;
        let logits = (self.linear.forward(&batch.choice_features)?
            + linear(&product, &self.bilinear)?
            + linear(&hidden, &self.out)?)?;
        Ok([logits.squeeze(1)?, hidden])
    }
}

/// Says whether a span is a mention, from itself and from its choices as likely as they are.
struct Detector {
    linear: Linear,
    from_span: Tensor,
    from_choices: Tensor,
    out: Tensor,
}

impl Detector {
    fn new(builder: &VarBuilder) -> Result<Self> {
        Ok(Self {
            linear: Linear::new(&SpanFeatures::BUILT_IN, builder)?,
            from_span: dense(builder, "from_span", SpanFeatures::COUNT + WIDTH, HIDDEN)?,
            from_choices: dense(builder, "from_choices", HIDDEN, HIDDEN)?,
            out: readout(builder, "out", HIDDEN)?,
        })
    }

    fn forward(&self, batch: &Batch, [described, chances, hidden]: [&Tensor; 3]) -> Result<Tensor> {
        let pooled =
            sparse_product(&batch.choices, &chances.detach(), hidden, Activation::Identity)?;
        let sum = (linear(described, &self.from_span)? + linear(&pooled, &self.from_choices)?)?;
        let learned = linear(&activate(&sum, Activation::Relu)?, &self.out)?;
        (self.linear.forward(&batch.span_features)? + learned)?.squeeze(1)
    }
}

impl Network {
    pub(crate) fn new(shape: Shape, settings: &Settings, builder: &VarBuilder) -> Result<Self> {
        let rows = shape.token_rows as usize + shape.familiar.len();
        let has_graph = settings.graph != GraphLayer::None;
        Ok(Self {
            table: SparseTable::new(builder.get_with_hints(
                (rows, WIDTH),
                "table",
                Init::Const(0.0),
            )?)?,
            cues: SparseTable::new(readout(builder, "cues", shape.token_rows as usize)?)?,
            span_from_states: dense(builder, "span_from_states", 3 * shape.encoder_width, WIDTH)?,
            entity_from_topic: dense(builder, "entity_from_topic", shape.encoder_width, WIDTH)?,
            scorer: Scorer::new(&builder.pp("scorer"))?,
            detector: Detector::new(&builder.pp("detector"))?,
            coherence: has_graph
                .then(|| Coherence::new(settings, &builder.pp("graph")))
                .transpose()?,
            biaffine: settings
                .literal
                .then(|| Biaffine::new(&builder.pp("biaffine")))
                .transpose()?,
            shape,
        })
    }

    /// Trained `weights`, on the CPU wherever they were trained. A window is a hundred tiny operations,
    /// which every core can do at once, and which would queue for a GPU's one thread.
    pub(crate) fn for_linking(
        shape: Shape,
        settings: &Settings,
        weights: HashMap<String, Tensor>,
    ) -> Result<Self> {
        Self::new(shape, settings, &VarBuilder::from_tensors(weights, DType::F32, &Device::Cpu))
    }

    pub(crate) fn device(&self) -> &Device {
        self.span_from_states.device()
    }

    /// The network that gives the relation between two spans, if the graph layer uses one.
    pub(crate) fn relations(&self) -> Option<&Relations> {
        self.coherence.as_ref()?.relations()
    }

    /// Each span's vector: the encoder's states at its start and end, and the characters there.
    pub(crate) fn spans(&self, batch: &Batch) -> Result<Tensor> {
        let edges = batch.spans.iter().map(|span| span.edges.map(|token| self.token(token)));
        let states = batch.thin(&batch.span_states, STATE_DROPOUT)?;
        linear(&states, &self.span_from_states)? + self.table.bags(edges)?
    }

    /// Each entity's vector: from its text alone, plus a learned one if it is familiar.
    pub(crate) fn entities(&self, entities: &[Option<(&Profile, bool)>]) -> Result<Tensor> {
        let width = self.shape.encoder_width;
        let mut topics = Vec::with_capacity(entities.len() * width);
        for (entity, rows) in entities.iter().zip(1..) {
            topics.extend_from_slice(entity.map_or(&[], |(profile, _)| &profile.vector));
            topics.resize(rows * width, 0.0);
        }
        let rows = |entity: &Option<(&Profile, bool)>| {
            let kind = entity.map_or([0; 4], |(profile, _)| profile.kind_tokens);
            let familiar = entity.filter(|&(_, is_familiar)| is_familiar);
            let at =
                familiar.and_then(|(it, _)| self.shape.familiar.binary_search(&it.entity).ok());
            let learned = at.map(|at| (self.shape.token_rows + at as u32, 1.0));
            kind.map(|token| self.token(token)).into_iter().chain(learned)
        };
        let topics = Tensor::from_vec(topics, (entities.len(), width), self.device())?;
        linear(&topics, &self.entity_from_topic)? + self.table.bags(entities.iter().map(rows))?
    }

    /// What the characters and words around each span, and the kind of thing that it names, say
    /// of its being a mention.
    fn cued(&self, batch: &Batch) -> Result<Tensor> {
        let tokens = |span: &&ReadSpan| {
            let first = span.choices.iter().find_map(|choice| choice.profile.as_ref());
            let kind = first.into_iter().flat_map(|profile| profile.kind_tokens);
            Vec::from_iter(
                span.edges.into_iter().chain(span.words).chain(kind).map(|it| self.token(it)),
            )
        };
        self.cues.bags(batch.spans.iter().map(tokens))?.squeeze(1)
    }

    fn token(&self, hash: u32) -> (u32, f32) {
        (hash % self.shape.token_rows.max(1), 0.5)
    }

    /// Each choice's logit, and the scores.
    fn score(&self, batch: &Batch, spans: &Tensor, entities: &Tensor) -> Result<(Tensor, Scores)> {
        let described = Tensor::cat(&[&batch.span_features, spans], 1)?;
        let [logits, hidden] = self.scorer.forward(batch, [spans, &described, entities])?;
        let choices = edge_softmax(&batch.choices, &logits)?;
        let mentions = self.detector.forward(batch, [&described, &choices, &hidden])?;
        Ok((logits, Scores { choices, mentions: (mentions + self.cued(batch)?)? }))
    }

    /// The scores of each span by itself, and then, if there is a graph layer, among its neighbours.
    pub(crate) fn forward(&self, batch: &Batch) -> Result<(Scores, Option<Scores>)> {
        let (spans, entities) = (self.spans(batch)?, self.entities(&batch.entities)?);

        let (spans, entities) =
            (batch.thin(&spans, VECTOR_DROPOUT)?, batch.thin(&entities, VECTOR_DROPOUT)?);
        let (logits, alone) = match &self.biaffine {
            Some(biaffine) => biaffine.forward(batch, &spans, &entities)?,
            None => self.score(batch, &spans, &entities)?,
        };
        let together = match &self.coherence {
            Some(coherence) => coherence.forward(batch, &alone, [&logits, &spans, &entities])?,
            None => None,
        };
        Ok((alone, together))
    }
}
