//! The part that a URDF describes.

use leastaction_runtime::{Hint, Shape};
use leastaction_symbolic::{Expr, Graph, Level, Number};

use super::Checker;
use super::physics::{Point, rows};
use super::quantity::Needs;
use super::rotation::turn;
use super::scope::Meaning;
use super::value::Value;
use crate::diagnostics::Site;
use crate::interface::Located;
use crate::mechanism::{Body, Follower, IDENTITY, Spin};
use crate::parse::syntax::{Class, Use};
use crate::urdf::{self, Joint, Link, Mimic, Motion, Robot};
use crate::vector::{Matrix, Vector, apply, compose};

/// A frame in the world's.
#[derive(Clone, Copy, PartialEq)]
struct Frame {
    position: Vector,
    rotation: Matrix,
}

/// A short decimal is an exact fraction, as in a declaration, so that terms can cancel.
fn constant(graph: &mut Graph, x: f64) -> Expr {
    const MOST_DIGITS: usize = 12;
    let text = format!("{:e}", x.abs());
    let exact = text
        .find('e')
        .filter(|&length| length <= MOST_DIGITS + 1)
        .and_then(|_| Number::parse(&text));
    graph.number(exact.unwrap_or(Number::rounded(x.abs()))).negated_if(x < 0.0)
}

fn constants(graph: &mut Graph, vector: urdf::Vector) -> Vector {
    vector.map(|x| constant(graph, x))
}

fn constant_matrix(graph: &mut Graph, matrix: urdf::Matrix) -> Matrix {
    matrix.map(|row| constants(graph, row))
}

/// Two unit vectors that make a right-handed set with a third. Those for z are x and y.
fn across(axis: urdf::Vector) -> [urdf::Vector; 2] {
    let largest = (0..3).max_by(|&i, &j| axis[i].abs().total_cmp(&axis[j].abs())).unwrap_or(2);
    let next = (largest + 1) % 3;
    let length = (1.0 - axis[next] * axis[next]).sqrt();
    let first = [0, 1, 2].map(|i| (f64::from(i == next) - axis[next] * axis[i]) / length);
    [first, [(1, 2), (2, 0), (0, 1)].map(|(j, k)| axis[j] * first[k] - axis[k] * first[j])]
}

impl Frame {
    const WORLD: Self = Self { position: [Expr::ZERO; 3], rotation: IDENTITY };

    /// The frame that lies at this position and attitude in it.
    fn then(self, graph: &mut Graph, position: Vector, rotation: Matrix) -> Self {
        let arm = apply(graph, self.rotation, position);
        let position = [0, 1, 2].map(|i| graph.add(self.position[i], arm[i]));
        Self { position, rotation: compose(graph, self.rotation, rotation) }
    }

    fn at(self, graph: &mut Graph, pose: urdf::Pose) -> Self {
        let (position, rotation) =
            (constants(graph, pose.position), constant_matrix(graph, pose.rotation));
        self.then(graph, position, rotation)
    }

    fn centre_of(self, graph: &mut Graph, inertial: &urdf::Inertial) -> Vector {
        let centre = constants(graph, inertial.centre);
        self.then(graph, centre, IDENTITY).position
    }

    /// The frame of a joint's child, where the joint lies at this frame and has these values.
    fn beyond(self, graph: &mut Graph, joint: &Joint, values: &[Expr]) -> Self {
        let axis = constants(graph, joint.axis);
        let (position, rotation) = match joint.motion {
            Motion::Fixed => return self,
            Motion::Revolute => ([Expr::ZERO; 3], turn(graph, axis, values[0])),
            Motion::Prismatic => (axis.map(|x| graph.mul(x, values[0])), IDENTITY),
            Motion::Planar => {
                let [first, second] = across(joint.axis).map(|each| constants(graph, each));
                (
                    [0, 1, 2].map(|i| graph.dot(&[first[i], second[i]], values)),
                    turn(graph, axis, values[2]),
                )
            }
            Motion::Floating(_) => ([0, 1, 2].map(|i| values[i]), rows(&values[3..])),
        };
        self.then(graph, position, rotation)
    }
}

/// The frame of each link, given the values of its joint.
fn frames(graph: &mut Graph, robot: &Robot, root: Frame, values: &[Vec<Expr>]) -> Vec<Frame> {
    // Each link is held as the frame of the last joint that moves it, and a constant frame in that.
    let mut held: Vec<[Frame; 2]> = Vec::with_capacity(values.len());
    for (link, values) in robot.links.iter().zip(values) {
        held.push(link.joint.as_ref().map_or([root, Frame::WORLD], |joint| {
            let [moving, fixed] = held[joint.parent];
            let fixed = fixed.at(graph, joint.origin);
            if joint.motion == Motion::Fixed {
                return [moving, fixed];
            }
            [
                moving.then(graph, fixed.position, fixed.rotation).beyond(graph, joint, values),
                Frame::WORLD,
            ]
        }));
    }
    held.iter().map(|[moving, fixed]| moving.then(graph, fixed.position, fixed.rotation)).collect()
}

impl<'a> Checker<'a> {
    /// `use … = urdf(…)`, where the token `file` holds the robot. Gives the frame of its names.
    pub(super) fn robot(&mut self, file: usize, usage: &'a Use, path: &str) -> Option<usize> {
        let root = match &usage.arguments[..] {
            [] => Frame::WORLD,
            [position, rotation] => {
                let (point, value) = (self.vector_in_space(position), self.numbers(rotation));
                let root =
                    Frame { rotation: self.matrix_of(&value?, rotation.site)?, position: point? };
                let banned = Needs::RESULTS | Needs::VELOCITY;
                self.forbid(&root.position, banned, position.site, "a position")?;
                self.forbid(root.rotation.as_flattened(), banned, rotation.site, "a rotation")?;
                self.expect_rotation(root.rotation, rotation.site);
                root
            }
            _ => {
                return self
                    .fail(usage.site, "write `urdf(FILE)`, or `urdf(FILE, position, rotation)`");
            }
        };
        let Some(robot) = self.tokens[file].robot.as_deref() else {
            return self.fail(Site::at(file), "this file could not be read");
        };
        self.within_use(usage, path, None, |checker| {
            checker.spend(64 * robot.links.len(), usage.site)?;
            let mut values = checker.each(&robot.links, Self::joint_coordinates)?;
            let ungeared = checker.gear(robot, &mut values);
            let [frames, ungeared] =
                [&values, &ungeared].map(|values| frames(checker.graph(), robot, root, values));
            for (place, link) in robot.links.iter().enumerate() {
                checker.name_elements(link, frames[place], &values[place]);
                checker.add_link(link, frames[place], ungeared[place])?;
                if let Some(joint) = &link.joint {
                    checker.add_losses(joint, &values[place])?;
                    if robot.links[joint.parent].solids.is_empty() {
                        checker.draw_joint(joint, [frames[joint.parent], frames[place]])?;
                    }
                }
            }
            Some(())
        })
    }

    /// Declares the coordinates of a link's joint.
    fn joint_coordinates(&mut self, link: &'a Link) -> Option<Vec<Expr>> {
        let Some(joint) = link.joint.as_ref().filter(|joint| joint.mimic.is_none()) else {
            return Some(Vec::new());
        };
        let mut declare = |name: &'a str, shape: &[usize], rotation: bool| {
            let (doc, site) =
                (format!("The joint that holds `{}`.", link.name), self.kept(joint.site));
            let mut declaration =
                Located::plain(self.scope.qualified(name), site, &doc, shape.into());
            declaration.item.rotation = rotation;
            declaration.item.angle = joint.motion == Motion::Revolute;
            declaration.item.hint = joint
                .limits
                .filter(|ends| ends[0] < ends[1])
                .map(|[low, high]| Hint::slider(low, high));
            self.joint_name(name, &declaration)?;
            Some(
                self.declare_symbols(Class::Coordinate, name, declaration, None, site)?
                    .entries()
                    .to_vec(),
            )
        };
        match &joint.motion {
            Motion::Fixed => Some(Vec::new()),
            Motion::Revolute | Motion::Prismatic => declare(&joint.name, &[], false),
            Motion::Planar => declare(&joint.name, &[3], false),
            Motion::Floating(attitude) => {
                Some([declare(&joint.name, &[3], false)?, declare(attitude, &[], true)?].concat())
            }
        }
    }

    /// Gives each mimic joint its value. Returns the values with a symbol for each of those instead.
    fn gear(&mut self, robot: &Robot, values: &mut [Vec<Expr>]) -> Vec<Vec<Expr>> {
        let mut ungeared = values.to_vec();
        for (place, link) in robot.links.iter().enumerate() {
            let Some(Mimic { leader, multiplier, offset }) =
                link.joint.as_ref().and_then(|joint| joint.mimic)
            else {
                continue;
            };
            let (model, lead) =
                (&mut self.mechanism, values[leader].first().copied().unwrap_or(Expr::ZERO));
            let [ratio, offset] = [multiplier, offset].map(|x| constant(&mut model.graph, x));
            let value = model.graph.mul_add(ratio, lead, offset);
            (values[place], ungeared[place]) = (vec![value], vec![value]);
            let leader = model.coordinates.iter().position(|q| q.position == lead);
            if let Some(leader) = leader.filter(|_| multiplier != 0.0) {
                let symbol = model.graph.symbol(&link.name, Level::Varying);
                model.followers.push(Follower { symbol, leader, ratio: multiplier, value });
                ungeared[place] = vec![symbol];
            }
        }
        ungeared
    }

    /// Binds `LINK.position`, `JOINT.lower` and their like. A link and a joint may share a name.
    fn name_elements(&mut self, link: &'a Link, frame: Frame, values: &[Expr]) {
        let rotation = Value::new(&[3, 3], frame.rotation.concat());
        self.bind_element(
            &link.name,
            vec![("position", Value::vector(frame.position.into())), ("rotation", rotation)],
        );
        let Some(joint) = &link.joint else { return };
        let ends =
            joint.limits.into_iter().flatten().map(|end| Value::Scalar(self.graph().float(end)));
        let limits = ["lower", "upper"].into_iter().zip(ends).collect();
        self.bind_element(&joint.name, limits);
        if joint.mimic.is_some() {
            self.scope.bind(&joint.name, Meaning::Named(Value::Scalar(values[0])));
        }
    }

    fn bind_element(&mut self, name: &'a str, fields: Vec<(&'a str, Value)>) {
        let (key, path) = ((self.scope.frame(), name), self.scope.qualified(name));
        let outer = match self.elements.get(&key) {
            Some(&frame) => self.scope.reenter(frame),
            None => self.scope.enter_frame(&path, None),
        };
        self.elements.insert(key, self.scope.frame());
        for (field, value) in fields {
            self.scope.bind(field, Meaning::Named(value));
        }
        self.scope.leave(outer);
    }

    fn add_link(&mut self, link: &Link, frame: Frame, ungeared: Frame) -> Option<()> {
        let (site, label) = (self.kept(link.site), self.scope.qualified(&link.name));
        for solid in &link.solids {
            let (at, reach) =
                (frame.at(self.graph(), solid.pose), constants(self.graph(), solid.reach));
            let numbers = [&at.position[..], at.rotation.as_flattened(), &reach].concat();
            self.figure(solid.shape, (site, label.clone()), solid.color.as_deref(), &numbers, 3)?;
        }
        let Some(inertial) = &link.inertial else { return Some(()) };
        let graph = self.graph();
        let body = Body {
            mass: constant(graph, inertial.mass),
            position: frame.centre_of(graph, inertial),
            spin: Spin::Spatial {
                rotation: frame.rotation,
                inertia: constant_matrix(graph, inertial.tensor),
            },
            ungeared: (ungeared != frame)
                .then(|| (ungeared.centre_of(graph, inertial), ungeared.rotation)),
        };
        self.note_rigid(None, (site, format!("that `{label}` is given")));
        self.add_body(body, Point { components: body.position, size: Some(3), site, label }, None)
    }

    /// The damping and the friction of a joint.
    fn add_losses(&mut self, joint: &'a Joint, values: &[Expr]) -> Option<()> {
        if !matches!(joint.motion, Motion::Revolute | Motion::Prismatic) {
            return Some(());
        }
        let graph = &mut self.mechanism.graph;
        let rate = graph.time_derivative(values[0]);
        if joint.damping != 0.0 {
            let square = graph.mul(rate, rate);
            self.mechanism
                .dissipation
                .push(graph.scale(Number::rounded(joint.damping / 2.0), square));
        }
        if joint.friction == 0.0 || rate.is_zero() {
            return Some(());
        }
        let limit = constant(graph, joint.friction);
        self.joint_friction(&joint.name, rate, limit, self.kept(joint.site))
    }

    /// A rod from the origin of a joint's parent to that of its child.
    fn draw_joint(&mut self, joint: &Joint, ends: [Frame; 2]) -> Option<()> {
        let [from, to] = ends.map(|frame| frame.position);
        if from == to || matches!(joint.motion, Motion::Planar | Motion::Floating(_)) {
            return Some(());
        }
        self.figure(
            Shape::Rod,
            (joint.site, self.scope.qualified(&joint.name)),
            None,
            &[from, to].concat(),
            3,
        )
    }
}
