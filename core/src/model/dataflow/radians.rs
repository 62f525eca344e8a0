//! Which inputs are angles, whether or not they are marked as such.

use leastaction_runtime::instruction::{Bank, Instruction, Opcode};
use leastaction_runtime::{Role, Tape};

use crate::model::{AnyModel, Kind, Variable};

impl AnyModel {
    /// What is marked as an angle, and each parameter or coordinate of which only sines, cosines and tangents are taken.
    #[doc(hidden)]
    pub fn angles(&self) -> Vec<&Variable> {
        let layout = &self.definition.layout;
        let mut is_circular = vec![None; layout.parameters.len() + layout.nq];
        // A product has other numbers in place of the held ones.
        let others =
            [Role::Requirements, Role::JacobianProduct, Role::MassProduct, Role::OutputProduct]
                .map(Role::index);
        for (_, tape, _) in
            self.definition.compiled_kernels().filter(|(index, ..)| !others.contains(index))
        {
            note_uses(tape, layout.parameters.len(), &mut is_circular);
        }
        let place = |one: &Variable| match one.kind() {
            Kind::Parameter => Some(one.index()),
            Kind::Coordinate => Some(layout.parameters.len() + one.index()),
            _ => None,
        };
        let is_angle = |one: &&Variable| {
            one.is_angle() || place(one).is_some_and(|place| is_circular[place] == Some(true))
        };
        self.parameters().iter().chain(self.series()).filter(is_angle).collect()
    }
}

/// For each of the `parameters` and then each position that is read at all: whether every use is a circular function.
fn note_uses(tape: &Tape, parameters: usize, is_circular: &mut [Option<bool>]) {
    let mut holds: Vec<Option<usize>> = vec![None; tape.registers];
    for Instruction { opcode, target, operands } in tape.instructions() {
        for place in
            operands[..opcode.reads()].iter().filter_map(|&register| holds[register as usize])
        {
            let is_so = matches!(opcode, Opcode::Sin | Opcode::Cos | Opcode::SinCos | Opcode::Tan);
            is_circular[place] = Some(is_so && is_circular[place] != Some(false));
        }
        if opcode == Opcode::SinCos {
            holds[operands[1] as usize] = None;
        }
        let index = operands[1] as usize;
        let loaded = match opcode {
            Opcode::Store => continue,
            Opcode::Load if operands[0] == Bank::Held as u32 && index < parameters => Some(index),
            Opcode::Load if operands[0] == Bank::State as u32 => Some(parameters + index),
            _ => None,
        };
        holds[target as usize] = loaded.filter(|&place| place < is_circular.len());
    }
}
