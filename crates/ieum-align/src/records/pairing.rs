//! Which columns correspond, and what each level of agreement in them is worth.
//!
//! A level's weight is `ln(m / u)`: how often matches agree so, over how often strangers do (Fellegi
//! and Sunter 1969). For equal values `u` is the frequency of the value itself (Winkler 1989).

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::agreement::{LEVELS, Level};
use super::columns::{Cell, Columns};
use crate::Pair;

/// How many matches are studied. More sharpen the rare levels, and cost time in every round.
const SAMPLE: usize = 2000;
/// How many of a record's cells vote for pairs of columns, each with each of the other's.
const MOST_CELLS: usize = 32;
/// How many pairs of columns are studied beside the suggested ones.
const MOST_VOTED: usize = 100;
/// How matches are expected to agree in a field, a quantity and prose. That counts as this many
/// matches: fewer learn a small table faster, and let its namesakes excuse their differences.
const FIELD: [f32; LEVELS] = [0.8, 0.09, 0.04, 0.04, 0.03];
const QUANTITY: [f32; LEVELS] = [0.5, 0.15, 0.1, 0.1, 0.15];
const PROSE: [f32; LEVELS] = [0.2, 0.2, 0.25, 0.2, 0.15];
const EXPECTED_MATCHES: f32 = 6.0;
/// How strangers are expected to agree, which counts as this many of them.
const STRANGERS: [f32; LEVELS] = [0.005, 0.005, 0.02, 0.07, 0.9];
const EXPECTED_STRANGERS: f32 = 30.0;
/// A pair of columns must say this much in all, and in each match, unless it is suggested.
const LEAST_INFORMATION: f32 = 4.0;
const LEAST_MEAN_INFORMATION: f32 = 0.2;
/// A few matches with other years may all be wrong, so this many that agree are counted with them.
const EXPECTED_SAME_YEARS: f32 = 100.0;
/// Two categories are one if they meet in this many matches, and this share of those of each.
const LEAST_MEETINGS: f32 = 4.0;
const SYNONYM_SHARE: f32 = 0.7;

/// A left column and a right column that say the same thing.
#[derive(Clone, Debug)]
pub(crate) struct ColumnPair {
    pub(super) columns: [u32; 2],
    pub(super) are_names: bool,
    /// The right value that each left one stands for, as 男 does for 남.
    synonyms: HashMap<u32, u32>,
    /// How many matches were seen at each level, and how many are expected to be.
    matches: [f32; LEVELS],
    expected: [f32; LEVELS],
    /// The share of strangers at each level.
    strangers: [f32; LEVELS],
}

/// Pairs each column at most once, those that say most about the matches first.
pub(super) fn pair(columns: &Columns, matches: &[(Pair, f32)]) -> Vec<ColumnPair> {
    let matches = &matches[..matches.len().min(SAMPLE)];
    let voters = if columns.is_within { 0 } else { matches.len().min(SAMPLE / 2) };
    let mut candidates = voted(columns, &matches[..voters]);
    for &pair in &columns.suggested {
        candidates.entry(pair).or_default();
    }
    let study = |(pair, synonyms)| {
        let studied = ColumnPair::new(columns, (pair, synonyms), matches);
        let weights = matches
            .iter()
            .filter_map(|&(pair, chance)| Some(chance * studied.weight(columns, pair, chance)?));
        let (information, is_suggested) = (weights.sum::<f32>(), columns.suggested.contains(&pair));
        let least = LEAST_INFORMATION.max(LEAST_MEAN_INFORMATION * studied.compared());
        let worth = if is_suggested { information.max(0.0) + 1.0 } else { information };
        (is_suggested || information > least).then_some((worth, studied))
    };
    let mut studied: Vec<_> = candidates.into_par_iter().filter_map(study).collect();
    studied.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut taken = HashSet::default();
    let is_free = |pair: &ColumnPair| {
        let ends = [0, 1].map(|side| (side, pair.columns[side]));
        ends.iter().all(|end| !taken.contains(end)) && ends.iter().all(|&end| taken.insert(end))
    };
    studied.into_iter().map(|it| it.1).filter(is_free).collect()
}

/// The pairs of columns in which the most matches agree, with their synonyms.
fn voted(columns: &Columns, matches: &[(Pair, f32)]) -> BTreeMap<[u32; 2], HashMap<u32, u32>> {
    let mut votes = BTreeMap::<[u32; 2], (f32, HashMap<u32, u32>)>::new();
    let mut meetings = HashMap::<[(u32, u32); 2], f32>::default();
    let mut seen = HashMap::<(usize, [u32; 2], u32), f32>::default();
    for &(pair, chance) in matches {
        let [left, right] =
            [0, 1].map(|side| columns.cells[side].row(pair[side] as usize).iter().take(MOST_CELLS));
        for (a, b) in left.flat_map(|a| right.clone().map(move |b| (a, b))) {
            let pair = [a.column, b.column];
            if columns.level(a, b) <= Level::Similar {
                votes.entry(pair).or_default().0 += chance;
            }
            if columns.of(pair).iter().all(|column| column.is_categorical()) {
                *meetings.entry([a, b].map(|cell| (cell.column, cell.value))).or_default() +=
                    chance;
                *seen.entry((0, pair, a.value)).or_default() += chance;
                *seen.entry((1, pair, b.value)).or_default() += chance;
            }
        }
    }
    for ([(left, a), (right, b)], count) in meetings.into_iter().collect::<BTreeMap<_, _>>() {
        let most = seen[&(0, [left, right], a)].max(seen[&(1, [left, right], b)]);
        if a != b && count >= LEAST_MEETINGS && count > SYNONYM_SHARE * most {
            let (votes, synonyms) = votes.entry([left, right]).or_default();
            *votes += count;
            synonyms.insert(a, b);
        }
    }
    let mut votes: Vec<_> = votes.into_iter().collect();
    votes.sort_by(|a, b| b.1.0.total_cmp(&a.1.0));
    votes.into_iter().take(MOST_VOTED).map(|(pair, (_, synonyms))| (pair, synonyms)).collect()
}

impl ColumnPair {
    fn new(
        all: &Columns,
        (columns, synonyms): ([u32; 2], HashMap<u32, u32>),
        matches: &[(Pair, f32)],
    ) -> Self {
        let [left, right] = all.of(columns);
        let expected = match () {
            () if left.is_prose || right.is_prose => PROSE,
            () if left.is_quantity && right.is_quantity => QUANTITY,
            () => FIELD,
        };
        let mut pair = Self {
            columns,
            are_names: left.holds_names && right.holds_names,
            synonyms,
            matches: [0.0; LEVELS],
            expected: expected.map(|share| share * EXPECTED_MATCHES),
            strangers: STRANGERS.map(|share| share * EXPECTED_STRANGERS),
        };
        for &(records, chance) in matches {
            if let Some((level, _)) = pair.compare(all, records) {
                pair.matches[level as usize] += chance;
            }
        }
        // Records with the same id have the same place in both samples, so the places differ.
        let (lefts, rights) = (&left.sample, &right.sample);
        for shift in 1..rights.len().min(3) {
            for (at, &left) in lefts.iter().enumerate() {
                if let Some((level, _)) =
                    pair.compare(all, [left, rights[(at + shift) % rights.len()]])
                {
                    pair.strangers[level as usize] += 1.0;
                }
            }
        }
        let strangers: f32 = pair.strangers.iter().sum();
        pair.strangers = pair.strangers.map(|count| count / strangers);
        pair
    }

    pub(super) fn forget_matches(&mut self) {
        self.matches = [0.0; LEVELS];
    }

    pub(crate) fn headers(&self, all: &Columns) -> [String; 2] {
        all.of(self.columns).map(|column| column.header.clone())
    }

    /// How many of the matches that were studied fill both columns.
    pub(crate) fn compared(&self) -> f32 {
        self.matches.iter().sum()
    }

    /// The share of those whose values are equal or near.
    pub(crate) fn agreement(&self) -> Option<f32> {
        let agreeing = self.matches[Level::Equal as usize] + self.matches[Level::Near as usize];
        (self.compared() > 0.0).then(|| agreeing / self.compared())
    }

    pub(super) fn is_equal(&self, all: &Columns, records: Pair) -> bool {
        self.compare(all, records).is_some_and(|found| found.0 == Level::Equal)
    }

    /// If the records hold two different years, the share of matches whose values differ at all.
    pub(super) fn other_years(&self, all: &Columns, records: Pair) -> Option<f32> {
        let (level, cells) = self.compare(all, records)?;
        let are_years = cells.iter().all(|cell| all.values[cell.value as usize].is_year());
        let differing = self.compared() - self.matches[Level::Equal as usize];
        (are_years && level != Level::Equal)
            .then(|| differing / (self.compared() + EXPECTED_SAME_YEARS))
    }

    /// The two cells of the records that agree best.
    #[inline]
    fn compare<'a>(&self, all: &'a Columns, records: Pair) -> Option<(Level, [&'a Cell; 2])> {
        let [left, right] =
            [0, 1].map(|side| all.cells_in(side, records[side], self.columns[side]));
        let level = |a: &Cell, b: &Cell| match self.synonyms.get(&a.value) {
            Some(&synonym) if synonym == b.value => Level::Equal,
            _ => all.level(a, b),
        };
        let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (level(a, b), [a, b])));
        pairs.min_by_key(|(level, [a, b])| (*level, a.count + b.count))
    }

    /// The log-likelihood ratio of two records' cells, without the count that they `taught`.
    #[inline]
    pub(super) fn weight(&self, all: &Columns, records: Pair, taught: f32) -> Option<f32> {
        let (level, cells) = self.compare(all, records)?;
        let own = taught.min(self.matches[level as usize]);
        let among_matches = (self.matches[level as usize] - own + self.expected[level as usize])
            / (self.compared() - own + EXPECTED_MATCHES);
        let among_strangers = match level {
            Level::Equal => self.frequency(all, cells),
            _ => self.strangers[level as usize],
        };
        Some((among_matches / among_strangers).ln())
    }

    /// The chance that a stranger has this value. A few records say little of that, so they are
    /// joined by what its length suggests.
    fn frequency(&self, all: &Columns, [a, b]: [&Cell; 2]) -> f32 {
        let [left, right] = all.of(self.columns);
        let key = &all.values[a.value as usize].value.key;
        let bits =
            key.chars().take(20).map(|it| if it.is_ascii() { 1.7 } else { 4.0 }).sum::<f32>();
        let others = (a.count + b.count - 2) as f32 + (left.recurrence + right.recurrence) / 2.0;
        (others + EXPECTED_STRANGERS * (-bits).exp2())
            / ((left.cells + right.cells) as f32 + EXPECTED_STRANGERS)
    }
}
