//! The choice of step size from an error estimate.

use super::Step;
use crate::number::{LaneSet, Pack, Real};

/// The error that a step may make in each variable x: `absolute + relative |x|`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tolerance {
    pub relative: f64,
    pub absolute: f64,
}

impl Tolerance {
    /// One number for how tight it is: the relative tolerance, unless that is as good as unset.
    pub fn level(self) -> f64 {
        if self.relative > 1e-18 { self.relative } else { self.absolute }
    }

    /// The error allowed in a variable that goes from `start` to `end`; never zero.
    #[inline(always)]
    pub fn scale<V: Real>(self, start: V, end: V) -> V {
        start
            .abs()
            .at_least(end.abs())
            .mul_add(V::constant(self.relative), V::constant(self.absolute.max(1e-280)))
    }
}

const SAFETY: f64 = 0.75;
const MOST_GROWTH: f64 = 6.0;
const MOST_SHRINKAGE: f64 = 0.2;

/// Step control that trusts an estimate less the more it differs from the last. Where the ideal
/// step has shrunk it expects that to go on, after Gustafsson (*ACM TOMS* 20, 1994), and where it
/// has grown it follows half of the way. That spares most rejections.
pub(crate) struct Controller<P> {
    pub tolerance: Tolerance,
    order: f64,
    /// The step that would just have met the tolerance at the last accepted step.
    ideal: P,
    rejected: LaneSet,
}

impl<P: Pack> Controller<P> {
    /// For an estimate that goes as the step to the power `order`.
    pub fn new(tolerance: Tolerance, order: f64) -> Self {
        Self { tolerance, order, ideal: P::default(), rejected: LaneSet::NONE }
    }

    /// Accepts or rejects each lane, and proposes its next size. NaN is a rejection.
    #[inline(always)]
    pub fn judge<V: Real<Pack = P>>(&mut self, squared_error: V, step: &mut Step<P>) {
        let one = V::constant(1.0);
        let squared_error = squared_error.at_most(V::constant(1e100)).at_least(V::constant(1e-100));
        let passes = one - squared_error;
        let room = squared_error.rough_power(-0.5 / self.order);
        let size = V::load(&step.size).abs();
        let ideal = size * room;

        let before =
            V::load(&step.fresh.flags()).if_positive(V::constant(0.0), V::load(&self.ideal));
        let ratio = (ideal.at_most(before) / ideal.at_least(before)).at_least(V::constant(0.4));
        let trend = before.if_positive(ratio.mul_add(V::constant(0.5), V::constant(0.5)), one);
        let most = V::load(&self.rejected.without(step.fresh).flags())
            .if_positive(one, V::constant(MOST_GROWTH));
        let factor = V::constant(SAFETY) * room * passes.if_positive(trend, one);
        (size * factor.at_most(most).at_least(V::constant(MOST_SHRINKAGE)))
            .store(&mut step.proposal);

        // An estimate far below the tolerance is mostly rounding, and predicts nothing.
        let informative = (V::constant(MOST_GROWTH) - room).if_positive(ideal, V::constant(0.0));
        passes.if_positive(informative, before).store(&mut self.ideal);
        step.accepted = step.live.and(LaneSet(passes.positive_lanes()));
        self.rejected = step.live.without(step.accepted);
    }
}
