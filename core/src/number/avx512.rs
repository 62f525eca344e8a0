//! Eight lanes in an AVX-512 register.
//!
//! A comparison gives a mask register here. [`Bits`] widens it to whole lanes, and the compiler drops
//! that again where the lanes only go on to choose.

use std::arch::x86_64::*;

use super::elementary::Bits;
use super::register::{
    compiled_for, elementary_functions, instructions, intrinsic, lanes_of_a_block,
};
use super::{Number, Real, operators};

#[derive(Clone, Copy, Debug)]
pub struct Avx512(__m512d);

operators!([] Avx512, |a, b|
    Avx512(intrinsic!(_mm512_add_pd(a.0, b.0))), Avx512(intrinsic!(_mm512_sub_pd(a.0, b.0))),
    Avx512(intrinsic!(_mm512_mul_pd(a.0, b.0))), Avx512(intrinsic!(_mm512_div_pd(a.0, b.0))),
    a.xor(Avx512::constant(-0.0)));

impl Number for Avx512 {
    elementary_functions!();
    instructions! {
        mul_add(a, b, c) = _mm512_fmadd_pd(a, b, c);
        mul_sub(a, b, c) = _mm512_fmsub_pd(a, b, c);
        neg_mul_add(a, b, c) = _mm512_fnmadd_pd(a, b, c);
        if_positive(a, b, c) = _mm512_mask_blend_pd(_mm512_cmp_pd_mask::<_CMP_GT_OQ>(a, _mm512_setzero_pd()), c, b);
        if_non_negative(a, b, c) = _mm512_mask_blend_pd(_mm512_cmp_pd_mask::<_CMP_GE_OQ>(a, _mm512_setzero_pd()), c, b);
        if_zero(a, b, c) = _mm512_mask_blend_pd(_mm512_cmp_pd_mask::<_CMP_EQ_OQ>(a, _mm512_setzero_pd()), c, b);
        min(a, b) = _mm512_mask_min_pd(a, _mm512_cmp_pd_mask::<_CMP_ORD_Q>(a, a), a, b);
        max(a, b) = _mm512_mask_max_pd(a, _mm512_cmp_pd_mask::<_CMP_ORD_Q>(a, a), a, b);
        abs(a) = _mm512_abs_pd(a);
        ceil(a) = _mm512_roundscale_pd::<{ _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC }>(a);
        sqrt(a) = _mm512_sqrt_pd(a);
    }

    #[inline(always)]
    fn constant(value: f64) -> Self {
        Self::read(&[value, value, value, value, value, value, value, value])
    }
}

impl Real for Avx512 {
    lanes_of_a_block!(__m512d, 8);
    compiled_for!("avx2,fma,avx512f,avx512dq,avx512vl,avx512bw");
    instructions! {
        at_least(a, b) = _mm512_max_pd(a, b);
        at_most(a, b) = _mm512_min_pd(a, b);
    }

    #[inline(always)]
    fn positive_lanes(self) -> u32 {
        intrinsic!(_mm512_cmp_pd_mask::<_CMP_GT_OQ>(self.0, _mm512_setzero_pd())).into()
    }
}

impl Bits for Avx512 {
    instructions! {
        and(a, b) = _mm512_and_pd(a, b);
        or(a, b) = _mm512_or_pd(a, b);
        xor(a, b) = _mm512_xor_pd(a, b);
        add_bits(a, b) = _mm512_castsi512_pd(_mm512_add_epi64(_mm512_castpd_si512(a), _mm512_castpd_si512(b)));
        if_top_bit(a, b, c) = _mm512_mask_blend_pd(_mm512_movepi64_mask(_mm512_castpd_si512(a)), c, b);
        exceeds(a, b) = _mm512_castsi512_pd(_mm512_movm_epi64(_mm512_cmp_pd_mask::<_CMP_NLE_UQ>(a, b)));
    }

    // The shifts by a constant take it as another type than those of AVX2 do. These compile to them.
    #[inline(always)]
    fn shift_left<const BY: i32>(self) -> Self {
        let by = intrinsic!(_mm_cvtsi32_si128(BY));
        Self(intrinsic!(_mm512_castsi512_pd(_mm512_sll_epi64(_mm512_castpd_si512(self.0), by))))
    }
    #[inline(always)]
    fn shift_right<const BY: i32>(self) -> Self {
        let by = intrinsic!(_mm_cvtsi32_si128(BY));
        Self(intrinsic!(_mm512_castsi512_pd(_mm512_srl_epi64(_mm512_castpd_si512(self.0), by))))
    }
    #[inline(always)]
    fn any_top_bit(self) -> bool {
        intrinsic!(_mm512_movepi64_mask(_mm512_castpd_si512(self.0))) != 0
    }
}
