//! One step from a frame to the next, and what it does to motions, forces and inertias.

use crate::vector::{self, Matrix, Vector, add_cross, add_products, mirrored, others, transpose};
use leastaction_symbolic::{Expr, Graph};

/// A motion (ω, v) or a force (moment, force), about a frame's origin and in its axes.
pub(super) type Spatial = [Expr; 6];

/// A step outwards, from an inner frame to an outer one.
#[derive(Clone, Copy, Debug)]
pub(super) enum Transform {
    /// The origin moves by this vector.
    Shift(Vector),
    /// The axes turn about one of them.
    Plane { axis: usize, cos: Expr, sin: Expr },
    /// The axes become the columns of this matrix.
    Turn(Matrix),
}

pub(super) fn halves(whole: Spatial) -> [Vector; 2] {
    [0, 3].map(|first| [0, 1, 2].map(|i| whole[first + i]))
}

pub(super) fn joined([angular, linear]: [Vector; 2]) -> Spatial {
    std::array::from_fn(|i| if i < 3 { angular[i] } else { linear[i - 3] })
}

impl Transform {
    /// A direction in the inner axes, from its components in the outer ones.
    pub fn inwards(self, graph: &mut Graph, mut direction: Vector) -> Vector {
        match self {
            Self::Shift(_) => direction,
            Self::Plane { axis, cos, sin } => {
                let [j, k] = others(axis);
                [direction[j], direction[k]] =
                    turned(graph, [cos, sin], [direction[j], direction[k]]);
                direction
            }
            Self::Turn(matrix) => vector::apply(graph, matrix, direction),
        }
    }

    /// The reverse.
    pub fn outwards(self, graph: &mut Graph, direction: Vector) -> Vector {
        match self {
            Self::Shift(_) => direction,
            Self::Plane { axis, cos, sin } => {
                Self::Plane { axis, cos, sin: -sin }.inwards(graph, direction)
            }
            Self::Turn(matrix) => Self::Turn(transpose(matrix)).inwards(graph, direction),
        }
    }

    /// The outer frame's rotation, given the inner frame's.
    pub fn after(self, graph: &mut Graph, rotation: Matrix) -> Matrix {
        rotation.map(|row| self.outwards(graph, row))
    }

    /// A motion in the outer frame: a shift by r adds ω × r to v.
    pub fn motion(self, graph: &mut Graph, motion: Spatial) -> Spatial {
        let [angular, linear] = halves(motion);
        joined(match self {
            Self::Shift(r) => [angular, add_cross(graph, linear, angular, r)],
            _ => [angular, linear].map(|half| self.outwards(graph, half)),
        })
    }

    /// A force in the inner frame: a shift by r adds r × F to the moment.
    pub fn force(self, graph: &mut Graph, force: Spatial) -> Spatial {
        let [moment, linear] = halves(force);
        joined(match self {
            Self::Shift(r) => [add_cross(graph, moment, r, linear), linear],
            _ => [moment, linear].map(|half| self.inwards(graph, half)),
        })
    }

    /// A spatial inertia in the inner frame: X I Xᵀ, where X is what [`force`](Self::force) applies.
    pub fn inertia(self, graph: &mut Graph, inertia: [Spatial; 6]) -> [Spatial; 6] {
        if let Self::Shift(_) = self {
            let half_done = transpose(inertia.map(|row| self.force(graph, row)));
            return mirrored(half_done.map(|row| self.force(graph, row)));
        }
        let [a, b, c] = [(0, 0), (0, 1), (1, 1)].map(|(rows, columns)| {
            self.tensor(graph, [0, 1, 2].map(|i| halves(inertia[3 * rows + i])[columns]))
        });
        mirrored(std::array::from_fn(|i| {
            joined(if i < 3 { [a[i], b[i]] } else { [vector::ZERO, c[i - 3]] })
        }))
    }

    /// A tensor in the inner axes: R T Rᵀ.
    pub fn tensor(self, graph: &mut Graph, tensor: Matrix) -> Matrix {
        let is_symmetric = tensor == transpose(tensor);
        let half_done = transpose(tensor.map(|row| self.inwards(graph, row)));
        let mut result = transpose(half_done.map(|row| self.inwards(graph, row)));
        if let Self::Plane { axis, cos, sin } = self
            && !(cos.is_zero() || sin.is_zero())
        {
            let across = others(axis);
            let block = across.map(|i| across.map(|j| tensor[i][j]));
            if let Some(block) = turned_block(graph, [cos, sin], block) {
                (0..4).for_each(|k| result[across[k / 2]][across[k % 2]] = block[k / 2][k % 2]);
            }
        }
        if is_symmetric { mirrored(result) } else { result }
    }
}

fn turned(graph: &mut Graph, [cos, sin]: [Expr; 2], [x, y]: [Expr; 2]) -> [Expr; 2] {
    [graph.dot(&[cos, -sin], &[x, y]), graph.dot(&[sin, cos], &[x, y])]
}

/// R T Rᵀ in a plane, by the squares of the sine and the cosine, which all of a link's tensors share.
/// That takes 8 operations for a symmetric T and 10 for another, where two products take 12 and 16.
/// There is no gain for an unsymmetric one that is mostly zeros.
fn turned_block(
    graph: &mut Graph,
    [cos, sin]: [Expr; 2],
    [[xx, xy], [yx, yy]]: [[Expr; 2]; 2],
) -> Option<[[Expr; 2]; 2]> {
    let [cc, ss, cs] = [(cos, cos), (sin, sin), (cos, sin)].map(|(a, b)| graph.mul(a, b));
    let (difference, sum) = (graph.sub(xx, yy), graph.add(xy, yx));
    if xy == yx {
        let (mixed, cos_double) = (graph.mul(cs, sum), graph.sub(cc, ss));
        let across = graph.dot(&[cs, cos_double], &[difference, xy]);
        let first = add_products(graph, -mixed, [(cc, xx), (ss, yy)]);
        return Some([[first, across], [across, add_products(graph, mixed, [(ss, xx), (cc, yy)])]]);
    }
    if [xx, xy, yx, yy].iter().filter(|entry| entry.is_zero()).count() > 1 {
        return None;
    }
    let along = graph.dot(&[ss, cs], &[difference, sum]);
    let across = graph.dot(&[cs, -ss], &[difference, sum]);
    Some([
        [graph.sub(xx, along), graph.add(xy, across)],
        [graph.add(yx, across), graph.add(yy, along)],
    ])
}
