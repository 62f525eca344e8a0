//! The Lagrangian descriptor ∫ Σᵢ |ẋᵢ / uᵢ|ᵖ dt of each run, where uᵢ is a typical size of xᵢ.
//!
//! Its cusps would cripple step control, so it is summed from the dense output by the midpoint rule.
//! All runs share the nodes: neighbours then make the same error, and their differences lose it.

use crate::number::{Block, Pack, Real, dispatch};
use crate::run::{Ending, Engine, Observer};
use crate::{AnyModel, Error};

pub(super) struct Descriptor {
    power: f64,
    /// The time between nodes, with the sign of the run.
    spacing: f64,
    /// Each 1 / uᵢ.
    weights: Vec<f64>,
    /// In each lane, the number of the next node plus one half, and the sum so far.
    next: Block,
    sum: Block,
}

impl Descriptor {
    pub fn new(power: f64, spacing: f64, units: &[f64]) -> Self {
        let weights = units.iter().map(|unit| unit.recip()).collect();
        Self { power, spacing, weights, next: Block::default(), sum: Block::default() }
    }

    #[inline(always)]
    fn add<V: Real<Pack: Pack>>(&mut self, engine: &Engine<V::Pack>) {
        let (step, dense, zero) = (engine.step(), engine.dense(), V::constant(0.0));
        let (origin, spacing) = (V::constant(engine.clock().origin), V::constant(self.spacing));
        let last = (V::load(&step.end_time) - origin) / spacing;
        let last = V::load(&step.accepted.flags()).if_positive(last, zero);
        let (start, pace) = (V::load(&step.time) - origin, V::constant(1.0) / V::load(&step.size));
        let (mut next, mut sum) = (V::read(&self.next.0), V::read(&self.sum.0));
        while (last - next).positive_lanes() != 0 {
            let is_due = last - next;
            let (theta, mut term) =
                (is_due.if_positive(next.mul_sub(spacing, start) * pace, zero), zero);
            for (i, &weight) in self.weights[..dense.dimension()].iter().enumerate() {
                let mut slope = zero;
                for (k, coefficient) in dense.component(i).iter().enumerate().skip(1).rev() {
                    slope = slope.mul_add(theta, V::load(coefficient) * V::constant(k as f64));
                }
                let rate = (slope * pace * V::constant(weight)).abs();
                let rate = is_due.if_positive(rate, V::constant(1.0));
                term = term
                    + match self.power {
                        1.0 => rate,
                        0.5 => rate.sqrt(),
                        power => {
                            (rate.at_least(V::constant(1e-300)).ln() * V::constant(power)).exp()
                        }
                    };
            }
            sum = is_due.if_positive(sum + term, sum);
            next = is_due.if_positive(next + V::constant(1.0), next);
        }
        next.write(&mut self.next.0);
        sum.write(&mut self.sum.0);
    }
}

impl Observer for Descriptor {
    type Finding = f64;

    fn begin<P: Pack>(
        &mut self,
        engine: &mut Engine<P>,
        lane: usize,
        _: usize,
        model: &AnyModel,
    ) -> Result<(), Error> {
        (self.next.0[lane], self.sum.0[lane]) = (0.5, 0.0);
        engine.start(lane, model)
    }

    fn within<P: Pack>(&mut self, engine: &mut Engine<P>) {
        engine.interpolate();
        dispatch!(P, |V| self.add::<V>(engine));
    }

    fn finish<P: Pack>(
        &mut self,
        _: &Engine<P>,
        lane: usize,
        ending: Ending,
    ) -> Result<f64, Error> {
        ending.stopped()?;
        Ok(self.sum.0[lane] * self.spacing.abs())
    }
}
