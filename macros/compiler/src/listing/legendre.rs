//! The Legendre transform of a quadratic L: with p = M q̇ + p₀ and L₀ the Lagrangian at rest,
//!
//! ```text
//! q̇ = M⁻¹(p − p₀)        H = ½ (p − p₀)ᵀ M⁻¹ (p − p₀) − L₀
//! ```
//!
//! M is inverted block by block, as its adjugate over its determinant.

use super::sheet::{lengths, shortest};
use crate::derive::physics::subtract;
use leastaction_symbolic::{Expr, Graph, Number, SparseRow};

/// The most coordinates in a block of M that is inverted.
pub(super) const BLOCK: usize = 5;

/// The most symbols in the quadratic form of a block of more than two coordinates.
const LENGTH: f64 = 400.0;

/// H and the velocities in terms of the momenta's `symbols`, if M has no block of more than
/// `largest` coordinates and its inverse is short enough to read.
pub(super) fn transform(
    graph: &mut Graph,
    (lagrangian, momenta): (Expr, &[Expr]),
    (speeds, symbols): (&[Expr], &[Expr]),
    largest: usize,
) -> Option<(Expr, Vec<Expr>)> {
    let rows = graph.jacobian(momenta, speeds);
    let blocks = blocks(&rows);
    if rows.iter().any(Vec::is_empty) || blocks.iter().any(|block| block.len() > largest) {
        return None;
    }
    let entry = |i: usize, j: usize| {
        let (i, j) = (i.min(j), i.max(j));
        rows[i].iter().find(|entry| entry.0 == j).map_or(Expr::ZERO, |entry| entry.1)
    };
    let mut at_rest = graph.substitute(&[momenta, &[lagrangian]].concat(), |x| {
        speeds.contains(&x).then_some(Expr::ZERO)
    });
    let resting_lagrangian = at_rest.pop()?;
    let excess = subtract(graph, symbols, &at_rest);
    let (mut twice_kinetic, mut velocities) = (Expr::ZERO, vec![Expr::ZERO; speeds.len()]);
    for block in blocks {
        let matrix: Vec<Vec<Expr>> =
            block.iter().map(|&i| block.iter().map(|&j| entry(i, j)).collect()).collect();
        let excess: Vec<Expr> = block.iter().map(|&i| excess[i]).collect();
        let (form, solution) = invert(graph, &matrix, &excess)?;
        twice_kinetic = graph.add(twice_kinetic, form);
        block.into_iter().zip(solution).for_each(|(i, velocity)| velocities[i] = velocity);
    }
    let kinetic = graph.scale(Number::ratio(1, 2), twice_kinetic);
    let potential = -shortest(graph, &[resting_lagrangian])[0];
    Some((graph.add(kinetic, potential), velocities))
}

/// The sets of coordinates that M couples.
fn blocks(rows: &[SparseRow]) -> Vec<Vec<usize>> {
    let (mut blocks, mut seen) = (Vec::new(), vec![false; rows.len()]);
    for first in 0..rows.len() {
        let (mut block, mut pending) = (Vec::new(), vec![first]);
        while let Some(i) = pending.pop() {
            if !std::mem::replace(&mut seen[i], true) {
                block.push(i);
                pending.extend(rows[i].iter().map(|entry| entry.0));
            }
        }
        block.sort_unstable();
        blocks.extend((!block.is_empty()).then_some(block));
    }
    blocks
}

/// pᵀM⁻¹p and M⁻¹p.
fn invert(graph: &mut Graph, matrix: &[Vec<Expr>], p: &[Expr]) -> Option<(Expr, Vec<Expr>)> {
    if let &[momentum] = p {
        let velocity = graph.div(momentum, matrix[0][0]);
        return Some((graph.mul(velocity, momentum), vec![velocity]));
    }
    let whole = determinant(graph, matrix);
    let mut adjugate: Vec<Expr> =
        (0..p.len().pow(2)).map(|at| cofactor(graph, matrix, at / p.len(), at % p.len())).collect();
    if p.len() > 2 {
        if lengths(graph, &adjugate).iter().sum::<f64>() > 2.0 * LENGTH {
            return None;
        }
        adjugate = shortest(graph, &adjugate);
    }
    let scaled: Vec<Expr> = adjugate.chunks(p.len()).map(|row| graph.dot(row, p)).collect();
    let form = graph.dot(&scaled, p);
    let parts = shortest(graph, &[&[whole, form], &scaled[..]].concat());
    if parts[0].is_zero() || (p.len() > 2 && lengths(graph, &parts[1..2])[0] > LENGTH) {
        return None;
    }
    let form = graph.div(parts[1], parts[0]);
    Some((form, parts[2..].iter().map(|&top| graph.div(top, parts[0])).collect()))
}

/// By Laplace's expansion along the first row.
fn determinant(graph: &mut Graph, matrix: &[Vec<Expr>]) -> Expr {
    let Some(row) = matrix.first() else { return Expr::ONE };
    let cofactors: Vec<Expr> = (0..row.len()).map(|j| cofactor(graph, matrix, 0, j)).collect();
    graph.dot(row, &cofactors)
}

fn cofactor(graph: &mut Graph, matrix: &[Vec<Expr>], row: usize, column: usize) -> Expr {
    let mut minor = matrix.to_vec();
    minor.remove(row);
    for entries in &mut minor {
        entries.remove(column);
    }
    determinant(graph, &minor).negated_if((row + column) % 2 == 1)
}
