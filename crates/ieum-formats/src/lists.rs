//! Lists of labels, of ids, and of clusters.

use std::path::Path;

use ieum_store::GraphBuilder;

use crate::columns::{Purpose, lists};
use crate::matches::pairs::number;
use crate::rdf::literal_in_cell;
use crate::source::{Source, TableSource};
use crate::table::{Needs, unguard};
use crate::{Encoding, ReadOptions, Reading, Result};

/// Adds rows of id and label.
pub fn read_labels(
    path: &Path,
    options: &ReadOptions,
    graph: &mut GraphBuilder,
) -> Result<Reading> {
    for_each_label(Source::open(path, options)?.table()?, options, |id, label| {
        match literal_in_cell(label, id.starts_with('<')) {
            Some(text) => graph.add_label_in(id, text.value(), text.language().unwrap_or_default()),
            None => graph.add_label(id, label),
        }
        graph.check_size()
    })
}

pub(crate) fn for_each_label(
    source: TableSource,
    options: &ReadOptions,
    mut take: impl FnMut(&str, &str) -> ieum_store::Result<()>,
) -> Result<Reading> {
    source.read(Purpose::Labels, options, |mut table| {
        let sample = &table.sample;
        let (id, labels) = (lists::id_column(sample), lists::label_columns(sample));
        let ignored = sample.names_besides(&[&labels[..], &[id]].concat());
        table.explain((lists::describe(&table.sample, id, &labels), ignored));
        let needs = Needs { described: "an id and a label", ids: &[id], cells: labels[0] + 1 };
        table.read(needs, |row, _, _| {
            let mut values = labels.iter().flat_map(|&at| row.values(at));
            // An id with no label is still an entity.
            take(row.get(id), values.next().unwrap_or_default())?;
            Ok(values.try_for_each(|label| take(row.get(id), label))?)
        })
    })
}

/// Reads a list of ids, one a line.
pub fn read_ids(path: &Path, encoding: Encoding) -> Result<(Vec<String>, Reading)> {
    Source::open(path, &encoding.into())?.table()?.read(
        Purpose::Ids,
        &encoding.into(),
        |mut table| {
            let (id, mut ids) = (lists::id_column(&table.sample), Vec::new());
            table.explain((
                lists::describe(&table.sample, id, &[]),
                table.sample.names_besides(&[id]),
            ));
            let needs = Needs { described: "one id a line", ids: &[id], cells: 0 };
            let reading = table.read(needs, |row, _, _| {
                ids.push(row.get(id).to_owned());
                Ok(())
            })?;
            Ok((ids, reading))
        },
    )
}

/// A row of a file of clusters.
#[derive(Clone, Debug, PartialEq)]
pub struct Membership {
    /// The record.
    pub id: String,
    /// Its cluster's name, which is empty for a record that is alone.
    pub cluster: String,
    /// How sure the row's writer was.
    pub confidence: Option<f32>,
    /// Where the row is in its file.
    pub line: u64,
}

/// Reads rows of an id, its cluster, and perhaps a confidence.
pub fn read_clusters(path: &Path, encoding: Encoding) -> Result<(Vec<Membership>, Reading)> {
    let options = &encoding.into();
    Source::open(path, options)?.table()?.read(Purpose::Clusters, options, |mut table| {
        let (id, (cluster, confidence)) =
            (lists::id_column(&table.sample), lists::cluster_columns(&table.sample));
        if table.sample.header.len() == 1 {
            return Err(table.doubt("expected a column of clusters beside the ids".into()));
        }
        let used = Vec::from_iter([id, cluster].into_iter().chain(confidence));
        table.explain(("ids and their clusters".into(), table.sample.names_besides(&used)));
        let (is_guarded, mut rows) = (table.is_delimited(), Vec::new());
        let needs = Needs { described: "an id and its cluster", ids: &[id], cells: cluster + 1 };
        let reading = table.read(needs, |row, line, _| {
            let [id, cluster] = [id, cluster]
                .map(|at| if is_guarded { unguard(row.get(at)) } else { row.get(at) }.into());
            let confidence = number(confidence.map_or("", |at| row.get(at)))?;
            rows.push(Membership { id, cluster, confidence, line });
            Ok(())
        })?;
        Ok((rows, reading))
    })
}
