//! The classical method of order 4 (Kutta, 1901), with cubic dense output.

use super::Tableau;

pub(crate) struct Rk4;

impl Tableau for Rk4 {
    const STAGES: usize = 4;
    const C: &[f64] = &[0.0, 0.5, 0.5, 1.0, 1.0];
    const A: &[&[f64]] = &[
        &[],
        &[0.5],
        &[0.0, 0.5],
        &[0.0, 0.0, 1.0],
        &[1.0 / 6.0, 1.0 / 3.0, 1.0 / 3.0, 1.0 / 6.0],
    ];
}
