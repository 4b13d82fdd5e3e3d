//! Runs the `ieum` binary as a process of its own, and takes its time and memory.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fmt};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;
use wait4::Wait4;

/// What a whole process took, from its start to its exit.
pub(super) struct Cost {
    wall: Duration,
    cpu: Duration,
    peak_bytes: u64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [wall, cpu] = [self.wall, self.cpu].map(|time| time.as_secs_f64());
        let digits = if wall < 1.0 { 2 } else { 1 };
        write!(f, "{wall:.digits$} s | {cpu:.digits$} s | {} MB", self.peak_bytes / 1_000_000)
    }
}

/// One binary, with a folder of its own so that it never reads what another wrote.
pub(super) struct Runner {
    binary: PathBuf,
    /// What tells its rows from those of other binaries.
    mark: String,
    scratch: TempDir,
    only: String,
}

impl Runner {
    /// One for each of `binaries`, or with none, one for a fresh build.
    pub(super) fn all(binaries: &[PathBuf], only: &str) -> Result<Vec<Self>> {
        let runner = |path: &PathBuf| {
            let binary = fs::canonicalize(path)
                .with_context(|| format!("cannot find {}", path.display()))?;
            let mark =
                if binaries.len() > 1 { format!(", by {}", path.display()) } else { String::new() };
            Ok(Self { binary, mark, scratch: tempfile::tempdir()?, only: only.into() })
        };
        match binaries {
            [] => Ok(vec![runner(&build()?)?]),
            _ => binaries.iter().map(runner).collect(),
        }
    }

    /// The first cell of one of its rows.
    pub(super) fn row(&self, name: &str) -> String {
        format!("{name}{}", self.mark)
    }

    pub(super) fn wants(&self, row: &str) -> bool {
        row.contains(&self.only)
    }

    /// The folder in which commands run.
    pub(super) fn folder(&self) -> &Path {
        self.scratch.path()
    }

    /// Runs `ieum` with these arguments. What it prints is left in the file `out`.
    pub(super) fn run(&self, arguments: &[&str]) -> Result<Cost> {
        self.run_in(self.folder(), arguments)
    }

    /// The same, with paths that start from another folder.
    pub(super) fn run_in(&self, folder: &Path, arguments: &[&str]) -> Result<Cost> {
        self.run_program(&self.binary, folder, arguments)
    }

    /// The same for any program, such as a peer.
    pub(super) fn run_program(
        &self,
        program: &Path,
        folder: &Path,
        arguments: &[&str],
    ) -> Result<Cost> {
        let [out, notes] = ["out", "notes"].map(|name| self.folder().join(name));
        let mut command = Command::new(program);
        command.args(arguments).current_dir(folder);
        command.stdout(File::create(out)?).stderr(File::create(&notes)?);
        let start = Instant::now();
        let usage = command.spawn()?.wait4()?;
        let wall = start.elapsed();
        ensure!(usage.status.success(), "{command:?} failed: {}", fs::read_to_string(notes)?);
        Ok(Cost {
            wall,
            cpu: usage.rusage.utime + usage.rusage.stime,
            peak_bytes: usage.rusage.maxrss,
        })
    }

    /// Runs a command that prints figures.
    pub(super) fn figures(&self, arguments: &[&str]) -> Result<(Figures, Cost)> {
        let cost = self.run(&[arguments, &["--json"]].concat())?;
        Ok((Figures(serde_json::from_slice(&fs::read(self.folder().join("out"))?)?), cost))
    }

    pub(super) fn benchmark(&self, folder: &Path, flags: &[&str]) -> Result<(Figures, Cost)> {
        let folder = std::path::absolute(folder)?;
        let folder = folder.to_str().context("the folder's name is not UTF-8")?;
        self.figures(&[&["align", "--benchmark", folder], flags].concat())
    }
}

fn build() -> Result<PathBuf> {
    let mut build = Command::new(env!("CARGO"));
    // Naming both packages keeps the dependencies' features, and so their builds, as they are.
    build.args("build --quiet --release -p xtask -p ieum --bin ieum".split(' '));
    ensure!(build.current_dir(crate::workspace()).status()?.success(), "ieum did not build");
    Ok(env::current_exe()?.with_file_name(format!("ieum{}", env::consts::EXE_SUFFIX)))
}

/// What `--json` printed.
pub(super) struct Figures(Value);

impl Figures {
    pub(super) fn get(&self, pointer: &str) -> f64 {
        self.0.pointer(pointer).and_then(Value::as_f64).unwrap_or(f64::NAN)
    }

    pub(super) fn hits_at_1(&self) -> f64 {
        self.get("/pools/0/left_to_right/hits_at_1")
    }

    pub(super) fn precision_and_recall(&self) -> [f64; 2] {
        let count = |name| self.get(&format!("/accepted/pairs/{name}"));
        ["found", "expected"].map(|total| count("correct") / count(total).max(1.0))
    }
}
