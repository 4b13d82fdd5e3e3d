//! Nearest neighbours, a block of distances at a time.

mod both_ways;
#[cfg(target_arch = "x86_64")]
mod coarse;

use candle_core::{Result, Tensor};
use rayon::prelude::*;

pub use self::both_ways::nearest_both_ways;
use crate::dense::{View, add_product};
use crate::launch::{Buffer, Launch, expect_shape, matrix};
use crate::score::Metric;
use crate::simd::{dot, row, sum_pairs, vectorised};

/// Queries and keys in one block of distances on the CPU, sized for the second-level cache.
const TILE: [usize; 2] = [192, 512];

/// The most distances that a GPU holds at once.
const GPU_BLOCK: usize = 1 << 25;

/// A row near a query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// The row's number among the keys.
    pub key: u32,
    /// Its distance from the query.
    pub distance: f32,
}

/// For each row of `queries`, the `k` nearest rows of `keys`, nearest first. Of two as near, the
/// earlier comes first. A key at no finite distance is left out.
pub fn nearest(
    queries: &Tensor,
    keys: &Tensor,
    k: usize,
    metric: Metric,
) -> Result<Vec<Vec<Neighbour>>> {
    let ((count, width), key_count) = (matrix("nearest", queries)?, keys.dim(0)?);
    expect_shape("nearest", keys, &[key_count, width])?;
    let k = k.min(key_count);
    if k == 0 {
        return Ok(vec![Vec::new(); count]);
    }
    let (queries, keys) = (queries.detach().contiguous()?, keys.detach().contiguous()?);
    let mut found = Vec::with_capacity(count);
    let block = if in_tiles(&keys) { count } else { GPU_BLOCK / key_count }.max(1);
    for first in (0..count).step_by(block) {
        let queries = queries.narrow(0, first, block.min(count - first))?;
        let best = search(&queries, &keys, k, metric)?.flatten_all()?.to_vec1::<f32>()?;
        found.extend(best.chunks_exact(2 * k).map(|best| {
            let finite = best.as_chunks().0.iter().filter(|[distance, _]| distance.is_finite());
            finite.map(|&[distance, key]| Neighbour { key: key.to_bits(), distance }).collect()
        }));
    }
    Ok(found)
}

/// Whether the CPU's search will run, which needs no block of products made beforehand.
fn in_tiles(keys: &Tensor) -> bool {
    #[cfg(all(test, target_os = "linux"))]
    if crate::tests::emulator::is_active() {
        return false;
    }
    keys.device().is_cpu()
}

/// `[queries, k, 2]`: a distance, and the bits of a key's number.
fn search(queries: &Tensor, keys: &Tensor, k: usize, metric: Metric) -> Result<Tensor> {
    let ((count, width), key_count) = (queries.dims2()?, keys.dim(0)?);
    let mut best = Buffer::zeros((count, k, 2), keys.device())?;
    let costs = if in_tiles(keys) { keys.clone() } else { all_costs(queries, keys, metric)? };
    let (scalars, inputs) = (&[key_count, width, k, metric as usize], [queries, keys, &costs]);
    Launch { kernel: "select_nearest", warps: count, scalars, indices: &[], inputs }.run(
        [best.output()],
        |[queries, keys, _], [best]| {
            let norms: Vec<_> = keys.chunks_exact(width).map(|key| -0.5 * dot(key, key)).collect();
            let tiles =
                best.par_chunks_mut(TILE[0] * k * 2).zip(queries.par_chunks(TILE[0] * width));
            tiles.for_each(|(best, queries)| {
                search_tile(queries, keys, &norms, metric, best.as_chunks_mut().0);
            });
        },
    )?;
    Ok(best.into_tensor())
}

/// For a GPU, `[queries, keys]` numbers that order each query's keys as their distances do.
fn all_costs(queries: &Tensor, keys: &Tensor, metric: Metric) -> Result<Tensor> {
    let ((count, width), key_count) = (queries.dims2()?, keys.dim(0)?);
    if metric == Metric::Euclidean {
        let halves = (keys.sqr()?.sum(1)? * 0.5)?;
        return halves.broadcast_sub(&queries.matmul(&keys.t()?)?);
    }
    let mut costs = Buffer::zeros((count, key_count), keys.device())?;
    let (warps, scalars, inputs) = (count * key_count, &[key_count, width], [queries, keys]);
    Launch { kernel: "manhattan_costs", warps, scalars, indices: &[], inputs }
        .run([costs.output()], |_, _| {})?;
    Ok(costs.into_tensor())
}

/// Ranks by closeness: `q · k - ‖k‖² / 2`, whose second term is in `norms`, or minus the L1 distance.
fn search_tile(
    queries: &[f32],
    keys: &[f32],
    norms: &[f32],
    metric: Metric,
    best: &mut [[f32; 2]],
) {
    let width = keys.len() / norms.len();
    let count = queries.len() / width;
    let k = best.len() / count;
    best.fill([f32::NEG_INFINITY, 0.0]);
    let mut tile = Vec::new();
    let tiles = keys.chunks(TILE[1] * width).zip(norms.chunks(TILE[1]));
    for ((keys, norms), first) in tiles.zip((0..).step_by(TILE[1])) {
        tile.clear();
        (0..count).for_each(|_| tile.extend_from_slice(norms));
        match metric {
            Metric::Euclidean => {
                add_product(
                    &mut tile,
                    View::new(queries, width),
                    View::new(keys, width).transposed(),
                );
            }
            Metric::Manhattan => manhattan_tile(queries, keys, width, &mut tile),
        }
        for (closeness, best) in tile.chunks_exact(norms.len()).zip(best.chunks_exact_mut(k)) {
            keep_closest(closeness, first, best);
        }
    }
    for (query, best) in queries.chunks_exact(width).zip(best.chunks_exact_mut(k)) {
        let norm = dot(query, query);
        for [value, _] in best {
            *value = match metric {
                Metric::Euclidean if value.is_finite() => (norm - 2.0 * *value).max(0.0).sqrt(),
                _ => -*value,
            };
        }
    }
}

fn manhattan_tile(queries: &[f32], keys: &[f32], width: usize, tile: &mut [f32]) {
    vectorised(
        width,
        #[inline(always)]
        |width| {
            let key_count = keys.len() / width;
            for (query, out) in queries.chunks_exact(width).zip(tile.chunks_exact_mut(key_count)) {
                for (key, out) in out.iter_mut().enumerate() {
                    *out = -sum_pairs(query, row(keys, key, width), |q, k| (q - k).abs());
                }
            }
        },
    );
}

/// Merges keys numbered from `first` into `best`, which stays sorted.
fn keep_closest(closeness: &[f32], first: u32, best: &mut [[f32; 2]]) {
    const GROUP: usize = 32;
    let last = best.len() - 1;
    vectorised(
        0,
        #[inline(always)]
        |_| {
            let (groups, rest) = closeness.as_chunks::<GROUP>();
            let mut padded = [f32::NEG_INFINITY; GROUP];
            padded[..rest.len()].copy_from_slice(rest);
            for (group, first) in groups.iter().chain([&padded]).zip((first..).step_by(GROUP)) {
                let bar = best[last][0];
                let mut closer = 0u32;
                for (lane, &value) in group.iter().enumerate() {
                    closer |= u32::from(value > bar) << lane;
                }
                while closer != 0 {
                    let lane = closer.trailing_zeros();
                    closer &= closer - 1;
                    let (value, mut place) = (group[lane as usize], last);
                    if value > best[last][0] {
                        while place > 0 && value > best[place - 1][0] {
                            best[place] = best[place - 1];
                            place -= 1;
                        }
                        best[place] = [value, f32::from_bits(first + lane)];
                    }
                }
            }
        },
    );
}
