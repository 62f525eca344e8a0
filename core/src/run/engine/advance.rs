//! The two halves of a step, on all lanes at once.

use super::{Ending, Engine};
use crate::number::{LaneSet, Pack, Real, dispatch};
use crate::run::clock::INSTANT;

/// A run this short is quick even if it is stiff, so nothing is spent on finding out.
const STEPS_BEFORE_PROBING: f64 = 1000.0;
/// By how many the steps at the limit of stability must outnumber the others, for a warning.
const CRAWL: f64 = 2000.0;

/// What [`Engine::move_on`] found.
struct Arrivals {
    at_horizon: LaneSet,
    out_of_steps: LaneSet,
    too_short: LaneSet,
}

impl<P: Pack> Engine<P> {
    /// Tries a step in every live lane. Those in `step.accepted` may go on to `step.end_time`.
    pub fn attempt(&mut self) {
        dispatch!(P, |V| self.plan::<V>());
        let (wanted, end_time) = (self.step.proposal, self.step.end_time);
        (self.interpolated, self.field.anchor) = (false, self.step.time);
        self.integrator.attempt(&mut self.field, &mut self.step);
        self.step.fresh = LaneSet::NONE;
        if !self.coasting.is_empty() {
            self.coast(&end_time);
        }
        dispatch!(P, |V| self.review::<V>(&wanted));
        if self.method.fixed_step().is_some() {
            for lane in self.step.live.without(self.step.accepted) {
                self.fail_step(lane);
            }
        }
        if self.interruptions.is_some() {
            self.cut_steps();
        }
    }

    /// Moves the accepted lanes to the end of the open step.
    pub fn commit(&mut self) {
        let Arrivals { at_horizon, out_of_steps, too_short } =
            dispatch!(P, |V| self.move_on::<V>());
        if self.projection.is_some() && !self.step.accepted.is_empty() {
            self.keep_constraints();
        }
        if self.interruptions.is_some() {
            self.settle_steps(at_horizon);
        } else {
            at_horizon.and(self.step.live).for_each(|lane| self.end(lane, Ending::Done));
        }
        for lane in out_of_steps.and(self.step.live) {
            self.extend_budget(lane);
        }
        for lane in too_short.and(self.step.live) {
            self.fail_step(lane);
        }
    }

    /// Chooses where each lane's step ends.
    #[inline(always)]
    fn plan<V: Real<Pack = P>>(&mut self) {
        let step = &mut self.step;
        let (time, direction) = (V::load(&step.time), V::constant(self.clock.direction));
        let ceiling = V::load(&self.ceiling).at_most(V::load(&self.longest));
        let (length, stretch) = match self.method.fixed_step() {
            None => (V::load(&step.proposal), 1.01),
            Some(length) => {
                // Counting from the origin keeps rounding from adding up, and resumes after an event.
                let (origin, length) = (V::constant(self.clock.origin), V::constant(length));
                let elapsed = (time - origin).abs()
                    + time.abs().at_least(origin.abs()) * V::constant(INSTANT);
                let count = (elapsed / length + V::constant(1e-9)).ceil();
                (((count * direction).mul_add(length, origin) - time).abs(), 1.0 + 1e-9)
            }
        };
        let (length, horizon) = (length.at_most(ceiling), V::load(&self.horizon));
        let reach =
            (length * V::constant(stretch)).at_most(ceiling) + time.abs() * V::constant(INSTANT);
        let end = ((horizon - time) * direction - reach)
            .if_positive(length.mul_add(direction, time), horizon);
        let end = V::load(&step.live.flags()).if_positive(end, time);
        end.store(&mut step.end_time);
        (end - time).store(&mut step.size);
    }

    /// Rejects what is not finite, and keeps a step cut short by the horizon from shrinking the next.
    #[inline(always)]
    fn review<V: Real<Pack = P>>(&mut self, wanted: &P) {
        let step = &mut self.step;
        let mut poison = V::constant(1.0);
        for (value, rate) in step.end.iter().zip(&step.end_rates) {
            poison = (V::load(value) + V::load(rate)).mul_add(V::constant(0.0), poison);
        }
        step.accepted = step.accepted.and(LaneSet(poison.positive_lanes()));
        let (size, proposal) = (V::load(&step.size).abs(), V::load(&step.proposal));
        let proposal = poison.if_positive(proposal, proposal.at_most(size * V::constant(0.25)));
        let at_horizon = V::load(&step.end_time) - V::load(&self.horizon);
        let resumed = (proposal - size).if_positive(proposal.at_least(V::load(wanted)), proposal);
        at_horizon.if_zero(resumed, proposal).store(&mut step.proposal);
    }

    #[inline(always)]
    fn move_on<V: Real<Pack = P>>(&mut self) -> Arrivals {
        let step = &mut self.step;
        let accepted = V::load(&step.accepted.flags());
        if step.accepted == LaneSet::all::<P>() {
            std::mem::swap(&mut step.start, &mut step.end);
            std::mem::swap(&mut step.rates, &mut step.end_rates);
        } else {
            for (old, new) in [(&mut step.start, &step.end), (&mut step.rates, &step.end_rates)] {
                for (old, new) in old.iter_mut().zip(new) {
                    accepted.if_positive(V::load(new), V::load(old)).store(old);
                }
            }
        }
        let time = accepted.if_positive(V::load(&step.end_time), V::load(&step.time));
        time.store(&mut step.time);
        let steps = V::load(&self.steps) + accepted;
        steps.store(&mut self.steps);
        let portion = V::load(&self.portion) - accepted;
        portion.store(&mut self.portion);
        (V::load(&self.ceiling) * (accepted + V::constant(1.0))).store(&mut self.ceiling);

        if step.probes_stiffness {
            let vote =
                V::load(&step.stiff.flags()).if_positive(accepted, -accepted * V::constant(0.5));
            let vote = (steps - V::constant(STEPS_BEFORE_PROBING + 1.0))
                .if_positive(vote, V::constant(0.0));
            let stiffness = (V::load(&self.stiffness) + vote).at_least(V::constant(0.0));
            stiffness.store(&mut self.stiffness);
            self.crawling =
                self.crawling.or(LaneSet((stiffness - V::constant(CRAWL)).positive_lanes()));
        }
        step.probes_stiffness =
            (steps - V::constant(STEPS_BEFORE_PROBING)).positive_lanes() & step.live.0 != 0;

        let resolution = (time.abs() * V::constant(INSTANT)).at_least(V::constant(1e-290));
        let ahead = (V::load(&self.horizon) - time).abs();
        Arrivals {
            at_horizon: step.accepted.without(LaneSet(ahead.positive_lanes())),
            out_of_steps: step.live.without(LaneSet(portion.positive_lanes())),
            too_short: match self.method.fixed_step() {
                None => step
                    .live
                    .without(LaneSet((V::load(&step.proposal) - resolution).positive_lanes())),
                Some(_) => LaneSet::NONE,
            },
        }
    }
}
