//! Checks a study's settings against its model and the limits.

use super::Pool;
use super::draws::{Change, Correlation, Draws, Sampler, Source};
use super::extras::Extras;
use super::part::{OutputGrid, Tracked};
use super::questions::Trials;
use super::study::{Progress, Study};
use crate::error::Short;
use crate::run::{Plan, RunSettings, Running};
use crate::{AnyModel, Error, Kind, Remedy, Variable};

/// A count of samples stays exact as an `f64` far beyond this.
const MOST_SAMPLES: u64 = 1_000_000_000_000;
/// The most memory that the statistics may need, in bytes.
const MOST_MEMORY: f64 = 8e9;

/// The most levels of quantiles that may be asked for.
const MOST_LEVELS: usize = 100;

/// A model, and the user's closures that change it before and after the named inputs are drawn.
pub(super) type Inputs<'a> = (AnyModel, [Option<Change<'a>>; 2]);

/// What a column of the results holds.
#[derive(Clone)]
enum Column {
    Series(Variable),
    Running(Running),
}

/// Whatever does not depend on the model's type, so that checking it is compiled once.
#[derive(Default)]
pub(super) struct Settings<'a> {
    pub samples: Option<u64>,
    pub seed: u64,
    pub sampler: Sampler,
    pub sources: Vec<(String, Source)>,
    pub correlations: Vec<Correlation>,
    pub run: RunSettings,
    pub every: Option<f64>,
    pub track: Vec<String>,
    pub densities: Vec<String>,
    pub pairs: Vec<[String; 2]>,
    pub levels: Vec<f64>,
    pub threads: usize,
    pub one_at_a_time: bool,
    pub progress: Option<Progress<'a>>,
}

impl<'a> Settings<'a> {
    /// The draws, and the settings of the runs as those need them.
    fn draws(
        &self,
        (model, [before, after]): Inputs<'a>,
        end: f64,
    ) -> Result<(AnyModel, Draws<'a>, RunSettings), Error> {
        let samples = self.sample_count(1000)?;
        if self.sampler != Sampler::Random
            && self.sources.is_empty()
            && (before.is_some() || after.is_some())
        {
            return Err(Error::invalid(
                "sampler",
                "it serves only `vary`, and closures always draw at random; vary an input by name",
            ));
        }
        let mut draws =
            Draws::new((&model, self.run.from), &self.sources, samples, self.seed, self.sampler)?;
        (draws.before, draws.after) = (before, after);
        draws.correlate(&self.correlations)?;
        let typical = |k: u64| {
            let mut sample = model.clone();
            draws.apply((2 * k + 1) * samples / 16, &mut sample);
            sample
        };
        let is_noisy = model.definition.is_noisy();
        let run = if is_noisy {
            self.run.suited_to(&Vec::from_iter((0..8).map(typical)), end)?
        } else {
            self.run
        };
        Ok((model, draws, run))
    }

    pub fn trials(
        self,
        inputs: Inputs<'a>,
        end: f64,
        objective: &str,
    ) -> Result<Trials<'a>, Error> {
        let (model, draws, run) = self.draws(inputs, end)?;
        Trials::new(
            (model, draws),
            (run, end),
            objective,
            (self.threads, !self.one_at_a_time, self.progress),
        )
    }

    pub fn study(self, inputs: Inputs<'a>, end: f64) -> Result<Study<'a>, Error> {
        let ((model, draws, run), samples) = (self.draws(inputs, end)?, self.sample_count(1000)?);
        let (columns, series): (Vec<_>, Vec<_>) = self.tracked(&model)?.into_iter().unzip();
        let (mut indices, mut running) = (Vec::new(), Vec::new());
        for column in columns {
            match column {
                Column::Series(series) => indices.push(series.index()),
                Column::Running(statistic) => running.push(statistic),
            }
        }
        let extras = self.extras(&model, &series)?;
        let hundredth = (end / 100.0 - self.run.from / 100.0).abs();
        let every = self.every.unwrap_or(if hundredth > 0.0 { hundredth } else { 1.0 });
        let mut layout =
            OutputGrid { model: model.name().into(), samples, times: Vec::new(), series, extras };
        check_memory(&layout, (end - self.run.from).abs() / every + 1.0)?;
        let plan = Plan::new(&model, run, end, every, indices, running)?;
        layout.times.clone_from(&plan.times);
        if self.threads > 0 {
            // A number that cannot be had is bad input, to be told before the work.
            Pool::of(self.threads)?;
        }
        Ok(Study {
            threads: self.threads,
            model,
            draws,
            plan,
            layout,
            every,
            lanes: !self.one_at_a_time,
            progress: self.progress,
        })
    }

    pub fn sample_count(&self, default: u64) -> Result<u64, Error> {
        let listed = self.sources.iter().find_map(|(_, source)| match source {
            Source::Listed(values) => Some(values.len() as u64),
            Source::Spread(_) => None,
        });
        match self.samples.or(listed).unwrap_or(default) {
            0 => Err(Error::invalid("samples", "there must be at least one")),
            samples @ ..=MOST_SAMPLES => Ok(samples),
            samples => Err(Error::invalid(
                "samples",
                format!("{samples} is past the limit of {MOST_SAMPLES}"),
            )),
        }
    }

    /// What to report, each once: the series, and then the running statistics.
    fn tracked(&self, model: &AnyModel) -> Result<Vec<(Column, Tracked)>, Error> {
        let all = model.series().iter().filter(|_| self.track.is_empty());
        let mut wanted = Vec::from_iter(all.map(|series| (Column::Series(series.clone()), false)));
        let densities =
            self.densities.iter().filter(|name| name.trim() != "t").map(|name| (name, true));
        for (name, density) in self
            .track
            .iter()
            .chain(self.pairs.as_flattened())
            .map(|name| (name, false))
            .chain(densities)
        {
            wanted.extend(Column::named(model, name)?.into_iter().map(|column| (column, density)));
        }
        let mut tracked: Vec<(Column, Tracked)> = Vec::new();
        for (column, density) in wanted {
            let name = column.name();
            match tracked.iter_mut().find(|(_, known)| known.name == name) {
                Some((_, known)) => known.density |= density,
                None => {
                    let angle = matches!(&column, Column::Series(series) if series.is_angle());
                    tracked.push((column, Tracked { name, angle, density }));
                }
            }
        }
        tracked.sort_by_key(|(column, _)| matches!(column, Column::Running(_)));
        Ok(tracked)
    }

    fn extras(&self, model: &AnyModel, tracked: &[Tracked]) -> Result<Extras, Error> {
        let mut levels = self.levels.clone();
        if let Some(level) = levels.iter().find(|&&level| !(level > 0.0 && level < 1.0)) {
            return Err(Error::invalid(
                "quantiles",
                format!(
                    "a level lies between 0 and 1, as 0.95 does, and {} does not",
                    Short(*level)
                ),
            ));
        }
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        if levels.len() > MOST_LEVELS {
            return Err(Error::invalid(
                "quantiles",
                format!("{} levels are past the limit of {MOST_LEVELS}", levels.len()),
            ));
        }
        let place = |name: &String| match &Column::named(model, name)?[..] {
            [only] => Ok(tracked
                .iter()
                .position(|known| known.name == only.name())
                .expect("it is tracked")),
            members => Err(Error::invalid(
                name,
                format!("a joint density is of single series, such as {}", members[0].name()),
            )),
        };
        let pairs = self.pairs.iter().map(|[first, second]| Ok([place(first)?, place(second)?]));
        let stopping_times = self.densities.iter().any(|name| name.trim() == "t");
        if stopping_times && !model.definition.events.iter().any(|event| event.stops) {
            return Err(Error::invalid(
                "t",
                "no event of this model has a `stop`, so there are no stopping times",
            ));
        }
        Ok(Extras { levels, pairs: pairs.collect::<Result<_, Error>>()?, stopping_times })
    }
}

impl Column {
    /// One for each member of a family.
    fn named(model: &AnyModel, name: &str) -> Result<Vec<Self>, Error> {
        if let Some(statistics) = Running::parse(model, name)? {
            return Ok(statistics.into_iter().map(Self::Running).collect());
        }
        let members = model.find(name)?;
        if members[0].kind() == Kind::Parameter {
            return Err(Error::invalid(
                name,
                "it is a parameter, and only a series can be tracked",
            ));
        }
        Ok(members.iter().cloned().map(Self::Series).collect())
    }

    fn name(&self) -> String {
        match self {
            Self::Series(series) => series.name().into(),
            Self::Running(statistic) => statistic.to_string(),
        }
    }
}

/// Refuses a study whose pilot, bins and tails would not fit, before any of them is made.
fn check_memory(layout: &OutputGrid, times: f64) -> Result<(), Error> {
    let (samples, series) = (layout.samples, layout.series.len());
    let tails: usize = layout.extras.tail_rules(samples).map(|rule| 16 * rule.kept).sum();
    let smallest = super::pilot::SMALLEST as u64;
    let bytes_a_cell =
        1024 + 8 * samples.min(smallest) + if samples > smallest { 5120 + tails as u64 } else { 0 };
    let bytes = series as f64 * times * bytes_a_cell as f64;
    if bytes > MOST_MEMORY && bytes.is_finite() {
        let (need, limit) = (bytes / 1e9, MOST_MEMORY / 1e9);
        let reason = format!(
            "{series} series at {times:.3e} output times need {need:.3e} GB, past the limit of {limit} GB"
        );
        let remedies = [Remedy::ReportLessOften, Remedy::TrackFewerSeries];
        return Err(Error::invalid("ensemble", reason).offering(&remedies));
    }
    Ok(())
}
