//! Expressions as numbers, at the start of a model and at points around it.

use leastaction_symbolic::{Expr, Graph, SparseRow};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::derive::uniform;
use crate::mechanism::Mechanism;

/// How far each point is from the start. The variables that turn a body are angles or cosines.
const REACHES: [f64; 8] = [1.0, 3.0, 2.0, 1.0, 3.0, 0.3, 0.1, 0.01];

/// The most passes over the constraints that are made to meet them.
const PASSES: usize = 100;

/// The fraction of the first correction below which a further one shows that they are met.
const MET: f64 = 1e-9;

pub(super) struct Probe {
    /// The default of each parameter, and the start of each variable.
    start: FxHashMap<Expr, f64>,
    parameters: FxHashSet<Expr>,
    /// The constraints that read only parameters, coordinates and the time.
    constraints: Vec<Expr>,
    /// The coordinates that those read.
    placed: Vec<Expr>,
    /// The coordinates that any other constraint reads, or whose velocity it reads.
    guided: FxHashSet<Expr>,
}

impl Probe {
    pub fn new(mechanism: &mut Mechanism) -> Self {
        let Mechanism { graph, parameters, coordinates, states, discretes, .. } = mechanism;
        let mut start: FxHashMap<Expr, f64> =
            parameters.iter().map(|parameter| (parameter.symbol, parameter.default)).collect();
        let parameters: FxHashSet<Expr> = start.keys().copied().collect();
        let (variables, starts): (Vec<Expr>, Vec<Expr>) = (coordinates.iter())
            .map(|q| (q.position, q.start))
            .chain(states.iter().map(|x| (x.symbol, x.start)))
            .chain(discretes.iter().map(|x| (x.symbol, x.start)))
            .unzip();
        // A start may read other starts.
        for _ in 0..3 {
            let values = graph.evaluate(&starts, |x| start.get(&x).copied().unwrap_or(0.0));
            start.extend(variables.iter().copied().zip(values));
        }
        let positions: FxHashSet<Expr> = coordinates.iter().map(|q| q.position).collect();
        let (mut constraints, mut guided) = (Vec::new(), FxHashSet::default());
        for constraint in &mechanism.constraints {
            let symbols = graph.variables_in(&[constraint.residual]);
            let is_known =
                |x: &Expr| positions.contains(x) || parameters.contains(x) || *x == mechanism.time;
            if symbols.iter().all(is_known) {
                constraints.push(constraint.residual);
            } else {
                let moved =
                    |x: Expr| coordinates.iter().find(|q| q.velocity == x).map(|q| q.position);
                guided.extend(
                    symbols.into_iter().map(|x| moved(x).or(graph.rate_of(x)).unwrap_or(x)),
                );
            }
        }
        let mut placed = graph.variables_in(&constraints);
        placed.retain(|x| positions.contains(x));
        Self { start, parameters, constraints, placed, guided }
    }

    /// Whether any constraint reads this variable.
    pub fn is_tied(&self, x: Expr) -> bool {
        self.placed.binary_search(&x).is_ok() || self.guided.contains(&x)
    }

    /// Whether constraints on positions read it, and no others do.
    pub fn is_placed(&self, x: Expr) -> bool {
        self.is_tied(x) && !self.guided.contains(&x)
    }

    /// A value of a variable that is near its start, and in no way special.
    pub fn general(&self, x: Expr) -> f64 {
        self.value(x, 0, false)
    }

    pub fn at_start(&self, graph: &mut Graph, roots: &[Expr]) -> Vec<f64> {
        graph.evaluate(roots, |x| self.start.get(&x).copied().unwrap_or(0.0))
    }

    /// The roots at each point at which they are finite. The parameters too may be `varied`.
    pub fn samples(&self, graph: &mut Graph, roots: &[Expr], varied: bool) -> Vec<Vec<f64>> {
        let sample = |point| graph.evaluate(roots, |x| self.value(x, point, varied));
        (0..REACHES.len()).map(sample).filter(|values| is_finite(values)).collect()
    }

    /// The roots at those of the nearer points that can be moved onto the constraints.
    pub fn constrained_samples(&self, graph: &Graph, roots: &[Expr]) -> Vec<Vec<f64>> {
        // The order of a graph's nodes is that of the terms in a listing, so none is added to it.
        let graph = &mut graph.clone();
        let rows = graph.jacobian(&self.constraints, &self.placed);
        let nearer = (0..REACHES.len()).filter(|&point| REACHES[point] < 1.0);
        let sample = |point| {
            let positions = self.project(graph, &rows, point)?;
            Some(graph.evaluate(roots, |x| self.moved(x, point, &positions)))
        };
        nearer.filter_map(sample).filter(|values| is_finite(values)).collect()
    }

    /// Kaczmarz's method: q becomes q − g ∇g/|∇g|², for each constraint g in turn.
    fn project(&self, graph: &mut Graph, rows: &[SparseRow], point: usize) -> Option<Vec<f64>> {
        let mut positions: Vec<f64> =
            self.placed.iter().map(|&x| self.value(x, point, false)).collect();
        let mut first = None;
        for _ in 0..PASSES {
            let mut longest: f64 = 0.0;
            for (&residual, row) in self.constraints.iter().zip(rows) {
                let roots: Vec<Expr> = row.iter().map(|entry| entry.1).chain([residual]).collect();
                let mut slopes = graph.evaluate(&roots, |x| self.moved(x, point, &positions));
                let residual = slopes.pop()?;
                let square: f64 = slopes.iter().map(|slope| slope * slope).sum();
                for (&(j, _), slope) in row.iter().zip(slopes) {
                    positions[j] -= residual * slope / square;
                }
                longest = longest.max(residual.abs() / square.sqrt());
            }
            if longest <= MET * *first.get_or_insert(longest) {
                return Some(positions);
            }
        }
        None
    }

    fn moved(&self, x: Expr, point: usize, positions: &[f64]) -> f64 {
        self.placed.binary_search(&x).map_or_else(|_| self.value(x, point, false), |j| positions[j])
    }

    fn value(&self, x: Expr, point: usize, varied: bool) -> f64 {
        let start = self.start.get(&x).copied().unwrap_or(0.0);
        let draw = uniform((point as u64) << 32 | x.index() as u64);
        match self.parameters.contains(&x) {
            true if !varied => start,
            true if start != 0.0 => start * (1.0 + draw),
            _ => start + REACHES[point] * draw,
        }
    }
}

fn is_finite(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_finite())
}
