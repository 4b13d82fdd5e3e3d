//! CoNLL: a token a line with its tag, and a blank line after each sentence.

use std::ops::Range;

use super::{Document, Mention};
use crate::input::MAX_ROW_BYTES;
use crate::reading::quoted;
use crate::{Input, Result};

/// What a tag says of its token, in the schemes BIO, BIOES, BMES and BILOU.
#[derive(Clone, Copy, PartialEq)]
enum Tag<'a> {
    Outside,
    /// With the name's type, whether the token starts it, and whether it ends it.
    Name {
        kind: &'a str,
        starts: bool,
        ends: bool,
    },
}

impl<'a> Tag<'a> {
    fn parse(cell: &'a str) -> Option<Self> {
        let (place, kind) = match cell {
            "O" | "-" => return Some(Self::Outside),
            "B" | "I" => (cell, ""),
            // Some Korean corpora write `PER_B`.
            _ => (cell.split_once(['-', '_']).filter(|(place, _)| place.len() == 1))
                .or(cell.rsplit_once(['-', '_']).map(|(kind, place)| (place, kind)))?,
        };
        let is_place = matches!(place, "B" | "I" | "M" | "E" | "L" | "S" | "U");
        let (starts, ends) =
            (matches!(place, "B" | "S" | "U"), matches!(place, "E" | "L" | "S" | "U"));
        is_place.then_some(Self::Name { kind, starts, ends })
    }
}

/// A line of a sentence.
struct Token<'a> {
    text: &'a str,
    tag: Tag<'a>,
    /// The column after the tag, where that is the last.
    entity: Option<&'a str>,
}

impl<'a> Token<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim_end();
        let mut cells: Vec<&str> = match line.contains('\t') {
            true => line.split('\t').take(64).collect(),
            false => line.split(' ').take(64).collect(),
        };
        // In a file of characters, a space is a token too.
        if cells.len() > 2 && cells[..2] == ["", ""] {
            cells.remove(0);
        }
        let tag = |at: usize| Tag::parse(cells[at]).map(|tag| (at, tag));
        let is_numbered = cells.len() > 2 && cells[0].parse::<u32>().is_ok() && tag(1).is_none();
        // CoNLL-2003 has chunk tags before the names' tags, and Universal NER older tags after.
        let (at, tag) = match cells.len() {
            _ if is_numbered && tag(2).is_some() && cells[1] != "CD" => tag(2)?,
            length => {
                (1..length).rev().filter(|&at| cells[at] != "-" || length == 2).find_map(tag)?
            }
        };
        let text = cells[usize::from(is_numbered && at == 2)];
        let entity = cells.get(at + 1).filter(|_| at + 2 == cells.len()).copied();
        let entity =
            entity.filter(|cell| !matches!(*cell, "-" | "_") && Tag::parse(cell).is_none());
        Some(Self { text: if text.is_empty() { " " } else { text }, tag, entity })
    }
}

/// Whether some first lines are tokens with tags.
pub(super) fn is_conll(lines: &[String]) -> bool {
    let mut lines = lines.iter().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    lines.next().is_some_and(|line| !line.starts_with('{') && Token::parse(line).is_some())
}

/// The next sentence, whose id is its first line, and its size in bytes.
pub(super) fn read_sentence(input: &mut Input) -> Result<Option<(Document, usize)>> {
    let (mut lines, mut written, mut bytes) = (Vec::new(), None, 0);
    while let Some(line) = input.next_line()? {
        let is_comment = line.starts_with('#') && lines.is_empty() && !is_hash_token(line);
        if is_comment {
            written = line.strip_prefix("# text = ").map(String::from).or(written);
        } else if !line.trim().is_empty() && !line.starts_with("-DOCSTART-") {
            bytes += line.len();
            let line = line.to_owned();
            lines.push((input.line_number(), line));
        } else if !lines.is_empty() {
            break;
        }
        if bytes > MAX_ROW_BYTES {
            let most = MAX_ROW_BYTES >> 20;
            return Err(
                input.error(format!("no blank line within {most} MiB, the limit of a sentence"))
            );
        }
    }
    let Some(&(first, _)) = lines.first() else { return Ok(None) };
    let tokens = lines.iter().map(|(number, line)| {
        let problem =
            || format!("expected a token and a tag such as B-PER or O, not {}", quoted(line));
        Token::parse(line).ok_or_else(|| input.error_at(*number, problem()))
    });
    let tokens: Vec<_> = tokens.collect::<Result<_>>()?;
    let placed = written.and_then(|text| Some((spans_in(&text, &tokens)?, text)));
    let (spans, text) = placed.unwrap_or_else(|| joined(&tokens));
    let (id, mentions) = (Some(first.into()), mentions(&tokens, &spans));
    Ok(Some((Document { id, mentions, ..Document::plain(text) }, bytes)))
}

/// `#` or a hashtag with its tag, and no comment.
fn is_hash_token(line: &str) -> bool {
    !line.starts_with("##") && !line.contains(" = ") && Token::parse(line).is_some()
}

/// Where the tokens are in the sentence as it was written, in code points.
fn spans_in(text: &str, tokens: &[Token]) -> Option<Vec<Range<usize>>> {
    let (mut rest, mut end) = (text, 0);
    let place = |token: &Token| {
        let (before, after) = rest.split_once(token.text)?;
        let start = end + before.chars().count();
        (rest, end) = (after, start + token.text.chars().count());
        Some(start..end)
    };
    tokens.iter().map(place).collect()
}

/// Words get spaces between them, but single characters and Chinese do not.
fn joined(tokens: &[Token]) -> (Vec<Range<usize>>, String) {
    let is_by_character = tokens.iter().all(|token| token.text.chars().count() == 1);
    let is_unspaced = |c: char| matches!(c, '\u{3000}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{FF00}'..='\u{FF65}');
    let (mut spans, mut text, mut end) = (Vec::new(), String::new(), 0);
    for token in tokens {
        let is_attached = text.ends_with(is_unspaced) && token.text.starts_with(is_unspaced);
        if !text.is_empty() && !is_by_character && !is_attached {
            text.push(' ');
            end += 1;
        }
        text.push_str(token.text);
        spans.push(end..end + token.text.chars().count());
        end += token.text.chars().count();
    }
    (spans, text)
}

fn mentions(tokens: &[Token], spans: &[Range<usize>]) -> Vec<Mention> {
    let (mut mentions, mut open) = (Vec::<Mention>::new(), None);
    for (token, span) in tokens.iter().zip(spans) {
        let Tag::Name { kind, starts, ends } = token.tag else {
            open = None;
            continue;
        };
        match mentions.last_mut() {
            Some(mention) if !starts && open == Some(kind) => mention.span.end = span.end,
            _ => {
                let is_nil = |id: &str| matches!(id, "NIL" | "--NME--");
                let entity = token.entity.map(|id| (!is_nil(id)).then(|| id.into()));
                let kind = (!kind.is_empty()).then(|| kind.into());
                mentions.push(Mention { span: span.clone(), entity, kind, ..Mention::default() });
            }
        }
        open = (!ends).then_some(kind);
    }
    mentions
}
