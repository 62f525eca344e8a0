//! When an iteration has gone as far as rounding lets it.

use crate::number::{LaneSet, Pack, Real};

/// Enough to reach rounding from a rough guess, at a contraction of 0.7.
const MOST_ITERATIONS: usize = 100;
/// A relative change that rounding can explain, even in a badly conditioned model.
const NOISE: f64 = 1e-8;
/// A relative change above which the iterate is still far from the solution.
const ROUGH: f64 = 1e-3;
/// A variable that should be zero holds only the others' rounding, so each counts as at least this
/// share of the largest. It may instead be small for its units, which shows in a change that goes on
/// shrinking or growing. That keeps the iteration going.
const LEAST_SHARE: f64 = 1e-3;

/// Follows an iteration in each lane until its change is zero, or is small and has twice failed to
/// shrink. Stopping at a tolerance would leave an error of one sign in every step, which adds up.
#[derive(Default)]
pub(super) struct Convergence<P> {
    /// For the iteration to fill in: the latest change of each variable, and its magnitude.
    pub changes: Vec<[P; 2]>,
    /// The lanes that must iterate again.
    pub active: LaneSet,
    /// The lanes that have converged.
    pub converged: LaneSet,
    /// The active lanes that are far from it.
    pub rough: LaneSet,
    least: P,
    /// The least change of each variable so far that was not zero, and the greatest.
    extremes: Vec<[P; 2]>,
    stalled: LaneSet,
    iterations: usize,
}

impl<P: Pack> Convergence<P> {
    pub fn new(variables: usize) -> Self {
        let pairs = vec![[P::default(); 2]; variables];
        Self { changes: pairs.clone(), extremes: pairs, ..Self::default() }
    }

    pub fn begin(&mut self, lanes: LaneSet) {
        let (changes, mut extremes) =
            (std::mem::take(&mut self.changes), std::mem::take(&mut self.extremes));
        extremes.fill([P::splat(f64::INFINITY), P::default()]);
        *self = Self {
            changes,
            extremes,
            active: lanes,
            least: P::splat(f64::INFINITY),
            ..Self::default()
        };
    }

    /// Takes in `changes`, after an iteration.
    #[inline(always)]
    pub fn review<V: Real<Pack = P>>(&mut self) {
        let (mut largest, mut change) = (V::constant(1e-290), V::constant(0.0));
        for [_, magnitude] in &self.changes {
            largest = V::load(magnitude).at_least(largest);
        }
        let mut trending = 0;
        for ([step, magnitude], [least, most]) in self.changes.iter().zip(&mut self.extremes) {
            let (now, low, high) = (V::load(step), V::load(least), V::load(most));
            let is_extreme = low
                .mul_sub(V::constant(0.7), now)
                .at_least(high.neg_mul_add(V::constant(1.4), now));
            trending |= V::load(magnitude)
                .neg_mul_add(V::constant(1e-13), now)
                .at_most(is_extreme)
                .positive_lanes();
            now.if_positive(now.at_most(low), low).store(least);
            now.at_least(high).store(most);
            let scale = largest.mul_add(V::constant(LEAST_SHARE), V::load(magnitude));
            change = change.max(V::load(step) / scale);
        }
        let least = V::load(&self.least);
        change.at_most(least).store(&mut self.least);
        let small = LaneSet((V::constant(NOISE) - change).positive_lanes());
        let stalled = small.without(LaneSet((least - change).positive_lanes() | trending));
        let moving = LaneSet(change.positive_lanes());
        self.iterations += 1;
        let is_last = self.iterations == MOST_ITERATIONS;
        let done =
            if is_last { small } else { small.without(moving).or(stalled.and(self.stalled)) };
        self.converged = self.converged.or(self.active.and(done));
        // A lane that has turned NaN is neither moving nor done.
        self.active = if is_last { LaneSet::NONE } else { self.active.and(moving).without(done) };
        self.rough = self.active.and(LaneSet((change - V::constant(ROUGH)).positive_lanes()));
        self.stalled = stalled;
    }
}
