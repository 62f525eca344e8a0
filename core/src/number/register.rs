//! What is the same in the register of every instruction set.

/// Within an `impl Number`: the elementary functions, for a type that has [`Bits`](super::elementary::Bits).
///
/// The commonest are inlined. The others are compiled once for each type, which keeps kernels short.
macro_rules! elementary_functions {
    () => {
        $crate::number::register::elementary_functions!(
            tan() asin() acos() atan() atan2(x) sinh() cosh() tanh() pow(exponent)
        );

        #[inline(always)]
        fn sin_cos(self) -> (Self, Self) {
            $crate::number::elementary::sin_cos(self)
        }
        #[inline(always)]
        fn exp(self) -> Self {
            $crate::number::elementary::exp(self)
        }
        #[inline(always)]
        fn ln(self) -> Self {
            $crate::number::elementary::ln(self)
        }
    };
    ($($function:ident($($other:ident)?))+) => {
        $(#[inline(always)]
        fn $function(self $(, $other: Self)?) -> Self {
            Self::out_of_line(
                #[inline(always)]
                move || $crate::number::elementary::$function(self $(, $other)?),
            )
        })+
    };
}

/// Within an `impl Real`: a tuple struct around one `$register` of `$width` lanes of a block.
macro_rules! lanes_of_a_block {
    ($register:ty, $width:literal) => {
        type Pack = $crate::number::Block;
        const WIDTH: usize = $width;

        #[inline(always)]
        fn read(values: &[f64]) -> Self {
            let Some(&lanes) = values.first_chunk() else { unreachable!("too few lanes") };
            // SAFETY: the two have the same size, and any bits are valid in both.
            Self(unsafe { std::mem::transmute::<[f64; $width], $register>(lanes) })
        }
        #[inline(always)]
        fn write(self, values: &mut [f64]) {
            let Some(lanes) = values.first_chunk_mut() else { unreachable!("too few lanes") };
            // SAFETY: likewise.
            *lanes = unsafe { std::mem::transmute::<$register, [f64; $width]>(self.0) };
        }
        #[inline(always)]
        fn lanes(pack: &Self::Pack) -> &[f64] {
            &pack.0
        }
        #[inline(always)]
        fn lanes_mut(pack: &mut Self::Pack) -> &mut [f64] {
            &mut pack.0
        }
        #[inline(always)]
        fn rough_power(self, exponent: f64) -> Self {
            $crate::number::elementary::rough_power(self, exponent)
        }
        #[inline(always)]
        fn sin_cos_each<const N: usize>(angles: [Self; N]) -> [(Self, Self); N] {
            $crate::number::elementary::sin_cos_each(angles)
        }
    };
}

/// Within an `impl Real`: `out_of_line`, with these features of the processor enabled.
macro_rules! compiled_for {
    ($features:literal) => {
        #[inline(always)]
        fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
            #[target_feature(enable = $features)]
            fn enabled<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
            // A caller that has the same features could otherwise take `enabled` in.
            #[inline(never)]
            fn call<R>(work: impl FnOnce() -> R) -> R {
                $crate::number::register::intrinsic!(enabled(work))
            }
            call(work)
        }
    };
}

/// Calls a function that needs the instruction set of the file that it is in.
macro_rules! intrinsic {
    ($call:expr) => {
        // SAFETY: the processor has the set wherever its type is used; see the module `dispatch`.
        unsafe { $call }
    };
}

/// Methods that are each one expression of intrinsics in the registers of their operands.
macro_rules! instructions {
    ($($method:ident($first:ident $(, $other:ident)*) = $register:expr;)*) => {
        $(#[inline(always)]
        fn $method(self $(, $other: Self)*) -> Self {
            let ($first, $($other,)*) = (self.0, $($other.0,)*);
            Self($crate::number::register::intrinsic!($register))
        })*
    };
}

pub(super) use {compiled_for, elementary_functions, instructions, intrinsic, lanes_of_a_block};
