//! The memory in which recurrences work, and the coefficients that they leave there.

use super::histories::get;
use crate::number::Real;

pub(crate) const MOST_ORDER: usize = 24;

/// k, 1 / k and 1 / (k + 1).
#[inline(always)]
pub(super) fn driven(k: usize) -> [f64; 3] {
    static TABLE: [[f64; 3]; MOST_ORDER] = {
        let (mut table, mut k) = ([[0.0; 3]; MOST_ORDER], 1);
        while k < MOST_ORDER {
            table[k] = [k as f64, 1.0 / k as f64, 1.0 / (k + 1) as f64];
            k += 1;
        }
        table
    };
    TABLE[k]
}

/// What running the recurrences leaves.
pub(crate) struct Coefficients<P> {
    pub order: usize,
    /// The outputs of order 0, then the rows of the histories.
    pub(super) memory: Vec<P>,
    /// `order + 1` coefficients for each variable, and then for each root, whose last is not found.
    pub series: Vec<P>,
}

impl<P: Copy + Default> Coefficients<P> {
    pub fn new(order: usize) -> Self {
        Self { order, memory: Vec::new(), series: Vec::new() }
    }

    #[inline]
    pub(super) fn make_room(&mut self, series: usize, memory: usize) {
        self.series.resize(series * (self.order + 1), P::default());
        self.memory.resize(memory, P::default());
    }

    /// Copies the first `count` histories out of the memory, in which `heads` packs come before
    /// rows of `length`.
    #[inline(always)]
    pub(super) fn gather<V: Real<Pack = P>>(
        &mut self,
        start: &[P],
        [count, heads, length]: [usize; 3],
        first_lane: usize,
    ) {
        let ((heads, rows), terms) = (self.memory.split_at(heads), self.order + 1);
        let series = &mut self.series[..count * terms];
        for i in 0..count {
            let first =
                if i < start.len() { V::load_from(&start[i], first_lane) } else { get(heads, i) };
            first.store_from(&mut series[i * terms], first_lane);
        }
        for (k, row) in rows.chunks_exact(length).enumerate() {
            for i in 0..count {
                get::<V>(row, i).store_from(&mut series[i * terms + k + 1], first_lane);
            }
        }
    }
}
