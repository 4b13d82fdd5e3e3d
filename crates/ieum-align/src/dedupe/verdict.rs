//! What two entities of one graph say of each other.
//!
//! Between two sides, a look-alike loses to the true partner. Within one there is no such rival, and
//! a list is full of siblings: 北京大学 and 南京大学, Windows 10 and 11, two sisters at one address.

use super::variants::{Variation, share_a_model};
use crate::Pair;
use crate::evidence::Evidence;
use crate::records::RecordFeatures;
use crate::score::{PairFeatures, is_uncorroborated};

/// The most that edges take from the text's ratio, and add to it. Things that share all their
/// neighbours are siblings as often as duplicates.
const EDGES: [f32; 2] = [-6.0, 3.0];
/// The log-odds of a pair that may be siblings: a question for review, and no match by itself.
const SIBLINGS: f32 = -0.3;
/// Those of a pair that is joined, but worth a second look.
pub(super) const DOUBTFUL: f32 = 1.5;
/// The features' values for one wrong letter in about fifteen, for a value that one stranger in
/// twenty shares, for a model number, and for a difference that one true pair in twenty shows.
const MISTYPED: f32 = 1.0;
const SUPPORTING_COLUMN: f32 = 0.37;
const RARE_CODE: f32 = 0.7;
const CONTRADICTING_COLUMN: f32 = 0.7;
/// Where a smaller share of the duplicates differ in a year, another year is another issue of a series.
const SELDOM: f32 = 0.1;

/// What is expected of a pair before its ratio is heard.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prior {
    pub log_odds: f32,
    /// No ratio takes a pair that stands out below these log-odds.
    pub least_of_standouts: f32,
}

impl Prior {
    pub(super) fn flat(log_odds: f32) -> Self {
        Self { log_odds, least_of_standouts: f32::MIN }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Verdict {
    /// The log-likelihood ratio.
    ratio: f32,
    may_be_siblings: bool,
    /// They differ as siblings might, but as duplicates often do too.
    pub is_doubtful: bool,
    /// Each record is by far the other's closest.
    pub stands_out: bool,
    /// They stand out, and their names hold one model number.
    is_one_model: bool,
}

impl Verdict {
    /// From the ratio of the pair's text, and that of all its evidence.
    pub(super) fn new(
        evidence: &Evidence,
        pair: Pair,
        [text, all]: [f32; 2],
        features: &PairFeatures,
    ) -> Self {
        let (ratio, records) =
            (text + (all - text).clamp(EDGES[0], EDGES[1]), evidence.records.as_ref());
        let stands_out = records.is_some_and(|records| records.stand_out(pair));
        let is_one_model = stands_out && names(evidence, pair).any(share_a_model);
        let mut verdict =
            Self { ratio, may_be_siblings: true, is_doubtful: false, stands_out, is_one_model };
        let has_other_name = have_other_names(features) && !is_borne_out(features) && !is_one_model;
        if ratio < 0.0 && !is_one_model || has_other_name || is_uncorroborated(features, text) {
            return verdict;
        }
        let variation = names(evidence, pair).map(Variation::between).min().unwrap_or_default();
        let other_years = records.and_then(|records| records.other_years(pair));
        verdict.may_be_siblings =
            variation == Variation::Swapped || other_years.is_some_and(|usual| usual < SELDOM);
        verdict.is_doubtful = variation == Variation::Reworded
            || other_years.is_some()
            || features.records.is_some_and(have_other_codes);
        verdict
    }

    pub(super) fn log_odds(self, prior: Prior) -> f32 {
        let floor = match self {
            Self { is_one_model: true, .. } => DOUBTFUL,
            Self { stands_out: true, .. } => prior.least_of_standouts,
            _ => f32::MIN,
        };
        (self.ratio + prior.log_odds).max(floor).min(if self.may_be_siblings {
            SIBLINGS
        } else {
            f32::MAX
        })
    }
}

/// Each two of the entities' first few names.
fn names(evidence: &Evidence, pair: Pair) -> impl Iterator<Item = [&str; 2]> {
    const MOST_NAMES: usize = 4;
    let [ours, theirs] = pair.map(|entity| {
        evidence.names.iter().flat_map(move |it| it.in_full(entity)).take(MOST_NAMES)
    });
    ours.flat_map(move |a| theirs.clone().map(move |b| [a, b]))
}

fn have_other_names(features: &PairFeatures) -> bool {
    features.names.is_some_and(|it| {
        let is_mistyped = it.both_latin > 0.0 && it.spelling > MISTYPED && it.number_surplus < 1e-3;
        it.same_script > 0.0 && it.same_name == 0.0 && it.word_cosine < 0.99 && !is_mistyped
    })
}

/// Whether both have codes, such as model numbers or dates, and share none.
fn have_other_codes(records: RecordFeatures) -> bool {
    records.code_conflict > RARE_CODE && records.codes_shared < 1e-3
}

/// Whether a value or a code speaks for the pair, and no value against it.
fn is_borne_out(features: &PairFeatures) -> bool {
    features.records.is_some_and(|it| {
        let is_supported = it.best_agreement.max(it.agreement / 2.0) > SUPPORTING_COLUMN
            || it.codes_shared > RARE_CODE && it.code_conflict < 1e-3;
        is_supported && it.worst_disagreement < CONTRADICTING_COLUMN
    })
}
