//! An encoder whose weights no longer change.
//!
//! On the CPU a sequence runs on the calling thread alone, with no padding, so its states depend
//! neither on the number of threads nor on what is encoded beside it.

mod batcher;
mod matrix;
mod rows;

use candle_core::{Device, Result as TensorResult, Tensor};
use ieum_ops::cuda_device;

use self::batcher::Batcher;
use self::matrix::Matrix;
use self::rows::{Norm, gelu, softmax};
use crate::config::Config;
use crate::layers::{Affine, Arithmetic, Block, encode};
use crate::{Layers, Model, Result};

/// Turns sequences into states. Share it between threads.
pub struct Frozen {
    width: usize,
    engine: Engine,
}

enum Engine {
    Cpu(Box<Packed>),
    Gpu(Batcher),
}

/// The weights, laid out for the CPU.
struct Packed {
    config: Config,
    words: Tensor,
    /// Each position's embedding, with the first segment's added.
    places: Vec<f32>,
    norm: Norm,
    blocks: Vec<Block<Matrix, Norm>>,
}

impl Frozen {
    /// Lays the weights out for `device`. On a GPU it opens a stream of its own, so that the caller
    /// may go on driving `device`.
    pub fn new(model: &Model, device: &Device) -> Result<Self> {
        let engine = match device {
            Device::Cpu => Engine::Cpu(Box::new(Packed::new(model.layers(device)?)?)),
            _ => Engine::Gpu(Batcher::new(model, &cuda_device()?)?),
        };
        Ok(Self { width: model.width(), engine })
    }

    /// The length of a token's state.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The last layer's state of each token, one after another.
    pub fn states(&self, sequence: &[u32]) -> Result<Vec<f32>> {
        match &self.engine {
            Engine::Cpu(packed) => packed.states(sequence),
            Engine::Gpu(batcher) => batcher.states(sequence),
        }
    }
}

impl Packed {
    fn states(&self, sequence: &[u32]) -> Result<Vec<f32>> {
        let Self { config, words, places, norm, blocks } = self;
        config.check(sequence)?;
        let mut rows = Vec::with_capacity(sequence.len() * config.hidden_size);
        for &id in sequence {
            rows.extend(words.get(id as usize)?.to_vec1::<f32>()?);
        }
        norm.add_and_apply(&mut rows, places);
        Ok(encode(self, blocks, rows)?)
    }

    fn new(layers: Layers) -> Result<Self> {
        let config = &layers.config;
        let norm = |Affine { weight, bias }: &Affine| -> Result<Norm> {
            let epsilon = config.epsilon() as f32;
            Ok(Norm { scale: weight.to_vec1()?, shift: bias.to_vec1()?, epsilon })
        };
        let dense = |Affine { weight, bias }: &Affine| -> Result<Matrix> {
            let (outputs, inputs) = weight.dims2()?;
            let (weight, mut matrix) =
                (weight.flatten_all()?.to_vec1()?, Matrix::new(inputs, outputs));
            matrix.fill(&weight, [1, inputs], &bias.to_vec1()?);
            Ok(matrix)
        };
        let block =
            |Block { projections: [query, key, value], attended, up, down, norms }: Block| {
                Ok(Block {
                    projections: [dense(&query)?, dense(&key)?, dense(&value)?],
                    attended: dense(&attended)?,
                    up: dense(&up)?,
                    down: dense(&down)?,
                    norms: [norm(&norms[0])?, norm(&norms[1])?],
                })
            };
        let places = layers.positions.narrow(0, config.first_position(), config.longest())?;
        Ok(Self {
            places: places.broadcast_add(&layers.segments.get(0)?)?.flatten_all()?.to_vec1()?,
            norm: norm(&layers.norm)?,
            blocks: layers.blocks.into_iter().map(block).collect::<Result<_>>()?,
            words: layers.words.values().clone(),
            config: layers.config.clone(),
        })
    }
}

impl Arithmetic for Packed {
    type Rows = Vec<f32>;
    type Dense = Matrix;
    type Norm = Norm;

    fn dense(&self, layer: &Matrix, rows: &Vec<f32>) -> TensorResult<Vec<f32>> {
        let mut out = Vec::new();
        layer.apply(rows, &mut out);
        Ok(out)
    }

    fn attend(&self, [queries, keys, values]: [Vec<f32>; 3]) -> TensorResult<Vec<f32>> {
        let (width, head) = (self.config.hidden_size, self.config.head_size());
        let tokens = queries.len() / width;
        let (mut by_key, mut by_value) = (Matrix::new(head, tokens), Matrix::new(tokens, head));
        let (mut shares, mut out) = (vec![0.0; tokens * tokens], vec![0.0; queries.len()]);
        for start in (0..width).step_by(head) {
            by_key.fill(&keys[start..], [1, width], &[]);
            by_key.multiply(tokens, (&queries[start..], width), (&mut shares, tokens));
            softmax(&mut shares, tokens, (head as f32).sqrt().recip());
            by_value.fill(&values[start..], [width, 1], &[]);
            by_value.multiply(tokens, (&shares, tokens), (&mut out[start..], width));
        }
        Ok(out)
    }

    fn gelu(&self, mut rows: Vec<f32>) -> TensorResult<Vec<f32>> {
        gelu(&mut rows);
        Ok(rows)
    }

    fn add_and_normalise(
        &self,
        norm: &Norm,
        mut rows: Vec<f32>,
        change: Vec<f32>,
    ) -> TensorResult<Vec<f32>> {
        norm.add_and_apply(&mut rows, &change);
        Ok(rows)
    }
}
