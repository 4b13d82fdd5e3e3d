//! Addresses, which go from the widest place to the one that is meant: 충남 아산, 미국 뉴욕.
//!
//! The finder marks one as a whole, as its corpora do, and no entity is called that.

use std::ops::Range;

use ieum_names::train::USUAL_THRESHOLD;
use ieum_text::Kind;
use ieum_text::korean::Normalised;

use super::Linker;
use crate::Result;
use crate::evidence::Mark;
use crate::names::{Kinds, Mask, Name, key, suggest_full_names};
use crate::text::Window;

/// How many of a name's entities are looked at.
const MOST_BEARERS: usize = 8;
/// A longer span is no address.
const LONGEST: usize = 64;

impl Linker {
    /// The part of a mark by which it is linked. That is all of it, unless it is a place that no
    /// entity is called, and starts and ends with known ones. Its start is then left to be context.
    pub(super) fn telling_part(&self, window: &Window, mark: &Mark) -> Result<Range<usize>> {
        let is_place =
            Kind::named(&mark.kind) == Some(Kind::Place) && mark.chance > USUAL_THRESHOLD;
        if !is_place || mark.span.len() > LONGEST {
            return Ok(mark.span.clone());
        }
        let Range { start, end } = window.in_window(&mark.span);
        let span = Normalised::new(&String::from_iter(window.text.chars().take(end).skip(start)));
        let (text, dictionary) = (span.chars(), &self.extractor.dictionary);
        let name = |part: &[char]| dictionary.look_up(key(part).collect(), &Mask::default());
        let spaces = (1..text.len()).filter(|&at| text[at] == ' ');
        let Some(first) = spaces.clone().next() else { return Ok(mark.span.clone()) };
        let (whole, mut widest) = (name(text), name(&text[..first]));
        // A province mostly goes by two of its characters.
        if widest.key.len() == 2 {
            suggest_full_names(&mut widest, dictionary);
        }
        if whole.direct().next().is_none() && !self.is_place(&whole)? && self.is_place(&widest)? {
            for space in spaces {
                let rest = name(&text[space + 1..]);
                // One character, or a word such as 대사관, is only the sort of place.
                let is_sort = rest.key.len() < 2 || dictionary.grammar.lexicon().is_sort(&rest.key);
                if !is_sort && self.is_place(&rest)? {
                    let skipped = span.source(space + 1..text.len()).start;
                    return Ok(mark.span.start + skipped..mark.span.end);
                }
            }
        }
        Ok(mark.span.clone())
    }

    fn is_place(&self, name: &Name) -> Result<bool> {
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
