//! The same motion in any units, and at any ratio of masses.

mod ratios;
mod sizes;
mod units;

use leastaction::Trajectory;
use leastaction::prelude::*;

/// The adaptive methods, with no tolerance set.
fn defaults() -> impl Iterator<Item = Method> {
    Scheme::ALL.iter().filter(|scheme| scheme.is_adaptive()).map(|&scheme| Method::new(scheme))
}

#[track_caller]
fn run<M: Model>(model: &M, method: Method, until: f64) -> Trajectory<M::State> {
    let run = Simulation::new(model).method(method.max_steps(100_000)).until(until);
    run.unwrap_or_else(|error| panic!("{}: {error}", method.scheme()))
}

#[track_caller]
fn assert_near(found: f64, expected: f64, within: f64, what: impl std::fmt::Debug) {
    assert!(
        (found - expected).abs() <= within,
        "{what:?}: {found:e} is not {expected:e} ± {within:e}"
    );
}
