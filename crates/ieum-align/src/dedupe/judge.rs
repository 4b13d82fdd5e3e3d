//! The matcher's evidence and scorer, turned on two entities of one graph.

use ieum_graph::{Csr, Partition, sigmoid};

use crate::beliefs::Beliefs;
use crate::builtin::Knowledge;
use crate::candidates::Search;
use crate::evidence::{Comparer, Evidence};
use crate::score::Scorer;
use crate::{Pair, Problem, Settings, knob};

/// How many records' candidates teach how duplicates agree, and in how many rounds.
const STUDIED: usize = 3000;
const LEARNING_ROUNDS: usize = 3;
/// Each entity is its own partner, so that two entities' shared neighbours count. With certainty it
/// would stop searching.
const AS_ITSELF: f32 = 0.9;
/// The most that edges add to the text's ratio, and take from it. Within one graph, the things that
/// share all their neighbours are siblings as often as duplicates.
const EDGES: [f32; 2] = [-6.0, 3.0];

#[derive(Debug)]
pub(crate) struct Judge {
    pub evidence: Evidence,
    pub beliefs: Beliefs,
    pub scorer: Scorer,
}

impl Judge {
    /// Also gives each entity's candidates among the later entities.
    pub(crate) fn new(problem: &Problem, settings: &Settings, knowledge: &Knowledge) -> (Self, Csr<u32>) {
        let sizes @ [size, _] = problem.sizes();
        let itself = Vec::from_iter((0..size as u32).map(|entity| ([entity; 2], AS_ITSELF)));
        let (beliefs, scorer) = (Beliefs::new(sizes, &itself), knowledge.scorer.clone());
        let mut evidence = Evidence::new(problem, settings, knowledge);
        evidence.structure.iter_mut().for_each(|structure| structure.learn(&beliefs));

        let (nothing, fixed) = (Beliefs::new(sizes, &[]), sizes.map(|size| vec![false; size]));
        let search = Search::new(0, (problem, &evidence.ties), &nothing, &fixed);
        let proposed = evidence.propose_by_text(&search);
        let proposed = proposed.iter().flat_map(Csr::entries).map(|(a, &b)| [a, b]);
        let candidates = by_earlier(size, proposed.chain(problem.asked.iter().copied()));
        let mut judge = Self { evidence, beliefs, scorer };
        judge.learn(&candidates);
        (judge, candidates)
    }

    /// Expectation and maximisation on a sample (Winkler 1988).
    fn learn(&mut self, candidates: &Csr<u32>) {
        let size = candidates.row_count();
        let sample = self.evidence.ties.sample(0, 0..size as u32, STUDIED);
        let of_entity = |&a: &u32| candidates.row(a as usize).iter().map(move |&b| [a, b]);
        let studied = by_earlier(size, sample.iter().flat_map(of_entity));
        for _ in 0..LEARNING_ROUNDS * usize::from(self.evidence.records.is_some()) {
            let pairs = studied.entries().map(|(a, &b)| [a, b]).zip(self.ratios(&studied));
            let chances = pairs.map(|(pair, ratio)| (pair, sigmoid(ratio - (size as f32).ln() + knob("TEACH", 0.0))));
            let mut matches = Vec::from_iter(chances.filter(|it| it.1 > 0.5));
            matches.sort_by_cached_key(|it| self.evidence.ties.of_pair(it.0));
            self.evidence.records.iter_mut().for_each(|records| records.learn(&matches));
        }
    }

    pub(crate) fn comparer(&self) -> Judging<'_> {
        Judging(self.evidence.comparer(&self.beliefs, &self.scorer), &self.scorer)
    }

    /// The log-likelihood ratio of every pair.
    pub(crate) fn ratios(&self, pairs: &Csr<u32>) -> Vec<f32> {
        let mut ratios = vec![0.0; pairs.items().len()];
        pairs.par_fill(&mut ratios, 1, || self.comparer(), |comparer, entity, ratios| {
            comparer.fill(entity as u32, pairs.row(entity), ratios);
        });
        ratios
    }
}

/// One thread's working memory.
pub(crate) struct Judging<'a>(Comparer<'a>, &'a Scorer);

impl Judging<'_> {
    /// Whether a pair's texts reach this ratio, and no value or number of theirs disagrees.
    pub(crate) fn is_beyond_doubt(&mut self, pair: Pair, least: f32) -> bool {
        let features = self.0.features(pair);
        let conflicts = [
            features.names.map(|it| it.number_surplus),
            features.records.map(|it| it.code_conflict),
            features.records.map(|it| (it.worst_disagreement - knob("WORST", 0.45)).max(0.0)),
        ];
        let is_same_name = features.names.is_some_and(|it| it.same_name > 0.0);
        let is_borne_out = features.records.is_some_and(|it| it.second_agreement > 0.0);
        conflicts.into_iter().flatten().all(|it| it < 1e-3)
            && (is_same_name || is_borne_out)
            && self.1.ratios(&features)[1] > least
    }

    /// Writes the ratio of an entity with each of the others.
    pub(crate) fn fill(&mut self, entity: u32, others: &[u32], ratios: &mut [f32]) {
        let Self(comparer, scorer) = self;
        if !others.is_empty() {
            comparer.compare(entity, others, |at, names, features| {
                let [_, text, all] = scorer.after_names(names, features);
                ratios[at] = text + (all - text).clamp(EDGES[0], EDGES[1]);
            });
        }
    }
}

/// The distinct pairs of two entities, each in the row of the earlier.
pub(super) fn by_earlier(size: usize, pairs: impl Iterator<Item = Pair> + Clone) -> Csr<u32> {
    let all = Csr::group(size, pairs.filter(|[a, b]| a != b).map(|[a, b]| (a.min(b), a.max(b))));
    Csr::build(size, || (), |(), entity, later| {
        later.extend(all.row(entity));
        later.sort_unstable();
        later.dedup();
    })
}

/// The log-odds that two clusters are one thing, before any evidence. As with two sides (Sadinle
/// 2017), it is the joins that were made over the joins that are still possible.
pub(super) fn log_prior(candidates: &Csr<u32>, ratios: &[f32]) -> f32 {
    /// A table is taken to hold at least this share of duplicates, and this many.
    const LEAST: [f32; 2] = [0.002, 0.5];
    let size = candidates.row_count();
    let estimate = |prior: f32, _| {
        let likely = candidates.entries().zip(ratios).filter(|(_, ratio)| *ratio + prior > 0.0);
        let clusters = Partition::joining(size, likely.map(|((a, &b), _)| [a, b])).groups().len();
        let joins = ((size - clusters) as f32).max(LEAST[0] * size as f32 + LEAST[1]);
        // Chains of look-alikes must not raise the prior that made them.
        let clusters = (clusters as f32).max(size as f32 / 5.0) + 5.0;
        (2.0 * joins / clusters.powi(2)).ln()
    };
    (0..3).fold(-(size as f32 + 5.0).ln(), estimate) + knob("PRIOR", 0.0)
}
