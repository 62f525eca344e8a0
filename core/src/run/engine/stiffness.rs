//! Notices an explicit method that is crawling through a stiff problem.

use crate::method::Step;
use crate::number::{LaneSet, Pack, Real};

/// A run this short is quick even if it is stiff, so nothing is spent on finding out.
const STEPS_BEFORE_PROBING: f64 = 1000.0;
/// The score at which a lane counts as stiff.
const CRAWL: f64 = 2000.0;

#[derive(Default)]
pub(super) struct StiffnessDetector<P> {
    /// Up by 1 for each step at the limit of stability, down by ½ for any other, and never negative.
    score: P,
    stiff: LaneSet,
}

impl<P: Pack> StiffnessDetector<P> {
    pub fn reset(&mut self, lane: usize) {
        self.score.lanes_mut()[lane] = 0.0;
        self.stiff.remove(lane);
    }

    pub fn is_stiff(&self, lane: usize) -> bool {
        self.stiff.has(lane)
    }

    /// Takes in a step, where `accepted` is 1, and says in it whether the next is to be probed.
    #[inline(always)]
    pub fn count<V: Real<Pack = P>>(&mut self, step: &mut Step<P>, accepted: V, steps: V) {
        if step.probes_stiffness {
            let vote =
                V::load(&step.stiff.flags()).if_positive(accepted, -accepted * V::constant(0.5));
            let vote = (steps - V::constant(STEPS_BEFORE_PROBING + 1.0))
                .if_positive(vote, V::constant(0.0));
            let score = (V::load(&self.score) + vote).at_least(V::constant(0.0));
            score.store(&mut self.score);
            self.stiff = self.stiff.or(LaneSet((score - V::constant(CRAWL)).positive_lanes()));
        }
        step.probes_stiffness =
            (steps - V::constant(STEPS_BEFORE_PROBING)).positive_lanes() & step.live.0 != 0;
    }
}
