//! What `model!` hands to the run time: names, sizes and kernels, all in statics.
//!
//! # The inputs of a kernel
//!
//! With n coordinates and m constraint rows:
//!
//! | Bank | Holds |
//! |---|---|
//! | time | t |
//! | state | the coordinates, their velocities, the first-order variables |
//! | held | parameters, discrete variables, `start(…)` values, switches, row flags, `touching` flags, hoisted values |
//! | driven | the value of each `delay(…)`; then, if the model has contacts, their n generalised forces |
//! | argument | as each kernel says |
//!
//! A *switch* is a comparison g > 0 in the equations of motion that can turn within a step (`if`,
//! `abs`, `sign`, `min`, `max`, `wrap`, `atan2`). The run time holds it at +1 or −1 so that a step
//! is smooth, and finds the instant at which it turns. Held at 0, the kernel decides from g.
//!
//! A *row flag* is 1 for a constraint row to enforce, and 0 for one that the others imply, whose
//! multiplier is then zero. Kernels also drop a row by themselves when its pivot vanishes.

use super::kernel::Compiled;
use crate::method::CompiledSeries;

/// A model, as generated.
#[derive(Debug)]
pub struct Blueprint {
    /// The struct's name.
    pub name: &'static str,
    /// Its doc comment.
    pub doc: &'static str,
    /// A hash of the declaration, which is the same in every release.
    pub digest: u64,
    /// The parameters.
    pub parameters: &'static [Declaration<'static>],
    /// The generalised coordinates.
    pub coordinates: &'static [Declaration<'static>],
    /// The first-order variables.
    pub states: &'static [Declaration<'static>],
    /// The variables that only events change.
    pub discretes: &'static [Declaration<'static>],
    /// The outputs.
    pub outputs: &'static [Declaration<'static>],
    /// How many `start(…)` values are held.
    pub captured: usize,
    /// The source text of each switch.
    pub switches: &'static [&'static str],
    /// How many hoisted values are held.
    pub hoisted: usize,
    /// One entry for each `require`.
    pub requirements: &'static [Requirement],
    /// One entry for each scalar constraint, those on positions first.
    pub constraints: &'static [ConstraintRow],
    /// The `when`, `every` and `contact` statements, in source order.
    pub events: &'static [EventRule],
    /// The source text of each scalar `delay(…)`.
    pub delays: &'static [&'static str],
    /// What to draw.
    pub figures: &'static [Figure],
    /// The most components that any drawn point has.
    pub dimensions: usize,
    /// Whether M is free of the velocities, so that one Newton step takes momenta to velocities.
    pub quadratic: bool,
    /// Whether the equations of motion are free of t.
    pub autonomous: bool,
    /// Whether L alone governs the motion: no `force`, `dissipation` or first-order variable.
    pub conservative: bool,
    /// The kernels; a role that does not apply to the model is absent.
    pub kernels: &'static [(Role, Compiled)],
    /// The Taylor recurrences of [`Role::Series`], unless they are too long to be worth compiling.
    pub recurrences: Option<CompiledSeries>,
    /// The equations, for people.
    pub listing: Listing,
}

/// A declared name: one number, or a family of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Declaration<'a> {
    /// The name as declared.
    pub name: &'a str,
    /// Its doc comment.
    pub doc: &'a str,
    /// Empty for one number, `[N]` for a family or vector, `[rows, columns]` for a matrix.
    pub shape: &'a [usize],
    /// A parameter's defaults, one for each member; otherwise empty.
    pub defaults: &'a [f64],
    /// Whether it is marked `: angle`.
    pub angle: bool,
    /// Whether its starting value is a guess (`~`).
    pub guess: bool,
    /// The control that the viewer should show.
    pub hint: Option<Hint>,
}

/// The control that a declaration asks the viewer for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Hint {
    /// `#[slider(low, high)]`
    #[non_exhaustive]
    Slider {
        /// Its lower end.
        low: f64,
        /// Its upper end.
        high: f64,
    },
    /// `#[toggle]`
    Toggle,
}

impl Hint {
    /// A slider between these ends.
    pub const fn slider(low: f64, high: f64) -> Self {
        Self::Slider { low, high }
    }
}

/// A `require` statement.
#[derive(Clone, Copy, Debug)]
pub struct Requirement {
    /// The condition as written, such as `l > 0`.
    pub text: &'static str,
    /// The parameters and starting values that it reads, such as `l[2]` and `a_dot`.
    pub reads: &'static [&'static str],
}

/// One scalar constraint.
#[derive(Clone, Copy, Debug)]
pub struct ConstraintRow {
    /// Its name if it has one, otherwise the equation as written.
    pub label: &'static str,
    /// Whether it is on positions, and not only on velocities.
    pub positional: bool,
}

/// A `when`, `every` or `contact` statement.
#[derive(Clone, Copy, Debug)]
pub struct EventRule {
    /// Its name if it has one, otherwise its head as written, such as `when y <= 0`.
    pub label: &'static str,
    /// What makes it fire.
    pub trigger: Trigger,
    /// What its body may assign: indices into the state followed by the discrete variables.
    pub writes: &'static [usize],
    /// Whether its body holds a `stop`.
    pub stops: bool,
}

/// What makes an event fire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// Its gap turns positive; or non-negative, unless `strict`.
    When {
        /// Whether a gap of zero counts as false.
        strict: bool,
    },
    /// The clock, as [`Role::Schedule`] gives it.
    Every,
    /// Its gap would turn negative.
    Contact,
}

/// Something to draw. Its numbers are consecutive outputs of `Role::Scene`.
#[derive(Clone, Copy, Debug)]
pub struct Figure {
    /// What it is, which fixes how many numbers it has.
    pub shape: Shape,
    /// A short name for legends, such as `p2`.
    pub label: &'static str,
    /// Its `color`.
    pub color: Option<&'static str>,
}

/// The kinds of [`Figure`]. Every point has three components, padded with zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// Position, then mass.
    Mass,
    /// Position, mass, then the rotation from body to world axes, 3×3 by rows.
    Body,
    /// Two ends.
    Rod,
    /// Two ends.
    Spring,
    /// Two ends.
    Line,
    /// Centre, then radius.
    Circle,
}

impl Shape {
    /// How many numbers describe it.
    pub fn size(self) -> usize {
        match self {
            Self::Mass | Self::Circle => 4,
            Self::Rod | Self::Spring | Self::Line => 6,
            Self::Body => 13,
        }
    }
}

/// The equations in the forms that `show` prints.
#[derive(Clone, Copy, Debug)]
pub struct Listing {
    /// M, f, the constraints and the first-order equations, as a textbook has them.
    pub text: &'static str,
    /// The same as a whole LaTeX document.
    pub latex: &'static str,
    /// The same as one LaTeX formula to an entry, with no preamble or environment.
    pub formulas: &'static [&'static str],
    /// The same as a Python program for SymPy.
    pub sympy: &'static str,
    /// The generated Rust.
    pub rust: &'static str,
    /// The momenta, the Hamiltonian and Hamilton's equations; empty without coordinates.
    pub hamiltonian: &'static str,
    /// Each named quantity, with the names that it reads directly.
    pub dependencies: &'static [(&'static str, &'static [&'static str])],
    /// The arithmetic operations in one evaluation of [`Role::Derivative`].
    pub operations: usize,
}

/// What a kernel computes. Its outputs are listed in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The hoisted values, from the parameters alone. Every other kernel may read them.
    Hoist,
    /// The starting state, then the starting discrete variables. The argument has a flag for each
    /// of those and then a value for each: where the flag is 1, the value replaces the declared
    /// one, also for the starting values that are written in terms of it.
    Start,
    /// For each requirement, 1 where it holds and otherwise 0. It may read the starting state.
    Requirements,
    /// The `start(…)` values, from the starting state.
    Capture,
    /// ẋ.
    Derivative,
    /// ẋ again, arranged for the fewest products of Taylor series.
    Series,
    /// ẋ, then ∂ẋ/∂x times the argument.
    Tangent,
    /// ∂ẋ/∂x by rows. Optional: without it the run time takes [`Role::Tangent`] of each column.
    Jacobian,
    /// M by rows. Optional: without it the run time differentiates [`Role::Momenta`].
    MassMatrix,
    /// f.
    Forcing,
    /// Σ q̇ ∂L/∂q̇ − L.
    Energy,
    /// ∂L/∂q̇.
    Momenta,
    /// Hamilton's equations, for a model without constraints. The argument is p, and the state's
    /// velocities are a guess: v = q̇ + M⁻¹(p − ∂L/∂q̇), then ṗ and the first-order rates at v.
    Hamilton,
    /// The outputs.
    Outputs,
    /// The residual g of each positional row, then the residual A q̇ + b of every row.
    Residuals,
    /// A, m × n by rows.
    ConstraintMatrix,
    /// The n values a with M a = F + Aᵀλ and A a = r on the flagged rows, for the argument (F, r).
    /// Present for every model that has coordinates.
    Response,
    /// The numbers of each figure.
    Scene,
    /// The gap of each event (0 for an `every`), then the g of each switch.
    ///
    /// A condition is one gap that is positive where it holds: `&&` is the minimum, `||` the
    /// maximum, and a comparison that cannot turn within a step is ±10³⁰⁰. Nothing that only an
    /// event reads is a switch.
    Gaps,
    /// For each `every`: its period, then the time from the start to its first firing.
    Schedule,
    /// For the `when` or `every` with this index among the events: 1 if its guard holds and
    /// otherwise 0, the same for whether it stops the run, then the new value of all it writes.
    Jump(usize),
    /// For the contact with this index among the events: its restitution, its gap's rate, its
    /// gap's second rate at zero accelerations, then the gap's n derivatives by the coordinates.
    Contact(usize),
    /// The lag of each delay.
    Lags,
    /// The present value of each delayed expression.
    Delayed,
    /// For each delay: 1 if it has a `before` and otherwise 0, then that value at the given time.
    Before,
}
