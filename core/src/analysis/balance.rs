//! Osborne's balancing (*J. ACM* 7, 1960): the units in which a matrix's rows and columns match.

use nalgebra::DMatrix;

const MOST_SWEEPS: usize = 100;

/// Replaces A by D⁻¹A D, and multiplies `units` by the diagonal of D.
///
/// With r and c the sums of magnitudes in a row and its column off the diagonal, a unit is multiplied
/// by the power of two nearest √(r / c), which rounds nothing. It stays where √(r c) ≤ `least`.
pub(super) fn balance(matrix: &mut DMatrix<f64>, units: &mut [f64], least: f64) {
    for _ in 0..MOST_SWEEPS {
        let mut is_balanced = true;
        for (i, unit) in units.iter_mut().enumerate() {
            let [row, column] = couplings(matrix, i).map(f64::sqrt);
            let exponent = libm::log2(row / column);
            if row * column > least && exponent.is_finite() && exponent.abs() > 0.6 {
                let factor = 2_f64.powi(exponent.round() as i32);
                rescale(matrix, i, factor);
                (*unit, is_balanced) = (*unit * factor, false);
            }
        }
        if is_balanced {
            return;
        }
    }
}

/// The r and the c of one variable: how the others drive it, and how it drives them.
pub(super) fn couplings(matrix: &DMatrix<f64>, i: usize) -> [f64; 2] {
    let others = || (0..matrix.nrows()).filter(|&j| j != i);
    [others().map(|j| matrix[(i, j)].abs()).sum(), others().map(|j| matrix[(j, i)].abs()).sum()]
}

/// Measures one variable in a unit that is `factor` times as large.
pub(super) fn rescale(matrix: &mut DMatrix<f64>, i: usize, factor: f64) {
    for j in (0..matrix.nrows()).filter(|&j| j != i) {
        matrix[(i, j)] /= factor;
        matrix[(j, i)] *= factor;
    }
}
