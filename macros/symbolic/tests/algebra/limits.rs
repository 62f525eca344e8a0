//! Deep and huge expressions.

use crate::Bench;
use leastaction_symbolic::{Expr, Function, Goal, NODE_LIMIT, Notation, Simplification};

#[test]
fn no_pass_recurses_on_the_depth_of_an_expression() {
    const DEPTH: usize = 5_000;
    let work = || {
        let mut bench = Bench::new();
        let [x, y, ..] = bench.symbols;
        let (mut deep, mut value, mut slope) = (x, 0.5_f64, 1.0);
        for _ in 0..DEPTH {
            let sine = bench.graph.call(Function::Sin, deep);
            deep = bench.graph.mul(sine, y);
            (value, slope) = (value.sin(), slope * value.cos());
        }
        let gradient = bench.graph.gradient(deep, &[x]);
        let simplified = bench.graph.simplify(&gradient, Simplification::Nested, 1_000);
        let found = bench.run(&[deep, simplified[0]], Goal::Values, [0.5, 1.0, 0.0, 0.0, 0.0]);
        assert!((found[0] / value - 1.0).abs() < 1e-9 && (found[1] / slope - 1.0).abs() < 1e-9);
        assert!(bench.show(deep, Notation::Text).len() < 4_000);
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn a_graph_stops_growing_at_its_limit() {
    let mut bench = Bench::new();
    let mut deep = bench.symbols[0];
    while !bench.graph.is_exhausted() {
        deep = bench.graph.call(Function::Exp, deep);
    }
    assert_eq!(bench.graph.call(Function::Sin, deep), Expr::ZERO);
    assert_eq!(bench.graph.size(), NODE_LIMIT);
}
