//! Finding the duplicates within one table or graph, and judging the result.

mod evaluate;

use ieum_align::Pairing;
pub use ieum_align::{Clusters, Problem, Settings};
use ieum_formats::{Sheet, Value};

pub use self::evaluate::{Evaluation, evaluate_files};
use crate::align::rounded;
use crate::{GraphFiles, GraphSummary, Progress, Result, Source, counted};

/// Reads the records, and makes the problem of finding their duplicates. Seeds are added to it as
/// to [any other](crate::align::add_seeds).
pub fn load(files: &GraphFiles, progress: &dyn Progress) -> Result<(Problem, Source)> {
    progress.advance("Reading", 0, 0);
    let source = files.load_source(progress)?;
    progress.advance("Reading", 1, 1);
    progress.note(&GraphSummary::of(&source.graph).to_string());
    Ok((Problem::within(source.graph.clone()), source))
}

/// Clusters the problem's left graph.
pub fn dedupe(problem: &Problem, settings: &Settings, progress: &dyn Progress) -> Clusters {
    let problem = &Problem {
        graphs: [0, 0].map(|side| problem.graphs[side].clone()),
        pairing: Pairing::Within,
        ..problem.clone()
    };
    let clusters = ieum_align::dedupe(problem, settings, &|done, total| {
        progress.advance("Clustering", done, total)
    });
    progress.note(&outcome(&clusters));
    clusters
}

/// One line on how many duplicates there are.
pub fn outcome(Clusters { partition, .. }: &Clusters) -> String {
    let sizes = partition.groups().map(<[_]>::len);
    let (records, things) =
        (counted(partition.node_count(), "records"), counted(sizes.len(), "things"));
    match sizes.clone().max() {
        Some(largest @ 2..) => {
            let several = counted(sizes.filter(|&size| size > 1).count(), "clusters");
            format!(
                "{records} stand for {things}: {several} of duplicates, the largest of {largest}"
            )
        }
        _ => format!("{records}, and no duplicates"),
    }
}

/// A row for every record, in the order of the file.
pub fn cluster_table<'a>(
    Source { graph, order, .. }: &'a Source,
    clusters: &'a Clusters,
) -> Sheet<'a> {
    let header = [
        ("id", Value::TEXT),
        ("cluster", Value::TEXT),
        ("confidence", Value::Number(0.0)),
        ("label", Value::TEXT),
    ];
    let row = |&record: &u32| {
        let representative = clusters.representatives[clusters.partition.group_of(record) as usize];
        let [id, cluster] = [record, representative].map(|it| Value::Text(graph.id(it).into()));
        [
            id,
            cluster,
            Value::Number(rounded(clusters.confidences[record as usize])),
            Value::Text(graph.name(record)),
        ]
    };
    Sheet::new(header, order.iter().map(row))
}
