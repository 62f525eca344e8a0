//! Questions about one number from each run: how likely it is to pass a limit, and which input moves it.

mod indices;
mod probability;
mod splitting;

use rayon::prelude::*;

pub(super) use indices::indices;
pub use indices::{Indices, SobolIndex};
pub use probability::{Probability, split_comparison};
pub(super) use probability::{bound_on_unseen, probability};

use super::Pool;
use super::draws::Draws;
use super::study::Progress;
use crate::run::{Batch, Objective, Plan, RunSettings};
use crate::{AnyModel, Error};

/// How many runs a thread takes at a time, at most.
const CHUNK: usize = 512;

/// Runs of one model, of which only an objective is kept.
pub(super) struct Trials<'a> {
    model: AnyModel,
    draws: Draws<'a>,
    objective: Objective,
    plan: Plan,
    threads: usize,
    lanes: bool,
    progress: Option<Progress<'a>>,
}

/// How one of them came out.
enum Trial {
    Done(f64),
    /// With the `max` or the `min` up to the failure, if that is the objective; and otherwise NaN.
    Failed(Error, f64),
}

impl<'a> Trials<'a> {
    pub fn new(
        (model, draws): (AnyModel, Draws<'a>),
        (run, until): (RunSettings, f64),
        objective: &str,
        (threads, lanes, progress): (usize, bool, Option<Progress<'a>>),
    ) -> Result<Self, Error> {
        let objective = Objective::parse(&model, objective)?;
        let (series, running) = match &objective {
            Objective::Time => Default::default(),
            Objective::Last(series) => (vec![series.index()], Vec::new()),
            Objective::Running(running) => (Vec::new(), vec![running.clone()]),
        };
        let whole = Some((until - run.from).abs()).filter(|span| span.is_normal()).unwrap_or(1.0);
        let plan = Plan::new(&model, run, until, whole, series, running)?;
        Pool::of(threads)?;
        Ok(Self { model, draws, objective, plan, threads, lanes, progress })
    }

    /// Whether anything is random besides the inputs that are varied by name.
    fn has_chance(&self) -> bool {
        self.model.is_random() || self.draws.before.is_some() || self.draws.after.is_some()
    }

    /// Runs `count` models, each as `prepare` leaves it.
    fn run(&self, count: usize, prepare: &(dyn Fn(usize, &mut AnyModel) + Sync)) -> Vec<Trial> {
        let times = self.plan.times.len();
        let run_chunk = |numbers: std::ops::Range<usize>| {
            let mut batch = Batch::new(&self.model, &self.plan, self.lanes)
                .expect("the plan has tried the method");
            let mut values = vec![f64::NAN; numbers.len() * times];
            let outcomes = batch.run(
                numbers.len(),
                &mut |i, model| prepare(numbers.start + i, model),
                &mut values,
            );
            self.progress.iter().for_each(|advanced| advanced(numbers.len() as u64));
            let trial = |(outcome, values): (crate::run::Outcome, &[f64])| match outcome.error {
                Some(error) => Trial::Failed(error, outcome.extreme.unwrap_or(f64::NAN)),
                None if matches!(self.objective, Objective::Time) => Trial::Done(outcome.end),
                None => Trial::Done(values[times - 1]),
            };
            Vec::from_iter(outcomes.into_iter().zip(values.chunks(times)).map(trial))
        };
        Pool::of(self.threads).expect("the pool has been made before").install(|| {
            let size = count
                .div_ceil(rayon::current_num_threads())
                .clamp(1, CHUNK)
                .next_multiple_of(crate::number::LANES);
            let starts = (0..count).into_par_iter().step_by(size);
            starts.flat_map_iter(|first| run_chunk(first..count.min(first + size))).collect()
        })
    }
}

/// The error for a question that no run could answer.
fn all_failed(what: &'static str, runs: u64, first: &Error) -> Error {
    let reason = format!("all {runs} runs failed; the first: {}", first.without_remedies());
    let error = if first.is_bad_input() {
        Error::invalid(what, reason)
    } else {
        Error::inconclusive(what, reason)
    };
    error.offering(first.remedies())
}
