//! Vectors and matrices of three expressions a side.

use leastaction_symbolic::{Expr, Graph};

pub(crate) type Vector = [Expr; 3];
/// By rows.
pub(crate) type Matrix = [Vector; 3];

pub(crate) const ZERO: Vector = [Expr::ZERO; 3];
pub(crate) use crate::mechanism::IDENTITY;

/// The two axes that follow one, in right-handed order.
pub(crate) fn others(axis: usize) -> [usize; 2] {
    [(axis + 1) % 3, (axis + 2) % 3]
}

pub(crate) fn add(graph: &mut Graph, a: Vector, b: Vector) -> Vector {
    [0, 1, 2].map(|i| graph.add(a[i], b[i]))
}

pub(crate) fn sub(graph: &mut Graph, a: Vector, b: Vector) -> Vector {
    [0, 1, 2].map(|i| graph.sub(a[i], b[i]))
}

/// c + k a
pub(crate) fn add_scaled(graph: &mut Graph, c: Vector, k: Expr, a: Vector) -> Vector {
    [0, 1, 2].map(|i| graph.mul_add(k, a[i], c[i]))
}

/// c + a × b
pub(crate) fn add_cross(graph: &mut Graph, c: Vector, a: Vector, b: Vector) -> Vector {
    [0, 1, 2].map(|i| {
        let [j, k] = others(i);
        add_products(graph, c[i], [(a[j], b[k]), (-a[k], b[j])])
    })
}

/// c + A b
pub(crate) fn add_product(graph: &mut Graph, c: Vector, a: Matrix, b: Vector) -> Vector {
    [0, 1, 2].map(|i| add_products(graph, c[i], a[i].into_iter().zip(b)))
}

/// c + Σ a b, as one chain of fused multiply-adds.
pub(crate) fn add_products(
    graph: &mut Graph,
    c: Expr,
    pairs: impl IntoIterator<Item = (Expr, Expr)>,
) -> Expr {
    pairs.into_iter().fold(c, |sum, (a, b)| graph.mul_add(a, b, sum))
}

/// A b
pub(crate) fn apply(graph: &mut Graph, a: Matrix, b: Vector) -> Vector {
    add_product(graph, ZERO, a, b)
}

pub(crate) fn transpose<const N: usize>(a: [[Expr; N]; N]) -> [[Expr; N]; N] {
    std::array::from_fn(|i| a.map(|row| row[i]))
}

/// A B
pub(crate) fn compose(graph: &mut Graph, a: Matrix, b: Matrix) -> Matrix {
    a.map(|row| apply(graph, transpose(b), row))
}

/// The matrix with the upper triangle of `a` on both sides.
pub(crate) fn mirrored<const N: usize>(a: [[Expr; N]; N]) -> [[Expr; N]; N] {
    std::array::from_fn(|i| std::array::from_fn(|j| a[i.min(j)][i.max(j)]))
}
