//! Regrouping products and quotients.
//!
//! Each is flattened to a list of factors. Those that are fixed for a run are gathered, to be
//! hoisted; a divisor that several share is inverted once; and pairs that several share are
//! multiplied once.

use super::Goal;
use crate::{Expr, Function, Graph, Kind, Level, Order};
use rustc_hash::FxHashMap;

/// The most factors that are flattened into one list.
const FACTORS: usize = 10;

/// A product of the values at some positions of the order, over a product of others.
#[derive(Clone, Default)]
struct Product {
    negated: bool,
    above: Vec<usize>,
    below: Vec<usize>,
}

/// A value that products are built from. Its number follows those of the order's steps.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Part {
    /// A product of values that are fixed for the run, over another.
    Fixed(Vec<usize>, Vec<usize>),
    Reciprocal(usize),
    Pair(usize, usize),
}

struct Plan {
    order: Order,
    /// For each step that is a product, and not part of a longer one.
    products: Vec<Option<Product>>,
    parts: Vec<Part>,
    numbers: FxHashMap<Part, usize>,
}

pub(super) fn regroup(graph: &mut Graph, roots: &[Expr], goal: Goal) -> Vec<Expr> {
    let order = graph.order(roots);
    let products = flatten(graph, &order, goal);
    let mut plan = Plan { order, products, parts: Vec::new(), numbers: FxHashMap::default() };
    plan.drop_needless_guards(graph);
    plan.gather_fixed(graph);
    if goal == Goal::Values {
        plan.share_divisors();
    }
    while plan.share_pairs(goal) {}
    plan.build(graph, roots)
}

fn is_fixed(graph: &Graph, x: Expr) -> bool {
    matches!(graph.level(x), Level::Constant | Level::Parameter)
}

fn flatten(graph: &Graph, order: &Order, goal: Goal) -> Vec<Option<Product>> {
    let uses = order.uses();
    let mut products: Vec<Option<Product>> = Vec::with_capacity(order.steps.len());
    for &(x, at) in &order.steps {
        let node = graph.node(x);
        if !matches!(node.kind, Kind::Mul | Kind::Div) || is_fixed(graph, x) {
            products.push(None);
            continue;
        }
        let mut product = Product::default();
        for i in 0..2 {
            let divides = i == 1 && matches!(node.kind, Kind::Div);
            // 1/(1/x) is left alone, since it is 0 and not NaN where x is.
            let fits = |inner: &Product| {
                inner.above.len() + inner.below.len() <= FACTORS / 2
                    && (!divides || inner.below.is_empty())
            };
            // In a series, a shared value that is merely scaled is seen through: k x · x is a square.
            let is_scaling = |inner: &Product| {
                let varies = |at: &&usize| !is_fixed(graph, order.steps[**at].0);
                goal == Goal::Series
                    && inner.above.iter().filter(varies).count() == 1
                    && inner.below.iter().filter(varies).count() == 0
            };
            let inner = match &products[at[i]] {
                Some(inner) if fits(inner) && uses[at[i]] == 1 => products[at[i]].take(),
                Some(inner) if fits(inner) && is_scaling(inner) => Some(inner.clone()),
                _ => None,
            };
            let mut inner =
                inner.unwrap_or_else(|| Product { above: vec![at[i]], ..Product::default() });
            product.negated ^= inner.negated ^ node.operands[i].is_negated();
            if divides { &mut product.below } else { &mut product.above }.append(&mut inner.above);
            product.below.append(&mut inner.below);
        }
        products.push(Some(product));
    }
    products
}

impl Plan {
    fn part(&mut self, part: Part) -> usize {
        let next = self.order.steps.len() + self.parts.len();
        *self.numbers.entry(part).or_insert_with_key(|part| {
            self.parts.push(part.clone());
            next
        })
    }

    /// Applies `change` to each product, which is out of the plan meanwhile.
    fn each(&mut self, mut change: impl FnMut(&mut Self, &mut Product)) {
        for position in 0..self.products.len() {
            if let Some(mut product) = self.products[position].take() {
                change(self, &mut product);
                self.products[position] = Some(product);
            }
        }
    }

    /// A divisor kept from zero is no use beside the same divisor that is not.
    fn drop_needless_guards(&mut self, graph: &Graph) {
        for product in self.products.iter_mut().flatten() {
            for i in 0..product.below.len() {
                let (x, [root, ..]) = self.order.steps[product.below[i]];
                if graph.node(x).kind == Kind::Call(Function::Nonzero)
                    && product.below.contains(&root)
                {
                    product.below[i] = root;
                }
            }
        }
    }

    fn gather_fixed(&mut self, graph: &Graph) {
        self.each(|plan, product| {
            let steps = &plan.order.steps;
            product.above.retain(|&at| steps[at].0.0 != Expr::ONE.0);
            let is_fixed = |at: &mut usize| is_fixed(graph, steps[*at].0);
            let mut above: Vec<usize> = product.above.extract_if(.., is_fixed).collect();
            // A division by a number was put there on purpose.
            let is_parameter = |at: &mut usize| graph.level(steps[*at].0) == Level::Parameter;
            let mut below: Vec<usize> = product.below.extract_if(.., is_parameter).collect();
            if above.is_empty() && below.is_empty() {
                return;
            }
            above.sort_unstable();
            below.sort_unstable();
            let fixed = plan.part(Part::Fixed(above, below));
            product.above.push(fixed);
        });
    }

    fn share_divisors(&mut self) {
        let mut dividing = vec![0_u32; self.order.steps.len()];
        for product in self.products.iter_mut().flatten() {
            product.below.sort_unstable();
            product.below.chunk_by(|a, b| a == b).for_each(|equal| dividing[equal[0]] += 1);
        }
        self.each(|plan, product| {
            for divisor in product.below.extract_if(.., |at| dividing[*at] > 1) {
                product.above.push(plan.part(Part::Reciprocal(divisor)));
            }
        });
    }

    /// In each long product, multiplies the pair that most others have too. Tells if any had one.
    fn share_pairs(&mut self, goal: Goal) -> bool {
        let mut votes: FxHashMap<(usize, usize), u32> = FxHashMap::default();
        let long = self.products.iter().flatten().filter(|product| product.above.len() > 2);
        for pair in long.flat_map(|product| pairs(&product.above)) {
            *votes.entry(pair).or_default() += 2;
        }
        if goal == Goal::Series {
            // Scaling a series costs next to nothing, and must not hide a product that is shared.
            let is_fixed = |at: usize| {
                let part = at.checked_sub(self.order.steps.len()).map(|at| &self.parts[at]);
                matches!(part, Some(Part::Fixed(..)))
            };
            votes.retain(|&(a, b), _| !is_fixed(a) && !is_fixed(b));
        }
        if votes.is_empty() {
            return false;
        }
        // A pair that is computed in any case is free.
        for product in self.products.iter().flatten() {
            if let [a, b] = product.above[..] {
                votes.entry((a.min(b), a.max(b))).and_modify(|count| *count += 5);
            }
        }
        let mut changed = false;
        self.each(|plan, product| {
            if product.above.len() <= 2 {
                return;
            }
            let score = |&(a, b): &(usize, usize)| {
                let made = plan.numbers.contains_key(&Part::Pair(a, b));
                (votes.get(&(a, b)).map_or(0, |count| count + 3 * u32::from(made)), a == b)
            };
            let best = pairs(&product.above).into_iter().rev().max_by_key(score);
            let Some((a, b)) = best.filter(|pair| score(pair).0 > 2) else { return };
            for factor in [a, b] {
                let at = product.above.iter().position(|&other| other == factor);
                product.above.remove(at.expect("a pair is made of the factors"));
            }
            product.above.push(plan.part(Part::Pair(a, b)));
            changed = true;
        });
        changed
    }

    fn build(&self, graph: &mut Graph, roots: &[Expr]) -> Vec<Expr> {
        let mut values =
            Values { plan: self, known: vec![None; self.order.steps.len() + self.parts.len()] };
        for (position, &(x, at)) in self.order.steps.iter().enumerate() {
            let node = graph.node(x);
            values.known[position] = match &self.products[position] {
                Some(product) => {
                    let value = values.quotient(graph, &product.above, &product.below);
                    Some(value.negated_if(product.negated))
                }
                None if is_fixed(graph, x) || node.kind.arity() == 0 => Some(x),
                None if matches!(node.kind, Kind::Mul | Kind::Div) => None,
                None => {
                    let mut operands = node.operands;
                    for i in 0..node.kind.arity() {
                        operands[i] = values.get(graph, at[i]).negated_if(operands[i].is_negated());
                    }
                    Some(graph.intern(node.kind, operands))
                }
            };
        }
        let signed =
            |(root, &at): (&Expr, &usize)| values.get(graph, at).negated_if(root.is_negated());
        roots.iter().zip(&self.order.roots).map(signed).collect()
    }
}

fn pairs(factors: &[usize]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for (i, &a) in factors.iter().enumerate() {
        pairs.extend(factors[..i].iter().map(|&b| (a.min(b), a.max(b))));
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// The new expression for each step and part.
struct Values<'a> {
    plan: &'a Plan,
    known: Vec<Option<Expr>>,
}

impl Values<'_> {
    /// Recurses no deeper than a product has factors.
    fn get(&mut self, graph: &mut Graph, at: usize) -> Expr {
        if let Some(value) = self.known[at] {
            return value;
        }
        let value = match &self.plan.parts[at - self.plan.order.steps.len()] {
            Part::Fixed(above, below) => self.quotient(graph, above, below),
            Part::Reciprocal(divisor) => self.quotient(graph, &[], &[*divisor]),
            Part::Pair(a, b) => self.product(graph, &[*a, *b]),
        };
        self.known[at] = Some(value);
        value
    }

    /// Multiplies what is ready soonest first, which shortens the chain of dependence.
    fn product(&mut self, graph: &mut Graph, factors: &[usize]) -> Expr {
        let mut factors: Vec<Expr> = factors.iter().map(|&at| self.get(graph, at)).collect();
        if factors.len() > 2 {
            factors.sort_unstable_by_key(|&x| (graph.level(x), x.unsigned()));
            if let Some(at) = factors.windows(2).position(|pair| pair[0] == pair[1]) {
                let root = factors.remove(at);
                factors[at] = square(graph, root);
            }
        }
        factors.into_iter().fold(Expr::ONE, |total, factor| join(graph, Kind::Mul, total, factor))
    }

    fn quotient(&mut self, graph: &mut Graph, above: &[usize], below: &[usize]) -> Expr {
        let mut value = self.product(graph, above);
        // Three divisors that are merely kept from zero could have a product that is zero.
        let is_guarded = |at: &&usize| {
            graph.node(self.plan.order.steps[**at].0).kind == Kind::Call(Function::Nonzero)
        };
        let together = if below.iter().filter(is_guarded).count() > 2 { 1 } else { 3 };
        for divisors in below.chunks(together) {
            let divisor = self.product(graph, divisors);
            value = join(graph, Kind::Div, value, divisor);
        }
        value
    }
}

fn square(graph: &mut Graph, x: Expr) -> Expr {
    let node = graph.node(x);
    match node.kind {
        Kind::Call(Function::Sqrt) if graph.is_non_negative(node.operands[0]) => node.operands[0],
        _ => join(graph, Kind::Mul, x, x),
    }
}

/// A product or quotient grouped exactly so, where the graph's own rules would move numbers out.
fn join(graph: &mut Graph, kind: Kind, a: Expr, b: Expr) -> Expr {
    let negate = a.is_negated() != b.is_negated();
    let (a, b) = (a.unsigned(), b.unsigned());
    let (a, b) = if matches!(kind, Kind::Mul) && a.0 < b.0 { (b, a) } else { (a, b) };
    if b.0 == Expr::ONE.0 { a } else { graph.intern(kind, [a, b, Expr::ZERO]) }.negated_if(negate)
}
