//! Checks of layers against naive versions and finite differences, for any crate's tests, and of
//! every operation on a device against the CPU.

pub(crate) mod cases;
pub(crate) mod devices;
pub(crate) mod empty;
mod traffic;

use candle_core::{Device, Result, Tensor, Var, bail};
use candle_nn::Init;

pub use self::devices::against_the_cpu;
pub use self::traffic::Traffic;
use crate::parameters::Parameters;

/// A variable of uniform numbers between -1 and 1, fixed by `name`.
pub fn random(name: &str, shape: &[usize], device: &Device) -> Result<Var> {
    let init = Init::Uniform { lo: -1.0, up: 1.0 };
    Var::from_tensor(&Parameters::new(0).builder(device).get_with_hints(shape, name, init)?)
}

fn numbers(tensor: &Tensor) -> Result<Vec<f32>> {
    tensor.flatten_all()?.to_vec1()
}

/// Fails unless the shapes are equal and the numbers agree to `tolerance`, relative above one.
pub fn close(found: &Tensor, expected: &Tensor, tolerance: f32) -> Result<()> {
    crate::launch::expect_shape("close", found, expected.dims())?;
    for (at, (found, expected)) in numbers(found)?.into_iter().zip(numbers(expected)?).enumerate() {
        let agrees = (found - expected).abs() <= tolerance * expected.abs().max(1.0);
        if !agrees {
            bail!("number {at} is {found}, but should be {expected}");
        }
    }
    Ok(())
}

/// A scalar that depends differently on each number of `value`.
fn probe(value: &Tensor) -> Result<Tensor> {
    (value * random("probe", value.dims(), value.device())?.detach())?.sum_all()
}

/// `value`, then the gradient of a scalar made from it for each of `variables`.
/// Fails if a variable gets none.
pub fn with_gradients(value: &Tensor, variables: &[Var]) -> Result<Vec<Tensor>> {
    let gradients = probe(value)?.backward()?;
    let mut all = vec![value.detach()];
    for (position, variable) in variables.iter().enumerate() {
        let Some(gradient) = gradients.get(variable) else {
            bail!("variable {position} gets no gradient");
        };
        all.push(gradient.clone());
    }
    Ok(all)
}

/// Fails unless `fused` and `naive` agree in value and in the gradient of every variable.
pub fn same_function(fused: &Tensor, naive: &Tensor, variables: &[Var]) -> Result<()> {
    let (fused, naive) = (with_gradients(fused, variables)?, with_gradients(naive, variables)?);
    fused.iter().zip(&naive).try_for_each(|(fused, naive)| close(fused, naive, 5e-4))
}

/// Fails unless the gradients of `function` agree with central differences. Keep the variables small.
pub fn finite_differences(variables: &[Var], function: impl Fn() -> Result<Tensor>) -> Result<()> {
    const STEP: f32 = 1e-3;
    let gradients = with_gradients(&function()?, variables)?;
    for (variable, gradient) in variables.iter().zip(&gradients[1..]) {
        let start = numbers(variable)?;
        let shifted = |at: usize, by: f32| {
            let mut values = start.clone();
            values[at] += by;
            variable.set(&Tensor::from_vec(values, variable.shape(), variable.device())?)?;
            probe(&function()?)?.to_scalar::<f32>()
        };
        let slope = |at| Ok((shifted(at, STEP)? - shifted(at, -STEP)?) / (2.0 * STEP));
        let slopes = (0..start.len()).map(slope).collect::<Result<Vec<_>>>()?;
        variable.set(&Tensor::from_vec(start, variable.shape(), variable.device())?)?;
        close(gradient, &Tensor::from_vec(slopes, variable.shape(), variable.device())?, 1e-2)?;
    }
    Ok(())
}
