//! `Linearize`, against state-space models that were worked by hand.

use leastaction::analysis::Linearize;

use super::Bob;

#[track_caller]
fn assert_rows(found: &leastaction::nalgebra::DMatrix<f64>, rows: &[f64]) {
    let entries = found.transpose();
    let agree =
        entries.len() == rows.len() && entries.iter().zip(rows).all(|(a, b)| (a - b).abs() < 1e-9);
    assert!(agree, "found {found}, expected {rows:?}");
}

#[test]
fn a_constrained_model_has_independent_coordinates() {
    let bob = Bob { c: 0.3, ..Bob::default() };
    let linear = Linearize::new(&bob)
        .rest(true)
        .input("l")
        .input("g")
        .output("y")
        .output("tension")
        .find()
        .unwrap();
    assert_eq!(linear.states(), ["x", "x_dot"]);
    assert_rows(linear.a(), &[0.0, 1.0, -4.0, -0.3]);
    assert_rows(linear.b(), &[0.0; 4]);
    assert_rows(linear.c(), &[0.0; 4]);
    // At rest y = −l, and the multiplier is −m g / 2 l.
    assert_rows(linear.d(), &[-1.0, 0.0, 3.0, -0.75]);
}

leastaction::model! {
    /// A cart on a floor, with a motor that lags and a buffer on one side.
    struct Cart {
        param command = 0, buffer = 0;
        coord x, y;
        state push;
        der(push) = 5 * (command - push);
        mass 2 at [x, y];
        gravity [0, -10];
        force push - 8 * x - der(x) - buffer * max(x, 0) on x;
        contact y >= 0, restitution 0;
    }
}

#[test]
fn the_response_is_the_transfer_function_and_a_resting_contact_holds() {
    let linear = Linearize::new(&Cart::default()).input("command").output("x").find().unwrap();
    assert_eq!(linear.states(), ["x", "x_dot", "push"]);
    let frequencies = [1e-3, 2.0, 1e4];
    for (frequency, response) in frequencies.into_iter().zip(linear.response(&frequencies)) {
        let s = leastaction::nalgebra::Complex::new(0.0, frequency);
        let error = response[(0, 0)] * (s + 5.0) * (2.0 * s * s + s + 8.0) / 5.0 - 1.0;
        assert!(error.norm_sqr() < 1e-24, "{frequency}: {error}");
    }
}

#[test]
fn a_kink_and_names_of_the_wrong_kind_are_refused() {
    let error = |linear: Linearize<Cart>| linear.find().unwrap_err().to_string();
    assert!(error(Linearize::new(&Cart { buffer: 1.0, command: 0.0 })).contains("no derivative"));
    assert!(error(Linearize::new(&Cart::default()).input("x")).contains("must be a parameter"));
    assert!(error(Linearize::new(&Cart::default()).output("command")).contains("not a series"));
}
