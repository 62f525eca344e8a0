//! Comparisons that are held within a step.

use super::{Model, Role, assert_close};
use std::f64::consts::{PI, TAU};

/// The rate of x at a point, with the one switch held at −1, 0 and 1.
fn held(rate: &str, point: [f64; 2]) -> Vec<f64> {
    let mut model = Model::new(&format!("state x, y; der(x) = {rate}; der(y) = 0;")).at(&point);
    assert_eq!(model.derived.switches.len(), 1, "{rate}");
    let at = |flag| {
        model.flags()[0] = flag;
        model.run(Role::Derivative)[0]
    };
    [-1.0, 0.0, 1.0].map(at).to_vec()
}

#[test]
fn a_held_branch_continues_past_its_boundary() {
    assert_close(&held("abs(x)", [-2.0, 0.0]), &[2.0, 2.0, -2.0]);
    assert_close(&held("sign(x)", [0.0, 0.0]), &[-1.0, 0.0, 1.0]);
    assert_close(&held("min(x, y)", [1.0, 2.0]), &[1.0, 1.0, 2.0]);
    assert_close(&held("max(x, y)", [1.0, 2.0]), &[2.0, 2.0, 1.0]);
    assert_close(&held("if x <= 0 { 3 } else { 4 }", [0.0, 0.0]), &[3.0, 3.0, 4.0]);
    assert_close(&held("wrap(x)", [3.5, 0.0]), &[3.5 - TAU, 3.5 - TAU, 3.5]);
    assert_close(&held("wrap(x)", [3.0 * PI - 0.1, 0.0]), &[PI - 0.1, PI - 0.1, -PI - 0.1]);
    assert_close(&held("atan2(y, x)", [-1.0, -1.0]), &[-0.75 * PI, -0.75 * PI, 1.25 * PI]);
    assert_close(&held("atan2(y, x)", [1.0, -1.0]), &[-0.25 * PI; 3]);
}

#[test]
fn a_held_branch_stays_in_the_domain_of_its_roots() {
    assert_close(&held("if x > 0 { x^1.5 } else { 0 }", [-4.0, 0.0]), &[0.0, 0.0, 8.0]);
    assert_close(
        &held("sqrt(max(x, 0))", [-4.0, 0.0]).iter().map(|x| x * x).collect::<Vec<_>>(),
        &[0.0, 0.0, 4.0],
    );
    assert_close(&held("sqrt(abs(x))", [-4.0, 0.0]), &[2.0; 3]);
    assert!(held("sqrt(abs(x) - 5)", [4.0, 0.0])[2].is_nan());
}

#[test]
fn only_comparisons_that_can_turn_within_a_step_are_switches() {
    let switches = |rate: &str| {
        Model::new(&format!(
            "param p = 1; discrete n; state x; der(x) = {rate}; output o = abs(x - 7);"
        ))
        .derived
        .switches
    };
    assert_eq!(switches("abs(x) + sign(-2 * x) + if x < 0 { 1 } else { 0 }"), ["x > 0"]);
    assert_eq!(switches("if t > p && n > 0 { 1 } else { 0 }"), ["t - p > 0"]);
    assert_eq!(switches("if x == 1 { abs(p) } else { max(n, 2) }"), [""; 0]);
}
