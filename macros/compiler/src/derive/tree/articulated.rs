//! The articulated-body algorithm: M⁻¹ of a tree, in time proportional to its links.

use super::Dynamics;
use super::dynamics::Movement;
use super::transform::{Spatial, halves};
use crate::vector::{add_products, mirrored};
use leastaction_symbolic::{Expr, Graph};

/// What eliminating a joint with the axis s leaves, where I is the inertia of all that it carries.
#[derive(Clone, Copy, Debug)]
struct Pivot {
    /// D = sᵀ I s, plus its rotor.
    inertia: Expr,
    /// I s / D
    shares: Spatial,
}

/// A tree whose joints have been eliminated from the leaves.
#[derive(Clone, Debug)]
pub(crate) struct Articulated {
    dynamics: Dynamics,
    pivots: Vec<Pivot>,
}

impl Articulated {
    /// Each link passes I − I s sᵀ I / D to its parent.
    pub fn new(graph: &mut Graph, dynamics: &Dynamics) -> Self {
        let links = &dynamics.tree.links;
        let mut inertias: Vec<_> = dynamics.inertias.iter().map(|own| own.spatial(graph)).collect();
        let mut pivots = Vec::with_capacity(links.len());
        for (place, link) in links.iter().enumerate().rev() {
            let (axis, mut passed) = (link.axis(), inertias[place]);
            let column = passed[axis];
            let gearing = graph.float(1.0 / (link.ratio * link.ratio));
            let rotor = graph.mul(gearing, dynamics.rotors[link.coordinate]);
            let inertia = graph.add(column[axis], rotor);
            let mut shares = column.map(|entry| graph.div(entry, inertia));
            if rotor.is_zero() {
                shares[axis] = Expr::ONE;
            }
            pivots.push(Pivot { inertia, shares });
            let Some(parent) = link.parent else { continue };
            for (i, j) in (0..6).flat_map(|i| (i..6).map(move |j| (i, j))) {
                passed[i][j] = match (i == axis, j == axis) {
                    // Along the joint the difference is known, and nothing need cancel.
                    (true, _) => graph.mul(rotor, shares[j]),
                    (_, true) => graph.mul(rotor, shares[i]),
                    _ => graph.mul_add(-shares[i], column[j], passed[i][j]),
                };
            }
            let steps = link.transforms().rev();
            let passed = steps.fold(mirrored(passed), |inertia, step| step.inertia(graph, inertia));
            for (own, more) in
                inertias[parent].as_flattened_mut().iter_mut().zip(passed.as_flattened())
            {
                *own = graph.add(*own, *more);
            }
        }
        pivots.reverse();
        Self { dynamics: dynamics.clone(), pivots }
    }

    /// q̈ under generalised forces: from rest, or else `in_motion` with inertia and weight too.
    pub fn solve(&self, graph: &mut Graph, forces: &[Expr], in_motion: bool) -> Vec<Expr> {
        let (links, at_rest) = (&self.dynamics.tree.links, vec![Expr::ZERO; forces.len()]);
        let movements = in_motion.then(|| self.dynamics.movements(graph, &at_rest));
        let mut carried = vec![[Expr::ZERO; 6]; links.len()];
        let mut free = at_rest.clone();
        for (place, (link, pivot)) in links.iter().zip(&self.pivots).enumerate().rev() {
            let mut force = carried[place];
            if let Some(movements) = &movements {
                let Movement { a, u, .. } = movements[place];
                force = self.dynamics.inertias[place].add_force(graph, halves(force), a, u);
            }
            let gearing = graph.float(1.0 / link.ratio);
            let applied = graph.mul(gearing, forces[link.coordinate]);
            let excess = graph.sub(applied, force[link.axis()]);
            free[place] = graph.div(excess, pivot.inertia);
            force = std::array::from_fn(|i| match pivot.shares[i] {
                Expr::ONE if i == link.axis() => applied,
                share => graph.mul_add(share, excess, force[i]),
            });
            link.pass_on(graph, force, &mut carried);
        }

        let (mut motions, mut solution) = (Vec::<Spatial>::with_capacity(links.len()), at_rest);
        for ((link, pivot), free) in links.iter().zip(&self.pivots).zip(free) {
            let inner = link.parent.map_or([Expr::ZERO; 6], |parent| motions[parent]);
            let mut motion =
                link.transforms().fold(inner, |motion, step| step.motion(graph, motion));
            let axis = link.axis();
            let across = (0..6).filter(|&i| i != axis).map(|i| (-pivot.shares[i], motion[i]));
            let driven = add_products(graph, free, across);
            let own = graph.mul_add(-pivot.shares[axis], motion[axis], driven);
            motion[axis] =
                if pivot.shares[axis] == Expr::ONE { driven } else { graph.add(motion[axis], own) };
            motions.push(motion);
            let gearing = graph.float(1.0 / link.ratio);
            solution[link.coordinate] = graph.mul(gearing, own);
        }
        solution
    }
}
