//! sin, cos, exp and ln in vector code, within 2 ulp. They need fused multiply-add.
//!
//! Each reduces its argument and evaluates a Chebyshev fit (mpmath's `chebyfit` at 60 digits).
//! A lane outside the fast range is redone as one `f64`, leaving the others as they are.

use core::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E};

use super::{LANES, Number, Real};

/// Lanes whose bits can be worked on.
pub trait Bits: Real {
    /// How many registers it fills.
    const REGISTERS: usize = 1;

    /// Bitwise and.
    fn and(self, other: Self) -> Self;
    /// Bitwise or.
    fn or(self, other: Self) -> Self;
    /// Bitwise exclusive or.
    fn xor(self, other: Self) -> Self;
    /// The sum as 64-bit integers.
    fn add_bits(self, other: Self) -> Self;
    /// Shifts each lane as a 64-bit integer.
    fn shift_left<const BY: i32>(self) -> Self;
    /// Shifts each lane as an unsigned 64-bit integer.
    fn shift_right<const BY: i32>(self) -> Self;
    /// `then` where the top bit is set, and `otherwise` elsewhere.
    fn if_top_bit(self, then: Self, otherwise: Self) -> Self;
    /// All ones where `self` is above `limit` or is NaN.
    fn exceeds(self, limit: Self) -> Self;
    /// Whether any lane has its top bit set.
    fn any_top_bit(self) -> bool;
}

/// Adding 1.5 × 2⁵² rounds to a whole number and leaves it in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;
/// What `FRAC_PI_2` lacks of π/2, in two parts.
const HALF_PI_TAIL: [f64; 2] = [6.123233995736766e-17, -1.4973849048591698e-33];
/// What `LN_2` lacks of ln 2.
const LN_2_TAIL: f64 = 2.3190468138462996e-17;

/// (sin r / r − 1) / r², in powers of r², for |r| ≤ π/4.
const SIN: [f64; 6] = [
    -0.16666666666666666,
    0.008333333333330925,
    -0.00019841269836722418,
    2.755731608381636e-06,
    -2.5051127944014188e-08,
    1.5917848524808262e-10,
];
/// (cos r − 1 + r²/2) / r⁴, likewise.
const COS: [f64; 6] = [
    0.041666666666666664,
    -0.0013888888888887382,
    2.480158729874307e-05,
    -2.7557317260008837e-07,
    2.0876143827993133e-09,
    -1.1382456778061306e-11,
];
/// (eʳ − 1 − r) / r², in powers of r, for |r| ≤ ln 2 / 2.
const EXP: [f64; 10] = [
    0.5000000000000001,
    0.16666666666666669,
    0.04166666666662394,
    0.008333333333330048,
    0.0013888888917307917,
    0.0001984126986312606,
    2.4801521149665677e-05,
    2.7557268347499137e-06,
    2.762015799025116e-07,
    2.510043897623718e-08,
];
/// (2 atanh s / s − 2) / s², in powers of s², for |s| ≤ 0.1716.
const LN: [f64; 8] = [
    0.666666666666667,
    0.3999999999989931,
    0.2857142862606338,
    0.22222211120449298,
    0.1818289017031397,
    0.15331686868638428,
    0.14616878919029822,
    0.0,
];

/// A polynomial in `x`, taken two terms at a time to halve the chain of dependent operations.
#[inline(always)]
fn polynomial<V: Real, const N: usize>(coefficients: &[f64; N], x: V, square: V) -> V {
    let mut i = N - 2;
    let mut sum = V::constant(coefficients[i + 1]).mul_add(x, V::constant(coefficients[i]));
    while i > 0 {
        i -= 2;
        sum = sum.mul_add(
            square,
            V::constant(coefficients[i + 1]).mul_add(x, V::constant(coefficients[i])),
        );
    }
    sum
}

/// The sine and the cosine, from x = k π/2 + r.
#[inline(always)]
pub fn sin_cos<V: Bits>(x: V) -> (V, V) {
    let quarters = x.mul_add(V::constant(FRAC_2_PI), V::constant(ROUNDER));
    let k = quarters - V::constant(ROUNDER);
    let r = k.neg_mul_add(V::constant(FRAC_PI_2), x);
    let r = k.neg_mul_add(V::constant(HALF_PI_TAIL[0]), r);
    // The last part is too small to matter in the powers of r, so they need not wait for it.
    let r2 = r * r;
    let r = k.neg_mul_add(V::constant(HALF_PI_TAIL[1]), r);
    let r4 = r2 * r2;
    let sin = polynomial(&SIN, r2, r4).mul_add(r2 * r, r);
    let cos = polynomial(&COS, r2, r4).mul_add(r4, r2.mul_add(V::constant(-0.5), V::constant(1.0)));

    let odd = quarters.shift_left::<63>();
    let half_turn = quarters.shift_left::<62>().and(V::constant(-0.0));
    let (sin, cos) =
        (odd.if_top_bit(cos, sin).xor(half_turn), odd.if_top_bit(sin, cos).xor(half_turn.xor(odd)));

    // Unlike a comparison, a subtraction leaves the multipliers free, and they bound the speed.
    let huge = V::constant(1e9) - x.abs();
    if huge.any_top_bit() {
        core::hint::cold_path();
        return (redo(huge, x, sin, Number::sin), redo(huge, x, cos, Number::cos));
    }
    (sin, cos)
}

/// Inlines a few, and loops over many so that a large kernel compiles quickly.
#[inline(always)]
pub fn sin_cos_each<V: Bits, const N: usize>(angles: [V; N]) -> [(V, V); N] {
    #[inline(always)]
    fn all<V: Bits>(angles: &[V], results: &mut [(V, V)]) {
        for (result, angle) in results.iter_mut().zip(angles) {
            *result = angle.sin_cos();
        }
    }
    let mut results = [(V::constant(0.0), V::constant(0.0)); N];
    match N {
        1 => results[0] = angles[0].sin_cos(),
        2 => (results[0], results[1]) = (angles[0].sin_cos(), angles[1].sin_cos()),
        _ => V::out_of_line(
            #[inline(always)]
            || all(&angles, &mut results),
        ),
    }
    results
}

/// eˣ = 2ᵏ eʳ, from x = k ln 2 + r.
#[inline(always)]
pub fn exp<V: Bits>(x: V) -> V {
    let doublings = x.mul_add(V::constant(LOG2_E), V::constant(ROUNDER));
    let k = doublings - V::constant(ROUNDER);
    let r = k.neg_mul_add(V::constant(LN_2_TAIL), k.neg_mul_add(V::constant(LN_2), x));
    let r2 = r * r;
    let result = (polynomial(&EXP, r, r2).mul_add(r2, r) + V::constant(1.0))
        .add_bits(doublings.shift_left::<52>());

    let extreme = x.abs().exceeds(V::constant(707.0));
    if extreme.any_top_bit() {
        core::hint::cold_path();
        return redo(extreme, x, result, Number::exp);
    }
    result
}

/// The natural logarithm.
#[inline(always)]
pub fn ln<V: Bits>(x: V) -> V {
    const TWO_TO_52: f64 = 4_503_599_627_370_496.0;
    // x = 2ᵏ (1 + f), with 1 + f between √½ and √2.
    let shifted = x.add_bits(V::constant(f64::from_bits(1f64.to_bits() - FRAC_1_SQRT_2.to_bits())));
    let k =
        shifted.shift_right::<52>().xor(V::constant(TWO_TO_52)) - V::constant(TWO_TO_52 + 1023.0);
    let mantissa = shifted.and(V::constant(f64::from_bits((1 << 52) - 1)));
    let f = mantissa.add_bits(V::constant(FRAC_1_SQRT_2)) - V::constant(1.0);
    // ln(1 + f) = 2 atanh s = f − s (f − s² LN(s²)).
    let s = f / (f + V::constant(2.0));
    let s2 = s * s;
    let correction = s2.neg_mul_add(polynomial(&LN, s2, s2 * s2), f);
    let result =
        k.mul_add(V::constant(LN_2), f - s.mul_sub(correction, k * V::constant(LN_2_TAIL)));

    let below = V::constant(f64::MIN_POSITIVE).exceeds(x);
    let extreme = below.or(x.exceeds(V::constant(1e307)));
    if extreme.any_top_bit() {
        core::hint::cold_path();
        return redo(extreme, x, result, Number::ln);
    }
    result
}

/// The bits of a number are nearly its logarithm, and a parabola is nearly 2ᶠ for |f| ≤ ½.
#[inline(always)]
pub fn rough_power<V: Bits>(x: V, exponent: f64) -> V {
    const TWO_TO_32: f64 = 4_294_967_296.0;
    let log = x.shift_right::<32>().or(V::constant(TWO_TO_32)) - V::constant(TWO_TO_32 + 1022.957);
    let doublings = log.mul_add(V::constant(exponent), V::constant(ROUNDER));
    let f = log.mul_sub(V::constant(exponent), doublings - V::constant(ROUNDER));
    let parabola = f.mul_add(V::constant(0.2403), V::constant(0.7036)).mul_add(f, V::constant(1.0));
    parabola.add_bits(doublings.shift_left::<52>())
}

/// `function(x)` in the lanes where `chosen` has its top bit, and `fast` in the others.
#[inline(always)]
fn redo<V: Bits>(chosen: V, x: V, fast: V, function: fn(f64) -> f64) -> V {
    #[cold]
    #[inline(never)]
    fn apply(values: &mut [f64], function: fn(f64) -> f64) {
        values.iter_mut().for_each(|value| *value = function(*value));
    }
    let mut values = [0.0; LANES];
    x.write(&mut values);
    apply(&mut values[..V::WIDTH], function);
    chosen.if_top_bit(V::read(&values), fast)
}

/// `function` of each lane of `a` and `b`.
#[inline(always)]
pub fn each_lane<V: Real>(a: V, b: V, function: fn(f64, f64) -> f64) -> V {
    #[inline(never)]
    fn apply<V: Real>(a: &mut [f64], b: &[f64], function: fn(f64, f64) -> f64) {
        a[..V::WIDTH].iter_mut().zip(b).for_each(|(a, b)| *a = function(*a, *b));
    }
    let (mut first, mut second) = ([0.0; LANES], [0.0; LANES]);
    a.write(&mut first);
    b.write(&mut second);
    apply::<V>(&mut first, &second, function);
    V::read(&first)
}
