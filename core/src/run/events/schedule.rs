//! The clocks of the `every` statements.

use crate::clock::Clock;
use crate::error::{Error, Short};
use crate::model::Trigger;
use crate::model::{Point, Role, signature};

#[derive(Clone, Debug)]
struct Timer {
    event: usize,
    period: f64,
    /// Firing number k is at `from + k period`.
    from: f64,
    count: f64,
    next: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Schedule(Vec<Timer>);

impl Schedule {
    /// The firings from `point` on; one at that very instant is left out when a run is `resumed`.
    pub fn new(point: &Point, clock: Clock, resumed: bool) -> Result<Self, Error> {
        let events = point
            .definition
            .events
            .iter()
            .enumerate()
            .filter(|(_, event)| event.trigger == Trigger::Every);
        let settings = point.compute(Role::Schedule, &[]);
        let timers = events.enumerate().map(|(place, (event, rule))| {
            let signature::Schedule { period, first } = signature::Schedule::read(&settings, place);
            let refuse = |rule_broken: &str, value: f64| {
                Err(Error::invalid(
                    rule.label.clone(),
                    format!("{rule_broken}, not {}", Short(value)),
                ))
            };
            if !(period > 16.0 * clock.resolution(point.time) && period.is_finite()) {
                let broken = "the interval must be positive, finite and long enough for the clock";
                return refuse(broken, period);
            }
            if !(first >= 0.0 && first.is_finite()) {
                return refuse("`from` must be finite and not negative", first);
            }
            // Counted from the origin where it can be, it gives the very times of an output grid.
            let (from, least) = if first == period {
                (clock.origin, 1.0)
            } else {
                (clock.origin + clock.direction * first, 0.0)
            };
            let count = ((point.time - from) * clock.direction / period).floor().max(least);
            let mut timer =
                Timer { event, period, from, count, next: clock.tick(from, period, count) };
            while resumed && clock.has_reached(point.time, timer.next) {
                timer.advance(clock);
            }
            Ok(timer)
        });
        timers.collect::<Result<_, _>>().map(Self)
    }

    /// The next firing, or `until` if that is sooner or the same instant.
    pub fn next_before(&self, until: f64, clock: Clock) -> f64 {
        let sooner =
            self.0.iter().map(|timer| timer.next).filter(|&next| !clock.has_reached(next, until));
        sooner.fold(until, |a, b| clock.sooner(a, b))
    }

    /// Marks the events that are due at `now`, and moves their clocks on.
    pub fn take_due(&mut self, now: f64, clock: Clock, mut mark: impl FnMut(usize)) {
        for timer in self.0.iter_mut().filter(|timer| clock.has_reached(now, timer.next)) {
            mark(timer.event);
            timer.advance(clock);
        }
    }
}

impl Timer {
    fn advance(&mut self, clock: Clock) {
        self.count += 1.0;
        self.next = clock.tick(self.from, self.period, self.count);
    }
}
