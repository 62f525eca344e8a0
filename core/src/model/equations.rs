//! A model's equations, for people.

use std::fmt;

use leastaction_runtime::{Listing, Text};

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
pub struct Equations {
    listing: &'static Listing,
    formulas: &'static [&'static str],
    dependencies: &'static [(&'static str, &'static [&'static str])],
}

impl Equations {
    /// Its methods give `&'static str`, so the listing is never freed. A model does this once, when
    /// its equations are first asked for.
    pub(super) fn leak(listing: Listing) -> Self {
        fn borrow(texts: &'static [Text]) -> &'static [&'static str] {
            texts.iter().map(|text| &**text).collect::<Vec<_>>().leak()
        }
        let listing: &'static Listing = Box::leak(Box::new(listing));
        let dependencies =
            listing.dependencies.iter().map(|(name, reads)| (&**name, borrow(reads)));
        let dependencies = dependencies.collect::<Vec<_>>().leak();
        Self { listing, formulas: borrow(&listing.formulas), dependencies }
    }

    /// M, f, the constraints and the first-order equations, as plain text.
    pub fn text(self) -> &'static str {
        &self.listing.text
    }

    /// The same as a whole LaTeX document.
    pub fn latex(self) -> &'static str {
        &self.listing.latex
    }

    /// The same as LaTeX formulas, one to an entry.
    pub fn formulas(self) -> &'static [&'static str] {
        self.formulas
    }

    /// The same as a Python program for SymPy.
    pub fn sympy(self) -> &'static str {
        &self.listing.sympy
    }

    /// The generated Rust.
    pub fn rust(self) -> &'static str {
        &self.listing.rust
    }

    /// The momenta, the Hamiltonian and Hamilton's equations; empty without coordinates.
    pub fn hamiltonian(self) -> &'static str {
        &self.listing.hamiltonian
    }

    /// Each named quantity, with the names that it reads directly.
    pub fn dependencies(self) -> &'static [(&'static str, &'static [&'static str])] {
        self.dependencies
    }

    /// The arithmetic operations in one evaluation of the derivative.
    pub fn operations(self) -> usize {
        self.listing.operations
    }
}

impl fmt::Display for Equations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}
