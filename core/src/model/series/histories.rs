//! The coefficients found so far in a step, and their convolutions.
//!
//! They lie in rows, one for each order from 1. Those of the state and the roots are whole packs, which
//! the method goes on to read. In the others, lanes that fill only part of a pack are laid side by
//! side, so that the histories of a small model stay in the first cache.

use crate::number::Real;

/// How many packs hold this many values.
pub(super) const fn packs<V: Real>(values: usize) -> usize {
    values.div_ceil(V::PARTS)
}

/// The pack that holds a value of such a row, and its first lane there.
#[inline(always)]
pub(super) fn place<V: Real>(index: usize) -> (usize, usize) {
    (index / V::PARTS, index % V::PARTS * V::WIDTH)
}

/// Repeats the body for each index. Were it a loop that the compiler chose not to unroll, the histories
/// would not be constants, and the sums would not stay in registers.
macro_rules! unrolled {
    ($index:ident < $count:ident, $body:block) => {
        const { assert!($count <= 12) };
        unrolled!($index < $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11)
    };
    ($index:ident < $count:ident, $body:block, $($value:literal)*) => {
        $(if const { $value < $count } {
            let $index: usize = $value;
            $body
        })*
    };
}

/// The orders 1 to k − 1 of every history.
pub struct Past<'a, V: Real> {
    /// The rows of whole packs, and those of the other histories.
    rows: [&'a [V::Pack]; 2],
    /// The packs in a row of each.
    lengths: [usize; 2],
    first_lane: usize,
    /// k − 1
    count: usize,
}

impl<'a, V: Real> Past<'a, V> {
    /// The first `count` of these rows.
    #[inline(always)]
    pub(super) fn new(
        rows: [&'a [V::Pack]; 2],
        lengths: [usize; 2],
        first_lane: usize,
        count: usize,
    ) -> Self {
        let holds =
            |i: usize| count.checked_mul(lengths[i]).is_some_and(|all| all <= rows[i].len());
        assert!(holds(0) && holds(1));
        Self { rows, lengths, first_lane, count }
    }

    /// A history's coefficient of order `row` + 1.
    ///
    /// # Safety
    /// `row` must be less than `self.count`.
    #[inline(always)]
    unsafe fn get(&self, row: usize, history: usize) -> V {
        let (kind, (pack, lane)) = match history.checked_sub(self.lengths[0]) {
            None => (0, (history, self.first_lane)),
            Some(index) => (1, place::<V>(index)),
        };
        let length = self.lengths[kind];
        // SAFETY: `new` has checked that there are `count` rows.
        let row = unsafe { self.rows[kind].get_unchecked(row * length..(row + 1) * length) };
        V::load_from(&row[pack], lane)
    }

    /// A history's coefficient k − 1, or zero where k is 1.
    #[inline(always)]
    pub fn latest(&self, history: usize) -> V {
        match self.count.checked_sub(1) {
            // SAFETY: the row is less than the count.
            Some(row) => unsafe { self.get(row, history) },
            None => V::constant(0.0),
        }
    }

    /// Σ aⱼ bₖ₋ⱼ for each of these pairs of histories, or half of that where a is b. The sums run from
    /// the middle outwards, so most of the work need not wait for the latest order.
    #[inline(always)]
    pub fn convolve<const N: usize>(&self, pairs: [[usize; 2]; N]) -> [V; N] {
        let (half, mut sums) = (self.count / 2, [V::constant(0.0); N]);
        if self.count % 2 == 1 {
            unrolled!(i < N, {
                let [a, b] = pairs[i];
                // SAFETY: half of an odd count is less than it.
                let product = unsafe { self.get(half, a) * self.get(half, b) };
                sums[i] = if a == b { product * V::constant(0.5) } else { product };
            });
        }
        for low in (0..half).rev() {
            let high = self.count - 1 - low;
            unrolled!(i < N, {
                let [a, b] = pairs[i];
                // SAFETY: both rows are less than the count.
                unsafe {
                    sums[i] = self.get(low, a).mul_add(self.get(high, b), sums[i]);
                    if a != b {
                        sums[i] = self.get(high, a).mul_add(self.get(low, b), sums[i]);
                    }
                }
            });
        }
        sums
    }
}
