//! Particular rules, each as an input and what is expected.

use crate::Bench;
use crate::formula::{Formula, P, Q, X, Y, Z, whole};
use leastaction_symbolic::Function::{Abs, Cos, Exp, Ln, Sin, Sqrt, Wrap};
use leastaction_symbolic::{Expr, Goal, Notation, Simplification};
use std::f64::consts::PI;

fn sin(x: Formula) -> Formula {
    x.call(Sin)
}

fn cos(x: Formula) -> Formula {
    x.call(Cos)
}

fn square(x: Formula) -> Formula {
    x.pow(whole(2))
}

fn simplified(formula: Formula) -> String {
    let mut bench = Bench::new();
    let x = formula.build(&mut bench);
    let x = bench.graph.simplify(&[x], Simplification::Terms, 10_000)[0];
    bench.show(x, Notation::Text)
}

#[test]
fn trigonometry_is_simplified_as_in_a_textbook() {
    assert_eq!(simplified(square(P * sin(X)) + square(P * cos(X))), "p^2");
    assert_eq!(simplified(P * cos(X) * cos(Y) + sin(Y) * P * sin(X)), "p*cos(x - y)");
    assert_eq!(simplified(cos(X) * cos(Y) - sin(X) * sin(Y)), "cos(x + y)");
    assert_eq!(simplified(cos(X) * sin(Y) - sin(X) * cos(Y)), "-sin(x - y)");
    assert_eq!(simplified(cos(X + Y) * cos(X) + sin(X + Y) * sin(X)), "cos(y)");
    assert_eq!(simplified(square(sin(X) * cos(Y)) + square(sin(X) * sin(Y))), "sin(x)^2");
    assert_eq!(simplified(P * square(sin(X)) + Q * square(cos(X))), "p*sin(x)^2 + q*cos(x)^2");
    assert_eq!(simplified(P * sin(X) + Q * sin(X)), "(p + q)*sin(x)");
}

#[test]
fn simplifying_keeps_signs_and_digits() {
    assert_eq!(simplified(square(Z).call(Sqrt)), "abs(z)");
    assert_eq!(simplified(square(X - whole(1_000_000_000))), "(x - 1e9)^2");
}

#[test]
fn each_notation_brackets_what_it_must() {
    let formula =
        (X - P).pow(Formula::Ratio(3, 2)) / (whole(2) * Y * (Q + Z)) - Formula::Ratio(1, 3);
    let mut bench = Bench::new();
    let x = formula.build(&mut bench);
    assert_eq!(bench.show(x, Notation::Text), "(x - p)^(3/2)/(2*(z + q)*y) - 1/3");
    assert_eq!(
        bench.show(x, Notation::Python),
        "(x - p)**(sp.Rational(3, 2))/(2*(z + q)*y) - sp.Rational(1, 3)"
    );
    assert_eq!(
        bench.show(x, Notation::Latex),
        r"\frac{\left(x - p\right)^{\frac{3}{2}}}{2 \, \left(z + q\right) \, y} - \frac{1}{3}"
    );
}

/// The first two derivatives by x at x = y = z = 0, by each mode.
fn slopes_at_zero(formula: Formula, p: f64) -> [f64; 2] {
    let mut bench = Bench::new();
    let (value, x) = (formula.build(&mut bench), bench.symbols[0]);
    let first = bench.graph.gradient(value, &[x])[0];
    let second = bench.graph.gradient(first, &[x])[0];
    let mut forward = |of| {
        bench.graph.jacobian(&[of], &[x])[0]
            .first()
            .map_or(leastaction_symbolic::Expr::ZERO, |e| e.1)
    };
    let roots = [first, second, forward(value), forward(first)];
    let found = bench.run(&roots, Goal::Values, [0.0, 0.0, 0.0, p, 1.0]);
    assert_eq!(found[..2], found[2..]);
    [found[0], found[1]]
}

#[test]
fn derivatives_take_their_limits() {
    let norm = || (square(X) + square(Y)).call(Sqrt);
    assert_eq!(slopes_at_zero(norm() * X, 0.0)[0], 0.0);
    assert_eq!(slopes_at_zero(norm().pow(whole(3)), 0.0), [0.0, 0.0]);
    assert_eq!(slopes_at_zero(square(norm()), 0.0), [0.0, 2.0]);
    assert_eq!(slopes_at_zero(X * X.call(Abs), 0.0)[0], 0.0);
    assert_eq!(slopes_at_zero(X.pow(Formula::Ratio(3, 2)), 0.0)[0], 0.0);
    assert_eq!(slopes_at_zero(X * X.call(Sqrt), 0.0)[0], 0.0);
    assert_eq!(slopes_at_zero(X * X.call(Abs).pow(P), 0.5)[0], 0.0);
    assert_eq!(slopes_at_zero(X.pow(P), 2.0), [0.0, 2.0]);
    assert_eq!(slopes_at_zero(X.pow(P), 1.0), [1.0, 0.0]);
    assert_eq!(slopes_at_zero(X.pow(P), 0.0), [0.0, 0.0]);
}

#[test]
fn a_branch_not_taken_leaks_no_nan_into_derivatives() {
    let undefined = (X - whole(1)).call(Sqrt) * (X - whole(1)).call(Ln);
    let formula = Formula::If(Box::new([X, whole(1), undefined, X.call(Exp)])) * whole(3);
    assert_eq!(slopes_at_zero(formula, 0.0), [3.0, 3.0]);
}

#[test]
fn values_on_a_boundary_are_exact() {
    let mut bench = Bench::new();
    let angle = Formula::Binary('a', Box::new([Z - Y, X]));
    let formulas =
        [X.call(Wrap), (-X).call(Wrap), angle, P / whole(49), (square(Y) - square(Z)).call(Sqrt)];
    let roots = formulas.map(|formula| formula.build(&mut bench));
    assert_eq!(
        bench.run(&roots, Goal::Literal, [-PI, 0.1, 0.1, 49.0, 0.0]),
        [PI, PI, PI, 1.0, 0.0]
    );
}

#[test]
fn the_optimiser_shares_sines_products_and_divisions() {
    let operations = |formulas: &[Formula]| {
        let mut bench = Bench::new();
        let roots: Vec<_> = formulas.iter().map(|formula| formula.build(&mut bench)).collect();
        let program = bench.compile(&roots, Goal::Values);
        let names =
            program.instructions.iter().map(|instruction| format!("{:?}", instruction.opcode));
        names
            .filter(|name| !["Load", "Constant", "Store"].contains(&name.as_str()))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(operations(&[sin(X), sin(Y), cos(X - Y)]), "SinCos SinCos Mul MulAdd");
    assert_eq!(operations(&[Z - X * Y]), "NegMulAdd");
    assert_eq!(operations(&[X / Z, Y / Z]), "Div Mul Mul");
    assert_eq!(operations(&[X * Y, Z * X * Y]), "Mul Mul");
    assert_eq!(operations(&[-(X - Y) * Z]), "Sub Mul");
}

#[test]
fn folding_constants_agrees_with_the_tape_on_nan_in_min_and_max() {
    let mut bench = Bench::new();
    let [x, y, ..] = bench.symbols;
    let graph = &mut bench.graph;
    let (nan, two) = (graph.call(Sqrt, -Expr::ONE), graph.ratio(2, 1));
    let [folded, run] = [[nan, two], [x, y]]
        .map(|[a, b]| [graph.min(a, b), graph.min(b, a), graph.max(a, b), graph.max(b, a)]);
    for root in folded {
        assert!(graph.constant_value(root).unwrap().is_nan());
    }
    for [x, y] in [[f64::NAN, 2.0], [2.0, f64::NAN]] {
        let found = bench.run(&run, Goal::Literal, [x, y, 0.0, 0.0, 0.0]);
        assert!(found.iter().all(|value| value.is_nan()), "{found:?}");
    }
}
