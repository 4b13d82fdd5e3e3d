//! The files in `datasets/`.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::klue::Extra;
use super::names::Corpus;
use super::series::Series;
use super::tables::{Clustered, Delimited};
use super::text::Selection;
use super::titles::Part;
use super::written::Written;

/// SHA-256 sums in hexadecimal, by path.
pub(crate) type Checksums = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Manifest {
    pub(crate) description: String,
    #[serde(default)]
    pub(super) recipe: Recipe,
    /// What the recipe must make.
    built: Option<Checksums>,
    #[serde(default)]
    pub(super) sources: Vec<Source>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Recipe {
    /// The upstream files as they are.
    #[default]
    Copy,
    WikidataZhKo,
    DbpediaZhKo,
    /// Another data set with only this share of its links.
    Thinned {
        of: String,
        percent: u32,
    },
    Titles(Part),
    Tables(Delimited),
    Clusters(Clustered),
    Klue(Extra),
    Lexicons,
    Linking,
    Names(Corpus),
    Text(Selection),
    Written(Written),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Source {
    /// The folder that the files' paths start from, with its closing slash.
    pub(super) address: String,
    pub(super) credit: String,
    pub(super) terms: String,
    #[serde(default)]
    pub(super) files: Checksums,
    /// A recipe finds their files at `KEY/NAME`.
    #[serde(default)]
    pub(super) series: BTreeMap<String, Series>,
}

fn folder() -> PathBuf {
    crate::workspace().join("datasets")
}

pub(super) fn names() -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder())? {
        names.extend(entry?.file_name().to_string_lossy().strip_suffix(".toml").map(str::to_owned));
    }
    names.sort();
    Ok(names)
}

impl Manifest {
    pub(crate) fn named(name: &str) -> Result<Self> {
        let names = names()?;
        ensure!(
            names.iter().any(|known| known == name),
            "there is no data set called {name:?}; the data sets are {}",
            names.join(", ")
        );
        let path = folder().join(format!("{name}.toml"));
        toml::from_str(&fs::read_to_string(&path)?).with_context(|| path.display().to_string())
    }

    /// Those of the files in the finished folder.
    pub(crate) fn checksums(&self) -> Checksums {
        let upstream = || self.sources.iter().flat_map(|source| source.files.clone()).collect();
        self.built.clone().unwrap_or_else(upstream)
    }
}
