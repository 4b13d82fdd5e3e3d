//! First embeddings for the characters, from those of a pretrained encoder. A few thousand marked
//! sentences show most Hanzi too seldom to teach which are alike.

use std::path::PathBuf;

use anyhow::{Context, Result};
use candle_core::Tensor;
use ieum::link::open_encoder;
use ieum_names::train::Network;
use serde::Deserialize;

const WORDS: &str = "embeddings.word_embeddings.weight";
const POWER_STEPS: usize = 60;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Characters {
    /// A BERT that has a token for each character: a name on the hub, or a folder.
    encoder: PathBuf,
    /// The deviation of each component. The larger it is, the less training changes them.
    scale: f64,
}

impl Characters {
    pub(super) fn start(&self, network: &Network, width: usize) -> Result<Network> {
        let model = open_encoder(&self.encoder, &())?;
        let (tokeniser, mut known, mut ids) = (model.tokeniser()?, Vec::new(), Vec::new());
        for character in network.vocabulary().characters() {
            if let [piece] = &tokeniser.pieces(&character.to_string())?[..] {
                known.push(character);
                ids.push(piece.id);
            }
        }
        let words = model.weights().get(WORDS).context("the encoder has no word embeddings")?;
        let rows = words.index_select(&Tensor::new(ids, words.device())?, 0)?;
        let rows = (principal_components(&rows, width)? * self.scale)?;
        Ok(network.with_characters(known.into_iter().zip(rows.to_vec2()?))?)
    }
}

/// Each row's first `count` components, whitened, by power iteration with deflation (Hotelling 1933).
fn principal_components(rows: &Tensor, count: usize) -> candle_core::Result<Tensor> {
    let centred = rows.broadcast_sub(&rows.mean_keepdim(0)?)?;
    let (mut scatter, mut axes) = (centred.t()?.matmul(&centred)?, Vec::new());
    for _ in 0..count {
        let mut axis = scatter.sum_keepdim(1)?;
        for _ in 0..POWER_STEPS {
            axis = scatter.matmul(&axis)?;
            axis = axis.broadcast_div(&axis.sqr()?.sum_all()?.sqrt()?)?;
        }
        scatter = (&scatter - scatter.matmul(&axis)?.matmul(&axis.t()?)?)?;
        axes.push(axis);
    }
    let components = centred.matmul(&Tensor::cat(&axes, 1)?)?;
    components.broadcast_div(&components.sqr()?.mean_keepdim(0)?.sqrt()?)
}

#[cfg(test)]
mod tests {
    use candle_core::Device;

    use super::*;

    #[test]
    fn components_follow_the_widest_axes_and_have_one_deviation() -> Result<()> {
        let rows = [[6f32, 9.0, 0.1], [4.0, 9.0, -0.1], [6.0, -9.0, -0.1], [4.0, -9.0, 0.1]];
        let found = principal_components(&Tensor::new(&rows, &Device::Cpu)?, 2)?;
        let expected =
            Tensor::new(&[[1f32, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]], &Device::Cpu)?;
        assert!((found - expected)?.abs()?.max_all()?.to_scalar::<f32>()? < 1e-3);
        Ok(())
    }
}
