//! Where each link has its axes and its origin, from the mechanism with every coordinate at zero.
//!
//! Both are chosen as Denavit and Hartenberg's are, so that most components are zero. The z axis is
//! the joint's, and the x axis is across that of the first child too. The origin is the point of the axis
//! that is nearest to the first child's origin, which stays near the bodies even if two axes are
//! nearly parallel.

use super::samples::Samples;
use super::topology::{Screw, Topology, set_to_zero};
use super::transform::Transform;
use super::{Attachment, Joint, Link, Pose, Tree};
use crate::vector::{self, IDENTITY, Matrix, Vector, ZERO, add_cross, compose, transpose};
use leastaction_symbolic::{Expr, Function, Graph};

/// A link's axes, and how they come from its parent's.
struct Frame {
    /// From its axes to the world's.
    rotation: Matrix,
    /// The turns from the parent's axes, but for the last.
    turns: Vec<Transform>,
    /// The cosine and the sine of the last, which is about z.
    twist: [Expr; 2],
    ratio: f64,
}

struct Survey<'a> {
    graph: &'a mut Graph,
    samples: &'a mut Samples,
}

/// The tree that these screws would make.
pub(super) fn measure(
    graph: &mut Graph,
    samples: &mut Samples,
    poses: &[Pose],
    positions: &[Expr],
    Topology { screws, owners }: &Topology,
) -> Option<Tree> {
    // From the parent's anchor to each link's, and from its link's anchor to each body.
    let mut between = |body: usize, link: Option<usize>| match link {
        Some(link) => {
            let (to, from) = (poses[body].position, poses[screws[link].anchor].position);
            [0, 1, 2].map(|i| graph.difference(to[i], from[i]))
        }
        None => ZERO,
    };
    let mut vectors: Vec<Vector> = screws.iter().map(|s| between(s.anchor, s.parent)).collect();
    vectors.extend(owners.iter().enumerate().map(|(body, &link)| between(body, link)));
    vectors.extend(poses.iter().flat_map(|pose| pose.rotation.unwrap_or(IDENTITY)));
    set_to_zero(graph, &mut vectors, positions);
    let (spans, rest) = vectors.split_at(screws.len());
    let (arms, rotations) = (&rest[..poses.len()], rest[poses.len()..].as_chunks().0);

    let mut survey = Survey { graph, samples };
    let first_child = |link: usize| screws.iter().position(|screw| screw.parent == Some(link));
    let mut frames: Vec<Frame> = Vec::with_capacity(screws.len());
    for (place, screw) in screws.iter().enumerate() {
        let parent = screw.parent.map_or(IDENTITY, |parent| frames[parent].rotation);
        let child = first_child(place).map(|child| direction(&screws[child]));
        frames.push(match screw.joint {
            Joint::Ball(axis) => survey.ball_frame(axis, &screws[place - axis..][..3], parent),
            _ => survey.frame(direction(screw), parent, rotations[screw.anchor], child)?,
        });
    }
    // From each link's origin to its anchor.
    let mut levers = vec![ZERO; screws.len()];
    for (place, screw) in screws.iter().enumerate().rev() {
        let child = first_child(place).map(|at| vector::sub(survey.graph, levers[at], spans[at]));
        levers[place] = match screw.joint {
            Joint::Ball(axis) => survey.ball_lever(&screws[place - axis..][..3]),
            _ => survey.lever(screw, &frames[place], child.unwrap_or(ZERO)),
        };
    }

    let mut links = Vec::with_capacity(screws.len());
    for (place, (screw, frame)) in screws.iter().zip(&frames).enumerate() {
        let offset = screw.parent.map_or(ZERO, |parent| {
            survey.resolve(
                &frames[parent],
                &[levers[parent], spans[place], levers[place].map(|x| -x)],
            )
        });
        links.push(link(survey.graph, screw, frame, offset, positions[screw.coordinate]));
    }
    let attach = |(body, owner): (usize, &Option<usize>)| {
        owner.map(|link| Attachment {
            link,
            centre: survey.resolve(&frames[link], &[levers[link], arms[body]]),
            attitude: match poses[body].rotation {
                Some(_) => survey.relative(frames[link].rotation, rotations[body]),
                None => IDENTITY,
            },
        })
    };
    let attachments = owners.iter().enumerate().map(attach).collect();
    Some(Tree { links, attachments, is_geared: false })
}

fn direction(screw: &Screw) -> Vector {
    if screw.joint == Joint::Slide { screw.velocity } else { screw.spin }
}

fn link(graph: &mut Graph, screw: &Screw, frame: &Frame, offset: Vector, position: Expr) -> Link {
    let (&Screw { coordinate, parent, joint, .. }, &Frame { ratio, .. }) = (screw, frame);
    let (mut turns, gearing) = (frame.turns.clone(), graph.float(ratio));
    let travel = graph.mul(gearing, position);
    let twist = Transform::Plane { axis: 2, cos: frame.twist[0], sin: frame.twist[1] };
    match joint {
        Joint::Hinge => {
            let [cos, sin] = [Function::Cos, Function::Sin].map(|f| graph.call(f, travel));
            let [cos, sin, _] = twist.inwards(graph, [cos, sin, Expr::ZERO]);
            turns.push(Transform::Plane { axis: 2, cos, sin });
        }
        Joint::Slide => turns.extend([twist, Transform::Shift([Expr::ZERO, Expr::ZERO, travel])]),
        Joint::Ball(0) => {
            turns.extend(graph.rotation_of(position).map(|r| Transform::Turn(r.matrix)))
        }
        Joint::Ball(_) => {}
    }
    Link { coordinate, parent, joint, ratio, offset, turns }
}

impl Survey<'_> {
    /// The axes of a joint with this direction. It must be constant in its parent's axes, or else in
    /// those of its anchor, for a parameter could turn it to where no formula for x holds.
    fn frame(
        &mut self,
        direction: Vector,
        parent: Matrix,
        anchor: Matrix,
        child: Option<Vector>,
    ) -> Option<Frame> {
        let (mut turns, mut rotation) = (Vec::new(), parent);
        let (unit, ratio) = self.components(parent, direction).or_else(|| {
            turns.push(Transform::Turn(self.relative(parent, anchor)));
            rotation = anchor;
            self.components(anchor, direction)
        })?;
        let ([cos, sin], across) = self.node_line(unit);
        let [upright, tilted] = [unit[2], across].map(|x| self.number(x));
        let steps = [
            Transform::Plane { axis: 2, cos, sin },
            Transform::Plane { axis: 0, cos: upright, sin: tilted },
        ];
        turns.extend(steps);
        rotation = steps.into_iter().fold(rotation, |rows, step| step.after(self.graph, rows));
        let child = child.and_then(|child| self.components(rotation, child));
        let twist @ [cos, sin] = self.node_line(child.map_or([0.0, 0.0, 1.0], |child| child.0)).0;
        rotation = Transform::Plane { axis: 2, cos, sin }.after(self.graph, rotation);
        let rotation = rotation.map(|row| row.map(|x| self.samples.cosine(self.graph, x)));
        Some(Frame { rotation, turns, twist, ratio })
    }

    /// The axes of one link of a ball joint. With its rotation at the identity, they are those of its three screws.
    fn ball_frame(&mut self, axis: usize, ball: &[Screw], parent: Matrix) -> Frame {
        let rotation = transpose([0, 1, 2].map(|i| ball[i].spin));
        let rotation = rotation.map(|row| row.map(|x| self.samples.cosine(self.graph, x)));
        let turns = (axis == 0).then(|| Transform::Turn(self.relative(parent, rotation)));
        Frame {
            rotation,
            turns: turns.into_iter().collect(),
            twist: [Expr::ONE, Expr::ZERO],
            ratio: 1.0,
        }
    }

    /// From the centre of a ball joint to its anchor: r = ½ Σ v × ω, since each v is ω × r.
    fn ball_lever(&mut self, ball: &[Screw]) -> Vector {
        let twice = ball
            .iter()
            .fold(ZERO, |sum, each| add_cross(self.graph, sum, each.velocity, each.spin));
        let half = self.graph.ratio(1, 2);
        vector::add_scaled(self.graph, ZERO, half, twice)
    }

    /// A vector's direction in these axes and its length, if no parameter changes them.
    fn components(&mut self, rotation: Matrix, vector: Vector) -> Option<([f64; 3], f64)> {
        let local = vector::apply(self.graph, transpose(rotation), vector);
        let size = self.samples.size(self.graph, &[local])[0];
        let [x, y, z] = local.map(|x| self.samples.constant(self.graph, x, size));
        let (x, y, z) = (x?, y?, z?);
        let length = self.graph.float((x * x + y * y + z * z).sqrt());
        let length = self.samples.constant(self.graph, length, size).filter(|x| x.is_normal())?;
        Some(([x / length, y / length, z / length], length))
    }

    /// The cosine and sine of the turn about z that puts the x axis across a unit vector, and how far
    /// that vector is from the z axis.
    fn node_line(&mut self, [x, y, _]: [f64; 3]) -> ([Expr; 2], f64) {
        match (x * x + y * y).sqrt() {
            0.0 => ([Expr::ONE, Expr::ZERO], 0.0),
            across => ([self.number(-y / across), self.number(x / across)], across),
        }
    }

    fn number(&mut self, cosine: f64) -> Expr {
        let cosine = self.graph.float(cosine);
        self.samples.cosine(self.graph, cosine)
    }

    /// From a link's origin to its anchor, given the way there from the point that it should be near.
    /// The anchor lies v × z / ratio from the axis of a hinge.
    fn lever(&mut self, screw: &Screw, frame: &Frame, from_target: Vector) -> Vector {
        if screw.joint == Joint::Slide {
            return from_target;
        }
        let (graph, axis) = (&mut *self.graph, transpose(frame.rotation)[2]);
        let (along, gearing) = (graph.dot(&axis, &from_target), graph.float(1.0 / frame.ratio));
        let [along, velocity] = [(along, axis), (gearing, screw.velocity)]
            .map(|(factor, vector)| vector::add_scaled(graph, ZERO, factor, vector));
        add_cross(graph, along, velocity, axis)
    }

    /// A sum of vectors in a link's axes.
    fn resolve(&mut self, frame: &Frame, vectors: &[Vector]) -> Vector {
        let size = self.samples.size(self.graph, vectors);
        let sum = vectors.iter().fold(ZERO, |sum, &next| vector::add(self.graph, sum, next));
        let local = vector::apply(self.graph, transpose(frame.rotation), sum);
        local.map(|x| self.samples.length(self.graph, x, size))
    }

    /// AᵀB
    fn relative(&mut self, a: Matrix, b: Matrix) -> Matrix {
        compose(self.graph, transpose(a), b)
            .map(|row| row.map(|x| self.samples.cosine(self.graph, x)))
    }
}
