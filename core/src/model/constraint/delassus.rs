//! Solves W λ = −e for the Delassus matrix W = G M⁻¹Gᵀ of some rows, without forming it.
//!
//! A heavy block on a light one makes W singular to rounding, though the rows are independent. So the
//! rows themselves are made orthogonal in the metric M⁻¹, by the modified Gram–Schmidt process with
//! pivoting (Björck, *Numerical Methods for Least Squares Problems*, §2.4). That loses half as many digits.

use crate::model::linear::dot;
use crate::number::Scalar;

/// A pull this small, relative to the accelerations that make it up, is rounding.
const NO_PULL: f64 = 1e-11;
/// A row that keeps more than this share of its squared length is clearly independent.
const INDEPENDENT: f64 = 1e-9;

/// One direction in which a contact can act.
#[derive(Clone, Debug)]
pub(crate) struct Row<S> {
    /// The relative velocity in that direction.
    pub rate: S,
    /// The rate of that, when the velocities do not change.
    pub bias: S,
    /// Its derivatives by the velocities.
    pub gradient: Vec<S>,
    /// The change in the velocities from a unit impulse.
    pub response: Vec<S>,
}

impl<S: Scalar> Row<S> {
    /// The entry of W: this row's rate from a unit impulse along `other`.
    pub fn delassus(&self, other: &Self) -> S {
        dot(&self.gradient, &other.response)
    }

    /// √Wᵢᵢ. Rates divided by it can be compared, whatever the units of their gaps.
    pub fn length(&self) -> f64 {
        self.delassus(self).value().max(0.0).sqrt()
    }

    /// The row's acceleration for these accelerations of the system, and the noise in it.
    pub fn acceleration(&self, accelerations: &[S]) -> (S, f64) {
        let terms = self.gradient.iter().zip(accelerations).map(|(&gradient, &a)| gradient * a);
        let (sum, size) = terms.fold((self.bias, self.bias.value().abs()), |(sum, size), term| {
            (sum + term, size + term.value().abs())
        });
        (sum, NO_PULL * size)
    }
}

pub(super) fn add_multiple<S: Scalar>(values: &mut [S], factor: S, vector: &[S]) {
    values.iter_mut().zip(vector).for_each(|(value, &entry)| *value = *value + factor * entry);
}

/// A weighted sum of the rows.
struct Combination<S> {
    weights: Vec<S>,
    gradient: Vec<S>,
    response: Vec<S>,
    excess: S,
    /// Its squared length, and that of the row that it began as.
    norm: S,
    first_norm: f64,
    /// The sum of the magnitudes that have gone into each entry of `response`.
    terms: Vec<f64>,
}

impl<S: Scalar + PartialEq> Combination<S> {
    fn subtract_along(&mut self, other: &Self) {
        let share = -dot(&self.gradient, &other.response) / other.norm;
        if share == S::constant(0.0) {
            return;
        }
        // The same number but for rounding, which each list is cleared of apart.
        let response_share = -dot(&self.response, &other.gradient) / other.norm;
        add_multiple(&mut self.weights, share, &other.weights);
        add_multiple(&mut self.gradient, share, &other.gradient);
        add_multiple(&mut self.response, response_share, &other.response);
        add_multiple(&mut self.terms, share.value().abs(), &other.terms);
        self.excess = self.excess + share * other.excess;
        self.norm = dot(&self.gradient, &self.response);
    }

    /// The share of its squared length that it has kept, or zero if that is below `least` or is all
    /// that cancellation has left.
    fn independence(&self, least: f64) -> f64 {
        let kept = self.norm.value() / self.first_norm;
        if kept > INDEPENDENT {
            return kept;
        }
        let entries = self.gradient.iter().zip(&self.response).zip(&self.terms);
        let whole =
            entries.filter(|((_, response), terms)| response.value().abs() > 1e-3 * **terms);
        let kept = whole.map(|((&g, &r), _)| (g * r).value()).sum::<f64>() / self.first_norm;
        if kept > least { kept } else { 0.0 }
    }
}

pub(super) struct Solution<S> {
    /// λ. Redundant rows share their load, so that Σ Wᵢᵢ λᵢ² is least.
    pub sizes: Vec<S>,
    /// Gᵀλ and M⁻¹Gᵀλ.
    pub force: Vec<S>,
    pub response: Vec<S>,
}

/// There must be a row. Where M⁻¹ acts within constraints, its rounding hides more of a heavy body.
pub(super) fn solve<S: Scalar + PartialEq>(
    rows: &[&Row<S>],
    excess: &[S],
    is_constrained: bool,
) -> Solution<S> {
    let (zeros, least) =
        (|length| vec![S::constant(0.0); length], if is_constrained { 1e-13 } else { 1e-20 });
    if let [row] = rows
        && row.delassus(row).value() > 0.0
    {
        // The commonest case, which needs none of the lists below.
        let size = -excess[0] / row.delassus(row);
        let times = |list: &[S]| list.iter().map(|&entry| size * entry).collect();
        return Solution {
            sizes: vec![size],
            force: times(&row.gradient),
            response: times(&row.response),
        };
    }
    let norms: Vec<S> = rows.iter().map(|row| row.delassus(row)).collect();
    let alone = |i: usize| Combination {
        weights: (0..rows.len()).map(|j| S::constant(f64::from(i == j))).collect(),
        gradient: rows[i].gradient.clone(),
        response: rows[i].response.clone(),
        excess: excess[i],
        norm: norms[i],
        first_norm: norms[i].value(),
        terms: rows[i].response.iter().map(|entry| entry.value().abs()).collect(),
    };
    let mut rest: Vec<_> = (0..rows.len()).filter(|&i| norms[i].value() > 0.0).map(alone).collect();
    let (mut basis, nv) = (Vec::new(), rows[0].gradient.len());
    let mut found = Solution { sizes: zeros(rows.len()), force: zeros(nv), response: zeros(nv) };
    while let Some((best, kept)) = (rest.iter().map(|each| each.independence(least)).enumerate())
        .filter(|(_, kept)| *kept > 0.0)
        .reduce(|best, next| if next.1 > 4.0 * best.1 { next } else { best })
    {
        let mut pivot = rest.remove(best);
        if kept < 1e-4 {
            basis.iter().for_each(|earlier| pivot.subtract_along(earlier));
        }
        rest.iter_mut().for_each(|other| other.subtract_along(&pivot));
        let size = -pivot.excess / pivot.norm;
        add_multiple(&mut found.sizes, size, &pivot.weights);
        add_multiple(&mut found.force, size, &pivot.gradient);
        add_multiple(&mut found.response, size, &pivot.response);
        basis.push(pivot);
    }
    // What is left are the sums of loads that cancel. None of them is wanted in λ.
    let inner = |a: &[S], b: &[S]| {
        (0..a.len()).fold(S::constant(0.0), |sum, i| sum + a[i] * b[i] * norms[i])
    };
    while let Some(Combination { weights: idle, .. }) = rest.pop() {
        for loads in rest.iter_mut().map(|other| &mut other.weights).chain([&mut found.sizes]) {
            let share = -inner(loads, &idle) / inner(&idle, &idle);
            add_multiple(loads, share, &idle);
        }
    }
    found
}
