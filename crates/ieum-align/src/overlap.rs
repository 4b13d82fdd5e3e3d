//! How many entities the two sides share, which is the prior of every pair.
//!
//! If `m` of the `a` and `b` entities are matched, all such matchings being equally likely, one more
//! pair multiplies a matching's prior by `m / ((a - m) (b - m))` (Sadinle 2017). `m` is estimated by
//! expectation and maximisation, so two sources with little in common need strong evidence.

use crate::standouts::Standouts;

/// The share of the smaller side that is taken to have a partner before any pair is scored.
const FIRST_GUESS: f32 = 0.3;
/// The least share that is assumed. Lower, and a few clear matches among many strangers are lost;
/// higher, and two unrelated sources get false ones.
const LEAST_SHARE: f32 = 0.002;
/// However complete the overlap looks, this share of each side and this many more entities may be
/// without a partner, or the last few would be paired with no evidence.
const SPARE_SHARE: f32 = 0.02;
const SPARE_ENTITIES: f32 = 5.0;
/// How many true pairs the search misses for each that it finds and that would be in doubt at an
/// overlap of one half.
const MISSED_PER_DOUBTFUL: f32 = 0.7;
/// How many held-back seeds it takes to weigh as much as that rule of thumb.
const RULE_WEIGHT: f32 = 10.0;
/// Seeds are often the very pairs that an earlier run missed, and then are no fair sample. A lower
/// limit lets those inflate the overlap, and a higher one is timid where little can be found.
const LEAST_RECALL: f32 = 0.5;
/// How far one estimate may move the log prior, since it ignores how rivals will answer.
const LONGEST_STEP: f32 = 2.5;
/// How far the standouts may overrule the scorer. Further suits stranger data, and also two lists
/// of different things that resemble each other one to one.
const MOST_CORRECTION: f32 = 7.0;

/// The overlap among the entities that no seed fixes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Overlap {
    sizes: [f32; 2],
    least: f32,
    /// The true pairs that were found, or that held-back seeds show to have been missed.
    pairs: f32,
    /// A guess at further ones. It stays out of the prior, where it would feed itself.
    missed: f32,
    /// The least offset under which the chances agree with the [`Standouts`].
    least_offset: f32,
    is_settled: bool,
}

impl Overlap {
    pub(crate) fn new(sizes: [usize; 2], seeds: usize) -> Self {
        let sizes = sizes.map(|size| size.saturating_sub(seeds) as f32);
        let smaller = sizes[0].min(sizes[1]);
        let least = 0.5 + LEAST_SHARE * smaller;
        let overlap = Self {
            sizes,
            least,
            pairs: 0.0,
            missed: 0.0,
            least_offset: f32::MIN,
            is_settled: false,
        };
        overlap.with_pairs(FIRST_GUESS * smaller)
    }

    pub(crate) fn with_pairs(self, pairs: f32) -> Self {
        Self { pairs: pairs.min(self.smaller()), ..self }
    }

    fn smaller(&self) -> f32 {
        self.sizes[0].min(self.sizes[1])
    }

    /// The number of true pairs, found or not.
    pub(crate) fn all_pairs(&self) -> f32 {
        self.pairs + self.missed
    }

    /// The log-odds of a pair with no evidence, against both of its entities' staying unmatched.
    pub(crate) fn log_prior(&self) -> f32 {
        let unmatched = self.unmatched(self.pairs);
        (self.pairs.max(self.least) / unmatched[0] / unmatched[1]).ln()
    }

    /// The odds that an entity of each side has no partner.
    pub(crate) fn unmatched_odds(&self) -> [f32; 2] {
        self.unmatched(self.all_pairs())
            .map(|unmatched| unmatched / self.all_pairs().max(self.least))
    }

    fn unmatched(&self, pairs: f32) -> [f32; 2] {
        self.sizes.map(|size| (size - pairs).max(SPARE_SHARE * size) + SPARE_ENTITIES)
    }

    /// What is added to every pair's ratio: the prior, or more if the scorer is too timid here.
    pub(crate) fn offset(&self) -> f32 {
        self.log_prior().max(self.least_offset)
    }

    pub(crate) fn open_lefts(&self) -> f32 {
        self.sizes[0]
    }

    /// Turns a chance under this overlap's offset into one under another.
    fn under(&self, offset: f32) -> impl Fn(&f32) -> f32 + Copy + use<> {
        let factor = (offset - self.offset()).exp();
        move |&chance| chance * factor / (1.0 - chance + chance * factor)
    }

    /// The offsets that one estimate may move between.
    fn reach(&self) -> [f32; 2] {
        [-LONGEST_STEP, LONGEST_STEP].map(|step| self.offset() + step)
    }

    /// The least offset under which the left entities' chances would agree with the standouts.
    pub(crate) fn least_offset(&self, chances: &[f32], standouts: &Standouts) -> f32 {
        let [lowest, highest] = self.reach();
        let steps = (0..=20).map(|step| lowest + (highest - lowest) * step as f32 / 20.0);
        let steps: Vec<_> = steps.filter(|&it| it <= self.log_prior() + MOST_CORRECTION).collect();
        let refused =
            steps.partition_point(|&it| !standouts.allow(chances.iter().map(self.under(it))));
        steps.get(refused).or(steps.last()).filter(|_| refused > 0).copied().unwrap_or(f32::MIN)
    }

    /// The next estimate, from each left entity's chance of having a partner under this one.
    /// The entities of `held_back` do have one: as in capture and recapture, the share of them that
    /// was found is also the share of all true pairs that was found.
    pub(crate) fn reestimated(self, chances: &[f32], least_offset: f32, held_back: &[u32]) -> Self {
        let (mut next, [lowest, highest]) = (Self { least_offset, ..self }, self.reach());
        if self.is_settled {
            return next;
        }
        let now = |next: &Self| self.under(next.offset().clamp(lowest, highest));
        // With no seeds to measure it, the share that was found is taken to be `otherwise`.
        let all_pairs = |next: &Self, otherwise: f32| {
            let (now, count) = (now(next), held_back.len() as f32);
            let recaptured = sum(held_back.iter().map(|&left| now(&chances[left as usize])));
            let recall = (recaptured + RULE_WEIGHT * otherwise) / (count + RULE_WEIGHT);
            (sum(chances.iter().map(now)) / recall.max(LEAST_RECALL)).max(count).min(self.smaller())
        };
        for _ in 0..8 {
            next.pairs = all_pairs(&next, 1.0);
        }

        let usual = self.with_pairs(self.smaller() / 2.0).log_prior();
        let (now, usually) = (now(&next), self.under(usual + next.offset() - next.log_prior()));
        let found = 1e-6 + sum(chances.iter().map(now));
        let doubtful = sum(chances.iter().map(|it| now(it) * (1.0 - usually(it))));
        let all = all_pairs(&next, found / (found + MISSED_PER_DOUBTFUL * doubtful));
        Self { missed: (all - next.pairs).max(0.0), ..next }
    }

    /// The same overlap once `count` of its pairs have become seeds. Those measured it, and so it
    /// is not estimated again without them.
    pub(crate) fn without(self, count: usize) -> Self {
        let sizes = self.sizes.map(|size| size - count as f32);
        let share = (1.0 - count as f32 / self.all_pairs()).max(0.0);
        Self { sizes, is_settled: true, missed: self.missed * share, ..self }
            .with_pairs(self.pairs * share)
    }
}

/// In double precision. `Iterator::sum` gives minus zero for no terms, which would be printed so.
pub(crate) fn sum(terms: impl Iterator<Item = f32>) -> f32 {
    terms.fold(0.0, |sum, it| sum + f64::from(it)) as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use ieum_graph::sigmoid;

    /// The estimate for 1,000 entities a side, of which `clear` have a candidate beyond doubt and
    /// the others one that chance explains.
    fn estimate(clear: usize, held_back: &[u32]) -> f32 {
        let mut overlap = Overlap::new([1000, 1000], 0);
        for _ in 0..8 {
            let ratio = |left| if left < clear { 25.0 } else { 1.0 };
            let chances: Vec<_> =
                (0..1000).map(|it| sigmoid(ratio(it) + overlap.log_prior())).collect();
            overlap = overlap.reestimated(&chances, f32::MIN, held_back);
        }
        overlap.all_pairs()
    }

    #[test]
    fn the_estimate_is_the_number_of_clear_pairs() {
        for clear in [0, 50, 800] {
            assert!(
                (estimate(clear, &[]) - clear as f32).abs() <= 0.03 * clear as f32 + 0.5,
                "{clear}"
            );
        }
    }

    #[test]
    fn seeds_that_were_not_found_raise_it() {
        let half_found: Vec<u32> = (100..300).collect();
        assert!((estimate(200, &half_found) - 400.0).abs() < 25.0);
    }
}
