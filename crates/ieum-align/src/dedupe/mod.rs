//! Clusters of the same thing within one graph.

mod judge;
mod linkage;
mod missed;
mod prior;
mod variants;
mod verdict;

use foldhash::HashSet;
use ieum_eval::LEAST_ACCEPTED;
use ieum_graph::{Partition, sigmoid};

use self::judge::Judge;
use self::linkage::Linkage;
use self::missed::Missed;
use self::verdict::{Prior, Verdict};
use crate::contraction::Contraction;
use crate::tie_breaks::TieBreaks;
use crate::{Alignment, Candidate, Explanation, Pair, Problem, Settings, copies};

/// What [`dedupe`] found.
#[derive(Debug)]
pub struct Clusters {
    /// The entities that are one thing.
    pub partition: Partition,
    /// The entity that each cluster is named after: the one that the graph says most of.
    pub representatives: Vec<u32>,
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

    let (judge, candidates) = Judge::new(small, settings);
    progress(1, STEPS);
    let verdicts = judge.verdicts(&candidates);
    let prior = prior::estimate(&candidates, &verdicts);
    progress(2, STEPS);
    let linkage = Linkage::new(&judge, &candidates, &verdicts, prior, &small.different);
    drop((candidates, verdicts));
    let clusters = linkage.clusters();

    let mut findings = Findings {
        units,
        links: problem.seeds.clone(),
        confidences: vec![1.0; size],
        pairs: Vec::new(),
    };
    findings.add_clusters(&clusters, &linkage);
    findings.add_copies(&copies, &clusters, (&judge, prior));
    let Findings { links, mut confidences, mut pairs, .. } = findings;
    problem.seeds.iter().flatten().for_each(|&entity| confidences[entity as usize] = 1.0);

    let (partition, ties) =
        (Partition::joining(size, links), TieBreaks::draw(&problem.graphs, settings.seed));
    let said = |&entity: &u32| (copies::texts(graph, entity).count(), ties.of(0, entity));
    let representatives =
        partition.groups().filter_map(|members| members.iter().copied().max_by_key(said)).collect();
    let mut seen = HashSet::default();
    pairs.retain(|&Candidate { pair: [a, b], .. }| seen.insert([a.min(b), a.max(b)]));
    let mut pairs = Alignment::new(problem, pairs.into_iter());
    pairs.explanation =
        Some(Explanation::within((judge.evidence, judge.beliefs, judge.scorer), contraction));
    progress(STEPS, STEPS);
    Clusters { partition, representatives, confidences, pairs }
}

/// What was found of the units, which are entities with their copies, said of the entities.
struct Findings<'a> {
    units: &'a Partition,
    links: Vec<Pair>,
    confidences: Vec<f32>,
    pairs: Vec<Candidate>,
}

impl Findings<'_> {
    fn add_clusters(&mut self, clusters: &Partition, linkage: &Linkage) {
        let units = self.units;
        let first = |unit: u32| units.members(unit)[0];
        let (homes, has_company) =
            (linkage.homes(clusters), |unit: u32| clusters.fellows(unit).len() > 1);
        let close = |unit| Some((linkage.closeness(unit)?, has_company(unit)));
        let missed = Missed::estimate((0..homes.row_count() as u32).filter_map(close));
        for (homes, unit) in homes.rows().zip(0..) {
            let own = homes.first().filter(|_| has_company(unit));
            let unseen = linkage.closeness(unit).map_or(0.0, |it| missed.chance(it));
            let alone = 1.0 - homes.iter().map(|home| home.chance).sum::<f32>().max(unseen);
            self.confidences[first(unit) as usize] = own.map_or(alone, |home| home.chance);
            self.links.push([unit, clusters.fellows(unit)[0]].map(first));
            for (at, home) in homes.iter().enumerate() {
                self.propose([unit, home.member].map(first), home.chance, at == 0 && own.is_some());
            }
        }
    }

    /// Copies that say too little to tell anything apart, such as a sex alone, stay apart.
    fn add_copies(
        &mut self,
        copies: &[Pair],
        clusters: &Partition,
        (judge, prior): (&Judge, Prior),
    ) {
        let mut comparer = judge.comparer();
        for copies in copies.chunk_by(|a, b| a[0] == b[0]) {
            let (unit, mut verdict) = (self.units.group_of(copies[0][0]), [Verdict::default()]);
            comparer.fill(unit, &[unit], &mut verdict);
            let (chance, has_company) =
                (sigmoid(verdict[0].log_odds(prior)), clusters.fellows(unit).len() > 1);
            let of_unit = self.confidences[self.units.members(unit)[0] as usize];
            let confidence = if has_company { of_unit } else { chance.max(1.0 - chance) };
            let are_one = has_company || chance > 0.5;
            for &[original, copy] in copies {
                [original, copy].iter().for_each(|&it| self.confidences[it as usize] = confidence);
                self.links.extend(are_one.then_some([original, copy]));
                self.propose([copy, original], chance, are_one);
            }
        }
    }

    /// A pair's confidence alone must say whether it was joined.
    fn propose(&mut self, pair: Pair, chance: f32, is_joined: bool) {
        let confidence = if is_joined { chance.max(LEAST_ACCEPTED) } else { chance.min(0.5) };
        self.pairs.push(Candidate { pair, score: confidence, confidence });
    }
}
