//! The identities among the entries of a rotation: RᵀR = R Rᵀ = 1, and each entry is its own cofactor.
//!
//! These twenty rules are a Gröbner basis of them, in the graded lexicographic order of the entries by rows.
//! So expressions that are equal for every rotation come to the same polynomial. The last row, which holds the
//! direction of gravity, is what they leave.

use super::polynomial::Monomial;
use crate::{Expr, Graph};

/// Two factors of a monomial, and the terms that their product equals. Each term is a product of two
/// entries or ones, with the sign on the first.
pub(super) fn reducible(graph: &Graph, monomial: &Monomial) -> Option<([Expr; 2], Vec<[Expr; 2]>)> {
    if graph.rotations.is_empty() {
        return None;
    }
    let positive = |first: usize| monomial[first..].iter().filter(|factor| factor.1 > 0);
    (0..monomial.len()).filter(|&first| monomial[first].1 > 0).find_map(|first| {
        let (a, power) = monomial[first];
        let (rotation, (i, j)) = graph.entry(a)?;
        let (r, one) = (rotation.matrix, [Expr::ONE; 2]);
        positive(first + usize::from(power == 1)).find_map(|&(b, _)| {
            let (k, l) = rotation.place_of(b)?;
            let mut terms = if i == 0 && k == 0 {
                vec![[-r[1][j], r[1][l]], [-r[2][j], r[2][l]]]
            } else if j == 0 && l == 0 {
                vec![[-r[i][1], r[k][1]], [-r[i][2], r[k][2]]]
            } else if i < k && j < l {
                let (m, n) = (3 - i - k, 3 - j - l);
                vec![[r[i][l], r[k][j]], [r[m][n].negated_if((m + n) % 2 == 1), Expr::ONE]]
            } else {
                return None;
            };
            terms.extend((a == b).then_some(one));
            Some(([a, b], terms))
        })
    })
}
