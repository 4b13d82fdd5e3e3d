//! Given spans that are everyday words and merely spell a name: 인도, "pavement", beside India.
//!
//! A corpus gives spans only to what has an entity, so no scorer learns to doubt them.

use ieum_text::Kind;

use super::finding::COMMON;
use super::{Link, Linker};
use crate::evidence::{Choice, ReadSpan};
use crate::text::{Term, Window, background};

/// A longer word seldom has a second meaning.
const LONGEST_HOMONYM: usize = 2;
/// With fewer characters around it, as in a query, nothing shows how a word is used.
const LEAST_CONTEXT: usize = 6;
/// Below these, the finder sees no name, and the overlaps with a description are none to speak of.
const UNSEEN: f32 = 0.15;
const FAINT_OVERLAP: f32 = 0.15;
/// The most chance that is left to a name that nothing bears out.
const UNSUPPORTED: f32 = 0.4;

impl Linker {
    /// Moves most of the chance of a person, place or organisation to NIL, if the span is used as a
    /// plain word and the text shares nothing with that entity's description.
    pub(super) fn doubt_homonym(&self, window: &Window, span: &ReadSpan, link: &mut Link) {
        let Some((entity, chance)) = link.candidates.first_mut() else { return };
        let is_unsupported_name = |Choice { features, profile, .. }: &Choice| {
            profile.as_ref().is_some_and(|it| {
                it.entity == *entity && it.kind.is_some_and(|it| it != Kind::Work)
            }) && features.overlap.max(features.landmark_overlap) < FAINT_OVERLAP
        };
        // Whoever lists an entity wants it found.
        let dictionary = &self.extractor.dictionary;
        let is_chosen = dictionary.deliberateness > 0.5 || dictionary.is_added(*entity);
        if !is_chosen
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
            && features.as_person + features.as_place + features.as_organisation < UNSEEN
            && background::commonness(Term::of(key)) > COMMON
            && window.text.chars().nth(key.len() + LEAST_CONTEXT - 1).is_some()
            // The article on singers is taken for a person's, and 가수 does mean it.
            && self.extractor.dictionary.grammar.lexicon().kind_of(key).is_none()
    }
}
