//! Finds the bin of each value, in eight cells at once.
//!
//! An even grid over a cell's edges says where to begin, and a few steps of bisection finish. The
//! grid only saves steps: the bins that are found are those of a full search.

use super::bins::{Table, key, value};
use super::{BINS, Row, TILE};
use crate::number::{Block, Real};

/// Searches that advance together, to hide the latency of each. Their tables fit the first-level cache.
pub(super) const ABREAST: usize = 8;
const GRID: usize = 1024;
/// Adding 2⁵² rounds to a whole number, and leaves it in the low bits.
const ROUNDER: f64 = 4_503_599_627_370_496.0;

/// Where the searches of one tile begin.
#[derive(Debug)]
pub(super) struct Guide {
    origin: Block,
    scale: Block,
    /// For each group of cells, the steps that its most crowded grid point needs.
    steps: [u32; TILE / ABREAST],
    /// For each cell and grid point, a bin that is at most 2^steps − 1 below the right one.
    first: Box<[[u8; GRID]; TILE]>,
}

/// A value made ready for its search.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Probes {
    keys: [i64; ABREAST],
    points: [f64; ABREAST],
}

/// The grid point nearest to `x`, in the low bits. It never falls as `x` rises, and a blank has the last.
#[inline(always)]
fn grid_point<V: Real>(x: V, origin: V, scale: V) -> V {
    let place = ((x - origin) * scale).at_most(V::constant((GRID - 1) as f64));
    place.at_least(V::constant(0.0)) + V::constant(ROUNDER)
}

impl Guide {
    pub fn new(tables: &[Table; TILE]) -> Self {
        let mut guide = Self {
            origin: Block::default(),
            scale: Block::default(),
            steps: [0; _],
            first: Box::new([[0; GRID]; TILE]),
        };
        for (cell, table) in tables.iter().enumerate() {
            let edges = &table[1..table.partition_point(|&key| key < i64::MAX).max(1)];
            let [origin, end] =
                [edges.first(), edges.last()].map(|key| key.map_or(0.0, |&key| value(key)));
            let scale = ((GRID - 1) as f64 / (end - origin)).clamp(f64::MIN_POSITIVE, f64::MAX);
            (guide.origin.0[cell], guide.scale.0[cell]) = (origin, scale);
            let mut crowds = [0_u8; GRID];
            for &edge in edges {
                crowds[grid_point(value(edge), origin, scale).to_bits() as usize % GRID] += 1;
            }
            let (steps, mut below) = (&mut guide.steps[cell / ABREAST], 0);
            for (first, crowd) in guide.first[cell].iter_mut().zip(crowds) {
                *steps = (*steps).max(u8::BITS - crowd.leading_zeros());
                (*first, below) = (below, below + crowd);
            }
        }
        for (cells, steps) in guide.first.chunks_mut(ABREAST).zip(guide.steps) {
            let highest = (BINS - (1 << steps)) as u8;
            cells.as_flattened_mut().iter_mut().for_each(|first| *first = highest.min(*first));
        }
        guide
    }

    /// The bin in which the blanks of a cell are counted.
    pub fn blank_bin(&self, cell: usize) -> usize {
        usize::from(self.first[cell][GRID - 1]) + (1 << self.steps[cell / ABREAST]) - 1
    }

    /// Counts the values of each cell into its bins.
    #[inline(always)]
    pub fn count<V: Real<Pack = Block>>(
        &self,
        tables: &[Table; TILE],
        rows: &[Row],
        counts: &mut [[u16; BINS]; TILE],
    ) {
        let (origin, scale) = (V::load(&self.origin), V::load(&self.scale));
        let mut probes = [[Probes::default(); 64]; TILE / ABREAST];
        for rows in rows.chunks(64) {
            for (i, row) in rows.iter().enumerate() {
                let mut points = Block::default();
                grid_point(V::load(row), origin, scale).store(&mut points);
                for (group, probes) in probes.iter_mut().enumerate() {
                    let [a, b, c, d, e, f, g, h] = row.0.as_chunks().0[group];
                    let keys = [key(a), key(b), key(c), key(d), key(e), key(f), key(g), key(h)];
                    probes[i] = Probes { keys, points: points.0.as_chunks().0[group] };
                }
            }
            for (group, counts) in counts.as_chunks_mut().0.iter_mut().enumerate() {
                let (tables, first) =
                    (&tables.as_chunks().0[group], &self.first.as_chunks().0[group]);
                SEARCHES[self.steps[group] as usize](
                    tables,
                    first,
                    &probes[group][..rows.len()],
                    counts,
                );
            }
        }
    }
}

type Search = fn(&[Table; ABREAST], &[[u8; GRID]; ABREAST], &[Probes], &mut [[u16; BINS]; ABREAST]);

const SEARCHES: [Search; 9] = [
    search::<0>,
    search::<1>,
    search::<2>,
    search::<3>,
    search::<4>,
    search::<5>,
    search::<6>,
    search::<7>,
    search::<8>,
];

/// Repeats a statement for each of the eight cells, which a loop does slowly until it is optimised.
macro_rules! abreast {
    (|$cell:ident| $statement:expr) => { abreast!($cell, $statement, 0 1 2 3 4 5 6 7) };
    ($cell:ident, $statement:expr, $($index:literal)*) => { $({ let $cell = $index; $statement; })* };
}

fn search<const STEPS: u32>(
    tables: &[Table; ABREAST],
    first: &[[u8; GRID]; ABREAST],
    probes: &[Probes],
    counts: &mut [[u16; BINS]; ABREAST],
) {
    for Probes { keys, points } in probes {
        let mut bins = [0; ABREAST];
        abreast!(|cell| bins[cell] = first[cell][points[cell].to_bits() as usize % GRID] as usize);
        let mut stride = (1 << STEPS) / 2;
        while stride > 0 {
            abreast!(|cell| {
                let higher = (bins[cell] + stride) % BINS;
                bins[cell] = choose(tables[cell][higher] <= keys[cell], higher, bins[cell]);
            });
            stride /= 2;
        }
        abreast!(|cell| counts[cell][bins[cell] % BINS] += 1);
    }
}

/// Without a branch, which would be mispredicted half of the time. The hint's own checks are slow in a debug build.
#[inline(always)]
fn choose(condition: bool, then: usize, otherwise: usize) -> usize {
    if cfg!(debug_assertions) {
        otherwise + condition as usize * (then - otherwise)
    } else {
        std::hint::select_unpredictable(condition, then, otherwise)
    }
}
