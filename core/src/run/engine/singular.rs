//! Follows the rank of one lane's constraints, so that a linkage can pass a singular position.
//!
//! There the motion is smooth, but the equations are not: at a distance σ, rounding in the
//! positions gives errors of ε/σ³ in the accelerations, and a method's stages, which lie off the
//! constraints, do worse. So steps close in on the position by halves, and the lane is extrapolated
//! over the last stretch, to be projected as far beyond.

use crate::model::rank::{self, DEPENDENT};
use crate::model::{Point, Role};

/// Nearer than this to a loss of rank, steps are limited.
const NEAR: f64 = 0.2;
/// Nearer than this, the lane is extrapolated. Noise and truncation are then both about 10⁻⁹.
const VERY_NEAR: f64 = 1e-3;
/// How much of its recent magnitude an entry keeps from one step to the next.
const MEMORY: f64 = 0.99;

#[derive(Clone, Debug, Default)]
pub(super) struct RankMonitor {
    /// The recent magnitude of each entry of A, against which a row that vanishes is seen to.
    recent: Vec<f64>,
    /// The unit of each velocity by its inertia, and as balanced for these entries.
    inertial: Vec<f64>,
    scales: Vec<f64>,
    lengths: Vec<f64>,
    matrix: Vec<f64>,
    flags: Vec<f64>,
    /// The distance from a loss of rank, as a sine.
    distance: f64,
    /// The time, distance and rates after the step before.
    earlier: (f64, f64, Vec<f64>),
    /// Whether it has come from afar. A mechanism that is always ill-conditioned is never extrapolated.
    approaches: bool,
    /// How long the lane is still extrapolated, and the rate of its rates meanwhile.
    pub extrapolation: Option<(f64, Vec<f64>)>,
}

impl RankMonitor {
    /// Chooses the rows at the start of a run.
    pub fn begin(&mut self, point: &mut Point) {
        // A start may itself be singular, so the rows' usual lengths are taken from nearby.
        let (nearby, rows) = (rank::nearby(point), vec![0.0; point.definition.constraints.len()]);
        let (matrix, inertial) =
            (nearby.compute(Role::ConstraintMatrix, &[]), rank::inertial_scales(&nearby));
        *self = Self {
            recent: matrix.iter().map(|entry| entry.abs().max(0.0)).collect(),
            scales: inertial.clone(),
            inertial,
            lengths: rows.clone(),
            flags: rows,
            matrix,
            ..Self::default()
        };
        point.held[point.definition.layout.rows.clone()].fill(0.0);
        self.review(point);
        self.approaches = true;
    }

    /// Flags the best independent rows at `point`, unless that would be fewer than before: rank
    /// that is lost at a singular position comes back just after it.
    pub fn review(&mut self, point: &mut Point) {
        let layout = &point.definition.layout;
        point.run(Role::ConstraintMatrix, &[], &mut self.matrix);
        for (recent, entry) in self.recent.iter_mut().zip(&self.matrix) {
            *recent = entry.abs().max(MEMORY * *recent);
        }
        rank::balance(&self.recent, &self.inertial, &mut self.scales);
        rank::scale_columns(&mut self.matrix, &self.scales);
        for (length, row) in self.lengths.iter_mut().zip(self.recent.chunks_exact(layout.nv)) {
            *length =
                row.iter().zip(&self.scales).map(|(a, c)| (a * c).powi(2)).sum::<f64>().sqrt();
        }
        let (found, weakest) = rank::choose_rows(&mut self.matrix, &self.lengths, &mut self.flags);
        for (length, row) in self.lengths.iter_mut().zip(self.matrix.chunks_exact(layout.nv)) {
            *length = rank::length(row);
        }
        let held = &mut point.held[layout.rows.clone()];
        self.distance = DEPENDENT;
        if found as f64 >= held.iter().sum() {
            held.copy_from_slice(&self.flags);
            self.distance = weakest;
        }
    }

    pub fn forget(&mut self) {
        self.earlier.2.clear();
        self.extrapolation = None;
    }

    /// The error in each velocity that rounding alone may cause here. It lies across the
    /// constraints, where projection removes it, so step control must not chase it.
    pub fn noise(&self, velocities: &[f64]) -> impl Iterator<Item = f64> {
        let noise = 30.0 * f64::EPSILON * self.norm(velocities) / self.distance.powi(2);
        self.inertial.iter().filter(|_| self.distance < 0.1 * NEAR).map(move |unit| unit * noise)
    }

    /// After a review: each velocity that the constraints leave no freedom, with its unit.
    pub fn determined(&self) -> impl Iterator<Item = (usize, f64)> {
        // The chosen rows have been made orthogonal, so this is the square of a cosine.
        let within = |j: usize| {
            let rows =
                self.matrix.chunks_exact(self.inertial.len()).zip(&self.flags).zip(&self.lengths);
            rows.filter(|((_, flag), _)| **flag == 1.0)
                .map(|((row, _), length)| (row[j] / length).powi(2))
                .sum::<f64>()
        };
        self.inertial.iter().copied().enumerate().filter(move |&(j, _)| within(j) > 1.0 - 1e-8)
    }

    /// The length of the positions, the velocities or their rates, in their units.
    pub fn norm(&self, values: &[f64]) -> f64 {
        values.iter().zip(&self.inertial).map(|(v, unit)| (v / unit).powi(2)).sum::<f64>().sqrt()
    }

    /// After a review, and with the rates there: the longest that the next step may be. It may
    /// begin an extrapolation of that length.
    pub fn look_ahead(&mut self, point: &Point, rates: &[f64]) -> f64 {
        let (time, velocities) = (point.time, point.definition.layout.velocities());
        let (earlier_time, earlier_distance, earlier_rates) = &self.earlier;
        let (elapsed, mut longest) = (time - earlier_time, f64::INFINITY);
        if self.distance < NEAR && !earlier_rates.is_empty() && elapsed != 0.0 {
            let span = self.distance * (elapsed / (self.distance - earlier_distance)).abs();
            let closes = self.distance < *earlier_distance;
            longest = 0.5 * span;
            if closes && self.distance < VERY_NEAR && std::mem::take(&mut self.approaches) {
                let bend: Vec<f64> = rates
                    .iter()
                    .zip(earlier_rates)
                    .map(|(now, then)| (now - then) / elapsed)
                    .collect();
                // A mechanism that creeps up to the position, or locks at it, is not extrapolated.
                if 2.0 * span * self.norm(&rates[velocities.clone()])
                    < 0.1 * self.norm(&point.state[velocities])
                {
                    longest = 2.0 * span;
                    self.extrapolation = Some((longest, bend));
                }
            }
        }
        self.approaches |= self.distance > 4.0 * VERY_NEAR;
        (self.earlier.0, self.earlier.1) = (time, self.distance);
        self.earlier.2.clear();
        if self.extrapolation.is_none() {
            self.earlier.2.extend_from_slice(rates);
        }
        longest
    }
}
