//! Brings a start onto its constraints.

use nalgebra::{DMatrix, DVector};

use super::point::Point;
use super::{Role, rank};
use crate::Error;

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
        return check(point, &format!("{remedy}, or let every coordinate move (--project)"));
    }
    solve(point, &(0..layout.coordinates).collect::<Vec<_>>());
    check(point, "no state near it meets all the constraints")?;
    let mut matrix = point.compute(Role::ConstraintMatrix, &[]);
    let lengths: Vec<f64> = matrix.chunks_exact(layout.coordinates).map(rank::length).collect();
    rank::choose_rows(&mut matrix, &lengths, &mut point.held[layout.rows]);
    Ok(())
}

/// Moves a running state back onto its constraints, or names one that cannot be met nearby.
pub(crate) fn regain(point: &mut Point) -> Result<(), String> {
    if worst_residual(point).is_some() {
        solve(point, &(0..point.definition.layout.coordinates).collect::<Vec<_>>());
    }
    worst_residual(point).map_or(Ok(()), |(index, _)| Err(row_of(point, index).0))
}

/// Moves the coordinates that are guesses, and their velocities. Says whether that was enough.
pub(crate) fn solve_guesses(point: &mut Point) -> bool {
    let coordinates = &point.definition.series[..point.definition.layout.coordinates];
    let free: Vec<usize> = coordinates.iter().filter(|q| q.is_guess()).map(|q| q.index()).collect();
    solve(point, &free);
    worst_residual(point).is_none()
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

fn check(point: &Point, advice: &str) -> Result<(), Error> {
    let Some((index, residual)) = worst_residual(point) else { return Ok(()) };
    let (constraint, velocities) = row_of(point, index);
    Err(Error::OffConstraint { constraint, velocities, residual, advice: advice.into() })
}

/// The label of the constraint with this residual, and whether the residual is in the velocities.
fn row_of(point: &Point, index: usize) -> (String, bool) {
    let constraints = &point.definition.constraints;
    let row = index.checked_sub(constraints.iter().filter(|row| row.positional).count());
    (constraints[row.unwrap_or(index)].label.to_string(), row.is_some())
}

fn constraint_matrix(point: &Point) -> DMatrix<f64> {
    let (rows, columns) = (point.definition.constraints.len(), point.definition.layout.coordinates);
    DMatrix::from_row_slice(rows, columns, &point.compute(Role::ConstraintMatrix, &[]))
}

/// Moves the `free` coordinates onto the constraints, and then their velocities.
fn solve(point: &mut Point, free: &[usize]) {
    let (constraints, n) =
        (point.definition.constraints.clone(), point.definition.layout.coordinates);
    let positional = constraints.iter().filter(|row| row.positional).count();
    if !free.is_empty() {
        descend(point, free, 0, 0..positional);
        descend(point, free, n, positional..positional + constraints.len());
    }
}

/// Levenberg–Marquardt on some of the residuals, over the `free` entries of the state from
/// `offset` on. Damping keeps it near the guess, and copes with any rank.
fn descend(point: &mut Point, free: &[usize], offset: usize, wanted: std::ops::Range<usize>) {
    let rows = |point: &Point| constraint_matrix(point).rows(0, wanted.len()).into_owned();
    // In units of distance, so that no constraint outweighs another by how it was written.
    let lengths = rows(point).row_iter().map(|row| row.norm()).collect::<Vec<_>>();
    let weights = DMatrix::from_diagonal(
        &DVector::from_vec(lengths).map(|length| if length > 1e-12 { length.recip() } else { 1.0 }),
    );
    let residuals = |point: &Point| {
        &weights * DVector::from_column_slice(&point.compute(Role::Residuals, &[])[wanted.clone()])
    };
    let mut damping = 1e-9;
    for _ in 0..200 {
        let now = residuals(point);
        if now.norm() == 0.0 || damping > 1e8 {
            return;
        }
        // This form moves only across the constraints, even where there is freedom along them.
        let jacobian = &weights * rows(point).select_columns(free);
        let normal = &jacobian * jacobian.transpose();
        let identity = DMatrix::identity(wanted.len(), wanted.len());
        let Some(factors) = (&normal + identity * (damping * normal.trace())).cholesky() else {
            return;
        };
        let change = jacobian.tr_mul(&factors.solve(&now));
        let mut moved = point.clone();
        free.iter().zip(change.iter()).for_each(|(&i, change)| moved.state[offset + i] -= change);
        // An angle that leaps by more than this would land on some far turn, or on another branch.
        let is_angle = |i: usize| offset == 0 && point.definition.series[i].is_angle();
        let leaps =
            free.iter().zip(change.iter()).any(|(&i, change)| is_angle(i) && change.abs() > 0.5);
        if !leaps && residuals(&moved).norm() < now.norm() {
            *point = moved;
            damping = (damping / 10.0).max(1e-13);
        } else if change.amax() <= 1e-14 * point.state.iter().fold(0.0, |most, x| x.abs().max(most))
        {
            return;
        } else {
            damping *= 10.0;
        }
    }
}
