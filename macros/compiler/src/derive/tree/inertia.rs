//! The inertia of a rigid body, as the moments of its mass about an origin.

use super::transform::{Spatial, Transform, joined};
use crate::vector::{self, Matrix, Vector, ZERO, add_products, mirrored, others};
use leastaction_symbolic::{Expr, Graph, Number};

/// m = ∫ dm, h = ∫ r dm and J = ∫ r rᵀ dm. The usual inertia tensor is I = tr J − J.
#[derive(Clone, Copy, Debug)]
pub(super) struct Inertia {
    pub mass: Expr,
    pub first: Vector,
    pub second: Matrix,
}

impl Inertia {
    pub const NONE: Self = Self { mass: Expr::ZERO, first: ZERO, second: [ZERO; 3] };

    /// A body about its centre of mass, from its symmetric tensor I.
    pub fn central(graph: &mut Graph, mass: Expr, tensor: Matrix) -> Self {
        let mut second = tensor.map(|row| row.map(|entry| -entry));
        for i in 0..3 {
            // Jxx = (Iyy − Ixx + Izz) / 2. The difference comes first, so that Izz of a needle survives.
            let [j, k] = if i == 1 { [0, 2] } else { others(i) };
            let twice = graph.sum([tensor[j][j], -tensor[i][i], tensor[k][k]]);
            second[i][i] = graph.scale(Number::ratio(1, 2), twice);
        }
        Self { mass, first: ZERO, second }
    }

    pub fn plus(self, graph: &mut Graph, other: Self) -> Self {
        Self {
            mass: graph.add(self.mass, other.mass),
            first: vector::add(graph, self.first, other.first),
            second: [0, 1, 2].map(|i| vector::add(graph, self.second[i], other.second[i])),
        }
    }

    /// The same in the inner frame. A shift by r gives h′ = h + m r and J′ = J + r h′ᵀ + h rᵀ.
    pub fn inwards(self, graph: &mut Graph, transform: Transform) -> Self {
        let Transform::Shift(r) = transform else {
            let first = transform.inwards(graph, self.first);
            return Self { first, second: transform.tensor(graph, self.second), ..self };
        };
        let first = vector::add_scaled(graph, self.first, self.mass, r);
        let mut entry = |i: usize, j: usize| {
            add_products(graph, self.second[i][j], [(r[i], first[j]), (self.first[i], r[j])])
        };
        let second = mirrored([0, 1, 2].map(|i| [0, 1, 2].map(|j| entry(i, j))));
        Self { first, second, ..self }
    }

    /// Takes out m, hz and Jzz. They are those of mass that lies on the z axis, which a hinge there does
    /// not move, so they may as well be the parent's (Gautier and Khalil, *IEEE Transactions on Robotics
    /// and Automation* 6, 1990).
    pub fn take_axial(&mut self) -> Self {
        let mut axial = Self::NONE;
        std::mem::swap(&mut axial.mass, &mut self.mass);
        std::mem::swap(&mut axial.first[2], &mut self.first[2]);
        std::mem::swap(&mut axial.second[2][2], &mut self.second[2][2]);
        axial
    }

    /// Takes out m alone: that of mass at the origin, which a ball joint there does not move.
    pub fn take_central(&mut self) -> Self {
        Self { mass: std::mem::replace(&mut self.mass, Expr::ZERO), ..Self::NONE }
    }

    /// The matrix that takes a motion to a momentum: [I, h×; −h×, m].
    pub fn spatial(self, graph: &mut Graph) -> [Spatial; 6] {
        let mut rows = [[Expr::ZERO; 6]; 6];
        for i in 0..3 {
            let [j, k] = others(i);
            rows[i] = joined([self.second[i].map(|entry| -entry), ZERO]);
            rows[i][i] = graph.add(self.second[j][j], self.second[k][k]);
            (rows[i][3 + j], rows[i][3 + k]) = (-self.first[k], self.first[j]);
            rows[3 + i][3 + i] = self.mass;
        }
        mirrored(rows)
    }

    /// `carried`, plus the force that gives each point r the acceleration a + U r:
    /// F = m a + U h, and the moment is h × a + ∫ r × U r dm.
    pub fn add_force(
        self,
        graph: &mut Graph,
        carried: [Vector; 2],
        a: Vector,
        u: Matrix,
    ) -> Spatial {
        let force = vector::add_scaled(graph, carried[1], self.mass, a);
        let force = vector::add_product(graph, force, u, self.first);
        let moment = vector::add_cross(graph, carried[0], self.first, a);
        let moment = [0, 1, 2].map(|i| {
            let [j, k] = others(i);
            let (second, spread) = (self.second, graph.sub(u[k][k], u[j][j]));
            let terms = [
                (u[k][i], second[i][j]),
                (u[k][j], second[j][j]),
                (spread, second[j][k]),
                (-u[j][i], second[i][k]),
                (-u[j][k], second[k][k]),
            ];
            add_products(graph, moment[i], terms)
        });
        joined([moment, force])
    }
}
