//! Counting values into bins whose edges are fixed. Counts are integers, so they merge in any order.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::search::Guide;
use super::{BINS, BLANK, Row, TILE};
use crate::ensemble::shape::wrap;
use crate::number::{Block, Real};

/// The [`key`] of each bin's lower edge. Bin 0 has none, and bins that are not in use have `i64::MAX`.
pub(crate) type Table = [i64; BINS];

/// An integer that sorts as `x` does, with the two zeros equal: integers compare more quickly.
#[inline(always)]
pub(crate) fn key(x: f64) -> i64 {
    let bits = x.to_bits() as i64;
    if bits < 0 { i64::MIN.wrapping_sub(bits) } else { bits }
}

/// The inverse of [`key`].
#[inline(always)]
pub(crate) fn value(key: i64) -> f64 {
    f64::from_bits(if key < 0 { i64::MIN.wrapping_sub(key) } else { key } as u64)
}

pub(crate) fn table(edges: &[f64]) -> Table {
    std::array::from_fn(|bin| {
        if bin == 0 { i64::MIN } else { edges.get(bin - 1).map_or(i64::MAX, |&edge| key(edge)) }
    })
}

/// A histogram for each cell, then one for the wrapped values of each cell in `wrapped`.
#[derive(Debug)]
pub(crate) struct Bins {
    /// The cells, ascending, that span too many turns for their wrapped density to follow from their own bins.
    pub wrapped: Vec<usize>,
    /// The cells' tables and then the wrapped ones, each kind padded to whole tiles.
    pub tables: Vec<Table>,
    guides: Vec<Guide>,
    /// The counts, a tile to a lock. All threads share them, so memory does not grow with threads.
    counts: Vec<Mutex<Box<[[u64; BINS]; TILE]>>>,
}

impl Bins {
    pub fn new(wrapped: Vec<usize>, tables: Vec<Table>) -> Self {
        let counts =
            (0..tables.len() / TILE).map(|_| Mutex::new(Box::new([[0; BINS]; TILE]))).collect();
        let guides = tables.as_chunks().0.iter().map(Guide::new).collect();
        Self { wrapped, tables, guides, counts }
    }

    pub fn tile(&self, tile: usize) -> MutexGuard<'_, Box<[[u64; BINS]; TILE]>> {
        self.counts[tile].lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn tiles(&self) -> usize {
        self.counts.len()
    }

    /// The first tile of wrapped values.
    pub fn first_wrapped(&self) -> usize {
        self.tiles() - self.wrapped.len().div_ceil(TILE)
    }

    /// The inner edges of one histogram, and its counts, of which there is one more.
    pub fn column(&self, column: usize) -> (Vec<f64>, Vec<u64>) {
        let edges: Vec<f64> = self.tables[column][1..]
            .iter()
            .take_while(|&&key| key != i64::MAX)
            .map(|&key| value(key))
            .collect();
        let counts = self.tile(column / TILE)[column % TILE][..=edges.len()].to_vec();
        (edges, counts)
    }

    pub fn merge(&mut self, other: &Self) {
        for tile in 0..self.tiles() {
            for (ours, theirs) in
                self.tile(tile).as_flattened_mut().iter_mut().zip(other.tile(tile).as_flattened())
            {
                *ours += theirs;
            }
        }
    }

    /// Counts the first `width` columns of `rows`, of which `blanks` values are [`BLANK`].
    #[inline(always)]
    pub(super) fn count<V: Real<Pack = Block>>(
        &self,
        tile: usize,
        rows: &[Row],
        width: usize,
        blanks: [u16; TILE],
    ) {
        let (tables, mut fresh) = (&self.tables[tile * TILE..][..width], [[0; BINS]; TILE]);
        self.guides[tile].count::<V>(tables, rows, &mut fresh);
        let mut counts = self.tile(tile);
        for (cell, (counts, fresh)) in counts.iter_mut().zip(&mut fresh).enumerate().take(width) {
            // Blanks were counted past the last edge, in use or not, where they are taken out again.
            if blanks[cell] > 0 {
                let last = if fresh[BINS - 1] > 0 {
                    BINS - 1
                } else {
                    tables[cell].partition_point(|&key| key < i64::MAX) - 1
                };
                fresh[last] = fresh[last].saturating_sub(blanks[cell]);
            }
            for (count, fresh) in counts.iter_mut().zip(fresh) {
                *count += u64::from(*fresh);
            }
        }
    }

    /// Counts the wrapped values of a chunk.
    #[inline(always)]
    pub(super) fn count_wrapped<V: Real<Pack = Block>>(
        &self,
        values: &[f64],
        cells: usize,
        rows: &mut [Row],
    ) {
        for (tile, group) in self.wrapped.chunks(TILE).enumerate() {
            let mut blanks = [0; TILE];
            for (row, sample) in rows.iter_mut().zip(values.chunks_exact(cells)) {
                for (column, &cell) in group.iter().enumerate() {
                    blanks[column] += u16::from(sample[cell].is_nan());
                    row.0[column] = if sample[cell].is_nan() { BLANK } else { wrap(sample[cell]) };
                }
            }
            self.count::<V>(self.first_wrapped() + tile, rows, group.len(), blanks);
        }
    }
}
