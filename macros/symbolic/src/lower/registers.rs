//! Dropping dead instructions, and reusing the registers of dead values.

use crate::instruction::{Instruction, Opcode};

/// Renumbers a program that writes each register once. Gives the number that it then uses.
pub(super) fn allocate(instructions: &mut Vec<Instruction>) -> usize {
    let last_written = |instruction: &Instruction| match instruction.opcode {
        Opcode::SinCos => instruction.target.max(instruction.operands[1]),
        _ => instruction.target,
    };
    let values = instructions.iter().map(last_written).max().map_or(0, |last| last as usize + 1);
    let last_read = prune(instructions, values);
    let mut homes = vec![0_u32; values];
    let (mut free, mut count) = (Vec::new(), 0);
    for (position, instruction) in instructions.iter_mut().enumerate() {
        let Instruction { opcode, target, operands } = *instruction;
        let mut claim = |value: u32| {
            homes[value as usize] = free.pop().unwrap_or_else(|| {
                count += 1;
                count - 1
            });
            homes[value as usize]
        };
        if !matches!(opcode, Opcode::Store) {
            instruction.target = claim(target);
        }
        if matches!(opcode, Opcode::SinCos) {
            instruction.operands[1] = claim(operands[1]);
        }
        for i in 0..opcode.reads() {
            let value = operands[i] as usize;
            instruction.operands[i] = homes[value];
            let repeated = i > 0 && operands[..i].contains(&operands[i]);
            if last_read[value] == position && !repeated {
                free.push(homes[value]);
            }
        }
    }
    count as usize
}

/// Keeps what a store needs, and gives the position at which each value is last read.
fn prune(instructions: &mut Vec<Instruction>, values: usize) -> Vec<usize> {
    const UNREAD: usize = usize::MAX;
    // Counted from the end until the length is known.
    let mut last_read = vec![UNREAD; values];
    let mut kept = Vec::with_capacity(instructions.len());
    while let Some(mut instruction) = instructions.pop() {
        let is_read = |value: u32| last_read[value as usize] != UNREAD;
        let Instruction { opcode, target, operands } = instruction;
        match opcode {
            Opcode::Store => {}
            Opcode::SinCos => {
                let alone =
                    |opcode, target| Instruction { opcode, target, operands: [operands[0], 0, 0] };
                instruction = match (is_read(target), is_read(operands[1])) {
                    (true, true) => instruction,
                    (true, false) => alone(Opcode::Sin, target),
                    (false, true) => alone(Opcode::Cos, operands[1]),
                    (false, false) => continue,
                };
            }
            _ if is_read(target) => {}
            _ => continue,
        }
        for &value in &operands[..opcode.reads()] {
            if last_read[value as usize] == UNREAD {
                last_read[value as usize] = kept.len();
            }
        }
        kept.push(instruction);
    }
    kept.reverse();
    *instructions = kept;
    let last = instructions.len().saturating_sub(1);
    last_read.into_iter().map(|back| last.wrapping_sub(back)).collect()
}
