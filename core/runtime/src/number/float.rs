//! One `f64` as a number, on any processor.

use super::{Number, Real, Scalar, sealed};

/// Whether `f64::mul_add` is one instruction on every processor of the target.
const FUSED: bool = cfg!(any(target_arch = "aarch64", target_feature = "fma"));

impl sealed::Sealed for f64 {}

/// Implements each method by the function of the standard library, or without that by libm's.
macro_rules! from_library {
    ($($method:ident($($argument:ident)?) = $std:ident | $libm:ident),*) => {
        $(#[inline(always)]
        fn $method(self $(, $argument: Self)?) -> Self {
            #[cfg(feature = "std")]
            return f64::$std(self $(, $argument)?);
            #[cfg(not(feature = "std"))]
            return libm::$libm(self $(, $argument)?);
        })*
    };
}

impl Number for f64 {
    from_library! {
        abs() = abs | fabs, ceil() = ceil | ceil, sqrt() = sqrt | sqrt,
        sin() = sin | sin, cos() = cos | cos, tan() = tan | tan,
        asin() = asin | asin, acos() = acos | acos, atan() = atan | atan, atan2(x) = atan2 | atan2,
        sinh() = sinh | sinh, cosh() = cosh | cosh, tanh() = tanh | tanh,
        exp() = exp | exp, ln() = ln | log, pow(exponent) = powf | pow
    }

    #[inline(always)]
    fn constant(value: f64) -> Self {
        value
    }
    #[inline(always)]
    fn mul_add(self, b: Self, c: Self) -> Self {
        #[cfg(feature = "std")]
        let fused = f64::mul_add;
        #[cfg(not(feature = "std"))]
        let fused = libm::fma;
        if FUSED { fused(self, b, c) } else { self * b + c }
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
        #[cfg(feature = "std")]
        return f64::sin_cos(self);
        #[cfg(not(feature = "std"))]
        return libm::sincos(self);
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
