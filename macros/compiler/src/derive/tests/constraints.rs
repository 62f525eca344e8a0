//! Constraint forces, and rows that are redundant, vanish or have no mass to act on.

use super::{Model, Role, agree, assert_close, planar_chain, times};

const PENDULUM: &str = "param m = 2; coord x = 0.6, y = -0.8; init der(x) = 1.6; init der(y) = 1.2;
    mass m at [x, y]; gravity [0, -10]; constraint rod: norm([x, y]) = 1; output tension = -reaction(rod);";

/// The tension is m (g cos θ + v²/l).
const SWING: [f64; 2] = [-12.0 * 0.6, 12.0 * 0.8 - 10.0];

#[test]
fn the_reaction_of_a_rod_is_its_tension_at_any_scale() {
    let mut model = Model::new(PENDULUM);
    for mass in [2.0, 1e-20, 1e20] {
        model.held[0] = mass;
        assert_close(&model.accelerations(), &SWING);
        assert_close(&[model.run(Role::Outputs)[0] / mass], &[12.0]);
    }
}

#[test]
fn a_redundant_row_is_dropped_by_its_flag_or_by_itself() {
    let mut model = Model::new(&format!("{PENDULUM} constraint 1e6 * (x^2 + y^2) = 1e6;"));
    for (flags, tension) in [([1.0, 1.0], 24.0), ([1.0, 0.0], 24.0), ([0.0, 1.0], 0.0)] {
        model.row_flags().copy_from_slice(&flags);
        assert_close(&model.accelerations(), &SWING);
        assert_close(&model.run(Role::Outputs), &[tension]);
    }
    model.row_flags().fill(0.0);
    assert_close(&model.accelerations(), &[0.0, -10.0]);
}

#[test]
fn a_row_that_vanishes_exerts_no_force() {
    let model = Model::new(
        "param m = 1; coord x, y; mass m at [x, y]; gravity [0, -1]; constraint x * y = 0;",
    );
    assert_close(&model.accelerations(), &[0.0, -1.0]);
    assert!(model.run(Role::Jacobian).iter().all(|entry| entry.is_finite()));
}

#[test]
fn a_row_that_holds_identically_exerts_no_force() {
    let model = Model::new(
        "param l = 0.7; coord a = 0.4, b = 0.3; let p = rot_z(a) * rot_x(b) * [0, l, 0];
         kinetic dot([der(a), der(b)], [der(a), der(b)]) / 2; potential -a - 2 * b; constraint norm(p) = l;",
    );
    assert_close(&model.accelerations(), &[1.0, 2.0]);
}

#[test]
fn a_mass_may_be_zero_where_a_constraint_ties_it() {
    let mut model = Model::new(
        "param m = 1, n = 3; coord x, y, z; mass m at [x]; mass n at [y]; force 8 on z;
         constraint x = y; constraint z = x;",
    );
    for (masses, acceleration) in [([1.0, 3.0], 2.0), ([0.0, 4.0], 2.0), ([2.0, 0.0], 4.0)] {
        model.held[..2].copy_from_slice(&masses);
        assert_close(&model.accelerations(), &[acceleration; 3]);
    }
}

#[test]
fn a_disc_rolls_down_a_slope_at_two_thirds_of_the_pull() {
    let model = Model::new(
        "param r = 0.5; coord x, a, y; body 2 at [x, y], angle a, inertia r^2; gravity [3, -4];
         constraint grip: der(x) = r * der(a); constraint floor: y = r;
         output friction = reaction(grip); output normal = reaction(floor);",
    );
    assert_close(&model.accelerations(), &[2.0, 4.0, 0.0]);
    assert_close(&model.run(Role::Outputs), &[-2.0, 8.0]);
    assert_close(&model.run(Role::ConstraintMatrix), &[0.0, 0.0, 1.0, 1.0, -0.5, 0.0]);
    assert_close(&model.run_with(Role::Response, &[3.0, 0.0, 9.0, 5.0, 0.0]), &[1.0, 2.0, 5.0]);
    assert_close(&model.at(&[0.0, 0.0, 1.0, 3.0, 2.0, 7.0]).run(Role::Residuals), &[0.5, 7.0, 2.0]);
}

#[test]
fn a_long_closed_loop_balances_its_forces() {
    let source = planar_chain(20)
        + "constraint tip: p[19] = [3, -9]; constraint a[4] = a[5];
        output pull = reaction(tip); output rest = der(der(p[19]));";
    let state: Vec<f64> = (0..40).map(|i| f64::from(i * i).sin()).collect();
    let mut model = Model::new(&source).at(&state);
    // The last link has no mass of its own, so M is singular.
    model.held[19] = 0.0;
    let (outputs, accelerations) = (model.run(Role::Outputs), model.accelerations());
    assert!(agree(
        &[outputs[2], outputs[3], accelerations[4]],
        &[0.0, 0.0, accelerations[5]],
        1e-11
    ));
    let (inertia, forcing) =
        (times(&model.run(Role::MassMatrix), &accelerations), model.run(Role::Forcing));
    for i in (0..20).filter(|i| ![4, 5].contains(i)) {
        let pull = outputs[0] * state[i].cos() + outputs[1] * state[i].sin();
        assert!(agree(&[inertia[i]], &[forcing[i] + pull], 1e-10), "row {i}");
    }
    assert!(model.derived.kernel(Role::Derivative).unwrap().operations() < 3_000);
}

#[test]
fn constraints_hold_on_an_indefinite_lagrangian() {
    let mut model = Model::new(
        "coord x, y, z; lagrangian der(x) * der(y) + 6 * z;
         constraint z = x; constraint y = 3 * x; constraint 0.1 * y = 0.3 * z;",
    );
    assert_close(&model.accelerations(), &[1.0, 3.0, 1.0]);
    model.row_flags()[0] = 0.0;
    assert_close(&model.accelerations(), &[1.0, 3.0, 1.0]);
}

#[test]
fn a_constraint_must_be_linear_in_the_velocities() {
    for constraint in
        ["der(x)^2 + der(y)^2 = 1", "abs(der(x)) = 1", "sign(der(x)) = 1", "der(x) * der(y) = 0"]
    {
        let mistakes =
            Model::try_new(&format!("coord x, y; mass 1 at [x, y]; constraint {constraint};"));
        assert!(mistakes.err().unwrap()[0].contains("linear"), "{constraint}");
    }
}
