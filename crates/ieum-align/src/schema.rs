//! Which columns and relations of two graphs are one, given their matches.

use foldhash::HashSet;
use ieum_store::Graph;

use crate::beliefs::Beliefs;
use crate::records::{Table, united_columns};
use crate::structure::Structure;
use crate::tie_breaks::TieBreaks;
use crate::{Pair, Problem};

/// Two relations are one if they lay side by side this often, and this share of the times that
/// either lay beside any. A place of birth is often the place of death, but not mostly.
const LEAST_MEETINGS: f32 = 2.0;
const LEAST_SHARE: f32 = 0.6;

/// What a merged graph may keep under one name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    /// The number of a left attribute key and of a right one, where `None` is the labels.
    pub columns: Vec<[Option<u32>; 2]>,
    /// A left relation and a right one, and whether they point opposite ways.
    pub relations: Vec<([u32; 2], bool)>,
}

impl Schema {
    /// Learns from the matches as the matcher does. Each column and relation is in one pair at most.
    pub fn learn(graphs: &[Graph; 2], matches: &[Pair]) -> Self {
        let (problem, ties) = (Problem::new(graphs.clone()), TieBreaks::draw(graphs, 0));
        let beliefs =
            Beliefs::new(problem.sizes(), &Vec::from_iter(matches.iter().map(|&it| (it, 1.0))));
        let columns = Table::of(&problem, &ties)
            .map(|it| united_columns(it, graphs, &beliefs.sample(&ties), &ties));
        let counts = Structure::relation_counts(graphs, &beliefs);
        let mut seen = graphs.each_ref().map(|graph| vec![0.0; 2 * graph.relations().len()]);
        for (left, &(right, count)) in counts.entries() {
            seen[0][left as usize] += count;
            seen[1][right as usize] += count;
        }
        let mut taken = HashSet::default();
        let are_one = |&(left, &(right, count)): &(u32, &(u32, f32))| {
            let most = f32::max(seen[0][left as usize], seen[1][right as usize]);
            left % 2 == 0
                && count >= LEAST_MEETINGS.max(LEAST_SHARE * most)
                && taken.insert(right / 2)
        };
        let relations = counts
            .entries()
            .filter(are_one)
            .map(|(left, &(right, _))| ([left / 2, right / 2], right % 2 == 1));
        Self { columns: columns.unwrap_or_default(), relations: relations.collect() }
    }
}
