//! Robots in the Unified Robot Description Format, as numbers. `check` makes a part of one.
//!
//! The meaning of each element and its defaults are those of the ROS wiki's `urdf/XML/link` and
//! `urdf/XML/joint`. Elements that have no bearing on the motion or the picture are passed over.

mod document;
mod elements;
mod pose;
mod topology;

use leastaction_runtime::Shape;

use crate::diagnostics::Site;
use crate::parse::Fault;
pub(crate) use pose::{Matrix, Pose, Vector};

/// A tree of links.
#[derive(Clone, Debug)]
pub(crate) struct Robot {
    /// Depth first from the root, and otherwise in the order of the joints in the file.
    pub links: Vec<Link>,
}

#[derive(Clone, Debug)]
pub(crate) struct Link {
    /// As the model language can write it.
    pub name: String,
    pub site: Site,
    /// What holds it, unless it is the root.
    pub joint: Option<Joint>,
    pub inertial: Option<Inertial>,
    pub solids: Vec<Solid>,
}

/// A link's mass, in the link's own axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inertial {
    pub mass: f64,
    pub centre: Vector,
    /// About the centre.
    pub tensor: Matrix,
}

/// A primitive shape of a link.
#[derive(Clone, Debug)]
pub(crate) struct Solid {
    pub shape: Shape,
    pub pose: Pose,
    /// Half its size along each of its axes.
    pub reach: Vector,
    pub color: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Joint {
    pub name: String,
    pub site: Site,
    /// The place of the parent among the links.
    pub parent: usize,
    pub motion: Motion,
    /// Its frame in the parent's.
    pub origin: Pose,
    /// A unit vector, in its own frame.
    pub axis: Vector,
    pub limits: Option<[f64; 2]>,
    pub damping: f64,
    pub friction: f64,
    pub mimic: Option<Mimic>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Motion {
    Fixed,
    /// About the axis, with or without limits.
    Revolute,
    Prismatic,
    /// Along the two directions across the axis, and about it.
    Planar,
    /// Freely. Its attitude is a coordinate with this name.
    Floating(String),
}

/// A joint's value is `multiplier` × that of its leader + `offset`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mimic {
    /// The place among the links of the one whose joint leads. That joint mimics no other.
    pub leader: usize,
    pub multiplier: f64,
    pub offset: f64,
}

/// Reads a robot. `site` gives a place to blame later for what is at a byte of the text.
pub(crate) fn read(text: &str, site: &mut dyn FnMut(usize) -> Site) -> Result<Robot, Fault> {
    document::with_root(text, |root| topology::robot(root, site))
}
