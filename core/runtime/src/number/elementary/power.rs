//! xʸ = exp(y ln x).

use core::f64::consts::{LN_2, LOG2_E};

use super::exponential::{self, of_reduced, scale};
use super::{Bits, LN_2_TAIL, ROUNDER, logarithm, redo};

/// x to the power y, with the special cases of IEEE 754.
///
/// The absolute error of y ln x, which reaches 745, is the relative error of the result. So the
/// logarithm has ten more bits than an `f64`, and is rounded only after k ln 2 has been taken away.
#[inline(always)]
pub fn pow<V: Bits>(x: V, y: V) -> V {
    let base = x.if_zero(V::constant(1.0), x.abs());
    let (head, tail) = logarithm::in_two_parts(base);
    let product = y * head;
    let product_tail = y.mul_add(tail, y.mul_sub(head, product));
    let exponent = product + product_tail;
    let doublings = exponent.mul_add(V::constant(LOG2_E), V::constant(ROUNDER));
    let k = doublings - V::constant(ROUNDER);
    let r = k.neg_mul_add(V::constant(LN_2), product)
        + k.neg_mul_add(V::constant(LN_2_TAIL), product_tail);
    let mantissa = of_reduced(r);
    let mut result = scale(mantissa, doublings);

    let extreme = exponential::is_extreme(exponent);
    if !extreme.or(logarithm::is_extreme(x)).any_top_bit() {
        return result;
    }
    // Zero and negative bases are common, as under a contact that is open, so they stay on lanes.
    if extreme.any_top_bit() {
        result = extreme.if_top_bit(scale_far(mantissa, k, product), result);
    }
    result = of_any_sign(x, y, result);
    let special = logarithm::is_extreme(base).or(y.abs().exceeds(V::constant(f64::MAX)));
    if special.any_top_bit() {
        return redo(special, [x, y], result, libm::pow);
    }
    result
}

/// 2ᵏ `mantissa`, in two steps so that it may overflow or underflow. Its logarithm is about `exponent`.
#[inline(always)]
fn scale_far<V: Bits>(mantissa: V, k: V, exponent: V) -> V {
    let (one, rounder) = (V::constant(1.0), V::constant(ROUNDER));
    let first = k.mul_add(V::constant(0.5), rounder);
    let scaled = scale(mantissa, first) * scale(one, k - (first - rounder) + rounder);
    let limit = exponent.if_positive(V::constant(f64::INFINITY), V::constant(0.0));
    (exponent.abs() - V::constant(750.0)).if_positive(limit, scaled)
}

/// xʸ for a finite y, from |x|ʸ, which is given as 1 where x is zero.
#[inline(always)]
fn of_any_sign<V: Bits>(x: V, y: V, size: V) -> V {
    let of_zero = y.if_positive(V::constant(0.0), y.if_zero(size, V::constant(f64::INFINITY)));
    let (size, half) = (x.if_zero(of_zero, size), y * V::constant(0.5));
    let if_whole = (half.ceil() - half).if_zero(size, -size);
    let if_negative = (y.ceil() - y).if_zero(if_whole, x.if_zero(size, V::constant(f64::NAN)));
    x.if_top_bit(if_negative, size)
}

/// The bits of a number are nearly its logarithm, and a parabola is nearly 2ᶠ for |f| ≤ ½.
#[inline(always)]
pub fn rough_power<V: Bits>(x: V, exponent: f64) -> V {
    const TWO_TO_32: f64 = 4_294_967_296.0;
    let log = x.shift_right::<32>().or(V::constant(TWO_TO_32)) - V::constant(TWO_TO_32 + 1022.957);
    let doublings = log.mul_add(V::constant(exponent), V::constant(ROUNDER));
    let f = log.mul_sub(V::constant(exponent), doublings - V::constant(ROUNDER));
    let parabola = f.mul_add(V::constant(0.2403), V::constant(0.7036)).mul_add(f, V::constant(1.0));
    scale(parabola, doublings)
}
