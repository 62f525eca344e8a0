//! The Taylor coefficients of the state in θ, where t = time + θ size.
//!
//! In powers of θ they neither overflow nor underflow, whatever the unit of time.

use super::CompiledSeries;
use super::histories::get;
use super::interpreted::Interpreted;
use crate::method::Step;
use crate::model::tape::Tape;
use crate::number::{Pack, Real};
use crate::run::Field;

pub(super) const MOST_ORDER: usize = 24;

/// k, 1 / k and 1 / (k + 1).
#[inline(always)]
pub(super) fn driven(k: usize) -> [f64; 3] {
    static TABLE: [[f64; 3]; MOST_ORDER] = {
        let (mut table, mut k) = ([[0.0; 3]; MOST_ORDER], 1);
        while k < MOST_ORDER {
            table[k] = [k as f64, 1.0 / k as f64, 1.0 / (k + 1) as f64];
            k += 1;
        }
        table
    };
    TABLE[k]
}

/// What running the recurrences leaves.
pub(crate) struct Coefficients<P> {
    pub(super) order: usize,
    /// The outputs of order 0, then the rows of the histories.
    pub(super) memory: Vec<P>,
    /// `order + 1` coefficients for each variable, and then for each root, whose last is not found.
    series: Vec<P>,
}

impl<P: Copy + Default> Coefficients<P> {
    #[inline]
    pub(super) fn make_room(&mut self, series: usize, memory: usize) {
        self.series.resize(series * (self.order + 1), P::default());
        self.memory.resize(memory, P::default());
    }

    /// Copies the first `count` histories out of the memory, in which `heads` packs come before
    /// rows of `length`.
    #[inline(always)]
    pub(super) fn gather<V: Real<Pack = P>>(
        &mut self,
        start: &[P],
        [count, heads, length]: [usize; 3],
        first_lane: usize,
    ) {
        let ((heads, rows), terms) = (self.memory.split_at(heads), self.order + 1);
        let series = &mut self.series[..count * terms];
        for i in 0..count {
            let first =
                if i < start.len() { V::load_from(&start[i], first_lane) } else { get(heads, i) };
            first.store_from(&mut series[i * terms], first_lane);
        }
        for (k, row) in rows.chunks_exact(length).enumerate() {
            for i in 0..count {
                get::<V>(row, i).store_from(&mut series[i * terms + k + 1], first_lane);
            }
        }
    }
}

pub(super) struct Expansion<P> {
    rates: Tape,
    compiled: Option<CompiledSeries>,
    /// Derived when it is first needed.
    interpreted: Option<Interpreted<P>>,
    coefficients: Coefficients<P>,
}

impl<P: Pack> Expansion<P> {
    pub fn new(rates: Tape, compiled: Option<CompiledSeries>, order: usize) -> Self {
        let coefficients = Coefficients { order, memory: Vec::new(), series: Vec::new() };
        Self { rates, compiled, interpreted: None, coefficients }
    }

    pub fn order(&self) -> usize {
        self.coefficients.order
    }

    /// The coefficients of one variable of the state.
    #[inline(always)]
    pub fn component(&self, i: usize) -> &[P] {
        &self.coefficients.series[i * (self.order() + 1)..][..=self.order()]
    }

    /// The coefficients of each root or power.
    pub fn roots(&self) -> impl Iterator<Item = &[P]> {
        let roots = &self.coefficients.series[self.rates.outputs * (self.order() + 1)..];
        roots.chunks(self.order() + 1).map(|series| &series[..self.order()])
    }

    pub fn expand(&mut self, field: &mut Field<P>, step: &Step<P>) {
        field.evaluations += 1;
        field.drive(&step.time, &step.start);
        let (inputs, into) = (field.inputs(&step.time, &step.start, &[]), &mut self.coefficients);
        if !self.compiled.is_some_and(|code| P::expander(&code)(&inputs, &step.size, into)) {
            let code = self.interpreted.get_or_insert_with(|| Interpreted::new(self.rates));
            code.expand(&inputs, &step.size, into);
        }
    }
}
