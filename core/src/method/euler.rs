//! Euler's method x₊ = x + h f(x), and its semi-implicit form, which moves the positions with the new
//! velocities: q₊ = q + h N(q) v₊.

use super::{Dense, Integrator, RightHandSide, Step};
use crate::model::{Definition, Role};
use crate::number::{Pack, Real, dispatch};

pub(crate) struct Euler<P> {
    /// How many positions wait for the new velocities: none in the explicit method.
    waiting: usize,
    /// Room for N(q) v₊.
    position_rates: Vec<P>,
}

impl<P: Pack> Euler<P> {
    pub fn new(definition: &Definition, semi_implicit: bool) -> Self {
        let position_rates = vec![P::default(); definition.outputs_of(Role::Kinematics)];
        Self { waiting: if semi_implicit { definition.layout.nq } else { 0 }, position_rates }
    }

    #[inline(always)]
    fn advance<V: Real<Pack = P>>(&mut self, rhs: &RightHandSide<P>, step: &mut Step<P>) {
        let (size, (positions, rest)) = (V::load(&step.size), step.end.split_at_mut(self.waiting));
        add_step(size, &step.start[self.waiting..], &step.rates[self.waiting..], rest);
        if self.waiting > 0 {
            let at = rhs.inputs(&step.time, &step.start, &[]);
            let rates = rhs.definition.position_rates(at, rest, &mut self.position_rates);
            add_step(size, &step.start, rates, positions);
        }
    }
}

#[inline(always)]
fn add_step<V: Real>(size: V, start: &[V::Pack], rates: &[V::Pack], end: &mut [V::Pack]) {
    for ((end, start), rate) in end.iter_mut().zip(start).zip(rates) {
        V::load(rate).mul_add(size, V::load(start)).store(end);
    }
}

#[inline(always)]
fn chord<V: Real>(step: &Step<V::Pack>, dense: &mut Dense<V::Pack>) {
    dense.resize(1);
    for i in 0..step.start.len() {
        let coefficients = dense.component_mut(i);
        coefficients[0] = step.start[i];
        (V::load(&step.end[i]) - V::load(&step.start[i])).store(&mut coefficients[1]);
    }
}

impl<P: Pack> Integrator<P> for Euler<P> {
    fn attempt(&mut self, rhs: &mut RightHandSide<P>, step: &mut Step<P>) {
        dispatch!(P, |V| self.advance::<V>(rhs, step));
        rhs.rates(&step.end_time, &step.end, &mut step.end_rates);
        step.accepted = step.live;
    }

    fn interpolate(&mut self, _: &mut RightHandSide<P>, step: &Step<P>, dense: &mut Dense<P>) {
        dispatch!(P, |V| chord::<V>(step, dense));
    }
}
