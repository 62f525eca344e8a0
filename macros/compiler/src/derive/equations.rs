//! M q̈ = f, and the ways of solving it among which the cheapest is chosen.

use super::constraints::Constraint;
use super::kinetic::Kinetic;
use super::physics::{Physics, add};
use super::solve::{Elimination, Network, Saddle, Symmetric};
use leastaction_symbolic::{Expr, Graph, Simplification, SparseRow};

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
    /// What the terms of L that are not bodies add to M.
    pub general_mass: Vec<SparseRow>,
    /// M and f as derived, and then simplified if they are small.
    pub forms: Vec<Explicit>,
    /// The part of f that comes from `force` and `dissipation`.
    pub applied: Vec<Expr>,
    /// That, and the part from potentials. It is never simplified, which could cost accuracy.
    pub active: Vec<Expr>,
    network: Network,
    loads: Vec<Expr>,
    general_forcing: Vec<Expr>,
}

/// One way to solve M a = F + Aᵀλ and A a = r.
#[derive(Clone, Debug)]
pub(super) struct Solver {
    method: Method,
    /// The forces of inertia and weight on each of the method's variables.
    inertial: Vec<Expr>,
}

#[derive(Clone, Debug)]
enum Method {
    Tree(Elimination),
    Explicit(Saddle),
}

impl Equations {
    pub fn new(graph: &mut Graph, physics: &Physics) -> Self {
        let kinetic = Kinetic::new(graph, physics);
        let general_mass = kinetic.general_mass(graph, physics);
        let general_forcing = kinetic.general_forcing(graph, physics);
        let loads = kinetic.loads(graph, physics);
        let network = Network::new(graph, &kinetic.channels, &general_mass, &physics.velocities, 2);
        let forces = network.spread(graph, &general_forcing, &loads);
        let forms = vec![Explicit {
            mass: network.mass_matrix(graph),
            inertial: network.gather(graph, forces),
        }];
        let applied = physics.applied_forces(graph);
        let slopes = graph.gradient(kinetic.potential_terms(), &physics.positions);
        let active = add(graph, &slopes, &applied);
        Self { kinetic, general_mass, forms, applied, active, network, loads, general_forcing }
    }

    /// Adds the simplified form, if M is small.
    pub fn simplify(&mut self, graph: &mut Graph) {
        let Explicit { mass, inertial } = &self.forms[0];
        let (places, entries) = mass.upper();
        if entries.len() <= SIMPLIFIED.max(2 * mass.size()) {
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

    /// The ways to solve the equations that might be the cheapest.
    pub(super) fn solvers(
        &self,
        graph: &mut Graph,
        physics: &Physics,
        rows: &[(SparseRow, Expr)],
        definite: bool,
    ) -> Vec<Solver> {
        let mut solvers = Vec::new();
        let has_tree = definite && rows.is_empty() && self.network.has_joints();
        if !has_tree || self.forms[0].mass.upper().1.len() <= DENSE * physics.positions.len() {
            for form in self.forms.iter().rev() {
                let method = Method::Explicit(Saddle::new(graph, &form.mass, rows, definite));
                solvers.push(Solver { method, inertial: form.inertial.clone() });
            }
        }
        if has_tree {
            // Near the root, and for links with two angles, fewer joints can be cheaper.
            let sparing = Network::new(
                graph,
                &self.kinetic.channels,
                &self.general_mass,
                &physics.velocities,
                3,
            );
            for network in [&self.network, &sparing] {
                let inertial = network.spread(graph, &self.general_forcing, &self.loads);
                solvers.push(Solver { method: Method::Tree(network.factorise(graph)), inertial });
            }
        }
        solvers
    }
}

impl Solver {
    /// a and then λ, for the generalised forces F and the demands r.
    pub fn respond(&self, graph: &mut Graph, forces: &[Expr], demands: &[Expr]) -> Vec<Expr> {
        self.solve(graph, forces.to_vec(), forces.len(), demands)
    }

    /// q̈ and then λ, when `active` forces join those of inertia and weight.
    pub fn accelerate(
        &self,
        graph: &mut Graph,
        active: &[Expr],
        constraints: &[Constraint],
    ) -> Vec<Expr> {
        let mut forces = self.inertial.clone();
        forces
            .iter_mut()
            .zip(active)
            .for_each(|(force, &active)| *force = graph.add(*force, active));
        let demands: Vec<Expr> = constraints.iter().map(|constraint| constraint.demand).collect();
        self.solve(graph, forces, active.len(), &demands)
    }

    fn solve(
        &self,
        graph: &mut Graph,
        forces: Vec<Expr>,
        coordinates: usize,
        demands: &[Expr],
    ) -> Vec<Expr> {
        match &self.method {
            Method::Tree(elimination) => elimination.solve(graph, forces)[..coordinates].to_vec(),
            Method::Explicit(saddle) => saddle.solve(graph, &forces, demands),
        }
    }
}
