//! What a motion returns to: a phase of its drive, a section or an event.

mod finder;

use std::sync::Arc;

pub(super) use finder::Finder;

use super::setup::Setup;
use crate::error::Short;
use crate::model::Trigger;
use crate::{AnyModel, Error, Kind, Remedy, Variable};

/// Which crossings of a section count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Direction {
    /// Those at which the series grows with time.
    #[default]
    Up,
    /// Those at which it falls.
    Down,
    /// All.
    Both,
    /// Those at which the momentum conjugate to the section's coordinate is positive.
    PositiveMomentum,
    /// Those at which it is negative.
    NegativeMomentum,
}

type Formula = dyn Fn(&[f64]) -> f64 + Send + Sync;

/// The period of a drive, as a function of the parameters with these names.
#[derive(Clone)]
pub(super) struct Period {
    names: Vec<String>,
    formula: Arc<Formula>,
}

impl Period {
    pub fn new(names: &[&str], formula: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self {
            names: names.iter().map(|name| name.trim().into()).collect(),
            formula: Arc::new(formula),
        }
    }

    pub fn of(&self, model: &AnyModel) -> Result<f64, Error> {
        let value = |name: &String| match model.find(name)? {
            [one] if one.kind() == Kind::Parameter => Ok(model.parameters[one.index()]),
            _ => Err(Error::invalid("period", format!("`{name}` is not a single parameter"))),
        };
        match (self.formula)(&self.names.iter().map(value).collect::<Result<Vec<_>, _>>()?) {
            period if period > 0.0 && period.is_finite() => Ok(period),
            period => Err(Error::invalid(
                "period",
                format!("it must be positive and finite, not {}", Short(period)),
            )),
        }
    }
}

/// The settings of a [`Surface`] and of an orbit that closes on it, as they were given.
#[derive(Clone, Default)]
pub(super) struct Returns {
    pub period: Option<Period>,
    pub section: Option<(String, f64)>,
    pub event: Option<String>,
    pub direction: Direction,
    pub cycles: Option<usize>,
    pub energy: Option<f64>,
}

impl Returns {
    /// Whether anything has been set that only an orbit has.
    pub fn is_given(&self) -> bool {
        self.period.is_some()
            || self.section.is_some()
            || self.event.is_some()
            || self.cycles.is_some()
            || self.energy.is_some()
    }
}

pub(super) enum Surface {
    Period(Period),
    Level { series: Variable, value: f64, direction: Direction },
    Event(String),
}

impl Surface {
    pub fn new(setup: &Setup, returns: &Returns) -> Result<Self, Error> {
        let events = setup.model.definition.events.iter();
        let labels =
            || events.clone().filter(|it| it.trigger != Trigger::Table).map(|it| &*it.label);
        match (&returns.period, &returns.section, &returns.event) {
            (Some(period), None, None) => Ok(Self::Period(period.clone())),
            (None, Some((name, value)), None) => {
                Self::level(setup, name, *value, returns.direction)
            }
            (None, None, Some(name)) if labels().any(|label| label == name) => {
                Ok(Self::Event(name.clone()))
            }
            (None, None, Some(_)) if labels().next().is_none() => {
                Err(Error::invalid("event", "the model has no events"))
            }
            (None, None, Some(name)) => Err(Error::unknown("event", name, labels())),
            _ => Err(Error::invalid(
                "section",
                "give either a section or an event, or else the period of a drive",
            )),
        }
    }

    fn level(setup: &Setup, name: &str, value: f64, direction: Direction) -> Result<Self, Error> {
        let series = setup.series(name)?;
        let by_momentum =
            matches!(direction, Direction::PositiveMomentum | Direction::NegativeMomentum);
        let can_have_momentum = series.kind() == Kind::Coordinate
            && !series.is_quaternion()
            && setup.model.find("energy").is_ok();
        match series.kind() {
            _ if !value.is_finite() => Err(Error::not_finite("section", value)),
            Kind::Discrete => {
                Err(Error::invalid(name, "it only jumps").offering(&[Remedy::SectionAtEvent]))
            }
            _ if by_momentum && !can_have_momentum => {
                Err(Error::invalid(name, "it has no conjugate momentum"))
            }
            _ => Ok(Self::Level { series, value, direction }),
        }
    }
}
