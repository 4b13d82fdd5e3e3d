//! Addresses, which go from the widest place to the one that is meant: 충남 아산, 미국 뉴욕.
//!
//! The finder marks one as a whole, as its corpora do, and no entity is called that.

use std::ops::Range;

use ieum_names::train::USUAL_THRESHOLD;
use ieum_text::Kind;

use super::{FeatureExtractor, Profile, Typing};
use crate::Result;
use crate::names::{Candidate, Kinds, Mask, Name, key, suggest_formal_names};
use crate::text::{Term, distinct_terms};

/// How many of a name's entities are looked at.
const MOST_BEARERS: usize = 24;
/// A longer span is no address.
const LONGEST: usize = 64;
/// The ways of bearing a name that are more than a loose guess.
const TELLING: Kinds = Kinds::SPOTTED
    .union(Kinds::ANCHOR)
    .union(Kinds::GLOSSED)
    .union(Kinds::LAST_WORDS)
    .union(Kinds::COMPLETED);

/// A span that is linked by its last place. The wider ones are left to be context.
pub(super) struct Address {
    pub(super) last_place: Range<usize>,
    /// The terms of the wider places, as written and in full.
    wider: Vec<Term>,
}

impl Address {
    /// Whether an entity's text names one of the wider places.
    pub(super) fn holds(&self, profile: &Profile) -> bool {
        self.wider.iter().any(|&term| profile.has(term))
    }
}

impl FeatureExtractor {
    /// Reads a place that no entity is called as an address, if it starts and ends with known ones.
    pub(super) fn address(
        &self,
        text: &[char],
        Range { start, end }: Range<usize>,
        typing: Typing,
        mask: &Mask,
    ) -> Result<Option<Address>> {
        let (dictionary, lexicon) = (&self.dictionary, self.dictionary.grammar.lexicon());
        let spaces = (start + 1..end).filter(|&at| text[at] == ' ');
        let is_likely = typing.chance_of(Kind::Place) > USUAL_THRESHOLD && end - start <= LONGEST;
        let Some(first) = spaces.clone().next().filter(|_| is_likely) else { return Ok(None) };
        let name = |part: Range<usize>| dictionary.look_up(key(&text[part]).collect(), mask);
        let (whole, mut widest) = (name(start..end), name(start..first));
        let is_place = |profile: &Profile| profile.kind == Some(Kind::Place);
        if whole.direct().next().is_some() || self.has_bearer(&whole, is_place)? {
            return Ok(None);
        }
        suggest_formal_names(&mut widest, Kind::Place, dictionary);
        let starts_with_place = self.has_bearer(&widest, is_place)?;
        let stem = |name: &String| Term::of(dictionary.grammar.stem(&Vec::from_iter(name.chars())));
        let formal = Vec::from_iter(
            lexicon.formal_names(&String::from_iter(&widest.key), Kind::Place).iter().map(stem),
        );
        for space in spaces {
            let mut wider = distinct_terms(&text[start..space], dictionary.grammar);
            wider.extend(&formal);
            let address = Address { last_place: space + 1..end, wider };
            let last = name(address.last_place.clone());
            // A hall or a hospital is a place too, if its description puts it there.
            let fits = |profile: &Profile| match profile.kind {
                Some(Kind::Place) => starts_with_place || address.holds(profile),
                Some(Kind::Organisation) | None => starts_with_place && address.holds(profile),
                _ => false,
            };
            // One character, or a word such as 대사관, is only the sort of place.
            let is_sort = last.key.len() < 2 || lexicon.is_sort(&last.key);
            if !is_sort && self.has_bearer(&last, fits)? {
                return Ok(Some(address));
            }
        }
        Ok(None)
    }

    fn has_bearer(&self, name: &Name, fits: impl Fn(&Profile) -> bool) -> Result<bool> {
        let is_telling = |it: &&Candidate| it.kinds.intersects(TELLING);
        for bearer in name.candidates.iter().filter(is_telling).take(MOST_BEARERS) {
            if fits(&*self.glance_at(bearer.entity)?) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
