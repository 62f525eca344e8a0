//! The equations, for people.

use crate::derive::Derived;
use crate::mechanism::Mechanism;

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
pub fn listing(_mechanism: &mut Mechanism, _derived: &Derived) -> Listing {
    Listing::default()
}
