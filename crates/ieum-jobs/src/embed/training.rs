//! A whole run of training, which goes on from its checkpoint if it has one.

use std::path::PathBuf;
use std::time::Instant;

use ieum_joint::{Embeddings, Losses, Settings, Side, Trainer};

use crate::align::Problem;
use crate::{Device, Progress, Result};

/// Training goes on for this many times as long as the last save took, and then saves again.
const WORK_PER_SAVE: u32 = 30;

/// What to train, and where.
#[derive(Clone, Debug)]
pub struct Training {
    /// The model and its settings.
    pub settings: Settings,
    /// The processor.
    pub device: Device,
    /// A file that is resumed from if it exists, and kept up to date.
    pub checkpoint: Option<PathBuf>,
}

/// A finished run.
#[derive(Clone, Debug)]
pub struct Trained {
    /// A vector for each entity.
    pub embeddings: Embeddings,
    /// The losses of each epoch.
    pub losses: Vec<Losses>,
    /// How many of the epochs the checkpoint already held.
    pub resumed_epochs: usize,
}

/// The edges and seeds of a problem, which are all that the models see of it.
pub fn numbered(problem: &Problem) -> Result<ieum_joint::Problem> {
    let sides = problem.graphs.each_ref().map(|graph| Side {
        entities: graph.entity_count(),
        relations: graph.relations().len(),
        triples: graph.triples().to_vec(),
    });
    Ok(ieum_joint::Problem::new(sides, &problem.seeds)?)
}

impl Training {
    /// A run on the CPU, with no checkpoint.
    pub fn new(settings: Settings) -> Self {
        Self { settings, device: Device::Cpu, checkpoint: None }
    }

    /// Trains on the problem's edges and seeds.
    pub fn run(&self, problem: &Problem, progress: &dyn Progress) -> Result<Trained> {
        let (problem, epochs) = (numbered(problem)?, self.settings.epochs);
        let mut trainer = Trainer::new(&problem, &self.settings, &self.device.open()?)?;
        if let Some(path) = self.checkpoint.as_ref().filter(|path| path.exists()) {
            trainer = trainer.resume(path)?;
            let done = trainer.history().len();
            progress.note(&format!("{}: resuming after epoch {done}", path.display()));
        }
        let (resumed_epochs, mut save_due) = (trainer.history().len(), Instant::now());
        for epoch in resumed_epochs + 1..=epochs {
            trainer.step()?;
            let now = Instant::now();
            if let Some(path) = &self.checkpoint
                && (epoch == epochs || trainer.is_between_draws() && now >= save_due)
            {
                trainer.save(path)?;
                save_due = Instant::now() + now.elapsed() * WORK_PER_SAVE;
            }
            progress.advance("Training", epoch, epochs);
        }
        let losses = trainer.history().to_vec();
        Ok(Trained { embeddings: trainer.embeddings()?, losses, resumed_epochs })
    }
}
