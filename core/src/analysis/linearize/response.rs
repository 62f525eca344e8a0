//! The frequency response, by Laub's method (*IEEE Transactions on Automatic Control* 26, 1981).
//!
//! A is balanced and brought to Hessenberg form H = QᵀA Q once. Each (iω − H)⁻¹ then takes n² operations.

use nalgebra::{Complex, DMatrix};

use super::StateSpace;
use crate::analysis::balance::balance;

type Number = Complex<f64>;

pub(super) fn at(system: &StateSpace, frequencies: &[f64]) -> Vec<DMatrix<Number>> {
    let (mut a, mut units) = (system.a.clone(), vec![1.0; system.a.nrows()]);
    balance(&mut a, &mut units, 0.0);
    let (q, h) = if a.is_empty() { (a.clone(), a) } else { a.hessenberg().unpack() };
    let b = q.tr_mul(&system.b.map_with_location(|i, _, entry| entry / units[i]));
    let c = system.c.map_with_location(|_, j, entry| entry * units[j]) * q;
    let transfer = |&frequency: &f64| {
        let states = solve(&h, &b, frequency);
        system.d.map_with_location(|i, j, direct| {
            states
                .iter()
                .zip(c.row(i))
                .fold(Number::from(direct), |sum, (state, weight)| sum + state[j] * weight)
        })
    };
    frequencies.iter().map(transfer).collect()
}

/// The rows of (iω − H)⁻¹B. Below the diagonal, each column has one entry to eliminate.
fn solve(h: &DMatrix<f64>, b: &DMatrix<f64>, frequency: f64) -> Vec<Vec<Number>> {
    let n = h.nrows();
    let row = |i: usize| {
        let left =
            (0..n).map(move |j| Number::new(-h[(i, j)], if i == j { frequency } else { 0.0 }));
        Vec::from_iter(left.chain(b.row(i).iter().map(Number::from)))
    };
    let mut rows = Vec::from_iter((0..n).map(row));
    for k in 1..n {
        if rows[k][k - 1].l1_norm() > rows[k - 1][k - 1].l1_norm() {
            rows.swap(k - 1, k);
        }
        let (upper, lower) = rows.split_at_mut(k);
        let share = divided(lower[0][k - 1], upper[k - 1][k - 1]);
        lower[0][k..]
            .iter_mut()
            .zip(&upper[k - 1][k..])
            .for_each(|(entry, above)| *entry -= share * above);
    }
    for k in (0..n).rev() {
        let (own, solved) = rows[k..].split_first_mut().expect("row k exists");
        for column in n..n + b.ncols() {
            let known: Number =
                solved.iter().zip(&own[k + 1..]).map(|(row, entry)| entry * row[column]).sum();
            own[column] = divided(own[column] - known, own[k]);
        }
    }
    rows.into_iter().map(|mut row| row.split_off(n)).collect()
}

/// a / b, scaled so that no square overflows.
fn divided(a: Number, b: Number) -> Number {
    (a / b.l1_norm()) / (b / b.l1_norm())
}
