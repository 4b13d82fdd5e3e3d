//! The settings in `recipes.toml`.

use std::collections::HashMap;
use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Context, Result};
use ieum_names::Language;
use ieum_names::train::{Schedule, Shape};
use serde::Deserialize;

use super::KINDS;
use super::characters::Characters;
use super::clusters::Clustering;
use super::swaps::Shares;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Recipe {
    /// The data sets of marked sentences.
    pub(super) marked: Vec<String>,
    /// Unlabelled text, and the classes that its words are put in.
    #[serde(default)]
    pub(super) texts: Vec<Text>,
    #[serde(default)]
    pub(super) clustering: Clustering,
    /// The rows for characters, for the lexicon's commonest kinds, and for the students' n-grams.
    pub(super) alphabet: usize,
    pub(super) classes: u8,
    pub(super) grams: usize,
    /// What an n-gram's use as a name counts for, when any other use counts for one.
    pub(super) name_weight: u32,
    /// For each type of name, the lexicon's kinds whose words may be swapped in.
    pub(super) stand_ins: [Vec<String>; KINDS.len()],
    /// With none, the students learn from the marked sentences alone.
    pub(super) teacher: Option<Teacher>,
    pub(super) students: Vec<Student>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Text {
    pub(super) set: String,
    /// The teacher tags one of its sentences in so many.
    pub(super) every: NonZeroUsize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Teacher {
    pub(super) shape: Shape,
    /// Worth its time only on a GPU.
    pub(super) pretraining: Option<Schedule>,
    pub(super) tunings: Vec<Tuning>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Tuning {
    pub(super) schedule: Schedule,
    pub(super) swaps: Shares,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Student {
    pub(super) shape: Shape,
    /// With none, the characters' embeddings start at random.
    pub(super) characters: Option<Characters>,
    pub(super) schedule: Schedule,
    pub(super) swaps: Shares,
    /// The share of its sentences that the teacher tagged.
    #[serde(default)]
    pub(super) taught: f64,
}

impl Recipe {
    pub(super) fn read(path: Option<&Path>, language: Language) -> Result<Self> {
        let usual = crate::workspace().join("xtask/src/builtin/names/recipes.toml");
        let path = path.unwrap_or(&usual);
        let read = || {
            let mut recipes: HashMap<String, Self> = toml::from_str(&fs::read_to_string(path)?)?;
            recipes.remove(&language.to_string()).with_context(|| format!("it has no [{language}]"))
        };
        read().with_context(|| path.display().to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::datasets::terms;

    #[test]
    fn every_language_learns_only_from_data_that_allows_commercial_use() {
        let for_gpu = crate::workspace().join("xtask/src/builtin/names/recipes-gpu.toml");
        let usual = Language::ALL.map(|language| (None, language));
        for (path, language) in usual.into_iter().chain([(Some(&*for_gpu), Language::Korean)]) {
            let recipe = Recipe::read(path, language).unwrap();
            for set in recipe
                .marked
                .iter()
                .chain(recipe.texts.iter().map(|text| &text.set))
                .chain([&"lexicons".into()])
            {
                let is_open = |terms: &String| {
                    terms.starts_with("CC BY-SA") || terms.ends_with("CC0") || terms == "MIT"
                };
                assert!(terms(set).iter().all(is_open), "{set}");
            }
        }
    }
}
