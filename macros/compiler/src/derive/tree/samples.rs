//! Expressions as numbers at a few random points, which tell an identity from a coincidence.
//!
//! A sum of products of sines, cosines and symbols that is zero at random points is zero everywhere
//! (Schwartz, *Journal of the ACM* 27, 1980). Any other function of the parameters, which might be zero
//! over a whole range, is given random values of its own.

use crate::derive::uniform;
use crate::mechanism::Parameter;
use crate::vector::Vector;
use leastaction_symbolic::{Expr, Function, Graph, Kind, Level};
use rustc_hash::FxHashMap;

/// The first half of the points have parameters near their defaults, and the others near 1.
pub(super) const POINTS: usize = 4;

/// A value at each point.
pub(super) type Values = [f64; POINTS];

/// The relative rounding error that the turns of one link may leave.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

#[derive(Clone, Copy)]
struct Sample {
    values: Values,
    /// The largest term that went into each.
    terms: Values,
}

pub(super) struct Samples {
    defaults: FxHashMap<Expr, f64>,
    /// How far each coordinate ranges, where that is not 1.
    ranges: FxHashMap<Expr, Values>,
    /// By [`Expr::index`].
    known: Vec<Option<Sample>>,
    /// The relative difference that counts as rounding.
    tolerance: f64,
}

impl Samples {
    pub fn new(parameters: &[Parameter]) -> Self {
        let defaults = parameters.iter().map(|each| (each.symbol, each.default)).collect();
        Self { defaults, ranges: FxHashMap::default(), known: Vec::new(), tolerance: 0.0 }
    }

    /// Allows for the rounding in a chain of this many links.
    pub fn allow_for(&mut self, links: usize) {
        self.tolerance = ROUNDING * (8 + links) as f64;
    }

    /// Other points, at which the coordinates have these ranges. They judge a tree whose numbers may each
    /// have been moved by the tolerance, so they allow more.
    pub fn with_ranges(&self, ranges: FxHashMap<Expr, Values>) -> Self {
        Self {
            defaults: self.defaults.clone(),
            ranges,
            known: Vec::new(),
            tolerance: 16.0 * self.tolerance,
        }
    }

    pub fn values(&mut self, graph: &mut Graph, x: Expr) -> Values {
        self.sample(graph, x).values
    }

    /// The sum of the lengths of some vectors, each taken as that of its largest component.
    pub fn size(&mut self, graph: &mut Graph, vectors: &[Vector]) -> Values {
        let values: Vec<[Values; 3]> =
            vectors.iter().map(|vector| vector.map(|x| self.values(graph, x))).collect();
        let largest =
            |vector: &[Values; 3], k: usize| vector.iter().fold(0.0, |m, x| x[k].abs().max(m));
        std::array::from_fn(|k| values.iter().map(|vector| largest(vector, k)).sum())
    }

    /// Whether `x` is only rounding beside `size`, at every point.
    pub fn vanishes(&mut self, graph: &mut Graph, x: Expr, size: Values) -> bool {
        let values = self.values(graph, x);
        values.iter().zip(size).all(|(value, size)| value.abs() <= self.tolerance * size)
    }

    /// A component of a vector of this size, or zero if it is only rounding. One that reads a
    /// parameter is so only if its terms cancel, for the parameter may be given any value.
    pub fn length(&mut self, graph: &mut Graph, x: Expr, size: Values) -> Expr {
        let is_constant = graph.level(x) == Level::Constant;
        let Sample { values, terms } = self.sample(graph, x);
        match self.vanishes(graph, x, size) && (is_constant || self.vanishes(graph, x, terms)) {
            true => Expr::ZERO,
            false if is_constant => graph.float(values[0]),
            false => x,
        }
    }

    /// The value of a component of a direction of this size, if it is the same at every point.
    pub fn constant(&mut self, graph: &mut Graph, x: Expr, size: f64) -> Option<f64> {
        let values = self.values(graph, x);
        let is_near =
            |target: f64| values.iter().all(|x| (x - target).abs() <= self.tolerance * size);
        [0.0, 1.0, -1.0, values[0]].into_iter().find(|&target| is_near(target))
    }

    /// The cosine of an angle, as a number if it is one.
    pub fn cosine(&mut self, graph: &mut Graph, x: Expr) -> Expr {
        self.constant(graph, x, 1.0).map_or(x, |value| graph.float(value))
    }

    fn sample(&mut self, graph: &mut Graph, x: Expr) -> Sample {
        self.known.resize(graph.size(), None);
        if self.known[x.index()].is_none() {
            for (step, _) in graph.order_where(&[x], |_, x| self.known[x.index()].is_none()).steps {
                self.known[step.index()] = Some(self.evaluate(graph, step));
            }
        }
        self.signed(x)
    }

    fn signed(&self, x: Expr) -> Sample {
        let sample = self.known[x.index()].expect("operands are evaluated first");
        if x.is_negated() { Sample { values: sample.values.map(|x| -x), ..sample } } else { sample }
    }

    fn evaluate(&self, graph: &mut Graph, x: Expr) -> Sample {
        let node = graph.node(x);
        let operand = |i: usize| self.signed(node.operands[i]);
        let both = |value: fn(f64, f64) -> f64, term: fn(f64, f64) -> f64| {
            let (mut a, b) = (operand(0), operand(1));
            for k in 0..POINTS {
                (a.values[k], a.terms[k]) =
                    (value(a.values[k], b.values[k]), term(a.terms[k], b.terms[k]));
            }
            a
        };
        let values = match node.kind {
            Kind::Add => return both(|a, b| a + b, f64::max),
            Kind::Mul => return both(|a, b| a * b, |a, b| a * b),
            Kind::Div => both(|a, b| a / b, f64::max).values,
            Kind::Call(f @ (Function::Sin | Function::Cos)) => {
                operand(0).values.map(|x| f.apply(x))
            }
            Kind::Symbol(_) if graph.entry(x).is_some() => {
                std::array::from_fn(|k| graph.evaluate(&[x], |turn| 3.0 * random(turn, k))[0])
            }
            _ => {
                graph.constant_value(x).map_or_else(|| self.draw(graph, x), |value| [value; POINTS])
            }
        };
        Sample { values, terms: values.map(f64::abs) }
    }

    fn draw(&self, graph: &mut Graph, x: Expr) -> Values {
        if graph.level(x) == Level::Varying {
            let range = self.ranges.get(&x).copied().unwrap_or([1.0; POINTS]);
            return std::array::from_fn(|k| 3.0 * range[k] * random(x, k));
        }
        let default = graph.evaluate(&[x], |x| self.defaults.get(&x).copied().unwrap_or(1.0))[0];
        let centre = |k: usize| if k < POINTS / 2 && default.is_finite() { default } else { 1.0 };
        std::array::from_fn(|k| centre(k) * (1.0 + 0.5 * random(x, k)))
    }
}

/// A number in (−1, 1) for a node, at one of the points.
fn random(x: Expr, point: usize) -> f64 {
    uniform((point as u64) << 32 | x.index() as u64)
}
