//! Taking common factors and divisors out of sums, without multiplying anything out.

use super::collect::{Term, commonest_factor, nest};
use super::polynomial::{Monomial, raise};
use crate::{Expr, Graph, Kind, Level};
use rustc_hash::FxHashSet;

/// The most terms of a sum, and the most factors of a term, that are looked at.
const PARTS: usize = 16;

impl Graph {
    /// The same values with `a x / d + b x / d` as `(a + b) x / d`, wherever nothing else needs
    /// those terms. That saves products of series, but can hide a pair that products share.
    pub fn factor(&mut self, roots: &[Expr]) -> Vec<Expr> {
        let order = self.order(roots);
        let steps = order.steps.iter().zip(order.uses());
        let shared: FxHashSet<Expr> =
            steps.filter(|step| step.1 > 1).map(|(step, _)| step.0).collect();
        // What the shared nodes have become, which is not to be opened.
        let mut closed = FxHashSet::default();
        self.rewrite(roots, |graph, x, operands| {
            let node = graph.node(x);
            let mut value =
                if node.kind.arity() == 0 { x } else { graph.build(node.kind, operands) };
            if node.kind == Kind::Add && node.level == Level::Varying {
                let terms = open_sum(graph, value, &closed);
                if commonest_factor(&terms).is_some() {
                    value = nest(graph, terms);
                }
            }
            if shared.contains(&x) {
                closed.insert(graph.split(value).1);
            }
            Some(value)
        })
    }
}

fn open_sum(graph: &mut Graph, sum: Expr, closed: &FxHashSet<Expr>) -> Vec<Term> {
    // A difference of bare values keeps its brackets, and so its digits.
    let is_product = |x: &Expr| matches!(graph.node(*x).kind, Kind::Mul | Kind::Div);
    let keep = |x: Expr| closed.contains(&x) || !graph.node(x).inputs().iter().any(is_product);
    let terms = graph.terms(sum, PARTS, keep);
    let open = |(number, term)| {
        let number = graph.number(number);
        open_product(graph, number, term, closed)
    };
    terms.into_iter().map(open).collect()
}

/// The varying factors of `coefficient × product`, and the product of the others.
fn open_product(
    graph: &mut Graph,
    mut coefficient: Expr,
    product: Expr,
    closed: &FxHashSet<Expr>,
) -> Term {
    let (mut monomial, mut pending) = (Monomial::new(), vec![(product, 1)]);
    let mut opened = 0;
    while let Some((x, power)) = pending.pop() {
        let node = graph.node(x);
        if node.level <= Level::Parameter {
            coefficient =
                if power > 0 { graph.mul(coefficient, x) } else { graph.div(coefficient, x) };
            continue;
        }
        coefficient = coefficient.negated_if(x.is_negated());
        let may_open = power > 0 && opened < PARTS && !closed.contains(&x.unsigned());
        match node.kind {
            Kind::Mul if may_open => pending.extend([(node.operands[0], 1), (node.operands[1], 1)]),
            Kind::Div if may_open => {
                pending.extend([(node.operands[0], 1), (node.operands[1], -1)])
            }
            _ => raise(&mut monomial, x.unsigned(), power),
        }
        opened += 1;
    }
    (monomial, coefficient)
}
