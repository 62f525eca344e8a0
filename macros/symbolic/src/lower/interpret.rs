//! A plain interpreter, which says what a program means without the run time.

use crate::Function;
use crate::instruction::{Opcode, Program};

impl Program {
    /// Its outputs, for the contents of each [`Bank`](crate::instruction::Bank) in order.
    ///
    /// # Panics
    /// If a bank is too short.
    pub fn run(&self, banks: [&[f64]; 5]) -> Vec<f64> {
        let mut registers = vec![f64::NAN; self.registers];
        let mut outputs = vec![f64::NAN; self.outputs];
        for instruction in &self.instructions {
            let (opcode, target, operands) =
                (instruction.opcode, instruction.target as usize, instruction.operands);
            let read =
                |i: usize| if i < opcode.reads() { registers[operands[i] as usize] } else { 0.0 };
            let values = [read(0), read(1), read(2)];
            match opcode {
                Opcode::Load => {
                    registers[target] = banks[operands[0] as usize][operands[1] as usize]
                }
                Opcode::Constant => registers[target] = instruction.value(),
                Opcode::Store => outputs[target] = values[0],
                Opcode::SinCos => {
                    (registers[target], registers[operands[1] as usize]) = values[0].sin_cos()
                }
                _ => registers[target] = apply(opcode, values),
            }
        }
        outputs
    }
}

fn apply(opcode: Opcode, [a, b, c]: [f64; 3]) -> f64 {
    let pick = |first| if first { b } else { c };
    match opcode {
        Opcode::Add => a + b,
        Opcode::Sub => a - b,
        Opcode::Mul => a * b,
        Opcode::Div => a / b,
        Opcode::Neg => -a,
        Opcode::MulAdd => a.mul_add(b, c),
        Opcode::MulSub => a.mul_add(b, -c),
        Opcode::NegMulAdd => a.mul_add(-b, c),
        Opcode::Min => a.min(b),
        Opcode::Max => a.max(b),
        Opcode::Atan2 => a.atan2(b),
        Opcode::Pow => a.powf(b),
        Opcode::IfPositive => pick(a > 0.0),
        Opcode::IfNonNegative => pick(a >= 0.0),
        Opcode::IfZero => pick(a == 0.0),
        _ => CALLS.iter().find(|call| call.1 == opcode).map_or(f64::NAN, |call| call.0.apply(a)),
    }
}

/// The functions that are one instruction each.
pub(super) const CALLS: [(Function, Opcode); 15] = [
    (Function::Sqrt, Opcode::Sqrt),
    (Function::Abs, Opcode::Abs),
    (Function::Sign, Opcode::Sign),
    (Function::Ceil, Opcode::Ceil),
    (Function::Sin, Opcode::Sin),
    (Function::Cos, Opcode::Cos),
    (Function::Tan, Opcode::Tan),
    (Function::Asin, Opcode::Asin),
    (Function::Acos, Opcode::Acos),
    (Function::Atan, Opcode::Atan),
    (Function::Sinh, Opcode::Sinh),
    (Function::Cosh, Opcode::Cosh),
    (Function::Tanh, Opcode::Tanh),
    (Function::Exp, Opcode::Exp),
    (Function::Ln, Opcode::Ln),
];
