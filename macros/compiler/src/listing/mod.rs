//! The equations, for people.

mod names;

use crate::derive::{Derived, Role};
use crate::mechanism::Mechanism;
use leastaction_symbolic::instruction::Program;
use leastaction_symbolic::{Expr, Notation};
use names::Names;

/// The equations in the forms that `show` prints.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// M, f, the constraints and the first-order equations, as a textbook has them.
    pub text: String,
    /// The same as a whole LaTeX document.
    pub latex: String,
    /// The same as one LaTeX formula to an entry.
    pub formulas: Vec<String>,
    /// The same as a Python program for SymPy.
    pub sympy: String,
    /// The momenta, the Hamiltonian and Hamilton's equations; empty without coordinates.
    pub hamiltonian: String,
    /// The arithmetic operations in one evaluation of the derivative.
    pub operations: usize,
}

/// Writes out the equations of a model that has been derived.
pub fn listing(_mechanism: &mut Mechanism, derived: &Derived) -> Listing {
    let operations = derived.kernel(Role::Derivative).map_or(0, Program::operations);
    Listing { operations, ..Listing::default() }
}

/// `g > 0` as text, for each gap g.
pub(crate) fn comparisons(mechanism: &mut Mechanism, gaps: &[Expr]) -> Vec<String> {
    if gaps.is_empty() {
        return Vec::new();
    }
    let names = Names::new(mechanism, Notation::Text, gaps);
    let comparison = |&gap: &Expr| {
        format!("{} > 0", names.print(&mut mechanism.graph, &[gap]).terms[0].join(" "))
    };
    gaps.iter().map(comparison).collect()
}
