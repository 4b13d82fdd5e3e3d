//! The matcher's evidence and scorer, turned on two entities of one graph.

use ieum_graph::{Csr, sigmoid};

use super::verdict::{Prior, Verdict};
use crate::beliefs::Beliefs;
use crate::builtin::Knowledge;
use crate::candidates::Search;
use crate::evidence::{Comparer, Evidence};
use crate::score::Scorer;
use crate::{Pair, Problem, Settings};

/// How many records' candidates teach how duplicates agree, and in how many rounds.
const STUDIED: usize = 3000;
const LEARNING_ROUNDS: usize = 4;
/// Added to the log-odds of the pairs that teach, or only the cleanest duplicates would.
const BOLDNESS: f32 = 4.0;

#[derive(Debug)]
pub(super) struct Judge {
    pub evidence: Evidence,
    pub beliefs: Beliefs,
    pub scorer: Scorer,
}

impl Judge {
    /// One that has learned how this graph's duplicates agree, and each entity's candidates among
    /// the later entities.
    pub(super) fn new(problem: &Problem, settings: &Settings) -> (Self, Csr<u32>) {
        let knowledge = Knowledge::built_in();
        let itself = (0..problem.sizes()[0] as u32).map(|entity| ([entity; 2], 1.0));
        let beliefs = Beliefs::new(problem.sizes(), &Vec::from_iter(itself));
        let mut evidence = Evidence::new(problem, settings, knowledge);
        // Each entity is its own partner, so that two entities' shared neighbours count.
        evidence.structure.iter_mut().for_each(|structure| structure.learn(&beliefs));
        let mut judge = Self { evidence, beliefs, scorer: knowledge.scorer.clone() };
        let candidates = judge.search(problem);
        judge.learn(&candidates);
        (judge, candidates)
    }

    fn search(&self, problem: &Problem) -> Csr<u32> {
        let sizes = problem.sizes();
        let (nothing, fixed) = (Beliefs::new(sizes, &[]), sizes.map(|size| vec![false; size]));
        let Evidence { records, names, ties, .. } = &self.evidence;
        let search = &Search::new(0, (problem, ties), &nothing, &fixed);
        // A record's terms include its names.
        let proposed = records
            .as_ref()
            .map(|it| it.propose(search))
            .or_else(|| Some(names.as_ref()?.propose(search)));
        by_earlier(sizes[0], proposed.iter().flat_map(Csr::entries).map(|(a, &b)| [a, b]))
    }

    /// Expectation and maximisation on a sample (Winkler 1988).
    fn learn(&mut self, candidates: &Csr<u32>) {
        let size = candidates.row_count();
        let sample = self.evidence.ties.sample(0, 0..size as u32, STUDIED);
        let of_entity = |&a: &u32| candidates.row(a as usize).iter().map(move |&b| [a, b]);
        let studied = by_earlier(size, sample.iter().flat_map(of_entity));
        let bold = Prior::flat(BOLDNESS - (size as f32).ln());
        for _ in 0..LEARNING_ROUNDS * usize::from(self.evidence.records.is_some()) {
            let pairs = studied.entries().map(|(a, &b)| [a, b]).zip(self.verdicts(&studied));
            let chances = pairs.map(|(pair, it)| (pair, sigmoid(it.log_odds(bold))));
            let mut matches = Vec::from_iter(chances.filter(|it| it.1 > 0.5));
            matches.sort_by_cached_key(|it| self.evidence.ties.of_pair(it.0));
            self.evidence.records.iter_mut().for_each(|records| records.learn(&matches));
        }
    }

    pub(super) fn comparer(&self) -> Judging<'_> {
        Judging(self.evidence.comparer(&self.beliefs, &self.scorer), self)
    }

    pub(super) fn verdicts(&self, pairs: &Csr<u32>) -> Vec<Verdict> {
        let mut verdicts = vec![Verdict::default(); pairs.items().len()];
        pairs.par_fill(
            &mut verdicts,
            1,
            || self.comparer(),
            |comparer, entity, verdicts| {
                comparer.fill(entity as u32, pairs.row(entity), verdicts);
            },
        );
        verdicts
    }
}

/// One thread's working memory.
pub(super) struct Judging<'a>(Comparer<'a>, &'a Judge);

impl Judging<'_> {
    /// Writes the verdict on an entity and each of the others.
    pub(super) fn fill(&mut self, entity: u32, others: &[u32], verdicts: &mut [Verdict]) {
        let Self(comparer, judge) = self;
        if !others.is_empty() {
            comparer.compare(entity, others, |at, names, features| {
                let [_, text, all] = judge.scorer.after_names(names, features);
                verdicts[at] =
                    Verdict::new(&judge.evidence, [entity, others[at]], [text, all], features);
            });
        }
    }
}

/// The distinct pairs of two entities, each in the row of the earlier.
fn by_earlier(size: usize, pairs: impl Iterator<Item = Pair> + Clone) -> Csr<u32> {
    let all = Csr::group(size, pairs.filter(|[a, b]| a != b).map(|[a, b]| (a.min(b), a.max(b))));
    Csr::build(
        size,
        || (),
        |(), entity, later| {
            later.extend(all.row(entity));
            later.sort_unstable();
            later.dedup();
        },
    )
}
