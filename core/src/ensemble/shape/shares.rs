//! Locates a peak or a valley more finely than the step that it lies on.
//!
//! The density is highest where a given share of the values takes the least room, and lowest where it
//! takes the most. That needs no bandwidth, so it serves needles and hills alike.

use std::f64::consts::TAU;
use std::ops::Range;

use super::Histogram;

const SHARES: usize = 128;

/// The places that part the values of some bins into equal shares.
pub(super) struct Shares {
    marks: Vec<f64>,
    /// How many values lie between two marks.
    share: f64,
}

impl Shares {
    /// Bins past the last are those of the next turn of a circle.
    pub fn new(Histogram { edges, counts }: &Histogram, bins: Range<usize>) -> Self {
        let unrolled =
            |bin: usize| if bin < counts.len() { (0.0, bin) } else { (TAU, bin - counts.len()) };
        let share = bins.clone().map(|bin| counts[unrolled(bin).1]).sum::<f64>() / SHARES as f64;
        let (mut marks, mut below) = (Vec::with_capacity(SHARES + 1), 0.0);
        for bin in bins {
            let (turn, bin) = unrolled(bin);
            let (low, width, count) = (edges[bin], edges[bin + 1] - edges[bin], counts[bin]);
            let is_atom = width <= 8.0 * f64::EPSILON * low.abs()
                || (low == 0.0 || counts.len() == 1) && width < 2e-15;
            while count > 0.0
                && marks.len() <= SHARES
                && share * marks.len() as f64 <= (below + count) * (1.0 + 1e-12)
            {
                let into = ((share * marks.len() as f64 - below) / count).clamp(0.0, 1.0);
                marks.push(turn + low + if is_atom { 0.0 } else { into * width });
            }
            below += count;
        }
        Self { marks, share }
    }

    /// The relative noise in the room that `span` shares take.
    fn noise(&self, span: usize) -> f64 {
        (self.share * span as f64).sqrt().recip()
    }

    /// The middle of the shortest stretch that holds half of the values; and of half of those, for as
    /// long as that finds a clearly higher density.
    pub fn densest(&self) -> f64 {
        let shortest = |marks: &[f64], span: usize| {
            rooms(marks, span).enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
        };
        let (mut span, mut near) = (SHARES / 2, &self.marks[..]);
        let (mut start, mut room) = shortest(near, span);
        while span > 2 && room > 0.0 {
            let stretch = &near[start..=start + span];
            let (inner, less) = shortest(stretch, span / 2);
            if 2.0 * less * (1.0 + 2.5 * self.noise(span / 2)) > room {
                break;
            }
            (span, near, start, room) = (span / 2, stretch, inner, less);
        }
        if room <= 8.0 * f64::EPSILON * near[start].abs() {
            return near[start];
        }
        near[start]
            + self.vote(near, span, room, |i| near[i].midpoint(near[i + span]) - near[start])
    }

    /// How many values lie below the middle of the longest stretch that holds `count` of them, if that is enough to tell.
    pub fn below_thinnest(&self, count: f64) -> Option<f64> {
        let span = Some((count / self.share) as usize).filter(|span| (8..SHARES).contains(span))?;
        let room = rooms(&self.marks, span).max_by(f64::total_cmp).filter(|&room| room > 0.0)?;
        Some(self.share * self.vote(&self.marks, span, room, |i| i as f64 + span as f64 / 2.0))
    }

    /// The mean of `value` over the stretches whose room is `best` within the noise, which steadies a flat top.
    fn vote(&self, marks: &[f64], span: usize, best: f64, value: impl Fn(usize) -> f64) -> f64 {
        let (mut sum, mut weights, sharpness) =
            (0.0, 0.0, (1.0 / best / self.noise(span)).min(f64::MAX));
        for (i, room) in rooms(marks, span).enumerate() {
            let doubt = (room - best).abs() * sharpness;
            if doubt < 8.0 {
                let weight = libm::exp(-doubt);
                (sum, weights) = (sum + weight * value(i), weights + weight);
            }
        }
        sum / weights
    }
}

/// The length of each stretch of `span` shares.
fn rooms(marks: &[f64], span: usize) -> impl Iterator<Item = f64> {
    marks.windows(span + 1).map(move |stretch| stretch[span] - stretch[0])
}
