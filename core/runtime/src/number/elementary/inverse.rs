//! asin, acos, atan and atan2. Each is a multiple of π/4 plus the function of a small argument.

use core::f64::consts::FRAC_PI_2;

use super::{Bits, HALF_PI_TAIL, polynomial, redo, times_sign};

/// (asin s / s − 1) / s², in powers of s², for |s| ≤ 1/2.
const ASIN: [f64; 13] = [
    0.16666666666666669,
    0.07499999999998433,
    0.04464285714635543,
    0.030381944138531247,
    0.02237217294214989,
    0.017352392720869973,
    0.013971212973552933,
    0.011479177415184906,
    0.01032281435018578,
    0.005457506718640358,
    0.01740087944269402,
    -0.014851887071247204,
    0.028757851367421566,
];
/// (atan t / t − 1) / t², in powers of t², for |t| ≤ 9/16.
const ATAN: [f64; 14] = [
    -0.3333333333333333,
    0.1999999999999954,
    -0.14285714285619253,
    0.11111111103368228,
    -0.09090908760561164,
    0.07692299214245689,
    -0.06666524957840812,
    0.058807336981517244,
    -0.0525013252801122,
    0.04686955295342718,
    -0.04037619755777613,
    0.030792150824093895,
    -0.017592942533465893,
    0.005333229353036613,
];

/// k π/2 + u + u z P(z), where what the sum of the first two terms rounds off joins the third.
#[inline(always)]
fn assemble<V: Bits, const N: usize>(k: V, u: V, z: V, fit: &[f64; N]) -> V {
    let head = k.mul_add(V::constant(FRAC_PI_2), u);
    let tail = k.mul_add(V::constant(HALF_PI_TAIL[0]), k.mul_sub(V::constant(FRAC_PI_2), head) + u);
    head + polynomial(fit, z, z * z).mul_add(u * z, tail)
}

/// For asin |x| = π/2 − 2 asin s, with s² = (1 − |x|) / 2, which is exact from |x| = 1/2 on. Gives a
/// number that is positive there; 2s there and |x| elsewhere; and s² there and x² elsewhere.
#[inline(always)]
fn half_angle<V: Bits>(x: V) -> (V, V, V) {
    let (size, half) = (x.abs(), V::constant(0.5));
    let (far, square) = (size - half, size.neg_mul_add(half, half));
    let root = square.sqrt();
    (far, far.if_positive(root + root, size), far.if_positive(square, size * size))
}

/// The inverse sine.
#[inline(always)]
pub fn asin<V: Bits>(x: V) -> V {
    let (far, u, z) = half_angle(x);
    let k = far.if_positive(V::constant(1.0), V::constant(0.0));
    times_sign(assemble(k, far.if_positive(-u, u), z, &ASIN), x)
}

/// The inverse cosine: π/2 − asin x in the middle, 2 asin s near 1, and π − 2 asin s near −1.
#[inline(always)]
pub fn acos<V: Bits>(x: V) -> V {
    let ((far, u, z), one) = (half_angle(x), V::constant(1.0));
    let k = far.if_positive(one - times_sign(one, x), one);
    assemble(k, times_sign(far.if_positive(u, -u), x), z, &ASIN)
}

/// Gives k and t such that the angle of the point (x, y) in the first quadrant is k π/2 + atan t.
///
/// With a the smaller coordinate and b the larger, atan(a / b) = π/4 + atan((a − b) / (a + b)). That
/// is used from a = 9b/16 on, where a − b is exact and the angle is above 1/2.
#[inline(always)]
fn octant<V: Bits>(y: V, x: V) -> (V, V) {
    let (a, b, one) = (x.at_most(y), x.at_least(y), V::constant(1.0));
    let diagonal = a.mul_sub(V::constant(16.0), b * V::constant(9.0));
    let t = diagonal.if_positive(a - b, a) / diagonal.if_positive(a + b, b.if_zero(one, b));
    let steep = x - y;
    let k = diagonal.if_positive(V::constant(0.5), steep.if_top_bit(one, V::constant(0.0)));
    (k, times_sign(t, steep))
}

/// The inverse tangent.
#[inline(always)]
pub fn atan<V: Bits>(x: V) -> V {
    let (k, t) = octant(x.abs(), V::constant(1.0));
    times_sign(assemble(k, t, t * t, &ATAN), x)
}

/// The angle of the point (x, y).
#[inline(always)]
pub fn atan2<V: Bits>(y: V, x: V) -> V {
    let (k, t) = octant(y.abs(), x.abs());
    let k = x.if_top_bit(V::constant(2.0) - k, k);
    let result = times_sign(assemble(k, times_sign(t, x), t * t, &ATAN), y);

    let extreme = (x.abs() + y.abs()).exceeds(V::constant(1e307));
    if extreme.any_top_bit() {
        return redo(extreme, [y, x], result, libm::atan2);
    }
    result
}
