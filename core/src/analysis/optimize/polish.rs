//! The local search: Nelder and Mead's simplex, which kinks and failed runs do not stop, and then
//! Newton's method, which places a smooth optimum more finely than comparing values can.
//!
//! Both work on angles u, with x = sin²u, so that the bounds vanish and an optimum on one is smooth.

use argmin::core::{CostFunction, Executor, State};
use argmin::solver::neldermead::NelderMead;
use argmin_math::{ArgminAdd, ArgminMul, ArgminSub};
use nalgebra::{DMatrix, DVector};

use super::problem::{Candidate, Problem};

/// Beyond this many inputs, the differences for Newton's method cost more than they give.
const MOST_FOR_NEWTON: usize = 16;
/// The spacing of those differences.
const SPACING: f64 = 1e-4;

#[derive(Clone, Copy)]
pub(super) struct LocalSearch<'a> {
    pub problem: Problem<'a>,
    pub objective: usize,
}

fn place(angles: &[f64]) -> Vec<f64> {
    let snapped = |x: f64| if x.min(1.0 - x) < 1e-12 { x.round() } else { x };
    angles.iter().map(|&angle| snapped(libm::sin(angle).powi(2))).collect()
}

fn angles(candidate: &Candidate) -> Vec<f64> {
    candidate.place.iter().map(|x| libm::asin(x.sqrt())).collect()
}

/// A corner of the simplex. `argmin-math`'s own vectors would bring in a second `rand`.
#[derive(Clone)]
pub(super) struct Corner(DVector<f64>);

impl ArgminAdd<Self, Self> for Corner {
    fn add(&self, other: &Self) -> Self {
        Self(&self.0 + &other.0)
    }
}

impl ArgminSub<Self, Self> for Corner {
    fn sub(&self, other: &Self) -> Self {
        Self(&self.0 - &other.0)
    }
}

impl ArgminMul<f64, Self> for Corner {
    fn mul(&self, factor: &f64) -> Self {
        Self(&self.0 * *factor)
    }
}

impl CostFunction for LocalSearch<'_> {
    type Param = Corner;
    type Output = f64;

    fn cost(&self, corner: &Corner) -> Result<f64, argmin::core::Error> {
        Ok(self.height(corner.0.as_slice()))
    }
}

impl LocalSearch<'_> {
    fn height(&self, angles: &[f64]) -> f64 {
        self.problem.try_one(place(angles)).costs[self.objective]
    }

    /// Runs a simplex of this size until its costs agree to `flatness`. Says whether they did.
    pub fn descend(&self, start: &Candidate, size: f64, flatness: f64) -> (Candidate, bool) {
        let (first, n) = (angles(start), start.place.len());
        let corner = |k: usize| {
            Corner(DVector::from_fn(n, |i, _| first[i] + if i + 1 == k { size } else { 0.0 }))
        };
        let most = 150 * n as u64;
        let ended =
            NelderMead::new((0..=n).map(corner).collect()).with_sd_tolerance(flatness).and_then(
                |simplex| Executor::new(*self, simplex).configure(|x| x.max_iters(most)).run(),
            );
        let Ok(ended) = ended else { return (start.clone(), false) };
        let best = self.problem.try_one(place(
            ended.state.get_best_param().map_or(&first[..], |best| best.0.as_slice()),
        ));
        let is_better = best.costs[self.objective] <= start.costs[self.objective];
        (if is_better { best } else { start.clone() }, ended.state.get_iter() < most)
    }

    /// Restarts the simplex until it finds nothing more. Says whether it came to that.
    pub fn settle(&self, mut best: Candidate, noise: f64) -> (Candidate, bool) {
        for round in 0..30 {
            let size = 1e-3 / f64::from(1 + round % 3).powi(4);
            let (next, _) = self.descend(&best, size, 1e-3 * noise);
            let gain = best.costs[self.objective] - next.costs[self.objective];
            let is_settled = round > 0 && (gain <= noise || next.distance(&best) < 1e-9);
            best = next;
            if is_settled {
                let newton = self.newton(&best).filter(|found| {
                    found.costs[self.objective] <= best.costs[self.objective] + noise
                });
                return (newton.unwrap_or(best), true);
            }
        }
        (best, false)
    }

    /// One step, if the cost is a bowl here and its bottom is near.
    fn newton(&self, start: &Candidate) -> Option<Candidate> {
        let (centre, n) = (angles(start), start.place.len());
        if n > MOST_FOR_NEWTON {
            return None;
        }
        let at = |moves: &[(usize, f64)]| {
            let mut angles = centre.clone();
            moves.iter().for_each(|&(i, steps)| angles[i] += steps * SPACING);
            self.height(&angles) - start.costs[self.objective]
        };
        let (mut gradient, mut hessian) = (DVector::zeros(n), DMatrix::zeros(n, n));
        for i in 0..n {
            let [far_left, left, right, far_right] = [-2.0, -1.0, 1.0, 2.0].map(|k| at(&[(i, k)]));
            gradient[i] = (8.0 * (right - left) - (far_right - far_left)) / 12.0;
            hessian[(i, i)] = left + right;
            for j in 0..i {
                let corner = |a: f64, b: f64| a * b * at(&[(i, a), (j, b)]);
                let sum =
                    corner(1.0, 1.0) + corner(-1.0, -1.0) + corner(1.0, -1.0) + corner(-1.0, 1.0);
                hessian[(i, j)] = sum / 4.0;
            }
        }
        let steps = hessian.cholesky()?.solve(&-gradient);
        let moved: Vec<f64> = centre.iter().zip(&steps).map(|(u, k)| u + k * SPACING).collect();
        steps.iter().all(|k| k.abs() < 2.0).then(|| self.problem.try_one(place(&moved)))
    }
}
