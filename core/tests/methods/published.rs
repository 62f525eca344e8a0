//! Problems whose answers are in print.

use leastaction::prelude::*;

use crate::assert_near;
use crate::models::{Robertson, VanDerPol};

model! {
    /// A closed orbit of the restricted three-body problem (Hairer, Nørsett and Wanner I, §II.0).
    struct Arenstorf {
        param mu = 0.012277471;
        coord x = 0.994, y = 0;
        init der(y) = -2.00158510637908252240537862224;
        lagrangian ((der(x) - y)^2 + (der(y) + x)^2) / 2;
        potential -(1 - mu) / norm([x + mu, y]) - mu / norm([x - 1 + mu, y]);
    }
}

#[test]
fn arenstorfs_orbit_closes() {
    for scheme in Scheme::ALL.iter().filter(|scheme| scheme.is_adaptive()) {
        let simulation =
            Simulation::new(&Arenstorf::default()).method(Method::new(*scheme).tol(1e-13));
        let end = simulation.until(17.065_216_560_157_964).unwrap().last();
        assert_near((end.x - 0.994).hypot(end.y), 0.0, 1e-9, scheme);
    }
}

/// This and those below are from the Test Set for IVP Solvers (Bari and CWI).
#[test]
fn robertsons_kinetics_over_eleven_decades() {
    let method = Radau::new(1e-10).atol(1e-20);
    let end = Simulation::new(&Robertson::default()).method(method).until(1e11).unwrap().last();
    assert_near(end.a / 2.083_340_149_701_255e-8, 1.0, 1e-9, "a");
    assert_near(end.b / 8.333_360_770_334_713e-14, 1.0, 1e-9, "b");
    assert_near(end.c, 0.999_999_979_166_505, 1e-13, "c");
}

#[test]
fn van_der_pols_relaxation_oscillation() {
    for (tolerance, most_steps) in [(1e-3, 200), (1e-6, 400), (1e-10, 1500)] {
        let path =
            Simulation::new(&VanDerPol::default()).method(Radau::new(tolerance)).until(2000.0);
        let path = path.unwrap();
        assert_near(path.last().y, 1.706_167_732_170_469, tolerance, tolerance);
        assert_near(path.last().y_dot, -8.928_097_010_248_125e-4, tolerance, tolerance);
        assert!(path.steps() < most_steps, "{} steps at {tolerance}", path.steps());
    }
}

model! {
    struct Oregonator {
        state a = 1, b = 2, c = 3;
        der(a) = 77.27 * (b + a * (1 - 8.375e-6 * a - b));
        der(b) = (c - (1 + a) * b) / 77.27;
        der(c) = 0.161 * (a - c);
    }
}

#[test]
fn the_oregonator_even_at_a_tolerance_below_rounding() {
    for tolerance in [1e-10, 1e-17] {
        let method = Radau::new(tolerance).max_steps(10_000);
        let path = Simulation::new(&Oregonator::default()).method(method).until(360.0).unwrap();
        assert_near(path.last().a, 1.000_814_870_318_523, 1e-12, tolerance);
    }
}
