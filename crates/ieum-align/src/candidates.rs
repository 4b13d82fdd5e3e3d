//! Finds each entity's candidates through inverted indexes, with bounded work for any entity.

use ieum_graph::{Accumulator, Csr, keep_best, prefetch, prefetch_at};

use crate::Problem;
use crate::beliefs::Beliefs;
use crate::changes::Changes;
use crate::problem::by_left;
use crate::tie_breaks::{TieBreaks, pair_from};

/// An entity whose best partner is this likely stops looking for others.
const SETTLED: f32 = 0.97;
/// A candidate needs this share of the best one's worth. Higher saves time,
/// and drops true partners that look second-best at first sight.
const LEAST_SHARE: f32 = 0.4;
/// The fewest candidates that a source may propose in a thorough search.
const THOROUGH_CANDIDATES: usize = 10;
/// A list this short keeps its settled entities, so that a wrong match can still be challenged.
const SHORT_LIST: usize = 12;

/// One side's search for candidates on the other.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub side: usize,
    pub beliefs: &'a Beliefs,
    pub problem: &'a Problem,
    pub ties: &'a TieBreaks,
    /// Whether each entity of each side is fixed by a seed.
    pub fixed: &'a [Vec<bool>; 2],
    /// If given, these entities search, settled or not, for as many candidates as the problem wants.
    pub short_of_runners_up: Option<&'a [bool]>,
    /// Whether entities search even if nothing around them has changed, and keep weak candidates.
    pub is_thorough: bool,
    /// If given, only the entities that these make due search.
    pub changes: Option<&'a Changes>,
}

/// How much a source of evidence may propose for one entity.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    pub candidates: usize,
    /// How many entries of the index may be read.
    pub steps: usize,
}

impl<'a> Search<'a> {
    pub(crate) fn new(
        side: usize,
        (problem, ties): (&'a Problem, &'a TieBreaks),
        beliefs: &'a Beliefs,
        fixed: &'a [Vec<bool>; 2],
    ) -> Self {
        Self {
            side,
            beliefs,
            problem,
            ties,
            fixed,
            short_of_runners_up: None,
            is_thorough: false,
            changes: None,
        }
    }

    /// An entity of a far larger side gets fewer candidates, since most of its side have no
    /// partner, and those that do are found from the other.
    pub(crate) fn share_of(&self, candidates: usize) -> usize {
        let sizes = self.problem.sizes();
        (2 * candidates * sizes[1 - self.side] / sizes[self.side].max(1)).clamp(2, candidates)
    }

    pub(crate) fn after(self, changes: &'a Changes) -> Self {
        Self { changes: Some(changes), ..self }
    }

    /// Whether an entity still looks for candidates.
    pub(crate) fn is_open(&self, entity: usize) -> bool {
        let is_unsettled = || self.beliefs.best[self.side][entity] <= SETTLED;
        !self.fixed[self.side][entity]
            && self.short_of_runners_up.map_or_else(is_unsettled, |short| short[entity])
    }

    /// `index` lists the other side's entities by key. `query` gives an entity's keys with their
    /// weights, and a candidate's sum of these is divided by its `length`.
    pub(crate) fn run(
        &self,
        allowance: Allowance,
        index: &Csr<u32>,
        length: &[f32],
        query: impl Fn(usize, &mut Vec<(u32, f32)>) + Sync,
    ) -> Csr<u32> {
        let (side, other) = (self.side, 1 - self.side);
        let (sizes, open) = (self.problem.sizes(), self.open_index(index));
        let wanted = self.short_of_runners_up.map(|_| self.problem.top);
        let least = if self.is_thorough { THOROUGH_CANDIDATES } else { 0 };
        let count = self.share_of(allowance.candidates.max(least));
        let scale = |(length, taken): (&f32, &f32)| (1.0 - 0.4 * taken) / length;
        let scale: Vec<f32> = length.iter().zip(&self.beliefs.best[other]).map(scale).collect();
        let scratch = || (Accumulator::new(sizes[other]), Vec::new(), Vec::new(), Vec::new());
        Csr::build(sizes[side], scratch, |(sums, keys, order, scores), entity, found| {
            let is_settled = self.beliefs.best[side][entity] > SETTLED;
            let is_due = || self.changes.is_none_or(|it| it.is_due(side, entity, self.ties));
            if !self.is_open(entity) || !self.is_thorough && !is_due() {
                return;
            }
            keys.clear();
            query(entity, keys);
            let steps = if is_settled { allowance.steps / 8 } else { allowance.steps };
            let longest =
                read_rarest_first(&open, keys, order, steps.max(4 * wanted.unwrap_or(0)), sums);
            // An entity with nothing rare about it still gets some of its many equal candidates.
            if let Some((list, wanted)) = longest.zip(wanted).filter(|it| sums.len() < it.1) {
                let start = self.ties.of(side, entity as u32) as usize
                    % (list.len() - wanted.min(list.len()) + 1);
                list[start..].iter().take(wanted).for_each(|&candidate| sums.add(candidate, 1e-9));
            }
            let worth = |(candidate, sum): (u32, f32)| (candidate, sum * scale[candidate as usize]);
            scores.clear();
            scores.extend(sums.drain().map(worth));
            if self.problem.is_within() {
                scores.retain(|candidate| candidate.0 != entity as u32);
            }
            if wanted.is_some() && self.problem.among[other].is_some() {
                scores.retain(|candidate| self.problem.admits(other, candidate.0));
            }
            let tie_break = |other| self.ties.of_pair(pair_from(side, entity as u32, other));
            keep_best(scores, wanted.unwrap_or(count), tie_break);
            let best = scores.iter().fold(0.0, |best, it| it.1.max(best));
            let kept = scores.iter().filter(|it| self.is_thorough || it.1 >= LEAST_SHARE * best);
            found.extend(kept.map(|candidate| candidate.0));
        })
    }

    /// Long lists shrink as their entities settle, which brings hubs within the allowance.
    fn open_index(&self, index: &Csr<u32>) -> Csr<u32> {
        let (fixed, best) = (&self.fixed[1 - self.side], &self.beliefs.best[1 - self.side]);
        Csr::build(
            index.row_count(),
            || (),
            |(), key, open| {
                let list = index.row(key);
                let stays = |&&entity: &&u32| {
                    !fixed[entity as usize]
                        && (list.len() <= SHORT_LIST || best[entity as usize] <= SETTLED)
                };
                open.extend(list.iter().filter(stays));
            },
        )
    }
}

/// Reads the lists that promise the most for their length, until the steps are used up.
/// Returns the most promising one that was too long.
fn read_rarest_first<'a>(
    index: &'a Csr<u32>,
    keys: &[(u32, f32)],
    order: &mut Vec<u64>,
    mut steps: usize,
    sums: &mut Accumulator,
) -> Option<&'a [u32]> {
    let (mut total, mut too_long) = (0, 0);
    order.clear();
    prefetch_at(index.offsets(), keys.iter().map(|key| key.0));
    for (&(key, weight), at) in keys.iter().zip(0..) {
        let len = index.span(key as usize).len();
        // Positive floats are in the order of their bits, and integers sort faster.
        let promise = u64::from((weight / len as f32).to_bits()) << 32 | at;
        if len > steps {
            too_long = too_long.max(promise);
        } else if len > 0 {
            order.push(promise);
            total += len;
        }
    }
    if total > steps {
        order.sort_unstable();
    }
    let list = |promise: u64| index.row(keys[promise as u32 as usize].0 as usize);
    order.reverse();
    order.retain(|&promise| {
        let rest = steps.checked_sub(list(promise).len());
        steps = rest.unwrap_or(steps);
        rest.is_some()
    });
    order.iter().for_each(|&promise| prefetch(list(promise)));
    for &promise in &*order {
        sums.add_to_each(list(promise), keys[promise as u32 as usize].1);
    }
    (too_long > 0).then(|| list(too_long))
}

/// Joins both sides' proposals into one sorted row for each left entity, of the pairs still open.
pub(crate) fn join(
    problem: &Problem,
    fixed: &[Vec<bool>; 2],
    from_left: &[Csr<u32>],
    from_right: &[Csr<u32>],
) -> Csr<u32> {
    let lefts = problem.sizes()[0];
    let flipped = from_right.iter().flat_map(Csr::entries).map(|(right, &left)| (left, right));
    let from_right = Csr::group(lefts, flipped);
    let different = by_left(lefts, &problem.different);
    Csr::build(
        lefts,
        || (),
        |(), left, rights| {
            from_left.iter().chain([&from_right]).for_each(|lists| rights.extend(lists.row(left)));
            rights.sort_unstable();
            rights.dedup();
            rights.retain(|&right| {
                !(fixed[0][left]
                    || fixed[1][right as usize]
                    || different.row(left).contains(&right))
            });
        },
    )
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn reading_keeps_to_its_steps_and_with_enough_reads_all(
            lists in vec(btree_set(0..30u32, 0..12), 1..9),
            steps in 0..80usize,
        ) {
            let index: Csr<u32> = lists.iter().cloned().collect();
            let keys: Vec<_> = (0..lists.len() as u32).map(|key| (key, 1.0)).collect();
            let mut sums = Accumulator::new(30);
            read_rarest_first(&index, &keys, &mut Vec::new(), steps, &mut sums);
            let naive = |entity| lists.iter().filter(|list| list.contains(&entity)).count() as f32;
            if steps >= index.items().len() {
                prop_assert!((0..30).all(|entity| sums.get(entity) == naive(entity)));
            }
            prop_assert!(sums.drain().map(|sum| sum.1).sum::<f32>() <= steps as f32);
        }
    }
}
