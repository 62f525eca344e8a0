//! Constrained motion in any units and with any ratio of inertias, against its reduced equations.

use super::{Model, Role};

/// Units of length, mass and time, and a factor on a constraint.
fn units() -> impl Iterator<Item = [f64; 4]> {
    (0..81).map(|i: usize| [1, 3, 9, 27].map(|place| [1.0, 1e-9, 1e11][i / place % 3]))
}

const RATIOS: [f64; 9] = [1.0, 1e-2, 1e-5, 1e-8, 1e-10, 1e-14, 1e-20, 1e-40, 0.0];

/// The model with these first parameters, at its start.
fn with<'a>(model: &'a mut Model, parameters: &[f64]) -> &'a Model {
    model.held[..parameters.len()].copy_from_slice(parameters);
    model.state = model.run_with(Role::Start, &[0.0; 64]);
    model
}

#[track_caller]
fn assert_each_near(found: &[f64], expected: &[f64], parameters: &[f64]) {
    let near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-11 * b.abs();
    assert!(
        found.iter().zip(expected).all(near),
        "{found:?} is not {expected:?} for {parameters:?}"
    );
}

/// Tests the accelerations from rest, and the response to the forces, which is the same. The model's
/// parameters are the four units and the ratio j, and it starts at rest.
#[track_caller]
fn check(body: &str, ratios: &[f64], expected: impl Fn(f64, f64) -> Vec<f64>) {
    let mut model = Model::new(&format!("param L = 1, m = 1, T = 1, c = 1, j = 1; {body}"));
    for ([length, mass, time, factor], &j) in
        units().flat_map(|u| ratios.iter().map(move |j| (u, j)))
    {
        let parameters = [length, mass, time, factor, j];
        let model = with(&mut model, &parameters);
        let expected: Vec<f64> = expected(length, j).iter().map(|a| a / (time * time)).collect();
        assert_each_near(&model.accelerations(), &expected, &parameters);
        let argument = [model.run(Role::Forcing), vec![0.0; model.derived.rows.len()]].concat();
        assert_each_near(&model.run_with(Role::Response, &argument), &expected, &parameters);
    }
}

#[test]
fn a_light_motor_drives_a_heavy_rack_through_light_gears() {
    let body = "coord a, b, d, x; mass m at [x]; force m * L^2 / T^2 on a;
        kinetic j * m * L^2 * (der(a)^2 + der(b)^2 + der(d)^2) / 2;
        constraint c * b = 2 * c * d; constraint der(x) = L * der(d); constraint a = -3 * b;";
    check(body, &RATIOS, |length, j| {
        [-6.0, 2.0, 1.0, length].map(|ratio| -6.0 * ratio / (1.0 + 41.0 * j)).into()
    });
}

#[test]
fn inertias_that_are_literals_may_be_light_too() {
    let model = Model::new(
        "coord x, y, z; mass 1e-30 at [x]; mass 1 at [y]; mass 2 at [z]; force 9 on x;
         constraint y = x; constraint z = 2 * x;",
    );
    assert_each_near(&model.accelerations(), &[1.0, 1.0, 2.0], &[]);
    Model::new("coord x, a; mass 1e-30 at [x]; constraint 1e20 * x = 1e11 * sin(a);");
}

#[test]
fn a_bead_moves_on_a_hoop_by_a_massless_angle() {
    let body = "coord x = L * sin(1), y = -L * cos(1), a = 1; mass m at [x, y]; gravity [0, -L / T^2];
        kinetic j * m * L^2 * der(a)^2 / 2; constraint c * x = c * L * sin(a); constraint y = -L * cos(a);";
    let (sin, cos) = 1_f64.sin_cos();
    check(body, &RATIOS, |length, j| {
        [length * cos, length * sin, 1.0].map(|x| -x * sin / (1.0 + j)).into()
    });
}

#[test]
fn a_light_bob_swings_freely_from_a_heavy_cart() {
    let body = "coord s, x = 0.6 * L, y = -0.8 * L; mass m at [s, 0]; mass j * m at [x, y];
        gravity [0, -L / T^2]; constraint c * norm([x - s, y]) = c * L;";
    check(body, &RATIOS[..8], |length, j| {
        let tension = 0.8 / (1.0 + 0.36 * j);
        [0.6 * j * tension, -0.6 * tension, 0.8 * tension - 1.0].map(|a| a * length).into()
    });
}

#[test]
fn a_force_on_a_light_knee_moves_a_heavy_slider() {
    let body = "coord x = 0.6 * L, y = 0.8 * L, s = 1.2 * L; mass j * m at [x, y]; mass m at [s, 0];
        force -m * L / T^2 on y; constraint c * (x^2 + y^2) = c * L^2; constraint norm([s - x, y]) = L;";
    check(body, &RATIOS, |length, j| {
        [0.8, -0.6, 1.6].map(|x| x * length * 0.6 / (2.56 + j)).into()
    });
}

#[test]
fn a_torque_on_a_light_link_turns_a_heavy_one_in_a_parallelogram() {
    let body =
        "coord a = 1, b = 0.3, d = 1; fn e(a) = L * [cos(a), sin(a)]; force m * L^2 / T^2 on a;
        kinetic m * L^2 * (j * der(a)^2 + j * der(b)^2 + der(d)^2) / 2;
        constraint c * (e(a) + e(b) - e(d)) = c * e(0.3);";
    let mut model = Model::new(&format!("param L = 1, m = 1, T = 1, c = 1, j = 1; {body}"));
    for j in RATIOS {
        let found = with(&mut model, &[1e-9, 1e11, 1.0, 1e-9, j]).accelerations();
        assert_each_near(
            &[found[0], found[1] + 1.0, found[2]],
            &[1.0 / (1.0 + j), 1.0, 1.0 / (1.0 + j)],
            &[j],
        );
    }
}

#[test]
fn a_light_crank_drives_a_heavy_piston_by_a_rod() {
    let body = "coord a = atan2(0.8, 0.6), s = 1.2 * L; mass m at [s]; force m * L^2 / T^2 on a;
        kinetic j * m * L^2 * der(a)^2 / 2; constraint c * norm([s - L * cos(a), L * sin(a)]) = c * L;";
    check(body, &RATIOS, |length, j| [1.0, -1.6 * length].map(|x| x / (2.56 + j)).into());
}

#[test]
fn a_loop_of_three_rows_ties_light_gears_to_a_heavy_one() {
    let body = "coord a, b, d, x; mass m at [x]; force m * L^2 / T^2 on a;
        kinetic j * m * L^2 * (der(a)^2 + der(b)^2 + der(d)^2) / 2;
        constraint c * L * (a + b) = 3 * c * x; constraint L * (b + d) = 5 * x; constraint L * (d + a) = 4 * x;";
    check(body, &RATIOS, |length, j| [1.0, 2.0, 3.0, length].map(|x| x / (1.0 + 14.0 * j)).into());
}

#[test]
fn an_indefinite_lagrangian_keeps_its_constraints_in_any_units() {
    let body =
        "coord x, a, b; lagrangian m * (der(x)^2 - L^2 * der(a)^2 / 4 + j * L^2 * der(b)^2) / 2;
        force m * L / T^2 on x; constraint c * x = c * L * a; constraint b = 2 * a;";
    check(body, &RATIOS, |length, j| [length, 1.0, 2.0].map(|x| x / (0.75 + 4.0 * j)).into());
}
