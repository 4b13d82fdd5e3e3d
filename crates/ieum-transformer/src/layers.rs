//! The encoder in operations that all pass gradients, on any device.
//!
//! candle's `LayerNorm` and `softmax_last_dim` drop them without an error, so neither is used.

use candle_core::{D, Device, Result as TensorResult, Shape, Tensor};
use candle_nn::{Init, VarBuilder};
use ieum_ops::{SparseTable, gather_rows};

use crate::Result;
use crate::config::Config;

/// Only a model with no stored weights starts from this.
const START: Init = Init::Uniform { lo: -0.5, up: 0.5 };

/// A dense layer, whose weight is `[outputs, inputs]`, or the scale and shift of a normalisation.
pub(crate) struct Affine {
    pub(crate) weight: Tensor,
    pub(crate) bias: Tensor,
}

impl Affine {
    fn new(shape: impl Into<Shape>, builder: &VarBuilder) -> TensorResult<Self> {
        let weight = builder.get_with_hints(shape, "weight", START)?;
        Ok(Self { bias: builder.get_with_hints(weight.dim(0)?, "bias", START)?, weight })
    }

    fn apply(&self, rows: &Tensor) -> TensorResult<Tensor> {
        rows.matmul(&self.weight.t()?)?.broadcast_add(&self.bias)
    }

    fn normalise(&self, rows: &Tensor, epsilon: f64) -> TensorResult<Tensor> {
        let centred = rows.broadcast_sub(&rows.mean_keepdim(1)?)?;
        let deviation = (centred.sqr()?.mean_keepdim(1)? + epsilon)?.sqrt()?;
        centred.broadcast_div(&deviation)?.broadcast_mul(&self.weight)?.broadcast_add(&self.bias)
    }
}

/// Attention and then a feed-forward network, each added to its input and normalised.
pub(crate) struct Block<Dense = Affine, Norm = Affine> {
    /// Queries, keys and values.
    pub(crate) projections: [Dense; 3],
    pub(crate) attended: Dense,
    pub(crate) up: Dense,
    pub(crate) down: Dense,
    pub(crate) norms: [Norm; 2],
}

impl Block {
    fn new(config: &Config, builder: &VarBuilder) -> TensorResult<Self> {
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        let square = |name| Affine::new((width, width), &builder.pp("attention").pp(name));
        let norm = |name| Affine::new(width, &builder.pp(name).pp("LayerNorm"));
        Ok(Self {
            projections: [square("self.query")?, square("self.key")?, square("self.value")?],
            attended: square("output.dense")?,
            up: Affine::new((inner, width), &builder.pp("intermediate.dense"))?,
            down: Affine::new((width, inner), &builder.pp("output.dense"))?,
            norms: [norm("attention.output")?, norm("output")?],
        })
    }
}

/// What a block is made of: on tensors, which pass gradients, or on the CPU's packed weights.
pub(crate) trait Arithmetic {
    type Rows;
    type Dense;
    type Norm;

    fn dense(&self, layer: &Self::Dense, rows: &Self::Rows) -> TensorResult<Self::Rows>;
    /// Each head's mixture of the values, from queries, keys and values.
    fn attend(&self, projected: [Self::Rows; 3]) -> TensorResult<Self::Rows>;
    fn gelu(&self, rows: Self::Rows) -> TensorResult<Self::Rows>;
    fn add_and_normalise(
        &self,
        norm: &Self::Norm,
        rows: Self::Rows,
        change: Self::Rows,
    ) -> TensorResult<Self::Rows>;
}

/// The forward pass through all blocks (Vaswani et al. 2017).
pub(crate) fn encode<A: Arithmetic>(
    on: &A,
    blocks: &[Block<A::Dense, A::Norm>],
    mut rows: A::Rows,
) -> TensorResult<A::Rows> {
    for Block { projections, attended, up, down, norms } in blocks {
        let [queries, keys, values] = projections.each_ref().map(|layer| on.dense(layer, &rows));
        let change = on.dense(attended, &on.attend([queries?, keys?, values?])?)?;
        rows = on.add_and_normalise(&norms[0], rows, change)?;
        let change = on.dense(down, &on.gelu(on.dense(up, &rows)?)?)?;
        rows = on.add_and_normalise(&norms[1], rows, change)?;
    }
    Ok(rows)
}

/// A batch of padded sequences.
struct Tensors<'a> {
    config: &'a Config,
    /// `[sequences, 1, 1, length]`, added to the attention's logits.
    mask: Tensor,
}

impl Arithmetic for Tensors<'_> {
    type Rows = Tensor;
    type Dense = Affine;
    type Norm = Affine;

    fn dense(&self, layer: &Affine, rows: &Tensor) -> TensorResult<Tensor> {
        layer.apply(rows)
    }

    fn attend(&self, projected: [Tensor; 3]) -> TensorResult<Tensor> {
        let ((sequences, _, _, length), head) = (self.mask.dims4()?, self.config.head_size());
        let (shape, by_head) = (
            projected[0].shape().clone(),
            (sequences, length, self.config.num_attention_heads, head),
        );
        let [queries, keys, values] =
            projected.map(|rows| rows.reshape(by_head)?.transpose(1, 2)?.contiguous());
        let logits = (queries?.matmul(&keys?.t()?)? / (head as f64).sqrt())?;
        let shares = candle_nn::ops::softmax(&logits.broadcast_add(&self.mask)?, D::Minus1)?;
        shares.matmul(&values?)?.transpose(1, 2)?.reshape(shape)
    }

    fn gelu(&self, rows: Tensor) -> TensorResult<Tensor> {
        rows.gelu_erf()
    }

    fn add_and_normalise(
        &self,
        norm: &Affine,
        rows: Tensor,
        change: Tensor,
    ) -> TensorResult<Tensor> {
        norm.normalise(&(change + rows)?, self.config.epsilon())
    }
}

/// A whole encoder.
pub struct Layers {
    pub(crate) config: Config,
    pub(crate) words: SparseTable,
    pub(crate) positions: Tensor,
    /// Tell the texts of a pair apart. A single text has the first.
    pub(crate) segments: Tensor,
    pub(crate) norm: Affine,
    pub(crate) blocks: Vec<Block>,
}

impl Layers {
    pub(crate) fn new(config: &Config, builder: &VarBuilder) -> Result<Self> {
        let table = |name, rows| {
            let name = format!("embeddings.{name}_embeddings.weight");
            builder.get_with_hints((rows, config.hidden_size), &name, START)
        };
        let block = |number| Block::new(config, &builder.pp("encoder.layer").pp(number));
        Ok(Self {
            config: config.clone(),
            words: SparseTable::new(table("word", config.vocab_size)?)?,
            positions: table("position", config.max_position_embeddings)?,
            segments: table("token_type", config.type_vocab_size)?,
            norm: Affine::new(config.hidden_size, &builder.pp("embeddings.LayerNorm"))?,
            blocks: (0..config.num_hidden_layers).map(block).collect::<TensorResult<_>>()?,
        })
    }

    /// Where its weights are.
    pub fn device(&self) -> &Device {
        self.positions.device()
    }

    /// The last layer's states, `[tokens, width]`, of the sequences laid end to end.
    pub fn forward(&self, sequences: &[Vec<u32>]) -> Result<Tensor> {
        let config = &self.config;
        let length = sequences.iter().map(Vec::len).max().unwrap_or(0);
        let (mut ids, mut mask, mut real) = (Vec::new(), Vec::new(), Vec::new());
        for sequence in sequences {
            config.check(sequence)?;
            let start = ids.len();
            real.extend(start as u32..(start + sequence.len()) as u32);
            ids.extend(sequence);
            mask.resize(ids.len(), 0.0);
            ids.resize(start + length, 0);
            mask.resize(ids.len(), f32::MIN);
        }
        let mask = Tensor::from_vec(mask, (sequences.len(), 1, 1, length), self.device())?;
        let places = self.positions.narrow(0, config.first_position(), length)?;
        let places = places.broadcast_add(&self.segments.narrow(0, 0, 1)?)?;
        let words = self.words.gather(&ids)?.reshape((sequences.len(), length, ()))?;
        let rows = words.broadcast_add(&places)?.flatten_to(1)?;
        let rows = self.norm.normalise(&rows, config.epsilon())?;
        let rows = encode(&Tensors { config, mask }, &self.blocks, rows)?;
        Ok(gather_rows(&rows, &real)?)
    }
}
