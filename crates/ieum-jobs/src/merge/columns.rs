//! The columns of a merge, and what each entity has in them.

use foldhash::HashSet;
use ieum_align::Schema;
use ieum_text::{DateOrder, Value, fold, is_placeholder, name_key};
use rayon::prelude::*;

use super::{Merged, OWN_COLUMNS};
use crate::Source;

/// Where a side keeps a column's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    /// The labels that came from no column of a table.
    Labels,
    /// A key of the graph that has the label columns too.
    Key(u32),
}

#[derive(Debug)]
pub(super) struct Column {
    pub name: String,
    /// The right side's name for it, where it has the left's.
    pub other_name: Option<String>,
    pub fields: [Option<Field>; 2],
}

/// A side's fields in the order of its file, and which of them hold its labels.
fn fields_of(source: &Source) -> (Vec<(&str, Field)>, Vec<Field>) {
    let keys = source.verbatim.attribute_keys();
    let mut fields =
        Vec::from_iter((0..keys.len()).map(|key| (keys.get(key), Field::Key(key as u32))));
    fields.sort_by_cached_key(|(name, _)| {
        source.columns.iter().position(|it| it == name).unwrap_or(usize::MAX)
    });
    let is_label = |field: &&(&str, Field)| source.label_columns.iter().any(|it| it == field.0);
    let mut labels = Vec::from_iter(fields.iter().filter(is_label).map(|it| it.1));
    let mut entities = 0..source.graph.entity_count() as u32;
    if entities.any(|entity| !values(source, entity, Field::Labels).is_empty()) {
        fields.insert(0, ("label", Field::Labels));
        labels.push(Field::Labels);
    }
    (fields, labels)
}

pub(super) fn values(source: &Source, entity: u32, field: Field) -> Vec<&str> {
    let graph = &source.verbatim;
    match field {
        Field::Key(key) => {
            graph.attributes(entity).filter(|it| it.0 == key).map(|it| it.1).collect()
        }
        Field::Labels => {
            let is_label = |key: u32| {
                source.label_columns.iter().any(|it| it == graph.attribute_keys().get(key as usize))
            };
            let in_columns =
                Vec::from_iter(graph.attributes(entity).filter(|it| is_label(it.0)).map(|it| it.1));
            graph.labels(entity).filter(|label| !in_columns.contains(label)).collect()
        }
    }
}

/// The left's columns, each with the right's that is one with it, and then the right's others.
/// Two are one by their header, by their values, or as each side's main column of names: its
/// plain labels, or else its only one.
pub(super) fn unite(sources: &[Source; 2], schema: &Schema) -> Vec<Column> {
    let [(lefts, left_labels), (rights, right_labels)] = sources.each_ref().map(fields_of);
    let field = |side: usize, key: Option<u32>| match key {
        Some(key) => {
            let name = sources[side].graph.attribute_keys().get(key as usize);
            [&lefts, &rights][side]
                .iter()
                .find(|it| it.0 == name && it.1 != Field::Labels)
                .map(|it| it.1)
        }
        None => match [&left_labels, &right_labels][side][..] {
            [main] | [.., main @ Field::Labels] => Some(main),
            _ => None,
        },
    };
    let learned = schema.columns.iter().chain(&[[None; 2]]);
    let learned = learned.filter_map(|&[left, right]| Some([field(0, left)?, field(1, right)?]));
    let by_key: foldhash::HashMap<_, _> = rights.iter().map(|it| (name_key(it.0), it.1)).collect();
    let by_header = lefts.iter().filter_map(|left| Some([left.1, *by_key.get(&name_key(left.0))?]));
    let mut pairs: Vec<[Field; 2]> = Vec::new();
    for pair in learned.chain(by_header) {
        if pairs.iter().all(|taken| taken[0] != pair[0] && taken[1] != pair[1]) {
            pairs.push(pair);
        }
    }

    let mut taken = HashSet::from_iter(OWN_COLUMNS.map(String::from));
    let mut columns = Vec::new();
    for &(name, left) in &lefts {
        let right = pairs
            .iter()
            .find(|pair| pair[0] == left)
            .and_then(|pair| rights.iter().find(|it| it.1 == pair[1]));
        let (name, other_name) = (unique(name, "_left", &mut taken), right.map(|it| it.0.into()));
        columns.push(Column { name, other_name, fields: [Some(left), right.map(|it| it.1)] });
    }
    for &(name, right) in rights.iter().filter(|right| pairs.iter().all(|pair| pair[1] != right.1))
    {
        columns.push(Column {
            name: unique(name, "_right", &mut taken),
            other_name: None,
            fields: [None, Some(right)],
        });
    }
    columns
}

/// A name that is not yet taken, and now is.
pub(super) fn unique(name: &str, suffix: &str, taken: &mut HashSet<String>) -> String {
    let mut name = name.to_owned();
    while !taken.insert(name.clone()) {
        name += suffix;
    }
    name
}

impl Merged {
    /// For each column, in how many things two entities both have values and share none. Another
    /// spelling of a date or a number is no conflict, and nor is `NULL`.
    pub(super) fn conflicts(&self) -> impl Iterator<Item = (&str, usize)> {
        self.columns.iter().map(|column| {
            let has_conflict = |&thing: &usize| {
                let of_entity = |(side, entity): (usize, u32)| {
                    let mut values = values(&self.sources[side], entity, column.fields[side]?);
                    values.retain(|value| !is_placeholder(value));
                    (!values.is_empty()).then_some(values)
                };
                let mut all = self.entities(thing).filter_map(of_entity);
                let first = all.next().unwrap_or_default();
                let key = |value: &str| Value::read(&fold(value), DateOrder::DayFirst).key;
                all.any(|other| {
                    other != first && {
                        let keys = HashSet::from_iter(first.iter().map(|it| key(it)));
                        !other.iter().any(|it| keys.contains(&key(it)))
                    }
                })
            };
            let matched = (0..self.confidences.len())
                .into_par_iter()
                .filter(|&it| self.confidences[it].is_some());
            (&*column.name, matched.filter(has_conflict).count())
        })
    }
}
