//! The files of a reproduction, read once for all its runs.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ieum::Encoding;
use ieum::link::{Corpus, Example, Sampling, TrainingFiles, read_examples};
use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_pcg::Pcg64;
use serde::Serialize;

use crate::datasets::{Checksums, sha256_of_file};
use crate::machine::Log;

/// The fewest mentions of a crowded context.
pub(super) const CROWDED: usize = 3;

/// The most contexts to train on and to test on. Training itself keeps 10,000 dev contexts.
#[derive(Clone, Copy)]
pub(super) struct Sizes {
    train: usize,
    test: usize,
}

impl Sizes {
    pub(super) const TALK: Self = Self { train: 30_000, test: 20_000 };
    pub(super) const QUICK: Self = Self { train: 3000, test: 2000 };
}

/// Serialises as all that a result depends on.
#[derive(Serialize)]
pub(super) struct Data {
    pub(super) name: String,
    sha256: Checksums,
    /// The contexts that give priors, that are trained on, and that are chosen on.
    pub(super) contexts: [usize; 3],
    /// The given triples, and those made from the descriptions.
    pub(super) triples: usize,
    pub(super) tests: Vec<TestSet>,
    #[serde(skip)]
    pub(super) corpus: Corpus,
}

#[derive(Serialize)]
pub(super) struct TestSet {
    pub(super) name: String,
    pub(super) contexts: usize,
    /// Whether every mention is marked, so that finding them can be judged.
    pub(super) complete: bool,
    #[serde(skip)]
    pub(super) examples: Vec<Example>,
}

impl Data {
    /// Takes `train`, `dev` and `test` files from the folder itself and from each folder in it.
    pub(super) fn load(root: &Path, sizes: Sizes, given_triples_only: bool) -> Result<Self> {
        let unreadable = || format!("cannot read {}", root.display());
        let root = &root.canonicalize().with_context(unreadable)?;
        let mut paths = entries(root).with_context(unreadable)?;
        for folder in paths.clone().iter().filter(|path| path.is_dir()) {
            paths.extend(entries(folder)?);
        }
        let named = |name: &str| -> Vec<PathBuf> {
            let is_named = |path: &&PathBuf| file_name(path).starts_with(name);
            paths.iter().filter(is_named).cloned().collect()
        };
        let [entities, corpus, tests] =
            ["entities.jsonl", "train.jsonl", "test.jsonl"].map(|name| {
                let found = named(name);
                ensure!(!found.is_empty(), "{} has no {name}", root.display());
                Ok(found)
            });
        let files = TrainingFiles {
            entities: entities?.remove(0),
            corpus: corpus?,
            dev: named("dev.jsonl"),
            triples: named("triples.tsv").into_iter().next(),
            ..TrainingFiles::default()
        };
        let tests = tests?;
        let checksum = |path: &Path| {
            Ok((path.strip_prefix(root)?.display().to_string(), sha256_of_file(path)?))
        };
        let read = files.paths().chain(tests.iter().map(PathBuf::as_path));
        let sha256 = read.map(checksum).collect::<Result<_>>()?;

        // The contexts are the same for every seed, as they are in a published split.
        let sampling = Sampling { size: NonZeroUsize::try_from(sizes.train)?, seed: 0 };
        let mut corpus = files.load(sampling, &Log)?;
        if !given_triples_only {
            corpus = corpus.with_described_triples()?;
        }
        let tests = tests.iter().map(|path| TestSet::load(path, &corpus, sizes.test));
        let tests = tests.collect::<Result<_>>()?;
        let (contexts, triples) = (corpus.sizes(), corpus.knowledge_base().triples().len());
        Ok(Self { name: file_name(root), sha256, contexts, triples, tests, corpus })
    }
}

impl TestSet {
    /// The contexts in which a graph layer has most to go on, with their numbers.
    pub(super) fn crowded(&self) -> impl Iterator<Item = (usize, &Example)> {
        self.examples.iter().enumerate().filter(|(_, example)| example.mentions.len() >= CROWDED)
    }

    fn load(path: &Path, corpus: &Corpus, size: usize) -> Result<Self> {
        let all = read_examples(path, Encoding::default(), corpus.knowledge_base())?;
        let all = all.collect::<ieum::Result<Vec<_>>>()?;
        ensure!(!all.is_empty(), "{} has no contexts", path.display());
        let examples = all.into_iter().sample(&mut Pcg64::seed_from_u64(0), size);
        Ok(Self {
            name: path.parent().map(file_name).unwrap_or_default(),
            contexts: examples.len(),
            complete: examples.iter().all(|example| example.complete),
            examples,
        })
    }
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}
