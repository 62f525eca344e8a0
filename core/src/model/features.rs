//! The parts of a right-hand side that can make a narrow pulse, found by reading its tape.

use leastaction_runtime::instruction::{Bank, Instruction, Opcode, Program};

use super::tape::Tape;

/// How a value within the equations shows a pulse.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Feature {
    /// It is the argument of `exp` or of a hyperbolic function, and changes by much.
    Exponent,
    /// It is a high power, or a quotient such as 1 / (1 + u²), and rises far above its surroundings.
    Peak,
}

/// What is known of the value in a register.
#[derive(Clone, Copy, Default)]
struct Form {
    reads_time: bool,
    reads_state: bool,
    /// Its degree as a polynomial in those, or NaN if it is none.
    degree: f64,
    /// Whether it has a factor such as 1 + u², whose least value may be small beside the rest.
    has_offset: bool,
    /// It is a constant times the result of the instruction `base` to this power.
    base: usize,
    power: f64,
    literal: Option<f64>,
}

impl Form {
    fn varies(self) -> bool {
        self.reads_time || self.reads_state
    }

    /// The form of a function of both that has this degree.
    fn with(self, other: Self, degree: f64) -> Self {
        Self {
            reads_time: self.reads_time || other.reads_time,
            reads_state: self.reads_state || other.reads_state,
            has_offset: self.has_offset || other.has_offset,
            degree,
            ..Self::default()
        }
    }

    fn plus(self, other: Self) -> Self {
        let sum = self.with(
            other,
            if self.degree.is_nan() || other.degree.is_nan() {
                f64::NAN
            } else {
                self.degree.max(other.degree)
            },
        );
        Self {
            has_offset: sum.has_offset || sum.degree >= 2.0 && self.varies() != other.varies(),
            ..sum
        }
    }

    fn times(self, other: Self) -> Self {
        let product = self.with(other, self.degree + other.degree);
        match (self.varies(), other.varies()) {
            (true, true) if self.base == other.base => {
                Self { base: self.base, power: self.power + other.power, ..product }
            }
            (true, false) => Self { base: self.base, power: self.power, ..product },
            (false, true) => other.times(self),
            _ => product,
        }
    }

    /// Whether dividing by it can make a pulse with faint tails. Mass matrices and inverse squares of
    /// distances do not count, or most models would pay for the search.
    fn is_sharp_divisor(self) -> bool {
        let in_time = self.reads_time && !self.reads_state && self.degree != 1.0;
        in_time || self.degree >= 4.0 || self.degree >= 2.0 && self.has_offset
    }
}

fn form_of(instruction: Instruction, [a, b, c]: [Form; 3]) -> Form {
    use Opcode::*;
    let (bank, none) = (instruction.operands[0], Form::default());
    match instruction.opcode {
        Load if bank == Bank::Time as u32 => Form { reads_time: true, degree: 1.0, ..none },
        Load if bank == Bank::State as u32 => Form { reads_state: true, degree: 1.0, ..none },
        Load => none,
        Constant => Form { literal: Some(instruction.value()), ..none },
        Add | Sub | Min | Max => a.plus(b),
        Mul => a.times(b),
        MulAdd | MulSub | NegMulAdd => a.times(b).plus(c),
        Div if !b.varies() => a.times(b),
        Neg | Abs => a.times(none),
        Sqrt => Form { has_offset: false, ..a.with(none, a.degree / 2.0) },
        IfPositive | IfNonNegative | IfZero => b.plus(c),
        _ => a.with(b, if a.varies() || b.varies() { f64::NAN } else { 0.0 }),
    }
}

/// The features of a tape, and a shorter tape whose outputs are their values.
pub(crate) fn find(tape: &Tape) -> (Vec<Feature>, Tape) {
    use Opcode::*;
    let (mut forms, mut features, mut code) =
        (vec![Form::default(); tape.registers], Vec::new(), Vec::new());
    let mut store = |feature, register: u32| {
        features.push(feature);
        Instruction { opcode: Store, target: features.len() as u32 - 1, operands: [register, 0, 0] }
    };
    for (number, instruction) in
        tape.instructions().enumerate().filter(|(_, each)| each.opcode != Store)
    {
        let Instruction { opcode, target, operands } = instruction;
        let [a, b, c] = [0, 1, 2].map(|k| {
            if k < opcode.reads() { forms[operands[k] as usize] } else { Form::default() }
        });
        if matches!(opcode, Exp | Sinh | Cosh | Tanh) && a.varies() {
            code.push(store(Feature::Exponent, operands[0]));
        }
        code.push(instruction);
        let mut form = form_of(instruction, [a, b, c]);
        if form.power == 0.0 {
            (form.base, form.power) = (2 * number, 1.0);
        }
        let is_peak = match opcode {
            Mul => form.power >= 8.0 && form.power > a.power.max(b.power),
            Div => b.is_sharp_divisor(),
            Pow => form.varies() && b.literal.is_none_or(|exponent| exponent.abs() >= 4.0),
            _ => false,
        };
        if is_peak {
            code.push(store(Feature::Peak, target));
        }
        forms[target as usize] = form;
        if opcode == SinCos {
            forms[operands[1] as usize] = Form { base: 2 * number + 1, ..form };
        }
    }
    let (instructions, outputs) = (needed(code, tape.registers), features.len());
    (features, Program { instructions, registers: tape.registers, outputs }.encode())
}

/// The instructions that some output depends on.
fn needed(mut code: Vec<Instruction>, registers: usize) -> Vec<Instruction> {
    let mut is_live = vec![false; registers];
    code.reverse();
    code.retain(|&Instruction { opcode, target, operands }| {
        let mut kill = |register: u32| std::mem::take(&mut is_live[register as usize]);
        let is_needed = opcode == Opcode::Store
            || kill(target) | (opcode == Opcode::SinCos && kill(operands[1]));
        if is_needed {
            operands[..opcode.reads()]
                .iter()
                .for_each(|&register| is_live[register as usize] = true);
        }
        is_needed
    });
    code.reverse();
    code
}
