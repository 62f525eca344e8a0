//! Two lanes in a NEON register.
//!
//! NEON's own minimum and maximum treat NaN and the two zeros otherwise than those of x86 do, so
//! they are written as comparisons.

use std::arch::aarch64::*;

use super::elementary::Bits;
use super::register::{
    compiled_for, elementary_functions, instructions, intrinsic, lanes_of_a_block,
};
use super::{Number, Real, operators};

#[derive(Clone, Copy, Debug)]
pub struct Neon(float64x2_t);

operators!([] Neon, |a, b|
    Neon(intrinsic!(vaddq_f64(a.0, b.0))), Neon(intrinsic!(vsubq_f64(a.0, b.0))),
    Neon(intrinsic!(vmulq_f64(a.0, b.0))), Neon(intrinsic!(vdivq_f64(a.0, b.0))),
    Neon(intrinsic!(vnegq_f64(a.0))));

impl Number for Neon {
    elementary_functions!();
    instructions! {
        mul_add(a, b, c) = vfmaq_f64(c, a, b);
        mul_sub(a, b, c) = vfmaq_f64(vnegq_f64(c), a, b);
        neg_mul_add(a, b, c) = vfmsq_f64(c, a, b);
        if_positive(a, b, c) = vbslq_f64(vcgtzq_f64(a), b, c);
        if_non_negative(a, b, c) = vbslq_f64(vcgezq_f64(a), b, c);
        if_zero(a, b, c) = vbslq_f64(vceqzq_f64(a), b, c);
        min(a, b) = vbslq_f64(vceqq_f64(a, a), vbslq_f64(vcltq_f64(a, b), a, b), a);
        max(a, b) = vbslq_f64(vceqq_f64(a, a), vbslq_f64(vcgtq_f64(a, b), a, b), a);
        abs(a) = vabsq_f64(a);
        ceil(a) = vrndpq_f64(a);
        sqrt(a) = vsqrtq_f64(a);
    }

    #[inline(always)]
    fn constant(value: f64) -> Self {
        Self::read(&[value, value])
    }
}

impl Real for Neon {
    lanes_of_a_block!(float64x2_t, 2);
    compiled_for!("neon");
    instructions! {
        at_least(a, b) = vbslq_f64(vcgtq_f64(a, b), a, b);
        at_most(a, b) = vbslq_f64(vcltq_f64(a, b), a, b);
    }

    #[inline(always)]
    fn positive_lanes(self) -> u32 {
        let mask = intrinsic!(vcgtzq_f64(self.0));
        intrinsic!(vgetq_lane_u64::<0>(mask) & 1 | vgetq_lane_u64::<1>(mask) & 2) as u32
    }
}

impl Bits for Neon {
    instructions! {
        and(a, b) = vreinterpretq_f64_u64(vandq_u64(vreinterpretq_u64_f64(a), vreinterpretq_u64_f64(b)));
        or(a, b) = vreinterpretq_f64_u64(vorrq_u64(vreinterpretq_u64_f64(a), vreinterpretq_u64_f64(b)));
        xor(a, b) = vreinterpretq_f64_u64(veorq_u64(vreinterpretq_u64_f64(a), vreinterpretq_u64_f64(b)));
        add_bits(a, b) = vreinterpretq_f64_u64(vaddq_u64(vreinterpretq_u64_f64(a), vreinterpretq_u64_f64(b)));
        if_top_bit(a, b, c) = vbslq_f64(vcltzq_s64(vreinterpretq_s64_f64(a)), b, c);
        exceeds(a, b) = vreinterpretq_f64_u32(vmvnq_u32(vreinterpretq_u32_u64(vcleq_f64(a, b))));
    }

    #[inline(always)]
    fn shift_left<const BY: i32>(self) -> Self {
        Self(intrinsic!(vreinterpretq_f64_u64(vshlq_n_u64::<BY>(vreinterpretq_u64_f64(self.0)))))
    }
    #[inline(always)]
    fn shift_right<const BY: i32>(self) -> Self {
        Self(intrinsic!(vreinterpretq_f64_u64(vshrq_n_u64::<BY>(vreinterpretq_u64_f64(self.0)))))
    }
    #[inline(always)]
    fn any_top_bit(self) -> bool {
        let bits = intrinsic!(vreinterpretq_u64_f64(self.0));
        intrinsic!(vgetq_lane_u64::<0>(bits) | vgetq_lane_u64::<1>(bits)) >> 63 != 0
    }
}
