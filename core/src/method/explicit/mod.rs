//! Explicit Runge–Kutta methods: one implementation, specialised to each tableau.

mod dop853;
mod rk4;
#[cfg(test)]
mod tests;
mod tsit5;
mod vern9;

use std::marker::PhantomData;

pub(crate) use dop853::Dop853;
pub(crate) use rk4::Rk4;
pub(crate) use tsit5::Tsit5;
pub(crate) use vern9::Vern9;

use super::control::{Controller, Tolerance};
use super::{Dense, Integrator, Step};
use crate::method::RightHandSide;
use crate::model::code::SHORT_STATE;
use crate::number::{LaneSet, Pack, Real, dispatch};

/// The most stages that a tableau may have, those for dense output included.
const MOST_STAGES: usize = 22;

/// The coefficients of a method.
pub(crate) trait Tableau: Send + 'static {
    /// The stages of a step. Row `STAGES` of `A` holds the weights, so that stage is the rate at
    /// the step's end; any later rows are stages for dense output alone.
    const STAGES: usize;
    const C: &[f64];
    const A: &[&[f64]];
    /// The weights of the error estimate; empty if there is none.
    const ERROR: &[f64] = &[];
    /// The weights of a solution of lower order, whose error sharpens the first estimate.
    const COARSE: &[f64] = &[];
    /// The power of the step that the estimate goes as.
    const ERROR_ORDER: f64 = 1.0;
    /// How far the region of stability reaches along the negative real axis.
    const STABILITY: f64 = 0.0;
    /// Dense output is the cubic Hermite polynomial plus θ²(1 − θ)² Σⱼ θʲ h `BUBBLE[j]` · k.
    const BUBBLE: &[&[f64]] = &[];
}

/// An explicit method at work.
pub(crate) struct Explicit<P, T> {
    /// The rates at each stage, one stage after another.
    stages: Vec<P>,
    /// The state at the latest stage.
    trial: Vec<P>,
    /// How far the coarse solution lies from the step, per unit time.
    coarse: Vec<P>,
    controller: Option<Controller<P>>,
    tableau: PhantomData<T>,
}

/// Σⱼ `weights[j]` kⱼ for component `i`. With constant weights it unrolls, and zeros drop out.
#[inline(always)]
fn combine<V: Real>(weights: &[f64], k: &[&[V::Pack]; MOST_STAGES], i: usize) -> V {
    let mut sum = V::constant(weights[0]) * V::load(&k[0][i]);
    for j in 1..weights.len() {
        if weights[j] != 0.0 {
            sum = V::constant(weights[j]).mul_add(V::load(&k[j][i]), sum);
        }
    }
    sum
}

/// The first `count` stages, cut to one length so that indexing them needs no checks.
#[inline(always)]
fn split<P>(stages: &[P], length: usize, count: usize) -> [&[P]; MOST_STAGES] {
    let mut k = [&stages[..length]; MOST_STAGES];
    for j in 1..count {
        k[j] = &stages[j * length..][..length];
    }
    k
}

macro_rules! each_stage {
    ($self:ident, $rhs:ident, $step:ident, $range:expr) => {
        each_stage!($self, $rhs, $step, $range, 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21)
    };
    ($self:ident, $rhs:ident, $step:ident, $range:expr, $($stage:literal)*) => {
        $(if const { $stage >= $range.start && $stage < $range.end } {
            $self.stage::<V, $stage>($rhs, $step);
        })*
    };
}

impl<P: Pack, T: Tableau> Explicit<P, T> {
    /// Without a tolerance, every step is accepted.
    pub fn new(dimension: usize, tolerance: Option<Tolerance>) -> Self {
        Self {
            stages: vec![P::default(); T::A.len() * dimension],
            trial: vec![P::default(); dimension],
            coarse: vec![P::default(); dimension],
            controller: tolerance.map(|tolerance| Controller::new(tolerance, T::ERROR_ORDER)),
            tableau: PhantomData,
        }
    }

    #[inline(always)]
    fn stage<V: Real<Pack = P>, const S: usize>(
        &mut self,
        rhs: &mut RightHandSide<P>,
        step: &Step<P>,
    ) {
        let length = self.trial.len();
        let (earlier, later) = self.stages.split_at_mut(S * length);
        let (k, start, size) =
            (split(earlier, length, S), &step.start[..length], V::load(&step.size));
        for (i, (start, trial)) in start.iter().zip(&mut self.trial).enumerate() {
            combine::<V>(T::A[S], &k, i).mul_add(size, V::load(start)).store(trial);
            if P::WIDTH == 1 && length <= SHORT_STATE {
                // Vectorised, this loop would make the coordinates wait for the accelerations.
                std::hint::black_box(());
            }
        }
        let mut time = step.end_time;
        if T::C[S] != 1.0 {
            size.mul_add(V::constant(T::C[S]), V::load(&step.time)).store(&mut time);
        }
        rhs.rates(&time, &self.trial, &mut later[..length]);
    }

    #[inline(always)]
    fn advance<V: Real<Pack = P>>(&mut self, rhs: &mut RightHandSide<P>, step: &mut Step<P>) {
        let length = self.trial.len();
        for i in 0..length {
            self.stages[i] = step.rates[i];
        }
        each_stage!(self, rhs, step, 1..T::STAGES);
        let (k, size) = (split(&self.stages, length, T::STAGES), V::load(&step.size));
        for i in 0..length {
            let mean = combine::<V>(T::A[T::STAGES], &k, i);
            mean.mul_add(size, V::load(&step.start[i])).store(&mut step.end[i]);
            if !T::COARSE.is_empty() {
                (mean - combine::<V>(T::COARSE, &k, i)).store(&mut self.coarse[i]);
            }
        }
        rhs.rates(&step.end_time, &step.end, &mut step.end_rates);
        step.accepted = step.live;
        if T::ERROR.is_empty() {
            return;
        }
        for i in 0..length {
            self.stages[T::STAGES * length + i] = step.end_rates[i];
        }
        let Some(controller) = &mut self.controller else { return };
        let k = split(&self.stages, length, T::STAGES + 1);
        let error = squared_error::<V, T>(&k, &self.coarse, step, controller.tolerance);
        controller.judge(error, step);
        if step.probes_stiffness {
            step.stiff = at_stability_limit::<V, T>(
                k[T::STAGES - 1],
                &self.trial,
                step,
                controller.tolerance,
            );
        }
    }

    #[inline(always)]
    fn fill<V: Real<Pack = P>>(
        &mut self,
        rhs: &mut RightHandSide<P>,
        step: &Step<P>,
        dense: &mut Dense<P>,
    ) {
        each_stage!(self, rhs, step, T::STAGES + 1..T::A.len());
        let length = self.trial.len();
        let (k, size) = (split(&self.stages, length, T::A.len()), V::load(&step.size));
        dense.resize(3 + T::BUBBLE.len());
        for i in 0..length {
            let mut bubble = [V::constant(0.0); 5];
            macro_rules! rows {
                ($($j:literal)*) => {$(if let Some(weights) = T::BUBBLE.get($j) {
                    bubble[$j] = combine::<V>(weights, &k, i) * size;
                })*};
            }
            rows!(0 1 2 3 4);
            dense.set_hermite(i, step, &bubble[..T::BUBBLE.len()]);
        }
    }
}

/// The mean square of the error estimate e = h Σⱼ `ERROR[j]` kⱼ, in units of the tolerance. With a
/// coarse estimate ê too, it is ‖e‖⁴ / (‖e‖² + 0.01 ‖ê‖²) (Hairer, Nørsett and Wanner I, §II.10).
#[inline(always)]
fn squared_error<V: Real<Pack: Pack>, T: Tableau>(
    k: &[&[V::Pack]; MOST_STAGES],
    coarse_errors: &[V::Pack],
    step: &Step<V::Pack>,
    tolerance: Tolerance,
) -> V {
    let (mut fine, mut coarse) = (V::constant(0.0), V::constant(0.0));
    let size = V::load(&step.size).abs();
    for (i, coarse_error) in coarse_errors[..k[0].len()].iter().enumerate() {
        let weight = size
            / step.allowed(tolerance.relative, i, V::load(&step.start[i]), V::load(&step.end[i]));
        let weight = weight.at_most(V::constant(f64::MAX));
        let error = combine::<V>(T::ERROR, k, i) * weight;
        fine = error.mul_add(error, fine);
        if !T::COARSE.is_empty() {
            let error = V::load(coarse_error) * weight;
            coarse = error.mul_add(error, coarse);
        }
    }
    if !T::COARSE.is_empty() {
        fine = fine
            * (fine / coarse.mul_add(V::constant(0.01), fine + V::constant(f64::MIN_POSITIVE)));
    }
    fine * V::constant(1.0 / k[0].len().max(1) as f64)
}

/// The lanes whose step is as long as stability allows. The last stage and the step's end share a
/// time, so their differences estimate the largest eigenvalue (Hairer and Wanner II, §IV.2).
#[inline(always)]
fn at_stability_limit<V: Real<Pack: Pack>, T: Tableau>(
    last_rates: &[V::Pack],
    last_state: &[V::Pack],
    step: &Step<V::Pack>,
    tolerance: Tolerance,
) -> LaneSet {
    let (mut rates, mut states) = (V::constant(0.0), V::constant(0.0));
    for i in 0..last_state.len() {
        let end = V::load(&step.end[i]);
        let weight = V::constant(1.0) / step.allowed(tolerance.relative, i, end, end);
        let rate =
            (V::load(&step.end_rates[i]) - V::load(&last_rates[i])) * weight * V::load(&step.size);
        let state = (end - V::load(&last_state[i])) * weight * V::constant(0.8 * T::STABILITY);
        (rates, states) = (rate.mul_add(rate, rates), state.mul_add(state, states));
    }
    LaneSet((rates - states).positive_lanes())
}

impl<P: Pack, T: Tableau> Integrator<P> for Explicit<P, T> {
    fn attempt(&mut self, rhs: &mut RightHandSide<P>, step: &mut Step<P>) {
        dispatch!(P, |V| self.advance::<V>(rhs, step));
    }

    fn interpolate(&mut self, rhs: &mut RightHandSide<P>, step: &Step<P>, dense: &mut Dense<P>) {
        dispatch!(P, |V| self.fill::<V>(rhs, step, dense));
    }
}
