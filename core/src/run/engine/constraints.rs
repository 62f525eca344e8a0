//! Where the driver keeps lanes on their constraints, and takes them past singular positions.

use super::Engine;
use crate::error::Cause;
use crate::model::assembly;
use crate::number::{Pack, lane_of, set_lane};

impl<P: Pack> Engine<P> {
    /// Chooses the constraint rows for a run from `self.point`.
    pub(super) fn choose_rows(&mut self, lane: usize) {
        if self.projection.is_some() {
            self.rows[lane].begin(&mut self.point);
            self.note_noise(lane);
            self.coasting.remove(lane);
        }
    }

    fn note_noise(&mut self, lane: usize) {
        let velocities = &self.point.state[self.point.definition.layout.velocities()];
        self.step.noise.lanes_mut()[lane] = self.rows[lane].noise(velocities);
    }

    /// Projects the lanes that have just moved, and fails those that cannot be.
    pub(super) fn keep_constraints(&mut self) {
        for lane in self.coasting.and(self.step.accepted) {
            let (size, coast) = (self.step.size.lanes()[lane].abs(), &mut self.rows[lane].coast);
            self.step.fresh.insert(lane);
            match coast {
                Some((left, _)) if *left > 1.1 * size => *left -= size,
                _ => {
                    *coast = None;
                    self.coasting.remove(lane);
                    self.step.proposal.lanes_mut()[lane] = size / 4.0;
                }
            }
            self.ceiling.lanes_mut()[lane] = coast.as_ref().map_or(size / 4.0, |(left, _)| *left);
        }
        let (Some(projection), step) = (&mut self.projection, &mut self.step) else { return };
        let moved = step.accepted.without(self.coasting);
        projection.apply(&self.field, &step.time, &mut step.start, moved);
        let suspects = projection.suspects(&self.field, &step.time, &step.start);
        for lane in moved {
            self.load(lane);
            // The solver that assembles a start is slower and sturdier.
            if suspects.has(lane)
                && let Err(constraint) = assembly::regain(&mut self.point)
            {
                self.fail(lane, Cause::ConstraintLost { constraint });
                continue;
            }
            self.rows[lane].review(&mut self.point);
            self.note_noise(lane);
            self.store(lane);
        }
        let step = &mut self.step;
        self.field.anchor = step.time;
        self.field.rates(&step.time, &step.start, &mut step.end_rates);
        for lane in moved.and(step.live) {
            let time = step.time.lanes()[lane];
            lane_of(&step.end_rates, lane, &mut self.rates);
            set_lane(&mut step.rates, lane, &self.rates);
            let longest =
                self.rows[lane].look_ahead(time, &self.rates).max(64.0 * self.clock.blur(time));
            let ceiling = &mut self.ceiling.lanes_mut()[lane];
            *ceiling = ceiling.min(longest);
            if self.rows[lane].coast.is_some() {
                self.coasting.insert(lane);
                (*ceiling, step.proposal.lanes_mut()[lane]) = (longest, longest);
            }
        }
    }

    /// The coefficients in θ of one component of a coasting lane, over a step of this size.
    fn coast_polynomial(&self, lane: usize, i: usize, size: f64) -> [f64; 4] {
        let n = self.field.definition.layout.coordinates;
        let bend = |i: usize| self.rows[lane].coast.as_ref().map_or(0.0, |(_, bend)| bend[i]);
        let rate = |i: usize| self.step.rates[i].lanes()[lane];
        let (second, third) = if i < n { (rate(n + i), bend(n + i)) } else { (bend(i), 0.0) };
        [
            self.step.start[i].lanes()[lane],
            rate(i) * size,
            second * size * size / 2.0,
            third * size.powi(3) / 6.0,
        ]
    }

    /// Replaces what the method made of the coasting lanes' steps, which were to end at `end_time`.
    pub(super) fn coast(&mut self, end_time: &P) {
        for lane in self.coasting.and(self.step.live) {
            let size = end_time.lanes()[lane] - self.time(lane);
            for i in 0..self.step.end.len() {
                let [a, b, c, d] = self.coast_polynomial(lane, i, size);
                self.step.end[i].lanes_mut()[lane] = a + (b + c + d);
                self.step.end_rates[i].lanes_mut()[lane] = (b + 2.0 * c + 3.0 * d) / size;
            }
            let step = &mut self.step;
            (step.end_time.lanes_mut()[lane], step.size.lanes_mut()[lane]) =
                (end_time.lanes()[lane], size);
            step.proposal.lanes_mut()[lane] = self.ceiling.lanes()[lane];
            step.accepted.insert(lane);
        }
    }

    /// The same for their dense output.
    pub(super) fn interpolate_coasts(&mut self) {
        for lane in self.coasting.and(self.step.live) {
            for i in 0..self.step.end.len() {
                let terms = self.coast_polynomial(lane, i, self.step.size.lanes()[lane]);
                let coefficients = self.dense.component_mut(i);
                coefficients.iter_mut().for_each(|coefficient| coefficient.lanes_mut()[lane] = 0.0);
                for (power, term) in terms.into_iter().enumerate() {
                    coefficients[power.min(coefficients.len() - 1)].lanes_mut()[lane] += term;
                }
            }
        }
    }
}
