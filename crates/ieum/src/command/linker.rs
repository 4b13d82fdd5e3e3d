//! `ieum linker`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::link::{
    Addition, EncoderChoice, GraphLayer, Language, Mode, Sampling, Settings, TrainingFiles,
    put_entities, remove_entities, train,
};
use crate::{Device, Encoding, Progress, counted};
use anyhow::Result;

use super::terminal::Terminal;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Train a linker; a run that was cut short resumes when it is started again
    Train(TrainArgs),
    /// Make more entities linkable, with no training
    Add {
        /// The linker's folder
        #[arg(value_name = "DIR")]
        linker: PathBuf,
        /// The new entities: JSON Lines, CSV, TSV, xlsx or Parquet
        entities: PathBuf,
        /// Let an entity take the place of the one that has its id
        #[arg(long)]
        replace: bool,
        /// The encoding of the file, such as cp949
        #[arg(long, value_name = "NAME", default_value = "utf-8")]
        encoding: Encoding,
    },
    /// Erase entities, with no training
    Remove {
        /// The linker's folder
        #[arg(value_name = "DIR")]
        linker: PathBuf,
        /// A text file with an id on each line, or a table of entities
        ids: PathBuf,
        /// The encoding of the file, such as cp949
        #[arg(long, value_name = "NAME", default_value = "utf-8")]
        encoding: Encoding,
    },
}

#[derive(clap::Args)]
pub(super) struct TrainArgs {
    /// The knowledge base: JSON Lines, CSV, TSV, xlsx, Parquet or Wikidata's JSON dump
    #[arg(long, value_name = "FILE")]
    entities: PathBuf,
    /// Documents with their mentions marked, as JSON Lines or CoNLL; without any, the linker goes by the entities alone
    #[arg(long, value_name = "FILE", num_args = 1..)]
    corpus: Vec<PathBuf>,
    /// Documents to choose the epoch and thresholds on [default: a tenth of the corpus]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    dev: Vec<PathBuf>,
    /// A graph over the entities' ids
    #[arg(long, value_name = "FILE")]
    triples: Option<PathBuf>,
    /// The linker's folder; a linker that is already there is replaced
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The language of the entities and of the text to be linked: ko or zh [default: as the entities are written]
    #[arg(long, value_name = "TAG")]
    language: Option<Language>,
    /// A pretrained BERT or XLM-R, as a folder or a name on the Hugging Face hub [default: a light
    /// encoder, trained from the entities]
    #[arg(long, value_name = "NAME")]
    encoder: Option<PathBuf>,
    /// Whether the pretrained encoder learns from the corpus [default: only on cuda]
    #[arg(long, value_name = "BOOL", requires = "encoder")]
    fine_tune: Option<bool>,
    /// How the candidates of neighbouring mentions inform one another: none, gat or kg
    #[arg(long, value_name = "LAYER", default_value_t = Settings::default().graph)]
    graph: GraphLayer,
    /// How mentions are found: names (every name, and the entities' terms), or as the corpus marks them: spans, joint or pipeline
    #[arg(long, default_value_t = Settings::default().mode)]
    mode: Mode,
    /// The most passes over the sample; training stops sooner once the dev figures do not rise
    #[arg(long, value_name = "N", default_value_t = Settings::default().epochs)]
    epochs: usize,
    /// The most documents to train on; priors are counted from all of them
    #[arg(long, value_name = "N", default_value_t = Sampling::default().size)]
    sample: NonZeroUsize,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Where the model is trained: cpu or cuda
    #[arg(long, default_value_t)]
    device: Device,
    /// The encoding of the files, such as cp949
    #[arg(long, value_name = "NAME", default_value = "utf-8")]
    encoding: Encoding,
}

pub(super) fn run(command: Command, terminal: &Terminal) -> Result<()> {
    match command {
        Command::Train(args) => {
            let TrainArgs { entities, corpus, dev, triples, language, encoding, .. } = args;
            let TrainArgs { graph, mode, epochs, seed, .. } = args;
            let files = TrainingFiles {
                entities,
                corpus,
                dev,
                triples,
                language,
                encoding,
                entity_frame: None,
            };
            let settings = Settings { graph, mode, epochs, seed, ..Settings::default() };
            let encoder =
                args.encoder.map(|name| EncoderChoice { name, fine_tune: args.fine_tune });
            train(
                &files,
                settings,
                encoder.as_ref(),
                args.sample,
                args.device,
                &args.out,
                terminal,
            )?;
            terminal.note(&format!("Wrote {}", args.out.display()));
        }
        Command::Add { linker, entities, replace, encoding } => {
            let Addition { added, replaced } =
                put_entities(&linker, &entities, encoding, replace, terminal)?;
            let replaced =
                if replace { format!(", and replaced {replaced}") } else { String::new() };
            terminal.note(&format!(
                "Added {} to {}{replaced}",
                counted(added, "entities"),
                linker.display()
            ));
        }
        Command::Remove { linker, ids, encoding } => {
            let count = counted(remove_entities(&linker, &ids, encoding)?, "entities");
            terminal.note(&format!("Removed {count} from {}", linker.display()));
        }
    }
    Ok(())
}
