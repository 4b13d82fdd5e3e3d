//! Clusters of the same thing within one graph.

mod judge;
mod linkage;

use foldhash::HashSet;
use ieum_graph::{Partition, sigmoid};

pub(crate) use self::judge::Judge;
use self::linkage::Linkage;
use crate::builtin::Knowledge;
use crate::contraction::Contraction;
use crate::{Alignment, Candidate, Explanation, Problem, Settings, copies};

/// What [`dedupe`] found.
#[derive(Debug)]
pub struct Clusters {
    /// The entities that are one thing.
    pub partition: Partition,
    /// The entity that each cluster is named after: the one that the graph says most of.
    pub namesakes: Vec<u32>,
    /// The chance that each entity belongs with the others of its cluster or, if it is alone, that
    /// it has no duplicate.
    pub confidences: Vec<f32>,
    /// For review: each entity beside the most alike of its own cluster and of rival ones.
    pub pairs: Alignment,
}

/// Clusters the graph of a [`Problem::within`] on all cores. `progress` is told the steps done, and
/// how many there are.
pub fn dedupe(
    problem: &Problem,
    settings: &Settings,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Clusters {
    const STEPS: usize = 3;
    let problem = &problem.normalised();
    let (graph, size) = (&problem.graphs[0], problem.sizes()[0]);
    progress(0, STEPS);
    let mut is_doubted = vec![false; size];
    problem.different.iter().flatten().for_each(|&entity| is_doubted[entity as usize] = true);
    let copies = copies::links(graph, &is_doubted);
    let units = Partition::joining(size, copies.iter().chain(&problem.seeds).copied());
    let contraction = Contraction::within(graph, units);
    let (units, small) = (&contraction.groups[0], &contraction.problem(problem));

    let mut judge = Judge::untaught(small, settings, Knowledge::built_in());
    let candidates = judge.search(small);
    judge.learn(&candidates);
    progress(1, STEPS);
    let ratios = judge.ratios(&candidates);
    let prior = judge::log_prior(&candidates, &ratios);
    progress(2, STEPS);
    let linkage = Linkage::new(&judge, &candidates, &ratios, prior, &small.different);
    drop((candidates, ratios));
    let clusters = linkage.clusters();
    let homes = linkage.homes(&clusters);

    let first = |unit: u32| units.members(unit)[0];
    let (mut confidences, mut pairs, mut links) =
        (vec![1.0; size], Vec::new(), problem.seeds.clone());
    let mut propose =
        |pair, confidence| pairs.push(Candidate { pair, score: confidence, confidence });
    for (homes, unit) in homes.rows().zip(0..) {
        let has_company = clusters.fellows(unit).len() > 1;
        let elsewhere = || homes.iter().map(|home| home.chance).sum::<f32>();
        confidences[first(unit) as usize] =
            if has_company { homes[0].chance } else { 1.0 - elsewhere() };
        links.push([unit, clusters.fellows(unit)[0]].map(first));
        for (at, home) in homes.iter().enumerate() {
            let chance =
                if has_company && at == 0 { home.chance.max(0.52) } else { home.chance.min(0.5) };
            propose([unit, home.member].map(first), chance);
        }
    }
    let mut comparer = judge.comparer();
    for copies in copies.chunk_by(|a, b| a[0] == b[0]) {
        let (original, mut ratio) = (copies[0][0], [0.0]);
        let unit = units.group_of(original);
        comparer.fill(unit, &[unit], &mut ratio);
        let (chance, has_company) = (sigmoid(ratio[0] + prior), clusters.fellows(unit).len() > 1);
        let is_one = has_company || chance > 0.5;
        let confidence =
            if has_company { confidences[first(unit) as usize] } else { chance.max(1.0 - chance) };
        for &[original, copy] in copies {
            [original, copy].iter().for_each(|&it| confidences[it as usize] = confidence);
            links.extend(is_one.then_some([original, copy]));
            propose([copy, original], if is_one { chance.max(0.52) } else { chance });
        }
    }
    drop(comparer);
    problem.seeds.iter().flatten().for_each(|&entity| confidences[entity as usize] = 1.0);

    let partition = Partition::joining(size, links);
    let ties = crate::tie_breaks::TieBreaks::draw(&problem.graphs, settings.seed);
    let said = |&entity: &u32| {
        (graph.labels(entity).len() + graph.attributes(entity).len(), ties.of(0, entity))
    };
    let namesakes =
        partition.groups().filter_map(|members| members.iter().copied().max_by_key(said)).collect();
    let mut seen = HashSet::default();
    pairs.retain(|&Candidate { pair: [a, b], .. }| seen.insert([a.min(b), a.max(b)]));
    let mut pairs = Alignment::new(problem, pairs.into_iter());
    pairs.explanation = Some(Explanation::within(judge, contraction));
    progress(STEPS, STEPS);
    Clusters { partition, namesakes, confidences, pairs }
}
