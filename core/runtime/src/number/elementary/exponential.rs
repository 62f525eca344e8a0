//! eˣ = 2ᵏ eʳ, from x = k ln 2 + r with |r| ≤ ln 2 / 2.

use core::f64::consts::{LN_2, LOG2_E};

use super::{Bits, LN_2_TAIL, ROUNDER, polynomial, redo};

/// (eʳ − 1 − r) / r², in powers of r.
const EXP: [f64; 10] = [
    0.5000000000000001,
    0.16666666666666669,
    0.04166666666662413,
    0.008333333333330062,
    0.0013888888917213717,
    0.00019841269863053618,
    2.4801521295954376e-05,
    2.7557268459997064e-06,
    2.7620088445409746e-07,
    2.510038549551032e-08,
];

/// The number k with the [`ROUNDER`] still in it, and r.
#[inline(always)]
pub(super) fn reduce<V: Bits>(x: V) -> (V, V) {
    let doublings = x.mul_add(V::constant(LOG2_E), V::constant(ROUNDER));
    let k = doublings - V::constant(ROUNDER);
    (doublings, k.neg_mul_add(V::constant(LN_2_TAIL), k.neg_mul_add(V::constant(LN_2), x)))
}

/// eʳ.
#[inline(always)]
pub(super) fn of_reduced<V: Bits>(r: V) -> V {
    let r2 = r * r;
    polynomial(&EXP, r, r2).mul_add(r2, r) + V::constant(1.0)
}

/// 2ᵏ x, where that and x are normal numbers. `doublings` is k plus the [`ROUNDER`].
#[inline(always)]
pub(super) fn scale<V: Bits>(x: V, doublings: V) -> V {
    x.add_bits(doublings.shift_left::<52>())
}

/// Has its top bit set where eˣ may not be a normal number.
#[inline(always)]
pub(super) fn is_extreme<V: Bits>(x: V) -> V {
    x.abs().exceeds(V::constant(707.0))
}

/// The exponential.
#[inline(always)]
pub fn exp<V: Bits>(x: V) -> V {
    let (doublings, r) = reduce(x);
    let (result, extreme) = (scale(of_reduced(r), doublings), is_extreme(x));
    if extreme.any_top_bit() {
        return redo(extreme, [x; 2], result, |x, _| libm::exp(x));
    }
    result
}
