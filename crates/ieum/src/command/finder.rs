//! `ieum finder`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::names::FinderTraining;
use crate::{Device, Encoding, Progress};
use anyhow::Result;

use super::terminal::Terminal;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Fine-tune a pretrained encoder on documents whose names are marked
    Train(Args),
}

#[derive(clap::Args)]
pub(super) struct Args {
    /// A pretrained BERT or XLM-R, as a folder or a name on the Hugging Face hub
    #[arg(long, value_name = "NAME")]
    encoder: PathBuf,
    /// Documents with every name marked and typed, as JSON Lines or CoNLL
    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    corpus: Vec<PathBuf>,
    /// Documents to calibrate the confidence on [default: a tenth of the corpus]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    dev: Vec<PathBuf>,
    /// The finder's file, for --finder
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Passes over the corpus
    #[arg(long, value_name = "N", default_value = "3")]
    epochs: NonZeroUsize,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Where the encoder is trained: cpu or cuda
    #[arg(long, default_value_t)]
    device: Device,
    /// The encoding of the files, such as cp949
    #[arg(long, value_name = "NAME", default_value = "utf-8")]
    encoding: Encoding,
}

pub(super) fn run(Command::Train(args): Command, terminal: &Terminal) -> Result<()> {
    let Args { encoder, corpus, dev, out, epochs, seed, device, encoding } = args;
    let epochs = epochs.get();
    FinderTraining { encoder, corpus, dev, encoding, epochs, seed, device }.run(&out, terminal)?;
    terminal.note(&format!("Wrote {}", out.display()));
    Ok(())
}
