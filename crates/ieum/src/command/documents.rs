//! The flags that say where documents come from and go, for `ieum link` and `ieum names`.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::link::{DocumentFormat, open_documents};
use crate::{Encoding, check_outputs, write_file};
use anyhow::Result;
use ieum_formats::link::Documents;

use super::usage_error;

#[derive(clap::Args)]
#[group(id = "document_flags")]
pub(super) struct Args {
    /// One document a line, as plain text or JSON [default: standard input]
    file: Option<PathBuf>,
    /// Take every line as plain text, even one that looks like JSON
    #[arg(long)]
    plain: bool,
    /// Where the JSON Lines go [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The encoding of the documents, such as cp949
    #[arg(long, value_name = "NAME", default_value = "utf-8")]
    encoding: Encoding,
}

impl Args {
    /// The documents, once the output is known to be none of the job's inputs.
    pub(super) fn open<'a>(
        &'a self,
        others: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Documents> {
        let inputs = others.into_iter().chain(&self.file).map(PathBuf::as_path);
        let inputs: Vec<&Path> = inputs.chain([Path::new("/dev/stdin")]).collect();
        check_outputs(self.out.as_deref().as_slice(), &inputs)?;
        let extension = self.out.as_deref().map(ieum_formats::format_extension).unwrap_or_default();
        if !matches!(&*extension, "" | "jsonl" | "ndjson" | "json" | "txt") {
            return Err(usage_error(
                "documents are written as .jsonl, which may end in .gz, .bz2, .xz or .zst",
            ));
        }
        let format = self.plain.then_some(DocumentFormat::Text);
        Ok(open_documents(self.file.as_deref(), format, self.encoding)?)
    }

    /// Gives `job` the output and its name.
    pub(super) fn write<T>(
        &self,
        job: impl FnOnce(&Path, &mut dyn Write) -> crate::Result<T>,
    ) -> Result<T> {
        match &self.out {
            Some(path) => write_whole(path, job),
            None => {
                let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
                Ok(job(Path::new("standard output"), &mut out)?)
            }
        }
    }
}

/// Leaves the file as it was if the job fails, and keeps the job's own error.
fn write_whole<T>(
    path: &Path,
    job: impl FnOnce(&Path, &mut dyn Write) -> crate::Result<T>,
) -> Result<T> {
    let mut outcome = None;
    let written = write_file(path, |out| {
        let is_done = outcome.insert(job(path, out)).is_ok();
        if is_done { Ok(()) } else { Err(io::ErrorKind::Other.into()) }
    });
    let value = outcome.transpose()?;
    written?;
    value.ok_or_else(|| anyhow::anyhow!("{}: was not written", path.display()))
}
