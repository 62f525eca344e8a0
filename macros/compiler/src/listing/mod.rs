//! The equations, for people.

pub(crate) mod dependencies;
mod hamilton;
mod latex;
mod legendre;
mod names;
mod page;
mod rules;
mod sheet;
mod statements;
mod sympy;
#[cfg(test)]
mod tests;
mod text;

use crate::derive::{Derived, Role};
use crate::describe::texts;
use crate::interface::Interface;
use crate::mechanism::Mechanism;
use hamilton::Hamilton;
use leastaction_runtime::Listing;
use leastaction_symbolic::instruction::Program;
use leastaction_symbolic::{Expr, Notation};
use names::Names;
use page::Page;
use rules::Rules;
use sheet::Sheet;

/// Writes out a model that has been derived: its equations of motion alone, and then all that
/// decides its motion. Their Rust and their dependencies are left empty.
pub(crate) fn listings(
    mechanism: &mut Mechanism,
    interface: &Interface,
    derived: &Derived,
    digest: u64,
) -> [Listing; 2] {
    let operations = derived.kernel(Role::Derivative).map_or(0, Program::operations);
    let sheet = Sheet::of(&mut mechanism.graph, derived.written.clone());
    let program = sheet.explicit(&mut mechanism.graph);
    let mut write = |complete: bool| {
        let rules = complete.then(|| Rules::new(mechanism, interface, &sheet, digest));
        let rules = rules.as_ref();
        let [plain, typeset] = [Notation::Text, Notation::Latex]
            .map(|notation| Page::new(mechanism, notation, &sheet, rules));
        let python =
            Page::new(mechanism, Notation::Python, program.as_ref().unwrap_or(&sheet), rules);
        let (latex, formulas) = latex::latex(mechanism, &typeset);
        let hamilton = Hamilton::new(mechanism, &sheet, derived.quadratic, rules);
        Listing {
            text: text::text(mechanism, &plain).into(),
            latex: latex.into(),
            formulas: texts(formulas),
            sympy: sympy::sympy(mechanism, &python).into(),
            hamiltonian: hamilton.text(mechanism).into(),
            hamiltonian_latex: hamilton.latex(mechanism).into(),
            operations,
            ..Listing::default()
        }
    };
    [write(false), write(true)]
}

/// `g > 0` as text, for each gap g.
pub(crate) fn comparisons(mechanism: &mut Mechanism, gaps: &[Expr]) -> Vec<String> {
    if gaps.is_empty() {
        return Vec::new();
    }
    let names = Names::new(mechanism, Notation::Text, gaps, false);
    let printed = names.print(&mut mechanism.graph, gaps);
    printed.terms.iter().map(|terms| format!("{} > 0", terms.join(" "))).collect()
}
