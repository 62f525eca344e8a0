//! The peaks of a histogram, on the line or on the circle.
//!
//! Neighbouring bins are joined until every step in the density is more than sampling noise
//! explains. The peaks of what is left are real; those too close together or too light are then
//! joined to their neighbours.

use std::ops::RangeInclusive;

use super::shares::Shares;
use super::{Histogram, likelihood, wrap};
use crate::ensemble::reduce::BINS;

/// The [`Level::contrast`] that a step must exceed. In trials, noise then adds a mode to an even or a
/// normal spread less than once in a hundred.
const SIGNIFICANT: f64 = 1.3;
/// The same for a circle to have any peak at all, which takes only one false step up and down.
const UNEVEN: f64 = 2.2;
/// Peaks closer than this share of the range are one mode.
const RESOLUTION: f64 = 0.02;
/// A peak that holds less than this share of the samples is no mode.
const LIGHTEST: f64 = 0.01;

/// A peak of a [`Pdf`](super::Pdf).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mode {
    /// Where the density is highest.
    pub at: f64,
    /// The share of the samples between the valleys on either side.
    pub weight: f64,
}

/// A run of bins of one density. On the circle it may pass the last bin and go on with the first.
#[derive(Clone, Copy, Debug)]
struct Level {
    first: usize,
    bins: usize,
    width: f64,
    count: f64,
    likelihood: f64,
}

impl Level {
    fn new(first: usize, bins: usize, width: f64, count: f64) -> Self {
        Self { first, bins, width, count, likelihood: likelihood(count, width) }
    }

    fn join(&self, next: &Self) -> Self {
        Self::new(
            self.first,
            self.bins + next.bins,
            self.width + next.width,
            self.count + next.count,
        )
    }

    /// By how many standard deviations its density differs from the next step's, less what the luckiest
    /// of all steps of that size would reach by chance: narrow ones have more chances.
    fn contrast(&self, next: &Self, both: &Self, total: f64) -> f64 {
        let chi_squared = 2.0 * (self.likelihood + next.likelihood - both.likelihood);
        if chi_squared < 4.0 {
            // Far too little at any size, so only the order matters.
            return chi_squared - 10.0;
        }
        let expected = both.count * (self.width.min(next.width) / both.width);
        let size = expected.max(self.count.min(next.count)).max(total / BINS as f64).max(1.0);
        chi_squared.sqrt() - (2.0 * (1.0 + libm::log(total / size))).sqrt()
    }

    fn density(&self) -> f64 {
        self.count / self.width
    }
}

/// The modes in ascending order. An even spread has one on the line, and none on the circle.
pub(super) fn find(histogram: &Histogram, circular: bool) -> Vec<Mode> {
    let bins = histogram.edges.windows(2).zip(&histogram.counts).enumerate();
    let bins = bins.map(|(i, (ends, &count))| Level::new(i, 1, ends[1] - ends[0], count)).collect();
    let mut steps = staircase(bins, circular, SIGNIFICANT);
    if circular && (staircase(steps.clone(), true, UNEVEN).len() == 1 || !cut_open(&mut steps)) {
        return Vec::new();
    }
    let landscape = StepDensity { histogram, steps, circular };
    let mut peaks = landscape.peaks();
    landscape.drop_light(&mut peaks);
    let total = histogram.total();
    let divides: Vec<f64> = (1..peaks.len()).filter_map(|i| landscape.divide(&peaks, i)).collect();
    let divides = [&[0.0], &divides[..], &[total]].concat();
    let mode = |i: usize| {
        let at = landscape.shares(landscape.cap(&peaks, i)).densest();
        Mode {
            at: if circular { wrap(at) } else { at },
            weight: (divides[i + 1] - divides[i]) / total,
        }
    };
    let mut modes: Vec<Mode> = (0..peaks.len()).map(mode).collect();
    modes.sort_by(|a, b| a.at.total_cmp(&b.at));
    modes
}

/// Joins the most alike neighbours, sweep after sweep, until all differ significantly.
fn staircase(mut steps: Vec<Level>, circular: bool, least_contrast: f64) -> Vec<Level> {
    let total = count(&steps);
    // For each step, its union with the next and their contrast, kept until either changes.
    let mut unions: Vec<Option<(Level, f64)>> = vec![None; steps.len()];
    loop {
        let n = steps.len();
        let after = |i: usize| if i + 1 < n { i + 1 } else { 0 };
        for i in 0..if circular && n > 1 { n } else { n - 1 } {
            unions[i].get_or_insert_with(|| {
                let both = steps[i].join(&steps[after(i)]);
                (both, steps[i].contrast(&steps[after(i)], &both, total))
            });
        }
        let loss = |i: usize| unions[i].map_or(f64::INFINITY, |(_, loss)| loss);
        let (mut next, mut kept, mut i) =
            (Vec::<Level>::with_capacity(n), Vec::with_capacity(n), 0);
        while i < n {
            let least = loss(i) < least_contrast
                && loss(i) <= loss(i.checked_sub(1).unwrap_or(n - 1))
                && loss(i) <= loss(after(i));
            // The pair that closes the circle waits for a sweep in which the first step is left alone.
            let union = unions[i].filter(|_| least && (i + 1 < n || next[0].bins == steps[0].bins));
            if let (Some(_), Some(before)) = (union, kept.last_mut()) {
                *before = None;
            }
            next.push(union.map_or(steps[i], |(both, _)| both));
            kept.push(unions[i].filter(|_| union.is_none()));
            i += 1 + usize::from(union.is_some());
        }
        if i > n {
            next.remove(0);
            kept.remove(0);
        }
        if next.len() == n {
            return steps;
        }
        kept[next.len() - 1] = None;
        (steps, unions) = (next, kept);
    }
}

/// Turns a ring of steps into a row with half of its emptiest valley at either end, if it has a valley.
fn cut_open(steps: &mut Vec<Level>) -> bool {
    let n = steps.len();
    let is_valley = |&i: &usize| {
        steps[i].density() < steps[(i + 1) % n].density().min(steps[(i + n - 1) % n].density())
    };
    // One value more makes a wide empty valley emptier than a narrow one.
    let fullness = |i: usize| (steps[i].count + 1.0) / steps[i].width;
    let Some(emptiest) =
        (0..n).filter(is_valley).min_by(|&a, &b| fullness(a).total_cmp(&fullness(b)))
    else {
        return false;
    };
    steps.rotate_left(emptiest);
    steps[0].count /= 2.0;
    steps[0].width /= 2.0;
    steps.push(steps[0]);
    true
}

/// The steps at the top of a peak: several, where close peaks were joined.
type Peak = RangeInclusive<usize>;

struct StepDensity<'a> {
    histogram: &'a Histogram,
    steps: Vec<Level>,
    circular: bool,
}

impl StepDensity<'_> {
    fn shares(&self, steps: &[Level]) -> Shares {
        let first = steps[0].first;
        Shares::new(
            self.histogram,
            first..first + steps.iter().map(|step| step.bins).sum::<usize>(),
        )
    }

    /// The local maxima, with those closer than the resolution joined.
    fn peaks(&self) -> Vec<Peak> {
        let range: f64 = self.steps.iter().map(|step| step.width).sum();
        let height = |i: usize| self.steps.get(i).map_or(-1.0, Level::density);
        let (mut peaks, mut start, mut last_top) = (Vec::<Peak>::new(), 0.0, 0.0);
        for (i, step) in self.steps.iter().enumerate() {
            if height(i) > height(i.wrapping_sub(1)) && height(i) >= height(i + 1) {
                let top = start + step.width / 2.0;
                match peaks.last_mut() {
                    Some(last) if top - last_top < RESOLUTION * range => *last = *last.start()..=i,
                    _ => peaks.push(i..=i),
                }
                last_top = top;
            }
            start += step.width;
        }
        peaks
    }

    /// The lowest step between peak `i - 1` and peak `i`, if there are both.
    fn valley(&self, peaks: &[Peak], i: usize) -> Option<usize> {
        let between = *peaks.get(i.wrapping_sub(1))?.end() + 1..*peaks.get(i)?.start();
        between.min_by(|&a, &b| self.steps[a].density().total_cmp(&self.steps[b].density()))
    }

    /// The steps of peak `i` that stand above both of its valleys.
    fn cap(&self, peaks: &[Peak], i: usize) -> &[Level] {
        let floor = if self.circular { self.steps[0].density() } else { 0.0 };
        let valleys = [self.valley(peaks, i), self.valley(peaks, i + 1)];
        let level =
            valleys.iter().flatten().map(|&step| self.steps[step].density()).fold(floor, f64::max);
        let low = |step: &Level| step.density() <= level;
        let start =
            self.steps[..*peaks[i].start()].iter().rposition(low).map_or(0, |step| step + 1);
        let after = peaks[i].end() + 1;
        let end =
            self.steps[after..].iter().position(low).map_or(self.steps.len(), |step| after + step);
        &self.steps[start..end]
    }

    /// How many values lie below the bottom of the valley between peak `i - 1` and peak `i`.
    fn divide(&self, peaks: &[Peak], i: usize) -> Option<f64> {
        let valley = self.valley(peaks, i)?;
        let (before, within) = (self.steps[valley - 1].count, self.steps[valley].count);
        let around = self.shares(&self.steps[valley - 1..=valley + 1]);
        Some(
            count(&self.steps[..valley - 1])
                + around.below_thinnest(within).unwrap_or(before + within / 2.0),
        )
    }

    /// Drops the lightest peak while it is too light. A needle on a slope is weighed without the slope beyond it.
    fn drop_light(&self, peaks: &mut Vec<Peak>) {
        let least = LIGHTEST * count(&self.steps) * (1.0 - 1e-9);
        let lightest = |peaks: &[Peak]| {
            (0..peaks.len())
                .map(|i| (count(self.cap(peaks, i)), i))
                .min_by(|a, b| a.0.total_cmp(&b.0))
        };
        while let Some((_, i)) = lightest(peaks).filter(|&(held, _)| held < least) {
            peaks.remove(i);
        }
    }
}

fn count(steps: &[Level]) -> f64 {
    steps.iter().map(|step| step.count).sum()
}
