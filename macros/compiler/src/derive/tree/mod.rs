//! Bodies that hang from one another by hinges, slides and ball joints, worked in each link's own axes.
//!
//! A declaration gives only where each body is and which way it faces. `topology` finds from that which
//! coordinate carries which, and `geometry` where the joints are. In a link's own axes its inertia is
//! constant and its joint is one plane rotation, so the recursions of `dynamics` and `articulated` take
//! a few times fewer operations than they would in the world's axes. They are those of Featherstone's
//! *Rigid Body Dynamics Algorithms* (2008), chapters 5 to 7.

mod articulated;
mod dynamics;
mod geometry;
mod inertia;
mod samples;
mod topology;
mod transform;
mod verification;

pub(super) use articulated::Articulated;
pub(super) use dynamics::Dynamics;

use crate::mechanism::{Body, Follower, Parameter, Spin};
use crate::vector::{self, Matrix, Vector};
use leastaction_symbolic::{Expr, Function, Graph};
use samples::Samples;
use topology::Topology;
use transform::Transform;

/// How a link moves on its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Joint {
    /// About its own z axis.
    Hinge,
    /// Along it.
    Slide,
    /// About this one of its own axes, as part of a ball joint. Such a joint is three links in a row
    /// with the same axes: the first has the joint's rotation, and the last carries the bodies.
    Ball(usize),
}

/// What one coordinate moves, less what the coordinates beyond it move.
#[derive(Clone, Debug)]
struct Link {
    coordinate: usize,
    /// Its parent's place among the links.
    parent: Option<usize>,
    joint: Joint,
    /// The angle or the distance that a unit of the coordinate gives.
    ratio: f64,
    /// From its parent's origin to its own, in the parent's axes, with the joint at zero.
    offset: Vector,
    /// The steps from its parent's axes to its own. The last is the joint's.
    turns: Vec<Transform>,
}

/// How a body is fixed to its link.
#[derive(Clone, Copy, Debug)]
struct Attachment {
    link: usize,
    /// The centre of mass, in the link's axes.
    centre: Vector,
    /// From the body's axes to the link's.
    attitude: Matrix,
}

/// The links of a mechanism, parents first.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    links: Vec<Link>,
    /// For each body, unless it never moves.
    attachments: Vec<Option<Attachment>>,
    /// Whether a coordinate may move more links than one, or none.
    is_geared: bool,
}

/// Where a body is and which way it faces, as it was written.
#[derive(Clone, Copy)]
struct Pose {
    position: Vector,
    /// From its own axes to the world's. A point mass has none.
    rotation: Option<Matrix>,
}

impl Tree {
    /// The tree that moves the bodies just as they are written to move, whatever the parameters.
    pub fn find(
        graph: &mut Graph,
        bodies: &[Body],
        (positions, followers): (&[Expr], &[Follower]),
        parameters: &[Parameter],
    ) -> Option<Self> {
        let poses: Vec<Pose> = bodies.iter().map(|body| Pose::of(graph, body)).collect();
        if followers.is_empty() {
            return Self::of_poses(graph, &poses, positions, parameters);
        }
        // The tree is found with every joint free, and then each is geared to its coordinate.
        let own = |(leader, &symbol)| Follower { symbol, leader, ratio: 1.0, value: symbol };
        let moving = graph.variables_in(&Vec::from_iter(poses.iter().flat_map(Pose::entries)));
        let joints = positions.iter().enumerate().map(own).chain(followers.iter().copied());
        let joints: Vec<Follower> = joints.filter(|joint| moving.contains(&joint.symbol)).collect();
        let symbols: Vec<Expr> = joints.iter().map(|joint| joint.symbol).collect();
        let mut tree = Self::of_poses(graph, &poses, &symbols, parameters)?;
        for link in &mut tree.links {
            let Follower { symbol, leader, ratio, value } = joints[link.coordinate];
            (link.coordinate, link.ratio) = (leader, link.ratio * ratio);
            let moved: &mut [&mut Expr] = match link.turns.last_mut() {
                Some(Transform::Plane { cos, sin, .. }) => &mut [cos, sin],
                Some(Transform::Shift([_, _, travel])) => &mut [travel],
                _ => &mut [],
            };
            for part in moved {
                **part = graph.substitute(&[**part], |x| (x == symbol).then_some(value))[0];
            }
        }
        Some(Self { is_geared: true, ..tree })
    }

    fn of_poses(
        graph: &mut Graph,
        poses: &[Pose],
        positions: &[Expr],
        parameters: &[Parameter],
    ) -> Option<Self> {
        let mut samples = Samples::new(parameters);
        let topology = Topology::find(graph, &mut samples, poses, positions)?;
        let tree = geometry::measure(graph, &mut samples, poses, positions, &topology)?;
        verification::agrees(graph, &samples, poses, positions, &tree).then_some(tree)
    }

    /// How many entries M has above its diagonal: one for each link and each that carries it.
    pub fn couplings(&self) -> usize {
        (0..self.links.len()).map(|link| self.path(link).count() - 1).sum()
    }

    /// The most hinges between the ground and any link. A ball joint counts as three.
    pub fn depth(&self) -> usize {
        let is_hinge = |link: &usize| self.links[*link].joint != Joint::Slide;
        (0..self.links.len())
            .map(|link| self.path(link).filter(is_hinge).count())
            .max()
            .unwrap_or(0)
    }

    /// A link, its parent, and so on to the ground.
    fn path(&self, link: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(link), |&link| self.links[link].parent)
    }
}

impl Link {
    /// The steps from its parent's origin and axes to its own.
    fn transforms(&self) -> impl DoubleEndedIterator<Item = Transform> {
        std::iter::once(Transform::Shift(self.offset)).chain(self.turns.iter().copied())
    }

    /// Which component of a spatial vector, the angular three first, is along the joint.
    fn axis(&self) -> usize {
        match self.joint {
            Joint::Hinge => 2,
            Joint::Slide => 5,
            Joint::Ball(axis) => axis,
        }
    }

    /// Its coordinate's entry of a list, times its ratio.
    fn geared(&self, graph: &mut Graph, list: &[Expr]) -> Expr {
        let ratio = graph.float(self.ratio);
        graph.mul(ratio, list[self.coordinate])
    }
}

impl Pose {
    fn of(graph: &mut Graph, body: &Body) -> Self {
        if let Some((position, rotation)) = body.ungeared {
            return Self { position, rotation: Some(rotation) };
        }
        let rotation = match body.spin {
            Spin::None => None,
            Spin::Planar { angle, .. } => {
                let [cos, sin] = [Function::Cos, Function::Sin].map(|f| graph.call(f, angle));
                Some(Transform::Plane { axis: 2, cos, sin }.after(graph, vector::IDENTITY))
            }
            Spin::Spatial { rotation, .. } => Some(rotation),
        };
        Self { position: body.position, rotation }
    }

    fn entries(&self) -> Vec<Expr> {
        [&self.position[..], self.rotation.as_ref().map_or(&[], |rows| rows.as_flattened())]
            .concat()
    }
}
