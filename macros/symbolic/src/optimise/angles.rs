//! The sine and cosine of a sum, from those of its parts where they are needed anyway.

use crate::Function::{Cos, Sin};
use crate::{Expr, Graph, Kind, Level};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) fn expand(graph: &mut Graph, roots: &[Expr]) -> Vec<Expr> {
    let order = graph.order_where(roots, |graph, x| graph.level(x) > Level::Parameter);
    let nodes = order.steps.iter().map(|step| graph.node(step.0));
    let calls = nodes.filter(|node| matches!(node.kind, Kind::Call(Sin | Cos)));
    let mut angles: Vec<Expr> = calls.map(|node| node.operands[0]).collect();
    angles.sort_unstable();
    angles.dedup();
    let needed: FxHashSet<Expr> = angles.iter().copied().collect();

    // Parts come before their sums, so that a sum of sums builds on what is already expanded.
    let mut expanded: FxHashMap<Expr, [Expr; 2]> = FxHashMap::default();
    for angle in angles {
        let node = graph.node(angle);
        if node.kind != Kind::Add || !node.inputs().iter().all(|x| needed.contains(&x.unsigned())) {
            continue;
        }
        let [[sin_a, cos_a], [sin_b, cos_b]] =
            [node.operands[0], node.operands[1]].map(|part| match expanded.get(&part.unsigned()) {
                Some(&[sine, cosine]) => [sine.negated_if(part.is_negated()), cosine],
                None => [graph.call(Sin, part), graph.call(Cos, part)],
            });
        let sine = graph.dot(&[sin_a, cos_a], &[cos_b, sin_b]);
        let cosine = graph.dot(&[cos_a, -sin_a], &[cos_b, sin_b]);
        expanded.insert(angle, [sine, cosine]);
    }
    if expanded.is_empty() {
        return roots.to_vec();
    }
    graph.rewrite(roots, |graph, x, _| {
        let node = graph.node(x);
        let Kind::Call(function @ (Sin | Cos)) = node.kind else { return None };
        Some(expanded.get(&node.operands[0])?[usize::from(function == Cos)])
    })
}
