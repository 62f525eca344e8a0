//! The named numbers of a model.

use std::sync::Arc;

use leastaction_runtime::{Declaration, Hint};

/// What a [`Variable`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A `param`.
    Parameter,
    /// A generalised coordinate.
    Coordinate,
    /// The velocity `x_dot` of a coordinate.
    Velocity,
    /// A first-order variable.
    State,
    /// A variable that only events change.
    Discrete,
    /// An `output`.
    Output,
    /// The energy.
    Energy,
    /// The momentum `x_momentum` conjugate to a coordinate.
    Momentum,
}

impl Kind {
    /// Whether a variable of this kind can be set: a parameter, or one with a starting value.
    pub fn is_input(self) -> bool {
        !matches!(self, Self::Output | Self::Energy | Self::Momentum)
    }
}

/// One named number of a model: a parameter, or a series that a run can report.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    name: Arc<str>,
    family: Arc<str>,
    doc: Arc<str>,
    kind: Kind,
    index: usize,
    angle: bool,
    guess: bool,
    hint: Option<Hint>,
}

impl Variable {
    /// Appends the members of each declaration to `list`, as variables of this kind.
    pub(crate) fn extend(list: &mut Vec<Self>, declarations: &[Declaration], kind: Kind) {
        let suffix = match kind {
            Kind::Velocity => "_dot",
            Kind::Momentum => "_momentum",
            _ => "",
        };
        let declared = suffix.is_empty();
        for declaration in declarations {
            let family: Arc<str> = format!("{}{suffix}", declaration.name).into();
            let doc: Arc<str> = if declared { &*declaration.doc } else { "" }.into();
            let mut names = vec![family.to_string()];
            for &length in declaration.shape.iter() {
                names = names
                    .iter()
                    .flat_map(|name| (0..length).map(move |i| format!("{name}[{i}]")))
                    .collect();
            }
            for name in names {
                list.push(Self {
                    name: name.into(),
                    family: family.clone(),
                    doc: doc.clone(),
                    kind,
                    index: list.len(),
                    angle: declared && declaration.angle,
                    guess: declaration.guess,
                    hint: declaration.hint.filter(|_| declared),
                });
            }
        }
    }

    /// Its name, such as `l`, `theta[2]` or `theta_dot[2]`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its name without the index.
    pub fn family(&self) -> &str {
        &self.family
    }

    /// The doc comment of its declaration.
    pub fn doc(&self) -> &str {
        &self.doc
    }

    /// What it is.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Its place among the parameters; or among the series, which are the state vector, the
    /// discrete variables, the outputs, the energy and the momenta.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Whether it is periodic in 2π.
    pub fn is_angle(&self) -> bool {
        self.angle
    }

    /// Whether its starting value is a guess, which the constraints then correct.
    pub fn is_guess(&self) -> bool {
        self.guess
    }

    /// The control that the model asks the viewer for.
    pub fn hint(&self) -> Option<Hint> {
        self.hint
    }
}
