//! Which of a model's work has no native code, in the words of the manual.

use leastaction_runtime::Support;

use super::kernel::Native;
use super::{AnyModel, Kernel, Role};

/// Each piece of work that can have native code, with the kernels that do it.
const WORK: [(&str, &[Role]); 11] = [
    ("derivative", &[Role::Hoist, Role::Derivative, Role::Kinematics]),
    (
        "Jacobian",
        &[Role::Jacobian, Role::JacobianCoefficients, Role::JacobianProduct, Role::Tangent],
    ),
    ("mass matrix", &[Role::MassMatrix, Role::MassCoefficients, Role::MassProduct]),
    ("forcing", &[Role::Forcing]),
    ("Hamilton's equations", &[Role::Hamilton]),
    ("energy", &[Role::Energy]),
    ("momenta", &[Role::Momenta]),
    ("outputs", &[Role::Outputs]),
    ("constraint residuals", &[Role::Residuals]),
    ("event conditions", &[Role::Gaps]),
    ("delayed values", &[Role::Delayed]),
];

impl AnyModel {
    /// The work that an interpreter does for this model, such as `"Taylor series"`, because native code
    /// would take too long to build. It gives the same bits, and is several times slower.
    ///
    /// What no model has native code for is left out: the start, the bodies of events, the rows of
    /// contacts and frictions where they are short or on lanes, bounds on event conditions, and the scene.
    pub fn interpreted(&self) -> Vec<&'static str> {
        let definition = &self.definition;
        let native = |role| match definition.kernel(role) {
            Some(Kernel::Compiled(tape, native)) if tape.instructions().next().is_some() => {
                Some(*native)
            }
            _ => None,
        };
        let lacks =
            |&role: &Role| matches!(native(role), Some(Native { scalar: None, product: None, .. }));
        let mut names =
            Vec::from_iter(WORK.iter().filter(|work| work.1.iter().any(lacks)).map(|work| work.0));
        let has_rows = !definition.constraints.is_empty() || definition.has_contact_or_friction();
        let rows = definition.supports.iter().map(|support| Role::Support(support.gap));
        let length = |role| {
            definition
                .kernel(role)
                .and_then(Kernel::tape)
                .map_or(0, |tape| tape.instructions().count())
        };
        let has_long_rows = rows.clone().map(length).sum::<usize>() >= Support::LONG * rows.len();
        let others = [
            ("contact Jacobians", has_long_rows && rows.clone().any(|role| lacks(&role))),
            (
                "derivative on lanes",
                native(Role::Derivative)
                    .is_some_and(|code| code.scalar.is_some() && code.lanes.is_none()),
            ),
            ("Taylor series", native(Role::Series).is_some() && definition.recurrences.is_none()),
            ("impulses", has_rows && lacks(&Role::Response)),
        ];
        names.extend(others.into_iter().filter(|other| other.1).map(|other| other.0));
        names
    }
}
