//! `probability`: how likely a run is to pass a limit.

use leastaction::__private::split_comparison;
use leastaction::ensemble::Probability;
use serde_json::{Value, json};

use super::{AnalysisReport, Outputs, check_varied, objective_unit};
use crate::commands::{Context, examples};
use crate::error::Result;
use crate::output::{Table, Units, progress_bar, short, warn};
use crate::plot::{Color, Mark, Panel, Plot};
use crate::remedy::worded;
use crate::settings::{
    InputFlags, Integrate, IntegrationFlags, ModelFlags, OutputFlags, Threads, value,
};

/// Find how likely a run is to pass a limit, however rare that is
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "probability shear-building --vary 'strength=lognormal(0,0.3)' --until 15 --that 'max(drift)>0.1'",
]))]
pub(crate) struct ProbabilityCommand {
    /// An objective and a number to compare it with, as in `max(x)>2` or `t<5`
    #[arg(long, value_name = "CONDITION", value_parser = condition)]
    that: Condition,
    #[command(flatten)]
    inputs: InputFlags,
    /// The most runs to make [default: 100000, or the rows of --samples-from]
    #[arg(long, value_name = "N", value_parser = value::count::<u64>)]
    samples: Option<u64>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    integration: IntegrationFlags,
    #[command(flatten)]
    output: OutputFlags,
}

#[derive(Clone)]
struct Condition {
    objective: String,
    comparison: String,
    limit: f64,
}

fn condition(text: &str) -> Result<Condition, String> {
    let [objective, comparison, limit] = split_comparison(text)
        .ok_or("compare an objective with a number, in quotes, as in 'max(x)>2'")?;
    let limit = value::number(limit)?;
    Ok(Condition { objective: objective.into(), comparison: comparison.into(), limit })
}

impl ProbabilityCommand {
    pub(crate) fn execute(self, context: &Context) -> Result {
        let (model, flags) = (self.model.load(context)?, &self.integration);
        let outputs = Outputs::new(&self.output, &model, context)?;
        let Condition { objective, comparison, limit } = &self.that;
        let bar = progress_bar(self.samples.unwrap_or(100_000), "sampling");
        let (ensemble, varied) = self.inputs.ensemble(&model, context)?;
        check_varied(&varied, std::slice::from_ref(objective), &model, flags.from, context);
        let found = (self.samples.into_iter().fold(ensemble, |all, count| all.samples(count)))
            .integration(flags)?
            .threads(self.threads.count())
            .on_samples(|samples| bar.inc(samples))
            .probability(&format!("{objective}{comparison}{limit:e}"), flags.until())?;
        bar.finish_and_clear();
        flags.announce(found.method(), context);
        if let Some(first) = found.first_failure() {
            warn(format!(
                "{} runs failed before the matter was decided; the interval's upper end counts them as meeting \
                 the condition, and the estimate does not; the first: {}",
                found.failed(),
                worded(first)
            ));
        }
        outputs.send(&Report { model: model.name(), that: &self.that, found })
    }
}

struct Report<'a> {
    model: &'a str,
    that: &'a Condition,
    found: Probability,
}

impl Report<'_> {
    /// Each limit on the way and the one that was asked for, with the chance to pass it.
    fn levels(&self) -> impl Iterator<Item = (f64, f64)> {
        self.found.levels().iter().copied().chain([(self.that.limit, self.found.estimate())])
    }
}

impl AnalysisReport for Report<'_> {
    fn json(&self) -> Value {
        let found = &self.found;
        let level =
            |&(limit, chance): &(f64, f64)| json!({ "limit": limit, "probability": chance });
        json!({
            "model": self.model,
            "probability": found.estimate(),
            "interval": found.interval(),
            "runs": found.runs(),
            "failed": found.failed(),
            "levels": Vec::from_iter(found.levels().iter().map(level)),
        })
    }

    fn table(&self, units: &Units) -> String {
        let (Condition { objective, comparison, limit }, found) = (self.that, &self.found);
        let ((scale, label), [low, high]) = (objective_unit(objective, units), found.interval());
        let event = format!("{label} {comparison} {}", short(limit * scale));
        let mut text = match found.estimate() {
            0.0 => format!(
                "No run had {event}. With 95% confidence, the probability is below {high:.2e}.\n"
            ),
            chance => format!(
                "P({event}) = {chance:.2e}, with the 95% interval {low:.2e} to {high:.2e}.\n"
            ),
        };
        if found.levels().is_empty() {
            return text + &format!("It was found from {} runs, by plain sampling.", found.runs());
        }
        let mut table = Table::new(["limit", "probability"]);
        self.levels()
            .for_each(|(limit, chance)| table.row([short(limit * scale), format!("{chance:.2e}")]));
        text +=
            &format!("It was found from {} runs, by subset simulation:\n\n{table}", found.runs());
        text
    }

    fn header(&self) -> Vec<String> {
        vec!["limit".into(), "probability".into()]
    }

    fn rows(&self) -> impl Iterator<Item = Vec<f64>> {
        self.levels().map(|(limit, chance)| vec![limit, chance])
    }

    fn picture(&self, units: &Units) -> Plot {
        let (scale, label) = objective_unit(&self.that.objective, units);
        let points = || self.levels().map(|(limit, chance)| (limit * scale, chance));
        let [low, high] = self.found.interval();
        // A logarithmic axis has no zero, so an upper bound is drawn two decades long.
        let ends = [if low > 0.0 { low } else { high / 100.0 }, high];
        let interval = Mark::line(ends.map(|end| (self.that.limit * scale, end)));
        let panel = Panel::new(format!("limit of {label}"), "probability to pass it")
            .log_y()
            .mark(Mark::line(points()).color(Color::series(0)))
            .mark(interval.color(Color::series(1)).size(3.0).label("95% interval"))
            .mark(Mark::dots(points()).color(Color::series(0)));
        Plot::new(self.model).panel(panel)
    }
}
