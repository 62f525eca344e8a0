//! The names and values that a hand-written system declares.

use std::collections::HashSet;

use leastaction_runtime::{Declaration, Description, Requirement};

use crate::error::{Error, Short};
use crate::model::definition::Parts;
use crate::model::{Figure, Hint, Shape};

/// The most numbers that a system may name.
const MOST_NAMES: usize = 1_000_000;

/// A named number of a [`System`](crate::system::System), or a family of them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Quantity {
    name: String,
    doc: String,
    members: Option<usize>,
    /// One for each member, or one for all.
    values: Vec<f64>,
    angle: bool,
    hint: Option<Hint>,
    bounds: Vec<Bound>,
}

/// The requirement that a number be on one side of a limit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bound {
    limit: f64,
    relation: &'static str,
    holds: fn(&f64, &f64) -> bool,
}

impl Bound {
    pub fn admits(self, value: f64) -> bool {
        (self.holds)(&value, &self.limit)
    }
}

macro_rules! bounds {
    ($($function:ident $relation:literal $holds:ident),*) => {$(
        #[doc = concat!("Requires `value ", $relation, " limit` of a parameter or a starting value, before every run.")]
        pub fn $function(mut self, limit: f64) -> Self {
            self.bounds.push(Bound { limit, relation: $relation, holds: f64::$holds });
            self
        }
    )*};
}

impl Quantity {
    /// One number, which is zero unless it is given a [`value`](Self::value).
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            doc: String::new(),
            members: None,
            values: vec![0.0],
            angle: false,
            hint: None,
            bounds: Vec::new(),
        }
    }

    /// The numbers `name[0]` to `name[members - 1]`.
    pub fn family(name: impl Into<String>, members: usize) -> Self {
        Self { members: Some(members), ..Self::new(name) }
    }

    /// Says what it is, for `show` and the viewer.
    pub fn doc(self, doc: impl Into<String>) -> Self {
        Self { doc: doc.into(), ..self }
    }

    /// Sets the default of a parameter or the start of a variable, the same for every member.
    pub fn value(self, value: f64) -> Self {
        self.values([value])
    }

    /// Sets one for each member.
    pub fn values(self, values: impl IntoIterator<Item = f64>) -> Self {
        Self { values: values.into_iter().take(MOST_NAMES + 1).collect(), ..self }
    }

    /// Marks it as periodic in 2π.
    pub fn angle(self) -> Self {
        Self { angle: true, ..self }
    }

    /// Asks the viewer for this control.
    pub fn hint(self, hint: Hint) -> Self {
        Self { hint: Some(hint), ..self }
    }

    bounds!(above ">" gt, at_least ">=" ge, below "<" lt, at_most "<=" le);

    fn size(&self) -> usize {
        self.members.unwrap_or(1)
    }

    fn each_value(&self) -> impl Iterator<Item = f64> {
        self.values.iter().copied().cycle().take(self.size())
    }

    fn check(&self) -> Result<(), Error> {
        let mut letters = self.name.chars();
        let reason = if !(letters.next().is_some_and(|first| first.is_alphabetic() || first == '_')
            && letters.all(|letter| letter.is_alphanumeric() || letter == '_'))
        {
            "a name is a letter followed by letters, digits and underscores".into()
        } else if self.values.len() != 1 && self.values.len() != self.size() {
            format!("it takes {} values, not {}", self.size(), self.values.len())
        } else if let Some(value) = self.values.iter().find(|value| !value.is_finite()) {
            format!("{value} is not a finite number")
        } else {
            return Ok(());
        };
        Err(Error::invalid(format!("`{}`", self.name), reason))
    }
}

/// What a [`System`](crate::system::System) declares, in the order of each kind's numbers.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Declarations {
    name: String,
    doc: String,
    parameters: Vec<Quantity>,
    coordinates: Vec<Quantity>,
    states: Vec<Quantity>,
    outputs: Vec<Quantity>,
    figures: Vec<Figure>,
    spatial: bool,
    autonomous: bool,
    conservative: bool,
}

impl Declarations {
    /// For a system with this name on the command line, such as `chain-7`.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Says what the system is.
    pub fn doc(self, doc: impl Into<String>) -> Self {
        Self { doc: doc.into(), ..self }
    }

    /// Adds a parameter.
    pub fn parameter(mut self, quantity: Quantity) -> Self {
        self.parameters.push(quantity);
        self
    }

    /// Adds a coordinate `x`, and with it a velocity `x_dot` that starts at zero.
    pub fn coordinate(mut self, quantity: Quantity) -> Self {
        self.coordinates.push(quantity);
        self
    }

    /// Adds a first-order variable.
    pub fn state(mut self, quantity: Quantity) -> Self {
        self.states.push(quantity);
        self
    }

    /// Adds an output, which [`System::outputs`](crate::system::System::outputs) computes.
    pub fn output(mut self, quantity: Quantity) -> Self {
        self.outputs.push(quantity);
        self
    }

    /// Adds something to draw, which [`System::scene`](crate::system::System::scene) places.
    pub fn figure(mut self, shape: Shape, label: &str, color: Option<&str>) -> Self {
        let color = color.map(|color| color.to_owned().into());
        self.figures.push(Figure::new(shape, label.to_owned().into(), color));
        self
    }

    /// Says that the figures lie in space, and not in the plane.
    pub fn spatial(self) -> Self {
        Self { spatial: true, ..self }
    }

    /// Promises that the equations are free of the time.
    pub fn autonomous(self) -> Self {
        Self { autonomous: true, ..self }
    }

    /// Promises that a Lagrangian alone governs the motion, with no other force.
    pub fn conservative(self) -> Self {
        Self { conservative: true, ..self }
    }

    /// The declared starting state.
    pub(super) fn start(&self) -> Vec<f64> {
        let positions = self.coordinates.iter().flat_map(Quantity::each_value);
        let at_rest = std::iter::repeat_n(0.0, count(&self.coordinates));
        positions.chain(at_rest).chain(self.states.iter().flat_map(Quantity::each_value)).collect()
    }

    /// Each bound, with its number's index among the parameters followed by the state.
    pub(super) fn bounds(&self) -> Vec<(usize, Bound)> {
        let (parameters, coordinates) = (count(&self.parameters), count(&self.coordinates));
        let mut bounds = Vec::new();
        for (list, mut index) in [
            (&self.parameters, 0),
            (&self.coordinates, parameters),
            (&self.states, parameters + 2 * coordinates),
        ] {
            for quantity in list {
                for member in index..index + quantity.size() {
                    bounds.extend(quantity.bounds.iter().map(|&bound| (member, bound)));
                }
                index += quantity.size();
            }
        }
        bounds
    }

    /// Checks the declarations, and makes a model of them that has no kernels yet.
    pub(super) fn parts(&self, mechanical: bool) -> Result<Parts, Error> {
        self.check(mechanical)?;
        let [parameters, coordinates, states, outputs] =
            self.lists().map(|list| list.iter().map(declaration).collect::<Vec<_>>());
        let with_defaults = |(declaration, quantity): (_, &Quantity)| Declaration {
            defaults: quantity.each_value().collect(),
            ..declaration
        };
        let description = Description {
            name: self.name.clone().into(),
            doc: self.doc.clone().into(),
            parameters: parameters.into_iter().zip(&self.parameters).map(with_defaults).collect(),
            coordinates: coordinates.into(),
            states: states.into(),
            outputs: outputs.into(),
            nq: count(&self.coordinates),
            nv: count(&self.coordinates),
            figures: self.figures.clone().into(),
            dimensions: if self.figures.is_empty() { 0 } else { 2 + usize::from(self.spatial) },
            autonomous: self.autonomous,
            conservative: self.conservative && mechanical,
            ..Description::default()
        };
        let mut parts = Parts::new(&description, mechanical);
        let named: Vec<_> = parts.parameters.iter().chain(&parts.series).collect();
        parts.requirements = (self.bounds().into_iter())
            .map(|(index, Bound { limit, relation, .. })| {
                let name = named[index].name();
                let text = format!("{name} {relation} {}", Short(limit)).into();
                Requirement { text, reads: vec![name.to_owned().into()].into() }
            })
            .collect();
        Ok(parts)
    }

    fn lists(&self) -> [&[Quantity]; 4] {
        [&self.parameters, &self.coordinates, &self.states, &self.outputs]
    }

    fn check(&self, mechanical: bool) -> Result<(), Error> {
        let fail = |reason: String| Err(Error::invalid(format!("system `{}`", self.name), reason));
        if self.lists().into_iter().map(count).fold(0, usize::saturating_add) > MOST_NAMES {
            return fail(format!("it names more numbers than the limit of {MOST_NAMES}"));
        }
        if count(&self.coordinates) == 0 && (mechanical || count(&self.states) == 0) {
            let lacking = if mechanical { "coordinate" } else { "coordinate or state" };
            return fail(format!("it declares no {lacking}"));
        }
        let mut taken = HashSet::from(["t".to_string(), "energy".to_string()]);
        for Quantity { name, .. } in &self.coordinates {
            taken.extend([format!("{name}_dot"), format!("{name}_momentum")]);
        }
        for quantity in self.lists().into_iter().flatten() {
            quantity.check()?;
            if !taken.insert(quantity.name.clone()) {
                return fail(format!("the name `{}` is already taken", quantity.name));
            }
        }
        match self.outputs.iter().find(|output| !output.bounds.is_empty()) {
            Some(output) => fail(format!("the output `{}` cannot have a bound", output.name)),
            None => Ok(()),
        }
    }
}

fn count(list: &[Quantity]) -> usize {
    list.iter().map(Quantity::size).fold(0, usize::saturating_add)
}

fn declaration(quantity: &Quantity) -> Declaration {
    Declaration {
        name: quantity.name.clone().into(),
        doc: quantity.doc.clone().into(),
        shape: quantity.members.into_iter().collect(),
        angle: quantity.angle,
        hint: quantity.hint,
        ..Declaration::default()
    }
}
