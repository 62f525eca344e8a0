//! What a model draws.

use crate::Text;

/// Something to draw. A scene holds the numbers of each figure in turn, as [`Shape`] lists them.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    shape: Shape,
    label: Text,
    color: Option<Text>,
}

impl Figure {
    #[doc(hidden)]
    pub const fn new(shape: Shape, label: Text, color: Option<Text>) -> Self {
        Self { shape, label, color }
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

/// The kinds of [`Figure`]. Every point has three components, padded with zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// Position, then mass.
    Mass,
    /// Position, mass, then the rotation from body to world axes, 3×3 by rows.
    Body,
    /// Two ends.
    Rod,
    /// Two ends.
    Spring,
    /// Two ends.
    Line,
    /// Centre, then radius.
    Circle,
    /// Centre, the rotation from its own axes to the world's, 3×3 by rows, then half its size along each axis.
    Box,
    /// The same numbers as a box that just holds it. It lies along its own z axis.
    Cylinder,
    /// The same numbers as a box that just holds it.
    Sphere,
}

impl Shape {
    /// How many numbers describe it.
    pub fn size(self) -> usize {
        match self {
            Self::Mass | Self::Circle => 4,
            Self::Rod | Self::Spring | Self::Line => 6,
            Self::Body => 13,
            Self::Box | Self::Cylinder | Self::Sphere => 15,
        }
    }
}
