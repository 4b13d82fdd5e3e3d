//! Unlabelled text for the name finders: a sentence or a review on each line.

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;
use serde::Deserialize;

use super::held_out::{HeldOut, SHINGLE, letters};
use super::names::Marked;
use super::{Files, Sources, rows};

/// The characters in a sentence of Wikipedia that is worth having.
const LENGTHS: std::ops::Range<usize> = 16..240;
/// An article of this many bytes is about something well known, and its first sentence is taken.
pub(super) const LONG_ARTICLE: usize = 4000;
/// Stubs written from a template all end alike, and this many of each are enough.
const MOST_ALIKE: u8 = 5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Selection {
    /// Wikipedia's sentences are chosen for their likeness to this set's training part.
    like: String,
    /// How many characters of them.
    characters: usize,
    /// No line shares a sentence with these sets' dev and test parts.
    apart_from: Vec<String>,
}

impl Selection {
    pub(super) fn build(&self, files: &Files, sources: &Sources) -> Result<Files> {
        let held_out = HeldOut::of_sets(&self.apart_from, sources)?;
        let text =
            select(files, &sources.marked(&self.like, "train")?, &held_out, self.characters)?;
        Ok(Files::from([("text.txt".into(), text.into())]))
    }
}

fn select(files: &Files, like: &[Marked], held_out: &HeldOut, characters: usize) -> Result<String> {
    let articles = articles(files)?;
    let sentences: Vec<_> = articles.par_iter().flat_map_iter(|it| sentences(it)).collect();
    let with_names = like.iter().filter(|it| !it.mentions.is_empty()).map(|it| &*it.text);
    let likeness = likeness(with_names, sentences.iter().step_by(16).map(|it| it.0));
    let rank = |(at, &(text, is_lead)): (usize, &(&str, bool))| {
        let sum: i64 = bigrams(text).filter_map(|bigram| likeness.get(&bigram)).sum();
        (Reverse((is_lead, sum / text.chars().count() as i64)), at)
    };
    let mut ranked: Vec<_> = sentences.par_iter().enumerate().map(rank).collect();
    ranked.par_sort_unstable();

    let (mut chosen, mut length, mut endings) = (Vec::new(), 0, HashMap::<String, u8>::default());
    for (_, at) in ranked {
        let letters = letters(sentences[at].0);
        let ending = letters.iter().rev().filter(|it| !it.is_numeric()).take(SHINGLE).collect();
        let alike = endings.entry(ending).or_default();
        if *alike < MOST_ALIKE && held_out.lacks(sentences[at].0) {
            *alike += 1;
            length += sentences[at].0.chars().count();
            chosen.push(at);
        }
        if length >= characters {
            break;
        }
    }
    chosen.sort_unstable();
    let mut text: String = chosen.into_iter().flat_map(|at| [sentences[at].0, "\n"]).collect();
    for [_, review, _] in rows(files, |path| path.ends_with("ratings_train.txt"))? {
        if letters(review).len() >= SHINGLE && held_out.lacks(review) {
            text.extend([review, "\n"]);
        }
    }
    Ok(text)
}

/// The articles in WikiExtractor's files. Each is a tag, a title and paragraphs, on a line each.
pub(super) fn articles(files: &Files) -> Result<Vec<&str>> {
    let mut articles = Vec::new();
    for (_, bytes) in files.iter().filter(|(path, _)| path.starts_with("wikipedia/")) {
        articles.extend(str::from_utf8(bytes)?.split_terminator("</doc>\n"));
    }
    Ok(articles)
}

/// An article's sentences, each with whether it opens a long article.
fn sentences(article: &str) -> Vec<(&str, bool)> {
    let (mut found, mut is_lead) = (Vec::new(), article.len() >= LONG_ARTICLE);
    for line in article.lines().skip(2) {
        let (mut bytes, chars): (Vec<_>, Vec<_>) = line.char_indices().unzip();
        bytes.push(line.len());
        for range in ieum_text::sentences(&chars) {
            let text = &line[bytes[range.start]..bytes[range.end]];
            let is_prose = !text.contains(['&', '<', '|', '=', '{']);
            if LENGTHS.contains(&range.len()) && is_prose {
                found.push((text, is_lead));
            }
            is_lead = false;
        }
    }
    found
}

fn bigrams(text: &str) -> impl Iterator<Item = [char; 2]> {
    let chars = text.chars().map(ieum_text::simplified);
    chars.clone().zip(chars.skip(1)).map(<[char; 2]>::from)
}

/// How much likelier each bigram is in `wanted` than in `usual` text (Moore and Lewis 2010), as
/// a logarithm in thousandths. Rare bigrams, which names are full of, count neither way.
fn likeness<'a>(
    wanted: impl Iterator<Item = &'a str>,
    usual: impl Iterator<Item = &'a str>,
) -> HashMap<[char; 2], i64> {
    const SMOOTHING: f64 = 3.0;
    let (mut counts, mut totals) = (HashMap::<_, [f64; 2]>::default(), [0.0; 2]);
    for (side, text) in wanted.map(|it| (0, it)).chain(usual.map(|it| (1, it))) {
        for bigram in bigrams(text) {
            counts.entry(bigram).or_default()[side] += 1.0;
            totals[side] += 1.0;
        }
    }
    let ratio =
        |[seen, usual]: [f64; 2]| (seen + SMOOTHING) / (usual * totals[0] / totals[1] + SMOOTHING);
    counts
        .into_iter()
        .map(|(bigram, it)| (bigram, (1000.0 * ratio(it).ln()).round() as i64))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::super::tests::files;
    use super::*;

    #[test]
    fn a_held_out_sentence_is_left_out_however_it_is_spaced_or_continued() {
        let kept = "부산은 대한민국 동남쪽에 있는 항구 도시이다.";
        let extract = format!(
            "<doc>\n부산\n\n{kept} 그래서 서울은 오래전부터 나라의 수도였다고 한다.\n</doc>\n"
        );
        let reviews = "1\t서울은 오래전부터 나라의 수도였다!!\t0\n";
        let upstream = files(&[("wikipedia/0", &extract), ("ratings_train.txt", reviews)]);
        let held_out = HeldOut::new(["서울은 오래 전부터 나라의 수도였다."]);
        assert_eq!(select(&upstream, &[], &held_out, 1000).unwrap(), format!("{kept}\n"));
    }
}
