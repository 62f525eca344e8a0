//! Questions of rank: which constraints are independent, and whether the mass matrix is singular.

use super::Role;
use super::linear::{self, dot};
use super::point::{Point, mass_matrix_into};
use super::tape::with_scratch;
use crate::error::Cause;

/// A relative pivot that rounding alone can explain.
pub(crate) const ROUNDING: f64 = 1e-14;
/// A constraint row nearer than this to the span of the others, as a sine, is implied by them.
pub(crate) const DEPENDENT: f64 = 2e-6;
/// Beyond this many coordinates, the cubic cost of looking at M would exceed that of a run.
const MOST_COORDINATES: usize = 128;

pub(crate) fn length(row: &[f64]) -> f64 {
    dot(row, row).sqrt()
}

/// A flag for each row of `matrix`, set on a largest independent set of them.
pub(crate) fn independent_rows(matrix: &[f64], width: usize) -> Vec<bool> {
    if matrix.is_empty() {
        return Vec::new();
    }
    let lengths: Vec<f64> = matrix.chunks_exact(width).map(length).collect();
    let mut flags = vec![0.0; lengths.len()];
    choose_rows(&mut matrix.to_vec(), &lengths, &mut flags);
    flags.into_iter().map(|flag| flag == 1.0).collect()
}

/// Flags a largest independent set among the rows of `matrix`, which it overwrites, by
/// Gram–Schmidt with pivoting. Returns the rank, and how far the weakest chosen row is from the
/// span of the others, as a part of its entry in `lengths`.
pub(crate) fn choose_rows(matrix: &mut [f64], lengths: &[f64], flags: &mut [f64]) -> (usize, f64) {
    let width = matrix.len() / flags.len();
    for (row, &length) in matrix.chunks_exact_mut(width).zip(lengths) {
        row.iter_mut().for_each(|entry| *entry = if length > 0.0 { *entry / length } else { 0.0 });
    }
    let mut weakest = 1.0_f64;
    flags.fill(0.0);
    for rank in 0..flags.len() {
        // A later row must be clearly better to displace an earlier one, so the choice is steady.
        let (mut best, mut size) = (None, DEPENDENT * DEPENDENT / 4.0);
        for (i, row) in matrix.chunks_exact(width).enumerate().filter(|(i, _)| flags[*i] == 0.0) {
            if dot(row, row) > 4.0 * size {
                (best, size) = (Some(i), dot(row, row));
            }
        }
        let Some(best) = best else { return (rank, weakest) };
        (flags[best], weakest) = (1.0, weakest.min(size.sqrt()));
        for i in (0..flags.len()).filter(|&i| flags[i] == 0.0) {
            let share = dot(&matrix[i * width..][..width], &matrix[best * width..][..width]) / size;
            if share != 0.0 {
                (0..width).for_each(|j| matrix[i * width + j] -= share * matrix[best * width + j]);
            }
        }
    }
    (flags.len(), weakest)
}

/// The failure to report if, to a relative `tolerance`, some allowed motion has no inertia.
pub(crate) fn singularity(point: &Point, tolerance: f64) -> Option<Cause> {
    let definition = &point.definition;
    let (n, rows) = (definition.outputs_of(Role::Momenta), definition.constraints.len());
    if n == 0 || n > MOST_COORDINATES {
        return None;
    }
    let mut cause = None;
    with_scratch(n * (n + rows + 2), &mut |scratch| {
        let (matrix, rest) = scratch.split_at_mut(n * n);
        let (constraints, rest) = rest.split_at_mut(n * rows);
        let (scales, motion) = rest.split_at_mut(n);
        mass_matrix_into(definition, &point.inputs(&[]), matrix);
        point.run(Role::ConstraintMatrix, &[], constraints);
        stiffen(matrix, constraints, n);
        if matrix.iter().all(|entry| entry.is_finite())
            && null_vector(matrix, scales, &mut motion[..n], tolerance)
        {
            let largest = motion[..n].iter().fold(0.0, |largest, x| x.abs().max(largest));
            let involved = definition
                .series
                .iter()
                .zip(&motion[..n])
                .filter(|(_, x)| x.abs() > 1e-4 * largest);
            cause = Some(Cause::SingularMassMatrix {
                coordinates: involved.map(|(q, _)| q.name().into()).collect(),
            });
        }
    });
    cause
}

/// Gives inertia to the motions that the constraints forbid.
fn stiffen(matrix: &mut [f64], constraints: &[f64], n: usize) {
    for row in constraints.chunks_exact(n).filter(|row| dot(row, row) > 0.0) {
        let inertia =
            (0..n).filter(|&i| row[i] != 0.0).map(|i| matrix[i * n + i].abs()).fold(0.0, f64::max);
        let weight = if inertia > 0.0 { inertia } else { 1.0 } / dot(row, row);
        for i in (0..n).filter(|&i| row[i] != 0.0) {
            (0..n).for_each(|j| matrix[i * n + j] += weight * row[i] * row[j]);
        }
    }
}

/// Eliminates with row pivoting, in units that make the diagonal 1 so that the coordinates' own
/// units do not matter. At a vanishing pivot, leaves a null vector in `motion`.
fn null_vector(matrix: &mut [f64], scales: &mut [f64], motion: &mut [f64], tolerance: f64) -> bool {
    let n = motion.len();
    let largest = (0..n).map(|i| matrix[i * n + i].abs()).fold(0.0, f64::max);
    for i in 0..n {
        // Such as sin²π: the square of a rounding error.
        let diagonal = matrix[i * n + i].abs();
        let size = if diagonal > 1e-30 * largest { diagonal } else { largest };
        scales[i] = if size > 0.0 { size.sqrt().recip() } else { 1.0 };
    }
    (0..n).for_each(|i| (0..n).for_each(|j| matrix[i * n + j] *= scales[i] * scales[j]));
    let Some(k) = linear::factor(matrix, n, tolerance, Some(&mut |_, _| {})) else { return false };
    motion.fill(0.0);
    (0..k).for_each(|i| motion[i] = -matrix[i * n + k]);
    linear::back_substitute(matrix, n, &mut motion[..k]);
    motion[k] = 1.0;
    true
}
