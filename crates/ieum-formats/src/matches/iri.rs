//! Ids as IRIs, for the forms that know nothing else, and back.

use std::borrow::Cow;

use ieum_store::canonical_id;
use oxrdf::NamedNode;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// The namespaces of left and right ids that are no IRIs.
pub(super) const MINTED: [&str; 2] = ["urn:ieum:left:", "urn:ieum:right:"];
const ESCAPED_IN_MINTED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// An id as it is if it is an IRI, and else in a namespace for its side. Mending an IRI that is
/// not valid would make it another id.
pub(super) fn iri_of_id(id: &str, side: usize) -> String {
    as_iri(id).map_or_else(|| minted(MINTED[side], id), String::from)
}

/// The same for any namespace, with the letters of every script left readable.
pub(crate) fn iri_in(namespace: &str, id: &str) -> String {
    let escaped = id.split_inclusive(|_| true).map(|character| {
        match character.starts_with(char::is_alphabetic) {
            true => character.into(),
            false => Cow::from(utf8_percent_encode(character, ESCAPED_IN_MINTED)),
        }
    });
    as_iri(id).map_or_else(|| namespace.to_owned() + &String::from_iter(escaped), String::from)
}

fn as_iri(id: &str) -> Option<&str> {
    let bare = id.strip_prefix('<').and_then(|id| id.strip_suffix('>')).unwrap_or(id);
    let is_iri = (bare.contains("://") || bare.starts_with("urn:"))
        && !bare.starts_with("urn:ieum:")
        && NamedNode::new(bare).is_ok();
    is_iri.then_some(bare)
}

/// The same in ASCII, as RFC 3987 maps an IRI to a URI.
pub(super) fn uri_of_id(id: &str, side: usize) -> String {
    let iri = iri_of_id(id, side);
    let uri = utf8_percent_encode(&iri, &AsciiSet::EMPTY).to_string();
    if canonical_id(&uri) == canonical_id(&iri) { uri } else { minted(MINTED[side], id) }
}

fn minted(namespace: &str, id: &str) -> String {
    format!("{namespace}{}", utf8_percent_encode(id, ESCAPED_IN_MINTED))
}

/// The inverse of [`iri_of_id`].
pub(super) fn id_of_iri(iri: &str) -> String {
    let minted = MINTED.iter().find_map(|namespace| iri.strip_prefix(namespace));
    minted.map_or(iri.into(), |id| percent_decode_str(id).decode_utf8_lossy().into())
}
