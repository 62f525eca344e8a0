//! A model's equations, for people.

use std::fmt;

use leastaction_runtime::{Listing, Text};

/// The derived equations of a generated model, in each printable form. It displays as its
/// [`text`](Self::text), so it can go straight into a snapshot. The [`complete`](Self::complete)
/// listing makes the better snapshot, since it shows a change to an event or an output too.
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
    /// The equations of motion alone, and the complete listing.
    listings: &'static [Listing; 2],
    formulas: [&'static [&'static str]; 2],
    complete: bool,
    dependencies: &'static [(&'static str, &'static [&'static str])],
}

impl Equations {
    /// Its methods give `&'static str`, so the listing is never freed. A model does this once, when
    /// its equations are first asked for.
    pub(super) fn leak(listings: [Listing; 2]) -> Self {
        fn borrow(texts: &'static [Text]) -> &'static [&'static str] {
            texts.iter().map(|text| &**text).collect::<Vec<_>>().leak()
        }
        let listings: &'static [Listing; 2] = Box::leak(Box::new(listings));
        let dependencies =
            listings[0].dependencies.iter().map(|(name, reads)| (&**name, borrow(reads)));
        let dependencies = dependencies.collect::<Vec<_>>().leak();
        let formulas = listings.each_ref().map(|listing| borrow(&listing.formulas));
        Self { listings, formulas, complete: false, dependencies }
    }

    fn listing(self) -> &'static Listing {
        &self.listings[usize::from(self.complete)]
    }

    /// The listing of all that decides the motion, in each of the same forms.
    ///
    /// It adds the names of the constraints, the delays, events, contacts and outputs, the default
    /// parameters, the start and the requirements. Its Hamilton's equations are in the momenta
    /// wherever M has a short inverse, and hold the forces of the constraints.
    ///
    /// ```
    /// leastaction::model! {
    ///     struct Ball {
    ///         coord y = 1;
    ///         mass 1 at [y];
    ///         gravity [-10];
    ///         contact floor: y >= 0, restitution 0.75;
    ///     }
    /// }
    ///
    /// let listing = Ball::equations().complete();
    /// assert!(listing.text().contains("contact floor: y >= 0, restitution 3/4"));
    /// assert!(listing.latex().contains("restitution"));
    /// ```
    #[must_use]
    pub fn complete(self) -> Self {
        Self { complete: true, ..self }
    }

    /// M, f, the constraints and the first-order equations, as plain text.
    pub fn text(self) -> &'static str {
        &self.listing().text
    }

    /// The same as a whole LaTeX document.
    pub fn latex(self) -> &'static str {
        &self.listing().latex
    }

    /// The same as LaTeX formulas, one to an entry.
    pub fn formulas(self) -> &'static [&'static str] {
        self.formulas[usize::from(self.complete)]
    }

    /// The same as a Python program for SymPy.
    pub fn sympy(self) -> &'static str {
        &self.listing().sympy
    }

    /// The generated Rust.
    pub fn rust(self) -> &'static str {
        &self.listings[0].rust
    }

    /// The momenta, the Hamiltonian and Hamilton's equations; empty without coordinates.
    pub fn hamiltonian(self) -> &'static str {
        &self.listing().hamiltonian
    }

    /// The same as a whole LaTeX document; empty without coordinates.
    pub fn hamiltonian_latex(self) -> &'static str {
        &self.listing().hamiltonian_latex
    }

    /// Each named quantity, with the names that it reads directly.
    pub fn dependencies(self) -> &'static [(&'static str, &'static [&'static str])] {
        self.dependencies
    }

    /// The arithmetic operations in one evaluation of the derivative.
    pub fn operations(self) -> usize {
        self.listing().operations
    }
}

impl fmt::Display for Equations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}
