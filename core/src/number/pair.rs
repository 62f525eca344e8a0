//! Two registers as one number, so that two chains of dependent operations are in flight.

use super::elementary::{self, Bits};
use super::{Number, Real, operators};

/// The lanes of two `V`.
#[derive(Clone, Copy, Debug)]
pub struct Pair<V>(V, V);

operators!([V: Bits] Pair<V>, |a, b|
    Pair(a.0 + b.0, a.1 + b.1), Pair(a.0 - b.0, a.1 - b.1), Pair(a.0 * b.0, a.1 * b.1),
    Pair(a.0 / b.0, a.1 / b.1), Pair(-a.0, -a.1));

macro_rules! on_both {
    ($($function:ident($($argument:ident),*))*) => {
        $(#[inline(always)]
        fn $function(self $(, $argument: Self)*) -> Self {
            Self(self.0.$function($($argument.0),*), self.1.$function($($argument.1),*))
        })*
    };
}

/// Elementary functions that are compiled once, for two registers. More at once would spill.
macro_rules! two_at_a_time {
    ($($function:ident($($other:ident)?))*) => {
        $(#[inline(always)]
        fn $function(self $(, $other: Self)?) -> Self {
            if const { Self::REGISTERS > 2 } {
                return Self(self.0.$function($($other.0)?), self.1.$function($($other.1)?));
            }
            Self::out_of_line(
                #[inline(always)]
                move || elementary::$function(self $(, $other)?),
            )
        })*
    };
}

impl<V: Bits> Number for Pair<V> {
    on_both!(abs() ceil() sqrt() min(b) max(b) mul_add(b, c) mul_sub(b, c) neg_mul_add(b, c));
    on_both!(if_positive(b, c) if_non_negative(b, c) if_zero(b, c));
    two_at_a_time!(tan() asin() acos() atan() atan2(x) sinh() cosh() tanh() pow(exponent));

    #[inline(always)]
    fn constant(value: f64) -> Self {
        let half = V::constant(value);
        Self(half, half)
    }
    #[inline(always)]
    fn sin_cos(self) -> (Self, Self) {
        // More than two registers at once would spill.
        if const { Self::REGISTERS > 2 } {
            let (low, high) = (self.0.sin_cos(), self.1.sin_cos());
            return (Self(low.0, high.0), Self(low.1, high.1));
        }
        elementary::sin_cos(self)
    }
    #[inline(always)]
    fn exp(self) -> Self {
        elementary::exp(self)
    }
    #[inline(always)]
    fn ln(self) -> Self {
        elementary::ln(self)
    }
}

impl<V: Bits> Real for Pair<V> {
    type Pack = V::Pack;
    const WIDTH: usize = 2 * V::WIDTH;
    const REGISTERS: usize = 2 * V::REGISTERS;
    on_both!(at_least(b) at_most(b));

    #[inline(always)]
    fn rough_power(self, exponent: f64) -> Self {
        elementary::rough_power(self, exponent)
    }

    #[inline(always)]
    fn read(values: &[f64]) -> Self {
        Self(V::read(values), V::read(values.split_at(V::WIDTH).1))
    }
    #[inline(always)]
    fn write(self, values: &mut [f64]) {
        self.0.write(values);
        self.1.write(values.split_at_mut(V::WIDTH).1);
    }
    #[inline(always)]
    fn lanes(pack: &V::Pack) -> &[f64] {
        V::lanes(pack)
    }
    #[inline(always)]
    fn lanes_mut(pack: &mut V::Pack) -> &mut [f64] {
        V::lanes_mut(pack)
    }
    #[inline(always)]
    fn positive_lanes(self) -> u32 {
        self.0.positive_lanes() | self.1.positive_lanes() << V::WIDTH
    }
    #[inline(always)]
    fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
        V::out_of_line(work)
    }
    #[inline(always)]
    fn sin_cos_each<const N: usize>(angles: [Self; N]) -> [(Self, Self); N] {
        elementary::sin_cos_each(angles)
    }
}

impl<V: Bits> Bits for Pair<V> {
    on_both!(and(b) or(b) xor(b) add_bits(b) exceeds(b) if_top_bit(b, c));

    #[inline(always)]
    fn shift_left<const BY: i32>(self) -> Self {
        Self(self.0.shift_left::<BY>(), self.1.shift_left::<BY>())
    }
    #[inline(always)]
    fn shift_right<const BY: i32>(self) -> Self {
        Self(self.0.shift_right::<BY>(), self.1.shift_right::<BY>())
    }
    #[inline(always)]
    fn any_top_bit(self) -> bool {
        self.0.or(self.1).any_top_bit()
    }
}
