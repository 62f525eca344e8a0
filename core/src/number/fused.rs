//! One `f64`, computed exactly as a lane is on a set with fused multiply-add.

use std::marker::PhantomData;

use super::elementary::Bits;
use super::pair::Pair;
use super::{LANES, Number, Real, operators};

/// Its elementary functions run in a register `V`.
#[derive(Clone, Copy, Debug)]
pub struct Fused<V>(f64, PhantomData<V>);

operators!([V: Bits] Fused<V>, |a, b|
    Self::constant(a.0 + b.0), Self::constant(a.0 - b.0), Self::constant(a.0 * b.0),
    Self::constant(a.0 / b.0), Self::constant(-a.0));

macro_rules! as_f64 {
    ($trait:ident: $($function:ident($($argument:ident),*))*) => {
        $(#[inline(always)]
        fn $function(self $(, $argument: Self)*) -> Self {
            Self::constant($trait::$function(self.0 $(, $argument.0)*))
        })*
    };
}

macro_rules! as_a_lane {
    ($($function:ident($($argument:ident),*))*) => {
        $(#[inline(always)]
        fn $function(self $(, $argument: Self)*) -> Self {
            Self::first(V::constant(self.0).$function($(V::constant($argument.0)),*))
        })*
    };
}

impl<V: Bits> Fused<V> {
    #[inline(always)]
    fn first(register: V) -> Self {
        let mut lanes = [0.0; LANES];
        register.write(&mut lanes);
        Self::constant(lanes[0])
    }

    /// The sines and cosines of as many angles as `W` has lanes, or of fewer.
    #[inline(always)]
    fn across<W: Real>(angles: &[Self], results: &mut [(Self, Self)]) {
        let (mut sines, mut cosines) = ([0.0; 8], [0.0; 8]);
        for (value, angle) in sines.iter_mut().zip(angles) {
            *value = angle.0;
        }
        let (sin, cos) = W::read(&sines).sin_cos();
        sin.write(&mut sines);
        cos.write(&mut cosines);
        for (i, result) in results.iter_mut().enumerate() {
            *result = (Self::constant(sines[i]), Self::constant(cosines[i]));
        }
    }

    /// The same for more than two registers of angles. The last few are taken with some that are done.
    #[inline(always)]
    fn across_many(angles: &[Self], results: &mut [(Self, Self)]) {
        V::out_of_line(
            #[inline(always)]
            move || {
                let (width, count) = (V::WIDTH, angles.len());
                for first in (0..count).step_by(width).map(|first| first.min(count - width)) {
                    Self::across::<V>(&angles[first..][..width], &mut results[first..][..width]);
                }
            },
        );
    }
}

impl<V: Bits> Number for Fused<V> {
    as_f64!(Number: abs() ceil() sqrt() min(b) max(b));
    as_f64!(Number: if_positive(b, c) if_non_negative(b, c) if_zero(b, c));
    as_f64!(f64: mul_add(b, c));
    as_a_lane!(tan() asin() acos() atan() atan2(b) sinh() cosh() tanh() exp() ln() pow(b));

    #[inline(always)]
    fn constant(value: f64) -> Self {
        Self(value, PhantomData)
    }
    #[inline(always)]
    fn sin_cos(self) -> (Self, Self) {
        let (sin, cos) = V::constant(self.0).sin_cos();
        (Self::first(sin), Self::first(cos))
    }
}

impl<V: Bits> Real for Fused<V> {
    type Pack = f64;
    const WIDTH: usize = 1;
    as_f64!(Real: at_least(b) at_most(b));

    #[inline(always)]
    fn rough_power(self, exponent: f64) -> Self {
        Self::first(V::constant(self.0).rough_power(exponent))
    }
    #[inline(always)]
    fn read(values: &[f64]) -> Self {
        Self::constant(values[0])
    }
    #[inline(always)]
    fn write(self, values: &mut [f64]) {
        values[0] = self.0;
    }
    #[inline(always)]
    fn lanes(pack: &f64) -> &[f64] {
        std::slice::from_ref(pack)
    }
    #[inline(always)]
    fn lanes_mut(pack: &mut f64) -> &mut [f64] {
        std::slice::from_mut(pack)
    }
    #[inline(always)]
    fn positive_lanes(self) -> u32 {
        self.0.positive_lanes()
    }
    #[inline(always)]
    fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
        V::out_of_line(work)
    }

    /// Lays the angles across the lanes of two registers at a time. More than that share one loop,
    /// so that a large kernel compiles quickly.
    #[inline(always)]
    fn sin_cos_each<const N: usize>(angles: [Self; N]) -> [(Self, Self); N] {
        let mut results = [(Self::constant(0.0), Self::constant(0.0)); N];
        if const { N > 2 * V::WIDTH } {
            Self::across_many(&angles, &mut results);
        } else if const { N > V::WIDTH } {
            Self::across::<Pair<V>>(&angles, &mut results);
        } else {
            Self::across::<V>(&angles, &mut results);
        }
        results
    }
}
