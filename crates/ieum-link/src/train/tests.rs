//! What one step of training asks of a GPU.

use ieum_eval::links::{Label, Mention};
use ieum_ops::Parameters;
use ieum_ops::check::Traffic;
use ieum_store::kb::{Entity, KnowledgeBase, ShardBuilder};

use super::instances::{instances, loss};
use super::optimiser::Optimiser;
use super::*;
use crate::model::{Batch, Network, Shape};
use crate::{GraphLayer, index_entities};

/// The fused kernels' traffic in a step, and the tensors that get a gradient.
fn step(windows: usize) -> Result<(Traffic, usize)> {
    let entities = ["부산", "서울"].map(|id| Entity { id: id.into(), ..Entity::default() });
    let kb = KnowledgeBase::new([index_entities(ShardBuilder::new(entities.into()))?])?;
    let mention = |(span, entity)| Mention {
        span,
        label: Label::Entity(entity),
        kind: None,
        candidates: None,
    };
    let mentions = [(0..2, 0), (4..6, 1)].map(mention).into();
    let example =
        Example { text: "부산과 서울을 잇는다".into(), complete: true, mentions };
    let corpus = &Corpus::new(kb.clone(), &vec![example; windows], &[])?;
    let (settings, device) =
        (Settings { graph: GraphLayer::Kg, ..Settings::default() }, &Device::Cpu);
    let language = Language::learn(
        &Training { corpus, settings, device, checkpoints: None },
        None,
        |_, _| {},
    )?;
    let segments = [&corpus.anchors, &language];
    let extractor =
        open_extractor(kb.clone(), segments, Popularity::of(&kb), settings.mode, device)?;

    let study = |example| Study::new(example, &extractor.dictionary, None);
    let studies = corpus.sample.iter().map(study).collect::<Result<Vec<_>>>()?;
    let read = instances(&studies, settings.mode).into_iter().zip(0..);
    let (readings, targets): (Vec<_>, Vec<_>) = read
        .map(|(instance, seed)| instance.read(&extractor, seed, false))
        .collect::<Result<_>>()?;
    let shape =
        Shape { encoder_width: extractor.encoder.width(), token_rows: 64, familiar: vec![0] };
    let parameters = Parameters::new(0);
    let network = Network::new(shape, &settings, &parameters.builder(device))?;
    let mut optimiser = Optimiser::new(parameters.variables(), 0, 1.0)?;
    let (nodes, traffic) = Traffic::of(|| {
        let batch = Batch::new(&readings, device)?.with_dropout(1);
        let loss = loss(&network, &batch, &targets.concat())?;
        optimiser.descend(&network, &loss).map(|_| loss.sorted_nodes().len())
    });
    Ok((traffic, nodes?))
}

#[test]
fn a_step_asks_as_much_of_a_gpu_however_many_windows_it_has() {
    let [few, many] = [8, 64].map(|windows| step(windows).unwrap());
    assert_eq!(few, many);
    let (Traffic { launches, uploads }, nodes) = many;
    assert!((50..=200).contains(&launches) && uploads <= 60 && nodes <= 200, "{many:?}");
}
