use leastaction::model;

use crate::{assert_close, assert_starts};

#[test]
fn a_cylinder_rolls_down_a_slope_at_two_thirds() {
    model! {
        struct Cylinder {
            param m = 2, r = 0.5, slope = 30 * deg, g = 9;
            coord s, phi;
            body m at s * [cos(slope), -sin(slope)], angle phi, inertia m * r^2 / 2;
            gravity [0, -g];
            constraint grip: der(s) = r * der(phi);
            output acceleration = der(der(s)), grip = reaction(grip);
        }
    }
    assert_starts(&Cylinder::default(), &[("acceleration", &[3.0]), ("grip", &[-3.0])]);
}

#[test]
fn a_body_in_space_has_its_inertia_in_its_own_axes() {
    model! {
        struct Tilted {
            param tilt = 0.4;
            coord a = 0.7, b = 0.2;
            body 3 at [0, 0, 0], rotation rot_z(a) * rot_x(tilt), inertia [2, 5, 7];
            body 3 at [0, 0, 0], rotation rot_z(b) * rot_x(tilt), inertia [[2, 0, 0], [0, 5, 1], [0, 1, 7]];
        }
    }
    // The axis of turning is (0, sin tilt, cos tilt) in the body.
    let (sin, cos) = 0.4_f64.sin_cos();
    let moment = 5.0 * sin * sin + 7.0 * cos * cos;
    let model = Tilted::default();
    let expected = [moment, 0.0, 0.0, moment + 2.0 * sin * cos];
    assert_close(model.mass_matrix(0.0, &model.start()).as_slice(), &expected, 1e-14);
}

#[test]
fn forces_and_dissipation_become_generalised_forces() {
    model! {
        struct Arm {
            coord a = 0.5, b = 2;
            init der(a) = 3;
            kinetic (der(a)^2 + der(b)^2) / 2;
            force [1, 2] at 2 * [cos(a), sin(a)];
            force 10 on b - a;
            dissipation der(a)^2 / 4;
        }
    }
    let moment = 4.0 * 0.5_f64.cos() - 2.0 * 0.5_f64.sin();
    let model = Arm::default();
    assert_close(model.forcing(0.0, &model.start()).as_slice(), &[moment - 11.5, 10.0], 1e-15);
}

#[test]
fn a_relativistic_particle_has_a_mass_that_grows() {
    model! {
        struct Fast {
            coord x;
            init der(x) = 0.6;
            lagrangian -sqrt(1 - der(x)^2) + x;
        }
    }
    let (model, start, gamma) = (Fast::default(), Fast::default().start(), 1.25_f64);
    assert_close(model.mass_matrix(0.0, &start).as_slice(), &[gamma.powi(3)], 1e-15);
    assert_close(
        &[model.momenta(0.0, &start)[0], model.energy(0.0, &start)],
        &[0.75, gamma],
        1e-15,
    );
}

#[test]
fn each_link_of_a_hanging_chain_bears_the_weight_below() {
    model! {
        struct Hanging {
            coord y[3] ~ 0;
            for i in 0..3 {
                mass i + 1 at [y[i]];
                constraint link[i]: y[i] = if i == 0 { 0 } else { y[i - 1] } - 1;
            }
            gravity [-4];
            gravity [-6];
            output tension = reaction(link);
        }
    }
    let expected: [(_, &[f64]); 2] = [("y", &[-1.0, -2.0, -3.0]), ("tension", &[60.0, 50.0, 30.0])];
    assert_starts(&Hanging::default(), &expected);
}

#[test]
fn a_vector_constraint_may_have_a_component_that_always_holds() {
    model! {
        struct Pinned {
            coord x, y;
            mass 2 at [x, y, 0];
            gravity [1, -5, 3];
            constraint pin: [x, 0, y] = 0;
            output pin = reaction(pin);
        }
    }
    assert_starts(&Pinned::default(), &[("pin", &[-2.0, 0.0, 10.0])]);
}

#[test]
fn a_rotation_that_a_parameter_spoils_stops_the_run() {
    leastaction::model! {
        struct Tilted {
            param c = 0.6, s = 0.8;
            coord a;
            body 1 at [0, 0, 0], rotation rot_z(a) * [[1, 0, 0], [0, c, -s], [0, s, c]], inertia [1, 1, 1];
        }
    }
    let start = |c, s| leastaction::AnyModel::new(&Tilted { c, s }).at(0.0).map(drop);
    assert!(start(0.8, -0.6).is_ok());
    assert!(start(0.8, 0.8).unwrap_err().to_string().contains("to be a rotation"));
}
