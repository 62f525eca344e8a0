//! Arithmetic on series that records the recurrences it would need.

use std::collections::HashMap;

use leastaction_symbolic::instruction::{Instruction, Opcode};

use super::recurrences::{Convolution, History, Recurrences, Register, Row, Term};

pub(super) const ZERO: Register = 0;
pub(super) const ONE: Register = 1;
/// A longer sum is stored before it is scaled, so that the factors stay few.
const MOST_TERMS: usize = 8;

/// A series: its value at order 0, and its later coefficients as a sum not yet taken.
#[derive(Clone, Debug, Default)]
pub(super) struct Series {
    pub head: Register,
    /// Empty for what is constant within a step.
    pub tail: Vec<Term>,
}

/// How a cell gets its coefficient.
enum Source {
    Sum(Vec<Term>),
    Choice(Register, [Term; 2]),
    Convolution(History, History),
}

#[derive(Default)]
pub(super) struct Algebra {
    code: Recurrences,
    /// For each register, whether it depends on literals alone.
    literal: Vec<bool>,
    known: HashMap<(Opcode, [u32; 3]), Register>,
    convolutions: HashMap<(History, History), Register>,
    /// In an order in which they can be computed.
    sources: Vec<(Register, Source)>,
    roots: Vec<(Register, Register)>,
}

impl Algebra {
    pub fn new(dimension: usize) -> Self {
        let mut algebra = Self::default();
        let constants = [algebra.number(0.0), algebra.number(1.0)];
        debug_assert_eq!(constants, [ZERO, ONE]);
        algebra.code.time = algebra.cell();
        for _ in 0..dimension {
            let cell = algebra.cell();
            algebra.code.histories.push(History { cell, weighted: false });
        }
        algebra
    }

    /// The cell of the time; those of the state vector follow.
    pub fn time(&self) -> Register {
        self.code.time
    }

    /// A new cell, which [`define`](Self::define) fills later.
    pub fn cell(&mut self) -> Register {
        self.literal.push(false);
        self.literal.len() - 1
    }

    /// Computes a number at order 0, unless it is at hand.
    pub fn instruction(&mut self, opcode: Opcode, operands: [u32; 3]) -> Register {
        if let Some(&register) = self.known.get(&(opcode, operands)) {
            return register;
        }
        let target = self.cell();
        let reads = &operands[..opcode.reads()];
        self.literal[target] =
            opcode != Opcode::Load && reads.iter().all(|&read| self.literal[read as usize]);
        let tape =
            if self.literal[target] { &mut self.code.literals } else { &mut self.code.heads };
        Instruction { opcode, target: target as u32, operands }.encode(tape);
        self.known.insert((opcode, operands), target);
        target
    }

    pub fn number(&mut self, value: f64) -> Register {
        self.instruction(Opcode::Constant, Instruction::constant(0, value).operands)
    }

    pub fn head(&mut self, opcode: Opcode, reads: &[Register]) -> Register {
        match (opcode, reads) {
            (Opcode::Mul, &[ONE, other] | &[other, ONE]) => other,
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
        self.sources.push((cell, Source::Sum(tail)));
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
        self.sources.push((cell, Source::Choice(test, terms)));
        vec![Term { factor: ONE, cell }]
    }

    /// Σ aⱼ bₖ₋ⱼ over 0 < j < k, with each term times j / k if `weighted`. Both must be stored.
    pub fn convolve(&mut self, a: &[Term], b: &[Term], weighted: bool) -> Vec<Term> {
        debug_assert!(a.len() <= 1 && b.len() <= 1);
        let (&[a], &[b]) = (a, b) else { return Vec::new() };
        let [first, second] = if weighted || a.cell < b.cell { [a, b] } else { [b, a] };
        let key = (
            History { cell: first.cell, weighted },
            History { cell: second.cell, weighted: false },
        );
        let cell = self.convolutions.get(&key).copied().unwrap_or_else(|| {
            let cell = self.cell();
            self.convolutions.insert(key, cell);
            self.sources.push((cell, Source::Convolution(key.0, key.1)));
            cell
        });
        vec![Term { factor: self.head(Opcode::Mul, &[a.factor, b.factor]), cell }]
    }

    /// Notes a series that the function it stands for keeps from turning negative.
    pub fn watch(&mut self, head: Register, cell: Register) {
        self.roots.push((head, cell));
    }

    /// For each register, whether one of these cells depends on it.
    fn needed_by(&self, mut pending: Vec<Register>) -> Vec<bool> {
        let sources: HashMap<_, _> =
            self.sources.iter().map(|(cell, source)| (*cell, source)).collect();
        let mut needed = vec![false; self.literal.len()];
        while let Some(cell) = pending.pop() {
            match sources.get(&cell).filter(|_| !std::mem::replace(&mut needed[cell], true)) {
                Some(Source::Sum(terms)) => pending.extend(terms.iter().map(|term| term.cell)),
                Some(Source::Choice(_, terms)) => pending.extend(terms.map(|term| term.cell)),
                Some(Source::Convolution(a, b)) => pending.extend([a.cell, b.cell]),
                None => {}
            }
        }
        needed
    }

    /// The recurrences for these rates, without what only the tests of branches read.
    pub fn finish(mut self, rates: &[Series]) -> Recurrences {
        self.code.rates = rates.iter().map(|rate| (rate.head, self.term(&rate.tail))).collect();
        let needed = self.needed_by(self.code.rates.iter().map(|(_, term)| term.cell).collect());
        let mut code = Recurrences { registers: self.literal.len(), ..self.code };
        let mut places: HashMap<History, usize> = code.histories.iter().copied().zip(0..).collect();
        let mut place = |history| {
            *places.entry(history).or_insert_with(|| {
                code.histories.push(history);
                code.histories.len() - 1
            })
        };
        for (target, source) in self.sources.iter().filter(|(cell, _)| needed[*cell]) {
            let (terms, choice) = match source {
                Source::Sum(terms) => (&terms[..], None),
                Source::Choice(test, terms) => (&terms[..], Some(*test)),
                &Source::Convolution(a, b) => {
                    let list = if a == b { &mut code.squares } else { &mut code.convolutions };
                    list.push(Convolution {
                        target: *target,
                        a: place(a),
                        b: place(b),
                        weighted: a.weighted,
                    });
                    continue;
                }
            };
            let first = code.terms.len();
            code.terms.extend(terms);
            code.rows.push(Row { target: *target, terms: first..code.terms.len(), choice });
        }
        let roots = self.roots.into_iter().filter(|&(_, cell)| needed[cell]);
        code.roots =
            roots.map(|(head, cell)| (head, place(History { cell, weighted: false }))).collect();
        code
    }
}
