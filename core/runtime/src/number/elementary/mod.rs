//! The elementary functions in vector code, within 2 ulp. They need fused multiply-add.
//!
//! Each reduces its argument and evaluates a fit, which `tools/coefficients.py` makes. They use only
//! operations that IEEE 754 defines to the last bit, so every instruction set gives the same result.
//! A lane outside the fast range is redone as one `f64`, leaving the others as they are.

mod circular;
mod exponential;
mod hyperbolic;
mod inverse;
mod logarithm;
mod power;

use super::{LANES, Real};

pub use circular::{sin_cos, sin_cos_each, tan};
pub use exponential::exp;
pub use hyperbolic::{cosh, sinh, tanh};
pub use inverse::{acos, asin, atan, atan2};
pub use logarithm::ln;
pub use power::{pow, rough_power};

/// Lanes whose bits can be worked on.
pub trait Bits: Real {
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
/// What `FRAC_PI_2` lacks of π/2, in two parts. Both are positive, so reduction keeps the sign of zero.
const HALF_PI_TAIL: [f64; 2] = [6.123233995736765e-17, 1.082856673921914e-32];
/// What `LN_2` lacks of ln 2.
const LN_2_TAIL: f64 = 2.3190468138462996e-17;

/// A polynomial in `x`, taken two terms at a time to halve the chain of dependent operations.
#[inline(always)]
fn polynomial<V: Real, const N: usize>(coefficients: &[f64; N], x: V, square: V) -> V {
    let mut i = (N - 1) / 2 * 2;
    let mut sum = V::constant(coefficients[N - 1]);
    if i + 1 < N {
        sum = sum.mul_add(x, V::constant(coefficients[i]));
    }
    while i > 0 {
        i -= 2;
        sum = sum.mul_add(
            square,
            V::constant(coefficients[i + 1]).mul_add(x, V::constant(coefficients[i])),
        );
    }
    sum
}

/// `size`, negated where `x` has its sign bit set.
#[inline(always)]
fn times_sign<V: Bits>(size: V, x: V) -> V {
    size.xor(x.and(V::constant(-0.0)))
}

/// `function(a, b)` in the lanes where `chosen` has its top bit, and `fast` in the others.
#[inline(always)]
fn redo<V: Bits>(chosen: V, [a, b]: [V; 2], fast: V, function: fn(f64, f64) -> f64) -> V {
    #[cold]
    #[inline(never)]
    fn apply([chosen, a, b, results]: &mut [[f64; LANES]; 4], function: fn(f64, f64) -> f64) {
        for lane in (0..LANES).filter(|&lane| chosen[lane].is_sign_negative()) {
            results[lane] = function(a[lane], b[lane]);
        }
    }
    let mut values = [[0.0; LANES]; 4];
    chosen.write(&mut values[0]);
    a.write(&mut values[1]);
    b.write(&mut values[2]);
    fast.write(&mut values[3]);
    apply(&mut values, function);
    V::read(&values[3])
}
