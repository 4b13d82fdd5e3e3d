//! The network on candle: embeddings, residual blocks of dilated convolutions (Strubell et al.
//! 2017) and a softmax at each character.

use candle_core::{D, DType, Device, Result, Tensor, bail};
use candle_nn::Init;
use ieum_ops::Parameters;
use serde::Deserialize;

use crate::vocabulary::{ROLES, Vocabulary};

/// A convolution reads a character and one on either side.
pub(crate) const TAPS: usize = 3;
/// The width of an n-gram's embedding.
pub(crate) const GRAM_WIDTH: usize = 16;
/// Keeps a state of zeros from being divided by zero.
pub(crate) const EPSILON: f64 = 1e-5;

/// The size of a network.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shape {
    /// The width of a character's state.
    pub width: usize,
    /// The width inside a block.
    pub hidden: usize,
    /// For each block, how far away the two neighbours are that it reads.
    pub dilations: Vec<u32>,
}

/// One `T` for each tensor of weights.
#[derive(Clone, Debug)]
pub(crate) struct Weights<T = Tensor> {
    /// `[characters, width]`.
    pub(crate) characters: T,
    /// `[classes of words and n-grams, GRAM_WIDTH]`.
    pub(crate) grams: T,
    /// `[ROLES × GRAM_WIDTH, width]`.
    pub(crate) projection: T,
    /// `[blocks, TAPS × width, hidden]`.
    pub(crate) convolutions: T,
    /// `[blocks, hidden, width]`.
    pub(crate) mixers: T,
    /// `[width, classes]`.
    pub(crate) head: T,
}

impl<T> Weights<T> {
    pub(crate) fn each(&self) -> [&T; 6] {
        let Self { characters, grams, projection, convolutions, mixers, head } = self;
        [characters, grams, projection, convolutions, mixers, head]
    }

    /// Calls `make` with each tensor's name and its place in [`each`](Self::each).
    pub(crate) fn from_fn(mut make: impl FnMut(&'static str, usize) -> Result<T>) -> Result<Self> {
        Ok(Self {
            characters: make("characters", 0)?,
            grams: make("grams", 1)?,
            projection: make("projection", 2)?,
            convolutions: make("convolutions", 3)?,
            mixers: make("mixers", 4)?,
            head: make("head", 5)?,
        })
    }
}

/// A vocabulary, and weights that turn it into a class for each character.
#[derive(Clone, Debug)]
pub struct Network {
    pub(crate) shape: Shape,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) weights: Weights,
}

impl Shape {
    pub(crate) fn dims(&self, vocabulary: &Vocabulary, classes: usize) -> Weights<Vec<usize>> {
        let (width, hidden, blocks) = (self.width, self.hidden, self.dilations.len());
        Weights {
            characters: vec![vocabulary.character_count(), width],
            grams: vec![vocabulary.gram_count(), GRAM_WIDTH],
            projection: vec![ROLES * GRAM_WIDTH, width],
            convolutions: vec![blocks, TAPS * width, hidden],
            mixers: vec![blocks, hidden, width],
            head: vec![width, classes],
        }
    }
}

impl Network {
    /// An untrained network.
    pub fn new(
        shape: Shape,
        vocabulary: Vocabulary,
        classes: usize,
        device: &Device,
    ) -> Result<Self> {
        let dims = shape.dims(&vocabulary, classes);
        let spread = |gain: f64, inputs: usize| gain / (inputs as f64).sqrt();
        let deviations = Weights {
            characters: 1.0,
            grams: 0.01,
            projection: spread(1.0, ROLES * GRAM_WIDTH),
            convolutions: spread(1.0, TAPS * shape.width),
            mixers: spread(0.3, shape.hidden),
            head: spread(0.1, shape.width),
        };
        let builder = Parameters::new(0).builder(device);
        let weights = Weights::from_fn(|name, at| {
            let init = Init::Randn { mean: 0.0, stdev: *deviations.each()[at] };
            Ok(builder.get_with_hints(dims.each()[at].clone(), name, init)?.detach())
        })?;
        Ok(Self { shape, vocabulary, weights })
    }

    /// The rows of its embeddings.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The same network with the first `kept` of its classes, and then `added` untrained ones.
    pub fn with_classes(&self, kept: usize, added: usize) -> Result<Self> {
        let mut network = self.clone();
        let mut head = self.weights.head.to_vec2::<f32>()?;
        for row in &mut head {
            row.truncate(kept);
            row.resize(kept + added, 0.0);
        }
        network.weights.head = Tensor::new(head, self.device())?;
        Ok(network)
    }

    /// The same network with these embeddings for some characters.
    pub fn with_characters(&self, rows: impl Iterator<Item = (char, Vec<f32>)>) -> Result<Self> {
        let (mut network, mut table) = (self.clone(), self.weights.characters.to_vec2::<f32>()?);
        rows.for_each(|(character, row)| table[self.vocabulary.row(character) as usize] = row);
        network.weights.characters = Tensor::new(table, self.device())?;
        Ok(network)
    }

    /// The mean of networks that were tuned from the same one, which is often better than any of
    /// them (Wortsman et al. 2022).
    pub fn mean(networks: &[&Self]) -> Result<Self> {
        let Some(&first) = networks.first() else {
            bail!("there is no network to take the mean of")
        };
        let weights = Weights::from_fn(|_, at| {
            let mut others = networks[1..].iter().map(|network| network.weights.each()[at]);
            others.try_fold(first.weights.each()[at].clone(), |sum, it| sum + it)?
                / networks.len() as f64
        })?;
        Ok(Self { weights, ..first.clone() })
    }

    pub(crate) fn classes(&self) -> usize {
        self.weights.head.dims().last().copied().unwrap_or(0)
    }

    pub(crate) fn device(&self) -> &Device {
        self.weights.head.device()
    }

    /// What the blocks compute in. A GPU is several times faster in 16 bits.
    pub(crate) fn precision(&self) -> DType {
        self.device().bf16_default_to_f32()
    }
}

/// Rows scaled to a root mean square of 1 (Zhang and Sennrich 2019).
pub(crate) struct Normed {
    pub(crate) rows: Tensor,
    scales: Tensor,
    /// A column that averages a row. A product is much faster on a GPU than candle's own mean.
    mean: Tensor,
}

impl Normed {
    pub(crate) fn new(x: &Tensor) -> Result<Self> {
        let width = x.dim(D::Minus1)?;
        let mean =
            Tensor::zeros((width, 1), x.dtype(), x.device())?.affine(0.0, 1.0 / width as f64)?;
        let scales = (x.sqr()?.matmul(&mean)? + EPSILON)?.powf(-0.5)?;
        Ok(Self { rows: x.broadcast_mul(&scales)?, scales, mean })
    }

    pub(crate) fn backward(&self, gradient: &Tensor) -> Result<Tensor> {
        let along = (gradient * &self.rows)?.matmul(&self.mean)?;
        (gradient - self.rows.broadcast_mul(&along)?)?.broadcast_mul(&self.scales)
    }
}
