//! Everything about a model but its values, in the one form that the run time works on.

use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use super::blueprint::{Blueprint, ConstraintRow, Declaration, EventRule, Role, Trigger};
use super::equations::Equations;
use super::figure::Figure;
use super::kernel::Kernel;
use super::variable::{Kind, Variable};
use crate::method::CompiledSeries;

/// A shared handle on the parts of a model.
#[derive(Clone)]
pub struct Definition(Arc<Parts>);

impl Deref for Definition {
    type Target = Parts;

    #[inline]
    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl From<Parts> for Definition {
    fn from(parts: Parts) -> Self {
        Self(Arc::new(parts))
    }
}

/// The [`Definition`] of a generated model, made when it is first needed.
pub struct Lazy(&'static Blueprint, OnceLock<Definition>);

impl Lazy {
    /// For a `static`.
    pub const fn new(blueprint: &'static Blueprint) -> Self {
        Self(blueprint, OnceLock::new())
    }

    /// The definition.
    #[inline]
    pub fn get(&self) -> &Definition {
        self.1.get_or_init(|| Parts::generated(self.0).into())
    }
}

/// Where things are in the banks that kernels read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub coordinates: usize,
    /// The length of the state vector.
    pub dimension: usize,
    /// How many components at the end of the state vector an analysis has added to the model's own.
    pub carried: usize,
    /// These are the parts of the held bank, in order.
    pub parameters: Range<usize>,
    pub discretes: Range<usize>,
    pub captured: Range<usize>,
    pub switches: Range<usize>,
    pub rows: Range<usize>,
    pub touching: Range<usize>,
    pub hoisted: Range<usize>,
    /// These are the parts of the driven bank, in order.
    pub delayed: Range<usize>,
    pub contact_forces: Range<usize>,
    /// Where the outputs are among the series; the energy and the momenta follow.
    pub outputs: Range<usize>,
}

impl Layout {
    pub fn held(&self) -> usize {
        self.hoisted.end
    }

    pub fn driven(&self) -> usize {
        self.contact_forces.end
    }

    /// How many numbers have a starting value: the state vector and the discrete variables.
    pub fn variables(&self) -> usize {
        self.dimension + self.discretes.len()
    }

    /// Where the variable is that the model's own kernels and events know by this index.
    pub fn place_of(&self, index: usize) -> usize {
        if index < self.dimension - self.carried { index } else { index + self.carried }
    }

    pub fn velocities(&self) -> Range<usize> {
        self.coordinates..2 * self.coordinates
    }
}

/// The names that a model declares.
#[derive(Clone, Copy, Default)]
pub(crate) struct Declared<'a> {
    pub parameters: &'a [Declaration<'a>],
    pub coordinates: &'a [Declaration<'a>],
    pub states: &'a [Declaration<'a>],
    pub discretes: &'a [Declaration<'a>],
    pub outputs: &'a [Declaration<'a>],
    /// Whether the energy and the momenta are known.
    pub mechanical: bool,
}

/// A `require`: its text, and the names that it reads.
pub(crate) type Requirement = (String, Vec<String>);

/// The names, sizes and kernels of a model.
#[derive(Clone, Default)]
pub struct Parts {
    pub(crate) name: String,
    pub(crate) doc: String,
    pub(crate) layout: Layout,
    pub(crate) parameters: Vec<Variable>,
    pub(crate) defaults: Vec<f64>,
    /// Every series, the momenta last.
    pub(crate) series: Vec<Variable>,
    pub(crate) requirements: Vec<Requirement>,
    pub(crate) constraints: &'static [ConstraintRow],
    pub(crate) events: &'static [EventRule],
    pub(crate) switches: &'static [&'static str],
    pub(crate) delays: &'static [&'static str],
    pub(crate) figures: Vec<Figure>,
    pub(crate) dimensions: usize,
    pub(crate) quadratic: bool,
    pub(crate) autonomous: bool,
    pub(crate) conservative: bool,
    pub(crate) equations: Option<Equations>,
    /// A hash of the declaration, or 0 for a system that is written by hand.
    pub(crate) digest: u64,
    pub(crate) recurrences: Option<CompiledSeries>,
    kernels: Vec<Option<Kernel>>,
}

impl Parts {
    /// A smooth model with these names, and no kernels yet.
    pub(crate) fn new(name: &str, doc: &str, declared: Declared<'_>) -> Self {
        let (mut parameters, mut series) = (Vec::new(), Vec::new());
        Variable::extend(&mut parameters, declared.parameters, Kind::Parameter);
        let mut add = |declarations: &[Declaration<'_>], kind| {
            Variable::extend(&mut series, declarations, kind);
            series.len()
        };
        let coordinates = add(declared.coordinates, Kind::Coordinate);
        add(declared.coordinates, Kind::Velocity);
        let dimension = add(declared.states, Kind::State);
        let variables = add(declared.discretes, Kind::Discrete);
        let outputs = variables..add(declared.outputs, Kind::Output);
        if declared.mechanical {
            add(&[Declaration { name: "energy", ..Declaration::default() }], Kind::Energy);
            add(declared.coordinates, Kind::Momentum);
        }
        let discretes = parameters.len()..parameters.len() + variables - dimension;
        let layout = Layout {
            coordinates,
            dimension,
            parameters: 0..parameters.len(),
            discretes,
            outputs,
            ..Layout::default()
        };
        let defaults = declared
            .parameters
            .iter()
            .flat_map(|declaration| declaration.defaults)
            .copied()
            .collect();
        let mut parts = Self {
            name: name.into(),
            doc: doc.into(),
            layout,
            parameters,
            defaults,
            series,
            ..Self::default()
        };
        parts.lay_out(0, 0);
        parts
    }

    fn generated(blueprint: &'static Blueprint) -> Self {
        let Blueprint { parameters, coordinates, states, discretes, outputs, .. } = *blueprint;
        let mechanical = coordinates.iter().any(|declaration| !declaration.shape.contains(&0));
        let declared = Declared { parameters, coordinates, states, discretes, outputs, mechanical };
        let owned = |names: &[&str]| names.iter().map(ToString::to_string).collect();
        let mut parts = Self {
            requirements: blueprint
                .requirements
                .iter()
                .map(|each| (each.text.into(), owned(each.reads)))
                .collect(),
            constraints: blueprint.constraints,
            events: blueprint.events,
            switches: blueprint.switches,
            delays: blueprint.delays,
            figures: blueprint
                .figures
                .iter()
                .map(|each| Figure::new(each.shape, each.label, each.color))
                .collect(),
            dimensions: blueprint.dimensions,
            quadratic: blueprint.quadratic,
            autonomous: blueprint.autonomous,
            conservative: blueprint.conservative,
            equations: Some(Equations(&blueprint.listing)),
            digest: blueprint.digest,
            recurrences: blueprint.recurrences,
            ..Self::new(&kebab_case(blueprint.name), blueprint.doc, declared)
        };
        parts.lay_out(blueprint.captured, blueprint.hoisted);
        for &(role, kernel) in blueprint.kernels {
            parts.insert(role, Kernel::Compiled(kernel));
        }
        parts
    }

    /// Places the parts of the held and driven banks that follow the discrete variables.
    pub(crate) fn lay_out(&mut self, captured: usize, hoisted: usize) {
        let contacts = self.events.iter().filter(|event| event.trigger == Trigger::Contact).count();
        let after = |before: &Range<usize>, length: usize| before.end..before.end + length;
        let layout = &mut self.layout;
        layout.captured = after(&layout.discretes, captured);
        layout.switches = after(&layout.captured, self.switches.len());
        layout.rows = after(&layout.switches, self.constraints.len());
        layout.touching = after(&layout.rows, contacts);
        layout.hoisted = after(&layout.touching, hoisted);
        layout.delayed = 0..self.delays.len();
        layout.contact_forces =
            after(&layout.delayed, if contacts > 0 { layout.coordinates } else { 0 });
    }

    pub(crate) fn insert(&mut self, role: Role, kernel: Kernel) {
        let slot = slot(role);
        self.kernels.resize(self.kernels.len().max(slot + 1), None);
        self.kernels[slot] = Some(kernel);
    }

    pub(crate) fn remove(&mut self, role: Role) {
        self.kernels.get_mut(slot(role)).map(Option::take);
    }

    #[inline]
    pub(crate) fn kernel(&self, role: Role) -> Option<&Kernel> {
        self.kernels.get(slot(role))?.as_ref()
    }

    pub(crate) fn series_index(&self, name: &str) -> Result<usize, crate::Error> {
        let names = self.series.iter().map(Variable::name);
        let found = names.clone().position(|known| known == name);
        found.ok_or_else(|| crate::Error::unknown("series", name, names))
    }

    /// How many numbers the kernel gives; none if it is absent.
    pub(crate) fn outputs_of(&self, role: Role) -> usize {
        self.kernel(role).map_or(0, Kernel::outputs)
    }

    /// Whether anything can interrupt the smooth motion.
    pub(crate) fn is_hybrid(&self) -> bool {
        !(self.events.is_empty() && self.switches.is_empty() && self.delays.is_empty())
    }
}

#[inline]
fn slot(role: Role) -> usize {
    match role {
        Role::Hoist => 0,
        Role::Start => 1,
        Role::Requirements => 2,
        Role::Capture => 3,
        Role::Derivative => 4,
        Role::Series => 5,
        Role::Tangent => 6,
        Role::Jacobian => 7,
        Role::MassMatrix => 8,
        Role::Forcing => 9,
        Role::Energy => 10,
        Role::Momenta => 11,
        Role::Hamilton => 12,
        Role::Outputs => 13,
        Role::Residuals => 14,
        Role::ConstraintMatrix => 15,
        Role::Response => 16,
        Role::Scene => 17,
        Role::Gaps => 18,
        Role::Schedule => 19,
        Role::Lags => 20,
        Role::Delayed => 21,
        Role::Before => 22,
        Role::Jump(event) | Role::Contact(event) => 23 + event,
    }
}

/// `DoublePendulum` is `double-pendulum`, `Chain10` is `chain-10` and `RLCCircuit` is `rlc-circuit`.
fn kebab_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut kebab = String::new();
    for (i, &letter) in letters.iter().enumerate() {
        let starts_word = i > 0 && {
            let (before, lower_follows) =
                (letters[i - 1], letters.get(i + 1).is_some_and(|next| next.is_lowercase()));
            letter.is_numeric() && !before.is_numeric()
                || letter.is_uppercase() && (!before.is_uppercase() || lower_follows)
        };
        if (starts_word || letter == '_') && !kebab.is_empty() && !kebab.ends_with('-') {
            kebab.push('-');
        }
        kebab.extend(letter.to_lowercase().filter(|&letter| letter != '_'));
    }
    kebab
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_become_kebab_case() {
        let names = ["DoublePendulum", "Chain10", "RLCCircuit", "Two_Body", "Top3Spin"]
            .map(super::kebab_case);
        assert_eq!(names, ["double-pendulum", "chain-10", "rlc-circuit", "two-body", "top-3-spin"]);
    }
}
