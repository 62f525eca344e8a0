//! Constraints in the form A q̇ + b = 0.

use super::physics::Physics;
use super::{DeriveError, Row};
use leastaction_symbolic::{Expr, Graph, SparseRow};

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
    let gradients = graph.jacobian(&rates, &physics.velocities);
    let drifts = physics.drift(graph, &rates);

    let (mut constraints, mut errors) = (Vec::new(), Vec::new());
    for (i, gradient) in gradients.into_iter().enumerate() {
        let entries: Vec<Expr> = gradient.iter().map(|entry| entry.1).collect();
        if physics.reads_velocities(graph, &entries) || (entries.is_empty() && !positional[i]) {
            errors.push(DeriveError::NonlinearConstraint(i));
        } else if entries.is_empty() {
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
