//! The eigenvalues and the undamped vibrations of linearised equations.

use nalgebra::linalg::balancing::balance_parlett_reinsch;
use nalgebra::{Complex, DMatrix, DVector};

use super::WHAT;
use crate::Error;

/// Relative to the largest entry or eigenvalue, what rounding can account for.
const ROUNDING: f64 = 1e-13;
/// The most rows of a matrix that is not symmetric, whose eigenvalues take a few seconds.
const MOST_ROWS: usize = 800;

/// The eigenvalues, sorted by real part and then by imaginary part.
pub(super) fn eigenvalues(mut matrix: DMatrix<f64>) -> Result<Vec<Complex<f64>>, Error> {
    let size = matrix.nrows();
    if size > MOST_ROWS {
        let reason = format!("with damping, {size} eigenvalues are past the limit of {MOST_ROWS}");
        return Err(Error::unsupported(WHAT, reason));
    }
    if matrix.amax() == 0.0 {
        return Ok(vec![Complex::default(); size]);
    }
    balance_parlett_reinsch(&mut matrix);
    // The QR iteration can cycle on a very regular matrix; a reflection and a shift break the pattern.
    for attempt in 0..4 {
        let shift = 0.37 * f64::from(attempt) * matrix.amax();
        if let Some(schur) = (&matrix + DMatrix::identity(size, size) * shift)
            .try_schur(f64::EPSILON * 4_f64.powi(attempt), 100 * size)
        {
            let values = schur.complex_eigenvalues().map(|value| value - shift);
            if values.iter().all(|value| value.re.is_finite() && value.im.is_finite()) {
                return Ok(sorted(values.data.into()));
            }
        }
        let normal =
            DVector::from_fn(size, |i, _| (1.0 + i as f64 * 2.4 + shift).sin()).normalize();
        let mirror = DMatrix::identity(size, size) - &normal * normal.transpose() * 2.0;
        matrix = &mirror * matrix * &mirror;
    }
    Err(Error::inconclusive(WHAT, "the iteration for the eigenvalues did not converge"))
}

pub(super) fn largest(values: &[Complex<f64>]) -> f64 {
    values.iter().fold(0.0, |most, value| value.re.hypot(value.im).max(most))
}

/// Real parts that differ only by rounding are made equal, so that the order does not hang on it.
pub(super) fn sorted(mut values: Vec<Complex<f64>>) -> Vec<Complex<f64>> {
    let noise = ROUNDING * largest(&values);
    values.sort_by(|a, b| a.re.total_cmp(&b.re));
    let mut level = f64::NEG_INFINITY;
    for value in &mut values {
        if value.re - level > noise {
            level = value.re;
        }
        value.re = if value.re.abs() <= noise { 0.0 } else { level };
        value.im += 0.0;
    }
    values.sort_by(|a, b| a.re.total_cmp(&b.re).then(a.im.total_cmp(&b.im)));
    values
}

/// M ẍ + C ẋ + K x = 0.
pub(super) struct Oscillator {
    pub mass: DMatrix<f64>,
    /// −M⁻¹C and −M⁻¹K.
    pub by_velocity: DMatrix<f64>,
    pub by_position: DMatrix<f64>,
}

/// The motions of an [`Oscillator`] without its damping.
#[derive(Default)]
pub(super) struct Vibrations {
    /// Each ω², ascending; negative for a mode that grows.
    pub squares: Vec<f64>,
    /// A column for each, where they are real.
    pub shapes: Option<DMatrix<f64>>,
}

impl Oscillator {
    pub fn vibrations(&self) -> Result<Vibrations, Error> {
        let (n, stiffness) = (self.mass.nrows(), -&self.mass * &self.by_position);
        let damping = -&self.mass * &self.by_velocity;
        let gyroscopic = (&damping - damping.transpose()) / 2.0;
        let is_classical = (&stiffness - stiffness.transpose()).amax() <= 1e-7 * stiffness.amax()
            && gyroscopic.amax() <= 1e-9 * damping.amax();
        if is_classical && let Some(vibrations) = self.normal_modes(&stiffness) {
            return Ok(vibrations);
        }
        let Some(turning) = self.mass.clone().lu().solve(&-gyroscopic) else {
            return Ok(Vibrations::default());
        };
        let mut undamped = DMatrix::zeros(2 * n, 2 * n);
        undamped.view_mut((0, n), (n, n)).fill_with_identity();
        undamped.view_mut((n, 0), (n, n)).copy_from(&self.by_position);
        undamped.view_mut((n, n), (n, n)).copy_from(&turning);
        let values = eigenvalues(undamped)?;
        // A double eigenvalue is found only to the square root of the rounding error.
        let noise = 1e-7 * largest(&values);
        let steady = values.iter().filter(|value| value.re.abs() <= noise);
        let square = |im: f64| if im.abs() <= noise { 0.0 } else { im * im };
        let mut twice: Vec<f64> = steady.map(|value| square(value.im)).collect();
        twice.sort_by(f64::total_cmp);
        Ok(Vibrations { squares: twice.into_iter().step_by(2).collect(), shapes: None })
    }

    /// Solves K φ = ω² M φ, if M is positive definite.
    fn normal_modes(&self, stiffness: &DMatrix<f64>) -> Option<Vibrations> {
        let lower = self.mass.clone().cholesky()?.unpack();
        let half = lower.solve_lower_triangular(stiffness)?;
        let reduced = lower.solve_lower_triangular(&half.transpose())?.symmetric_part();
        let eigen = reduced.try_symmetric_eigen(f64::EPSILON, 1000 * lower.nrows())?;
        let mut order: Vec<usize> = (0..lower.nrows()).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[a].total_cmp(&eigen.eigenvalues[b]));
        let noise = 0.1 * ROUNDING * eigen.eigenvalues.amax();
        let squares = order.iter().map(|&i| eigen.eigenvalues[i]);
        Some(Vibrations {
            squares: squares
                .map(|square| if square.abs() <= noise { 0.0 } else { square })
                .collect(),
            shapes: lower.tr_solve_lower_triangular(&eigen.eigenvectors.select_columns(&order)),
        })
    }
}
