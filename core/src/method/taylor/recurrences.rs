//! The recurrences for the Taylor coefficients of a model, as data.
//!
//! Coefficient k of any function of series is linear in coefficient k of its operands, with factors
//! from order 0, plus convolutions of orders 1 to k − 1. So each order is a set of independent
//! convolutions, and then one sparse linear map that is the same at every order.

use std::ops::Range;

/// A place for one number: a value at order 0, a factor, or a coefficient of the present order.
pub(super) type Register = usize;

/// `factor` times the present coefficient in `cell`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Term {
    pub factor: Register,
    pub cell: Register,
}

/// Makes `target` the sum of some terms; or, with a `choice`, the first of two where that is
/// positive and otherwise the second.
#[derive(Clone, Debug)]
pub(super) struct Row {
    pub target: Register,
    pub terms: Range<usize>,
    pub choice: Option<Register>,
}

/// A series whose earlier coefficients are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct History {
    pub cell: Register,
    /// Whether coefficient j is kept times j, as the series of a derivative needs.
    pub weighted: bool,
}

/// Makes `target` Σ aⱼ bₖ₋ⱼ over 0 < j < k for two histories, divided by k if `a` is weighted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Convolution {
    pub target: Register,
    pub a: usize,
    pub b: usize,
    pub weighted: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Recurrences {
    /// A tape for what depends on literals alone, to be run once.
    pub literals: Vec<u8>,
    /// A tape for the values at order 0, and the factors.
    pub heads: Vec<u8>,
    pub registers: usize,
    /// The cell of the time. Those of the state vector follow it.
    pub time: Register,
    /// Those of the state vector come first.
    pub histories: Vec<History>,
    pub convolutions: Vec<Convolution>,
    pub squares: Vec<Convolution>,
    pub rows: Vec<Row>,
    pub terms: Vec<Term>,
    /// For each rate, its value at order 0 and its later coefficients.
    pub rates: Vec<(Register, Term)>,
    /// The roots and powers, whose series can run on below zero where the function turns back: the
    /// value at order 0 and the history of each.
    pub roots: Vec<(Register, usize)>,
}
