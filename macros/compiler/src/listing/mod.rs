//! The equations, for people.

pub(crate) mod dependencies;
mod hamilton;
mod latex;
mod names;
mod sheet;
mod sympy;
#[cfg(test)]
mod tests;
mod text;

use crate::derive::{Derived, Role};
use crate::describe::texts;
use crate::mechanism::Mechanism;
pub use leastaction_runtime::Listing;
use leastaction_symbolic::instruction::Program;
use leastaction_symbolic::{Expr, Notation};
use names::Names;
use sheet::Sheet;

/// Writes out the equations of a model that has been derived. Its Rust and its dependencies are
/// left empty.
pub fn listing(mechanism: &mut Mechanism, derived: &Derived) -> Listing {
    let operations = derived.kernel(Role::Derivative).map_or(0, Program::operations);
    // Derivation has succeeded once, so only the graph's limit can stop it now.
    let Some(sheet) = Sheet::of(mechanism) else {
        return Listing {
            text: format!("{}\n", text::OMITTED).into(),
            operations,
            ..Listing::default()
        };
    };
    let [plain, typeset, python] = [Notation::Text, Notation::Latex, Notation::Python]
        .map(|notation| Names::new(mechanism, notation, &sheet.values));
    let (latex, formulas) = latex::latex(&mut mechanism.graph, &mechanism.name, &sheet, &typeset);
    Listing {
        text: text::text(&mut mechanism.graph, &sheet, &plain).into(),
        latex: latex.into(),
        formulas: texts(formulas),
        sympy: sympy::sympy(mechanism, &sheet, &python).into(),
        hamiltonian: hamilton::hamiltonian(mechanism, &sheet, derived.quadratic).into(),
        operations,
        ..Listing::default()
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
