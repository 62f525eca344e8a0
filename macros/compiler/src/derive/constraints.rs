//! Constraints in the form A q̇ + b = 0.

use super::physics::Physics;
use super::{DeriveError, Row};
use leastaction_symbolic::{Expr, Graph, Simplification, SparseRow};

/// The effort spent on finding constraints that always hold.
const EFFORT: usize = 3_000;

/// One scalar constraint.
#[derive(Clone, Debug)]
pub(crate) struct Constraint {
    pub row: Row,
    /// `lhs − rhs`, as written.
    pub residual: Expr,
    /// A q̇ + b.
    pub rate: Expr,
    /// Its row of A.
    pub gradient: SparseRow,
    /// What A q̈ must be.
    pub demand: Expr,
}

/// The constraints, those on positions first.
pub(crate) fn constraints(
    graph: &mut Graph,
    physics: &Physics,
) -> Result<Vec<Constraint>, Vec<DeriveError>> {
    let residuals = &physics.constraints;
    let positional: Vec<bool> =
        residuals.iter().map(|&g| !physics.reads_velocities(graph, &[g])).collect();
    let mut rates = physics.drift(graph, residuals);
    (0..rates.len()).filter(|&i| !positional[i]).for_each(|i| rates[i] = residuals[i]);
    // Rounding would turn a row that holds identically, such as sin² + cos² = 1, into a real one.
    let simplified = graph.simplify(&rates, Simplification::Nested, EFFORT);
    let is_identity: Vec<bool> =
        (0..rates.len()).map(|i| simplified[i].is_zero() && !rates[i].is_zero()).collect();
    (0..rates.len()).filter(|&i| is_identity[i]).for_each(|i| rates[i] = Expr::ZERO);
    let gradients = graph.jacobian(&rates, &physics.velocities);
    let drifts = physics.drift(graph, &rates);

    let (mut constraints, mut errors) = (Vec::new(), Vec::new());
    for (i, gradient) in gradients.into_iter().enumerate() {
        let entries: Vec<Expr> = gradient.iter().map(|entry| entry.1).collect();
        let is_empty = entries.is_empty() && !is_identity[i];
        if physics.reads_velocities(graph, &entries) || (is_empty && !positional[i]) {
            errors.push(DeriveError::NonlinearConstraint(i));
        } else if is_empty {
            errors.push(DeriveError::EmptyConstraint(i));
        }
        let row = Row { constraint: i, positional: positional[i] };
        constraints.push(Constraint {
            row,
            residual: residuals[i],
            rate: rates[i],
            gradient,
            demand: -drifts[i],
        });
    }
    constraints.sort_by_key(|constraint| !constraint.row.positional);
    if errors.is_empty() { Ok(constraints) } else { Err(errors) }
}
