//! The equations of a flyball governor, against a derivation by hand.
//!
//! T = (j + 2 m l² sin²θ) φ̇² / 2 + (m + 2 s sin²θ) l² θ̇², and V = −2 (m + s) g l cos θ.

use leastaction::nalgebra::{Matrix2, Vector2};
use leastaction::prelude::*;

model! {
    /// Two balls on a driven shaft, which lift a sleeve as they swing out.
    struct Governor {
        param m = 0.5, s = 2, l = 0.3, j = 0.1, g = 9.81, c = 0.2, torque = 1.5;
        coord phi: angle, theta: angle = 30 * deg;

        let arm = l * [sin(theta), 0, -cos(theta)];
        mass m at rot_z(phi) * arm;
        mass m at rot_z(phi + pi) * arm;
        mass s at [0, 0, 2 * arm[2]];
        kinetic j * der(phi)^2 / 2;
        gravity [0, 0, -g];
        dissipation c * der(theta)^2 / 2;
        force torque on phi;
    }
}

#[test]
fn the_equations_read_as_derived() {
    insta::assert_snapshot!(Governor::equations(), @r"
    M q_ddot = f, where q = (phi, theta).
    M is symmetric, and is zero where it is not given.

    M[phi, phi] = 2*m*l^2*sin(theta)^2 + j
    M[theta, theta] = 4*s*l^2*sin(theta)^2 + 2*m*l^2

    f[phi] = torque - 4*m*l^2*sin(theta)*cos(theta)*phi_dot*theta_dot
    f[theta] = 2*m*l^2*sin(theta)*cos(theta)*phi_dot^2 - 4*s*l^2*sin(theta)*cos(theta)*theta_dot^2
        - c*theta_dot - 2*(m + s)*l*g*sin(theta)
    ");
}

#[test]
fn the_equations_have_their_closed_form() {
    let governor = Governor::default();
    let Governor { m, s, l, j, g, c, torque } = governor;
    for (theta, phi_dot, theta_dot) in [(0.4, 3.0, -1.0), (1.2, -7.0, 0.5), (-2.5, 0.0, 2.0)] {
        let state = GovernorState { phi: 0.7, theta, phi_dot, theta_dot };
        let (sin, cos) = theta.sin_cos();
        let spin = j + 2.0 * m * (l * sin).powi(2);
        let swing = 2.0 * l * l * (m + 2.0 * s * sin * sin);
        let inertial =
            2.0 * l * l * sin * cos * (m * phi_dot.powi(2) - 2.0 * s * theta_dot.powi(2));
        let mass = Matrix2::new(spin, 0.0, 0.0, swing);
        let forcing = Vector2::new(
            torque - 4.0 * m * l * l * sin * cos * phi_dot * theta_dot,
            inertial - 2.0 * (m + s) * g * l * sin - c * theta_dot,
        );
        assert!((governor.mass_matrix(0.0, &state) - mass).norm() < 1e-12);
        assert!((governor.forcing(0.0, &state) - forcing).norm() < 1e-12);
        assert!((mass * governor.derivative(0.0, &state).rows(2, 2) - forcing).norm() < 1e-12);

        let rates = Vector2::new(phi_dot, theta_dot);
        let energy = rates.dot(&(mass * rates)) / 2.0 - 2.0 * (m + s) * g * l * cos;
        assert!((governor.momenta(0.0, &state) - mass * rates).norm() < 1e-12);
        assert!((governor.energy(0.0, &state) - energy).abs() < 1e-12);
    }
}
