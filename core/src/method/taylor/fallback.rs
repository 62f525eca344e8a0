//! Takes a step with `dop853` in the lanes that have no Taylor series.

use crate::method::RightHandSide;
use crate::method::control::Tolerance;
use crate::method::explicit::{Dop853, Explicit};
use crate::method::{Dense, Integrator, Step};
use crate::number::{LaneSet, Pack};

pub(super) struct Fallback<P> {
    /// The lanes whose latest step it took.
    pub lanes: LaneSet,
    method: Explicit<P, Dop853>,
    step: Step<P>,
    dense: Dense<P>,
}

fn copy_lanes<P: Pack>(lanes: LaneSet, from: &[P], to: &mut [P]) {
    for (from, to) in from.iter().zip(to) {
        lanes.for_each(|lane| to.lanes_mut()[lane] = from.lanes()[lane]);
    }
}

impl<P: Pack> Fallback<P> {
    pub fn new(dimension: usize, tolerance: Option<Tolerance>) -> Self {
        Self {
            lanes: LaneSet::NONE,
            method: Explicit::new(dimension, tolerance),
            step: Step::new(dimension),
            dense: Dense::new(dimension),
        }
    }

    /// Fills in these lanes of `step`, and leaves the others.
    pub fn attempt(&mut self, rhs: &mut RightHandSide<P>, step: &mut Step<P>, lanes: LaneSet) {
        let before = std::mem::replace(&mut self.lanes, lanes);
        if lanes.is_empty() {
            return;
        }
        let own = &mut self.step;
        (own.time, own.end_time, own.size) = (step.time, step.end_time, step.size);
        own.start.copy_from_slice(&step.start);
        own.rates.copy_from_slice(&step.rates);
        (own.live, own.fresh) = (lanes, step.fresh.or(lanes.without(before)));
        own.absolute.copy_from_slice(&step.absolute);
        own.probes_stiffness = step.probes_stiffness;
        self.method.attempt(rhs, own);
        copy_lanes(lanes, &own.end, &mut step.end);
        copy_lanes(lanes, &own.end_rates, &mut step.end_rates);
        copy_lanes(lanes, &[own.proposal], std::slice::from_mut(&mut step.proposal));
        step.accepted = step.accepted.and(step.live).without(lanes).or(own.accepted);
        step.stiff = step.stiff.without(lanes).or(own.stiff.and(lanes));
    }

    /// Overwrites its lanes of `dense`, whose degree must be no less than that of `dop853`.
    pub fn interpolate(&mut self, rhs: &mut RightHandSide<P>, dense: &mut Dense<P>) {
        if self.lanes.is_empty() {
            return;
        }
        self.method.interpolate(rhs, &self.step, &mut self.dense);
        for i in 0..dense.dimension() {
            let (own, terms) = (self.dense.component(i), dense.component_mut(i));
            copy_lanes(self.lanes, own, terms);
            for term in &mut terms[own.len()..] {
                self.lanes.for_each(|lane| term.lanes_mut()[lane] = 0.0);
            }
        }
    }
}
