//! The mean, spread, extremes and circular sums of one series at one time.

use std::f64::consts::TAU;

use super::{ROUNDER, Row, TILE};
use crate::number::{Block, Real};

/// What a set of values comes to. Merging is exact in `count`, `min` and `max`; the rest depends on
/// the order of merging, which the [`Tree`](super::Tree) fixes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Moments {
    pub count: f64,
    pub mean: f64,
    /// Σ (x − mean)² in units of [`unit`] squared, so that it neither overflows nor underflows.
    pub squares: f64,
    pub min: f64,
    pub max: f64,
    pub sines: f64,
    pub cosines: f64,
}

/// Half of the range, and never so small that its reciprocal overflows.
#[inline(always)]
fn unit(min: f64, max: f64) -> f64 {
    (0.5 * max - 0.5 * min).max(f64::MIN_POSITIVE)
}

impl Moments {
    pub const EMPTY: Self = Self {
        count: 0.0,
        mean: 0.0,
        squares: 0.0,
        min: f64::INFINITY,
        max: f64::NEG_INFINITY,
        sines: 0.0,
        cosines: 0.0,
    };

    /// The update of Chan, Golub and LeVeque.
    pub fn merge(&self, other: &Self) -> Self {
        if self.count == 0.0 || other.count == 0.0 {
            return if self.count == 0.0 { *other } else { *self };
        }
        let (min, max, count) =
            (self.min.min(other.min), self.max.max(other.max), self.count + other.count);
        let (scale, share) = (1.0 / unit(min, max), other.count / count);
        let rescaled = |part: &Self| part.squares * (unit(part.min, part.max) * scale).powi(2);
        let half_shift = 0.5 * other.mean - 0.5 * self.mean;
        Self {
            count,
            mean: (self.mean + half_shift * share + half_shift * share).clamp(min, max),
            squares: rescaled(self)
                + rescaled(other)
                + (half_shift * scale * 2.0).powi(2) * self.count * share,
            min,
            max,
            sines: self.sines + other.sines,
            cosines: self.cosines + other.cosines,
        }
    }

    /// The standard deviation, with n − 1 as the divisor; zero for a single value.
    pub fn deviation(&self) -> f64 {
        unit(self.min, self.max) * (self.squares / (self.count - 1.0).max(1.0)).sqrt()
    }

    /// The direction of the mean unit vector, in (−π, π].
    pub fn circular_mean(&self) -> f64 {
        let angle = libm::atan2(self.sines, self.cosines);
        if angle == -std::f64::consts::PI { -angle } else { angle }
    }

    /// √(−2 ln R) of the resultant R. For a narrow spread R rounds to 1, and the plain deviation is the same.
    pub fn circular_deviation(&self) -> f64 {
        if self.max - self.min < 1e-4 {
            return unit(self.min, self.max) * (self.squares / self.count).sqrt();
        }
        (-2.0 * libm::log(self.resultant().max(f64::MIN_POSITIVE))).abs().sqrt()
    }

    /// The length of the mean unit vector.
    pub fn resultant(&self) -> f64 {
        (libm::hypot(self.sines, self.cosines) / self.count).min(1.0)
    }
}

/// The moments of each column of a tile. `gaps` says whether a value may be [`BLANK`](super::BLANK).
#[inline(always)]
pub(super) fn of_tile<V: Real<Pack = Block>>(
    rows: &[Row],
    gaps: bool,
    angles: bool,
) -> [Moments; TILE] {
    let (mut min, mut max) = (V::constant(f64::INFINITY), V::constant(f64::NEG_INFINITY));
    for row in rows {
        let x = V::load(row);
        (min, max) = (x.at_most(min), x.at_least(max));
    }
    // Sums about the middle of the range lose at most a factor of the tile's height to cancellation.
    let half = V::constant(0.5);
    let half_range = half * max - half * min;
    let (middle, scale) =
        (min + half_range, V::constant(1.0) / half_range.at_least(V::constant(f64::MIN_POSITIVE)));
    let [count, sum, squares] = if gaps {
        power_sums::<V, true>(rows, middle, scale)
    } else {
        power_sums::<V, false>(rows, middle, scale)
    };
    let is_huge = (max.at_least(-min) - V::constant(1e9)).positive_lanes() != 0;
    let [sines, cosines] = match angles {
        false => [V::constant(0.0); 2],
        true if gaps || is_huge => circular_sums(rows),
        true => quick_circular_sums(rows),
    };

    let mut columns = [Block::default(); 8];
    for (column, value) in
        columns.iter_mut().zip([count, sum, squares, min, max, middle, sines, cosines])
    {
        value.store(column);
    }
    std::array::from_fn(|lane| {
        let [count, sum, squares, min, max, middle, sines, cosines] =
            columns.each_ref().map(|column| column.0[lane]);
        if count == 0.0 {
            return Moments::EMPTY;
        }
        let mean = (middle + sum / count * unit(min, max)).clamp(min, max);
        Moments {
            count,
            mean,
            squares: (squares - sum * sum / count).max(0.0),
            min,
            max,
            sines,
            cosines,
        }
    })
}

/// `value`, or zero where `x` is blank.
#[inline(always)]
fn unless_blank<V: Real, const GAPS: bool>(x: V, value: V) -> V {
    if GAPS { x.abs().if_non_negative(value, V::constant(0.0)) } else { value }
}

#[inline(always)]
fn power_sums<V: Real<Pack = Block>, const GAPS: bool>(
    rows: &[Row],
    middle: V,
    scale: V,
) -> [V; 3] {
    let mut count = V::constant(if GAPS { 0.0 } else { rows.len() as f64 });
    let (mut sum, mut squares) = (V::constant(0.0), V::constant(0.0));
    for row in rows {
        let x = V::load(row);
        let offset = unless_blank::<V, GAPS>(x, (x - middle) * scale);
        (sum, squares) = (sum + offset, offset.mul_add(offset, squares));
        if GAPS {
            count = count + unless_blank::<V, GAPS>(x, V::constant(1.0));
        }
    }
    [count, sum, squares]
}

#[inline(always)]
fn circular_sums<V: Real<Pack = Block>>(rows: &[Row]) -> [V; 2] {
    let (mut sines, mut cosines) = (V::constant(0.0), V::constant(0.0));
    for row in rows {
        let x = V::load(row);
        let (sin, cos) = unless_blank::<V, true>(x, x).sin_cos();
        (sines, cosines) = (sines + sin, cosines + unless_blank::<V, true>(x, cos));
    }
    [sines, cosines]
}

/// sin(r/2) / r and cos(r/2) for |r| ≤ π, in descending powers of r²: mpmath's `chebyfit`, good to 2e-15.
#[rustfmt::skip]
const HALF_ANGLE: [[f64; 2]; 8] = [
    [-2.2504762852683725e-17, -6.718695786281012e-16],
    [1.95900465913897e-14, 5.092361909609228e-13],
    [-1.2232364198901888e-11, -2.691106964602148e-10],
    [5.382288400006762e-09, 9.6881183080522e-08],
    [-1.550099205066698e-06, -2.1701388845427135e-05],
    [0.0002604166666650852, 0.002604166666613076],
    [-0.02083333333333259, -0.12499999999997483],
    [0.49999999999999994, 0.9999999999999981],
];

/// The same from half angles, which need no quadrants. A sum has no use for the last bits of each term.
#[inline(always)]
fn quick_circular_sums<V: Real<Pack = Block>>(rows: &[Row]) -> [V; 2] {
    const TAU_TAIL: f64 = 2.4492935982947064e-16;
    let (mut products, mut squares) = (V::constant(0.0), V::constant(0.0));
    for row in rows {
        let x = V::load(row);
        let turns = x.mul_add(V::constant(1.0 / TAU), V::constant(ROUNDER)) - V::constant(ROUNDER);
        let r = turns.neg_mul_add(V::constant(TAU_TAIL), turns.neg_mul_add(V::constant(TAU), x));
        let square = r * r;
        let sin = r * half_angle(square, 0);
        squares = sin.mul_add(sin, squares);
        products = sin.mul_add(half_angle(square, 1), products);
    }
    [products + products, V::constant(rows.len() as f64) - (squares + squares)]
}

#[inline(always)]
fn half_angle<V: Real>(square: V, column: usize) -> V {
    let (mut sum, mut term) = (V::constant(HALF_ANGLE[0][column]), 1);
    while term < HALF_ANGLE.len() {
        sum = sum.mul_add(square, V::constant(HALF_ANGLE[term][column]));
        term += 1;
    }
    sum
}
