//! Gaussian elimination that exchanges rows as it runs, for a matrix that may be indefinite.

use super::Symmetric;
use super::elimination::Divisor;
use leastaction_symbolic::{Expr, Function, Graph, Test};

/// Solves the system whose rows these are, each with its right-hand side at the end.
///
/// `divisor` says how to divide by the pivot of each column.
pub(super) fn solve(
    graph: &mut Graph,
    mut rows: Vec<Vec<Expr>>,
    mut divisor: impl FnMut(&mut Graph, usize, Expr) -> Divisor,
) -> Vec<Expr> {
    let size = rows.len();
    let mut divisors = Vec::with_capacity(size);
    for k in 0..size {
        let (top, below) = rows[k..].split_first_mut().expect("row k exists");
        for row in below.iter_mut().filter(|row| !row[k].is_zero()) {
            raise_larger(graph, &mut top[k..], &mut row[k..]);
        }
        divisors.push(divisor(graph, k, top[k]));
        for row in below.iter_mut().filter(|row| !row[k].is_zero()) {
            let ratio = divisors[k].divide(graph, row[k]);
            (k + 1..=size).for_each(|j| row[j] = graph.mul_add(-ratio, top[j], row[j]));
            graph.spend(size);
        }
    }
    let mut values = vec![Expr::ZERO; size];
    for k in (0..size).rev() {
        let known = graph.dot(&rows[k][k + 1..size], &values[k + 1..]);
        let rest = graph.sub(rows[k][size], known);
        values[k] = divisors[k].divide(graph, rest);
    }
    values
}

/// Exchanges two rows where the second begins with the larger entry.
fn raise_larger(graph: &mut Graph, upper: &mut [Expr], lower: &mut [Expr]) {
    if upper[0].is_zero() {
        return upper.swap_with_slice(lower);
    }
    let [above, below] = [upper[0], lower[0]].map(|entry| graph.call(Function::Abs, entry));
    let excess = graph.sub(below, above);
    for (a, b) in upper.iter_mut().zip(lower) {
        (*a, *b) = (
            graph.branch(Test::Positive, excess, *b, *a),
            graph.branch(Test::Positive, excess, *a, *b),
        );
    }
}

/// The rows of a system, each with its right-hand side at the end.
pub(super) fn augmented(matrix: &Symmetric, right: &[Expr]) -> Vec<Vec<Expr>> {
    let row = |i: usize| (0..right.len()).map(|j| matrix.get(i, j)).chain([right[i]]).collect();
    (0..right.len()).map(row).collect()
}
