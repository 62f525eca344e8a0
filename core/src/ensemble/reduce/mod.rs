//! Reduces chunks of samples to sums and counts, with the same bits in whatever order they come.
//!
//! A *cell* is one series at one output time. A chunk holds a row of cells for each sample, and is
//! reduced a *tile* of neighbouring cells at a time, one cell to a SIMD lane.

pub(super) mod bins;
pub(super) mod edges;
mod moments;
mod search;
#[cfg(test)]
mod tests;
mod tree;

pub(super) use bins::Bins;
pub(super) use moments::Moments;
pub(super) use tree::Tree;

use crate::number::{Block, LANES, Real, dispatch};

/// The bins of one cell.
pub(super) const BINS: usize = 256;
/// The cells of one tile.
pub(super) const TILE: usize = LANES;
/// Stands for the values of a sample after it has failed: the NaN whose key is the greatest.
pub(super) const BLANK: f64 = f64::from_bits(i64::MAX as u64);

/// Adding 1.5 × 2⁵² rounds to a whole number, and leaves it in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// One sample's values in a tile.
type Row = Block;

/// One thread's working space.
pub(super) struct Reducer {
    /// For each cell, whether it is an angle.
    angles: Vec<bool>,
    rows: Vec<Row>,
}

impl Reducer {
    pub fn new(angles: Vec<bool>) -> Self {
        Self { angles, rows: Vec::new() }
    }

    /// The moments of each cell of a chunk, whose values are also counted into `bins`.
    /// Each value is finite, or [`BLANK`] if `gaps`.
    pub fn reduce(&mut self, values: &[f64], gaps: bool, bins: Option<&Bins>) -> Vec<Moments> {
        let cells = self.angles.len();
        self.rows.resize(values.len() / cells, Row::default());
        let mut moments = Vec::with_capacity(cells);
        dispatch!(Block, |V| self.tiles::<V>(values, gaps, bins, &mut moments));
        moments
    }

    #[inline(always)]
    fn tiles<V: Real<Pack = Block>>(
        &mut self,
        values: &[f64],
        gaps: bool,
        bins: Option<&Bins>,
        moments: &mut Vec<Moments>,
    ) {
        let cells = self.angles.len();
        for (tile, angles) in self.angles.chunks(TILE).enumerate() {
            let width = angles.len();
            for (row, sample) in self.rows.iter_mut().zip(values.chunks_exact(cells)) {
                match sample[tile * TILE..].first_chunk() {
                    Some(whole) => row.0 = *whole,
                    None => {
                        *row = Row::default();
                        row.0[..width].copy_from_slice(&sample[tile * TILE..]);
                    }
                }
            }
            let found = moments::of_tile::<V>(&self.rows, gaps, angles.contains(&true));
            moments.extend(&found[..width]);
            if let Some(bins) = bins {
                let blanks = found.map(|cell| self.rows.len() as u16 - cell.count as u16);
                bins.count::<V>(tile, &self.rows, width, blanks);
            }
        }
        if let Some(bins) = bins {
            bins.count_wrapped::<V>(values, cells, &mut self.rows);
        }
    }
}
