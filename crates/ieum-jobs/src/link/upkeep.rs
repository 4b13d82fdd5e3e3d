//! Changing a linker's entities with no training.

use std::path::Path;

use ieum_formats::{Encoding, Input};
use ieum_link::LinkerWriter;
use ieum_store::kb::KnowledgeBase;

use super::inputs::{in_language, read_entities};
use crate::{Error, Progress, Result, counted};

/// What a file of entities did to a linker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Addition {
    /// The entities whose ids were new.
    pub added: usize,
    /// Those that took the place of one with their id.
    pub replaced: usize,
}

/// Makes the entities of a file linkable, and says how many they are. Their ids must be new.
pub fn add_entities(folder: &Path, entities: &Path, encoding: Encoding) -> Result<usize> {
    Ok(put_entities(folder, entities, encoding, false, &())?.added)
}

/// The same, except that with `replace` an id that is taken replaces its entity.
pub fn put_entities(
    folder: &Path,
    entities: &Path,
    encoding: Encoding,
    replace: bool,
    progress: &dyn Progress,
) -> Result<Addition> {
    let writer = LinkerWriter::lock_existing(folder)?;
    let kb = writer.knowledge_base()?;
    let options = in_language(kb.language().map(String::from), encoding);
    let entities =
        read_entities(entities, &options, |id| !replace && kb.find(id).is_some(), progress)?;
    let replaced = entities.iter().filter(|entity| kb.find(&entity.id).is_some()).count();
    let addition = Addition { added: entities.len() - replaced, replaced };
    writer.add(entities)?;
    Ok(addition)
}

/// Erases the entities that a file names, and says how many they were. The file has an id on each
/// line, or is a table of entities such as [`add_entities`] reads.
pub fn remove_entities(folder: &Path, ids: &Path, encoding: Encoding) -> Result<usize> {
    let writer = LinkerWriter::lock_existing(folder)?;
    let kb = writer.knowledge_base()?;
    let mut numbers = match ieum_formats::format_extension(ids).as_str() {
        "" | "txt" => listed(ids, encoding, &kb)?,
        _ => {
            let entities = read_entities(ids, &encoding.into(), |_| false, &())?;
            let find = |id: &str| kb.find(id).ok_or_else(|| Error::unusable(ids, unknown(id)));
            entities.iter().map(|entity| find(&entity.id)).collect::<Result<_>>()?
        }
    };
    numbers.sort_unstable();
    numbers.dedup();
    if numbers.is_empty() {
        return Err(Error::unusable(ids, "no ids"));
    }
    writer.remove(&Vec::from_iter(numbers.iter().map(|&number| kb.entity(number).id)))?;
    Ok(numbers.len())
}

fn listed(path: &Path, encoding: Encoding, kb: &KnowledgeBase) -> Result<Vec<u32>> {
    let (mut input, mut numbers) = (Input::open(path, encoding)?, Vec::new());
    while let Some(line) = input.next_line()? {
        let id = line.trim().to_owned();
        if !id.is_empty() {
            numbers.push(kb.find(&id).ok_or_else(|| input.error(unknown(&id)))?);
        }
    }
    Ok(numbers)
}

fn unknown(id: &str) -> String {
    format!("the linker has no entity \"{id}\", so nothing was removed")
}

/// Says how many entities were added to the folder's linker, if it has one, that `new` lacks.
pub(super) fn note_dropped(writer: &LinkerWriter, new: &KnowledgeBase, progress: &dyn Progress) {
    let Ok(old) = writer.knowledge_base() else { return };
    let Some(&(first_added, _)) = old.shards().get(1) else { return };
    let added = (first_added..old.entity_count()).filter(|&entity| !old.is_removed(entity));
    let mut dropped = added.map(|entity| old.entity(entity).id).filter(|id| new.find(id).is_none());
    if let Some(example) = dropped.next() {
        let count = counted(1 + dropped.count(), "added entities");
        progress
            .note(&format!("About to drop {count} that --entities lacks, such as \"{example}\""));
    }
}
