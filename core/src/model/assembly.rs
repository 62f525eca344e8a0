//! Brings a start onto its constraints.

use nalgebra::{DMatrix, DVector};

use super::constraint::Level;
use super::least_squares::{Iterate, LONGEST_TURN, Schedule, minimise};
use super::point::Point;
use super::{Definition, Role, rank};
use crate::error::{Error, Remedy};

/// How far off a constraint a start may be, in units of the constraint's gradient where that is
/// above one.
pub(crate) const SLACK: f64 = 1e-6;

/// Solves the guesses, refuses a start that is still off the constraints unless `project` is set,
/// removes what is left of the residuals, and flags the independent rows.
pub(crate) fn assemble(point: &mut Point, project: bool) -> Result<(), Error> {
    if point.definition.constraints.is_empty() {
        return Ok(());
    }
    let layout = point.definition.layout.clone();
    let guessed = point.definition.series.iter().any(|variable| variable.is_guess());
    if !solve_guesses(point) && !project {
        let remedy = if guessed {
            "no solution was found near the guesses; check the dimensions, improve the guesses"
        } else {
            "mark a coordinate as a guess with `~`"
        };
        return check(point, remedy, &[Remedy::Project]);
    }
    solve(point, &Vec::from_iter(0..layout.nv));
    check(point, "no state near it meets all the constraints", &[])?;
    let mut matrix = point.compute(Role::ConstraintMatrix, &[]);
    let lengths: Vec<f64> = matrix.chunks_exact(layout.nv).map(rank::length).collect();
    rank::choose_rows(&mut matrix, &lengths, &mut point.held[layout.rows]);
    Ok(())
}

/// Moves a running state back onto its constraints, or names one that cannot be met nearby.
pub(crate) fn regain(point: &mut Point) -> Result<(), String> {
    if worst_residual(point).is_some() {
        solve(point, &Vec::from_iter(0..point.definition.layout.nv));
    }
    worst_residual(point).map_or(Ok(()), |(index, _)| Err(row_of(point, index).0))
}

/// Moves the coordinates that are guesses, and their velocities. Says whether that was enough.
pub(crate) fn solve_guesses(point: &mut Point) -> bool {
    solve(point, &guesses(&point.definition));
    worst_residual(point).is_none()
}

/// The places among the velocities of those whose coordinates are guesses.
pub(crate) fn guesses(definition: &Definition) -> Vec<usize> {
    let velocities = &definition.series[definition.layout.velocities()];
    (0..velocities.len()).filter(|&i| velocities[i].is_guess()).collect()
}

/// The constraint that is furthest from met if any is beyond [`SLACK`], as an index into the
/// outputs of [`Role::Residuals`], with its residual.
fn worst_residual(point: &Point) -> Option<(usize, f64)> {
    let (residuals, matrix) = (point.compute(Role::Residuals, &[]), constraint_matrix(point));
    let positional = residuals.len() - matrix.nrows();
    let size = |i: usize| {
        let gradient = matrix.row(if i < positional { i } else { i - positional }).norm();
        if residuals[i].is_nan() { f64::INFINITY } else { residuals[i].abs() / gradient.max(1.0) }
    };
    // A fault in the positions explains one in the velocities.
    let worst = |range: std::ops::Range<usize>| {
        range.filter(|&i| size(i) > SLACK).max_by(|&a, &b| size(a).total_cmp(&size(b)))
    };
    worst(0..positional).or_else(|| worst(positional..residuals.len())).map(|i| (i, residuals[i]))
}

fn check(point: &Point, advice: &str, remedies: &[Remedy]) -> Result<(), Error> {
    let Some((index, residual)) = worst_residual(point) else { return Ok(()) };
    let (constraint, velocities) = row_of(point, index);
    let advice = remedies.iter().fold(advice.into(), |advice, next| format!("{advice}, or {next}"));
    Err(Error::OffConstraint {
        constraint,
        velocities,
        residual,
        advice,
        remedies: remedies.into(),
    })
}

/// The label of the constraint with this residual, and whether the residual is in the velocities.
fn row_of(point: &Point, index: usize) -> (String, bool) {
    let constraints = &point.definition.constraints;
    let row = index.checked_sub(constraints.iter().filter(|row| row.positional).count());
    (constraints[row.unwrap_or(index)].label.to_string(), row.is_some())
}

pub(crate) fn constraint_matrix(point: &Point) -> DMatrix<f64> {
    let (rows, columns) = (point.definition.constraints.len(), point.definition.layout.nv);
    DMatrix::from_row_slice(rows, columns, &point.compute(Role::ConstraintMatrix, &[]))
}

/// Moves the positions onto the constraints along the `free` velocities, and then those velocities.
fn solve(point: &mut Point, free: &[usize]) {
    // Damping from the first step on keeps the solution near the guess.
    let ladder: [f64; 22] = std::array::from_fn(|k| 10_f64.powi(k as i32 - 13));
    let schedule = Schedule { ladder: &ladder, first: 4, descent: 1, most_iterations: 200 };
    for level in [Level::Positions, Level::Velocities] {
        let count = level.residuals(&point.definition).len();
        if count > 0 && !free.is_empty() {
            // In units of distance, so that no constraint outweighs another by how it was written.
            let weight = |length: f64| if length > 1e-12 { length.recip() } else { 1.0 };
            let matrix = constraint_matrix(point);
            let weights = DVector::from_fn(count, |i, _| weight(matrix.row(i).norm()));
            let problem = Problem { level, free, weights };
            *point = minimise(problem.at(point.clone()), &schedule).point;
        }
    }
}

/// The residuals of one level, as a function of some of its unknowns.
struct Problem<'a> {
    level: Level,
    free: &'a [usize],
    weights: DVector<f64>,
}

impl Problem<'_> {
    fn at(&self, point: Point) -> Attempt<'_> {
        let residuals = point.compute(Role::Residuals, &[]);
        let residual =
            DVector::from_column_slice(&residuals[self.level.residuals(&point.definition)]);
        Attempt { problem: self, point, residual: residual.component_mul(&self.weights) }
    }
}

struct Attempt<'a> {
    problem: &'a Problem<'a>,
    point: Point,
    residual: DVector<f64>,
}

impl Iterate for Attempt<'_> {
    type Basis = ();

    fn residual(&self) -> &DVector<f64> {
        &self.residual
    }

    fn linearise(&self) -> Option<(DMatrix<f64>, ())> {
        let Problem { free, weights, .. } = self.problem;
        (self.residual.norm() != 0.0).then(|| {
            let matrix = constraint_matrix(&self.point);
            (
                DMatrix::from_fn(weights.len(), free.len(), |i, j| {
                    weights[i] * matrix[(i, free[j])]
                }),
                (),
            )
        })
    }

    fn moved(&self, (): &(), change: &DVector<f64>) -> Option<Self> {
        let (Problem { level, free, .. }, definition) = (self.problem, &self.point.definition);
        let (mut point, mut whole) = (self.point.clone(), vec![0.0; definition.layout.nv]);
        free.iter().zip(change).for_each(|(&i, &change)| whole[i] = change);
        point.shift(*level, &whole);
        let turns = definition.series.iter().zip(point.state.iter().zip(&self.point.state));
        let mut turns =
            turns.filter(|(q, _)| q.is_angle()).map(|(_, (new, old))| (new - old).abs());
        (!turns.any(|turn| turn > LONGEST_TURN)).then(|| self.problem.at(point))
    }

    fn negligible(&self) -> f64 {
        1e-14 * self.point.state.iter().fold(0.0, |most, x| x.abs().max(most))
    }
}
