//! What must hold for every expression.

use crate::Bench;
use crate::formula::{Formula, any_formula, trigonometric_formula};
use leastaction_symbolic::{Expr, Goal, Simplification};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const GOALS: [Goal; 3] = [Goal::Literal, Goal::Values, Goal::Series];

fn formula() -> impl Strategy<Value = Formula> {
    prop_oneof![any_formula(), trigonometric_formula()]
}

fn point() -> impl Strategy<Value = [f64; 5]> {
    prop::array::uniform5(-1.0..2.0)
}

fn agree(found: f64, expected: f64) -> Result<(), TestCaseError> {
    prop_assert!(
        (found - expected).abs() < 1e-8 * (1.0 + expected.abs()),
        "{found} is not {expected}"
    );
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        cases: 1500,
        max_global_rejects: 1_000_000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn optimising_keeps_the_values(formulas in prop::collection::vec(formula(), 1..5), point in point()) {
        let mut bench = Bench::new();
        let defined = formulas.iter().filter_map(|f| Some((f.build(&mut bench), f.dual(point, [0.0; 5])?.0)));
        let (roots, expected): (Vec<Expr>, Vec<f64>) = defined.unzip();
        prop_assume!(!roots.is_empty());
        let factored = bench.graph.factor(&roots);
        for (goal, roots) in GOALS.into_iter().flat_map(|goal| [(goal, &roots), (goal, &factored)]) {
            for (found, &expected) in bench.run(roots, goal, point).into_iter().zip(&expected) {
                agree(found, expected)?;
            }
        }
    }

    #[test]
    fn simplifying_keeps_the_value(formula in formula(), point in point(), effort in prop_oneof![0..60_usize, Just(5000)]) {
        let Some((expected, _)) = formula.dual(point, [0.0; 5]) else { return Err(TestCaseError::reject("undefined")) };
        let mut bench = Bench::new();
        let x = formula.build(&mut bench);
        for form in [Simplification::Nested, Simplification::Terms, Simplification::Expanded] {
            let simplified = bench.graph.simplify(&[x], form, effort);
            agree(bench.run(&simplified, Goal::Values, point)[0], expected)?;
        }
    }

    #[test]
    fn every_kind_of_derivative_agrees_with_dual_numbers(formula in formula(), point in point(), by in 0..3_usize) {
        let direction = std::array::from_fn(|i| f64::from(i == by));
        let Some((_, expected)) = formula.dual(point, direction) else { return Err(TestCaseError::reject("undefined")) };
        let mut bench = Bench::new();
        let (x, symbols) = (formula.build(&mut bench), bench.symbols);
        let graph = &mut bench.graph;
        let seed = |symbol| (symbol == symbols[by]).then_some(Expr::ONE);
        let rate = graph.time_derivative(x);
        let speeds = [0, 1, 2].map(|i| graph.time_derivative(symbols[i]));
        let unit = |speed| speeds.iter().position(|&s| s == speed).map(|i| [Expr::ZERO, Expr::ONE][usize::from(i == by)]);
        let derivatives = [
            graph.directional(&[x], seed)[0],
            graph.gradient(x, &symbols[..3])[by],
            graph.jacobian(&[x], &symbols[..3])[0].iter().find(|entry| entry.0 == by).map_or(Expr::ZERO, |entry| entry.1),
            graph.substitute(&[rate], unit)[0],
        ];
        for found in bench.run(&derivatives, Goal::Values, point) {
            agree(found, expected)?;
        }
    }
}
