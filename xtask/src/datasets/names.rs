//! Sentences in which people marked every name, as documents whose mentions have a type.

use std::fs;
use std::ops::Range;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Files, Sources, lines};

/// KLUE keeps its test file secret, so its dev file is the test here, and its training sentences
/// from this one on are the dev.
const KLUE_DEV: usize = 4200;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Marked {
    pub(crate) text: String,
    pub(crate) mentions: Vec<Mention>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mention {
    #[serde(flatten)]
    pub(crate) span: Range<usize>,
    #[serde(rename = "type")]
    pub(crate) kind: String,
}

impl Sources {
    /// The `train`, `dev` or `test` part of a data set of names.
    pub(crate) fn marked(&self, name: &str, part: &str) -> Result<Vec<Marked>> {
        let path = self.folder(name)?.join(format!("{part}.jsonl"));
        let text = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
        text.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Corpus {
    Klue,
    Kmou,
    Uner,
    Weibo,
}

impl Corpus {
    pub(super) fn build(self, files: &Files) -> Result<Files> {
        let parts = |read: &dyn Fn(&str) -> Result<Vec<Marked>>| {
            anyhow::Ok([read("train")?, read("dev")?, read("test")?])
        };
        parts_as_files(match self {
            Self::Klue => klue(files)?,
            Self::Kmou => parts(&|part| kmou(files, part))?,
            Self::Uner => parts(&|part| {
                tagged(files, &format!("{part}.iob2"), |cells| Some((cells.get(1)?, cells.get(2)?)))
            })?,
            // A character is followed by its place in its word.
            Self::Weibo => parts(&|part| {
                tagged(files, part, |cells| {
                    Some((&cells[0][..cells[0].chars().next()?.len_utf8()], cells.get(1)?))
                })
            })?,
        })
    }
}

pub(super) fn parts_as_files([train, dev, test]: [Vec<Marked>; 3]) -> Result<Files> {
    let mut built = Files::new();
    for (part, sentences) in [("train", train), ("dev", dev), ("test", test)] {
        let out = built.entry(format!("{part}.jsonl")).or_default();
        for sentence in sentences {
            serde_json::to_writer(&mut *out, &sentence)?;
            out.push(b'\n');
        }
    }
    Ok(built)
}

/// Dates, quantities and common nouns have no type here.
fn kind(label: &str) -> Option<String> {
    let kind = match label.strip_suffix(".NAM").unwrap_or(label) {
        "PS" | "PER" => "person",
        "LC" | "LOC" | "GPE" => "place",
        "OG" | "ORG" => "organisation",
        "POH" => "other",
        _ => return None,
    };
    Some(kind.into())
}

fn klue(files: &Files) -> Result<[Vec<Marked>; 3]> {
    let mut train = klue_sentences(files, "mini/train.tsv")?;
    let dev = train.split_off(KLUE_DEV.min(train.len()));
    Ok([train, dev, klue_sentences(files, "_dev.tsv")?])
}

pub(super) fn klue_sentences(files: &Files, ending: &str) -> Result<Vec<Marked>> {
    tagged(files, ending, |cells| Some((cells[0], cells.get(1)?)))
}

/// Each sentence has three comments: its number, its text, and its text with tags.
fn kmou(files: &Files, part: &str) -> Result<Vec<Marked>> {
    let lines = lines(files, |path| path.starts_with(part))?.into_iter();
    let comments: Vec<_> = lines.filter_map(|(_, line)| Some(line.split_once("## ")?.1)).collect();
    let read = |[_, text, tagged]: &[&str; 3]| {
        Some(inline(tagged.trim())).filter(|it| it.text == text.trim())
    };
    Ok(comments.as_chunks().0.iter().filter_map(read).collect())
}

/// Reads a token and its BIO tag from each line of the file whose path has this ending.
fn tagged<'a>(
    files: &'a Files,
    ending: &str,
    token: impl Fn(&[&'a str]) -> Option<(&'a str, &'a str)>,
) -> Result<Vec<Marked>> {
    let lines = lines(files, |path| path.ends_with(ending))?;
    let sentence = |lines: &[(&str, &'a str)]| {
        let (mut marked, mut end) = (Marked::default(), 0);
        for (_, line) in
            lines.iter().filter(|it| !it.1.starts_with("## ") && !it.1.starts_with("# "))
        {
            let Some((text, tag)) = token(&line.split('\t').collect::<Vec<_>>()) else { continue };
            let span = end..end + text.chars().count();
            end = span.end;
            marked.text.push_str(text);
            let Some((place, Some(kind))) = tag.split_once('-').map(|it| (it.0, kind(it.1))) else {
                continue;
            };
            match marked.mentions.last_mut() {
                Some(last) if place == "I" && last.span.end == span.start => last.span.end = end,
                _ => marked.mentions.push(Mention { span, kind }),
            }
        }
        marked
    };
    Ok(lines.split(|it| it.1.is_empty()).map(sentence).filter(|it| !it.text.is_empty()).collect())
}

/// Reads names that are written as `<서울:LC>`. Other angle brackets are text.
pub(super) fn inline(line: &str) -> Marked {
    let mut marked = Marked::default();
    for piece in line.split_inclusive('>') {
        let parts = piece.strip_suffix('>').and_then(|piece| {
            let (before, inside) = piece.rsplit_once('<')?;
            let (name, label) = inside.rsplit_once(':')?;
            label.bytes().all(|it| it.is_ascii_uppercase()).then_some((before, name, label))
        });
        let (before, name, label) = parts.unwrap_or((piece, "", ""));
        marked.text.push_str(before);
        let start = marked.text.chars().count();
        marked.text.push_str(name);
        let span = start..start + name.chars().count();
        marked
            .mentions
            .extend(kind(label).filter(|_| !name.is_empty()).map(|kind| Mention { span, kind }));
    }
    marked
}

#[cfg(test)]
mod tests {
    use super::super::tests::files;
    use super::*;

    #[test]
    fn tags_in_lines_and_in_columns_give_the_same_names() {
        let columns =
            "## note\n<\tO\n김\tB-PS\n구\tI-PS\n>\tO\n \tO\n#\tO\n3\tB-QT\n한\tB-LC\n미\tB-LC\n\n";
        let files = files(&[("train", columns)]);
        let read = tagged(&files, "train", |cells| Some((cells[0], cells.get(1)?))).unwrap();
        assert_eq!(read, [inline("<<김구:PS>> #<3:QT><한:LC><미:LC>")]);
        let spans: Vec<_> = read[0].mentions.iter().map(|it| it.span.clone()).collect();
        assert_eq!((&*read[0].text, spans), ("<김구> #3한미", vec![1..3, 7..8, 8..9]));
    }
}
