//! The graph of a window's candidates, through which neighbouring mentions inform one another.

use candle_core::{Result, Tensor};
use candle_nn::VarBuilder;
use ieum_gat::{GatLayer, KgScoreLayer, Weights};
use ieum_graph::sigmoid;
use ieum_ops::{
    Activation, SparseGraph, Triples, activate, edge_softmax, gather_rows, linear, sparse_product,
    sum_rows,
};
use ieum_transh::TransE;

use super::parts::{WIDTH, dense, readout};
use super::{Batch, Scores};
use crate::evidence::{Role, overlaps};
use crate::{GraphLayer, Settings};

/// How many spans a span hears from.
const NEIGHBOURS: usize = 4;
/// How many of a span's candidates are reconsidered.
const CONTENDERS: usize = 4;
/// A span that is less likely than this to be a link neither sends nor receives.
const FAINTEST: f32 = 0.1;

/// The relation between two mentions, as a small network over their span vectors.
pub(crate) struct Relations {
    from_head: Tensor,
    from_tail: Tensor,
    out: Tensor,
}

impl Relations {
    /// A TransE with one relation for each pair of rows of `spans`.
    pub(crate) fn between(&self, spans: &Tensor, pairs: &[[u32; 2]]) -> Result<TransE> {
        let side = |side: usize, weight| {
            gather_rows(
                &linear(spans, weight)?,
                &pairs.iter().map(|pair| pair[side]).collect::<Vec<_>>(),
            )
        };
        let hidden =
            activate(&(side(0, &self.from_head)? + side(1, &self.from_tail)?)?, Activation::Relu)?;
        Ok(TransE::from_translations(linear(&hidden, &self.out)?))
    }
}

enum Layer {
    Attention(GatLayer),
    KgScore(KgScoreLayer, Relations),
}

/// A graph layer, and a biaffine term that turns its output into changes of the logits.
pub(super) struct Coherence {
    layer: Layer,
    weigh_senders: bool,
    from_span: Tensor,
    choice_out: Tensor,
    mention_out: Tensor,
}

/// The candidates that take part, and who hears whom.
#[derive(Default)]
struct Edges {
    /// Each node's choice in the batch, ascending.
    nodes: Vec<u32>,
    /// Receiving node, pair of spans, sending node; sorted.
    triples: Vec<[u32; 3]>,
    weights: Vec<f32>,
    pairs: Vec<[u32; 2]>,
}

impl Coherence {
    pub(super) fn new(settings: &Settings, builder: &VarBuilder) -> Result<Self> {
        let square = |name| dense(builder, name, WIDTH, WIDTH);
        let layer = if settings.graph == GraphLayer::Gat {
            Layer::Attention(GatLayer::new(
                WIDTH,
                1,
                Weights::Dense,
                Activation::Relu,
                builder.pp("gat"),
            )?)
        } else {
            let relations = Relations {
                from_head: square("from_head")?,
                from_tail: square("from_tail")?,
                out: square("relation")?,
            };
            Layer::KgScore(KgScoreLayer::new(WIDTH, Activation::Relu, builder.pp("kg"))?, relations)
        };
        Ok(Self {
            layer,
            weigh_senders: settings.weigh_senders,
            from_span: square("from_span")?,
            choice_out: readout(builder, "choice_out", 2 * WIDTH)?,
            mention_out: readout(builder, "mention_out", 2 * WIDTH)?,
        })
    }

    pub(super) fn relations(&self) -> Option<&Relations> {
        if let Layer::KgScore(_, relations) = &self.layer { Some(relations) } else { None }
    }

    /// The scores once the candidates have heard each other, or `None` if nobody has a neighbour.
    pub(super) fn forward(
        &self,
        batch: &Batch,
        alone: &Scores,
        [logits, spans, entities]: [&Tensor; 3],
    ) -> Result<Option<Scores>> {
        let chances = alone.choices.to_vec1()?;
        let edges = self.edges(batch, &chances, &alone.mentions.to_vec1()?);
        if edges.triples.is_empty() {
            return Ok(None);
        }
        let of_nodes = |by_choice: &[u32]| -> Vec<u32> {
            edges.nodes.iter().map(|&choice| by_choice[choice as usize]).collect()
        };
        let nodes = gather_rows(entities, &of_nodes(&batch.entity_of_choice))?;
        let heard = self.propagate(&edges, spans, &activate(&nodes, Activation::UnitLength)?)?;
        let queries =
            gather_rows(&linear(spans, &self.from_span)?, &of_nodes(&batch.span_of_choice))?;
        let terms = Tensor::cat(&[&(&heard * queries)?, &heard], 1)?;

        // A node that only sends has heard nothing, and keeps its score.
        let mut node_of_choice = vec![None; chances.len()];
        for &[node, ..] in &edges.triples {
            node_of_choice[edges.nodes[node as usize] as usize] = Some(node);
        }
        let to_choices = SparseGraph::from_rows(edges.nodes.len(), node_of_choice)?;
        let change = |out| sum_rows(&to_choices, &linear(&terms, out)?);
        let choices =
            edge_softmax(&batch.choices, &(logits + change(&self.choice_out)?.squeeze(1)?)?)?;
        let pooled = sparse_product(
            &batch.choices,
            &choices.detach(),
            &change(&self.mention_out)?,
            Activation::Identity,
        )?;
        Ok(Some(Scores { choices, mentions: (&alone.mentions + pooled.squeeze(1)?)? }))
    }

    fn propagate(&self, edges: &Edges, spans: &Tensor, nodes: &Tensor) -> Result<Tensor> {
        let count = edges.nodes.len();
        let mut rest = &edges.triples[..];
        let senders = (0..count as u32).map(|node| {
            let own = rest.split_off(..rest.partition_point(|edge| edge[0] == node));
            (node, own.into_iter().flatten().map(|edge| edge[2]))
        });
        match &self.layer {
            Layer::Attention(layer) => {
                let with_loops = senders.map(|(node, senders)| senders.chain([node]));
                layer.forward(&SparseGraph::from_rows(count, with_loops)?, nodes)
            }
            Layer::KgScore(layer, relations) => {
                let graph = SparseGraph::from_rows(count, senders.map(|(_, senders)| senders))?;
                let triples: Triples = edges.triples.iter().copied().collect();
                let cosines = relations.between(spans, &edges.pairs)?.cosines(nodes, &triples)?;
                let weights =
                    Tensor::from_slice(&edges.weights, edges.weights.len(), nodes.device())?;
                layer.forward(&graph, &(cosines * weights)?, nodes)
            }
        }
    }

    /// Joins each span's leading candidates to the best candidate of its nearest neighbours.
    fn edges(&self, batch: &Batch, chances: &[f32], mentions: &[f32]) -> Edges {
        let mut edges = Edges::default();
        for window in &batch.windows {
            // Each span that takes part, with its candidates' nodes, the best of them, and its weight.
            let mut members = Vec::new();
            for span in window.clone() {
                let role = batch.spans[span].role;
                let mut leading: Vec<_> = batch.choices_of(span).skip(1).collect();
                leading.sort_by(|&a, &b| chances[b].total_cmp(&chances[a]));
                leading.truncate(if role == Role::Context { 1 } else { CONTENDERS });
                let Some(&best) = leading.first() else { continue };
                let mention = if role == Role::Given { 1.0 } else { sigmoid(mentions[span]) };
                if self.weigh_senders && mention < FAINTEST {
                    continue;
                }
                leading.sort_unstable();
                let first = edges.nodes.len() as u32;
                let sender = first + leading.partition_point(|&choice| choice < best) as u32;
                edges.nodes.extend(leading.into_iter().map(|choice| choice as u32));
                let weight = if self.weigh_senders { mention * chances[best] } else { 1.0 };
                members.push((span, first..edges.nodes.len() as u32, sender, weight));
            }
            for (span, receivers, ..) in &members {
                let here = batch.spans[*span];
                let is_heard = |&&(other, _, _, weight): &&(usize, _, u32, f32)| {
                    let there = batch.spans[other];
                    weight >= FAINTEST
                        && there.key != here.key
                        && !overlaps(&there.source, &here.source)
                };
                let mut neighbours: Vec<_> = members
                    .iter()
                    .filter(|_| here.role != Role::Context)
                    .filter(is_heard)
                    .collect();
                neighbours.sort_by_key(|other| {
                    batch.spans[other.0].source.start.abs_diff(here.source.start)
                });
                neighbours.truncate(NEIGHBOURS);
                let first_pair = edges.pairs.len() as u32;
                edges.pairs.extend(neighbours.iter().map(|other| [*span as u32, other.0 as u32]));
                for receiver in receivers.clone() {
                    for (&&(_, _, sender, weight), pair) in neighbours.iter().zip(first_pair..) {
                        edges.triples.push([receiver, pair, sender]);
                        edges.weights.push(weight / neighbours.len() as f32);
                    }
                }
            }
        }
        edges
    }
}
