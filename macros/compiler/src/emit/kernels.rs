//! Which kernels become native code. Every one has a tape; native code is faster, and costs
//! build time in proportion to its length.

use leastaction_symbolic::instruction::{Opcode, Program};

use super::literal::{self, Literal};
use super::{native, series};
use crate::derive::{Derived, Role};

/// How a kernel is compiled, beyond its tape.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Native {
    None,
    Scalar,
    Lanes,
}

/// What a kernel costs to build, in plain instructions. The elementary functions are inlined.
pub(super) fn weight(program: &Program) -> usize {
    use Opcode::*;
    let weights = program.instructions.iter().map(|instruction| match instruction.opcode {
        Sin | Cos | SinCos => 6,
        Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh | Exp | Ln | Pow => 25,
        _ => 1,
    });
    weights.sum()
}

/// The limits are on the [`weight`]. They are highest for what runs at every stage of a step, and
/// lanes go only to what an ensemble runs at every step or output time.
fn choose(role: Role, program: &Program, derived: &Derived) -> Native {
    let (lanes, scalar) = match role {
        Role::Derivative => (12_000, 12_000),
        Role::Outputs | Role::Energy => (2_000, 2_000),
        Role::Residuals | Role::Response if !derived.rows.is_empty() => (2_000, 2_000),
        Role::Tangent => (1_000, 6_000),
        Role::Hamilton => (300, 3_000),
        // The typed methods hoist at every call.
        Role::Hoist => (0, 3_000),
        Role::Jacobian | Role::MassMatrix | Role::Forcing | Role::Momenta => (0, 1_000),
        Role::Gaps | Role::Delayed => (0, 1_000),
        _ => (0, 0),
    };
    match weight(program) {
        0 => Native::None,
        weight if weight <= lanes => Native::Lanes,
        weight if weight <= scalar => Native::Scalar,
        _ => Native::None,
    }
}

/// A short kernel is one chain of dependent operations, so it needs others beside it to fill the
/// processor's pipeline. A long one fills it alone.
fn registers(role: Role, program: &Program) -> usize {
    match program.instructions.len() {
        ..=30 if role == Role::Derivative => 4,
        ..=200 if role == Role::Derivative => 2,
        _ => 1,
    }
}

/// What the macro adds to a description, as Rust source.
pub(crate) struct NativeCode {
    /// The types that hold the code.
    pub types: String,
    /// The run time's `Native` of each role that has one, with the role.
    pub(super) entries: Vec<String>,
    /// The run time's `Option<CompiledSeries>`.
    pub(super) recurrences: &'static str,
    /// The kernels that `derivative` calls directly: the run time's `Direct`.
    pub(super) direct: &'static str,
}

pub(crate) fn native_code(derived: &Derived) -> NativeCode {
    let mut types = String::new();
    let mut entries = Vec::new();
    for (role, program) in &derived.kernels {
        let constructor = match choose(*role, program, derived) {
            Native::None => continue,
            Native::Scalar => "scalar",
            Native::Lanes => "with_lanes",
        };
        let name = literal::role_name(*role);
        types += "\n";
        types += &native::code(name, &program.instructions, registers(*role, program));
        entries.push(format!("({}, rt::Native::{constructor}::<{name}>())", role.literal()));
    }
    let recurrences = derived.kernel(Role::Series).and_then(series::code).map(|series| {
        types += &series;
        "Some(rt::CompiledSeries::new::<Series>())"
    });
    let is_native =
        |role| derived.kernel(role).map(|program| choose(role, program, derived) != Native::None);
    // A plain model holds nothing but parameters and what is hoisted from them.
    let layout = &derived.layout;
    let is_plain = layout.parameters.end == layout.hoisted.start && layout.delayed.is_empty();
    NativeCode {
        types,
        entries,
        recurrences: recurrences.unwrap_or("None"),
        direct: match (is_native(Role::Hoist), is_native(Role::Derivative)) {
            (Some(true), Some(true)) if is_plain => "(Hoist, Derivative)",
            (None, Some(true)) if is_plain => "((), Derivative)",
            _ => "()",
        },
    }
}
