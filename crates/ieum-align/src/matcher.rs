//! The rounds of the default method: learn from the matches so far, search, score and assign.

use foldhash::HashSet;
use ieum_graph::{Csr, Partition, sigmoid};

use crate::beliefs::{Beliefs, FAINTEST};
use crate::builtin::Knowledge;
use crate::candidates::{Search, join};
use crate::evidence::Evidence;
use crate::overlap::Overlap;
use crate::problem::{by_left, members};
use crate::review::{head_start, verdicts};
use crate::round::Round;
use crate::schedule::{Phase, Schedule};
use crate::score::{Example, Outcome, Scorer, Training};
use crate::{Pair, Pairing, Problem, Settings, duplicates};

/// A quarter of the seeds is held back for the scorer, up to this many. More teach it little, and
/// are missed as evidence.
const MOST_HELD_BACK: usize = 3000;
/// Of fewer seeds none is held back. Those are picked by hand, often because they are hard, and
/// would teach the scorer that weak evidence is enough.
const FEWEST_SEEDS: usize = 200;
/// Added to the log-odds that are handed on. A doubtful match finds more right ones than it spoils,
/// but a larger value lets guesses vouch for each other.
const BOLDNESS: f32 = 0.5;
/// With this share of seeds, the edges settle enough entities to repay a round by themselves.
const WELL_SEEDED: f32 = 0.05;
/// How much more a seed may teach to pick none than to pick its partner. Lower is too bold at a small
/// overlap, and higher lets a few rivals decide.
const MOST_HIDDEN_WEIGHT: f32 = 30.0;
/// The built-in weights count as this many of the user's examples.
const BUILT_IN_EXAMPLES: f32 = 40.0;

pub(crate) struct Matcher<'a> {
    problem: &'a Problem,
    settings: Settings,
    knowledge: &'a Knowledge,
    pub evidence: Evidence,
    pub scorer: Scorer,
    /// The seeds that are given as evidence, and those held back to learn from.
    pub given: Vec<Pair>,
    held_back: Vec<Pair>,
    pub beliefs: Beliefs,
    pub overlap: Overlap,
    pub round: Round,
    /// Each side's duplicates. In the last round the first of a group stands for all.
    pub duplicates: [Partition; 2],
}

impl<'a> Matcher<'a> {
    pub(crate) fn new(problem: &'a Problem, settings: &Settings, knowledge: &'a Knowledge) -> Self {
        let evidence = Evidence::new(problem, settings, knowledge);
        let reviewed = HashSet::from_iter(&problem.reviewed);
        // Reviewed pairs are the doubtful ones, and no fair sample to hold back.
        let (accepted, mut given): (Vec<Pair>, Vec<_>) =
            problem.seeds.iter().partition(|pair| reviewed.contains(pair));
        given.sort_unstable_by_key(|&pair| evidence.ties.of_pair(pair));
        let held_back = {
            let count = if given.len() < FEWEST_SEEDS { 0 } else { given.len() / 4 };
            given.split_off(given.len() - count.min(MOST_HELD_BACK))
        };
        given.extend(accepted);
        let start: Vec<_> =
            given.iter().map(|&pair| (pair, 1.0)).chain(head_start(problem)).collect();
        Self {
            problem,
            settings: *settings,
            knowledge,
            evidence,
            scorer: knowledge.scorer.clone(),
            beliefs: Beliefs::new(problem.sizes(), &start),
            overlap: Overlap::new(problem.sizes(), given.len()),
            given,
            held_back,
            round: Round { candidates: Csr::empty(problem.sizes()[0]), ..Round::default() },
            duplicates: problem.sizes().map(|size| Partition::joining(size, [])),
        }
    }

    /// Runs all rounds. `observe` sees each one solved, beside the beliefs that it was scored on.
    pub(crate) fn run(&mut self, mut observe: impl FnMut(&Self, &Schedule)) {
        let mut schedule = {
            let is_well_seeded =
                self.given.len() as f32 > WELL_SEEDED * self.problem.sizes()[0] as f32;
            Schedule::new(is_well_seeded && self.evidence.structure.is_some())
        };
        loop {
            self.evidence.learn(&self.beliefs, &self.scorer, schedule.learns_text());
            if schedule.phase == Phase::Learning {
                self.train_scorer();
            }
            self.next_round(&schedule);
            observe(self, &schedule);
            if schedule.phase == Phase::Last {
                return;
            }
            self.believe();
            let found: f64 = self.beliefs.best[0].iter().map(|&it| f64::from(it * it)).sum();
            schedule.advance((found - self.given.len() as f64) as f32);
            if schedule.phase == Phase::Closing && !self.held_back.is_empty() {
                self.overlap = self.overlap.without(self.held_back.len());
                self.given.append(&mut self.held_back);
                self.believe();
            }
        }
    }

    fn find_duplicates(&mut self) {
        let offset = self.overlap.offset();
        self.duplicates =
            [0, 1].map(|side| duplicates::among_rivals(self.problem, &self.round, offset, side));
        self.evidence.records.iter_mut().for_each(|it| it.set_duplicates(&self.duplicates));
    }

    fn next_round(&mut self, schedule: &Schedule) {
        if schedule.phase == Phase::Last
            && self.problem.pairing == Pairing::Duplicates
            && self.settings.names
        {
            self.find_duplicates();
        }
        let carried = std::mem::take(&mut self.round).carried(&self.evidence.ties);
        let candidates = self.search(schedule, carried.pairs.map(|pair| pair.0));
        let carried = (schedule.phase != Phase::Last).then_some(&carried);
        let ratios = self.evidence.ratios(&candidates, carried, &self.beliefs, &self.scorer);
        let (candidates, ratios) = duplicates::fold(&self.duplicates, candidates, ratios);
        let held_back: Vec<_> = self.held_back.iter().map(|pair| pair[0]).collect();
        let rights = self.problem.sizes()[1];
        self.round = Round::solve(candidates, ratios, rights, &mut self.overlap, &held_back);
    }

    fn search(&self, schedule: &Schedule, carried: Csr<u32>) -> Csr<u32> {
        let fixed = members(self.problem.sizes(), &self.given);
        let [mut from_left, from_right] = [0, 1].map(|side| {
            let search =
                Search::new(side, (self.problem, &self.evidence.ties), &self.beliefs, &fixed);
            let search = Search { is_thorough: schedule.phase == Phase::Last, ..search };
            self.evidence.propose(&search, schedule.searches_text())
        });
        from_left.push(carried);
        let listed: Vec<Pair> = match schedule.phase {
            Phase::Last => self.problem.asked.clone(),
            _ if schedule.rounds == 0 => head_start(self.problem).map(|it| it.0).collect(),
            _ => Vec::new(),
        };
        from_left.push(by_left(self.problem.sizes()[0], &listed));
        join(self.problem, &fixed, &from_left, &from_right)
    }

    /// Each held-back seed teaches both of its entities to pick it, and to pick none without it.
    fn train_scorer(&mut self) {
        let hidden_weights = self.overlap.unmatched_odds().map(|odds| odds.min(MOST_HIDDEN_WEIGHT));
        let outcome = |pair: &Pair, side: usize| Outcome {
            side,
            entity: pair[side],
            partner: Some(pair[1 - side]),
            weight: 1.0,
            hidden_weight: hidden_weights[side],
        };
        let outcomes: Vec<_> =
            self.held_back.iter().flat_map(|pair| [0, 1].map(|side| outcome(pair, side))).collect();
        let mut examples = self.examples(&outcomes, self.overlap.log_prior());
        examples.extend(self.examples_of_verdicts());
        let training = Training {
            steps: (examples.len() / 2).clamp(60, 500),
            examples_per_step: 24,
            rate: 0.01,
            anchor: &self.knowledge.scorer,
            pull: BUILT_IN_EXAMPLES / examples.len() as f32,
            seed: self.settings.seed,
        };
        training.run(&mut self.scorer, &examples);
    }

    /// Each verdict teaches whether a pair with its evidence, and with its rivals, is a match.
    fn examples_of_verdicts(&self) -> Vec<Example> {
        let verdicts = verdicts(self.problem);
        if verdicts.is_empty() {
            return Vec::new();
        }
        let log_free = self.round.log_unmatched(self.problem.sizes());
        let mut comparer = self.evidence.comparer(&self.beliefs, &self.scorer);
        let fixed = members(self.problem.sizes(), &self.given);
        // A rejected pair whose entity has since been given its partner would never be chosen.
        let is_open = |pair: &Pair| (0..2).all(|side| !fixed[side][pair[side] as usize]);
        let example = |&(pair, is_same): &(Pair, bool)| {
            let rivals: f32 = (0..2).map(|side| log_free[side][pair[side] as usize]).sum();
            Example::of_verdict(comparer.features(pair), self.overlap.offset() + rivals, is_same)
        };
        verdicts.iter().filter(|(pair, is_same)| *is_same || is_open(pair)).map(example).collect()
    }

    pub(crate) fn examples(&self, outcomes: &[Outcome], log_prior: f32) -> Vec<Example> {
        if outcomes.is_empty() {
            return Vec::new();
        }
        // A rival takes another share under another prior, and the ratios would make up for that.
        let mut round = self.round.clone();
        round.assign(self.problem.sizes()[1], log_prior);
        let state = (&self.evidence, &self.beliefs, &self.scorer);
        Example::collect(outcomes, (&round, log_prior), state)
    }

    /// Takes the latest round's likelier pairs, and the seeds, as the beliefs.
    fn believe(&mut self) {
        let fixed = members(self.problem.sizes(), &self.given);
        let floor = (FAINTEST / (1.0 - FAINTEST)).ln() - BOLDNESS;
        let found = (self.round.candidates.entries().zip(&self.round.log_odds))
            .filter(|&((left, &right), &log_odds)| {
                log_odds > floor && !fixed[0][left as usize] && !fixed[1][right as usize]
            })
            .map(|((left, &right), &log_odds)| ([left, right], sigmoid(log_odds + BOLDNESS)));
        let matches: Vec<_> = found.chain(self.given.iter().map(|&pair| (pair, 1.0))).collect();
        self.beliefs = Beliefs::new(self.problem.sizes(), &matches);
    }
}
