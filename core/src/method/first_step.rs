//! The length of an adaptive method's first step, for a method of order p.

use crate::Method;
use crate::model::tape::with_scratch;
use crate::model::{Inputs, Point, Role};

/// The step to try where nothing moves yet. Step control soon mends it, in any unit of time.
const BLIND: f64 = 1e-6;

pub(crate) fn first_step(point: &Point, rates: &[f64], method: &Method, direction: f64) -> f64 {
    let exponent = 1.0 / (method.scheme().order() + 1) as f64;
    if method.follows_sizes() {
        // h = τ (0.01 tol)^(1 / (p + 1)), where one variable that happens to be near zero does not set τ.
        let Some([shortest, longest]) = time_scales(point, rates, direction) else { return BLIND };
        return shortest.max(1e-6 * longest) * libm::pow(0.01 * method.tolerance.level(), exponent);
    }
    // Hairer, Nørsett and Wanner I, §II.4. With norms in units of the tolerance, an Euler step of
    // h₀ = 0.01 ‖x‖ / ‖ẋ‖ estimates ‖ẍ‖, and h = min(100 h₀, (0.01 / max(‖ẋ‖, ‖ẍ‖))^(1 / (p + 1))).
    let (state, tolerance) = (&point.state, method.tolerance);
    let norm = |values: &[f64]| {
        // The floor keeps the squares finite for a variable at zero with no absolute tolerance.
        let allowed = |x: f64| (tolerance.absolute + tolerance.relative * x.abs()).max(1e-150);
        let scaled = values.iter().zip(state).map(|(value, &x)| (value / allowed(x)).powi(2));
        (scaled.sum::<f64>() / state.len().max(1) as f64).sqrt()
    };
    let (size, speed, mut bend) = (norm(state), norm(rates), 0.0);
    let probe =
        if size > 1e-5 && speed > 1e-5 && speed.is_finite() { 0.01 * size / speed } else { BLIND };
    change_of_rates(point, rates, probe * direction, &mut |change| bend = norm(change) / probe);
    libm::pow(0.01 / speed.max(bend), exponent).min(100.0 * probe).max(1e-200)
}

/// The shortest and the longest of the times τᵢ = min(|xᵢ / ẋᵢ|, √|xᵢ / ẍᵢ|) in which a variable changes
/// by its own size, if any variable has one.
pub(crate) fn time_scales(point: &Point, rates: &[f64], direction: f64) -> Option<[f64; 2]> {
    let by_rate = |i: usize| (point.state[i] / rates[i]).abs();
    let is_time = |tau: &f64| *tau > 0.0 && tau.is_finite();
    let shortest = (0..rates.len()).map(by_rate).filter(is_time).reduce(f64::min);
    let (probe, mut range) = (shortest.map_or(BLIND, |tau| 1e-3 * tau), None);
    change_of_rates(point, rates, probe * direction, &mut |change| {
        let tau = |i: usize| by_rate(i).min((point.state[i] * probe / change[i]).abs().sqrt());
        let ranges = (0..rates.len()).map(tau).filter(is_time).map(|tau| [tau; 2]);
        range = ranges.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]);
    });
    range
}

/// Shows `see` by how much the rates change over an Euler step of `h`.
fn change_of_rates(point: &Point, rates: &[f64], h: f64, see: &mut dyn FnMut(&[f64])) {
    with_scratch(2 * rates.len(), &mut |scratch| {
        let (ahead, change) = scratch[..2 * rates.len()].split_at_mut(rates.len());
        (0..rates.len()).for_each(|i| ahead[i] = point.state[i] + h * rates[i]);
        let at = Inputs { time: &(point.time + h), state: ahead, ..point.inputs(&[]) };
        point.definition.run(Role::Derivative, &at, change);
        change.iter_mut().zip(rates).for_each(|(change, rate)| *change -= rate);
        see(change);
    });
}
