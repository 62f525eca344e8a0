//! Arithmetic on series that records the recurrences it would need.

use rustc_hash::FxHashMap;

use crate::instruction::{Instruction, Opcode};

/// A place for one number: a value at order 0, a factor, or a *cell* for the later coefficients.
pub(super) type Register = usize;

pub(super) const ZERO: Register = 0;
pub(super) const ONE: Register = 1;
pub(super) const MINUS_ONE: Register = 2;
/// A longer sum is stored before it is scaled, so that the factors stay few.
const MOST_TERMS: usize = 8;

/// `factor` times the present coefficient in `cell`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Term {
    pub factor: Register,
    pub cell: Register,
}

/// A series whose earlier coefficients are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct History {
    pub cell: Register,
    /// Whether coefficient j is kept times j, as the series of a derivative needs.
    pub weighted: bool,
}

impl History {
    pub fn plain(cell: Register) -> Self {
        Self { cell, weighted: false }
    }
}

/// A series: its value at order 0, and its later coefficients as a sum not yet taken.
#[derive(Clone, Debug, Default)]
pub(super) struct Series {
    pub head: Register,
    /// Empty for what is constant within a step.
    pub tail: Vec<Term>,
}

/// How a cell gets its coefficient.
pub(super) enum Recurrence {
    Sum(Vec<Term>),
    Choice(Register, [Term; 2]),
    Convolution([History; 2]),
}

#[derive(Default)]
pub(super) struct Algebra {
    /// The values at order 0, and the factors.
    pub heads: Vec<Instruction>,
    /// The cell of the time. Those of the state vector follow it.
    pub time: Register,
    /// How many registers have been given out.
    pub registers: usize,
    known: FxHashMap<(Opcode, [u32; 3]), Register>,
    convolutions: FxHashMap<[History; 2], Register>,
    /// In an order in which they can be computed.
    pub recurrences: Vec<(Register, Recurrence)>,
    /// The head and the cell of each series that is [watched](Self::watch).
    pub roots: Vec<(Register, Register)>,
}

impl Algebra {
    pub fn new(dimension: usize) -> Self {
        let mut algebra = Self::default();
        let constants = [0.0, 1.0, -1.0].map(|value| algebra.number(value));
        debug_assert_eq!(constants, [ZERO, ONE, MINUS_ONE]);
        algebra.time = algebra.cell();
        algebra.registers += dimension;
        algebra
    }

    /// A new cell, which [`define`](Self::define) fills later.
    pub fn cell(&mut self) -> Register {
        self.registers += 1;
        self.registers - 1
    }

    /// Computes a number at order 0, unless it is at hand.
    pub fn instruction(&mut self, opcode: Opcode, operands: [u32; 3]) -> Register {
        if let Some(&register) = self.known.get(&(opcode, operands)) {
            return register;
        }
        let target = self.cell();
        self.heads.push(Instruction { opcode, target: target as u32, operands });
        self.known.insert((opcode, operands), target);
        target
    }

    pub fn number(&mut self, value: f64) -> Register {
        self.instruction(Opcode::Constant, Instruction::constant(0, value).operands)
    }

    pub fn head(&mut self, opcode: Opcode, reads: &[Register]) -> Register {
        match (opcode, reads) {
            (Opcode::Mul, &[ONE, other] | &[other, ONE]) => other,
            (Opcode::Mul, [MINUS_ONE, MINUS_ONE]) => ONE,
            _ => self.instruction(
                opcode,
                [0, 1, 2].map(|i| reads.get(i).map_or(0, |&read| read as u32)),
            ),
        }
    }

    /// The sine and the cosine at order 0.
    pub fn sin_cos(&mut self, angle: Register) -> [Register; 2] {
        let cos = self.cell();
        let sin = self.instruction(Opcode::SinCos, [angle as u32, cos as u32, 0]);
        [sin, cos]
    }

    /// The sum of each tail times its factor.
    pub fn combine(&mut self, parts: &[(Register, &[Term])]) -> Vec<Term> {
        let mut sum: Vec<Term> = Vec::new();
        for &(scale, tail) in parts {
            let stored = (tail.len() > MOST_TERMS).then(|| self.store(tail));
            for term in stored.as_deref().unwrap_or(tail) {
                let factor = self.head(Opcode::Mul, &[scale, term.factor]);
                match sum.iter_mut().find(|earlier| earlier.cell == term.cell) {
                    Some(earlier) => {
                        earlier.factor = self.head(Opcode::Add, &[earlier.factor, factor])
                    }
                    None => sum.push(Term { factor, cell: term.cell }),
                }
            }
        }
        sum
    }

    pub fn define(&mut self, cell: Register, tail: Vec<Term>) {
        self.recurrences.push((cell, Recurrence::Sum(tail)));
    }

    /// The same tail as at most one term.
    pub fn store(&mut self, tail: &[Term]) -> Vec<Term> {
        if tail.len() <= 1 {
            return tail.to_vec();
        }
        let cell = self.cell();
        self.define(cell, tail.to_vec());
        vec![Term { factor: ONE, cell }]
    }

    fn term(&mut self, tail: &[Term]) -> Term {
        self.store(tail).first().copied().unwrap_or(Term { factor: ZERO, cell: ZERO })
    }

    /// `then` where `test` is positive. What is not chosen may be NaN, so this is no sum.
    pub fn choose(&mut self, test: Register, then: &[Term], otherwise: &[Term]) -> Vec<Term> {
        if then == otherwise {
            return then.to_vec();
        }
        let (terms, cell) = ([self.term(then), self.term(otherwise)], self.cell());
        self.recurrences.push((cell, Recurrence::Choice(test, terms)));
        vec![Term { factor: ONE, cell }]
    }

    /// Σ aⱼ bₖ₋ⱼ over 0 < j < k, with each term times j / k if `weighted`. Both must be stored.
    pub fn convolve(&mut self, a: &[Term], b: &[Term], weighted: bool) -> Vec<Term> {
        debug_assert!(a.len() <= 1 && b.len() <= 1);
        let (&[a], &[b]) = (a, b) else { return Vec::new() };
        let [first, second] = if weighted || a.cell < b.cell { [a, b] } else { [b, a] };
        let key = [History { cell: first.cell, weighted }, History::plain(second.cell)];
        let cell = self.convolutions.get(&key).copied().unwrap_or_else(|| {
            let cell = self.cell();
            self.convolutions.insert(key, cell);
            self.recurrences.push((cell, Recurrence::Convolution(key)));
            cell
        });
        let factor = self.head(Opcode::Mul, &[a.factor, b.factor]);
        let is_halved = key[0] == key[1] && first.cell != self.time;
        vec![Term {
            factor: if is_halved { self.head(Opcode::Add, &[factor, factor]) } else { factor },
            cell,
        }]
    }

    /// Notes a series that the function it stands for keeps from turning negative.
    pub fn watch(&mut self, head: Register, cell: Register) {
        self.roots.push((head, cell));
    }
}
