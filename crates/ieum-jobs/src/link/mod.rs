//! Linking text to entities: training a linker, adding to it, running it and judging it.

mod evaluate;
mod hub;
mod inputs;
mod linker;
mod same_as;
mod stream;
mod train;
mod upkeep;

pub use evaluate::{Figures, Rates, evaluate_files};
pub use hub::open_encoder;
pub use ieum_formats::link::{
    Candidate, Document, DocumentFormat, Documents, LinkedDocument, LinkedMention,
};
pub use ieum_link::{Corpus, Example, GraphLayer, Mode, Sampling, Settings};
pub use ieum_text::Language;
pub(crate) use inputs::labelled_documents;
pub use inputs::{TrainingFiles, read_examples};
pub use linker::{Linker, Options};
pub use stream::{Totals, open_documents};
pub use train::{EncoderChoice, report, train};
pub use upkeep::{Addition, add_entities, put_entities, remove_entities};
