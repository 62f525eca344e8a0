//! Runs the recurrences: the Taylor coefficients of the state in θ, where t = time + θ size.
//!
//! In powers of θ they neither overflow nor underflow, whatever the unit of time.

use super::recurrences::{Recurrences, Term};
use crate::method::Step;
use crate::model::tape::interpret;
use crate::number::{Pack, Real, dispatch};
use crate::run::Field;

pub(super) struct Expansion<P> {
    code: Recurrences,
    pub order: usize,
    registers: Vec<P>,
    /// `order + 1` coefficients for each history; empty until the first step.
    histories: Vec<P>,
    /// For each convolution, what is already known of it at the next order.
    partial: Vec<P>,
}

#[inline(always)]
fn value<V: Real>(registers: &[V::Pack], term: Term) -> V {
    V::load(&registers[term.factor]) * V::load(&registers[term.cell])
}

impl<P: Pack> Expansion<P> {
    pub fn new(code: Recurrences, order: usize) -> Self {
        Self { code, order, registers: Vec::new(), histories: Vec::new(), partial: Vec::new() }
    }

    /// The coefficients of one variable of the state.
    #[inline(always)]
    pub fn component(&self, i: usize) -> &[P] {
        &self.histories[i * (self.order + 1)..][..=self.order]
    }

    /// The coefficients of each root or power.
    pub fn roots(&self) -> impl Iterator<Item = &[P]> {
        self.code.roots.iter().map(|&(_, history)| &self.component(history)[..self.order])
    }

    pub fn expand(&mut self, field: &mut Field<P>, step: &Step<P>) {
        field.evaluations += 1;
        field.drive(&step.time, &step.start);
        let (inputs, terms) = (field.inputs(&step.time, &step.start, &[]), self.order + 1);
        if self.registers.is_empty() {
            self.registers.resize(self.code.registers, P::default());
            self.histories.resize(self.code.histories.len() * terms, P::default());
            self.partial.resize(self.code.convolutions.len(), P::default());
            interpret(&self.code.literals, &inputs, &mut self.registers, &mut []);
        }
        interpret(&self.code.heads, &inputs, &mut self.registers, &mut []);
        for (i, start) in step.start.iter().enumerate() {
            self.histories[i * terms] = *start;
        }
        for &(head, history) in &self.code.roots {
            self.histories[history * terms] = self.registers[head];
        }
        dispatch!(P, |V| self.raise::<V>(&step.size));
    }

    #[inline(always)]
    fn raise<V: Real<Pack = P>>(&mut self, size: &P) {
        let (terms, time) = (self.order + 1, self.code.time);
        for (i, &(head, _)) in self.code.rates.iter().enumerate() {
            (V::load(&self.registers[head]) * V::load(size))
                .store(&mut self.histories[i * terms + 1]);
        }
        for k in 1..self.order {
            self.registers[time] = if k == 1 { *size } else { P::default() };
            for i in 0..self.code.rates.len() {
                self.registers[time + 1 + i] = self.histories[i * terms + k];
            }
            self.convolve::<V>(k);
            self.square::<V>(k);
            self.sum::<V>();
            self.record(k, V::load(size) * V::constant(1.0 / (k + 1) as f64));
        }
    }

    /// Loads bound the speed, so an even order also sums what it can of the next, from the same ones.
    #[inline(always)]
    fn convolve<V: Real<Pack = P>>(&mut self, k: usize) {
        let (terms, reciprocal) = (self.order + 1, 1.0 / k as f64);
        for (convolution, partial) in self.code.convolutions.iter().zip(&mut self.partial) {
            let a = &self.histories[convolution.a * terms..][..k];
            let b = &self.histories[convolution.b * terms..][..k];
            let sum = if k == 1 {
                V::constant(0.0)
            } else if k % 2 == 1 {
                let sum = V::load(&a[1]).mul_add(V::load(&b[k - 1]), V::load(partial));
                V::load(&a[k - 1]).mul_add(V::load(&b[1]), sum)
            } else {
                let mut other = V::load(&b[k - 1]);
                let (mut sum, mut next) = (V::load(&a[1]) * other, V::constant(0.0));
                for (a, b) in a[2..].iter().zip(b[1..k - 1].iter().rev()) {
                    let factor = V::load(a);
                    next = factor.mul_add(other, next);
                    other = V::load(b);
                    sum = factor.mul_add(other, sum);
                }
                next.store(partial);
                sum
            };
            let scale = if convolution.weighted { reciprocal } else { 1.0 };
            (sum * V::constant(scale)).store(&mut self.registers[convolution.target]);
        }
    }

    #[inline(always)]
    fn square<V: Real<Pack = P>>(&mut self, k: usize) {
        for square in &self.code.squares {
            let a = &self.histories[square.a * (self.order + 1)..][1..k];
            let mut sum = V::constant(0.0);
            for (low, high) in a[..a.len() / 2].iter().zip(a.iter().rev()) {
                sum = V::load(low).mul_add(V::load(high), sum);
            }
            sum = sum + sum;
            if a.len() % 2 == 1 {
                let middle = V::load(&a[a.len() / 2]);
                sum = middle.mul_add(middle, sum);
            }
            sum.store(&mut self.registers[square.target]);
        }
    }

    #[inline(always)]
    fn sum<V: Real<Pack = P>>(&mut self) {
        let registers = &mut self.registers[..];
        for row in &self.code.rows {
            let terms = &self.code.terms[row.terms.clone()];
            let mut sum: V = value(registers, terms[0]);
            if let Some(test) = row.choice {
                sum = V::load(&registers[test]).if_positive(sum, value(registers, terms[1]));
            } else {
                for term in &terms[1..] {
                    sum = V::load(&registers[term.factor])
                        .mul_add(V::load(&registers[term.cell]), sum);
                }
            }
            sum.store(&mut registers[row.target]);
        }
    }

    /// Keeps order `k` of each history, and integrates the rates to order `k + 1` of the state.
    #[inline(always)]
    fn record<V: Real<Pack = P>>(&mut self, k: usize, scale: V) {
        let (terms, dimension) = (self.order + 1, self.code.rates.len());
        let (registers, histories) = (&self.registers[..], &mut self.histories[..]);
        for (i, &(_, term)) in self.code.rates.iter().enumerate() {
            (value::<V>(registers, term) * scale).store(&mut histories[i * terms + k + 1]);
        }
        for (i, history) in self.code.histories.iter().enumerate().skip(dimension) {
            let weight = V::constant(if history.weighted { k as f64 } else { 1.0 });
            (V::load(&registers[history.cell]) * weight).store(&mut histories[i * terms + k]);
        }
    }
}
