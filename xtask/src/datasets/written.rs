//! Model-written sentences, for what the marked corpora hardly have: everyday words that spell a
//! name, headlines and office text.

use std::fs;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::held_out::HeldOut;
use super::names::{inline, parts_as_files};
use super::{Files, Sources, lot};

/// One sentence in so many is for dev.
const DEV_SHARE: u32 = 12;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Written {
    /// Files in `datasets/`, with a sentence on each line and its names as `<서울:LC>`.
    train: String,
    test: String,
    /// Nothing to learn from shares a sentence with these sets' dev and test parts, or with `test`.
    apart_from: Vec<String>,
}

impl Written {
    pub(super) fn build(&self, sources: &Sources) -> Result<Files> {
        let read = |name: &String| {
            let text = fs::read_to_string(crate::workspace().join("datasets").join(name));
            anyhow::Ok(Vec::from_iter(text.context(name.clone())?.lines().map(inline)))
        };
        let (mut rest, test) = (read(&self.train)?, read(&self.test)?);
        let held_out = [
            HeldOut::of_sets(&self.apart_from, sources)?,
            HeldOut::new(test.iter().map(|it| &*it.text)),
        ];
        rest.retain(|sentence| held_out.iter().all(|it| it.lacks(&sentence.text)));
        let (dev, train) = rest.into_iter().partition(|it| lot(&it.text).is_multiple_of(DEV_SHARE));
        parts_as_files([train, dev, test])
    }
}
