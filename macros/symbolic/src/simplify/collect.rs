//! From a polynomial back to an expression, with its common factors taken out.

use super::Simplification;
use super::polynomial::{Monomial, Polynomial, Ring, power_of, raise};
use crate::{Expr, Graph, Level};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A monomial and what multiplies it.
pub(super) type Term = (Monomial, Expr);

pub(super) fn expression(
    graph: &mut Graph,
    ring: &Ring,
    polynomial: &Polynomial,
    form: Simplification,
) -> Expr {
    // Terms that differ only in their parameters become one, whose coefficient can be hoisted.
    let mut groups: BTreeMap<Monomial, Vec<Term>> = BTreeMap::new();
    for &(monomial, coefficient) in &polynomial.0 {
        let factors = ring.monomial(monomial).iter();
        let (fixed, varying) =
            factors.partition(|factor| graph.level(factor.0) <= Level::Parameter);
        groups.entry(varying).or_default().push((fixed, graph.number(coefficient)));
    }
    let terms = groups.into_iter().map(|(varying, fixed)| (varying, nest(graph, fixed))).collect();
    if form == Simplification::Nested { nest(graph, terms) } else { add_up(graph, terms) }
}

fn add_up(graph: &mut Graph, terms: Vec<Term>) -> Expr {
    terms.into_iter().fold(Expr::ZERO, |total, (monomial, coefficient)| {
        let term = times(graph, &monomial, coefficient);
        graph.add(total, term)
    })
}

fn times(graph: &mut Graph, monomial: &Monomial, coefficient: Expr) -> Expr {
    let power = |graph: &mut Graph, &(x, n): &(Expr, i32)| graph.powi(x, n.abs().into());
    let mut product = Expr::ONE;
    for factor in monomial.iter().filter(|factor| factor.1 > 0) {
        let factor = power(graph, factor);
        product = graph.mul(product, factor);
    }
    product = graph.mul(coefficient, product);
    // One at a time, since divisors that are merely kept from zero could have a product of zero.
    for divisor in monomial.iter().filter(|factor| factor.1 < 0) {
        let divisor = power(graph, divisor);
        product = graph.div(product, divisor);
    }
    product
}

/// Horner's rule, taking first the factor that most terms have. It recurses once for each factor.
pub(super) fn nest(graph: &mut Graph, mut terms: Vec<Term>) -> Expr {
    let mut total = Expr::ZERO;
    while let Some((x, side)) = commonest_factor(&terms) {
        let mut sharing: Vec<Term> =
            terms.extract_if(.., |term| power_of(&term.0, x).signum() == side).collect();
        let power = side * sharing.iter().map(|term| power_of(&term.0, x).abs()).min().unwrap_or(0);
        sharing.iter_mut().for_each(|term| raise(&mut term.0, x, -power));
        let inner = nest(graph, sharing);
        let term = times(graph, &vec![(x, power)], inner);
        total = graph.add(total, term);
    }
    let (number, _) = terms.first().map_or((Expr::ONE, Expr::ONE), |term| graph.split(term.1));
    let shares_number = |term: &Term| graph.split(term.1).0.unsigned() == number.unsigned();
    let common = if terms.iter().all(shares_number) { number } else { Expr::ONE };
    terms.iter_mut().for_each(|term| term.1 = graph.div(term.1, common));
    let rest = add_up(graph, terms);
    graph.mul_add(common, rest, total)
}

/// A factor of two or more terms, and the sign of its power in them.
pub(super) fn commonest_factor(terms: &[Term]) -> Option<(Expr, i32)> {
    if terms.len() < 2 {
        return None;
    }
    let mut counts: BTreeMap<(Expr, i32), usize> = BTreeMap::new();
    for &(x, power) in terms.iter().flat_map(|term| &term.0) {
        *counts.entry((x, power.signum())).or_default() += 1;
    }
    let (factor, count) = counts.into_iter().min_by_key(|entry| Reverse(entry.1))?;
    (count > 1).then_some(factor)
}
