//! The numbers that generated code is compiled for. There is one instruction set, to keep users'
//! builds quick, so an x86 processor without AVX2 runs tapes instead.
//!
//! Arithmetic on these types may happen only within [`natively`].

#[cfg(target_arch = "x86_64")]
mod chosen {
    use crate::number::{Avx, Avx2, Fused, Pair};

    pub type Single = Fused;
    pub type OneRegister = Avx;
    pub type TwoRegisters = Pair<Avx>;
    pub type FourRegisters = Pair<Pair<Avx>>;

    /// Runs `work`, which must be `#[inline(always)]`, unless this processor cannot.
    #[inline(always)]
    pub fn natively<R>(work: impl FnOnce() -> R) -> Option<R> {
        Some(Avx2::detect()?.run(work))
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod chosen {
    pub type Single = f64;
    pub type OneRegister = crate::number::portable::Array<4>;
    pub type TwoRegisters = OneRegister;
    pub type FourRegisters = OneRegister;

    #[inline(always)]
    pub fn natively<R>(work: impl FnOnce() -> R) -> Option<R> {
        Some(work())
    }
}

pub(crate) use chosen::*;
