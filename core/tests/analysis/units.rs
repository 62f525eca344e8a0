//! Every analysis gives the same answer in any units of length, mass and time.

use std::f64::consts::{FRAC_PI_2, PI};

use leastaction::analysis::{
    Chaos, Direction, Indicator, Lyapunov, Modes, Optimize, Poincare, Sensitivity, Stability, Sweep,
};
use leastaction::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};

use crate::{assert_near, assert_refused, with};

model! {
    /// A damped pendulum on a cart on a spring, with a drive and a filter that may be added.
    struct Crane {
        param l = 1, m = 1, s = 1, c = 0, drive = 0, dry = 0;
        coord x = l / 2;
        coord a: angle = 0.3;
        state filtered = 0;
        der(filtered) = (m * der(x) - 2 * filtered) / s;
        mass m at [x, 0];
        mass m at [x + l * sin(a), -l * cos(a)];
        gravity [0, -l / s^2];
        potential m * (x / s)^2;
        dissipation c * m / s * (der(x)^2 + (l * der(a))^2) / 2;
        force m * l / s^2 * (drive * sin(t / s) - dry * sign(der(x))) on x;
    }
}

model! {
    /// A pendulum in Cartesian coordinates, with λ² + c λ + 4 = 0 in units of 1 / s.
    struct Tether {
        param l = 1, m = 1, s = 1, c = 0;
        coord x = 0.6 * l;
        coord y ~ -l;
        mass m at [x, y];
        gravity [0, -4 * l / s^2];
        force -m * c / s * der([x, y]) at [x, y];
        constraint x^2 + y^2 = l^2;
    }
}

model! {
    /// A ball on a spring that bounces to rest on a slope.
    struct Hopper {
        param l = 1, m = 1, s = 1, tilt = 0, c = 3;
        coord x = l, y = 2 * l;
        mass m at [x, y];
        gravity [0, -l / s^2];
        potential m * (x / s)^2;
        force -m * c / s * der(x) on x;
        contact ground: y >= tilt * x, restitution 0.5;
    }
}

model! {
    /// A shot from the ground, whose range is l sin 2φ.
    struct Shot {
        param l = 1, m = 1, s = 1, phi = 0.5;
        coord x = 0, y = 0;
        init der(x) = l / s * cos(phi);
        init der(y) = l / s * sin(phi);
        mass m at [x, y];
        gravity [0, -l / s^2];
        when y <= 0 { stop; }
    }
}

model! {
    /// x = l cos(t / s), with outputs that step control does not see.
    struct Swing {
        param l = 1, m = 1, s = 1;
        coord x = l;
        mass m at [x];
        potential m * (x / s)^2 / 2;
        output ripple = m * l * sin(40 * t / s);
        output size = abs(x);
        output rounding = l * (sin(x / l)^2 + cos(1.0000000000000002 * x / l)^2 - 1);
        output sag = l * (1 - cos(1e-5 * x / l));
    }
}

model! {
    /// Hénon and Heiles's potential, with one coordinate a length and the other a pure number.
    struct Galaxy {
        param l = 1, m = 1, s = 1;
        coord x, y;
        kinetic m * (der(x)^2 + (l * der(y))^2) / 2;
        potential m * (l / s)^2 * (((x / l)^2 + y^2) / 2 + (x / l)^2 * y - y^3 / 3);
    }
}

/// The units of length, mass and time.
#[derive(Clone, Copy, Debug)]
struct Units {
    l: f64,
    m: f64,
    s: f64,
}

const PLAIN: Units = Units { l: 1.0, m: 1.0, s: 1.0 };

impl Units {
    fn of(self, model: impl Model, values: &[(&str, f64)]) -> leastaction::AnyModel {
        with(&model, &[&[("l", self.l), ("m", self.m), ("s", self.s)], values].concat())
    }
}

/// Tries the corners of the range from 10⁻⁹ to 10¹¹, and seeded draws within it.
fn in_any_units(cases: u32, test: impl Fn(Units)) {
    let config = ProptestConfig {
        cases,
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Default::default()
    };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let unit = || prop_oneof![Just(-9.0), Just(11.0), -9.0..11.0].prop_map(|x| 10_f64.powf(x));
    let units = (unit(), unit(), unit()).prop_map(|(l, m, s)| Units { l, m, s });
    let passes = |units| {
        test(units);
        Ok(())
    };
    runner.run(&units, passes).unwrap();
}

fn times(values: &[f64], factor: f64) -> Vec<f64> {
    values.iter().map(|value| value * factor).collect()
}

fn eigenvalues(model: &impl Model, s: f64) -> Vec<f64> {
    let small = Modes::new(model).find().unwrap();
    small.eigenvalues().iter().flat_map(|each| [each.re * s, each.im * s]).collect()
}

#[test]
fn modes_mix_lengths_angles_and_first_order_variables() {
    let damped = eigenvalues(&PLAIN.of(Crane::default(), &[("c", 0.3)]), 1.0);
    in_any_units(40, |units @ Units { l, m, s }| {
        // det(K − ω² M) = ω⁴ − 4 ω² + 2, and the shape has l a / x = ω² / (1 − ω²).
        let small = Modes::new(&units.of(Crane::default(), &[])).find().unwrap();
        let squares = [2.0 - 2_f64.sqrt(), 2.0 + 2_f64.sqrt()];
        assert_near(&times(small.frequencies(), s), &squares.map(f64::sqrt), 1e-12);
        let (state, shape) = (small.equilibrium().state(), &small.shapes()[0]);
        assert_near(&[state[0] / l, state[1], state[4] * s / (m * l)], &[0.0; 3], 1e-14);
        assert_near(&[l * shape[1] / shape[0], shape[0].signum()], &[2_f64.sqrt(), 1.0], 1e-12);
        assert_eq!(small.stability(), Stability::Neutral);
        assert_near(&eigenvalues(&units.of(Crane::default(), &[("c", 0.3)]), s), &damped, 1e-12);
        assert_refused(
            Modes::new(&units.of(Crane::default(), &[("drive", 1e-3)])).find(),
            "with time",
        );
        assert_refused(
            Modes::new(&units.of(Crane::default(), &[("dry", 1e-3)])).find(),
            "no derivative",
        );
    });
}

#[test]
fn modes_with_a_constraint() {
    in_any_units(40, |units| {
        let model = units.of(Tether::default(), &[("c", 5.0)]);
        assert_near(&eigenvalues(&model, units.s), &[-4.0, 0.0, -1.0, 0.0], 1e-11);
    });
}

#[test]
fn modes_with_a_contact() {
    in_any_units(40, |units| {
        let small = Modes::new(&units.of(Hopper::default(), &[("tilt", 1.0)])).find().unwrap();
        assert_near(&times(&small.equilibrium().state()[..2], 1.0 / units.l), &[-0.5, -0.5], 1e-11);
        assert_near(&times(small.frequencies(), units.s), &[1.0], 1e-11);
    });
}

fn exponents(model: &impl Model, s: f64, span: f64) -> Vec<f64> {
    times(Lyapunov::new(model).until(span * s).unwrap().exponents(), s)
}

#[test]
fn exponents_of_smooth_motions() {
    let crane = exponents(&PLAIN.of(Crane::default(), &[("c", 0.3)]), 1.0, 60.0);
    in_any_units(12, |units| {
        assert_near(&exponents(&units.of(Swing::default(), &[]), units.s, 100.0), &[0.0; 2], 3e-3);
        assert_near(
            &exponents(&units.of(Crane::default(), &[("c", 0.3)]), units.s, 60.0),
            &crane,
            2e-3,
        );
        let at_rest = units.of(Swing::default(), &[("x", 0.0)]);
        assert_near(&exponents(&at_rest, units.s, 100.0), &[0.0; 2], 1e-2);
    });
}

#[test]
fn exponents_with_a_constraint() {
    in_any_units(8, |units| {
        let model = units.of(Tether::default(), &[("c", 5.0)]);
        assert_near(&exponents(&model, units.s, 60.0), &[-1.0, -4.0], 1e-4);
    });
}

#[test]
fn exponents_with_a_contact() {
    in_any_units(8, |units| {
        let found = exponents(&units.of(Hopper::default(), &[]), units.s, 120.0);
        assert_near(&found, &[-1.0, -2.0, f64::NEG_INFINITY, f64::NEG_INFINITY], 1e-4);
    });
}

#[test]
fn derivatives_through_a_stop() {
    in_any_units(20, |units @ Units { l, s, .. }| {
        let found = Sensitivity::new(&units.of(Shot::default(), &[])).until(5.0 * s).unwrap();
        let [range, flight] = ["x", "t"].map(|series| found.derivative(series, "phi").unwrap());
        assert_near(&[range / l, flight / s], &[2.0 * 1_f64.cos(), 2.0 * 0.5_f64.cos()], 1e-8);
        // The range is in proportion to l, and y ends at zero.
        let conditions = found.condition_numbers();
        assert!((conditions[(0, 0)] - 1.0).abs() < 1e-8 && conditions[(1, 0)].is_nan());
    });
}

/// ∂x/∂c and ∂x/∂x(0), as pure numbers.
fn derivatives(model: impl Model, units: Units) -> [f64; 2] {
    let found = Sensitivity::new(&units.of(model, &[("c", 0.5)])).until(4.0 * units.s).unwrap();
    [found.derivative("x", "c").unwrap() / units.l, found.derivative("x", "x").unwrap()]
}

#[test]
fn derivatives_with_a_constraint() {
    let plain = derivatives(Tether::default(), PLAIN);
    in_any_units(8, |units| assert_near(&derivatives(Tether::default(), units), &plain, 1e-7));
}

#[test]
fn derivatives_with_a_contact() {
    let model = || Hopper { tilt: 0.3, ..Hopper::default() };
    let plain = derivatives(model(), PLAIN);
    in_any_units(8, |units| assert_near(&derivatives(model(), units), &plain, 1e-7));
}

#[test]
fn derivatives_late_in_chaos_are_refused() {
    in_any_units(4, |units @ Units { l, s, .. }| {
        let model = units.of(Galaxy::default(), &[("y", -0.15), ("x_dot", 0.54 * l / s)]);
        assert_refused(Sensitivity::new(&model).by("l").until(1000.0 * s), "chaotic");
    });
}

#[test]
fn sections_and_objectives() {
    in_any_units(20, |units @ Units { l, m, s }| {
        let model = units.of(Swing::default(), &[]);
        let crossings = |series: &str, value: f64| {
            let section = Poincare::new(&model).section(series, value).direction(Direction::Both);
            times(section.until(5.0 * s).unwrap().orbits()[0].times(), 1.0 / s)
        };
        assert_near(&crossings("x", 0.0), &[FRAC_PI_2, 3.0 * FRAC_PI_2], 1e-8);
        assert_near(&crossings("x_dot", 0.0), &[PI], 1e-8);
        let ripples = Vec::from_iter((1..=63).map(|k| PI * f64::from(k) / 40.0));
        assert_near(&crossings("ripple", 0.0), &ripples, 1e-9);
        let report = |objective: &str| {
            let sweep = Sweep::new(&model).over("m", m..=2.0 * m).points(2).report(objective);
            sweep.until(4.0 * s).unwrap().values()[0]
        };
        assert_near(&[report("mean(size)") / l], &[(2.0 - 4_f64.sin()) / 4.0], 1e-8);
        assert_near(&[report("mean(ripple)") / (m * l)], &[(1.0 - 160_f64.cos()) / 160.0], 1e-10);
        assert_near(&[report("max(rounding)") / l, report("max(sag)") / l], &[0.0, 5e-11], 1e-14);
    });
}

#[test]
fn the_longest_shot() {
    in_any_units(6, |units| {
        let search = Optimize::new(&units.of(Shot::default(), &[])).over("phi", 0.1..=1.5);
        let found = search.maximize("x").samples(32).threads(1).until(5.0 * units.s).unwrap();
        let best = [found.best().inputs()[0], found.best().objectives()[0] / units.l];
        assert_near(&best, &[PI / 4.0, 1.0], 1e-7);
    });
}

#[test]
fn indicators_of_chaos() {
    let values = |units @ Units { l, m, s }, indicator| {
        let (momentum, model) = (0.5 * m * l * l / s, units.of(Galaxy::default(), &[]));
        let chaos = Chaos::new(&model).section("x", 0.0).energy(0.125 * m * (l / s).powi(2));
        let chaos = chaos.over("y", -0.5..=0.7).over("y_momentum", -momentum..=momentum);
        let census = chaos.indicator(indicator).samples(6).threads(1).until(20.0 * s).unwrap();
        assert!(census.first_failure().is_none(), "{:?}", census.first_failure());
        let unit = if indicator == Indicator::Ftle { s } else { 1.0 };
        Vec::from_iter(census.values().iter().map(|value| (value * unit).abs().ln()))
    };
    for (indicator, tolerance) in
        [(Indicator::Ftle, 1e-5), (Indicator::Sali, 1e-5), (Indicator::Descriptor, 0.05)]
    {
        let plain = values(PLAIN, indicator);
        in_any_units(5, |units| assert_near(&values(units, indicator), &plain, tolerance));
    }
}
