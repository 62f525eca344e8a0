//! Euler's method, and its semi-implicit form, which moves the coordinates with the new velocities.

use super::{Dense, Integrator, Step};
use crate::number::{Pack, Real, dispatch};
use crate::run::Field;

pub(crate) struct Euler {
    /// How many coordinates wait for their new velocities: none in the explicit method.
    pub semi_implicit: usize,
}

impl Euler {
    #[inline(always)]
    fn advance<V: Real>(&self, step: &mut Step<V::Pack>) {
        let size = V::load(&step.size);
        for i in (0..step.start.len()).rev() {
            let rate = if i < self.semi_implicit {
                &step.end[self.semi_implicit + i]
            } else {
                &step.rates[i]
            };
            V::load(rate).mul_add(size, V::load(&step.start[i])).store(&mut step.end[i]);
        }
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

impl<P: Pack> Integrator<P> for Euler {
    fn attempt(&mut self, field: &mut Field<P>, step: &mut Step<P>) {
        dispatch!(P, |V| self.advance::<V>(step));
        field.rates(&step.end_time, &step.end, &mut step.end_rates);
        step.accepted = step.live;
    }

    fn interpolate(&mut self, _: &mut Field<P>, step: &Step<P>, dense: &mut Dense<P>) {
        dispatch!(P, |V| chord::<V>(step, dense));
    }
}
