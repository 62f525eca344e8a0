//! Counts in bins of unequal width.

use std::f64::consts::{PI, TAU};

use super::{likelihood, wrap};
use crate::ensemble::RANK_TOLERANCE;
use crate::ensemble::reduce::edges;

/// The χ² above which a smoothed bin is split again: four standard deviations.
const UNEVEN: f64 = 16.0;

/// Bin `i` holds `counts[i]` values in `edges[i]..edges[i + 1]`. The edges ascend strictly.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Histogram {
    pub edges: Vec<f64>,
    pub counts: Vec<f64>,
}

impl Histogram {
    /// Closes the open bins at either end of `inner` at the least and the greatest value.
    pub fn between(min: f64, max: f64, inner: &[f64], counts: &[u64]) -> Self {
        let (first, last) = (
            inner.partition_point(|&edge| edge <= min),
            inner.partition_point(|&edge| edge <= max),
        );
        Self {
            edges: [&[min], &inner[first..last], &[max.next_up()]].concat(),
            counts: counts[first..=last].iter().map(|&count| count as f64).collect(),
        }
    }

    /// The histogram of at least one value.
    pub fn of_sorted(sorted: &[f64]) -> Self {
        let inner = edges::choose(sorted);
        let mut below = 0;
        let ranks =
            inner.iter().map(|&edge| sorted.partition_point(|&x| x < edge)).chain([sorted.len()]);
        let counts: Vec<u64> =
            ranks.map(|rank| (rank - std::mem::replace(&mut below, rank)) as u64).collect();
        Self::between(sorted[0], sorted[sorted.len() - 1], &inner, &counts)
    }

    pub fn total(&self) -> f64 {
        self.counts.iter().sum()
    }

    /// The quantile at `level`, and a bound on its error in rank.
    pub fn quantile(&self, level: f64) -> (f64, f64) {
        let total = self.total();
        let (mut bin, mut into) = (0, level * total);
        while bin + 1 < self.counts.len() && into >= self.counts[bin] {
            into -= self.counts[bin];
            bin += 1;
        }
        let (low, high) = (self.edges[bin], self.edges[bin + 1].next_down());
        let (above_low, below_high) = (into / total, (self.counts[bin] - into) / total);
        let (near, far) = (above_low.min(below_high), above_low.max(below_high));
        if low == high {
            (low, 0.0)
        } else if far > RANK_TOLERANCE && near <= RANK_TOLERANCE {
            // The bin may hide a gap, and only the rank of an edge is certain.
            (if above_low <= below_high { low } else { high }, near)
        } else {
            let share = into / self.counts[bin];
            ((low * (1.0 - share) + high * share).clamp(low, high), far)
        }
    }

    /// Widens the bins of atoms until their density is finite and their edges survive a change of unit.
    pub fn widened(mut self) -> Self {
        let range = self.edges[self.counts.len()] - self.edges[0];
        let at_zero = if range < f64::MIN_POSITIVE { 1e-15 } else { (range * 1e-30).max(1e-290) };
        for i in 1..self.edges.len() {
            let low = self.edges[i - 1];
            self.edges[i] = self.edges[i].max(low + (low.abs() * 4.0 * f64::EPSILON).max(at_zero));
        }
        self
    }

    /// The histogram of the same angles over one turn, from −π to π.
    pub fn folded(&self) -> Self {
        let (mut arcs, mut everywhere) = (Vec::new(), 0.0);
        for (ends, &count) in self.edges.windows(2).zip(&self.counts) {
            let width = ends[1] - ends[0];
            let (rest, start) =
                (if width < TAU { width } else { width % TAU }, wrap(ends[0]).min(PI.next_down()));
            everywhere += count * ((width - rest) / width);
            // Ending just where the next bin begins leaves no slivers.
            let (end, next) = (start + rest, wrap(ends[1]));
            let end =
                if (next - end).abs() < 1e-6 * rest { next } else { end }.max(start.next_up());
            let count = count * (rest / width);
            let beyond = if end - TAU > -PI { (end - PI) / (end - start) } else { 0.0 };
            arcs.push((start, end.min(PI), count * (1.0 - beyond)));
            if beyond > 0.0 {
                arcs.push((-PI, end - TAU, count * beyond));
            }
        }
        arcs.push((-PI, PI, everywhere));
        let mut edges: Vec<f64> = arcs.iter().flat_map(|arc| [arc.0, arc.1]).collect();
        edges.dedup();
        edges.sort_by(f64::total_cmp);
        edges.dedup();
        let mut counts = vec![0.0; edges.len() - 1];
        for (start, end, count) in arcs {
            let first = edges.partition_point(|&edge| edge < start);
            for bin in (first..counts.len()).take_while(|&bin| edges[bin] < end) {
                counts[bin] += count * ((edges[bin + 1] - edges[bin]) / (end - start));
            }
        }
        Self { edges, counts }
    }

    /// Joins bins until sampling noise is small, but keeps each edge at which the density clearly changes.
    pub fn smoothed(&self) -> Self {
        let mut below = vec![0.0];
        for count in &self.counts {
            below.push(below[below.len() - 1] + count);
        }
        let (bins, total) = (self.counts.len(), below[self.counts.len()]);
        let groups = (2.0 * libm::cbrt(total)).min(48.0).min(total / 4.0).ceil();
        let (mut kept, mut start) = (vec![0], 0);
        for group in 1..=groups as usize {
            let mass = total * group as f64 / groups;
            let end = if group as f64 == groups {
                bins
            } else {
                below.partition_point(|&sum| sum < mass).min(bins)
            };
            if end > start {
                self.split(&below, start, end, &mut kept);
                start = end;
            }
        }
        Self {
            edges: kept.iter().map(|&i| self.edges[i]).collect(),
            counts: kept.windows(2).map(|pair| below[pair[1]] - below[pair[0]]).collect(),
        }
    }

    /// Adds to `kept` the edges to keep in `start + 1..=end`.
    fn split(&self, below: &[f64], start: usize, end: usize, kept: &mut Vec<usize>) {
        let even = |from: usize, to: usize| {
            likelihood(below[to] - below[from], self.edges[to] - self.edges[from])
        };
        let best = (start + 1..end)
            .map(|cut| (even(start, cut) + even(cut, end), cut))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        match best {
            Some((apart, cut)) if 2.0 * (apart - even(start, end)) > UNEVEN => {
                self.split(below, start, cut, kept);
                self.split(below, cut, end, kept);
            }
            _ => kept.push(end),
        }
    }
}
