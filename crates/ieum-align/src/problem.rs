//! What is to be aligned.

use foldhash::HashSet;
use ieum_graph::Csr;
use ieum_store::Graph;

/// A left entity and a right entity, by their numbers in their graphs.
pub type Pair = [u32; 2];

/// How many partners an entity may have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pairing {
    /// Several, if those are themselves one thing.
    #[default]
    Duplicates,
    /// One.
    OneToOne,
    /// Any number, in the same graph.
    Within,
}

/// Two graphs and what is already known about them. Index 0 is left, and 1 is right.
///
/// Every value of the fields is valid. A pair with a number that its graph lacks says nothing.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The graphs.
    pub graphs: [Graph; 2],
    /// Pairs known to be the same. If matches are one to one, none of those that share an entity is.
    pub seeds: Vec<Pair>,
    /// Pairs known to differ, which are never proposed.
    pub different: Vec<Pair>,
    /// Those of the seeds and of the different pairs that a person judged in a report.
    pub reviewed: Vec<Pair>,
    /// An earlier result with its confidences, which is a start and may be overturned.
    pub previous: Vec<(Pair, f32)>,
    /// Pairs that are scored whether or not the search finds them.
    pub asked: Vec<Pair>,
    /// For a side that is restricted, whether each of its entities may be proposed. Those past the
    /// end of the list may not.
    pub among: [Option<Vec<bool>>; 2],
    /// How many candidates are wanted for each left entity. It starts at ten, and fewer save time.
    pub top: usize,
    /// How many partners an entity may have.
    pub pairing: Pairing,
}

impl Problem {
    const USUAL_TOP: usize = 10;

    /// Two graphs with nothing known about them.
    pub fn new(graphs: [Graph; 2]) -> Self {
        Self {
            graphs,
            seeds: Vec::new(),
            different: Vec::new(),
            reviewed: Vec::new(),
            previous: Vec::new(),
            asked: Vec::new(),
            among: [None, None],
            top: Self::USUAL_TOP,
            pairing: Pairing::default(),
        }
    }

    /// One graph whose duplicates are to be found. It stands on both sides.
    pub fn within(graph: Graph) -> Self {
        Self { pairing: Pairing::Within, ..Self::new([graph.clone(), graph]) }
    }

    pub(crate) fn is_within(&self) -> bool {
        self.pairing == Pairing::Within
    }

    /// The number of entities on each side.
    pub fn sizes(&self) -> [usize; 2] {
        self.graphs.each_ref().map(Graph::entity_count)
    }

    /// Whether an entity may be proposed.
    pub fn admits(&self, side: usize, entity: u32) -> bool {
        self.among[side].as_ref().is_none_or(|among| among.get(entity as usize) == Some(&true))
    }

    /// Whether each entity of each side is in a seed.
    pub fn seeded(&self) -> [Vec<bool>; 2] {
        members(self.sizes(), &self.normalised().seeds)
    }

    /// The same problem without the pairs that say nothing, and with a `top` that can be met.
    pub fn normalised(&self) -> Self {
        let sizes = self.sizes();
        let exists = |pair: &Pair| (0..2).all(|side| (pair[side] as usize) < sizes[side]);
        let existing = |pairs: &[Pair]| -> Vec<Pair> {
            let mut seen = HashSet::default();
            pairs.iter().copied().filter(|pair| exists(pair) && seen.insert(*pair)).collect()
        };
        let mut seeds = existing(&self.seeds);
        let mut uses = sizes.map(|size| vec![0u32; size]);
        for pair in &seeds {
            (0..2).for_each(|side| uses[side][pair[side] as usize] += 1);
        }
        if self.pairing == Pairing::OneToOne {
            seeds.retain(|pair| (0..2).all(|side| uses[side][pair[side] as usize] == 1));
        }
        Self {
            graphs: self.graphs.clone(),
            seeds,
            different: existing(&self.different),
            reviewed: existing(&self.reviewed),
            previous: Vec::from_iter(
                self.previous.iter().copied().filter(|it| exists(&it.0) && it.1 > 0.0),
            ),
            asked: existing(&self.asked),
            among: self.among.clone(),
            top: self.top.min(sizes[0].max(sizes[1])),
            pairing: self.pairing,
        }
    }

    pub(crate) fn mirrored(&self) -> Self {
        let flip = |pairs: &[Pair]| pairs.iter().map(|&[left, right]| [right, left]).collect();
        Self {
            graphs: [1, 0].map(|side| self.graphs[side].clone()),
            seeds: flip(&self.seeds),
            different: flip(&self.different),
            reviewed: flip(&self.reviewed),
            previous: self
                .previous
                .iter()
                .map(|&([left, right], it)| ([right, left], it))
                .collect(),
            asked: flip(&self.asked),
            among: [1, 0].map(|side| self.among[side].clone()),
            ..*self
        }
    }
}

/// The right entities of the pairs, in a row for each of so many left ones.
pub(crate) fn by_left(lefts: usize, pairs: &[Pair]) -> Csr<u32> {
    Csr::group(lefts, pairs.iter().map(|&[left, right]| (left, right)))
}

/// Whether each entity of each side is in one of the pairs.
pub(crate) fn members(sizes: [usize; 2], pairs: &[Pair]) -> [Vec<bool>; 2] {
    [0, 1].map(|side| {
        let mut members = vec![false; sizes[side]];
        pairs.iter().for_each(|pair| members[pair[side] as usize] = true);
        members
    })
}

#[cfg(test)]
mod tests {
    use ieum_store::GraphBuilder;
    use proptest::array::{uniform2, uniform3, uniform4};
    use proptest::collection::vec;
    use proptest::option;
    use proptest::prelude::*;

    use super::*;
    use crate::{Settings, align};

    fn graphs() -> impl Strategy<Value = Graph> {
        let texts = vec((0..6u8, 0..3u8, "[a1 (),金김-]{0,6}"), 0..12);
        (vec(uniform3(0..6u8), 0..8), texts).prop_map(|(triples, texts)| {
            let mut graph = GraphBuilder::default();
            for [head, relation, tail] in triples.iter().map(|it| it.map(|n| n.to_string())) {
                graph.add_triple(&head, &relation, &tail);
            }
            for (entity, column, text) in texts {
                match column {
                    0 => graph.add_label(&entity.to_string(), &text),
                    _ => graph.add_attribute(&entity.to_string(), &column.to_string(), &text),
                }
            }
            graph.build().unwrap()
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(96))]

        #[test]
        fn any_values_of_the_fields_give_chances_and_a_one_to_one_result(
            graphs in uniform2(graphs()),
            [seeds, different, reviewed, asked] in uniform4(vec(uniform2(0..9u32), 0..8)),
            previous in vec((uniform2(0..9u32), any::<f32>()), 0..8),
            among in uniform2(option::of(vec(any::<bool>(), 0..9))),
            top in prop_oneof![0..3usize, Just(usize::MAX)],
        ) {
            let problem = Problem { graphs, seeds, different, reviewed, previous, asked, among, top, pairing: Pairing::OneToOne };
            let alignment = align(&problem, &Settings::default(), &|_, _| ());
            let candidates = alignment.candidates().items();
            prop_assert!(candidates.iter().all(|it| (0.0..=1.0).contains(&it.confidence)));
            let accepted = alignment.accepted();
            for side in 0..2 {
                let entities: HashSet<_> = accepted.iter().map(|it| it.pair[side]).collect();
                prop_assert_eq!(entities.len(), accepted.len());
                prop_assert!(entities.iter().all(|&entity| problem.admits(side, entity)));
            }
            let overlap = alignment.explanation.unwrap().overlap();
            prop_assert!(problem.sizes().iter().all(|&size| (0.0..=size as f32).contains(&overlap)));
        }
    }
}
