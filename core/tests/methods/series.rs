//! `taylor` on every function, and where a series misleads or does not exist.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use leastaction::prelude::*;

use crate::assert_near;
use crate::models::Throw;

fn run<M: Model>(model: &M, until: f64) -> leastaction::Trajectory<M::State> {
    Simulation::new(model)
        .method(Taylor::new(1e-13))
        .every(until.abs() / 40.0)
        .until(until)
        .unwrap()
}

model! {
    /// Each `y` is the integral of a function of u = 0.3 + 0.4 sin t, by u.
    struct Functions {
        param p = 2.5;
        state u = 0.3, y[17];
        der(u) = 0.4 * cos(t);
        let f = [
            sin(u), cos(u), tan(u), asin(u), acos(u), atan(u), atan2(u + 1, 2 - u), sinh(u), cosh(u),
            tanh(u), exp(u), ln(1 + u), sqrt(1 + u), (1 + u)^p, p^u, (1 + u)^u, u^3 / (2 + u)
        ];
        for i in 0..17 {
            der(y[i]) = f[i] * der(u);
        }
    }
}

/// Simpson's rule, which errs by under 10⁻¹³ here.
fn integral(function: fn(f64) -> f64, from: f64, to: f64) -> f64 {
    let width = (to - from) / 2000.0;
    let at = |i: u32, offset: f64| function(from + width * (f64::from(i) + offset));
    (0..2000).map(|i| at(i, 0.0) + 4.0 * at(i, 0.5) + at(i, 1.0)).sum::<f64>() * width / 6.0
}

#[test]
fn every_smooth_function_has_its_recurrence() {
    let functions: [fn(f64) -> f64; 17] = [
        f64::sin,
        f64::cos,
        f64::tan,
        f64::asin,
        f64::acos,
        f64::atan,
        |u| (u + 1.0).atan2(2.0 - u),
        f64::sinh,
        f64::cosh,
        f64::tanh,
        f64::exp,
        f64::ln_1p,
        |u| (1.0 + u).sqrt(),
        |u| (1.0 + u).powf(2.5),
        |u| 2.5_f64.powf(u),
        |u| (1.0 + u).powf(u),
        |u| u.powi(3) / (2.0 + u),
    ];
    let path = run(&Functions::default(), 5.0);
    for (i, function) in functions.into_iter().enumerate() {
        assert_near(path.last().y[i], integral(function, 0.3, 0.3 + 0.4 * 5.0_f64.sin()), 1e-12, i);
    }
    // A wrong recurrence would be caught at the end of each step, and show as many short ones.
    assert!(path.steps() < 40 && path.evaluations() < 100, "{path:?}");
}

model! {
    struct Corners {
        state y[8];
        let f = [
            abs(sin(t)), sign(t - 1), min(t, 2), max(t^2, 4), if t > 3 { t } else { -1 }, wrap(t),
            atan2(sin(t), cos(t)), if t > 4 { (t - 4)^1.5 } else { 0 }
        ];
        for i in 0..8 {
            der(y[i]) = f[i];
        }
    }
}

#[test]
fn corners_are_located() {
    let wrapped = (5.0 - 2.0 * PI).powi(2) / 2.0;
    let exact = [3.0 + 5.0_f64.cos(), 3.0, 8.0, 47.0, 5.0, wrapped, wrapped, 0.4];
    for (i, found) in run(&Corners::default(), 5.0).last().y.into_iter().enumerate() {
        assert_near(found, exact[i], 1e-11, i);
    }
}

model! {
    struct Vanishing {
        param which = 0;
        state y;
        der(y) = if which == 0 { sin(t) } else if which == 1 { t^3 } else if which == 2 { t^30 }
            else if which == 3 { sin(t)^40 } else if which == 4 { sqrt(t) } else if which == 5 { t^(which - 3) }
            else if which == 6 { asin(sin(t)) } else { (((t - 1) * (t - 1.2))^2)^(which / 14) };
    }
}

#[test]
fn series_that_vanish_or_are_singular_at_the_start() {
    let wallis = (1..=20).fold(PI, |product, k| product * f64::from(2 * k - 1) / f64::from(2 * k));
    let cases = [
        (PI, 2.0),
        (10.0, 2500.0),
        (1.5, 1.5_f64.powi(31) / 31.0),
        (PI, wallis),
        (4.0, 16.0 / 3.0),
        (-3.0, -9.0),
        (PI, FRAC_PI_2 * FRAC_PI_2),
        (3.0, 2.7 + 0.008 / 3.0),
    ];
    for (which, (until, exact)) in (0..).zip(cases) {
        let path = run(&Vanishing { which: f64::from(which) }, until);
        assert_near(path.last().y, exact, 1e-11 * exact.abs(), which);
        assert!(path.steps() < 300, "{which} took {} steps", path.steps());
    }
}

#[test]
fn drag_from_rest_and_through_rest() {
    for (speed, top) in [(0.0, 0.0), (1.0, FRAC_PI_4)] {
        let path = run(&Throw { speed, ..Throw::default() }, 4.0);
        for (&time, state) in path.times().iter().zip(path.states()) {
            let exact = if time < top { (top - time).tan() } else { (top - time).tanh() };
            assert_near(state.y_dot, exact, 2e-12, (speed, time));
        }
        assert!(path.steps() < 40, "{} steps", path.steps());
    }
}

#[test]
fn a_fixed_step_crosses_a_kink() {
    let method = Taylor::new(1e-13).step(0.01);
    let path = Simulation::new(&Throw::default()).method(method).until(4.0).unwrap();
    assert_near(path.last().y_dot, (FRAC_PI_4 - 4.0).tanh(), 1e-9, "speed");
}

#[test]
fn a_resting_contact_holds() {
    let end = run(&Throw { speed: 1.0, floor: -0.5 }, 10.0).last();
    assert_near(end.y, -0.5, 1e-12, "height");
    assert_near(end.y_dot, 0.0, 1e-12, "speed");
}

model! {
    struct Lagging {
        state x = 1;
        der(x) = -delay(x, 1);
    }
}

#[test]
fn delays_by_the_method_of_steps() {
    for method in [Taylor::new(1e-12), Radau::new(1e-12), Gauss::new(0.1)] {
        let path = Simulation::new(&Lagging::default()).method(method).until(4.0).unwrap();
        assert_near(path.last().x, 5.0 / 24.0, 1e-11, method);
    }
}

#[test]
fn a_tighter_tolerance_raises_the_order_and_not_the_steps() {
    let steps = [1e-8, 1e-16].map(|tolerance| {
        let simulation = Simulation::new(&crate::models::DoublePendulum::default());
        simulation.method(Taylor::new(tolerance)).until(20.0).unwrap().steps()
    });
    assert!(2 * steps[1] < 3 * steps[0], "{steps:?}");
}
