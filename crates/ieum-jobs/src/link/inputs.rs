//! From a user's files to what a linker learns from.

use std::path::{Path, PathBuf};

use ieum_eval::links::{Label, Mention};
use ieum_formats::link::{self, Document, DocumentFormat, Documents, EntityFile};
use ieum_formats::{Encoding, Frame, Input, ReadOptions};
use ieum_link::{Corpus, Example, Sampling, index_entities};
use ieum_store::kb::{Entity, KnowledgeBase, ShardBuilder};
use ieum_text::Language;

use crate::{Error, GraphFiles, Progress, Result, counted};

/// The files that a linker is trained on.
#[derive(Clone, Debug, Default)]
pub struct TrainingFiles {
    /// The entities, as a table of any format or as Wikidata's dump.
    pub entities: PathBuf,
    /// A table in memory to read in place of that file, whose path then only names it.
    pub entity_frame: Option<Frame>,
    /// Documents with their mentions marked. There need be none.
    pub corpus: Vec<PathBuf>,
    /// Documents to choose the epoch and the thresholds on. With none, some are held back.
    pub dev: Vec<PathBuf>,
    /// A graph over the entities' ids.
    pub triples: Option<PathBuf>,
    /// The language of the entities and of the text to be linked. With none, the entities show it.
    pub language: Option<Language>,
    /// The encoding of all of them.
    pub encoding: Encoding,
}

impl TrainingFiles {
    /// Every path that is read.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let documents = self.corpus.iter().chain(&self.dev);
        [&self.entities].into_iter().chain(&self.triples).chain(documents).map(PathBuf::as_path)
    }

    /// Reads them all, keeping only the counts and a sample of the corpus.
    pub fn load(&self, sampling: Sampling, progress: &dyn Progress) -> Result<Corpus> {
        // A misspelt name should not wait for the entities to be indexed.
        for path in self.paths().skip(usize::from(self.entity_frame.is_some())) {
            path.metadata().map_err(|cause| Error::unusable(path, cause.to_string()))?;
        }
        let kb = self.knowledge_base(progress)?;
        let stream = |paths| {
            let examples = <[PathBuf]>::iter(paths).flat_map(|path| {
                let (examples, error) = match read_examples(path, self.encoding, &kb) {
                    Ok(examples) => (Some(examples), None),
                    Err(error) => (None, Some(Err(error))),
                };
                examples.into_iter().flatten().chain(error)
            });
            examples.zip(0..).map(|(example, done)| {
                if done % 1024 == 0 {
                    progress.advance("Counting names", done, 0);
                }
                example
            })
        };
        let corpus =
            Corpus::read(kb.clone(), || stream(&self.corpus), stream(&self.dev), sampling)?;
        progress.advance("Counting names", 1, 1);
        if !self.corpus.is_empty() {
            let [documents, sample, dev] = corpus.sizes().map(|size| counted(size, "documents"));
            progress.note(&format!("Counted {documents}; training on {sample}, choosing on {dev}"));
        }
        Ok(corpus)
    }

    fn knowledge_base(&self, progress: &dyn Progress) -> Result<KnowledgeBase> {
        progress.advance("Indexing entities", 0, 0);
        let options = ReadOptions { frame: self.entity_frame.clone(), ..self.options() };
        let entities = read_entities(&self.entities, &options, |_| false, progress)?;
        let mut shard = ShardBuilder::new(entities);
        shard.language = self.language.map(|language| language.to_string());
        if let Some(path) = &self.triples {
            self.add_triples(path, &mut shard, progress)?;
        }
        let kb = KnowledgeBase::new([index_entities(shard)?])?;
        progress.advance("Indexing entities", 1, 1);
        let entities = counted(kb.entity_count() as usize, "entities");
        let language = kb.language().map(|tag| format!(" in {tag}")).unwrap_or_default();
        progress.note(&format!("{entities}{language}, {}", counted(kb.triples().len(), "triples")));
        Ok(kb)
    }

    fn options(&self) -> ReadOptions {
        in_language(self.language.map(|language| language.to_string()), self.encoding)
    }

    fn add_triples(
        &self,
        path: &Path,
        shard: &mut ShardBuilder,
        progress: &dyn Progress,
    ) -> Result<()> {
        let (graph, encoding, options) = (path.into(), self.encoding, self.options());
        let files = GraphFiles { graph, encoding, options, ..Default::default() };
        // A small wiki may have no infobox, and so no triple.
        let graph = files.read(progress)?.graph;
        let mut unknown = graph.triples().iter().filter(|&&[head, relation, tail]| {
            !shard.add_triple(graph.id(head), relation, graph.id(tail))
        });
        let Some(&[head, _, tail]) = unknown.next() else { return Ok(()) };
        let count = 1 + unknown.count();
        let example = format!("such as from \"{}\" to \"{}\"", graph.id(head), graph.id(tail));
        if count == graph.triples().len() {
            let problem = format!("every triple has an end that is no entity's id, {example}");
            return Err(Error::unusable(path, problem));
        }
        let (path, count) = (path.display(), counted(count, "triples"));
        progress.note(&format!("{path}: left out {count} with an unknown end, {example}"));
        Ok(())
    }
}

/// Of Wikidata's dump, a linker takes the items that have a label in its language: Korean, unless
/// another is named.
pub(super) fn in_language(tag: Option<String>, encoding: Encoding) -> ReadOptions {
    ReadOptions { languages: vec![tag.unwrap_or(Language::Korean.to_string())], ..encoding.into() }
}

pub(super) fn read_entities(
    path: &Path,
    options: &ReadOptions,
    is_taken: impl Fn(&str) -> bool,
    progress: &dyn Progress,
) -> Result<Vec<Entity>> {
    let EntityFile { entities, reading } = EntityFile::read(path, options, is_taken)?;
    progress.note(&reading.to_string());
    Ok(entities)
}

/// The documents of a file, labelled with the knowledge base's numbers.
pub fn read_examples<'a>(
    path: &Path,
    encoding: Encoding,
    kb: &'a KnowledgeBase,
) -> Result<impl Iterator<Item = Result<Example>> + use<'a>> {
    let mut input = Input::open(path, encoding)?;
    // Training holds many documents at once.
    input.limit_to_rows();
    let mut documents = Documents::marked(input, DocumentFormat::named_by(path))?;
    Ok(std::iter::from_fn(move || {
        let example = documents.next()?.and_then(|document| {
            example(document, kb).map_err(|problem| documents.input().error(problem))
        });
        Some(example.map_err(Error::from))
    }))
}

pub(crate) fn labelled_documents(path: &Path, encoding: Encoding) -> Result<Documents> {
    Ok(Documents::marked(Input::open(path, encoding)?, DocumentFormat::named_by(path))?)
}

/// The label of a mention whose `entity` is absent, null or an id.
pub(super) fn label<Id>(entity: Option<Option<Id>>) -> Label<Id> {
    entity.map_or(Label::Unlabelled, |id| id.map_or(Label::Nil, Label::Entity))
}

fn example(document: Document, kb: &KnowledgeBase) -> std::result::Result<Example, String> {
    let numbered = |mention: link::Mention| {
        let find = |id: String| {
            kb.find(&id).ok_or_else(|| {
                format!("unknown entity \"{id}\"; add it to the entities, or write null for NIL")
            })
        };
        let label = label(mention.entity.map(|id| id.map(find).transpose()).transpose()?);
        Ok(Mention { span: mention.span, label, kind: mention.kind, candidates: None })
    };
    let mut mentions: Vec<_> =
        document.mentions.into_iter().map(numbered).collect::<std::result::Result<_, String>>()?;
    mentions.sort_by_key(|mention| mention.span.start);
    Ok(Example { text: document.text, complete: document.complete, mentions })
}
