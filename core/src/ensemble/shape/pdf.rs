//! The density of one series at one time.

use std::f64::consts::{FRAC_PI_4, PI};

use super::{Histogram, Mode, modes, wrap};

/// A probability density, constant on each of a few dozen bins that follow the data: wide where it is
/// even, and as narrow as a needle needs. Its area is 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Pdf {
    edges: Vec<f64>,
    density: Vec<f64>,
    modes: Vec<Mode>,
    circular: Option<Box<Pdf>>,
}

impl Pdf {
    /// `circular` holds the same values as `line` modulo 2π, in any turn.
    pub(crate) fn new(line: Histogram, circular: Option<Histogram>) -> Self {
        let circular = circular.map(|angles| Box::new(Self::of(&angles.widened().folded(), true)));
        Self { circular, ..Self::of(&line.widened(), false) }
    }

    fn of(histogram: &Histogram, is_circular: bool) -> Self {
        let (Histogram { edges, counts }, total) = (histogram.smoothed(), histogram.total());
        let density = edges
            .windows(2)
            .zip(counts)
            .map(|(ends, count)| count / total / (ends[1] - ends[0]))
            .collect();
        Self { edges, density, modes: modes::find(histogram, is_circular), circular: None }
    }

    /// The edges of the bins, ascending. A value that many samples share has a bin a few floats wide.
    pub fn edges(&self) -> &[f64] {
        &self.edges
    }

    /// The density in each bin, per unit of the series.
    pub fn density(&self) -> &[f64] {
        &self.density
    }

    /// The peaks, in ascending order.
    ///
    /// Peaks closer than 2% of the range are one mode. A peak that sampling noise explains, or that
    /// holds under 1% of the samples, is none.
    pub fn modes(&self) -> &[Mode] {
        &self.modes
    }

    /// For an angle, its density on the circle, from −π to π. An even spread there has no mode.
    pub fn circular(&self) -> Option<&Pdf> {
        self.circular.as_deref()
    }

    /// For an angle, each set of modes that are one physical state, whole turns apart, with the mode
    /// on the circle that they make together.
    pub fn false_peaks(&self) -> Vec<(Mode, Vec<Mode>)> {
        let states = self.circular().map_or(&[][..], Pdf::modes);
        let apart = |a: &Mode, b: &Mode| wrap(a.at - b.at).abs();
        let copies = |state: &Mode| {
            let belongs = |peak: &&Mode| {
                apart(peak, state) < FRAC_PI_4
                    && states.iter().all(|other| apart(peak, state) <= apart(peak, other))
            };
            let peaks: Vec<Mode> = self.modes.iter().filter(belongs).copied().collect();
            (peaks.last()?.at - peaks.first()?.at > PI).then_some((*state, peaks))
        };
        states.iter().filter_map(copies).collect()
    }
}
