//! Everything about a model but its values, in the one form that the run time works on.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use leastaction_runtime::{
    ConstraintRow, Declaration, Description, Draw, EventRule, Figure, Layout, List, Lookup, Noises,
    Requirement, Role, Support, Table, TableRule, Tape, Text,
};

use super::equations::Equations;
use super::kernel::{Kernel, Native};
use super::matrix::LinearMap;
use super::series::CompiledSeries;
use super::variable::{Kind, Variable};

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
pub struct Lazy {
    description: &'static Description,
    native: &'static [(Role, Native)],
    recurrences: Option<CompiledSeries>,
    definition: OnceLock<Definition>,
}

impl Lazy {
    /// For a `static`: a description, with the native code of some of its kernels, and with the
    /// Taylor recurrences of [`Role::Series`] unless they are too long to be worth compiling.
    pub const fn new(
        description: &'static Description,
        native: &'static [(Role, Native)],
        recurrences: Option<CompiledSeries>,
    ) -> Self {
        Self { description, native, recurrences, definition: OnceLock::new() }
    }

    /// The definition.
    #[inline]
    pub fn get(&self) -> &Definition {
        self.definition.get_or_init(|| self.build())
    }

    fn build(&self) -> Definition {
        let parts = Parts::compiled(self.description.clone(), self.native);
        Parts { recurrences: self.recurrences, ..parts }.into()
    }
}

/// The names, sizes and kernels of a model.
#[derive(Clone)]
pub struct Parts {
    pub(crate) name: String,
    pub(crate) doc: Text,
    /// Where its kernels find their inputs.
    pub layout: Layout,
    pub(crate) parameters: Vec<Variable>,
    pub(crate) defaults: Vec<f64>,
    /// Every series, the momenta last.
    pub(crate) series: Vec<Variable>,
    /// Where each quaternion begins among the positions.
    pub(crate) rotations: Vec<usize>,
    pub(crate) requirements: List<Requirement>,
    pub(crate) constraints: List<ConstraintRow>,
    pub(crate) events: List<EventRule>,
    pub(crate) supports: List<Support>,
    pub(crate) switches: List<Text>,
    pub(crate) delays: List<Text>,
    pub(crate) table_rules: List<TableRule>,
    pub(crate) tables: Arc<[Table]>,
    pub(crate) lookups: List<Lookup>,
    pub(crate) noises: Noises,
    pub(crate) draws: List<Draw>,
    pub(crate) figures: List<Figure>,
    pub(crate) dimensions: usize,
    pub(crate) quadratic: bool,
    pub(crate) autonomous: bool,
    /// A hash of the declaration, or 0 for a system that is written by hand.
    pub(crate) digest: u64,
    pub(crate) recurrences: Option<CompiledSeries>,
    /// ∂ẋ/∂x, where it is not written out.
    pub(crate) jacobian: Option<Arc<LinearMap>>,
    /// M⁻¹ within the constraints, for a model with supports whose [`Role::Response`] is interpreted.
    pub(crate) inverse_mass: Option<Arc<LinearMap>>,
    /// The model's own ẋ, where an analysis has put a longer one in its place.
    pub(crate) own_derivative: Option<Kernel>,
    /// Absent for a system that is written by hand.
    described: Option<Arc<(Description, OnceLock<Equations>)>>,
    /// By [`Role::index`].
    pub(super) kernels: Vec<Option<Kernel>>,
}

impl Parts {
    /// A model without its kernels and its listing. A `mechanical` one has energy and momenta.
    pub(crate) fn new(description: &Description, mechanical: bool) -> Self {
        let (mut parameters, mut series) = (Vec::new(), Vec::new());
        Variable::extend(&mut parameters, &description.parameters, Kind::Parameter);
        let mut add = |list: &[Declaration], kind| Variable::extend(&mut series, list, kind);
        add(&description.coordinates, Kind::Coordinate);
        let coordinates = description.coordinates.iter();
        add(&Vec::from_iter(coordinates.clone().map(Declaration::velocity)), Kind::Velocity);
        add(&description.states, Kind::State);
        add(&description.discretes, Kind::Discrete);
        add(&description.outputs, Kind::Output);
        if mechanical {
            add(&[Declaration { name: "energy".into(), ..Declaration::default() }], Kind::Energy);
            add(
                &Vec::from_iter(coordinates.map(|q| q.for_each_velocity("_momentum"))),
                Kind::Momentum,
            );
        }
        let defaults = description.parameters.iter().flat_map(|each| each.defaults.iter());
        Self {
            name: description.name.to_string(),
            doc: description.doc.clone(),
            layout: description.layout(),
            parameters,
            defaults: defaults.copied().collect(),
            rotations: series
                .iter()
                .filter(|q| q.is_quaternion())
                .map(Variable::index)
                .step_by(4)
                .collect(),
            series,
            requirements: description.requirements.clone(),
            constraints: description.constraints.clone(),
            events: description.events.clone(),
            supports: description.supports.clone(),
            switches: description.switches.clone(),
            delays: description.delays.clone(),
            table_rules: description.tables.clone(),
            tables: description
                .tables
                .iter()
                .map(|rule| Table::new(rule.interpolation, &rule.points))
                .collect(),
            lookups: description.lookups.clone(),
            noises: description.noises.clone(),
            draws: description.draws.clone(),
            figures: description.figures.clone(),
            dimensions: description.dimensions,
            quadratic: description.quadratic,
            autonomous: description.autonomous,
            digest: description.digest,
            recurrences: None,
            jacobian: None,
            inverse_mass: None,
            own_derivative: None,
            described: None,
            kernels: Vec::new(),
        }
    }

    /// A model from the compiler. The kernels that have no native code run from their tapes.
    pub(crate) fn compiled(description: Description, native: &[(Role, Native)]) -> Self {
        let mut parts = Self::new(&description, description.nv > 0);
        parts.name = kebab_case(&description.name);
        for (role, tape) in description.kernels.iter().cloned() {
            let code = native.iter().find(|entry| entry.0 == role).map(|entry| entry.1);
            parts.insert(role, Kernel::Compiled(tape, code.unwrap_or_default()));
        }
        parts.link_kernels();
        Self { described: Some(Arc::new((description, OnceLock::new()))), ..parts }
    }

    /// Gives the tapes their tables, and makes the kernels that the compiler has left to be built from products.
    pub(super) fn link_kernels(&mut self) {
        self.share_tables();
        let map = |coefficients, values, product| {
            LinearMap::new(self.kernel(coefficients)?, values, self.kernel(product)?)
        };
        let mass = map(Role::MassCoefficients, 0, Role::MassProduct);
        self.jacobian =
            map(Role::JacobianCoefficients, self.layout.dimension, Role::JacobianProduct);
        let response = self.kernel(Role::Response).filter(|_| !self.supports.is_empty());
        self.inverse_mass = response.and_then(LinearMap::of_interpreted);
        if let Some(mass) = mass {
            self.insert(Role::MassMatrix, mass.matrix(true));
        }
        if let Some(jacobian) = self.jacobian.clone() {
            self.insert(Role::Jacobian, jacobian.matrix(false));
            if self.kernel(Role::Tangent).and_then(Kernel::tape).is_none() {
                self.insert(Role::Tangent, jacobian.tangent());
            }
        }
    }

    pub(crate) fn equations(&self) -> Option<Equations> {
        let (Description { listing, complete, .. }, equations) = self.described.as_deref()?;
        Some(*equations.get_or_init(|| Equations::leak([listing.clone(), complete.clone()])))
    }

    /// What the compiler gave, unless the system is written by hand.
    pub fn description(&self) -> Option<&Description> {
        self.described.as_deref().map(|described| &described.0)
    }

    /// The tables, with their present points.
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// The [index](Role::index), the tape and the native code of each kernel from the compiler.
    pub fn compiled_kernels(&self) -> impl Iterator<Item = (usize, &Tape, Native)> {
        self.kernels.iter().enumerate().filter_map(|(index, kernel)| match kernel {
            Some(Kernel::Compiled(tape, native)) => Some((index, tape, *native)),
            _ => None,
        })
    }

    pub(crate) fn insert(&mut self, role: Role, kernel: Kernel) {
        let slot = role.index();
        self.kernels.resize(self.kernels.len().max(slot + 1), None);
        self.kernels[slot] = Some(kernel);
    }

    pub(crate) fn remove(&mut self, role: Role) {
        self.kernels.get_mut(role.index()).map(Option::take);
    }

    #[inline]
    pub(crate) fn kernel(&self, role: Role) -> Option<&Kernel> {
        self.kernels.get(role.index())?.as_ref()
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

    /// The name or the text of a support.
    pub(crate) fn label_of(&self, support: usize) -> &Text {
        self.label_of_gap(self.supports[support].gap)
    }

    /// That of an event or a switch.
    pub(crate) fn label_of_gap(&self, gap: usize) -> &Text {
        self.events
            .get(gap)
            .map_or_else(|| &self.switches[gap - self.events.len()], |rule| &rule.label)
    }

    /// The place among the supports of the one with this gap.
    pub(crate) fn support_of(&self, gap: usize) -> Option<usize> {
        self.supports.binary_search_by_key(&gap, |support| support.gap).ok()
    }

    /// Whether it has a contact or a friction.
    pub(crate) fn has_contact_or_friction(&self) -> bool {
        self.supports.first().is_some_and(|first| !first.law.is_switch())
    }

    /// Whether it has white noise.
    #[inline]
    pub(crate) fn is_noisy(&self) -> bool {
        !self.noises.names.is_empty()
    }

    /// The kernel that computes a series, and its place among the outputs; nothing for a variable.
    pub(crate) fn kernel_of_series(&self, series: usize) -> Option<(Role, usize)> {
        let mut place = series.checked_sub(self.layout.variables())?;
        for role in [Role::Outputs, Role::Energy] {
            match place.checked_sub(self.outputs_of(role)) {
                Some(later) => place = later,
                None => return Some((role, place)),
            }
        }
        Some((Role::Momenta, place))
    }

    /// Whether anything can interrupt the smooth motion.
    pub(crate) fn is_hybrid(&self) -> bool {
        !(self.events.is_empty() && self.switches.is_empty() && self.delays.is_empty())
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
