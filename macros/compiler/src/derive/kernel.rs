//! What derivation hands to the emitter.

use leastaction_symbolic::instruction::Program;

/// What a kernel computes: the run time's `Role`, as which it prints with `{:?}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the run time's enum of the same name documents each")]
pub enum Role {
    Hoist,
    Start,
    Requirements,
    Capture,
    Derivative,
    Series,
    Tangent,
    Jacobian,
    MassMatrix,
    Forcing,
    Energy,
    Momenta,
    Hamilton,
    Outputs,
    Residuals,
    ConstraintMatrix,
    Response,
    Scene,
    Gaps,
    Schedule,
    Jump(usize),
    Contact(usize),
    Lags,
    Delayed,
    Before,
}

/// One row of the constraint matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    /// Its index among the mechanism's constraints.
    pub constraint: usize,
    /// Whether it is on positions, and not only on velocities.
    pub positional: bool,
}

/// A model's kernels, and the facts about them that the run time needs.
#[derive(Clone, Debug)]
pub struct Derived {
    /// A program for each role that applies.
    pub kernels: Vec<(Role, Program)>,
    /// The constraints in the order of the kernels: those on positions first.
    pub rows: Vec<Row>,
    /// The comparison of each switch, as text.
    pub switches: Vec<String>,
    /// How many hoisted values are held.
    pub hoisted: usize,
    /// The length of the held bank, hoisted values included.
    pub held: usize,
    /// Whether M is free of the velocities.
    pub quadratic: bool,
    /// Whether the equations of motion are free of t.
    pub autonomous: bool,
    /// Whether L alone governs the motion.
    pub conservative: bool,
}

impl Derived {
    /// The program for a role, if it applies.
    pub fn kernel(&self, role: Role) -> Option<&Program> {
        self.kernels.iter().find(|kernel| kernel.0 == role).map(|kernel| &kernel.1)
    }
}
