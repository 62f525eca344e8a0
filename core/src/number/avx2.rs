//! Four lanes in an AVX2 register, with fused multiply-add.

use std::arch::x86_64::*;

use super::elementary::Bits;
use super::register::{
    compiled_for, elementary_functions, instructions, intrinsic, lanes_of_a_block,
};
use super::{Number, Real, operators};

#[derive(Clone, Copy, Debug)]
pub struct Avx2(__m256d);

operators!([] Avx2, |a, b|
    Avx2(intrinsic!(_mm256_add_pd(a.0, b.0))), Avx2(intrinsic!(_mm256_sub_pd(a.0, b.0))),
    Avx2(intrinsic!(_mm256_mul_pd(a.0, b.0))), Avx2(intrinsic!(_mm256_div_pd(a.0, b.0))),
    a.xor(Avx2::constant(-0.0)));

impl Number for Avx2 {
    elementary_functions!();
    instructions! {
        mul_add(a, b, c) = _mm256_fmadd_pd(a, b, c);
        mul_sub(a, b, c) = _mm256_fmsub_pd(a, b, c);
        neg_mul_add(a, b, c) = _mm256_fnmadd_pd(a, b, c);
        if_positive(a, b, c) = _mm256_blendv_pd(c, b, _mm256_cmp_pd::<_CMP_GT_OQ>(a, _mm256_setzero_pd()));
        if_non_negative(a, b, c) = _mm256_blendv_pd(c, b, _mm256_cmp_pd::<_CMP_GE_OQ>(a, _mm256_setzero_pd()));
        if_zero(a, b, c) = _mm256_blendv_pd(c, b, _mm256_cmp_pd::<_CMP_EQ_OQ>(a, _mm256_setzero_pd()));
        min(a, b) = _mm256_blendv_pd(_mm256_min_pd(a, b), a, _mm256_cmp_pd::<_CMP_UNORD_Q>(a, a));
        max(a, b) = _mm256_blendv_pd(_mm256_max_pd(a, b), a, _mm256_cmp_pd::<_CMP_UNORD_Q>(a, a));
        ceil(a) = _mm256_ceil_pd(a);
        sqrt(a) = _mm256_sqrt_pd(a);
    }

    #[inline(always)]
    fn constant(value: f64) -> Self {
        Self::read(&[value, value, value, value])
    }
    #[inline(always)]
    fn abs(self) -> Self {
        self.and(Self::constant(f64::from_bits(u64::MAX >> 1)))
    }
}

impl Real for Avx2 {
    lanes_of_a_block!(__m256d, 4);
    compiled_for!("avx2,fma");
    instructions! {
        at_least(a, b) = _mm256_max_pd(a, b);
        at_most(a, b) = _mm256_min_pd(a, b);
    }

    #[inline(always)]
    fn positive_lanes(self) -> u32 {
        intrinsic!(_mm256_movemask_pd(_mm256_cmp_pd::<_CMP_GT_OQ>(self.0, _mm256_setzero_pd())))
            as u32
    }
}

impl Bits for Avx2 {
    instructions! {
        and(a, b) = _mm256_and_pd(a, b);
        or(a, b) = _mm256_or_pd(a, b);
        xor(a, b) = _mm256_xor_pd(a, b);
        add_bits(a, b) = _mm256_castsi256_pd(_mm256_add_epi64(_mm256_castpd_si256(a), _mm256_castpd_si256(b)));
        if_top_bit(a, b, c) = _mm256_blendv_pd(c, b, a);
        exceeds(a, b) = _mm256_cmp_pd::<_CMP_NLE_UQ>(a, b);
    }

    #[inline(always)]
    fn shift_left<const BY: i32>(self) -> Self {
        Self(intrinsic!(_mm256_castsi256_pd(_mm256_slli_epi64::<BY>(_mm256_castpd_si256(self.0)))))
    }
    #[inline(always)]
    fn shift_right<const BY: i32>(self) -> Self {
        Self(intrinsic!(_mm256_castsi256_pd(_mm256_srli_epi64::<BY>(_mm256_castpd_si256(self.0)))))
    }
    #[inline(always)]
    fn any_top_bit(self) -> bool {
        intrinsic!(_mm256_movemask_pd(self.0)) != 0
    }
}
