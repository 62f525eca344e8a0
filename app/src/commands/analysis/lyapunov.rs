//! `lyapunov`: the spectrum of exponents.

use leastaction::analysis::{Lyapunov, Spectrum};
use serde_json::{Value, json};

use super::{AnalysisReport, MOST_ROWS, Outputs, abridged, progress, spaced};
use crate::commands::{Context, examples};
use crate::error::Result;
use crate::output::{Table, Units, short, warn};
use crate::plot::{Mark, Panel, Plot};
use crate::settings::{Integrate, IntegrationFlags, ModelFlags, OutputFlags, Seed, value};

/// Find the Lyapunov exponents of one motion, over 1000 units of time unless --until is given
#[derive(clap::Args)]
#[command(after_help = examples(&["lyapunov lorenz --until 5000 --plot exponents.png"]))]
pub(crate) struct LyapunovCommand {
    /// Find only this many exponents, the largest [default: all]
    #[arg(long, value_name = "K", value_parser = value::count::<usize>)]
    count: Option<usize>,
    /// Leave this much time at the start out of the averages [default: a tenth of the run]
    #[arg(long, value_name = "T", value_parser = value::non_negative)]
    transient: Option<f64>,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    integration: IntegrationFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl LyapunovCommand {
    pub(crate) fn execute(self, context: &Context) -> Result {
        let flags = &self.integration;
        let model =
            self.model.load_to_run(self.seed.seed, (flags, flags.until_long_term()), context)?;
        let outputs = Outputs::new(&self.output, &model, context)?;
        let mut analysis = Lyapunov::new(&model).integration(flags)?;
        analysis = self.count.into_iter().fold(analysis, Lyapunov::count);
        analysis = self.transient.into_iter().fold(analysis, Lyapunov::transient);
        let spectrum = analysis.on_progress(progress("lyapunov")).until(flags.until_long_term())?;
        if !spectrum.has_converged() {
            warn("some exponents have not converged: see their errors, and raise --until");
        }
        outputs.send(&Report { model: model.name(), spectrum })
    }
}

struct Report<'a> {
    model: &'a str,
    spectrum: Spectrum,
}

impl AnalysisReport for Report<'_> {
    fn json(&self) -> Value {
        let spectrum = &self.spectrum;
        json!({
            "model": self.model,
            "exponents": spectrum.exponents(),
            "errors": spectrum.errors(),
            "converged": spectrum.has_converged(),
            "chaotic": spectrum.is_chaotic(),
            "dimension": spectrum.dimension(),
            "t": spectrum.times(),
            "history": spectrum.histories(),
        })
    }

    fn table(&self, _: &Units) -> String {
        let (spectrum, exponents) = (&self.spectrum, self.spectrum.exponents());
        let show = |rate: f64| if rate.is_finite() { short(rate) } else { rate.to_string() };
        let mut table = Table::new(["", "exponent", "standard error", "at half time"]);
        for i in spaced(exponents.len(), MOST_ROWS) {
            let (history, error) =
                (&spectrum.histories()[i], format!("{:.1e}", spectrum.errors()[i]));
            table.row([
                format!("λ{}", i + 1),
                show(exponents[i]),
                error,
                show(history[history.len() / 2]),
            ]);
        }
        let mut text = format!("{table}{}\n", abridged(exponents.len() > MOST_ROWS));
        text += &format!("their sum is {}\n", show(exponents.iter().sum()));
        if exponents.iter().any(|exponent| exponent.abs() < spectrum.resolution()) {
            let least = spectrum.resolution();
            text += &format!(
                "a run of this length cannot tell an exponent within ±{least:.1e} from zero\n"
            );
        }
        if !spectrum.is_chaotic() {
            return text + "this run shows no exponential divergence";
        }
        text += &format!(
            "neighbouring motions diverge by a factor e in a time of {:.3}\n",
            exponents[0].recip()
        );
        text + &spectrum
            .dimension()
            .map_or(String::new(), |d| format!("the Kaplan–Yorke dimension is {d:.3}"))
    }

    fn header(&self) -> Vec<String> {
        let names = (0..self.spectrum.exponents().len()).map(|i| format!("exponent[{i}]"));
        std::iter::once("t".into()).chain(names).collect()
    }

    fn rows(&self) -> impl Iterator<Item = Vec<f64>> {
        self.spectrum.times().iter().enumerate().map(|(k, &time)| {
            std::iter::once(time)
                .chain(self.spectrum.histories().iter().map(|each| each[k]))
                .collect()
        })
    }

    fn picture(&self, _: &Units) -> Plot {
        let spectrum = &self.spectrum;
        let line = |i: usize| {
            let points =
                spectrum.times().iter().copied().zip(spectrum.histories()[i].iter().copied());
            Mark::line(points).label(format!("λ{} = {:.4}", i + 1, spectrum.exponents()[i]))
        };
        let lines = spaced(spectrum.exponents().len(), 8).map(line);
        let all = Panel::new("t", "estimate").mark(Mark::horizontal(0.0)).marks(lines);
        let largest = Panel::new("t", "largest exponent").mark(line(0));
        Plot::new(format!("{}: Lyapunov exponents", self.model)).panel(all).panel(largest)
    }
}
