//! Runs a kernel's instructions on any kind of number.

use leastaction_symbolic::instruction::{Instruction, Opcode};

use super::kernel::Inputs;
use crate::number::{Block, Dual, InMemory, Pack, Real, dispatch};

/// Straight-line code, as data.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tape {
    pub code: &'static [u8],
    pub registers: usize,
    pub outputs: usize,
}

impl Tape {
    pub fn instructions(self) -> impl Iterator<Item = Instruction> {
        self.code.as_chunks().0.iter().map(Instruction::decode)
    }

    pub fn scalar(self, inputs: &Inputs<'_, f64>, outputs: &mut [f64]) {
        with_scratch(self.registers, &mut |registers| {
            interpret(self.code, inputs, registers, outputs);
        });
    }

    pub fn lanes(self, inputs: &Inputs<'_, Block>, outputs: &mut [Block]) {
        with_scratch(self.registers, &mut |registers| {
            interpret(self.code, inputs, registers, outputs);
        });
    }

    pub fn duals(self, inputs: &Inputs<'_, Dual>, outputs: &mut [Dual]) {
        #[inline(always)]
        fn run<V: Real<Pack = f64>>(
            tape: Tape,
            inputs: &Inputs<'_, Dual>,
            registers: &mut [Dual],
            outputs: &mut [Dual],
        ) {
            tape.run::<Dual<V>>(inputs, registers, outputs);
        }
        with_scratch(self.registers, &mut |registers| {
            dispatch!(f64, |V| run::<V>(self, inputs, registers, outputs))
        });
    }

    #[inline(always)]
    pub fn run<N: InMemory>(
        self,
        inputs: &Inputs<'_, N::Stored>,
        registers: &mut [N::Stored],
        outputs: &mut [N::Stored],
    ) {
        execute::<N>(self.code, inputs, registers, outputs);
    }
}

/// Runs instructions on every lane, and leaves their results in `registers`.
#[inline(never)]
pub(crate) fn interpret<P: Pack>(
    code: &[u8],
    inputs: &Inputs<'_, P>,
    registers: &mut [P],
    outputs: &mut [P],
) {
    dispatch!(P, |V| execute::<V>(code, inputs, registers, outputs));
}

#[inline(always)]
fn execute<N: InMemory>(
    code: &[u8],
    inputs: &Inputs<'_, N::Stored>,
    registers: &mut [N::Stored],
    outputs: &mut [N::Stored],
) {
    let banks = [
        std::slice::from_ref(inputs.time),
        inputs.state,
        inputs.held,
        inputs.driven,
        inputs.argument,
    ];
    for bytes in code.as_chunks().0 {
        let instruction = Instruction::decode(bytes);
        let (target, operands) = (instruction.target as usize, instruction.operands);
        macro_rules! at {
            ($operand:literal) => {
                N::fetch(&registers[operands[$operand] as usize])
            };
        }
        let result = match instruction.opcode {
            Opcode::Load => N::fetch(&banks[operands[0] as usize][operands[1] as usize]),
            Opcode::Constant => N::constant(instruction.value()),
            Opcode::Store => {
                at!(0).put(&mut outputs[target]);
                continue;
            }
            Opcode::Add => at!(0) + at!(1),
            Opcode::Sub => at!(0) - at!(1),
            Opcode::Mul => at!(0) * at!(1),
            Opcode::Div => at!(0) / at!(1),
            Opcode::Neg => -at!(0),
            Opcode::MulAdd => at!(0).mul_add(at!(1), at!(2)),
            Opcode::MulSub => at!(0).mul_sub(at!(1), at!(2)),
            Opcode::NegMulAdd => at!(0).neg_mul_add(at!(1), at!(2)),
            Opcode::Sqrt => at!(0).sqrt(),
            Opcode::Abs => at!(0).abs(),
            Opcode::Sign => at!(0).sign(),
            Opcode::Min => at!(0).min(at!(1)),
            Opcode::Max => at!(0).max(at!(1)),
            Opcode::Ceil => at!(0).ceil(),
            Opcode::Sin | Opcode::Cos | Opcode::SinCos => {
                let (sin, cos) = at!(0).sin_cos();
                if instruction.opcode == Opcode::SinCos {
                    cos.put(&mut registers[operands[1] as usize]);
                }
                if instruction.opcode == Opcode::Cos { cos } else { sin }
            }
            Opcode::Tan => at!(0).tan(),
            Opcode::Asin => at!(0).asin(),
            Opcode::Acos => at!(0).acos(),
            Opcode::Atan => at!(0).atan(),
            Opcode::Atan2 => at!(0).atan2(at!(1)),
            Opcode::Sinh => at!(0).sinh(),
            Opcode::Cosh => at!(0).cosh(),
            Opcode::Tanh => at!(0).tanh(),
            Opcode::Exp => at!(0).exp(),
            Opcode::Ln => at!(0).ln(),
            Opcode::Pow => at!(0).pow(at!(1)),
            Opcode::IfPositive => at!(0).if_positive(at!(1), at!(2)),
            Opcode::IfNonNegative => at!(0).if_non_negative(at!(1), at!(2)),
            Opcode::IfZero => at!(0).if_zero(at!(1), at!(2)),
        };
        result.put(&mut registers[target]);
    }
}

/// Lends at least `length` values: from the stack, unless they would take more than 128 kB of it.
pub(crate) fn with_scratch<T: Copy + Default>(length: usize, work: &mut dyn FnMut(&mut [T])) {
    #[inline(never)]
    fn on_stack<T: Copy + Default, const N: usize>(work: &mut dyn FnMut(&mut [T])) {
        work(&mut [T::default(); N]);
    }
    match length {
        0..=16 => on_stack::<T, 16>(work),
        17..=64 => on_stack::<T, 64>(work),
        65..=256 => on_stack::<T, 256>(work),
        257..=1024 if size_of::<T>() <= 128 => on_stack::<T, 1024>(work),
        1025..=8192 if size_of::<T>() <= 16 => on_stack::<T, 8192>(work),
        _ => work(&mut vec![T::default(); length]),
    }
}
