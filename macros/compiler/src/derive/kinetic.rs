//! The Lagrangian, kept as the velocities of bodies where it can be.
//!
//! A body of constant mass is a few *channels*: components of its velocity and angular velocity,
//! each linear in q̇. With J their derivatives by q̇, such bodies give M = Jᵀ m J, and f follows
//! from Newton's and Euler's laws. All other terms of L go through the Euler–Lagrange equations.

use super::physics::{Physics, add, placement, subtract};
use crate::mechanism::{Body, Spin};
use leastaction_symbolic::{Expr, Graph, Kind, Level, Number, Simplification, SparseRow};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

/// The effort spent on simplifying angular velocities.
const EFFORT: usize = 6_000;

/// The most sums that are opened to find the terms of one expression.
const OPENED: usize = 4_000;

/// One component of the motion of a body.
#[derive(Clone, Debug)]
pub(crate) struct Channel {
    pub velocity: Expr,
    /// Its row of the bodies' block-diagonal inertia, by channel.
    pub inertia: SparseRow,
    /// The component of gravity along it.
    gravity: Expr,
    /// For an angular velocity in body axes, the channels of the next two axes.
    next_axes: Option<[usize; 2]>,
}

/// L, sorted by how each part is best derived.
#[derive(Clone, Debug)]
pub(crate) struct Kinetic {
    pub channels: Vec<Channel>,
    /// The part of L that the channels' weight gives.
    weight: Expr,
    /// The other terms that read velocities.
    general: Expr,
    /// The other terms that do not: minus the potential energy.
    potential: Expr,
    /// The derivatives of `general` by the velocities.
    general_momenta: Vec<Expr>,
}

impl Kinetic {
    pub fn new(graph: &mut Graph, physics: &Physics) -> Self {
        let places: Vec<Expr> = physics.bodies.iter().flat_map(placement).collect();
        let mut rates = physics.drift(graph, &places).into_iter();
        let is_driven = |graph: &mut Graph, places: &[Expr]| {
            !physics.states.is_empty()
                && graph.symbols_in(places).iter().any(|x| physics.states.contains(x))
        };
        let any_driven = is_driven(graph, &places);
        let (mut channels, mut weight, mut terms) =
            (Vec::new(), Expr::ZERO, physics.lagrangian.clone());
        for body in &physics.bodies {
            let places = placement(body);
            let rates: Vec<Expr> = rates.by_ref().take(places.len()).collect();
            let height = graph.dot(&physics.gravity, &body.position);
            let work = graph.mul(body.mass, height);
            let varies =
                |graph: &Graph, xs: &[Expr]| xs.iter().any(|&x| graph.level(x) == Level::Varying);
            if varies(graph, &inertias(body)) || (any_driven && is_driven(graph, &places)) {
                let mut own = Vec::new();
                push_channels(graph, &mut own, body, &rates, [Expr::ZERO; 3]);
                terms.extend([kinetic_energy(graph, &own), work]);
            } else if varies(graph, &physics.gravity) {
                push_channels(graph, &mut channels, body, &rates, [Expr::ZERO; 3]);
                terms.push(work);
            } else {
                push_channels(graph, &mut channels, body, &rates, physics.gravity);
                weight = graph.add(weight, work);
            }
        }
        shorten(graph, &mut channels);
        let (general, potential) = sort_terms(graph, physics, &terms);
        let general_momenta = graph.gradient(general, &physics.velocities);
        Self { channels, weight, general, potential, general_momenta }
    }

    /// L without the potentials that are written as such.
    pub fn inertial_lagrangian(&self, graph: &mut Graph) -> Expr {
        let kinetic = kinetic_energy(graph, &self.channels);
        graph.sum([kinetic, self.weight, self.general])
    }

    /// L.
    pub fn lagrangian(&self, graph: &mut Graph) -> Expr {
        let inertial = self.inertial_lagrangian(graph);
        graph.add(inertial, self.potential)
    }

    /// The potentials that are written as such, with their sign in L.
    pub fn potential_terms(&self) -> Expr {
        self.potential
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
        let general = graph.sub(general, self.general);
        graph.sum([bodies, general, -self.weight, -self.potential])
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

    /// What the terms that are not bodies add to M.
    pub fn general_mass(&self, graph: &mut Graph, physics: &Physics) -> Vec<SparseRow> {
        graph.jacobian(&self.general_momenta, &physics.velocities)
    }

    /// What those of them that read velocities add to f.
    pub fn general_forcing(&self, graph: &mut Graph, physics: &Physics) -> Vec<Expr> {
        let slopes = graph.gradient(self.general, &physics.positions);
        let drifts = physics.drift(graph, &self.general_momenta);
        subtract(graph, &slopes, &drifts)
    }
}

fn inertias(body: &Body) -> Vec<Expr> {
    match &body.spin {
        Spin::None => vec![body.mass],
        Spin::Planar { inertia, .. } => vec![body.mass, *inertia],
        Spin::Spatial { inertia, .. } => [&[body.mass], inertia.as_flattened()].concat(),
    }
}

/// Adds the channels of a body, given the rates of its [`placement`].
fn push_channels(
    graph: &mut Graph,
    channels: &mut Vec<Channel>,
    body: &Body,
    rates: &[Expr],
    gravity: [Expr; 3],
) {
    let mut push = |velocity: Expr, inertia: Expr, gravity| {
        if !velocity.is_zero() && !inertia.is_zero() {
            channels.push(Channel {
                velocity,
                inertia: vec![(channels.len(), inertia)],
                gravity,
                next_axes: None,
            });
        }
    };
    (0..3).for_each(|i| push(rates[i], body.mass, gravity[i]));
    match body.spin {
        Spin::None => {}
        Spin::Planar { inertia, .. } => push(rates[3], inertia, Expr::ZERO),
        Spin::Spatial { rotation, inertia } => {
            let first = channels.len();
            for i in 0..3 {
                // Rᵀ Ṙ is the matrix of the cross product with ω.
                let (j, k) = ((i + 1) % 3, (i + 2) % 3);
                let velocity = graph
                    .dot(&rotation.map(|row| row[k]), &[0, 1, 2].map(|row| rates[3 + 3 * row + j]));
                // Only the symmetric part of a matrix counts in a quadratic form.
                let entry = |l: usize| {
                    let twice = graph.add(inertia[i][l], inertia[l][i]);
                    (first + l, graph.scale(Number::ratio(1, 2), twice))
                };
                let inertia = (0..3).map(entry).filter(|entry| !entry.1.is_zero()).collect();
                channels.push(Channel {
                    velocity,
                    inertia,
                    gravity: Expr::ZERO,
                    next_axes: Some([first + j, first + k]),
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

/// Rewrites the velocities in each of two ways, where that makes them smaller.
fn shorten(graph: &mut Graph, channels: &mut [Channel]) {
    let mut best = velocities(channels);
    let spins: Vec<usize> =
        (0..channels.len()).filter(|&i| channels[i].next_axes.is_some()).collect();
    let written: Vec<Expr> = spins.iter().map(|&i| best[i]).collect();
    let mut simplified = best.clone();
    for (i, spin) in spins.into_iter().zip(graph.simplify(&written, Simplification::Nested, EFFORT))
    {
        simplified[i] = spin;
    }
    let keep_smaller = |graph: &mut Graph, best: &mut Vec<Expr>, other: Vec<Expr>| {
        if *best != other && graph.varying(&other).steps.len() < graph.varying(best).steps.len() {
            *best = other;
        }
    };
    keep_smaller(graph, &mut best, simplified);
    let shared = share_beginnings(graph, &best);
    keep_smaller(graph, &mut best, shared);
    channels.iter_mut().zip(best).for_each(|(channel, velocity)| channel.velocity = velocity);
}

/// Reorders sums with their commonest terms first. In a tree of points each velocity is then its
/// parent's plus a little, in whatever order the positions were written.
fn share_beginnings(graph: &mut Graph, sums: &[Expr]) -> Vec<Expr> {
    let mut counts: FxHashMap<Expr, usize> = FxHashMap::default();
    let mut lists = Vec::with_capacity(sums.len());
    for &sum in sums {
        // A length that all the links have may stand outside the sum.
        let (number, rest) = graph.split(sum);
        let node = graph.node(rest);
        let [a, b, _] = node.operands;
        let is_scaled = node.kind == Kind::Mul && graph.level(a) <= Level::Held;
        let (scale, inner) = if is_scaled { (graph.mul(number, a), b) } else { (Expr::ONE, sum) };
        let terms = graph.terms(inner, OPENED, |_| false);
        graph.spend(4 * terms.len());
        let terms: Vec<Expr> =
            terms.into_iter().map(|(number, term)| graph.scale(number, term)).collect();
        terms.iter().for_each(|term| *counts.entry(term.unsigned()).or_default() += 1);
        lists.push((scale, terms));
    }
    let reorder = |(scale, mut terms): (Expr, Vec<Expr>)| {
        terms.sort_by_cached_key(|term| (Reverse(counts[&term.unsigned()]), *term));
        let sum = graph.sum(terms);
        graph.mul(scale, sum)
    };
    lists.into_iter().map(reorder).collect()
}

/// The sum of the terms that read velocities, and that of the others.
fn sort_terms(graph: &mut Graph, physics: &Physics, sums: &[Expr]) -> (Expr, Expr) {
    let mut moving: FxHashSet<Expr> = physics.velocities.iter().copied().collect();
    for (x, _) in graph.order(sums).steps {
        if graph.node(x).inputs().iter().any(|operand| moving.contains(&operand.unsigned())) {
            moving.insert(x);
        }
    }
    let mut totals = [Expr::ZERO; 2];
    for &sum in sums {
        for (number, term) in graph.terms(sum, OPENED, |x| !moving.contains(&x)) {
            let total = &mut totals[usize::from(moving.contains(&term))];
            let term = graph.scale(number, term);
            *total = graph.add(*total, term);
        }
    }
    (totals[1], totals[0])
}
