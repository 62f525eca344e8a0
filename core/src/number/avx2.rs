//! Numbers in AVX2 registers, with fused multiply-add.
//!
//! # Why `unsafe`
//!
//! An operator cannot carry `#[target_feature]`, so its intrinsic must be called unsafely. The
//! `ensemble` benchmark measures the gain. It is sound because [`Avx`] and [`Fused`] are private to
//! this crate, and compute only inside closures given to [`Avx2::run`], which needs the proof from
//! [`Avx2::detect`]; `dispatch!` and `natively` are its callers. Generated code sees them only as a
//! type parameter within such a closure.

use std::arch::x86_64::*;

use super::elementary::{self, Bits};
use super::{Block, Number, Pair, Real, lane_by_lane, operators};

/// Proof that the processor has AVX2 and FMA.
#[derive(Clone, Copy)]
pub(crate) struct Avx2(());

impl Avx2 {
    #[inline(always)]
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).then_some(Self(()))
    }

    /// Runs `work`, which must be `#[inline(always)]`, compiled for those instructions.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,fma")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `self` exists only where both features were detected.
        unsafe { enabled(work) }
    }
}

macro_rules! avx {
    ($call:expr) => {
        // SAFETY: the processor has AVX2 and FMA wherever these types are used; see the module.
        unsafe { $call }
    };
}

/// Four lanes.
#[derive(Clone, Copy, Debug)]
pub struct Avx(__m256d);

operators!([] Avx, |a, b|
    Avx(avx!(_mm256_add_pd(a.0, b.0))), Avx(avx!(_mm256_sub_pd(a.0, b.0))), Avx(avx!(_mm256_mul_pd(a.0, b.0))),
    Avx(avx!(_mm256_div_pd(a.0, b.0))), a.xor(Avx::constant(-0.0)));

impl Avx {
    #[inline(always)]
    fn from_array(lanes: [f64; 4]) -> Self {
        // SAFETY: any four `f64` are a valid `__m256d`.
        Self(unsafe { std::mem::transmute::<[f64; 4], __m256d>(lanes) })
    }

    #[inline(always)]
    fn compare<const PREDICATE: i32>(self, other: Self) -> Self {
        Self(avx!(_mm256_cmp_pd::<PREDICATE>(self.0, other.0)))
    }

    #[inline(always)]
    fn integers(self) -> __m256i {
        avx!(_mm256_castpd_si256(self.0))
    }

    #[inline(always)]
    fn first(self) -> f64 {
        avx!(_mm256_cvtsd_f64(self.0))
    }
}

impl Number for Avx {
    lane_by_lane!(asin acos atan sinh cosh tanh; atan2 pow);

    #[inline(always)]
    fn constant(value: f64) -> Self {
        Self::from_array([value, value, value, value])
    }
    #[inline(always)]
    fn mul_add(self, b: Self, c: Self) -> Self {
        Self(avx!(_mm256_fmadd_pd(self.0, b.0, c.0)))
    }
    #[inline(always)]
    fn mul_sub(self, b: Self, c: Self) -> Self {
        Self(avx!(_mm256_fmsub_pd(self.0, b.0, c.0)))
    }
    #[inline(always)]
    fn neg_mul_add(self, b: Self, c: Self) -> Self {
        Self(avx!(_mm256_fnmadd_pd(self.0, b.0, c.0)))
    }
    #[inline(always)]
    fn if_positive(self, then: Self, otherwise: Self) -> Self {
        self.compare::<_CMP_GT_OQ>(Self::constant(0.0)).if_top_bit(then, otherwise)
    }
    #[inline(always)]
    fn if_non_negative(self, then: Self, otherwise: Self) -> Self {
        self.compare::<_CMP_GE_OQ>(Self::constant(0.0)).if_top_bit(then, otherwise)
    }
    #[inline(always)]
    fn if_zero(self, then: Self, otherwise: Self) -> Self {
        self.compare::<_CMP_EQ_OQ>(Self::constant(0.0)).if_top_bit(then, otherwise)
    }
    #[inline(always)]
    fn abs(self) -> Self {
        self.and(Self::constant(f64::from_bits(u64::MAX >> 1)))
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.compare::<_CMP_UNORD_Q>(self).if_top_bit(self, self.at_most(other))
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.compare::<_CMP_UNORD_Q>(self).if_top_bit(self, self.at_least(other))
    }
    #[inline(always)]
    fn ceil(self) -> Self {
        Self(avx!(_mm256_ceil_pd(self.0)))
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(avx!(_mm256_sqrt_pd(self.0)))
    }
    #[inline(always)]
    fn sin_cos(self) -> (Self, Self) {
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

impl Real for Avx {
    type Pack = Block;
    const WIDTH: usize = 4;

    #[inline(always)]
    fn read(values: &[f64]) -> Self {
        let Some(&four) = values.first_chunk() else { unreachable!("fewer than four lanes") };
        Self::from_array(four)
    }
    #[inline(always)]
    fn write(self, values: &mut [f64]) {
        let Some(four) = values.first_chunk_mut() else { unreachable!("fewer than four lanes") };
        // SAFETY: any `__m256d` is four valid `f64`.
        *four = unsafe { std::mem::transmute::<__m256d, [f64; 4]>(self.0) };
    }
    #[inline(always)]
    fn lanes(pack: &Block) -> &[f64] {
        &pack.0
    }
    #[inline(always)]
    fn lanes_mut(pack: &mut Block) -> &mut [f64] {
        &mut pack.0
    }
    #[inline(always)]
    fn positive_lanes(self) -> u32 {
        let mask = self.compare::<_CMP_GT_OQ>(Self::constant(0.0));
        avx!(_mm256_movemask_pd(mask.0)) as u32
    }
    #[inline(always)]
    fn rough_power(self, exponent: f64) -> Self {
        elementary::rough_power(self, exponent)
    }
    #[inline(always)]
    fn at_least(self, other: Self) -> Self {
        Self(avx!(_mm256_max_pd(self.0, other.0)))
    }
    #[inline(always)]
    fn at_most(self, other: Self) -> Self {
        Self(avx!(_mm256_min_pd(self.0, other.0)))
    }
    #[inline(always)]
    fn sin_cos_each<const N: usize>(angles: [Self; N]) -> [(Self, Self); N] {
        elementary::sin_cos_each(angles)
    }
}

impl Bits for Avx {
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(avx!(_mm256_and_pd(self.0, other.0)))
    }
    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self(avx!(_mm256_or_pd(self.0, other.0)))
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self(avx!(_mm256_xor_pd(self.0, other.0)))
    }
    #[inline(always)]
    fn add_bits(self, other: Self) -> Self {
        Self(avx!(_mm256_castsi256_pd(_mm256_add_epi64(self.integers(), other.integers()))))
    }
    #[inline(always)]
    fn shift_left<const BY: i32>(self) -> Self {
        Self(avx!(_mm256_castsi256_pd(_mm256_slli_epi64::<BY>(self.integers()))))
    }
    #[inline(always)]
    fn shift_right<const BY: i32>(self) -> Self {
        Self(avx!(_mm256_castsi256_pd(_mm256_srli_epi64::<BY>(self.integers()))))
    }
    #[inline(always)]
    fn if_top_bit(self, then: Self, otherwise: Self) -> Self {
        Self(avx!(_mm256_blendv_pd(otherwise.0, then.0, self.0)))
    }
    #[inline(always)]
    fn exceeds(self, limit: Self) -> Self {
        self.compare::<_CMP_NLE_UQ>(limit)
    }
    #[inline(always)]
    fn any_top_bit(self) -> bool {
        avx!(_mm256_movemask_pd(self.0)) != 0
    }
    #[inline(always)]
    fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
        #[inline(never)]
        fn call<R>(work: impl FnOnce() -> R) -> R {
            Avx2(()).run(work)
        }
        call(work)
    }
}

/// One `f64`, computed exactly as a lane of [`Avx`] is.
#[derive(Clone, Copy, Debug)]
pub struct Fused(f64);

operators!([] Fused, |a, b| Fused(a.0 + b.0), Fused(a.0 - b.0), Fused(a.0 * b.0), Fused(a.0 / b.0), Fused(-a.0));

macro_rules! as_f64 {
    ($trait:ident: $($function:ident($($argument:ident),*))*) => {
        $(#[inline(always)]
        fn $function(self $(, $argument: Self)*) -> Self {
            Self($trait::$function(self.0 $(, $argument.0)*))
        })*
    };
}

impl Number for Fused {
    as_f64!(Number: abs() ceil() sqrt() asin() acos() atan() sinh() cosh() tanh() min(b) max(b) atan2(b) pow(b));
    as_f64!(Number: if_positive(b, c) if_non_negative(b, c) if_zero(b, c));
    as_f64!(f64: mul_add(b, c));

    #[inline(always)]
    fn constant(value: f64) -> Self {
        Self(value)
    }
    #[inline(always)]
    fn sin_cos(self) -> (Self, Self) {
        let (sin, cos) = Avx::constant(self.0).sin_cos();
        (Self(sin.first()), Self(cos.first()))
    }
    #[inline(always)]
    fn exp(self) -> Self {
        Self(Avx::constant(self.0).exp().first())
    }
    #[inline(always)]
    fn ln(self) -> Self {
        Self(Avx::constant(self.0).ln().first())
    }
}

impl Real for Fused {
    type Pack = f64;
    const WIDTH: usize = 1;
    as_f64!(Real: at_least(b) at_most(b));

    #[inline(always)]
    fn rough_power(self, exponent: f64) -> Self {
        Self(Avx::constant(self.0).rough_power(exponent).first())
    }

    #[inline(always)]
    fn read(values: &[f64]) -> Self {
        Self(values[0])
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

    /// Lays the angles across the lanes of a register.
    #[inline(always)]
    fn sin_cos_each<const N: usize>(angles: [Self; N]) -> [(Self, Self); N] {
        #[inline(always)]
        fn across<V: Real>(angles: &[Fused], results: &mut [(Fused, Fused)]) {
            let (mut sines, mut cosines) = ([0.0; 8], [0.0; 8]);
            for (value, angle) in sines.iter_mut().zip(angles) {
                *value = angle.0;
            }
            let (sin, cos) = V::read(&sines).sin_cos();
            sin.write(&mut sines);
            cos.write(&mut cosines);
            for (i, result) in results.iter_mut().enumerate() {
                *result = (Fused(sines[i]), Fused(cosines[i]));
            }
        }
        let mut results = [(Self(0.0), Self(0.0)); N];
        let (eights, rest) = angles.as_chunks::<8>();
        let (whole, last) = results.as_chunks_mut::<8>();
        for (angles, results) in eights.iter().zip(whole) {
            across::<Pair<Avx>>(angles, results);
        }
        match rest.len() {
            0 => {}
            1..=4 => across::<Avx>(rest, last),
            _ => across::<Pair<Avx>>(rest, last),
        }
        results
    }
}
