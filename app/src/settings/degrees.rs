//! Angles that are given as 30 where 30° is likely meant.

use std::f64::consts::PI;

use leastaction::AnyModel;

use crate::output::short;

/// A warning about the numbers that a flag gives to `name`, as they were `written` between commas.
/// One with a unit, or with any arithmetic, is taken to be meant.
pub(crate) fn in_flag(model: &AnyModel, name: &str, written: &str) -> Option<String> {
    let bare = written
        .split([',', '[', ']'])
        .filter_map(|cell| cell.trim().replace('−', "-").parse().ok());
    let value = likely_degrees(model, name, &bare.collect::<Vec<_>>())?;
    Some(format!(
        "{}; write {value}deg for degrees, or {value}rad if that is meant",
        reading(value)
    ))
}

/// A warning about a column that has no unit. Radians that a program wrote have many digits.
pub(crate) fn in_column(model: &AnyModel, name: &str, values: &[f64]) -> Option<String> {
    let value =
        likely_degrees(model, name, values).filter(|_| values.iter().copied().all(is_round))?;
    Some(format!(
        "in {name}, {}; head the column `{name} (deg)` for degrees, or `{name} (rad)` if that is meant",
        reading(value)
    ))
}

fn reading(value: f64) -> String {
    format!("{value} is read as radians, which is {}°", short(value.to_degrees()))
}

/// The first of an angle's values that is ordinary in degrees, and odd in radians.
fn likely_degrees(model: &AnyModel, name: &str, values: &[f64]) -> Option<f64> {
    // Below 10 lie the ranges that people give to cover a turn or so.
    let is_odd = |&value: &f64| value.abs() >= 10.0 && is_round(value) && !is_half_turns(value);
    let value = values.iter().copied().find(is_odd)?;
    let angles = model.angles();
    let is_angle = |variable| angles.contains(&variable);
    (values.iter().all(|value| value.abs() <= 360.0) && model.find(name).ok()?.iter().any(is_angle))
        .then_some(value)
}

/// Whether it has no more than two decimals.
fn is_round(value: f64) -> bool {
    (100.0 * value).round() / 100.0 == value
}

/// Such as 12.57 or 31.4. Some whole numbers, and halves, are near a multiple of π by chance.
fn is_half_turns(value: f64) -> bool {
    (2.0 * value).fract() != 0.0 && (value - (value / PI).round() * PI).abs() < 0.05
}
