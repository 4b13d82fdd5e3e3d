//! A merge with a row for each thing.

use std::borrow::Cow;

use foldhash::HashSet;
use ieum_formats::{Sheet, Value};
use ieum_graph::Csr;
use indexmap::IndexSet;

use super::columns::{Field, unique, values};
use super::{Merged, OWN_COLUMNS};
use crate::align::rounded;

impl Merged {
    /// Each side's ids, the confidence, the columns and then a column for each relation, which
    /// holds the [nodes](Self::graph) that it leads to. Several values are joined by `|`.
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
        let nodes = if relations.is_empty() { Vec::new() } else { self.nodes() };
        let places = [0, 1].map(|side| self.places_of_keys(side));

        let width = names.len();
        let row = move |thing: usize| {
            let mut cells = Vec::<(usize, Cow<str>)>::new();
            for (side, entity) in self.entities(thing) {
                let source = &self.sources[side];
                cells.push((side, source.graph.id(entity).into()));
                let (keys, labels) = &places[side];
                cells.extend(
                    source
                        .verbatim
                        .attributes(entity)
                        .map(|(key, it)| (keys[key as usize], it.into())),
                );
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
                row[column[0].0] = Value::Text(match column {
                    [(_, only)] => only.clone(),
                    _ => {
                        Vec::from_iter(IndexSet::<&str>::from_iter(column.iter().map(|it| &*it.1)))
                            .join("|")
                            .into()
                    }
                });
            }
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
