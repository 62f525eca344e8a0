//! The absolute tolerance of each variable.
//!
//! Unless the caller sets it, it is a share of the variable's *size*: the largest magnitude that it
//! has had. That is free of units, and leaves two kinds of variable with no tolerance that a step could
//! meet. Both show as one rejection after another, and are looked for then.
//!
//! - A variable that holds little but rounding. Its rate is uncertain by some ν, so its tolerance is
//!   raised to 100 h ν.
//! - A variable that has never moved, and begins as tᵏ with k beyond the method's order. Its relative
//!   error is the same for every h, so for one short step it may err by 10⁻³ of its leading term.

use std::ops::Range;

use super::Engine;
use crate::Method;
use crate::method::Step;
use crate::model::tape::{self, Tape};
use crate::model::{Definition, Kernel, Point, Role};
use crate::number::{LaneSet, Pack, Real};

/// A member of a family has at least this share of the family's size, so that the far end of a chain
/// is not followed through numbers that are as good as zero.
const FAMILY_SHARE: f64 = 1e-12;
/// The least k for which a variable that begins as tᵏ is excused.
const HIGH_POWER: usize = 4;

pub(super) struct Tolerances<P> {
    /// The absolute tolerance is `fixed` plus `share` times the size.
    fixed: f64,
    share: f64,
    families: Vec<Range<usize>>,
    sizes: Vec<P>,
    /// What is added for rounding in the rates, and what is added for the next step alone.
    lasting: Vec<P>,
    passing: Vec<P>,
    /// Whether the tolerances can change from step to step.
    varies: bool,
    /// The lanes whose latest attempt was rejected, and those whose latest two were.
    rejected: [LaneSet; 2],
    /// How often each lane has had two rejections in a row.
    setbacks: Vec<u32>,
    /// The right-hand side [with rounding](tape::with_rounding), once that has been needed.
    noisy: Option<Tape>,
}

impl<P: Pack> Tolerances<P> {
    pub fn new(definition: &Definition, method: Method) -> Self {
        let (layout, [fixed, share]) = (&definition.layout, method.absolute_tolerance());
        let own = &definition.series[..layout.dimension - layout.carried];
        let families = own.chunk_by(|a, b| a.family() == b.family()).filter(|all| all.len() > 1);
        let zeros = vec![P::default(); layout.dimension];
        Self {
            fixed: fixed.max(1e-280),
            share,
            families: families.map(|all| all[0].index()..all[0].index() + all.len()).collect(),
            sizes: zeros.clone(),
            lasting: zeros.clone(),
            passing: zeros,
            varies: method.follows_sizes() || !definition.constraints.is_empty(),
            rejected: Default::default(),
            setbacks: vec![0; P::WIDTH],
            noisy: None,
        }
    }

    /// Forgets the run before.
    pub fn reset(&mut self, lane: usize, step: &mut Step<P>) {
        for list in [&mut self.sizes, &mut self.lasting, &mut self.passing] {
            list.iter_mut().for_each(|pack| pack.lanes_mut()[lane] = 0.0);
        }
        step.absolute.iter_mut().for_each(|pack| pack.lanes_mut()[lane] = self.fixed);
        self.rejected.iter_mut().for_each(|lanes| lanes.remove(lane));
        self.setbacks[lane] = 0;
    }

    /// Lets variable `i` err by this much more, until a step is accepted.
    pub fn excuse(&mut self, lane: usize, i: usize, error: f64) {
        self.passing[i].lanes_mut()[lane] = error;
    }

    /// Fills in the tolerances for the next attempt.
    #[inline(always)]
    pub fn apply<V: Real<Pack = P>>(&mut self, step: &mut Step<P>) {
        if !self.varies {
            return;
        }
        for i in 0..self.sizes.len() {
            let size = V::load(&step.start[i]).abs().at_least(V::load(&self.sizes[i]));
            let noise = V::load(&self.lasting[i]) + V::load(&self.passing[i]);
            size.store(&mut self.sizes[i]);
            noise.store(&mut step.noise[i]);
            size.mul_add(V::constant(self.share), noise + V::constant(self.fixed))
                .store(&mut step.absolute[i]);
        }
        for family in &self.families {
            let mut size = V::constant(0.0);
            for member in &self.sizes[family.clone()] {
                size = V::load(member).at_least(size);
            }
            let least = size * V::constant(FAMILY_SHARE * self.share);
            for absolute in &mut step.absolute[family.clone()] {
                V::load(absolute).at_least(least).store(absolute);
            }
        }
    }

    /// Ends what was excused, where `accepted` is 1.
    #[inline(always)]
    pub fn move_on<V: Real<Pack = P>>(&mut self, accepted: V) {
        for error in self.passing.iter_mut().filter(|_| self.varies) {
            accepted.if_positive(V::constant(0.0), V::load(error)).store(error);
        }
    }
}

impl<P: Pack> Engine<P> {
    /// The largest magnitude that a variable has had, in a run whose tolerances follow the sizes.
    pub fn size(&self, lane: usize, i: usize) -> f64 {
        let now = self.step.start[i].lanes()[lane].abs();
        if self.method().follows_sizes() {
            self.tolerances.sizes[i].lanes()[lane].max(now)
        } else {
            0.0
        }
    }

    /// Sets the sizes of the end of a lane's state vector, where a variational system knows better.
    pub fn set_carried_sizes(&mut self, lane: usize, sizes: &[f64]) {
        let first = self.tolerances.sizes.len() - sizes.len();
        crate::number::set_lane(&mut self.tolerances.sizes[first..], lane, sizes);
    }

    /// The error that a step may make in a variable, from where its lane stands.
    pub(super) fn allowed(&self, lane: usize, i: usize) -> f64 {
        let now = self.step.start[i].lanes()[lane].abs();
        self.step.absolute[i].lanes()[lane] + self.method().tolerance.relative * now
    }

    /// After an attempt: looks for the cause in the lanes that have been rejected again.
    #[inline]
    pub(super) fn review_rejections(&mut self) {
        let once = self.step.live.without(self.step.accepted);
        let [twice, thrice] = self.tolerances.rejected.map(|before| before.and(once));
        self.tolerances.rejected = [once, twice];
        if !twice.is_empty() && self.method().follows_sizes() {
            twice.for_each(|lane| self.review_tolerances(lane, thrice.has(lane)));
        }
    }

    #[cold]
    fn review_tolerances(&mut self, lane: usize, is_stuck: bool) {
        // Most setbacks have other causes, so after the first few only some are looked into.
        self.tolerances.setbacks[lane] += 1;
        let count = self.tolerances.setbacks[lane];
        if !(is_stuck || count.is_power_of_two() || count.is_multiple_of(8)) {
            return;
        }
        self.load(lane);
        let h = self.step.proposal.lanes()[lane] * self.clock.direction;
        let sizes: Vec<f64> = (0..self.rates.len()).map(|i| self.size(lane, i)).collect();
        let tape = self.point.definition.kernel(Role::Derivative).and_then(Kernel::underlying);
        let noisy = tape
            .map(|tape| &*self.tolerances.noisy.get_or_insert_with(|| tape::with_rounding(tape)));
        for (i, error) in
            rounding(&self.point, &self.rates, &sizes, h, noisy).into_iter().enumerate()
        {
            let matters = error > 0.01 * self.tolerances.share * sizes[i] && error.is_finite();
            self.tolerances.lasting[i].lanes_mut()[lane] =
                if matters { 100.0 * error } else { 0.0 };
        }
        if is_stuck && sizes.contains(&0.0) {
            for (i, (power, term)) in leading_terms(&self.point, h).into_iter().enumerate() {
                if sizes[i] == 0.0 && power >= HIGH_POWER && term.is_finite() {
                    self.tolerances.excuse(lane, i, 1e-3 * term.abs());
                }
            }
        }
    }
}

/// The error h ν that rounding causes in each variable over a step of `h`, where ν is how much its rate
/// changes when the time, the state and the terms of its sums change in their last digits.
fn rounding(start: &Point, rates: &[f64], sizes: &[f64], h: f64, noisy: Option<&Tape>) -> Vec<f64> {
    // A little way in, since at the start the terms that carry the rounding may all be zero.
    let times =
        sizes.iter().zip(rates).filter(|(size, _)| **size > 0.0).map(|(size, f)| size / f.abs());
    let ahead = 0.5 * times.fold(h.abs(), f64::min).copysign(h);
    let mut centre = Point { time: start.time + ahead, ..start.clone() };
    centre.state.iter_mut().zip(rates).for_each(|(x, rate)| *x += ahead * rate);
    let (there, mut moved) = (centre.compute(Role::Derivative, &[]), centre.clone());
    let mut change = |shift: &dyn Fn(usize, f64) -> f64, error: f64| {
        moved.time = centre.time + shift(rates.len(), centre.time);
        (0..rates.len()).for_each(|i| moved.state[i] = centre.state[i] + shift(i, centre.state[i]));
        let mut rates = moved.compute(Role::Derivative, &[]);
        if let Some(noisy) = noisy.filter(|_| error != 0.0) {
            tape::run_scalar(noisy, &moved.inputs(&[1.0 + error, 1.0 - 2.0 * error]), &mut rates);
        }
        rates.iter().zip(&there).map(|(a, b)| a - b).collect::<Vec<_>>()
    };
    let mut errors = vec![0.0_f64; rates.len()];
    for pattern in [1.0, 2.0] {
        let digits = |i: usize, x: f64| {
            x * f64::EPSILON * 2_f64.copysign((pattern * (i + 1) as f64).sin()) * pattern
        };
        // The lesser of two opposite changes, since one of them may cross a jump in the equations.
        let [up, down] = [1.0, -1.0]
            .map(|sign| change(&|i, x| sign * digits(i, x), sign * pattern * f64::EPSILON));
        for (i, error) in errors.iter_mut().enumerate() {
            let least = h * if up[i].abs() < down[i].abs() { up[i] } else { down[i] };
            *error = if least.abs() > error.abs() { least } else { *error };
        }
    }
    // A stiff variable forgets an error within a time 1 / λ, so its own is less by h λ.
    let response = change(&|i, _| errors.get(i).copied().unwrap_or(0.0), 0.0);
    let damped =
        |(error, response): (&f64, &f64)| error.abs() / (h * response / error).abs().max(1.0);
    errors.iter().zip(&response).map(damped).collect()
}

/// For each variable, the k and the size of the first term of its change over a step of `h`, by
/// Picard's iteration.
fn leading_terms(start: &Point, h: f64) -> Vec<(usize, f64)> {
    let mut point = Point { time: start.time + h, ..start.clone() };
    let mut terms = vec![(0, 0.0); start.state.len()];
    for power in 1..=64 {
        let rates = point.compute(Role::Derivative, &[]);
        for (i, term) in
            terms.iter_mut().enumerate().filter(|(i, term)| term.0 == 0 && rates[*i] != 0.0)
        {
            *term = (power, h * rates[i]);
            point.state[i] += term.1;
        }
        if terms.iter().all(|term| term.0 < power) {
            break;
        }
    }
    terms
}
