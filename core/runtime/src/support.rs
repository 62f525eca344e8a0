//! The forces that the run time solves for, since no formula gives them.

use core::ops::Range;

use crate::List;

/// A contact, a friction, or a switch that the motion can slide along.
///
/// It acts along one or two *rows*, each with a rate u that is linear in the velocities and the
/// first-order variables, at least to first order. While the support is *engaged*, its force is whatever
/// holds u at zero. The *columns* of a row count the velocities and then the first-order variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Support {
    /// What its force obeys.
    pub law: Law,
    /// Its place among the gaps, which are the events and then the switches.
    pub gap: usize,
    /// How many rows come before its own.
    pub first_row: usize,
    /// How many frictions come before it.
    pub friction: usize,
    /// For each row, the columns in which ∂u is not zero.
    pub columns: List<List<usize>>,
    /// For a switch, the columns in which its two sides differ.
    pub forced: List<usize>,
}

impl Support {
    /// The kernels of a model's supports are worth native code if they have this many instructions on average.
    pub const LONG: usize = 100;

    /// Its places among the rows of all supports.
    #[inline]
    pub fn rows(&self) -> Range<usize> {
        self.first_row..self.first_row + self.columns.len()
    }
}

/// What the force λ of a [`Support`] obeys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Law {
    /// λ ≥ 0, where u is the rate of the gap.
    Contact,
    /// |λ| is at most the static limit, where u is the slip. Once it slips, the equations of motion hold its force.
    Friction,
    /// |λ| is at most μ times the force of the contact, which is the support before it.
    ContactFriction,
    /// 0 ≤ λ ≤ 1 is the share of the positive side in ẋ, and u is the gap.
    Switch,
    /// The same, where only the gap's second derivative jumps, and u is its rate.
    SecondOrderSwitch,
}

impl Law {
    /// Whether it is friction of either kind.
    #[inline]
    pub fn is_friction(self) -> bool {
        matches!(self, Self::Friction | Self::ContactFriction)
    }

    /// Whether it is a switch of either order.
    #[inline]
    pub fn is_switch(self) -> bool {
        matches!(self, Self::Switch | Self::SecondOrderSwitch)
    }
}

/// What is held for one friction while it slips. All are zero otherwise.
///
/// The direction of a plane slip u is singular where u passes zero, so near there its force is against
/// u + `lead` × `direction` instead.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Slip<T> {
    /// A unit vector along the slip, as of the start of the step. A slip along a line has one component.
    pub direction: [T; 2],
    /// By how much |u| then fell short of `reach`.
    pub lead: T,
    /// The speed below which a plane slip is led.
    pub reach: T,
}

impl<T: Copy> Slip<T> {
    /// How many numbers it has.
    pub const LENGTH: usize = 4;

    /// The one that these numbers begin with.
    #[inline]
    pub fn read(held: &[T]) -> Self {
        Self { direction: [held[0], held[1]], lead: held[2], reach: held[3] }
    }

    /// The parts, in order.
    #[inline]
    pub fn flatten(self) -> [T; 4] {
        [self.direction[0], self.direction[1], self.lead, self.reach]
    }
}
