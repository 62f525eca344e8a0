//! `radau` on stiff models, and the warning that sends users to it.

use leastaction::Warning;
use leastaction::prelude::*;

use crate::assert_near;
use crate::models::{DoublePendulum, Robertson, VanDerPol};

const EXPLICIT: [Scheme; 4] = [Scheme::Tsit5, Scheme::Dop853, Scheme::Vern9, Scheme::Taylor];

model! {
    /// Prothero and Robinson's problem: x = sin t + x(0) e^(−rate t).
    struct Follower {
        param rate = 1e8;
        state x = 0;
        der(x) = -rate * (x - sin(t)) + cos(t);
    }
}

model! {
    struct Spring {
        param k = 1;
        coord x = 1;
        lagrangian (der(x)^2 - k * x^2) / 2;
    }
}

fn warnings(model: &impl Model, method: Method, until: f64) -> Vec<Warning> {
    let path = Simulation::new(model).method(method).every(until).until(until).unwrap();
    assert!(
        path.steps() > 3500 || !EXPLICIT.contains(&method.scheme()),
        "{method:?} is too quick to tell"
    );
    path.warnings().to_vec()
}

#[test]
fn a_crawling_method_warns_and_names_radau() {
    for method in EXPLICIT.map(|scheme| Method::new(scheme).tol(1e-6)) {
        for found in [
            warnings(&VanDerPol::default(), method, 20.0),
            warnings(&Robertson::default(), method, 30.0),
        ] {
            assert!(
                matches!(&found[..], [only] if only.to_string().contains("radau")),
                "{method:?}"
            );
        }
    }
}

#[test]
fn long_and_fast_motions_are_not_stiff() {
    for tolerance in [1e-5, 1e-10] {
        for method in EXPLICIT.map(|scheme| Method::new(scheme).tol(tolerance)) {
            assert_eq!(warnings(&DoublePendulum::default(), method, 2000.0), [], "{method:?}");
            assert_eq!(warnings(&Spring { k: 1e8 }, method, 2.0), [], "{method:?}");
            assert_eq!(warnings(&VanDerPol { mu: 1.0 }, method, 4000.0), [], "{method:?}");
        }
    }
    assert_eq!(warnings(&VanDerPol::default(), Radau::new(1e-9), 20_000.0), []);
}

#[test]
fn a_stiff_variable_is_right_between_steps() {
    for tolerance in [1e-4, 1e-7, 1e-11] {
        for x in [0.0, 1.0] {
            let simulation = Simulation::new(&Follower::default()).start(FollowerState { x });
            let path = simulation.method(Radau::new(tolerance)).every(0.05).until(20.0).unwrap();
            assert!(path.steps() < 600, "{} steps", path.steps());
            for (&time, state) in path.times().iter().zip(path.states()).skip(1) {
                assert_near(state.x, time.sin(), 3.0 * tolerance, (tolerance, time));
            }
        }
    }
}

#[test]
fn a_fixed_step_strides_over_a_nonlinear_transient() {
    // Hairer and Wanner give a(40) = 0.7158270687.
    for step in [0.01, 1.0] {
        let method = Method::new(Scheme::Radau).step(step);
        let path = Simulation::new(&Robertson::default()).method(method).until(40.0).unwrap();
        assert_near(path.last().a, 0.715_827_068_7, 1e-9 + 1e-5 * step * step, step);
    }
}

#[test]
fn loose_tolerances_are_safe() {
    for tolerance in [1e-2, 1e-3, 1e-4, 1e-5, 1e-6] {
        let method = Radau::new(tolerance).atol(1e-6 * tolerance);
        let path = Simulation::new(&Robertson::default()).method(method).until(1e11).unwrap();
        assert_near(path.last().a, 2.083_340_149_701_255e-8, 1e-6 * tolerance, tolerance);
        assert!(path.steps() < 400, "{} steps at {tolerance}", path.steps());
    }
}
