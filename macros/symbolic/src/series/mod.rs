//! The recurrences for the Taylor coefficients of ẋ = F(t, x), in θ, where t = time + θ size.
//!
//! Coefficient k of any function of series is linear in coefficient k of its operands, with factors
//! from order 0, plus convolutions of orders 1 to k − 1. So every order is the same convolutions,
//! which are independent of each other, and then the same short program.

mod algebra;
mod programs;
mod rules;

use crate::instruction::Program;

/// How to find every coefficient of the state.
///
/// A *history* is a series whose earlier coefficients are kept. Those of the state come first, then
/// the roots, then the rest.
#[derive(Clone, Debug)]
pub struct Recurrences {
    /// Order 0. It reads what F reads, and stores the rates, the roots, and then the factors.
    pub heads: Program,
    /// The two histories a and b of each Σ aⱼ bₖ₋ⱼ over 0 < j < k. Where a is b, it is half that sum.
    pub convolutions: Vec<[u32; 2]>,
    /// The histories that are convolved with the time, which leaves only their coefficient k − 1.
    pub shifts: Vec<u32>,
    /// Order k. It stores coefficient k of each history after the state's, and then coefficient
    /// k + 1 of the state.
    ///
    /// | Bank | Holds |
    /// |---|---|
    /// | time, state | their coefficient k |
    /// | held | what `heads` stored |
    /// | driven | k, 1 / k, size / (k + 1) and size |
    /// | argument | the convolutions, and then the shifts |
    pub order: Program,
    /// How many of the histories are roots or powers. Such a series can run on below zero, where
    /// its function turns back.
    pub roots: usize,
}

impl Recurrences {
    /// The recurrences for the F that `rates` computes.
    pub fn new(rates: &Program) -> Self {
        let (algebra, rates) = rules::derive(rates);
        programs::arrange(algebra, &rates)
    }
}
