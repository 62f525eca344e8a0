//! Works out why a step could not be taken.

use crate::error::Cause;
use crate::model::{Point, rank};

/// A step fails somewhat before the mass matrix is singular to rounding.
const NEARLY_SINGULAR: f64 = 1e-10;

/// For a step from `point` that ended in a state or rates that are not finite.
pub(super) fn not_finite(point: &Point, end: &[f64], end_rates: &[f64]) -> Cause {
    let name = |values: &[f64]| {
        values.iter().position(|x| !x.is_finite()).map(|i| point.definition.series[i].name())
    };
    let at_end = Point { state: end.to_vec(), ..point.clone() };
    rank::singularity(point, NEARLY_SINGULAR)
        .or_else(|| rank::singularity(&at_end, rank::ROUNDING))
        .unwrap_or_else(|| match (name(end), name(end_rates)) {
            (Some(name), _) => Cause::NotFinite { name: name.into() },
            (None, Some(name)) => Cause::NotFinite { name: format!("der({name})") },
            (None, None) => Cause::NoConvergence,
        })
}

/// For a step from `point` that shrank to nothing; `end` and `end_rates` are from the last try.
pub(super) fn underflow(
    point: &Point,
    rates: &[f64],
    end: &[f64],
    end_rates: &[f64],
    allowed: &dyn Fn(usize) -> f64,
) -> Cause {
    if end.iter().chain(end_rates).any(|x| !x.is_finite()) {
        return not_finite(point, end, end_rates);
    }
    rank::singularity(point, NEARLY_SINGULAR).unwrap_or_else(|| {
        let pace = |i: usize| rates[i].abs() / allowed(i);
        let fastest = (0..rates.len()).max_by(|&a, &b| pace(a).total_cmp(&pace(b)));
        Cause::StepUnderflow {
            name: fastest.map_or("t", |i| point.definition.series[i].name()).into(),
        }
    })
}
