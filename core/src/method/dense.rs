//! The state within a step, as a polynomial. Outputs, events and delays read every method this way.

use super::Step;
use crate::number::{Number, Real};

/// For each component, the coefficients of 1, θ, θ², …, where t = time + θ size.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dense<P> {
    dimension: usize,
    terms: usize,
    coefficients: Vec<P>,
}

impl<P: Copy + Default> Dense<P> {
    pub fn new(dimension: usize) -> Self {
        Self { dimension, terms: 0, coefficients: Vec::new() }
    }

    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// Sets the degree, and leaves the coefficients to be filled in.
    #[inline]
    pub fn resize(&mut self, degree: usize) {
        self.terms = degree + 1;
        self.coefficients.resize(self.terms * self.dimension, P::default());
    }

    #[inline(always)]
    pub fn component(&self, i: usize) -> &[P] {
        &self.coefficients[i * self.terms..][..self.terms]
    }

    #[inline(always)]
    pub fn component_mut(&mut self, i: usize) -> &mut [P] {
        &mut self.coefficients[i * self.terms..][..self.terms]
    }

    /// Makes component `i` the cubic through the step's ends and their rates, plus
    /// θ²(1 − θ)² Σⱼ θʲ `bubble[j]`. The degree must be 3 more than the length of `bubble`.
    #[inline(always)]
    pub fn set_hermite<V: Real<Pack = P>>(&mut self, i: usize, step: &Step<P>, bubble: &[V]) {
        let size = V::load(&step.size);
        let change = V::load(&step.end[i]) - V::load(&step.start[i]);
        let first = V::load(&step.rates[i]) * size;
        let cubic = V::load(&step.end_rates[i]).mul_sub(size, change) - (change - first);
        let coefficients = &mut self.component_mut(i)[..4 + bubble.len()];
        coefficients[0] = step.start[i];
        first.store(&mut coefficients[1]);
        for k in 2..4 + bubble.len() {
            let mut sum = match k {
                2 => change - first - cubic,
                3 => cubic,
                _ => V::constant(0.0),
            };
            for (shift, weight) in [(2, 1.0), (3, -2.0), (4, 1.0)] {
                if k >= shift && k - shift < bubble.len() {
                    sum = bubble[k - shift].mul_add(V::constant(weight), sum);
                }
            }
            sum.store(&mut coefficients[k]);
        }
    }
}

impl<P: crate::number::Pack> Dense<P> {
    /// Copies one lane.
    pub fn extract(&self, lane: usize, into: &mut Dense<f64>) {
        (into.dimension, into.terms) = (self.dimension, self.terms);
        into.coefficients.clear();
        into.coefficients.extend(self.coefficients.iter().map(|pack| pack.lanes()[lane]));
    }

    /// Component `i` of one lane, at θ.
    #[inline(always)]
    pub fn value<N: Number>(&self, i: usize, lane: usize, theta: N) -> N {
        let coefficients = self.component(i);
        let mut sum = N::constant(coefficients[self.terms - 1].lanes()[lane]);
        for coefficient in coefficients[..self.terms - 1].iter().rev() {
            sum = sum.mul_add(theta, N::constant(coefficient.lanes()[lane]));
        }
        sum
    }

    /// The whole state of one lane, at θ.
    pub fn state(&self, lane: usize, theta: f64, state: &mut [f64]) {
        state.iter_mut().enumerate().for_each(|(i, value)| *value = self.value(i, lane, theta));
    }
}
