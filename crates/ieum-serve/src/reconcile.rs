//! The W3C's Reconciliation Service API 0.2, by which OpenRefine matches a column to entities.

use std::collections::BTreeMap;

use ieum_text::Kind;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use super::refusal::Refusal;
use ieum_jobs::link::Linker;

/// The type that every entity has, for a client that must choose one.
const ANY_TYPE: &str = "entity";
const USUAL_LIMIT: f64 = 5.0;
/// OpenRefine takes a `match` without asking, so it needs this confidence.
const SURE: f32 = 0.9;

#[derive(Deserialize)]
struct Form {
    queries: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Query {
    query: String,
    /// One type or several.
    r#type: Value,
    limit: Option<f64>,
    properties: Vec<Property>,
}

#[derive(Deserialize)]
struct Property {
    v: Value,
}

/// The results of a form's `queries` or, if it has none, the manifest.
pub(super) fn answer(linker: &Linker, form: &[u8]) -> Result<Value, Refusal> {
    let Form { queries } = serde_urlencoded::from_bytes(form).map_err(Refusal::bad)?;
    let Some(queries) = queries else {
        let is_json = form.trim_ascii_start().starts_with(b"{");
        return (!is_json)
            .then(manifest)
            .ok_or(Refusal::bad("send the batch in a form, as `queries`"));
    };
    let queries: BTreeMap<String, Query> = serde_json::from_str(&queries)
        .map_err(|why| Refusal::bad(format!("`queries` is not a batch of queries: {why}")))?;
    let results = queries
        .into_par_iter()
        .map(|(key, query)| Ok((key, json!({ "result": candidates(linker, &query)? }))));
    let results: ieum_jobs::Result<Vec<_>> = results.collect();
    Ok(Value::from_iter(results.map_err(Refusal::failed)?))
}

fn manifest() -> Value {
    json!({
        "versions": ["0.2"],
        "name": "Ieum",
        "serviceVersion": env!("CARGO_PKG_VERSION"),
        "identifierSpace": "urn:ieum:entity",
        "schemaSpace": "urn:ieum:type",
        "defaultTypes": ([ANY_TYPE, "person", "place", "organisation"].map(kind)),
    })
}

fn kind(name: &str) -> Value {
    json!({ "id": name, "name": name })
}

/// The name is linked as a span, in a text that goes on with the row's other values.
fn candidates(linker: &Linker, query: &Query) -> ieum_jobs::Result<Vec<Value>> {
    let name = query.query.trim();
    if name.is_empty() {
        return Ok(Vec::new());
    }
    let values = query.properties.iter().flat_map(|property| words(&property.v));
    let text = Vec::from_iter([name.to_owned()].into_iter().chain(values)).join(", ");
    let types = words(&query.r#type);
    let mut wanted = Vec::from_iter(types.iter().map(|it| Kind::spelt(it)));
    wanted.retain(|_| !types.iter().any(|it| it == ANY_TYPE));
    let stated = wanted.first().copied().filter(|_| wanted.len() == 1);
    let links = linker.model().link_typed_spans(&text, &[(0..name.chars().count(), stated)])?;

    let (mut found, limit) = (Vec::new(), query.limit.unwrap_or(USUAL_LIMIT) as usize);
    for &(number, chance) in links.iter().flat_map(|link| &link.candidates) {
        if found.len() == limit {
            break;
        }
        let own = linker.model().kind_of(number)?;
        if own.is_none_or(|own| wanted.is_empty() || wanted.contains(&own)) {
            let entity = linker.model().knowledge_base().entity(number);
            found.push(json!({
                "id": entity.id,
                "name": entity.name(),
                "description": linker.description(entity.id).unwrap_or_default(),
                "type": Vec::from_iter(own.into_iter().chain([ANY_TYPE]).map(kind)),
                "score": (f64::from(chance) * 1e4).round() / 100.0,
                "match": chance >= SURE,
            }));
        }
    }
    Ok(found)
}

/// The text of a value, of a reconciled entity, or of each in a list.
fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Array(values) => values.iter().flat_map(words).collect(),
        Value::Object(entity) => {
            entity.get("name").or(entity.get("id")).map(words).unwrap_or_default()
        }
        other => vec![other.to_string()],
    }
}
