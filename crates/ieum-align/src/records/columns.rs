//! Both tables' values, numbered, with what each column is like.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use ieum_graph::Csr;
use ieum_text::{Value, ValueKind, name_key};
use indexmap::IndexMap;

use super::agreement::{Comparable, Level};
use super::table::{LABELS, Tables};
use crate::Pair;
use crate::tie_breaks::TieBreaks;

/// How many records of a column stand for it when strangers are compared.
const SAMPLE: usize = 1000;
/// A column with no more distinct values, each of them repeated, is a set of categories.
const MOST_CATEGORIES: usize = 200;
/// Values that are longer on average, in characters, are prose, which two sources word differently.
const LONGEST_FIELD: f32 = 40.0;
/// A value in more columns of a side suggests no pair of columns.
const MOST_HOMES: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cell {
    pub column: u32,
    pub value: u32,
    /// How many cells of the column hold the value.
    pub count: u32,
}

#[derive(Debug)]
pub(super) struct Column {
    pub header: String,
    pub holds_names: bool,
    pub cells: usize,
    distinct: usize,
    /// How often a value that was seen once is expected to be seen again, in as many more cells
    /// (Good 1953): next to never for a key, and about once for a birthday.
    pub recurrence: f32,
    pub is_date: bool,
    pub is_quantity: bool,
    pub is_prose: bool,
    /// Some of the records that fill it, in random order.
    pub sample: Vec<u32>,
}

impl Column {
    pub(super) fn is_categorical(&self) -> bool {
        self.distinct <= MOST_CATEGORIES && 4 * self.distinct <= self.cells
    }
}

#[derive(Debug)]
pub(crate) struct Columns {
    pub(super) values: Vec<Comparable>,
    /// Each record's cells, in order of column.
    pub(super) cells: [Csr<Cell>; 2],
    pub(super) columns: [Vec<Column>; 2],
    /// The pairs of columns that look alike with no match to go by.
    pub(super) suggested: HashSet<[u32; 2]>,
    /// Whether both sides are one table, in which each column corresponds to itself.
    pub(super) is_within: bool,
}

impl Columns {
    pub(super) fn new(tables: Tables, ties: &TieBreaks, is_within: bool) -> Self {
        let mut numbers = IndexMap::<&str, ValueKind, RandomState>::default();
        let mut cells = tables.each_ref().map(|table| {
            table.cells.map(|cell| {
                let entry = numbers.entry(&cell.value.key);
                let value = entry.index() as u32;
                // Of two readings of one key, the choice must not depend on which came first.
                let kind = entry.or_insert(cell.value.kind);
                *kind = std::cmp::min_by_key(*kind, cell.value.kind, |kind| *kind as u8);
                Cell { column: cell.column, value, count: 0 }
            })
        });
        let comparable = |(key, kind): (&str, _)| Comparable::new(Value { kind, key: key.into() });
        let values: Vec<_> = numbers.into_iter().map(comparable).collect();
        let counts = cells.each_mut().map(|cells| {
            let mut counts = HashMap::<(u32, u32), u32>::default();
            cells
                .items()
                .iter()
                .for_each(|it| *counts.entry((it.column, it.value)).or_default() += 1);
            cells.par_for_each_row(|_, cells| {
                cells.iter_mut().for_each(|it| it.count = counts[&(it.column, it.value)])
            });
            counts
        });
        let columns = [0, 1].map(|side| {
            let table = &tables[side];
            let by_column =
                cells[side].entries().map(|(record, &cell)| (cell.column, (record, cell)));
            let by_column = Csr::group(table.headers.len(), by_column);
            let describe = |(cells, column): (&[(u32, Cell)], u32)| Column {
                header: table.headers[column as usize].clone(),
                holds_names: column == table.name_column.unwrap_or(LABELS),
                sample: ties.sample(side, cells.iter().map(|it| it.0), SAMPLE),
                ..describe(cells, &values)
            };
            by_column.rows().zip(0..).map(describe).collect()
        });
        let mut suggested = suggest(&columns, &counts, values.len());
        suggested.retain(|[left, right]| !is_within || left == right);
        Self { values, cells, columns, suggested, is_within }
    }

    pub(super) fn can_compare(&self, pair: Pair) -> bool {
        let [left, right] = [0, 1].map(|side| self.cells[side].row(pair[side] as usize));
        let is_other =
            |side: usize, cell: &Cell| !self.columns[side][cell.column as usize].holds_names;
        !left.is_empty()
            && !right.is_empty()
            && (left.iter().any(|it| is_other(0, it)) || right.iter().any(|it| is_other(1, it)))
    }

    #[inline]
    pub(super) fn cells_in(&self, side: usize, record: u32, column: u32) -> &[Cell] {
        let cells = self.cells[side].row(record as usize);
        let from = &cells[cells.partition_point(|cell| cell.column < column)..];
        &from[..from.iter().take_while(|cell| cell.column == column).count()]
    }

    pub(super) fn of(&self, pair: [u32; 2]) -> [&Column; 2] {
        [0, 1].map(|side| &self.columns[side][pair[side] as usize])
    }

    #[inline]
    pub(super) fn level(&self, a: &Cell, b: &Cell) -> Level {
        if a.value == b.value {
            return Level::Equal;
        }
        let are_quantities = self.of([a.column, b.column]).iter().all(|column| column.is_quantity);
        self.values[a.value as usize].level(&self.values[b.value as usize], are_quantities)
    }
}

fn describe(cells: &[(u32, Cell)], values: &[Comparable]) -> Column {
    let values = || cells.iter().map(|it| &values[it.1.value as usize].value);
    let mostly = |count: usize| 2 * count > cells.len();
    let seen = |times| cells.iter().filter(|it| it.1.count == times).count() as f32;
    let mut lengths = HashMap::<usize, usize>::default();
    values().for_each(|value| *lengths.entry(value.key.chars().count()).or_default() += 1);
    let characters: usize = lengths.iter().map(|(length, count)| length * count).sum();
    // Numbers of one length are postcodes or keys, which are no closer for being of a size.
    let has_one_length =
        lengths.iter().any(|(&length, &count)| length >= 4 && 5 * count > 4 * cells.len());
    Column {
        header: String::new(),
        holds_names: false,
        cells: cells.len(),
        distinct: cells.iter().map(|it| 1.0 / f64::from(it.1.count)).sum::<f64>().round() as usize,
        recurrence: ((seen(2) + 0.02) / (seen(1) + 1.0)).clamp(0.01, 1.0),
        is_date: mostly(values().filter(|value| value.kind == ValueKind::Date).count()),
        is_quantity: mostly(values().filter(|value| value.kind == ValueKind::Number).count())
            && !has_one_length,
        is_prose: characters as f32 > LONGEST_FIELD * cells.len() as f32,
        sample: Vec::new(),
    }
}

/// Columns with one header, the names, each side's only dates, and columns that share their values.
fn suggest(
    columns: &[Vec<Column>; 2],
    counts: &[HashMap<(u32, u32), u32>; 2],
    values: usize,
) -> HashSet<[u32; 2]> {
    let mut suggested = HashSet::default();
    let header = |column: &Column| name_key(&ieum_store::local_name(&column.header));
    let headers: HashMap<_, u32> = columns[1].iter().map(header).zip(0..).collect();
    suggested.extend(
        columns[0].iter().zip(0..).filter_map(|(it, at)| Some([at, *headers.get(&header(it))?])),
    );
    for test in [|it: &Column| it.holds_names, |it: &Column| it.is_date] {
        let found = columns
            .each_ref()
            .map(|columns| columns.iter().zip(0..).filter(|it| test(it.0)).collect::<Vec<_>>());
        if let ([(_, left)], [(_, right)]) = (&found[0][..], &found[1][..]) {
            suggested.insert([*left, *right]);
        }
    }
    let homes = counts
        .each_ref()
        .map(|counts| Csr::group(values, counts.keys().map(|&(column, value)| (value, column))));
    let mut shared = HashMap::<[u32; 2], usize>::default();
    for (lefts, rights) in homes[0].rows().zip(homes[1].rows()) {
        if lefts.len().max(rights.len()) <= MOST_HOMES {
            let pairs =
                lefts.iter().flat_map(|&left| rights.iter().map(move |&right| [left, right]));
            pairs.for_each(|pair| *shared.entry(pair).or_default() += 1);
        }
    }
    let distinct = |pair: [u32; 2]| [0, 1].map(|side| columns[side][pair[side] as usize].distinct);
    shared.retain(|&pair, shared| 3 * *shared > distinct(pair)[0].max(distinct(pair)[1]));
    suggested.extend(shared.into_keys());
    suggested.retain(|&pair| !distinct(pair).contains(&0));
    suggested
}
