//! How far two values agree, as one of a few levels (Winkler 1990).

use ieum_text::{Value, ValueKind};

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Equal,
    Near,
    Similar,
    Faint,
    Different,
}

pub(super) const LEVELS: usize = 5;
/// The least share of grams that texts have in common, and the most that quantities differ by, at
/// `Near`, `Similar` and `Faint`. What each level is worth is learned, so they need only spread.
const TEXT_SHARES: [f32; 3] = [0.8, 0.6, 0.4];
const QUANTITY_GAPS: [f64; 3] = [0.03, 0.12, 0.35];
const GRAM_BITS: u32 = 256;

/// A value made ready for many comparisons.
#[derive(Debug)]
pub(super) struct Comparable {
    pub value: Value,
    /// A bit for each of its pairs of characters, and for each character outside ASCII.
    grams: [u64; 4],
    number: Option<f64>,
}

impl Comparable {
    pub(super) fn new(value: Value) -> Self {
        let (mut grams, mut before) = ([0; 4], 0);
        let mut set = |gram: u64| {
            let bit = gram.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56;
            grams[bit as usize / 64] |= 1 << (bit % 64);
        };
        for character in value.key.chars().map(u64::from) {
            if before != 0 {
                set(before << 21 ^ character.wrapping_mul(0x0100_0000_01B3));
            }
            if character > 127 {
                set(character);
            }
            before = character;
        }
        let number = value.key.parse().ok().filter(|_| value.kind != ValueKind::Text);
        Self { value, grams, number }
    }

    pub(super) fn is_year(&self) -> bool {
        self.number.is_some_and(|it| (1500.0..2100.0).contains(&it) && it.fract() == 0.0)
    }

    /// Of two values that are not equal. Numbers are close by size only if they `are_quantities`.
    #[inline]
    pub(super) fn level(&self, other: &Self, are_quantities: bool) -> Level {
        let first = |tests: [bool; 3]| {
            let at = tests.iter().position(|&holds| holds);
            at.map_or(Level::Different, |at| [Level::Near, Level::Similar, Level::Faint][at])
        };
        let (Some(x), Some(y)) = (self.number, other.number) else {
            let share = self.gram_share(other);
            return first(TEXT_SHARES.map(|least| share >= least));
        };
        let (a, b) = (self.value.key.as_bytes(), other.value.key.as_bytes());
        let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        if self.value.kind == ValueKind::Date || other.value.kind == ValueKind::Date {
            let common = a.iter().zip(b).take_while(|(a, b)| a == b).count();
            let is_swapped = short.len() == 8 && a[4..6] == b[6..8] && a[6..8] == b[4..6];
            // A year of two digits, a typing error, or the day and the month the other way round.
            let is_near =
                short.len() >= 5 && (long.ends_with(short) || is_one_edit_apart(short, long));
            first([
                is_near || common >= 4 && is_swapped,
                common >= short.len().clamp(4, 6),
                common >= 4,
            ])
        } else if self.is_year() && other.is_year() {
            first([1.0, 2.0, 5.0].map(|most| (x - y).abs() <= most))
        } else if are_quantities {
            first(QUANTITY_GAPS.map(|most| (x - y).abs() <= most * x.abs().max(y.abs())))
        } else {
            let differences = a.iter().rev().zip(b.iter().rev()).filter(|(a, b)| a != b).count();
            let is_near = short.len() >= 3 && is_one_edit_apart(short, long);
            first([is_near, short.len() >= 7 && differences <= 2, false])
        }
    }

    /// Between Dice's coefficient and the overlap coefficient, beyond the bits that chance shares.
    #[inline]
    fn gram_share(&self, other: &Self) -> f32 {
        let count = |words: [u64; 4]| words.map(u64::count_ones).iter().sum::<u32>() as f32;
        let (a, b) = (count(self.grams), count(other.grams));
        let both = count(std::array::from_fn(|word| self.grams[word] & other.grams[word]));
        let chance = a * b / GRAM_BITS as f32;
        (both - chance) / (0.7 * a.min(b) + 0.3 * a.max(b) - chance + 1e-3)
    }
}

/// By one insertion, substitution or swap of neighbours (Damerau 1964).
pub(crate) fn is_one_edit_apart<T: PartialEq>(short: &[T], long: &[T]) -> bool {
    let common = short.iter().zip(long).take_while(|(a, b)| a == b).count();
    match (&short[common..], &long[common..]) {
        ([a, b, short @ ..], [c, d, long @ ..]) if (a, b) == (d, c) && short == long => true,
        (short, [_, long @ ..]) => short == long || short.get(1..) == Some(long),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use ieum_text::{DateOrder, fold};

    use super::*;

    fn level(a: &str, b: &str, are_quantities: bool) -> Level {
        let [a, b] = [a, b].map(|it| Comparable::new(Value::read(&fold(it), DateOrder::DayFirst)));
        assert_eq!(a.level(&b, are_quantities), b.level(&a, are_quantities));
        a.level(&b, are_quantities)
    }

    #[test]
    fn each_kind_of_value_is_close_in_its_own_way() {
        for (a, b, expected) in [
            ("1961-03-14", "610314", Level::Near),
            ("1961-03-04", "1961년 4월 3일", Level::Near),
            ("1961-03-14", "1961", Level::Similar),
            ("1961-03-14", "1961-11-27", Level::Faint),
            ("1961-03-14", "1998-11-27", Level::Different),
            ("010-5550-2742", "010-5550-2472", Level::Near),
            ("010-5550-2742", "010-5550-3968", Level::Different),
            ("1999", "2000", Level::Near),
            ("Bendeac, Mihai", "Mihai Bendeac", Level::Near),
            ("김하윤", "박도현", Level::Different),
        ] {
            assert_eq!(level(a, b, false), expected, "{a} and {b}");
        }
        assert_eq!(
            [true, false].map(|it| level("99,000원", "10만", it)),
            [Level::Near, Level::Different]
        );
    }
}
