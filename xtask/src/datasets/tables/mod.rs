//! Two tables and the pairs of their records that are the same thing.

mod clusters;
mod delimited;
#[cfg(test)]
mod tests;

use anyhow::Result;
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

pub(super) use self::clusters::Clustered;
pub(super) use self::delimited::Delimited;
use super::{Files, layout, lot};

#[derive(Clone, Default)]
pub(super) struct Table {
    pub(super) header: Vec<String>,
    /// By their upstream ids, which are not written.
    pub(super) records: IndexMap<String, Vec<String>>,
}

pub(super) struct Linked {
    pub(super) tables: [Table; 2],
    /// Each record's place in its table.
    pub(super) links: Vec<[usize; 2]>,
}

impl Linked {
    /// Makes two tables of one, whose `links` join records into clusters.
    ///
    /// Of ten clusters, six put one record on each side, two one on the left and two one on the right.
    fn split(table: &Table, links: &[[usize; 2]]) -> Self {
        let mut components = UnionFind::new(table.records.len());
        for &[a, b] in links {
            components.union(a, b);
        }
        let mut clusters = IndexMap::<usize, Vec<_>>::new();
        for (record, cluster) in table.records.iter().zip(components.into_labeling()) {
            clusters.entry(cluster).or_default().push(record);
        }
        let empty = Table { header: table.header.clone(), ..Table::default() };
        let (mut tables, mut links) = ([empty.clone(), empty], Vec::new());
        for members in clusters.values() {
            let mut place = |side: usize| {
                let (id, cells) = members[side.min(members.len() - 1)];
                tables[side].records.insert_full(id.clone(), cells.clone()).0
            };
            let lot = lot(&format!("side:{}", members[0].0)) as usize % 10;
            if members.len() > 1 && lot >= 4 {
                links.push([0, 1].map(place));
            } else {
                place(lot % 2);
            }
        }
        Self { tables, links }
    }

    /// Writes `left.csv`, `right.csv` and `gold.csv`, in an order and with ids that give no link away.
    pub(super) fn write(&self) -> Result<Files> {
        let (mut files, mut ids) = (Files::new(), Vec::new());
        for ((side, name), table) in (1..).zip(["left", "right"]).zip(&self.tables) {
            let numbers = layout::number(side, table.records.keys().map(String::as_str), &mut 0);
            let id = |key: &String| format!("{}{}", &name[..1], numbers[key.as_str()]);
            ids.push(Vec::from_iter(table.records.keys().map(id)));
            let mut records = Vec::from_iter(&table.records);
            records.sort_by_key(|(key, _)| numbers[key.as_str()]);
            let rows = records.into_iter().map(|(key, cells)| (id(key), cells));
            let rows = [("id".into(), &table.header)].into_iter().chain(rows);
            let rows = rows.map(|(id, cells)| [id].into_iter().chain(cells.iter().cloned()));
            files.insert(format!("{name}.csv"), as_csv(rows)?);
        }
        let gold = self.links.iter().map(|link| [0, 1].map(|side| ids[side][link[side]].as_str()));
        files.insert("gold.csv".into(), as_csv([["left", "right"]].into_iter().chain(gold))?);
        Ok(files)
    }
}

fn as_csv(rows: impl Iterator<Item: IntoIterator<Item: AsRef<[u8]>>>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row)?;
    }
    Ok(writer.into_inner()?)
}
