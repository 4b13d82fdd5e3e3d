//! The Simple Standard for Sharing Ontological Mappings, in its TSV form.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use ieum_store::canonical_id;
use sha2::{Digest, Sha256};

use super::iri::{MINTED, id_of_iri, uri_of_id};
use super::{MatchRow, TEXT};
use crate::table::{Sheet, TableFormat, Value};
use crate::{Input, Result};

pub(super) fn write(rows: &[MatchRow], out: &mut dyn Write) -> io::Result<()> {
    let mut prefixes = Prefixes::default();
    let curies: Vec<_> = rows
        .iter()
        .map(|row| [prefixes.shorten(row.left, 0), prefixes.shorten(row.right, 1)])
        .collect();
    let digest = Sha256::digest(curies.as_flattened().join("\n"));
    let name: String = digest[..8].iter().map(|byte| format!("{byte:02x}")).collect();

    writeln!(out, "#curie_map:")?;
    writeln!(out, "#  owl: http://www.w3.org/2002/07/owl#")?;
    writeln!(out, "#  semapv: https://w3id.org/semapv/vocab/")?;
    for (namespace, prefix) in &prefixes.by_namespace {
        // A JSON string is also a YAML string.
        writeln!(out, "#  {prefix}: {}", serde_json::Value::from(namespace.as_str()))?;
    }
    writeln!(out, "#license: https://w3id.org/sssom/license/unspecified")?;
    writeln!(out, "#mapping_set_id: https://w3id.org/sssom/mappings/ieum-{name}")?;
    writeln!(out, "#mapping_tool: Ieum")?;

    let header = [
        ("subject_id", TEXT),
        ("subject_label", TEXT),
        ("predicate_id", TEXT),
        ("object_id", TEXT),
        ("object_label", TEXT),
        ("mapping_justification", TEXT),
        ("confidence", Value::Number(0.0)),
    ];
    let cells = rows.iter().zip(&curies).map(|(row, [left, right])| {
        let texts: [&str; 6] = [
            left,
            &row.left_label,
            "owl:sameAs",
            right,
            &row.right_label,
            "semapv:CompositeMatching",
        ];
        std::array::from_fn(|at| {
            texts.get(at).map_or(row.confidence(), |&it| Value::Text(it.into()))
        })
    });
    Sheet::new(header, cells).write(TableFormat::Tsv, out)
}

/// A prefix for each namespace met: `left`, `left2` and so on.
#[derive(Default)]
struct Prefixes {
    by_namespace: BTreeMap<String, String>,
    counts: [usize; 2],
}

impl Prefixes {
    fn shorten(&mut self, id: &str, side: usize) -> String {
        // sssom-py drops a row whose CURIEs are not in ASCII.
        let uri = uri_of_id(id, side);
        // A title may hold slashes, so a namespace ends after at most one folder.
        let ends =
            uri.match_indices(['/', '#']).map(|(at, _)| at + 1).filter(|&end| end < uri.len());
        let end = if uri.starts_with(MINTED[side]) {
            Some(MINTED[side].len())
        } else {
            ends.take(4).last()
        };
        let (namespace, local) = uri.split_at(end.unwrap_or("urn:".len()));
        let prefix = self.by_namespace.entry(namespace.into()).or_insert_with(|| {
            self.counts[side] += 1;
            let (name, count) = (["left", "right"][side], self.counts[side]);
            if count == 1 { name.into() } else { format!("{name}{count}") }
        });
        format!("{prefix}:{local}")
    }
}

/// The namespaces that a file's metadata declares.
pub(super) struct CurieMap(HashMap<String, String>);

impl CurieMap {
    /// Reads past the metadata of a file that has any, in YAML's block style as SSSOM prescribes.
    pub(super) fn read(input: &mut Input) -> Result<Option<Self>> {
        let is_metadata = |line: &String| {
            let key = line.strip_prefix('#').and_then(|rest| rest.split_once(':'));
            key.is_some_and(|(key, _)| ["curie_map", "mapping_set_id"].contains(&key.trim()))
        };
        if !input.peek()?.iter().any(is_metadata) {
            return Ok(None);
        }
        let (mut namespaces, mut map_indent) = (HashMap::new(), None);
        while input.peek()?.first().is_some_and(|line| line.starts_with('#')) {
            let line = &input.next_line()?.unwrap_or_default()[1..];
            let Some((key, value)) = line.split_once(':') else { continue };
            let indent = key.len() - key.trim_start().len();
            if map_indent.is_some_and(|outer| indent > outer) {
                namespaces.insert(unquoted(key).into(), unquoted(value).into());
            } else {
                map_indent = (key.trim() == "curie_map").then_some(indent);
            }
        }
        Ok(Some(Self(namespaces)))
    }

    /// The id that a CURIE stands for. One whose prefix is not declared stands for itself.
    pub(super) fn expand(&self, curie: &str) -> String {
        let parts =
            curie.split_once(':').and_then(|(prefix, local)| Some((self.0.get(prefix)?, local)));
        parts.map_or(curie.into(), |(namespace, local)| {
            canonical_id(&id_of_iri(&format!("{namespace}{local}"))).into()
        })
    }
}

fn unquoted(scalar: &str) -> &str {
    let scalar = scalar.split(" #").next().unwrap_or(scalar).trim();
    let inside = |quote| scalar.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or(inside('\'')).unwrap_or(scalar)
}
