//! The coefficients found so far in a step, and their convolutions.
//!
//! They lie in rows, one for each order from 1. Lanes that fill only part of a pack are laid side by
//! side, so that the histories of a small model stay in the first cache.

use crate::number::Real;

/// How many packs hold this many values.
pub(super) const fn packs<V: Real>(values: usize) -> usize {
    values.div_ceil(V::PARTS)
}

#[inline(always)]
pub(super) fn get<V: Real>(row: &[V::Pack], index: usize) -> V {
    V::load_from(&row[index / V::PARTS], index % V::PARTS * V::WIDTH)
}

#[inline(always)]
pub(super) fn set<V: Real>(row: &mut [V::Pack], index: usize, value: V) {
    value.store_from(&mut row[index / V::PARTS], index % V::PARTS * V::WIDTH);
}

/// The orders 1 to k − 1 of every history.
pub struct Past<'a, V: Real> {
    pub(super) rows: &'a [V::Pack],
    /// The packs in a row.
    pub(super) length: usize,
}

impl<V: Real> Past<'_, V> {
    /// Σ aⱼ bₖ₋ⱼ for each of these pairs of histories. The sums run from the middle outwards, so
    /// most of the work need not wait for the latest order.
    #[inline(always)]
    pub fn convolve<const N: usize>(&self, pairs: [[usize; 2]; N]) -> [V; N] {
        let (length, mut sums) = (self.length, [V::constant(0.0); N]);
        let half = self.rows.len() / (2 * length) * length;
        let (mut lower, upper) = self.rows.split_at(half);
        let (middle, mut upper) = upper.split_at(upper.len() - half);
        if middle.len() >= length {
            let middle = &middle[..length];
            for i in 0..N {
                let [a, b] = pairs[i];
                let product = get::<V>(middle, a) * get(middle, b);
                sums[i] = if a == b { product * V::constant(0.5) } else { product };
            }
        }
        while lower.len() >= length && upper.len() >= length {
            let (low, high);
            (lower, low) = lower.split_at(lower.len() - length);
            (high, upper) = upper.split_at(length);
            let low = &low[..length];
            for i in 0..N {
                let [a, b] = pairs[i];
                sums[i] = get::<V>(low, a).mul_add(get(high, b), sums[i]);
                if a != b {
                    sums[i] = get::<V>(high, a).mul_add(get(low, b), sums[i]);
                }
            }
        }
        for i in 0..N {
            if pairs[i][0] == pairs[i][1] {
                sums[i] = sums[i] + sums[i];
            }
        }
        sums
    }
}
