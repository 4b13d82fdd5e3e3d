//! From a Wikipedia dump to the files that linking and alignment read.

mod download;

use std::fmt;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use ieum_wiki::{Dump, Extractor, PageProps, Wiki};
pub use ieum_wiki::{PageCounts, Part, Written};

pub use self::download::{Download, Export};
use crate::{Error, Progress, Result, check_outputs, counted, write_file};

/// The share of articles in each of dev and test, unless another is asked for.
pub const DEFAULT_HELD_OUT: f64 = 0.01;

/// Turns the dumps of one wiki into a file for each [`Part`].
#[derive(Clone, Debug)]
pub struct Extraction {
    /// MediaWiki XML, whole or in shards, and any `page_props.sql`, each compressed or not.
    pub dumps: Vec<PathBuf>,
    /// The folder for the files, which is made if need be.
    pub out: PathBuf,
    /// The share of articles for dev. As many again are for test.
    pub held_out: f64,
}

/// What an extraction read and wrote.
#[derive(Clone, Debug)]
pub struct Summary {
    /// The pages by kind.
    pub pages: PageCounts,
    /// The rows of each of [`Part::ALL`].
    pub written: Vec<(Part, Written)>,
}

impl Extraction {
    /// Replaces the folder's files once all the new ones are written.
    pub fn run(&self, progress: &dyn Progress) -> Result<Summary> {
        let inputs: Vec<&Path> = self.dumps.iter().map(PathBuf::as_path).collect();
        // A misspelt last shard should not be found an hour later.
        let size = |path: &&Path| {
            let missing = |cause: io::Error| Error::unusable(path, cause.to_string());
            Ok(fs::metadata(path).map_err(missing)?.len())
        };
        let (tables, dumps): (Vec<&Path>, _) =
            inputs.iter().partition(|path| ieum_formats::format_extension(path) == "sql");
        let sizes = dumps.iter().map(size).collect::<Result<Vec<_>>>()?;
        let mut props = PageProps::default();
        tables.iter().try_for_each(|table| props.read(table))?;

        fs::create_dir_all(&self.out)
            .map_err(|cause| Error::Write { path: self.out.clone(), cause })?;
        let outputs = Part::ALL.map(|part| self.path(part));
        check_outputs(&outputs.each_ref().map(PathBuf::as_path), &inputs)?;

        let mut extractor = Extractor::new(&self.out, props, self.held_out)?;
        let (mut done, total) = (0, megabytes(sizes.iter().sum()) + 1);
        for (path, size) in dumps.iter().zip(sizes) {
            let report = |bytes| progress.advance("Reading (MB)", megabytes(done + bytes), total);
            extractor.read(Dump::open(path)?, report)?;
            done += size;
        }
        let mut summary = Summary { pages: extractor.counts(), written: Vec::new() };
        if summary.pages.articles == 0 {
            let problem = "no articles; give a dump such as kowiki-latest-pages-articles.xml.bz2";
            return Err(Error::unusable(inputs.first().unwrap_or(&&*self.out), problem));
        }
        self.write(&mut extractor.finish(), &mut summary.written, progress)?;
        Ok(summary)
    }

    /// Where a part is written.
    pub fn path(&self, part: Part) -> PathBuf {
        self.out.join(part.file_name())
    }

    /// Writes the next part and, before that replaces its file, all later ones. So a full disk
    /// leaves the old files together.
    fn write(
        &self,
        wiki: &mut Wiki,
        written: &mut Vec<(Part, Written)>,
        progress: &dyn Progress,
    ) -> Result<()> {
        progress.advance("Writing", written.len(), Part::ALL.len());
        let Some(&part) = Part::ALL.get(written.len()) else { return Ok(()) };
        let mut later = Ok(());
        let outcome = write_file(&self.path(part), |out| {
            written.push((part, wiki.write(part, out)?));
            out.flush()?;
            later = self.write(wiki, written, progress);
            later.as_ref().copied().map_err(|_| io::ErrorKind::Other.into())
        });
        later.and(outcome)
    }
}

fn megabytes(bytes: u64) -> usize {
    (bytes / 1_000_000) as usize
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let PageCounts {
            pages,
            articles,
            redirects,
            disambiguations,
            repeated,
            dropped_paragraphs,
        } = self.pages;
        let kinds = [
            (articles, "articles"),
            (redirects, "redirects"),
            (disambiguations, "disambiguation pages"),
        ];
        write!(
            out,
            "{}: {}",
            counted(pages, "pages"),
            kinds.map(|(count, kind)| counted(count, kind)).join(", ")
        )?;
        for (count, noun, reason) in [
            (repeated, "pages", "a title that came before"),
            (dropped_paragraphs, "paragraphs", "broken markup"),
        ] {
            if count > 0 {
                write!(out, "\nLeft out for {reason}: {}", counted(count, noun))?;
            }
        }
        for &(part, Written { rows, links, red_links }) in &self.written {
            let contents = match part {
                Part::Entities => counted(rows, "entities"),
                Part::Triples => counted(rows, "triples"),
                _ => format!(
                    "{}, {} ({})",
                    counted(rows, "documents"),
                    counted(links, "links"),
                    counted(red_links, "red links")
                ),
            };
            write!(out, "\n{}: {contents}", part.file_name())?;
        }
        Ok(())
    }
}
