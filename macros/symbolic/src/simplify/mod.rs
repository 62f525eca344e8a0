//! Simplification: expanding, cancelling with the trigonometric identities, and collecting.
//!
//! Whatever would grow too large is left as it is, so the cap on effort never costs correctness.

mod collect;
mod factor;
mod orthogonality;
mod polynomial;
mod trigonometry;

use crate::{Expr, Function, Graph, Kind, Level, Number, Order};
use polynomial::{Polynomial, Ring};
use std::collections::BTreeMap;

/// The highest power that is multiplied out.
const DEGREE: i64 = 8;

/// What a simplified expression is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Simplification {
    /// To be evaluated: common factors are taken out, and a plain difference such as `x - 1e9`
    /// is never multiplied out, which would lose its digits.
    Nested,
    /// To be read: a sum of terms, in which plain differences are kept.
    Terms,
    /// To be read: a sum of terms, with everything multiplied out.
    Expanded,
}

impl Graph {
    /// The same values, with like terms collected, sin² + cos² gone, and sums of angles found.
    ///
    /// `effort` bounds the number of terms that are handled on the way.
    pub fn simplify(&mut self, roots: &[Expr], form: Simplification, effort: usize) -> Vec<Expr> {
        let order = self.order_where(roots, is_algebraic);
        let mut expansion = Expansion { ring: Ring::new(effort), form, steps: Vec::new() };
        for &(x, at) in &order.steps {
            expansion.step(self, x, at);
        }
        let mut results = Vec::with_capacity(roots.len());
        for (&root, &at) in roots.iter().zip(&order.roots) {
            let polynomial = expansion.operand(root, at);
            let polynomial = trigonometry::contract(self, &mut expansion.ring, polynomial);
            results.push(collect::expression(self, &expansion.ring, &polynomial, form));
        }
        results
    }

    /// The terms of a sum, each with its coefficient. Sums for which `keep` holds are not opened,
    /// and nor is any after the first `limit`.
    pub fn terms(
        &self,
        sum: Expr,
        limit: usize,
        keep: impl Fn(Expr) -> bool,
    ) -> Vec<(Number, Expr)> {
        let (mut terms, mut pending) = (Vec::new(), vec![(Number::ONE, sum)]);
        let mut opened = 0;
        while let Some((scale, x)) = pending.pop() {
            let (number, rest) = self.split(x);
            let scale = match number.unsigned() {
                Expr::ONE if number.is_negated() => -scale,
                Expr::ONE => scale,
                _ => scale * self.coefficient(number).0,
            };
            let node = self.node(rest);
            if matches!(node.kind, Kind::Add) && opened < limit && !keep(rest) {
                opened += 1;
                pending.push((scale, node.operands[1]));
                pending.push((scale, node.operands[0]));
            } else if !x.is_zero() {
                terms.push((scale, rest));
            }
        }
        terms
    }

    /// a − b, without the terms that they share, which would cost it digits if they were large.
    pub fn difference(&mut self, a: Expr, b: Expr) -> Expr {
        self.combination(&[a, -b], Level::Constant)
    }

    /// `x`, less the terms that are fixed between events.
    pub fn moving_part(&mut self, x: Expr) -> Expr {
        self.combination(&[x], Level::Stepped)
    }

    /// The sum of the terms of `sums` that are of the `least` level or above. The latest node is opened
    /// first, so a part that cancels has done so before its turn comes.
    fn combination(&mut self, sums: &[Expr], least: Level) -> Expr {
        let (mut pending, mut total) = (BTreeMap::<Expr, Number>::new(), Expr::ZERO);
        let mut found: Vec<(Number, Expr)> = sums.iter().map(|&x| (Number::ONE, x)).collect();
        loop {
            for (scale, x) in found.drain(..).filter(|term| !term.1.is_zero()) {
                let (number, rest) = self.coefficient(x);
                let entry = pending.entry(rest).or_insert(Number::ZERO);
                *entry = *entry + scale * number;
            }
            let Some((x, scale)) = pending.pop_last() else { return total };
            let node = self.node(x);
            self.spend(1);
            match node.kind {
                _ if scale == Number::ZERO || node.level < least => {}
                Kind::Add => {
                    found.extend(node.inputs().iter().map(|&operand| (scale, operand)));
                }
                _ => {
                    let term = self.scale(scale, x);
                    total = self.add(total, term);
                }
            }
        }
    }
}

fn is_algebraic(graph: &Graph, x: Expr) -> bool {
    let node = graph.node(x);
    match node.kind {
        Kind::Add | Kind::Mul | Kind::Div | Kind::Number(_) => true,
        Kind::Call(Function::Sin | Function::Cos) => false,
        Kind::Pow => graph.as_integer(node.operands[1]).is_some_and(|n| (0..=DEGREE).contains(&n)),
        _ => false,
    }
}

struct Expansion {
    ring: Ring,
    form: Simplification,
    /// The polynomial of each step, and whether it has a sine, a cosine or an entry of a rotation in it.
    steps: Vec<(Polynomial, bool)>,
}

impl Expansion {
    fn operand(&mut self, x: Expr, at: usize) -> Polynomial {
        let polynomial = match at {
            Order::OUTSIDE => self.ring.atom(x.unsigned(), 1),
            at => self.steps[at].0.clone(),
        };
        if x.is_negated() { polynomial.negated() } else { polynomial }
    }

    fn step(&mut self, graph: &mut Graph, x: Expr, at: [usize; 3]) {
        let node = graph.node(x);
        let has_angles = (0..node.kind.arity()).any(|i| match at[i] {
            Order::OUTSIDE => {
                let operand = node.operands[i];
                trigonometry::parts(graph, operand).is_some()
                    || graph.entry(operand.unsigned()).is_some()
            }
            at => self.steps[at].1,
        });
        let expanded = match graph.as_number(x) {
            Some(number) => Some(Polynomial::constant(number)),
            None if self.ring.is_spent() => None,
            None if node.kind == Kind::Add && !has_angles && self.is_kept(graph, x) => None,
            None => self.expand(graph, x, at),
        };
        let polynomial = expanded.unwrap_or_else(|| self.ring.atom(x, 1));
        self.steps.push((polynomial, has_angles));
    }

    /// Whether a sum has a bare value for a term, as an offset or a separation has.
    fn is_kept(&self, graph: &Graph, sum: Expr) -> bool {
        let is_bare = |&x: &Expr| graph.level(x) <= Level::Held || graph.node(x).kind.arity() == 0;
        self.form != Simplification::Expanded && graph.node(sum).inputs().iter().any(is_bare)
    }

    fn expand(&mut self, graph: &mut Graph, x: Expr, at: [usize; 3]) -> Option<Polynomial> {
        let node = graph.node(x);
        let [a, b] = [0, 1].map(|i| self.operand(node.operands[i], at[i]));
        match node.kind {
            Kind::Add => self.ring.add(a, b),
            Kind::Mul => self.ring.multiply(graph, &a, &b),
            Kind::Div => {
                let b = trigonometry::contract(graph, &mut self.ring, b);
                let inverse = match self.ring.invert(&b) {
                    Some(inverse) => inverse,
                    None => self.ring.atom(node.operands[1], -1),
                };
                self.ring.multiply(graph, &a, &inverse)
            }
            _ => (0..graph.as_integer(node.operands[1])?)
                .try_fold(Polynomial::constant(Number::ONE), |power, _| {
                    self.ring.multiply(graph, &power, &a)
                }),
        }
    }
}
