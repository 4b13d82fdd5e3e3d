//! Shortlists of near rows for both of two large tables, in one pass over all pairs.
//!
//! Numbers are rounded to fifteen levels, so that a whole product fits in 16 bits and AVX2 takes four
//! times as many a cycle as it does floats. The caller ranks each shortlist by exact distances.

use std::arch::x86_64::__m256i;

use pulp::cast;
use pulp::x86::V3;
use rayon::prelude::*;

/// Levels run from minus this to this, and are so many standard deviations apart (Max 1960).
const TOP_LEVEL: i16 = 7;
const STEP: f32 = 0.35;
/// In a wider row, half a squared distance could overflow.
const WIDEST: usize = 320;
/// The left rows and the right rows whose pairs fill the registers.
const LEFTS: usize = 4;
const RIGHTS: usize = 32;
/// The left rows that stay in the first-level cache while the right ones pass.
const CACHED_LEFTS: usize = 64;
/// Each table is cut into so many parts, whatever the number of threads.
const PARTS: usize = 32;

/// For each row of each table, at least `count` rows of the other that are about the nearest. `None`
/// if the processor or the width does not suit.
pub(super) fn shortlists(
    tables: [&[f32]; 2],
    width: usize,
    count: usize,
) -> Option<[Vec<Vec<u32>>; 2]> {
    let simd = V3::try_new().filter(|_| width <= WIDEST && width.is_multiple_of(2))?;
    let [lefts, rights] = rounded(tables, width);
    let mut lefts = parts(&lefts, width, |rows, first| Part::left(rows, width, first, count));
    let mut rights = parts(&rights, width, |rows, first| Part::right(rows, width, first, count));
    // As in a round-robin tournament, no part is in two meetings at once.
    for _ in 0..PARTS {
        lefts.par_iter_mut().zip(&mut rights).for_each(|(left, right)| {
            simd.vectorize(
                #[inline(always)]
                || meet(simd, left, right, width / 2),
            );
        });
        rights.rotate_left(1);
    }
    let lefts = lefts.into_par_iter().flat_map_iter(|part| part.lists.finish());
    let rights = rights.into_par_iter().flat_map_iter(|part| part.lists.finish());
    Some([lefts.collect(), rights.collect()])
}

/// `make` is given each part's levels and the number of its first row. The last parts may be empty.
fn parts<T: Send>(levels: &[i8], width: usize, make: impl Fn(&[i8], u32) -> T + Sync) -> Vec<T> {
    let rows = (levels.len() / width).div_ceil(PARTS).next_multiple_of(RIGHTS);
    let start = |at: usize| (at * rows * width).min(levels.len());
    let part = |at: usize| make(&levels[start(at)..start(at + 1)], (at * rows) as u32);
    (0..PARTS).into_par_iter().map(part).collect()
}

/// Both tables' levels, about their common mean.
fn rounded(tables: [&[f32]; 2], width: usize) -> [Vec<i8>; 2] {
    let rows = || tables.iter().flat_map(|table| table.chunks_exact(width));
    let (count, mut means) = (rows().count() as f64, vec![0f64; width]);
    for row in rows() {
        means.iter_mut().zip(row).for_each(|(mean, &value)| *mean += f64::from(value) / count);
    }
    let centred = |(&value, mean): (&f32, &f64)| f64::from(value) - mean;
    let squares = rows().flat_map(|row| row.iter().zip(&means).map(centred)).map(|it| it * it);
    let step = f64::from(STEP) * (squares.sum::<f64>() / count / width as f64).sqrt();
    let (top, means) = (f64::from(TOP_LEVEL), &means);
    let level = move |it| (centred(it) / step).round().clamp(-top, top) as i8;
    tables.map(|table| {
        table
            .par_chunks_exact(width)
            .flat_map_iter(|row| row.iter().zip(means).map(level))
            .collect()
    })
}

/// Some rows of one table, padded with zeros to fill the registers.
struct Part<Step> {
    /// For each group of rows, each two columns of them all.
    steps: Vec<Step>,
    /// What each row adds to a product to make it minus half the squared distance.
    offsets: Vec<i16>,
    lists: Shortlists,
}

/// Two levels of each left row, made unsigned, and twice over since a word is cheaper to broadcast.
type LeftStep = [[u8; 4]; LEFTS];
type RightStep = [[i8; 2]; RIGHTS];

impl<Step> Part<Step> {
    /// `step` lays out two columns of a `group` of rows. `excess` is what the other table's levels
    /// have been raised by.
    fn new(
        (rows, width): (&[i8], usize),
        (first, count): (u32, usize),
        (group, step): (usize, impl Fn(&dyn Fn(usize) -> [i8; 2]) -> Step),
        excess: i16,
    ) -> Self {
        let (size, level) = (rows.len() / width, |at: usize| rows.get(at).copied().unwrap_or(0));
        let padded = size.next_multiple_of(group);
        let places = (0..padded)
            .step_by(group)
            .flat_map(|row| (0..width).step_by(2).map(move |column| (row, column)));
        let steps = places.map(|(row, column)| {
            step(&|at| [0, 1].map(|next| level((row + at) * width + column + next)))
        });
        let offset = |row: &[i8]| {
            let terms =
                row.iter().map(|&it| i16::from(it)).map(|it| i32::from(it * (it + 2 * excess)));
            (-terms.sum::<i32>() / 2) as i16
        };
        let mut offsets = Vec::from_iter(rows.chunks_exact(width).map(offset));
        offsets.resize(padded, 0);
        Self { steps: steps.collect(), offsets, lists: Shortlists::new(first, size, padded, count) }
    }
}

impl Part<LeftStep> {
    fn left(rows: &[i8], width: usize, first: u32, count: usize) -> Self {
        let unsigned = |[a, b]: [i8; 2]| [a, b, a, b].map(|it| (i16::from(it) + TOP_LEVEL) as u8);
        let step = |of: &dyn Fn(usize) -> [i8; 2]| std::array::from_fn(|at| unsigned(of(at)));
        Self::new((rows, width), (first, count), (LEFTS, step), 0)
    }
}

impl Part<RightStep> {
    /// Its offsets also take back what the left rows gained by being made unsigned.
    fn right(rows: &[i8], width: usize, first: u32, count: usize) -> Self {
        let step = |of: &dyn Fn(usize) -> [i8; 2]| std::array::from_fn(of);
        Self::new((rows, width), (first, count), (RIGHTS, step), TOP_LEVEL)
    }
}

/// Offers every pair of two parts to both of its ends.
#[inline(always)]
fn meet(simd: V3, left: &mut Part<LeftStep>, right: &mut Part<RightStep>, steps: usize) {
    let (avx, avx2) = (simd.avx, simd.avx2);
    let cached = left.steps.chunks(CACHED_LEFTS / LEFTS * steps);
    for (cached, first_left) in cached.zip((0..).step_by(CACHED_LEFTS)) {
        for (panel, column) in right.steps.chunks_exact(steps).zip((0..).step_by(RIGHTS)) {
            let offsets: [__m256i; 2] =
                cast(right.offsets.as_chunks::<RIGHTS>().0[column / RIGHTS]);
            for (group, row) in cached.chunks_exact(steps).zip((first_left..).step_by(LEFTS)) {
                let mut sums = [offsets; LEFTS];
                for (lefts, &rights) in group.iter().zip(panel) {
                    let rights: [__m256i; 2] = cast(rights);
                    for (sums, &own) in sums.iter_mut().zip(lefts) {
                        let own = avx._mm256_set1_epi32(cast(own));
                        for (sum, &rights) in sums.iter_mut().zip(&rights) {
                            *sum =
                                avx2._mm256_add_epi16(*sum, avx2._mm256_maddubs_epi16(own, rights));
                        }
                    }
                }
                let bars: [__m256i; 2] =
                    cast(right.lists.bars.as_chunks::<RIGHTS>().0[column / RIGHTS]);
                for (sums, row) in sums.into_iter().zip(row..) {
                    let offset = avx._mm256_set1_epi16(left.offsets[row]);
                    let bar = avx._mm256_set1_epi16(left.lists.bars[row]);
                    for half in 0..2 {
                        let closeness = avx2._mm256_add_epi16(sums[half], offset);
                        let passes = avx2
                            ._mm256_cmpgt_epi16(closeness, avx2._mm256_min_epi16(bar, bars[half]));
                        let lanes = avx2._mm256_movemask_epi8(passes) as u32 & 0x5555_5555;
                        if lanes != 0 {
                            offer(
                                [&mut left.lists, &mut right.lists],
                                [row, column + half * RIGHTS / 2],
                                lanes,
                                cast(closeness),
                            );
                        }
                    }
                }
            }
        }
    }
}

/// `lanes` has every second bit set for each of `closeness` that may pass a bar.
#[inline(never)]
fn offer(
    [left, right]: [&mut Shortlists; 2],
    [row, first]: [usize; 2],
    mut lanes: u32,
    closeness: [i16; RIGHTS / 2],
) {
    while lanes != 0 {
        let lane = lanes.trailing_zeros() as usize / 2;
        lanes &= lanes - 1;
        if row < left.lengths.len() && first + lane < right.lengths.len() {
            left.offer(row, closeness[lane], right.first + (first + lane) as u32);
            right.offer(first + lane, closeness[lane], left.first + row as u32);
        }
    }
}

/// Each row's closest offers so far. A list fills to twice its count before it is cut back.
struct Shortlists {
    /// The number of the first row in its table.
    first: u32,
    count: usize,
    /// The closeness that an offer must exceed.
    bars: Vec<i16>,
    lengths: Vec<u32>,
    /// A closeness above a row's number, so that they sort as one.
    offers: Vec<i64>,
}

impl Shortlists {
    fn new(first: u32, rows: usize, padded: usize, count: usize) -> Self {
        let mut bars = vec![i16::MIN; rows];
        bars.resize(padded, i16::MAX);
        Self { first, count, bars, lengths: vec![0; rows], offers: vec![0; rows * 2 * count] }
    }

    #[inline]
    fn offer(&mut self, row: usize, closeness: i16, other: u32) {
        if closeness <= self.bars[row] {
            return;
        }
        let (list, length) =
            (&mut self.offers[row * 2 * self.count..][..2 * self.count], &mut self.lengths[row]);
        list[*length as usize] = -(i64::from(closeness) << 32) | i64::from(other);
        *length += 1;
        if *length as usize == list.len() {
            self.bars[row] = -(*list.select_nth_unstable(self.count - 1).1 >> 32) as i16;
            *length = self.count as u32;
        }
    }

    fn finish(mut self) -> impl Iterator<Item = Vec<u32>> {
        self.lengths.into_iter().enumerate().map(move |(row, length)| {
            let list = &mut self.offers[row * 2 * self.count..][..length as usize];
            list.sort_unstable();
            list.iter().take(self.count).map(|&offer| offer as u32).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(12))]

        #[test]
        fn a_shortlist_holds_the_nearest_by_the_rounded_numbers(
            sizes in [1..1300usize, 1..150usize],
            half_width in 1..10usize,
            count in 1..9usize,
        ) {
            let width = 2 * half_width;
            let [left, right] = sizes.map(|rows| {
                let values = crate::check::random(&rows.to_string(), &[rows * width], &candle_core::Device::Cpu);
                values.unwrap().to_vec1::<f32>().unwrap()
            });
            let Some(found) = shortlists([&left, &right], width, count) else { return Ok(()) };
            let levels = rounded([&left, &right], width);
            for side in 0..2 {
                prop_assert_eq!(found[side].len(), sizes[side]);
                for (own, found) in levels[side].chunks(width).zip(&found[side]) {
                    let square = |other: &[i8]| own.iter().zip(other).map(|(a, b)| i32::from(a - b).pow(2)).sum();
                    let mut all: Vec<i32> = levels[1 - side].chunks(width).map(square).collect();
                    let found = Vec::from_iter(found.iter().map(|&other| all[other as usize]));
                    all.sort_unstable();
                    all.truncate(count);
                    prop_assert_eq!(found.len(), all.len());
                    // Each row's offset is halved in whole numbers.
                    prop_assert!(found.iter().zip(&all).all(|(found, best)| (found - best).abs() <= 2));
                }
            }
        }
    }
}
