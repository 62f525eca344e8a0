//! Unconstrained models with known equations.

use super::{Model, Role, agree, assert_close, chain, planar_chain, times};

#[test]
fn a_long_chain_obeys_the_closed_form() {
    const N: usize = 100;
    let state: Vec<f64> = (0..2 * N).map(|i| (i as f64 * 1.7).sin()).collect();
    let model = Model::new(&planar_chain(N)).at(&state);
    let (angles, speeds, accelerations) = (&state[..N], &state[N..], model.accelerations());
    for i in 0..N {
        let term = |j: usize| {
            let (sine, cosine) = (angles[i] - angles[j]).sin_cos();
            (N - i.max(j)) as f64 * (cosine * accelerations[j] + sine * speeds[j].powi(2))
        };
        let residual = (0..N).map(term).sum::<f64>() + (N - i) as f64 * 9.81 * angles[i].sin();
        assert!(residual.abs() < 1e-8, "row {i}: {residual}");
    }
}

#[test]
fn trees_with_massless_joints_carts_and_moving_pivots_are_solved() {
    let chain = |point: &str| chain(8, point).replace(", b[N] = 0.5", ", x");
    for source in [
        chain("[x, 0] + sum(k in 0..=i, l[k] * down(a[k]))")
            + "mass 2 at [x, 0]; gravity [0.3, -g];",
        chain("[t^2, x] + sum(k in 0..=i, (1 + t) * down(a[k]))")
            + "mass 2 at [0, x]; gravity [0.3, -g];",
        chain("sum(k in 0..=i, [l[k] * sin(a[k]), 0, l[k] * cos(a[k])])")
            + "mass 1 at [x, 0, 0]; gravity [0, 1, -g];",
        chain("[0, 0, x] + sum(k in 0..=i, l[k] * [sin(a[k]), cos(a[k]), 0])")
            + "gravity [0, 1, -g];",
    ] {
        let state: Vec<f64> = (0..18).map(|i| 2.0 * f64::from(i * i).sin()).collect();
        let mut model = Model::new(&source).at(&state);
        (model.time, model.held[1], model.held[4]) = (0.7, 0.0, 0.0);
        let inertia = times(&model.run(Role::MassMatrix), &model.accelerations());
        assert!(agree(&inertia, &model.run(Role::Forcing), 1e-11), "{source}");
    }
}

#[test]
fn a_free_body_obeys_eulers_equations() {
    let model = Model::new(
        "coord a, b, c; let R = rot_z(a) * rot_x(b) * rot_z(c);
         body 1 at [0, 0, 0], rotation R, inertia [2, 3, 5];
         let W = transpose(R) * der(R); let w = [W[2][1], W[0][2], W[1][0]];
         output spin = w; output rate = der(w);",
    );
    let outputs = model.at(&[0.3, 0.9, -0.4, 1.0, -2.0, 0.5]).run(Role::Outputs);
    let [x, y, z] = outputs[..3] else { unreachable!() };
    assert_close(&outputs[3..], &[-y * z, z * x, -x * y / 5.0]);
}

#[test]
fn a_varying_mass_keeps_its_momentum() {
    let by_time = Model::new("coord x; mass 2 + 3 * t at [x];");
    let by_state = Model::new("coord x; state m = 2; der(m) = 3; mass m at [x];");
    assert_close(&by_time.at(&[0.0, 4.0]).accelerations(), &[-6.0]);
    assert_close(&by_state.at(&[0.0, 4.0, 2.0]).accelerations(), &[-6.0]);
}

#[test]
fn a_point_may_ride_on_a_first_order_variable() {
    let model = Model::new("coord x; state s = 1; der(s) = -2 * s; mass 3 at [x + s];");
    assert_close(&model.accelerations(), &[-4.0]);
}

#[test]
fn a_relativistic_particle_has_a_mass_matrix_that_depends_on_speed() {
    let model = Model::new("coord x; lagrangian -sqrt(1 - der(x)^2) + 2 * x;").at(&[0.0, 0.6]);
    assert!(!model.derived.quadratic);
    assert_close(&model.accelerations(), &[2.0 * 0.8_f64.powi(3)]);
    assert_close(&model.run(Role::Energy), &[1.25]);
    assert_close(&model.run_with(Role::Hamilton, &[0.75]), &[0.6, 2.0]);
}

#[test]
fn an_indefinite_mass_matrix_is_solved_with_exchanges() {
    let mut model = Model::new(
        "param a = 2, c = 3; coord x = 5, y = 7;
         lagrangian a * der(x)^2 / 2 + der(x) * der(y) + c * der(y)^2 / 2 - x * y;",
    );
    assert_close(&model.accelerations(), &[-16.0 / 5.0, -3.0 / 5.0]);
    model.held[..2].fill(0.0);
    assert_close(&model.accelerations(), &[-5.0, -7.0]);
}

#[test]
fn a_spring_of_no_rest_length_is_linear_at_its_anchor() {
    let model = Model::new(
        "param rest = 0; coord x, y; mass 1 at [x, y]; potential 3 * (norm([x, y]) - rest)^2 / 2;",
    );
    assert_close(&model.accelerations(), &[0.0, 0.0]);
    assert_close(&model.run(Role::Jacobian)[..8], &[0.0, 0.0, -3.0, 0.0, 0.0, 0.0, 0.0, -3.0]);
}

#[test]
fn a_far_offset_costs_no_digits() {
    let model = Model::new(
        "coord x = 1e9 + 0.5; kinetic (1 + (x - 1e9)^2) * der(x)^2 / 2; potential (x - 1e9)^4;",
    );
    assert_close(&model.accelerations(), &[-0.5 / 1.25]);
}

#[test]
fn the_energy_may_drive_a_force_and_its_rate_be_reported() {
    let model = Model::new(
        "coord x; mass 2 at [x]; force (1 - energy) * der(x) on x;
         output power = der(energy);",
    );
    assert_close(&model.at(&[0.0, 2.0]).run(Role::Outputs), &[-12.0]);
}

#[test]
fn the_flags_tell_what_kind_of_model_it_is() {
    let flags = |extra: &str| {
        let derived = Model::new(&format!("coord x; mass 1 at [x]; {extra}")).derived;
        [derived.autonomous, derived.conservative]
    };
    assert_eq!(flags("potential x^2; output clock = t;"), [true, true]);
    assert_eq!(flags("potential x * t;"), [false, true]);
    assert_eq!(flags("dissipation der(x)^2;"), [true, false]);
}

#[test]
fn only_a_matrix_that_is_singular_everywhere_is_refused() {
    let mistakes = |body: &str| Model::try_new(body).err().unwrap_or_default().join("\n");
    let singular = mistakes("coord one, two, free; mass 1 at [sin(one + two), free];");
    assert!(singular.contains("singular") && singular.contains("one") && singular.contains("two"));
    assert!(!singular.contains("free"), "{singular}");
    assert!(mistakes("coord a, r; mass 1 at r * [sin(a)^2 + cos(a)^2, 0];").contains("`a`"));
    assert_eq!(mistakes("param m = 0; coord x; mass m at [x];"), "");
    assert_eq!(mistakes("coord x, y; mass 1e-30 at [x]; mass 1e30 at [y];"), "");
    assert_eq!(mistakes("coord x; mass if x > 5 { 1 } else { 0 } at [x];"), "");
    assert_eq!(mistakes("coord x, y; mass 1 at [x, y, sqrt(1e-4 - x^2 - y^2)];"), "");
}

#[test]
fn definitions_in_a_circle_are_refused() {
    for body in [
        "state a, b; der(a) = der(b); der(b) = der(a);",
        "state a; der(a) = der(der(a));",
        "coord x; mass 1 at [x]; potential energy * x;",
        "coord x; state s; der(s) = der(x); mass 1 at [x]; force der(der(s)) on x;",
    ] {
        assert!(Model::try_new(body).is_err(), "{body}");
    }
}
