//! The absolute tolerance of each variable.
//!
//! Unless the caller sets it, it is a share of the variable's *size*: the largest magnitude that it
//! has had. That is free of units, and leaves two kinds of variable with no tolerance that a step could
//! meet. Both show as one rejection after another, and are looked for then.
//!
//! - A variable that holds little but rounding. Its rate is uncertain by some ν, so its tolerance is
//!   raised to 100 h ν, and ν is measured again every few steps.
//! - A variable that has never moved, and begins as tᵏ with k beyond the method's order. Its relative
//!   error is the same for every h, so for one short step it may err by 10⁻³ of its leading term.

use std::ops::Range;

use super::{Engine, rounding};
use crate::Method;
use crate::method::Step;
use crate::model::tape::{self, Tape};
use crate::model::{Definition, Kernel, Point, Role};
use crate::number::{LaneSet, Pack, Real, set_lane};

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
    /// The lanes that have something added for rounding. For each, in how many steps that is measured
    /// again, and the interval.
    rounding: LaneSet,
    countdowns: Vec<[u32; 2]>,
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
            rounding: LaneSet::NONE,
            countdowns: vec![[0; 2]; P::WIDTH],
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
        self.rounding.remove(lane);
    }

    /// Lets variable `i` err by this much more, until a step is accepted.
    pub fn excuse(&mut self, lane: usize, i: usize, error: f64) {
        let excused = &mut self.passing[i].lanes_mut()[lane];
        *excused = excused.max(error);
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
        set_lane(&mut self.tolerances.sizes[first..], lane, sizes);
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
            twice.for_each(|lane| self.review_setback(lane, thrice.has(lane)));
        }
        for lane in self.tolerances.rounding.and(self.step.accepted) {
            self.tolerances.countdowns[lane][0] -= 1;
            if self.tolerances.countdowns[lane][0] == 0 {
                self.measure_rounding(lane, self.step.size.lanes()[lane], 1.0 / 16.0);
            }
        }
    }

    #[cold]
    fn review_setback(&mut self, lane: usize, is_stuck: bool) {
        // Most setbacks have other causes, so after the first few only some are looked into.
        self.tolerances.setbacks[lane] += 1;
        let count = self.tolerances.setbacks[lane];
        if !(is_stuck || count.is_power_of_two() || count.is_multiple_of(8)) {
            return;
        }
        let h = self.step.proposal.lanes()[lane] * self.clock.direction;
        let sizes = self.measure_rounding(lane, h, 0.0);
        if is_stuck && sizes.contains(&0.0) {
            for (i, (power, term)) in leading_terms(&self.point, h).into_iter().enumerate() {
                if sizes[i] == 0.0 && power >= HIGH_POWER && term.is_finite() {
                    self.tolerances.passing[i].lanes_mut()[lane] = 1e-3 * term.abs();
                }
            }
        }
    }

    /// Sets what is added for rounding in steps of `h`, to no less than `memory` times what it was.
    /// Gives the sizes.
    fn measure_rounding(&mut self, lane: usize, h: f64, memory: f64) -> Vec<f64> {
        self.load(lane);
        let sizes: Vec<f64> = (0..self.rates.len()).map(|i| self.size(lane, i)).collect();
        let Tolerances { share, lasting, noisy, rounding: lanes, countdowns, .. } =
            &mut self.tolerances;
        let tape = self.point.definition.kernel(Role::Derivative).and_then(Kernel::underlying);
        let noisy = tape.map(|tape| &*noisy.get_or_insert_with(|| tape::with_rounding(tape)));
        let mut is_steady = memory > 0.0;
        lanes.remove(lane);
        for (i, error) in rounding::errors(&self.point, &self.rates, &sizes, *share, h, noisy)
            .into_iter()
            .enumerate()
        {
            let added = &mut lasting[i].lanes_mut()[lane];
            let wanted = (100.0 * error).max(memory * *added);
            is_steady &= wanted >= 0.1 * *added;
            *added = if wanted > *share * sizes[i] && wanted.is_finite() { wanted } else { 0.0 };
            if *added > 0.0 {
                lanes.insert(lane);
            }
        }
        countdowns[lane] = [if is_steady { (2 * countdowns[lane][1]).min(64) } else { 2 }; 2];
        sizes
    }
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
