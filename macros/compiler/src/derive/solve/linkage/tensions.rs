//! The accelerations of a chain from the tensions in its links. It takes more divisions than the
//! articulated inertias do, and fewer products of varying quantities, which is what Taylor series pay for.
//!
//! Link i, with parent p and child c, pulls on its masses with a tension Tᵢ across its direction. Let
//! (cᵢ, sᵢ) be its turn, and (xᵢ, yᵢ) the acceleration that they would have with no tensions. They have
//!
//! (xᵢ + s_c T_c / mᵢ, yᵢ + (Tᵢ − c_c T_c) / mᵢ),
//!
//! and since the link does not stretch, the tensions solve the tridiagonal system
//!
//! (1/mᵢ + 1/m_p) Tᵢ − c_c T_c / mᵢ − cᵢ T_p / m_p = biasᵢ − yᵢ + cᵢ y_p − sᵢ x_p.

use super::{Linkage, Pair, resolve};
use leastaction_symbolic::{Expr, Graph};

/// What a link is to its child. The ground is one too, of infinite mass.
#[derive(Clone, Copy)]
struct Support {
    per_mass: Expr,
    /// The acceleration with no tensions, in its own axes.
    free: Pair,
}

impl Linkage {
    /// q̈ in motion under generalised forces, if no link forks or is without a mass.
    pub fn by_tensions(&self, graph: &mut Graph, forces: &[Expr]) -> Option<Vec<Expr>> {
        let links = &self.links;
        let mut children = vec![None; links.len()];
        for (place, link) in links.iter().enumerate() {
            let forks = link.parent.is_some_and(|parent| children[parent].replace(place).is_some());
            if forks || link.mass.is_zero() {
                return None;
            }
        }
        let pushes: Vec<Expr> =
            links.iter().map(|link| graph.div(forces[link.coordinate], link.scale)).collect();
        let support = |(place, link): (usize, &super::Link)| {
            let mut load = [graph.add(link.load[0], pushes[place]), link.load[1]];
            if let Some(child) = children[place] {
                load = [0, 1].map(|k| graph.mul_add(-pushes[child], links[child].turn[k], load[k]));
            }
            let per_mass = graph.div(Expr::ONE, link.mass);
            Support { per_mass, free: load.map(|force| graph.mul(force, per_mass)) }
        };
        let supports: Vec<Support> = links.iter().enumerate().map(support).collect();
        let ground = Support { per_mass: Expr::ZERO, free: self.field.map(|g| -g) };
        let parent_of =
            |place: usize| links[place].parent.map_or(ground, |parent| supports[parent]);

        // From the tips inwards, to pivotᵢ Tᵢ = rightᵢ + couplingᵢ T_p. The pivot is the compliance γᵢ plus 1/m_p, and
        // γ_p = (γᵢ + sᵢ² / m_p) / (m_p pivotᵢ), in which nothing cancels.
        let mut compliances: Vec<Expr> = supports.iter().map(|support| support.per_mass).collect();
        let mut passed = vec![Expr::ZERO; links.len()];
        let mut rows = vec![[Expr::ZERO; 4]; links.len()];
        for (place, link) in links.iter().enumerate().rev() {
            let (Support { per_mass, free }, [cosine, sine]) = (parent_of(place), link.turn);
            let [along, across] = resolve(graph, free, link.turn);
            let right = graph.sum([link.bias[1], -supports[place].free[1], across, passed[place]]);
            let (pivot, coupling) =
                (graph.add(compliances[place], per_mass), graph.mul(cosine, per_mass));
            rows[place] = [right, coupling, pivot, along];
            if let Some(parent) = link.parent {
                let (share, square) = (graph.div(right, pivot), graph.mul(sine, sine));
                passed[parent] = graph.mul(coupling, share);
                let compliance = graph.mul_add(square, per_mass, compliances[place]);
                let compliance = graph.div(compliance, pivot);
                compliances[parent] = graph.mul(compliance, per_mass);
            }
        }

        let (mut tensions, mut solution) = (Vec::new(), vec![Expr::ZERO; forces.len()]);
        for (link, &[right, coupling, pivot, _]) in links.iter().zip(&rows) {
            let inner = link.parent.map_or(Expr::ZERO, |parent| tensions[parent]);
            let right = graph.mul_add(coupling, inner, right);
            tensions.push(graph.div(right, pivot));
        }
        for (place, link) in links.iter().enumerate() {
            let mut pull = |sine: Expr, tension: Expr, per_mass: Expr| {
                let force = graph.mul(sine, tension);
                graph.mul(force, per_mass)
            };
            let own = supports[place];
            let outer = children[place].map_or(Expr::ZERO, |child| {
                pull(links[child].turn[1], tensions[child], own.per_mass)
            });
            let inner = link.parent.map_or(Expr::ZERO, |parent| {
                pull(link.turn[1], tensions[parent], supports[parent].per_mass)
            });
            let along = graph.sum([own.free[0], outer, -link.bias[0], -rows[place][3], -inner]);
            solution[link.coordinate] = graph.div(along, link.scale);
        }
        Some(solution)
    }
}
