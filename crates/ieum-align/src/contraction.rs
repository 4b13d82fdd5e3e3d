//! A problem in which the entities that are known to be one thing are one entity.

use ieum_graph::Partition;
use ieum_store::{Graph, GraphBuilder};

use crate::problem::members;
use crate::{Pair, Pairing, Problem, copies};

#[derive(Debug)]
pub(crate) struct Contraction {
    /// Each group is the entity of that number in the smaller graph.
    pub groups: [Partition; 2],
    pub graphs: [Graph; 2],
}

impl Contraction {
    pub(crate) fn within(graph: &Graph, groups: Partition) -> Self {
        let (groups, graph) = contracted(graph, groups);
        Self { groups: [groups.clone(), groups], graphs: [graph.clone(), graph] }
    }

    /// Joins each side's copies and the partners of one seed, unless matches are one to one.
    pub(crate) fn between(problem: &Problem, with_copies: bool) -> Self {
        let sizes = problem.sizes();
        let (rejected, seeded) =
            (members(sizes, &problem.different), members(sizes, &problem.seeds));
        let [left, right] = [0, 1].map(|side| {
            let mut seeds = problem.seeds.clone();
            seeds.sort_unstable_by_key(|pair| pair[1 - side]);
            let rivals = seeds.array_windows().filter(|[a, b]| a[1 - side] == b[1 - side]);
            let mut links = Vec::from_iter(rivals.map(|[a, b]| [a[side], b[side]]));
            if with_copies && problem.pairing != Pairing::OneToOne {
                let alone =
                    |entity: usize| rejected[side][entity] || !problem.admits(side, entity as u32);
                let copies = copies::links(
                    &problem.graphs[side],
                    &Vec::from_iter((0..sizes[side]).map(alone)),
                );
                // Seeds that give two copies a partner each may know more than the graph does.
                let has_one_seed = |copies: &&[Pair]| {
                    let all = copies.iter().map(|link| link[1]).chain([copies[0][0]]);
                    all.filter(|&it| seeded[side][it as usize]).count() <= 1
                };
                links.extend(copies.chunk_by(|a, b| a[0] == b[0]).filter(has_one_seed).flatten());
            }
            Partition::joining(sizes[side], links)
        });
        let (left, right) = rayon::join(
            || contracted(&problem.graphs[0], left),
            || contracted(&problem.graphs[1], right),
        );
        Self { groups: [left.0, right.0], graphs: [left.1, right.1] }
    }

    pub(crate) fn shrink(&self, pair: Pair) -> Pair {
        [0, 1].map(|side| self.groups[side].group_of(pair[side]))
    }

    /// The first entities of two groups.
    pub(crate) fn restore(&self, pair: Pair) -> Pair {
        [0, 1].map(|side| self.groups[side].members(pair[side])[0])
    }

    /// A normalised problem, in the smaller graphs.
    pub(crate) fn problem(&self, problem: &Problem) -> Problem {
        let shrunk = |pairs: &[Pair]| pairs.iter().map(|&pair| self.shrink(pair)).collect();
        let among = [0, 1].map(|side| {
            let is_admitted = |members: &[u32]| members.iter().any(|&it| problem.admits(side, it));
            problem.among[side]
                .as_ref()
                .map(|_| self.groups[side].groups().map(is_admitted).collect())
        });
        Problem {
            graphs: self.graphs.clone(),
            seeds: shrunk(&problem.seeds),
            different: shrunk(&problem.different),
            reviewed: shrunk(&problem.reviewed),
            previous: problem.previous.iter().map(|&(pair, it)| (self.shrink(pair), it)).collect(),
            asked: shrunk(&problem.asked),
            among,
            ..*problem
        }
        .normalised()
    }
}

fn contracted(graph: &Graph, groups: Partition) -> (Partition, Graph) {
    if groups.is_discrete() {
        return (groups, graph.clone());
    }
    let mut builder = GraphBuilder::default();
    builder.add_renamed(graph, |entity| graph.id(groups.fellows(entity)[0]), |_| true);
    // Building fails only on too much text, and this is less than the graph's.
    let whole = |_| (Partition::joining(graph.entity_count(), []), graph.clone());
    builder.build().map_or_else(whole, |smaller| (groups, smaller))
}
