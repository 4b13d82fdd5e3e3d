//! One table with duplicates, and the cluster of each of its records.

use std::collections::HashMap;
use std::fs;

use anyhow::{Context, Result};
use ieum_formats::{ReadOptions, read_graph};
use ieum_store::GraphBuilder;
use serde::Deserialize;

use super::as_csv;
use crate::datasets::{Files, layout};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::datasets) struct Clustered {
    /// Tables with one header, in any format.
    files: Vec<String>,
    /// The header of the records' ids.
    id: String,
    /// Further columns that would give the gold away.
    #[serde(default)]
    hidden: Vec<String>,
    gold: Gold,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Gold {
    /// A column that names each record's cluster.
    Column(String),
    /// A file with a cluster's ids on each line.
    Rows(String),
}

impl Clustered {
    /// Writes `records.csv` and `gold.csv`, in an order and with ids that give no cluster away.
    pub(in crate::datasets) fn build(&self, files: &Files) -> Result<Files> {
        let file = |path: &String| files.get(path).with_context(|| format!("no source has {path}"));
        let (folder, mut builder, mut header) =
            (tempfile::tempdir()?, GraphBuilder::default(), Vec::new());
        let options =
            ReadOptions { id: Some(self.id.clone()), is_verbatim: true, ..ReadOptions::default() };
        for path in &self.files {
            fs::write(folder.path().join(path), file(path)?)?;
            header = read_graph(&folder.path().join(path), options.clone(), &mut builder)?.columns;
        }
        let graph = builder.build()?;
        let cell = |record: u32, column: &str| {
            let own = graph
                .attributes(record)
                .find(|it| graph.attribute_keys().get(it.0 as usize) == column);
            own.map_or("", |it| it.1)
        };
        header.retain(|name| *name != self.id && !self.hidden.contains(name));
        let mut records = Vec::from_iter(0..graph.entity_count() as u32);
        let numbers = layout::number(1, records.iter().map(|&it| graph.id(it)), &mut 0);
        records.sort_by_key(|&it| numbers[graph.id(it)]);

        let clusters: HashMap<&str, &str> = match &self.gold {
            Gold::Column(gold) => {
                header.retain(|name| name != gold);
                records.iter().map(|&it| (graph.id(it), cell(it, gold))).collect()
            }
            Gold::Rows(path) => str::from_utf8(file(path)?)?
                .lines()
                .flat_map(|line| line.split(',').map(move |id| (id, line)))
                .collect(),
        };
        let id = |record: u32| format!("x{}", numbers[graph.id(record)]);
        let rows = records.iter().map(|&it| {
            [id(it)].into_iter().chain(header.iter().map(|name| cell(it, name).into())).collect()
        });
        let rows = [[vec!["id".into()], header.clone()].concat()].into_iter().chain(rows);
        let gold = records
            .iter()
            .map(|&it| [id(it), clusters.get(graph.id(it)).map_or(id(it), |&it| it.into())]);
        let gold = [["id", "cluster"].map(String::from)].into_iter().chain(gold);
        Ok([("records.csv".into(), as_csv(rows)?), ("gold.csv".into(), as_csv(gold)?)].into())
    }
}
