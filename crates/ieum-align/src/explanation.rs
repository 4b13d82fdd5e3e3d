//! What the matcher learned, and why it proposes a pair.

use serde::Serialize;

use crate::beliefs::Beliefs;
use crate::contraction::Contraction;
use crate::evidence::Evidence;
use crate::matcher::Matcher;
use crate::overlap::sum;
use crate::records::RecordFeatures;
use crate::score::{PairFeatures, Scorer};
use crate::structure::SharedNeighbours;
use crate::{Contradiction, Pair};

/// The evidence for one pair. The three strengths add up to its log-likelihood ratio.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reasons {
    /// How much the edges speak for the pair.
    pub neighbours: f32,
    /// How much the names, or an id that both sides use, do.
    pub names: f32,
    /// How much the attribute values do.
    pub attributes: f32,
    /// The neighbours that match and the values that are equal, each the most telling first.
    pub shared: Vec<SharedNeighbour>,
}

/// A left neighbour and a right neighbour that match.
#[derive(Clone, Debug, PartialEq)]
pub struct SharedNeighbour {
    /// The relations that lead to them. A leading `^` marks an edge that points the other way.
    pub relations: [String; 2],
    /// The neighbours, or `None` for an attribute value that is equal.
    pub entities: Option<Pair>,
    /// The chance that they match.
    pub confidence: f32,
}

/// Something of the left graph that was seen to stand for something of the right.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Correspondence {
    /// The left one and the right one.
    pub names: [String; 2],
    /// How often, in matches weighted by their confidence.
    pub count: f32,
}

/// A left column and a right column that were found to say the same thing.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PairedColumns {
    /// Their headers. The labels' is `label`, and two columns that were joined are `a + b`.
    pub names: [String; 2],
    /// The share of the matches that fill both whose values are equal or nearly so, if any do.
    pub agreement: Option<f32>,
}

/// The matcher's final state, kept to answer questions.
#[derive(Debug)]
pub struct Explanation {
    /// The graphs that the matcher saw, and how they stand for the problem's.
    contraction: Contraction,
    /// Whether the matcher worked with the graphs the other way round.
    is_mirrored: bool,
    evidence: Evidence,
    scorer: Scorer,
    beliefs: Beliefs,
    overlap: f32,
    /// Each side's entities, with duplicates counted once.
    things: [usize; 2],
    contradicted: Vec<Contradiction>,
}

impl Explanation {
    pub(crate) fn new(
        contraction: Contraction,
        is_mirrored: bool,
        matcher: Matcher,
        contradicted: Vec<Contradiction>,
    ) -> Self {
        let overlap = matcher.overlap.all_pairs() + matcher.given.len() as f32;
        let mut things = matcher.duplicates.each_ref().map(|it| it.groups().len());
        things.rotate_left(usize::from(is_mirrored));
        let Matcher { evidence, scorer, beliefs, .. } = matcher;
        Self { contraction, is_mirrored, evidence, scorer, beliefs, overlap, things, contradicted }
    }

    pub(crate) fn within(
        (evidence, beliefs, scorer): (Evidence, Beliefs, Scorer),
        contraction: Contraction,
    ) -> Self {
        let (is_mirrored, overlap, contradicted) = (false, 0.0, Vec::new());
        let things = contraction.graphs.each_ref().map(|graph| graph.entity_count());
        Self { contraction, is_mirrored, evidence, scorer, beliefs, overlap, things, contradicted }
    }

    /// The estimate leaves out uncorroborated pairs, but those that are accepted belong in it.
    pub(crate) fn include(&mut self, confidences: impl Iterator<Item = f32>) {
        self.overlap = self.overlap.max(sum(confidences));
    }

    /// The estimated number of true pairs, whether or not they were found.
    pub fn overlap(&self) -> f32 {
        self.overlap
    }

    /// That as a share of each side's entities, with duplicates counted once.
    pub fn shares(&self) -> [f32; 2] {
        self.things.map(|things| self.overlap / things.max(1) as f32)
    }

    /// The seeds that the evidence strongly contradicts, the worst first.
    pub fn contradicted_seeds(&self) -> Vec<Contradiction> {
        let oriented = |it: &Contradiction| Contradiction {
            seed: self.restored(it.seed),
            rival: it.rival.map(|pair| self.restored(pair)),
            ..*it
        };
        self.contradicted.iter().map(oriented).collect()
    }

    /// A function that gives the reasons for a pair, with at most `most` neighbours and values.
    pub fn reasons(&self, most: usize) -> impl FnMut(Pair) -> Reasons {
        let mut comparer = self.evidence.comparer(&self.beliefs, &self.scorer);
        let structure = self.evidence.structure.as_ref();
        let mut shared =
            structure.map(|it| SharedNeighbours::new(&it.neighbours.networks, &self.beliefs));
        move |pair| {
            if (0..2).any(|side| pair[side] as usize >= self.contraction.groups[side].node_count())
            {
                return Reasons::default();
            }
            let pair = self.oriented(self.contraction.shrink(pair));
            let features = comparer.features(pair);
            let [by_id, records, all] = self.scorer.ratios(&features);
            // The stage of records weighs the names again, and that is no doing of the values.
            let bare = PairFeatures {
                records: features.records.map(RecordFeatures::without_columns),
                ..features
            };
            let names = if features.names.is_some() { self.scorer.ratios(&bare)[1] } else { by_id };
            let neighbours =
                shared.iter_mut().flat_map(|shared| self.shared_neighbours(shared, pair));
            let shared = neighbours.chain(self.agreeing_values(pair)).take(most).collect();
            Reasons { neighbours: all - records, names, attributes: records - names, shared }
        }
    }

    fn shared_neighbours(
        &self,
        shared: &mut SharedNeighbours,
        [left, right]: Pair,
    ) -> impl Iterator<Item = SharedNeighbour> + use<'_> {
        let mut found = Vec::new();
        shared.load(left as usize);
        if let Some(structure) = &self.evidence.structure {
            shared.for_each(right, |a, b, chance| {
                let affinity =
                    structure.neighbours.relations.affinity([a.relation, b.relation], 0.0);
                found.push((chance * affinity.similarity * a.weight * b.weight, [*a, *b], chance));
            });
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found.into_iter().map(|(_, edges, confidence)| SharedNeighbour {
            relations: self.relation_names(edges.map(|edge| edge.relation)),
            entities: Some(self.restored(edges.map(|edge| edge.neighbour))),
            confidence,
        })
    }

    fn agreeing_values(&self, pair: Pair) -> impl Iterator<Item = SharedNeighbour> {
        self.evidence.records.iter().flat_map(move |records| {
            let mut agreeing: Vec<_> = records.agreeing(pair).collect();
            agreeing.sort_by(|a, b| b.1.total_cmp(&a.1));
            agreeing.into_iter().map(|(columns, _)| SharedNeighbour {
                relations: self.oriented(columns.headers(&records.columns)),
                entities: None,
                confidence: 1.0,
            })
        })
    }

    /// The relations that were seen to correspond, the most often seen first.
    pub fn relations(&self) -> Vec<Correspondence> {
        let counts =
            self.evidence.structure.iter().flat_map(|it| it.neighbours.relations.counts.entries());
        let pairs = counts.map(|(left, &(right, count))| Correspondence {
            names: self.relation_names([left, right]),
            count,
        });
        // Each pair of edges is counted from both of its ends.
        most_often_first(pairs.filter(|pair| !pair.names[0].starts_with('^')))
    }

    /// The columns that were compared, the most telling first.
    pub fn columns(&self) -> Vec<PairedColumns> {
        let records = self.evidence.records.iter();
        let paired = records.flat_map(|records| {
            records.paired.iter().map(move |pair| PairedColumns {
                names: self.oriented(pair.headers(&records.columns)),
                agreement: pair.agreement(),
            })
        });
        paired.collect()
    }

    /// The characters that were seen to stand for each other, the most often seen first.
    pub fn characters(&self) -> Vec<Correspondence> {
        let counts = self.evidence.names.iter().flat_map(|names| names.character_counts());
        most_often_first(
            counts.map(|(names, count)| Correspondence { names: self.oriented(names), count }),
        )
    }

    fn restored(&self, pair: Pair) -> Pair {
        self.contraction.restore(self.oriented(pair))
    }

    fn oriented<T>(&self, [a, b]: [T; 2]) -> [T; 2] {
        if self.is_mirrored { [b, a] } else { [a, b] }
    }

    fn relation_names(&self, relations: [u32; 2]) -> [String; 2] {
        self.oriented([0, 1].map(|side| {
            let relation = relations[side] as usize;
            format!(
                "{}{}",
                ["", "^"][relation % 2],
                self.contraction.graphs[side ^ usize::from(self.is_mirrored)]
                    .relations()
                    .get(relation / 2)
            )
        }))
    }
}

fn most_often_first(pairs: impl Iterator<Item = Correspondence>) -> Vec<Correspondence> {
    let mut pairs: Vec<_> = pairs.collect();
    pairs.sort_by(|a, b| b.count.total_cmp(&a.count));
    pairs
}
