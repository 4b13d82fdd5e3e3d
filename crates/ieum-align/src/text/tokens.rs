//! The ways in which a folded text is cut into tokens.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use ieum_text::{is_hangul, is_hanzi, is_significant, romanise, sound_class};

/// How many tokens of a text are aligned, at a cost that grows with the square.
const MOST_ORDERED: usize = 48;
/// A shorter run with a digit is a size or a count, and no code.
const SHORTEST_CODE: usize = 4;

/// One way to cut a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    /// The text's [key](ieum_text::name_key) as one token.
    Whole,
    Characters,
    /// Consonants with their vowels, in any script: 맥 is `mae` and `k`, as 麦克 is `mai` and `ke`.
    Sounds,
    /// Words, and pairs of characters in Chinese and Korean, whose words are not set apart.
    Words,
    /// The same in no order, and however many.
    Terms,
    /// Runs of three letters, and single syllables, which outlast a typing error.
    Grams,
    /// Runs of digits.
    Numbers,
    /// Words with a digit, without their hyphens: `kx-ts208w` is `kxts208w`.
    Codes,
    /// Runs of four characters of those, which outlast a prefix or a suffix.
    CodeGrams,
}

impl View {
    pub(crate) fn is_ordered(self) -> bool {
        matches!(self, Self::Characters | Self::Sounds | Self::Words)
    }

    pub(crate) fn cut(self, text: &str, tokens: &mut Vec<u64>) {
        match self {
            Self::Whole => {
                let whole: String = significant(text).collect();
                tokens.push(token(if whole.is_empty() { text } else { &whole }));
            }
            Self::Characters => {
                tokens.extend(significant(text).map(|c| token(c.encode_utf8(&mut [0; 4]))));
            }
            Self::Sounds => runs(text).for_each(|run| match run.starts_with(is_syllabic) {
                true => run.chars().for_each(|syllable| sounds([syllable], tokens)),
                false => sounds(run.chars(), tokens),
            }),
            Self::Words | Self::Terms => {
                runs(text).for_each(|run| match run.starts_with(is_syllabic) {
                    true => grams(run, 2, tokens),
                    false => tokens.push(token(&in_letters(run))),
                })
            }
            Self::Grams => text.lines().for_each(|line| {
                let mut letters = String::new();
                runs(line).for_each(|run| match run.starts_with(is_syllabic) {
                    true => grams(run, 1, tokens),
                    false => letters.push_str(&in_letters(run)),
                });
                grams(&letters, 3, tokens);
            }),
            Self::Numbers => {
                let numbers =
                    runs(text).filter(|run| run.starts_with(|c: char| c.is_ascii_digit()));
                tokens.extend(numbers.map(|number| token(number.trim_start_matches('0'))));
            }
            Self::Codes => tokens.extend(codes(text).map(|code| token(&code))),
            Self::CodeGrams => codes(text).for_each(|code| grams(&code, SHORTEST_CODE, tokens)),
        }
        if self.is_ordered() {
            tokens.truncate(MOST_ORDERED);
        } else {
            tokens.sort_unstable();
            tokens.dedup();
        }
    }
}

fn significant(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|&character| is_significant(character))
}

/// A word without its accents, or in Latin letters if it is in another alphabet.
fn in_letters(word: &str) -> std::borrow::Cow<'_, str> {
    let letters = || romanise(word.chars()).map(char::from).collect::<String>();
    (!word.is_ascii()).then(letters).filter(|it| !it.is_empty()).map_or(word.into(), Into::into)
}

pub(crate) fn codes(text: &str) -> impl Iterator<Item = String> {
    let words =
        text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_' | '/' | '.'));
    let codes = words
        .filter(|word| word.len() >= SHORTEST_CODE && word.contains(|c: char| c.is_ascii_digit()));
    codes
        .map(|code| significant(code).collect::<String>())
        .filter(|code| code.len() >= SHORTEST_CODE)
}

pub(crate) fn is_syllabic(character: char) -> bool {
    is_hanzi(character) || is_hangul(character) || matches!(character, '\u{3040}'..='\u{30FF}')
}

/// Unbroken runs of digits, of letters, or of syllables.
pub(crate) fn runs(mut text: &str) -> impl Iterator<Item = &str> {
    // Syllables are tested first, since Unicode's table of letters is slow to search.
    let is_letter = |c: char| is_hanzi(c) || is_hangul(c) || c.is_alphanumeric();
    let class = move |c: char| (is_letter(c), c.is_ascii_digit(), is_syllabic(c));
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c: char| !is_letter(c));
        let first = class(text.chars().next()?);
        let run;
        (run, text) = text.split_at(text.find(|c| class(c) != first).unwrap_or(text.len()));
        Some(run)
    })
}

/// A text shorter than `size` is one token.
fn grams(text: &str, size: usize, tokens: &mut Vec<u64>) {
    let starts = || text.char_indices().map(|(at, _)| at);
    let ends = starts().skip(size).chain([text.len()]);
    tokens.extend(starts().zip(ends).map(|(start, end)| token(&text[start..end])));
}

fn sounds(text: impl IntoIterator<Item = char>, tokens: &mut Vec<u64>) {
    let mut previous = None;
    for letter in romanise(text) {
        let sound = sound_class(letter);
        let is_digraph = matches!(
            (previous, letter),
            (Some(b's' | b't' | b'p' | b'k'), b'h') | (Some(b'n'), b'g')
        );
        match tokens.last_mut() {
            _ if is_digraph || previous == Some(sound) && !sound.is_ascii_digit() => continue,
            Some(unit) if previous.is_some() && b"aeiou".contains(&sound) => {
                *unit = *unit << 8 | u64::from(sound)
            }
            _ => tokens.push(sound.into()),
        }
        previous = Some(sound);
    }
}

/// A short text's own bytes, so that a stored lexicon can spell it, or else a hash.
pub(crate) fn token(text: &str) -> u64 {
    match text.len() {
        ..=8 => text.bytes().fold(0, |token, byte| token << 8 | u64::from(byte)),
        // No UTF-8 starts with this byte.
        _ => FixedState::default().hash_one(text) | 0xFF << 56,
    }
}

/// The text of a token, unless it is a hash.
pub(crate) fn spelled(token: u64) -> Option<String> {
    String::from_utf8(token.to_be_bytes().into_iter().skip_while(|&byte| byte == 0).collect()).ok()
}

#[cfg(test)]
mod tests {
    use ieum_text::fold;

    use super::*;

    fn cut(view: View, text: &str) -> Vec<u64> {
        let mut tokens = Vec::new();
        view.cut(&fold(text), &mut tokens);
        tokens
    }

    #[test]
    fn spacing_and_separators_do_not_count_but_symbols_do() {
        assert_eq!(cut(View::Whole, "Jean-Luc  Godard"), cut(View::Whole, "jean·luc godard"));
        assert_ne!(cut(View::Whole, "C++"), cut(View::Whole, "C#"));
    }

    #[test]
    fn three_scripts_share_their_sounds() {
        assert_eq!(cut(View::Sounds, "巴哈马"), cut(View::Sounds, "Bahama"));
        assert_eq!(cut(View::Sounds, "바하마"), cut(View::Sounds, "Bahama"));
    }

    #[test]
    fn words_end_where_the_script_changes() {
        let expected = ["2002", "월드", "드컵", "fifa", "년"].map(token);
        assert_eq!(cut(View::Words, "2002월드컵FIFA, 년"), expected);
    }

    #[test]
    fn a_code_is_the_same_with_and_without_its_hyphens() {
        assert_eq!(cut(View::Codes, "Phone KX-TS208W, 2 lines"), [token("kxts208w")]);
        assert_eq!(cut(View::Terms, "Jérôme"), cut(View::Terms, "jerome"));
    }

    #[test]
    fn a_short_token_spells_itself() {
        assert_eq!(spelled(token("월드")).as_deref(), Some("월드"));
        assert_eq!(spelled(token("championship")), None);
    }
}
