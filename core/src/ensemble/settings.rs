//! Checks a study's settings against its model and the limits.

use super::Pool;
use super::draws::{Change, Draws, Sampler, Source};
use super::part::{OutputGrid, Tracked};
use super::study::{Progress, Study};
use crate::run::{Plan, RunSettings};
use crate::{AnyModel, Error, Kind, Remedy};

/// A count of samples stays exact as an `f64` far beyond this.
const MOST_SAMPLES: u64 = 1_000_000_000_000;
/// The most memory that the statistics may need, in bytes.
const MOST_MEMORY: f64 = 8e9;

/// Whatever does not depend on the model's type, so that checking it is compiled once.
#[derive(Default)]
pub(super) struct Settings<'a> {
    pub samples: Option<u64>,
    pub seed: u64,
    pub sampler: Sampler,
    pub sources: Vec<(String, Source)>,
    pub run: RunSettings,
    pub every: Option<f64>,
    pub track: Vec<String>,
    pub densities: Vec<String>,
    pub threads: usize,
    pub one_at_a_time: bool,
    pub progress: Option<Progress<'a>>,
}

impl<'a> Settings<'a> {
    pub fn study(
        self,
        model: AnyModel,
        end: f64,
        before: Option<Change<'a>>,
        after: Option<Change<'a>>,
    ) -> Result<Study<'a>, Error> {
        let samples = self.sample_count()?;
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

        let (indices, series): (Vec<_>, Vec<_>) = self.tracked(&model)?.into_iter().unzip();
        let hundredth = (end / 100.0 - self.run.from / 100.0).abs();
        let every = self.every.unwrap_or(if hundredth > 0.0 { hundredth } else { 1.0 });
        check_memory(samples, series.len(), (end - self.run.from).abs() / every + 1.0)?;
        let plan = Plan::new(&model, self.run, end, every, indices)?;
        let layout =
            OutputGrid { model: model.name().into(), samples, times: plan.times.to_vec(), series };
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

    fn sample_count(&self) -> Result<u64, Error> {
        let listed = self.sources.iter().find_map(|(_, source)| match source {
            Source::Listed(values) => Some(values.len() as u64),
            Source::Spread(_) => None,
        });
        match self.samples.or(listed).unwrap_or(1000) {
            0 => Err(Error::invalid("samples", "there must be at least one")),
            samples @ ..=MOST_SAMPLES => Ok(samples),
            samples => Err(Error::invalid(
                "samples",
                format!("{samples} is past the limit of {MOST_SAMPLES}"),
            )),
        }
    }

    /// The series to report, each once, with its index in the model.
    fn tracked(&self, model: &AnyModel) -> Result<Vec<(usize, Tracked)>, Error> {
        let mut wanted =
            if self.track.is_empty() { vec![(model.series(), false)] } else { Vec::new() };
        for (names, density) in [(&self.track, false), (&self.densities, true)] {
            for name in names {
                let members = model.find(name)?;
                if members[0].kind() == Kind::Parameter {
                    return Err(Error::invalid(
                        name,
                        "it is a parameter, and only a series can be tracked",
                    ));
                }
                wanted.push((members, density));
            }
        }
        let mut tracked: Vec<(usize, Tracked)> = Vec::new();
        for (members, density) in wanted {
            for member in members {
                match tracked.iter_mut().find(|(index, _)| *index == member.index()) {
                    Some((_, known)) => known.density |= density,
                    None => tracked.push((
                        member.index(),
                        Tracked { name: member.name().into(), angle: member.is_angle(), density },
                    )),
                }
            }
        }
        Ok(tracked)
    }
}

/// Refuses a study whose pilot and bins would not fit, before any of them is made.
fn check_memory(samples: u64, series: usize, times: f64) -> Result<(), Error> {
    let smallest = super::pilot::SMALLEST as u64;
    let bytes_a_cell = 1024 + 8 * samples.min(smallest) + if samples > smallest { 5120 } else { 0 };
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
