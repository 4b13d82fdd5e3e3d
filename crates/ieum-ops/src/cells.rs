//! Near neighbours among very many rows, by searching only the nearest cells of a k-means partition
//! (Jégou, Douze and Schmid 2011).

use candle_core::{Result, Tensor};
use rayon::prelude::*;

use crate::{Activation, Metric, Neighbour, SparseGraph, gather_rows, nearest, sparse_product};

/// How many cells a query searches. More miss fewer neighbours, and cost time in proportion.
const PROBES: usize = 24;
/// How many neighbours one cell may give. The best ten are exact among the cells searched.
const FROM_A_CELL: usize = 10;
const SAMPLES_PER_CELL: usize = 24;
const ITERATIONS: usize = 4;
/// Queries that are answered together, which bounds the memory.
const BLOCK: usize = 1 << 15;

/// As [`nearest`] by Euclidean distance, but a neighbour in a far cell is missed. The cost for a
/// query grows with the square root of the keys.
pub fn nearest_in_cells(queries: &Tensor, keys: &Tensor, k: usize) -> Result<Vec<Vec<Neighbour>>> {
    let count = 3 * keys.dim(0)?.isqrt();
    if count <= PROBES {
        return nearest(queries, keys, k, Metric::Euclidean);
    }
    let centres = centres(keys, count)?;
    let members = nearest_cells(keys, &centres, 1)?;
    let mut found = Vec::with_capacity(queries.dim(0)?);
    for first in (0..queries.dim(0)?).step_by(BLOCK) {
        let queries = queries.narrow(0, first, BLOCK.min(queries.dim(0)? - first))?;
        let askers = nearest_cells(&queries, &centres, PROBES)?;
        let search = |(askers, members): (&Vec<u32>, &Vec<u32>)| {
            nearest(
                &gather_rows(&queries, askers)?,
                &gather_rows(keys, members)?,
                k.min(FROM_A_CELL),
                Metric::Euclidean,
            )
        };
        let answers = askers.par_iter().zip(&members).map(search).collect::<Result<Vec<_>>>()?;
        found.resize(first + queries.dim(0)?, Vec::new());
        for ((askers, members), answers) in askers.iter().zip(&members).zip(answers) {
            for (&asker, near) in askers.iter().zip(answers) {
                let near =
                    near.into_iter().map(|it| Neighbour { key: members[it.key as usize], ..it });
                found[first + asker as usize].extend(near);
            }
        }
        found[first..].par_iter_mut().for_each(|near: &mut Vec<Neighbour>| {
            near.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.key.cmp(&b.key)));
            near.truncate(k);
            near.shrink_to_fit();
        });
    }
    Ok(found)
}

/// Lloyd's iterations on evenly spaced rows. A cell that empties keeps its centre.
fn centres(keys: &Tensor, count: usize) -> Result<Tensor> {
    let spaced = |rows: &Tensor, wanted: usize| {
        let (all, wanted) = (rows.dim(0)?, wanted.min(rows.dim(0)?));
        gather_rows(rows, &Vec::from_iter((0..wanted).map(|at| (at * all / wanted) as u32)))
    };
    let sample = spaced(keys, SAMPLES_PER_CELL * count)?;
    let mut centres = spaced(&sample, count)?;
    for _ in 0..ITERATIONS {
        let (mut cells, rows) =
            (nearest_cells(&sample, &centres, 1)?, Tensor::cat(&[&sample, &centres], 0)?);
        for (cell, own) in cells.iter_mut().zip(sample.dim(0)? as u32..) {
            cell.extend(cell.is_empty().then_some(own));
        }
        let shares = cells.iter().flat_map(|cell| cell.iter().map(|_| 1.0 / cell.len() as f32));
        let shares = Tensor::from_iter(shares, keys.device())?;
        centres = sparse_product(
            &SparseGraph::from_rows(rows.dim(0)?, cells)?,
            &shares,
            &rows,
            Activation::Identity,
        )?;
    }
    Ok(centres)
}

/// For each cell, the rows that count it among their `probes` nearest.
fn nearest_cells(rows: &Tensor, centres: &Tensor, probes: usize) -> Result<Vec<Vec<u32>>> {
    let mut cells = vec![Vec::new(); centres.dim(0)?];
    for (near, row) in nearest(rows, centres, probes, Metric::Euclidean)?.iter().zip(0..) {
        near.iter().for_each(|cell| cells[cell.key as usize].push(row));
    }
    Ok(cells)
}

#[cfg(test)]
mod tests {
    use candle_core::Device;
    use rand::RngExt;

    use super::*;
    use crate::seeded_rng;

    #[test]
    fn it_finds_nearly_all_that_the_full_search_does() -> Result<()> {
        let mut random = seeded_rng(0, "cells");
        let mut rows = |count: usize| {
            Tensor::from_iter((0..6 * count).map(|_| random.random::<f32>()), &Device::Cpu)?
                .reshape((count, 6))
        };
        let (queries, keys) = (rows(200)?, rows(3000)?);
        let (near, exact) = (
            nearest_in_cells(&queries, &keys, 5)?,
            nearest(&queries, &keys, 5, Metric::Euclidean)?,
        );
        let same = near
            .iter()
            .zip(&exact)
            .filter(|(a, b)| a.iter().map(|it| it.key).eq(b.iter().map(|it| it.key)));
        assert!(same.count() >= 198);
        Ok(())
    }
}
