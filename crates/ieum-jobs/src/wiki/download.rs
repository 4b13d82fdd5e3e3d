//! A Wikipedia, from Wikimedia's monthly content export.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use ieum_text::Language;

use crate::http::{Client, sha256_of_file, status_of};
use crate::{Error, Progress, Result};

const WIKIMEDIA: &str = "https://dumps.wikimedia.org";
/// Where the exports are, beside the folders of the tables.
const EXPORTS: &str = "/other/mediawiki_content_current";

/// Which Wikipedia to download, and in whose name.
#[derive(Clone, Debug)]
pub struct Download {
    /// Its language.
    pub language: Language,
    /// An e-mail address or a web page, which Wikimedia requires of automated downloads.
    pub contact: String,
    /// The export, as YYYY-MM-DD. With none, it is the newest that is complete.
    pub date: Option<String>,
    /// The folder of a mirror that lists this wiki's exports by date.
    pub exports: Option<String>,
}

/// A complete export.
#[derive(Clone, Debug)]
pub struct Export {
    /// As YYYY-MM-DD.
    pub date: String,
    /// Each shard's SHA-256, by its name.
    shards: BTreeMap<String, String>,
}

impl Download {
    /// The export to take. One is complete once its checksums exist.
    pub fn find(&self) -> Result<Export> {
        let (client, exports) = (self.client(), self.exports());
        let dates = match &self.date {
            Some(date) => BTreeSet::from([date.clone()]),
            None => dates(&String::from_utf8_lossy(&client.get(&format!("{exports}/"))?)),
        };
        for date in dates.into_iter().rev() {
            let shards = match client.get(&self.address(&date, "SHA256SUMS")) {
                Err(error) if status_of(&error) == Some(404) => continue,
                listing => shards(&String::from_utf8_lossy(&listing?)),
            };
            if !shards.is_empty() {
                return Ok(Export { date, shards });
            }
        }
        Err(Error::unusable(exports.as_ref(), "has no such complete export"))
    }

    /// Brings whatever `folder` lacks of an export, and gives the files for an [`Extraction`](super::Extraction).
    pub fn fetch(
        &self,
        export: &Export,
        folder: &Path,
        progress: &dyn Progress,
    ) -> Result<Vec<PathBuf>> {
        let unwritable = |cause| Error::Write { path: folder.into(), cause };
        progress.note(&format!(
            "{} of {}, by its editors. Terms: CC BY-SA.",
            self.wiki(),
            export.date
        ));
        fs::create_dir_all(folder).map_err(unwritable)?;
        let (client, mut files) = (self.client(), Vec::new());
        // One at a time, since Wikimedia limits the connections of an address.
        for (name, checksum) in &export.shards {
            progress.advance("Downloading (files)", files.len(), export.shards.len());
            let (address, path) = (self.address(&export.date, name), folder.join(name));
            if sha256_of_file(&path).ok().as_ref() != Some(checksum) {
                client.append(&address, &path)?;
                let found = sha256_of_file(&path)?;
                if found != *checksum {
                    fs::remove_file(&path).map_err(unwritable)?;
                    let problem = format!(
                        "came with the SHA-256 {found}, not {checksum}; run again to fetch it anew"
                    );
                    return Err(Error::unusable(address.as_ref(), problem));
                }
            }
            files.push(path);
        }
        progress.advance("Downloading (files)", 1, 1);
        match self.page_props(&client, folder)? {
            Some(table) => files.push(table),
            None => {
                progress.note("the server has no page_props table, so entities get no Wikidata id")
            }
        }
        Ok(files)
    }

    /// The table of Wikidata ids. It changes under one name, so a part of it is never resumed.
    fn page_props(&self, client: &Client, folder: &Path) -> Result<Option<PathBuf>> {
        let (wiki, exports, path) = (self.wiki(), self.exports(), folder.join("page_props.sql.gz"));
        let Some(root) = exports.strip_suffix(&format!("{EXPORTS}/{wiki}")) else {
            return Ok(None);
        };
        if !path.exists() {
            let bytes = match client
                .get(&format!("{root}/{wiki}/latest/{wiki}-latest-page_props.sql.gz"))
            {
                Err(error) if status_of(&error) == Some(404) => return Ok(None),
                bytes => bytes?,
            };
            ieum_store::write_atomically(&path, |out| out.write_all(&bytes))
                .map_err(|cause| Error::Write { path: path.clone(), cause })?;
        }
        Ok(Some(path))
    }

    fn client(&self) -> Client {
        Client::new(Some(&self.contact))
    }

    fn wiki(&self) -> String {
        format!("{}wiki", self.language)
    }

    fn exports(&self) -> String {
        let usual = || format!("{WIKIMEDIA}{EXPORTS}/{}", self.wiki());
        self.exports.as_ref().map_or_else(usual, |mirror| mirror.trim_end_matches('/').into())
    }

    fn address(&self, date: &str, name: &str) -> String {
        format!("{}/{date}/xml/bzip2/{name}", self.exports())
    }
}

/// The folders named YYYY-MM-DD that a web server's listing links to.
fn dates(listing: &str) -> BTreeSet<String> {
    let is_date = |name: &&str| name.replace(|c: char| c.is_ascii_digit(), "0") == "0000-00-00";
    listing.split(['"', '/']).filter(is_date).map(String::from).collect()
}

/// The dump files of what `sha256sum` wrote, by their bare names.
fn shards(listing: &str) -> BTreeMap<String, String> {
    let shard = |line: &str| {
        let (checksum, path) = line.split_once(' ')?;
        let name =
            path.rsplit([' ', '*', '/', '\\', ':']).next().filter(|it| it.ends_with(".xml.bz2"))?;
        Some((name.to_owned(), checksum.to_owned()))
    };
    listing.lines().filter_map(shard).collect()
}
