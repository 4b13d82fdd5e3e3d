//! The paper's model: graph attention over both graphs, whose output a triple scorer also judges.

use candle_core::{Result, Tensor};
use candle_nn::VarBuilder;
use ieum_gat::{GatLayer, Weights};
use ieum_ops::{Activation, Metric, Pairs, SparseGraph, Triples, dropout, margin_loss, seeded_rng};
use ieum_transh::{Scorer, Sizes};
use rand::RngExt;

use super::{Drawn, Network, Terms, alignment_loss};
use crate::negatives::{Corrupter, LARGEST_POOL, nearest_partners, pools, random_partners};
use crate::problem::Problem;
use crate::settings::{Equations, Settings};

pub(super) struct JointGat {
    table: Tensor,
    graph: SparseGraph,
    layers: Vec<GatLayer>,
    scorer: Option<(Box<dyn Scorer>, Corrupter)>,
    partners: Drawn<Pairs>,
    triples: Drawn<Triples>,
}

impl JointGat {
    pub(super) fn new(
        table: Tensor,
        problem: &Problem,
        settings: &Settings,
        builder: VarBuilder<'_>,
    ) -> Result<Self> {
        let (weights, activation) = match settings.equations {
            Equations::Practical => (Weights::Diagonal, Activation::UnitLength),
            Equations::Literal => (Weights::Dense, Activation::Relu),
        };
        let layer = |at: usize| {
            let builder = builder.pp("layers").pp(at);
            GatLayer::new(settings.width, settings.heads, weights, activation, builder)
        };
        let sizes = Sizes {
            entities: problem.entities(),
            relations: problem.relations,
            width: settings.width,
        };
        let pairs = problem.triples.iter().map(|&[head, _, tail]| (head, tail));
        Ok(Self {
            table,
            graph: SparseGraph::undirected(problem.entities(), pairs)?,
            layers: (0..settings.layers).map(layer).collect::<Result<_>>()?,
            scorer: settings
                .model
                .scorer(sizes, builder.pp("scorer"))?
                .map(|scorer| (scorer, Corrupter::new(problem))),
            partners: Drawn(None),
            triples: Drawn(None),
        })
    }

    fn encode(&self, table: Tensor) -> Result<Tensor> {
        self.layers.iter().try_fold(table, |x, layer| layer.forward(&self.graph, &x))
    }
}

impl Network for JointGat {
    fn vectors(&self) -> Result<Tensor> {
        self.encode(self.table.clone())
    }

    fn losses(&mut self, problem: &Problem, settings: &Settings, epoch: usize) -> Result<Terms> {
        let mask = seeded_rng(settings.seed, &format!("dropout {epoch}")).random();
        let vectors = self.encode(dropout(&self.table, settings.dropout, mask)?)?;
        let partners = self.partners.get(settings, epoch, || match epoch {
            0 => Ok(random_partners(problem, settings.wrong_partners, settings.seed, epoch)),
            _ => {
                let pools = pools(problem.seeds.len(), LARGEST_POOL, settings.seed, epoch);
                nearest_partners(problem, &pools, settings.wrong_partners, &vectors)
            }
        })?;
        let alignment = alignment_loss(&vectors, &partners, Metric::Euclidean, settings)?;
        let Some((scorer, corrupter)) = &self.scorer else {
            return Ok(Terms { alignment, triples: None });
        };

        let draw = || Ok(corrupter.draw(problem, settings.corruptions, settings.seed, epoch));
        let distances = scorer.distances(&vectors, &self.triples.get(settings, epoch, draw)?)?;
        let loss = margin_loss(
            &distances.reshape(((), 1 + settings.corruptions))?,
            settings.triple_margin,
        )?;
        let mut weight = f64::from(settings.triple_weight);
        if settings.equations == Equations::Literal {
            // AdaGrad ignores the scale of the whole, so adding sums is adding means in this ratio.
            let pair_terms = 2 * problem.seeds.len() * settings.wrong_partners;
            weight *= (problem.triples.len() * settings.corruptions) as f64 / pair_terms as f64;
        }
        Ok(Terms { alignment, triples: Some((loss, weight)) })
    }
}
