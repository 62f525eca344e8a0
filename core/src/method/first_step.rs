//! The length of an adaptive method's first step (Hairer, Nørsett and Wanner I, §II.4).
//!
//! With norms in units of the tolerance, an Euler step of h₀ = 0.01 ‖x‖ / ‖ẋ‖ gives an estimate of
//! ‖ẍ‖. A method of order p then takes h = min(100 h₀, (0.01 / max(‖ẋ‖, ‖ẍ‖))^(1 / (p + 1))).

use crate::Method;
use crate::model::tape::with_scratch;
use crate::model::{Inputs, Point, Role};

pub(crate) fn first_step(point: &Point, rates: &[f64], method: &Method, direction: f64) -> f64 {
    let state = &point.state;
    // The floor keeps the squares finite for a variable at zero with no absolute tolerance.
    let norm = |values: &[f64]| {
        let scaled = values
            .iter()
            .zip(state)
            .map(|(value, &x)| (value / method.tolerance.scale(x, x).max(1e-150)).powi(2));
        (scaled.sum::<f64>() / state.len().max(1) as f64).sqrt()
    };
    let (size, speed) = (norm(state), norm(rates));
    let probe =
        if size > 1e-5 && speed > 1e-5 && speed.is_finite() { 0.01 * size / speed } else { 1e-6 };
    let mut bend = 0.0;
    if let Some(kernel) = point.definition.kernel(Role::Derivative) {
        with_scratch(2 * state.len(), &mut |scratch| {
            let (ahead, change) = scratch[..2 * state.len()].split_at_mut(state.len());
            (0..state.len()).for_each(|i| ahead[i] = state[i] + direction * probe * rates[i]);
            let time = &(point.time + direction * probe);
            kernel.scalar(&Inputs { time, state: ahead, ..point.inputs(&[]) }, change);
            change.iter_mut().zip(rates).for_each(|(change, rate)| *change -= rate);
            bend = norm(change) / probe;
        });
    }
    let by_accuracy = (0.01 / speed.max(bend)).powf(1.0 / (method.scheme().order() + 1) as f64);
    // An estimate that is too short only costs steps, until the clock cannot resolve it.
    by_accuracy.min(100.0 * probe).max(1e3 * f64::EPSILON * point.time.abs()).max(1e-200)
}
