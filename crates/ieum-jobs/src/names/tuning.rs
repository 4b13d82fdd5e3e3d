//! Making a finder's file from a pretrained encoder and a corpus, and opening it.

use std::fs;
use std::path::{Path, PathBuf};

use ieum_formats::link::{Document, Mention};
use ieum_names::train::Example;
use ieum_names::{TunedEncoder, Tuning};
use ieum_text::Kind;

use crate::link::{labelled_documents, open_encoder};
use crate::{Device, Encoding, Error, Progress, Result, check_outputs, counted};

/// What `ieum finder train` is given.
#[derive(Clone, Debug)]
pub struct FinderTraining {
    /// A BERT or an XLM-R: a folder, or a name on the Hugging Face hub.
    pub encoder: PathBuf,
    /// Documents in which every name is marked with its type.
    pub corpus: Vec<PathBuf>,
    /// Documents to calibrate the confidence on. With none, some sentences are held back.
    pub dev: Vec<PathBuf>,
    /// The encoding of the documents.
    pub encoding: Encoding,
    /// Passes over the corpus.
    pub epochs: usize,
    /// The seed of all random choices.
    pub seed: u64,
    /// Where it is trained.
    pub device: Device,
}

impl FinderTraining {
    /// Fine-tunes the encoder, and only then replaces the file `out`.
    pub fn run(&self, out: &Path, progress: &dyn Progress) -> Result<()> {
        let inputs = self.corpus.iter().chain(&self.dev).chain([&self.encoder]);
        check_outputs(&[out], &Vec::from_iter(inputs.map(PathBuf::as_path)))?;
        if out.is_dir() {
            return Err(Error::unusable(out, "is a folder, and a finder is one file"));
        }
        let device = &self.device.open()?;
        let (corpus, dev) = (self.read(&self.corpus, progress)?, self.read(&self.dev, progress)?);
        let [examples, dev] = &[&corpus, &dev].map(|it| Vec::from_iter(it.iter().map(example)));
        let model = &open_encoder(&self.encoder, progress)?;
        let tuning = Tuning { model, examples, dev, epochs: self.epochs, seed: self.seed, device };
        let bytes =
            tuning.run(|done, total| progress.advance("Tuning the encoder", done, total))?;
        ieum_store::write_atomically(out, |out| out.write_all(&bytes))
            .map_err(|cause| Error::Write { path: out.into(), cause })
    }

    fn read(&self, paths: &[PathBuf], progress: &dyn Progress) -> Result<Vec<Document>> {
        let mut all = Vec::new();
        for path in paths {
            let (mut documents, mut partial) = (labelled_documents(path, self.encoding)?, 0);
            while let Some(document) = documents.next().transpose()? {
                if !document.complete {
                    partial += 1;
                } else if document.mentions.iter().any(|mention| mention.kind.is_none()) {
                    return Err(documents.input().error("a mention has no \"type\"").into());
                } else {
                    all.push(document);
                }
            }
            if partial > 0 {
                let (path, count) = (path.display(), counted(partial, "documents"));
                progress.note(&format!("{path}: left out {count} with \"complete\": false"));
            }
        }
        Ok(all)
    }
}

fn example(Document { text, complete, mentions, .. }: &Document) -> Example<'_> {
    let typed = mentions.iter().filter_map(|Mention { span, kind, .. }| {
        Some((span.clone(), Kind::spelt(kind.as_deref()?)))
    });
    Example { text, mentions: typed.collect(), complete: *complete }
}

/// Opens the file that [`FinderTraining::run`] wrote. `device` is where its encoder runs.
pub fn open_finder(path: &Path, device: Device) -> Result<TunedEncoder> {
    let bytes = fs::read(path).map_err(|cause| Error::unusable(path, cause.to_string()))?;
    TunedEncoder::from_bytes(&bytes, &device.open()?)
        .map_err(|error| Error::unusable(path, error.to_string()))
}
