//! A sample has the same bits on a lane as alone, whatever its neighbours do.

use leastaction::prelude::*;

use crate::every_method;
use crate::models::{DoublePendulum, Throw, VanDerPol};

/// Runs 37 samples, so that lanes refill and some stand idle, with one input spread over a range.
pub fn check(model: &impl Model, input: &str, [low, high]: [f64; 2], method: Method, until: f64) {
    let values: Vec<f64> =
        (0..37).map(|i| low + (high - low) * f64::from(i * 10 % 37) / 36.0).collect();
    let ensemble = Ensemble::new(model).values(input, values).method(method).threads(1);
    let study = ensemble.every(until.abs() / 7.0).study(until).unwrap();
    let compared = study.fold(0, |compared, sample| {
        assert!(sample.error().is_none(), "{method:?}: {:?}", sample.error());
        let alone = study.sample(sample.number()).unwrap();
        for (name, on_lane) in study.series_names().zip(sample.columns()) {
            assert_eq!(
                on_lane,
                alone.series(name).unwrap(),
                "{method:?}, sample {}",
                sample.number()
            );
        }
        compared + sample.columns().count().min(1)
    });
    assert_eq!(compared, 37);
}

#[test]
fn every_method_on_a_chaotic_model() {
    for method in every_method() {
        check(&DoublePendulum::default(), "a", [0.0, 3.0], method, 1.5);
    }
}

#[test]
fn adaptive_methods_with_a_fixed_step() {
    for scheme in Scheme::ALL.iter().filter(|scheme| scheme.is_adaptive()) {
        check(&DoublePendulum::default(), "a", [0.0, 3.0], Method::new(*scheme).step(0.02), -1.0);
    }
}

#[test]
fn radau_where_lanes_pivot_and_reject_differently() {
    for tolerance in [1e-3, 1e-8] {
        check(&VanDerPol::default(), "mu", [0.5, 300.0], Radau::new(tolerance), 60.0);
    }
}

#[test]
fn every_method_where_some_lanes_meet_kinks_and_rest() {
    for method in every_method() {
        check(&Throw { speed: 0.0, floor: -0.5 }, "speed", [0.0, 3.0], method, 3.0);
    }
}

model! {
    /// Large enough that `radau` keeps its Jacobian from step to step.
    struct Reactor {
        const N = 12;
        param rate = 1;
        state u[N] = 1;
        for i in 0..N {
            let left = if i == 0 { 0 } else { u[i - 1] };
            let right = if i == N - 1 { 2 } else { u[i + 1] };
            der(u[i]) = 100 * (left - 2 * u[i] + right) - rate * u[i]^3;
        }
    }
}

#[test]
fn radau_where_lanes_renew_their_jacobians_at_different_steps() {
    for tolerance in [1e-3, 1e-8] {
        check(&Reactor::default(), "rate", [0.0, 500.0], Radau::new(tolerance), 2.0);
    }
}
