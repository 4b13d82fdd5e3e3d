//! Evidence from attribute values: column by column, and as one bag of terms.

mod agreement;
mod columns;
mod pairing;
mod reshape;
mod table;
mod terms;

pub(crate) use agreement::is_one_edit_apart;
pub(crate) use columns::Columns;
use ieum_graph::{Csr, Partition};
use ieum_store::Graph;
use pairing::ColumnPair;
pub(crate) use table::{Table, Tables, are_row_numbers};
use terms::{TermComparer, Terms};

use crate::candidates::Search;
use crate::score::features;
use crate::tie_breaks::TieBreaks;
use crate::{Pair, Problem};

/// In cosines.
const CLEAR_LEAD: f32 = 0.03;

features! {
    /// What two records say of a pair. A column's weight is its log-likelihood ratio.
    RecordFeatures {
        /// The sum of the weights that speak for the pair, the largest, and the second largest.
        agreement: Rising,
        best_agreement: Rising,
        second_agreement: Rising,
        /// The sum of those that speak against it, and the largest.
        disagreement: Falling,
        worst_disagreement: Falling,
        /// The weight of the names as a column, which says how exactly these sources spell them.
        name_agreement: Rising,
        name_disagreement: Falling,
        /// The log of the number of other columns that both records fill.
        compared: Free,
        /// Of the terms in names and short values: see `Likeness`.
        term_cosine: Rising,
        term_coverage: Rising,
        terms_shared: Rising,
        term_conflict: Falling,
        /// The same with long values too.
        prose_cosine: Rising,
        gram_cosine: Rising,
        gram_coverage: Rising,
        codes_shared: Rising,
        code_conflict: Falling,
        code_gram_coverage: Rising,
        code_grams_shared: Rising,
        /// How far the pair's cosine is above the best rival's: for the entity where it is less, and
        /// for the other. Among many near copies, being alike says little.
        lesser_margin: Rising,
        greater_margin: Rising,
        /// How alike the less alike of the matches are, and how far this pair is above them. Where
        /// two sources word everything differently, a low cosine says little.
        usual_similarity: Free,
        typicality: Rising,
        has_names: Free,
    }
}

impl RecordFeatures {
    /// As if no column but the names spoke for the pair or against it.
    pub(crate) fn without_columns(self) -> Self {
        let (agreement, best_agreement, second_agreement) = (0.0, 0.0, 0.0);
        Self {
            agreement,
            best_agreement,
            second_agreement,
            disagreement: 0.0,
            worst_disagreement: 0.0,
            ..self
        }
    }
}

#[derive(Debug)]
pub(crate) struct Records {
    pub columns: Columns,
    /// The columns that correspond.
    pub paired: Vec<ColumnPair>,
    terms: Terms,
}

impl Records {
    pub(crate) fn new(problem: &Problem, tables: Tables, ties: &TieBreaks) -> Self {
        let mut terms = Terms::new(problem, &tables, ties);
        let columns = Columns::new(tables, ties, problem.is_within());
        // Records that look most alike show which columns correspond (Bilke and Naumann 2005). They
        // were chosen for agreeing, and so do not show how often true matches do.
        let closest = if problem.is_within() { Vec::new() } else { terms.closest_pairs(ties) };
        terms.learn(&closest);
        let mut paired = pairing::pair(&columns, &closest);
        paired.iter_mut().for_each(ColumnPair::forget_matches);
        Self { columns, paired, terms }
    }

    pub(crate) fn learn(&mut self, matches: &[(Pair, f32)]) {
        if !matches.is_empty() {
            self.paired = pairing::pair(&self.columns, matches);
            self.terms.learn(matches);
        }
    }

    /// Duplicates are no rivals of each other from now on.
    pub(crate) fn set_duplicates(&mut self, groups: &[Partition; 2]) {
        self.terms.duplicates = Some(groups.clone());
    }

    /// Within one table, a record's most similar ones with their similarities, the best first.
    pub(crate) fn closest(&self, record: u32) -> &[(u32, f32)] {
        self.terms.closest(record)
    }

    /// Whether two records of one table are each other's closest, by a clear lead.
    pub(crate) fn stand_out(&self, pair: Pair) -> bool {
        self.terms.lead(pair) > CLEAR_LEAD
    }

    /// Whether two records have other years in a column, and if so how often duplicates do there.
    pub(crate) fn other_years(&self, pair: Pair) -> Option<f32> {
        self.paired.iter().filter_map(|it| it.other_years(&self.columns, pair)).reduce(f32::min)
    }

    pub(crate) fn propose(&self, search: &Search) -> Csr<u32> {
        self.terms.propose(search)
    }

    /// The columns beside the names in which two records are equal, with their weights.
    pub(crate) fn agreeing(&self, pair: Pair) -> impl Iterator<Item = (&ColumnPair, f32)> {
        self.weights(pair, 0.0)
            .filter(move |(it, _)| !it.are_names && it.is_equal(&self.columns, pair))
    }

    /// The weight of each pair of columns that both records fill.
    fn weights(&self, pair: Pair, taught: f32) -> impl Iterator<Item = (&ColumnPair, f32)> {
        self.paired.iter().filter_map(move |it| Some((it, it.weight(&self.columns, pair, taught)?)))
    }
}

/// Holds one left record against many right ones.
pub(crate) struct RecordComparer<'a> {
    records: &'a Records,
    terms: TermComparer<'a>,
}

impl<'a> RecordComparer<'a> {
    pub(crate) fn new(records: &'a Records) -> Self {
        Self { records, terms: TermComparer::new(&records.terms, 0) }
    }

    /// `None` if either record is empty, or both hold only names.
    pub(crate) fn features(
        &mut self,
        pair: Pair,
        taught: f32,
        has_names: bool,
    ) -> Option<RecordFeatures> {
        self.records.columns.can_compare(pair).then_some(())?;
        // Within one table no list is kept of the pairs that taught, so each is taken to have.
        let taught = if self.records.columns.is_within { 1.0 } else { taught };
        let mut found =
            RecordFeatures { has_names: f32::from(has_names), ..self.terms.features(pair) };
        for (columns, weight) in self.records.weights(pair, taught) {
            let (agreement, disagreement) = (weight.max(0.0) / 8.0, (-weight).max(0.0) / 4.0);
            if columns.are_names {
                (found.name_agreement, found.name_disagreement) = (agreement, disagreement);
                continue;
            }
            found.agreement += agreement;
            found.second_agreement =
                found.second_agreement.max(agreement.min(found.best_agreement));
            found.best_agreement = found.best_agreement.max(agreement);
            found.disagreement += disagreement;
            found.worst_disagreement = found.worst_disagreement.max(disagreement);
            found.compared += 1.0;
        }
        found.compared = (1.0 + found.compared).ln();
        Some(found)
    }
}

/// The attribute keys, or else labels, that hold the names or mostly agree among the matches.
/// A column that was joined from two is one with no other.
pub(crate) fn united_columns(
    tables: Tables,
    graphs: &[Graph; 2],
    matches: &[(Pair, f32)],
    ties: &TieBreaks,
) -> Vec<[Option<u32>; 2]> {
    let columns = Columns::new(tables, ties, false);
    let united = |pair: ColumnPair| {
        let (keys, headers) =
            (pair.columns.map(|column| column.checked_sub(1)), pair.headers(&columns));
        let is_whole = |side: usize| {
            headers[side]
                == keys[side].map_or("label", |it| graphs[side].attribute_keys().get(it as usize))
        };
        (is_whole(0) && is_whole(1) && (pair.are_names || pair.agreement()? >= 0.5)).then_some(keys)
    };
    pairing::pair(&columns, matches).into_iter().filter_map(united).collect()
}
