//! `cargo xtask time-linker`: a linker's training on a device, beside the same on the CPU.

use std::fs;
use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use ieum::link::{Corpus, GraphLayer, Sampling, Settings, TrainingFiles};
use ieum::{Device, counted};
use ieum_link::{Event, Pretrained, Training};
use ieum_transformer::{Family, toy};

use crate::machine::{Hardware, Log, timed};
use crate::namesakes::Namesakes;

const EPOCHS: usize = 2;
/// Devices round differently, and a few hundred steps carry the difference on.
const TOLERANCE: f32 = 0.1;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to train: cpu or cuda. On a GPU, the same runs on the CPU must give the same losses
    #[arg(long, value_name = "NAME", default_value_t)]
    device: Device,
    /// The generated documents to train on
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = clap::value_parser!(u32).range(1..))]
    documents: u32,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    crate::cuda::rerun_if_needed(args.device)?;
    let (folder, documents) = (tempfile::tempdir()?, args.documents as usize);
    Namesakes { names: 1000, bearers: 8, documents }.write(folder.path())?;
    let [entities, train, dev, triples] =
        ["entities.jsonl", "train.jsonl", "dev.jsonl", "triples.tsv"]
            .map(|name| folder.path().join(name));
    let (corpus, dev, triples) = (vec![train], vec![dev], Some(triples));
    let files = TrainingFiles { entities, corpus, dev, triples, ..TrainingFiles::default() };
    let corpus = files.load(Sampling::default(), &Log)?;

    println!("{}, on {}\n", counted(documents, "documents"), Hardware::of(args.device));
    println!("| Encoder | Graph layer | Device | Training | Loss of epoch {EPOCHS} |");
    println!("|---|---|---|--:|--:|");
    let model = &toy(Family::XlmRoberta, &fs::read_to_string(&files.entities)?)?;
    let light = [GraphLayer::None, GraphLayer::Gat, GraphLayer::Kg].map(|graph| (graph, None));
    let pretrained =
        [false, true].map(|fine_tune| (GraphLayer::Kg, Some(Pretrained { model, fine_tune })));
    for (graph, encoder) in light.into_iter().chain(pretrained) {
        let expected = train_on(Device::Cpu, &corpus, graph, encoder)?;
        if args.device != Device::Cpu {
            let loss = train_on(args.device, &corpus, graph, encoder)?;
            let agrees = (loss - expected).abs() <= TOLERANCE * expected;
            ensure!(agrees, "the loss on {} is not the CPU's", args.device);
        }
    }
    Ok(())
}

/// Prints a row, and gives the last loss.
fn train_on(
    device: Device,
    corpus: &Corpus,
    graph: GraphLayer,
    encoder: Option<Pretrained>,
) -> Result<f32> {
    // A GPU's largest, on both devices, so that their losses can be compared.
    let batch = NonZeroUsize::new(128);
    let settings = Settings { graph, epochs: EPOCHS, batch, ..Settings::default() };
    let training = Training { corpus, settings, device: &device.open()?, checkpoints: None };
    let mut last = f32::NAN;
    let hear = |event| {
        if let Event::Epoch { loss, .. } = event {
            last = loss;
        }
    };
    let (linker, seconds) = timed(|| match encoder {
        Some(encoder) => training.run_with(encoder, hear),
        None => training.run(hear),
    });
    linker?;
    let encoder = match encoder {
        None => "light",
        Some(Pretrained { fine_tune: false, .. }) => "toy transformer, frozen",
        Some(_) => "toy transformer, fine-tuned",
    };
    println!("| {encoder} | {graph} | {device} | {:.1} s | {last:.4} |", seconds.wall);
    Ok(last)
}
