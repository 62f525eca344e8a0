//! sin, cos and tan, from x = k π/2 + r with |r| ≤ π/4.

use core::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use super::{Bits, HALF_PI_TAIL, ROUNDER, polynomial, redo};

/// (sin r / r − 1) / r², in powers of r².
const SIN: [f64; 6] = [
    -0.16666666666666666,
    0.008333333333330946,
    -0.0001984126983675497,
    2.755731610068303e-06,
    -2.5051131455427946e-08,
    1.591810123027412e-10,
];
/// (cos r − 1 + r²/2) / r⁴, likewise.
const COS: [f64; 6] = [
    0.041666666666666664,
    -0.0013888888888887395,
    2.4801587298763433e-05,
    -2.7557317270560326e-07,
    2.0876146024689747e-09,
    -1.1382614868556325e-11,
];
/// tan r = (r + r³ TAN_ABOVE(r²)) / (1 + r² TAN_BELOW(r²)).
const TAN_ABOVE: [f64; 3] = [-0.13338287158416398, 0.0034248115483037013, -1.786042851743345e-05];
const TAN_BELOW: [f64; 4] =
    [-0.4667162049174973, 0.02566354652080287, -0.0003118025813735407, 4.981329544673753e-07];

/// The number k with the [`ROUNDER`] still in it, k itself, and x − k `FRAC_PI_2`, which is exact.
#[inline(always)]
fn reduce<V: Bits>(x: V) -> (V, V, V) {
    let quarters = x.mul_add(V::constant(FRAC_2_PI), V::constant(ROUNDER));
    let k = quarters - V::constant(ROUNDER);
    (quarters, k, k.neg_mul_add(V::constant(FRAC_PI_2), x))
}

/// Has its top bit set where three parts of π/2 are too few. Unlike a comparison, a subtraction
/// leaves the multipliers free, and they bound the speed.
#[inline(always)]
fn is_huge<V: Bits>(x: V) -> V {
    V::constant(1e9) - x.abs()
}

/// The sine and the cosine.
#[inline(always)]
pub fn sin_cos<V: Bits>(x: V) -> (V, V) {
    let (quarters, k, r) = reduce(x);
    let r = k.neg_mul_add(V::constant(HALF_PI_TAIL[0]), r);
    // The last part is too small to matter in the powers of r, so they need not wait for it.
    let r2 = r * r;
    let r = k.neg_mul_add(V::constant(HALF_PI_TAIL[1]), r);
    // Adding zero makes a zero cube positive, so that sin(−0) is −0.
    let (r3, r4) = (r2.mul_add(r, V::constant(0.0)), r2 * r2);
    let sin = polynomial(&SIN, r2, r4).mul_add(r3, r);
    let cos = polynomial(&COS, r2, r4).mul_add(r4, r2.mul_add(V::constant(-0.5), V::constant(1.0)));

    let odd = quarters.shift_left::<63>();
    let half_turn = quarters.shift_left::<62>().and(V::constant(-0.0));
    let (sin, cos) =
        (odd.if_top_bit(cos, sin).xor(half_turn), odd.if_top_bit(sin, cos).xor(half_turn.xor(odd)));

    let huge = is_huge(x);
    if huge.any_top_bit() {
        let sin = redo(huge, [x; 2], sin, |x, _| libm::sin(x));
        return (sin, redo(huge, [x; 2], cos, |x, _| libm::cos(x)));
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

/// The tangent: tan r where k is even, and −1 / tan r where it is odd.
#[inline(always)]
pub fn tan<V: Bits>(x: V) -> V {
    let one = V::constant(1.0);
    let (quarters, k, first) = reduce(x);
    let second = k * V::constant(HALF_PI_TAIL[0]);
    let r = first - second;
    let r_tail = (first - r - second) - k.mul_sub(V::constant(HALF_PI_TAIL[0]), second);
    let r_tail = k.neg_mul_add(V::constant(HALF_PI_TAIL[1]), r_tail);
    let r2 = r * r;
    let r4 = r2 * r2;
    // The slope of the tangent times the denominator is about 1 + 0.7 r².
    let by_tail = r_tail * r2.mul_add(V::constant(0.7), one);
    let above = polynomial(&TAN_ABOVE, r2, r4).mul_add(r2 * r, by_tail);
    let below = polynomial(&TAN_BELOW, r2, r4) * r2;

    // The quotient (a + a′) / (b + b′), with one correction by its remainder.
    let odd = quarters.shift_left::<63>();
    let (a, a_tail) = (odd.if_top_bit(one, r), odd.if_top_bit(below, above));
    let (b, b_tail) = (odd.if_top_bit(r, one), odd.if_top_bit(above, below));
    let inverse = one / (b + b_tail);
    let quotient = (a + a_tail) * inverse;
    let remainder = quotient.neg_mul_add(b, a) + quotient.neg_mul_add(b_tail, a_tail);
    let result = x.if_zero(x, remainder.mul_add(inverse, quotient).xor(odd));

    let huge = is_huge(x);
    if huge.any_top_bit() {
        return redo(huge, [x; 2], result, |x, _| libm::tan(x));
    }
    result
}
