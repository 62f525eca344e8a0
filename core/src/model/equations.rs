//! A model's equations, for people.

use std::fmt;

use super::blueprint::Listing;

/// The derived equations of a generated model, in each printable form. It displays as its
/// [`text`](Self::text), so it can go straight into a snapshot.
///
/// ```
/// leastaction::model! {
///     struct Spring {
///         param m = 1, k = 4;
///         coord x = 1;
///         lagrangian (m * der(x)^2 - k * x^2) / 2;
///     }
/// }
///
/// println!("{}", Spring::equations());
/// assert!(Spring::equations().latex().starts_with("\\documentclass"));
/// ```
///
/// These forms are for reading. A later release may arrange the same equations differently.
#[derive(Clone, Copy, Debug)]
pub struct Equations(pub(super) &'static Listing);

impl Equations {
    /// M, f, the constraints and the first-order equations, as plain text.
    pub fn text(self) -> &'static str {
        self.0.text
    }

    /// The same as a whole LaTeX document.
    pub fn latex(self) -> &'static str {
        self.0.latex
    }

    /// The same as LaTeX formulas, one to an entry.
    pub fn formulas(self) -> &'static [&'static str] {
        self.0.formulas
    }

    /// The same as a Python program for SymPy.
    pub fn sympy(self) -> &'static str {
        self.0.sympy
    }

    /// The generated Rust.
    pub fn rust(self) -> &'static str {
        self.0.rust
    }

    /// The momenta, the Hamiltonian and Hamilton's equations; empty without coordinates.
    pub fn hamiltonian(self) -> &'static str {
        self.0.hamiltonian
    }

    /// Each named quantity, with the names that it reads directly.
    pub fn dependencies(self) -> &'static [(&'static str, &'static [&'static str])] {
        self.0.dependencies
    }

    /// The arithmetic operations in one evaluation of the derivative.
    pub fn operations(self) -> usize {
        self.0.operations
    }
}

impl fmt::Display for Equations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}
