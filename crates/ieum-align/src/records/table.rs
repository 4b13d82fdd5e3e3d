//! A side's labels and attribute values as cells, without those that say nothing.

use std::sync::Arc;

use ieum_graph::Csr;
use ieum_store::Graph;
use ieum_text::{DateOrder, Value, ValueKind, is_placeholder, sino_korean};

use super::reshape;
use crate::Problem;
use crate::text::{Script, ScriptCounts, folded};
use crate::tie_breaks::TieBreaks;

/// The column of the labels. The attributes follow it.
pub(super) const LABELS: u32 = 0;
/// How many of a record's values in one column are compared, each with each of the other's. All
/// labels still count as names.
const MOST_VALUES: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Cell {
    pub column: u32,
    /// Folded.
    pub text: String,
    pub value: Value,
}

#[derive(Debug)]
pub(crate) struct Table {
    pub(super) headers: Vec<String>,
    /// Each entity's cells, in order of column.
    pub(super) cells: Csr<Cell>,
    /// A column that holds names which the labels lack.
    pub(super) name_column: Option<u32>,
    /// Whether Hanzi are compared by their Korean readings.
    pub(super) is_read_in_korean: bool,
}

/// Within one graph both sides are the same table.
pub(crate) type Tables = [Arc<Table>; 2];

impl Table {
    /// `None` if neither side has attributes.
    pub(crate) fn of(problem: &Problem, ties: &TieBreaks) -> Option<Tables> {
        let graphs = &problem.graphs;
        graphs.iter().any(|graph| graph.attribute_count() > 0).then_some(())?;
        if problem.is_within() {
            let table = Arc::new(Self::new(&graphs[0], false));
            return Some([table.clone(), table]);
        }
        let mut tables = graphs.each_ref().map(|graph| Self::new(graph, true));
        let scripts: [ScriptCounts; 2] = tables.each_ref().map(|table| {
            table.cells.items().iter().map(|cell| Script::of(&cell.value.key)).collect()
        });
        if (0..2).any(|side| scripts[side].is_chinese_against(&scripts[1 - side])) {
            tables.iter_mut().for_each(Self::read_in_korean);
        }
        reshape::join_split_columns(&mut tables, ties);
        reshape::find_name_columns(&mut tables, ties);
        Some(tables.map(Arc::new))
    }

    fn new(graph: &Graph, keeps_ids: bool) -> Self {
        let keys = graph.attribute_keys();
        let headers = (0..keys.len()).map(|key| keys.get(key));
        let cells = Csr::build(
            graph.entity_count(),
            || (),
            |(), entity, cells| {
                let labels = graph.labels(entity as u32).map(|label| (LABELS, label));
                let values = graph.attributes(entity as u32).map(|(key, value)| (key + 1, value));
                let values = values.filter(|it| keeps_ids || it.1 != graph.id(entity as u32));
                let mut values: Vec<_> =
                    labels.chain(values).filter(|it| !is_placeholder(it.1)).collect();
                values.sort_unstable();
                let values =
                    values.chunk_by(|a, b| a.0 == b.0).flat_map(|it| it.iter().take(MOST_VALUES));
                cells.extend(values.map(|&(column, text)| {
                    let text = folded(text);
                    Cell { column, value: Value::read(&text, DateOrder::DayFirst), text }
                }));
            },
        );
        let headers = ["label"].into_iter().chain(headers).map(String::from).collect();
        let mut table = Self { headers, cells, name_column: None, is_read_in_korean: false };
        table.settle_date_order();
        table.drop_row_numbers();
        table
    }

    /// An entity's cells in the column of names.
    pub(crate) fn names(&self, entity: usize) -> impl Iterator<Item = &str> {
        let cells = self.cells.row(entity).iter().filter(|it| Some(it.column) == self.name_column);
        cells.map(|cell| cell.text.as_str())
    }

    /// Each column's cells.
    pub(super) fn columns(&self) -> Vec<Vec<&Cell>> {
        let mut columns = vec![Vec::new(); self.headers.len()];
        self.cells.items().iter().for_each(|cell| columns[cell.column as usize].push(cell));
        columns
    }

    /// A column is read month first if that makes more of its cells dates.
    fn settle_date_order(&mut self) {
        let read = |cell: &Cell| Value::read(&cell.text, DateOrder::MonthFirst);
        let gain = |cell: &&Cell| {
            let may_differ = cell.value.kind != ValueKind::Number && cell.text.len() <= 32;
            let is_date = |value: &Value| i64::from(value.kind == ValueKind::Date);
            if may_differ { is_date(&read(cell)) - is_date(&cell.value) } else { 0 }
        };
        let is_month_first =
            |cells: &Vec<&Cell>| cells.iter().take(1000).map(gain).sum::<i64>() > 0;
        let month_first: Vec<bool> = self.columns().iter().map(is_month_first).collect();
        self.cells.par_for_each_row(|_, cells| {
            for cell in cells.iter_mut().filter(|cell| month_first[cell.column as usize]) {
                cell.value = read(cell);
            }
        });
    }

    fn drop_row_numbers(&mut self) {
        let is_serial = |cells: &Vec<&Cell>| {
            2 * cells.len() > self.cells.row_count()
                && are_row_numbers(cells.iter().map(|it| it.value.key.parse().ok()))
        };
        let serial: Vec<bool> = self.columns().iter().map(is_serial).collect();
        if serial.contains(&true) {
            let kept = |cells: &[Cell]| {
                cells.iter().filter(|it| !serial[it.column as usize]).cloned().collect::<Vec<_>>()
            };
            self.cells = self.cells.rows().map(kept).collect();
        }
    }

    fn read_in_korean(&mut self) {
        self.is_read_in_korean = true;
        self.cells.par_for_each_row(|_, cells| {
            for cell in cells.iter_mut().filter(|cell| cell.value.kind == ValueKind::Text) {
                cell.value.key = cell.value.key.chars().map(sino_korean).collect();
            }
        });
    }
}

/// Whether these are distinct numbers that count up with few gaps, as rows are numbered.
pub(crate) fn are_row_numbers(numbers: impl Iterator<Item = Option<u64>>) -> bool {
    let mut numbers: Vec<u64> = numbers.collect::<Option<_>>().unwrap_or_default();
    numbers.sort_unstable();
    let [first, .., last] = numbers[..] else { return false };
    // Counting starts at 0 or 1, also after a prefix of round figures: 1001, 20240001.
    let starts_at_one = first % 100 <= 1 || first <= numbers.len() as u64 / 10;
    starts_at_one && numbers.is_sorted_by(|a, b| a < b) && last - first < 2 * numbers.len() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_count_from_the_start_is_row_numbers() {
        let test = |numbers: &[u64]| are_row_numbers(numbers.iter().copied().map(Some));
        assert!(test(&[3, 1, 2]) && test(&[0, 1, 3, 4]) && test(&[1001, 1002, 1003]));
        assert!(
            !test(&[1987, 1988, 1989]) && !test(&[1, 2, 2]) && !test(&[1, 40, 900]) && !test(&[1])
        );
    }
}
