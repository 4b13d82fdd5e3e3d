//! Names that are one template with another word in it, as a shop's variants of a product are.
//!
//! Variants share their brand, their price and their description, so no column tells them from
//! duplicates. Only the word does: "East" for "West" is no slip of the hand.

use crate::records::is_one_edit_apart;
use crate::text::{codes, is_syllabic, runs};

/// So many shared words make a template, or half a word fewer if numbers differ. A person's name is
/// shorter, and may well lose or change a word.
const TEMPLATE: f32 = 2.5;
/// The most words that fill a template's gap.
const GAP: f32 = 2.5;
/// A name of so many words says enough by itself to be doubted when it is worded otherwise.
const LONG_NAME: f32 = 4.0;
/// In a shorter word, one other letter makes another word.
const SHORTEST_MISTYPED: usize = 4;
const SHORTEST_MODEL: usize = 5;

/// How two names differ, from the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Variation {
    /// By slips alone, or else they are too short to tell.
    #[default]
    None,
    /// One has words that the other lacks.
    Reworded,
    /// Each has a word or two in the place of the other's.
    Swapped,
}

impl Variation {
    /// Of two folded names.
    pub(super) fn between(names: [&str; 2]) -> Self {
        let [mut ours, mut theirs] = names.map(words);
        let whole = [&ours, &theirs].map(|words| length(words));
        let firsts = [&ours, &theirs].map(|words| words.first().copied());
        for are_one in [str::eq, is_slip] {
            ours.retain(|word| {
                let found = theirs.iter().position(|other| are_one(word, other));
                found.map(|at| theirs.remove(at)).is_none()
            });
            if is_slip(&ours.concat(), &theirs.concat()) {
                return Self::None;
            }
        }
        let own = [&ours, &theirs].map(|words| length(words));
        let has_numbers = [&ours, &theirs].iter().all(|own| own.iter().any(|word| is_number(word)));
        let shared = whole[0] - own[0];
        // Words before one name and after the other are two things said of it, not rivals for one gap.
        let is_one_gap =
            (firsts[0] == ours.first().copied()) == (firsts[1] == theirs.first().copied());
        let is_template = is_one_gap && shared >= TEMPLATE - f32::from(has_numbers) / 2.0;
        if is_template && own.iter().all(|&own| 0.0 < own && own <= GAP) {
            Self::Swapped
        } else if whole[0].max(whole[1]) >= LONG_NAME {
            Self::Reworded
        } else {
            Self::None
        }
    }
}

/// Whether two folded names hold the same model number.
pub(super) fn share_a_model(names: [&str; 2]) -> bool {
    let is_model =
        |code: &String| code.len() >= SHORTEST_MODEL && code.starts_with(char::is_alphabetic);
    let [ours, theirs] = names.map(|name| Vec::from_iter(codes(name).filter(is_model)));
    ours.iter().any(|code| theirs.contains(code))
}

/// Chinese and Korean need not space their words, so each syllable stands alone.
fn words(name: &str) -> Vec<&str> {
    runs(name).flat_map(|run| run.split_inclusive(is_syllabic)).collect()
}

/// In words, of which a syllable is half of one.
fn length(words: &[&str]) -> f32 {
    words.iter().map(|word| if word.starts_with(is_syllabic) { 0.5 } else { 1.0 }).sum()
}

fn is_number(word: &str) -> bool {
    word.contains(|it: char| it.is_ascii_digit())
}

/// Whether two words are equal but for a typing error or an abbreviation. A number has neither.
fn is_slip(a: &str, b: &str) -> bool {
    let mut both = [a, b].map(|word| Vec::from_iter(word.chars()));
    both.sort_by_key(Vec::len);
    let [short, long] = &both;
    let mut rest = long.iter();
    let is_abbreviated = short.first() == long.first()
        && short.iter().all(|letter| rest.any(|other| other == letter));
    let can_slip = long.len() >= SHORTEST_MISTYPED && !is_number(a) && !is_number(b);
    a == b || can_slip && (is_abbreviated || is_one_edit_apart(short, long))
}

#[cfg(test)]
mod tests {
    use ieum_text::fold;

    use super::*;

    #[test]
    fn another_word_is_a_variant_and_another_spelling_is_not() {
        for (a, b, expected) in [
            ("Topo Maps 6 East Region", "Topo Maps 6 West Region", Variation::Swapped),
            ("Cotton Crew Shirt XL", "Cotton Crew Shirt XXL", Variation::Swapped),
            ("Nimbus SSD 256", "Nimbus SSD 512", Variation::Swapped),
            ("누리폰 15 블랙", "누리폰15 화이트", Variation::Swapped),
            ("星云空气净化器白色", "星云空气净化器黑色", Variation::Swapped),
            ("Nimbus Phone 15", "Nimbus Phone 15 Pro", Variation::Reworded),
            ("Mira - Down by the Sea", "Down by the Sea (Live)", Variation::Reworded),
            ("Oak Street Child Center", "Oak St. Child Centre", Variation::None),
            ("Sun Flower Day Care", "Sunflower Day Care", Variation::None),
            ("Bill J Smith", "William J Smith", Variation::None),
            ("김민수", "김민호", Variation::None),
        ] {
            let [a, b] = [a, b].map(fold);
            assert_eq!([[&*a, &*b], [&*b, &*a]].map(Variation::between), [expected; 2], "{a}");
        }
    }

    #[test]
    fn a_model_number_is_shared_with_or_without_its_hyphen_and_a_size_is_none() {
        assert!(share_a_model(["phone kx-ts328w", "2-line system - kxts328w"]));
        assert!(!share_a_model(["phone kx-ts328w 1080p", "phone kx-ts328b 1080p"]));
    }
}
