//! Visiting and rewriting expressions, operands first.

use super::{Expr, Graph, Kind, Level};

/// Scratch space for a walk: which nodes it has seen, and where it put them.
#[derive(Clone, Debug, Default)]
pub(super) struct Marks {
    walk: u32,
    seen: Vec<(u32, u32)>,
}

/// The nodes under some roots, each once and after its operands.
///
/// A pass keeps one value for each step in a vector, and finds those of the operands by position.
#[derive(Clone, Debug, Default)]
pub struct Order {
    /// Each node, without sign, and the positions of its operands.
    pub steps: Vec<(Expr, [usize; 3])>,
    /// The position of each root.
    pub roots: Vec<usize>,
}

impl Order {
    /// The position given for an operand that the walk did not enter, or that does not exist.
    pub const OUTSIDE: usize = usize::MAX;

    /// How often each step is read, by another step or as a root.
    pub fn uses(&self) -> Vec<u32> {
        let mut uses = vec![0; self.steps.len()];
        for &position in self.steps.iter().flat_map(|step| &step.1).chain(&self.roots) {
            if position != Self::OUTSIDE {
                uses[position] += 1;
            }
        }
        uses
    }
}

impl Graph {
    /// Every node under `roots`.
    pub fn order(&mut self, roots: &[Expr]) -> Order {
        self.order_where(roots, |_, _| true)
    }

    /// The nodes under `roots` that are reached through nodes for which `enter` holds.
    pub fn order_where(&mut self, roots: &[Expr], enter: impl Fn(&Self, Expr) -> bool) -> Order {
        const SKIPPED: u32 = u32::MAX;
        let mut marks = std::mem::take(&mut self.marks);
        marks.walk += 1;
        marks.seen.resize(self.nodes.len(), (0, 0));
        let (walk, seen) = (marks.walk, marks.seen.as_mut_slice());
        let position = |mark: u32| if mark == SKIPPED { Order::OUTSIDE } else { mark as usize };
        let mut order = Order::default();
        let mut pending = Vec::new();
        for &root in roots {
            pending.push((root.unsigned(), false));
            while let Some((x, entered)) = pending.pop() {
                let node = &self.nodes[x.index()];
                let mut count = node.kind.arity();
                if entered {
                    let mut operands = [Order::OUTSIDE; 3];
                    while count > 0 {
                        count -= 1;
                        operands[count] = position(seen[node.operands[count].index()].1);
                    }
                    seen[x.index()].1 = order.steps.len() as u32;
                    order.steps.push((x, operands));
                } else if seen[x.index()].0 != walk {
                    seen[x.index()] = (walk, SKIPPED);
                    if enter(self, x) {
                        pending.push((x, true));
                        while count > 0 {
                            count -= 1;
                            pending.push((node.operands[count].unsigned(), false));
                        }
                    }
                }
            }
            order.roots.push(position(seen[root.index()].1));
        }
        self.marks = marks;
        self.work += order.steps.len();
        order
    }

    /// The symbols that `roots` read, in the order in which they were made.
    pub fn symbols_in(&mut self, roots: &[Expr]) -> Vec<Expr> {
        let order = self.order_where(roots, |graph, x| graph.level(x) != Level::Constant);
        let is_symbol = |x: &Expr| matches!(self.node(*x).kind, Kind::Symbol(_));
        let mut symbols: Vec<Expr> =
            order.steps.iter().map(|step| step.0).filter(is_symbol).collect();
        symbols.sort_unstable();
        symbols
    }

    /// Rebuilds `roots` from the leaves up. `rule` sees each node and its new operands, and may
    /// give a replacement.
    pub fn rewrite(
        &mut self,
        roots: &[Expr],
        mut rule: impl FnMut(&mut Self, Expr, [Expr; 3]) -> Option<Expr>,
    ) -> Vec<Expr> {
        let order = self.order(roots);
        let mut values: Vec<Expr> = Vec::with_capacity(order.steps.len());
        for &(x, positions) in &order.steps {
            let node = self.node(x);
            let (mut operands, mut changed) = (node.operands, false);
            let mut i = node.kind.arity();
            while i > 0 {
                i -= 1;
                operands[i] = values[positions[i]].negated_if(operands[i].is_negated());
                changed |= operands[i].0 != node.operands[i].0;
            }
            values.push(match rule(self, x, operands) {
                Some(replacement) => replacement,
                None if changed => self.build(node.kind, operands),
                None => x,
            });
        }
        let signed = |(root, &at): (&Expr, &usize)| values[at].negated_if(root.is_negated());
        roots.iter().zip(&order.roots).map(signed).collect()
    }

    /// Replaces, all at once, each symbol for which `value` gives an expression.
    pub fn substitute(
        &mut self,
        roots: &[Expr],
        value: impl Fn(Expr) -> Option<Expr>,
    ) -> Vec<Expr> {
        self.rewrite(roots, |graph, x, _| match graph.node(x).kind {
            Kind::Symbol(_) => value(x),
            _ => None,
        })
    }
}
