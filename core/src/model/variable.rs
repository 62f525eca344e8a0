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
    /// The velocity `x_dot` of a coordinate, or a component of the angular velocity `R_omega` of a rotation.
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
    quaternion: bool,
    guess: bool,
    hint: Option<Hint>,
}

impl Variable {
    /// Appends the members of each declaration to `list`, as variables of this kind.
    pub(crate) fn extend(list: &mut Vec<Self>, declarations: &[Declaration], kind: Kind) {
        for declaration in declarations {
            let [family, doc] =
                [&declaration.name, &declaration.doc].map(|text| Arc::<str>::from(&**text));
            let mut names = vec![family.to_string()];
            for &length in declaration.shape.iter() {
                names = names
                    .iter()
                    .flat_map(|name| (0..length).map(move |i| format!("{name}[{i}]")))
                    .collect();
            }
            if declaration.rotation {
                names = names
                    .iter()
                    .flat_map(|name| ["w", "x", "y", "z"].map(|part| format!("{name}.{part}")))
                    .collect();
            }
            for name in names {
                list.push(Self {
                    name: name.into(),
                    family: family.clone(),
                    doc: doc.clone(),
                    kind,
                    index: list.len(),
                    angle: declaration.angle,
                    quaternion: declaration.rotation,
                    guess: declaration.guess,
                    hint: declaration
                        .hint
                        .or(declaration.rotation.then(|| Hint::slider(-1.0, 1.0))),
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

    /// Whether it is one of the four numbers that hold a rotation `R`: `R.w`, `R.x`, `R.y` and `R.z`, in that order.
    pub fn is_quaternion(&self) -> bool {
        self.quaternion
    }

    /// Whether it is a member of the family or of the rotation with this name.
    pub(crate) fn belongs_to(&self, name: &str) -> bool {
        &*self.family == name
            || self.quaternion && &self.name[..self.name.len() - ".w".len()] == name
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
