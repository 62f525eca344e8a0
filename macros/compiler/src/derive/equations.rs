//! M q̈ = f, and the ways of solving it among which the cheapest is chosen.

use super::constraints::Constraint;
use super::kinetic::{Axes, Channel, Kinetic};
use super::physics::{Physics, add, subtract};
use super::solve::{Linkage, Network, Saddle, Symmetric, inertias};
use super::tree::{Articulated, Dynamics};
use leastaction_symbolic::{Expr, Function, Graph, Kind, Level, Simplification, SparseRow};
use rustc_hash::FxHashSet;

/// The effort spent on simplifying M and f.
const EFFORT: usize = 25_000;

/// The most entries in a triangle of M with which simplifying is tried.
const SIMPLIFIED: usize = 45;

/// The most entries in a triangle of M for each coordinate with which it can compete with a tree.
const DENSE: usize = 8;

/// M and f as explicit expressions.
#[derive(Clone, Debug)]
pub(crate) struct Explicit {
    pub mass: Symmetric,
    /// The part of f that comes from inertia and weight.
    pub inertial: Vec<Expr>,
}

/// The equations of motion.
#[derive(Clone, Debug)]
pub(crate) struct Equations {
    pub kinetic: Kinetic,
    /// M and f as derived, and then simplified if they are small.
    pub forms: Vec<Explicit>,
    /// M and f in the links' axes, where the other forms are in the world's.
    pub rival: Option<Explicit>,
    /// The part of f that comes from `force` and `dissipation`.
    pub applied: Vec<Expr>,
    /// That, and the part from potentials. It is never simplified, which could cost accuracy.
    pub active: Vec<Expr>,
    /// The channels that make up M, and what is added to theirs. There are none in the links' axes.
    inertia: (Vec<Channel>, Vec<SparseRow>),
    loads: Vec<Expr>,
    /// What the terms of L that are not bodies add to f, where they read velocities.
    pub general_forcing: Vec<Expr>,
}

/// One way to solve M a = F + Aᵀλ and A a = r. Each has the forces of inertia and weight on its
/// variables, as far as it does not find them itself.
#[derive(Clone, Debug)]
pub(super) enum Solver {
    General(Saddle, Vec<Expr>),
    Planar(Linkage, Vec<Expr>),
    Spatial(Articulated, Vec<Expr>),
}

impl Explicit {
    fn of(graph: &mut Graph, tree: &Dynamics, general_forcing: &[Expr]) -> Self {
        let bias = tree.inverse(graph, &vec![Expr::ZERO; general_forcing.len()]);
        Self { mass: tree.mass_matrix(graph), inertial: subtract(graph, general_forcing, &bias) }
    }
}

impl Equations {
    pub fn new(graph: &mut Graph, physics: &Physics, axes: Axes) -> Self {
        let kinetic = Kinetic::new(graph, physics, axes);
        let general_forcing = kinetic.general_forcing(graph, physics);
        let mut rival =
            kinetic.dynamics.as_ref().map(|tree| Explicit::of(graph, tree, &general_forcing));
        let (mut inertia, mut loads) = Default::default();
        let form = rival.take_if(|_| kinetic.axes == Axes::Links).unwrap_or_else(|| {
            (inertia, loads) = (kinetic.inertia(graph, physics), kinetic.loads(graph, physics));
            let network = Network::new(graph, &inertia, &[], &physics.velocities, 2);
            let forces = network.spread(graph, &general_forcing, &loads);
            Explicit { mass: network.mass_matrix(graph), inertial: network.gather(graph, forces) }
        });
        let applied = physics.applied_forces(graph);
        let potential = guard_stretches(graph, kinetic.potential_terms());
        let slopes = graph.gradient(potential, &physics.positions);
        let active = add(graph, &slopes, &applied);
        Self { kinetic, forms: vec![form], rival, applied, active, inertia, loads, general_forcing }
    }

    /// Adds the simplified form, if M is small.
    pub fn simplify(&mut self, graph: &mut Graph) {
        let Explicit { mass, inertial } = &self.forms[0];
        let (places, entries) = mass.upper();
        if self.kinetic.axes == Axes::World && entries.len() <= SIMPLIFIED.max(2 * mass.size()) {
            let roots = [&entries[..], inertial].concat();
            let mut values = graph.simplify(&roots, Simplification::Nested, EFFORT);
            let inertial = values.split_off(entries.len());
            let mass = Symmetric::from_upper(mass.size(), &places, &values);
            self.forms.push(Explicit { mass, inertial });
        }
    }

    /// M with as many of its zeros found as can be.
    pub fn simplest_mass(&self) -> &Symmetric {
        &self.forms[self.forms.len() - 1].mass
    }

    /// Every form of M and f, the simplest first.
    pub fn candidates(&self) -> impl Iterator<Item = &Explicit> {
        self.forms.iter().rev().chain(&self.rival)
    }

    /// Whether M is free of the velocities.
    pub fn is_quadratic(&self, graph: &mut Graph, physics: &Physics) -> bool {
        let entries: Vec<Expr> = self.inertia.1.iter().flatten().map(|entry| entry.1).collect();
        !physics.reads_velocities(graph, &entries)
    }

    /// Whether each coordinate is itself a component of the position of a mass.
    fn lengths(&self, physics: &Physics) -> Vec<bool> {
        let points = self.kinetic.channels.iter().filter(|channel| channel.point.is_some());
        let components: FxHashSet<Expr> =
            points.map(|channel| channel.velocity.unsigned()).collect();
        physics.velocities.iter().map(|velocity| components.contains(velocity)).collect()
    }

    /// The ways to solve the equations that might be the cheapest. Each constraint has a flag.
    pub(super) fn solvers(
        &self,
        graph: &mut Graph,
        physics: &Physics,
        constraints: &[Constraint],
        flags: &[Expr],
        definite: bool,
    ) -> Vec<Solver> {
        let rates: Vec<Expr> = constraints.iter().map(|constraint| constraint.rate).collect();
        let gradients: Vec<SparseRow> =
            constraints.iter().map(|constraint| constraint.gradient.clone()).collect();
        let mass = &self.forms[0].mass;
        let inertias = if constraints.is_empty() {
            Vec::new()
        } else {
            inertias(graph, self.simplest_mass(), &gradients, &self.lengths(physics))
        };
        let mut trees = Vec::new();
        // Near the root, and for links with two angles, fewer joints can be cheaper.
        let has_network = definite && !mass.is_diagonal() && self.kinetic.axes == Axes::World;
        for least in [2, 3].into_iter().filter(|_| has_network) {
            let network = Network::new(graph, &self.inertia, &rates, &physics.velocities, least);
            if network.has_joints() {
                let inertial = network.spread(graph, &self.general_forcing, &self.loads);
                trees.push(Solver::General(
                    Saddle::new(graph, &network, (mass, &inertias), &gradients, flags, true),
                    inertial,
                ));
            }
        }
        if let Some(dynamics) = self
            .kinetic
            .dynamics
            .as_ref()
            .filter(|tree| definite && !tree.is_geared() && constraints.is_empty())
        {
            trees.push(Solver::Spatial(
                Articulated::new(graph, dynamics),
                self.general_forcing.clone(),
            ));
        }
        let mut solvers = Vec::new();
        if trees.is_empty() || mass.upper().1.len() <= DENSE * mass.size() {
            for Explicit { mass, inertial } in self.candidates() {
                let network = Network::explicit(mass, &gradients);
                let saddle =
                    Saddle::new(graph, &network, (mass, &inertias), &gradients, flags, definite);
                solvers.push(Solver::General(saddle, inertial.clone()));
            }
        }
        solvers.append(&mut trees);
        if constraints.is_empty() && self.kinetic.is_all_bodies() && has_network {
            let linkage = Linkage::find(graph, physics, &self.kinetic.channels);
            solvers.extend(
                linkage.map(|linkage| Solver::Planar(linkage, self.general_forcing.clone())),
            );
        }
        solvers
    }
}

/// The gradient of (|p| − rest)² divides by a length that is kept from zero. With that same length
/// in the stretch, a spring whose rest length is set to 0 has its true stiffness at p = 0.
fn guard_stretches(graph: &mut Graph, potential: Expr) -> Expr {
    let guarded = graph.rewrite(&[potential], |graph, x, [a, b, _]| {
        let is_length = |x: Expr| {
            graph.node(x).kind == Kind::Call(Function::Sqrt) && graph.level(x) == Level::Varying
        };
        let (length, rest) = if is_length(a) { (a, b) } else { (b, a) };
        if graph.node(x).kind != Kind::Add
            || !is_length(length)
            || graph.level(rest) != Level::Parameter
        {
            return None;
        }
        let guarded = graph.call(Function::Nonzero, length.unsigned());
        Some(graph.add(guarded.negated_if(length.is_negated()), rest))
    });
    guarded[0]
}

impl Solver {
    /// a and then λ, for the generalised forces F and the demands r.
    pub fn respond(&self, graph: &mut Graph, forces: &[Expr], demands: &[Expr]) -> Vec<Expr> {
        match self {
            Self::General(saddle, _) => saddle.solve(graph, forces, demands),
            Self::Planar(linkage, _) => linkage.solve(graph, forces, false),
            Self::Spatial(tree, _) => tree.solve(graph, forces, false),
        }
    }

    /// Another form of what [`Self::accelerate`] gives, which may have shorter Taylor recurrences.
    pub fn for_series(&self, graph: &mut Graph, active: &[Expr]) -> Option<Vec<Expr>> {
        let Self::Planar(linkage, inertial) = self else { return None };
        let forces = add(graph, inertial, active);
        linkage.by_tensions(graph, &forces)
    }

    /// q̈ and then λ, when `active` forces join those of inertia and weight.
    pub fn accelerate(
        &self,
        graph: &mut Graph,
        active: &[Expr],
        constraints: &[Constraint],
    ) -> Vec<Expr> {
        let (Self::General(_, inertial) | Self::Planar(_, inertial) | Self::Spatial(_, inertial)) =
            self;
        let forces = [add(graph, inertial, active), inertial[active.len()..].to_vec()].concat();
        let demands: Vec<Expr> = constraints.iter().map(|constraint| constraint.demand).collect();
        match self {
            Self::General(saddle, _) => saddle.solve(graph, &forces, &demands),
            Self::Planar(linkage, _) => linkage.solve(graph, &forces, true),
            Self::Spatial(tree, _) => tree.solve(graph, &forces, true),
        }
    }
}
