//! The one solver for constraints and contacts: projection, impact and resting contact.
//!
//! Each finds the change of least size in the metric of M that meets some conditions. It is generic
//! over the kind of number, so on dual numbers the same code gives the derivative of what a run does.

pub(crate) mod contact;
mod delassus;
pub(crate) mod impact;
mod projection;
pub(crate) mod slack;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use projection::{Projection, project};

use super::{Definition, Point};

/// Which half of the state a correction moves. Either way it has nv components.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Level {
    /// A correction δ moves the positions by N(q) δ.
    Positions,
    Velocities,
}

impl Level {
    /// Its nv values at a point.
    pub fn values(self, point: &Point) -> Cow<'_, [f64]> {
        match self {
            Self::Positions => point.displacements(),
            Self::Velocities => point.state[point.definition.layout.velocities()].into(),
        }
    }

    /// Its part of the outputs of [`Role::Residuals`](super::Role::Residuals).
    pub fn residuals(self, definition: &Definition) -> Range<usize> {
        let positional = definition.constraints.iter().filter(|row| row.positional).count();
        match self {
            Self::Positions => 0..positional,
            Self::Velocities => positional..positional + definition.constraints.len(),
        }
    }
}
