//! A tape as Rust: the same operations, so that both give the same bits.

use std::fmt::Write;

use leastaction_symbolic::instruction::{Bank, Instruction, Opcode};

use super::literal::Literal;

/// Each `let` opens a scope within the last, and LLVM overflows its stack on the debug information
/// of a few thousand. So a kernel of more steps than this declares its variables in batches.
const MOST_SCOPES: usize = 500;
const BATCH: usize = 64;

/// An instruction whose operands are the steps that made them, so that it can be moved.
struct Step {
    instruction: Instruction,
    inputs: Vec<Variable>,
}

#[derive(Clone, Copy, Default)]
struct Variable {
    step: usize,
    /// Whether it is the second result of a `SinCos`.
    cosine: bool,
}

fn steps(tape: &[Instruction]) -> Vec<Step> {
    let mut registers: Vec<Variable> = Vec::new();
    let mut steps = Vec::with_capacity(tape.len());
    for (step, &instruction) in tape.iter().enumerate() {
        let operands = &instruction.operands[..instruction.opcode.reads()];
        let inputs = operands.iter().map(|&register| registers[register as usize]).collect();
        steps.push(Step { instruction, inputs });
        let mut write = |register: u32, cosine| {
            let register = register as usize;
            registers.resize(registers.len().max(register + 1), Variable::default());
            registers[register] = Variable { step, cosine };
        };
        if instruction.opcode != Opcode::Store {
            write(instruction.target, false);
        }
        if instruction.opcode == Opcode::SinCos {
            write(instruction.operands[1], true);
        }
    }
    steps
}

/// The sines and cosines in rounds, each of which needs only the rounds before it.
fn angle_rounds(steps: &[Step]) -> Vec<Vec<usize>> {
    let mut rounds: Vec<Vec<usize>> = Vec::new();
    let mut needed: Vec<usize> = Vec::with_capacity(steps.len());
    for (index, step) in steps.iter().enumerate() {
        let earlier = step.inputs.iter().map(|input| needed[input.step]).max().unwrap_or(0);
        let is_angle =
            matches!(step.instruction.opcode, Opcode::Sin | Opcode::Cos | Opcode::SinCos);
        if is_angle {
            rounds.resize(rounds.len().max(earlier + 1), Vec::new());
            rounds[earlier].push(index);
        }
        needed.push(earlier + usize::from(is_angle));
    }
    rounds
}

struct Body<'a> {
    steps: &'a [Step],
    /// The number in the name of each step's variable, once it has been written.
    names: Vec<Option<usize>>,
    named: usize,
    variables: usize,
    /// How many variables have been declared ahead, if they are declared in batches.
    declared: Option<usize>,
    text: String,
}

impl Body<'_> {
    fn name(&mut self, step: usize, results: usize) -> usize {
        self.names[step] = Some(self.named);
        self.named += results;
        self.named - results
    }

    /// Gives values to the variables that were named last.
    fn bind(&mut self, pattern: &str, value: &str) {
        let Some(declared) = &mut self.declared else {
            let _ = writeln!(self.text, "        let {pattern} = {value};");
            return;
        };
        if *declared < self.named {
            let batch = *declared..(self.named + BATCH).min(self.variables);
            *declared = batch.end;
            let names: String = batch.map(|name| format!("v{name}, ")).collect();
            let _ = writeln!(self.text, "        let ({});", names.trim_end());
        }
        let _ = writeln!(self.text, "        {pattern} = {value};");
    }

    fn operand(&self, variable: Variable) -> String {
        let first = self.names[variable.step].expect("operands are written before their uses");
        format!("v{}", first + usize::from(variable.cosine))
    }

    /// Writes one call for a round of angles, after what they need. On the scalar path the call
    /// then fills a SIMD register with them.
    fn round(&mut self, round: &[usize]) {
        let mut wanted = std::collections::BTreeSet::new();
        let mut pending = round.to_vec();
        while let Some(step) = pending.pop() {
            let inputs = self.steps[step].inputs.iter().map(|input| input.step);
            pending.extend(inputs.filter(|&s| self.names[s].is_none() && wanted.insert(s)));
        }
        wanted.into_iter().for_each(|step| self.statement(step));
        if let &[only] = round
            && self.steps[only].instruction.opcode != Opcode::SinCos
        {
            return self.statement(only);
        }
        let angles: Vec<_> = round.iter().map(|&s| self.operand(self.steps[s].inputs[0])).collect();
        let pairs: Vec<_> = round.iter().map(|&step| self.pattern(step)).collect();
        let (pairs, angles) = (pairs.join(", "), angles.join(", "));
        self.bind(&format!("[{pairs}]"), &format!("V::sin_cos_each([{angles}])"));
    }

    /// Names what a step takes from a sine and a cosine.
    fn pattern(&mut self, step: usize) -> String {
        match self.steps[step].instruction.opcode {
            Opcode::Sin => format!("(v{}, _)", self.name(step, 1)),
            Opcode::Cos => format!("(_, v{})", self.name(step, 1)),
            _ => {
                let sine = self.name(step, 2);
                format!("(v{sine}, v{})", sine + 1)
            }
        }
    }

    fn statement(&mut self, index: usize) {
        let Step { instruction, inputs } = &self.steps[index];
        let operands: Vec<_> = inputs.iter().map(|&input| self.operand(input)).collect();
        if instruction.opcode == Opcode::Store {
            let _ =
                writeln!(self.text, "        io.store({}, {});", instruction.target, operands[0]);
        } else {
            let (value, name) = (operation(*instruction, &operands), self.name(index, 1));
            self.bind(&format!("v{name}"), &value);
        }
    }
}

fn operation(instruction: Instruction, operands: &[String]) -> String {
    let infix = |sign| format!("{} {sign} {}", operands[0], operands[1]);
    let method = match instruction.opcode {
        Opcode::Load => return load(instruction),
        Opcode::Constant => return format!("V::constant({})", instruction.value().literal()),
        Opcode::Add => return infix('+'),
        Opcode::Sub => return infix('-'),
        Opcode::Mul => return infix('*'),
        Opcode::Div => return infix('/'),
        Opcode::Neg => return format!("-{}", operands[0]),
        // Every other opcode is the method of the same name.
        other => heck::AsSnakeCase(format!("{other:?}")),
    };
    format!("{}.{method}({})", operands[0], operands[1..].join(", "))
}

fn load(instruction: Instruction) -> String {
    let [bank, index, _] = instruction.operands;
    match bank.checked_sub(Bank::State as u32) {
        None => "io.time()".into(),
        Some(bank) => {
            format!("io.{}({index})", ["state", "held", "driven", "argument"][bank as usize])
        }
    }
}

/// The least length of the state, held, driven and argument banks, and of the outputs.
fn sizes(tape: &[Instruction]) -> [u32; 5] {
    let mut sizes = [0; 5];
    for instruction in tape {
        let (bank, index) = match (instruction.opcode, instruction.operands) {
            (Opcode::Load, [bank, index, _]) if bank != Bank::Time as u32 => {
                (bank as usize - 1, index)
            }
            (Opcode::Store, _) => (4, instruction.target),
            _ => continue,
        };
        sizes[bank] = sizes[bank].max(index + 1);
    }
    sizes
}

/// A type called `name` that implements the run time's `Code`.
pub(super) fn code(name: &str, tape: &[Instruction], registers: usize) -> String {
    let steps = steps(tape);
    let results = |instruction: &Instruction| match instruction.opcode {
        Opcode::Store => 0,
        Opcode::SinCos => 2,
        _ => 1,
    };
    let mut body = Body {
        steps: &steps,
        names: vec![None; steps.len()],
        named: 0,
        variables: tape.iter().map(results).sum(),
        declared: (steps.len() > MOST_SCOPES).then_some(0),
        text: String::new(),
    };
    angle_rounds(&steps).iter().for_each(|round| body.round(round));
    for step in 0..steps.len() {
        if body.names[step].is_none() {
            body.statement(step);
        }
    }
    format!(
        "pub struct {name};\n\n\
         impl rt::Code for {name} {{\n    \
             const SIZES: [usize; 5] = {:?};\n    \
             const REGISTERS: usize = {registers};\n\n    \
             #[inline(always)]\n    \
             fn run<V: rt::Real>(io: &mut impl rt::Io<V>) {{\n{}    }}\n\
         }}\n",
        sizes(tape),
        body.text,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_kernel_opens_few_scopes() {
        let step = |opcode| Instruction { opcode, target: 0, operands: [0; 3] };
        let tape =
            [vec![step(Opcode::Load)], vec![step(Opcode::Sqrt); 5000], vec![step(Opcode::Store)]];
        let code = code("Long", &tape.concat(), 1);
        assert!(code.matches("let ").count() < 100);
        assert!(code.contains("v5000,);") && code.contains("v5000 = v4999.sqrt();"));
    }

    #[test]
    fn independent_angles_share_a_call_though_registers_are_reused() {
        let step = |opcode, target, operands| Instruction { opcode, target, operands };
        let tape = [
            step(Opcode::Load, 0, [Bank::State as u32, 0, 0]),
            step(Opcode::SinCos, 0, [0, 1, 0]),
            step(Opcode::Store, 0, [1, 0, 0]),
            step(Opcode::Load, 1, [Bank::Held as u32, 2, 0]),
            step(Opcode::SinCos, 1, [1, 2, 0]),
            step(Opcode::NegMulAdd, 0, [0, 1, 2]),
            step(Opcode::SinCos, 0, [0, 1, 0]),
            step(Opcode::Cos, 2, [2, 0, 0]),
            step(Opcode::Store, 1, [0, 0, 0]),
        ];
        insta::assert_snapshot!(code("Sample", &tape, 2), @"
        pub struct Sample;

        impl rt::Code for Sample {
            const SIZES: [usize; 5] = [1, 3, 0, 0, 2];
            const REGISTERS: usize = 2;

            #[inline(always)]
            fn run<V: rt::Real>(io: &mut impl rt::Io<V>) {
                let v0 = io.state(0);
                let v1 = io.held(2);
                let [(v2, v3), (v4, v5)] = V::sin_cos_each([v0, v1]);
                let v6 = v2.neg_mul_add(v4, v5);
                let [(v7, v8), (_, v9)] = V::sin_cos_each([v6, v5]);
                io.store(0, v3);
                io.store(1, v7);
            }
        }
        ");
    }
}
