//! Rivals for one partner that are themselves one thing, and so should share it and not cancel out.

use foldhash::HashMap;
use ieum_graph::{Csr, Partition};
use ieum_store::Graph;
use ieum_text::{DateOrder, Value, name_key, without_legal_form};

use crate::records::is_one_edit_apart;
use crate::round::Round;
use crate::text::folded;
use crate::{Pair, Problem, copies};

/// A pair is a serious bid for an entity with these log-odds before its rivals are heard.
const SERIOUS: f32 = -2.0;
/// How many of the bidders for one entity are compared with each other.
const MOST_BIDDERS: usize = 6;
/// In a shorter text, such as a Korean name, one other character makes another name.
const SHORTEST_MISTYPED: usize = 6;
/// A value tells who a record is if it is this long, and no more entities than this have it.
const SHORTEST_TELLING: usize = 6;
const MOST_BEARERS: usize = 6;

/// The groups of duplicates on one side, among the entities that bid for the same partner.
///
/// It asks more than [`dedupe`](crate::dedupe) does, since rivals are mostly siblings, such as two
/// colours of one product, and joining those would cost a right match.
pub(crate) fn among_rivals(
    problem: &Problem,
    round: &Round,
    offset: f32,
    side: usize,
) -> Partition {
    let (graph, sizes) = (&problem.graphs[side], problem.sizes());
    let pairs = round.candidates.entries().map(|(left, &right)| [left, right]).zip(&round.ratios);
    let serious = pairs.filter(|(_, ratio)| *ratio + offset > SERIOUS);
    let mut bids = Csr::group(
        sizes[1 - side],
        serious.map(|(pair, &ratio)| (pair[1 - side], (pair[side], ratio))),
    );
    bids.par_for_each_row(|_, bids| bids.sort_by(|a, b| b.1.total_cmp(&a.1)));
    let alike = Csr::build(
        bids.row_count(),
        || (),
        |(), partner, alike| {
            let bids = Some(bids.row(partner)).filter(|bids| bids.len() > 1).unwrap_or_default();
            let texts =
                Vec::from_iter(bids.iter().take(MOST_BIDDERS).map(|bid| texts(graph, bid.0)));
            for (a, b) in (1..texts.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
                let differing = differing_columns(&texts[a], &texts[b]).filter(|&count| count <= 1);
                alike.extend(differing.map(|count| ([bids[a].0, bids[b].0], count > 0)));
            }
        },
    );
    let mut alike = alike.into_items();
    if !alike.is_empty() && !graph.triples().is_empty() {
        let ends = graph.triples().iter().flat_map(|&[head, _, tail]| [(head, tail), (tail, head)]);
        let mut neighbours = Csr::group(sizes[side], ends);
        neighbours.par_for_each_row(|_, row| row.sort_unstable());
        alike.retain(|(pair, _)| {
            let mut both = pair.map(|entity| neighbours.row(entity as usize));
            both.sort_by_key(|it| it.len());
            both[0].iter().all(|it| both[1].binary_search(it).is_ok())
        });
    }
    let doubtful = Vec::from_iter(alike.extract_if(.., |it| it.1).map(|it| it.0));
    let borne_out = borne_out(graph, doubtful);
    Partition::joining(sizes[side], alike.into_iter().map(|it| it.0).chain(borne_out))
}

/// The characters of an entity's names and values in one spelling, by column. Names have none.
type Texts = Vec<(Option<u32>, Vec<char>)>;

fn texts(graph: &Graph, entity: u32) -> Texts {
    let key = |(column, text): (Option<u32>, &str)| {
        let text = folded(text);
        let key = match column {
            None => name_key(without_legal_form(&text).unwrap_or(&text)),
            Some(_) => Value::read(&text, DateOrder::DayFirst).key,
        };
        (column, key.chars().collect())
    };
    copies::texts(graph, entity).map(key).collect()
}

/// Of the columns that both fill, those in which they share no value. `None` unless their names
/// agree and something is equal.
fn differing_columns(ours: &Texts, theirs: &Texts) -> Option<usize> {
    /// Of a cell with more values, only so many are held against the other's.
    const MOST_VALUES: usize = 16;
    let is_mistyped = |a: &[char], b: &[char]| {
        let [short, long] = if a.len() <= b.len() { [a, b] } else { [b, a] };
        let [ours, theirs] = [a, b].map(|text| text.iter().filter(|it| it.is_numeric()));
        short.len() >= SHORTEST_MISTYPED && is_one_edit_apart(short, long) && ours.eq(theirs)
    };
    let (mut differing, mut has_equal) = (0, false);
    for cell in ours.chunk_by(|a, b| a.0 == b.0) {
        let others = theirs[theirs.partition_point(|it| it.0 < cell[0].0)..]
            .iter()
            .take_while(|it| it.0 == cell[0].0);
        let mut pairs = cell
            .iter()
            .take(MOST_VALUES)
            .flat_map(|a| others.clone().take(MOST_VALUES).map(move |b| (&a.1, &b.1)));
        let is_equal = pairs.clone().any(|(a, b)| a == b);
        has_equal |= is_equal;
        if !is_equal && pairs.clone().next().is_some() && !pairs.any(|(a, b)| is_mistyped(a, b)) {
            differing += cell[0].0.map(|_| 1)?;
        }
    }
    has_equal.then_some(differing)
}

/// Those of the pairs that share two telling values, which outweigh the column that differs.
fn borne_out(graph: &Graph, mut pairs: Vec<Pair>) -> Vec<Pair> {
    let values = pairs.iter().flat_map(|pair| copies::texts(graph, pair[0]));
    let mut bearers = HashMap::from_iter(values.map(|value| (value, 0)));
    for entity in (0..graph.entity_count() as u32).take_while(|_| !pairs.is_empty()) {
        graph.attributes(entity).for_each(|(key, it)| {
            _ = bearers.entry((Some(key), it)).and_modify(|count| *count += 1)
        });
    }
    pairs.retain(|&[a, b]| {
        let (ours, theirs) = (copies::texts(graph, a).zip(texts(graph, a)), texts(graph, b));
        let telling = ours.filter(|(written, value)| {
            value.0.is_some()
                && value.1.len() >= SHORTEST_TELLING
                && bearers[written] <= MOST_BEARERS
                && theirs.contains(value)
        });
        telling.count() >= 2
    });
    pairs
}

/// Each pair's ratio, and whether it is uncorroborated.
type Scores = (Vec<f32>, Vec<bool>);

/// Moves every pair to the first members of its two groups, and keeps the best of those that meet.
pub(crate) fn fold(
    groups: &[Partition; 2],
    candidates: Csr<u32>,
    scores: Scores,
) -> (Csr<u32>, Scores) {
    if groups.iter().all(Partition::is_discrete) {
        return (candidates, scores);
    }
    let best = Csr::build(
        candidates.row_count(),
        || (),
        |(), left, best: &mut Vec<(u32, usize)>| {
            let members = groups[0].fellows(left as u32);
            let members = if members[0] == left as u32 { members } else { &[] };
            let pairs = members.iter().flat_map(|&member| candidates.span(member as usize));
            best.extend(pairs.map(|at| (groups[1].fellows(candidates.items()[at])[0], at)));
            best.sort_by(|a, b| a.0.cmp(&b.0).then(scores.0[b.1].total_cmp(&scores.0[a.1])));
            best.dedup_by_key(|it| it.0);
        },
    );
    (best.map(|it| it.0), best.items().iter().map(|it| (scores.0[it.1], scores.1[it.1])).unzip())
}
