//! Keeps an adaptive method from stepping over a smooth pulse.
//!
//! Step control sees the right-hand side only at its stages, so after a quiet spell a long step can miss
//! a pulse altogether. The [`Feature`]s of the equations are therefore bounded over each step by interval
//! arithmetic, as gaps are. A step is taken back if within it
//!
//! - an exponent changes by more than 12, counting only what lies between −40 and 40, or
//! - a peak rises to more than 100 times its size at both ends.

use leastaction_runtime::instruction::Bank;

use super::Engine;
use crate::Scheme;
use crate::method::{Interpolant, RightHandSide, Step};
use crate::model::features::{self, Feature};
use crate::model::tape::{Tape, interpret};
use crate::model::{Definition, Inputs, Point, Role};
use crate::number::{InMemory, Interval, LaneSet, Number, Pack, Real, dispatch};

/// Beyond this, an exponential is below the rounding of what it is added to, or the reverse.
const SATURATED: f64 = 40.0;
const MOST_CHANGE: f64 = 12.0;
const MOST_RISE: f64 = 100.0;
/// After this many pieces, the rest of a step is only sampled.
const MOST_PIECES: usize = 400;

/// Room to bound the features in.
struct Banks<E> {
    state: Vec<Interval<E>>,
    held: Vec<Interval<E>>,
    driven: Vec<Interval<E>>,
    registers: Vec<Interval<E>>,
    bounds: Vec<Interval<E>>,
}

impl<E: Copy + Default> Banks<E> {
    fn new(definition: &Definition, tape: &Tape) -> Self {
        let layout = &definition.layout;
        let [state, held, driven, registers, bounds] =
            [layout.dimension, layout.held(), layout.driven(), tape.registers, tape.outputs]
                .map(|length| vec![Interval::default(); length]);
        Self { state, held, driven, registers, bounds }
    }

    #[inline(always)]
    fn hold(&mut self, reads: &[usize], held: &[E], driven: &[E]) {
        let exactly = |value: E| Interval { low: value, high: value };
        reads.iter().for_each(|&i| self.held[i] = exactly(held[i]));
        self.driven.iter_mut().zip(driven).for_each(|(bounds, &value)| *bounds = exactly(value));
    }

    #[inline(always)]
    fn bound<N: InMemory<Stored = E>>(&mut self, tape: &Tape, from: N, to: N) {
        let (Self { state, held, driven, registers, bounds }, mut time) =
            (self, Interval::default());
        Interval::between(from, to).put(&mut time);
        let inputs = Inputs { time: &time, state, held, driven, argument: &[] };
        tape.run::<Interval<N>>(&inputs, registers, bounds);
    }
}

/// How much of what a feature is allowed these bounds take up. `ends` is its larger magnitude at the two
/// ends of the step. NaN counts as nothing.
#[inline(always)]
fn usage<N: Number>(feature: Feature, bounds: Interval<N>, ends: N) -> N {
    match feature {
        Feature::Exponent => {
            let width =
                bounds.high.min(N::constant(SATURATED)) - bounds.low.max(N::constant(-SATURATED));
            width * N::constant(1.0 / MOST_CHANGE)
        }
        Feature::Peak => {
            bounds.high.max(-bounds.low) / (ends.max(N::constant(1e-200)) * N::constant(MOST_RISE))
        }
    }
}

pub(super) struct PulseGuard<P> {
    features: Vec<Feature>,
    tape: Tape,
    /// What the tape reads of the state and of the held bank.
    reads: [Vec<usize>; 2],
    /// The features at the two ends of the step, where some are peaks.
    ends: [Vec<P>; 2],
    registers: Vec<P>,
    on_lanes: Banks<P>,
    alone: Banks<f64>,
    interpolant: Interpolant,
}

impl<P: Pack> PulseGuard<P> {
    pub fn new(definition: &Definition) -> Option<Self> {
        let (features, tape) = features::find(definition.kernel(Role::Derivative)?.underlying()?);
        (!features.is_empty()).then(|| Self {
            reads: [Bank::State, Bank::Held].map(|bank| tape.loads(bank)),
            ends: [0; 2].map(|_| vec![P::default(); features.len()]),
            registers: vec![P::default(); tape.registers],
            on_lanes: Banks::new(definition, &tape),
            alone: Banks::new(definition, &tape),
            interpolant: Interpolant::new(definition.layout.dimension),
            features,
            tape: tape.clone(),
        })
    }

    /// The accepted lanes that need a closer look. The state is bounded by the control points of its
    /// cubic Hermite polynomial, which cost no evaluation.
    #[inline(always)]
    fn doubtful<V: Real<Pack = P>>(&mut self, rhs: &RightHandSide<P>, step: &Step<P>) -> LaneSet {
        let third = V::load(&step.size) * V::constant(1.0 / 3.0);
        for &i in &self.reads[0] {
            let (start, end) = (V::load(&step.start[i]), V::load(&step.end[i]));
            let (first, second) = (
                third.mul_add(V::load(&step.rates[i]), start),
                third.neg_mul_add(V::load(&step.end_rates[i]), end),
            );
            let low = start.at_most(end).at_most(first.at_most(second));
            Interval::new(low, start.at_least(end).at_least(first.at_least(second)))
                .put(&mut self.on_lanes.state[i]);
        }
        self.on_lanes.hold(&self.reads[1], &rhs.held, &rhs.driven);
        self.on_lanes.bound(&self.tape, V::load(&step.time), V::load(&step.end_time));
        if self.features.contains(&Feature::Peak) {
            let places = [(&step.time, &step.start), (&step.end_time, &step.end)];
            for ((time, state), values) in places.into_iter().zip(&mut self.ends) {
                interpret(&self.tape, &rhs.inputs(time, state, &[]), &mut self.registers, values);
            }
        }
        let mut lanes = 0;
        for (k, &feature) in self.features.iter().enumerate() {
            let ends = V::load(&self.ends[0][k]).abs().max(V::load(&self.ends[1][k]).abs());
            let usage = usage(feature, Interval::<V>::fetch(&self.on_lanes.bounds[k]), ends);
            lanes |= (usage - V::constant(1.0)).positive_lanes();
        }
        step.accepted.and(LaneSet(lanes))
    }

    /// The share of the interpolated step that may be taken, unless all of it may. It goes through the
    /// step in pieces, each halved until its bounds hide little.
    fn resolved_share(&mut self, lane: usize, point: &Point) -> Option<f64> {
        self.alone.hold(&self.reads[1], &point.held, &point.driven);
        let (Self { features, tape, reads, ends, alone, interpolant, .. }, mut room) =
            (self, Vec::new());
        let mut bound = |from: f64, to: f64| {
            reads[0]
                .iter()
                .for_each(|&i| alone.state[i] = interpolant.range(i, from, to, &mut room).value);
            let [from, to] = [from, to].map(|theta| interpolant.time + theta * interpolant.size);
            alone.bound(tape, from, to);
            alone.bounds.clone()
        };
        let hull = |a: &[Interval], b: Vec<Interval>| {
            Vec::from_iter(
                a.iter().zip(b).map(|(a, b)| Interval::new(a.low.min(b.low), a.high.max(b.high))),
            )
        };
        let exceeds = |bounds: &[Interval], limit: f64| {
            let size =
                |k: usize| ends[0][k].lanes()[lane].abs().max(ends[1][k].lanes()[lane].abs());
            (0..features.len()).any(|k| usage(features[k], bounds[k], size(k)) > limit)
        };
        let (mut seen, mut from, mut waiting, mut pieces) = (bound(0.0, 0.0), 0.0, vec![1.0], 0);
        while let Some(&to) = waiting.last() {
            pieces += 1;
            if to - from > 1e-15
                && pieces < MOST_PIECES
                && exceeds(&hull(&seen, bound(from, to)), 1.5)
            {
                waiting.push((from + to) / 2.0);
                continue;
            }
            seen = hull(&seen, bound(to, to));
            if exceeds(&seen, 1.0) {
                if to - from > 1e-15 {
                    return Some(if from > 0.0 { from } else { to / 2.0 });
                }
                // A jump is left to step control.
                seen = bound(to, to);
            }
            from = to;
            waiting.pop();
        }
        None
    }
}

impl<P: Pack> Engine<P> {
    /// Takes back the accepted steps that may have missed a pulse.
    #[inline]
    pub(super) fn refuse_blind_steps(&mut self) {
        let Some(guard) = self.pulses.as_deref_mut() else { return };
        let (rhs, step) = (&self.rhs, &self.step);
        for lane in dispatch!(P, |V| guard.doubtful::<V>(rhs, step)) {
            self.interpolate();
            self.load(lane);
            let Some(guard) = self.pulses.as_deref_mut() else { return };
            guard.interpolant.extract(&self.step, &self.dense, lane);
            let mut share = guard.resolved_share(lane, &self.point);
            // A stage that only the dense output has may have hit the pulse, and bent the path round it.
            // The rates of a stiff variable are too rough for a cubic, and `radau` has no such stage.
            if share.is_none() && self.settings.method.scheme() != Scheme::Radau {
                guard.interpolant.make_cubic(&self.step, lane);
                share = guard.resolved_share(lane, &self.point);
            }
            let shorter = share.map(|share| share * guard.interpolant.size.abs());
            if let Some(h) = shorter.filter(|&h| h > 64.0 * self.clock.resolution(self.point.time))
            {
                self.retry(lane, h);
            }
        }
    }
}
