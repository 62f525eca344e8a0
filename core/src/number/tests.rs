mod accuracy;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const FUNCTIONS: usize = 22;

#[inline(always)]
fn apply<N: Number>(function: usize, x: N, y: N) -> N {
    match function {
        0 => x.sin(),
        1 => x.cos(),
        2 => x.exp(),
        3 => x.abs().ln(),
        4 => x.tan(),
        5 => x.abs().sqrt(),
        6 => (x * N::constant(0.1)).asin(),
        7 => (x * N::constant(0.1)).acos(),
        8 => x.atan(),
        9 => x.atan2(y),
        10 => x.sinh(),
        11 => x.cosh(),
        12 => x.tanh(),
        13 => x.abs().pow(y),
        14 => x.min(y),
        15 => x.max(y),
        16 => x.sign() * y,
        17 => x.ceil() + y,
        18 => x.if_positive(y, x),
        19 => x.if_non_negative(y, x) / y,
        20 => x.if_zero(y, x).neg_mul_add(x, y),
        _ => x.mul_sub(y, x),
    }
}

#[inline(always)]
fn apply_to_pack<V: Real>(function: usize, x: &V::Pack, y: &V::Pack) -> V::Pack {
    let mut result = *x;
    apply(function, V::load(x), V::load(y)).store(&mut result);
    result
}

fn on<P: Pack>(function: usize, x: P, y: P) -> P {
    dispatch!(P, |V| apply_to_pack::<V>(function, &x, &y))
}

fn ulps(got: f64, want: f64) -> f64 {
    if got == want || got.is_nan() && want.is_nan() {
        0.0
    } else {
        (got - want).abs() / (want.abs().next_up() - want.abs())
    }
}

fn any_scale() -> impl Strategy<Value = f64> {
    let special = prop::sample::select(vec![
        0.0,
        f64::INFINITY,
        f64::NEG_INFINITY,
        f64::NAN,
        5e-324,
        1e300,
        -745.0,
        709.5,
        1.0,
    ]);
    let quarter_turns =
        (-100_000..100_000).prop_map(|k| f64::from(k) * std::f64::consts::FRAC_PI_2);
    let scaled = (-1.0..1.0, -20..20).prop_map(|(x, e): (f64, i32)| x * 10f64.powi(e));
    prop_oneof![4 => -10.0..10.0, 2 => scaled, 1 => quarter_turns, 1 => special]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_lane_has_the_bits_of_the_scalar_path(
        function in 0..FUNCTIONS, x in prop::array::uniform16(any_scale()), y in prop::array::uniform16(any_scale())
    ) {
        let lanes = on(function, Block(x), Block(y));
        let portable = apply_to_pack::<portable::Array<LANES>>(function, &Block(x), &Block(y));
        for i in 0..LANES {
            prop_assert_eq!(ulps(lanes.0[i], on(function, x[i], y[i])), 0.0);
            prop_assert_eq!(ulps(portable.0[i], apply(function, x[i], y[i])), 0.0);
        }
    }

    #[test]
    fn rough_powers_are_as_close_as_promised(digits in -100.0..100.0_f64, exponent in -1.0..1.0_f64) {
        #[inline(always)]
        fn power<V: Real<Pack = f64>>(x: f64, exponent: f64) -> f64 {
            let mut result = 0.0;
            V::load(&x).rough_power(exponent).store(&mut result);
            result
        }
        let x = 10f64.powf(digits);
        let ratio = dispatch!(f64, |V| power::<V>(x, exponent)) / x.powf(exponent);
        prop_assert!((ratio - 1.0).abs() < 0.003 + 0.05 * exponent.abs(), "{ratio}");
    }

    #[test]
    fn duals_agree_with_central_differences(function in 0..FUNCTIONS, x in 0.11..0.89_f64, y in 1.1..3.0_f64, flip: bool) {
        let (x, h): (f64, f64) = (if flip { -x } else { x }, 1e-6);
        let difference = (apply(function, x + h, y + 2.0 * h) - apply(function, x - h, y - 2.0 * h)) / (2.0 * h);
        let slope = apply(function, Dual::new(x, 1.0), Dual::new(y, 2.0)).slope;
        prop_assert!((slope - difference).abs() < 1e-7, "{slope} against {difference}");
    }

    #[test]
    fn intervals_bound_values_and_mean_slopes(
        function in 0..FUNCTIONS, x in -4.0..4.0_f64, y in -4.0..4.0_f64, width in 0.001..3.0_f64, part in 0.1..1.0_f64
    ) {
        let along = |from: f64| Dual::new(Interval::new(from, from + width), Interval::constant(1.0));
        let bounds = apply(function, along(x), along(y));
        let distance: f64 = part * width;
        let value = apply(function, x + distance, y + distance);
        let mean_slope = (value - apply(function, x, y)) / distance;
        // NaN bounds mean "unknown". Only the slope of |x|ʸ may be that, where it has ln 0 in it.
        let has_pole = function == 13 && (x..=x + width).contains(&0.0);
        for (bounds, inside, may_be_unknown) in [(bounds.value, value, false), (bounds.slope, mean_slope, has_pole)] {
            let slack = 1e-9 * (1.0 + inside.abs());
            let within = bounds.low - slack <= inside && inside <= bounds.high + slack;
            let is_unknown = bounds.low.is_nan() && bounds.high.is_nan();
            prop_assert!(within || may_be_unknown && is_unknown && inside.is_finite(), "function {function}: {inside} is outside {bounds:?}");
        }
    }
}

#[test]
fn a_cap_allows_nothing_wider_than_the_set_that_it_names() {
    use InstructionSet::*;
    assert_eq!(
        ["", " AVX2 ", "sse"].map(InstructionSet::parse_cap),
        [Some(Avx512), Some(Avx2), None]
    );
    assert_eq!(InstructionSet::widest_within(Portable), Portable);
    let within_neon = if cfg!(target_arch = "aarch64") { Neon } else { Portable };
    assert_eq!(InstructionSet::widest_within(Neon), within_neon);
    assert_eq!(
        InstructionSet::widest_within(Avx2),
        if Avx2.is_present() { Avx2 } else { within_neon }
    );
}

#[test]
fn the_derivative_of_speed_times_velocity_is_zero_at_rest() {
    let v = Dual::new(0.0, 1.0);
    assert_eq!(((v * v).sqrt() * v).slope, 0.0);
}
