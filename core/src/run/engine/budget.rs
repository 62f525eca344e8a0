//! The budget of steps. It is handed out in portions that double, so that a run which could never
//! keep to it is found early.

use super::Engine;
use crate::Scheme;
use crate::error::Cause;
use crate::number::Pack;

/// The first portion. The pace is judged at the end of each later one.
const FIRST_PORTION: u64 = 1 << 15;
/// How many budgets a run must be heading for, to be given up. A fast transient can slow the first
/// steps, so the margin is wide.
const HOPELESS: f64 = 1000.0;

/// What a lane has been handed.
#[derive(Clone, Copy, Default)]
pub(super) struct Allowance {
    steps: u64,
    /// The time at which the latest portion began.
    since: f64,
}

impl<P: Pack> Engine<P> {
    pub(super) fn open_budget(&mut self, lane: usize) {
        let steps = FIRST_PORTION.min(self.method.max_steps);
        self.allowances[lane] = Allowance { steps, since: self.clock.origin };
        self.portion.lanes_mut()[lane] = steps as f64;
    }

    /// Grants every lane the whole budget again, at once: its caller decides how far to go.
    pub fn renew_budget(&mut self) {
        self.portion = P::splat(self.method.max_steps as f64);
        self.allowances.iter_mut().for_each(|allowance| allowance.steps = self.method.max_steps);
    }

    /// Hands the next portion to a lane that has spent one, or fails it.
    pub(super) fn extend_budget(&mut self, lane: usize) {
        let (budget, spent) = (self.method.max_steps, self.allowances[lane].steps);
        if spent == budget {
            return self.fail(lane, Cause::StepBudget { steps: budget });
        }
        if spent > FIRST_PORTION && self.is_hopeless(lane) {
            return self.fail(lane, Cause::TooSlow { steps: budget });
        }
        let portion = spent.min(budget - spent);
        self.allowances[lane] = Allowance { steps: spent + portion, since: self.time(lane) };
        self.portion.lanes_mut()[lane] = portion as f64;
    }

    /// Whether the steps are far too short and not growing, and nothing is likely to change that. An event
    /// may, and `radau` takes ever longer steps once an oscillation has died out.
    fn is_hopeless(&self, lane: usize) -> bool {
        let (Allowance { steps, since }, now) = (self.allowances[lane], self.time(lane));
        let [first_half, second_half, rest] =
            [since - self.clock.origin, now - since, self.until - now].map(f64::abs);
        let needed = rest / second_half * (steps / 2) as f64;
        needed > HOPELESS * self.method.max_steps as f64
            && second_half < 1.5 * first_half
            && self.point.definition.events.is_empty()
            && self.method.scheme() != Scheme::Radau
    }
}
