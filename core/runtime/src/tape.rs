//! A kernel's instructions as bytes, and their interpreter, for any kind of number.

use alloc::borrow::Cow;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;

use crate::instruction::{Bank, Instruction, Opcode, Program};
use crate::number::InMemory;
use crate::{Inputs, Table, TableCall};

/// A [`Program`], encoded.
#[derive(Clone, Debug, PartialEq)]
pub struct Tape {
    /// [`Instruction::SIZE`] bytes for each instruction.
    pub code: Cow<'static, [u8]>,
    /// How many registers it uses.
    pub registers: usize,
    /// How many outputs it stores.
    pub outputs: usize,
    /// What it looks up. The run time gives it these.
    pub tables: Option<Arc<[Table]>>,
}

impl Program {
    /// Its instructions as a tape.
    pub fn encode(&self) -> Tape {
        let mut code = Vec::with_capacity(self.instructions.len() * Instruction::SIZE);
        self.instructions.iter().for_each(|instruction| instruction.encode(&mut code));
        Tape { code: code.into(), registers: self.registers, outputs: self.outputs, tables: None }
    }

    /// Its outputs, for the contents of each [`Bank`] in order. It is
    /// encoded at each call, so this is for single evaluations.
    pub fn run(&self, [time, state, held, driven, argument]: [&[f64]; 5]) -> Vec<f64> {
        let time = time.first().unwrap_or(&f64::NAN);
        let inputs = Inputs { time, state, held, driven, argument };
        let mut outputs = vec![f64::NAN; self.outputs];
        self.encode().run::<f64>(&inputs, &mut vec![f64::NAN; self.registers], &mut outputs);
        outputs
    }
}

impl Tape {
    /// Another program with the same tables.
    pub fn rewritten(&self, program: &Program) -> Self {
        Self { tables: self.tables.clone(), ..program.encode() }
    }

    /// What it looks up.
    #[inline(always)]
    pub fn tables(&self) -> &[Table] {
        self.tables.as_deref().unwrap_or_default()
    }

    /// Its instructions, in order.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction> {
        self.code.as_chunks().0.iter().map(Instruction::decode)
    }

    /// The places in a bank that it reads, in order.
    pub fn loads(&self, bank: Bank) -> Vec<usize> {
        let is_from_bank =
            |each: &Instruction| each.opcode == Opcode::Load && each.operands[0] == bank as u32;
        let loads = self.instructions().filter(is_from_bank);
        let mut places = Vec::from_iter(loads.map(|load| load.operands[1] as usize));
        places.sort_unstable();
        places.dedup();
        places
    }

    /// Whether it reads any of these places in a bank.
    pub fn loads_any(&self, bank: Bank, places: &core::ops::Range<usize>) -> bool {
        self.loads(bank).iter().any(|place| places.contains(place))
    }

    /// Runs it on numbers of the kind `N`.
    ///
    /// # Panics
    /// If a bank, `registers` or `outputs` is too short.
    #[inline(always)]
    pub fn run<N: InMemory>(
        &self,
        inputs: &Inputs<'_, N::Stored>,
        registers: &mut [N::Stored],
        outputs: &mut [N::Stored],
    ) {
        let banks = [
            core::slice::from_ref(inputs.time),
            inputs.state,
            inputs.held,
            inputs.driven,
            inputs.argument,
        ];
        for bytes in self.code.as_chunks().0 {
            let instruction = Instruction::decode(bytes);
            let (target, operands) = (instruction.target as usize, instruction.operands);
            macro_rules! at {
                ($operand:literal) => {
                    N::fetch(&registers[operands[$operand] as usize])
                };
            }
            // Each arm stores its own result. One store for all would take the result through the stack.
            macro_rules! set {
                ($result:expr) => {
                    N::put($result, &mut registers[target])
                };
            }
            match instruction.opcode {
                Opcode::Load => set!(N::fetch(&banks[operands[0] as usize][operands[1] as usize])),
                Opcode::Constant => set!(N::constant(instruction.value())),
                Opcode::Store => at!(0).put(&mut outputs[target]),
                Opcode::Add => set!(at!(0) + at!(1)),
                Opcode::Sub => set!(at!(0) - at!(1)),
                Opcode::Mul => set!(at!(0) * at!(1)),
                Opcode::Div => set!(at!(0) / at!(1)),
                Opcode::Neg => set!(-at!(0)),
                Opcode::MulAdd => set!(at!(0).mul_add(at!(1), at!(2))),
                Opcode::MulSub => set!(at!(0).mul_sub(at!(1), at!(2))),
                Opcode::NegMulAdd => set!(at!(0).neg_mul_add(at!(1), at!(2))),
                Opcode::Sqrt => set!(at!(0).sqrt()),
                Opcode::Abs => set!(at!(0).abs()),
                Opcode::Sign => set!(at!(0).sign()),
                Opcode::Min => set!(at!(0).min(at!(1))),
                Opcode::Max => set!(at!(0).max(at!(1))),
                Opcode::Ceil => set!(at!(0).ceil()),
                Opcode::Sin | Opcode::Cos | Opcode::SinCos => {
                    let (sin, cos) = at!(0).sin_cos();
                    if instruction.opcode == Opcode::SinCos {
                        cos.put(&mut registers[operands[1] as usize]);
                    }
                    set!(if instruction.opcode == Opcode::Cos { cos } else { sin });
                }
                Opcode::Tan => set!(at!(0).tan()),
                Opcode::Asin => set!(at!(0).asin()),
                Opcode::Acos => set!(at!(0).acos()),
                Opcode::Atan => set!(at!(0).atan()),
                Opcode::Atan2 => set!(at!(0).atan2(at!(1))),
                Opcode::Sinh => set!(at!(0).sinh()),
                Opcode::Cosh => set!(at!(0).cosh()),
                Opcode::Tanh => set!(at!(0).tanh()),
                Opcode::Exp => set!(at!(0).exp()),
                Opcode::Ln => set!(at!(0).ln()),
                Opcode::Pow => set!(at!(0).pow(at!(1))),
                Opcode::IfPositive => set!(at!(0).if_positive(at!(1), at!(2))),
                Opcode::IfNonNegative => set!(at!(0).if_non_negative(at!(1), at!(2))),
                Opcode::IfZero => set!(at!(0).if_zero(at!(1), at!(2))),
                Opcode::LookUp => {
                    set!(at!(0).look_up(at!(1), TableCall(operands[2]), self.tables()))
                }
            }
        }
    }
}
