//! A run that cannot go on is a typed error with its time and the results so far.

use leastaction::prelude::*;
use leastaction::{Cause, Error, Failure};

use crate::models::{Polar, VanDerPol};
use crate::{assert_near, every_method};

model! {
    /// x = 1 / (1 − t)
    struct BlowUp {
        state x = 1;
        der(x) = x^2;
    }
}

model! {
    struct Bead {
        coord x = 1, y = 0;
        mass 1 at [x, y];
        gravity [0, -1];
        constraint x^2 + y^2 = 1;
    }
}

#[track_caller]
fn failure<T: std::fmt::Debug>(result: Result<T, Error>) -> Failure {
    match result {
        Err(Error::Failed(failure)) => *failure,
        other => panic!("no failure, but {other:?}"),
    }
}

#[test]
fn a_blow_up_is_timed() {
    for method in every_method().filter(|method| method.scheme() != Scheme::SemiImplicitEuler) {
        let failure =
            failure(Simulation::new(&BlowUp::default()).method(method).every(0.25).until(2.0));
        let is_adaptive = method.scheme().is_adaptive();
        assert_near(failure.time(), 1.0, if is_adaptive { 1e-8 } else { 0.15 }, method);
        match failure.cause() {
            Cause::StepUnderflow { name, .. } => assert!(is_adaptive && name == "x"),
            Cause::NotFinite { .. } | Cause::NoConvergence { .. } => assert!(!is_adaptive),
            cause => panic!("{method:?}: {cause}"),
        }
        assert_near(failure.so_far().unwrap().series("x").unwrap()[2], 2.0, 0.03, method);
    }
}

#[test]
fn a_spent_budget_keeps_its_steps() {
    for method in every_method() {
        let failure =
            failure(Simulation::new(&Polar::default()).method(method.max_steps(3)).until(50.0));
        assert!(matches!(failure.cause(), Cause::StepBudget { steps: 3, .. }), "{failure}");
        let times = failure.so_far().unwrap().times();
        assert!(times[2] > 0.0 && times[2] < failure.time() && failure.time() < 50.0, "{method:?}");
    }
}

model! {
    /// Its steps grow without bound, since its phase is `turns` times the logarithm of the time.
    struct Chirp {
        param turns = 10000;
        state x = 1, y;
        der(x) = -turns * y / (1 + t);
        der(y) = turns * x / (1 + t);
    }
}

model! {
    struct Timer {
        coord x = 1;
        lagrangian (der(x)^2 - x^2) / 2;
        when t >= 1e5 { stop; }
    }
}

#[test]
fn a_run_that_could_never_end_is_given_up_early() {
    let simulation = || Simulation::new(&Bead::default());
    let hopeless = failure(simulation().until(1e18));
    assert!(matches!(hopeless.cause(), Cause::TooSlow { .. }), "{hopeless}");
    assert!(hopeless.so_far().unwrap().steps() < 100_000);

    // One that might yet end spends its whole budget.
    let spent = failure(simulation().method(Method::default().max_steps(70_000)).until(1e5));
    assert!(matches!(spent.cause(), Cause::StepBudget { .. }), "{spent}");
    assert_eq!(spent.so_far().unwrap().steps(), 70_000);
}

#[test]
fn a_slow_start_is_not_given_up_if_steps_grow_or_an_event_may_stop_the_run() {
    let chirp = Simulation::new(&Chirp::default()).every(1e18).until(1e18).unwrap();
    assert!(chirp.steps() > 200_000);
    assert_near(chirp.last().x, (1e4 * 1e18_f64.ln()).cos(), 1e-3, "x");

    let timer = Simulation::new(&Timer::default()).every(1e18).until(1e18).unwrap();
    assert!(timer.steps() > 100_000);
    assert_near(timer.last().x, 1e5_f64.cos(), 1e-3, "x");
}

model! {
    struct Ringing {
        coord x = 1;
        lagrangian (der(x)^2 - x^2) / 2;
        force -2e-4 * der(x) on x;
    }
}

#[test]
fn radau_outlasts_an_oscillation_that_dies_slowly() {
    let simulation = Simulation::new(&Ringing::default()).method(Radau::new(1e-9));
    let path = simulation.every(1e15).until(1e15).unwrap();
    assert!(path.steps() > 70_000);
    assert_near(path.last().x, 0.0, 1e-9, "x");
}

#[test]
fn gauss_says_when_its_step_is_too_long() {
    let failure =
        failure(Simulation::new(&VanDerPol::default()).method(Gauss::new(0.1)).until(1.0));
    assert!(failure.time() == 0.0 && matches!(failure.cause(), Cause::NoConvergence { .. }));
}

#[test]
fn a_method_that_cannot_serve_names_one_that_can() {
    let cases = [
        (AnyModel::new(&Bead::default()), Gauss::new(0.01)),
        (AnyModel::new(&BlowUp::default()), SemiImplicitEuler::new(0.01)),
        (crate::hand_written::rod(5), Taylor::new(1e-9)),
        (crate::hand_written::rod(5000), Radau::new(1e-9)),
    ];
    for (model, method) in cases {
        let error = Simulation::new(&model).method(method).until(1e-9).unwrap_err();
        let Error::Unsupported { reason, .. } = &error else { panic!("{error}") };
        let named: Scheme = reason.split('`').nth_back(1).unwrap().parse().unwrap();
        Simulation::new(&model).method(Method::new(named).step(1e-9)).until(1e-9).unwrap();
    }
}

#[test]
fn the_other_methods_serve_constraints() {
    // A quarter of the period of a pendulum released horizontally is K(1/2).
    for method in every_method().filter(|method| method.scheme() != Scheme::Gauss) {
        let path = Simulation::new(&Bead::default()).method(method).until(1.854_074_677_301_372);
        assert_near(path.unwrap().last().x, 0.0, crate::allowance(method), method);
    }
}
