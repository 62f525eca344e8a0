//! `gauss` on Hamilton's equations.

use leastaction::prelude::*;

use crate::assert_near;
use crate::models::{DoublePendulum, Polar};

/// The largest change of the energy over each half of a run.
fn energy_errors(model: &impl Model, method: Method, until: f64) -> [f64; 2] {
    let path = Simulation::new(model).method(method).every(until / 2000.0).until(until).unwrap();
    let energy = path.series("energy").unwrap();
    let worst = |half: &[f64]| crate::worst(half.iter().map(|now| now - energy[0]));
    [worst(&energy[..1000]), worst(&energy[1000..])]
}

#[test]
fn the_energy_error_is_bounded_where_the_mass_matrix_varies() {
    let [early, late] = energy_errors(&DoublePendulum::default(), Gauss::new(0.125), 10_000.0);
    assert!(early > 1e-10 && early < 1e-4 && late < 1.1 * early, "{early:e}, then {late:e}");
    let [early, late] =
        energy_errors(&DoublePendulum::default(), Dop853::new(1e-9).step(0.125), 10_000.0);
    assert!(late > 1.5 * early, "the same test sees the drift of a method that is not symplectic");
}

#[test]
fn rounding_does_not_add_up() {
    let [_, late] = energy_errors(&DoublePendulum::default(), Gauss::new(1.0 / 128.0), 2000.0);
    assert_near(late, 0.0, 2e-13, "energy after 256 000 steps");
}

#[test]
fn a_cyclic_momentum_is_kept_at_any_step() {
    let path = Simulation::new(&Polar::default()).method(Gauss::new(0.5)).until(20.0).unwrap();
    assert_near(path.last().r.powi(2) * path.last().phi_dot, 1.0, 1e-15, "r² dφ/dt");
}

model! {
    /// A relativistic particle under a constant force: p = t, and L is not quadratic.
    struct Rocket {
        coord x;
        lagrangian -sqrt(1 - der(x)^2) + x;
    }
}

#[test]
fn velocities_are_found_from_momenta_that_are_not_linear_in_them() {
    let path = Simulation::new(&Rocket::default()).method(Gauss::new(0.05)).until(10.0).unwrap();
    assert_near(path.last().x, 101.0_f64.sqrt() - 1.0, 1e-12, "x");
    assert_near(path.last().x_dot, 10.0 / 101.0_f64.sqrt(), 1e-14, "velocity");
}

model! {
    /// Euler's equations of a free rigid body, which have no coordinates.
    struct Tumbler {
        state a = 0.3, b = 1, c = 0.2;
        der(a) = b * c;
        der(b) = -3 * c * a;
        der(c) = 2 * a * b;
    }
}

#[test]
fn without_coordinates_quadratic_invariants_are_kept() {
    let end =
        Simulation::new(&Tumbler::default()).method(Gauss::new(0.25)).until(1000.0).unwrap().last();
    assert_near(end.a * end.a + end.b * end.b + end.c * end.c, 1.13, 1e-13, "|L|²");
}
