//! `fit`: the values that explain measurements best.

use std::path::PathBuf;
use std::str::FromStr;

use leastaction::analysis::{Comparison, Estimate, Fit};
use serde_json::{Value, json};

use super::{AnalysisReport, NamedRange, Outputs, by_name, check_angles, level, progress};
use crate::commands::{Context, examples};
use crate::error::Result;
use crate::output::{Table, Units, by_rows, matrix_table, note, warn};
use crate::plot::{Color, Mark, Panel, Plot};
use crate::settings::{Integrate, ModelFlags, OutputFlags, StartFlags, Threads, samples, value};

/// The most series that are drawn.
const MOST_DRAWN: usize = 6;
/// Two unknowns whose errors are correlated beyond this are worth a warning.
const ENTANGLED: f64 = 0.9999;

/// One `NAME` or `NAME=LO..HI`, where either bound may be left out.
#[derive(Clone)]
struct Sought(NamedRange);

impl FromStr for Sought {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, ends) = text.split_once('=').unwrap_or((text, ".."));
        if name.trim().is_empty() || !ends.contains("..") {
            return Err("write it as NAME or NAME=LO..HI".into());
        }
        let (low, high) = value::ends(ends)?;
        let bound = |text: &str, none: f64| {
            if text.trim().is_empty() { Ok(none) } else { value::number(text) }
        };
        let range = bound(low, f64::NEG_INFINITY)?..=bound(high, f64::INFINITY)?;
        Ok(Self(NamedRange { name: name.split_whitespace().collect(), range, text: text.into() }))
    }
}

/// Find the parameters and starting values that explain measurements best, with their standard errors
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "run duffing --set c=0.25 --set k=2 --until 40 --every 0.1 --out swing.csv",
    "fit duffing --data swing.csv --over k --over c=0.. --plot fit.png",
]))]
pub(crate) struct FitCommand {
    /// A CSV file with a column `t` and columns named for series; repeat it for more experiments
    #[arg(long, value_name = "FILE", required = true)]
    data: Vec<PathBuf>,
    /// A parameter or a starting value to seek, within bounds if they are given; repeat it for more
    #[arg(long, value_name = "NAME[=LO..HI]", required = true)]
    over: Vec<Sought>,
    /// The standard deviation of a series' measurements, which weights them [default: from their residuals]
    #[arg(long, value_name = "SERIES=VALUE", value_parser = level)]
    sigma: Vec<(String, f64)>,
    /// Cut each record into K pieces, and estimate the start of each too; 0 forbids it [default: only if need be]
    #[arg(long, value_name = "K", value_parser = value::whole::<usize>)]
    pieces: Option<usize>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    start: StartFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl FitCommand {
    pub(crate) fn execute(self, context: &Context) -> Result {
        let model = &self.model.load_without_noise(context)?;
        let outputs = Outputs::new(&self.output, model, context)?;
        let ranges = Vec::from_iter(self.over.iter().map(|Sought(range)| range.clone()));
        check_angles(&ranges, model, context);
        let mut fit = Fit::new(model).integration(&self.start.integration())?;
        for path in &self.data {
            fit = fit.data(samples::read_record(path, model, context)?);
        }
        fit = ranges.into_iter().fold(fit, |all, over| all.over(&over.name, over.range));
        fit = self.sigma.iter().fold(fit, |all, (series, sigma)| all.sigma(series, *sigma));
        fit = self.pieces.into_iter().fold(fit, Fit::pieces);
        let estimate = fit.threads(self.threads.count()).on_progress(progress("fit")).find()?;
        if self.pieces.is_none() && estimate.pieces() > 0 {
            let count = estimate.pieces();
            note(format!(
                "no one run from the model's start follows the data, so they are fitted in {count} pieces with starts of their own"
            ));
        }
        doubts(&estimate).into_iter().for_each(warn);
        outputs.send(&Report { model: model.name(), records: self.data.len(), estimate })
    }
}

/// What a reader of the values alone would miss.
fn doubts(estimate: &Estimate) -> Vec<String> {
    let (names, correlations, mut doubts) = (estimate.names(), estimate.correlations(), Vec::new());
    match &estimate.undetermined()[..] {
        [] => {}
        [only] => doubts.push(format!("the data do not fix {only}")),
        several => doubts.push(format!(
            "the data do not fix {}, or only in combination; other values are as good",
            several.join(", ")
        )),
    }
    let mut pairs = (0..names.len()).flat_map(|i| (0..i).map(move |j| (j, i)));
    if let Some((i, j)) = pairs.find(|&pair| correlations[pair].abs() > ENTANGLED) {
        doubts.push(format!("the data can hardly separate {} from {}", names[i], names[j]));
    }
    if !estimate.at_bounds().is_empty() {
        doubts.push(format!(
            "the best value of {} is at a bound",
            estimate.at_bounds().join(" and of ")
        ));
    }
    if estimate.is_systematic() {
        let hint = if estimate.pieces() == 0 {
            "; if the start is in doubt, seek it too or use --pieces"
        } else {
            ""
        };
        doubts.push(format!("the residuals follow a pattern, as where the model misses something, so the standard errors are too small{hint}"));
    }
    let is_aliased = |each: &&Comparison| {
        turns(each.curve().iter().map(|point| point.1))
            > 2 * turns(each.fitted().iter().copied()) + 4
    };
    if let Some(each) = estimate.comparisons().iter().find(is_aliased) {
        doubts.push(format!(
            "the fitted {} oscillates between its measurements, so a slower motion may fit as well",
            each.series()
        ));
    }
    doubts
}

/// How often some values pass their mean.
fn turns(values: impl Iterator<Item = f64> + Clone) -> usize {
    let values = values.filter(|value| !value.is_nan());
    let mean = values.clone().sum::<f64>() / values.clone().count() as f64;
    let mut sides = Vec::from_iter(values.map(|value| value > mean));
    sides.dedup();
    sides.len()
}

struct Report<'a> {
    model: &'a str,
    records: usize,
    estimate: Estimate,
}

impl Report<'_> {
    fn correlations(&self) -> Vec<Vec<f64>> {
        by_rows(self.estimate.correlations().as_slice(), self.estimate.names().len())
    }

    fn series(&self) -> impl Iterator<Item = &str> {
        self.estimate.rms().iter().map(|(name, _)| &**name)
    }

    /// The measurements of a series with the model, and their residuals.
    fn panels(&self, series: &str, units: &Units) -> [Panel; 2] {
        let (scale, label) = (units.scale(series), units.label(series));
        let mut panels = [
            Panel::new("t", &label),
            Panel::new("t", format!("residual of {label}")).mark(Mark::horizontal(0.0)),
        ];
        for each in self.estimate.comparisons().iter().filter(|each| each.series() == series) {
            let (times, color) = (|| each.times().iter().copied(), Color::series(each.record()));
            let word = if self.records == 1 {
                "data".into()
            } else {
                format!("data {}", each.record() + 1)
            };
            let residuals = each
                .measured()
                .iter()
                .zip(each.fitted())
                .map(|(measured, fitted)| scale * (measured - fitted));
            let data = Mark::dots(times().zip(each.measured().iter().map(|value| scale * value)))
                .color(color)
                .label(word);
            let curve = Mark::line(each.curve().iter().map(|&(time, value)| (time, scale * value)));
            let curve = if self.records == 1 {
                curve.color(Color::series(1)).label("fit")
            } else {
                curve.color(color)
            };
            let [values, errors] = panels;
            panels = [
                values.mark(curve.size(1.2)).mark(data),
                errors.mark(Mark::dots(times().zip(residuals)).color(color)),
            ];
        }
        panels
    }
}

impl AnalysisReport for Report<'_> {
    fn json(&self) -> Value {
        let (estimate, names) = (&self.estimate, self.estimate.names());
        json!({
            "model": self.model,
            "best": by_name(names.iter().zip(estimate.best().iter().copied())),
            "standard_errors": by_name(names.iter().zip(estimate.standard_errors())),
            "correlations": self.correlations(),
            "rms": by_name(estimate.rms().iter().cloned()),
            "undetermined": estimate.undetermined(),
            "at_bounds": estimate.at_bounds(),
            "pieces": estimate.pieces(),
        })
    }

    fn table(&self, units: &Units) -> String {
        let (estimate, names) = (&self.estimate, self.estimate.names());
        let mut values = Table::new(["", "best", "standard error"]);
        for ((name, best), error) in
            names.iter().zip(estimate.best()).zip(estimate.standard_errors())
        {
            let (own, record) = name.split_at(name.find('@').unwrap_or(name.len()));
            values.numbers(
                units.label(own) + record,
                [*best, error].map(|number| number * units.scale(own)),
            );
        }
        let mut residuals = Table::new(["series", "rms residual"]);
        estimate.rms().iter().for_each(|(name, rms)| {
            residuals.numbers(units.label(name), [rms * units.scale(name)])
        });
        let correlations = matrix_table("correlation", names, names, &self.correlations())
            .filter(|_| names.len() > 1);
        format!(
            "{values}\n{}{residuals}",
            correlations.map(|table| table + "\n").unwrap_or_default()
        )
    }

    fn header(&self) -> Vec<String> {
        let columns = self.series().flat_map(|name| [name.into(), format!("fitted({name})")]);
        (self.records > 1)
            .then_some("record")
            .into_iter()
            .chain(["t"])
            .map(Into::into)
            .chain(columns)
            .collect()
    }

    /// One for each time of each record at which something was measured.
    fn rows(&self) -> impl Iterator<Item = Vec<f64>> {
        self.estimate.comparisons().chunk_by(|a, b| a.record() == b.record()).flat_map(move |own| {
            let found = |name| own.iter().find(|each| each.series() == name);
            let mut cursors: Vec<(Option<&Comparison>, usize)> =
                self.series().map(|name| (found(name), 0)).collect();
            let next =
                |&(each, row): &(Option<&Comparison>, usize)| each?.times().get(row).copied();
            std::iter::from_fn(move || {
                let time = cursors.iter().filter_map(next).reduce(f64::min)?;
                let mut row = Vec::from_iter(
                    (self.records > 1)
                        .then(|| own[0].record() as f64 + 1.0)
                        .into_iter()
                        .chain([time]),
                );
                for cursor in &mut cursors {
                    let each = cursor.0.filter(|_| next(cursor) == Some(time));
                    row.extend(each.map_or([f64::NAN; 2], |each| {
                        [each.measured()[cursor.1], each.fitted()[cursor.1]]
                    }));
                    cursor.1 += usize::from(each.is_some());
                }
                Some(row)
            })
        })
    }

    fn picture(&self, units: &Units) -> Plot {
        let plot = Plot::new(format!("{}: fit", self.model)).columns(self.series().count().min(2));
        self.series()
            .take(MOST_DRAWN)
            .flat_map(|series| self.panels(series, units))
            .fold(plot, Plot::panel)
    }
}
