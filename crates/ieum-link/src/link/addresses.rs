//! Addresses, which go from the widest place to the one that is meant: 충남 아산, 미국 뉴욕.
//!
//! The finder marks one as a whole, as its corpora do, and no entity is called that.

use std::ops::Range;

use ieum_text::Kind;
use ieum_text::korean::Normalised;

use super::Linker;
use super::finding::COMMON;
use crate::Result;
use crate::evidence::Mark;
use crate::names::{Kinds, Mask, key, suggest_full_names};
use crate::text::{Term, Window, background};

/// How many of a name's entities are looked at.
const MOST_BEARERS: usize = 8;
/// A longer span is no address.
const LONGEST: usize = 64;

impl Linker {
    /// The part of a mark by which it is linked. That is all of it, unless it is a place's, names no
    /// place itself and starts with one that is known. The rest is then left to be context.
    pub(super) fn telling_part(&self, window: &Window, mark: &Mark) -> Result<Range<usize>> {
        if Kind::named(&mark.kind) != Some(Kind::Place) || mark.span.len() > LONGEST {
            return Ok(mark.span.clone());
        }
        let Range { start, end } = window.in_window(&mark.span);
        let span = Normalised::new(&String::from_iter(window.text.chars().take(end).skip(start)));
        let text = span.chars();
        let (mut first, mut word) = (0, 0);
        for space in (1..text.len().saturating_sub(1)).filter(|&at| text[at] == ' ') {
            if self.is_place(&text[first..])? {
                break;
            }
            // A wider place may have several words, and a word such as 남부 may come between two.
            if self.is_place(&text[first..space])?
                || first > 0 && self.is_place(&text[word..space])?
            {
                first = space + 1;
            }
            word = space + 1;
        }
        // 미국 대사관 is not any embassy.
        let is_plain = || background::commonness(Term::of(&text[first..])) > COMMON;
        if first == 0 || is_plain() && !self.is_place(&text[first..])? {
            return Ok(mark.span.clone());
        }
        let skipped = span.source(first..text.len()).start;
        Ok(mark.span.start + skipped..mark.span.end)
    }

    fn is_place(&self, name: &[char]) -> Result<bool> {
        let dictionary = &self.extractor.dictionary;
        let mut name = dictionary.look_up(key(name).collect(), &Mask::default());
        // A province mostly goes by two of its characters.
        if name.key.len() == 2 {
            suggest_full_names(&mut name, dictionary);
        }
        let telling = Kinds::SPOTTED | Kinds::ANCHOR | Kinds::GLOSSED | Kinds::ABBREVIATED;
        let bearers = name.candidates.iter().filter(|it| it.kinds.intersects(telling));
        for bearer in bearers.take(MOST_BEARERS) {
            if self.extractor.glance_at(bearer.entity)?.kind == Some(Kind::Place) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
