//! All that linking needs to know of a language.
//!
//! ```
//! use ieum_text::{Kind, Language};
//!
//! let chars = |text: &str| Vec::from_iter(text.chars());
//! let korean = Language::Korean.grammar();
//! assert_eq!(korean.stem(&chars("가수이다")), chars("가수"));
//! assert_eq!(korean.lexicon().kind_of(&chars("항구도시")), Some(Kind::Place));
//! assert_eq!(Language::Chinese.grammar().lexicon().short_forms(&chars("深圳市")), [chars("深圳")]);
//! ```

mod chinese;
mod korean;
mod lexicon;

use std::fmt::Debug;
use std::ops::Range;

pub use self::lexicon::{Calling, Lexicon, Standing};
use crate::korean::Tail;
use crate::{Language, Script};

/// The rules of a language's running text. Texts are [normalised](crate::korean::Normalised).
pub trait Grammar: Debug + Sync {
    /// The script that it is written in.
    fn script(&self) -> Script;

    /// Its words for roles, kinds of thing and the like.
    fn lexicon(&self) -> &'static Lexicon;

    /// The first word at or after `from`, and where to look for the next. Words may overlap, but
    /// each starts and ends later than the last.
    fn next_word(&self, text: &[char], from: usize) -> Option<(Range<usize>, usize)>;

    /// A word without its inflection.
    fn stem<'a>(&self, word: &'a [char]) -> &'a [char];

    /// Whether a name can start at `at`.
    fn can_start(&self, text: &[char], at: usize) -> bool;

    /// What follows a name that ends at `end`, or `None` if no name can end there.
    fn tail_after(&self, text: &[char], end: usize) -> Option<Tail>;

    /// Where the first sentence of a definition ends, before its full stop.
    fn definition_end(&self, text: &[char]) -> Option<usize>;

    /// The text that ends in the word for what a definition's subject is, without the copula.
    fn before_copula<'a>(&self, definition: &'a [char]) -> &'a [char];

    /// The part of a description, as written, that lists its subject's names.
    fn opening<'a>(&self, description: &'a str) -> Option<&'a str>;

    /// Whether the name at `span` is a disguise, as news gives to private people.
    fn is_anonymised(&self, text: &[char], span: &Range<usize>) -> bool;
}

impl dyn Grammar {
    /// The words of a text.
    pub fn words<'a>(&'a self, text: &'a [char]) -> impl Iterator<Item = Range<usize>> {
        let mut from = 0;
        std::iter::from_fn(move || {
            let word;
            (word, from) = self.next_word(text, from)?;
            Some(word)
        })
    }

    /// Whether this, between two names, makes the second another name for the first: `(`, `(본명 `.
    pub fn opens_alias(&self, between: &[char]) -> bool {
        let Some(inside) = between.strip_prefix(&['(']) else { return false };
        self.lexicon()
            .alias_words
            .split(',')
            .chain([""])
            .any(|word| word.chars().eq(inside.iter().copied()))
    }

    /// The names that a description opens with: `서울(漢城, Seoul) 또는 한양은 …`.
    pub fn opening_names<'a>(&self, description: &'a str) -> Vec<&'a str> {
        let marks = ['(', ')', ',', ';', '（', '）', '，', '；', '、'];
        let mut items = Vec::from_iter(self.opening(description).unwrap_or("").split(marks));
        for word in self.lexicon().alias_words.split(',') {
            items = items.into_iter().flat_map(|item| item.split(word)).collect();
        }
        (items.into_iter().map(|item| item.rsplit([':', '：']).next().unwrap_or(item)))
            .map(|item| item.trim_matches(|character: char| !character.is_alphanumeric()))
            .filter(|item| (2..40).contains(&item.chars().count()))
            .filter(|item| !item.contains('~') && !item.starts_with(|c: char| c.is_ascii_digit()))
            .collect()
    }
}

impl Language {
    /// Its rules.
    pub fn grammar(self) -> &'static dyn Grammar {
        match self {
            Self::Korean => &korean::Korean,
            Self::Chinese => &chinese::Chinese,
        }
    }
}

/// How many characters of a description may come before its subject's names end.
const LONGEST_OPENING: usize = 160;

/// A description up to the first place outside brackets at which `ends` holds.
fn up_to(description: &str, ends: impl Fn(usize) -> bool) -> Option<&str> {
    let mut depth = 0;
    let end = description.char_indices().take(LONGEST_OPENING).find(|&(at, character)| {
        depth +=
            i32::from(matches!(character, '(' | '（')) - i32::from(matches!(character, ')' | '）'));
        depth == 0 && ends(at)
    });
    end.map(|(at, _)| &description[..at])
}

/// Where the first word at or after `from` starts, and its script.
fn word_start(text: &[char], from: usize) -> Option<(usize, Script)> {
    let start = from + text[from..].iter().position(|&c| Script::of(c).is_word())?;
    Some((start, Script::of(text[start])))
}

/// Whether `at` lies inside a word of letters and digits, or before the sign of C# or C++.
pub fn splits_foreign_word(text: &[char], at: usize) -> bool {
    let is_foreign = |at| matches!(Script::at(text, at), Script::Letter | Script::Digit);
    let is_sign = matches!(text.get(at), Some('#' | '+')) && !is_foreign(at + 1);
    is_foreign(at.wrapping_sub(1)) && (is_foreign(at) || is_sign)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn chars(text: &str) -> Vec<char> {
        text.chars().collect()
    }

    #[test]
    fn a_definition_gives_names_but_not_dates_or_plain_prose() {
        let [korean, chinese] = Language::ALL.map(Language::grammar);
        let found = korean.opening_names(
            "허균(許筠, 영어: Heo Gyun, 1569년 ~ 1618년), 약칭 허 또는 교산은 문인이다.",
        );
        assert_eq!(found, ["허균", "許筠", "Heo Gyun", "교산"]);
        assert!(korean.opening_names("전지를 만드는 회사").is_empty());
        let found = chinese
            .opening_names("北京大学（英语：Peking University），简称北大，是位于北京的大学。");
        assert_eq!(found, ["北京大学", "Peking University", "北大"]);
        assert!(chinese.opening_names("总部位于深圳，是一家公司。").is_empty());
    }

    #[test]
    fn disguised_names_are_told_from_real_ones() {
        let [korean, chinese] = Language::ALL.map(Language::grammar);
        for (grammar, text, length, expected) in [
            (korean, "a씨가", 1, true),
            (korean, "김모 씨", 2, true),
            (korean, "김 모(35)씨", 3, true),
            (korean, "박씨는", 1, true),
            (korean, "김건모 씨", 3, false),
            (korean, "c는", 1, false),
            (chinese, "张某某说", 3, true),
            (chinese, "马云说", 2, false),
        ] {
            assert_eq!(grammar.is_anonymised(&chars(text), &(0..length)), expected, "{text}");
        }
    }

    #[test]
    fn no_name_ends_inside_a_foreign_word_or_before_its_sign() {
        for grammar in Language::ALL.map(Language::grammar) {
            let ends = |text| grammar.tail_after(&chars(text), 1).is_some();
            assert_eq!(
                ["c#", "c++", "cd", "c3", "c+d", "c."].map(ends),
                [false, false, false, false, true, true]
            );
        }
    }

    proptest! {
        #[test]
        fn words_move_forward_and_cover_every_letter(text in "[가년北京年a1 .]{0,20}") {
            let text = chars(&text);
            for grammar in Language::ALL.map(Language::grammar) {
                let words = Vec::from_iter(grammar.words(&text));
                prop_assert!(words.windows(2).all(|it| it[0].start < it[1].start && it[0].end < it[1].end));
                for (at, &character) in text.iter().enumerate() {
                    prop_assert_eq!(words.iter().any(|word| word.contains(&at)), Script::of(character).is_word());
                }
            }
        }
    }
}
