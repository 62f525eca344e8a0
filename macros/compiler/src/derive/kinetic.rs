//! The Lagrangian, kept as the velocities of bodies where it can be.
//!
//! A body of constant mass is a few *channels*: components of its velocity and angular velocity,
//! each linear in q̇. With J their derivatives by q̇, such bodies give M = Jᵀ m J, and f follows
//! from Newton's and Euler's laws. All other terms of L go through the Euler–Lagrange equations.

use super::physics::{Physics, add, placement, subtract};
use super::shorten::shorten;
use super::terms::Terms;
use super::tree::Dynamics;
use crate::mechanism::{Body, Spin};
use leastaction_symbolic::{Expr, Graph, Level, Number, SparseRow};
use rustc_hash::FxHashSet;

/// One component of the motion of a body.
#[derive(Clone, Debug)]
pub(crate) struct Channel {
    pub velocity: Expr,
    /// Its row of the bodies' block-diagonal inertia, by channel.
    pub inertia: SparseRow,
    /// The component of gravity along it.
    pub gravity: Expr,
    /// For the velocity of a centre of mass, a number that its body alone has, and the axis.
    pub point: Option<(usize, usize)>,
    /// For an angular velocity in body axes, the channels of the next two axes.
    pub next_axes: Option<[usize; 2]>,
}

/// The most hinges in a row with which the world's axes can give the shorter equations. They can be
/// simplified, but their length grows faster.
const SHALLOW: usize = 3;

/// The axes in which the bodies' velocities are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Axes {
    World,
    /// Those of each link, where the model has [`Dynamics`]. Only the velocities and inertias of such
    /// channels have a meaning.
    Links,
}

impl Axes {
    pub fn for_kernels(physics: &Physics) -> Self {
        let is_deep = physics.tree.as_ref().is_some_and(|tree| tree.depth() > SHALLOW);
        // In a plane, turns add up as angles do, and the world's axes stay cheap at any depth.
        let is_flat =
            |body: &Body| body.position[2].is_zero() && !matches!(body.spin, Spin::Spatial { .. });
        if is_deep && !physics.bodies.iter().all(is_flat) { Self::Links } else { Self::World }
    }
}

/// L, sorted by how each part is best derived.
#[derive(Clone, Debug)]
pub(crate) struct Kinetic {
    pub channels: Vec<Channel>,
    pub axes: Axes,
    /// The bodies as a tree, if they form one and it gives all of M.
    pub dynamics: Option<Dynamics>,
    /// The part of L that the channels' weight gives.
    weight: Expr,
    /// The rest of L.
    terms: Terms,
    /// Its derivatives by the velocities.
    general_momenta: Vec<Expr>,
}

impl Kinetic {
    pub fn new(graph: &mut Graph, physics: &Physics, axes: Axes) -> Self {
        let has_fixed_gravity = !varies(graph, &physics.gravity);
        let gravity = if has_fixed_gravity { physics.gravity } else { [Expr::ZERO; 3] };
        let dynamics = dynamics(graph, physics, gravity);
        let axes = if dynamics.is_some() { axes } else { Axes::World };
        let motions = match physics.tree.as_ref().filter(|_| axes == Axes::Links) {
            Some(tree) => tree.body_velocities(graph, &physics.velocities),
            None => body_velocities(graph, physics),
        };
        let is_driven = |graph: &mut Graph, places: &[Expr]| {
            !physics.states.is_empty()
                && graph.symbols_in(places).iter().any(|x| physics.states.contains(x))
        };
        let places: Vec<Expr> = physics.bodies.iter().flat_map(placement).collect();
        let any_driven = is_driven(graph, &places);
        let (mut channels, mut weight, mut terms) =
            (Vec::new(), Expr::ZERO, physics.lagrangian.clone());
        for (body, motion) in physics.bodies.iter().zip(motions) {
            let height = graph.dot(&physics.gravity, &body.position);
            let work = graph.mul(body.mass, height);
            if varies(graph, &inertias(body)) || (any_driven && is_driven(graph, &placement(body)))
            {
                let mut own = Vec::new();
                push_channels(graph, &mut own, body, motion, [Expr::ZERO; 3]);
                terms.extend([kinetic_energy(graph, &own), work]);
                continue;
            }
            push_channels(graph, &mut channels, body, motion, gravity);
            if has_fixed_gravity {
                weight = graph.add(weight, work);
            } else {
                terms.push(work);
            }
        }
        if axes == Axes::World {
            shorten(graph, &mut channels);
        }
        let terms = Terms::sort(graph, &physics.velocities, &terms);
        let general_momenta = graph.gradient(terms.moving, &physics.velocities);
        Self { channels, axes, dynamics, weight, terms, general_momenta }
    }

    /// L without the potentials that are written as such.
    pub fn inertial_lagrangian(&self, graph: &mut Graph) -> Expr {
        let kinetic = kinetic_energy(graph, &self.channels);
        graph.sum([kinetic, self.weight, self.terms.moving])
    }

    /// L.
    pub fn lagrangian(&self, graph: &mut Graph) -> Expr {
        let inertial = self.inertial_lagrangian(graph);
        graph.add(inertial, self.terms.potential)
    }

    /// The potentials that are written as such, with their sign in L.
    pub fn potential_terms(&self) -> Expr {
        self.terms.potential
    }

    /// Σ q̇ ∂L/∂q̇ − L.
    pub fn energy(&self, graph: &mut Graph, physics: &Physics) -> Expr {
        let half = Number::ratio(1, 2);
        let is_velocity: FxHashSet<Expr> = physics.velocities.iter().copied().collect();
        let velocities = velocities(&self.channels);
        // J q̇ is the whole velocity, unless the body is also carried along as time passes.
        let own = graph.directional(&velocities, |x| is_velocity.contains(&x).then_some(x));
        let shares: Vec<Expr> = (own.iter().zip(&velocities))
            .map(|(&own, &whole)| {
                let half = graph.scale(half, whole);
                graph.sub(own, half)
            })
            .collect();
        let momenta = weigh(graph, &self.channels, &velocities);
        let bodies = graph.dot(&momenta, &shares);
        let general = graph.dot(&self.general_momenta, &physics.velocities);
        let general = graph.sub(general, self.terms.moving);
        graph.sum([bodies, general, -self.weight, -self.terms.potential])
    }

    /// ∂L/∂q̇.
    pub fn momenta(&self, graph: &mut Graph, physics: &Physics) -> Vec<Expr> {
        let velocities = velocities(&self.channels);
        let weighted: Vec<_> =
            weigh(graph, &self.channels, &velocities).into_iter().zip(velocities).collect();
        let momenta = graph.pull_back(&weighted, &physics.velocities);
        add(graph, &momenta, &self.general_momenta)
    }

    /// The force along each channel, less what its acceleration at q̈ = 0 takes.
    pub fn loads(&self, graph: &mut Graph, physics: &Physics) -> Vec<Expr> {
        let velocities = velocities(&self.channels);
        let drifts = physics.drift(graph, &velocities);
        let gravity: Vec<Expr> = self.channels.iter().map(|channel| channel.gravity).collect();
        let falls = subtract(graph, &gravity, &drifts);
        let mut loads = weigh(graph, &self.channels, &falls);
        let momenta = weigh(graph, &self.channels, &velocities);
        for (load, channel) in loads.iter_mut().zip(&self.channels) {
            if let Some([j, k]) = channel.next_axes {
                let gyroscopic =
                    graph.dot(&[velocities[j], -velocities[k]], &[momenta[k], momenta[j]]);
                *load = graph.sub(*load, gyroscopic);
            }
        }
        loads
    }

    /// Whether bodies alone make up M.
    pub fn is_all_bodies(&self) -> bool {
        self.terms.squares.is_empty() && self.terms.rest.is_zero()
    }

    /// M, as the channels followed by any squares in L, and a matrix that is added to theirs.
    pub fn inertia(&self, graph: &mut Graph, physics: &Physics) -> (Vec<Channel>, Vec<SparseRow>) {
        let mut channels = self.channels.clone();
        for &(factor, velocity) in &self.terms.squares {
            let inertia = vec![(channels.len(), graph.add(factor, factor))];
            channels.push(Channel {
                velocity,
                inertia,
                gravity: Expr::ZERO,
                point: None,
                next_axes: None,
            });
        }
        let momenta = graph.gradient(self.terms.rest, &physics.velocities);
        (channels, graph.jacobian(&momenta, &physics.velocities))
    }

    /// What the other terms of L that read velocities add to f.
    pub fn general_forcing(&self, graph: &mut Graph, physics: &Physics) -> Vec<Expr> {
        let slopes = graph.gradient(self.terms.moving, &physics.positions);
        let drifts = physics.drift(graph, &self.general_momenta);
        let mut forcing = subtract(graph, &slopes, &drifts);
        physics.add_gyroscopic(graph, &self.general_momenta, &mut forcing);
        forcing
    }
}

fn inertias(body: &Body) -> Vec<Expr> {
    match &body.spin {
        Spin::None => vec![body.mass],
        Spin::Planar { inertia, .. } => vec![body.mass, *inertia],
        Spin::Spatial { inertia, .. } => [&[body.mass], inertia.as_flattened()].concat(),
    }
}

fn varies(graph: &Graph, values: &[Expr]) -> bool {
    values.iter().any(|&x| graph.level(x) == Level::Varying)
}

/// The tree with its masses, if those are constant, and if L adds to M only terms such as J q̇²/2.
fn dynamics(graph: &mut Graph, physics: &Physics, gravity: [Expr; 3]) -> Option<Dynamics> {
    let tree = physics.tree.clone()?;
    let terms = Terms::sort(graph, &physics.velocities, &physics.lagrangian);
    let mut rotors = vec![Expr::ZERO; physics.velocities.len()];
    for &(factor, velocity) in &terms.squares {
        let j = physics.velocities.iter().position(|&own| own == velocity)?;
        rotors[j] = graph.sum([rotors[j], factor, factor]);
    }
    let masses: Vec<Expr> = physics.bodies.iter().flat_map(inertias).collect();
    (terms.rest.is_zero() && !varies(graph, &masses) && !varies(graph, &rotors))
        .then(|| Dynamics::new(graph, tree, &physics.bodies, rotors, &physics.velocities, gravity))
}

/// For each body: its angular velocity in its own axes, and the velocity of its centre in the world's.
fn body_velocities(graph: &mut Graph, physics: &Physics) -> Vec<[[Expr; 3]; 2]> {
    let places: Vec<Expr> = physics.bodies.iter().flat_map(placement).collect();
    let mut rates = physics.drift(graph, &places).into_iter();
    let of_body = |body: &Body| {
        let rates: Vec<Expr> = rates.by_ref().take(placement(body).len()).collect();
        let spin = match body.spin {
            Spin::None => [Expr::ZERO; 3],
            Spin::Planar { .. } => [Expr::ZERO, Expr::ZERO, rates[3]],
            // Rᵀ Ṙ is the matrix of the cross product with ω.
            Spin::Spatial { rotation, .. } => [(1, 2), (2, 0), (0, 1)].map(|(j, k)| {
                graph.dot(&rotation.map(|row| row[k]), &[0, 1, 2].map(|row| rates[3 + 3 * row + j]))
            }),
        };
        [spin, [rates[0], rates[1], rates[2]]]
    };
    physics.bodies.iter().map(of_body).collect()
}

fn push_channels(
    graph: &mut Graph,
    channels: &mut Vec<Channel>,
    body: &Body,
    [spin, velocity]: [[Expr; 3]; 2],
    gravity: [Expr; 3],
) {
    let number = channels.len();
    let mut push = |velocity: Expr, inertia: Expr, gravity, point| {
        if !velocity.is_zero() && !inertia.is_zero() {
            let inertia = vec![(channels.len(), inertia)];
            channels.push(Channel { velocity, inertia, gravity, point, next_axes: None });
        }
    };
    (0..3).for_each(|i| push(velocity[i], body.mass, gravity[i], Some((number, i))));
    match body.spin {
        Spin::None => {}
        Spin::Planar { inertia, .. } => push(spin[2], inertia, Expr::ZERO, None),
        Spin::Spatial { .. } => {
            let first = channels.len();
            for (i, row) in body.spin.tensor(graph).into_iter().enumerate() {
                channels.push(Channel {
                    velocity: spin[i],
                    inertia: (first..).zip(row).filter(|entry| !entry.1.is_zero()).collect(),
                    gravity: Expr::ZERO,
                    point: None,
                    next_axes: Some([first + (i + 1) % 3, first + (i + 2) % 3]),
                });
            }
        }
    }
}

pub(super) fn velocities(channels: &[Channel]) -> Vec<Expr> {
    channels.iter().map(|channel| channel.velocity).collect()
}

/// The bodies' inertia times a vector.
fn weigh(graph: &mut Graph, channels: &[Channel], vector: &[Expr]) -> Vec<Expr> {
    let row = |channel: &Channel| {
        channel
            .inertia
            .iter()
            .fold(Expr::ZERO, |sum, &(j, entry)| graph.mul_add(entry, vector[j], sum))
    };
    channels.iter().map(row).collect()
}

fn kinetic_energy(graph: &mut Graph, channels: &[Channel]) -> Expr {
    let velocities = velocities(channels);
    let momenta = weigh(graph, channels, &velocities);
    let twice = graph.dot(&momenta, &velocities);
    graph.scale(Number::ratio(1, 2), twice)
}
