//! The columns of a list of labels, and of a list of ids.

use super::records::{Key, labels_of};
use super::{Column, Sample};

pub(super) fn named_id(header: &[Column]) -> Option<usize> {
    let place = |test: fn(&Column) -> bool| header.iter().position(test);
    place(|column| column.word == "id")
        .or(place(Column::is_id))
        .or(place(|column| column.is_among("entity item key")))
        .or(place(|column| column.has_id_in_name() && column.is_familiar()))
}

pub(super) fn named_labels(header: &[Column]) -> Option<[usize; 2]> {
    Some([named_id(header)?, header.iter().position(Column::is_label)?])
}

/// The column of ids: the one that is named so, or else the first.
pub(crate) fn id_column(sample: &Sample) -> usize {
    named_id(&sample.header).or(sample.find(|column| !column.is_index())).unwrap_or(0)
}

/// The columns of labels: those that are named so, or else the one beside the ids.
pub(crate) fn label_columns(sample: &Sample) -> Vec<usize> {
    let id = id_column(sample);
    let mut named = labels_of(sample, Key::Named(id));
    named.retain(|&at| at != id);
    let is_last = id > 0 && id + 1 == sample.header.len();
    if named.is_empty() { vec![if is_last { id - 1 } else { id + 1 }] } else { named }
}

/// The columns of each record's cluster, which is named so or else is beside the ids, and confidence.
pub(crate) fn cluster_columns(sample: &Sample) -> (usize, Option<usize>) {
    let named = sample.find(|column| column.is_among("cluster clusterid group groupid trueid"));
    let beside = usize::from(id_column(sample) == 0);
    (named.unwrap_or(beside), sample.find(|column| column.is_among("confidence")))
}

/// The meaning of a list's columns in words.
pub(crate) fn describe(sample: &Sample, id: usize, labels: &[usize]) -> String {
    let (ids, names) = (sample.listed([id]), sample.listed(labels.iter().copied()));
    match (sample.header.is_empty(), labels.is_empty()) {
        (true, true) => "ids".into(),
        (true, false) => "id and label".into(),
        (false, true) => format!("ids {ids}"),
        (false, false) => format!("id {ids}; label {names}"),
    }
}
