//! What speaks for each span and each of its candidates? Turns a window into numbers, with no tensors.

mod address;
mod candidate;
mod context;
mod extractor;
mod features;
mod mark;
mod profile;
mod shortlist;
mod span;

pub(crate) use extractor::{Choice, FeatureExtractor, Popularity, ReadSpan, Reading, Role, Task};
pub(crate) use features::{CandidateFeatures, SpanFeatures};
pub(crate) use mark::Mark;
use mark::Typing;
pub(crate) use profile::Profile;
pub(crate) use span::{is_quoted, overlaps};
