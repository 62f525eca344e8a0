//! Gaussian elimination on plain or dual numbers, for square matrices stored by rows.

use crate::number::Scalar;

/// Factors P A = L U in place. With `exchange`, it pivots on the largest entry of each column, and
/// reports each exchange of rows; a positive definite matrix needs none. It stops at the first pivot
/// that is no larger than `tolerance`, and gives its column.
pub(super) fn factor<S: Scalar>(
    matrix: &mut [S],
    n: usize,
    tolerance: f64,
    mut exchange: Option<&mut dyn FnMut(usize, usize)>,
) -> Option<usize> {
    for k in 0..n {
        if let Some(exchange) = &mut exchange {
            let size = |i: usize| matrix[i * n + k].value().abs();
            let best = (k..n).fold(k, |best, i| if size(i) > size(best) { i } else { best });
            (0..n).for_each(|j| matrix.swap(k * n + j, best * n + j));
            exchange(k, best);
        }
        let (row, below) = matrix[k * n..n * n].split_at_mut(n);
        if row[k].value().abs() <= tolerance {
            return Some(k);
        }
        for other in below.chunks_exact_mut(n) {
            let share = other[k] / row[k];
            other[k] = share;
            for (entry, &above) in other[k + 1..].iter_mut().zip(&row[k + 1..]) {
                *entry = *entry - share * above;
            }
        }
    }
    None
}

/// Replaces b by the x with L U x = b.
pub(super) fn solve<S: Scalar>(factors: &[S], vector: &mut [S]) {
    let n = vector.len();
    for i in 1..n {
        vector[i] = (0..i).fold(vector[i], |rest, j| rest - factors[i * n + j] * vector[j]);
    }
    back_substitute(factors, n, vector);
}

/// Replaces b by the x with U x = b, in as many of the first rows as b has.
pub(super) fn back_substitute<S: Scalar>(factors: &[S], n: usize, vector: &mut [S]) {
    for i in (0..vector.len()).rev() {
        let known = i + 1..vector.len();
        let rest = known.fold(vector[i], |rest, j| rest - factors[i * n + j] * vector[j]);
        vector[i] = rest / factors[i * n + i];
    }
}

/// Σ aᵢ bᵢ
pub(super) fn dot<S: Scalar>(a: &[S], b: &[S]) -> S {
    a.iter().zip(b).fold(S::constant(0.0), |sum, (&a, &b)| sum + a * b)
}
