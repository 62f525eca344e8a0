//! The undamped vibrations of M ẍ + C ẋ + K x = 0.

use nalgebra::{DMatrix, DVector};

use super::perturbation;
use super::spectrum::{SPLITTING, eigenvalues};
use crate::Error;

const MOST_SWEEPS: usize = 30;

/// The equations, as they were found and then from each trial.
pub(super) struct Oscillator {
    pub mass: DMatrix<f64>,
    /// −M⁻¹C and −M⁻¹K.
    pub by_velocity: Vec<DMatrix<f64>>,
    pub by_position: Vec<DMatrix<f64>>,
}

/// The motions of an [`Oscillator`] without its damping.
#[derive(Default)]
pub(super) struct Vibrations {
    /// Each ω², ascending; negative for a mode that grows.
    pub squares: Vec<f64>,
    /// A column for each, where they are real.
    pub shapes: Option<DMatrix<f64>>,
}

/// The solutions of K φ = ω² M φ for the symmetric part of K, in no order.
pub(super) struct NormalModes {
    pub squares: DVector<f64>,
    pub shapes: DMatrix<f64>,
}

impl NormalModes {
    /// By the QR iteration, if M is positive definite. Each ω² has the rounding of the largest.
    pub fn new(mass: &DMatrix<f64>, stiffness: &DMatrix<f64>) -> Option<Self> {
        let lower = mass.clone().cholesky()?.unpack();
        let half = lower.solve_lower_triangular(stiffness)?;
        let reduced = lower.solve_lower_triangular(&half.transpose())?.symmetric_part();
        let reduced = Some(reduced).filter(|matrix| matrix.iter().all(|x| x.is_finite()))?;
        let eigen = reduced.try_symmetric_eigen(f64::EPSILON, 1000 * lower.nrows())?;
        let shapes = lower.tr_solve_lower_triangular(&eigen.eigenvectors)?;
        Some(Self { squares: eigen.eigenvalues, shapes })
    }

    /// Whether that rounding has taken many digits from some ω².
    pub fn has_soft_modes(&self) -> bool {
        self.squares.amin() < 1e-6 * self.squares.amax()
    }

    /// By Jacobi's rotations, for M = 1 and a K that is nearly diagonal. Each ω² keeps its own digits
    /// (Demmel and Veselić, *SIAM J. Matrix Anal. Appl.* 13, 1992).
    pub fn by_rotations(stiffness: &DMatrix<f64>) -> Self {
        let (n, mut matrix) = (stiffness.nrows(), stiffness.symmetric_part());
        let mut shapes = DMatrix::identity(n, n);
        for _ in 0..MOST_SWEEPS {
            let mut is_diagonal = true;
            for (p, q) in (0..n).flat_map(|q| (0..q).map(move |p| (p, q))) {
                let [first, last, coupling] = [(p, p), (q, q), (p, q)].map(|at| matrix[at]);
                if coupling.abs() <= 1e-13 * first.abs().sqrt() * last.abs().sqrt() {
                    continue;
                }
                // cot 2θ = (K_qq − K_pp) / 2 K_pq
                let cot = (last - first) / (2.0 * coupling);
                let tan = cot.signum() / (cot.abs() + libm::hypot(cot, 1.0));
                let cos = libm::hypot(tan, 1.0).recip();
                let turn = |a: f64, b: f64| (cos * (a - tan * b), cos * (b + tan * a));
                for k in 0..n {
                    (shapes[(k, p)], shapes[(k, q)]) = turn(shapes[(k, p)], shapes[(k, q)]);
                    let turned = turn(matrix[(k, p)], matrix[(k, q)]);
                    (matrix[(k, p)], matrix[(k, q)]) = turned;
                    if k != p && k != q {
                        (matrix[(p, k)], matrix[(q, k)]) = turned;
                    }
                }
                (matrix[(p, p)], matrix[(q, q)]) = (first - tan * coupling, last + tan * coupling);
                (matrix[(p, q)], matrix[(q, p)], is_diagonal) = (0.0, 0.0, false);
            }
            if is_diagonal {
                break;
            }
        }
        Self { squares: matrix.diagonal(), shapes }
    }
}

impl Oscillator {
    /// K or C, and the noise in each of its entries.
    fn forces(&self, accelerations: &[DMatrix<f64>]) -> [DMatrix<f64>; 2] {
        let noise = perturbation::noise(&accelerations[0], accelerations[1..].iter().cloned());
        [-&self.mass * &accelerations[0], self.mass.abs() * noise]
    }

    /// `modes` are its normal modes, which hold unless there are gyroscopic or circulatory forces.
    pub fn vibrations(&self, modes: Option<NormalModes>) -> Result<Vibrations, Error> {
        let [stiffness, noise] = self.forces(&self.by_position);
        let [damping, damping_noise] = self.forces(&self.by_velocity);
        let is_classical =
            is_symmetric(&stiffness, &noise, 1e-7) && is_symmetric(&damping, &damping_noise, 1e-9);
        let Some(NormalModes { mut squares, shapes }) = modes.filter(|_| is_classical) else {
            return self.complex_modes();
        };
        // The noise in ω² = φᵀK φ is at most |φ|ᵀ ΔK |φ|.
        let noises = (noise * shapes.abs()).component_mul(&shapes.abs()).row_sum_tr();
        squares.zip_apply(&noises, |x, noise| *x = if x.abs() <= noise { 0.0 } else { *x });
        let mut order: Vec<usize> = (0..squares.len()).collect();
        order.sort_by(|&a, &b| squares[a].total_cmp(&squares[b]));
        Ok(Vibrations {
            squares: order.iter().map(|&i| squares[i]).collect(),
            shapes: Some(shapes.select_columns(&order)),
        })
    }

    /// The frequencies, from the equations in first order with the skew part of C alone.
    fn complex_modes(&self) -> Result<Vibrations, Error> {
        let (n, factors) = (self.mass.nrows(), self.mass.clone().lu());
        let undamped = |(by_position, by_velocity): (&DMatrix<f64>, &DMatrix<f64>)| {
            let forces = &self.mass * by_velocity;
            let turning = factors.solve(&((&forces - forces.transpose()) / 2.0))?;
            let mut matrix = DMatrix::zeros(2 * n, 2 * n);
            matrix.view_mut((0, n), (n, n)).fill_with_identity();
            matrix.view_mut((n, 0), (n, n)).copy_from(by_position);
            matrix.view_mut((n, n), (n, n)).copy_from(&turning);
            Some(matrix)
        };
        let matrices = self.by_position.iter().zip(&self.by_velocity).map(undamped);
        let Some(matrices) = matrices.collect::<Option<Vec<_>>>() else {
            return Ok(Vibrations::default());
        };
        let values = eigenvalues(&matrices[0], &matrices[1..])?;
        let steady = values.iter().filter(|value| value.re.abs() <= SPLITTING * value.im.abs());
        let mut twice: Vec<f64> = steady.map(|value| value.im * value.im).collect();
        twice.sort_by(f64::total_cmp);
        Ok(Vibrations { squares: twice.into_iter().step_by(2).collect(), shapes: None })
    }
}

/// Whether each entry equals its mirror image, to this `part` of the mean of their diagonal entries.
fn is_symmetric(matrix: &DMatrix<f64>, noise: &DMatrix<f64>, part: f64) -> bool {
    let mut pairs = (0..matrix.nrows()).flat_map(|i| (0..i).map(move |j| (i, j)));
    pairs.all(|(i, j)| {
        let [first, last, entry] = [(i, i), (j, j), (i, j)].map(|at| matrix[at].abs());
        let allowed = part * (first.sqrt() * last.sqrt() + entry) + 1e-14 * first.max(last);
        (matrix[(i, j)] - matrix[(j, i)]).abs() <= allowed + noise[(i, j)] + noise[(j, i)]
    })
}
