//! From optimised expressions to the instructions of a tape.

mod registers;
mod select;

use crate::instruction::{Bank, Instruction, Opcode, Program};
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

/// The program that stores these results of instructions that write each register once.
pub(crate) fn storing(mut instructions: Vec<Instruction>, results: &[u32]) -> Program {
    instructions.extend(results.iter().zip(0..).map(|(&result, target)| Instruction {
        opcode: Opcode::Store,
        target,
        operands: [result, 0, 0],
    }));
    let registers = registers::allocate(&mut instructions);
    Program { instructions, registers, outputs: results.len() }
}
