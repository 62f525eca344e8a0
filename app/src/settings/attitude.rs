//! The value of a rotation: `rot_x(0.3) * rot([1, 1, 0], 20deg)`, a matrix or a quaternion.

use leastaction::nalgebra::{Matrix3, Quaternion, Rotation3, UnitQuaternion, Vector3};
use leastaction::system::Number;

/// How far AᵀA may be from the identity in a matrix that was typed to a few digits.
const TYPED: f64 = 0.01;

/// q = (cos ½θ, n sin ½θ), for the turn by θ about n.
pub(super) fn turn(axis: &[f64], angle: f64) -> Result<Quaternion<f64>, String> {
    let axis = Vector3::from(<[f64; 3]>::try_from(axis).map_err(|_| "an axis has three numbers")?);
    if axis.amax() == 0.0 {
        return Err("an axis of zeros has no direction".into());
    }
    let (direction, half) = ((axis / axis.amax()).normalize(), angle / 2.0);
    Ok(Quaternion::from_parts(Number::cos(half), direction * Number::sin(half)))
}

/// The numbers w, x, y and z.
pub(super) fn parts(quaternion: &Quaternion<f64>) -> [f64; 4] {
    [quaternion.w, quaternion.i, quaternion.j, quaternion.k]
}

/// The quaternion of a matrix that is given by rows.
pub(super) fn of_matrix(rows: &[f64]) -> Result<[f64; 4], String> {
    let matrix = Matrix3::from_row_slice(rows);
    if (matrix.tr_mul(&matrix) - Matrix3::identity()).amax() > TYPED || matrix.determinant() < 0.0 {
        return Err(
            "the matrix is no rotation: its rows must be a right-handed set of unit vectors".into(),
        );
    }
    let rotation = Rotation3::from_matrix_unchecked(matrix);
    Ok(parts(&UnitQuaternion::from_rotation_matrix(&rotation).into_inner().normalize()))
}
