//! Steps that are longer than a lag, and so read their own dense output.
//!
//! Such a step is tried again with the dense output of the try before, until its end no longer changes
//! (Shampine and Thompson, *Applied Numerical Mathematics* 37, 2001).

use super::Engine;
use crate::error::Cause;
use crate::method::Interpolant;
use crate::number::Pack;

const MOST_ITERATIONS: u32 = 12;

impl<P: Pack> Engine<P> {
    /// Takes back each such step that has not converged. `wanted` is what it was planned from.
    pub(super) fn iterate_overlaps(&mut self, wanted: &P) {
        for lane in self.step.accepted {
            if !self.rhs.histories[lane].overlaps() {
                continue;
            }
            self.interpolate();
            let mut latest = Interpolant::new(self.rates.len());
            latest.extract(&self.step, &self.dense, lane);
            self.load(lane);
            let relative = self.method().tolerance.relative;
            let allowed = |(i, end): (usize, &f64)| self.allowed(lane, i) + relative * end.abs();
            let allowed: Vec<f64> = latest.end.iter().enumerate().map(allowed).collect();
            let Err(tries) = self.rhs.histories[lane].try_step(&latest, &self.point.held, &allowed)
            else {
                continue;
            };
            if tries >= MOST_ITERATIONS && self.method().fixed_step().is_some() {
                self.fail(lane, Cause::NoConvergence);
            }
            self.retry(
                lane,
                if tries < MOST_ITERATIONS { wanted.lanes()[lane] } else { latest.size / 2.0 },
            );
        }
    }
}
