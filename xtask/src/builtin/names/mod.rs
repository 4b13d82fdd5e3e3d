//! Trains a name finder. A teacher learns from the marked sentences and tags unlabelled text. A
//! student learns from both, with parts of its input hidden (Xie et al. 2020).

mod characters;
mod clusters;
mod lexicon;
mod recipe;
mod swaps;
mod taught;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use ieum::Device;
use ieum_names::train::{
    Lesson, Mark, Network, Probabilities, Schedule, Sentence, USUAL_THRESHOLD, Vocabulary,
    tag_count,
};
use ieum_names::{Calibration, Language, Tagger};
use rand::RngExt;
use rand_pcg::Pcg64;
use rayon::prelude::*;

use self::lexicon::Lexicon;
use self::recipe::{Recipe, Teacher, Text};
use self::swaps::{Names, Swaps};
use self::taught::Taught;
use crate::datasets::{Sources, save};
use crate::names::scores::{KINDS, Scores};

const TAGS: usize = tag_count(KINDS.len());

#[derive(clap::Args)]
#[command(next_help_heading = "Name finders")]
pub(super) struct Options {
    /// Where they are trained: cpu or cuda
    #[arg(long, default_value_t)]
    pub(super) device: Device,
    /// Sizes and schedules, instead of those in xtask/src/builtin/names/recipes.toml
    #[arg(long, value_name = "FILE")]
    recipes: Option<PathBuf>,
    /// Keep each stage's networks here, and go on from a teacher that is here already
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

pub(super) fn train(
    language: Language,
    options: &Options,
    sources: &Sources,
    out: &Path,
) -> Result<()> {
    let started = Instant::now();
    let recipe = Recipe::read(options.recipes.as_deref(), language)?;
    let (mut text, mut to_tag) = (Vec::new(), Vec::new());
    for Text { set, every } in &recipe.texts {
        let lines = fs::read_to_string(sources.folder(set)?.join("text.txt"))?;
        let split = lines.par_lines().map(|line| Sentence::split(line, &[]));
        let (split, first) = (split.collect::<Result<Vec<_>, _>>()?, text.len());
        text.extend(split.into_iter().flatten().map(|sentence| sentence.chars));
        to_tag.extend((first..text.len()).step_by(every.get()));
    }
    ensure!(recipe.teacher.is_none() || !text.is_empty(), "a teacher needs a text");
    let training = Training {
        clusters: recipe.clustering.of(&text)?,
        text,
        lexicon: Lexicon::read(sources, language)?,
        marked: sentences(sources, &recipe.marked, "train")?,
        dev: sentences(sources, &recipe.marked, "dev")?,
        device: options.device.open()?,
        keep: options.keep.as_deref(),
        recipe,
        language,
        started,
    };
    let mut taught = Taught::default();
    if let Some(recipe) = &training.recipe.teacher {
        let teacher = training.kept("teacher", || training.teacher(recipe))?;
        taught = Taught::new(&teacher, to_tag.iter().map(|&at| &training.text[at]))?;
    }
    save(&out.join(format!("{language}.safetensors")), training.student(&taught)?.bytes())
}

fn sentences(sources: &Sources, sets: &[String], part: &str) -> Result<Vec<Sentence>> {
    let mut sentences = Vec::new();
    for set in sets {
        for marked in sources.marked(set, part)? {
            let marks = marked.mentions.into_iter().filter_map(|mention| {
                let kind = KINDS.iter().position(|&kind| kind == mention.kind)?;
                Some(Mark { span: mention.span, kind })
            });
            sentences.extend(Sentence::split(&marked.text, &marks.collect::<Vec<_>>())?);
        }
    }
    Ok(sentences)
}

fn any<'a, T>(items: &'a [T], rng: &mut Pcg64) -> &'a T {
    &items[rng.random_range(0..items.len())]
}

struct Training<'a> {
    language: Language,
    recipe: Recipe,
    text: Vec<Vec<char>>,
    lexicon: Lexicon,
    clusters: Vec<(Vec<char>, u8)>,
    marked: Vec<Sentence>,
    dev: Vec<Sentence>,
    device: candle_core::Device,
    keep: Option<&'a Path>,
    started: Instant,
}

impl Training<'_> {
    fn marked(&self) -> impl Iterator<Item = (&[char], &[Mark])> + Clone {
        self.marked.iter().map(|sentence| (&sentence.chars[..], &sentence.marks[..]))
    }

    fn stand_ins(&self) -> Names<'_> {
        let words =
            |kinds: &Vec<String>| kinds.iter().flat_map(|it| self.lexicon.words(it)).collect();
        self.recipe.stand_ins.each_ref().map(words)
    }

    fn vocabulary(&self) -> Vocabulary {
        let text = self.text.iter().step_by(8).map(Vec::as_slice);
        let known = text.chain(self.marked().map(|it| it.0)).chain(self.stand_ins().concat());
        // The lexicon's classes count up from the first, and these down from the last.
        let clusters = self.clusters.iter().map(|(word, class)| (&word[..], u8::MAX - class));
        Vocabulary::of_characters(known.flatten().copied(), self.recipe.alphabet)
            .with_lexicon(self.lexicon.classes(self.recipe.classes).chain(clusters))
    }

    fn pretrained(&self, recipe: &Teacher) -> Result<Network> {
        let vocabulary = self.vocabulary();
        let classes = vocabulary.character_count();
        let mut network = Network::new(recipe.shape.clone(), vocabulary, classes, &self.device)?;
        if let Some(schedule) = &recipe.pretraining {
            let draw = |rng: &mut Pcg64| Lesson::Cloze(any(&self.text, rng).clone());
            self.fit("pre-training", &mut network, schedule, draw)?;
        }
        Ok(network)
    }

    /// The best of the recipe's ways to teach the pre-trained network names, or their mean.
    fn teacher(&self, recipe: &Teacher) -> Result<Network> {
        let pretrained = self.kept("pretrained", || self.pretrained(recipe))?;
        let swaps = Swaps::new(self.marked(), self.stand_ins());
        let dev: Vec<_> = self.dev.iter().map(|sentence| &sentence.chars[..]).collect();
        let judged = |stage: &str, network: Network| {
            anyhow::Ok((
                self.judge(stage, taught::predict(&network, &dev, probabilities)?),
                network,
            ))
        };
        let mut candidates = Vec::new();
        for (tuning, number) in recipe.tunings.iter().zip(1..) {
            let (stage, mut network) =
                (format!("teacher {number}"), pretrained.with_classes(0, TAGS)?);
            self.fit(&stage, &mut network, &tuning.schedule, |rng| {
                swaps.lesson(any(&self.marked, rng), tuning.swaps, rng)
            })?;
            candidates.push(judged(&stage, network)?);
        }
        if candidates.len() > 1 {
            let mean = Network::mean(&candidates.iter().map(|it| &it.1).collect::<Vec<_>>())?;
            candidates.push(judged("the teachers' mean", mean)?);
        }
        best(candidates)
    }

    /// The best of the recipe's small networks.
    fn student(&self, taught: &Taught) -> Result<Tagger> {
        // Marked sentences are few beside the taught ones, and the only ones of their style.
        let weighted = taught.names().chain((0..taught::SAMPLING).flat_map(|_| self.marked()));
        let swaps = Swaps::new(weighted.clone(), self.stand_ins());
        let grams = taught::grams(weighted, self.recipe.name_weight);
        let vocabulary = self.vocabulary().with_grams(grams, self.recipe.grams);

        let (kinds, mut candidates) = (KINDS.map(String::from), Vec::new());
        for (student, number) in self.recipe.students.iter().zip(1..) {
            ensure!(
                student.taught == 0.0 || self.recipe.teacher.is_some(),
                "student {number} has no teacher"
            );
            let stage = format!("student {number}");
            let mut network =
                Network::new(student.shape.clone(), vocabulary.clone(), TAGS, &self.device)?;
            if let Some(characters) = &student.characters {
                network = characters.start(&network, student.shape.width)?;
            }
            self.fit(&stage, &mut network, &student.schedule, |rng| {
                if rng.random_bool(student.taught) {
                    taught.lesson(rng)
                } else {
                    swaps.lesson(any(&self.marked, rng), student.swaps, rng)
                }
            })?;
            let plain = Tagger::new(&network, &kinds, Calibration::default())?;
            let scores = self.judge(&stage, self.dev.iter().map(|it| plain.read(&it.chars)));
            let tagger = Tagger::new(&network, &kinds, Calibration::fitted(&scores.answers))?;
            self.path(&format!("student-{number}"))
                .map_or(Ok(()), |it| save(&it, tagger.bytes()))?;
            candidates.push((scores, tagger));
        }
        best(candidates)
    }

    fn fit(
        &self,
        stage: &str,
        network: &mut Network,
        schedule: &Schedule,
        draw: impl Fn(&mut Pcg64) -> Lesson + Sync,
    ) -> Result<()> {
        self.say(&format!("{stage}: {} steps", schedule.steps));
        let report = |step, loss| self.say(&format!("{stage}: step {step}, loss {loss:.4}"));
        Ok(network.fit(schedule, draw, report)?)
    }

    /// Scores the probabilities of each dev sentence.
    fn judge(&self, stage: &str, tagged: impl IntoIterator<Item = Probabilities>) -> Scores {
        let (mut scores, pair) = (Scores::default(), |mark: &Mark| (mark.span.clone(), mark.kind));
        for (sentence, probabilities) in self.dev.iter().zip(tagged) {
            let found = probabilities.names(&sentence.chars, USUAL_THRESHOLD);
            let gold: Vec<_> = sentence.marks.iter().map(pair).collect();
            scores.add(&gold, found.iter().map(|(mark, chance)| (pair(mark), *chance)));
        }
        self.say(&format!("{stage}: on dev, {scores}"));
        scores
    }

    fn kept(&self, name: &str, train: impl FnOnce() -> Result<Network>) -> Result<Network> {
        let Some(path) = self.path(name) else { return train() };
        if path.exists() {
            self.say(&format!("going on from {}", path.display()));
            return Ok(Network::from_bytes(&fs::read(&path)?, &self.device)?);
        }
        let network = train()?;
        save(&path, &network.to_bytes()?)?;
        Ok(network)
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        Some(self.keep?.join(format!("{}-{name}.safetensors", self.language)))
    }

    fn say(&self, line: &str) {
        println!("{} {:5.0} s  {line}", self.language, self.started.elapsed().as_secs_f64());
    }
}

fn probabilities(_: &[char], values: &[f32]) -> Probabilities {
    Probabilities::new(values.to_vec(), KINDS.len())
}

fn best<T>(candidates: Vec<(Scores, T)>) -> Result<T> {
    let best = candidates.into_iter().max_by(|a, b| a.0.typed.f1().total_cmp(&b.0.typed.f1()));
    Ok(best.context("the recipe lists no tuning or no student")?.1)
}
