//! Which equations are listed, each in its shortest form.

use crate::derive::equations::{Equations, Explicit};
use crate::derive::kinetic::Axes;
use crate::derive::physics::{Physics, add};
use leastaction_symbolic::{Expr, Function, Graph, Kind, Order, Simplification};

/// The most entries in a triangle of M, beyond its diagonal, that are written out.
const COUPLINGS: usize = 66;

/// The most nodes in M and f for them to be written out.
const EXPLICIT: usize = 4_000;

/// The most nodes that are printed at all.
pub(super) const PRINTED: usize = 12_000;

/// The most nodes in M and f for a program to be given them, however they read.
const PROGRAM: usize = 20_000;

/// The effort spent on each attempt to simplify.
const EFFORT: usize = 12_000;

/// What an equation gives. Indices are of coordinates, rows and first-order variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Subject {
    Mass(usize, usize),
    Forcing(usize),
    Lagrangian,
    Applied(usize),
    Constraint(usize),
    Rate(usize),
}

/// How fully the equations are given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Detail {
    /// M and f.
    Explicit,
    /// L and the applied forces Q, from which M and f follow.
    Lagrangian,
    /// Nothing, since even that is too long.
    Omitted,
}

/// The equations of a model, without the switches that the kernels have.
#[derive(Clone)]
pub(super) struct Sheet {
    pub physics: Physics,
    pub equations: Equations,
    pub detail: Detail,
    pub subjects: Vec<Subject>,
    pub values: Vec<Expr>,
}

impl Sheet {
    pub fn of(graph: &mut Graph, physics: Physics) -> Self {
        // In the world's axes the equations have the user's own numbers, and can be simplified.
        let is_large = physics.tree.as_ref().is_some_and(|tree| tree.couplings() > COUPLINGS);
        let equations =
            Equations::new(graph, &physics, if is_large { Axes::Links } else { Axes::World });
        let mut sheet = Self {
            physics,
            equations,
            detail: Detail::Explicit,
            subjects: Vec::new(),
            values: Vec::new(),
        };
        sheet.add_mechanics(graph);
        for (i, residual) in sheet.physics.constraints.clone().into_iter().enumerate() {
            sheet.push(Subject::Constraint(i), residual);
        }
        for i in 0..sheet.physics.rates.len() {
            sheet.push(Subject::Rate(i), sheet.physics.rates[i]);
        }
        if graph.order(&sheet.values).steps.len() > PRINTED || graph.is_exhausted() {
            (sheet.detail, sheet.subjects, sheet.values) =
                (Detail::Omitted, Vec::new(), Vec::new());
        }
        sheet
    }

    fn push(&mut self, subject: Subject, value: Expr) {
        self.subjects.push(subject);
        self.values.push(value);
    }

    fn add_mechanics(&mut self, graph: &mut Graph) {
        let Explicit { mass, inertial } = self.equations.forms[0].clone();
        let (places, entries) = mass.upper();
        let forcing = add(graph, &inertial, &self.equations.active);
        let is_small = places.len() <= COUPLINGS + mass.size()
            && graph.order(&[&entries[..], &forcing].concat()).steps.len() <= EXPLICIT;
        if !is_small {
            self.detail = Detail::Lagrangian;
            let lagrangian = self.equations.kinetic.lagrangian(graph);
            self.push(Subject::Lagrangian, lagrangian);
            let applied = self.equations.applied.clone().into_iter().enumerate();
            return applied
                .filter(|force| !force.1.is_zero())
                .for_each(|(i, force)| self.push(Subject::Applied(i), force));
        }
        let mut entries = shortest(graph, &[entries, inertial].concat());
        let inertial = entries.split_off(places.len());
        for ((i, j), entry) in places.into_iter().zip(entries).filter(|entry| !entry.1.is_zero()) {
            self.push(Subject::Mass(i, j), entry);
        }
        let forcing = add(graph, &inertial, &self.equations.active);
        for (i, force) in shortest(graph, &forcing).into_iter().enumerate() {
            self.push(Subject::Forcing(i), force);
        }
    }

    /// A sheet that gives L, with M and f added as they were derived. SymPy would take minutes to
    /// derive those of a robot's arm, since it differentiates a shared part wherever it occurs.
    pub fn explicit(&self, graph: &mut Graph) -> Option<Self> {
        let Explicit { mass, inertial } = &self.equations.forms[0];
        if self.detail != Detail::Lagrangian {
            return None;
        }
        let (places, entries) = mass.upper();
        let values = [entries, add(graph, inertial, &self.equations.active)].concat();
        if graph.order(&values).steps.len() > PROGRAM {
            return None;
        }
        let subjects = places.into_iter().map(|(i, j)| Subject::Mass(i, j));
        let mut sheet = self.clone();
        sheet.subjects.extend(subjects.chain((0..mass.size()).map(Subject::Forcing)));
        sheet.values.extend(values);
        Some(sheet)
    }

    /// What names each row of M and f: its coordinate, or its velocity in a model with rotations.
    pub fn unknowns(&self) -> &[Expr] {
        let physics = &self.physics;
        if physics.rotations.is_empty() { &physics.positions } else { &physics.velocities }
    }

    pub fn has_constraints(&self) -> bool {
        !self.physics.constraints.is_empty()
    }
}

/// Each root as it is or simplified, whichever is shorter in print.
pub(super) fn shortest(graph: &mut Graph, roots: &[Expr]) -> Vec<Expr> {
    let written = graph.rewrite(roots, |graph, x, [inner, ..]| {
        matches!(graph.node(x).kind, Kind::Call(Function::Nonzero | Function::Finite))
            .then_some(inner)
    });
    let [terms, expanded] = [Simplification::Terms, Simplification::Expanded]
        .map(|form| graph.simplify(&written, form, EFFORT));
    let candidates = [terms, expanded, written].concat();
    let lengths = lengths(graph, &candidates);
    // Terms that keep their plain differences read most easily, so they may be a little longer.
    let length = |at: &usize| lengths[*at] * if *at >= roots.len() { 1.3 } else { 1.0 };
    let best = |i: usize| {
        (0..3).map(|form| form * roots.len() + i).min_by(|a, b| length(a).total_cmp(&length(b)))
    };
    (0..roots.len()).filter_map(best).map(|at| candidates[at]).collect()
}

/// How many symbols and functions each root has when written out in full.
pub(super) fn lengths(graph: &mut Graph, roots: &[Expr]) -> Vec<f64> {
    let order = graph.order(roots);
    let mut lengths: Vec<f64> = Vec::with_capacity(order.steps.len());
    for &(x, at) in &order.steps {
        let operands = at.iter().filter(|&&at| at != Order::OUTSIDE).map(|&at| lengths[at]);
        lengths.push(match graph.node(x).kind {
            Kind::Mul if at[0] == at[1] => lengths[at[0]] + 0.5,
            Kind::Add | Kind::Mul | Kind::Div => operands.sum(),
            _ => 1.0 + operands.sum::<f64>(),
        });
    }
    order.roots.iter().map(|&at| lengths[at]).collect()
}
