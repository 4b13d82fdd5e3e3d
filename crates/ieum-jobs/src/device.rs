//! Where a model runs.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// A kind of processor, as `--device` names it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    /// All of the CPU's cores.
    #[default]
    Cpu,
    /// The first NVIDIA GPU, in a build with the `cuda` feature.
    Cuda,
}

impl Device {
    /// The device, or why there is none. It never falls back to the CPU.
    pub fn open(self) -> Result<candle_core::Device> {
        match self {
            Self::Cpu => Ok(candle_core::Device::Cpu),
            Self::Cuda => ieum_ops::cuda_device().map_err(Error::Tensor),
        }
    }
}

impl FromStr for Device {
    type Err = &'static str;

    fn from_str(name: &str) -> std::result::Result<Self, Self::Err> {
        let named = |device: &Self| device.to_string() == name;
        [Self::Cpu, Self::Cuda].into_iter().find(named).ok_or("expected cpu or cuda")
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Self::Cpu { "cpu" } else { "cuda" })
    }
}
