//! Writing results without harming anything.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// Refuses, before any work is done, an output that would replace an input or another output, or
/// whose folder is missing. The files in an input that is a folder are inputs too.
pub fn check_outputs(outputs: &[&Path], inputs: &[&Path]) -> Result<()> {
    let mut taken: Vec<PathBuf> =
        inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
    for &output in outputs {
        let place = output.canonicalize().or_else(|_| {
            let output = std::path::absolute(output)?;
            let folder = output.parent().unwrap_or(&output).canonicalize()?;
            Ok(folder.join(output.file_name().unwrap_or_default()))
        });
        let place = place.map_err(|cause| Error::Write { path: output.into(), cause })?;
        let is_stream = place.exists() && !place.is_file() && !place.is_dir();
        if !is_stream && taken.contains(&place) {
            return Err(Error::unusable(
                output,
                "is also an input or another output; choose another name",
            ));
        }
        if place.exists()
            && taken.iter().any(|folder| place.starts_with(folder) && is_read_from(folder, &place))
        {
            return Err(Error::unusable(output, "is part of an input; choose another name"));
        }
        taken.push(place);
    }
    Ok(())
}

/// A benchmark's own files have no extension, so results may be kept beside them.
fn is_read_from(folder: &Path, file: &Path) -> bool {
    folder.is_dir()
        && (ieum_store::is_store(folder) || ieum_formats::format_extension(file).is_empty())
}

/// Replaces a file with all that `write` produces, compressed if its name asks for that, or leaves
/// it as it was.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    ieum_store::write_atomically(path, |out| ieum_formats::write_compressed(path, out, write))
        .map_err(|cause| Error::Write { path: path.into(), cause })
}
