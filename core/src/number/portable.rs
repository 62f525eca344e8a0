//! Lanes for any processor: arrays that the compiler vectorises as it can.

use super::{Block, Number, Real, operators};

/// `N` lanes of a [`Block`]. Where there is a set of registers it serves only as the last resort, so it
/// is kept out of line, which keeps this crate quick to build.
#[derive(Clone, Copy, Debug)]
pub struct Array<const N: usize>([f64; N]);

impl<const N: usize> Array<N> {
    #[cfg_attr(any(target_arch = "x86_64", target_arch = "aarch64"), inline(never))]
    fn zip(self, b: Self, c: Self, function: impl Fn(f64, f64, f64) -> f64) -> Self {
        Self(std::array::from_fn(|i| function(self.0[i], b.0[i], c.0[i])))
    }
}

operators!([const N: usize] Array<N>, |a, b|
    a.zip(b, b, |a, b, _| a + b), a.zip(b, b, |a, b, _| a - b), a.zip(b, b, |a, b, _| a * b),
    a.zip(b, b, |a, b, _| a / b), a.zip(a, a, |a, _, _| -a));

macro_rules! elementwise {
    ($trait:ident: $($unary:ident)*; $($binary:ident)*; $($ternary:ident)*) => {
        $(#[inline]
        fn $unary(self) -> Self {
            self.zip(self, self, |a, _, _| $trait::$unary(a))
        })*
        $(#[inline]
        fn $binary(self, b: Self) -> Self {
            self.zip(b, b, |a, b, _| $trait::$binary(a, b))
        })*
        $(#[inline]
        fn $ternary(self, b: Self, c: Self) -> Self {
            self.zip(b, c, $trait::$ternary)
        })*
    };
}

impl<const N: usize> Number for Array<N> {
    elementwise!(Number: abs ceil sqrt; min max; mul_add if_positive if_non_negative if_zero);
    elementwise!(Number: sin cos tan asin acos atan sinh cosh tanh exp ln; atan2 pow;);

    #[cfg_attr(any(target_arch = "x86_64", target_arch = "aarch64"), inline(never))]
    fn constant(value: f64) -> Self {
        Self([value; N])
    }
    #[inline(never)]
    fn sin_cos(self) -> (Self, Self) {
        let both = self.0.map(Number::sin_cos);
        (Self(both.map(|(sin, _)| sin)), Self(both.map(|(_, cos)| cos)))
    }
}

impl<const N: usize> Real for Array<N> {
    type Pack = Block;
    const WIDTH: usize = N;
    elementwise!(Real: ; at_least at_most;);

    #[cfg_attr(any(target_arch = "x86_64", target_arch = "aarch64"), inline(never))]
    fn read(values: &[f64]) -> Self {
        Self(std::array::from_fn(|i| values[i]))
    }
    #[inline]
    fn write(self, values: &mut [f64]) {
        values[..N].copy_from_slice(&self.0);
    }
    #[inline]
    fn lanes(pack: &Block) -> &[f64] {
        &pack.0
    }
    #[inline]
    fn lanes_mut(pack: &mut Block) -> &mut [f64] {
        &mut pack.0
    }
    #[inline(never)]
    fn positive_lanes(self) -> u32 {
        self.0.iter().rev().fold(0, |bits, &value| bits << 1 | u32::from(value > 0.0))
    }
}
