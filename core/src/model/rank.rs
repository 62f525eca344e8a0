//! Questions of rank: which constraints are independent, and whether the mass matrix is singular.
//!
//! No answer depends on units. Velocity j is measured in units of cⱼ = 1 / √Mⱼⱼ, and each row of the
//! constraint matrix in units of its own length.

use super::Role;
use super::linear::{self, dot};
use super::matrix::mass_matrix_into;
use super::point::Point;
use super::tape::with_scratch;
use crate::error::Cause;

/// A relative pivot that rounding alone can explain.
pub(crate) const ROUNDING: f64 = 1e-14;
/// A constraint row nearer than this to the span of the others, as a sine, is implied by them.
pub(crate) const DEPENDENT: f64 = 2e-6;
/// How much a column may be enlarged. One that holds only rounding must stay below [`DEPENDENT`].
const MOST_BALANCING: f64 = 1e9;
/// Beyond this many coordinates, the cubic cost of looking at M would exceed that of a run.
const MOST_COORDINATES: usize = 128;

pub(crate) fn length(row: &[f64]) -> f64 {
    dot(row, row).sqrt()
}

/// The point a little way off in no special direction, where what vanishes only here does not.
pub(crate) fn nearby(point: &Point) -> Point {
    let mut nearby = point.clone();
    for (i, q) in nearby.state[point.definition.layout.positions()].iter_mut().enumerate() {
        let variable = &point.definition.series[i];
        let unit = if variable.is_angle() || variable.is_quaternion() { 0.1 } else { 1e-6 * *q };
        *q += unit * libm::sin(1.0 + i as f64);
    }
    point.definition.normalise(&mut nearby.state, &mut []);
    nearby
}

/// The unit cⱼ of each velocity.
pub(crate) fn inertial_scales(point: &Point) -> Vec<f64> {
    let (n, constraints) = (point.definition.layout.nv, point.compute(Role::ConstraintMatrix, &[]));
    let (mut matrix, mut scales) = (vec![0.0; n * n], vec![0.0; n]);
    mass_matrix_into(&point.definition, &point.inputs(&[]), &mut matrix);
    find_scales(point, &matrix, &constraints, &mut scales);
    scales
}

/// The same from M and A.
fn find_scales(point: &Point, matrix: &[f64], constraints: &[f64], scales: &mut [f64]) {
    let n = scales.len();
    let largest = (0..n).map(|i| matrix[i * n + i].abs()).fold(0.0, f64::max);
    let mut usual = None;
    for (i, scale) in scales.iter_mut().enumerate() {
        let mut inertia = matrix[i * n + i].abs();
        // Such as sin²π, the square of a rounding error. A light part is as light nearby.
        if inertia > 0.0 && inertia < 1e-24 * largest {
            let usual = usual.get_or_insert_with(|| nearby(point).mass_matrix())[(i, i)].abs();
            inertia = if inertia < ROUNDING * usual { usual } else { inertia };
        }
        *scale = if inertia > 0.0 && inertia.is_finite() { inertia.sqrt().recip() } else { 0.0 };
    }
    // A velocity with no inertia takes the unit in which it matches the rest of a constraint.
    while let Some(first) = scales.iter().position(|&scale| scale == 0.0) {
        let from_rows = |j: usize| {
            let units = constraints.chunks_exact(n).map(|row| {
                row.iter().zip(&*scales).fold(0.0, |most, (a, c)| (a * c).abs().max(most))
                    / row[j].abs()
            });
            Some((j, units.filter(|unit| *unit > 0.0 && unit.is_finite()).reduce(f64::min)?))
        };
        let found = (first..n).filter(|&j| scales[j] == 0.0).find_map(from_rows);
        let (j, unit) = found.unwrap_or((first, 1.0));
        scales[j] = unit;
    }
}

/// Enlarges the unit of each velocity that is heavy beside those that it is tied to, until its column
/// of `matrix` is the largest in some row. Two wheels that one light gear joins are then seen to have
/// two constraints, whatever the ratio of the inertias.
pub(crate) fn balance(matrix: &[f64], inertial: &[f64], scales: &mut [f64]) {
    scales.fill(1.0 / MOST_BALANCING);
    for row in matrix.chunks_exact(inertial.len()) {
        let entries = || row.iter().zip(inertial).map(|(a, c)| (a * c).abs());
        let largest = entries().fold(0.0, f64::max);
        scales
            .iter_mut()
            .zip(entries())
            .for_each(|(share, entry)| *share = share.max(entry / largest));
    }
    scales.iter_mut().zip(inertial).for_each(|(share, c)| *share = c / *share);
}

/// Multiplies each column by its unit.
pub(crate) fn scale_columns(matrix: &mut [f64], scales: &[f64]) {
    matrix.iter_mut().zip(scales.iter().cycle()).for_each(|(entry, scale)| *entry *= scale);
}

/// A flag for each row of `matrix`, whose columns are the velocities at `point`. It is set on a largest
/// independent set of rows.
pub(crate) fn independent_rows(point: &Point, matrix: &[f64]) -> Vec<bool> {
    if matrix.is_empty() {
        return Vec::new();
    }
    let (inertial, mut matrix) = (inertial_scales(point), matrix.to_vec());
    let mut scales = inertial.clone();
    balance(&matrix, &inertial, &mut scales);
    scale_columns(&mut matrix, &scales);
    let lengths: Vec<f64> = matrix.chunks_exact(scales.len()).map(length).collect();
    let mut flags = vec![0.0; lengths.len()];
    choose_rows(&mut matrix, &lengths, &mut flags);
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
        find_scales(point, matrix, constraints, scales);
        (0..n).for_each(|i| (0..n).for_each(|j| matrix[i * n + j] *= scales[i] * scales[j]));
        scale_columns(constraints, scales);
        stiffen(matrix, constraints, n);
        if matrix.iter().all(|entry| entry.is_finite())
            && null_vector(matrix, &mut motion[..n], tolerance)
        {
            let largest = motion[..n].iter().fold(0.0, |largest, x| x.abs().max(largest));
            let involved = (0..n).filter(|&j| motion[j].abs() > 1e-2 * largest);
            cause = Some(Cause::SingularMassMatrix {
                coordinates: involved.map(|j| definition.displacement_name(j)).collect(),
            });
        }
    });
    cause
}

/// Gives a unit of inertia to the motions that the constraints forbid.
fn stiffen(matrix: &mut [f64], constraints: &[f64], n: usize) {
    for row in constraints.chunks_exact(n).filter(|row| dot(row, row) > 0.0) {
        let weight = dot(row, row).recip();
        for i in (0..n).filter(|&i| row[i] != 0.0) {
            (0..n).for_each(|j| matrix[i * n + j] += weight * row[i] * row[j]);
        }
    }
}

/// Eliminates with row pivoting. At a vanishing pivot, leaves a null vector in `motion`.
fn null_vector(matrix: &mut [f64], motion: &mut [f64], tolerance: f64) -> bool {
    let n = motion.len();
    let Some(k) = linear::factor(matrix, n, tolerance, Some(&mut |_, _| {})) else { return false };
    motion.fill(0.0);
    (0..k).for_each(|i| motion[i] = -matrix[i * n + k]);
    linear::back_substitute(matrix, n, &mut motion[..k]);
    motion[k] = 1.0;
    true
}
