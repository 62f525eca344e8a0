//! Radau IIA collocation on the exact Jacobian, after Hairer and Wanner II, §IV.8.
//!
//! Their error estimate, the filtered defect at the start of a step, hardly sees a stiff variable,
//! which is right at the step's end however long the step is. Outputs and events need it within the
//! step too, so the filtered defect near the middle is held to the tolerance as well.

mod control;
mod factors;
mod newton;
mod tableau;
#[cfg(test)]
mod tests;

use super::control::Tolerance;
use super::convergence::Convergence;
use super::{Dense, Integrator, Step};
use crate::method::RightHandSide;
use crate::number::{LaneSet, Pack, Real, dispatch};
use crate::{Error, Scheme};
use control::{Control, NewtonTolerance};
use newton::{Newton, load, weigh};
use tableau::{FIVE_STAGES, PROBE, THREE_STAGES, Tableau};

/// The matrices of a larger model would take gigabytes, and minutes for each step.
const MOST_VARIABLES: usize = 4096;
/// Up to this many variables, a new Jacobian at every step costs less than it saves.
const FEW_VARIABLES: usize = 8;
/// About how much the estimates exceed the error of the polynomial, where nothing is stiff.
const OVERESTIMATE: f64 = 4.0;

/// Below this tolerance, five stages take less time than three.
const TIGHT: f64 = 2e-5;

/// The method for a model of this size; without a tolerance, for a fixed step.
pub(super) fn integrator<P: Pack>(
    dimension: usize,
    tolerance: Option<Tolerance>,
) -> Result<Box<dyn Integrator<P>>, Error> {
    if dimension > MOST_VARIABLES {
        let reason = format!(
            "its {dimension} variables are beyond the limit of {MOST_VARIABLES}; use `dop853`"
        );
        return Err(Error::unsupported(Scheme::Radau, reason));
    }
    Ok(if tolerance.is_some_and(|tolerance| tolerance.level() < TIGHT) {
        Box::new(Radau::new(FIVE_STAGES, dimension, tolerance))
    } else {
        Box::new(Radau::new(THREE_STAGES, dimension, tolerance))
    })
}

struct Radau<P, const S: usize> {
    newton: Newton<P, S>,
    control: Option<Control<P>>,
    convergence: Convergence<P>,
    /// The last accepted step's polynomial in powers of θ − 1, and that step's size.
    ahead: Vec<[P; S]>,
    last_size: P,
    /// The lanes whose Jacobian can serve another step.
    linearised: LaneSet,
    /// The filtered defects at the start of the step and at [`PROBE`].
    defects: [Vec<[P; 1]>; 2],
    state: Vec<P>,
    rates: Vec<P>,
}

impl<P: Pack, const S: usize> Radau<P, S> {
    /// Without a tolerance, every step whose equations can be solved is accepted.
    pub fn new(tableau: Tableau<S>, dimension: usize, tolerance: Option<Tolerance>) -> Self {
        let zero = P::default();
        Self {
            newton: Newton::new(tableau, dimension),
            control: tolerance.map(|tolerance| Control::new(tolerance, S)),
            convergence: Convergence::new(dimension),
            ahead: vec![[zero; S]; dimension],
            last_size: zero,
            linearised: LaneSet::NONE,
            defects: [vec![[zero]; dimension], vec![[zero]; dimension]],
            state: vec![zero; dimension],
            rates: vec![zero; dimension],
        }
    }

    /// Guesses the stages by carrying on the last step's polynomial.
    #[inline(always)]
    fn predict<V: Real<Pack = P>>(&mut self, step: &Step<P>, n: usize) {
        let zero = V::constant(0.0);
        let last_size = V::load(&step.fresh.flags()).if_positive(zero, V::load(&self.last_size));
        last_size.store(&mut self.last_size);
        let ratio = V::load(&step.size) / last_size;
        // Far ahead, or across the transient that a fixed step may hold, no guess is the better one.
        let reach = if self.control.is_some() { 10.0 } else { 0.0 };
        let usable = V::constant(reach) - ratio.abs();
        for (stages, ahead) in self.newton.stages[..n].iter_mut().zip(&self.ahead) {
            for (stage, &node) in stages.iter_mut().zip(&self.newton.tableau.nodes) {
                let (theta, mut sum) = (ratio * V::constant(node), V::load(&ahead[S - 1]));
                for coefficient in ahead[..S - 1].iter().rev() {
                    sum = sum.mul_add(theta, V::load(coefficient));
                }
                usable.if_positive(sum * theta, zero).store(stage);
            }
        }
    }

    /// Solves for the stages, and says in which lanes that succeeded.
    #[inline(always)]
    fn solve<V: Real<Pack = P>>(
        &mut self,
        rhs: &mut RightHandSide<P>,
        step: &Step<P>,
        n: usize,
    ) -> LaneSet {
        let mut outdated = step.live.without(self.linearised.without(step.fresh));
        let drift =
            (V::load(&step.size) / V::load(&self.newton.factored_size) - V::constant(1.0)).abs();
        let mut unfactored =
            step.live.without(LaneSet((V::constant(0.02) - drift).positive_lanes()));
        let (mut active, mut solved) = (step.live, LaneSet::NONE);
        let (mut iteration, mut last_norm) = (0, V::constant(f64::INFINITY));
        if self.control.is_none() {
            self.convergence.begin(active);
        }
        while !active.is_empty() {
            if !outdated.is_empty() {
                let tolerance = self
                    .control
                    .as_ref()
                    .map_or(NewtonTolerance::ROUNDING, |control| control.newton);
                self.newton.linearise::<V>(rhs, step, outdated, tolerance, n);
            }
            if !unfactored.or(outdated).is_empty() {
                self.newton.factor::<V>(step, unfactored.or(outdated), n);
            }
            (outdated, unfactored) = (LaneSet::NONE, LaneSet::NONE);
            self.newton.iterate::<V>(rhs, step, active, n);
            iteration += 1;
            if let Some(control) = &mut self.control {
                let norm = self.newton.corrected::<V>(step, control.newton, n);
                let (close, hopeful) =
                    control.review(norm, last_norm, active, 2 * S + 2 - iteration);
                (solved, active) = (solved.or(close), hopeful.without(close));
                last_norm = norm;
            } else {
                // A fixed step cannot shrink, so far from the solution it takes full Newton steps.
                self.test_convergence::<V>(step);
                let Convergence { active: left, converged, rough, .. } = self.convergence;
                (active, solved, outdated) = (left, converged, rough);
            }
        }
        solved
    }

    #[inline(always)]
    fn test_convergence<V: Real<Pack = P>>(&mut self, step: &Step<P>) {
        for (i, [moved, magnitude]) in self.convergence.changes.iter_mut().enumerate() {
            *moved = self.newton.corrections[i];
            let change = V::load(&self.newton.stages[i][S - 1]);
            (V::load(&step.start[i]).abs() + change.abs()).store(magnitude);
        }
        self.convergence.review::<V>();
    }

    /// Finds (γ − h J)⁻¹ (h f − u′) for the collocation polynomial u: at the start, or at [`PROBE`].
    #[inline(always)]
    fn filter_defect<V: Real<Pack = P>>(&mut self, step: &Step<P>, at_probe: bool, n: usize) {
        let weights = &self.newton.weights;
        let (rates, slope) = if at_probe {
            (&self.rates, &weights.probe[1])
        } else {
            (&step.rates, &weights.powers[0])
        };
        let defects = &mut self.defects[usize::from(at_probe)][..n];
        for (([defect], rate), stages) in defects.iter_mut().zip(rates).zip(&self.newton.stages) {
            V::load(rate).mul_sub(V::load(&step.size), weigh(slope, &load(stages))).store(defect);
        }
        self.newton.real.solve::<V>(defects);
    }

    /// The square of the larger error estimate, in units of the tolerance.
    #[inline(always)]
    fn estimate<V: Real<Pack = P>>(
        &mut self,
        rhs: &mut RightHandSide<P>,
        step: &Step<P>,
        tolerance: Tolerance,
        n: usize,
    ) -> V {
        for i in 0..n {
            let change: V = weigh(&self.newton.weights.probe[0], &load(&self.newton.stages[i]));
            (V::load(&step.start[i]) + change).store(&mut self.state[i]);
        }
        let mut time = step.time;
        V::load(&step.size).mul_add(V::constant(PROBE), V::load(&time)).store(&mut time);
        rhs.rates(&time, &self.state, &mut self.rates);
        self.filter_defect::<V>(step, true, n);
        let mut sum = V::constant(0.0);
        for i in 0..n {
            let [first, middle] =
                [V::load(&self.defects[0][i][0]), V::load(&self.defects[1][i][0])];
            let scale =
                step.allowed(tolerance.relative, i, V::load(&step.start[i]), V::load(&step.end[i]));
            let error = (first.abs() * V::constant(1.0 / OVERESTIMATE)).max(middle.abs()) / scale;
            sum = error.mul_add(error, sum);
        }
        sum * V::constant(1.0 / n.max(1) as f64)
    }

    /// Keeps the accepted lanes' polynomials, to predict the next step from.
    #[inline(always)]
    fn remember<V: Real<Pack = P>>(&mut self, step: &Step<P>, n: usize) {
        let accepted = V::load(&step.accepted.flags());
        accepted
            .if_positive(V::load(&step.size), V::load(&self.last_size))
            .store(&mut self.last_size);
        for (ahead, stages) in self.ahead[..n].iter_mut().zip(&self.newton.stages) {
            let stages = load(stages);
            for (coefficient, weights) in ahead.iter_mut().zip(&self.newton.weights.ahead) {
                accepted
                    .if_positive(weigh(weights, &stages), V::load(coefficient))
                    .store(coefficient);
            }
        }
    }

    #[inline(always)]
    fn advance<V: Real<Pack = P>>(&mut self, rhs: &mut RightHandSide<P>, step: &mut Step<P>) {
        let n = self.state.len();
        self.predict::<V>(step, n);
        let solved = self.solve::<V>(rhs, step, n);
        let flags = V::load(&solved.flags());
        for i in 0..n {
            // The last values of an iteration that diverged would be taken for a blow-up.
            let change =
                flags.if_positive(V::load(&self.newton.stages[i][S - 1]), V::constant(0.0));
            (V::load(&step.start[i]) + change).store(&mut step.end[i]);
        }
        rhs.rates(&step.end_time, &step.end, &mut step.end_rates);
        self.filter_defect::<V>(step, false, n);
        step.accepted = solved;
        let Some(tolerance) = self.control.as_ref().map(|control| control.controller.tolerance)
        else {
            return;
        };
        let error = self.estimate::<V>(rhs, step, tolerance, n);
        if let Some(control) = &mut self.control {
            let halving = V::constant(3.0_f64.powi(S as i32 + 1));
            self.linearised =
                control.judge(flags.if_positive(error, halving), step, n > FEW_VARIABLES);
        }
        self.remember::<V>(step, n);
    }

    /// The collocation polynomial, with the slope at the start put right, which gains an order.
    #[inline(always)]
    fn fill<V: Real<Pack = P>>(&self, step: &Step<P>, dense: &mut Dense<P>) {
        dense.resize(S + 1);
        let weights = &self.newton.weights;
        for (i, stages) in self.newton.stages.iter().enumerate() {
            let (stages, defect) = (load(stages), V::load(&self.defects[0][i][0]));
            let coefficients = dense.component_mut(i);
            coefficients[0] = step.start[i];
            for k in 0..=S {
                let collocation =
                    if k < S { weigh(&weights.powers[k], &stages) } else { V::constant(0.0) };
                defect
                    .mul_add(V::constant(weights.bubble[k]), collocation)
                    .store(&mut coefficients[k + 1]);
            }
        }
    }
}

impl<P: Pack, const S: usize> Integrator<P> for Radau<P, S> {
    fn attempt(&mut self, rhs: &mut RightHandSide<P>, step: &mut Step<P>) {
        dispatch!(P, |V| self.advance::<V>(rhs, step));
    }

    fn interpolate(&mut self, _: &mut RightHandSide<P>, step: &Step<P>, dense: &mut Dense<P>) {
        dispatch!(P, |V| self.fill::<V>(step, dense));
    }
}
