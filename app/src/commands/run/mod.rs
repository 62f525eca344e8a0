//! `run`: one trajectory.

mod picture;
mod report;

use leastaction::{AnyModel, Scheme, Simulation, Trajectory};

use super::{Context, examples};
use crate::error::{Error, Result};
use crate::output::{DATA_FORMATS, OutputFile, print_json, print_text, progress, warn};
use crate::plot::PictureFile;
use crate::remedy::with_flags;
use crate::scene::Animation;
use crate::settings::{Integrate, IntegrationFlags, ModelFlags, OutputFlags, Seed, tracked, value};
use report::Report;

/// A curve through this many points looks smooth.
const SMOOTH: usize = 2000;

/// Integrate one trajectory
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "run double-pendulum --set a=120deg --until 10 --every 0.01 --out swing.csv",
    "run chain-5 --plot motion.gif",
    "run lorenz --until 50 --phase x,z --plot butterfly.png",
]))]
pub(super) struct Run {
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    integration: IntegrationFlags,
    /// Report at this interval [default: after every step]
    #[arg(long, value_name = "DT", value_parser = value::positive, help_heading = "Output")]
    every: Option<f64>,
    /// Report this series or family alone, or its max(x), min(x), mean(x) or rms(x) so far; repeat it for more [default: all]
    #[arg(long, value_name = "NAME", help_heading = "Output")]
    track: Vec<String>,
    /// Plot one series against another, and not against time
    #[arg(long, value_name = "X,Y", help_heading = "Output")]
    phase: Option<String>,
    #[command(flatten)]
    output: OutputFlags,
}

/// A trajectory, whole or as far as it got.
struct Outcome {
    path: Trajectory,
    failure: Option<String>,
}

impl Run {
    pub(super) fn execute(self, context: &Context) -> Result {
        let flags = &self.integration;
        let model = self.model.load_to_run(self.seed.seed, (flags, flags.until()), context)?;
        let names = self.tracked(&model)?;
        let phase =
            self.phase.as_deref().map(|pair| picture::phase_pair(&model, pair)).transpose()?;
        let data = self.output.data_file(DATA_FORMATS)?;
        let picture = self.output.picture_file(context)?;

        let on_warning = |warning: &_| warn(warning);
        let outcome = self.finish(self.simulation(&model, self.every)?.on_warning(on_warning))?;
        let report = Report::new(&model, &outcome, &names)?;
        if let Some(file) = data.and_then(|file| outcome.destination(file)) {
            report.save(&file)?;
        }
        if let Some(PictureFile { file, style }) = picture
            && let Some(file) = outcome.destination(file)
        {
            self.draw(&model, &outcome, &names, phase, &PictureFile { file, style })?;
        }
        let table = || print_text(report.table(&self.output.units(&model)));
        let printed = if context.json { print_json(&report) } else { table() };
        outcome.failure.map_or(printed, |failure| Err(Error::Failed(failure)))
    }

    /// The names of the series to report.
    fn tracked(&self, model: &AnyModel) -> Result<Vec<String>> {
        if self.track.is_empty() {
            return Ok(model.series().iter().map(|series| series.name().to_owned()).collect());
        }
        let mut names = Vec::new();
        for name in &self.track {
            for member in tracked(model, "--track", name)? {
                if !names.contains(&member) {
                    names.push(member);
                }
            }
        }
        Ok(names)
    }

    fn simulation(&self, model: &AnyModel, every: Option<f64>) -> Result<Simulation<AnyModel>> {
        let simulation = Simulation::new(model).integration(&self.integration)?;
        let simulation = self.track.iter().fold(simulation, |all, name| all.track(name.trim()));
        let simulation = simulation.on_progress(progress("run"));
        Ok(every.into_iter().fold(simulation, Simulation::every))
    }

    fn finish(&self, simulation: Simulation<AnyModel>) -> Result<Outcome> {
        match simulation.until(self.integration.until()) {
            Ok(path) => Ok(Outcome { path, failure: None }),
            Err(leastaction::Error::Failed(failure)) => {
                let message = with_flags(&failure.to_string(), failure.cause().remedies());
                match failure.into_so_far().filter(|path| !path.times().is_empty()) {
                    Some(path) => Ok(Outcome { path, failure: Some(message) }),
                    None => Err(Error::Failed(message)),
                }
            }
            Err(error) => Err(error.into()),
        }
    }

    fn draw(
        &self,
        model: &AnyModel,
        outcome: &Outcome,
        names: &[String],
        phase: Option<[String; 2]>,
        file: &PictureFile,
    ) -> Result {
        let units = self.output.units(model);
        let times = outcome.path.times();
        let span = (times[times.len() - 1] - times[0]).abs();
        if file.file.extension() == "gif" && phase.is_none() {
            let animation = Animation::new(model, span);
            let frames = self.finish(self.simulation(model, animation.interval())?)?;
            return animation.save(model.name(), &frames.path, file);
        }
        // The steps of a high-order method are too far apart to draw, so the run is sampled again.
        let is_smooth = outcome.path.method().scheme() != Scheme::Heun;
        let coarse = is_smooth && self.every.is_none() && times.len() < 10 * SMOOTH && span > 0.0;
        let samples = SMOOTH.max(if phase.is_some() { 16 * times.len() } else { 4 * times.len() });
        let finer = coarse
            .then(|| self.finish(self.simulation(model, Some(span / samples as f64)).ok()?).ok())
            .flatten();
        let path = &finer.as_ref().unwrap_or(outcome).path;
        match phase {
            Some(pair) => picture::phase(model, path, &pair, &units)?.save(file),
            None => {
                picture::time_series(model, path, names, !self.track.is_empty(), &units)?.save(file)
            }
        }
    }
}

impl Outcome {
    /// Where a result goes. That of a failed run takes a new name, and so never replaces another.
    fn destination(&self, file: OutputFile) -> Option<OutputFile> {
        if self.failure.is_none() {
            return Some(file);
        }
        let names = (1..100).map(|copy| match copy {
            1 => format!("partial.{}", file.extension()),
            _ => format!("partial-{copy}.{}", file.extension()),
        });
        let path =
            names.map(|name| file.path().with_extension(name)).find(|path| !path.exists())?;
        let file = OutputFile::check("--out", &path, &[]).ok()?;
        warn(format!("the results up to the failure go to {}", path.display()));
        Some(file)
    }
}
