//! The form in which names are compared.

use unicode_normalization::UnicodeNormalization;

use crate::simplified;

/// What every kind of middle dot folds to.
const MIDDLE_DOT: char = '·';

/// Composes text and folds its letter case, width, middle dots and traditional Chinese forms.
/// Invisible characters are dropped.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    if text.chars().all(is_plain) {
        folded.extend(text.chars().map(fold_plain));
    } else {
        folded.extend(fold_any(text));
    }
    folded
}

/// Whether normalisation leaves a character as it is, whichever plain ones stand beside it.
#[inline]
pub(crate) fn is_plain(character: char) -> bool {
    character.is_ascii()
        || is_hangul(character)
        || matches!(character, MIDDLE_DOT | '\u{3400}'..='\u{9FFF}')
}

#[inline]
pub(crate) fn fold_plain(character: char) -> char {
    simplified(character.to_ascii_lowercase())
}

fn fold_any(text: &str) -> impl Iterator<Item = char> {
    // Before composing, since an invisible character keeps its neighbours apart.
    let visible = text.chars().filter(|&character| !is_invisible(character));
    let dotted = visible.map(|c| if is_middle_dot(c) { MIDDLE_DOT } else { c });
    dotted.nfkc().flat_map(char::to_lowercase).map(simplified)
}

/// ㆍ and its conjoining form are an old vowel by their code points, but a dot in today's text.
pub(crate) fn is_middle_dot(character: char) -> bool {
    matches!(
        character,
        MIDDLE_DOT
            | '•'
            | '‧'
            | '・'
            | '･'
            | '∙'
            | '⋅'
            | 'ㆍ'
            | '\u{387}'
            | '\u{119E}'
            | '\u{1427}'
            | '\u{16EB}'
            | '\u{2981}'
            | '\u{2E31}'
            | '\u{A78F}'
    )
}

/// Soft hyphens, joiners, fillers, marks of direction, variation selectors and tags.
fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}' | '\u{1160}' | '\u{17B4}' | '\u{17B5}'
            | '\u{180B}'..='\u{180F}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}'
            | '\u{2060}'..='\u{206F}' | '\u{3164}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}'
            | '\u{FFA0}' | '\u{E0000}'..='\u{E0FFF}'
    )
}

/// Whether a character of folded text tells names apart, as `+` and `#` do. Spaces do not, nor do
/// the marks that one editor puts between or around the parts of a name and another leaves out.
#[inline]
pub fn is_significant(character: char) -> bool {
    let is_punctuation = matches!(
        character,
        '。' | ','
            | '、'
            | ':'
            | '/'
            | '\''
            | '"'
            | '‘'
            | '’'
            | '“'
            | '”'
            | '('
            | ')'
            | '['
            | ']'
            | '〈'..='】'
    );
    !is_punctuation && !is_joiner(character)
}

/// Whether a character of folded text is a space, dot or dash. Of those that are not
/// [significant](is_significant), only these leave a phrase of running text unbroken.
#[inline]
pub fn is_joiner(character: char) -> bool {
    matches!(character, MIDDLE_DOT | '.' | '-' | '‐'..='―' | '−' | '_') || character.is_whitespace()
}

/// What two spellings of the same name have in common: the significant characters of [`fold`].
pub fn name_key(name: &str) -> String {
    let mut key = fold(name);
    key.retain(is_significant);
    key
}

/// A title without the parenthesis that closes it: `이승철` for `이승철 (가수)`.
pub fn without_qualifier(title: &str) -> Option<&str> {
    let (name, _) = title.trim_end().strip_suffix([')', '）'])?.rsplit_once(['(', '（'])?;
    Some(name.trim_end()).filter(|name| !name.is_empty())
}

/// Whether a character is a composed Hangul syllable.
#[inline]
pub fn is_hangul(character: char) -> bool {
    matches!(character, '\u{AC00}'..='\u{D7A3}')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn ways_of_writing_one_name_fold_alike() {
        assert_eq!(fold("Ｓｅｏｕｌ"), fold("SEOUL"));
        assert_eq!(fold("\u{1109}\u{1165}\u{110B}\u{116E}\u{11AF}"), "서울");
        assert_eq!(fold("臺灣"), fold("台湾"));
    }

    #[test]
    fn invisible_characters_go_even_from_inside_a_syllable() {
        assert_eq!(fold("\u{FEFF}삼\u{200B}성\u{202C}\u{3164} So\u{AD}ny"), "삼성 sony");
        assert_eq!(fold("\u{1109}\u{200D}\u{1165}葛\u{E0100}"), "서葛");
    }

    #[test]
    fn there_is_one_middle_dot() {
        for dot in "·•‧・･∙⋅ㆍ\u{119E}".chars() {
            assert_eq!(fold(&format!("중국{dot}인도")), "중국·인도", "{dot}");
        }
    }

    #[test]
    fn no_character_folds_to_an_invisible_one_or_to_another_dot() {
        let all: String = ('\0'..='\u{1FFFF}').flat_map(|character| [character, ' ']).collect();
        let is_stray = |&c: &char| is_invisible(c) || is_middle_dot(c) && c != MIDDLE_DOT;
        assert_eq!(fold(&all).chars().find(is_stray), None);
    }

    #[test]
    fn keys_lose_spacing_and_separators_but_keep_symbols() {
        assert_eq!(name_key("Jean-Luc  Godard"), name_key("jean・luc godard"));
        assert_eq!(name_key("《臺灣》，「서울」 (O’Neil)"), "台湾서울oneil");
        assert_eq!(["C++", "Ｃ＃", "AT&T"].map(name_key), ["c++", "c#", "at&t"]);
    }

    proptest! {
        #[test]
        fn the_quick_path_agrees_with_the_full_one(text in "[ -~·가-힣\u{3400}-\u{9FFF}]{0,20}") {
            prop_assert_eq!(fold(&text), String::from_iter(fold_any(&text)));
        }
    }

    #[test]
    fn only_a_closing_parenthesis_is_a_qualifier() {
        assert_eq!(without_qualifier("长城（电影）"), Some("长城"));
        assert_eq!(without_qualifier("(여자)아이들"), None);
        assert_eq!(without_qualifier("(What)"), None);
    }
}
