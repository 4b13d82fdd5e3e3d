//! Rivals for one partner that are themselves one thing, and so should share it and not cancel out.

use ieum_graph::{Csr, Partition};
use ieum_store::GraphBuilder;

use crate::builtin::Knowledge;
use crate::dedupe::Judge;
use crate::round::Round;
use crate::{Pair, Problem, Settings, knob};

/// A pair is a serious bid for an entity with these log-odds before its rivals are heard.
const SERIOUS: f32 = -2.0;
/// How many of the bidders for one entity are compared with each other.
const MOST_BIDDERS: usize = 6;

/// The groups of duplicates on one side, among the entities that bid for the same partner.
pub(crate) fn among_rivals(
    (problem, settings, knowledge): (&Problem, &Settings, &Knowledge),
    (round, offset): (&Round, f32),
    side: usize,
) -> Partition {
    let (graph, sizes) = (&problem.graphs[side], problem.sizes());
    let pairs = round.candidates.entries().map(|(left, &right)| [left, right]).zip(0..);
    let serious = pairs.filter(|&(_, at): &(Pair, usize)| round.ratios[at] + offset > knob("SERIOUS", SERIOUS) && !round.are_uncorroborated[at]);
    let mut bids = Csr::group(sizes[1 - side], serious.map(|(pair, at)| (pair[1 - side], (pair[side], round.ratios[at]))));
    bids.par_for_each_row(|_, bids| bids.sort_by(|a, b| b.1.total_cmp(&a.1)));
    let contests = bids.rows().filter(|bids| bids.len() > 1).map(|bids| &bids[..bids.len().min(MOST_BIDDERS)]);
    let rivals = Vec::from_iter(contests.flat_map(|bids| {
        (1..bids.len()).flat_map(move |b| (0..b).map(move |a| [bids[a].0, bids[b].0]))
    }));
    let mut entities = rivals.concat();
    entities.sort_unstable();
    entities.dedup();

    // Edges tell namesakes apart, and two that have none in common are not taken for one.
    let mut builder = GraphBuilder::default();
    entities.iter().for_each(|&entity| builder.add_texts(graph.id(entity), (graph, entity), |_| true));
    let Some(texts) = builder.build().ok().filter(|_| !entities.is_empty()) else {
        return Partition::joining(sizes[side], []);
    };
    let place = |entity| entities.partition_point(|&it| it < entity) as u32;
    let asked = rivals.iter().map(|pair| pair.map(place)).collect();
    let (judge, pairs) = Judge::new(&Problem { asked, ..Problem::within(texts) }, settings, knowledge);
    let ends = graph.triples().iter().flat_map(|&[head, _, tail]| [(head, tail), (tail, head)]);
    let mut neighbours = Csr::group(sizes[side], ends);
    neighbours.par_for_each_row(|_, row| row.sort_unstable());
    let have_edges_alike = |pair: Pair| {
        let mut both = pair.map(|entity| neighbours.row(entity as usize));
        both.sort_by_key(|it| it.len());
        2 * both[0].iter().filter(|it| both[1].binary_search(it).is_ok()).count() >= both[0].len()
    };
    let least = (sizes[side] as f32).ln() + knob("SURE", 4.0);
    let mut comparer = judge.comparer();
    let is_same = |&pair: &Pair| {
        let [a, b] = pair.map(place);
        have_edges_alike(pair) && comparer.is_beyond_doubt([a, b], least)
    };
    drop(pairs);
    Partition::joining(sizes[side], rivals.into_iter().filter(is_same))
}

/// Each pair's ratio, and whether it is uncorroborated.
type Scores = (Vec<f32>, Vec<bool>);

/// Moves every pair to the first members of its two groups, and keeps the best of those that meet.
pub(crate) fn fold(groups: &[Partition; 2], candidates: Csr<u32>, scores: Scores) -> (Csr<u32>, Scores) {
    if groups.iter().all(Partition::is_discrete) {
        return (candidates, scores);
    }
    let best = Csr::build(candidates.row_count(), || (), |(), left, best: &mut Vec<(u32, usize)>| {
        let members = groups[0].fellows(left as u32);
        let members = if members[0] == left as u32 { members } else { &[] };
        let pairs = members.iter().flat_map(|&member| candidates.span(member as usize));
        best.extend(pairs.map(|at| (groups[1].fellows(candidates.items()[at])[0], at)));
        best.sort_by(|a, b| a.0.cmp(&b.0).then(scores.0[b.1].total_cmp(&scores.0[a.1])));
        best.dedup_by_key(|it| it.0);
    });
    (best.map(|it| it.0), best.items().iter().map(|it| (scores.0[it.1], scores.1[it.1])).unzip())
}
