//! Vectors under the user's own ids.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use ieum_joint::Embeddings;
use serde::Serialize;

use crate::align::Problem;
use crate::{Error, Result, write_file};

const SIDES: [&str; 2] = ["left", "right"];

/// A form that embeddings are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmbeddingFormat {
    /// The tensors `left` and `right`. The metadata lists their rows' ids under the same names.
    SafeTensors,
    /// A line `{"side", "id", "vector"}` for each entity.
    JsonLines,
}

#[derive(Serialize)]
struct Line<'a> {
    side: &'a str,
    id: &'a str,
    vector: Vec<f32>,
}

impl EmbeddingFormat {
    /// The form that a file's name asks for.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("safetensors") => Ok(Self::SafeTensors),
            Some("jsonl") => Ok(Self::JsonLines),
            _ => Err(Error::unusable(path, "embeddings are written as .safetensors or .jsonl")),
        }
    }

    /// Replaces the file at `path`, whole or not at all.
    pub fn write(self, path: &Path, problem: &Problem, embeddings: &Embeddings) -> Result<()> {
        let ids = problem.graphs.each_ref().map(|graph| {
            (0..graph.entity_count() as u32).map(|entity| graph.id(entity)).collect::<Vec<_>>()
        });
        write_file(path, |out| match self {
            Self::SafeTensors => write_tensors(&ids, embeddings, out),
            Self::JsonLines => write_lines(&ids, embeddings, out),
        })
    }
}

fn write_tensors(
    ids: &[Vec<&str>; 2],
    embeddings: &Embeddings,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut metadata = HashMap::from([("ieum-embeddings".to_owned(), "1".to_owned())]);
    for (side, ids) in SIDES.into_iter().zip(ids) {
        metadata.insert(side.to_owned(), serde_json::to_string(ids)?);
    }
    let tensors = SIDES.into_iter().zip(&embeddings.sides);
    out.write_all(&safetensors::serialize(tensors, Some(metadata)).map_err(io::Error::other)?)
}

fn write_lines(
    ids: &[Vec<&str>; 2],
    embeddings: &Embeddings,
    out: &mut dyn Write,
) -> io::Result<()> {
    for ((side, ids), vectors) in SIDES.into_iter().zip(ids).zip(&embeddings.sides) {
        for (id, vector) in ids.iter().zip(vectors.to_vec2().map_err(io::Error::other)?) {
            serde_json::to_writer(&mut *out, &Line { side, id, vector })?;
            out.write_all(b"\n")?;
        }
    }
    Ok(())
}
