//! The method of steps for delays: the past of one lane, and the discontinuities that it passes on.
//!
//! A jump in the kth derivative at t reappears in the (k + 1)th at t + τ for each lag τ, and steps
//! end at those *breakpoints* (Bellen and Zennaro, *Numerical Methods for Delay Differential
//! Equations*, §2.1).

use std::collections::VecDeque;

use leastaction_symbolic::instruction::{Bank, Opcode};

use super::Interpolant;
use crate::clock::{Clock, INSTANT};
use crate::error::{Error, Short};
use crate::method::Dense;
use crate::model::signature::Before;
use crate::model::tape::with_scratch;
use crate::model::{Definition, Inputs, Point, Role};

/// With many lags their sums multiply. Past this many, only those of the lowest orders are kept.
const MOST_BREAKPOINTS: usize = 4096;

#[derive(Clone, Debug)]
struct Segment {
    time: f64,
    end_time: f64,
    size: f64,
    dense: Dense<f64>,
    held: Vec<f64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    origin: f64,
    lags: Vec<f64>,
    /// For each delay, the delays within its own expression.
    nested: Vec<Vec<usize>>,
    /// Each delayed expression at the start.
    initial: Vec<f64>,
    segments: VecDeque<Segment>,
    /// The times ahead at which a delayed value has a jump in its derivative of this order.
    breakpoints: VecDeque<(f64, usize)>,
    /// The highest order that the method would notice.
    order: usize,
}

impl History {
    pub fn new(definition: &Definition, order: usize) -> Self {
        let nested = nested_delays(definition);
        Self {
            order: order + nested.iter().filter(|inner| !inner.is_empty()).count(),
            nested,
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
        for (&lag, delay) in lags.iter().zip(point.definition.delays.iter()) {
            if !(lag.is_finite() && (lag == 0.0 || lag > 1e3 * INSTANT * point.time.abs())) {
                return Err(Error::invalid(
                    &**delay,
                    format!(
                        "the lag must be finite, and zero or long enough for the clock, not {}",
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
        self.lags = lags;
        self.mark(point.time, 0);
        Ok(())
    }

    /// The longest step whose delayed values are all in the past.
    pub fn longest_step(&self) -> f64 {
        self.lags.iter().filter(|&&lag| lag > 0.0).fold(f64::INFINITY, |least, &lag| least.min(lag))
    }

    /// Adds a step that has been taken as far as `end_time`, and drops what no delay can reach.
    pub fn push(&mut self, path: &Interpolant, end_time: f64, held: &[f64]) {
        let reach: f64 = if self.nested.iter().all(Vec::is_empty) {
            self.lags.iter().fold(0.0, |a, &b| b.max(a))
        } else {
            self.lags.iter().sum()
        };
        while self.segments.get(1).is_some_and(|second| second.end_time < path.time - reach) {
            self.segments.pop_front();
        }
        if end_time > path.time {
            self.segments.push_back(Segment {
                time: path.time,
                end_time,
                size: path.size,
                dense: path.dense.clone(),
                held: held.to_vec(),
            });
        }
    }

    /// Forgets what lies after `time`.
    pub fn cut_at(&mut self, time: f64) {
        self.segments.retain(|segment| segment.time < time);
        if let Some(last) = self.segments.back_mut() {
            last.end_time = last.end_time.min(time);
        }
    }

    /// Notes that the derivative of this order of the state may jump at `time`.
    pub fn mark(&mut self, time: f64, order: usize) {
        if order >= self.order || order > 1 && self.breakpoints.len() > MOST_BREAKPOINTS {
            return;
        }
        for &lag in self.lags.iter().filter(|&&lag| lag > 0.0) {
            let (at, resolution) = (time + lag, INSTANT * (time.abs() + lag));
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
            point.driven[delay] = if lag > 0.0 {
                self.value(point, delay, point.time - lag, nudge)
            } else {
                point.compute(Role::Delayed, &[])[delay]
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
            .or(self.segments.back())
            .filter(|_| time + nudge >= self.origin);
        let mut value = self.initial[delay];
        with_scratch(point.state.len() + point.driven.len() + 2 * count, &mut |scratch| {
            let (state, rest) = scratch.split_at_mut(point.state.len());
            let (driven, outputs) = rest.split_at_mut(point.driven.len());
            match (segment, definition.kernel(Role::Delayed), definition.kernel(Role::Before)) {
                (Some(segment), Some(delayed), _) => {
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

/// Follows the driven inputs through the tape of the delayed expressions.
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
            Opcode::Store => {
                nested[target] = all.into_iter().filter(|&inner| inner < target).collect()
            }
            Opcode::SinCos => (reads[target], reads[operands[1]]) = (all.clone(), all),
            _ => reads[target] = all,
        }
    }
    nested
}
