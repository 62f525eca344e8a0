//! From what the algebra recorded to two programs and a list of convolutions.

use rustc_hash::FxHashMap;

use super::Recurrences;
use super::algebra::{Algebra, History, MINUS_ONE, ONE, Recurrence, Register, Series, Term, ZERO};
use crate::instruction::{Bank, Instruction, Opcode};
use crate::lower::storing;

/// Where k, 1 / k, size / (k + 1) and size are in the driven bank.
const ORDER: usize = 0;
const RECIPROCAL: usize = 1;
const INTEGRATION: usize = 2;
const SIZE: usize = 3;

/// Numbers things in the order in which they are first seen.
struct Numbering<T> {
    items: Vec<T>,
    numbers: FxHashMap<T, usize>,
}

impl<T: Copy + Eq + std::hash::Hash> Numbering<T> {
    /// These come first, even if some are equal.
    fn after(items: Vec<T>) -> Self {
        let numbers = items.iter().copied().zip(0..).collect();
        Self { items, numbers }
    }

    fn number(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }
}

/// Writes the program for one order. A value is known by the position of its instruction.
struct Writer {
    instructions: Vec<Instruction>,
    /// For each value, the length of the longest chain of operations that it waits for.
    depths: Vec<u32>,
    /// The value in each cell.
    cells: FxHashMap<Register, u32>,
    heads: Numbering<Register>,
}

impl Writer {
    fn push(&mut self, opcode: Opcode, operands: [u32; 3]) -> u32 {
        let target = self.instructions.len() as u32;
        let reads = operands[..opcode.reads()].iter();
        self.depths.push(reads.map(|&read| self.depths[read as usize] + 1).max().unwrap_or(0));
        self.instructions.push(Instruction { opcode, target, operands });
        target
    }

    fn load(&mut self, bank: Bank, index: usize) -> u32 {
        self.push(Opcode::Load, [bank as u32, index as u32, 0])
    }

    fn factor(&mut self, factor: Register) -> u32 {
        let index = self.heads.number(factor);
        self.load(Bank::Held, index)
    }

    fn times_driven(&mut self, value: u32, index: usize) -> u32 {
        let scale = self.load(Bank::Driven, index);
        self.push(Opcode::Mul, [value, scale, 0])
    }

    /// What is ready last is added last, since each order waits for the one before.
    fn sum(&mut self, terms: &[Term]) -> u32 {
        let mut terms: Vec<_> =
            terms.iter().map(|term| (self.cells[&term.cell], term.factor)).collect();
        terms.sort_by_key(|&(value, factor)| (self.depths[value as usize], factor != ONE));
        let sum = terms.into_iter().fold(None, |sum, (value, factor)| {
            let (opcode, operands) = match (sum, factor) {
                (None, ONE) => return Some(value),
                (None, MINUS_ONE) => (Opcode::Neg, [value, 0, 0]),
                (None, _) => (Opcode::Mul, [self.factor(factor), value, 0]),
                (Some(sum), ONE) => (Opcode::Add, [sum, value, 0]),
                (Some(sum), MINUS_ONE) => (Opcode::Sub, [sum, value, 0]),
                (Some(sum), _) => (Opcode::MulAdd, [self.factor(factor), value, sum]),
            };
            Some(self.push(opcode, operands))
        });
        sum.unwrap_or(self.cells[&ZERO])
    }
}

/// For each cell, whether these need it.
fn needed(algebra: &Algebra, mut pending: Vec<Register>) -> Vec<bool> {
    let recurrences: FxHashMap<_, _> =
        algebra.recurrences.iter().map(|(cell, recurrence)| (*cell, recurrence)).collect();
    let mut needed = vec![false; algebra.registers];
    while let Some(cell) = pending.pop() {
        let is_new = !std::mem::replace(&mut needed[cell], true);
        match recurrences.get(&cell).filter(|_| is_new) {
            Some(Recurrence::Sum(terms)) => pending.extend(terms.iter().map(|term| term.cell)),
            Some(Recurrence::Choice(_, terms)) => pending.extend(terms.map(|term| term.cell)),
            Some(Recurrence::Convolution(pair)) => pending.extend(pair.map(|history| history.cell)),
            None => {}
        }
    }
    needed
}

/// The recurrences for these rates, without what only the tests of branches read.
pub(super) fn arrange(mut algebra: Algebra, rates: &[Series]) -> Recurrences {
    let tails = rates.iter().flat_map(|rate| &rate.tail);
    let needed = needed(&algebra, tails.map(|term| term.cell).collect());
    algebra.recurrences.retain(|&(cell, _)| needed[cell]);
    algebra.roots.retain(|&(_, cell)| needed[cell]);

    let state = algebra.time + 1..algebra.time + 1 + rates.len();
    let kept = state.clone().chain(algebra.roots.iter().map(|root| root.1));
    let mut histories = Numbering::after(kept.map(History::plain).collect());
    let heads = rates.iter().map(|rate| rate.head).chain(algebra.roots.iter().map(|root| root.0));
    let mut writer = Writer {
        instructions: Vec::new(),
        depths: Vec::new(),
        cells: FxHashMap::default(),
        heads: Numbering::after(heads.collect()),
    };
    let zero = writer.push(Opcode::Constant, Instruction::constant(0, 0.0).operands);
    let time = writer.load(Bank::Time, 0);
    writer.cells.extend([(ZERO, zero), (algebra.time, time)]);
    for (index, cell) in state.enumerate() {
        let value = writer.load(Bank::State, index);
        writer.cells.insert(cell, value);
    }

    let (mut convolutions, mut shifts) = (Vec::new(), Vec::new());
    let has_time =
        |pair: &[History; 2]| pair.iter().position(|history| history.cell == algebra.time);
    let is_full =
        |(_, each): &&_| matches!(each, Recurrence::Convolution(pair) if has_time(pair).is_none());
    let first_shift = algebra.recurrences.iter().filter(is_full).count();
    for (cell, recurrence) in &algebra.recurrences {
        let value = match recurrence {
            Recurrence::Sum(terms) => writer.sum(terms),
            Recurrence::Choice(test, terms) => {
                let [then, otherwise] = terms.map(|term| writer.sum(&[term]));
                let test = writer.factor(*test);
                writer.push(Opcode::IfPositive, [test, then, otherwise])
            }
            Recurrence::Convolution(pair) => {
                let sum = if let Some(time) = has_time(pair) {
                    let latest = writer.load(Bank::Argument, first_shift + shifts.len());
                    shifts.push(histories.number(pair[1 - time]) as u32);
                    writer.times_driven(latest, SIZE)
                } else {
                    convolutions.push(pair.map(|history| histories.number(history) as u32));
                    writer.load(Bank::Argument, convolutions.len() - 1)
                };
                if pair[0].weighted { writer.times_driven(sum, RECIPROCAL) } else { sum }
            }
        };
        writer.cells.insert(*cell, value);
    }

    let mut results = Vec::new();
    for history in &histories.items[rates.len()..] {
        let value = writer.cells[&history.cell];
        results.push(if history.weighted { writer.times_driven(value, ORDER) } else { value });
    }
    for rate in rates {
        let value = writer.sum(&rate.tail);
        results.push(writer.times_driven(value, INTEGRATION));
    }
    let heads: Vec<u32> = writer.heads.items.iter().map(|&head| head as u32).collect();
    Recurrences {
        heads: storing(algebra.heads, &heads),
        convolutions,
        shifts,
        order: storing(writer.instructions, &results),
        roots: algebra.roots.len(),
    }
}
