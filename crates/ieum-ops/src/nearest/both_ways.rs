//! Each of two tables searched for the other's rows.

use candle_core::{Result, Tensor};
use rayon::prelude::*;

use super::{Neighbour, nearest};
use crate::score::Metric;
use crate::simd::{row, sum_pairs, vectorised};
use crate::table::gather_rows;

/// With fewer pairs than this, the exact search takes some seconds.
const MANY_PAIRS: usize = 1 << 31;
/// So many rows of each table check the shortlists, and so many of them may have lost their nearest.
const CHECKED: usize = 400;
const MOST_LOST: usize = 2;

/// For each row of each table, what [`nearest`] finds in the other.
type Found = [Vec<Vec<Neighbour>>; 2];

/// [`nearest`] in both directions. On a CPU with AVX2, large tables are first narrowed by rounded
/// numbers, which may lose the last few of the `k`. That is given up if it loses a sample's nearest.
pub fn nearest_both_ways(tables: [&Tensor; 2], k: usize, metric: Metric) -> Result<Found> {
    let is_large = tables[0].dim(0)?.saturating_mul(tables[1].dim(0)?) >= MANY_PAIRS;
    if is_large
        && metric == Metric::Euclidean
        && tables[0].device().is_cpu()
        && let Some(found) = through_shortlists(tables, k)?
    {
        return Ok(found);
    }
    Ok([nearest(tables[0], tables[1], k, metric)?, nearest(tables[1], tables[0], k, metric)?])
}

fn through_shortlists(tables: [&Tensor; 2], k: usize) -> Result<Option<Found>> {
    let width = crate::launch::matrix("nearest", tables[0])?.1;
    crate::launch::expect_shape("nearest", tables[1], &[tables[1].dim(0)?, width])?;
    let values = [tables[0].flatten_all()?.to_vec1()?, tables[1].flatten_all()?.to_vec1()?];
    let values = values.each_ref().map(Vec::as_slice);
    let Some([lefts, rights]) = shortlists(values, width, k + k / 4 + 8) else { return Ok(None) };
    let found = [(0, lefts), (1, rights)].map(|(side, lists)| {
        let rows = values[side].par_chunks_exact(width).zip(lists);
        rows.map(|(own, list)| ranked(own, values[1 - side], &list, k)).collect::<Vec<_>>()
    });
    for (side, found) in found.iter().enumerate() {
        let sample = Vec::from_iter((0..found.len() as u32).step_by(found.len().div_ceil(CHECKED)));
        let exact =
            nearest(&gather_rows(tables[side], &sample)?, tables[1 - side], 1, Metric::Euclidean)?;
        let is_lost = |(at, exact): &(&u32, Vec<Neighbour>)| {
            let own = row(values[side], **at as usize, width);
            let best =
                ranked(own, values[1 - side], &Vec::from_iter(exact.iter().map(|it| it.key)), 1);
            let distance = |list: &[Neighbour]| list.first().map_or(f32::MAX, |it| it.distance);
            distance(&found[**at as usize]) > distance(&best)
        };
        if sample.iter().zip(exact).filter(is_lost).count() > MOST_LOST {
            return Ok(None);
        }
    }
    Ok(Some(found))
}

#[cfg(target_arch = "x86_64")]
use super::coarse::shortlists;

#[cfg(not(target_arch = "x86_64"))]
fn shortlists(_: [&[f32]; 2], _: usize, _: usize) -> Option<[Vec<Vec<u32>>; 2]> {
    None
}

/// The `k` nearest of the listed keys.
fn ranked(query: &[f32], keys: &[f32], listed: &[u32], k: usize) -> Vec<Neighbour> {
    let mut near = Vec::with_capacity(listed.len());
    vectorised(
        query.len(),
        #[inline(always)]
        |width| {
            for &key in listed {
                let square =
                    sum_pairs(query, row(keys, key as usize, width), |a, b| (a - b) * (a - b));
                near.push(Neighbour { key, distance: square.sqrt() });
            }
        },
    );
    near.retain(|it| it.distance.is_finite());
    near.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.key.cmp(&b.key)));
    near.truncate(k);
    near
}

#[cfg(test)]
#[cfg(target_arch = "x86_64")]
mod tests {
    use candle_core::Device;

    use super::*;
    use crate::check::random;

    fn tables() -> [Tensor; 2] {
        ["left", "right"].map(|name| random(name, &[600, 64], &Device::Cpu).unwrap().detach())
    }

    #[test]
    fn shortlists_keep_each_rows_nearest() {
        let [left, right] = &tables();
        let found = through_shortlists([left, right], 10).unwrap();
        assert_eq!(found.is_some(), pulp::x86::V3::is_available());
        for (found, [queries, keys]) in found.iter().flatten().zip([[left, right], [right, left]]) {
            let exact = nearest(queries, keys, 1, Metric::Euclidean).unwrap();
            assert!(found.iter().zip(exact).all(|(found, exact)| found[0].key == exact[0].key));
        }
    }

    #[test]
    fn shortlists_are_given_up_where_rounding_hides_the_differences() {
        let apart = Tensor::from_iter((0..600).map(|row| (row % 2 * 1000) as f32), &Device::Cpu);
        let apart = apart.unwrap().unsqueeze(1).unwrap();
        let [left, right] = &tables().map(|table| table.broadcast_add(&apart).unwrap());
        assert!(through_shortlists([left, right], 10).unwrap().is_none());
    }
}
