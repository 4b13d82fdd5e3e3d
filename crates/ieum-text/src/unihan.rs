//! Chinese characters' simplified forms and Sino-Korean readings, from Unicode's Unihan.

use std::sync::LazyLock;

/// Written by `cargo xtask codegen`, in order: a character, its simplified form, its readings.
const TABLE: &str = include_str!("../data/unihan.txt");

static ENTRIES: LazyLock<Vec<(char, &str)>> = LazyLock::new(|| {
    let entry = |line: &'static str| {
        let mut chars = line.chars();
        Some((chars.next().filter(|&first| first != '#')?, chars.as_str()))
    };
    TABLE.lines().filter_map(entry).collect()
});

fn entry(character: char) -> &'static str {
    if !is_hanzi(character) {
        return "";
    }
    ENTRIES.binary_search_by_key(&character, |entry| entry.0).map_or("", |at| ENTRIES[at].1)
}

/// No character before this one is Chinese.
const FIRST_HANZI: char = '\u{3400}';

/// The simplified form of each character from [`FIRST_HANZI`] to the table's last.
static SIMPLIFIED: LazyLock<Vec<char>> = LazyLock::new(|| {
    let last = ENTRIES.last().map_or(FIRST_HANZI, |entry| entry.0);
    // Surrogates are no characters, but keep their places.
    let unchanged = |code| char::from_u32(code).unwrap_or_default();
    let mut forms: Vec<char> = (FIRST_HANZI as u32..=last as u32).map(unchanged).collect();
    for &(character, entry) in ENTRIES.iter() {
        forms[character as usize - FIRST_HANZI as usize] =
            entry.chars().next().unwrap_or(character);
    }
    forms
});

/// The simplified form of a traditional character, and any other character unchanged.
#[inline]
pub fn simplified(character: char) -> char {
    if !is_hanzi(character) {
        return character;
    }
    SIMPLIFIED.get(character as usize - FIRST_HANZI as usize).copied().unwrap_or(character)
}

/// The Hangul syllables that a Chinese character is read as, the most usual first.
pub fn readings(character: char) -> impl Iterator<Item = char> + Clone {
    entry(character).chars().skip(1)
}

/// Whether a character is a Chinese character.
#[inline]
pub fn is_hanzi(character: char) -> bool {
    matches!(character, '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_of_a_character_have_its_readings() {
        assert!(readings('國').eq(['국']) && readings('国').eq(['국']));
        assert!(readings('李').eq(['리', '이']));
        assert_eq!(readings('a').count(), 0);
    }

    #[test]
    fn the_direct_table_agrees_with_a_search() {
        let searched = |character| entry(character).chars().next().unwrap_or(character);
        assert!(('\0'..='\u{40000}').all(|character| simplified(character) == searched(character)));
    }

    #[test]
    fn the_table_is_sorted_and_simplifying_twice_changes_nothing() {
        assert!(ENTRIES.is_sorted_by_key(|entry| entry.0));
        assert!(ENTRIES.iter().all(|&(c, _)| simplified(simplified(c)) == simplified(c)));
    }
}
