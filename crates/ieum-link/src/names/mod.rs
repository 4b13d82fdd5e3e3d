//! Which entities could a span mean? Names, their counts in training, spotting and back-off.

mod abbreviations;
mod anchors;
mod back_off;
mod described;
mod dictionary;
mod glosses;
mod index;
mod sounds;
mod spotting;

pub(crate) use abbreviations::{suggest_formal_names, suggest_full_names, suggest_people};
pub(crate) use anchors::{AnchorCounts, Anchors, Mask, Usage, usages};
pub(crate) use back_off::{back_off, dice};
pub(crate) use described::with_described_triples;
pub(crate) use dictionary::{Candidate, Dictionary, Name};
pub use index::index_entities;
pub(crate) use index::{Kinds, key, language_of, plain_checksum};
pub(crate) use sounds::{likeness, sounds, suggest_sound_alikes};
pub(crate) use spotting::{NameList, Spot, spot, spot_anywhere};
