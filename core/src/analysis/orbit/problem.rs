//! What closes an orbit, and how the model depends on the parameter of a branch.

use crate::analysis::newton::refined;
use crate::analysis::setup::Setup;
use crate::analysis::surface::{Returns, Surface};
use crate::analysis::tangent::{VariationalSystem, held_by};
use crate::model::constraint::support;
use crate::model::{Point, Trigger, assembly};
use crate::run::RunSettings;
use crate::{AnyModel, Error, Method, Remedy, Variable};

const MOST_CYCLES: usize = 1024;
/// The most steps of one run, unless the caller has set a budget. A motion that never returns ends there.
/// Steps whose length the caller limits may be 25 times as many.
const MOST_STEPS: u64 = 200_000;

/// What λ is.
#[derive(Clone)]
pub(in crate::analysis) enum Varied {
    Nothing,
    /// The value of all these parameters.
    Parameters(Vec<Variable>),
    Energy,
}

pub(in crate::analysis) struct Problem {
    pub what: &'static str,
    pub model: AnyModel,
    pub run: RunSettings,
    pub surface: Surface,
    pub cycles: usize,
    pub energy: Option<f64>,
    pub varied: Varied,
    /// The unit of λ.
    pub range: f64,
}

/// The model at one value of λ.
pub(in crate::analysis) struct Setting {
    /// Its declared start, which holds the parameters and all that follows from them.
    start: Point,
    /// The derivative of that held bank by λ in its unit; empty if it is zero.
    pub slopes: Vec<f64>,
    /// The period of the drive, and its derivative by λ in its unit.
    pub period: Option<[f64; 2]>,
}

impl Problem {
    pub fn new(what: &'static str, setup: &Setup, returns: &Returns) -> Result<Self, Error> {
        setup.check(setup.run.from)?;
        setup.check_repeatable(what)?;
        let (definition, surface) = (&setup.model.definition, Surface::new(setup, returns)?);
        let count = definition.layout.variables() + 1;
        VariationalSystem::check(what, definition, count, setup.run.method, None)?;
        let ticks = |name: &str| {
            definition
                .events
                .iter()
                .any(|rule| rule.label == name && rule.trigger == Trigger::Every)
        };
        if let Surface::Event(name) = &surface
            && ticks(name)
        {
            return Err(
                Error::invalid(name, "it fires by the clock").offering(&[Remedy::GivePeriod])
            );
        }
        let cycles = returns.cycles.unwrap_or(1);
        if !(1..=MOST_CYCLES).contains(&cycles) {
            return Err(Error::invalid(
                "cycles",
                format!("{cycles} is not from 1 to the limit of {MOST_CYCLES}"),
            ));
        }
        match (returns.energy, &surface) {
            (Some(energy), _) if !energy.is_finite() => {
                return Err(Error::not_finite("energy", energy));
            }
            (Some(_), Surface::Period(_)) => {
                return Err(Error::invalid(
                    "energy",
                    "it picks an orbit that closes at a section or an event",
                ));
            }
            (Some(_), _) if setup.model.find("energy").is_err() => {
                return Err(Error::invalid("energy", "the model has none"));
            }
            _ => {}
        }
        let mut method = refined(setup.run.method);
        if method.max_steps == Method::default().max_steps {
            let is_limited = method.fixed_step().is_some() || method.max_step.is_finite();
            method = method.max_steps(if is_limited { 25 * MOST_STEPS } else { MOST_STEPS });
        }
        let (model, run, energy) =
            (setup.model.clone(), RunSettings { method, ..setup.run }, returns.energy);
        Ok(Self { what, model, run, surface, cycles, energy, varied: Varied::Nothing, range: 1.0 })
    }

    /// The relative error of a run.
    pub fn tolerance(&self) -> f64 {
        self.run.method.tolerance.level()
    }

    pub fn model_at(&self, value: f64) -> AnyModel {
        let mut model = self.model.clone();
        if let Varied::Parameters(members) = &self.varied {
            members.iter().for_each(|member| model.assign(member, value));
        }
        model
    }

    pub fn setting(&self, value: f64) -> Result<Setting, Error> {
        let model = self.model_at(value);
        let (start, mut slopes) = (model.projected_at(self.run.from)?, Vec::new());
        if let Varied::Parameters(members) = &self.varied {
            slopes.extend(held_by(&model, &start, members).iter().map(|slope| slope * self.range));
        }
        let Surface::Period(formula) = &self.surface else {
            return Ok(Setting { start, slopes, period: None });
        };
        // The formula is the caller's, so its derivative is a difference. That steers the steps, and moves no answer.
        let (period, change) =
            (formula.of(&model)?, 1e-7 * if value == 0.0 { self.range } else { value.abs() });
        let slope = (formula.of(&self.model_at(value + change))? - period) / change * self.range;
        Ok(Setting { start, slopes, period: Some([period, slope]) })
    }
}

impl Setting {
    /// Gives a point these parameters, and makes it a state that a run can go on from.
    pub fn seat(&self, point: &mut Point) -> Result<(), String> {
        point.take_parameters(&self.start);
        assembly::restore(point)?;
        assembly::clear_walls(point);
        support::hold(point);
        Ok(())
    }
}
