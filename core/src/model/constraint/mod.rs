//! The one solver for constraints and contacts: projection, impact and resting contact.
//!
//! Each finds the change of least size in the metric of M that meets some conditions. It is generic
//! over the kind of number, so on dual numbers the same code gives the derivative of what a run does.

pub(crate) mod contact;
mod delassus;
pub(crate) mod impact;
mod projection;
pub(crate) mod slack;

use std::ops::Range;

pub(crate) use projection::{Projection, project};

use super::Definition;

/// Which half of the state a correction moves. Either way it has nv components.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Level {
    /// A correction δ moves the positions by N(q) δ.
    Positions,
    Velocities,
}

impl Level {
    /// Its part of the state vector.
    pub fn part(self, definition: &Definition) -> Range<usize> {
        match self {
            Self::Positions => definition.layout.positions(),
            Self::Velocities => definition.layout.velocities(),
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
