//! The choice of step size from an error estimate.

use super::Step;
use crate::number::{LaneSet, Pack, Real};

/// The tolerances as they were set. [`Step::allowed`] applies them to each variable.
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
}

const SAFETY: f64 = 0.75;
const MOST_GROWTH: f64 = 6.0;
const MOST_SHRINKAGE: f64 = 0.2;

/// A predictive controller, after Gustafsson (*ACM TOMS* 20, 1994).
///
/// A step h has the error estimate ε, in units of the tolerance, and is accepted if ε < 1. Since ε
/// goes as hᵏ, the step that would just have met the tolerance is h* = h ε^(−1/k). With h*₋ the same
/// for the last accepted step, the next step is
///
/// ```text
/// h₊ = 0.75 h* (1 + ρ) / 2,    ρ = max(min(h*, h*₋) / max(h*, h*₋), 0.4),
/// ```
///
/// kept within 0.2 h and 6 h, and within h just after a rejection. Where h* has shrunk, ρ expects that
/// to go on, and where it has grown, ρ follows about half of the way. That spares most rejections.
/// After a rejection, or with no h*₋, ρ is 1.
pub(crate) struct Controller<P> {
    pub tolerance: Tolerance,
    /// k
    order: f64,
    /// h*₋, or zero where it is not known.
    previous_optimal: P,
    rejected: LaneSet,
}

impl<P: Pack> Controller<P> {
    /// For an estimate that goes as the step to the power `order`.
    pub fn new(tolerance: Tolerance, order: f64) -> Self {
        Self { tolerance, order, previous_optimal: P::default(), rejected: LaneSet::NONE }
    }

    /// Accepts or rejects each lane by its ε², and proposes its next size. NaN is a rejection.
    #[inline(always)]
    pub fn judge<V: Real<Pack = P>>(&mut self, squared_error: V, step: &mut Step<P>) {
        let (zero, half, one) = (V::constant(0.0), V::constant(0.5), V::constant(1.0));
        let squared_error = squared_error.at_most(V::constant(1e100)).at_least(V::constant(1e-100));
        let passes = one - squared_error;
        let optimal_factor = squared_error.rough_power(-0.5 / self.order);
        let h = V::load(&step.size).abs();
        let optimal = h * optimal_factor;

        let previous =
            V::load(&step.fresh.flags()).if_positive(zero, V::load(&self.previous_optimal));
        let rho =
            (optimal.at_most(previous) / optimal.at_least(previous)).at_least(V::constant(0.4));
        let prediction = previous.if_positive(rho.mul_add(half, half), one);
        let most_growth = V::load(&self.rejected.without(step.fresh).flags())
            .if_positive(one, V::constant(MOST_GROWTH));
        let factor = V::constant(SAFETY) * optimal_factor * passes.if_positive(prediction, one);
        (h * factor.at_most(most_growth).at_least(V::constant(MOST_SHRINKAGE)))
            .store(&mut step.proposal);

        // An estimate far below the tolerance is mostly rounding, and predicts nothing.
        let informative = (V::constant(MOST_GROWTH) - optimal_factor).if_positive(optimal, zero);
        passes.if_positive(informative, previous).store(&mut self.previous_optimal);
        step.accepted = step.live.and(LaneSet(passes.positive_lanes()));
        self.rejected = step.live.without(step.accepted);
    }
}
