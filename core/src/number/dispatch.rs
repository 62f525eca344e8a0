//! The one place where generic code meets an instruction set.
//!
//! # Why `unsafe`
//!
//! An operator cannot carry `#[target_feature]`, so the file of each set calls its intrinsics unsafely.
//! The `ensemble` benchmark measures the gain. It is sound because those types are private to this
//! module, and other code sees them only as the `V` of a [`dispatch!`], which names one only after
//! [`InstructionSet::chosen`](super::InstructionSet::chosen) has said that the processor has its set.

use super::portable::Array;
use super::{Block, LANES, Real};

/// The [`Real`] that computes on each instruction set. Only [`dispatch!`] may name these types.
pub(crate) trait Registers<P> {
    /// Whether AVX-512 has code of its own. Otherwise it shares that of AVX2, which halves the build.
    const HAS_WIDE: bool;
    /// With AVX-512.
    type Wide: Real<Pack = P>;
    /// With AVX2 or NEON.
    type Narrow: Real<Pack = P>;
    /// On any processor.
    type Portable: Real<Pack = P>;
}

/// The lanes of `N` registers, or of a whole [`Block`] if that takes fewer.
pub(crate) struct InFlight<const N: usize>;

macro_rules! registers {
    ($($type:ty: $pack:ty => $wide:ty, $narrow:ty, $portable:ty;)*) => {
        $(impl Registers<$pack> for $type {
            const HAS_WIDE: bool = cfg!(target_arch = "x86_64") && <$wide>::WIDTH > 1;
            type Wide = $wide;
            type Narrow = $narrow;
            type Portable = $portable;
        })*
    };
}

#[cfg(target_arch = "x86_64")]
const _: () = {
    use super::{avx2::Avx2, avx512::Avx512, fused::Fused, pair::Pair};
    registers! {
        f64: f64 => Fused<Avx2>, Fused<Avx2>, f64;
        Block: Block => Pair<Avx512>, Pair<Pair<Avx2>>, Array<LANES>;
        InFlight<1>: Block => Avx512, Avx2, Array<LANES>;
        InFlight<2>: Block => Pair<Avx512>, Pair<Avx2>, Array<LANES>;
        InFlight<4>: Block => Pair<Avx512>, Pair<Pair<Avx2>>, Array<LANES>;
    }
};

#[cfg(target_arch = "aarch64")]
const _: () = {
    use super::{fused::Fused, neon::Neon, pair::Pair};
    registers! {
        f64: f64 => f64, Fused<Neon>, f64;
        Block: Block => Array<LANES>, Pair<Pair<Pair<Neon>>>, Array<LANES>;
        InFlight<1>: Block => Array<LANES>, Neon, Array<LANES>;
        InFlight<2>: Block => Array<LANES>, Pair<Neon>, Array<LANES>;
        InFlight<4>: Block => Array<LANES>, Pair<Pair<Neon>>, Array<LANES>;
    }
};

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
registers! {
    f64: f64 => f64, f64, f64;
    Block: Block => Array<LANES>, Array<LANES>, Array<LANES>;
    InFlight<1>: Block => Array<LANES>, Array<LANES>, Array<LANES>;
    InFlight<2>: Block => Array<LANES>, Array<LANES>, Array<LANES>;
    InFlight<4>: Block => Array<LANES>, Array<LANES>, Array<LANES>;
}

/// `dispatch!(P, |V| call::<V>(…))` makes the call with `V` as the [`Real`] of the chosen instruction
/// set, in a function that is compiled for that set. `P` is a pack, or `in N` for the part of a block
/// that is [in N registers](InFlight).
///
/// A last `else expression` stands in for the call where the set is the portable one, so that no
/// copy is compiled for that.
macro_rules! dispatch {
    (in $registers:expr, $($call:tt)*) => {
        if const { $registers == 4 } {
            $crate::number::dispatch!($crate::number::InFlight<4>, $($call)*)
        } else if const { $registers == 2 } {
            $crate::number::dispatch!($crate::number::InFlight<2>, $($call)*)
        } else {
            $crate::number::dispatch!($crate::number::InFlight<1>, $($call)*)
        }
    };
    ($pack:ty, |$real:ident| $function:ident::<$($generic:ident),+>($($argument:expr),* $(,)?) $(, else $portable:expr)? $(,)?) => {
        $crate::number::dispatch!(@sets $pack, ($function), [$($generic)+], ($($argument),*) $(, $portable)?)
    };
    ($pack:ty, |$real:ident| $receiver:ident.$method:ident::<V>($($argument:expr),* $(,)?)) => {
        $crate::number::dispatch!(@sets $pack, ($receiver.$method), [V], ($($argument),*))
    };
    (@sets $pack:ty, $function:tt, $generics:tt, $arguments:tt) => {
        $crate::number::dispatch!(@sets $pack, $function, $generics, $arguments,
            $crate::number::dispatch!(@on Portable, $pack, $function, $generics, $arguments))
    };
    (@sets $pack:ty, $function:tt, $generics:tt, $arguments:tt, $portable:expr) => {{
        let set = $crate::number::InstructionSet::chosen();
        if const { <$pack as $crate::number::Registers<_>>::HAS_WIDE }
            && set == $crate::number::InstructionSet::Avx512
        {
            $crate::number::dispatch!(@on Wide, $pack, $function, $generics, $arguments)
        } else if cfg!(any(target_arch = "x86_64", target_arch = "aarch64"))
            && set != $crate::number::InstructionSet::Portable
        {
            $crate::number::dispatch!(@on Narrow, $pack, $function, $generics, $arguments)
        } else {
            $portable
        }
    }};
    (@on $set:ident, $pack:ty, ($($function:tt)*), [V $($generic:ident)*], $arguments:tt) => {
        <<$pack as $crate::number::Registers<_>>::$set as $crate::number::Real>::out_of_line(
            #[inline(always)]
            || $($function)*::<<$pack as $crate::number::Registers<_>>::$set $(, $generic)*> $arguments,
        )
    };
}
pub(crate) use dispatch;
