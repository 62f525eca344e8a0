//! Rewriting the bodies' velocities so that they share as much as they can.

use super::kinetic::{Channel, velocities};
use super::terms::OPENED;
use leastaction_symbolic::{Expr, Graph, Kind, Level, Simplification};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// The effort spent on simplifying angular velocities.
const EFFORT: usize = 6_000;

/// Rewrites the velocities in each of two ways, where that makes them smaller.
pub(super) fn shorten(graph: &mut Graph, channels: &mut [Channel]) {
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
