//! A merge with a row for each thing.

use std::borrow::Cow;

use foldhash::HashSet;
use ieum_formats::{Sheet, Value, tagged_literal_in_cell};
use ieum_graph::Csr;
use indexmap::IndexSet;

use super::cell::joined;
use super::columns::{Field, unique, values};
use super::edges::{Detailed, Tail};
use super::{Merged, OWN_COLUMNS};
use crate::align::rounded;

impl Merged {
    /// Each side's ids, the confidence, the columns and then a column for each relation, which
    /// holds the [nodes](Self::graph) that it leads to, and those for its edges' details. Several
    /// values are joined by `|`.
    pub fn table(&self) -> Sheet<'_> {
        let columns = self.columns.iter().map(|column| column.name.clone());
        let mut names = Vec::from_iter(OWN_COLUMNS.map(String::from).into_iter().chain(columns));
        let (mut taken, first_relation) = (HashSet::from_iter(names.clone()), names.len());
        let relations = IndexSet::<&str>::from_iter(self.edges().map(|edge| edge.1));
        names.extend(relations.iter().map(|name| unique(name, "_edge", &mut taken)));
        let place =
            |relation| first_relation + relations.get_index_of(relation).unwrap_or_default();
        let edges = self.edges().map(|(head, relation, tail)| (head, (place(relation), tail)));
        let edges = Csr::group(self.confidences.len(), edges);
        let details = Details::of(self);
        let first_detail = names.len();
        names.extend(details.names().map(|name| unique(&name, "_edge", &mut taken)));
        let nodes = if names.len() == first_relation { Vec::new() } else { self.nodes() };
        let places = [0, 1].map(|side| self.places_of_keys(side));

        let width = names.len();
        let row = move |thing: usize| {
            let mut cells = Vec::<(usize, Cow<str>)>::new();
            for (side, entity) in self.entities(thing) {
                let source = &self.sources[side];
                cells.push((side, source.graph.id(entity).into()));
                let (keys, labels) = &places[side];
                cells.extend(source.verbatim.tagged_attributes(entity).map(|(key, value, tag)| {
                    (keys[key as usize], tagged_literal_in_cell(value, tag))
                }));
                if let Some(place) = *labels {
                    cells.extend(
                        values(source, entity, Field::Labels)
                            .into_iter()
                            .map(|it| (place, it.into())),
                    );
                }
            }
            cells.extend(
                edges.row(thing).iter().map(|&(place, tail)| (place, nodes[tail as usize].clone())),
            );
            cells.sort_by_key(|cell| cell.0);
            let mut row = vec![Value::Empty; width];
            for column in cells.chunk_by(|a, b| a.0 == b.0) {
                let values = column.iter().map(|it| it.1.clone());
                row[column[0].0] = Value::Text(match column.len() {
                    1 => joined(values),
                    _ => joined(IndexSet::<_>::from_iter(values)),
                });
            }
            details.fill(thing, &nodes, &mut row[first_detail..]);
            row[2] = self.confidences[thing].map_or(Value::Empty, |it| Value::Number(rounded(it)));
            row
        };
        let kind = |at| if at == 2 { Value::Number(0.0) } else { Value::TEXT };
        let header = names.into_iter().enumerate().map(|(at, name)| (name, kind(at))).collect();
        Sheet { header, rows: Box::new((0..self.confidences.len()).map(row)) }
    }

    /// The place in a row of each of a side's keys, and of its labels.
    pub(super) fn places_of_keys(&self, side: usize) -> (Vec<usize>, Option<usize>) {
        let (mut keys, mut labels) =
            (vec![0; self.sources[side].verbatim.attribute_keys().len()], None);
        for (column, place) in self.columns.iter().zip(OWN_COLUMNS.len()..) {
            match column.fields[side] {
                Some(Field::Key(key)) => keys[key as usize] = place,
                Some(Field::Labels) => labels = Some(place),
                None => {}
            }
        }
        (keys, labels)
    }
}

/// The columns for edges' details: for each relation one of tails, and one for each further column
/// of its table. A thing's cells in them are lists in step, with an entry for each row.
struct Details<'a> {
    /// The relation, and the further column unless it is the tails'.
    columns: IndexSet<(&'a str, Option<&'a str>)>,
    rows: Vec<Detailed<'a>>,
}

impl<'a> Details<'a> {
    fn of(merged: &'a Merged) -> Self {
        let mut rows = Vec::from_iter(merged.detailed_edges());
        let mut columns = IndexSet::new();
        for row in &rows {
            columns.insert((row.relation, None));
            columns.extend(row.values().map(|(column, _)| (row.relation, Some(column))));
        }
        let names = merged.sources.iter().flat_map(|source| &source.edge_details.columns);
        let place = |name: &str| names.clone().position(|it| it == name);
        columns.sort_by_cached_key(|&(relation, column)| (relation, column.map(place)));
        rows.sort_by_key(|row| (row.head, row.relation));
        Self { columns, rows }
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.columns
            .iter()
            .map(|(relation, column)| format!("{relation}.{}", column.unwrap_or("to")))
    }

    fn fill(&self, thing: usize, nodes: &[Cow<'a, str>], cells: &mut [Value<'a>]) {
        let first = |thing| self.rows.partition_point(|row| (row.head as usize) < thing);
        for rows in
            self.rows[first(thing)..first(thing + 1)].chunk_by(|a, b| a.relation == b.relation)
        {
            let start = self.columns.partition_point(|it| it.0 < rows[0].relation);
            let columns = self.columns[start..].iter().take_while(|it| it.0 == rows[0].relation);
            for (&(_, column), cell) in columns.zip(&mut cells[start..]) {
                *cell = Value::Text(joined(rows.iter().map(|row| match (column, row.tail) {
                    (None, Tail::Thing(tail)) => nodes[tail as usize].clone(),
                    (None, Tail::Text(text, tag)) => tagged_literal_in_cell(text, tag),
                    (Some(name), _) => {
                        let values = row.values().filter(|it| it.0 == name);
                        Vec::from_iter(values.map(|it| it.1)).join("; ").into()
                    }
                })));
            }
        }
    }
}
