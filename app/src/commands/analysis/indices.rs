//! `indices`: which input matters.

use leastaction::ensemble::{Indices, SobolIndex};
use serde_json::{Value, json};

use super::{
    AnalysisReport, MOST_ROWS, Outputs, abridged, by_name, check_varied, warn_of_failures,
};
use crate::commands::{Context, examples};
use crate::error::Result;
use crate::output::{Table, Units, progress_bar};
use crate::plot::{Color, Mark, Panel, Plot};
use crate::settings::{
    InputFlags, Integrate, IntegrationFlags, ModelFlags, OutputFlags, Threads, value,
};

/// A picture shows this many inputs: those that matter most.
const MOST_BARS: usize = 8;

/// Find which inputs the variance of an objective is due to, by Sobol's indices
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "indices double-pendulum --vary 'a=uniform(0,1)' --vary 'b=uniform(0,1)' --until 2 --report 'max(b)'",
]))]
pub(crate) struct IndicesCommand {
    /// A series at the end, `t`, or `max(x)`, `min(x)`, `mean(x)` or `rms(x)` over the run
    #[arg(long, value_name = "OBJECTIVE")]
    report: String,
    #[command(flatten)]
    inputs: InputFlags,
    /// How many samples to draw; each takes two runs more than there are inputs
    #[arg(long, value_name = "N", default_value = "4096", value_parser = value::count::<u64>)]
    samples: u64,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    integration: IntegrationFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl IndicesCommand {
    pub(crate) fn execute(self, context: &Context) -> Result {
        let (model, flags) = (self.model.load(context)?, &self.integration);
        let outputs = Outputs::new(&self.output, &model, context)?;
        let bar = progress_bar(0, "sampling");
        let (ensemble, varied) = self.inputs.ensemble(&model, context)?;
        check_varied(&varied, std::slice::from_ref(&self.report), &model, flags.from, context);
        let inputs: usize =
            varied.iter().map(|one| model.find(&one.name).map_or(0, <[_]>::len)).sum();
        bar.set_length(
            self.samples.saturating_mul(inputs as u64 + 2 + u64::from(model.is_random())),
        );
        let found = (ensemble.samples(self.samples).integration(flags)?)
            .threads(self.threads.count())
            .on_samples(|samples| bar.inc(samples))
            .indices(&self.report, flags.until())?;
        bar.finish_and_clear();
        flags.announce(found.method(), context);
        warn_of_failures(found.failed() as usize, found.first_failure(), "runs");
        outputs.send(&Report { model: model.name(), objective: self.report.trim(), found })
    }
}

struct Report<'a> {
    model: &'a str,
    objective: &'a str,
    found: Indices,
}

impl Report<'_> {
    /// The numbers of the inputs, from the greatest total index down.
    fn ranked(&self) -> Vec<usize> {
        let total = self.found.total();
        let mut order = Vec::from_iter(0..total.len());
        order.sort_by(|&a, &b| total[b].value.total_cmp(&total[a].value));
        order
    }

    fn bars(&self, title: &str, indices: &[SobolIndex]) -> Panel {
        let marks = self.ranked().into_iter().take(MOST_BARS).enumerate().flat_map(|(rank, i)| {
            let (at, SobolIndex { value, interval, .. }) = (rank as f64 + 1.0, indices[i]);
            let bar = Mark::band([at - 0.35, at + 0.35].map(|x| (x, 0.0, value)));
            [
                bar.color(Color::series(rank)).opacity(0.8).label(&self.found.inputs()[i]),
                Mark::line(interval.map(|end| (at, end))).color(Color::INK),
            ]
        });
        let count = indices.len().min(MOST_BARS) as f64;
        Panel::new("rank", "share of the variance")
            .title(title)
            .x_range(0.4, count + 0.6)
            .y_range(0.0, 1.0)
            .marks(marks)
    }
}

impl AnalysisReport for Report<'_> {
    fn json(&self) -> Value {
        let found = &self.found;
        let each = |indices: &[SobolIndex], of: fn(&SobolIndex) -> Value| {
            by_name(found.inputs().iter().zip(indices.iter().map(of)))
        };
        json!({
            "model": self.model,
            "objective": self.objective,
            "first": each(found.first(), |index| json!(index.value)),
            "total": each(found.total(), |index| json!(index.value)),
            "first_interval": each(found.first(), |index| json!(index.interval)),
            "total_interval": each(found.total(), |index| json!(index.interval)),
            "variance": found.variance(),
            "runs": found.runs(),
            "failed": found.failed(),
        })
    }

    fn table(&self, _: &Units) -> String {
        let (found, mut table) =
            (&self.found, Table::new(["input", "first", "± 95%", "total", "± 95%"]));
        for i in self.ranked().into_iter().take(MOST_ROWS) {
            let numbers = [found.first()[i], found.total()[i]]
                .map(|it| [it.value, it.interval[1] - it.value]);
            let cells = numbers.as_flattened().iter().map(|number| format!("{number:.4}"));
            table.row([found.inputs()[i].clone()].into_iter().chain(cells));
        }
        format!(
            "Shares of the variance of {}, from {} runs:\n\n{table}\n\
             first: due to the input alone; total: with its interactions\n{}",
            self.objective,
            found.runs(),
            abridged(found.inputs().len() > MOST_ROWS)
        )
    }

    fn header(&self) -> Vec<String> {
        let columns = |name| {
            ["first", "total"]
                .map(|kind| ["", "_low", "_high"].map(|end| format!("{kind}({name}){end}")))
        };
        self.found.inputs().iter().flat_map(columns).flatten().collect()
    }

    fn rows(&self) -> impl Iterator<Item = Vec<f64>> {
        let pairs =
            self.found.first().iter().zip(self.found.total()).flat_map(<[&SobolIndex; 2]>::from);
        std::iter::once(pairs.flat_map(|it| [it.value, it.interval[0], it.interval[1]]).collect())
    }

    fn picture(&self, _: &Units) -> Plot {
        Plot::new(format!("{}, {}", self.model, self.objective))
            .columns(2)
            .panel(self.bars("first order", self.found.first()))
            .panel(self.bars("total", self.found.total()))
    }
}
