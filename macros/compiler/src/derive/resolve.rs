//! Replacing the symbols that stand for results: rates of first-order variables, the energy,
//! accelerations and reactions, and the time derivatives of all those.

use super::DeriveError;
use leastaction_symbolic::{Expr, Graph};
use rustc_hash::{FxHashMap, FxHashSet};

/// Time derivatives of one symbol beyond this order mean that its rate is defined by its own rate.
const ORDER: usize = 12;

/// The definitions of symbols, each of which may use the others.
#[derive(Clone, Debug, Default)]
pub(crate) struct Resolver {
    definitions: FxHashMap<Expr, Expr>,
    /// Definitions that use no defined symbol.
    resolved: FxHashMap<Expr, Expr>,
}

impl Resolver {
    pub fn define(&mut self, symbol: Expr, value: Expr) {
        self.definitions.insert(symbol, value);
        self.resolved.clear();
    }

    /// `roots` with every defined symbol replaced.
    pub fn resolve(&mut self, graph: &mut Graph, roots: &[Expr]) -> Result<Vec<Expr>, DeriveError> {
        let mut pending: Vec<(Expr, Option<Expr>)> =
            graph.symbols_in(roots).into_iter().rev().map(|symbol| (symbol, None)).collect();
        let mut open = FxHashSet::default();
        let mut changes = false;
        while let Some((symbol, definition)) = pending.pop() {
            if graph.is_exhausted() {
                return Err(DeriveError::TooLarge);
            }
            if let Some(definition) = definition {
                let value = self.substitute(graph, &[definition])[0];
                self.resolved.insert(symbol, value);
                open.remove(&symbol);
            } else if self.resolved.contains_key(&symbol) {
                changes = true;
            } else if let Some(definition) = self.definition(graph, symbol)? {
                if !open.insert(symbol) {
                    return Err(DeriveError::Circular(self.defined_origin(graph, symbol)));
                }
                changes = true;
                pending.push((symbol, Some(definition)));
                pending
                    .extend(graph.symbols_in(&[definition]).into_iter().map(|inner| (inner, None)));
            }
        }
        Ok(if changes { self.substitute(graph, roots) } else { roots.to_vec() })
    }

    fn substitute(&self, graph: &mut Graph, roots: &[Expr]) -> Vec<Expr> {
        graph.substitute(roots, |symbol| self.resolved.get(&symbol).copied())
    }

    /// The defined symbol of which this is a time derivative of some order, or else itself.
    fn defined_origin(&self, graph: &Graph, symbol: Expr) -> Expr {
        lineage(graph, symbol).find(|x| self.definitions.contains_key(x)).unwrap_or(symbol)
    }

    fn definition(&self, graph: &mut Graph, symbol: Expr) -> Result<Option<Expr>, DeriveError> {
        let mut origins = lineage(graph, symbol).enumerate();
        let Some((order, &value)) = origins.find_map(|(i, x)| Some((i, self.definitions.get(&x)?)))
        else {
            return Ok(None);
        };
        drop(origins);
        if order > ORDER {
            return Err(DeriveError::Circular(self.defined_origin(graph, symbol)));
        }
        Ok(Some((0..order).fold(value, |value, _| graph.time_derivative(value))))
    }
}

/// A symbol, the symbol of which it is the rate, and so on.
pub(super) fn lineage(graph: &Graph, symbol: Expr) -> impl Iterator<Item = Expr> {
    std::iter::successors(Some(symbol), |&x| graph.rate_of(x))
}
