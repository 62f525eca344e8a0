//! The dense output of one lane's step, with the times that it spans.

use super::{Dense, Step};
use crate::model::Point;
use crate::number::{Pack, lane_of};

/// x(θ) at t = `time` + θ `size`, for θ from 0 to 1.
pub(crate) struct Interpolant {
    pub dense: Dense<f64>,
    pub time: f64,
    pub end_time: f64,
    pub size: f64,
    pub end: Vec<f64>,
}

impl Interpolant {
    pub fn new(dimension: usize) -> Self {
        Self {
            dense: Dense::new(dimension),
            time: 0.0,
            end_time: 0.0,
            size: 0.0,
            end: vec![0.0; dimension],
        }
    }

    /// Copies one lane of a step.
    pub fn extract<P: Pack>(&mut self, step: &Step<P>, dense: &Dense<P>, lane: usize) {
        dense.extract(lane, &mut self.dense);
        lane_of(&step.end, lane, &mut self.end);
        [self.time, self.end_time, self.size] =
            [&step.time, &step.end_time, &step.size].map(|pack| pack.lanes()[lane]);
    }

    /// Moves `point` to θ.
    pub fn place(&self, theta: f64, point: &mut Point) {
        if theta == 1.0 {
            point.time = self.end_time;
            point.state.copy_from_slice(&self.end);
        } else {
            point.time = self.time + theta * self.size;
            self.dense.state(0, theta, &mut point.state);
        }
    }

    /// The least difference in θ that matters to the clock.
    pub fn resolution(&self) -> f64 {
        (0.25 * f64::EPSILON * self.time.abs() / self.size.abs()).clamp(1e-20, 0.25)
    }
}
