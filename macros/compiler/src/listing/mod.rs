//! The equations, for people.

mod hamilton;
mod latex;
mod names;
mod sheet;
mod sympy;
#[cfg(test)]
mod tests;
mod text;

use crate::derive::{Derived, Role};
use crate::mechanism::Mechanism;
use leastaction_symbolic::instruction::Program;
use leastaction_symbolic::{Expr, Notation};
use names::Names;
use sheet::Sheet;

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
pub fn listing(mechanism: &mut Mechanism, derived: &Derived) -> Listing {
    let operations = derived.kernel(Role::Derivative).map_or(0, Program::operations);
    // Derivation has succeeded once, so only the graph's limit can stop it now.
    let Some(sheet) = Sheet::of(mechanism) else {
        return Listing { text: format!("{}\n", text::OMITTED), operations, ..Listing::default() };
    };
    let [plain, typeset, python] = [Notation::Text, Notation::Latex, Notation::Python]
        .map(|notation| Names::new(mechanism, notation, &sheet.values));
    let (latex, formulas) = latex::latex(&mut mechanism.graph, &mechanism.name, &sheet, &typeset);
    Listing {
        text: text::text(&mut mechanism.graph, &sheet, &plain),
        latex,
        formulas,
        sympy: sympy::sympy(mechanism, &sheet, &python),
        hamiltonian: hamilton::hamiltonian(mechanism, &sheet, derived.quadratic),
        operations,
    }
}

/// `g > 0` as text, for each gap g.
pub(crate) fn comparisons(mechanism: &mut Mechanism, gaps: &[Expr]) -> Vec<String> {
    if gaps.is_empty() {
        return Vec::new();
    }
    let names = Names::new(mechanism, Notation::Text, gaps);
    let printed = names.print(&mut mechanism.graph, gaps);
    printed.terms.iter().map(|terms| format!("{} > 0", terms.join(" "))).collect()
}
