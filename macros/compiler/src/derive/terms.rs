//! Sorting the terms of a written Lagrangian by how they depend on the velocities.

use leastaction_symbolic::{Expr, Graph, Kind};
use rustc_hash::FxHashMap;

/// The most sums that are opened to find the terms of one expression.
pub(super) const OPENED: usize = 4_000;

/// The degree in the velocities of everything that is not linear in them.
const NONLINEAR: u8 = 2;

/// Terms of L, in groups.
#[derive(Clone, Debug)]
pub(super) struct Terms {
    /// The sum of those that read no velocity: minus the potential energy.
    pub potential: Expr,
    /// The sum of the others.
    pub moving: Expr,
    /// Each (c, w) for which `moving` has a term c w², with w linear in the velocities and c free
    /// of them. These add to M as bodies do, so a tree can be found among them too.
    pub squares: Vec<(Expr, Expr)>,
    /// The sum of whatever else in `moving` adds to M.
    pub rest: Expr,
}

/// The degree in the velocities of each node that reads any.
struct Degrees(FxHashMap<Expr, u8>);

impl Terms {
    pub fn sort(graph: &mut Graph, velocities: &[Expr], sums: &[Expr]) -> Self {
        let degrees = Degrees::new(graph, velocities, sums);
        let mut terms = Self {
            potential: Expr::ZERO,
            moving: Expr::ZERO,
            squares: Vec::new(),
            rest: Expr::ZERO,
        };
        for &sum in sums {
            for (number, term) in graph.terms(sum, OPENED, |x| degrees.of(x) == 0) {
                let number = graph.number(number);
                let total =
                    if degrees.of(term) == 0 { &mut terms.potential } else { &mut terms.moving };
                *total = graph.mul_add(number, term, *total);
                terms.find_squares(graph, &degrees, number, term);
            }
        }
        terms
    }

    fn find_squares(&mut self, graph: &mut Graph, degrees: &Degrees, number: Expr, term: Expr) {
        let (mut pending, mut opened) = (vec![(number, term)], 0);
        while let Some((outer, x)) = pending.pop() {
            if degrees.of(x) < NONLINEAR {
                continue;
            }
            let (factor, x) = degrees.peel(graph, outer, x);
            let node = graph.node(x);
            let [a, b, _] = node.operands;
            if node.kind == Kind::Add && opened < OPENED {
                opened += 1;
                pending.extend([(factor, b), (factor, a)]);
                continue;
            }
            if node.kind == Kind::Mul && degrees.of(a) == 1 {
                let (both, a) = degrees.peel(graph, factor, a);
                let (both, b) = degrees.peel(graph, both, b);
                if a == b {
                    self.squares.push((both, a));
                    continue;
                }
            }
            self.rest = graph.mul_add(factor, x, self.rest);
        }
    }
}

impl Degrees {
    fn new(graph: &mut Graph, velocities: &[Expr], roots: &[Expr]) -> Self {
        let mut degrees = Self(velocities.iter().map(|&velocity| (velocity, 1)).collect());
        for (x, _) in graph.order(roots).steps {
            let node = graph.node(x);
            let degree = match (node.kind, node.operands.map(|operand| degrees.of(operand))) {
                (_, [0, 0, 0]) => continue,
                (Kind::Add, [a, b, _]) => a.max(b),
                (Kind::Mul, [a, b, _]) | (Kind::Div, [a, b @ 0, _]) => NONLINEAR.min(a + b),
                _ => NONLINEAR,
            };
            degrees.0.insert(x, degree);
        }
        degrees
    }

    fn of(&self, x: Expr) -> u8 {
        self.0.get(&x.unsigned()).copied().unwrap_or(0)
    }

    /// `factor × x` as a factor that reads no velocity, times what is left of `x`.
    fn peel(&self, graph: &mut Graph, mut factor: Expr, mut x: Expr) -> (Expr, Expr) {
        loop {
            factor = factor.negated_if(x.is_negated());
            let node = graph.node(x);
            let [a, b, _] = node.operands;
            (factor, x) = match node.kind {
                Kind::Mul if self.of(a) == 0 => (graph.mul(factor, a), b),
                Kind::Mul if self.of(b) == 0 => (graph.mul(factor, b), a),
                Kind::Div if self.of(b) == 0 => (graph.div(factor, b), a),
                _ => return (factor, x.unsigned()),
            };
        }
    }
}
