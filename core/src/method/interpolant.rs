//! The dense output of one lane's step, with the times that it spans.

use super::{Dense, Step};
use crate::model::Point;
use crate::number::{Dual, Interval, Pack, lane_of};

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

    /// Replaces the dense output by the cubic Hermite polynomial of the same lane's step.
    pub fn make_cubic<P: Pack>(&mut self, step: &Step<P>, lane: usize) {
        self.dense.resize(3);
        for (i, end) in self.end.iter().enumerate() {
            let [start, first, last] =
                [&step.start, &step.rates, &step.end_rates].map(|list| list[i].lanes()[lane]);
            let (change, first, last) = (end - start, first * self.size, last * self.size);
            let cubic = first + last - 2.0 * change;
            self.dense.component_mut(i).copy_from_slice(&[
                start,
                first,
                change - first - cubic,
                cubic,
            ]);
        }
    }

    /// Makes it the tangent of the motion at `point`, for a step of `size`.
    pub fn follow_tangent(&mut self, point: &Point, rates: &[f64], size: f64) {
        (self.time, self.end_time, self.size) = (point.time, point.time + size, size);
        self.dense.resize(1);
        for (i, (&x, rate)) in point.state.iter().zip(rates).enumerate() {
            self.dense.component_mut(i).copy_from_slice(&[x, size * rate]);
            self.end[i] = x + size * rate;
        }
    }

    /// Bounds component `i` between two values of θ, and its derivative per that length.
    pub fn range(&self, i: usize, from: f64, to: f64, room: &mut Vec<f64>) -> Dual<Interval> {
        room.clear();
        room.extend_from_slice(self.dense.component(i));
        range_of_polynomial(room, from, to - from)
    }

    /// The least difference in θ that matters to the clock.
    pub fn resolution(&self) -> f64 {
        (0.25 * f64::EPSILON * self.time.abs() / self.size.abs()).clamp(1e-20, 0.25)
    }
}

/// Bounds a polynomial on `from..from + width`, and its derivative per that width. A Taylor shift
/// first makes it Σ cₖ uᵏ with u in [0, 1].
fn range_of_polynomial(coefficients: &mut [f64], from: f64, width: f64) -> Dual<Interval> {
    let terms = coefficients.len();
    for i in (0..terms - 1).filter(|_| from != 0.0) {
        (i..terms - 1).rev().for_each(|k| coefficients[k] += from * coefficients[k + 1]);
    }
    // On [0, 1] a polynomial is a weighted mean of the partial sums of its coefficients.
    let (mut value, mut slope, mut power) = (coefficients[0], 0.0, 1.0);
    let mut bounds =
        Dual::new(Interval::exactly(value), Interval::exactly(coefficients[1] * width));
    for (k, coefficient) in coefficients.iter().enumerate().skip(1) {
        power *= width;
        (value, slope) = (value + coefficient * power, slope + k as f64 * coefficient * power);
        bounds.value = Interval::new(bounds.value.low.min(value), bounds.value.high.max(value));
        bounds.slope = Interval::new(bounds.slope.low.min(slope), bounds.slope.high.max(slope));
    }
    bounds
}
