//! What the counts of one cell say about its distribution: quantiles, a density and modes.

mod histogram;
mod modes;
mod pdf;
mod shares;
#[cfg(test)]
mod tests;

use std::f64::consts::{PI, TAU};

pub(super) use histogram::Histogram;
pub use modes::Mode;
pub use pdf::Pdf;

/// The same angle in (−π, π].
#[inline]
pub(super) fn wrap(angle: f64) -> f64 {
    let turns = (angle / TAU + 0.5_f64.copysign(angle)) as i64;
    let wrapped = angle - TAU * turns as f64;
    if wrapped > -PI && wrapped <= PI {
        wrapped
    } else {
        (PI - (PI - angle).rem_euclid(TAU)).max((-PI).next_up())
    }
}

/// The log-likelihood of `count` values spread evenly over `width`, up to a constant.
///
/// Twice its loss on joining two bins is χ² with one degree of freedom, if their densities are equal.
fn likelihood(count: f64, width: f64) -> f64 {
    if count > 0.0 { count * libm::log((count / width).max(f64::MIN_POSITIVE)) } else { 0.0 }
}
