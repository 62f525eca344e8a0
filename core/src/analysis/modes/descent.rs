//! Solves the equations of rest, with the contacts as they are.
//!
//! The descent in the metric of M decides which equilibrium is the nearest. It cannot see a soft
//! spring beside a stiff one, so it goes on with each equation in its own unit, and then along the
//! motions that leave the stiff springs unstretched.

use nalgebra::{DMatrix, DVector};

use super::perturbation;
use super::statics::{Linearised, Scaling, Statics};
use crate::model::Point;
use crate::model::least_squares::{Iterate, Schedule, minimise};

/// Newton's step is tried first in every iteration, and ever more damping only where that fails.
const SCHEDULE: Schedule<'_> = Schedule {
    ladder: &[0.0, 1e-10, 1e-7, 1e-5, 1e-3, 1e-2, 1e-1, 1.0, 1e1, 1e3, 1e6],
    first: 0,
    descent: usize::MAX,
    most_iterations: 400,
};
/// Enough damping to leave the soft directions alone, so that the stiff ones come into balance.
const STIFF_ALONE: Schedule<'_> =
    Schedule { ladder: &[1e-6, 1e-3, 1.0], most_iterations: 30, ..SCHEDULE };
/// A residual is accepted if an error of this part of each unknown could explain it.
const ACCEPTED: f64 = 1e-11;
/// The longest step along the forces, as a part of the size of the state.
const PUSH: f64 = 0.1;
/// A change of this part of an unknown is rounding.
const ROUNDING: f64 = 1e-15;
/// A direction is soft if its singular value is below this part of the largest.
const SOFT: f64 = 1e-2;
/// Beyond this many unknowns, the search for soft directions would cost more than all the rest.
const MOST_FOR_SOFT: usize = 256;

/// An equilibrium, with a size and a unit for each component of a small change. Those of the velocities
/// are zero.
pub(super) struct Rest {
    pub point: Point,
    /// What rounding is relative to.
    pub sizes: Vec<f64>,
    /// What makes the components comparable.
    pub units: Vec<f64>,
}

/// Where a search ended without an equilibrium.
pub(super) struct Stalled {
    pub rest: Rest,
    /// The equation that is furthest from met.
    pub equation: usize,
}

/// Some of the equations, as pure numbers.
struct Problem {
    scaling: Scaling,
    rows: Vec<usize>,
    negligible: f64,
}

impl Problem {
    fn weigh(&self, residual: &DVector<f64>) -> DVector<f64> {
        residual.component_mul(&self.scaling.weights).select_rows(&self.rows)
    }

    fn weigh_slopes(&self, slopes: &DMatrix<f64>) -> DMatrix<f64> {
        let weights = &self.scaling.weights;
        slopes.map_with_location(|i, _, slope| weights[i] * slope).select_rows(&self.rows)
    }

    /// The Jacobian, and the change of the unknowns for each of its columns.
    fn scale(&self, linear: &Linearised) -> [DMatrix<f64>; 2] {
        let in_units = |matrix: &DMatrix<f64>| {
            matrix.map_with_location(|_, k, entry| entry * self.scaling.units[linear.free[k]])
        };
        [in_units(&self.weigh_slopes(&linear.slopes)), in_units(&linear.directions)]
    }

    fn at(&self, statics: Statics) -> Attempt<'_> {
        Attempt { problem: self, residual: self.weigh(&statics.residual), statics }
    }
}

struct Attempt<'a> {
    problem: &'a Problem,
    statics: Statics,
    residual: DVector<f64>,
}

impl Iterate for Attempt<'_> {
    type Basis = DMatrix<f64>;

    fn residual(&self) -> &DVector<f64> {
        &self.residual
    }

    fn linearise(&self) -> Option<(DMatrix<f64>, Self::Basis)> {
        let mut linear =
            self.residual.iter().any(|&x| x != 0.0).then(|| self.statics.linearised())?;
        // A slope that would take 10¹² radians to matter is rounding, and would point anywhere.
        for (mut column, &j) in linear.slopes.column_iter_mut().zip(&linear.free) {
            for (slope, residual) in column.iter_mut().zip(&self.statics.residual) {
                if self.statics.is_angle(j) && 1e12 * slope.abs() < residual.abs() {
                    *slope = 0.0;
                }
            }
        }
        let [jacobian, basis] = self.problem.scale(&linear);
        jacobian.iter().any(|&slope| slope != 0.0).then_some((jacobian, basis))
    }

    fn moved(&self, basis: &Self::Basis, change: &DVector<f64>) -> Option<Self> {
        Some(self.problem.at(self.statics.displaced(&(basis * change))))
    }

    fn negligible(&self) -> f64 {
        self.problem.negligible
    }
}

/// A search at one of its points.
struct Descent<'a> {
    start: &'a Statics,
    now: Statics,
    linear: Linearised,
    natural: Scaling,
    sizes: DVector<f64>,
}

impl<'a> Descent<'a> {
    fn new(start: &'a Statics, now: Statics) -> Self {
        let linear = now.linearised();
        let mut natural = now.natural_scaling(&linear);
        let sizes = now.sizes(start, &natural.units);
        // Near an equilibrium at zero, the present values say nothing of the sizes.
        let n = now.point.definition.layout.nv;
        let growth = (0..n).map(|j| sizes[j] / natural.units[j]).fold(1.0, f64::max);
        for (j, unit) in natural.units.iter_mut().enumerate() {
            *unit = if j < n { growth * *unit } else { unit.max(sizes[j]) };
        }
        Self { start, now, linear, natural, sizes }
    }

    fn minimise(&self, problem: &Problem, from: Statics, schedule: &Schedule<'_>) -> Self {
        Self::new(self.start, minimise(problem.at(from), schedule).statics)
    }

    /// Descends with each equation in its own unit, until only rounding is left.
    fn polished(mut self) -> Self {
        for _ in 0..3 {
            if self.unmet(10.0 * ROUNDING).is_none() {
                break;
            }
            self = self.minimise(&self.equilibrated(), self.now.clone(), &SCHEDULE);
        }
        self
    }

    fn noise(&self) -> DVector<f64> {
        self.now.noise_in(&self.sizes, |residual| residual) + self.now.reaction_noise()
    }

    /// The equation that is furthest from met, unless errors of this `part` explain them all.
    fn unmet(&self, part: f64) -> Option<usize> {
        let (residual, allowed) =
            (&self.now.residual, part * self.linear.terms(&self.sizes) + self.noise());
        let size = |i: &usize| (residual[*i] * self.natural.weights[*i]).abs();
        let unmet =
            (0..residual.len()).filter(|&i| residual[i].is_nan() || residual[i].abs() > allowed[i]);
        unmet.max_by(|a, b| size(a).total_cmp(&size(b)))
    }

    fn natural(&self) -> Problem {
        let negligible = ROUNDING * self.sizes.component_div(&self.natural.units).amax();
        Problem { scaling: self.natural.clone(), rows: (0..self.sizes.len()).collect(), negligible }
    }

    /// The independent equations, each in units of its own terms, and the unknowns to match.
    fn equilibrated(&self) -> Problem {
        let units = self.natural.units.clone();
        let terms = self.linear.terms(&units) + self.now.residual.abs() + self.noise() / ACCEPTED;
        let weights = terms.map(|size| if size.is_normal() { size.recip() } else { 0.0 });
        let (rows, _) = self.now.freedom(true);
        let mut problem = Problem { scaling: Scaling { units, weights }, rows, negligible: 0.0 };
        let [jacobian, _] = problem.scale(&self.linear);
        for (column, &j) in jacobian.column_iter().zip(&self.linear.free) {
            // A column that holds only rounding must stay small.
            problem.scaling.units[j] /= column.iter().fold(1e-8, |most, x| x.abs().max(most));
        }
        let parts = self.sizes.component_div(&problem.scaling.units);
        problem.negligible = ROUNDING * parts.iter().fold(1.0, |least, part| part.min(least));
        problem
    }

    /// Newton's step within the soft directions. It is absent where they are in balance, and an error
    /// names an equation that they leave unmet.
    fn soft_step(&self, problem: &Problem) -> Result<Option<DVector<f64>>, usize> {
        let [jacobian, basis] = problem.scale(&self.linear);
        let Some(factors) = decompose(jacobian) else { return Ok(None) };
        let (values, Some(left), Some(right)) =
            (&factors.singular_values, &factors.u, &factors.v_t)
        else {
            return Ok(None);
        };
        let soft = Vec::from_iter((0..values.len()).filter(|&k| values[k] < SOFT * values.max()));
        let (left, basis) =
            (left.select_columns(&soft), basis * right.select_rows(&soft).transpose());
        let project = |residual: DVector<f64>| left.tr_mul(&problem.weigh(&residual));
        let excess = project(self.now.residual.clone());
        let noise = self.now.noise_in(&self.sizes, project)
            + left.abs().tr_mul(&problem.weigh(&self.now.reaction_noise()));
        if excess.iter().zip(&noise).all(|(excess, noise)| excess.abs() <= *noise) {
            return Ok(None);
        }
        let along =
            |basis: &DMatrix<f64>| left.tr_mul(&problem.weigh_slopes(&self.now.slopes(basis)));
        let (slopes, equation) = (along(&basis), problem.rows[(&left * &excess).iamax()]);
        let trials = (0..perturbation::TRIALS).map(|k| perturbation::along(&basis, k, along));
        let least = perturbation::noise(&slopes, trials).norm();
        let step =
            decompose(slopes.clone()).and_then(|factors| factors.solve(&-&excess, least).ok());
        let step = step.ok_or(equation)?;
        if (slopes * &step).norm() > noise.norm() {
            return Ok(Some(basis * step));
        }
        if excess.norm() <= 2.0 * noise.norm() + least { Ok(None) } else { Err(equation) }
    }

    /// Goes on to an equilibrium, or names an equation that is left unmet.
    fn solve(self) -> (Self, Option<usize>) {
        let mut search = self.minimise(&self.natural(), self.now.clone(), &SCHEDULE).polished();
        let (mut unmet, mut has_moved) = (None, false);
        for _ in 0..if search.sizes.len() <= MOST_FOR_SOFT { 100 } else { 0 } {
            let problem = search.equilibrated();
            let step = search.soft_step(&problem);
            unmet =
                step.as_ref().map_or_else(|&row| Some(row), |step| Some(step.as_ref()?.iamax()));
            let Ok(Some(step)) = step else { break };
            let moved = search.now.displaced(&step);
            if !moved.residual.iter().all(|x| x.is_finite()) {
                break;
            }
            (search, has_moved) = (search.minimise(&problem, moved, &STIFF_ALONE), true);
        }
        let search = if has_moved { search.polished() } else { search };
        let unmet = search.unmet(ACCEPTED).or(unmet);
        (search, unmet)
    }

    /// A little way on from `from` in the direction of the forces: this `part` of the state's size.
    fn pushed(&self, from: &Statics, part: f64) -> Statics {
        let Scaling { units, weights } = &self.natural;
        let (push, reach) = (from.residual.component_mul(weights), self.sizes.component_div(units));
        let length = part * if reach.amax() > 0.0 { reach.amax() } else { 1.0 };
        from.displaced(&(push.component_mul(units) * (length / push.amax())))
    }

    /// Follows the forces downhill, in shorter steps wherever they turn back.
    fn relaxed(&self) -> Statics {
        let weighed = |statics: &Statics| statics.residual.component_mul(&self.natural.weights);
        let (mut now, mut part) = (self.now.clone(), PUSH);
        for _ in 0..200 {
            let next = self.pushed(&now, part);
            if weighed(&next).dot(&weighed(&now)) > 0.0 {
                (now, part) = (next, PUSH.min(1.5 * part));
            } else {
                part /= 2.0;
            }
        }
        now
    }

    /// The same with its zeros cleared of rounding, unless a stiff spring needs those digits.
    fn cleared(&self) -> Point {
        let (mut point, mut sizes) = (self.now.point.clone(), self.now.as_state(&self.sizes));
        for &first in &point.definition.rotations {
            sizes.splice(first..first + 3, [1.0; 4]);
        }
        let zeros = point.state.iter_mut().zip(sizes).filter(|(x, size)| x.abs() < ROUNDING * size);
        zeros.for_each(|(x, _)| *x = 0.0);
        let cleared = Statics::new(point.clone());
        let allowed = self.now.residual.abs()
            + ROUNDING * self.linear.terms(&cleared.unknowns().abs())
            + self.now.reaction_noise();
        let is_as_good = cleared.residual.iter().zip(&allowed).all(|(r, most)| r.abs() <= *most);
        if is_as_good { point } else { self.now.point.clone() }
    }

    fn rest(&self, point: Point) -> Rest {
        let [sizes, units] = [&self.sizes, &self.natural.units].map(|each| self.now.as_state(each));
        Rest { point, sizes, units }
    }
}

/// The singular value decomposition of a finite matrix, in a bounded number of iterations.
fn decompose(matrix: DMatrix<f64>) -> Option<nalgebra::SVD<f64, nalgebra::Dyn, nalgebra::Dyn>> {
    let is_fit = !matrix.is_empty() && matrix.iter().all(|entry| entry.is_finite());
    let most = 100 * matrix.ncols();
    is_fit.then(|| matrix.try_svd_unordered(true, true, f64::EPSILON, most))?
}

/// The equilibrium near `point`, with its present contacts at rest.
pub(super) fn balance(point: &Point) -> Result<Rest, Box<Stalled>> {
    let start = Statics::new(point.clone());
    let (mut search, mut unmet) = Descent::new(&start, start.clone()).solve();
    // Where the residual is stationary, as for a level pendulum, the forces show the way on.
    for _ in 0..3 {
        let pushed = unmet.map(|_| search.pushed(&search.now, PUSH));
        let Some(pushed) = pushed.filter(|x| x.residual.iter().all(|x| x.is_finite())) else {
            break;
        };
        (search, unmet) = Descent::new(&start, pushed).solve();
    }
    // A heavy load on a slack linkage falls freely, so no slope leads to where it is taut.
    if unmet.is_some() && !point.definition.constraints.is_empty() {
        let relaxed = Descent::new(&start, start.clone()).relaxed();
        if let (found, None) = Descent::new(&start, relaxed).solve() {
            (search, unmet) = (found, None);
        }
    }
    match unmet {
        None => Ok(search.rest(search.cleared())),
        Some(equation) => {
            Err(Box::new(Stalled { rest: search.rest(start.point.clone()), equation }))
        }
    }
}
