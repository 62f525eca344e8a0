//! The simplified Newton iteration for the stages of a step.

use super::control::NewtonTolerance;
use super::factors::Factors;
use super::tableau::{Tableau, Weights};
use crate::method::RightHandSide;
use crate::method::Step;
use crate::number::{LaneSet, Pack, Real};

/// Σⱼ `weights[j]` `values[j]`
#[inline(always)]
pub(super) fn weigh<V: Real, const S: usize>(weights: &[f64; S], values: &[V; S]) -> V {
    let mut sum = V::constant(weights[0]) * values[0];
    for j in 1..S {
        sum = V::constant(weights[j]).mul_add(values[j], sum);
    }
    sum
}

#[inline(always)]
pub(super) fn load<V: Real, const S: usize>(packs: &[V::Pack; S]) -> [V; S] {
    let mut values = [V::constant(0.0); S];
    for (value, pack) in values.iter_mut().zip(packs) {
        *value = V::load(pack);
    }
    values
}

pub(super) struct Newton<P, const S: usize> {
    pub tableau: Tableau<S>,
    pub weights: Weights<S>,
    /// For each variable, its change from the start of the step to each stage.
    pub stages: Vec<[P; S]>,
    /// For each variable, the largest of its latest corrections.
    pub corrections: Vec<P>,
    /// The size of step that each lane's factors are for.
    pub factored_size: P,
    /// The system of the real eigenvalue, which also filters the error estimates.
    pub real: Factors<P, 1>,
    complex: Vec<Factors<P, 2>>,
    /// By columns; empty until the first step, as it can be large.
    jacobian: Vec<P>,
    /// Room for the one before, while only some lanes take a new one.
    earlier_jacobian: Vec<P>,
    real_side: Vec<[P; 1]>,
    complex_sides: Vec<[P; 2]>,
    /// The inputs and outputs of a kernel, for each stage.
    states: Vec<P>,
    rates: Vec<P>,
}

impl<P: Pack, const S: usize> Newton<P, S> {
    pub fn new(tableau: Tableau<S>, dimension: usize) -> Self {
        let zero = P::default();
        Self {
            weights: tableau.weights(),
            tableau,
            stages: vec![[zero; S]; dimension],
            corrections: vec![zero; dimension],
            factored_size: zero,
            real: Factors::default(),
            complex: (0..S / 2).map(|_| Factors::default()).collect(),
            jacobian: Vec::new(),
            earlier_jacobian: Vec::new(),
            real_side: vec![[zero]; dimension],
            complex_sides: vec![[zero; 2]; S / 2 * dimension],
            states: vec![zero; S * dimension],
            rates: vec![zero; S * dimension],
        }
    }

    #[inline(always)]
    fn time_of<V: Real<Pack = P>>(&self, step: &Step<P>, stage: usize) -> P {
        let mut time = step.end_time;
        if stage < S - 1 {
            let node = V::constant(self.tableau.nodes[stage]);
            V::load(&step.size).mul_add(node, V::load(&step.time)).store(&mut time);
        }
        time
    }

    /// Takes the Jacobian at the middle stage in these lanes, and keeps it in the others.
    #[inline(always)]
    pub fn linearise<V: Real<Pack = P>>(
        &mut self,
        rhs: &mut RightHandSide<P>,
        step: &Step<P>,
        lanes: LaneSet,
        tolerance: NewtonTolerance,
        n: usize,
    ) {
        let (time, zero) = (self.time_of::<V>(step, S / 2), V::constant(0.0));
        let state = &mut self.states[..n];
        for (i, entry) in state.iter_mut().enumerate() {
            (V::load(&step.start[i]) + V::load(&self.stages[i][S / 2])).store(entry);
        }
        rhs.drive(&time, state);
        let keeps_any = lanes != LaneSet::all::<P>();
        if keeps_any {
            std::mem::swap(&mut self.jacobian, &mut self.earlier_jacobian);
            self.earlier_jacobian.resize(n * n, P::default());
        }
        self.jacobian.resize(n * n, P::default());
        rhs.jacobian(&time, state, &mut self.jacobian);
        let lanes = lanes.flags();
        for (k, entry) in self.jacobian.iter_mut().enumerate() {
            // An infinite slope, as of √x at 0, would stop the iteration from moving at all.
            // One whose square overflows would spoil the factors.
            let slope = (V::load(entry) * V::load(entry) * zero).if_zero(V::load(entry), zero);
            let earlier = if keeps_any { V::load(&self.earlier_jacobian[k]) } else { zero };
            V::load(&lanes).if_positive(slope, earlier).store(entry);
        }
        self.temper::<V>(rhs, step, &lanes, tolerance, n);
    }

    /// At the foot of a root the slope is so steep that every correction would look converged, and the
    /// state would never move. So where Jᵢᵢ says that a shift d of one `tolerance` would reverse a rate,
    /// and in truth it hardly changes it, column i is scaled to the secant (fᵢ(x + d) − fᵢ(x)) / dᵢ.
    #[inline(always)]
    fn temper<V: Real<Pack = P>>(
        &mut self,
        rhs: &mut RightHandSide<P>,
        step: &Step<P>,
        lanes: &P,
        tolerance: NewtonTolerance,
        n: usize,
    ) {
        let (time, zero, mut suspects) = (self.time_of::<V>(step, S / 2), V::constant(0.0), 0);
        let ((state, predicted), (rates, shifted)) =
            (self.states.split_at_mut(n), self.rates.split_at_mut(n));
        rhs.rates(&time, state, rates);
        for i in 0..n {
            let (x, change) = (V::load(&state[i]), V::load(&rates[i]) * V::load(&step.size));
            let allowed = tolerance.allowed(step, i, x, x);
            let fall = -V::load(&self.jacobian[i * n + i]) * V::load(&step.size) * allowed;
            let is_suspect = (fall - change.abs()).min(change.abs() - allowed).min(V::load(lanes));
            is_suspect.if_positive(change.sign().mul_add(allowed, x), x).store(&mut state[i]);
            is_suspect.if_positive(fall, zero).store(&mut predicted[i]);
            suspects |= is_suspect.positive_lanes();
        }
        if suspects == 0 {
            return;
        }
        rhs.rates(&time, state, &mut shifted[..n]);
        for i in 0..n {
            let (before, predicted) = (V::load(&rates[i]), V::load(&predicted[i]));
            let fall = (before - V::load(&shifted[i])).abs();
            let is_wrong = before.abs().mul_sub(V::constant(0.1), fall).min(predicted);
            let share = is_wrong
                .if_positive(fall * V::load(&step.size).abs() / predicted, V::constant(1.0));
            if is_wrong.positive_lanes() != 0 {
                for entry in &mut self.jacobian[i * n..][..n] {
                    (V::load(entry) * share).store(entry);
                }
            }
        }
    }

    /// Factors for the present size in these lanes. The others get the factors that they had.
    #[inline(always)]
    pub fn factor<V: Real<Pack = P>>(&mut self, step: &Step<P>, lanes: LaneSet, n: usize) {
        let size =
            V::load(&lanes.flags()).if_positive(V::load(&step.size), V::load(&self.factored_size));
        size.store(&mut self.factored_size);
        let (real, pairs) = self.tableau.eigenvalues.split_at(1);
        self.real.factor(n, [real[0]], size, &self.jacobian);
        for (factors, &pair) in self.complex.iter_mut().zip(pairs.as_chunks().0) {
            factors.factor(n, pair, size, &self.jacobian);
        }
    }

    /// Corrects the stages once, in these lanes.
    #[inline(always)]
    pub fn iterate<V: Real<Pack = P>>(
        &mut self,
        rhs: &mut RightHandSide<P>,
        step: &Step<P>,
        lanes: LaneSet,
        n: usize,
    ) {
        let (states, start) = (&mut self.states[..S * n], &step.start[..n]);
        for (i, stages) in self.stages[..n].iter().enumerate() {
            for (s, change) in stages.iter().enumerate() {
                (V::load(&start[i]) + V::load(change)).store(&mut states[s * n + i]);
            }
        }
        for s in 0..S {
            let time = self.time_of::<V>(step, s);
            rhs.rates(&time, &self.states[s * n..][..n], &mut self.rates[s * n..][..n]);
        }
        self.split_residuals(V::load(&step.size), n);
        self.real.solve::<V>(&mut self.real_side[..n]);
        for (pair, factors) in self.complex[..S / 2].iter().enumerate() {
            factors.solve::<V>(&mut self.complex_sides[pair * n..][..n]);
        }
        self.correct::<V>(&lanes.flags(), n);
    }

    /// The root mean square of the latest corrections, in units of `tolerance`.
    #[inline(always)]
    pub fn corrected<V: Real<Pack = P>>(
        &self,
        step: &Step<P>,
        tolerance: NewtonTolerance,
        n: usize,
    ) -> V {
        let mut sum = V::constant(0.0);
        for i in 0..n {
            let start = V::load(&step.start[i]);
            let scale = tolerance.allowed(step, i, start, start + V::load(&self.stages[i][S - 1]));
            let correction = V::load(&self.corrections[i]) / scale;
            sum = correction.mul_add(correction, sum);
        }
        (sum * V::constant(1.0 / n.max(1) as f64)).sqrt()
    }

    /// The residuals h A f − z use A itself, so that rounding in T slows the iteration a little and
    /// does not move its limit.
    #[inline(always)]
    fn split_residuals<V: Real<Pack = P>>(&mut self, size: V, n: usize) {
        let (all_rates, sides) = (&self.rates[..S * n], &mut self.complex_sides[..S / 2 * n]);
        for (i, stages) in self.stages[..n].iter().enumerate() {
            let (mut rates, mut residuals) = ([size; S], [size; S]);
            for s in 0..S {
                rates[s] = V::load(&all_rates[s * n + i]);
            }
            for s in 0..S {
                residuals[s] =
                    weigh(&self.tableau.matrix[s], &rates).mul_sub(size, V::load(&stages[s]));
            }
            weigh(&self.weights.split[0], &residuals).store(&mut self.real_side[i][0]);
            for s in 0..S - 1 {
                weigh(&self.weights.split[s + 1], &residuals)
                    .store(&mut sides[s / 2 * n + i][s % 2]);
            }
        }
    }

    #[inline(always)]
    fn correct<V: Real<Pack = P>>(&mut self, lanes: &P, n: usize) {
        let sides = &self.complex_sides[..S / 2 * n];
        for (i, stages) in self.stages[..n].iter_mut().enumerate() {
            let mut solved = [V::load(&self.real_side[i][0]); S];
            for s in 0..S - 1 {
                solved[s + 1] = V::load(&sides[s / 2 * n + i][s % 2]);
            }
            let mut largest = V::constant(0.0);
            for (stage, weights) in stages.iter_mut().zip(&self.tableau.eigenvectors) {
                let (old, correction) = (V::load(stage), weigh(weights, &solved));
                V::load(lanes).if_positive(old + correction, old).store(stage);
                largest = correction.abs().max(largest);
            }
            largest.store(&mut self.corrections[i]);
        }
    }
}
