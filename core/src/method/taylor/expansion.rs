//! Runs the recurrences: the Taylor coefficients of the state in θ, where t = time + θ size.
//!
//! In powers of θ they neither overflow nor underflow, whatever the unit of time.

use super::algebra::Register;
use super::recurrences::{Convolution, Lead, Place, Recurrences};
use crate::method::Step;
use crate::model::tape::interpret;
use crate::number::{Pack, Real, dispatch};
use crate::run::Field;

pub(super) struct Expansion<P> {
    code: Recurrences,
    /// The registers and the histories; empty until the first step.
    memory: Vec<P>,
    /// For each row, what is already known of its convolution at the next order.
    partial: Vec<P>,
}

#[inline(always)]
fn value<V: Real>(memory: &[V::Pack], (factor, place): (Register, Place), k: usize) -> V {
    V::load(&memory[factor]) * V::load(&memory[place.at(k)])
}

/// Σ aⱼ aₖ₋ⱼ, given the orders 1 to k − 1.
#[inline(always)]
fn square<V: Real>(a: &[V::Pack]) -> V {
    let mut sum = V::constant(0.0);
    for (low, high) in a[..a.len() / 2].iter().zip(a.iter().rev()) {
        sum = V::load(low).mul_add(V::load(high), sum);
    }
    sum = sum + sum;
    if a.len() % 2 == 1 {
        let middle = V::load(&a[a.len() / 2]);
        sum = middle.mul_add(middle, sum);
    }
    sum
}

/// Σ aⱼ bₖ₋ⱼ, given the orders 1 to k − 1. Loads bound the speed, so an even order also sums what
/// it can of the next from the same ones, and leaves that in `partial`.
#[inline(always)]
fn convolve<V: Real>(a: &[V::Pack], b: &[V::Pack], partial: &mut V::Pack) -> V {
    let (Some(first), Some(last)) = (a.first(), b.last()) else { return V::constant(0.0) };
    if a.len().is_multiple_of(2) {
        let sum = V::load(first).mul_add(V::load(last), V::load(partial));
        return V::load(&a[a.len() - 1]).mul_add(V::load(&b[0]), sum);
    }
    let mut other = V::load(last);
    let (mut sum, mut next) = (V::load(first) * other, V::constant(0.0));
    for (a, b) in a[1..].iter().zip(b[..b.len() - 1].iter().rev()) {
        let factor = V::load(a);
        next = factor.mul_add(other, next);
        other = V::load(b);
        sum = factor.mul_add(other, sum);
    }
    next.store(partial);
    sum
}

impl<P: Pack> Expansion<P> {
    pub fn new(code: Recurrences) -> Self {
        Self { code, memory: Vec::new(), partial: Vec::new() }
    }

    pub fn order(&self) -> usize {
        self.code.order
    }

    /// The coefficients of one variable of the state.
    #[inline(always)]
    pub fn component(&self, i: usize) -> &[P] {
        &self.memory[self.code.registers + i * (self.order() + 1)..][..=self.order()]
    }

    /// The coefficients of each root or power.
    pub fn roots(&self) -> impl Iterator<Item = &[P]> {
        self.code.roots.iter().map(|&(_, history)| &self.memory[history..][..self.order()])
    }

    pub fn expand(&mut self, field: &mut Field<P>, step: &Step<P>) {
        field.evaluations += 1;
        field.drive(&step.time, &step.start);
        let (inputs, code) = (field.inputs(&step.time, &step.start, &[]), &self.code);
        if self.memory.is_empty() {
            self.memory.resize(code.memory(), P::default());
            self.partial.resize(code.rows.len(), P::default());
            interpret(&code.literals, &inputs, &mut self.memory, &mut []);
        }
        interpret(&code.heads, &inputs, &mut self.memory, &mut []);
        for &(head, history) in &code.roots {
            self.memory[history] = self.memory[head];
        }
        dispatch!(P, |V| self.raise::<V>(step));
    }

    #[inline(always)]
    fn raise<V: Real<Pack = P>>(&mut self, step: &Step<P>) {
        let (code, memory) = (&self.code, &mut self.memory[..]);
        let state = |i: usize| code.registers + i * (code.order + 1);
        for (i, (&(head, _), start)) in code.rates.iter().zip(&step.start).enumerate() {
            memory[state(i)] = *start;
            (V::load(&memory[head]) * V::load(&step.size)).store(&mut memory[state(i) + 1]);
        }
        for k in 1..code.order {
            memory[code.time.at(k)] = if k == 1 { step.size } else { P::default() };
            rows::<V>(code, memory, &mut self.partial, k);
            for &(place, history) in &code.weighted {
                (V::load(&memory[place.at(k)]) * V::constant(k as f64))
                    .store(&mut memory[history + k]);
            }
            let scale = V::load(&step.size) * V::constant(1.0 / (k + 1) as f64);
            for (i, &(_, term)) in code.rates.iter().enumerate() {
                (value::<V>(memory, term, k) * scale).store(&mut memory[state(i) + k + 1]);
            }
        }
    }
}

/// Finds coefficient `k` of everything but the state.
#[inline(always)]
fn rows<V: Real>(code: &Recurrences, memory: &mut [V::Pack], partial: &mut [V::Pack], k: usize) {
    let reciprocals = [1.0, 1.0 / k as f64];
    for (row, partial) in code.rows.iter().zip(partial) {
        let (mut sum, terms) = (V::constant(0.0), &code.terms[row.terms.clone()]);
        match row.lead {
            Lead::Nothing => {}
            Lead::Convolution(Convolution { a, b, weighted, sign, factor }) => {
                let first = &memory[a + 1..][..k - 1];
                sum = if a == b {
                    square(first)
                } else {
                    convolve(first, &memory[b + 1..][..k - 1], partial)
                };
                sum = sum * V::constant(sign * reciprocals[usize::from(weighted)]);
                if let Some(factor) = factor {
                    sum = sum * V::load(&memory[factor]);
                }
            }
            Lead::Choice(test) => {
                let chosen = V::load(&memory[test])
                    .if_positive(value(memory, terms[0], k), value(memory, terms[1], k));
                chosen.store(&mut memory[row.target.at(k)]);
                continue;
            }
        }
        for &(factor, place) in terms {
            sum = V::load(&memory[factor]).mul_add(V::load(&memory[place.at(k)]), sum);
        }
        sum.store(&mut memory[row.target.at(k)]);
    }
}
