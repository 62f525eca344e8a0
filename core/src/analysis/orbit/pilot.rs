//! The plain run from which the first guesses at an orbit are taken.

use super::mesh::Trace;
use super::problem::Problem;
use crate::analysis::surface::Surface;
use crate::analysis::tangent::{Flow, Seeded};
use crate::error::Short;
use crate::run::RunSettings;
use crate::{Error, Remedy};

/// A run, of which the latest returns are kept.
pub(super) struct Pilot<'a> {
    problem: &'a Problem,
    flow: Flow<'a>,
    /// That of the drive.
    period: Option<f64>,
    /// How many returns have been forgotten.
    dropped: usize,
    pub trace: Trace,
}

impl<'a> Pilot<'a> {
    pub fn new(problem: &'a Problem, seeded: &'a Seeded) -> Result<Self, Error> {
        // The budget is for each cycle, which `extend` sees to.
        let run = RunSettings { method: problem.run.method.max_steps(u64::MAX), ..problem.run };
        let flow = Flow::start(seeded, run, f64::INFINITY)?;
        let (trace, (period, flow)) = (
            Trace::new(flow.now().point),
            match &problem.surface {
                Surface::Period(formula) => (Some(formula.of(&seeded.model)?), flow),
                surface => (None, flow.watching(surface)),
            },
        );
        Ok(Self { problem, flow, period, dropped: 0, trace })
    }

    /// Runs on until the trace holds this many returns.
    pub fn extend(&mut self, returns: usize) -> Result<(), Error> {
        let (Problem { what, run, .. }, mut steps) = (self.problem, 0);
        while self.trace.returns.len() <= returns {
            let count = (self.dropped + self.trace.returns.len()) as f64;
            if let Some(time) = self
                .period
                .map(|period| run.from + count * period)
                .filter(|&time| self.flow.has_reached(time))
            {
                self.trace.returns.push(self.flow.at(time).point);
                steps = 0;
                continue;
            }
            let never = || {
                Error::inconclusive(what, "the motion from the start does not return")
                    .offering(&[Remedy::StartNearer])
            };
            if self.flow.is_stopped() {
                return Err(Error::inconclusive(
                    what,
                    format!("an event stops the run at t = {}", Short(self.flow.time())),
                ));
            } else if steps == run.method.max_steps {
                return Err(match self.period {
                    Some(_) => {
                        Error::inconclusive(what, format!("one period takes over {steps} steps"))
                            .offering(&[Remedy::RaiseBudget])
                    }
                    None => Error::inconclusive(
                        what,
                        format!("the motion from the start does not return within {steps} steps"),
                    )
                    .offering(&[Remedy::StartNearer, Remedy::RaiseBudget]),
                });
            } else if self.flow.has_ended() {
                return Err(never());
            }
            let passed = self.trace.follow(&mut self.flow, f64::INFINITY, 0.0).map_err(
                |error| match &error {
                    // With no end to the run, a motion that leaves for good goes on until its numbers overflow.
                    Error::Failed(failure) if failure.time().abs() > 1e60 => never(),
                    _ => error,
                },
            )?;
            steps = if passed.returns.is_empty() { steps + 1 } else { 0 };
            self.trace.returns.extend(passed.returns.into_iter().map(|(state, _)| state.point));
        }
        Ok(())
    }

    /// The next stretch of as many cycles as the orbit has. Each begins one return after the one before.
    pub fn window(&mut self) -> Result<Trace, Error> {
        self.extend(self.problem.cycles)?;
        let window = self.trace.between(0, self.problem.cycles);
        self.trace.drop_first();
        self.dropped += 1;
        Ok(window)
    }
}
