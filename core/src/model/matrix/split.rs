//! Splits the tape of a product A(x) v into the work on x, which many vectors can share, and the work on v.

use leastaction_runtime::instruction::{Bank, Instruction, Opcode, Program};

use crate::model::tape::Tape;

/// A tape that stores the coefficients, and one that reads those from its held bank and v from its argument.
/// Together they do the operations of `tape`, and so give its bits. Only the first `tape.outputs` numbers of the
/// argument are v, and the rest are zero.
pub(super) fn split(tape: &Tape) -> [Tape; 2] {
    let (mut shared, mut product, mut count) = (Vec::new(), Vec::new(), 0);
    // For each register: whether its value depends on v, and else where the product holds it, once it does.
    let (mut is_linear, mut copies) = (vec![false; tape.registers], vec![None; tape.registers]);
    for mut instruction in tape.instructions() {
        let Instruction { opcode, target, operands } = instruction;
        let is_argument = opcode == Opcode::Load && operands[0] == Bank::Argument as u32;
        let reads_v = operands[..opcode.reads()].iter().any(|&read| is_linear[read as usize]);
        if is_argument && operands[1] as usize >= tape.outputs {
            shared.push(Instruction::constant(target, 0.0));
        } else if is_argument || reads_v || opcode == Opcode::Store {
            for read in &mut instruction.operands[..opcode.reads()] {
                if !is_linear[*read as usize] {
                    *read = *copies[*read as usize].get_or_insert_with(|| {
                        let copy = tape.registers as u32 + count;
                        let store = [*read, 0, 0];
                        shared.push(Instruction {
                            opcode: Opcode::Store,
                            target: count,
                            operands: store,
                        });
                        let load = [Bank::Held as u32, count, 0];
                        product.push(Instruction {
                            opcode: Opcode::Load,
                            target: copy,
                            operands: load,
                        });
                        count += 1;
                        copy
                    });
                }
            }
            product.push(instruction);
        } else {
            shared.push(instruction);
        }
        let is_of_v = reads_v || is_argument && (operands[1] as usize) < tape.outputs;
        let cosine = (opcode == Opcode::SinCos).then_some(operands[1]);
        for written in (opcode != Opcode::Store).then_some(target).into_iter().chain(cosine) {
            (is_linear[written as usize], copies[written as usize]) = (is_of_v, None);
        }
    }
    let count = count as usize;
    [
        Program { instructions: shared, registers: tape.registers, outputs: count },
        Program { instructions: product, registers: tape.registers + count, outputs: tape.outputs },
    ]
    .map(|program| tape.rewritten(&program))
}
