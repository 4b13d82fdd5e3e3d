//! Keeps the dev and test sentences of the name finders out of whatever else they learn from.

use anyhow::Result;
use foldhash::HashSet;

use super::Sources;

/// Lines that share this many letters in a row count as copies.
pub(super) const SHINGLE: usize = 12;

pub(super) struct HeldOut(HashSet<Vec<char>>);

impl HeldOut {
    pub(super) fn of_sets(sets: &[String], sources: &Sources) -> Result<Self> {
        let mut sentences = Vec::new();
        for set in sets {
            sentences.extend(sources.marked(set, "dev")?);
            sentences.extend(sources.marked(set, "test")?);
        }
        Ok(Self::new(sentences.iter().map(|sentence| &*sentence.text)))
    }

    pub(super) fn new<'a>(sentences: impl IntoIterator<Item = &'a str>) -> Self {
        let mut all = HashSet::default();
        for sentence in sentences {
            all.extend(shingles(&letters(sentence)).map(Vec::from));
        }
        Self(all)
    }

    pub(super) fn lacks(&self, text: &str) -> bool {
        !shingles(&letters(text)).any(|it| self.0.contains(it))
    }
}

/// What two copies of a sentence have in common, however they were cleaned.
pub(super) fn letters(text: &str) -> Vec<char> {
    ieum_text::fold(text).chars().filter(|it| it.is_alphanumeric()).collect()
}

fn shingles(letters: &[char]) -> impl Iterator<Item = &[char]> {
    letters.windows(letters.len().clamp(1, SHINGLE))
}
