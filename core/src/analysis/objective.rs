//! One number from a run: a series at its end, its length, or a statistic over it.

use super::parallel::in_chunks;
use super::profile::{Piece, Profile};
use super::setup::Setup;
use crate::error::Cause;
use crate::number::{LANES, Pack};
use crate::run::{Ending, Engine, Observer, RunSettings, Scheduler};
use crate::{AnyModel, Error, Method, Variable};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Statistic {
    Last,
    Max,
    Min,
    Mean,
    Rms,
}

/// `x`, `t`, `max(x)`, `min(x)`, `mean(x)` or `rms(x)`.
#[derive(Clone, Debug)]
pub(super) struct Objective {
    statistic: Statistic,
    /// Absent for `t`.
    series: Option<Variable>,
}

impl Objective {
    pub fn parse(setup: &Setup, text: &str) -> Result<Self, Error> {
        const NAMED: [(&str, Statistic); 4] = [
            ("max", Statistic::Max),
            ("min", Statistic::Min),
            ("mean", Statistic::Mean),
            ("rms", Statistic::Rms),
        ];
        let text = text.trim();
        let (statistic, name) = match text.strip_suffix(')').and_then(|call| call.split_once('(')) {
            None if text == "t" => return Ok(Self { statistic: Statistic::Last, series: None }),
            None => (Statistic::Last, text),
            Some((function, name)) => {
                let found = NAMED.iter().find(|(known, _)| *known == function.trim());
                let known = NAMED.iter().map(|(known, _)| *known);
                (found.ok_or_else(|| Error::unknown("statistic", function, known))?.1, name)
            }
        };
        Ok(Self { statistic, series: Some(setup.series(name)?) })
    }
}

/// One objective's running total in each lane.
struct Accumulator {
    statistic: Statistic,
    series: Option<(Profile, Variable)>,
    totals: Vec<Result<f64, Error>>,
}

/// Adds a piece of a step of this size to a running total.
fn add(statistic: Statistic, total: &mut f64, piece: &Piece, size: f64) {
    let length = ((piece.to - piece.from) * size).abs();
    let sign = match statistic {
        Statistic::Mean => return *total += length * piece.mean(|x| x),
        Statistic::Rms => return *total += length * piece.mean(|x| x * x),
        Statistic::Min => -1.0,
        Statistic::Max | Statistic::Last => 1.0,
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

impl Observer for Vec<Accumulator> {
    type Finding = Vec<f64>;

    fn begin<P: Pack>(
        &mut self,
        engine: &mut Engine<P>,
        lane: usize,
        _: usize,
        model: &AnyModel,
    ) -> Result<(), Error> {
        for accumulator in self {
            accumulator.series.iter_mut().for_each(|(profile, _)| profile.reset(lane));
            accumulator.totals[lane] = Ok(match accumulator.statistic {
                Statistic::Max => f64::NEG_INFINITY,
                Statistic::Min => f64::INFINITY,
                _ => 0.0,
            });
        }
        engine.start(lane, model)
    }

    fn within<P: Pack>(&mut self, engine: &mut Engine<P>) {
        for accumulator in
            self.iter_mut().filter(|accumulator| accumulator.statistic != Statistic::Last)
        {
            engine.interpolate();
            for lane in engine.step().accepted {
                if let (Some((profile, _)), Ok(total)) =
                    (&mut accumulator.series, &mut accumulator.totals[lane])
                {
                    let size = engine.step().size.lanes()[lane];
                    let walked = profile
                        .walk(engine, lane, |piece| add(accumulator.statistic, total, piece, size));
                    accumulator.totals[lane] = walked.map(|()| *total);
                }
            }
        }
    }

    fn finish<P: Pack>(&mut self, engine: &Engine<P>, lane: usize, ending: Ending) -> Scores {
        ending.stopped()?;
        let end = engine.lane(lane);
        let span = (end.time - engine.clock().origin).abs();
        let conclude = |accumulator: &Accumulator| {
            let Some((profile, series)) = &accumulator.series else { return Ok(end.time) };
            let (total, last) = (accumulator.totals[lane].clone()?, profile.at(&end));
            let value = match accumulator.statistic {
                Statistic::Max => total.max(last),
                Statistic::Min => total.min(last),
                Statistic::Mean if span > 0.0 => total / span,
                Statistic::Rms if span > 0.0 => (total / span).sqrt(),
                Statistic::Rms => last.abs(),
                Statistic::Mean | Statistic::Last => last,
            };
            if !(value.is_finite() && last.is_finite()) {
                return Err(Error::failed(
                    end.time,
                    Cause::NotFinite { name: series.name().into() },
                ));
            }
            Ok(value)
        };
        self.iter().map(conclude).collect()
    }
}

/// The objectives of one run.
pub(super) type Scores = Result<Vec<f64>, Error>;

/// Runs a model at any values of some inputs.
#[derive(Clone, Copy)]
pub(super) struct Trial<'a> {
    pub setup: &'a Setup,
    pub method: Method,
    pub until: f64,
    pub objectives: &'a [Objective],
    /// The inputs that each value sets.
    pub inputs: &'a [Vec<Variable>],
}

impl Trial<'_> {
    fn settings(&self) -> RunSettings {
        RunSettings { method: self.method, ..self.setup.run }
    }

    fn run(&self, count: usize, point: &dyn Fn(usize) -> Vec<f64>) -> Result<Vec<Scores>, Error> {
        let model = &self.setup.model;
        let accumulator = |objective: &Objective| Accumulator {
            statistic: objective.statistic,
            series: objective
                .series
                .clone()
                .map(|x| (Profile::new(&model.definition, x.index()), x)),
            totals: vec![Ok(0.0); LANES],
        };
        let mut prepare = |number, model: &mut AnyModel| {
            for (inputs, value) in self.inputs.iter().zip(point(number)) {
                inputs.iter().for_each(|input| model.assign(input, value));
            }
        };
        let mut accumulators: Vec<_> = self.objectives.iter().map(accumulator).collect();
        let mut scheduler = Scheduler::new(&model.definition, self.settings(), self.until, count)?;
        Ok(scheduler.run_each(model, count, &mut prepare, &mut accumulators))
    }

    /// One run.
    pub fn at(&self, point: Vec<f64>) -> Scores {
        self.run(1, &|_| point.clone())?.remove(0)
    }

    /// Runs at `count` points, on lanes and on the threads of the present pool, and keeps what
    /// `keep` makes of each.
    pub fn at_each<T: Send>(
        &self,
        count: usize,
        point: impl Fn(usize) -> Vec<f64> + Sync,
        keep: impl Fn(Scores) -> T + Sync,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Vec<T>, Error> {
        let width = Scheduler::width(&self.setup.model.definition, self.settings(), count);
        in_chunks(count, width, progress, |numbers| {
            let scores = self.run(numbers.len(), &|k| point(numbers.start + k))?;
            Ok(scores.into_iter().map(&keep).collect())
        })
    }
}
