//! An alignment as one web page, on which people review it.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use ieum_align::{Clusters, Explanation, Pairing, Reasons};
use ieum_formats::seed_cell;
use ieum_store::{Graph, local_name};
use ieum_text::{fold, simplified};
use indexmap::IndexSet;
use rayon::prelude::*;
use serde::Serialize;

use super::rows::{NEIGHBOURS_SHOWN, ranked};
use super::{Alignment, Changes, Pair, Problem, Settings, outcome};
use crate::{GraphSummary, dedupe, pages};

const RUNNERS_UP: usize = 3;
const MOST_CORRESPONDENCES: usize = 5000;
const SCRIPTS: [&str; 7] = [
    include_str!("../../assets/report/data.js"),
    include_str!("../../assets/report/decisions.js"),
    include_str!("../../assets/report/search.js"),
    include_str!("../../assets/report/evidence.js"),
    include_str!("../../assets/report/table.js"),
    include_str!("../../assets/report/keys.js"),
    include_str!("../../assets/report/overview.js"),
];

/// What the page's script reads. Outside `rows`, a pair is the number of its row.
#[derive(Serialize)]
struct Data<'a> {
    /// The graphs' checksums, under which the browser keeps decisions from one run to the next.
    key: [u32; 2],
    outcome: String,
    /// Whether both sides are one graph, in which an entity may have any number of partners.
    within: bool,
    summary: [String; 3],
    relations: Vec<ieum_align::Correspondence>,
    columns: Vec<ieum_align::PairedColumns>,
    characters: Vec<ieum_align::Correspondence>,
    relation_names: Vec<String>,
    /// The id, its cell in a file of seeds and the name, both empty where they are the id, and
    /// then the other labels.
    entities: [Vec<Vec<Cow<'a, str>>>; 2],
    /// The simplified characters of the entities, by their traditional forms.
    simplified: BTreeMap<char, char>,
    rows: Vec<Row>,
    #[serde(flatten)]
    lists: Lists,
}

/// Tuples keep the page small: the pair, its confidence, the strength of each kind of evidence,
/// and the matched neighbours with their relations.
#[derive(Serialize)]
struct Row(Pair, f32, Vec<f32>, Vec<([usize; 2], Option<Pair>)>);

#[derive(Serialize)]
struct Lists {
    questions: Vec<usize>,
    matches: Vec<usize>,
    seeds: Vec<usize>,
    different: Vec<usize>,
    reviewed: Vec<usize>,
    contradicted: Vec<usize>,
    added: Vec<usize>,
    dropped: Vec<usize>,
    changed: Vec<[usize; 2]>,
}

impl Lists {
    /// The lists, and the pairs that their numbers stand for, followed by the runners-up.
    fn of(problem: &Problem, alignment: &Alignment) -> (Self, IndexSet<Pair>) {
        let has_previous = !problem.previous.is_empty();
        let changes =
            if has_previous { Changes::of(problem, alignment) } else { Changes::default() };
        let contradicted =
            Vec::from_iter(alignment.explanation.iter().flat_map(|it| it.contradicted_seeds()));
        let mut pairs = IndexSet::new();
        let mut rows =
            |list: Vec<Pair>| Vec::from_iter(list.into_iter().map(|it| pairs.insert_full(it).0));
        let lists = Self {
            questions: rows(alignment.questions().iter().map(|it| it.pair).collect()),
            matches: rows(alignment.accepted().iter().map(|it| it.pair).collect()),
            seeds: rows(problem.seeds.clone()),
            different: rows(problem.different.clone()),
            reviewed: rows(problem.reviewed.clone()),
            contradicted: rows(contradicted.iter().map(|it| it.seed).collect()),
            added: rows(changes.added),
            dropped: rows(changes.dropped),
            changed: rows(changes.changed.concat()).chunks(2).map(|it| [it[0], it[1]]).collect(),
        };
        pairs.extend(contradicted.iter().filter_map(|it| it.rival).chain(problem.asked.clone()));
        for left in IndexSet::<u32>::from_iter(pairs.iter().map(|pair| pair[0])) {
            let best = alignment.candidates().row(left as usize).iter().take(1 + RUNNERS_UP);
            pairs.extend(best.map(|it| it.pair));
        }
        (lists, pairs)
    }
}

/// Writes the page. `method` is the name under which it records how the alignment was made.
pub fn write_report(
    problem: &Problem,
    (method, settings): (&str, &Settings),
    alignment: &Alignment,
    out: &mut dyn Write,
) -> io::Result<()> {
    write_page(problem, (method, settings), (alignment, outcome(problem, settings, alignment)), out)
}

/// The same page for the duplicates within one graph.
pub fn write_cluster_report(
    problem: &Problem,
    settings: &Settings,
    clusters: &Clusters,
    out: &mut dyn Write,
) -> io::Result<()> {
    write_page(problem, ("dedupe", settings), (&clusters.pairs, dedupe::outcome(clusters)), out)
}

fn write_page(
    problem: &Problem,
    (method, settings): (&str, &Settings),
    (alignment, outcome): (&Alignment, String),
    out: &mut dyn Write,
) -> io::Result<()> {
    let (problem, explanation) = (&problem.normalised(), alignment.explanation.as_ref());
    let (lists, pairs) = Lists::of(problem, alignment);
    let pairs = Vec::from_iter(pairs);
    let reasons = pairs.par_chunks(pairs.len().div_ceil(rayon::current_num_threads()).max(1));
    let reasons: Vec<Option<Reasons>> = (reasons.flat_map_iter(|pairs| {
        let mut reasons = explanation.map(|it| it.reasons(NEIGHBOURS_SHOWN));
        pairs.iter().map(move |&pair| reasons.as_mut().map(|reasons| reasons(pair)))
    }))
    .collect();
    let mut names = Names::default();
    let row = |(&pair, reasons)| names.row(pair, ranked(alignment, pair).0.confidence, reasons);
    let rows = pairs.iter().zip(reasons).map(row).collect();

    let learned = |list: fn(&Explanation) -> Vec<_>| {
        explanation.map(list).into_iter().flatten().take(MOST_CORRESPONDENCES).collect::<Vec<_>>()
    };
    let mut relations = learned(Explanation::relations);
    relations.iter_mut().flat_map(|pair| &mut pair.names).for_each(|name| *name = short(name));
    let mut columns = explanation.map(Explanation::columns).unwrap_or_default();
    columns.iter_mut().flat_map(|pair| &mut pair.names).for_each(|name| *name = short(name));
    let entities = [0, 1].map(|side| {
        Vec::from_iter(names.entities[side].iter().map(|&it| describe(&problem.graphs[side], it)))
    });
    let data = Data {
        key: problem.graphs.each_ref().map(Graph::checksum),
        outcome,
        within: problem.pairing == Pairing::Within,
        summary: summary(problem, method, settings),
        relations,
        columns,
        characters: learned(Explanation::characters),
        relation_names: names.relations.iter().map(|name| short(name)).collect(),
        simplified: simplifications(entities.iter().flatten().flatten()),
        entities,
        rows,
        lists,
    };
    // Without `<`, no label can close the script element that holds it.
    let data = serde_json::to_string(&data)?.replace('<', "\\u003c");
    let page = pages::assemble(include_str!("../../assets/report/page.html"), &SCRIPTS.join("\n"));
    out.write_all(page.replacen("/*data*/", &data, 1).as_bytes())
}

fn describe(graph: &Graph, entity: u32) -> Vec<Cow<'_, str>> {
    let (id, name) = (graph.id(entity), graph.name(entity));
    let others = Vec::from_iter(graph.labels(entity).filter(|&it| it != name).map(Cow::from));
    let [cell, name] = [seed_cell(id), name].map(|text| if text == id { "".into() } else { text });
    [id.into(), cell, name].into_iter().chain(others).collect()
}

fn simplifications<'a>(texts: impl Iterator<Item = &'a Cow<'a, str>>) -> BTreeMap<char, char> {
    let mut used = HashSet::new();
    texts.filter(|text| !text.is_ascii()).for_each(|text| used.extend(fold(text).chars()));
    let forms = ('\u{3400}'..='\u{9FFF}').map(|character| (character, simplified(character)));
    forms.filter(|(form, simple)| form != simple && used.contains(simple)).collect()
}

fn summary(problem: &Problem, method: &str, Settings { names, seed }: &Settings) -> [String; 3] {
    let [left, right] = problem.graphs.each_ref().map(GraphSummary::of);
    let (version, names) = (env!("CARGO_PKG_VERSION"), if *names { "with" } else { "without" });
    [
        format!("Left: {left}; checksum {}", left.checksum),
        format!("Right: {right}; checksum {}", right.checksum),
        format!("Ieum {version}, method {method}, {names} names, random seed {seed}"),
    ]
}

/// A relation by its local name, keeping the mark of an inverse.
fn short(relation: &str) -> String {
    relation
        .strip_prefix('^')
        .map_or_else(|| local_name(relation), |name| format!("^{}", local_name(name)))
}

/// Numbers the entities and relations that the page mentions, so that each is spelled once.
#[derive(Default)]
struct Names {
    entities: [IndexSet<u32>; 2],
    relations: IndexSet<String>,
}

impl Names {
    fn pair(&mut self, pair: Pair) -> Pair {
        [0, 1].map(|side| self.entities[side].insert_full(pair[side]).0 as u32)
    }

    fn row(&mut self, pair: Pair, confidence: f32, reasons: Option<Reasons>) -> Row {
        let to = |number: f32, steps: f32| (number * steps).round() / steps;
        let strengths = reasons.iter().flat_map(|it| [it.neighbours, it.names, it.attributes]);
        let strengths = strengths.map(|strength| to(strength, 10.0)).collect();
        let shared = reasons.into_iter().flat_map(|reasons| reasons.shared).map(|shared| {
            let relations = shared.relations.map(|name| self.relations.insert_full(name).0);
            (relations, shared.entities.map(|ends| self.pair(ends)))
        });
        let shared = shared.collect();
        Row(self.pair(pair), to(confidence, 1e3), strengths, shared)
    }
}
