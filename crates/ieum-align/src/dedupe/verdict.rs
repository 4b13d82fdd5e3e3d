//! What two entities of one graph say of each other.
//!
//! Between two sides, a look-alike loses to the true partner. Within one there is no such rival, and
//! a list is full of siblings: 北京大学 and 南京大学, Windows 10 and 11, two sisters at one address.

use crate::score::{PairFeatures, Scorer, is_uncorroborated};

/// The most that edges take from the text's ratio, and add to it. Things that share all their
/// neighbours are siblings as often as duplicates.
const EDGES: [f32; 2] = [-6.0, 3.0];
/// The log-odds of a pair that may be siblings: a question for review, and no match by itself.
const SIBLINGS: f32 = -0.3;
/// The features' values for one wrong letter in about fifteen, for a value that one stranger in
/// twenty shares, for a model number, and for a difference that one true pair in twenty shows.
const MISTYPED: f32 = 1.0;
const SUPPORTING_COLUMN: f32 = 0.37;
const RARE_CODE: f32 = 0.7;
const CONTRADICTING_COLUMN: f32 = 0.7;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Verdict {
    /// The log-likelihood ratio.
    ratio: f32,
    /// Their names differ, and no value bears them out or one contradicts them. Or they are namesakes.
    may_be_siblings: bool,
}

impl Verdict {
    /// `names` is the ratio of the names alone.
    pub(super) fn new(scorer: &Scorer, names: f32, features: &PairFeatures) -> Self {
        let [_, text, all] = scorer.after_names(names, features);
        let have_other_names = features.names.is_some_and(|it| {
            let is_mistyped =
                it.both_latin > 0.0 && it.spelling > MISTYPED && it.number_surplus < 1e-3;
            it.same_script > 0.0 && it.same_name == 0.0 && it.word_cosine < 0.99 && !is_mistyped
        });
        let is_borne_out = features.records.is_some_and(|it| {
            let is_supported = it.best_agreement.max(it.agreement / 2.0) > SUPPORTING_COLUMN
                || it.codes_shared > RARE_CODE && it.code_conflict < 1e-3;
            is_supported && it.worst_disagreement < CONTRADICTING_COLUMN
        });
        Self {
            ratio: text + (all - text).clamp(EDGES[0], EDGES[1]),
            may_be_siblings: have_other_names && !is_borne_out || is_uncorroborated(features, text),
        }
    }

    pub(super) fn log_odds(self, prior: f32) -> f32 {
        (self.ratio + prior).min(if self.may_be_siblings { SIBLINGS } else { f32::MAX })
    }
}
