//! Finds the bin of each value of a tile.
//!
//! Bisection serves any edges on any processor. With AVX2, a cell whose edges differ within 32 bits
//! of their range takes two rounds of sixteen comparisons instead. Both find the same bins.

use super::bins::{Table, key, value};
use super::{BINS, ROUNDER, Row, TILE};
use crate::number::{Block, Real};

/// The rows that are searched together, and stay in the first-level cache meanwhile.
const ROWS: usize = 64;
/// The edges' positions run from 0 to this, and those of the values from −1 to one more.
const SPAN: f64 = (1 << 30) as f64;

/// The position of each bin's upper edge: every sixteenth, then all by sixteens. The unused are `i32::MAX`.
#[derive(Clone, Debug)]
#[repr(align(64))]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "only AVX-512 reads it"))]
struct Positions {
    coarse: [i32; 16],
    fine: [[i32; 16]; 16],
}

/// What the searches of one tile need beside its tables.
#[derive(Debug)]
pub(super) struct Guide {
    origin: Block,
    scale: Block,
    positions: Vec<Option<Positions>>,
}

/// The position of `x`, in the low bits. It never falls as `x` rises, and a blank has the last.
#[inline(always)]
fn position<V: Real>(x: V, origin: V, scale: V) -> V {
    ((x - origin) * scale).at_most(V::constant(SPAN + 1.0)).at_least(V::constant(-1.0))
        + V::constant(ROUNDER)
}

impl Guide {
    pub fn new(tables: &[Table; TILE]) -> Self {
        let mut guide =
            Self { origin: Block::default(), scale: Block::default(), positions: Vec::new() };
        for (cell, table) in tables.iter().enumerate() {
            let edges = &table[1..table.partition_point(|&key| key < i64::MAX).max(1)];
            let [origin, end] =
                [edges.first(), edges.last()].map(|key| key.map_or(0.0, |&key| value(key)));
            let scale = (SPAN / (end - origin)).clamp(f64::MIN_POSITIVE, f64::MAX);
            (guide.origin.0[cell], guide.scale.0[cell]) = (origin, scale);
            let mut all = [i32::MAX; BINS];
            for (slot, &edge) in all.iter_mut().zip(edges) {
                *slot = position(value(edge), origin, scale).to_bits() as i32;
            }
            // A value at an edge's own position needs bisection after all, so such values must be rare.
            let is_spread = all[..edges.len()].windows(2).all(|pair| pair[0] + 16 < pair[1]);
            guide.positions.push(is_spread.then(|| Positions {
                coarse: std::array::from_fn(|i| all[16 * i + 15]),
                fine: std::array::from_fn(|i| all.as_chunks().0[i]),
            }));
        }
        guide
    }

    /// Counts the values of the first cells into their bins. A blank is counted past the last edge.
    #[inline(always)]
    pub fn count<V: Real<Pack = Block>>(
        &self,
        tables: &[Table],
        rows: &[Row],
        counts: &mut [[u16; BINS]; TILE],
    ) {
        let (origin, scale) = (V::load(&self.origin), V::load(&self.scale));
        let mut places = [Row::default(); ROWS];
        for rows in rows.chunks(ROWS) {
            for (row, place) in rows.iter().zip(&mut places) {
                position(V::load(row), origin, scale).store(place);
            }
            for (cell, (table, counts)) in tables.iter().zip(&mut *counts).enumerate() {
                #[cfg(target_arch = "x86_64")]
                if let Some(positions) = &self.positions[cell]
                    && crate::number::InstructionSet::chosen()
                        >= crate::number::InstructionSet::Avx2
                {
                    // SAFETY: the processor has AVX2, and every one that does has `popcnt`.
                    unsafe { wide::count(positions, table, &places, rows, cell, counts) };
                    continue;
                }
                bisect_all(table, rows, cell, counts);
            }
        }
    }
}

/// Without a branch, which would be mispredicted half of the time. The hint's own checks are slow in a debug build.
#[inline(always)]
fn step(table: &Table, key: i64, bin: usize, stride: usize) -> usize {
    let passed = table[(bin + stride) % BINS] <= key;
    if cfg!(debug_assertions) {
        bin + stride * passed as usize
    } else {
        std::hint::select_unpredictable(passed, bin + stride, bin)
    }
}

/// The bins of four values, whose searches overlap to hide the latency of each.
#[inline(always)]
fn bisect(table: &Table, [a, b, c, d]: [f64; 4]) -> [usize; 4] {
    let (a, b, c, d) = (key(a), key(b), key(c), key(d));
    let ([mut i, mut j, mut k, mut l], mut stride) = ([0; 4], BINS / 2);
    while stride > 0 {
        (i, j) = (step(table, a, i, stride), step(table, b, j, stride));
        (k, l) = (step(table, c, k, stride), step(table, d, l, stride));
        stride /= 2;
    }
    [i, j, k, l]
}

#[inline(never)]
fn bisect_all(table: &Table, rows: &[Row], cell: usize, counts: &mut [u16; BINS]) {
    let (fours, rest) = rows.as_chunks();
    for [a, b, c, d] in fours {
        let [i, j, k, l] = bisect(table, [a.0[cell], b.0[cell], c.0[cell], d.0[cell]]);
        counts[i % BINS] += 1;
        counts[j % BINS] += 1;
        counts[k % BINS] += 1;
        counts[l % BINS] += 1;
    }
    for row in rest {
        counts[bisect(table, [row.0[cell]; 4])[0]] += 1;
    }
}

/// Calling this is the one `unsafe` of the reducer. Counting takes three fifths of the time
/// that it takes by bisection.
#[cfg(target_arch = "x86_64")]
mod wide {
    use std::arch::x86_64::*;

    use super::{BINS, Positions, Row, Table, bisect};

    /// Twice the number of `edges` below `place`.
    #[inline]
    #[target_feature(enable = "avx2,popcnt")]
    fn twice_below(edges: &[i32; 16], place: __m256i) -> usize {
        let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = *edges;
        let low = _mm256_cmpgt_epi32(place, _mm256_setr_epi32(a, b, c, d, e, f, g, h));
        let high = _mm256_cmpgt_epi32(place, _mm256_setr_epi32(i, j, k, l, m, n, o, p));
        _mm256_movemask_epi8(_mm256_packs_epi32(low, high)).count_ones() as usize
    }

    #[target_feature(enable = "avx2,popcnt")]
    pub(super) fn count(
        positions: &Positions,
        table: &Table,
        places: &[Row],
        rows: &[Row],
        cell: usize,
        counts: &mut [u16; BINS],
    ) {
        for (place, row) in places.iter().zip(rows) {
            let place = place.0[cell].to_bits() as i32;
            let wide = _mm256_set1_epi32(place);
            let group = twice_below(&positions.coarse, wide) / 2 % 16;
            let bin = (16 * group + twice_below(&positions.fine[group], wide) / 2) % BINS;
            if positions.fine.as_flattened()[bin] == place {
                count_tied(table, row.0[cell], counts);
            } else {
                counts[bin] += 1;
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn count_tied(table: &Table, x: f64, counts: &mut [u16; BINS]) {
        counts[bisect(table, [x; 4])[0]] += 1;
    }
}
