//! Fine-tuning: AdamW on the layers, and AdaGrad on the few words that a step reads.

use std::collections::HashMap;

use candle_core::backprop::GradStore;
use candle_core::{DType, Device, Var};
use candle_nn::{AdamW, Optimizer, ParamsAdamW, VarBuilder};
use ieum_ops::AdaGrad;

use crate::{Layers, Model, Result};

/// A word has few steps, and AdaGrad's shrink, so its rate is this many times the layers'.
const WORD_RATE: f64 = 10.0;

/// The share of the highest rate at a step: it climbs for a tenth of the steps, then falls to zero.
pub fn rate_share(step: usize, steps: usize) -> f64 {
    let done = (step as f64 + 0.5) / steps as f64;
    (done / 0.1).min((1.0 - done) / 0.9)
}

/// AdamW with RoBERTa's short memory of gradients' sizes (Liu et al. 2019). With the usual long
/// one, the large gradients of the first steps would damp all the rest of a short run.
pub fn adam(variables: Vec<Var>) -> Result<AdamW> {
    Ok(AdamW::new(variables, ParamsAdamW { lr: 0.0, beta2: 0.98, ..Default::default() })?)
}

/// A copy of a model that learns.
pub struct Tuner {
    start: Model,
    variables: HashMap<String, Var>,
    layers: Layers,
    dense: AdamW,
    words: AdaGrad,
}

impl Tuner {
    /// Copies the weights to `device`.
    pub fn new(model: &Model, device: &Device) -> Result<Self> {
        let (mut variables, mut tensors) = (HashMap::new(), HashMap::new());
        for (name, weight) in &model.weights {
            let variable = Var::from_tensor(&weight.to_device(device)?)?;
            tensors.insert(name.clone(), variable.as_tensor().clone());
            variables.insert(name.clone(), variable);
        }
        let builder = VarBuilder::from_tensors(tensors, DType::F32, device);
        let layers = Layers::new(&model.config, &builder)?;
        let is_words = |(_, variable): &(String, Var)| variable.id() == layers.words.values().id();
        let (words, dense): (Vec<_>, Vec<_>) = variables.clone().into_iter().partition(is_words);
        let dense = adam(dense.into_iter().map(|(_, variable)| variable).collect())?;
        Ok(Self {
            start: model.clone(),
            variables,
            layers,
            dense,
            words: AdaGrad::new(words, 0.0)?,
        })
    }

    /// The encoder as it is now.
    pub fn layers(&self) -> &Layers {
        &self.layers
    }

    /// Moves every weight down the gradient of a loss that came from [`layers`](Self::layers).
    pub fn step(&mut self, gradients: &GradStore, rate: f64) -> Result<()> {
        self.dense.set_learning_rate(rate);
        self.dense.step(gradients)?;
        self.words.set_rate((WORD_RATE * rate) as f32);
        Ok(self.words.step_rows(&self.layers.words, gradients)?)
    }

    /// The model with the weights that it has come to.
    pub fn finish(self) -> Result<Model> {
        let plain = |(name, variable): (String, Var)| {
            Ok((name, variable.as_detached_tensor().to_device(&Device::Cpu)?))
        };
        let weights = self.variables.into_iter().map(plain).collect::<Result<_>>()?;
        Ok(Model { weights, ..self.start })
    }
}

#[cfg(test)]
mod tests {
    use candle_core::Tensor;

    use super::*;
    use crate::{Family, toy};

    fn loss(tuner: &Tuner) -> Tensor {
        let states = tuner.layers.forward(&[vec![0, 4, 5, 2], vec![0, 6, 2]]).unwrap();
        (states - 1.0).unwrap().sqr().unwrap().mean_all().unwrap()
    }

    fn size(tensor: &Tensor) -> f32 {
        tensor.abs().unwrap().sum_all().unwrap().to_scalar().unwrap()
    }

    #[test]
    fn every_weight_gets_a_gradient() {
        let tuner = Tuner::new(&toy(Family::XlmRoberta, "가나다").unwrap(), &Device::Cpu).unwrap();
        let gradients = loss(&tuner).backward().unwrap();
        let (_, words) = tuner.layers.words.take_gradient(&gradients).unwrap().unwrap();
        for (name, variable) in &tuner.variables {
            let gradient =
                if name.contains("word") { Some(&words) } else { gradients.get(variable) };
            let size = size(gradient.unwrap_or_else(|| panic!("{name} has none")));
            // A key's bias adds the same to all of a softmax's logits, so its gradient is zero.
            assert!(
                size.is_finite() && (size > 1e-5) != name.ends_with("key.bias"),
                "{name}: {size}"
            );
        }
    }

    #[test]
    fn steps_lower_the_loss_and_move_a_copy_of_every_weight() {
        let model = toy(Family::Bert, "가나다").unwrap();
        let mut tuner = Tuner::new(&model, &Device::Cpu).unwrap();
        let first = size(&loss(&tuner));
        (0..10).for_each(|_| tuner.step(&loss(&tuner).backward().unwrap(), 0.01).unwrap());
        assert!(size(&loss(&tuner)) < 0.8 * first);
        for (name, weight) in tuner.finish().unwrap().weights {
            assert!(size(&(weight - &model.weights[&name]).unwrap()) > 0.0, "{name}");
        }
    }
}
