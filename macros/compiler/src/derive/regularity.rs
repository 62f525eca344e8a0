//! What M is like at random points: singular everywhere, or always positive.

use super::DeriveError;
use super::constraints::Constraint;
use super::solve::Symmetric;
use crate::mechanism::Parameter;
use leastaction_symbolic::{Expr, Function, Graph, Level};
use rustc_hash::FxHashMap;

/// The size, in a matrix scaled to 1, below which a pivot is rounding error.
const NOISE: f64 = 1e-10;

/// M and A as numbers at one point after another.
pub(super) struct Sampler<'a> {
    size: usize,
    rows: usize,
    places: Vec<(usize, usize)>,
    entries: Vec<Expr>,
    defaults: FxHashMap<Expr, f64>,
    /// The flags of the switches, which are left at 0.
    flags: &'a [Expr],
}

impl<'a> Sampler<'a> {
    pub fn new(
        mass: &Symmetric,
        constraints: &[Constraint],
        parameters: &[Parameter],
        flags: &'a [Expr],
    ) -> Self {
        let (mut places, mut entries) = mass.upper();
        for (i, constraint) in (mass.size()..).zip(constraints) {
            places.extend(constraint.gradient.iter().map(|entry| (i, entry.0)));
            entries.extend(constraint.gradient.iter().map(|entry| entry.1));
        }
        let defaults =
            parameters.iter().map(|parameter| (parameter.symbol, parameter.default)).collect();
        Self {
            size: mass.size(),
            rows: mass.size() + constraints.len(),
            places,
            entries,
            defaults,
            flags,
        }
    }

    /// Fewer for a large matrix, for which each takes long.
    fn samples(&self) -> u64 {
        (40_000_000 / (self.rows * self.size * self.size + 1)).clamp(2, 48) as u64
    }

    /// M above A, unless the point is outside the domain of a function.
    ///
    /// Half of the points are near the default parameters. The others have parameters far apart,
    /// and the variables of either half range from small to large.
    fn sample(&self, graph: &mut Graph, seed: u64) -> Option<Vec<Vec<f64>>> {
        let reach = [1.0, 0.1, 3.0, 30.0, 1e-3, 1e4][(seed / 2 % 6) as usize];
        let levels: FxHashMap<Expr, Level> =
            graph.variables_in(&self.entries).into_iter().map(|x| (x, graph.level(x))).collect();
        let values = graph.evaluate(&self.entries, |symbol| {
            let draw = uniform(seed << 32 | symbol.index() as u64);
            match (self.defaults.get(&symbol), levels[&symbol]) {
                _ if self.flags.contains(&symbol) => 0.0,
                (Some(&default), _) if seed.is_multiple_of(2) && default != 0.0 => {
                    default * (1.0 + 0.05 * draw)
                }
                (Some(&default), _) => Function::Exp.apply(3.0 * draw).copysign(default),
                (None, Level::Varying) => reach * draw,
                (None, _) => (draw * 2.0).ceil().max(0.0),
            }
        });
        let mut matrix = vec![vec![0.0; self.size]; self.rows];
        for (&(i, j), &value) in self.places.iter().zip(&values) {
            matrix[i][j] = value;
            if i < self.size {
                matrix[j][i] = value;
            }
        }
        values.iter().all(|value| value.is_finite()).then_some(matrix)
    }

    /// Refuses a model in which, at every point, some allowed motion has no inertia.
    pub fn check_rank(&self, graph: &mut Graph) -> Result<(), Vec<DeriveError>> {
        let mut errors = Vec::new();
        for seed in 0..self.samples() {
            let Some(matrix) = self.sample(graph, seed) else { continue };
            let motions = null_space(matrix, self.size);
            if motions.is_empty() {
                return Ok(());
            }
            if errors.is_empty() || motions.len() < errors.len() {
                let error = |motion: Vec<usize>| match motion[..] {
                    [alone] => DeriveError::NoInertia(alone),
                    _ => DeriveError::Singular(motion),
                };
                errors = motions.into_iter().map(error).collect();
            }
        }
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    /// Whether M has no negative eigenvalue at any of the points.
    pub fn is_semidefinite(&self, graph: &mut Graph) -> bool {
        let mut samples =
            (0..self.samples()).filter_map(|seed| self.sample(graph, seed)).peekable();
        samples.peek().is_some() && samples.all(|matrix| has_cholesky(matrix, self.size))
    }
}

/// A number in (−1, 1) from a seed, by the SplitMix64 hash.
pub(crate) fn uniform(seed: u64) -> f64 {
    let mut bits = seed.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    (bits ^ bits >> 31) as i64 as f64 / i64::MAX as f64
}

/// Subtracts from `row` the multiple of `pivot_row` that clears their first entry.
fn clear(row: &mut [f64], pivot_row: &[f64]) {
    if row[0] != 0.0 {
        let ratio = row[0] / pivot_row[0];
        let mut j = 0;
        while j < row.len() {
            row[j] -= ratio * pivot_row[j];
            j += 1;
        }
    }
}

fn has_cholesky(mut matrix: Vec<Vec<f64>>, size: usize) -> bool {
    (0..size).for_each(|k| matrix[k][k] = matrix[k][k] * (1.0 + NOISE) + 1e-300);
    (0..size).all(|k| {
        let (top, below) = matrix[k..size].split_first_mut().expect("row k exists");
        below.iter_mut().for_each(|row| clear(&mut row[k..], &top[k..]));
        top[k] > 0.0
    })
}

/// For each independent vector that the matrix takes to zero, the columns that it involves.
fn null_space(mut matrix: Vec<Vec<f64>>, size: usize) -> Vec<Vec<usize>> {
    equilibrate(&mut matrix, size);
    let (mut pivots, mut motions) = (Vec::new(), Vec::new());
    for column in 0..size {
        let rank = pivots.len();
        let magnitude = |i: usize| matrix[i][column].abs();
        let best = (rank..matrix.len()).max_by(|&a, &b| magnitude(a).total_cmp(&magnitude(b)));
        if let Some(best) = best.filter(|&i| magnitude(i) > NOISE) {
            matrix.swap(rank, best);
            let (top, below) = matrix[rank..].split_first_mut().expect("the pivot's row exists");
            below.iter_mut().for_each(|row| clear(&mut row[column..], &top[column..]));
            pivots.push(column);
            continue;
        }
        let mut motion = vec![(column, 1.0)];
        for (row, &pivot) in matrix.iter().zip(&pivots).rev() {
            let value = -motion.iter().map(|&(j, value)| row[j] * value).sum::<f64>() / row[pivot];
            motion.extend((value.abs() > 1e-7).then_some((pivot, value)));
        }
        motions.push(motion.into_iter().rev().map(|entry| entry.0).collect());
    }
    motions
}

/// Scales away the units of the coordinates and of the rows.
///
/// A coordinate with inertia has the scale √Mⱼⱼ. Each row takes its scale from the coordinates that
/// have one, and gives one to those that have none, until all have.
fn equilibrate(matrix: &mut [Vec<f64>], size: usize) {
    let mut scales: Vec<f64> = (0..size).map(|j| matrix[j][j].abs().sqrt()).collect();
    let largest = |row: &[f64], scales: &[f64]| {
        let known = row.iter().zip(scales).filter(|pair| *pair.1 > 0.0);
        known.fold(0.0, |largest: f64, (entry, scale)| largest.max(entry.abs() / scale))
    };
    while let Some(first) = scales.iter().position(|&scale| scale == 0.0) {
        let known = scales.clone();
        for row in matrix.iter() {
            let length = largest(row, &known);
            for j in (first..size).filter(|&j| known[j] == 0.0 && length > 0.0) {
                scales[j] = scales[j].max(row[j].abs() / length);
            }
        }
        if scales == known {
            scales[first] = 1.0;
        }
    }
    for row in matrix {
        let length = largest(row, &scales).max(f64::MIN_POSITIVE);
        row.iter_mut().zip(&scales).for_each(|(entry, scale)| *entry = *entry / scale / length);
    }
}
