//! Shortening a polynomial with 1 − sin² = cos² and the rules for sums of angles.

use super::polynomial::{Monomial, Polynomial, Ring, power_of, raise};
use crate::Function::{self, Cos, Sin};
use crate::{Expr, Graph, Kind, Number};
use std::collections::BTreeMap;

/// The function and angle of a sine or cosine.
pub(super) fn parts(graph: &Graph, x: Expr) -> Option<(Function, Expr)> {
    let node = graph.node(x);
    match node.kind {
        Kind::Call(function @ (Sin | Cos)) => Some((function, node.operands[0])),
        _ => None,
    }
}

pub(super) fn contract(
    graph: &mut Graph,
    ring: &mut Ring,
    mut polynomial: Polynomial,
) -> Polynomial {
    let factors = polynomial.0.iter().flat_map(|term| ring.monomial(term.0));
    let is_sine = |x: &Expr| matches!(parts(graph, *x), Some((Sin, _)));
    let mut sines: Vec<Expr> = factors.filter(|f| f.1 >= 2).map(|f| f.0).filter(is_sine).collect();
    sines.sort_unstable();
    sines.dedup();
    for sine in sines {
        polynomial = restore_cosines(graph, ring, &polynomial, sine);
    }
    while let Some(shorter) = join_angles(graph, ring, &polynomial) {
        polynomial = shorter;
    }
    polynomial
}

/// Takes 1 − sin² out of each group of terms that differ only by even powers of this sine.
fn restore_cosines(
    graph: &mut Graph,
    ring: &mut Ring,
    polynomial: &Polynomial,
    sine: Expr,
) -> Polynomial {
    let cosine = graph.call(Cos, graph.node(sine).operands[0]);
    // The coefficients of the powers of sin² that multiply each monomial.
    let mut groups: BTreeMap<usize, Vec<Number>> = BTreeMap::new();
    for &(monomial, coefficient) in &polynomial.0 {
        let mut rest = ring.monomial(monomial).clone();
        let squares = power_of(&rest, sine).max(0) / 2;
        raise(&mut rest, sine, -2 * squares);
        let group = groups.entry(ring.number(rest)).or_default();
        group.resize(group.len().max(squares as usize + 1), Number::ZERO);
        group[squares as usize] = coefficient;
    }
    let mut terms = Vec::new();
    for (rest, mut group) in groups {
        let mut cosines = 0;
        while group.len() > 1 && group.iter().fold(Number::ZERO, |sum, &c| sum + c) == Number::ZERO
        {
            group.pop();
            (1..group.len()).for_each(|k| group[k] = group[k] + group[k - 1]);
            cosines += 2;
        }
        let mut square = sine;
        // 3 − 2 sin² is written 1 + 2 cos², in which nothing cancels.
        if let [a, b] = group[..]
            && a.is_negative() != b.is_negative()
            && a.to_f64().abs() > b.to_f64().abs()
        {
            (group, square) = (vec![a + b, -b], cosine);
        }
        for (k, coefficient) in group.into_iter().enumerate() {
            let mut monomial = ring.monomial(rest).clone();
            raise(&mut monomial, cosine, cosines);
            raise(&mut monomial, square, 2 * k as i32);
            terms.push((ring.number(monomial), coefficient));
        }
    }
    Polynomial::gathered(terms)
}

/// Joins pairs of terms such as cos a cos b + sin a sin b, if there are any.
fn join_angles(graph: &mut Graph, ring: &mut Ring, polynomial: &Polynomial) -> Option<Polynomial> {
    let mut left: BTreeMap<usize, Number> = polynomial.0.iter().copied().collect();
    let mut terms = Vec::new();
    while let Some((monomial, coefficient)) = left.pop_first() {
        let joined = join_term(graph, ring, monomial, coefficient, &mut left);
        terms.push(joined.unwrap_or((monomial, coefficient)));
    }
    (terms.len() < polynomial.0.len()).then(|| Polynomial::gathered(terms))
}

/// The sum of a term and its partner, which is taken from `others`.
fn join_term(
    graph: &mut Graph,
    ring: &mut Ring,
    monomial: usize,
    coefficient: Number,
    others: &mut BTreeMap<usize, Number>,
) -> Option<(usize, Number)> {
    let monomial = ring.monomial(monomial).clone();
    let waves: Vec<_> = monomial
        .iter()
        .filter(|f| f.1 > 0)
        .filter_map(|f| Some((f.0, parts(graph, f.0)?)))
        .collect();
    for (i, &(x, (first, a))) in waves.iter().enumerate() {
        for &(y, (second, b)) in waves[..i].iter().filter(|wave| wave.1.1 != a) {
            let mut rest: Monomial = monomial.clone();
            raise(&mut rest, x, -1);
            raise(&mut rest, y, -1);
            let mut partner = rest.clone();
            for (function, angle) in [(first, a), (second, b)] {
                raise(&mut partner, graph.call(if function == Sin { Cos } else { Sin }, angle), 1);
            }
            let Some(partner) = ring.find(&partner) else { continue };
            let Some(&other) = others.get(&partner).filter(|c| c.abs() == coefficient.abs()) else {
                continue;
            };
            others.remove(&partner);
            // The leading term is cos a cos b, or sin a cos b.
            let leading = if second == Cos { coefficient } else { other };
            let function = if first == second { Cos } else { Sin };
            let subtract = (other == coefficient) == (function == Cos);
            let angle = sum_of_angles(graph, a, b.negated_if(subtract));
            let wave = graph.call(function, angle);
            let (factor, wave) = graph.coefficient(wave);
            raise(&mut rest, wave, i32::from(wave != Expr::ONE));
            return Some((ring.number(rest), leading * factor));
        }
    }
    None
}

/// a + b, without the terms that cancel, as in (x + y) − (x + z).
fn sum_of_angles(graph: &mut Graph, a: Expr, b: Expr) -> Expr {
    let terms = [a, b].map(|angle| graph.terms(angle, 64, |_| false)).concat();
    let mut gathered: BTreeMap<Expr, Number> = BTreeMap::new();
    for &(coefficient, x) in &terms {
        gathered.entry(x).and_modify(|sum| *sum = *sum + coefficient).or_insert(coefficient);
    }
    if gathered.len() == terms.len() {
        return graph.add(a, b);
    }
    let terms: Vec<Expr> = gathered.into_iter().map(|(x, c)| graph.scale(c, x)).collect();
    graph.sum(terms)
}
