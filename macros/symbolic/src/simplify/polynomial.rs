//! Polynomials in opaque factors, in which cos² is always written 1 − sin².

use super::orthogonality::reducible;
use super::trigonometry::parts;
use crate::{Expr, Function, Graph, Number};
use rustc_hash::FxHashMap;

/// The most terms in a polynomial.
const TERMS: usize = 400;

/// The most factors in a term, counted with their powers.
const FACTORS: u32 = 32;

/// Factors in increasing order, each with a power that is not zero.
pub(super) type Monomial = Vec<(Expr, i32)>;

/// Terms in the increasing order of their monomials' numbers in a [`Ring`].
#[derive(Clone, Debug)]
pub(super) struct Polynomial(pub Vec<(usize, Number)>);

impl Polynomial {
    pub fn constant(value: Number) -> Self {
        Self::gathered(vec![(0, value)])
    }

    /// The sum of terms in any order.
    pub fn gathered(mut terms: Vec<(usize, Number)>) -> Self {
        terms.sort_by_key(|term| term.0);
        terms.dedup_by(|later, earlier| {
            let alike = later.0 == earlier.0;
            if alike {
                earlier.1 = earlier.1 + later.1;
            }
            alike
        });
        terms.retain(|term| !matches!(term.1, Number::Exact(0, _)));
        Self(terms)
    }

    pub fn negated(mut self) -> Self {
        self.0.iter_mut().for_each(|term| term.1 = -term.1);
        self
    }
}

/// Numbers the monomials, and keeps count of the effort.
pub(super) struct Ring {
    monomials: Vec<Monomial>,
    numbers: FxHashMap<Monomial, usize>,
    effort_left: usize,
}

impl Ring {
    pub fn new(effort: usize) -> Self {
        let mut ring =
            Self { monomials: Vec::new(), numbers: FxHashMap::default(), effort_left: effort };
        ring.number(Vec::new());
        ring
    }

    pub fn is_spent(&self) -> bool {
        self.effort_left == 0
    }

    pub fn monomial(&self, number: usize) -> &Monomial {
        &self.monomials[number]
    }

    pub fn find(&self, monomial: &Monomial) -> Option<usize> {
        self.numbers.get(monomial).copied()
    }

    pub fn number(&mut self, monomial: Monomial) -> usize {
        *self.numbers.entry(monomial).or_insert_with_key(|monomial| {
            self.monomials.push(monomial.clone());
            self.monomials.len() - 1
        })
    }

    pub fn atom(&mut self, x: Expr, power: i32) -> Polynomial {
        let sign = if x.is_negated() { -Number::ONE } else { Number::ONE };
        Polynomial(vec![(self.number(vec![(x.unsigned(), power)]), sign)])
    }

    pub fn add(&mut self, mut a: Polynomial, mut b: Polynomial) -> Option<Polynomial> {
        a.0.append(&mut b.0);
        self.effort_left = self.effort_left.saturating_sub(1 + a.0.len() / 8);
        Some(Polynomial::gathered(a.0)).filter(|sum| sum.0.len() <= TERMS)
    }

    /// The reciprocal of a polynomial of one term.
    pub fn invert(&mut self, polynomial: &Polynomial) -> Option<Polynomial> {
        let &[(monomial, coefficient)] = polynomial.0.as_slice() else { return None };
        let inverse = self.monomials[monomial].iter().map(|&(x, power)| (x, -power)).collect();
        Some(Polynomial(vec![(self.number(inverse), coefficient.reciprocal())]))
    }

    pub fn multiply(
        &mut self,
        graph: &mut Graph,
        a: &Polynomial,
        b: &Polynomial,
    ) -> Option<Polynomial> {
        if a.0.len() * b.0.len() > 4 * TERMS {
            return None;
        }
        let (mut terms, mut pending) = (Vec::new(), Vec::new());
        for &(first, left) in &a.0 {
            for &(second, right) in &b.0 {
                let mut monomial = self.monomials[first].clone();
                self.monomials[second]
                    .iter()
                    .for_each(|&(x, power)| raise(&mut monomial, x, power));
                if monomial.iter().map(|factor| factor.1.unsigned_abs()).sum::<u32>() > FACTORS {
                    return None;
                }
                pending.push((monomial, left * right));
                while let Some((mut monomial, coefficient)) = pending.pop() {
                    self.effort_left = self.effort_left.checked_sub(1)?;
                    if let Some((pair, products)) = reducible(graph, &monomial) {
                        pair.into_iter().for_each(|entry| raise(&mut monomial, entry, -1));
                        for product in products {
                            let mut term = monomial.clone();
                            let entries = product.map(Expr::unsigned).into_iter();
                            entries
                                .filter(|&x| x != Expr::ONE)
                                .for_each(|x| raise(&mut term, x, 1));
                            let is_negative = product[0].is_negated();
                            pending
                                .push((term, if is_negative { -coefficient } else { coefficient }));
                        }
                        continue;
                    }
                    let Some((cosine, angle)) = squared_cosine(graph, &monomial) else {
                        terms.push((self.number(monomial), coefficient));
                        continue;
                    };
                    raise(&mut monomial, cosine, -2);
                    pending.push((monomial.clone(), coefficient));
                    raise(&mut monomial, graph.call(Function::Sin, angle), 2);
                    pending.push((monomial, -coefficient));
                }
            }
        }
        Some(Polynomial::gathered(terms)).filter(|product| product.0.len() <= TERMS)
    }
}

fn squared_cosine(graph: &Graph, monomial: &Monomial) -> Option<(Expr, Expr)> {
    monomial.iter().filter(|factor| factor.1 >= 2).find_map(|&(x, _)| match parts(graph, x) {
        Some((Function::Cos, angle)) => Some((x, angle)),
        _ => None,
    })
}

/// Multiplies a monomial by a power of `x`.
pub(super) fn raise(monomial: &mut Monomial, x: Expr, power: i32) {
    let mut at = 0;
    while at < monomial.len() && monomial[at].0.0 < x.0 {
        at += 1;
    }
    match monomial.get_mut(at) {
        _ if power == 0 => {}
        Some(factor) if factor.0 == x && factor.1 == -power => drop(monomial.remove(at)),
        Some(factor) if factor.0 == x => factor.1 += power,
        _ => monomial.insert(at, (x, power)),
    }
}

/// The power of `x` in a monomial.
pub(super) fn power_of(monomial: &Monomial, x: Expr) -> i32 {
    monomial.iter().find(|factor| factor.0 == x).map_or(0, |factor| factor.1)
}
