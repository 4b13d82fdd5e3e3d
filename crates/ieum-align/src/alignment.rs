//! The result of any method: ranked candidates, and the pairs accepted among them.

use foldhash::HashSet;
use ieum_eval::is_accepted;
use ieum_graph::Csr;

use crate::problem::members;
use crate::tie_breaks::TieBreaks;
use crate::{Explanation, Pair, Problem};

/// A pair that may be the same thing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Candidate {
    /// The left entity and the right entity.
    pub pair: Pair,
    /// What an entity's candidates are ranked by, in either direction: the higher the better.
    pub score: f32,
    /// The chance that the two are the same.
    pub confidence: f32,
}

/// Two matched groups of duplicates that stand for more than [`Alignment::MOST_PAIRS`].
#[derive(Clone, Debug)]
pub struct Crowd {
    /// The left entities and the right ones. Only the first two are among the candidates.
    pub members: [Vec<u32>; 2],
    /// The chance that all are the same.
    pub confidence: f32,
}

/// Candidates for the entities of both sides.
#[derive(Debug)]
pub struct Alignment {
    candidates: Csr<Candidate>,
    crowds: Vec<Crowd>,
    /// What the default matcher learned, and why it proposes each pair.
    pub explanation: Option<Explanation>,
}

impl Alignment {
    /// The most pairs that two matched groups of duplicates may stand for.
    pub const MOST_PAIRS: usize = 10_000;

    /// Ranks a method's distinct candidates under what the problem already knows: seeds are
    /// certain and have no rivals, and pairs that differ or are not admitted are left out.
    pub fn new(problem: &Problem, candidates: impl Iterator<Item = Candidate> + Clone) -> Self {
        let problem = &problem.normalised();
        let seeds = if problem.is_within() { &[] } else { &problem.seeds[..] };
        let seeded = members(problem.sizes(), seeds);
        let is_open = |Candidate { pair, .. }: &Candidate| {
            (0..2).all(|side| seeded[side].get(pair[side] as usize) == Some(&false))
        };
        let mut alignment = Self::ranked(problem, candidates.filter(is_open));
        if !problem.is_within() {
            doubt_the_rivalled(&mut alignment.candidates, problem.sizes()[1]);
        }
        alignment
    }

    /// The seeds of a normalised problem, and those of the candidates that it leaves open.
    fn ranked(problem: &Problem, candidates: impl Iterator<Item = Candidate> + Clone) -> Self {
        let known = problem.different.iter().chain(&problem.seeds);
        let mirror = |&[a, b]: &Pair| [[a, b], if problem.is_within() { [b, a] } else { [a, b] }];
        let known = HashSet::from_iter(known.flat_map(mirror));
        let certain = |&pair| Candidate { pair, score: f32::INFINITY, confidence: 1.0 };
        let open = candidates.filter(|it| !known.contains(&it.pair));
        let all = open.chain(problem.seeds.iter().map(certain));
        let admitted = all.filter(|c| problem.admits(0, c.pair[0]) && problem.admits(1, c.pair[1]));
        let mut candidates = Csr::group(problem.sizes()[0], admitted.map(|c| (c.pair[0], c)));
        let ties = TieBreaks::draw(&problem.graphs, 0);
        candidates.par_for_each_row(|_, row| {
            let tie_break = |candidate: &Candidate| ties.of_pair(candidate.pair);
            row.sort_unstable_by(|a, b| {
                b.score.total_cmp(&a.score).then_with(|| tie_break(a).cmp(&tie_break(b)))
            });
        });
        Self { candidates, crowds: Vec::new(), explanation: None }
    }

    /// Turns pairs of things into pairs of the problem's entities, given each thing's `members`.
    /// A pair that is too many stands for its first, and a mere candidate for a few.
    pub(crate) fn spread(&self, problem: &Problem, members: [Csr<u32>; 2]) -> Self {
        const FEW: usize = 100;
        let ends = |it: &Candidate| [0, 1].map(|side| members[side].row(it.pair[side] as usize));
        let count = |it: &Candidate| ends(it)[0].len() * ends(it)[1].len();
        let is_crowded =
            |it: &Candidate| count(it) > if it.is_accepted() { Self::MOST_PAIRS } else { FEW };
        let things = self.candidates.items().iter();
        let pairs = things.clone().flat_map(|thing| {
            let [lefts, rights] =
                ends(thing).map(|all| if is_crowded(thing) { &all[..1] } else { all });
            let pairs =
                lefts.iter().flat_map(move |&left| rights.iter().map(move |&right| [left, right]));
            pairs.map(|pair| Candidate { pair, ..*thing })
        });
        let crowds = things.filter(|it| it.is_accepted() && is_crowded(it));
        let crowds = crowds
            .map(|it| Crowd { members: ends(it).map(<[u32]>::to_vec), confidence: it.confidence });
        Self { crowds: crowds.collect(), ..Self::ranked(problem, pairs) }
    }

    /// The matches whose pairs are too many to list.
    pub fn crowds(&self) -> &[Crowd] {
        &self.crowds
    }

    /// Pairs, with their confidences, that connect all entities which are one thing.
    pub fn links(&self) -> Vec<(Pair, f32)> {
        let of_crowds =
            self.crowds.iter().flat_map(|Crowd { members: [lefts, rights], confidence }| {
                let pairs = lefts
                    .iter()
                    .map(|&it| [it, rights[0]])
                    .chain(rights.iter().map(|&it| [lefts[0], it]));
                pairs.map(|pair| (pair, *confidence))
            });
        self.accepted().into_iter().map(|it| (it.pair, it.confidence)).chain(of_crowds).collect()
    }

    /// Each left entity's candidates, the best first.
    pub fn candidates(&self) -> &Csr<Candidate> {
        &self.candidates
    }

    /// A pair's rank among its left entity's candidates, from 1, if it is one of them.
    pub fn find(&self, pair: Pair) -> Option<(Candidate, usize)> {
        let row = (pair[0] as usize) < self.candidates.row_count();
        let row = if row { self.candidates.row(pair[0] as usize) } else { &[] };
        with_ranks(row).find(|(candidate, _)| candidate.pair == pair)
    }

    /// Each left entity's candidates down to this rank, with their ranks.
    pub fn top(&self, rank: usize) -> impl Iterator<Item = (Candidate, usize)> {
        self.candidates
            .rows()
            .flat_map(move |row| with_ranks(row).take_while(move |it| it.1 <= rank))
    }

    /// The pairs that are likely, and the best for both of their entities, in order of the left one.
    pub fn accepted(&self) -> Vec<Candidate> {
        self.candidates.items().iter().copied().filter(Candidate::is_accepted).collect()
    }
}

/// Partners that are one thing are all first.
fn with_ranks(row: &[Candidate]) -> impl Iterator<Item = (Candidate, usize)> {
    row.iter().zip(1..).map(|(&it, place)| (it, if it.is_accepted() { 1 } else { place }))
}

impl Candidate {
    /// Whether it is a match. Only a first candidate of an [`Alignment`] is sure enough.
    pub fn is_accepted(&self) -> bool {
        is_accepted(None, Some(self.confidence))
    }
}

/// Leaves at most an even chance to a pair that is not the best for both of its entities, so that
/// a row's confidence alone says whether it is accepted.
fn doubt_the_rivalled(candidates: &mut Csr<Candidate>, right_count: usize) {
    let mut best_of_right = vec![(f32::NEG_INFINITY, 0); right_count];
    for candidate in candidates.items() {
        let (best, count) = &mut best_of_right[candidate.pair[1] as usize];
        if candidate.score > *best {
            (*best, *count) = (candidate.score, 0);
        }
        *count += usize::from(candidate.score == *best);
    }
    candidates.par_for_each_row(|_, row| {
        let second = row.get(1).map_or(f32::NEG_INFINITY, |second| second.score);
        for Candidate { pair, score, confidence } in row {
            let is_unrivalled = *score > second && best_of_right[pair[1] as usize] == (*score, 1);
            if !is_unrivalled && is_accepted(None, Some(*confidence)) {
                *confidence = 0.5;
            }
        }
    });
}
