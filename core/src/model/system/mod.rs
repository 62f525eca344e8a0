//! Systems that are written by hand, and sized at run time.

mod declarations;
mod kernels;
mod mechanics;

pub use declarations::{Declarations, Quantity};
pub use mechanics::Mechanics;

use std::sync::Arc;

use super::AnyModel;
use crate::Error;
use crate::number::Scalar;

/// Equations of motion written in plain Rust, for what [`model!`](crate::model) cannot say: a size
/// that is known only at run time, a table to look up, an algorithm of your own.
///
/// [`AnyModel::from_system`] makes a model of it, which every method but `taylor` can integrate.
/// The equations are generic over [`Scalar`], so that they also run on dual numbers, which gives
/// exact Jacobians and derivatives by the parameters. They should be smooth: a step does not stop
/// where a branch on [`Scalar::value`] turns.
///
/// ```
/// use leastaction::prelude::*;
/// use leastaction::system::{Declarations, Phase, Quantity, Scalar, System};
///
/// /// Tanks in a row, each draining into the next.
/// struct Cascade(usize);
///
/// impl System for Cascade {
///     fn declare(&self) -> Declarations {
///         Declarations::new("cascade")
///             .parameter(Quantity::new("rate").value(2.0).above(0.0))
///             .state(Quantity::family("level", self.0).value(1.0))
///     }
///
///     fn derivative<S: Scalar>(&self, at: &Phase<'_, S>, rates: &mut [S]) {
///         let mut inflow = S::constant(0.0);
///         for (change, &level) in rates.iter_mut().zip(at.state()) {
///             let outflow = at.parameters()[0] * level;
///             *change = inflow - outflow;
///             inflow = outflow;
///         }
///     }
/// }
///
/// let model = AnyModel::from_system(Cascade(30))?;
/// assert_eq!(model.at(0.0)?.jacobian()[(1, 0)], 2.0);
/// let levels = Simulation::new(&model).until(1.0)?.last();
/// assert!((levels[1] - 3.0 * (-2.0_f64).exp()).abs() < 1e-8);
/// # Ok::<(), leastaction::Error>(())
/// ```
pub trait System: Send + Sync + 'static {
    /// Its names, defaults and starting values.
    fn declare(&self) -> Declarations;

    /// Writes ẋ. On entry the rates of the coordinates are their velocities, and the rest are zero.
    fn derivative<S: Scalar>(&self, at: &Phase<'_, S>, rates: &mut [S]);

    /// Changes the declared starting state, where it follows from the parameters or has velocities.
    fn start<S: Scalar>(&self, parameters: &[S], state: &mut [S]) {
        let _ = (parameters, state);
    }

    /// Writes the declared outputs, in order.
    fn outputs<S: Scalar>(&self, at: &Phase<'_, S>, outputs: &mut [S]) {
        let _ = at;
        outputs.fill(S::constant(f64::NAN));
    }

    /// Writes the numbers of each declared figure in turn, as [`Shape`](crate::scene::Shape) lists them.
    /// They are zero on entry.
    fn scene<S: Scalar>(&self, at: &Phase<'_, S>, numbers: &mut [S]) {
        let _ = (at, numbers);
    }
}

/// The time, state and parameters at which a [`System`] is evaluated.
#[derive(Clone, Copy, Debug)]
pub struct Phase<'a, S> {
    time: S,
    state: &'a [S],
    parameters: &'a [S],
    coordinates: usize,
}

impl<'a, S: Copy> Phase<'a, S> {
    /// The time.
    pub fn time(&self) -> S {
        self.time
    }

    /// The state vector: the coordinates, their velocities, then the first-order variables.
    pub fn state(&self) -> &'a [S] {
        self.state
    }

    /// The coordinates, in order of declaration.
    pub fn coordinates(&self) -> &'a [S] {
        &self.state[..self.coordinates]
    }

    /// Their velocities.
    pub fn velocities(&self) -> &'a [S] {
        &self.state[self.coordinates..2 * self.coordinates]
    }

    /// The parameters, in order of declaration, with the members of a family side by side.
    pub fn parameters(&self) -> &'a [S] {
        self.parameters
    }
}

impl AnyModel {
    /// A model of a hand-written system, at its default values.
    ///
    /// # Errors
    ///
    /// If the declarations conflict, or declare no state.
    pub fn from_system(system: impl System) -> Result<Self, Error> {
        let declarations = system.declare();
        let mut parts = declarations.parts(false)?;
        kernels::insert(&mut parts, &Arc::new(system), &declarations);
        Ok(Self::with_defaults(parts.into()))
    }

    /// The same for a system with [`Mechanics`], which adds the energy, the momenta, the mass matrix
    /// and the forcing, and makes `gauss` symplectic.
    ///
    /// # Errors
    ///
    /// If the declarations conflict, or declare no coordinate.
    pub fn from_mechanics(system: impl Mechanics) -> Result<Self, Error> {
        let (declarations, system) = (system.declare(), Arc::new(system));
        let mut parts = declarations.parts(true)?;
        kernels::insert(&mut parts, &system, &declarations);
        mechanics::insert(&mut parts, &system);
        Ok(Self::with_defaults(parts.into()))
    }
}
