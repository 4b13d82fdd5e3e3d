//! The linker's built-in table of common terms, and its scorer.

use std::path::Path;

use anyhow::Result;
use ieum::link::{
    Corpus, Example, Language, Sampling, Settings, TrainingFiles, read_examples, report,
};
use ieum::{Device, Encoding, Progress};
use ieum_link::{Training, builtin};
use ieum_store::kb::KnowledgeBase;

use super::impostors;

pub(super) const DATA: &str = "linking-ko";
/// Of Wikipedia's descriptions, a common term is in at least this many.
const FEWEST_DESCRIPTIONS: usize = 16;
/// Chinese has only a few thousand sentences to count in, which are joined by this many to be as
/// long as descriptions.
const SENTENCES_IN_A_TEXT: usize = 3;
const FEWEST_CHINESE_TEXTS: usize = 3;
/// Wikipedia's contexts outnumber the news, so only one in this many is taken.
const NAMESAKES_STRIDE: usize = 3;
const EPOCHS: usize = 20;

fn knowledge_base(data: &Path, progress: &dyn Progress) -> Result<KnowledgeBase> {
    let files = TrainingFiles { entities: data.join("entities.jsonl"), ..TrainingFiles::default() };
    Ok(files.load(Sampling::default(), progress)?.knowledge_base().clone())
}

pub(super) fn common_terms(sources: &crate::datasets::Sources) -> Result<Vec<u8>> {
    let kb = knowledge_base(&sources.folder(DATA)?, &())?;
    let mut chinese = Vec::new();
    for name in ["names-zh-uner", "names-zh-weibo"] {
        chinese.extend(sources.marked(name, "train")?.into_iter().map(|sentence| sentence.text));
    }
    let korean =
        Vec::from_iter((0..kb.entity_count()).map(|entity| kb.entity(entity).description.into()));
    let chinese = Vec::from_iter(chinese.chunks(SENTENCES_IN_A_TEXT).map(|texts| texts.join("\n")));
    Ok([
        builtin::common_terms(&korean, Language::Korean, FEWEST_DESCRIPTIONS),
        builtin::common_terms(&chinese, Language::Chinese, FEWEST_CHINESE_TEXTS),
    ]
    .concat())
}

pub(super) fn scorer(data: &Path, progress: &dyn Progress) -> Result<Vec<u8>> {
    let kb = &knowledge_base(data, progress)?;
    let read = |file: &str| -> Result<Vec<Example>> {
        let examples = read_examples(&data.join(file), Encoding::default(), kb)?;
        Ok(examples.collect::<ieum::Result<_>>()?)
    };
    let mut examples = read("news/train.jsonl")?;
    let impostors = impostors::of(&examples, kb);
    examples.extend(impostors);
    examples.extend(read("hard/train.jsonl")?);
    examples.extend(read("namesakes/train.jsonl")?.into_iter().step_by(NAMESAKES_STRIDE));
    // The dev file is only reported on.
    let corpus = &Corpus::new(kb.clone(), &examples, &read("news/dev.jsonl")?)?;
    let settings = Settings { epochs: EPOCHS, ..Settings::default() };
    let training = Training { corpus, settings, device: &Device::Cpu.open()?, checkpoints: None };
    Ok(builtin::train_scorer(&training, |event| report(event, progress))?)
}
