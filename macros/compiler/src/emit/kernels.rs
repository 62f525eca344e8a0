//! Which kernels become native code. Every one has a tape; native code is faster, and costs
//! build time in proportion to its length.

use leastaction_runtime::Support;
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
    Product,
    /// Its type goes to the method that runs it, so only a program that calls that method compiles it.
    OnDemand,
}

/// The greatest [`weight`] of native code for ẋ, f, M or the Jacobian. It is that of some 200 links in space.
const MOST_WEIGHT: usize = 60_000;

/// The same for the rows of all contacts and frictions together.
const MOST_ROWS_WEIGHT: usize = 12_000;

/// Up to this [`weight`], the cost of finding a kernel at run time shows, so a method compiles a copy of its own.
const MOST_DIRECT: usize = 600;

/// The most values that a kernel on lanes may keep on its thread's stack, at 64 bytes each.
const MOST_KEPT: usize = 12_000;

/// What an instruction costs to build, in plain ones. The elementary functions are inlined.
pub(super) fn weight_of(opcode: Opcode) -> usize {
    use Opcode::*;
    match opcode {
        Sin | Cos | SinCos => 6,
        Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh | Exp | Ln | Pow => 25,
        _ => 1,
    }
}

pub(super) fn weight(program: &Program) -> usize {
    program.instructions.iter().map(|instruction| weight_of(instruction.opcode)).sum()
}

/// The limits are on the [`weight`]. They are highest for the equations of motion, and lanes go only
/// to what an ensemble runs at every step or output time.
fn choose(role: Role, program: &Program, derived: &Derived) -> Native {
    let (lanes, scalar) = match role {
        Role::Derivative => (MOST_WEIGHT, MOST_WEIGHT),
        Role::JacobianProduct | Role::MassProduct if weight(program) <= MOST_WEIGHT => {
            return Native::Product;
        }
        Role::JacobianCoefficients | Role::MassMatrix | Role::MassCoefficients | Role::Forcing => {
            (0, MOST_WEIGHT)
        }
        Role::InverseDynamics | Role::OutputCoefficients | Role::OutputProduct => {
            return Native::OnDemand;
        }
        Role::Kinematics => (2_000, MOST_WEIGHT),
        // The typed methods hoist at every call.
        Role::Hoist => (0, MOST_WEIGHT),
        Role::Jacobian => (200, MOST_WEIGHT),
        Role::Outputs | Role::Energy => (2_000, 2_000),
        Role::Residuals | Role::Response if !derived.rows.is_empty() => (2_000, 2_000),
        Role::Response if derived.supports.iter().any(|each| !each.law.is_switch()) => {
            (2_000, MOST_WEIGHT)
        }
        Role::Tangent => (1_000, 6_000),
        Role::Hamilton => (300, 3_000),
        Role::Gaps if !derived.noises.names.is_empty() => (1_000, 1_000),
        Role::Momenta | Role::Gaps | Role::Delayed => (0, 1_000),
        _ => (0, 0),
    };
    match weight(program) {
        0 => Native::None,
        weight if weight <= lanes => Native::Lanes,
        weight if weight <= scalar => Native::Scalar,
        _ => Native::None,
    }
}

/// Whether the rows of the supports are long, as those of a robot's feet are, and yet few enough to build quickly.
fn has_costly_rows(derived: &Derived) -> bool {
    let rows = derived.kernels.iter().filter(|kernel| matches!(kernel.0, Role::Support(_)));
    let total: usize = rows.map(|kernel| weight(&kernel.1)).sum();
    (Support::LONG * derived.supports.len()..=MOST_ROWS_WEIGHT).contains(&total)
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
    /// The [`direct_types`].
    pub(super) direct: String,
    /// The types of the kernels that are compiled on demand. One that runs from its tape is `()`.
    pub(super) on_demand: String,
}

pub(crate) fn native_code(derived: &Derived) -> NativeCode {
    let (mut types, mut on_demand) = (String::new(), String::new());
    let (mut entries, has_costly_rows) = (Vec::new(), has_costly_rows(derived));
    for (role, program) in &derived.kernels {
        let (name, choice) = match role {
            Role::Support(gap) if has_costly_rows => (format!("Support{gap}"), Native::Scalar),
            _ => (literal::role_name(*role).to_owned(), choose(*role, program, derived)),
        };
        if choice == Native::None {
            continue;
        }
        if *role == Role::InverseDynamics && weight(program) > MOST_WEIGHT {
            on_demand += &format!("pub type {name} = ();\n");
            continue;
        }
        let (code, kept) = native::code(&name, &program.instructions, registers(*role, program));
        let constructor = match choice {
            Native::Lanes if kept <= MOST_KEPT => "with_lanes",
            Native::Product if kept <= MOST_KEPT => "product",
            Native::Product => continue,
            Native::OnDemand => {
                on_demand += &code;
                continue;
            }
            _ => "scalar",
        };
        types += "\n";
        types += &code;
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
    let is_plain = layout.parameters.end == layout.hoisted.start
        && layout.delayed.is_empty()
        && !derived
            .kernels
            .iter()
            .flat_map(|it| &it.1.instructions)
            .any(|it| it.opcode == Opcode::LookUp);
    NativeCode {
        types,
        entries,
        on_demand,
        recurrences: recurrences.unwrap_or("None"),
        direct: direct_types(|role| {
            let (program, hoist) = (derived.kernel(role)?, is_native(Role::Hoist));
            let is_worth = role == Role::Derivative || weight(program) <= MOST_DIRECT;
            (is_plain && is_worth && is_native(role)? && hoist != Some(false))
                .then(|| if hoist.is_some() { "Hoist" } else { "()" })
        }),
    }
}

/// The run time's `Direct` for each method that may call its kernel directly. For one that does, `hoist` gives the
/// type of the code that runs first.
pub(super) fn direct_types(hoist: impl Fn(Role) -> Option<&'static str>) -> String {
    let alias = |role: Role| {
        let name = literal::role_name(role);
        let pair = hoist(role).map_or("()".into(), |hoist| format!("({hoist}, {name})"));
        format!("pub(super) type Direct{name} = {pair};\n")
    };
    [Role::Derivative, Role::Jacobian, Role::MassMatrix, Role::Forcing].map(alias).concat()
}
