//! What is sought, and how much each measurement counts.

use super::record::{Channel, Experiment};
use super::{WHAT, Wishes};
use crate::analysis::setup::{Setup, check_distinct};
use crate::analysis::tangent::VariationalSystem;
use crate::error::Short;
use crate::run::RunSettings;
use crate::{AnyModel, Error, Kind, Method, Remedy, Variable};

const MOST_UNKNOWNS: usize = 500;

/// A parameter, or a starting value of one record.
pub(super) struct Unknown {
    pub name: String,
    pub input: Variable,
    pub record: Option<usize>,
    pub bounds: [f64; 2],
    pub guess: f64,
}

/// A series of which some record has measurements.
pub(super) struct Observed {
    pub series: Variable,
    /// How much those vary.
    pub spread: f64,
    /// Their standard deviation about the truth, if the caller has given it.
    pub sigma: Option<f64>,
}

pub(super) struct Problem<'a> {
    pub run: RunSettings,
    pub experiments: Vec<Experiment>,
    pub observed: Vec<Observed>,
    pub unknowns: Vec<Unknown>,
    pub progress: &'a (dyn Fn(f64) + Sync),
}

impl<'a> Problem<'a> {
    pub fn new(setup: &'a Setup, wishes: &Wishes) -> Result<Self, Error> {
        setup.check_repeatable(WHAT)?;
        if wishes.records.is_empty() {
            return Err(Error::invalid("data", "give the measurements to fit"));
        }
        let experiment = |record| Experiment::new(record, &setup.model, setup.run.from);
        let experiments = wishes.records.iter().map(experiment).collect::<Result<Vec<_>, _>>()?;
        for each in &experiments {
            setup.check_model(&each.model, each.times[each.times.len() - 1])?;
        }
        let (observed, unknowns) =
            (observed(setup, wishes, &experiments)?, unknowns(setup, wishes, &experiments)?);
        let definition = &setup.model.definition;
        let count =
            unknowns.iter().filter(|each| each.record.is_none_or(|record| record == 0)).count();
        VariationalSystem::check(
            WHAT,
            definition,
            count,
            setup.run.method,
            Some(Remedy::NameInputs),
        )?;
        // Unless the caller has set a budget, a guess that makes the motion far faster than the data fails early.
        let (mut run, rows) =
            (setup.run, experiments.iter().map(|each| each.times.len() as u64).max().unwrap_or(0));
        if run.method.max_steps == Method::default().max_steps && run.method.fixed_step().is_none()
        {
            run.method.max_steps = 200_000 + 100 * rows;
        }
        let problem = Self { run, experiments, observed, unknowns, progress: &setup.progress };
        if problem.measurements() <= problem.unknowns.len() {
            let reason = format!(
                "{} measurements cannot fix {} unknowns",
                problem.measurements(),
                problem.unknowns.len()
            );
            return Err(Error::invalid("data", reason));
        }
        Ok(problem)
    }

    pub fn measurements(&self) -> usize {
        self.experiments
            .iter()
            .flat_map(|each| &each.channels)
            .map(|channel| channel.present().count())
            .sum()
    }

    /// The place of a channel's series among those that are observed.
    pub fn place_of(&self, channel: &Channel) -> usize {
        self.observed
            .iter()
            .position(|each| each.series == channel.series)
            .expect("every channel is listed")
    }

    /// The places of the unknowns on which a record depends.
    pub fn unknowns_of(&self, record: usize) -> impl Iterator<Item = usize> {
        (0..self.unknowns.len())
            .filter(move |&j| self.unknowns[j].record.is_none_or(|own| own == record))
    }

    /// The model of a record, with these values of the unknowns.
    pub fn model(&self, record: usize, values: &[f64]) -> AnyModel {
        let mut model = self.experiments[record].model.clone();
        self.unknowns_of(record).for_each(|j| model.assign(&self.unknowns[j].input, values[j]));
        model
    }
}

fn observed(
    setup: &Setup,
    wishes: &Wishes,
    experiments: &[Experiment],
) -> Result<Vec<Observed>, Error> {
    let mut observed: Vec<Observed> = Vec::new();
    for channel in experiments.iter().flat_map(|each| &each.channels) {
        let spread = channel.spread();
        match observed.iter_mut().find(|each| each.series == channel.series) {
            Some(known) => known.spread = known.spread.max(spread),
            None => observed.push(Observed { series: channel.series.clone(), spread, sigma: None }),
        }
    }
    for (name, sigma) in &wishes.sigmas {
        let members = setup.model.find(name)?;
        if !(*sigma > 0.0 && sigma.is_finite()) {
            return Err(Error::invalid(
                name,
                format!("its sigma must be positive and finite, not {}", Short(*sigma)),
            ));
        }
        if observed
            .iter_mut()
            .filter(|each| members.contains(&each.series))
            .map(|each| each.sigma = Some(*sigma))
            .count()
            == 0
        {
            return Err(Error::invalid(
                name,
                "it is given a sigma, and no record has measurements of it",
            ));
        }
    }
    for each in observed.iter_mut().filter(|each| !each.spread.is_normal()) {
        let reason = match each.spread < 1.0 {
            true => {
                "all its measurements are zero, which gives their errors no size; give its sigma"
            }
            false => "its measurements are too large to square",
        };
        each.spread = each.sigma.ok_or_else(|| Error::invalid(each.series.name(), reason))?;
    }
    Ok(observed)
}

fn unknowns(
    setup: &Setup,
    wishes: &Wishes,
    experiments: &[Experiment],
) -> Result<Vec<Unknown>, Error> {
    let mut inputs = Vec::new();
    for span in &wishes.spans {
        if span.low.partial_cmp(&span.high).is_none_or(|order| order.is_ge()) {
            return Err(Error::invalid(
                &span.name,
                format!("the range {}..{} must rise", Short(span.low), Short(span.high)),
            ));
        }
        inputs
            .extend(setup.inputs(&span.name)?.iter().map(|member| (member, [span.low, span.high])));
    }
    check_distinct(inputs.iter().map(|each| each.0))?;
    let per_record = inputs.iter().filter(|each| each.0.kind() != Kind::Parameter).count();
    let count = inputs.len() + per_record * (experiments.len() - 1);
    if !(1..=MOST_UNKNOWNS).contains(&count) {
        return Err(Error::invalid(
            "over",
            format!("give from 1 to the limit of {MOST_UNKNOWNS} unknowns, not {count}"),
        ));
    }
    let mut unknowns = Vec::new();
    for (input, bounds @ [low, high]) in inputs {
        let mut add = |name: String, record: Option<usize>, guess: f64| {
            let middle = Some(low.midpoint(high))
                .filter(|middle| middle.is_finite() && !(low..=high).contains(&guess));
            let guess = middle.unwrap_or(guess.clamp(low, high));
            unknowns.push(Unknown { name, input: input.clone(), record, bounds, guess });
        };
        if experiments.iter().any(|each| each.fixed.contains(input)) {
            return Err(Error::invalid(
                input.name(),
                "a record gives its value, so it cannot be sought",
            ));
        } else if input.kind() == Kind::Parameter {
            add(input.name().into(), None, setup.model.parameters[input.index()]);
            continue;
        }
        for (record, each) in experiments.iter().enumerate() {
            // A measurement at the start is the best guess at it.
            let channel = each
                .channels
                .iter()
                .find(|channel| channel.series == *input && each.times[0] == setup.run.from);
            let measured = channel.map(|channel| channel.values[0]).filter(|value| !value.is_nan());
            let guess =
                measured.unwrap_or(each.model.projected_at(setup.run.from)?.series(input.index()));
            let name = if experiments.len() == 1 {
                input.name().into()
            } else {
                format!("{}@{}", input.name(), record + 1)
            };
            add(name, Some(record), guess);
        }
    }
    Ok(unknowns)
}
