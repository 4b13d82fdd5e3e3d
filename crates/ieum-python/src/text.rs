//! The jobs on text.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use ieum::link::{
    self, Candidate, Document, Language, LinkedMention, Options, Sampling, Settings, TrainingFiles,
};
use ieum::names::{Finder, mark};
use ieum::{Device, Encoding, Progress};
use ieum_formats::link::Mention;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use rayon::prelude::*;

use crate::arrow::Source;
use crate::errors::bad_input;
use crate::running::run;

/// A job is heard from, and can be stopped, after so many texts.
const BATCH: usize = 1024;

type Spans = Vec<(usize, usize)>;

/// The fields of `ieum.Name`, and of `ieum.Mention`.
#[derive(IntoPyObject)]
pub(crate) struct Name(usize, usize, String, String, f64);
#[derive(IntoPyObject)]
pub(crate) struct Linked(
    usize,
    usize,
    String,
    String,
    f64,
    Option<String>,
    Option<String>,
    f64,
    f64,
    Option<String>,
    Option<String>,
    Option<String>,
    Vec<(String, String, f64)>,
);

/// The number that the command writes for a chance.
fn as_written(chance: f32) -> f64 {
    (f64::from(chance) * 1e4).round() / 1e4
}

fn language(tag: Option<&str>) -> PyResult<Option<Language>> {
    tag.map(str::parse).transpose().map_err(bad_input)
}

fn each<T: Sync, Answer: Send>(
    (task, progress): (&str, &dyn Progress),
    texts: &[T],
    answer: impl Fn(&T) -> ieum::Result<Answer> + Sync,
) -> ieum::Result<Vec<Answer>> {
    let mut answers = Vec::with_capacity(texts.len());
    for batch in texts.chunks(BATCH) {
        if !answers.is_empty() {
            progress.advance(task, answers.len(), texts.len());
        }
        answers.extend(batch.par_iter().map(&answer).collect::<ieum::Result<Vec<_>>>()?);
    }
    Ok(answers)
}

#[pyfunction]
pub(crate) fn names(
    texts: Vec<PyBackedStr>,
    language: Option<&str>,
    listener: &Bound<PyAny>,
) -> PyResult<Vec<Vec<Name>>> {
    static FINDER: LazyLock<Finder> = LazyLock::new(Finder::builtin);
    let language = self::language(language)?;
    run(listener, move |progress| {
        each(("Finding names", progress), &texts, |text| {
            let names = mark(&FINDER, Document::plain(&**text), language)?.mentions.into_iter();
            Ok(names
                .map(|it| {
                    Name(it.start, it.end, it.text, it.kind.into(), as_written(it.confidence))
                })
                .collect())
        })
    })
}

#[pyfunction]
pub(crate) fn train(
    entities: Source,
    out: PathBuf,
    corpus: Vec<PathBuf>,
    triples: Option<PathBuf>,
    language: Option<&str>,
    seed: u64,
    listener: &Bound<PyAny>,
) -> PyResult<()> {
    let (entities, language) = (entities.files(None)?, self::language(language)?);
    let (entity_frame, encoding) = (entities.options.frame, entities.encoding);
    let files = TrainingFiles {
        entities: entities.graph,
        entity_frame,
        corpus,
        dev: Vec::new(),
        triples,
        language,
        encoding,
    };
    let settings = Settings { seed, ..Settings::default() };
    run(listener, move |progress| {
        link::train(&files, settings, None, Sampling::default().size, Device::Cpu, &out, progress)
    })
}

#[pyclass(frozen, module = "ieum._native")]
pub(crate) struct Linker(Arc<link::Linker>);

#[pymethods]
impl Linker {
    #[new]
    fn new(
        path: PathBuf,
        threshold: Option<f32>,
        same_as: Option<PathBuf>,
        listener: &Bound<PyAny>,
    ) -> PyResult<Self> {
        run(listener, move |_| {
            let mut linker = link::Linker::open(&path, Device::Cpu)?;
            threshold.into_iter().for_each(|threshold| linker.set_threshold(threshold));
            same_as
                .map(|matches| linker.read_same_as(&matches, Encoding::default()))
                .transpose()?;
            Ok(Self(Arc::new(linker)))
        })
    }

    fn __len__(&self) -> usize {
        self.0.entity_count()
    }

    fn link(
        &self,
        texts: Vec<(PyBackedStr, Option<Spans>)>,
        top: Option<NonZeroUsize>,
        listener: &Bound<PyAny>,
    ) -> PyResult<Vec<Vec<Linked>>> {
        let linker = self.0.clone();
        run(listener, move |progress| {
            each(("Linking", progress), &texts, |(text, spans)| {
                let given = spans
                    .iter()
                    .flatten()
                    .map(|&(start, end)| Mention { span: start..end, ..Mention::default() });
                let document = Document { mentions: given.collect(), ..Document::plain(&**text) };
                let linked = linker.link(document, Options { spans: spans.is_some(), top })?;
                Ok(linked.mentions.into_iter().map(fields).collect())
            })
        })
    }
}

fn fields(it: LinkedMention) -> Linked {
    let candidate = |it: Candidate| (it.entity, it.title, as_written(it.confidence));
    let candidates = it.candidates.into_iter().flatten().map(candidate).collect();
    let [confidence, mention, nil] =
        [it.confidence, it.mention_probability, it.nil_probability].map(as_written);
    Linked(
        it.start,
        it.end,
        it.text,
        it.kind,
        confidence,
        it.entity,
        it.title,
        mention,
        nil,
        it.url,
        it.wikidata,
        it.same_as,
        candidates,
    )
}
