//! sinh, cosh and tanh.

use super::exponential::{is_extreme, of_reduced, reduce, scale};
use super::{Bits, ROUNDER, polynomial, redo, times_sign};

/// (sinh r / r − 1) / r², in powers of r², for |r| ≤ ln 2 / 2.
const SINH: [f64; 5] = [
    0.16666666666666669,
    0.008333333333330062,
    0.00019841269863053618,
    2.7557268459997064e-06,
    2.510038549551032e-08,
];
/// (cosh r − 1) / r², likewise.
const COSH: [f64; 5] = [
    0.5000000000000001,
    0.04166666666662413,
    0.0013888888917213717,
    2.4801521295954376e-05,
    2.7620088445409746e-07,
];
/// tanh x = x + x³ TANH_ABOVE(x²) / (1 + x² TANH_BELOW(x²)), for |x| ≤ 0.625.
const TANH_ABOVE: [f64; 3] = [-0.3333333333333333, -0.020498799708498872, -0.0001991780435861287];
const TANH_BELOW: [f64; 3] = [0.4614963991254931, 0.02329133187629886, 0.0002065337374875025];

/// With |x| = k ln 2 + r and a = k ln 2, for f = sinh or cosh: f(a + r) = f(a) cosh r + f′(a) sinh r.
/// f(a) and f′(a) are 2ᵏ⁻¹ ± 2⁻ᵏ⁻¹, so nothing is divided. `sign` is that of the second term in f.
#[inline(always)]
fn by_addition_theorem<V: Bits>(x: V, sign: f64) -> V {
    let (doublings, r) = reduce(x.abs());
    let rising = scale(V::constant(0.5), doublings);
    let falling = scale(V::constant(0.5 * sign), V::constant(2.0 * ROUNDER) - doublings);
    let (value, slope) = (rising + falling, rising - falling);
    let r2 = r * r;
    let r4 = r2 * r2;
    let curved = polynomial(&COSH, r2, r4).mul_add(value, polynomial(&SINH, r2, r4) * (slope * r));
    value + slope.mul_add(r, curved * r2)
}

/// The hyperbolic sine.
#[inline(always)]
pub fn sinh<V: Bits>(x: V) -> V {
    let (result, extreme) = (times_sign(by_addition_theorem(x, -1.0), x), is_extreme(x));
    if extreme.any_top_bit() {
        return redo(extreme, [x; 2], result, |x, _| libm::sinh(x));
    }
    result
}

/// The hyperbolic cosine.
#[inline(always)]
pub fn cosh<V: Bits>(x: V) -> V {
    let (result, extreme) = (by_addition_theorem(x, 1.0), is_extreme(x));
    if extreme.any_top_bit() {
        return redo(extreme, [x; 2], result, |x, _| libm::cosh(x));
    }
    result
}

/// The hyperbolic tangent: a quotient of polynomials near zero, and 1 − 2 / (e²ˣ + 1) beyond. The two
/// share one division.
#[inline(always)]
pub fn tanh<V: Bits>(x: V) -> V {
    let one = V::constant(1.0);
    // From here on it rounds to 1.
    let size = V::constant(20.0).at_most(x.abs());
    let (doublings, r) = reduce(size + size);
    let exponential = scale(of_reduced(r), doublings);
    let x2 = size * size;
    let x4 = x2 * x2;
    let above = polynomial(&TANH_ABOVE, x2, x4) * (x2 * size);
    let below = polynomial(&TANH_BELOW, x2, x4).mul_add(x2, one);

    let far = size - V::constant(0.625);
    let quotient =
        far.if_positive(V::constant(-2.0), above) / far.if_positive(exponential + one, below);
    times_sign(far.if_positive(one, size) + quotient, x)
}
