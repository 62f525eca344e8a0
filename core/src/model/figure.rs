//! What a model draws.

use super::blueprint::Shape;

/// Something to draw. A scene holds the numbers of each figure in turn, as [`Shape`] lists them.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    shape: Shape,
    label: String,
    color: Option<String>,
}

impl Figure {
    pub(crate) fn new(shape: Shape, label: &str, color: Option<&str>) -> Self {
        Self { shape, label: label.into(), color: color.map(Into::into) }
    }

    /// What it is.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// A short name, for legends.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The colour that the model gives it.
    pub fn color(&self) -> Option<&str> {
        self.color.as_deref()
    }
}
