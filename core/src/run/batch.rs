//! Runs many samples, each in the next lane that falls free.

use super::clock::INSTANT;
use super::recorder::{Cursor, Recorder, Sink, Source};
use super::{Ending, Engine, Plan};
use crate::error::{Cause, Error};
use crate::model::AnyModel;
use crate::number::{Block, LaneSet, Pack, Real, dispatch};

/// How one sample ended.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    /// How many of the output times, from the first, have values that count.
    pub valid: usize,
    /// The time at which it ended.
    pub end: f64,
    pub stopped: bool,
    /// Whether an explicit method was crawling through stiffness.
    pub stiff: bool,
    pub error: Option<Error>,
}

/// Sets up sample `i` in a copy of the base model.
pub(crate) type Draw<'a> = dyn FnMut(usize, &mut AnyModel) + 'a;

trait Runs: Send {
    fn run(&mut self, count: usize, draw: &mut Draw<'_>, values: &mut [f64]) -> Vec<Outcome>;
}

/// One thread's integrator for an ensemble. A sample's bits depend on nothing but its own values.
pub(crate) struct Batch(Box<dyn Runs>);

impl Batch {
    /// With `lanes`, a block of samples at a time; otherwise one.
    pub fn new(model: &AnyModel, plan: &Plan, lanes: bool) -> Result<Self, Error> {
        Ok(Self(if lanes && plan.method.scheme().suits_lanes(&model.definition) {
            Box::new(Lanes::<Block>::new(model, plan)?)
        } else {
            Box::new(Lanes::<f64>::new(model, plan)?)
        }))
    }

    /// Runs samples `0..count`, and puts series `s` of sample `i` at time `k` in
    /// `values[(i * series + s) * times + k]`. A sample that stops keeps its last values.
    pub fn run(&mut self, count: usize, draw: &mut Draw<'_>, values: &mut [f64]) -> Vec<Outcome> {
        self.0.run(count, draw, values)
    }
}

struct Rows<'a> {
    values: &'a mut [f64],
    times: usize,
}

impl Sink for Rows<'_> {
    #[inline(always)]
    fn put(&mut self, column: usize, place: usize, values: &[f64]) {
        self.values[place + column * self.times..][..values.len()].copy_from_slice(values);
    }

    #[inline(always)]
    fn room(&mut self, column: usize, place: usize) -> Option<&mut [f64]> {
        Some(&mut self.values[place + column * self.times..])
    }
}

struct Lanes<P> {
    engine: Engine<P>,
    recorder: Recorder,
    plan: Plan,
    base: AnyModel,
    sample: AnyModel,
    /// Each lane's sample and cursor, and its next output time.
    samples: Vec<usize>,
    cursors: Vec<Cursor>,
    next_output: P,
}

impl<P: Pack> Lanes<P> {
    fn new(model: &AnyModel, plan: &Plan) -> Result<Self, Error> {
        let sources =
            plan.series.iter().map(|&index| Source::of_series(&model.definition, index)).collect();
        Ok(Self {
            engine: Engine::new(&model.definition, plan.method, plan.from(), plan.until())?,
            recorder: Recorder::new(&model.definition, sources),
            plan: plan.clone(),
            base: model.clone(),
            sample: model.clone(),
            samples: vec![0; P::WIDTH],
            cursors: vec![Cursor::default(); P::WIDTH],
            next_output: P::default(),
        })
    }

    fn start(
        &mut self,
        lane: usize,
        index: usize,
        draw: &mut Draw<'_>,
        rows: &mut Rows<'_>,
    ) -> Result<(), Error> {
        self.sample.take_values(&self.base);
        draw(index, &mut self.sample);
        self.engine.start(lane, &self.sample, self.plan.project)?;
        (self.samples[lane], self.cursors[lane]) =
            (index, Cursor { next: 0, place: index * self.plan.series.len() * rows.times });
        self.record_now(lane, rows);
        Ok(())
    }

    #[inline(always)]
    fn record_now(&mut self, lane: usize, rows: &mut Rows<'_>) {
        let cursor = &mut self.cursors[lane];
        if !self.engine.has_failed(lane) {
            cursor.now(&mut self.recorder, &mut self.engine, lane, &self.plan.times, rows);
        }
        self.next_output.lanes_mut()[lane] = self.plan.times[cursor.next.min(rows.times - 1)];
    }

    /// The accepted lanes whose open step reaches an output time, or nearly.
    #[inline(always)]
    fn due<V: Real<Pack = P>>(&self) -> LaneSet {
        let (clock, end) = (self.engine.clock, V::load(&self.engine.step.end_time));
        let blur = end.abs().at_least(V::constant(clock.origin.abs())) * V::constant(2.0 * INSTANT);
        let ahead = (V::load(&self.next_output) - end) * V::constant(clock.direction);
        self.engine.step.accepted.without(LaneSet((ahead - blur).positive_lanes()))
    }

    fn advance(&mut self, rows: &mut Rows<'_>) {
        self.engine.attempt();
        let due = dispatch!(P, |V| self.due::<V>());
        if !due.is_empty() {
            self.recorder.record_within(
                &mut self.engine,
                due,
                &mut self.cursors,
                &self.plan.times,
                rows,
            );
        }
        self.engine.commit();
        for lane in due {
            self.record_now(lane, rows);
        }
    }

    fn finish(&mut self, lane: usize, rows: &mut Rows<'_>) -> Outcome {
        let Cursor { next, place } = self.cursors[lane];
        let stiff = self.engine.crawling.has(lane);
        let mut outcome =
            Outcome { valid: next, end: self.engine.time(lane), stiff, ..Outcome::default() };
        match self.engine.take_ending(lane) {
            Some(Ending::Failed(error)) => outcome.error = Some(error),
            Some(Ending::Stopped) => {
                outcome.stopped = true;
                if next < rows.times {
                    self.recorder.record_now(&mut self.engine, lane, place + next, rows);
                    outcome.valid += 1;
                }
            }
            _ => {}
        }
        outcome
    }

    /// Fails a sample from its first output that is not finite, or else carries its last values on.
    fn complete(&self, outcome: &mut Outcome, values: &mut [f64]) {
        let (definition, times) = (&self.base.definition, &self.plan.times);
        for (row, &index) in values.chunks_exact(times.len()).zip(&self.plan.series) {
            let is_derived = index >= definition.layout.variables();
            if is_derived
                && let Some(first) =
                    row[..outcome.valid].iter().position(|value| !value.is_finite())
            {
                let end = self.engine.clock.sooner(times[first], outcome.end);
                let error = Error::failed(
                    end,
                    Cause::NotFinite { name: definition.series[index].name().into() },
                );
                *outcome = Outcome {
                    valid: first,
                    end,
                    stopped: false,
                    stiff: outcome.stiff,
                    error: Some(error),
                };
            }
        }
        if outcome.stopped {
            for row in values.chunks_exact_mut(times.len()) {
                let last = row[outcome.valid - 1];
                row[outcome.valid..].fill(last);
            }
            outcome.valid = times.len();
        }
    }
}

impl<P: Pack> Runs for Lanes<P> {
    fn run(&mut self, count: usize, draw: &mut Draw<'_>, values: &mut [f64]) -> Vec<Outcome> {
        let rows = &mut Rows { values, times: self.plan.times.len() };
        let mut outcomes = vec![Outcome::default(); count];
        let mut waiting = 0..count;
        loop {
            for lane in self.engine.ended {
                outcomes[self.samples[lane]] = self.finish(lane, rows);
            }
            let mut free = LaneSet::all::<P>().without(self.engine.step.live);
            if let Some(lane) = free.next()
                && let Some(index) = waiting.next()
            {
                if let Err(error) = self.start(lane, index, draw, rows) {
                    outcomes[index] =
                        Outcome { end: self.plan.from(), error: Some(error), ..Outcome::default() };
                }
            } else if self.engine.step.live.is_empty() {
                break;
            } else {
                self.advance(rows);
            }
        }
        self.recorder.flush(rows);
        let size = self.plan.series.len() * rows.times;
        for (i, outcome) in outcomes.iter_mut().enumerate() {
            self.complete(outcome, &mut rows.values[i * size..][..size]);
        }
        outcomes
    }
}
