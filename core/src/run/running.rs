//! The greatest, the least, the mean or the root mean square of a series, over a run so far.

use std::any::Any;
use std::fmt;

use leastaction_runtime::instruction::Bank;

use super::Engine;
use super::enclosure::Enclosure;
use super::profile::{Piece, Profile};
use crate::error::Cause;
use crate::model::{Definition, Point, tape};
use crate::number::{LANES, Pack, dispatch};
use crate::{AnyModel, Error, Variable};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Statistic {
    Max,
    Min,
    Mean,
    Rms,
}

const NAMED: [(&str, Statistic); 4] = [
    ("max", Statistic::Max),
    ("min", Statistic::Min),
    ("mean", Statistic::Mean),
    ("rms", Statistic::Rms),
];

/// `max(x)`, `min(x)`, `mean(x)` or `rms(x)`.
#[derive(Clone, Debug)]
pub(crate) struct Running {
    pub statistic: Statistic,
    pub series: Variable,
}

impl Running {
    /// One for each member of the family that is named. Nothing, unless the text is a call.
    pub fn parse(model: &AnyModel, text: &str) -> Result<Option<Vec<Self>>, Error> {
        let Some((function, name)) = split_statistic(text) else { return Ok(None) };
        let found = NAMED.iter().find(|(known, _)| *known == function);
        let statistic = found
            .ok_or_else(|| Error::unknown("statistic", function, NAMED.map(|it| it.0).into_iter()))?
            .1;
        let members = model.series_named(name)?;
        Ok(Some(members.iter().map(|series| Self { statistic, series: series.clone() }).collect()))
    }
}

/// The statistic and the series in the like of `max(x)`.
pub fn split_statistic(text: &str) -> Option<(&str, &str)> {
    let (function, name) = text.trim().strip_suffix(')')?.split_once('(')?;
    Some((function.trim(), name.trim()))
}

impl fmt::Display for Running {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", NAMED[self.statistic as usize].0, self.series.name())
    }
}

/// The total of one statistic in each lane: the extreme so far, or an integral over time.
pub(crate) struct Accumulator {
    running: Running,
    profile: Profile,
    /// Whether noise drives the series directly.
    is_rough: bool,
    /// For an extreme of an output: what [`enclosure_of`] gives, once the engine's `P` is known.
    enclosure: Option<Box<dyn Any + Send + Sync>>,
    /// In each lane, what the series, with the sign of its extreme, surely stays below in the open step; or NaN.
    ceilings: [f64; LANES],
    /// Whether it surely moves one way there.
    is_monotone: [bool; LANES],
    point: Point,
    totals: [f64; LANES],
    /// The θ up to which each lane's open step has been added.
    added: [f64; LANES],
    faults: Vec<Option<Error>>,
}

impl Accumulator {
    pub fn new(definition: &Definition, running: Running) -> Self {
        Self {
            profile: Profile::new(definition, running.series.index()),
            is_rough: definition.is_rough(running.series.index()),
            enclosure: None,
            ceilings: [f64::NAN; LANES],
            is_monotone: [false; LANES],
            point: Point::new(definition),
            totals: [0.0; LANES],
            added: [0.0; LANES],
            faults: vec![None; LANES],
            running,
        }
    }

    /// For an extreme, the sign that makes it a maximum.
    fn sign(&self) -> Option<f64> {
        [1.0, -1.0].get(self.running.statistic as usize).copied()
    }

    pub fn reset(&mut self, lane: usize) {
        self.profile.reset(lane);
        self.totals[lane] = self.sign().map_or(0.0, |sign| -sign * f64::INFINITY);
        (self.added[lane], self.faults[lane]) = (0.0, None);
    }

    /// Bounds the series over the open step, which spares most steps the search for an extreme. Call it first.
    pub fn survey<P: Pack>(&mut self, engine: &mut Engine<P>) {
        if engine.definition().is_noisy() {
            return;
        }
        engine.interpolate();
        let (Some(sign), index) = (self.sign(), self.running.series.index()) else { return };
        let (definition, step, dense) = (engine.definition(), engine.step(), engine.dense());
        let ceilings = if index < step.start.len() {
            let [most, least_slope, most_slope] = bounds_of(dense.component(index), sign);
            for lane in 0..P::WIDTH {
                self.is_monotone[lane] =
                    least_slope.lanes()[lane] >= 0.0 || most_slope.lanes()[lane] <= 0.0;
            }
            most
        } else {
            let kept = self
                .enclosure
                .get_or_insert_with(|| Box::new(enclosure_of::<P>(definition, index)));
            let Some(Some((enclosure, place))) =
                kept.downcast_mut::<Option<(Enclosure<P>, usize)>>()
            else {
                return;
            };
            let bounds =
                dispatch!(P, |V| enclosure.bounds::<V>(step, dense, engine.held()))[*place];
            if sign > 0.0 { bounds.high } else { P::default() - bounds.low }
        };
        self.ceilings[..P::WIDTH].copy_from_slice(ceilings.lanes());
    }

    /// Adds a lane's open step up to θ.
    fn walk<P: Pack>(&mut self, engine: &Engine<P>, lane: usize, theta: f64) {
        let from = std::mem::replace(&mut self.added[lane], theta);
        let is_beaten =
            self.sign().is_some_and(|sign| self.ceilings[lane] <= sign * self.totals[lane]);
        if self.faults[lane].is_none() && theta > from && !is_beaten {
            let (size, statistic, total) =
                (engine.step().size.lanes()[lane], self.running.statistic, &mut self.totals[lane]);
            let walked = self
                .profile
                .walk(engine, lane, from..theta, |piece| add(statistic, total, piece, size));
            self.faults[lane] = walked.err();
        }
    }

    /// The statistic at a time within a lane's open step.
    pub fn at<P: Pack>(&mut self, engine: &mut Engine<P>, lane: usize, time: f64) -> f64 {
        engine.interpolate();
        self.walk(engine, lane, (time - engine.time(lane)) / engine.step().size.lanes()[lane]);
        self.conclude(lane, (time - engine.clock().origin).abs(), f64::NAN).unwrap_or(f64::NAN)
    }

    /// Adds what is left of the open step of every accepted lane.
    pub fn add_step<P: Pack>(&mut self, engine: &mut Engine<P>) {
        if engine.definition().is_noisy() {
            return self.add_bridges(engine);
        }
        for lane in engine.step().accepted {
            let (index, step) = (self.running.series.index(), engine.step());
            match self.sign().filter(|_| self.is_monotone[lane]) {
                Some(sign) => {
                    let ends =
                        [&step.start, &step.end].map(|state| sign * state[index].lanes()[lane]);
                    self.totals[lane] = sign * ends[0].max(ends[1]).max(sign * self.totals[lane]);
                }
                None => self.walk(engine, lane, engine.reach(lane)),
            }
            self.added[lane] = 0.0;
        }
    }

    /// With noise only the ends of a step are known, so integrals are by the trapezoidal rule.
    fn add_bridges<P: Pack>(&mut self, engine: &mut Engine<P>) {
        let (index, sign) = (self.running.series.index(), self.sign());
        let [first, last, variance] = engine.bridge_of(index, self.is_rough && sign.is_some());
        let length = engine.step().end_time - engine.step().time;
        let variance = variance * length / engine.step().size;
        for lane in engine.step().accepted {
            let ([first, last, variance, length], total) =
                ([&first, &last, &variance, &length].map(|it| it.lanes()[lane]), self.totals[lane]);
            if !(first + last).is_finite() && self.faults[lane].is_none() {
                self.faults[lane] = Some(self.not_finite(engine.time(lane)));
            }
            self.totals[lane] = match (sign, self.running.statistic) {
                (Some(sign), statistic) => {
                    let purpose = 4 * index as u64 + 2 * statistic as u64 + 1;
                    sign * engine.peak(
                        lane,
                        purpose,
                        [sign * first, sign * last, variance],
                        sign * total,
                    )
                }
                (None, Statistic::Mean) => total + length * (first + last) / 2.0,
                (None, _) => total + length * (first * first + last * last) / 2.0,
            };
        }
    }

    fn not_finite(&self, time: f64) -> Error {
        Error::failed(time, Cause::NotFinite { name: self.running.series.name().into() })
    }

    /// The statistic where a lane stands.
    pub fn now<P: Pack>(&mut self, engine: &Engine<P>, lane: usize) -> Result<f64, Error> {
        engine.copy_lane(lane, &mut self.point);
        let (last, time) = (self.profile.at(&self.point), self.point.time);
        let value = self.conclude(lane, (time - engine.clock().origin).abs(), last)?;
        if value.is_finite() && last.is_finite() { Ok(value) } else { Err(self.not_finite(time)) }
    }

    /// The extreme so far, even of a run that has failed; or else NaN.
    pub fn extreme(&self, lane: usize) -> f64 {
        self.sign().map_or(f64::NAN, |_| self.totals[lane])
    }

    fn conclude(&self, lane: usize, span: f64, last: f64) -> Result<f64, Error> {
        let total = self.faults[lane].clone().map_or(Ok(self.totals[lane]), Err)?;
        Ok(match self.running.statistic {
            Statistic::Max => total.max(last),
            Statistic::Min => total.min(last),
            Statistic::Mean if span > 0.0 => total / span,
            Statistic::Rms if span > 0.0 => (total / span).sqrt(),
            Statistic::Rms => last.abs(),
            Statistic::Mean => last,
        })
    }
}

/// With the place of the series among its outputs. There is none for one that reads a force or a delayed value.
fn enclosure_of<P: Pack>(definition: &Definition, series: usize) -> Option<(Enclosure<P>, usize)> {
    let (role, place) = definition.kernel_of_series(series)?;
    let tape = tape::slice(definition.kernel(role)?.tape()?, place);
    let reads = [Bank::State, Bank::Held].map(|bank| tape.loads(bank));
    tape.loads(Bank::Driven).is_empty().then(|| (Enclosure::new(definition, tape, reads), place))
}

/// On [0, 1] a polynomial is a weighted mean of the partial sums of its coefficients. This gives the greatest of
/// those for `sign` times the polynomial, and the least and the greatest for its derivative.
fn bounds_of<P: Pack>(coefficients: &[P], sign: f64) -> [P; 3] {
    let (mut sum, mut slope) = (coefficients[0] * P::splat(sign), P::default());
    let [mut most, mut least_slope, mut most_slope] =
        [sum, P::splat(f64::INFINITY), P::splat(f64::NEG_INFINITY)];
    for (k, &coefficient) in coefficients.iter().enumerate().skip(1) {
        (sum, slope) =
            (sum + coefficient * P::splat(sign), slope + coefficient * P::splat(k as f64));
        for lane in 0..P::WIDTH {
            most.lanes_mut()[lane] = most.lanes()[lane].max(sum.lanes()[lane]);
            least_slope.lanes_mut()[lane] = least_slope.lanes()[lane].min(slope.lanes()[lane]);
            most_slope.lanes_mut()[lane] = most_slope.lanes()[lane].max(slope.lanes()[lane]);
        }
    }
    [most, least_slope, most_slope]
}

/// Adds a piece of a step of this size to a total.
fn add(statistic: Statistic, total: &mut f64, piece: &Piece, size: f64) {
    let length = ((piece.to - piece.from) * size).abs();
    let sign = match statistic {
        Statistic::Mean => return *total += length * piece.mean(|x| x),
        Statistic::Rms => return *total += length * piece.mean(|x| x * x),
        Statistic::Min => -1.0,
        Statistic::Max => 1.0,
    };
    let mut most = piece.values.iter().fold(sign * *total, |most, x| most.max(sign * x));
    if let Some(curve) = &piece.curve {
        let (low, high) = curve.bounds();
        if (sign * low).max(sign * high) > most {
            most = curve.turns().into_iter().fold(most, |most, x| most.max(sign * curve.at(x)));
        }
    }
    *total = sign * most;
}

/// Some statistics at the output times.
pub(crate) struct Tracker {
    pub accumulators: Vec<Accumulator>,
    /// In each lane, the first output time that is not yet recorded.
    next: [usize; LANES],
}

impl Tracker {
    pub fn new(definition: &Definition, statistics: &[Running]) -> Self {
        let accumulators = statistics.iter().map(|each| Accumulator::new(definition, each.clone()));
        Self { accumulators: accumulators.collect(), next: [0; LANES] }
    }

    pub fn reset(&mut self, lane: usize) {
        self.accumulators.iter_mut().for_each(|each| each.reset(lane));
        self.next[lane] = 0;
    }

    /// Adds the open step. `put` is given the lane, the statistic, the place and the value at each output time in it.
    pub fn within<P: Pack>(
        &mut self,
        engine: &mut Engine<P>,
        times: &[f64],
        mut put: impl FnMut(usize, usize, usize, f64),
    ) {
        if self.accumulators.is_empty() {
            return;
        }
        self.accumulators.iter_mut().for_each(|each| each.survey(engine));
        let clock = engine.clock();
        for lane in engine.step().accepted {
            let end = engine.step().end_time.lanes()[lane];
            let limit = end * clock.direction - clock.resolution(end);
            while let Some(&time) =
                times.get(self.next[lane]).filter(|&time| time * clock.direction < limit)
            {
                for (which, accumulator) in self.accumulators.iter_mut().enumerate() {
                    put(lane, which, self.next[lane], accumulator.at(engine, lane, time));
                }
                self.next[lane] += 1;
            }
        }
        self.accumulators.iter_mut().for_each(|each| each.add_step(engine));
    }

    /// Gives `put` each statistic where a lane stands, for every place before `until` that has none yet.
    pub fn now<P: Pack>(
        &mut self,
        engine: &Engine<P>,
        lane: usize,
        until: usize,
        mut put: impl FnMut(usize, usize, f64),
    ) {
        let places = std::mem::replace(&mut self.next[lane], until)..until;
        for (which, accumulator) in
            self.accumulators.iter_mut().enumerate().filter(|_| !places.is_empty())
        {
            let value = accumulator.now(engine, lane).unwrap_or(f64::NAN);
            places.clone().for_each(|place| put(which, place, value));
        }
    }
}
