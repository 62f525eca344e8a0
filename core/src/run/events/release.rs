//! Finds where a resting contact lets go.
//!
//! Its force comes from a linear solve and has no tape to bound, and it cancels out of the motion,
//! so that step control never sees it. It is sampled, and steps are kept short enough to resolve it.

use super::refine_bracket;
use crate::method::{History, Interpolant};
use crate::model::Point;
use crate::model::constraint::contact;

const SAMPLES: usize = 8;

/// What the forces of the resting contacts do within a step.
pub(crate) struct Release {
    /// The θ at which one begins to pull, and its place among the resting contacts.
    pub at: Option<(f64, usize)>,
    /// Whether the next step may be longer.
    pub is_resolved: bool,
}

pub(crate) fn find_release(
    interpolant: &Interpolant,
    point: &mut Point,
    history: &History,
) -> Release {
    let mut pressures = |theta: f64| {
        interpolant.place(theta, point);
        history.recall(point, interpolant.time);
        contact::support(point)
    };
    let theta = |k: usize| k as f64 / SAMPLES as f64;
    let samples: Vec<Vec<f64>> = (0..=SAMPLES).map(|k| pressures(theta(k))).collect();
    let mut release = Release { at: None, is_resolved: true };
    for contact in 0..samples[0].len() {
        let at = |k: usize| samples[k][contact];
        let size = samples.iter().flatten().fold(0.0, |most, pressure| pressure.abs().max(most));
        let third_difference =
            |k: usize| (at(k + 3) - 3.0 * at(k + 2) + 3.0 * at(k + 1) - at(k)).abs();
        let roughness = (0..SAMPLES - 2).map(third_difference).fold(0.0, f64::max);
        // A pressure that is all rounding has no shape to resolve; it shows as no sample pulling.
        let spread = (0..=SAMPLES).map(|k| (at(k) - at(0)).abs()).fold(0.0, f64::max);
        release.is_resolved &= roughness <= 2e-3 * spread || spread <= 1e-4 * size;
        let mut pressure = |theta: f64| pressures(theta)[contact];
        let bracket = (0..SAMPLES).find_map(|k| {
            if at(k + 1) < 0.0 || at(k) < 0.0 {
                return Some(((theta(k), at(k)), (theta(k + 1), at(k + 1))));
            }
            // Between samples it can dip only by about its second difference.
            let middle = k.clamp(1, SAMPLES - 1);
            let bend = at(middle - 1) - 2.0 * at(middle) + at(middle + 1) + roughness;
            let dip = (at(k).min(at(k + 1)) < bend)
                .then(|| lowest(theta(k), theta(k + 1), &mut pressure))??;
            Some(((theta(k), at(k)), dip))
        });
        if let Some((before, after)) = bracket {
            let root = if before.1 < 0.0 {
                before.0
            } else {
                refine_bracket(before, after, interpolant.resolution(), false, pressure).1
            };
            release.at = release.at.filter(|&(other, _)| other <= root).or(Some((root, contact)));
        }
    }
    release
}

/// A point where `function` is negative, if golden-section search for its minimum meets one.
fn lowest(mut from: f64, mut to: f64, function: &mut impl FnMut(f64) -> f64) -> Option<(f64, f64)> {
    for _ in 0..20 {
        let [left, right] =
            [0.382, 0.618].map(|part| from + part * (to - from)).map(|x| (x, function(x)));
        if let Some(negative) = [left, right].into_iter().find(|sample| sample.1 < 0.0) {
            return Some(negative);
        }
        if left.1 < right.1 { to = right.0 } else { from = left.0 }
    }
    None
}
