//! Times that rounding alone tells apart are one instant.

use crate::error::{Error, Short};

/// The width of an instant, relative to the time.
pub(crate) const INSTANT: f64 = 8.0 * f64::EPSILON;
/// The most output times of a run.
pub(crate) const MOST_TIMES: usize = 10_000_001;

/// Where a run begins, and which way it goes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    pub origin: f64,
    /// 1 or −1.
    pub direction: f64,
}

impl Clock {
    pub fn new(from: f64, until: f64) -> Result<Self, Error> {
        if !from.is_finite() {
            return Err(Error::not_finite("from", from));
        }
        if until.is_nan() {
            return Err(Error::not_finite("until", until));
        }
        Ok(Self { origin: from, direction: if until < from { -1.0 } else { 1.0 } })
    }

    /// How far from `time` is still the same instant.
    #[inline]
    pub fn resolution(self, time: f64) -> f64 {
        INSTANT * time.abs().max(self.origin.abs())
    }

    /// Whether the run at `now` has come to the instant `time`, or passed it.
    #[inline]
    pub fn has_reached(self, now: f64, time: f64) -> bool {
        (time - now) * self.direction <= self.resolution(now)
    }

    /// Whichever of two times the run meets first.
    pub fn sooner(self, a: f64, b: f64) -> f64 {
        if a * self.direction <= b * self.direction { a } else { b }
    }

    /// The time `count` intervals after `from`. Three tenths is 0.3, not 0.30000000000000004.
    pub fn tick(self, from: f64, interval: f64, count: f64) -> f64 {
        let rate = (1.0 / interval).round();
        from + self.direction
            * if rate > 1.0 && 1.0 / rate == interval { count / rate } else { count * interval }
    }

    /// The origin, every `interval` after it, and `until` exactly, once.
    pub fn grid(self, interval: f64, until: f64) -> Result<Vec<f64>, Error> {
        if !(interval > 0.0 && interval.is_finite()) {
            return Err(Error::invalid(
                "every",
                format!("the interval must be positive and finite, not {}", Short(interval)),
            ));
        }
        let intervals = (until - self.origin).abs() / interval;
        if intervals > (MOST_TIMES - 1) as f64 + 0.5 {
            return Err(Error::invalid(
                "every",
                format!("{intervals:.3e} output times are beyond the limit of 10 million"),
            ));
        }
        if intervals > 1.0 && interval <= 4.0 * self.resolution(until) {
            return Err(Error::invalid(
                "every",
                format!("{} is too small for the clock to resolve at these times", Short(interval)),
            ));
        }
        let slack = (1e-9 * interval).max(self.resolution(until));
        let ticks = (1..=intervals as usize).map(|k| self.tick(self.origin, interval, k as f64));
        let inner = ticks.filter(|time| (until - time) * self.direction > slack);
        Ok([self.origin]
            .into_iter()
            .chain(inner)
            .chain((until != self.origin).then_some(until))
            .collect())
    }
}

#[cfg(test)]
mod tests {
    use super::Clock;

    fn grid(from: f64, interval: f64, until: f64) -> Vec<f64> {
        Clock::new(from, until).unwrap().grid(interval, until).unwrap()
    }

    #[test]
    fn the_end_comes_exactly_and_once() {
        assert_eq!(grid(0.0, 0.1, 0.4), [0.0, 0.1, 0.2, 0.3, 0.4]);
        assert_eq!(grid(0.0, 0.3, 0.9), [0.0, 0.3, 0.6, 0.9]);
        assert_eq!(grid(1.0, 0.75, -1.0), [1.0, 0.25, -0.5, -1.0]);
        assert_eq!(grid(0.0, 1e300, 1e-20), [0.0, 1e-20]);
        assert_eq!(grid(2.0, 0.1, 2.0), [2.0]);
    }
}
