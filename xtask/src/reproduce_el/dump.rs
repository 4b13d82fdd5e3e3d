//! Korean Wikipedia, from Wikimedia's monthly content export to the files that a linker reads.

use std::path::PathBuf;

use anyhow::Result;
use ieum::link::Language;
use ieum::wiki::{DEFAULT_HELD_OUT, Download, Extraction, Part};

use crate::datasets::usual_cache;
use crate::machine::Log;

#[derive(clap::Args)]
#[group(id = "dump")]
pub(super) struct Args {
    /// Your e-mail address or web page, which Wikimedia requires of automated downloads
    #[arg(long, value_name = "ADDRESS", required_unless_present = "data")]
    contact: Option<String>,
    /// The export to use, as YYYY-MM-DD [default: the newest that is complete]
    #[arg(long)]
    date: Option<String>,
    /// The folder of a mirror that lists the exports by date
    #[arg(long, value_name = "URL")]
    exports: Option<String>,
    /// Where the dump and the files made from it are kept [default: target/datasets]
    #[arg(long, value_name = "DIR", default_value_os_t = usual_cache(), hide_default_value = true)]
    cache: PathBuf,
}

impl Args {
    /// The folder of prepared files, after whatever is left of downloading and extracting.
    pub(super) fn prepare(&self) -> Result<PathBuf> {
        // The entities are the last file to appear.
        let is_prepared = |date: &str| self.folder(date).join(Part::Entities.file_name()).exists();
        if let Some(date) = self.date.as_deref().filter(|date| is_prepared(date)) {
            return Ok(self.folder(date));
        }
        let (date, exports) = (self.date.clone(), self.exports.clone());
        let download = Download {
            language: Language::Korean,
            contact: self.contact.clone().unwrap_or_default(),
            date,
            exports,
        };
        let export = download.find()?;
        let out = self.folder(&export.date);
        if !is_prepared(&export.date) {
            let dumps = download.fetch(&export, &out, &Log)?;
            let extraction = Extraction { dumps, out: out.clone(), held_out: DEFAULT_HELD_OUT };
            eprintln!("{}", extraction.run(&Log)?);
        }
        Ok(out)
    }

    fn folder(&self, date: &str) -> PathBuf {
        self.cache.join(format!("kowiki-{date}"))
    }
}
