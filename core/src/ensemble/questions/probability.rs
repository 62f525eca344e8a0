//! How likely an objective is to pass a limit.

use super::splitting::Splitting;
use super::{Trial, Trials, all_failed};
use crate::ensemble::settings::{Inputs, Settings};
use crate::error::Short;
use crate::run::{Objective, Statistic};
use crate::{Error, Method};

/// How many runs are made, unless the study says.
const BUDGET: u64 = 100_000;
/// How many are in memory at a time.
pub(super) const ROUND: u64 = 1 << 14;
/// The normal quantile for an interval of 95%.
pub(super) const Z: f64 = 1.959_963_984_540_054;

/// The objective, the comparison and the limit in the like of `max(x) >= 2`.
pub fn split_comparison(text: &str) -> Option<[&str; 3]> {
    let (objective, rest) = text.split_at(text.find(['<', '>'])?);
    let (comparison, limit) = rest.split_at(1 + usize::from(rest[1..].starts_with('=')));
    Some([objective.trim(), comparison, limit.trim()])
}

/// An objective, turned so that the event is that its *score* is high.
pub(super) struct Event {
    sign: f64,
    limit: f64,
    is_strict: bool,
    /// Whether a run that has passed the limit has done so for good.
    is_lasting: bool,
}

impl Event {
    /// With the text of the objective.
    fn parse(text: &str) -> Result<(&str, Self), Error> {
        let refuse = || {
            Error::invalid(
                "that",
                format!("compare an objective with a number, as in `max(x)>2`, not `{text}`"),
            )
        };
        let [objective, comparison, limit] = split_comparison(text).ok_or_else(refuse)?;
        let limit = limit.parse().ok().filter(|x: &f64| x.is_finite()).ok_or_else(refuse)?;
        let sign = if comparison.starts_with('>') { 1.0 } else { -1.0 };
        let is_strict = !comparison.ends_with('=');
        Ok((objective, Self { sign, limit: sign * limit, is_strict, is_lasting: false }))
    }

    pub fn holds(&self, score: f64) -> bool {
        score > self.limit || score == self.limit && !self.is_strict
    }

    /// Nothing for a run that failed before the matter was decided, which is noted in `undecided`.
    pub fn score(&self, trial: Trial, undecided: &mut Undecided) -> Option<f64> {
        match trial {
            Trial::Done(value) => Some(self.sign * value),
            Trial::Failed(_, extreme) if self.is_lasting && self.holds(self.sign * extreme) => {
                Some(self.sign * extreme)
            }
            Trial::Failed(error, _) => {
                undecided.note(error);
                None
            }
        }
    }
}

/// The runs that failed before they gave an answer.
#[derive(Clone, Debug, Default)]
pub(super) struct Undecided {
    pub count: u64,
    pub first: Option<Error>,
}

impl Undecided {
    pub fn note(&mut self, error: Error) {
        self.count += 1;
        self.first.get_or_insert(error);
    }
}

/// The chance of an event, with its interval. [`Ensemble::probability`](crate::Ensemble::probability) finds it.
#[derive(Clone, Debug)]
pub struct Probability {
    pub(super) estimate: f64,
    pub(super) interval: [f64; 2],
    pub(super) runs: u64,
    pub(super) levels: Vec<(f64, f64)>,
    pub(super) undecided: Undecided,
    pub(super) method: Method,
}

impl Probability {
    /// The estimate. If it is zero, no run met the condition, and only the upper end of the interval says anything.
    pub fn estimate(&self) -> f64 {
        self.estimate
    }

    /// An interval that holds the truth 95 times in 100. Its upper end allows for the [failed](Self::failed) runs.
    pub fn interval(&self) -> [f64; 2] {
        self.interval
    }

    /// How many runs were made.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// The values of the objective through which subset simulation worked its way to the limit, each with the
    /// chance to pass it. There are none if plain sampling was enough.
    pub fn levels(&self) -> &[(f64, f64)] {
        &self.levels
    }

    /// How many runs failed before it was known whether they would meet the condition. One whose `max` or `min` had
    /// passed the limit by then has met it.
    pub fn failed(&self) -> u64 {
        self.undecided.count
    }

    /// Why the first of them did.
    pub fn first_failure(&self) -> Option<&Error> {
        self.undecided.first.as_ref()
    }

    /// The method that the runs were integrated with.
    pub fn method(&self) -> Method {
        self.method
    }
}

pub(in crate::ensemble) fn probability<'a>(
    mut settings: Settings<'a>,
    study: Inputs<'a>,
    condition: &str,
    until: f64,
) -> Result<Probability, Error> {
    let (objective, mut event) = Event::parse(condition)?;
    let (budget, from) = (settings.sample_count(BUDGET)?, settings.run.from);
    settings.samples = Some(budget);
    let trials = settings.trials(study, until, objective)?;
    if trials.draws.variables.is_empty() && !trials.has_chance() {
        return Err(Error::invalid(
            "probability",
            "every run would be the same; vary an input, or declare a `noise`",
        ));
    }
    match &trials.objective {
        Objective::Running(running) => {
            event.is_lasting =
                running.statistic == if event.sign > 0.0 { Statistic::Max } else { Statistic::Min };
        }
        Objective::Time if (event.sign * event.limit - from).abs() >= (until - from).abs() => {
            let reason = format!(
                "a run that has not stopped ends at t = {}, so that must lie beyond the limit",
                Short(until)
            );
            return Err(Error::invalid("until", reason));
        }
        _ => {}
    }
    let mut splitting = Splitting::new(&trials, &event, budget);
    let mut found = match splitting.find_levels() {
        true => splitting.estimate(),
        false => by_plain_sampling(&trials, &event, budget - splitting.runs, splitting.runs)?,
    };
    found.levels.iter_mut().for_each(|level| level.0 *= event.sign);
    Ok(found)
}

/// The chance p at which something is missed by all of n samples 5 times in 100: (1 − p)ⁿ = 0.05, or about 3 / n.
pub(in crate::ensemble) fn bound_on_unseen(n: f64) -> f64 {
    -libm::expm1(libm::log(0.05) / n)
}

/// Wilson's interval (*Journal of the American Statistical Association* 22, 1927).
fn interval(hits: u64, count: u64) -> [f64; 2] {
    let (k, n) = (hits as f64, count as f64);
    let bound = bound_on_unseen(n);
    let (centre, radius) = (k + Z * Z / 2.0, Z * (k * (n - k) / n + Z * Z / 4.0).sqrt());
    match hits {
        0 => [0.0, bound],
        _ if hits == count => [1.0 - bound, 1.0],
        _ => [centre - radius, centre + radius].map(|end| end / (n + Z * Z)),
    }
}

fn by_plain_sampling(
    trials: &Trials<'_>,
    event: &Event,
    count: u64,
    earlier: u64,
) -> Result<Probability, Error> {
    let (mut hits, mut undecided) = (0, Undecided::default());
    for first in (0..count).step_by(ROUND as usize) {
        let place = |i: usize| trials.draws.spread_out(first + i as u64);
        for trial in trials
            .run(ROUND.min(count - first) as usize, &|i, model| trials.draws.apply(place(i), model))
        {
            hits += u64::from(
                event.score(trial, &mut undecided).is_some_and(|score| event.holds(score)),
            );
        }
    }
    if let Some(first) = undecided.first.as_ref().filter(|_| undecided.count == count) {
        return Err(all_failed("probability", count, first));
    }
    Ok(Probability {
        estimate: hits as f64 / count as f64,
        interval: [interval(hits, count)[0], interval(hits + undecided.count, count)[1]],
        runs: earlier + count,
        levels: Vec::new(),
        undecided,
        method: trials.plan.run.method,
    })
}
