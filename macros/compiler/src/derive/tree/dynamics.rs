//! A tree with its masses: the velocities of its bodies, its inverse dynamics and its mass matrix.

use super::inertia::Inertia;
use super::transform::{Spatial, Transform, halves, joined};
use super::{Joint, Link, Tree};
use crate::derive::solve::Symmetric;
use crate::mechanism::Body;
use crate::vector::{self, Matrix, Vector, ZERO, add_cross, add_product, others};
use leastaction_symbolic::{Expr, Graph};
use std::rc::Rc;

/// The motion of a link's frame, in its own axes. The point r of the link accelerates by a + U r.
#[derive(Clone, Copy, Debug)]
pub(super) struct Movement {
    spin: Vector,
    spin_rate: Vector,
    /// In a ball joint, the angular velocity that its parent gives it.
    carried: Vector,
    pub a: Vector,
    /// U = ω̇× + (ω×)²
    pub u: Matrix,
}

/// A tree, with what its equations of motion need.
#[derive(Clone, Debug)]
pub(crate) struct Dynamics {
    pub(super) tree: Rc<Tree>,
    /// Of each link, about its origin and in its axes.
    pub(super) inertias: Vec<Inertia>,
    /// What else each coordinate has on the diagonal of M, such as the rotor of a geared motor.
    pub(super) rotors: Vec<Expr>,
    velocities: Vec<Expr>,
    gravity: Vector,
}

impl Tree {
    /// For each body that moves: its angular velocity in its own axes, and the velocity of its centre
    /// in those of its link.
    pub fn body_velocities(&self, graph: &mut Graph, velocities: &[Expr]) -> Vec<[Vector; 2]> {
        let mut motions: Vec<Spatial> = Vec::with_capacity(self.links.len());
        for link in &self.links {
            let carried = link.parent.map_or([Expr::ZERO; 6], |parent| motions[parent]);
            let mut motion =
                link.transforms().fold(carried, |motion, step| step.motion(graph, motion));
            let own = link.geared(graph, velocities);
            motion[link.axis()] = graph.add(motion[link.axis()], own);
            motions.push(motion);
        }
        let of_body = |attachment: &Option<super::Attachment>| {
            attachment.map_or([ZERO; 2], |attachment| {
                let motion =
                    Transform::Shift(attachment.centre).motion(graph, motions[attachment.link]);
                let [spin, velocity] = halves(motion);
                [Transform::Turn(attachment.attitude).outwards(graph, spin), velocity]
            })
        };
        self.attachments.iter().map(of_body).collect()
    }
}

impl Dynamics {
    pub fn new(
        graph: &mut Graph,
        tree: Rc<Tree>,
        bodies: &[Body],
        rotors: Vec<Expr>,
        velocities: &[Expr],
        gravity: Vector,
    ) -> Self {
        let mut inertias = vec![Inertia::NONE; tree.links.len()];
        for (body, attachment) in bodies.iter().zip(&tree.attachments) {
            let Some(attachment) = attachment else { continue };
            let tensor = body.spin.tensor(graph);
            let tensor = Transform::Turn(attachment.attitude).tensor(graph, tensor);
            let inertia = Inertia::central(graph, body.mass, tensor)
                .inwards(graph, Transform::Shift(attachment.centre));
            inertias[attachment.link] = inertias[attachment.link].plus(graph, inertia);
        }
        for (place, link) in tree.links.iter().enumerate().rev() {
            let still = match link.joint {
                Joint::Hinge => inertias[place].take_axial(),
                Joint::Ball(_) => inertias[place].take_central(),
                Joint::Slide => continue,
            };
            // The joint's own turn leaves it as it is.
            let steps = link.transforms().rev().skip(1);
            let still = steps.fold(still, |inertia, step| inertia.inwards(graph, step));
            if let Some(parent) = link.parent {
                inertias[parent] = inertias[parent].plus(graph, still);
            }
        }
        Self { tree, inertias, rotors, velocities: velocities.to_vec(), gravity }
    }

    /// Whether a coordinate may move several links. Their joints cannot then be eliminated one by one.
    pub fn is_geared(&self) -> bool {
        self.tree.is_geared
    }

    /// The outward pass of Newton and Euler's recursion. Gravity acts as an upward acceleration of the ground.
    pub(super) fn movements(&self, graph: &mut Graph, accelerations: &[Expr]) -> Vec<Movement> {
        let a = self.gravity.map(|g| -g);
        let ground = Movement { spin: ZERO, spin_rate: ZERO, carried: ZERO, a, u: [ZERO; 3] };
        let mut movements: Vec<Movement> = Vec::with_capacity(self.inertias.len());
        for link in &self.tree.links {
            let rates = [&self.velocities[..], accelerations].map(|list| link.geared(graph, list));
            let parent = link.parent.map_or(ground, |parent| movements[parent]);
            movements.push(parent.beyond(graph, link, rates));
        }
        movements
    }

    /// M q̈ − f, for the part of f that comes from inertia and weight.
    pub fn inverse(&self, graph: &mut Graph, accelerations: &[Expr]) -> Vec<Expr> {
        let movements = self.movements(graph, accelerations);
        let mut carried = vec![[Expr::ZERO; 6]; movements.len()];
        let rotors = self.rotors.iter().zip(accelerations);
        let mut torques: Vec<Expr> = rotors.map(|(&rotor, &a)| graph.mul(rotor, a)).collect();
        for (place, link) in self.tree.links.iter().enumerate().rev() {
            let Movement { a, u, .. } = movements[place];
            let force = self.inertias[place].add_force(graph, halves(carried[place]), a, u);
            let (j, ratio) = (link.coordinate, graph.float(link.ratio));
            torques[j] = graph.mul_add(ratio, force[link.axis()], torques[j]);
            link.pass_on(graph, force, &mut carried);
        }
        torques
    }

    /// The force that a unit acceleration of each joint takes, with all that it carries held rigid.
    fn composite_forces(&self, graph: &mut Graph) -> Vec<Spatial> {
        let mut composites = self.inertias.clone();
        let mut forces = vec![[Expr::ZERO; 6]; composites.len()];
        for (place, link) in self.tree.links.iter().enumerate().rev() {
            forces[place] = composites[place].spatial(graph)[link.axis()];
            if let Some(parent) = link.parent {
                let steps = link.transforms().rev();
                let passed =
                    steps.fold(composites[place], |inertia, step| inertia.inwards(graph, step));
                composites[parent] = composites[parent].plus(graph, passed);
            }
        }
        forces
    }

    /// M by composite bodies. A joint's column has the components of its composite force along the
    /// joints from there to the ground.
    pub fn mass_matrix(&self, graph: &mut Graph) -> Symmetric {
        let links = &self.tree.links;
        let mut mass = Symmetric::zero(self.rotors.len());
        self.rotors.iter().enumerate().for_each(|(j, &rotor)| mass.set(j, j, rotor));
        for (place, mut force) in self.composite_forces(graph).into_iter().enumerate().rev() {
            let link = &links[place];
            for (steps, inner) in self.tree.path(place).map(|inner| &links[inner]).enumerate() {
                let (i, j) = (inner.coordinate, link.coordinate);
                // Between two links of one coordinate, an entry and its mirror image fall together.
                let count = if i == j && steps > 0 { 2.0 } else { 1.0 };
                let ratio = graph.float(count * inner.ratio * link.ratio);
                mass.add_product(graph, (i, j), ratio, force[inner.axis()]);
                force = inner.force_on_parent(graph, force);
            }
            if graph.is_exhausted() {
                break;
            }
        }
        mass
    }

    /// The sum of those columns, each times its entry of `vector`. They make a triangle of M.
    pub fn triangle_product(&self, graph: &mut Graph, vector: &[Expr]) -> Vec<Expr> {
        let forces = self.composite_forces(graph);
        let mut carried = vec![[Expr::ZERO; 6]; forces.len()];
        let mut product = vec![Expr::ZERO; vector.len()];
        for (place, link) in self.tree.links.iter().enumerate().rev() {
            let (j, ratio, own) =
                (link.coordinate, graph.float(link.ratio), link.geared(graph, vector));
            let force: Spatial =
                std::array::from_fn(|k| graph.mul_add(forces[place][k], own, carried[place][k]));
            product[j] = graph.dot(&[ratio, self.rotors[j]], &[force[link.axis()], vector[j]]);
            link.pass_on(graph, force, &mut carried);
        }
        product
    }
}

impl Link {
    fn force_on_parent(&self, graph: &mut Graph, force: Spatial) -> Spatial {
        self.transforms().rev().fold(force, |force, step| step.force(graph, force))
    }

    /// Adds a force in its own frame to the one that its parent carries.
    pub(super) fn pass_on(&self, graph: &mut Graph, force: Spatial, carried: &mut [Spatial]) {
        if let Some(parent) = self.parent {
            let [moment, force] = halves(self.force_on_parent(graph, force));
            let [a, b] = halves(carried[parent]);
            carried[parent] = joined([vector::add(graph, a, moment), vector::add(graph, b, force)]);
        }
    }
}

impl Movement {
    /// That of a child, whose joint has this rate and acceleration.
    fn beyond(self, graph: &mut Graph, link: &Link, [rate, acceleration]: [Expr; 2]) -> Self {
        let a = add_product(graph, self.a, self.u, link.offset);
        let [mut spin, mut spin_rate, mut a] = [self.spin, self.spin_rate, a]
            .map(|each| link.turns.iter().fold(each, |each, step| step.outwards(graph, each)));
        let along = |value| [Expr::ZERO, Expr::ZERO, value];
        let carried = if matches!(link.joint, Joint::Ball(1..)) { self.carried } else { spin };
        if link.joint != Joint::Slide {
            let (axis, mut own) = (link.axis(), ZERO);
            own[axis] = rate;
            spin_rate = add_cross(graph, spin_rate, carried, own);
            spin_rate[axis] = graph.add(spin_rate[axis], acceleration);
            spin[axis] = graph.add(spin[axis], rate);
        }
        let mut u = [ZERO; 3];
        for i in 0..3 {
            let [j, k] = others(i);
            u[i][i] = -graph.dot(&[spin[j], spin[k]], &[spin[j], spin[k]]);
            u[j][k] = graph.mul_add(spin[j], spin[k], -spin_rate[i]);
            u[k][j] = graph.mul_add(spin[j], spin[k], spin_rate[i]);
        }
        if let Some(&Transform::Shift(travel)) = link.turns.last() {
            let twice = graph.add(rate, rate);
            a = add_product(graph, a, u, travel);
            a = add_cross(graph, a, spin, along(twice));
            a[2] = graph.add(a[2], acceleration);
        }
        Self { spin, spin_rate, carried, a, u }
    }
}
