//! Public data sets: fetched, verified and built into folders that `ieum` reads.

mod dbpedia;
mod held_out;
mod klue;
mod layout;
mod lexicons;
mod linking;
mod manifest;
pub(crate) mod names;
mod series;
mod tables;
#[cfg(test)]
mod tests;
mod text;
pub(crate) mod thinning;
mod titles;
mod wikidata;
mod written;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ieum_formats::{Encoding, read_benchmark};
pub(crate) use ieum_jobs::http::sha256_of_file;
use ieum_jobs::http::{Client, hexadecimal};
use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

pub(crate) use self::manifest::Checksums;
use self::manifest::{Manifest, Recipe};

/// The contents of files, by path.
type Files = BTreeMap<String, Vec<u8>>;

/// Where data sets come from, and where they are kept.
#[derive(clap::Args, Clone, Debug)]
pub(crate) struct Sources {
    /// Read upstream files from DIR/OWNER/REPO/COMMIT/PATH instead of downloading them
    #[arg(long, value_name = "DIR")]
    pub(crate) mirror: Option<PathBuf>,
    /// Where downloads and built data sets are kept
    #[arg(long, value_name = "DIR", default_value_os_t = usual_cache(), hide_default_value = true)]
    pub(crate) cache: PathBuf,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The data sets to build; with none, they are listed
    names: Vec<String>,
    #[command(flatten)]
    sources: Sources,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    if args.names.is_empty() {
        for name in manifest::names()? {
            println!("{name:20}{}", Manifest::named(&name)?.description);
        }
    }
    for name in &args.names {
        println!("{}", args.sources.folder(name)?.display());
    }
    Ok(())
}

impl Sources {
    /// The folder of the data set called `name`, with every file in it verified.
    pub(crate) fn folder(&self, name: &str) -> Result<PathBuf> {
        self.build(name, &Manifest::named(name)?)
    }

    fn build(&self, name: &str, manifest: &Manifest) -> Result<PathBuf> {
        let (folder, expected) = (self.cache.join(name), manifest.checksums());
        if expected
            .iter()
            .all(|(path, checksum)| read_if_whole(&folder.join(path), checksum).is_some())
        {
            return Ok(folder);
        }
        let mut upstream = Files::new();
        for source in &manifest.sources {
            let in_series: usize = source.series.values().map(|it| it.names().len()).sum();
            let count = source.files.len() + in_series;
            eprintln!("{name}: {count} files. Credit: {}. Terms: {}.", source.credit, source.terms);
            let fetch = |(path, checksum): (&String, &String)| {
                Ok((
                    path.clone(),
                    self.fetch(&format!("{}{path}", source.address), Some(checksum))?,
                ))
            };
            upstream.extend(source.files.par_iter().map(fetch).collect::<Result<Vec<_>>>()?);
            for (key, series) in &source.series {
                let files = series.fetch(self, &source.address)?.into_iter();
                upstream.extend(files.map(|(name, bytes)| (format!("{key}/{name}"), bytes)));
            }
        }
        let built = match &manifest.recipe {
            Recipe::Copy => upstream,
            Recipe::WikidataZhKo => wikidata::build(&upstream)?,
            Recipe::DbpediaZhKo => dbpedia::build(&upstream)?,
            Recipe::Titles(part) => titles::build(&upstream, *part)?,
            Recipe::Tables(tables) => tables.build(&upstream)?,
            Recipe::Clusters(table) => table.build(&upstream)?,
            Recipe::Klue(extra) => extra.build(&upstream, self)?,
            Recipe::Lexicons => lexicons::build(&upstream)?,
            Recipe::Linking => linking::build(&upstream, self)?,
            Recipe::Names(corpus) => corpus.build(&upstream)?,
            Recipe::Text(selection) => selection.build(&upstream, self)?,
            Recipe::Written(sentences) => sentences.build(self)?,
            Recipe::Thinned { of, percent } => {
                let whole = read_benchmark(&self.folder(of)?, Encoding::default())?;
                thinning::renumber(&thinning::thin(&whole, *percent, thinning::PUBLISHED)?)
            }
        };
        for (path, checksum) in &expected {
            let bytes =
                built.get(path).with_context(|| format!("the recipe of {name} makes no {path}"))?;
            verify(&format!("{name}/{path}"), bytes, checksum)?;
            save(&folder.join(path), bytes)?;
        }
        Ok(folder)
    }

    /// A file of a series has no checksum of its own, and is kept under that of its address.
    fn fetch(&self, address: &str, checksum: Option<&str>) -> Result<Vec<u8>> {
        let check =
            |what: &str, bytes: &[u8]| checksum.map_or(Ok(()), |it| verify(what, bytes, it));
        if let Some(mirror) = &self.mirror {
            let path = address.splitn(4, '/').last().unwrap_or_default();
            let path = mirror.join(&*percent_decode_str(path).decode_utf8()?);
            let bytes =
                fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            check(&path.display().to_string(), &bytes)?;
            return Ok(bytes);
        }
        let name = checksum.map_or_else(|| sha256(address.as_bytes()), str::to_owned);
        let kept = self.cache.join("downloads").join(name);
        if let Some(bytes) = fs::read(&kept).ok().filter(|bytes| check(address, bytes).is_ok()) {
            return Ok(bytes);
        }
        let bytes = Client::new(None)
            .get(address)
            .context("a download failed (--mirror reads local copies)")?;
        check(address, &bytes)?;
        save(&kept, &bytes)?;
        Ok(bytes)
    }
}

pub(crate) fn usual_cache() -> PathBuf {
    crate::workspace().join("target/datasets")
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    hexadecimal(&Sha256::digest(bytes))
}

fn digest(text: &str) -> [u8; 32] {
    Sha256::digest(text).into()
}

/// A number that looks random, and that any language can draw again from `text`.
fn lot(text: &str) -> u32 {
    let [a, b, c, d, ..] = digest(text);
    u32::from_be_bytes([a, b, c, d])
}

fn verify(what: &str, bytes: &[u8], checksum: &str) -> Result<()> {
    let found = sha256(bytes);
    ensure!(found == checksum, "{what} has the SHA-256 {found}, but its manifest pins {checksum}");
    Ok(())
}

fn read_if_whole(path: &Path, checksum: &str) -> Option<Vec<u8>> {
    fs::read(path).ok().filter(|bytes| sha256(bytes) == checksum)
}

/// Writes a file whole or not at all, making its folder if need be.
pub(crate) fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| ieum_store::write_atomically(path, |out| out.write_all(bytes)))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Each line of the files whose paths `pick` accepts, with its file's path, in order of path.
fn lines(files: &Files, pick: impl Fn(&str) -> bool) -> Result<Vec<(&str, &str)>> {
    let mut all = Vec::new();
    for (path, bytes) in files.iter().filter(|(path, _)| pick(path)) {
        let text = str::from_utf8(bytes).with_context(|| format!("{path} is not UTF-8"))?;
        all.extend(text.lines().map(|line| (path.as_str(), line)));
    }
    Ok(all)
}

/// The lines of exactly `N` tab-separated cells.
fn rows<const N: usize>(files: &Files, pick: impl Fn(&str) -> bool) -> Result<Vec<[&str; N]>> {
    let lines = lines(files, pick)?.into_iter();
    Ok(lines.filter_map(|(_, line)| line.split('\t').collect::<Vec<_>>().try_into().ok()).collect())
}

/// The terms of each source of a data set.
#[cfg(test)]
pub(crate) fn terms(name: &str) -> Vec<String> {
    Manifest::named(name).unwrap().sources.into_iter().map(|source| source.terms).collect()
}
