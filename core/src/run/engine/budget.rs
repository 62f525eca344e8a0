//! The budget of steps. It is handed out in portions that double, so that a run which could never
//! keep to it is found early.

use crate::error::Cause;
use crate::model::Definition;
use crate::number::{LaneSet, Pack, Real};
use crate::{Method, Scheme};

/// The first portion. The pace is judged at the end of each later one.
const FIRST_PORTION: u64 = 1 << 15;
/// How many budgets a run must be heading for, to be given up. A fast transient can slow the first
/// steps, so the margin is wide.
const HOPELESS: f64 = 1000.0;

/// What a lane has been handed.
#[derive(Clone, Copy, Default)]
struct Allowance {
    steps: u64,
    /// The time at which the latest portion began.
    since: f64,
}

pub(super) struct Budget<P> {
    max_steps: u64,
    /// Whether there is a budget, and the pace so far says how the run will go on. An event may change the pace,
    /// and `radau` takes ever longer steps once an oscillation has died out.
    is_predictable: bool,
    is_implicit: bool,
    /// The accepted steps of each lane.
    taken: P,
    /// How many more each may take before its budget is looked at.
    portion: P,
    allowances: Vec<Allowance>,
}

impl<P: Pack> Budget<P> {
    pub fn new(definition: &Definition, method: Method) -> Self {
        Self {
            max_steps: method.max_steps,
            is_predictable: method.max_steps < u64::MAX
                && definition.events.is_empty()
                && method.scheme() != Scheme::Radau,
            is_implicit: method.scheme() == Scheme::Radau,
            taken: P::default(),
            portion: P::default(),
            allowances: vec![Allowance::default(); P::WIDTH],
        }
    }

    pub fn taken(&self) -> &P {
        &self.taken
    }

    pub fn portion(&self) -> &P {
        &self.portion
    }

    pub fn open(&mut self, lane: usize, time: f64) {
        let steps = FIRST_PORTION.min(self.max_steps);
        self.allowances[lane] = Allowance { steps, since: time };
        (self.taken.lanes_mut()[lane], self.portion.lanes_mut()[lane]) = (0.0, steps as f64);
    }

    /// Grants every lane the whole budget again, at once.
    pub fn renew(&mut self) {
        self.portion = P::splat(self.max_steps as f64);
        self.allowances.iter_mut().for_each(|allowance| allowance.steps = self.max_steps);
    }

    /// Counts the steps that each lane has `accepted`, and gives the lanes with some of their portion left.
    #[inline(always)]
    pub fn spend<V: Real<Pack = P>>(&mut self, accepted: V) -> LaneSet {
        (V::load(&self.taken) + accepted).store(&mut self.taken);
        let portion = V::load(&self.portion) - accepted;
        portion.store(&mut self.portion);
        LaneSet(portion.positive_lanes())
    }

    /// Hands the next portion to a lane that has spent one by `now`, in a run from `from` to `until`.
    pub fn extend(&mut self, lane: usize, [from, now, until]: [f64; 3]) -> Result<(), Cause> {
        let Allowance { steps: spent, since } = self.allowances[lane];
        if spent == self.max_steps {
            return Err(Cause::StepBudget { steps: spent, is_implicit: self.is_implicit });
        }
        // Each half of the steps so far took one of these times. A run is given up if the steps are
        // far too short and not growing.
        let [first_half, second_half, rest] =
            [since - from, now - since, until - now].map(f64::abs);
        let needed = rest / second_half * (spent / 2) as f64;
        let is_hopeless =
            needed > HOPELESS * self.max_steps as f64 && second_half < 1.5 * first_half;
        if spent > FIRST_PORTION && self.is_predictable && is_hopeless {
            return Err(Cause::TooSlow { steps: self.max_steps });
        }
        let portion = spent.min(self.max_steps - spent);
        self.allowances[lane] = Allowance { steps: spent + portion, since: now };
        self.portion.lanes_mut()[lane] = portion as f64;
        Ok(())
    }
}
