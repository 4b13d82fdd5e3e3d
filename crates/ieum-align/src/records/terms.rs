//! Records as bags of terms, whatever column each term is in. They need no learning, and so find
//! the first matches.

use ieum_graph::{Csr, Partition, keep_best};
use ieum_text::{ValueKind, sino_korean};
use rayon::prelude::*;

use super::RecordFeatures;
use super::table::{Cell, LABELS, Table, Tables};
use crate::beliefs::Beliefs;
use crate::candidates::{Allowance, Search};
use crate::text::{BagComparer, Bags, Corpus, View};
use crate::tie_breaks::{TieBreaks, pair_from};
use crate::{Pair, Problem};

const ALLOWANCE: Allowance = Allowance { candidates: 10, steps: 1500 };
/// How many of the candidates that the terms and the grams find are kept for each record.
const KEPT: usize = 8;
/// A column whose texts are longer on average, in bytes, is prose: its words would drown a name's.
const LONGEST_FIELD: usize = 80;
/// How much of a record is read, in bytes, from its shortest values up.
const MOST_BYTES: usize = 2000;
/// How alike matches are expected to be, which counts as this many of them.
const USUAL_SIMILARITY: f32 = 0.6;
const EXPECTED_MATCHES: f32 = 10.0;

#[derive(Debug)]
pub(super) struct Terms {
    terms: Bags,
    /// The terms of prose too, if there is any.
    prose: Option<Bags>,
    grams: Bags,
    codes: Bags,
    code_grams: Bags,
    /// Each record's most similar ones on the other side, the best first.
    closest: [Csr<(u32, f32)>; 2],
    /// The lower quartile of the matches' similarities.
    usual: f32,
    pub(super) duplicates: Option<[Partition; 2]>,
    is_within: bool,
}

impl Terms {
    pub(super) fn new(problem: &Problem, tables: &Tables, ties: &TieBreaks) -> Self {
        let distinct = &tables[..if problem.is_within() { 1 } else { 2 }];
        let [fields, all] = [false, true]
            .map(|with_prose| Vec::from_iter(distinct.iter().map(|it| texts(it, with_prose))));
        let bags = |view, texts: &[Vec<String>]| {
            Bags::new(&Corpus::new(view, [&texts[0], &texts[texts.len() - 1]]))
        };
        let ((terms, prose), (grams, (codes, code_grams))) = rayon::join(
            || (bags(View::Terms, &fields), (fields != all).then(|| bags(View::Terms, &all))),
            || (bags(View::Grams, &fields), (bags(View::Codes, &all), bags(View::CodeGrams, &all))),
        );
        drop((fields, all));
        let mut terms = Self {
            terms,
            prose,
            grams,
            codes,
            code_grams,
            closest: Default::default(),
            usual: USUAL_SIMILARITY,
            duplicates: None,
            is_within: problem.is_within(),
        };
        let nothing = Beliefs::new(problem.sizes(), &[]);
        let fixed = problem.sizes().map(|size| vec![false; size]);
        terms.closest = [0, 1].map(|side| {
            if side == 1 && problem.is_within() {
                return Csr::default();
            }
            let search = Search::new(side, (problem, ties), &nothing, &fixed);
            terms.search(&search, search.share_of(KEPT))
        });
        terms
    }

    pub(super) fn learn(&mut self, matches: &[(Pair, f32)]) {
        let mut comparer = TermComparer::new(self, 0);
        let mut similarities: Vec<_> =
            matches.iter().take(1000).map(|it| comparer.similarity(it.0)).collect();
        similarities.sort_by(f32::total_cmp);
        let (count, quartile) =
            (similarities.len() as f32, similarities.get(similarities.len() / 4));
        self.usual = (count * quartile.unwrap_or(&0.0) + EXPECTED_MATCHES * USUAL_SIMILARITY)
            / (count + EXPECTED_MATCHES);
    }

    fn search(&self, search: &Search, kept: usize) -> Csr<(u32, f32)> {
        let (side, other) = (search.side, 1 - search.side);
        let found = [self.prose.as_ref().unwrap_or(&self.terms), &self.grams].map(|bags| {
            let index = bags.tokens[other].entries().map(|(record, &token)| (token, record));
            let lengths: Vec<_> = bags.sizes[other].iter().map(|size| size.sqrt()).collect();
            search.run(
                ALLOWANCE,
                &Csr::group(bags.squares.len(), index),
                &lengths,
                |record, keys| {
                    keys.extend(
                        bags.tokens[side]
                            .row(record)
                            .iter()
                            .map(|&it| (it, bags.squares[it as usize])),
                    );
                },
            )
        });
        Csr::build(
            found[0].row_count(),
            || TermComparer::new(self, side),
            |comparer, record, closest| {
                let pair = |other| pair_from(side, record as u32, other);
                let [by_terms, by_grams] = found.each_ref().map(|found| found.row(record));
                let others =
                    by_terms.iter().chain(by_grams.iter().filter(|it| !by_terms.contains(it)));
                closest.extend(others.map(|&other| (other, comparer.similarity(pair(other)))));
                keep_best(closest, kept, |other| search.ties.of_pair(pair(other)));
                closest.sort_by(|a, b| b.1.total_cmp(&a.1));
            },
        )
    }

    pub(super) fn propose(&self, search: &Search) -> Csr<u32> {
        if search.short_of_runners_up.is_some() {
            return self.search(search, search.problem.top).map(|found| found.0);
        }
        let closest = &self.closest[search.side];
        Csr::build(
            closest.row_count(),
            || (),
            |(), record, found| {
                found.extend(
                    closest.row(record).iter().filter(|_| search.is_open(record)).map(|it| it.0),
                );
            },
        )
    }

    /// The records that are each other's closest, the clearest third first and in random order.
    pub(super) fn closest_pairs(&self, ties: &TieBreaks) -> Vec<(Pair, f32)> {
        let best = |left: u32| {
            let &(right, similarity) = self.closest[0].row(left as usize).first()?;
            let margin = self.margins([left, right], similarity)[0];
            (margin > 0.0).then_some((left, margin + similarity))
        };
        let mut lefts: Vec<_> = (0..self.closest[0].row_count() as u32).filter_map(best).collect();
        let count = (lefts.len() / 3).max(10);
        keep_best(&mut lefts, count, |left| ties.of(0, left));
        lefts.sort_unstable_by_key(|left| ties.of(0, left.0));
        lefts
            .iter()
            .map(|&(left, _)| ([left, self.closest[0].row(left as usize)[0].0], 1.0))
            .collect()
    }

    /// Within one table, a record's most similar ones, the best first.
    pub(super) fn closest(&self, record: u32) -> &[(u32, f32)] {
        self.closest[0].row(record as usize)
    }

    /// Within one table, how far two records are closer to each other than either is to a third.
    /// Zero unless each is the other's closest.
    pub(super) fn lead(&self, [a, b]: Pair) -> f32 {
        let lead = |own: u32, other: u32| match *self.closest(own) {
            [first, second, ..] if first.0 == other => first.1 - second.1,
            [only] if only.0 == other => only.1,
            _ => 0.0,
        };
        lead(a, b).min(lead(b, a))
    }

    /// How far a pair's similarity is above each record's best other one, the lesser first.
    fn margins(&self, pair: Pair, similarity: f32) -> [f32; 2] {
        let [a, b] = [0, 1].map(|side| {
            if self.is_within {
                // The closest may all be duplicates, so the last of them stands for the rivals.
                let last = self.closest(pair[side]).get(KEPT - 1);
                return similarity - last.map_or(0.0, |it| it.1);
            }
            let group = |it| self.duplicates.as_ref().map_or(it, |all| all[1 - side].group_of(it));
            let mut closest = self.closest[side].row(pair[side] as usize).iter();
            let rival = closest.find(|it| group(it.0) != group(pair[1 - side]));
            similarity - rival.map_or(0.0, |rival| rival.1)
        });
        [a.min(b), a.max(b)]
    }
}

/// Holds one side's record against many of the other's.
pub(super) struct TermComparer<'a> {
    terms: &'a Terms,
    /// Of terms, grams, codes and their grams.
    bags: [BagComparer<'a>; 4],
    prose: Option<BagComparer<'a>>,
}

impl<'a> TermComparer<'a> {
    pub(super) fn new(terms: &'a Terms, side: usize) -> Self {
        let comparer = |bags| BagComparer::new(bags, side);
        let bags = [&terms.terms, &terms.grams, &terms.codes, &terms.code_grams].map(comparer);
        Self { terms, bags, prose: terms.prose.as_ref().map(comparer) }
    }

    fn similarity(&mut self, pair: Pair) -> f32 {
        let records = pair.map(|record| record as usize);
        self.bags[..2].iter_mut().map(|bags| bags.compare(records).cosine() / 2.0).sum()
    }

    pub(super) fn features(&mut self, pair: Pair) -> RecordFeatures {
        let records = pair.map(|record| record as usize);
        let [terms, grams, codes, code_grams] =
            self.bags.each_mut().map(|bags| bags.compare(records));
        let prose = self.prose.as_mut().map_or(terms, |prose| prose.compare(records));
        let similarity = (terms.cosine() + grams.cosine()) / 2.0;
        let margins = self.terms.margins(pair, similarity);
        let [lesser_margin, greater_margin] = margins.map(|margin| margin / (0.15 + margin.abs()));
        RecordFeatures {
            term_cosine: terms.cosine(),
            term_coverage: terms.coverage(),
            terms_shared: terms.amount(),
            term_conflict: terms.conflict(),
            prose_cosine: prose.cosine(),
            gram_cosine: grams.cosine(),
            gram_coverage: grams.coverage(),
            codes_shared: codes.amount(),
            code_conflict: codes.conflict(),
            code_gram_coverage: code_grams.coverage(),
            code_grams_shared: code_grams.amount(),
            lesser_margin,
            greater_margin,
            usual_similarity: 4.0 * (self.terms.usual - USUAL_SIMILARITY),
            typicality: (similarity / (self.terms.usual + 0.05)).min(1.5),
            ..RecordFeatures::default()
        }
    }
}

/// Each record's values as one text, a line each.
fn texts(table: &Table, with_prose: bool) -> Vec<String> {
    let is_field = |cells: &Vec<&Cell>| {
        cells.iter().map(|it| it.text.len()).sum::<usize>() <= LONGEST_FIELD * cells.len()
    };
    let is_field: Vec<bool> = table.columns().iter().map(is_field).collect();
    let is_read =
        |cell: &&Cell| with_prose || cell.column == LABELS || is_field[cell.column as usize];
    let text = |record| {
        let lines = table.cells.row(record).iter().filter(is_read).filter_map(|cell| {
            match cell.value.kind {
                ValueKind::Text => Some(cell.text.as_str()),
                // The two halves of a price are no terms.
                _ => Some(cell.value.key.as_str()).filter(|key| !key.contains('.')),
            }
        });
        let mut lines: Vec<_> = lines.collect();
        lines.sort_unstable_by_key(|line| (line.len(), *line));
        let mut text = String::new();
        for line in lines {
            if text.len() < MOST_BYTES {
                text.extend([line, "\n"]);
            }
        }
        if table.is_read_in_korean { text.chars().map(sino_korean).collect() } else { text }
    };
    (0..table.cells.row_count()).into_par_iter().map(text).collect()
}
