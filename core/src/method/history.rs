//! The method of steps for delays: the past of one lane, and the discontinuities that it passes on.
//!
//! A jump in the kth derivative at t reappears in the (k + 1)th at t + τ for each lag τ, and steps
//! end at those *breakpoints* (Bellen and Zennaro, *Numerical Methods for Delay Differential
//! Equations*, §2.1).
//!
//! A delay is *neutral* if its expression reads its own value, as `delay(der(x), τ)` may, or a contact's
//! force. It cannot be computed again from the past state, so it is stored as a polynomial for each step.
//! Its jumps do not grow smoother.

use std::collections::VecDeque;
use std::sync::Arc;

use leastaction_symbolic::instruction::{Bank, Opcode};

use super::Interpolant;
use super::past_step::{PastStep, nodes};
use crate::clock::{Clock, INSTANT};
use crate::error::{Error, Short};
use crate::model::signature::Before;
use crate::model::tape::with_scratch;
use crate::model::{Definition, Inputs, Point, Role};

/// With many lags their sums multiply. Past this many, only those of the lowest orders are kept.
const MOST_BREAKPOINTS: usize = 4096;

/// The latest try at a step that is longer than a lag.
#[derive(Clone, Debug)]
struct Trial {
    segment: PastStep,
    end: Vec<f64>,
    tries: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    origin: f64,
    lags: Vec<f64>,
    /// For each delay, the delays within its own expression.
    nested: Vec<Vec<usize>>,
    neutral: Vec<bool>,
    /// Each delayed expression at the start.
    initial: Vec<f64>,
    segments: VecDeque<PastStep>,
    /// The places of the held bank that the delayed expressions read, and the latest bank that a step kept.
    held_reads: Vec<usize>,
    held: Option<Arc<[f64]>>,
    /// The length of the step that is being tried, less rounding; zero between steps.
    open: f64,
    trial: Option<Trial>,
    /// The times ahead at which a delayed value has a jump in its derivative of this order.
    breakpoints: VecDeque<(f64, usize)>,
    /// The highest order that the method would notice.
    order: usize,
}

impl History {
    pub fn new(definition: &Definition, order: usize) -> Self {
        let (nested, mut neutral) = (nested_delays(definition), Vec::new());
        for (delay, inner) in nested.iter().enumerate() {
            neutral.push(inner.iter().any(|&inner| inner >= delay || neutral[inner]));
        }
        Self {
            order: order + nested.iter().filter(|inner| !inner.is_empty()).count(),
            nested,
            neutral,
            held_reads: definition.held_read_by(&[Role::Delayed]),
            ..Self::default()
        }
    }

    /// Forgets everything, for a run from `point`.
    pub fn begin(&mut self, point: &Point, clock: Clock) -> Result<(), Error> {
        if let Some(delay) = point.definition.delays.first().filter(|_| clock.direction < 0.0) {
            return Err(Error::unsupported(
                "a run backward in time",
                format!("`{delay}` needs a past that is not known yet"),
            ));
        }
        self.segments.clear();
        self.breakpoints.clear();
        (self.origin, self.initial) = (point.time, point.compute(Role::Delayed, &[]));
        self.take_lags(point)
    }

    /// Takes the lags from the parameters at `point`, where the state may have jumped.
    pub fn take_lags(&mut self, point: &Point) -> Result<(), Error> {
        let lags = point.compute(Role::Lags, &[]);
        let known_from = self.segments.front().map_or(self.origin, |segment| segment.time);
        for ((&lag, delay), &is_neutral) in
            lags.iter().zip(point.definition.delays.iter()).zip(&self.neutral)
        {
            if !(lag.is_finite()
                && (lag == 0.0
                    || lag > 0.0 && !is_neutral
                    || lag > 1e3 * INSTANT * point.time.abs()))
            {
                return Err(Error::invalid(
                    &**delay,
                    format!(
                        "the lag must be finite and not negative, and for a delay that reads itself long enough for the clock, not {}",
                        Short(lag)
                    ),
                ));
            }
            if known_from > self.origin && point.time - lag < known_from {
                return Err(Error::invalid(
                    &**delay,
                    "the longer lag reaches back beyond the history that was kept; start the run again",
                ));
            }
        }
        (self.lags, self.open, self.trial) = (lags, 0.0, None);
        self.mark(point.time, 0);
        Ok(())
    }

    /// The shortest lag, and the shortest of a neutral delay.
    pub fn shortest_lags(&self) -> [f64; 2] {
        let lags = self.lags.iter().zip(&self.neutral).filter(|(lag, _)| **lag > 0.0);
        lags.fold([f64::INFINITY; 2], |[any, neutral], (&lag, &is_neutral)| {
            [any.min(lag), if is_neutral { neutral.min(lag) } else { neutral }]
        })
    }

    /// Says that a step of `size` from `time` is to be tried.
    pub fn begin_step(&mut self, time: f64, size: f64) {
        self.open = size - 4.0 * INSTANT * (time.abs() + size);
    }

    /// Whether that step is longer than a lag.
    pub fn overlaps(&self) -> bool {
        self.open > self.shortest_lags()[0]
    }

    /// Whether a delay follows the present value of its expression, in that step.
    pub fn is_prompt(&self, delay: usize) -> bool {
        self.lags.get(delay).is_some_and(|&lag| lag == 0.0 || lag < self.open)
    }

    /// The held bank for a step to keep.
    fn keep(&mut self, held: &[f64]) -> Arc<[f64]> {
        let is_same = |kept: &Arc<[f64]>| {
            self.held_reads.iter().all(|&i| kept[i].to_bits() == held[i].to_bits())
        };
        let kept = self.held.take().filter(is_same).unwrap_or_else(|| held.into());
        self.held.insert(kept).clone()
    }

    /// Keeps a try at such a step for the next. Unless it ends within a tenth of `allowed` of the try
    /// before, gives the number of tries so far.
    pub fn try_step(
        &mut self,
        step: &Interpolant,
        held: &[f64],
        allowed: &[f64],
    ) -> Result<(), u32> {
        let before = self.trial.take().filter(|trial| trial.segment.end_time == step.end_time);
        let tries = before.as_ref().map_or(0, |trial| trial.tries) + 1;
        let segment = PastStep::new(step, step.end_time, self.keep(held));
        self.trial = Some(Trial { segment, end: step.end.clone(), tries });
        let agrees = |trial: Trial| {
            (0..allowed.len()).all(|i| (trial.end[i] - step.end[i]).abs() <= 0.1 * allowed[i])
        };
        if before.is_some_and(agrees) { Ok(()) } else { Err(tries) }
    }

    /// Adds a step that has been taken as far as `end_time`, and drops what no delay can reach. `point`
    /// holds what the lane holds, and is left somewhere in the step.
    pub fn push(&mut self, interpolant: &Interpolant, end_time: f64, point: &mut Point) {
        let mut segment = PastStep::new(interpolant, end_time, self.keep(&point.held));
        for (node, _) in nodes().take_while(|_| self.neutral.contains(&true)) {
            interpolant.place(node * (end_time - segment.time) / segment.size, point);
            super::drive_point(point, self, segment.time);
            segment.samples.push(point.compute(Role::Delayed, &[]));
        }
        (self.open, self.trial) = (0.0, None);
        let reach: f64 = if self.nested.iter().all(Vec::is_empty) {
            self.lags.iter().fold(0.0, |a, &b| b.max(a))
        } else {
            self.lags.iter().sum()
        };
        while self.segments.get(1).is_some_and(|second| second.end_time < interpolant.time - reach)
        {
            self.segments.pop_front();
        }
        if end_time > interpolant.time {
            self.segments.push_back(segment);
        }
    }

    /// Forgets what lies after `time`.
    pub fn cut_at(&mut self, time: f64) {
        self.segments.retain(|segment| segment.time < time);
        if let Some(last) = self.segments.back_mut() {
            last.cut_at(time);
        }
    }

    /// Notes that the derivative of this order of the state may jump at `time`.
    pub fn mark(&mut self, time: f64, order: usize) {
        for (&lag, &is_neutral) in self.lags.iter().zip(&self.neutral) {
            let is_crowded =
                self.breakpoints.len() > MOST_BREAKPOINTS && order > usize::from(!is_neutral);
            let order = order.saturating_sub(usize::from(is_neutral));
            let (at, resolution) = (time + lag, INSTANT * (time.abs() + lag));
            if order >= self.order || is_crowded || lag <= 16.0 * resolution {
                continue;
            }
            let place = self.breakpoints.partition_point(|&(other, _)| other < at - resolution);
            match self.breakpoints.get_mut(place) {
                Some((other, known)) if *other <= at + resolution => *known = order.min(*known),
                _ => self.breakpoints.insert(place, (at, order)),
            }
        }
    }

    /// Passes the breakpoints at `now`, each of which leaves smoother ones a lag later.
    pub fn pass(&mut self, now: f64, clock: Clock) {
        while let Some((time, order)) =
            self.breakpoints.pop_front_if(|(time, _)| clock.has_reached(now, *time))
        {
            self.mark(time, order + 1);
        }
    }

    /// The next breakpoint, or `until` if that is sooner or the same instant.
    pub fn next_before(&self, until: f64, clock: Clock) -> f64 {
        self.breakpoints
            .front()
            .map(|&(time, _)| time)
            .filter(|&time| !clock.has_reached(time, until))
            .unwrap_or(until)
    }

    /// Fills in the delayed values of a point in the step that begins at `step_start`. A jump at either
    /// end of the step is seen from inside it.
    pub fn recall(&self, point: &mut Point, step_start: f64) {
        for (delay, &lag) in self.lags.iter().enumerate() {
            let resolution = 4.0 * INSTANT * (point.time.abs().max(self.origin.abs()) + lag);
            let nudge =
                if point.time - step_start <= resolution { resolution } else { -resolution };
            point.driven[delay] = if lag == 0.0 {
                point.compute(Role::Delayed, &[])[delay]
            } else if lag < self.open {
                // The present value, plus a difference G(t − τ) − G(t) that is small and smooth, so that
                // a rough G will do.
                let is_known = self.trial.is_some()
                    || self.segments.back().is_some_and(|last| self.open < 8.0 * last.size);
                let time = if is_known { point.time } else { step_start };
                let [then, now] =
                    [time - lag, time].map(|time| self.value(point, delay, time, 0.0));
                point.compute(Role::Delayed, &[])[delay]
                    + if self.segments.is_empty() { 0.0 } else { then - now }
            } else {
                self.value(point, delay, point.time - lag, nudge)
            };
        }
    }

    /// A delayed expression at `time`, on the side of it that `nudge` points to.
    fn value(&self, point: &Point, delay: usize, time: f64, nudge: f64) -> f64 {
        let (definition, count) = (&point.definition, self.lags.len());
        let place = self.segments.partition_point(|segment| segment.end_time < time + nudge);
        let segment = self
            .segments
            .get(place)
            .or(self.trial.as_ref().map(|trial| &trial.segment))
            .or(self.segments.back())
            .filter(|_| time + nudge >= self.origin);
        let mut value = self.initial[delay];
        with_scratch(point.state.len() + point.driven.len() + 2 * count, &mut |scratch| {
            let (state, rest) = scratch.split_at_mut(point.state.len());
            let (driven, outputs) = rest.split_at_mut(point.driven.len());
            match (segment, definition.kernel(Role::Delayed), definition.kernel(Role::Before)) {
                (Some(segment), _, _) if self.neutral[delay] && !segment.samples.is_empty() => {
                    value = segment.sampled(delay, time)
                }
                (Some(segment), Some(delayed), _) if !self.neutral[delay] => {
                    segment.dense.state(0, (time - segment.time) / segment.size, state);
                    for &inner in &self.nested[delay] {
                        driven[inner] = self.value(point, inner, time - self.lags[inner], nudge);
                    }
                    delayed.scalar(
                        &Inputs { time: &time, state, held: &segment.held, driven, argument: &[] },
                        outputs,
                    );
                    value = outputs[delay];
                }
                (None, _, Some(before)) if time + nudge < self.origin => {
                    before.scalar(&Inputs { time: &time, ..point.inputs(&[]) }, outputs);
                    let before = Before::read(outputs, delay);
                    value = if before.is_given > 0.0 { before.value } else { value };
                }
                _ => {}
            }
        });
        value
    }
}

/// For each delayed expression, the driven inputs that it reads.
fn nested_delays(definition: &Definition) -> Vec<Vec<usize>> {
    let mut nested = vec![Vec::new(); definition.delays.len()];
    let Some(tape) = definition.kernel(Role::Delayed).and_then(|kernel| kernel.tape()) else {
        return nested;
    };
    let mut reads: Vec<Vec<usize>> = vec![Vec::new(); tape.registers];
    for instruction in tape.instructions() {
        let operands = instruction.operands.map(|operand| operand as usize);
        let mut all: Vec<usize> = operands[..instruction.opcode.reads()]
            .iter()
            .flat_map(|&register| reads[register].clone())
            .collect();
        all.sort_unstable();
        all.dedup();
        let target = instruction.target as usize;
        match instruction.opcode {
            Opcode::Load if operands[0] == Bank::Driven as usize => {
                reads[target] = vec![operands[1]]
            }
            Opcode::Store => nested[target] = all,
            Opcode::SinCos => (reads[target], reads[operands[1]]) = (all.clone(), all),
            _ => reads[target] = all,
        }
    }
    nested
}
