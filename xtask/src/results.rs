//! What the reproductions share: flags, runs that are kept on disk, and figures over several seeds.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use anyhow::{Context, Error, Result};
use ieum::Device;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::datasets::{save, sha256, sha256_of_file};

#[derive(clap::Args)]
pub(crate) struct Setup {
    /// The first random seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Where to train: cpu or cuda
    #[arg(long, value_name = "NAME", default_value_t)]
    pub(crate) device: Device,
    /// Where results and checkpoints go [default: target/COMMAND/DATA]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Setup {
    pub(crate) fn seeds(&self, count: NonZeroU64) -> impl Iterator<Item = u64> {
        (0..count.get()).map(|offset| self.seed.wrapping_add(offset))
    }

    pub(crate) fn folder(&self, command: &str, data: &str) -> PathBuf {
        let usual = || crate::workspace().join("target").join(command).join(data);
        self.out.clone().unwrap_or_else(usual)
    }
}

/// Saves `results.json`, and saves and prints the Markdown.
pub(crate) fn publish(
    folder: &Path,
    data: &impl Serialize,
    runs: &[impl Serialize],
    (name, markdown): (&str, &str),
) -> Result<()> {
    let record =
        json!({ "format": 1, "ieum": env!("CARGO_PKG_VERSION"), "data": data, "runs": runs });
    save(&folder.join("results.json"), serde_json::to_string_pretty(&record)?.as_bytes())?;
    save(&folder.join(name), markdown.as_bytes())?;
    print!("{markdown}");
    eprintln!("The results are in {}", folder.display());
    Ok(())
}

/// The SHA-256 of this binary, which changes with any model's code.
static BINARY: LazyLock<Result<String, String>> = LazyLock::new(|| {
    let checksum = || -> Result<String> { Ok(sha256_of_file(&env::current_exe()?)?) };
    checksum().map_err(|cause| format!("cannot read this program's own file: {cause}"))
});

/// Where a run is kept. Its name changes with the binary and with any of `inputs`, so no stale
/// result is taken.
pub(crate) fn run_path(folder: &Path, name: &str, inputs: &impl Serialize) -> Result<PathBuf> {
    fs::create_dir_all(folder.join("runs"))
        .with_context(|| format!("cannot write in {}", folder.display()))?;
    Ok(folder.join("runs").join(run_name(name, &BINARY.clone().map_err(Error::msg)?, inputs)?))
}

fn run_name(name: &str, binary: &str, inputs: &impl Serialize) -> Result<String> {
    let key = sha256(&serde_json::to_vec(&(binary, inputs))?);
    Ok(format!("{name}-{}.json", &key[..12]))
}

/// The result at `path`, which `run` gives if it is not there yet.
pub(crate) fn kept<T: Serialize + DeserializeOwned>(
    path: &Path,
    run: impl FnOnce() -> Result<T>,
) -> Result<T> {
    if let Ok(bytes) = fs::read(path) {
        eprintln!("  already done");
        let advice = || format!("{} is damaged; delete it to run it again", path.display());
        return serde_json::from_slice(&bytes).with_context(advice);
    }
    let result = run()?;
    save(path, &serde_json::to_vec(&result)?)?;
    Ok(result)
}

pub(crate) fn mean(figures: &[f64]) -> f64 {
    figures.iter().sum::<f64>() / figures.len() as f64
}

/// The mean and, of several figures, their sample standard deviation.
pub(crate) fn summary(figures: &[f64], show: fn(f64) -> String) -> String {
    let mean = mean(figures);
    if figures.len() == 1 {
        return show(mean);
    }
    let squares: f64 = figures.iter().map(|figure| (figure - mean).powi(2)).sum();
    format!("{} ± {}", show(mean), show((squares / (figures.len() - 1) as f64).sqrt()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_is_kept_for_one_binary_and_its_inputs() {
        let name = |binary, epochs: u32| run_name("gat", binary, &epochs).unwrap();
        assert_eq!(name("old", 5), name("old", 5));
        assert_ne!(name("old", 5), name("edited", 5));
        assert_ne!(name("old", 5), name("old", 6));
    }

    #[test]
    fn several_seeds_give_a_mean_and_a_standard_deviation() {
        assert_eq!(summary(&[0.4, 0.5, 0.6], |figure| format!("{figure:.2}")), "0.50 ± 0.10");
        assert_eq!(summary(&[1.0], |figure| figure.to_string()), "1");
    }
}
