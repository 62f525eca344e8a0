//! The directions in which a model can move from a point, and the slopes of its equations along them.

use nalgebra::DMatrix;

use crate::model::constraint::contact;
use crate::model::signature::Tangent;
use crate::model::{Point, Role, rank};

/// The null space of the constraints, by variable reduction: some coordinates are free, and the
/// others follow. Unlike an orthogonal basis it keeps each entry's digits at any ratio of masses.
pub(super) struct Freedom {
    pub free: Vec<usize>,
    /// For each free coordinate, how all move when it moves by 1.
    pub basis: DMatrix<f64>,
}

impl Freedom {
    /// The displacements that the constraints on positions and the resting contacts allow, or the
    /// `velocities` that all of them allow.
    pub fn new(point: &Point, velocities: bool) -> Self {
        let (n, rows) = (point.definition.layout.nv, &point.definition.constraints);
        let mut normals = point.compute(Role::ConstraintMatrix, &[]);
        normals.truncate(n * rows.iter().filter(|row| velocities || row.positional).count());
        for contact in contact::resting(point) {
            normals.extend(contact.rows.iter().flat_map(|row| &row.gradient));
        }
        if normals.is_empty() {
            return Self { free: (0..n).collect(), basis: DMatrix::identity(n, n) };
        }
        let flags = rank::independent_rows(point, &normals);
        let independent = normals.chunks_exact(n).zip(flags).filter(|(_, flag)| *flag);
        let mut rows: Vec<Vec<f64>> = independent.map(|(row, _)| row.to_vec()).collect();
        let pivots = eliminate(&mut rows, &rank::inertial_scales(point));
        let free: Vec<usize> = (0..n).filter(|j| !pivots.contains(j)).collect();
        let mut basis = DMatrix::zeros(n, free.len());
        for (k, &j) in free.iter().enumerate() {
            basis[(j, k)] = 1.0;
            pivots.iter().zip(&rows).for_each(|(&pivot, row)| basis[(pivot, k)] = -row[j]);
        }
        Self { free, basis }
    }
}

/// Gauss–Jordan elimination of independent rows. Each is solved for the column that is largest in
/// these units, and those columns are returned.
fn eliminate(rows: &mut [Vec<f64>], units: &[f64]) -> Vec<usize> {
    let mut pivots = Vec::new();
    for i in 0..rows.len() {
        let size = |j: &usize| (rows[i][*j] * units[*j]).abs();
        let pivot = (0..units.len()).max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or(0);
        let solved: Vec<f64> = rows[i].iter().map(|entry| entry / rows[i][pivot]).collect();
        for row in rows.iter_mut().filter(|row| row[pivot] != 0.0) {
            let share = row[pivot];
            for (entry, part) in row.iter_mut().zip(&solved) {
                // What is left of a cancellation could outweigh a heavy coordinate's true entry.
                let rest = *entry - share * part;
                *entry = if rest.abs() <= rank::ROUNDING * entry.abs() { 0.0 } else { rest };
            }
        }
        rows[i] = solved;
        pivots.push(pivot);
    }
    pivots
}

/// The derivatives of a kernel along each column of `directions`, which are changes of the state. The
/// forces of resting contacts follow.
///
/// Along a motion that leaves a stiff spring unstretched, this has digits that the Jacobian has lost.
pub(super) fn slopes(point: &Point, role: Role, directions: &DMatrix<f64>) -> DMatrix<f64> {
    let has_tangent = role == Role::Derivative
        && point.definition.kernel(Role::Tangent).is_some()
        && contact::resting(point).is_empty();
    let columns = directions.column_iter().flat_map(|direction| {
        if has_tangent {
            let outputs = point.compute(Role::Tangent, direction.as_slice());
            return Tangent::split(&outputs[..], point.state.len()).product.to_vec();
        }
        let mut dual = point.to_duals();
        dual.set_slopes(direction.as_slice());
        contact::support(&mut dual);
        dual.compute(role, &[]).iter().map(|output| output.slope).collect()
    });
    DMatrix::from_vec(point.definition.outputs_of(role), directions.ncols(), columns.collect())
}

/// ∂ẋ/∂x, with the forces of resting contacts following the state.
pub(super) fn jacobian(point: &Point) -> DMatrix<f64> {
    if contact::resting(point).is_empty() {
        return point.jacobian();
    }
    slopes(point, Role::Derivative, &DMatrix::identity(point.state.len(), point.state.len()))
}

/// The matrix with these blocks along its diagonal.
pub(super) fn diagonal(blocks: &[&DMatrix<f64>]) -> DMatrix<f64> {
    let grow = |whole: DMatrix<f64>, block: &&DMatrix<f64>| {
        let (rows, columns) = whole.shape();
        let mut whole = whole.resize(rows + block.nrows(), columns + block.ncols(), 0.0);
        whole.view_mut((rows, columns), block.shape()).copy_from(*block);
        whole
    };
    blocks.iter().fold(DMatrix::zeros(0, 0), grow)
}
