//! Evidence from the shape of the graphs.

mod neighbours;
mod network;
mod profiles;
mod relations;
mod shared;
mod surroundings;

use ieum_graph::{Accumulator, Csr};
use ieum_store::Graph;
use neighbours::Neighbours;
use network::Network;
pub(crate) use shared::SharedNeighbours;
use surroundings::Surroundings;

use crate::Pair;
use crate::beliefs::Beliefs;
use crate::candidates::Search;
use crate::score::features;
use crate::tie_breaks::TieBreaks;

features! {
    /// What the edges say of a pair.
    StructureFeatures {
        /// The cosine of the two sets of neighbours, through their matches and relations.
        neighbour_cosine: Rising,
        /// The sum over shared neighbours of the log of how much likelier than chance each is.
        surprise: Rising,
        /// The largest of those terms.
        best_surprise: Rising,
        /// One over the number of entities that have the rarest shared edge.
        exclusiveness: Rising,
        shared_neighbours: Rising,
        /// The log cost of the matched neighbours that the other entity should have, and lacks.
        left_missed: Falling,
        right_missed: Falling,
        /// The share of an entity's matched neighbours that the other has too.
        left_shared: Rising,
        right_shared: Rising,
        left_degree: Free,
        right_degree: Free,
        degree_gap: Free,
        same_degree: Rising,
        /// The cosine of the kinds of edge that the two have.
        relation_cosine: Rising,
        /// The cosine of what lies within two hops.
        surroundings_cosine: Rising,
        /// Whether the earlier stages had anything to go on.
        has_text: Free,
    }
}

#[derive(Debug)]
pub(crate) struct Structure {
    pub neighbours: Neighbours,
    pub surroundings: Surroundings,
}

impl Structure {
    pub(crate) fn new(graphs: &[Graph; 2], ties: &TieBreaks) -> Option<Self> {
        graphs.iter().all(|graph| !graph.triples().is_empty()).then(|| {
            let networks =
                rayon::join(|| Network::new(&graphs[0]), || Network::new(&graphs[1])).into();
            let surroundings = Surroundings::new(&networks, ties);
            Self { neighbours: Neighbours::new(networks), surroundings }
        })
    }

    /// For each left relation, the right ones seen beside it. Odd numbers are inverses.
    pub(crate) fn relation_counts(graphs: &[Graph; 2], beliefs: &Beliefs) -> Csr<(u32, f32)> {
        relations::Relations::learn(&graphs.each_ref().map(Network::new), beliefs).counts
    }

    pub(crate) fn learn(&mut self, beliefs: &Beliefs) {
        self.neighbours.learn(beliefs);
        self.surroundings.learn(beliefs);
    }

    pub(crate) fn propose(&self, search: &Search) -> [Csr<u32>; 2] {
        [self.neighbours.propose(search), self.surroundings.propose(search)]
    }
}

/// Holds one left entity against many right ones.
pub(crate) struct StructureComparer<'a> {
    structure: &'a Structure,
    beliefs: &'a Beliefs,
    shared: SharedNeighbours<'a>,
    relations: Accumulator,
    surroundings: Accumulator,
}

impl<'a> StructureComparer<'a> {
    pub(crate) fn new(structure: &'a Structure, beliefs: &'a Beliefs) -> Self {
        Self {
            structure,
            beliefs,
            shared: SharedNeighbours::new(&structure.neighbours.networks, beliefs),
            relations: Accumulator::new(structure.neighbours.relation_profiles.right_keys),
            surroundings: Accumulator::new(structure.surroundings.profiles.right_keys),
        }
    }

    pub(crate) fn load(&mut self, left: u32, rights: &[u32]) {
        let Structure { neighbours, surroundings } = self.structure;
        neighbours.prefetch(rights.iter().copied());
        self.shared.load(left as usize);
        let (row, translation) = ((left, rights), &neighbours.relation_translation);
        neighbours.relation_profiles.translate(row, translation, &mut self.relations);
        surroundings.profiles.translate(row, &self.beliefs.partners[0], &mut self.surroundings);
    }

    /// For a pair of the loaded entity. `None` if either entity has no edges.
    pub(crate) fn features(
        &self,
        pair: Pair,
        taught: f32,
        has_text: bool,
    ) -> Option<StructureFeatures> {
        let Structure { neighbours, surroundings } = self.structure;
        let has_edges =
            (0..2).all(|side| neighbours.networks[side].degree(pair[side] as usize) > 0);
        has_edges.then(|| StructureFeatures {
            relation_cosine: 2.0 * neighbours.relation_profiles.cosine(&self.relations, pair),
            surroundings_cosine: 2.0 * surroundings.profiles.cosine(&self.surroundings, pair),
            has_text: f32::from(has_text),
            ..neighbours.features(&self.shared, pair, taught)
        })
    }
}
