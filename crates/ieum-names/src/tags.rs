//! From names to a tag for each character, and from the tags' probabilities back to names.
//!
//! Tag 0 is outside any name. Each type then has four: first, inner, last and only character.

use std::ops::Range;

const FIRST: usize = 0;
const INNER: usize = 1;
const LAST: usize = 2;
const ONLY: usize = 3;
const POSITIONS: usize = 4;

/// The most characters in a name.
const LONGEST_NAME: usize = 64;

/// A span is reported if it is this likely to be a name. F1 is best a little under a half.
pub const USUAL_THRESHOLD: f32 = 0.4;

/// A name in a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    /// Its characters.
    pub span: Range<usize>,
    /// The number of its type.
    pub kind: usize,
}

impl Mark {
    /// Each character's place and tag.
    pub(crate) fn tags(&self) -> impl Iterator<Item = (usize, usize)> {
        self.span.clone().map(|at| (at, tag(self.kind, position(at, &self.span))))
    }
}

/// The number of tags for so many types.
pub const fn tag_count(kinds: usize) -> usize {
    1 + POSITIONS * kinds
}

/// A row of ones and zeros over the tags for each answer: no name, each type, then no and yes to
/// "does it start here?" and to "does it end here?".
pub(crate) fn answers_of_tags(kinds: usize) -> Vec<f32> {
    let tags = tag_count(kinds);
    let mut rows = vec![0.0; (kinds + 5) * tags];
    rows[0] = 1.0;
    for kind in 0..kinds {
        for (position, starts, ends) in [(FIRST, 1, 0), (INNER, 0, 0), (LAST, 0, 1), (ONLY, 1, 1)] {
            for answer in [1 + kind, kinds + 1 + starts, kinds + 3 + ends] {
                rows[answer * tags + tag(kind, position)] = 1.0;
            }
        }
    }
    rows
}

fn tag(kind: usize, position: usize) -> usize {
    1 + POSITIONS * kind + position
}

fn position(at: usize, span: &Range<usize>) -> usize {
    match (at == span.start, at + 1 == span.end) {
        (true, true) => ONLY,
        (true, false) => FIRST,
        (false, true) => LAST,
        (false, false) => INNER,
    }
}

/// The probability of each tag at each character of a sentence.
#[derive(Clone, Debug)]
pub struct Probabilities {
    pub(crate) values: Vec<f32>,
    pub(crate) tags: usize,
}

impl Probabilities {
    /// From a row for each character, of the [`tag_count`] of `kinds` types.
    pub fn new(values: Vec<f32>, kinds: usize) -> Self {
        Self { values, tags: tag_count(kinds) }
    }

    fn kinds(&self) -> Range<usize> {
        0..self.tags / POSITIONS
    }

    fn of_position(&self, at: usize, position: usize) -> f32 {
        self.kinds().map(|kind| self.values[at * self.tags + tag(kind, position)]).sum()
    }

    /// The likeliest type of a span, and the chance that it is a name of that type.
    ///
    /// A name's tags stand or fall together, so its least likely one says more than their product.
    pub(crate) fn judge(&self, span: Range<usize>) -> (Mark, f32) {
        let of_kind = |kind| {
            let mark = Mark { span: span.clone(), kind };
            mark.tags().map(|(at, tag)| self.values[at * self.tags + tag]).sum::<f32>()
        };
        let (mut kind, mut most, mut total) = (0, 0.0, f32::MIN_POSITIVE);
        for (candidate, sum) in self.kinds().map(of_kind).enumerate() {
            total += sum;
            if sum > most {
                (kind, most) = (candidate, sum);
            }
        }
        let chances = span.clone().map(|at| self.of_position(at, position(at, &span)));
        let chance = chances.fold(1.0, f32::min) * most / total;
        (Mark { span, kind }, chance)
    }

    /// The spans of `text` whose chance of being a name of any type is above `threshold`, in
    /// order. Where two overlap, the likelier stays.
    pub fn names(&self, text: &[char], threshold: f32) -> Vec<(Mark, f32)> {
        let length = text.len().min(self.values.len() / self.tags);
        let mut spans = Vec::new();
        let mut offer = |span: Range<usize>, chance: f32| {
            let is_cut = || [span.start, span.end].iter().any(|&at| is_inside_latin_word(text, at));
            if chance > threshold && is_well_formed(&text[span.clone()]) && !is_cut() {
                spans.push((span, chance));
            }
        };
        for start in 0..length {
            offer(start..start + 1, self.of_position(start, ONLY));
            let mut so_far = self.of_position(start, FIRST);
            for last in start + 1..length.min(start + LONGEST_NAME) {
                if so_far <= threshold {
                    break;
                }
                offer(start..last + 1, so_far.min(self.of_position(last, LAST)));
                so_far = so_far.min(self.of_position(last, INNER));
            }
        }
        spans.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut is_taken = vec![false; length];
        spans.retain(|(span, _)| {
            let is_free = !is_taken[span.clone()].contains(&true);
            if is_free {
                is_taken[span.clone()].fill(true);
            }
            is_free
        });
        spans.sort_by_key(|(span, _)| span.start);
        spans.into_iter().map(|(span, _)| self.judge(span)).collect()
    }
}

/// A name starts with a letter or a digit, ends in no space, and closes the brackets that it opens.
fn is_well_formed(name: &[char]) -> bool {
    let count = |mark| name.iter().filter(|&&it| it == mark).count();
    let starts_well = name.first().is_some_and(|&it| it.is_alphanumeric() || it == '(');
    starts_well && name.last() != Some(&' ') && count('(') == count(')')
}

/// KBS is no name in KBSN. It is one in KBS2, which `splits_foreign_word` would forbid.
fn is_inside_latin_word(text: &[char], at: usize) -> bool {
    [at.wrapping_sub(1), at].iter().all(|&at| text.get(at).is_some_and(char::is_ascii_alphabetic))
}

/// A line through the log-odds of the network's chances, which turns them into how often such
/// names are right (Platt 1999).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration {
    /// Under 1 where the network is too sure.
    pub slope: f32,
    /// The log-odds that an even chance becomes.
    pub intercept: f32,
}

impl Default for Calibration {
    fn default() -> Self {
        Self { slope: 1.0, intercept: 0.0 }
    }
}

impl Calibration {
    /// The one, of a grid, under which the answers are likeliest: each a chance, and whether it was right.
    pub fn fitted(answers: &[(f32, bool)]) -> Self {
        let grid = (4..=30u8).flat_map(|slope| {
            (-20..=20i8).map(move |intercept| Self {
                slope: f32::from(slope) / 20.0,
                intercept: f32::from(intercept) / 10.0,
            })
        });
        let loss = |calibration: Self| -> f32 {
            let miss =
                |&(chance, is_right)| (f32::from(is_right) - calibration.apply(chance)).abs();
            answers.iter().map(|answer| -(-miss(answer)).ln_1p()).sum()
        };
        let losses = grid.map(|calibration| (loss(calibration), calibration));
        losses.min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1).unwrap_or_default()
    }

    /// The confidence that a chance deserves.
    pub fn apply(self, chance: f32) -> f32 {
        let chance = chance.clamp(1e-6, 1.0 - 1e-4);
        let log_odds = self.slope * (chance / (1.0 - chance)).ln() + self.intercept;
        1.0 / (1.0 + (-log_odds).exp())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_sure_span_of_a_doubtful_type_is_found_with_that_doubt() {
        let mut values = vec![0.0; tag_count(3)];
        for (kind, chance) in [0.3, 0.375, 0.325].into_iter().enumerate() {
            values[tag(kind, ONLY)] = chance;
        }
        let names = Probabilities::new(values, 3).names(&['한'], 0.9);
        assert_eq!(names[0].0, Mark { span: 0..1, kind: 1 });
        assert!((names[0].1 - 0.375).abs() < 1e-6);
    }

    #[test]
    fn a_name_does_not_end_inside_a_latin_word() {
        let mut values = vec![0.0; 2 * tag_count(1)];
        values[tag(0, ONLY)] = 1.0;
        let count = |text: [char; 2]| Probabilities::new(values.clone(), 1).names(&text, 0.5).len();
        assert_eq!([count(['K', 'N']), count(['K', '는']), count(['K', '2'])], [0, 1, 1]);
    }

    #[test]
    fn calibration_brings_chances_to_the_share_that_is_right() {
        let answers = |chance, right| (0..10).map(move |at| (chance, at < right));
        let fitted = Calibration::fitted(&Vec::from_iter(answers(0.99, 9).chain(answers(0.7, 5))));
        assert!((fitted.apply(0.99) - 0.9).abs() < 0.02 && (fitted.apply(0.7) - 0.5).abs() < 0.02);
    }

    proptest! {
        #[test]
        fn names_come_back_from_their_tags(parts in prop::collection::vec((0..3usize, 1..5usize, 0..3usize), 0..6)) {
            let (mut marks, mut length) = (Vec::new(), 0);
            for (gap, size, kind) in parts {
                marks.push(Mark { span: length + gap..length + gap + size, kind });
                length += gap + size;
            }
            let mut values = vec![0.0; length * tag_count(3)];
            marks.iter().flat_map(Mark::tags).for_each(|(at, tag)| values[at * tag_count(3) + tag] = 1.0);
            let names = Probabilities::new(values, 3).names(&vec!['가'; length], USUAL_THRESHOLD);
            prop_assert_eq!(names, marks.into_iter().map(|mark| (mark, 1.0)).collect::<Vec<_>>());
        }

        #[test]
        fn names_never_overlap_or_end_in_a_space(values in prop::collection::vec(0f32..1.0, 40), text in "[가 ]{8}") {
            let text: Vec<char> = text.chars().collect();
            let names = Probabilities::new(values, 1).names(&text, 0.1);
            prop_assert!(names.windows(2).all(|pair| pair[0].0.span.end <= pair[1].0.span.start));
            for (Mark { span, .. }, _) in names {
                prop_assert!(text[span.start] != ' ' && text[span.end - 1] != ' ');
            }
        }
    }
}
