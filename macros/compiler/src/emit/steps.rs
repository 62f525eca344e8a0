//! A tape as steps that name their operands, in the order in which native code takes them.

use leastaction_symbolic::instruction::{Instruction, Opcode};

/// One instruction, or several sines and cosines that do not depend on one another. On the scalar path
/// those then fill a SIMD register.
pub(super) type Statement = Vec<usize>;

/// The most angles in one statement.
const MOST_ANGLES: usize = 64;

/// An instruction whose operands are the steps that made them, so that it can be moved.
pub(super) struct Step {
    pub instruction: Instruction,
    pub inputs: Vec<Variable>,
}

/// A result of a step: twice its index, plus one for the cosine of a `SinCos`.
pub(super) type Variable = usize;

impl Step {
    /// Whether it costs nothing to do again wherever it is needed.
    pub fn is_leaf(&self) -> bool {
        matches!(self.instruction.opcode, Opcode::Load | Opcode::Constant)
    }

    pub fn is_angle(&self) -> bool {
        matches!(self.instruction.opcode, Opcode::Sin | Opcode::Cos | Opcode::SinCos)
    }

    pub fn results(&self) -> usize {
        match self.instruction.opcode {
            Opcode::Store => 0,
            Opcode::SinCos => 2,
            _ => 1,
        }
    }
}

pub(super) fn steps(tape: &[Instruction]) -> Vec<Step> {
    let mut registers: Vec<Variable> = Vec::new();
    let mut steps = Vec::with_capacity(tape.len());
    for (step, &instruction) in tape.iter().enumerate() {
        let operands = &instruction.operands[..instruction.opcode.reads()];
        let inputs = operands.iter().map(|&register| registers[register as usize]).collect();
        steps.push(Step { instruction, inputs });
        let targets = [instruction.target, instruction.operands[1]];
        for (result, &register) in targets[..steps[step].results()].iter().enumerate() {
            registers.resize(registers.len().max(register as usize + 1), 0);
            registers[register as usize] = 2 * step + result;
        }
    }
    steps
}

/// Each round of angles after what it needs, and then the rest in the tape's order.
pub(super) fn statements(steps: &[Step]) -> Vec<Statement> {
    let (mut statements, mut placed) = (Vec::new(), vec![false; steps.len()]);
    for round in angle_rounds(steps).iter().flat_map(|round| round.chunks(MOST_ANGLES)) {
        let (mut wanted, mut pending) = (Vec::new(), round.to_vec());
        while let Some(step) = pending.pop() {
            for input in steps[step].inputs.iter().map(|input| input / 2) {
                if !std::mem::replace(&mut placed[input], true) {
                    wanted.push(input);
                    pending.push(input);
                }
            }
        }
        wanted.sort_unstable();
        statements.extend(wanted.into_iter().map(|step| vec![step]));
        round.iter().for_each(|&step| placed[step] = true);
        statements.push(round.to_vec());
    }
    statements.extend((0..steps.len()).filter(|&step| !placed[step]).map(|step| vec![step]));
    statements
}

/// The sines and cosines in rounds, each of which needs only the rounds before it.
fn angle_rounds(steps: &[Step]) -> Vec<Vec<usize>> {
    let mut rounds: Vec<Vec<usize>> = Vec::new();
    let mut needed: Vec<usize> = Vec::with_capacity(steps.len());
    for (index, step) in steps.iter().enumerate() {
        let earlier = step.inputs.iter().map(|input| needed[input / 2]).max().unwrap_or(0);
        if step.is_angle() {
            rounds.resize(rounds.len().max(earlier + 1), Vec::new());
            rounds[earlier].push(index);
        }
        needed.push(earlier + usize::from(step.is_angle()));
    }
    rounds
}
