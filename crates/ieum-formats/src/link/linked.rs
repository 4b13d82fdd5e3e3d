//! What the linker answers, in the shape that it reads.

use serde::Serialize;
use serde_json::{Map, Value};

/// A document with its mentions linked.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LinkedDocument {
    /// The id as given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Value>,
    /// The text as given.
    pub text: String,
    /// `false` where given spans were marked as only some of the mentions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub complete: Option<bool>,
    /// Given spans in the order given, or else found ones in the order of the text.
    pub mentions: Vec<LinkedMention>,
    /// The user's own fields.
    #[serde(flatten)]
    pub other_fields: Map<String, Value>,
}

/// A span and its answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LinkedMention {
    /// Its first code point.
    pub start: usize,
    /// The code point after its last.
    pub end: usize,
    /// The text between the two.
    pub text: String,
    /// `person`, `place`, `organisation`, `other`, or a type of the user's.
    #[serde(rename = "type")]
    pub kind: String,
    /// The entity's id, or `None` for NIL.
    pub entity: Option<String>,
    /// The chance that the span is a mention and that this answer is right.
    pub confidence: f32,
    /// The chance that the span is a mention; one for a given span.
    pub mention_probability: f32,
    /// The chance that the knowledge base lacks what the span mentions.
    pub nil_probability: f32,
    /// The entity's title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The entity's web address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The entity's Wikidata id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wikidata: Option<String>,
    /// The entity's counterpart in another graph.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_as: Option<String>,
    /// The likeliest entities, best first, where they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub candidates: Option<Vec<Candidate>>,
}

/// An entity that a span might mention.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    /// Its id.
    pub entity: String,
    /// Its title.
    pub title: String,
    /// The chance that it is the one.
    pub confidence: f32,
    /// The start of its description, where that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}
