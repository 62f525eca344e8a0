//! Between the matrices in which rotations are derived, and the quaternions that the state holds.

use super::physics::Physics;
use crate::mechanism::FreeRotation;
use leastaction_symbolic::{Expr, Graph, Test};

impl Physics {
    /// A list with an entry for each position in the state, from one for each coordinate. `quaternion`
    /// gives the four entries that replace a rotation's three.
    pub fn by_position<T: Copy>(
        &self,
        list: &[T],
        mut quaternion: impl FnMut(&FreeRotation, [T; 3]) -> [T; 4],
    ) -> Vec<T> {
        let mut list = list.to_vec();
        for rotation in self.rotations.iter().rev() {
            let entries = quaternion(rotation, [0, 1, 2].map(|i| list[rotation.first + i]));
            list.splice(rotation.first..rotation.first + 3, entries);
        }
        list
    }

    /// q̇ = N(q) v.
    pub fn position_rates(&self, graph: &mut Graph, velocities: &[Expr]) -> Vec<Expr> {
        self.by_position(velocities, |each, spin| graph.quaternion_rate(each.quaternion, spin))
    }

    /// Each entry of each rotation, with its value in terms of the quaternion.
    pub fn entries(&self, graph: &mut Graph) -> Vec<(Expr, Expr)> {
        let of = |rotation: &FreeRotation| {
            let values = graph.matrix_of_quaternion(rotation.quaternion);
            rotation.symbols.matrix.concat().into_iter().zip(values.concat())
        };
        self.rotations.iter().flat_map(of).collect()
    }

    /// Adds p × ω to the force on each rotation. Since turns do not commute, the Euler–Lagrange equations
    /// of a rotation are Poincaré's: ṗ + ω × p = ∂L/∂θ + Q, where p = ∂L/∂ω.
    pub fn add_gyroscopic(&self, graph: &mut Graph, momenta: &[Expr], forces: &mut [Expr]) {
        for &FreeRotation { first, symbols, .. } in &self.rotations {
            let (p, spin) = (&momenta[first..], symbols.spin);
            for (i, j, k) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
                let turning = graph.dot(&[p[j], -p[k]], &[spin[k], spin[j]]);
                forces[first + i] = graph.add(forces[first + i], turning);
            }
        }
    }
}

/// The quaternion divided by its length.
pub(super) fn normalised(graph: &mut Graph, quaternion: [Expr; 4]) -> [Expr; 4] {
    let length = graph.norm(&quaternion);
    quaternion.map(|part| graph.div(part, length))
}

/// The values that an event gives to the state. Of a rotation's two quaternions, it takes the one
/// that is nearer to the old.
pub(super) fn assigned(graph: &mut Graph, physics: &Physics, mut rest: &[[Expr; 2]]) -> Vec<Expr> {
    let mut values = Vec::new();
    while let Some(&[variable, value]) = rest.first() {
        let Some(rotation) = physics.rotations.iter().find(|r| r.symbols.matrix[0][0] == variable)
        else {
            values.push(value);
            rest = &rest[1..];
            continue;
        };
        let new = graph.quaternion_of_matrix([0, 3, 6].map(|i| [0, 1, 2].map(|j| rest[i + j][1])));
        let (new, alignment) = (normalised(graph, new), graph.dot(&new, &rotation.quaternion));
        values.extend(new.map(|part| graph.branch(Test::NonNegative, alignment, part, -part)));
        rest = &rest[9..];
    }
    values
}
