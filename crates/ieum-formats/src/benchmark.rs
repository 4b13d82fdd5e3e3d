//! Benchmark folders in the layouts of DBP15K and OpenEA.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ieum_store::{Graph, GraphBuilder, local_name};
use sha2::{Digest, Sha256};

use crate::lists::for_each_label;
use crate::rdf::Literals;
use crate::source::TableSource;
use crate::{Encoding, Error, IdPair, Input, ReadOptions, Result, read_pair_table, read_triples};

/// Two graphs and the links between them, split into seeds and test links.
#[derive(Clone, Debug)]
pub struct Benchmark {
    /// The left graph and the right graph.
    pub graphs: [Graph; 2],
    /// The links to learn from.
    pub seeds: Vec<IdPair>,
    /// The links to report on.
    pub test: Vec<IdPair>,
}

/// Reads a folder with `triples_1` (DBP15K) or `rel_triples_1` (OpenEA).
///
/// Where the folder gives no split, the links are put in order of the SHA-256 of the left entity's
/// name, and the first three tenths are the seeds.
pub fn read_benchmark(path: &Path, encoding: Encoding) -> Result<Benchmark> {
    let folder = Folder { path, encoding };
    let mut builders = [GraphBuilder::default(), GraphBuilder::default()];
    let mut left_names = HashMap::new();
    let (seeds, mut test) = if folder.find("triples_1").is_some() {
        for (side, graph) in (1..).zip(&mut builders) {
            read_triples(folder.open(&format!("triples_{side}"))?, graph)?;
            let Some(names) = folder.open_if_there(&format!("ent_ids_{side}"))? else { continue };
            for_each_label(TableSource::Delimited(names), &ReadOptions::default(), |id, name| {
                graph.add_label(
                    id,
                    &if name.contains("://") { local_name(name) } else { name.into() },
                );
                if side == 1 {
                    left_names.insert(id.to_owned(), name.to_owned());
                }
                Ok(())
            })?;
        }
        let seeds = folder.open_if_there("sup_ent_ids")?.map(read_pair_table).transpose()?;
        (seeds, folder.links("ref_ent_ids")?)
    } else if folder.find("rel_triples_1").is_some() {
        for (side, graph) in (1..).zip(&mut builders) {
            read_triples(folder.open(&format!("rel_triples_{side}"))?, graph)?;
            if let Some(attributes) = folder.open_if_there(&format!("attr_triples_{side}"))? {
                read_attributes(attributes, graph)?;
            }
        }
        let fold = |part| folder.links(&format!("721_5fold/1/{part}_links"));
        match folder.find("721_5fold/1/test_links") {
            Some(_) => (Some([fold("train")?, fold("valid")?].concat()), fold("test")?),
            None => (None, folder.links("ent_links")?),
        }
    } else {
        let problem = "no benchmark: expected triples_1 (DBP15K) or rel_triples_1 (OpenEA)".into();
        return Err(Error::File { file: path.display().to_string(), problem });
    };
    let seeds = seeds.unwrap_or_else(|| {
        let digest =
            |id: &String| <[u8; 32]>::from(Sha256::digest(left_names.get(id).unwrap_or(id)));
        test.sort_by_cached_key(|link| digest(&link.left));
        test.drain(..test.len() * 3 / 10).collect()
    });
    let [left, right] = builders.map(GraphBuilder::build);
    Ok(Benchmark { graphs: [left?, right?], seeds, test })
}

struct Folder<'a> {
    path: &'a Path,
    encoding: Encoding,
}

impl Folder<'_> {
    fn find(&self, name: &str) -> Option<PathBuf> {
        let endings = ["", ".gz", ".bz2", ".xz", ".zst"];
        endings.iter().map(|end| self.path.join(format!("{name}{end}"))).find(|path| path.exists())
    }

    fn open(&self, name: &str) -> Result<Input> {
        Input::open(&self.find(name).unwrap_or_else(|| self.path.join(name)), self.encoding)
    }

    fn open_if_there(&self, name: &str) -> Result<Option<Input>> {
        self.find(name).map(|path| Input::open(&path, self.encoding)).transpose()
    }

    fn links(&self, name: &str) -> Result<Vec<IdPair>> {
        read_pair_table(self.open(name)?)
    }
}

/// OpenEA's values are bare text, tabs and all, or literals such as `"1.5"^^<type>` and `"x"@en`.
fn read_attributes(mut input: Input, graph: &mut GraphBuilder) -> Result<()> {
    let mut literals = Literals::default();
    while let Some(line) = input.next_line()? {
        match line.splitn(3, '\t').collect::<Vec<_>>()[..] {
            [id, key, value] => {
                let quoted = value.strip_prefix('"').and_then(|rest| rest.rsplit_once('"'));
                let literal =
                    quoted.filter(|(_, end)| end.is_empty() || end.starts_with(['^', '@']));
                let (text, end) = literal.unwrap_or((value, ""));
                let language =
                    end.strip_prefix('@').unwrap_or_default().trim_end_matches([' ', '.']);
                if literals.is_label(key) {
                    graph.add_label_in(id, text, language);
                } else {
                    graph.add_attribute(id, key, text);
                }
            }
            [id, _] => graph.add_entity(id),
            _ if line.trim().is_empty() => {}
            _ => return Err(input.error("expected an entity, an attribute and a value")),
        }
    }
    Ok(())
}
