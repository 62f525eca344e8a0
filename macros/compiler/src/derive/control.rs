//! The kernels that a controller calls: the inverse dynamics, and the outputs' Jacobian by the velocities.

use super::Role;
use super::assembler::Assembler;
use super::motion::Motion;
use super::physics::{add, subtract};
use leastaction_symbolic::{Expr, Graph};
use rustc_hash::FxHashMap;

/// The most nodes in the outputs with which they are differentiated.
pub(crate) const DIFFERENTIATED: usize = 15_000;

impl Motion<'_> {
    /// Adds M a − f. Neither way forms M, so the work is that of the forces.
    pub(super) fn add_inverse_dynamics(&self, graph: &mut Graph, assembler: &mut Assembler) {
        let (equations, velocities) = (self.equations, &self.physics.velocities);
        let wanted = assembler.argument(graph, velocities.len());
        let (taken, inertial) = match &equations.kinetic.dynamics {
            Some(tree) => (tree.inverse(graph, &wanted), &equations.general_forcing),
            // M a is the change in the momenta along a.
            None => {
                let momenta = equations.kinetic.momenta(graph, self.physics);
                (along(graph, &momenta, velocities, &wanted), &equations.forms[0].inertial)
            }
        };
        let forces = add(graph, inertial, &equations.active);
        let torques = subtract(graph, &taken, &forces);
        assembler.add(graph, Role::InverseDynamics, &torques);
    }

    /// Adds the product with ∂y/∂v, or with ∂ẏ/∂v for each output y that reads no velocity.
    pub(super) fn add_output_jacobian(
        &self,
        graph: &mut Graph,
        assembler: &mut Assembler,
        outputs: &[Expr],
    ) {
        let (positions, velocities) = (&self.physics.positions, &self.physics.velocities);
        if outputs.is_empty() || graph.order(outputs).steps.len() > DIFFERENTIATED {
            return;
        }
        let direction = assembler.argument(graph, velocities.len());
        let mut product = along(graph, outputs, velocities, &direction);
        let placed: Vec<usize> = (0..outputs.len()).filter(|&i| product[i].is_zero()).collect();
        let places: Vec<Expr> = placed.iter().map(|&i| outputs[i]).collect();
        let rates = along(graph, &places, positions, &direction);
        placed.into_iter().zip(rates).for_each(|(i, rate)| product[i] = rate);
        let roles = [Role::OutputCoefficients, Role::OutputProduct];
        assembler.add_product(graph, roles, &[], &product, &direction);
    }
}

/// The change in each root when these symbols change by these amounts.
pub(super) fn along(
    graph: &mut Graph,
    roots: &[Expr],
    symbols: &[Expr],
    changes: &[Expr],
) -> Vec<Expr> {
    let seeds: FxHashMap<Expr, Expr> =
        symbols.iter().copied().zip(changes.iter().copied()).collect();
    graph.directional(roots, |x| seeds.get(&x).copied())
}
