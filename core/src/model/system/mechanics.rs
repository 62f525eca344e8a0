//! What a hand-written system adds to be a mechanical one, and the kernels that follow from it.

use std::sync::Arc;

use super::kernels::{Formula, add, along, formulas, rates_into};
use super::{Phase, System};
use crate::model::definition::Parts;
use crate::model::{Role, linear};
use crate::number::{Dual, Scalar};

/// A [`System`] whose coordinates have a Lagrangian L; see
/// [`AnyModel::from_mechanics`](crate::AnyModel::from_mechanics).
///
/// The mass matrix, the forcing and Hamilton's equations follow from the momenta.
///
/// ```
/// use leastaction::prelude::*;
/// use leastaction::system::{Declarations, Mechanics, Phase, Quantity, Scalar, System};
///
/// /// L = 3 ẋ² / 2 − x⁴ / 4
/// struct Quartic;
///
/// impl System for Quartic {
///     fn declare(&self) -> Declarations {
///         Declarations::new("quartic").coordinate(Quantity::new("x").value(2.0))
///     }
///     fn derivative<S: Scalar>(&self, at: &Phase<'_, S>, rates: &mut [S]) {
///         let x = at.coordinates()[0];
///         rates[1] = -x * x * x / 3.0;
///     }
/// }
///
/// impl Mechanics for Quartic {
///     fn energy<S: Scalar>(&self, at: &Phase<'_, S>) -> S {
///         let (x, v) = (at.coordinates()[0], at.velocities()[0]);
///         v * v * 1.5 + x * x * x * x / 4.0
///     }
///     fn momenta<S: Scalar>(&self, at: &Phase<'_, S>, momenta: &mut [S]) {
///         momenta[0] = at.velocities()[0] * 3.0;
///     }
/// }
///
/// let start = AnyModel::from_mechanics(Quartic)?.at(0.0)?;
/// assert_eq!((start.mass_matrix()[0], start.forcing()[0]), (3.0, -8.0));
/// # Ok::<(), leastaction::Error>(())
/// ```
pub trait Mechanics: System {
    /// Σ q̇ ∂L/∂q̇ − L.
    fn energy<S: Scalar>(&self, at: &Phase<'_, S>) -> S;

    /// Writes ∂L/∂q̇, which is zero on entry.
    fn momenta<S: Scalar>(&self, at: &Phase<'_, S>, momenta: &mut [S]);

    /// Replaces generalised forces F by the accelerations M⁻¹ F.
    ///
    /// The default forms M and eliminates, at a cost that is cubic in the number of coordinates.
    fn solve_mass<S: Scalar>(&self, at: &Phase<'_, S>, forces: &mut [S]) {
        let n = forces.len();
        let mut direction = vec![S::constant(0.0); at.state.len()];
        let mut matrix = vec![S::constant(0.0); n * n];
        for (j, row) in matrix.chunks_exact_mut(n).enumerate() {
            direction[n + j] = S::constant(1.0);
            momenta_along(self, at, 0.0, &direction, row);
            direction[n + j] = S::constant(0.0);
        }
        linear::factor(&mut matrix, n, f64::NEG_INFINITY, Some(&mut |a, b| forces.swap(a, b)));
        linear::solve(&matrix, forces);
    }
}

/// Writes the derivatives of the momenta along a direction in time and state.
fn momenta_along<S: Scalar>(
    system: &(impl Mechanics + ?Sized),
    at: &Phase<'_, S>,
    time: f64,
    direction: &[S],
    slopes: &mut [S],
) {
    let mut momenta = vec![Dual::constant_of(S::constant(0.0)); at.coordinates];
    along(at, time, direction, |at| system.momenta(at, &mut momenta));
    slopes.iter_mut().zip(momenta).for_each(|(slope, momentum)| *slope = momentum.slope);
}

formulas! { Mechanics:
    Energy |system, at, _, outputs| outputs[0] = system.energy(at);
    Momenta |system, at, _, outputs| system.momenta(at, outputs);
    Response |system, at, forces, outputs| {
        outputs.copy_from_slice(&forces[..at.coordinates]);
        system.solve_mass(at, outputs);
    };
    Forcing |system, at, _, outputs| {
        // f = M q̈ is the change of the momenta along the accelerations alone.
        let (n, mut rates) = (at.coordinates, vec![S::constant(0.0); at.state.len()]);
        rates_into(system, at, &mut rates);
        rates[..n].fill(S::constant(0.0));
        rates[2 * n..].fill(S::constant(0.0));
        momenta_along(system, at, 0.0, &rates, outputs);
    };
    Hamilton |system, at, momenta, outputs| {
        let (n, mut state) = (at.coordinates, at.state.to_vec());
        let mut change = vec![S::constant(0.0); n];
        system.momenta(at, &mut change);
        change.iter_mut().zip(momenta).for_each(|(lack, &wanted)| *lack = wanted - *lack);
        system.solve_mass(at, &mut change);
        state[n..].iter_mut().zip(&change).for_each(|(v, &change)| *v = *v + change);
        let at = &Phase { state: &state, ..*at };
        rates_into(system, at, outputs);
        momenta_along(system, at, 1.0, outputs, &mut change);
        outputs[n..2 * n].copy_from_slice(&change);
    };
}

pub(super) fn insert<T: Mechanics>(parts: &mut Parts, system: &Arc<T>) {
    let (n, dimension) = (parts.layout.nv, parts.layout.dimension);
    add(parts, Role::Energy, 1, Energy(system.clone()));
    add(parts, Role::Momenta, n, Momenta(system.clone()));
    add(parts, Role::Response, n, Response(system.clone()));
    add(parts, Role::Forcing, n, Forcing(system.clone()));
    add(parts, Role::Hamilton, dimension, Hamilton(system.clone()));
}
