//! Where the mentions are: the finder's names, united with the dictionary's spots.
//!
//! Each sentence is judged alone, so no repeating or padding of a text can take a mention away.

use std::cell::OnceCell;
use std::ops::Range;

use ieum_graph::sigmoid;
use ieum_names::{Calibration, Finder, Reading};
use ieum_text::korean::{Normalised, Tail};
use ieum_text::{Kind, Script};

use super::{Linker, in_parallel, selection};
use crate::Result;
use crate::evidence::{Mark, Profile, is_quoted};
use crate::names::{Dictionary, Kinds, Mask, Name, Spot, key, spot, spot_anywhere};
use crate::text::{Sentence, Term, background, distinct_terms, sentences, terms};

/// What a title of the right kind makes of the finder's chance, as dev sentences bear out.
const KNOWN_NAME: Calibration = Calibration { slope: 1.25, intercept: 1.15 };
/// A chosen list's title says more.
const LISTED_NAME: f32 = 1.75;
/// The commonness of a word in one description of ten thousand, and how sure the finder must be to
/// call such a word a name against an encyclopaedia.
pub(super) const COMMON: f32 = 4.0;
const SURE: f32 = 0.9;
/// How many of a name's entities are looked at.
const MOST_BEARERS: usize = 4;

/// A span that may be a mention.
pub(super) struct Found {
    pub(super) mark: Mark,
    pub(super) probability: f32,
}

/// A spot of the dictionary, in its sentence.
pub(super) struct Sighting<'a> {
    text: &'a [char],
    spot: &'a Spot,
    pub(super) key: &'a [char],
    dictionary: &'a Dictionary,
    /// Most spots are turned down before either of these is needed.
    name: OnceCell<Name>,
    terms_around: OnceCell<[Vec<Term>; 2]>,
}

impl Sighting<'_> {
    pub(super) fn name(&self) -> &Name {
        self.name.get_or_init(|| self.dictionary.look_up(self.key.to_vec(), &Mask::default()))
    }

    /// The weights of the terms that an entity's text shares with the rest of the sentence.
    pub(super) fn support(&self, profile: &Profile) -> f32 {
        const REACH: usize = 100;
        let around = self.terms_around.get_or_init(|| {
            let (text, Range { start, end }) = (self.text, self.spot.range.clone());
            [&text[start.saturating_sub(REACH)..start], &text[end..text.len().min(end + REACH)]]
                .map(|side| distinct_terms(side, self.dictionary.grammar))
        });
        let shared = profile
            .terms
            .iter()
            .filter(|it| around.iter().any(|side| side.binary_search(&it.0).is_ok()));
        shared.map(|(_, weight, _)| weight).sum()
    }
}

impl Linker {
    /// The mentions of a document, in order and apart.
    pub(super) fn find(&self, text: &str) -> Result<Vec<Found>> {
        in_parallel(&sentences(text), |sentence| {
            let mut found = self.find_in(&sentence.text)?;
            found
                .iter_mut()
                .for_each(|it| it.mark.span = sentence.in_document(it.mark.span.clone()));
            Ok(found)
        })
    }

    fn find_in(&self, sentence: &str) -> Result<Vec<Found>> {
        let (reading, threshold) = (self.finder.read(sentence, None)?, self.calibration.threshold);
        let name = |name: ieum_names::Name| Found {
            probability: name.confidence,
            mark: Mark { span: name.span, kind: name.kind.into(), chance: name.confidence },
        };
        let mut found = Vec::from_iter(reading.names_above(threshold).into_iter().map(name));

        let (normalised, dictionary) = (Normalised::new(sentence), &self.extractor.dictionary);
        let text = normalised.chars();
        let looks_closely = dictionary.deliberateness > 0.5 || dictionary.kb.shards().len() > 1;
        for spot in
            if looks_closely { spot_anywhere(text, dictionary) } else { spot(text, dictionary) }
        {
            let mark = judged(&reading, normalised.source(spot.range.clone()));
            let key = &Vec::from_iter(key(&text[spot.range.clone()]));
            let (name, terms_around) = Default::default();
            let sighting = &Sighting { text, spot: &spot, key, dictionary, name, terms_around };
            let most = self.most_for_homonym(sighting, &mark)?.unwrap_or(1.0);
            let probability = self.mention_chance(sighting, &mark)?.min(most);
            if self.is_plain_word(sighting, &mark)? {
                found.retain(|name| name.mark.span != mark.span || name.probability > SURE);
            }
            found.extend((probability > threshold).then_some(Found { mark, probability }));
        }
        Ok(selection::select(found, |found| (&found.mark.span, found.probability)))
    }

    /// The chance that a spot is a mention, as a name or as a term.
    fn mention_chance(&self, sighting: &Sighting, mark: &Mark) -> Result<f32> {
        let dictionary = &self.extractor.dictionary;
        let has_chosen = dictionary.deliberateness > 0.0 || dictionary.kb.shards().len() > 1;
        let is_hopeless =
            || mark.chance < 0.02 && self.term_logit(sighting, 0.0, Some(Kind::Place)) < -2.0;
        if !has_chosen && is_hopeless() {
            return Ok(0.0);
        }
        let bearers = sighting
            .name()
            .candidates
            .iter()
            .filter(|it| it.kinds.intersects(Kinds::SPOTTED | Kinds::ANCHOR));
        let mut best = 0.0f32;
        for bearer in bearers.take(MOST_BEARERS) {
            let profile = self.extractor.glance_at(bearer.entity)?;
            let is_chosen = dictionary.is_added(bearer.entity);
            let deliberateness = if is_chosen { 1.0 } else { dictionary.deliberateness };
            let is_exact = bearer.kinds.intersects(Kinds::EXACT);
            let mut as_term = self.term_logit(sighting, deliberateness, profile.kind);
            if deliberateness > 0.0 {
                as_term += deliberateness * 4.0 * sighting.support(&profile).min(1.0);
            }
            as_term -= f32::from(!is_exact) * (3.0 - 2.0 * deliberateness);
            let fit = profile
                .kind
                .map_or(deliberateness, |kind| f32::from(Kind::named(&mark.kind) == Some(kind)));
            let intercept = KNOWN_NAME.intercept + LISTED_NAME * deliberateness;
            let as_name = fit * Calibration { intercept, ..KNOWN_NAME }.apply(mark.chance);
            best = best.max(1.0 - (1.0 - as_name) * (1.0 - sigmoid(as_term)));
        }
        Ok(best)
    }

    /// The logit that a spot means an entity of this kind, from its spelling and neighbours alone.
    /// The weights are set by reasoning, since no corpus marks every product and term.
    fn term_logit(
        &self,
        &Sighting { text, spot, key, .. }: &Sighting,
        deliberateness: f32,
        kind: Option<Kind>,
    ) -> f32 {
        let grammar = self.extractor.dictionary.grammar;
        let span = &text[spot.range.clone()];
        if span.first().is_some_and(char::is_ascii_digit) && deliberateness < 0.5 {
            // An encyclopaedia has every year, day and number.
            return f32::MIN;
        }
        let is_quoted = is_quoted(text, &spot.range);
        let word =
            |word: Range<usize>| terms(&span[word], grammar).next().map(background::commonness);
        let (words, rarest) = grammar
            .words(span)
            .filter_map(word)
            .fold((0, 8.0), |(n, it), word| (n + 1, word.min(it)));
        let commonness = if words > 1 {
            rarest - 2.5
        } else {
            rarest.max(background::commonness(Term::of(key)))
        };
        // A longer word seldom has a second meaning, so in a chosen list it is the entity however common.
        let most = if key.len() > 2 { 8.0 - 6.0 * deliberateness } else { 8.0 };
        let is_cut = !grammar.can_start(text, spot.range.start);
        let is_short = key.len() <= 2 && Script::of(key[0]) == grammar.script();
        let is_model = key.len() > 2
            && key.iter().any(|&it| matches!(Script::of(it), Script::Letter | Script::Digit));
        // What makes an encyclopaedia's title more than a word. A song may be called anything short.
        let is_proper =
            is_model || kind.is_some_and(|kind| key.len() > if kind == Kind::Work { 4 } else { 2 });
        // Or anything that people say, such as 고맙습니다.
        if !is_quoted && deliberateness < 0.5 && grammar.lexicon().is_utterance(span) {
            return f32::MIN;
        }
        let prior =
            2.0 * deliberateness + (1.0 - deliberateness) * if is_proper { -2.5 } else { -4.5 };
        prior + 2.0 * (key.len().min(12) as f32).ln() + 3.0 * f32::from(is_quoted)
            - (0.8 * (commonness - 2.0)).clamp(0.0, most)
            - f32::from(is_short && commonness > COMMON)
            - f32::from(spot.tail == Tail::Other)
                * if is_short { 6.0 } else { 3.5 - 2.3 * deliberateness }
            - f32::from(is_cut) * if is_short { 8.0 } else { 8.0 - 7.5 * deliberateness }
    }
}

fn judged(reading: &Reading, span: Range<usize>) -> Mark {
    match reading.judge(span.clone()) {
        Some(name) => Mark { span, kind: name.kind.into(), chance: name.confidence },
        None => Mark::untyped(span),
    }
}

/// Gives the finder's view of their type to those of `marks`, which are in order, that have none.
pub(crate) fn add_types(finder: &Finder, text: &str, mut marks: Vec<Mark>) -> Result<Vec<Mark>> {
    let starts_in = |sentence: &Sentence| {
        [sentence.span.start, sentence.span.end]
            .map(|edge| marks.partition_point(|it| it.span.start < edge))
    };
    let typed = in_parallel(&sentences(text), |sentence| {
        let [first, end] = starts_in(sentence);
        let untyped = Vec::from_iter((first..end).filter(|&at| marks[at].kind.is_empty()));
        if untyped.is_empty() {
            return Ok(Vec::new());
        }
        let (reading, offset) = (finder.read(&sentence.text, None)?, sentence.span.start);
        let judge = |at: usize| {
            let span = marks[at].span.clone();
            (
                at,
                Mark {
                    span: span.clone(),
                    ..judged(&reading, span.start - offset..span.end - offset)
                },
            )
        };
        Ok(untyped.into_iter().map(judge).collect())
    })?;
    typed.into_iter().for_each(|(at, mark)| marks[at] = mark);
    Ok(marks)
}
