//! When Newton's iteration may stop, and what its speed means for the next step.
//!
//! With corrections Δₖ in units of the tolerance, the contraction is Θ = ‖Δₖ‖ / ‖Δₖ₋₁‖, and the error
//! that remains is about Θ ‖Δₖ‖ / (1 − Θ). The iteration stops when that is below 1, and gives up when
//! it would not be after the iterations that are left (Hairer and Wanner II, §IV.8).

use crate::method::Step;
use crate::method::control::{Controller, Tolerance};
use crate::number::{LaneSet, Pack, Real};

/// A Jacobian can be kept while each correction is below this share of the one before.
const FAST_CONTRACTION: f64 = 0.03;
/// The contraction that the next step should not exceed.
const SLOW_CONTRACTION: f64 = 0.15;

/// The estimate for a stiff variable holds its rounding, which no shorter step removes.
const FINEST: f64 = 2e-15;

/// A relative tolerance, and a share of each variable's absolute one.
#[derive(Clone, Copy)]
pub(super) struct NewtonTolerance {
    relative: f64,
    share: f64,
}

impl NewtonTolerance {
    /// For a fixed step, which is solved as far as rounding allows.
    pub const ROUNDING: Self = Self { relative: 1e-12, share: 1e-3 };

    #[inline(always)]
    pub fn allowed<V: Real>(self, step: &Step<V::Pack>, i: usize, a: V, b: V) -> V {
        let absolute =
            V::load(&step.absolute[i]).mul_add(V::constant(self.share), V::load(&step.noise[i]));
        a.abs().at_least(b.abs()).mul_add(V::constant(self.relative), absolute)
    }
}

pub(super) struct Control<P> {
    pub controller: Controller<P>,
    /// How closely the stages are solved for.
    pub newton: NewtonTolerance,
    /// The latest ratio of one correction to the one before.
    contraction: P,
}

impl<P: Pack> Control<P> {
    pub fn new(tolerance: Tolerance, stages: usize) -> Self {
        // The end of a step is far more accurate than its polynomial, if Newton lets it be.
        let level = tolerance.level();
        let share = level.sqrt().max(10.0 * f64::EPSILON / level).min(0.03);
        let relative = (share * tolerance.relative).max(4.0 * f64::EPSILON);
        Self {
            controller: Controller::new(
                Tolerance { relative: tolerance.relative.max(FINEST), ..tolerance },
                (stages + 1) as f64,
            ),
            newton: NewtonTolerance { relative, share },
            contraction: P::default(),
        }
    }

    /// Of the active lanes, those that are close enough to the solution, and those that should be
    /// within the iterations that are `left`.
    #[inline(always)]
    pub fn review<V: Real<Pack = P>>(
        &mut self,
        norm: V,
        last_norm: V,
        active: LaneSet,
        left: usize,
    ) -> (LaneSet, LaneSet) {
        let (one, rate) = (V::constant(1.0), norm / last_norm);
        let known =
            (norm - one).if_positive(rate, rate.at_most(V::constant(FAST_CONTRACTION / 2.0)));
        V::load(&active.flags())
            .if_positive(known, V::load(&self.contraction))
            .store(&mut self.contraction);
        // What remains is the sum of a geometric series, once there is a rate to go by.
        let mut remaining = rate.if_positive(norm * rate, norm);
        let close = (one - rate - remaining).positive_lanes() | (one - norm).positive_lanes();
        for _ in 0..left {
            remaining = remaining * rate;
        }
        let hopeful = if left == 0 { 0 } else { (one - rate - remaining).positive_lanes() };
        (active.and(LaneSet(close)), active.and(LaneSet(hopeful)))
    }

    /// Accepts or rejects each lane and proposes its next size. Gives the lanes that keep their
    /// Jacobian, if `thrifty`.
    #[inline(always)]
    pub fn judge<V: Real<Pack = P>>(
        &mut self,
        squared_error: V,
        step: &mut Step<P>,
        thrifty: bool,
    ) -> LaneSet {
        self.controller.judge(squared_error, step);
        let (size, contraction) = (V::load(&step.size).abs(), V::load(&self.contraction));
        // Θ is taken to go as h², so h₊ ≤ h √(0.15 / Θ).
        let growth =
            (V::constant(SLOW_CONTRACTION) / contraction).sqrt().at_least(V::constant(0.8));
        let proposal = V::load(&step.proposal).at_most(size * growth);
        proposal.store(&mut step.proposal);
        if !thrifty {
            return LaneSet::NONE;
        }
        let keeps = step
            .accepted
            .and(LaneSet((V::constant(FAST_CONTRACTION) - contraction).positive_lanes()));
        // A small change of size is not worth new factors.
        let near = V::constant(0.25) - (proposal / size - V::constant(1.15)).abs();
        let holds = keeps.and(LaneSet(near.positive_lanes()));
        V::load(&holds.flags()).if_positive(size, proposal).store(&mut step.proposal);
        keeps
    }
}
