//! Making a linker's folder.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use ieum_link::{DevScores, Event, LinkerWriter, Pretrained, Sampling, Settings, Stage, Training};

use super::upkeep::note_dropped;
use super::{TrainingFiles, open_encoder};
use crate::{Device, Progress, Result, check_outputs, counted};

/// Where, inside the linker's folder, a run keeps what it needs to resume.
const CHECKPOINTS: &str = "checkpoint";

/// A pretrained encoder to take the light one's place.
#[derive(Clone, Debug)]
pub struct EncoderChoice {
    /// A folder, or a name on the Hugging Face hub.
    pub name: PathBuf,
    /// Whether it learns from the corpus. If this is not said, it does on CUDA only.
    pub fine_tune: Option<bool>,
}

/// Trains a linker and makes it the content of `folder`. Until then any old linker there stays
/// whole, and a run that is cut short goes on from its last epoch when it is started again.
pub fn train(
    files: &TrainingFiles,
    settings: Settings,
    encoder: Option<&EncoderChoice>,
    sample: NonZeroUsize,
    device: Device,
    folder: &Path,
    progress: &dyn Progress,
) -> Result<()> {
    check_outputs(&[folder], &files.paths().collect::<Vec<_>>())?;
    let device = &device.open()?;
    // Someone else's folder is refused at once, but bad input leaves no new folder behind.
    let writer = folder.exists().then(|| LinkerWriter::lock(folder)).transpose()?;
    let model = encoder.map(|encoder| open_encoder(&encoder.name, progress)).transpose()?;
    let fine_tune = encoder.and_then(|encoder| encoder.fine_tune).unwrap_or(device.is_cuda());
    let corpus = &files.load(Sampling { size: sample, seed: settings.seed }, progress)?;
    let writer = writer.map_or_else(|| LinkerWriter::lock(folder), Ok)?;
    note_dropped(&writer, corpus.knowledge_base(), progress);
    let checkpoints = folder.join(CHECKPOINTS);
    let training = Training { corpus, settings, device, checkpoints: Some(&checkpoints) };
    let report = |event| report(event, progress);
    writer.save(match &model {
        Some(model) => training.run_with(Pretrained { model, fine_tune }, report)?,
        None => training.run(report)?,
    })?;
    // The linker is complete, and a checkpoint that stays only takes up room.
    let _ = std::fs::remove_dir_all(checkpoints);
    Ok(())
}

/// Puts an event of training into words.
pub fn report(event: Event, progress: &dyn Progress) {
    match event {
        Event::Resumed { epochs } => {
            progress.note(&format!("Resuming after {}", counted(epochs, "epochs")));
        }
        Event::Adapted => progress.note("Adapted the name finder to the typed mentions"),
        Event::Step { stage, done, total } => {
            let task = match stage {
                Stage::Encoder => "Training the encoder".into(),
                Stage::Relations => "Learning relations".into(),
                Stage::Epoch(number) => format!("Epoch {number}"),
            };
            progress.advance(&task, done, total);
        }
        Event::Epoch { number, loss, dev } => {
            progress.note(&format!("Epoch {number}: loss {loss:.4}{}", on_dev(dev)));
        }
        Event::Chosen { epoch: 0, dev } => {
            progress.note(&format!("No labelled mentions: using built-in weights{}", on_dev(dev)));
        }
        Event::Chosen { epoch, dev } => {
            progress.note(&format!("Kept epoch {epoch}{}", on_dev(dev)))
        }
    }
}

fn on_dev(scores: Option<DevScores>) -> String {
    let Some(DevScores { given, raw }) = scores else { return String::new() };
    let (accuracy, nil, recall) = (given.accuracy(), given.nil.f1(), given.candidates.recall());
    let raw = raw.map(|raw| format!(", linking F1 {:.4}", raw.links.f1())).unwrap_or_default();
    format!("; dev accuracy {accuracy:.4}, NIL F1 {nil:.4}, candidate recall {recall:.4}{raw}")
}
