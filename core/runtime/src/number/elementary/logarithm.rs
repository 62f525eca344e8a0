//! ln x = k ln 2 + ln(1 + f), from x = 2ᵏ (1 + f) with 1 + f between √½ and √2.

use core::f64::consts::{FRAC_1_SQRT_2, LN_2};

use super::{Bits, LN_2_TAIL, polynomial, redo};

/// (2 atanh s / s − 2) / s², in powers of s², for |s| ≤ 0.1716.
const LN: [f64; 7] = [
    0.666666666666667,
    0.3999999999989931,
    0.2857142862606338,
    0.22222211120449298,
    0.1818289017031397,
    0.15331686868638428,
    0.14616878919029822,
];
/// (2 atanh(u/2) − u − u³/12) / u⁵, in powers of u², for |u| ≤ 0.3432.
const PRECISE_LN: [f64; 8] = [
    0.0125,
    0.0022321428571429195,
    0.0004340277777667019,
    8.877840984161339e-05,
    1.8780023125484803e-05,
    4.06945974099683e-06,
    8.931129420128106e-07,
    2.2360714931052864e-07,
];
/// 1/12, in two parts.
const TWELFTH: [f64; 2] = [1.0 / 12.0, 4.625929269271485e-18];

/// k and f, for a positive normal number.
#[inline(always)]
fn reduce<V: Bits>(x: V) -> (V, V) {
    const TWO_TO_52: f64 = 4_503_599_627_370_496.0;
    let shifted = x.add_bits(V::constant(f64::from_bits(1f64.to_bits() - FRAC_1_SQRT_2.to_bits())));
    let k =
        shifted.shift_right::<52>().xor(V::constant(TWO_TO_52)) - V::constant(TWO_TO_52 + 1023.0);
    let mantissa = shifted.and(V::constant(f64::from_bits((1 << 52) - 1)));
    (k, mantissa.add_bits(V::constant(FRAC_1_SQRT_2)) - V::constant(1.0))
}

/// Has its top bit set where x is not a positive normal number, or is nearly infinite.
#[inline(always)]
pub(super) fn is_extreme<V: Bits>(x: V) -> V {
    V::constant(f64::MIN_POSITIVE).exceeds(x).or(x.exceeds(V::constant(1e307)))
}

/// The natural logarithm.
#[inline(always)]
pub fn ln<V: Bits>(x: V) -> V {
    let (k, f) = reduce(x);
    // ln(1 + f) = 2 atanh s = f − s (f − s² LN(s²)).
    let s = f / (f + V::constant(2.0));
    let s2 = s * s;
    let correction = s2.neg_mul_add(polynomial(&LN, s2, s2 * s2), f);
    let result =
        k.mul_add(V::constant(LN_2), f - s.mul_sub(correction, k * V::constant(LN_2_TAIL)));

    let extreme = is_extreme(x);
    if extreme.any_top_bit() {
        return redo(extreme, [x; 2], result, |x, _| libm::log(x));
    }
    result
}

/// The logarithm of a positive normal number to 63 bits, as the sum of two numbers.
///
/// ln(1 + f) = u + u³/12 + u⁵ P(u²), with u = f / (1 + f/2). The first two terms carry the errors of
/// their roundings along as tails, which a fused multiply-add finds exactly.
#[inline(always)]
pub(super) fn in_two_parts<V: Bits>(x: V) -> (V, V) {
    let ((k, f), one) = (reduce(x), V::constant(1.0));
    let half = f * V::constant(0.5);
    let inverse = one / (one + half);
    let u = f * inverse;
    let u_tail = u.neg_mul_add(half, f - u) * inverse;
    let square = u * u;
    let cube = square * u;
    let cube_tail = u.mul_sub(u, square).mul_add(u, square.mul_sub(u, cube));

    let twelfth = V::constant(TWELFTH[0]);
    let series = cube.mul_add(twelfth, u);
    let series_tail = cube.mul_add(twelfth, u - series);
    let head = k.mul_add(V::constant(LN_2), series);
    let head_tail = k.mul_sub(V::constant(LN_2), head) + series;

    // The slope of the series is 1 / (1 − u²/4).
    let slope = square.mul_add(V::constant(0.0625), V::constant(0.25)).mul_add(square, one);
    let tails = k.mul_add(V::constant(LN_2_TAIL), u_tail.mul_add(slope, series_tail + head_tail));
    let rest =
        polynomial(&PRECISE_LN, square, square * square).mul_add(square, V::constant(TWELFTH[1]));
    (head, cube.mul_add(rest, cube_tail.mul_add(twelfth + rest, tails)))
}
