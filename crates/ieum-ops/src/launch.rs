//! Runs a kernel on whichever device holds its inputs.

use std::sync::OnceLock;

use candle_core::backend::BackendDevice;
use candle_core::op::BackpropOp;
use candle_core::{
    CpuStorage, CudaStorage, DType, Device, Layout, Result, Shape, Storage, Tensor, bail,
};
use rayon::prelude::*;

use crate::check::Traffic;

/// Rows per parallel task. It is fixed so that sums do not depend on the number of threads.
pub(crate) const BLOCK: usize = 256;

/// Numbers per parallel task, in kernels that treat them all alike.
pub(crate) const TASK: usize = 1 << 15;

/// Numbers for each warp, in CUDA kernels that treat them all alike.
pub(crate) const CHUNK: usize = 512;

/// Edges or rows for each warp, in CUDA kernels that sum over all of them; `STRIPE` there.
pub(crate) const STRIPE: usize = 16;

/// Row numbers, copied to a GPU when one first needs them.
#[derive(Debug, Default)]
pub(crate) struct Indices {
    host: Vec<u32>,
    #[cfg_attr(not(feature = "cuda"), expect(dead_code))]
    pub(crate) uploaded: OnceLock<Tensor>,
    was_used: OnceLock<()>,
}

impl From<Vec<u32>> for Indices {
    fn from(host: Vec<u32>) -> Self {
        Self { host, ..Self::default() }
    }
}

impl std::ops::Deref for Indices {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.host
    }
}

/// Numbers that kernels may still write to, unlike a tensor's.
#[derive(Debug)]
pub(crate) struct Buffer {
    pub(crate) storage: Storage,
    pub(crate) shape: Shape,
}

impl Buffer {
    pub(crate) fn zeros(shape: impl Into<Shape>, device: &Device) -> Result<Self> {
        let shape = shape.into();
        let storage = match device {
            Device::Cpu => {
                let zeros = rayon::iter::repeat_n(0.0, shape.elem_count()).with_min_len(1 << 18);
                Storage::Cpu(CpuStorage::F32(zeros.collect()))
            }
            Device::Cuda(gpu) => Storage::Cuda(gpu.zeros_impl(&shape, DType::F32)?),
            Device::Metal(_) => bail!("the fused operations run on the CPU and CUDA only"),
        };
        Ok(Self { storage, shape })
    }

    pub(crate) fn zeros_like(tensor: &Tensor) -> Result<Self> {
        Self::zeros(tensor.shape(), tensor.device())
    }

    /// On the device of `beside`. Unlike `Tensor::ones`, it launches nothing for an empty shape.
    pub(crate) fn ones(shape: impl Into<Shape>, beside: &Tensor) -> Result<Self> {
        let mut ones = Self::zeros(shape, beside.device())?;
        let count = ones.shape.elem_count();
        let (warps, scalars) = (count.div_ceil(CHUNK), &[count, CHUNK]);
        Launch { kernel: "ones", warps, scalars, indices: &[], inputs: [beside] }
            .run([ones.output()], |_, [ones]| ones.fill(1.0))?;
        Ok(ones)
    }

    pub(crate) fn copy_of(tensor: &Tensor) -> Result<Self> {
        let (mut copy, count) = (Self::zeros_like(tensor)?, tensor.elem_count());
        let (warps, scalars) = (count.div_ceil(CHUNK), &[count, CHUNK]);
        Launch { kernel: "copy", warps, scalars, indices: &[], inputs: [tensor] }
            .run([copy.output()], |[values], [copy]| copy.copy_from_slice(values))?;
        Ok(copy)
    }

    pub(crate) fn to_tensor(&self) -> Result<Tensor> {
        let storage = self.storage.try_clone(&Layout::contiguous(&self.shape))?;
        Ok(Self { storage, shape: self.shape.clone() }.into_tensor())
    }

    pub(crate) fn into_tensor(self) -> Tensor {
        Tensor::from_storage(self.storage, self.shape, BackpropOp::none(), false)
    }

    pub(crate) fn output(&mut self) -> Output<'_> {
        match &mut self.storage {
            Storage::Cpu(storage) => Output::Cpu(storage),
            Storage::Cuda(storage) => Output::Cuda(storage),
            Storage::Metal(_) => Output::Unsupported,
        }
    }
}

/// Where a kernel writes.
pub(crate) enum Output<'a> {
    Cpu(&'a mut CpuStorage),
    Cuda(#[cfg_attr(not(feature = "cuda"), expect(dead_code))] &'a mut CudaStorage),
    Unsupported,
}

/// One call of a kernel. Its CUDA form takes `warps`, the scalars, the indices, the inputs and
/// the outputs, in that order.
#[cfg_attr(not(feature = "cuda"), allow(dead_code))]
pub(crate) struct Launch<'a, const INPUTS: usize> {
    pub(crate) kernel: &'static str,
    /// How many pieces of work a GPU shares out, one to a warp.
    pub(crate) warps: usize,
    /// 32-bit values; a float goes as [`bits`].
    pub(crate) scalars: &'a [usize],
    pub(crate) indices: &'a [&'a Indices],
    pub(crate) inputs: [&'a Tensor; INPUTS],
}

pub(crate) fn bits(value: f32) -> usize {
    value.to_bits() as usize
}

impl<const INPUTS: usize> Launch<'_, INPUTS> {
    /// Runs the CUDA kernel on a GPU, and `cpu` elsewhere.
    pub(crate) fn run<const OUTPUTS: usize>(
        &self,
        outputs: [Output<'_>; OUTPUTS],
        cpu: impl FnOnce([&[f32]; INPUTS], [&mut [f32]; OUTPUTS]),
    ) -> Result<()> {
        // CUDA refuses a launch of no blocks.
        if self.warps == 0 {
            return Ok(());
        }
        Traffic::add_launch(self.indices.iter().filter(|it| it.was_used.set(()).is_ok()).count());
        let compact = self.inputs.iter().map(|input| input.contiguous());
        let compact = compact.collect::<Result<Vec<_>>>()?;
        #[cfg(feature = "cuda")]
        if let Device::Cuda(gpu) = self.inputs[0].device() {
            return crate::cuda::launch(self, gpu, &compact, outputs);
        }
        let guards: Vec<_> = compact.iter().map(Tensor::storage_and_layout).collect();
        let mut inputs = [&[][..]; INPUTS];
        for (input, (storage, layout)) in inputs.iter_mut().zip(&guards) {
            let Storage::Cpu(CpuStorage::F32(values)) = &**storage else { return self.mismatch() };
            *input = &values[layout.start_offset()..][..layout.shape().elem_count()];
        }
        let mut slices: [&mut [f32]; OUTPUTS] = std::array::from_fn(|_| &mut [][..]);
        for (slice, output) in slices.iter_mut().zip(outputs) {
            let Output::Cpu(CpuStorage::F32(values)) = output else { return self.mismatch() };
            *slice = values;
        }
        #[cfg(all(test, target_os = "linux"))]
        if crate::tests::emulator::is_active() {
            return crate::tests::emulator::launch(self, inputs, slices);
        }
        cpu(inputs, slices);
        Ok(())
    }

    pub(crate) fn mismatch<T>(&self) -> Result<T> {
        bail!("{}: every tensor must be f32 and on the same device", self.kernel)
    }
}

/// The rows and width of a matrix that has at least one column.
pub(crate) fn matrix(operation: &str, tensor: &Tensor) -> Result<(usize, usize)> {
    match *tensor.dims() {
        [rows, width] if width > 0 => Ok((rows, width)),
        _ => bail!("{operation}: expected a matrix with columns, got {:?}", tensor.shape()),
    }
}

pub(crate) fn expect_shape(operation: &str, tensor: &Tensor, expected: &[usize]) -> Result<()> {
    if tensor.dims() != expected {
        bail!("{operation}: expected the shape {expected:?}, got {:?}", tensor.shape());
    }
    Ok(())
}

/// Adds up the blocks' partial sums, in order.
pub(crate) fn add_partials<'a>(
    total: &mut [f32],
    partials: impl IntoIterator<Item = &'a Vec<f32>>,
) {
    partials.into_iter().for_each(|partial| crate::simd::add_scaled(total, 1.0, partial));
}

#[cfg(any(all(test, target_os = "linux"), feature = "cuda"))]
impl<const INPUTS: usize> Launch<'_, INPUTS> {
    /// The CUDA kernel's arguments that come before its pointers.
    pub(crate) fn words(&self) -> Result<Vec<u32>> {
        [self.warps].iter().chain(self.scalars).map(|&word| Ok(u32::try_from(word)?)).collect()
    }

    /// The number of CUDA blocks, and of threads in each.
    pub(crate) fn grid(&self) -> Result<(u32, u32)> {
        const WARPS_PER_BLOCK: u32 = 8;
        Ok((u32::try_from(self.warps)?.div_ceil(WARPS_PER_BLOCK), WARPS_PER_BLOCK * 32))
    }
}
