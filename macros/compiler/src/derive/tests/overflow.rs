//! Values and derivatives where an exponential overflows on the way to a finite result.

use super::{Model, Role, assert_close};

/// A function, and its value and slope in a form that does not overflow.
type Case = (&'static str, fn(f64) -> [f64; 2]);

fn logistic(u: f64) -> [f64; 2] {
    [0.5 + 0.5 * (u / 2.0).tanh(), 0.25 / (u / 2.0).cosh().powi(2)]
}

fn tanh(u: f64) -> [f64; 2] {
    [u.tanh(), u.cosh().powi(-2)]
}

const CASES: [Case; 13] = [
    ("1 / (1 + exp(-u))", logistic),
    ("exp(u) / (1 + exp(u))", logistic),
    ("(1 + exp(-u))^(-one)", logistic),
    ("1 / (1 + 10^(-u / ln(10)))", logistic),
    ("1 - 2 / (exp(2 * u) + 1)", tanh),
    ("(exp(u) - exp(-u)) / (exp(u) + exp(-u))", tanh),
    ("sinh(u) / cosh(u)", tanh),
    ("ln(1 + exp(u))", |u| [u.max(0.0) + (-u.abs()).exp().ln_1p(), logistic(u)[0]]),
    ("u / cosh(u)", |u| [u / u.cosh(), (1.0 - u * u.tanh()) / u.cosh()]),
    ("exp(u) / (1 + exp(u))^2", |u| [logistic(u)[1], -logistic(u)[1] * (u / 2.0).tanh()]),
    ("1 / (1 + exp(-u))^12", |u| {
        [logistic(u)[0].powi(12), 12.0 * logistic(u)[0].powi(11) * logistic(u)[1]]
    }),
    ("exp(-exp(u))", |u| [(-u.exp()).exp(), -(u - u.exp()).exp()]),
    ("atan(exp(u))", |u| [u.exp().atan(), 0.5 / u.cosh()]),
];

#[test]
fn a_steep_function_has_its_limit_and_the_limit_of_its_slope() {
    for (function, expected) in CASES {
        let body = format!("param k = 1024, one = 1; state x; let u = k * x; der(x) = {function};");
        let mut model = Model::new(&body);
        for u in [0.0, 0.7, 20.0, 31.0, 32.0, 33.0, 100.0, 400.0, 705.0, 720.0, 1e4, 1e9] {
            for u in [u, -u] {
                println!("{function} at {u}");
                model.state = vec![u / 1024.0];
                let tangent = model.run_with(Role::Tangent, &[1.0 / 1024.0]);
                assert_close(&tangent, &expected(u));
                let slope = model.run(Role::Jacobian)[0] / 1024.0;
                assert_close(&[model.run(Role::Series)[0], slope], &expected(u));
            }
        }
    }
}

#[test]
fn a_softplus_wall_pushes_with_a_finite_force() {
    let model = Model::new("coord x = 2; mass 1 at [x]; potential ln(1 + exp(1000 * x)) / 1000;");
    assert_close(&model.accelerations(), &[-1.0]);
    assert_close(&model.run(Role::Energy), &[2.0]);
    assert_close(&model.run(Role::Jacobian), &[0.0, 0.0, 1.0, 0.0]);
}

#[test]
fn a_small_result_keeps_its_digits() {
    let model = Model::new("state x = 600; der(x) = 1 / (1 + exp(x));");
    assert_close(&[model.run(Role::Jacobian)[0] * 600_f64.exp()], &[-1.0]);
}

#[test]
fn a_steep_hill_function_has_its_limits() {
    let mut model = Model::new("param n = 2000; state x; der(x) = 1 / (1 + x^n);");
    for (x, expected) in [(0.0, [1.0, 0.0]), (1.0, [0.5, -500.0]), (3.0, [0.0, 0.0])] {
        model.state = vec![x];
        assert_close(&model.run_with(Role::Tangent, &[1.0]), &expected);
    }
}
