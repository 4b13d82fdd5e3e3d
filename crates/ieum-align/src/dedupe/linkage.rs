//! Joins clusters along their strongest pairs, as Kruskal (1956) does, but only where their other
//! members agree too. So one record that resembles two things does not chain them.

use foldhash::HashMap;
use ieum_graph::{Csr, Partition, sigmoid};
use rayon::prelude::*;

use super::judge::{Judge, Judging};
use super::verdict::{DOUBTFUL, Prior, Verdict};
use crate::Pair;

/// How many of a cluster's members speak for it.
const SPEAKERS: usize = 3;
/// Higher log-odds count as this, so that two near copies cannot outvote all other members.
const SUREST: f32 = 10.0;
/// How far two clusters' log-odds lie from their pairs' mean toward the best. At one they chain.
const TOWARD_BEST: f32 = 0.4;
/// A cluster is a record's rival home if some pair with it has these log-odds.
const NOTABLE: f32 = -4.0;
const MOST_RIVALS: usize = 2;

/// A cluster that a record may belong to, by its member that is most like the record.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Home {
    pub member: u32,
    pub chance: f32,
}

pub(super) struct Linkage<'a> {
    judge: &'a Judge,
    /// Each entity's notable pairs with their log-odds, the best first.
    alike: Csr<(u32, f32)>,
    /// Each entity's accepted pairs that leave no doubt.
    sure: Csr<u32>,
    prior: Prior,
    /// The entities from which each is known to differ.
    different: Csr<u32>,
}

impl<'a> Linkage<'a> {
    pub(super) fn new(
        judge: &'a Judge,
        pairs: &Csr<u32>,
        verdicts: &[Verdict],
        prior: Prior,
        different: &[Pair],
    ) -> Self {
        let size = pairs.row_count();
        let scored = pairs.entries().zip(verdicts).map(|((a, &b), it)| (a, b, it.log_odds(prior)));
        let notable = scored.filter(|it| it.2 > NOTABLE);
        let mut alike =
            Csr::group(size, notable.flat_map(|(a, b, it)| [(a, (b, it)), (b, (a, it))]));
        let ties = &judge.evidence.ties;
        alike.par_for_each_row(|_, row| {
            row.sort_by(|a, b| b.1.total_cmp(&a.1).then(ties.of(0, a.0).cmp(&ties.of(0, b.0))));
        });
        let judged = pairs.entries().zip(verdicts);
        let sure = judged.filter(|(_, it)| !it.is_doubtful && it.log_odds(prior) > 0.0);
        let sure = Csr::group(size, sure.flat_map(|((a, &b), _)| [(a, b), (b, a)]));
        let different = different.iter().filter(|[a, b]| a != b);
        let different = Csr::group(size, different.flat_map(|&[a, b]| [(a, b), (b, a)]));
        Self { judge, alike, sure, prior, different }
    }

    pub(super) fn clusters(&self) -> Partition {
        let (size, ties) = (self.alike.row_count(), &self.judge.evidence.ties);
        let pairs = self.alike.entries().map(|(a, &(b, log_odds))| ([a, b], log_odds));
        let mut pairs = Vec::from_iter(pairs.filter(|&([a, b], it)| a < b && it > 0.0));
        pairs.par_sort_unstable_by(|a, b| {
            b.1.total_cmp(&a.1).then_with(|| ties.of_pair(a.0).cmp(&ties.of_pair(b.0)))
        });
        let mut labels = Vec::from_iter(0..size as u32);
        let mut members = Vec::from_iter(labels.iter().map(|&entity| vec![entity]));
        // The size at which two clusters were refused. They are heard again when they have grown.
        let (mut refused, mut comparer) = (HashMap::default(), self.judge.comparer());
        for (mut pair, log_odds) in pairs {
            pair.sort_by_key(|&it| (members[labels[it as usize] as usize].len(), ties.of(0, it)));
            let [small, large] = pair.map(|entity| labels[entity as usize] as usize);
            let (key, joined) =
                ((small.min(large), small.max(large)), members[small].len() + members[large].len());
            if small == large || refused.get(&key).is_some_and(|&at| 2 * joined < 3 * at) {
                continue;
            }
            let is_barred = members[small]
                .iter()
                .any(|&it| self.is_barred(it, |other| labels[other as usize] as usize == large));
            let speakers = [(small, pair[0]), (large, pair[1])]
                .map(|(cluster, first)| speakers(first, &members[cluster], None));
            if is_barred
                || self.agreement(&mut comparer, &speakers[0], &speakers[1], log_odds) <= 0.0
            {
                refused.insert(key, joined);
                continue;
            }
            let moved = std::mem::take(&mut members[small]);
            moved.iter().for_each(|&entity| labels[entity as usize] = large as u32);
            members[large].extend(moved);
        }
        Partition::by_labels(labels)
    }

    fn is_barred(&self, entity: u32, is_member: impl Fn(u32) -> bool) -> bool {
        self.different.row(entity as usize).iter().any(|&other| is_member(other))
    }

    /// How similar a record is to the closest that it is not known to differ from.
    pub(super) fn closeness(&self, entity: u32) -> Option<f32> {
        let mut closest = self.judge.evidence.records.as_ref()?.closest(entity).iter();
        closest.find(|it| !self.is_barred(entity, |other| other == it.0)).map(|it| it.1)
    }

    /// The log-odds that two groups are one thing, between the mean of their pairs' and the best.
    /// The mean alone would count what two sparse records fail to share against them.
    fn agreement(&self, comparer: &mut Judging, ours: &[u32], theirs: &[u32], best: f32) -> f32 {
        let mut sum = 0.0;
        for &entity in ours {
            let known =
                |other: &u32| self.alike.row(entity as usize).iter().find(|it| it.0 == *other);
            let unknown = Vec::from_iter(theirs.iter().copied().filter(|it| known(it).is_none()));
            let mut verdicts = vec![Verdict::default(); unknown.len()];
            comparer.fill(entity, &unknown, &mut verdicts);
            let all = theirs
                .iter()
                .filter_map(known)
                .map(|it| it.1)
                .chain(verdicts.iter().map(|it| it.log_odds(self.prior)));
            sum += all.map(|it| it.min(SUREST)).sum::<f32>();
        }
        let mean = sum / (ours.len() * theirs.len()) as f32;
        mean + TOWARD_BEST * (best.min(SUREST) - mean)
    }

    /// For each entity, the clusters that it may belong to, its own first if it has company there.
    /// The rest of the chance is that it is alone.
    pub(super) fn homes(&self, clusters: &Partition) -> Csr<Home> {
        Csr::build(
            self.alike.row_count(),
            || self.judge.comparer(),
            |comparer, entity, homes| {
                let (alike, entity) = (self.alike.row(entity), entity as u32);
                let own =
                    alike.iter().find(|it| clusters.group_of(it.0) == clusters.group_of(entity));
                for &(member, best) in own.into_iter().chain(alike) {
                    let is_there = |other| clusters.group_of(other) == clusters.group_of(member);
                    if homes.len() <= MOST_RIVALS
                        && !homes.iter().any(|home: &Home| is_there(home.member))
                        && !self.is_barred(entity, is_there)
                    {
                        let speakers = speakers(member, clusters.fellows(member), Some(entity));
                        let log_odds = self.agreement(comparer, &[entity], &speakers, best);
                        let is_sure = self.sure.row(entity as usize).iter().any(|&it| is_there(it));
                        let most = if is_sure { f32::MAX } else { DOUBTFUL };
                        homes.push(Home { member, chance: log_odds.min(most) });
                    }
                }
                let total = homes.iter().map(|home| home.chance.exp()).sum::<f32>();
                homes.iter_mut().for_each(|home| {
                    home.chance =
                        sigmoid(total.ln()) * home.chance.exp() / total.max(f32::MIN_POSITIVE)
                });
            },
        )
    }
}

/// `first`, and others from all over a cluster.
fn speakers(first: u32, members: &[u32], without: Option<u32>) -> Vec<u32> {
    let spread = members.iter().step_by((members.len() / (SPEAKERS + 1)).max(1));
    let others = spread.copied().filter(|&it| it != first && Some(it) != without);
    [first].into_iter().chain(others).take(SPEAKERS).collect()
}
