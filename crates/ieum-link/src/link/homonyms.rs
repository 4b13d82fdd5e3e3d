//! Everyday words that merely spell a name: 인도, "pavement", beside India.
//!
//! A corpus gives spans only to what has an entity, so no scorer learns to doubt them.

use ieum_names::train::USUAL_THRESHOLD;
use ieum_text::Kind;

use super::finding::{COMMON, Sighting};
use super::{Link, Linker};
use crate::Result;
use crate::evidence::{Choice, Mark, ReadSpan};
use crate::names::{Candidate, Kinds};
use crate::text::{Term, Window, background};

/// A longer word seldom has a second meaning.
const LONGEST_HOMONYM: usize = 2;
const MOST_MEANINGS: usize = 8;
/// The finder's chance below which it has not taken a word for a name at all.
const NOTICED: f32 = 0.1;
/// The most that a title makes of a short name: enough to report it, and not to be sure.
const MOST_BY_SPELLING: f32 = 0.8;
/// The weight of shared terms that settles what a sentence is about.
const BORNE_OUT: f32 = 1.0;
/// With fewer characters around it, as in a query, nothing shows how a word is used.
const LEAST_CONTEXT: usize = 6;
/// Below this, the overlaps with a description are none to speak of.
const FAINT_OVERLAP: f32 = 0.15;
/// The most chance that is left to a name that nothing bears out.
const UNSUPPORTED: f32 = 0.4;

impl Linker {
    /// Whether an encyclopaedia has a common word, which the finder takes for a name, as no such name.
    pub(super) fn is_plain_word(&self, sighting: &Sighting, mark: &Mark) -> Result<bool> {
        let dictionary = &self.extractor.dictionary;
        if mark.chance < NOTICED
            || dictionary.deliberateness > 0.0
            || background::commonness(Term::of(sighting.key)) < COMMON
        {
            return Ok(false);
        }
        let name = sighting.name();
        let Some(entity) = self.extractor.most_frequent(name) else { return Ok(false) };
        // 화성 is mostly the planet, but it is also short for a city.
        let is_short_form =
            |it: &&Candidate| it.kinds.intersects(Kinds::SHORTENED | Kinds::GLOSSED);
        for bearer in name.candidates.iter().filter(is_short_form).take(MOST_MEANINGS) {
            let kind = self.extractor.glance_at(bearer.entity)?.kind;
            if kind.is_some() && kind == Kind::named(&mark.kind) {
                return Ok(false);
            }
        }
        Ok(self.extractor.glance_at(entity)?.kind.is_none())
    }

    /// The most chance of being a mention for a short name, in a sentence that bears out none of its
    /// entities. Only the finder reads how the word is used, and a title adds nothing to that where
    /// the encyclopaedia has a plain thing too, as 대구 is a city and a fish.
    pub(super) fn most_for_homonym(&self, sighting: &Sighting, mark: &Mark) -> Result<Option<f32>> {
        let dictionary = &self.extractor.dictionary;
        let is_long = sighting.key.len() > LONGEST_HOMONYM;
        if is_long || mark.chance < NOTICED || dictionary.deliberateness > 0.5 {
            return Ok(None);
        }
        let mut is_also_a_word = false;
        for bearer in sighting.name().direct().take(MOST_MEANINGS) {
            let profile = self.extractor.glance_at(bearer.entity)?;
            if dictionary.is_added(bearer.entity) || sighting.support(&profile) > BORNE_OUT {
                return Ok(None);
            }
            is_also_a_word |=
                profile.kind.is_none() && bearer.kinds.intersects(Kinds::TITLE | Kinds::BASE);
        }
        Ok(Some(if is_also_a_word { mark.chance } else { mark.chance.max(MOST_BY_SPELLING) }))
    }

    /// Moves most of the chance of a person, place or organisation to NIL, if the span is used as a
    /// plain word and the text shares nothing with that entity's description.
    pub(super) fn doubt_homonym(&self, window: &Window, span: &ReadSpan, link: &mut Link) {
        let Some((entity, chance)) = link.candidates.first_mut() else { return };
        let is_unsupported_name = |Choice { features, profile, .. }: &Choice| {
            profile.as_ref().is_some_and(|it| {
                it.entity == *entity && it.kind.is_some_and(|it| it != Kind::Work)
            }) && features.overlap.max(features.landmark_overlap) < FAINT_OVERLAP
        };
        if !self.extractor.dictionary.is_chosen(*entity)
            && self.is_used_as_a_word(window, span)
            && span.choices.iter().any(is_unsupported_name)
        {
            link.nil_probability += (*chance - UNSUPPORTED).max(0.0);
            *chance = chance.min(UNSUPPORTED);
            link.candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
        }
    }

    fn is_used_as_a_word(
        &self,
        window: &Window,
        ReadSpan { key, features, .. }: &ReadSpan,
    ) -> bool {
        key.len() <= LONGEST_HOMONYM
            && features.as_person + features.as_place + features.as_organisation < USUAL_THRESHOLD
            && background::commonness(Term::of(key)) > COMMON
            && window.text.chars().nth(key.len() + LEAST_CONTEXT - 1).is_some()
            // The article on singers is taken for a person's, and 가수 does mean it.
            && self.extractor.dictionary.grammar.lexicon().kind_of(key).is_none()
    }
}
