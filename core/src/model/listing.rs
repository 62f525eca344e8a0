//! How a model shows itself to people: its equations, and what to draw.

use super::blueprint::{self, Shape};

/// The derived equations of a generated model, in each printable form.
#[derive(Clone, Copy, Debug)]
pub struct Listing(pub(super) &'static blueprint::Listing);

impl Listing {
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

/// Something to draw. A scene holds the numbers of each figure in turn, as [`Shape`] lists them.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    shape: Shape,
    label: String,
    color: Option<String>,
}

impl Figure {
    pub(crate) fn new(shape: Shape, label: &str, color: Option<&str>) -> Self {
        Self { shape, label: label.into(), color: color.map(Into::into) }
    }

    /// What it is.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// A short name, for legends.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The colour that the model gives it.
    pub fn color(&self) -> Option<&str> {
        self.color.as_deref()
    }
}
