//! The recurrences for the Taylor coefficients of a model, laid out in memory.
//!
//! Coefficient k of any function of series is linear in coefficient k of its operands, with factors
//! from order 0, plus convolutions of orders 1 to k − 1. So every order is the same list of rows,
//! each a convolution and a short sum.

use std::collections::HashMap;
use std::ops::Range;

use super::algebra::{Algebra, History, MINUS_ONE, ONE, Register, Series, Source, Term};

/// Where the coefficient of the present order is: in a register, or further along a history.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    base: usize,
    /// All ones in a history, and otherwise zero.
    mask: usize,
}

impl Place {
    #[inline(always)]
    pub fn at(self, order: usize) -> usize {
        self.base + (order & self.mask)
    }
}

/// Σ aⱼ bₖ₋ⱼ over 0 < j < k, for the histories that start at `a` and `b`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Convolution {
    pub a: usize,
    pub b: usize,
    /// Whether `a` holds j aⱼ, and the sum is to be divided by k.
    pub weighted: bool,
    /// ±1, which spares most factors.
    pub sign: f64,
    pub factor: Option<Register>,
}

/// What a row adds its terms to.
#[derive(Clone, Copy, Debug)]
pub(super) enum Lead {
    Nothing,
    Convolution(Convolution),
    /// It is no sum, but the first of its two terms where this is positive, and else the second.
    Choice(Register),
}

#[derive(Clone, Debug)]
pub(super) struct Row {
    pub target: Place,
    pub lead: Lead,
    pub terms: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Recurrences {
    pub order: usize,
    /// A tape for what depends on literals alone, to be run once.
    pub literals: Vec<u8>,
    /// A tape for the values at order 0, and the factors.
    pub heads: Vec<u8>,
    /// The registers come first, then `order + 1` coefficients for each history.
    pub registers: usize,
    /// Those of the state vector come first.
    histories: HashMap<History, usize>,
    pub time: Place,
    pub rows: Vec<Row>,
    /// A factor, and the coefficient that it multiplies.
    pub terms: Vec<(Register, Place)>,
    /// For each rate, its value at order 0 and the term for its later coefficients.
    pub rates: Vec<(Register, (Register, Place))>,
    /// Each series that is also kept with coefficient j times j, and where that history starts.
    pub weighted: Vec<(Place, usize)>,
    /// The roots and powers, whose series can run on below zero where the function turns back: the
    /// value of each at order 0, and where its history starts.
    pub roots: Vec<(Register, usize)>,
}

/// For each cell, how many times it is read on the way to these.
fn count_reads(algebra: &Algebra, mut pending: Vec<Register>) -> Vec<usize> {
    let sources: HashMap<_, _> =
        algebra.sources.iter().map(|(cell, source)| (*cell, source)).collect();
    let mut reads = vec![0; algebra.registers()];
    while let Some(cell) = pending.pop() {
        reads[cell] += 1;
        match sources.get(&cell).filter(|_| reads[cell] == 1) {
            Some(Source::Sum(terms)) => pending.extend(terms.iter().map(|term| term.cell)),
            Some(Source::Choice(_, terms)) => pending.extend(terms.map(|term| term.cell)),
            Some(Source::Convolution(pair)) => pending.extend(pair.map(|history| history.cell)),
            None => {}
        }
    }
    reads
}

impl Recurrences {
    /// The recurrences for these rates, without what only the tests of branches read.
    pub fn new(mut algebra: Algebra, rates: &[Series], order: usize) -> Self {
        let terms: Vec<Term> = rates.iter().map(|rate| algebra.term(&rate.tail)).collect();
        let reads = count_reads(&algebra, terms.iter().map(|term| term.cell).collect());
        algebra.sources.retain(|&(cell, _)| reads[cell] > 0);
        algebra.roots.retain(|&(_, cell)| reads[cell] > 0);
        let mut code = Self { order, registers: algebra.registers(), ..Self::default() };
        (1..=rates.len()).for_each(|i| _ = code.keep(History::plain(algebra.time + i)));
        code.roots = algebra
            .roots
            .iter()
            .map(|&(head, cell)| (head, code.keep(History::plain(cell))))
            .collect();
        let mut convolutions = HashMap::new();
        for (cell, source) in &algebra.sources {
            if let &Source::Convolution(pair) = source {
                let [a, b] = pair.map(|history| code.keep(history));
                let weighted = pair[0].weighted;
                convolutions.insert(*cell, Convolution { a, b, weighted, sign: 1.0, factor: None });
            }
        }
        let weighted = code.histories.iter().filter(|(history, _)| history.weighted);
        code.weighted = weighted.map(|(history, &base)| (code.place(history.cell), base)).collect();
        code.weighted.sort_by_key(|&(_, base)| base);
        code.time = code.place(algebra.time);
        code.rates =
            rates.iter().zip(terms).map(|(rate, term)| (rate.head, code.term(term))).collect();
        code.add_rows(&algebra.sources, &convolutions, &reads);
        Self { literals: algebra.literals, heads: algebra.heads, ..code }
    }

    /// How many numbers it works on.
    pub fn memory(&self) -> usize {
        self.registers + self.histories.len() * (self.order + 1)
    }

    /// Where this history starts.
    fn keep(&mut self, history: History) -> usize {
        let next = self.memory();
        *self.histories.entry(history).or_insert(next)
    }

    fn place(&self, cell: Register) -> Place {
        let history = self.histories.get(&History::plain(cell));
        history.map_or(Place { base: cell, mask: 0 }, |&base| Place { base, mask: usize::MAX })
    }

    fn term(&self, term: Term) -> (Register, Place) {
        (term.factor, self.place(term.cell))
    }

    /// A convolution that one sum alone reads is taken in that sum's row, and never stored.
    fn add_rows(
        &mut self,
        sources: &[(Register, Source)],
        convolutions: &HashMap<Register, Convolution>,
        reads: &[usize],
    ) {
        let private = |terms: &[Term]| {
            terms
                .iter()
                .copied()
                .find(|term| reads[term.cell] == 1 && convolutions.contains_key(&term.cell))
        };
        let mut is_taken = vec![false; reads.len()];
        for (_, source) in sources {
            if let Source::Sum(terms) = source
                && let Some(term) = private(terms)
            {
                is_taken[term.cell] = true;
            }
        }
        for (cell, source) in sources.iter().filter(|(cell, _)| !is_taken[*cell]) {
            let (lead, terms) = match source {
                Source::Choice(test, terms) => (Lead::Choice(*test), &terms[..]),
                Source::Convolution(_) => (Lead::Convolution(convolutions[cell]), &[][..]),
                Source::Sum(terms) => {
                    let scaled = |term: Term| convolutions[&term.cell].times(term.factor);
                    (
                        private(terms).map(scaled).map_or(Lead::Nothing, Lead::Convolution),
                        &terms[..],
                    )
                }
            };
            let first = self.terms.len();
            for &term in terms.iter().filter(|term| !is_taken[term.cell]) {
                self.terms.push(self.term(term));
            }
            self.rows.push(Row { target: self.place(*cell), lead, terms: first..self.terms.len() });
        }
    }
}

impl Convolution {
    fn times(self, factor: Register) -> Self {
        match factor {
            ONE => self,
            MINUS_ONE => Self { sign: -1.0, ..self },
            _ => Self { factor: Some(factor), ..self },
        }
    }
}
