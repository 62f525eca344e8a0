//! Plain arithmetic on whatever a bank can hold, for the linear algebra around the kernels.
//!
//! Nothing here is fused, so a lane gets the same bits as one number does on every instruction set.

use crate::number::{Dual, Operators, Pack};

pub(crate) trait Arithmetic: Operators {
    /// Whether it carries a derivative, which an iteration must go on for after its values have settled.
    const HAS_SLOPE: bool;

    fn of(value: f64) -> Self;
    /// `then` where `self > 0`, and `otherwise` elsewhere.
    fn where_positive(self, then: Self, otherwise: Self) -> Self;
    fn root(self) -> Self;
    /// Whether some lane is above zero.
    fn is_positive_anywhere(&self) -> bool;
    /// `self + correction`, where that corrects rounding alone. What it all but cancels was rounding too,
    /// and becomes exactly zero.
    fn corrected(self, correction: Self) -> Self;

    /// `self` where `mask > 0`, and zero elsewhere.
    #[inline(always)]
    fn masked(self, mask: Self) -> Self {
        mask.where_positive(self, Self::default())
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.where_positive(self, -self)
    }

    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        (other - self).where_positive(other, self)
    }

    /// 1 / `self` where that is positive and has an inverse, and zero elsewhere.
    #[inline(always)]
    fn inverse_or_zero(self) -> Self {
        (Self::of(1.0) / self).masked(self - Self::of(f64::MIN_POSITIVE))
    }
}

#[inline(always)]
fn by_lane<P: Pack>(value: impl Fn(usize) -> f64) -> P {
    let mut pack = P::default();
    pack.lanes_mut().iter_mut().enumerate().for_each(|(lane, x)| *x = value(lane));
    pack
}

impl<P: Pack> Arithmetic for P {
    const HAS_SLOPE: bool = false;

    #[inline(always)]
    fn of(value: f64) -> Self {
        P::splat(value)
    }

    #[inline(always)]
    fn where_positive(self, then: Self, otherwise: Self) -> Self {
        by_lane(|i| {
            let [test, then, otherwise] = [self.lanes()[i], then.lanes()[i], otherwise.lanes()[i]];
            if test > 0.0 { then } else { otherwise }
        })
    }

    #[inline(always)]
    fn root(self) -> Self {
        by_lane(|i| self.lanes()[i].sqrt())
    }

    #[inline(always)]
    fn is_positive_anywhere(&self) -> bool {
        self.lanes().iter().fold(false, |any, &x| any | (x > 0.0))
    }

    #[inline(always)]
    fn corrected(self, correction: Self) -> Self {
        by_lane(|i| {
            let (old, new) = (self.lanes()[i], self.lanes()[i] + correction.lanes()[i]);
            if (old == 0.0) | (new.abs() <= 1e-8 * old.abs()) { 0.0 } else { new }
        })
    }
}

impl Arithmetic for Dual {
    const HAS_SLOPE: bool = true;

    fn of(value: f64) -> Self {
        Self::new(value, 0.0)
    }

    fn where_positive(self, then: Self, otherwise: Self) -> Self {
        if self.value > 0.0 { then } else { otherwise }
    }

    fn root(self) -> Self {
        crate::number::Number::sqrt(self)
    }

    fn is_positive_anywhere(&self) -> bool {
        self.value > 0.0
    }

    fn corrected(self, correction: Self) -> Self {
        Self::new(self.value.corrected(correction.value), self.slope + correction.slope)
    }
}

/// Σ aᵢ bᵢ, in four partial sums that do not wait for each other.
#[inline]
pub(crate) fn dot<E: Arithmetic>(a: &[E], b: &[E]) -> E {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b[..a.len()].as_chunks::<4>());
    let rest = a_rest.iter().zip(b_rest).fold(E::default(), |sum, (&a, &b)| sum + a * b);
    if a.is_empty() {
        return rest;
    }
    let mut sums = [E::default(); 4];
    for (a, b) in a.iter().zip(b) {
        (0..4).for_each(|k| sums[k] = sums[k] + a[k] * b[k]);
    }
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest
}

/// y ← y + a x
#[inline]
pub(crate) fn add_multiple<E: Arithmetic>(values: &mut [E], factor: E, vector: &[E]) {
    if factor != E::default() {
        values.iter_mut().zip(vector).for_each(|(value, &entry)| *value = *value + factor * entry);
    }
}

/// Makes a list this many zeros, in the room that it has.
#[inline]
pub(crate) fn refill<E: Arithmetic>(list: &mut Vec<E>, length: usize) {
    list.clear();
    list.resize(length, E::default());
}
