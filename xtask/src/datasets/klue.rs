//! What KLUE has for the Korean finder beyond `names-klue`.

use anyhow::Result;
use indexmap::IndexSet;
use serde::Deserialize;

use super::held_out::HeldOut;
use super::names::{klue_sentences, parts_as_files};
use super::{Files, Sources};

/// `names-klue` has the training sentences before this one.
const FIRST_UNUSED: usize = 5000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Extra {
    part: Part,
    /// Nothing shares a sentence with these sets' dev and test parts.
    apart_from: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Part {
    /// The rest of its marked training sentences.
    Names,
    /// The sentences and headlines of its other tasks, one a line.
    News,
}

#[derive(Deserialize)]
struct Item {
    #[serde(alias = "title")]
    sentence: String,
    source: Option<String>,
}

impl Extra {
    pub(super) fn build(&self, files: &Files, sources: &Sources) -> Result<Files> {
        let held_out = HeldOut::of_sets(&self.apart_from, sources)?;
        match self.part {
            Part::Names => {
                let rest = klue_sentences(files, "_train.tsv")?.into_iter().skip(FIRST_UNUSED);
                let train = rest.filter(|sentence| held_out.lacks(&sentence.text)).collect();
                parts_as_files([train, Vec::new(), Vec::new()])
            }
            Part::News => Ok(Files::from([("text.txt".into(), news(files, &held_out)?.into())])),
        }
    }
}

fn news(files: &Files, held_out: &HeldOut) -> Result<String> {
    let mut lines = IndexSet::new();
    for bytes in files.values() {
        let items = serde_json::from_slice::<Vec<Item>>(bytes)?.into_iter();
        let news = items.filter(|item| item.source.as_deref() != Some("wikipedia"));
        lines.extend(news.map(|item| item.sentence).filter(|it| held_out.lacks(it)));
    }
    Ok(lines.iter().flat_map(|line| [line, "\n"]).collect())
}

#[cfg(test)]
mod tests {
    use super::super::tests::files;
    use super::*;

    #[test]
    fn news_has_each_line_once_and_none_that_is_held_out_or_from_wikipedia() {
        let sentences = r#"[{"sentence": "가", "source": "wikitree"}, {"sentence": "나", "source": "wikipedia"}]"#;
        let headlines = r#"[{"title": "가"}, {"title": "다 라"}, {"title": "마"}]"#;
        let upstream = files(&[("a.json", sentences), ("b.json", headlines)]);
        assert_eq!(news(&upstream, &HeldOut::new(["다라."])).unwrap(), "가\n마\n");
    }
}
