//! `--degrees`: how tables and pictures show angles. JSON and data files stay in radians.

use std::collections::HashMap;

use leastaction::{AnyModel, Kind, Variable};

/// The unit in which each of a model's series is shown.
#[derive(Clone, Debug, Default)]
pub(crate) struct Units {
    in_degrees: HashMap<String, &'static str>,
}

impl Units {
    pub(crate) fn new(model: &AnyModel, degrees: bool) -> Self {
        if !degrees {
            return Self::default();
        }
        let variables = model.parameters().iter().chain(model.series());
        let angles = variables.filter(|one| one.is_angle()).map(|angle| (angle, "deg"));
        let rates = with_velocities(model).filter(|(one, _)| one.is_angle() || one.is_quaternion());
        let rates = rates.map(|(_, rate)| (rate, "deg/s"));
        let names = angles.chain(rates).flat_map(|(variable, unit)| {
            [(variable.name().to_owned(), unit), (variable.family().to_owned(), unit)]
        });
        Self { in_degrees: names.collect() }
    }

    /// What to multiply the values of this series or family by, or those of a statistic of it.
    pub(crate) fn scale(&self, name: &str) -> f64 {
        if self.in_degrees.contains_key(series_of(name)) { 1_f64.to_degrees() } else { 1.0 }
    }

    /// The name for an axis or a column, such as `theta (deg)`.
    pub(crate) fn label(&self, name: &str) -> String {
        self.in_degrees
            .get(series_of(name))
            .map_or_else(|| name.to_owned(), |unit| format!("{name} ({unit})"))
    }
}

/// Each velocity, after its coordinate. A rotation has a velocity for each of its numbers but the first.
pub(crate) fn with_velocities(model: &AnyModel) -> impl Iterator<Item = (&Variable, &Variable)> {
    let of_kind = |kind| model.series().iter().filter(move |series| series.kind() == kind);
    let moved = of_kind(Kind::Coordinate)
        .filter(|one| !(one.is_quaternion() && one.name().ends_with(".w")));
    moved.zip(of_kind(Kind::Velocity))
}

/// The `x` of `max(x)`.
pub(crate) fn series_of(objective: &str) -> &str {
    leastaction::__private::split_statistic(objective).map_or(objective.trim(), |call| call.1)
}
