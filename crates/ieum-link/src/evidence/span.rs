//! The features of a span itself.

use std::ops::Range;

use ieum_text::korean::Tail;
use ieum_text::{Kind, Script};

use super::{Choice, SpanFeatures, Typing};
use crate::names::{Kinds, Name, Spot};
use crate::text::{Passage, Term, Vocabulary, hash};

/// How many hashes describe a span's two edges.
pub(crate) const EDGE_TOKENS: usize = 8;
/// How many describe the words in and around it.
pub(crate) const WORD_TOKENS: usize = 5;

/// What can be told without a look at any description.
pub(super) fn surface_features(
    passage: &Passage,
    range: &Range<usize>,
    name: &Name,
    spots: &[Spot],
    vocabulary: &Vocabulary,
) -> SpanFeatures {
    let (text, length) = (passage.chars(), name.key.len());
    let (grammar, lexicon) = (passage.grammar, passage.grammar.lexicon());
    let span = &text[range.clone()];
    let has = |script| span.iter().any(|&character| Script::of(character) == script);
    let (before, after) = (range.start.checked_sub(1).map(|at| text[at]), text.get(range.end));
    let tail = grammar.tail_after(text, range.end).unwrap_or(Tail::Other);
    let ln = |count: u32| (count as f32).ln_1p();
    let links: u32 = name.direct().map(|candidate| candidate.links).sum();
    let is_named = |kinds| name.direct().any(|candidate| candidate.kinds.intersects(kinds));
    let stems = passage.words_in(range).filter_map(|word| passage.terms.row(word).first());
    let weights = stems.clone().map(|stem| stem.weight);
    let earlier = text[..range.start].iter().rfind(|&&character| character != ' ');
    let rarest = stems.max_by(|a, b| a.weight.total_cmp(&b.weight)).map(|stem| stem.term);
    let own = passage.words_in(range);
    let echoes = |words: Range<usize>| {
        passage.terms_in(words).iter().filter(|term| Some(term.term) == rarest).count() as u32
    };
    let earlier_echoes = echoes(0..own.start);
    let previous = passage.words[..own.start].last().filter(|word| word.end + 1 == range.start);
    let is_followed_by = |particles: &str| {
        f32::from(tail == Tail::Particle && after.is_some_and(|&next| particles.contains(next)))
    };
    let bracket = text[..range.start].iter().rev().take(30).find(|c| matches!(c, '(' | ')'));
    let mut features = SpanFeatures {
        is_date: (has(Script::Digit)
            && span.last().is_some_and(|last| lexicon.date_units.contains(last)))
        .into(),
        is_topic: is_followed_by(lexicon.cases[0]),
        is_subject: is_followed_by(lexicon.cases[1]),
        is_owner: is_followed_by(lexicon.cases[2]),
        is_joined: is_followed_by(lexicon.conjunctions[0])
            .max(earlier.is_some_and(|&last| lexicon.conjunctions[1].contains(last)).into()),
        in_brackets: (bracket == Some(&'(')).into(),
        after_noun: previous
            .is_some_and(|word| {
                before == Some(' ') && grammar.stem(&text[word.clone()]).len() == word.len()
            })
            .into(),
        earlier_echoes: ln(earlier_echoes),
        echoes: ln(earlier_echoes + echoes(own.end..passage.words.len())),
        rarest_word: 2.0 * weights.clone().fold(0.0, f32::max),
        commonest_word: 2.0 * weights.fold(1.0, f32::min),
        is_listed: [earlier, after].into_iter().flatten().any(|c| matches!(c, ',' | '·')).into(),
        starts_sentence: matches!(earlier, None | Some('.' | '\n')).into(),
        after_spot: spots.iter().any(|spot| spot.range.end + 1 == range.start).into(),
        before_spot: spots.iter().any(|spot| spot.range.start == range.end + 1).into(),
        bias: 1.0,
        length: (length.clamp(1, 12) as f32).ln(),
        is_one_character: (length == 1).into(),
        is_two_characters: (length == 2).into(),
        words: ln(span.iter().filter(|&&character| character == ' ').count().min(6) as u32),
        is_foreign: (!has(grammar.script())).into(),
        has_digits: has(Script::Digit).into(),
        before_particle: (tail == Tail::Particle).into(),
        inside_compound: (tail == Tail::Other).into(),
        is_quoted: is_quoted(text, range).into(),
        before_age: is_age(&text[range.end..]).into(),
        before_bracket: (after == Some(&'(')).into(),
        commonness: vocabulary.commonness(Term::of(&name.key)) / 4.0,
        position: (range.start.min(400) as f32 / 100.0).ln_1p(),
        text_length: (text.len().clamp(20, 600) as f32 / 200.0).ln(),
        marked: ln(name.marked),
        unmarked: ln(name.unmarked),
        marked_share: name.marked as f32 / (name.marked + name.unmarked + 1) as f32,
        links: ln(links),
        nil_share: name.nil as f32 / (name.nil + links + 1) as f32,
        has_exact: is_named(Kinds::EXACT).into(),
        has_title: is_named(Kinds::TITLE).into(),
        direct_candidates: ln(name.direct().count().min(50) as u32),
        has_none: name.candidates.is_empty().into(),
        ..SpanFeatures::default()
    };
    let mut repeats = 0;
    for Spot { range: other, tail } in spots.iter().filter(|spot| spot.range != *range) {
        if other.start <= range.start && range.end <= other.end {
            features.inside_longer_spot =
                features.inside_longer_spot.max((*tail != Tail::Other).into());
        } else if range.start <= other.start && other.end <= range.end {
            features.holds_shorter_spot = 1.0;
            let is_stem = other.start == range.start && *tail == Tail::Particle;
            let is_last_word = !text[other.end..range.end].contains(&' ');
            features.ends_like_particle =
                features.ends_like_particle.max((is_stem && is_last_word).into());
        } else if text[other.clone()] == *span {
            repeats += 1;
            features.is_repeat = features.is_repeat.max((other.start < range.start).into());
        }
    }
    SpanFeatures { repeats: ln(repeats.min(8)), ..features }
}

pub(crate) fn is_quoted(text: &[char], range: &Range<usize>) -> bool {
    let is_quote =
        |at: usize| text.get(at).is_some_and(|&it| "《》〈〉「」『』‘’“”'\"<>≪≫".contains(it));
    is_quote(range.start.wrapping_sub(1)) && is_quote(range.end)
}

/// Whether a number of two digits comes in brackets, at once or after a title: (35), 씨(35).
fn is_age(after: &[char]) -> bool {
    let is_number =
        |four: &[char]| matches!(four, ['(', '1'..='9', '0'..='9', last] if !last.is_ascii_digit());
    after.windows(4).take(3).any(is_number)
}

/// Adds what type of name the span is taken for.
pub(super) fn add_typing(features: &mut SpanFeatures, typing: Typing) {
    [features.as_person, features.as_place, features.as_organisation] =
        [Kind::Person, Kind::Place, Kind::Organisation].map(|kind| typing.chance_of(kind));
}

/// Adds how many of the `likely` mentions stand apart from the span.
pub(super) fn add_rivals(
    features: &mut SpanFeatures,
    range: &Range<usize>,
    likely: &[Range<usize>],
) {
    const NEAR: usize = 20;
    let others = likely.iter().filter(|other| !overlaps(other, range));
    let near = range.start.saturating_sub(NEAR)..range.end + NEAR;
    features.rivals = (others.clone().count() as f32).ln_1p() - 2.0;
    features.near_rivals = (others.filter(|other| overlaps(other, &near)).count() as f32).ln_1p();
}

/// Adds what the best of the candidates are like.
pub(super) fn add_best(features: &mut SpanFeatures, choices: &[Choice]) {
    let candidates = choices.iter().skip(1).map(|choice| &choice.features);
    let best = |of: fn(&super::CandidateFeatures) -> f32| {
        candidates.clone().map(of).reduce(f32::max).unwrap_or(0.0)
    };
    features.same_spelling = best(|f| f.same_spelling.max(f.by_alias).max(f.by_anchor));
    features.best_popularity = best(|f| f.popularity);
    features.best_entity_links = best(|f| f.entity_links);
    features.best_triples = best(|f| f.triples);
    features.best_overlap = best(|f| f.overlap);
    features.best_topic = 4.0 * best(|f| f.topic);
    features.best_landmark_topic = 4.0 * best(|f| f.landmark_topic);
    features.best_shared_bigrams = best(|f| f.shared_bigrams);
    features.best_landmark_naming = best(|f| f.landmark_naming);
    features.best_landmark_overlap = best(|f| f.landmark_overlap);
    features.best_overlap_cosine = best(|f| f.overlap_cosine);
    features.has_person = best(|f| f.is_person);
}

/// Hashes of the characters on both sides of the span's start, then of its end.
pub(super) fn edge_tokens(text: &[char], range: &Range<usize>) -> [u32; EDGE_TOKENS] {
    let Range { start, end } = *range;
    let before = |count: usize| &text[start.saturating_sub(count)..start];
    let after = |count: usize| &text[end..text.len().min(end + count)];
    let last = |count: usize| &text[end.saturating_sub(count).max(start)..end];
    let pieces = [
        before(1),
        before(2),
        before(3),
        &text[start..=start],
        last(1),
        last(2),
        after(1),
        after(2),
    ];
    std::array::from_fn(|at| hash(at as u32 + 16, pieces[at]))
}

/// Hashes of the words either side of the span and of its last, and of its length with its ending.
pub(super) fn word_tokens(passage: &Passage, range: &Range<usize>) -> [u32; WORD_TOKENS] {
    let (text, own) = (passage.chars(), passage.words_in(range));
    let word = |at: usize| passage.words.get(at).map_or(&[][..], |word| &text[word.clone()]);
    let (before, after) = (word(own.start.wrapping_sub(1)), word(own.end));
    let span = &text[range.clone()];
    let last = span.rsplit(|&character| character == ' ').next().unwrap_or(span);
    let ending = |word: &[char], length: usize| word[word.len().saturating_sub(length)..].to_vec();
    [
        hash(32, passage.grammar.stem(before)),
        hash(33, passage.grammar.stem(after)),
        hash(34, &ending(after, 1)),
        hash(35, last),
        hash(36 + span.len().min(8) as u32, &ending(span, 1)),
    ]
}

pub(crate) fn overlaps(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
