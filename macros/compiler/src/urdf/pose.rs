//! Fixed positions and attitudes.

use leastaction_symbolic::Function;
use std::f64::consts::FRAC_PI_2;

pub(crate) type Vector = [f64; 3];
/// By rows.
pub(crate) type Matrix = [Vector; 3];

/// An angle that is this near to a multiple of π/2 is that multiple, written to ten digits or more.
/// Exact right angles leave many terms out of the equations.
const RIGHT: f64 = 5e-10;

/// One frame in another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pose {
    pub position: Vector,
    pub rotation: Matrix,
}

fn product(a: Matrix, b: Matrix) -> Matrix {
    a.map(|row| [0, 1, 2].map(|j| (0..3).map(|k| row[k] * b[k][j]).sum()))
}

fn turn(axis: usize, angle: f64) -> Matrix {
    let is_right = (angle - (angle / FRAC_PI_2).round() * FRAC_PI_2).abs() <= RIGHT;
    let [cos, sin] = [Function::Cos, Function::Sin].map(|f| f.apply(angle));
    // A small angle by itself is meant, however small.
    let [cos, sin] =
        if is_right && angle.abs() > 1.0 { [cos.round(), sin.round()] } else { [cos, sin] };
    let (j, k, mut matrix) = ((axis + 1) % 3, (axis + 2) % 3, [[0.0; 3]; 3]);
    [matrix[axis][axis], matrix[j][j], matrix[j][k], matrix[k][j], matrix[k][k]] =
        [1.0, cos, -sin, sin, cos];
    matrix
}

impl Pose {
    /// The attitude is Rz(yaw) Ry(pitch) Rx(roll).
    pub fn new(position: Vector, [roll, pitch, yaw]: Vector) -> Self {
        Self { position, rotation: product(turn(2, yaw), product(turn(1, pitch), turn(0, roll))) }
    }

    /// R T Rᵀ: a symmetric tensor in the outer axes, from its components in the pose's own.
    pub fn tensor(&self, tensor: Matrix) -> Matrix {
        let transpose = [0, 1, 2].map(|j| self.rotation.map(|row| row[j]));
        let turned = product(self.rotation, product(tensor, transpose));
        [0, 1, 2].map(|i| [0, 1, 2].map(|j| turned[i.min(j)][i.max(j)]))
    }
}
