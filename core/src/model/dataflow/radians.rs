//! Which inputs are angles, whether or not they are marked.

use leastaction_runtime::instruction::{Bank, Instruction, Opcode};
use leastaction_runtime::{Role, Tape};

use crate::model::{AnyModel, Kind, Variable};

impl AnyModel {
    /// Whether it is marked as an angle, or is a parameter of which only sines, cosines and tangents are taken.
    #[doc(hidden)]
    pub fn takes_radians(&self, variable: &Variable) -> bool {
        if variable.is_angle() || variable.kind() != Kind::Parameter {
            return variable.is_angle();
        }
        let place = self.definition.layout.parameters.start + variable.index();
        let kernels = self.definition.compiled_kernels();
        let tapes = kernels.filter(|&(index, ..)| index != Role::Requirements.index());
        let uses: Vec<_> = tapes.flat_map(|(_, tape, _)| uses(tape, place)).collect();
        let is_circular =
            |&opcode| matches!(opcode, Opcode::Sin | Opcode::Cos | Opcode::SinCos | Opcode::Tan);
        !uses.is_empty() && uses.iter().all(is_circular)
    }
}

/// The operations that read the held value at this place.
fn uses(tape: &Tape, place: usize) -> Vec<Opcode> {
    let (mut holds, mut uses) = (vec![false; tape.registers], Vec::new());
    for Instruction { opcode, target, operands } in tape.instructions() {
        if operands[..opcode.reads()].iter().any(|&register| holds[register as usize]) {
            uses.push(opcode);
        }
        if opcode == Opcode::SinCos {
            holds[operands[1] as usize] = false;
        }
        if opcode != Opcode::Store {
            holds[target as usize] =
                opcode == Opcode::Load && operands[..2] == [Bank::Held as u32, place as u32];
        }
    }
    uses
}
