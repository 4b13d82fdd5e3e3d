//! `cargo xtask names`: the name finder's accuracy, calibration and speed.

pub(crate) mod scores;
mod speed;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use ieum_names::{Finder, Language, Tagger};
use rayon::prelude::*;

use self::scores::{KINDS, Scores};
use crate::datasets::Sources;
use crate::datasets::names::Marked;

const SETS: [&str; 5] =
    ["names-klue", "names-kmou", "names-ko-written", "names-zh-uner", "names-zh-weibo"];
/// The confidence from which a name counts as sure.
const SURE: f32 = 0.9;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Measure on the dev parts, to choose between models
    #[arg(long)]
    dev: bool,
    /// Use the taggers that `cargo xtask builtin --out DIR` wrote
    #[arg(long, value_name = "DIR")]
    taggers: Option<PathBuf>,
    /// Use what `ieum finder train` wrote
    #[arg(long, value_name = "FILE")]
    finder: Option<PathBuf>,
    /// A Python that has benches/peers/names/requirements.txt, to run Kiwi too
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    #[command(flatten)]
    sources: Sources,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut finder = Finder::builtin();
    for language in Language::ALL {
        let path = args.taggers.as_ref().map(|it| it.join(format!("{language}.safetensors")));
        if let Some(path) = path.filter(|path| path.exists()) {
            let tagger = Tagger::from_bytes(fs::read(&path)?);
            finder = finder.with(language, tagger.with_context(|| path.display().to_string())?);
        }
    }
    if let Some(path) = &args.finder {
        finder = finder.with_encoder(ieum::names::open_finder(path, ieum::Device::Cpu)?);
    }
    let part = if args.dev { "dev" } else { "test" };
    println!(
        "| Set | Precision | Recall | F1 | F1, spans alone | Calibration error | Right at {SURE} or more |\n\
         |---|--:|--:|--:|--:|--:|--:|"
    );
    for set in SETS {
        let mut scores = Scores::default();
        let texts = args.sources.marked(set, part)?;
        let found = Vec::from_par_iter(texts.par_iter().map(|it| finder.find(&it.text, None)));
        for (marked, found) in texts.iter().zip(found) {
            let found = found?.into_iter().map(|it| ((it.span, it.kind), it.confidence));
            scores.add(&judged(marked), found);
        }
        let Scores { typed, spans, answers } = &scores;
        let sure: Vec<_> = answers.iter().filter(|it| it.0 >= SURE).collect();
        let right = sure.iter().filter(|it| it.1).count() as f64 / sure.len().max(1) as f64;
        let figures =
            [typed.precision(), typed.recall(), typed.f1(), spans.f1(), scores.calibration_error()];
        let figures = figures.map(|figure| format!("{figure:.3}")).join(" | ");
        println!("| `{set}` | {figures} | {right:.3} of {} |", sure.len());
    }
    if args.finder.is_some() {
        return Ok(());
    }
    speed::compare(&finder, &args.sources.marked(SETS[0], part)?, args.python.as_deref())
}

/// The names that a finder should find. To find one of another type is an error like any other.
fn judged(marked: &Marked) -> Vec<(std::ops::Range<usize>, &str)> {
    let names = marked.mentions.iter().map(|it| (it.span.clone(), &*it.kind));
    names.filter(|name| KINDS.contains(&name.1)).collect()
}
