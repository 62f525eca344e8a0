//! One `f64` as a number, with the same bits on every processor and system.
//!
//! So its products are never fused, and its functions are those of the `libm` crate, which is Rust.
//! The standard library's come from the system, and differ between systems in the last place.

use super::{Number, Real, Scalar, sealed};

impl sealed::Sealed for f64 {}

/// Implements each method by a function of the `libm` crate.
macro_rules! from_libm {
    ($($method:ident($($argument:ident)?) = $libm:ident),*) => {
        $(#[inline(always)]
        fn $method(self $(, $argument: Self)?) -> Self {
            libm::$libm(self $(, $argument)?)
        })*
    };
}

impl Number for f64 {
    from_libm! {
        sin() = sin, cos() = cos, tan() = tan, asin() = asin, acos() = acos, atan() = atan,
        atan2(x) = atan2, sinh() = sinh, cosh() = cosh, tanh() = tanh, exp() = exp, ln() = log
    }
    #[cfg(not(feature = "std"))]
    from_libm!(ceil() = ceil, sqrt() = sqrt);

    #[cfg(feature = "std")]
    #[inline(always)]
    fn ceil(self) -> Self {
        f64::ceil(self)
    }
    #[cfg(feature = "std")]
    #[inline(always)]
    fn sqrt(self) -> Self {
        f64::sqrt(self)
    }
    #[inline(always)]
    fn abs(self) -> Self {
        f64::abs(self)
    }
    #[inline(always)]
    fn constant(value: f64) -> Self {
        value
    }
    #[inline(always)]
    fn if_positive(self, then: Self, otherwise: Self) -> Self {
        if self > 0.0 { then } else { otherwise }
    }
    #[inline(always)]
    fn if_non_negative(self, then: Self, otherwise: Self) -> Self {
        if self >= 0.0 { then } else { otherwise }
    }
    #[inline(always)]
    fn if_zero(self, then: Self, otherwise: Self) -> Self {
        if self == 0.0 { then } else { otherwise }
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        if self < other || self.is_nan() { self } else { other }
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        if self > other || self.is_nan() { self } else { other }
    }
    #[inline(always)]
    fn sin_cos(self) -> (Self, Self) {
        libm::sincos(self)
    }
    fn pow(self, exponent: Self) -> Self {
        // `libm` errs by hundreds of ulp from |y| = 2³¹ on, where only a base near 1 gives a number.
        let t = self.abs() - 1.0;
        if !(exponent.abs() > 2e9 && (exponent * t).abs() < 746.0) {
            return libm::pow(self, exponent);
        }
        // y ln(1 + t) = y t (1 − t/2 + t²/3), in two parts.
        let product = exponent * t;
        let tail = libm::fma(exponent, t, -product) + product * t * (t / 3.0 - 0.5);
        let head = product + tail;
        let size = libm::exp(head);
        let correction = if size.is_finite() { size * (product - head + tail) } else { 0.0 };
        libm::pow(self.signum(), exponent) * (size + correction)
    }
}

impl Real for f64 {
    type Pack = f64;
    const WIDTH: usize = 1;

    #[inline(always)]
    fn read(values: &[f64]) -> Self {
        values[0]
    }
    #[inline(always)]
    fn write(self, values: &mut [f64]) {
        values[0] = self;
    }
    #[inline(always)]
    fn lanes(pack: &f64) -> &[f64] {
        core::slice::from_ref(pack)
    }
    #[inline(always)]
    fn lanes_mut(pack: &mut f64) -> &mut [f64] {
        core::slice::from_mut(pack)
    }
    #[inline(always)]
    fn positive_lanes(self) -> u32 {
        u32::from(self > 0.0)
    }
    #[inline(always)]
    fn at_least(self, other: Self) -> Self {
        if self > other { self } else { other }
    }
    #[inline(always)]
    fn at_most(self, other: Self) -> Self {
        if self < other { self } else { other }
    }
}

impl Scalar for f64 {
    #[inline]
    fn value(self) -> f64 {
        self
    }
}
