//! The chance that a record has a duplicate which no verdict points to.
//!
//! A verdict speaks of one pair. But where many records that are as close to another as this one
//! turn out to be duplicates, the table words one thing in many ways, and some go unrecognised.

/// Closeness, from zero to one, is told apart in so many bands.
const BANDS: usize = 10;
/// A record that is left alone has this share of its band's rate of duplicates.
const LENT: f32 = 0.75;
/// So many that are alone are counted in each band, since a few records say little.
const EXPECTED_ALONE: f32 = 10.0;

/// Of each band, the records that have company and all records.
#[derive(Debug, Default)]
pub(super) struct Missed([[u32; 2]; BANDS]);

impl Missed {
    /// From how close each record is to its closest, and whether it has company.
    pub(super) fn estimate(records: impl Iterator<Item = (f32, bool)>) -> Self {
        let mut missed = Self::default();
        for (closeness, has_company) in records {
            let [joined, all] = &mut missed.0[band(closeness)];
            (*joined, *all) = (*joined + u32::from(has_company), *all + 1);
        }
        missed
    }

    pub(super) fn chance(&self, closeness: f32) -> f32 {
        let [joined, all] = self.0[band(closeness)];
        LENT * joined as f32 / (all as f32 + EXPECTED_ALONE)
    }
}

fn band(closeness: f32) -> usize {
    ((closeness * BANDS as f32) as usize).min(BANDS - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_record_as_close_as_many_duplicates_is_doubted() {
        let close = (0..90).map(|at| (0.55, at < 40));
        let missed = Missed::estimate(close.chain([(0.15, false); 50]).chain([(1.0, true)]));
        assert!((missed.chance(0.5) - 0.3).abs() < 1e-6);
        assert_eq!(missed.chance(0.1), 0.0);
        assert!(missed.chance(0.95) < 0.1);
    }
}
