//! Folding constants, and spelling out the operations that a tape lacks.

use crate::{Expr, Function, Graph, HUGE, Kind, Level, Number, Test};
use rustc_hash::FxHashMap;
use std::f64::consts::{PI, TAU};

/// The largest exponent that is done by multiplying. Beyond it, the roundings add up.
const MULTIPLIED: i128 = 64;

pub(super) fn expand(graph: &mut Graph, roots: &[Expr]) -> Vec<Expr> {
    let constants = constants(graph, roots);
    graph.rewrite(roots, |graph, x, [a, b, _]| match graph.node(x).kind {
        Kind::Number(_) => None,
        _ if matches!(graph.level(x), Level::Constant) => Some(graph.float(constants[&x])),
        Kind::Pow => power(graph, a, b),
        Kind::Call(Function::Frozen) => Some(a),
        Kind::Call(Function::Wrap) => Some(wrap(graph, a)),
        Kind::Call(Function::Finite) => {
            let huge = graph.float(HUGE);
            let excess = graph.sub(a, huge);
            Some(graph.branch(Test::Positive, excess, huge, a))
        }
        _ => None,
    })
}

fn constants(graph: &mut Graph, roots: &[Expr]) -> FxHashMap<Expr, f64> {
    let order = graph.order(roots);
    let is_formula = |x: &Expr| {
        matches!(graph.level(*x), Level::Constant)
            && !matches!(graph.node(*x).kind, Kind::Number(_))
    };
    let formulas: Vec<Expr> = order.steps.iter().map(|step| step.0).filter(is_formula).collect();
    let values = graph.evaluate(&formulas, |_| 0.0);
    formulas.into_iter().zip(values).collect()
}

fn power(graph: &mut Graph, base: Expr, exponent: Expr) -> Option<Expr> {
    let Some(Number::Exact(top @ 0..=MULTIPLIED, bottom @ (1 | 2))) = graph.as_number(exponent)
    else {
        return None;
    };
    let mut result = if bottom == 2 { graph.call(Function::Sqrt, base) } else { Expr::ONE };
    let (mut count, mut square) = (top / bottom, base);
    while count > 0 {
        if count % 2 == 1 {
            result = graph.mul(result, square);
        }
        square = graph.mul(square, square);
        count /= 2;
    }
    Some(result)
}

fn wrap(graph: &mut Graph, angle: Expr) -> Expr {
    let (half, whole) = (graph.float(PI), graph.float(TAU));
    let excess = graph.sub(angle, half);
    // A true division, so that −π is exactly one turn short.
    let turns = graph.intern(Kind::Div, [excess, whole, Expr::ZERO]);
    let turns = graph.call(Function::Ceil, turns);
    graph.mul_add(-whole, turns, angle)
}

/// The graph holds `x / 49` as `(1/49) x`, which for x = 49 would not be 1.
pub(super) fn restore_divisions(graph: &mut Graph, roots: &[Expr]) -> Vec<Expr> {
    graph.rewrite(roots, |graph, x, [a, b, _]| match (graph.node(x).kind, graph.as_number(a)) {
        (Kind::Mul, Some(Number::Exact(1, bottom))) if bottom.count_ones() > 1 => {
            let bottom = graph.number(Number::Exact(bottom, 1));
            Some(graph.intern(Kind::Div, [b, bottom, Expr::ZERO]))
        }
        _ => None,
    })
}
