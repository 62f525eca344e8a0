//! From optimised expressions to the instructions of a tape.

mod interpret;
mod registers;
mod select;

use crate::instruction::{Bank, Program};
use crate::{Expr, Graph};

impl Graph {
    /// A program that stores the [optimised](Self::optimise) `roots` in order.
    ///
    /// `place` tells where a node is to be read from. It must know every symbol.
    pub fn lower(
        &mut self,
        roots: &[Expr],
        place: impl Fn(&Self, Expr) -> Option<(Bank, u32)>,
    ) -> Program {
        let order = self.order(roots);
        let places: Vec<_> = order.steps.iter().map(|step| place(self, step.0)).collect();
        let mut instructions = select::instructions(self, &order, &places, roots);
        let registers = registers::allocate(&mut instructions);
        self.spend(instructions.len());
        Program { instructions, registers, outputs: roots.len() }
    }
}
