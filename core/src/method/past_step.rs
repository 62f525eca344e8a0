//! One step as the history of delays keeps it.

use std::sync::Arc;

use super::{Dense, Interpolant};

#[derive(Clone, Debug)]
pub(super) struct PastStep {
    pub time: f64,
    pub end_time: f64,
    pub size: f64,
    pub dense: Dense<f64>,
    /// Steps share it for as long as the delayed expressions can tell no difference.
    pub held: Arc<[f64]>,
    /// The delayed expressions at each of the [`nodes`], where some delay is neutral.
    pub samples: Vec<Vec<f64>>,
}

impl PastStep {
    pub fn new(step: &Interpolant, end_time: f64, held: Arc<[f64]>) -> Self {
        let (time, size, dense) = (step.time, step.size, step.dense.clone());
        Self { time, end_time, size, dense, held, samples: Vec::new() }
    }

    /// Forgets what lies after `time`.
    pub fn cut_at(&mut self, time: f64) {
        let whole = self.clone();
        self.end_time = self.end_time.min(time);
        for ((node, _), values) in nodes().zip(&mut self.samples) {
            let at = whole.time + node * (self.end_time - whole.time);
            (0..values.len()).for_each(|delay| values[delay] = whole.sampled(delay, at));
        }
    }

    /// The barycentric formula Σ wₖ yₖ / (x − xₖ) ÷ Σ wₖ / (x − xₖ) (Berrut and Trefethen, *SIAM
    /// Review* 46, 2004).
    pub fn sampled(&self, delay: usize, time: f64) -> f64 {
        let x = ((time - self.time) / (self.end_time - self.time)).clamp(0.0, 1.0);
        let (mut sum, mut total) = (0.0, 0.0);
        for ((node, weight), values) in nodes().zip(&self.samples) {
            if x == node {
                return values[delay];
            }
            (sum, total) = (sum + weight / (x - node) * values[delay], total + weight / (x - node));
        }
        sum / total
    }
}

/// Twelve Chebyshev points within (0, 1), with their barycentric weights.
pub(super) fn nodes() -> impl Iterator<Item = (f64, f64)> {
    (0..12).map(|k| {
        let (sin, cos) = libm::sincos(std::f64::consts::PI * (f64::from(k) + 0.5) / 12.0);
        ((1.0 - cos) / 2.0, if k % 2 == 0 { sin } else { -sin })
    })
}
