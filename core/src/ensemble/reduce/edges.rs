//! Where to cut the line into bins, given a sorted sample of the values to come.

use std::sync::LazyLock;

use super::BINS;
use crate::ensemble::QUANTILES;

/// Cuts spaced evenly along the line, which resolve gaps and thin stretches.
const SPATIAL: usize = 32;
/// Cuts this many values in from either end, which resolve the tails.
const TAILS: [usize; 3] = [1, 3, 7];
/// Cuts spaced by rank.
const RANKED: usize = BINS - 1 - SPATIAL - 2 * TAILS.len();

/// The ranks to cut at, as fractions: 0.6% apart, and 0.25% wherever a reported quantile may turn
/// out to lie. The chance is then some 10⁻⁵ that no cut lies within 0.5% of the true quantile.
static FRACTIONS: LazyLock<Vec<f64>> = LazyLock::new(|| {
    const STEPS: usize = 8192;
    let near = |p: f64, q: f64| {
        (p - q).abs() < 2.7 * (q * (1.0 - q) / crate::ensemble::pilot::SMALLEST as f64).sqrt()
    };
    let weight = |step: usize| {
        if QUANTILES.iter().any(|&q| near(step as f64 / STEPS as f64, q)) { 2.4 } else { 1.0 }
    };
    let spacing = (0..STEPS).map(weight).sum::<f64>() / (RANKED + 1) as f64;
    let (mut fractions, mut passed) = (Vec::new(), 0.0);
    for step in 0..STEPS {
        passed += weight(step);
        if passed >= spacing * (fractions.len() + 1) as f64 && fractions.len() < RANKED {
            fractions.push((step + 1) as f64 / STEPS as f64);
        }
    }
    fractions
});

/// Fewer than [`BINS`] ascending edges; a value on an edge belongs to the bin above it. A value that
/// recurs gets a bin of its own, one float wide.
pub(crate) fn choose(sorted: &[f64]) -> Vec<f64> {
    let (mut edges, mut atoms) = (Vec::with_capacity(BINS), Vec::new());
    for rank in ranks(sorted) {
        let (below, above) = (sorted[rank - 1], sorted[rank]);
        let edge = below.midpoint(above).max(below.next_up()).min(above);
        if edges.last() != Some(&edge) {
            edges.push(edge);
            if below == above {
                atoms.push((
                    sorted.partition_point(|&x| x <= edge) - sorted.partition_point(|&x| x < edge),
                    edge,
                ));
            }
        }
    }
    // An atom that covers several ranks has left room for its upper edge, so the heaviest always fit.
    atoms.sort_by_key(|&(copies, _)| std::cmp::Reverse(copies));
    let room = BINS - 1 - edges.len();
    edges.extend(atoms.iter().take(room).map(|(_, x)| x.next_up()));
    edges.sort_by(f64::total_cmp);
    edges.dedup();
    edges
}

/// Ascending ranks in `1..sorted.len()`, each standing for a cut just below that value.
fn ranks(sorted: &[f64]) -> Vec<usize> {
    let n = sorted.len();
    if n <= BINS {
        return (1..n).collect();
    }
    let mut ranks: Vec<usize> = FRACTIONS.iter().map(|p| (p * n as f64 + 0.5) as usize).collect();
    ranks.extend(TAILS.iter().flat_map(|&k| [k, n - k]));
    let spacing = sorted[n - 1] / (SPATIAL + 1) as f64 - sorted[0] / (SPATIAL + 1) as f64;
    let mut previous = 0;
    for step in 1..=SPATIAL {
        let rank =
            sorted.partition_point(|&x| x < sorted[0] + spacing * step as f64).clamp(1, n - 1);
        if rank == previous {
            // Two steps fell in one gap. Cutting on both of its shores keeps their mass out of it.
            ranks.retain(|&other| other != rank);
            ranks.extend([rank - 1, rank + 1]);
        } else {
            ranks.push(rank);
        }
        previous = rank;
    }
    ranks.retain(|rank| (1..n).contains(rank));
    ranks.sort_unstable();
    ranks.dedup();
    ranks
}
