//! Which columns of a sparse matrix can be found by one product.
//!
//! The product with a sum of unit vectors holds each of their columns, if no two of those have an entry
//! in the same row (Curtis, Powell and Reid, *IMA Journal of Applied Mathematics* 13, 1974). Such columns
//! are said to have one colour. The legs of a robot share colours, and a chain of springs needs only a few.

use std::ops::Range;

use leastaction_runtime::Tape;
use leastaction_runtime::instruction::{Bank, Opcode};

/// Entries that follow one another in a column.
pub(super) struct Stretch {
    pub column: usize,
    pub rows: Range<usize>,
}

/// Columns that share no row.
#[derive(Default)]
pub(super) struct Colour {
    pub columns: Vec<usize>,
    pub stretches: Vec<Stretch>,
}

/// The colours of the square matrix that this tape multiplies its argument by. Each column takes the
/// first that it can, and one with no entries takes none.
pub(super) fn colours(product: &Tape) -> Vec<Colour> {
    let mut colours: Vec<(Colour, Vec<bool>)> = Vec::new();
    for (column, rows) in entries(product).into_iter().enumerate().filter(|each| !each.1.is_empty())
    {
        let fits = |(_, taken): &(Colour, Vec<bool>)| !rows.iter().any(|&row| taken[row]);
        let first = colours.iter().position(fits).unwrap_or_else(|| {
            colours.push((Colour::default(), vec![false; product.outputs]));
            colours.len() - 1
        });
        let (colour, taken) = &mut colours[first];
        rows.iter().for_each(|&row| taken[row] = true);
        colour.columns.push(column);
        let stretch = |rows: &[usize]| Stretch { column, rows: rows[0]..rows[0] + rows.len() };
        colour.stretches.extend(rows.chunk_by(|a, b| a + 1 == *b).map(stretch));
    }
    colours.into_iter().map(|each| each.0).collect()
}

/// For each number of the argument, the outputs that read it, in order. It follows 64 of them through
/// the tape at a time, as the bits of a word.
fn entries(product: &Tape) -> Vec<Vec<usize>> {
    let mut columns = vec![Vec::new(); product.outputs];
    let mut reads = vec![0_u64; product.registers];
    for (word, columns) in columns.chunks_mut(64).enumerate() {
        for instruction in product.instructions() {
            let (target, operands) = (instruction.target as usize, instruction.operands);
            let inputs = operands[..instruction.opcode.reads()].iter();
            let bits = inputs.fold(0, |bits, &register| bits | reads[register as usize]);
            match (instruction.opcode, operands.map(|operand| operand as usize)) {
                (Opcode::Load, [bank, index, _])
                    if bank == Bank::Argument as usize && index / 64 == word =>
                {
                    reads[target] = 1 << (index % 64);
                }
                (Opcode::Store, _) => {
                    let read =
                        columns.iter_mut().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
                    read.for_each(|(_, rows)| rows.push(target));
                }
                _ => reads[target] = bits,
            }
        }
    }
    columns
}

#[cfg(test)]
mod tests {
    use super::*;
    use leastaction_runtime::instruction::{Instruction, Program};

    #[test]
    fn a_band_of_three_takes_three_colours() {
        let (size, step) =
            (150, |opcode, target, operands| Instruction { opcode, target, operands });
        let row = |i: u32| {
            let load = |k: u32| step(Opcode::Load, k, [Bank::Argument as u32, (i + k) % size, 0]);
            [
                load(0),
                load(1),
                load(2),
                step(Opcode::MulAdd, 0, [0, 1, 2]),
                step(Opcode::Store, i, [0; 3]),
            ]
        };
        let instructions = (0..size).flat_map(row).collect();
        let colours =
            colours(&Program { instructions, registers: 3, outputs: size as usize }.encode());
        assert_eq!(colours.len(), 3);
        assert!(colours[1].columns.iter().copied().eq((1..150).step_by(3)));
        let first: Vec<_> =
            colours[0].stretches[..3].iter().map(|each| (each.column, each.rows.clone())).collect();
        assert_eq!(first, [(0, 0..1), (0, 148..150), (3, 1..4)]);
    }
}
