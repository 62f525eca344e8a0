//! The bodies' velocities as a network of linear relations.
//!
//! The first variables are the q̇. Each further one is a *joint*: a sum that several velocities
//! share, such as a component of the velocity of a point in a chain. Eliminating joints and
//! coordinates together from the leaves is the articulated-body algorithm, for any tree.

use super::Symmetric;
use super::elimination::Elimination;
use crate::derive::kinetic::{Channel, velocities};
use leastaction_symbolic::{Expr, Graph, Order, SparseRow};
use rustc_hash::FxHashMap;

/// M and the bodies' part of f, in terms of coordinates and joints.
#[derive(Clone, Debug)]
pub(crate) struct Network {
    coordinates: usize,
    /// Each joint in terms of earlier variables.
    joints: Vec<SparseRow>,
    /// Each channel in terms of the variables.
    channels: Vec<SparseRow>,
    /// Each row of A in terms of the variables.
    pub(super) constraints: Vec<SparseRow>,
    pub(super) inertia: Symmetric,
}

impl Network {
    /// A given M and A, with no joints.
    pub fn explicit(mass: &Symmetric, constraints: &[SparseRow]) -> Self {
        Self {
            coordinates: mass.size(),
            joints: Vec::new(),
            channels: Vec::new(),
            constraints: constraints.to_vec(),
            inertia: mass.clone(),
        }
    }

    /// The network of some channels, a further part of M, and each constraint's A q̇ + b.
    ///
    /// A shared sum becomes a joint if it has at least `least` terms, or builds on a joint.
    pub fn new(
        graph: &mut Graph,
        (channels, general): &(Vec<Channel>, Vec<SparseRow>),
        constraints: &[Expr],
        speeds: &[Expr],
        least: usize,
    ) -> Self {
        let coordinates = speeds.len();
        let columns: FxHashMap<Expr, usize> = speeds.iter().copied().zip(0..).collect();
        let roots = [&velocities(channels), constraints].concat();
        let order = graph.varying(&roots);
        let mut joints = Vec::new();
        let mut rows: Vec<SparseRow> = Vec::with_capacity(order.steps.len());
        for (&(x, at), uses) in order.steps.iter().zip(order.uses()) {
            let mut row = match columns.get(&x) {
                Some(&j) => vec![(j, Expr::ONE)],
                None => {
                    graph.chain_rows(x, at.map(|at| rows.get(at).map_or(&[][..], Vec::as_slice)))
                }
            };
            if uses > 1
                && row.len() > 1
                && (row.len() >= least || row[row.len() - 1].0 >= coordinates)
            {
                joints.push(std::mem::replace(
                    &mut row,
                    vec![(coordinates + joints.len(), Expr::ONE)],
                ));
            }
            rows.push(row);
        }
        let signed = |(root, &at): (&Expr, &usize)| match at {
            Order::OUTSIDE => Vec::new(),
            at => rows[at]
                .iter()
                .map(|&(j, entry)| (j, entry.negated_if(root.is_negated())))
                .collect(),
        };
        let mut forms: Vec<SparseRow> = roots.iter().zip(&order.roots).map(signed).collect();
        let mut network = Self {
            coordinates,
            inertia: Symmetric::zero(coordinates + joints.len()),
            joints,
            constraints: forms.split_off(channels.len()),
            channels: forms,
        };
        network.weigh(graph, channels, general);
        network
    }

    fn weigh(&mut self, graph: &mut Graph, channels: &[Channel], general: &[SparseRow]) {
        for (i, row) in general.iter().enumerate() {
            row.iter()
                .filter(|entry| entry.0 >= i)
                .for_each(|&(j, entry)| self.inertia.set(i, j, entry));
        }
        for (channel, left) in channels.iter().zip(&self.channels) {
            for &(other, inertia) in &channel.inertia {
                for &(j, b) in &self.channels[other] {
                    let weighted = graph.mul(inertia, b);
                    for &(i, a) in left.iter().take_while(|entry| entry.0 <= j) {
                        self.inertia.add_product(graph, (i, j), a, weighted);
                    }
                    if graph.is_exhausted() {
                        return;
                    }
                }
            }
        }
    }

    pub fn has_joints(&self) -> bool {
        !self.joints.is_empty()
    }

    /// The force on each variable, from generalised forces and from loads along the channels.
    pub fn spread(&self, graph: &mut Graph, generalised: &[Expr], loads: &[Expr]) -> Vec<Expr> {
        let mut forces = generalised.to_vec();
        forces.resize(self.inertia.size(), Expr::ZERO);
        for (form, &load) in self.channels.iter().zip(loads) {
            form.iter().for_each(|&(j, entry)| forces[j] = graph.mul_add(entry, load, forces[j]));
        }
        forces
    }

    /// The generalised forces that are equivalent to forces on all the variables.
    pub fn gather(&self, graph: &mut Graph, mut forces: Vec<Expr>) -> Vec<Expr> {
        for form in self.joints.iter().rev() {
            let force = forces.pop().expect("each joint has a force");
            form.iter().for_each(|&(j, entry)| forces[j] = graph.mul_add(entry, force, forces[j]));
        }
        forces
    }

    /// M itself.
    pub fn mass_matrix(&self, graph: &mut Graph) -> Symmetric {
        let mut sweep = Sweep::new(self, self.inertia.clone());
        for coordinate in sweep.leaves_first().concat() {
            sweep.open(graph, coordinate);
        }
        let mut matrix = sweep.elimination.into_matrix();
        matrix.resize(self.coordinates);
        matrix
    }

    /// Eliminates each coordinate as soon as the joints that it moves are gone, from a matrix
    /// that begins with the network's variables. `then` is called after each.
    pub(super) fn factorise(
        &self,
        graph: &mut Graph,
        matrix: Symmetric,
        mut then: impl FnMut(&mut Graph, &mut Elimination, usize),
    ) -> Elimination {
        let mut sweep = Sweep::new(self, matrix);
        for mut level in sweep.leaves_first() {
            while let Some(coordinate) = sweep.elimination.take_cheapest(graph, &mut level) {
                sweep.open(graph, coordinate);
                sweep.elimination.pivot(graph, coordinate);
                then(graph, &mut sweep.elimination, coordinate);
            }
        }
        sweep.elimination
    }
}

/// An elimination in which joints are being replaced by what they are made of.
struct Sweep<'a> {
    network: &'a Network,
    elimination: Elimination,
    /// For each variable, the remaining joints that are made of it.
    users: Vec<Vec<usize>>,
}

impl<'a> Sweep<'a> {
    fn new(network: &'a Network, matrix: Symmetric) -> Self {
        let mut users = vec![Vec::new(); network.inertia.size()];
        for (joint, form) in (network.coordinates..).zip(&network.joints) {
            form.iter().for_each(|entry| users[entry.0].push(joint));
        }
        Self { network, elimination: Elimination::new(matrix), users }
    }

    /// The remaining joints that a variable moves.
    fn moved_by(&self, variable: usize) -> Vec<usize> {
        let mut seen = vec![false; self.users.len()];
        let (mut moved, mut pending) = (Vec::new(), vec![variable]);
        while let Some(variable) = pending.pop() {
            for &user in &self.users[variable] {
                if !std::mem::replace(&mut seen[user], true) {
                    moved.push(user);
                    pending.push(user);
                }
            }
        }
        moved
    }

    /// The coordinates, grouped by the longest chain of joints that they move.
    fn leaves_first(&self) -> Vec<Vec<usize>> {
        let mut heights = vec![0; self.users.len()];
        for variable in (0..heights.len()).rev() {
            heights[variable] =
                self.users[variable].iter().map(|&user| heights[user] + 1).max().unwrap_or(0);
        }
        let mut coordinates: Vec<usize> = (0..self.network.coordinates).collect();
        coordinates.sort_by_key(|&i| heights[i]);
        coordinates.chunk_by(|&a, &b| heights[a] == heights[b]).map(<[usize]>::to_vec).collect()
    }

    /// Replaces every joint that a coordinate moves, outermost first.
    fn open(&mut self, graph: &mut Graph, coordinate: usize) {
        let mut moved = self.moved_by(coordinate);
        while !moved.is_empty() {
            let outermost = moved.extract_if(.., |joint| self.users[*joint].is_empty());
            let form = |joint: usize| {
                (joint, self.network.joints[joint - self.network.coordinates].clone())
            };
            let layer: Vec<(usize, SparseRow)> = outermost.map(form).collect();
            for (joint, form) in &layer {
                form.iter().for_each(|entry| self.users[entry.0].retain(|user| user != joint));
            }
            self.elimination.substitute(graph, layer);
        }
    }
}
