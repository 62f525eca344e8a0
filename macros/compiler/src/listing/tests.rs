//! The listings of small models in full, and those of large ones by their size.

use super::{Listing, listing};
use crate::derive::tests::{Model, planar_chain};

const DOUBLE_PENDULUM: &str = "param m1 = 1, m2 = 1, l1 = 1, l2 = 1, g = 9.81; coord a, b;
    let p1 = l1 * [sin(a), -cos(a)]; let p2 = p1 + l2 * [sin(b), -cos(b)];
    mass m1 at p1; mass m2 at p2; gravity [0, -g];";

/// Names that Python or LaTeX would take for something else.
const AWKWARD: &str = "param lambda = 2, M = 1, k_max[2] = 3, k_max_0 = 1; coord θ, q; state u1;
    mass M at [θ, q]; potential lambda * abs(θ) + k_max[0] * q^2 / 2 + k_max_0 * q;
    constraint θ = 2 * q; der(u1) = if q > 1/3 { -u1 } else { wrap(θ) };";

fn of(body: &str) -> Listing {
    let mut model = Model::new(body);
    listing(&mut model.mechanism, &model.derived)
}

#[test]
fn the_double_pendulum_is_as_in_a_textbook() {
    insta::assert_snapshot!(of(DOUBLE_PENDULUM).text, @r"
    M q_ddot = f, where q = (a, b).
    M is symmetric, and is zero where it is not given.

    M[a, a] = (m1 + m2)*l1^2
    M[a, b] = m2*l1*l2*cos(a - b)
    M[b, b] = m2*l2^2

    f[a] = -m2*l1*l2*sin(a - b)*b_dot^2 - (m1 + m2)*l1*g*sin(a)
    f[b] = m2*l1*l2*sin(a - b)*a_dot^2 - m2*l2*g*sin(b)
    ");
}

#[test]
fn the_hamiltonian_is_in_terms_of_the_momenta() {
    let body =
        "param m = 1, k = 1; coord r = 1, a; mass m at r * [cos(a), sin(a)]; potential -k / r;";
    insta::assert_snapshot!(of(body).hamiltonian, @r"
    r_momentum = m*r_dot
    a_momentum = m*r^2*a_dot

    H = -k/r + r_momentum^2/(2*m) + a_momentum^2/(2*m*r^2)

    der(r) = r_momentum/m
    der(a) = a_momentum/(m*r^2)
    der(r_momentum) = m*r*a_dot^2 - k/r^2
    der(a_momentum) = 0
    ");
}

#[test]
fn latex_is_a_whole_document() {
    insta::assert_snapshot!(of(AWKWARD).latex, @r"
    \documentclass{article}
    \usepackage{amsmath}
    \allowdisplaybreaks
    \begin{document}
    \section*{Sample}
    \begin{align*}
    M \ddot{q} &= f + A^{\top} \lambda \\
    q &= (\theta, q) \\
    M_{11} &= M \\
    M_{22} &= M \\
    f_{1} &= -\lambda \, \operatorname{sign}\left(\theta\right) \\
    f_{2} &= -k_{\textit{max},0} \, q - k_{\textit{max\_0}} \\
    0 &= \theta - 2 \, q \\
    \dot{u}_{1} &= -\left(\begin{cases} u_{1} & q > \frac{1}{3} \\ -\operatorname{wrap}\left(\theta\right) & \text{otherwise} \end{cases}\right)
    \end{align*}
    $M$ is symmetric, and is zero where it is not given.
    \end{document}
    ");
}

#[test]
fn python_names_do_not_collide() {
    insta::assert_snapshot!(of(AWKWARD).sympy, @r#"
    # Sample: M q_ddot = f + constraint forces. Each of `constraints` is zero,
    # and `rates` has the time derivative of each first-order variable.
    import sympy as sp

    t = sp.Symbol("t", real=True)
    lambda_ = sp.Symbol("lambda", real=True)
    M_ = sp.Symbol("M", real=True)
    k_max_0 = sp.Symbol("k_max[0]", real=True)
    k_max_1 = sp.Symbol("k_max[1]", real=True)
    k_max_0_ = sp.Symbol("k_max_0", real=True)
    θ = sp.Symbol("θ", real=True)
    θ_dot = sp.Symbol("θ_dot", real=True)
    q_ = sp.Symbol("q", real=True)
    q_dot_ = sp.Symbol("q_dot", real=True)
    u1 = sp.Symbol("u1", real=True)

    parameters = {lambda_: 2.0, M_: 1.0, k_max_0: 3.0, k_max_1: 3.0, k_max_0_: 1.0}
    q = sp.Matrix([θ, q_])
    q_dot = sp.Matrix([θ_dot, q_dot_])

    M = sp.zeros(2, 2)
    f = sp.zeros(2, 1)
    constraints = []
    rates = {}
    M[0, 0] = M_
    M[1, 1] = M_
    f[0] = -lambda_*sp.sign(θ)
    f[1] = -k_max_0*q_ - k_max_0_
    constraints.append(θ - 2*q_)
    rates[u1] = sp.S(-sp.Piecewise((u1, sp.Gt(q_, sp.Rational(1, 3))), (-(sp.pi - sp.Mod(sp.pi - (θ), 2*sp.pi)), True)))

    if __name__ == "__main__":
        print("M =", M)
        print("f =", f)
        print("constraints =", constraints)
        print("rates =", rates)
    "#);
}

#[test]
fn a_listing_grows_no_faster_than_its_model() {
    let [short, long] = [20, 40].map(|n| of(&planar_chain(n)).text);
    assert!(short.contains("L = ") && long.len() < short.len() * 5 / 2);

    let doubling = "state x; let y[0] = x; for i in 0..200 { let y[i + 1] = sin(y[i]) + cos(y[i]); } der(x) = y[200];";
    assert!(of(doubling).text.len() < 30_000);
}
