//! When the condition of a `when` counts as having turned true.

use super::super::Meter;
use super::super::watch::Side;
use super::{Instant, Lane, Occasion, Turn};
use crate::error::Cause;
use crate::model::Role;
use crate::model::blueprint::Trigger;

/// A bounce no higher than this many times the noise in its gap is a strike.
const BOUNCE_IN_NOISE: f64 = 1e5;
const MOST_STRIKES: u32 = 30;
/// How often impacts may arm conditions again at one instant.
const MOST_ROUNDS: u32 = 2000;

fn conditions(lane: &Lane<'_>) -> impl Iterator<Item = (usize, bool)> + use<> {
    let events = lane.point.definition.events.clone();
    (0..events.len()).filter_map(move |event| match events[event].trigger {
        Trigger::When { strict } => Some((event, strict)),
        _ => None,
    })
}

impl Instant {
    /// Marks the conditions that are due on arrival.
    pub(super) fn greet_conditions(&mut self, lane: &mut Lane<'_>) {
        for (event, strict) in conditions(lane) {
            let reading = self.readings[event];
            if lane.occasion == Occasion::Step {
                let crossed = lane
                    .memory
                    .crossings
                    .iter()
                    .any(|crossing| crossing.gap == event && crossing.upward);
                self.turns[event] = if crossed { Turn::Due } else { Turn::Idle };
                continue;
            }
            let trend =
                if reading.is_on_boundary() { self.trend(lane, event) } else { reading.value };
            let holds = trend > 0.0 || trend == 0.0 && !strict;
            lane.memory.watches[event].side = if holds { Side::Positive } else { Side::Negative };
            if holds && lane.point.definition.events[event].stops && self.would_stop(lane, event) {
                self.turns[event] = Turn::Due;
            }
        }
        if lane.occasion == Occasion::Step {
            self.retest_conditions(lane);
        }
    }

    /// Marks the conditions that have turned true, and arms those that have turned false.
    pub(super) fn retest_conditions(&mut self, lane: &mut Lane<'_>) {
        for (event, strict) in conditions(lane) {
            let (reading, watch) = (self.readings[event], &mut lane.memory.watches[event]);
            let landed = !strict && !self.arrival[event].is_on_boundary();
            let holds = if reading.is_on_boundary() {
                reading.rate > 0.0 || landed
            } else {
                reading.value > 0.0
            };
            if holds && watch.side == Side::Negative && self.turns[event] == Turn::Idle {
                self.turns[event] = Turn::Due;
            } else if !holds && reading.value < -reading.band - watch.slack {
                watch.side = Side::Negative;
            }
        }
    }

    /// After an impact, and from the readings before it: a condition whose firing had made it false
    /// may fire again. So a wall written with `when` takes its turn among impacts, as a contact does.
    pub(super) fn rearm_answered(&mut self, lane: &mut Lane<'_>) -> Result<(), Cause> {
        for (event, _) in conditions(lane) {
            let reading = self.readings[event];
            let is_false =
                if reading.is_on_boundary() { reading.rate < 0.0 } else { reading.value < 0.0 };
            if self.turns[event] == Turn::Fired && is_false {
                (self.turns[event], lane.memory.watches[event].side) = (Turn::Idle, Side::Negative);
                self.rounds += 1;
                if self.rounds > MOST_ROUNDS {
                    return Err(Cause::PileUp {
                        event: lane.point.definition.events[event].label.to_string(),
                    });
                }
            }
        }
        Ok(())
    }

    /// Sets the side that a condition leaves the instant on, and notices bounces that pile up.
    pub(super) fn watch_condition(&self, lane: &mut Lane<'_>, event: usize) -> Result<(), Cause> {
        let (reading, arrival, now) = (self.readings[event], self.arrival[event], lane.point.time);
        let (crossed, watch) = (lane.has_crossed(event), &mut lane.memory.watches[event]);
        let fired = self.turns[event] == Turn::Fired;
        let is_leaving = reading.is_on_boundary() && reading.rate < 0.0;
        if is_leaving || !reading.is_on_boundary() && reading.value < -watch.slack {
            watch.side = Side::Negative;
        } else if fired || !reading.is_on_boundary() && reading.value > 0.0 {
            watch.side = Side::Positive;
        }
        if !fired {
            return Ok(());
        }
        // Its speed times the time since it last fired is about four times the height that it reached.
        let is_slight =
            arrival.rate.abs() * (now - watch.latest).abs() <= BOUNCE_IN_NOISE * arrival.noise;
        watch.strikes =
            if is_slight && watch.side == Side::Negative { watch.strikes + 1 } else { 0 };
        // A bounce that a method of low order brings back while it is still rising is as good as over.
        let never_rose = watch.bounced && crossed && arrival.rate < 0.0;
        (watch.latest, watch.bounced) = (now, is_leaving);
        if watch.strikes > MOST_STRIKES || never_rose {
            return Err(Cause::PileUp {
                event: lane.point.definition.events[event].label.to_string(),
            });
        }
        Ok(())
    }

    /// The way that a gap on its boundary is about to go, or zero if it stays there.
    fn trend(&mut self, lane: &mut Lane<'_>, gap: usize) -> f64 {
        let reading = self.readings[gap];
        if reading.rate != 0.0 {
            return reading.rate;
        }
        // Repeated midpoint steps see the first few derivatives, which is all that a sign needs.
        for length in [1e-8, 1e-6, 1e-4, 1e-2].map(|length| length * self.clock.direction) {
            let mut probe = lane.point.clone();
            for part in [0.25, 1.0 / 3.0, 0.5, 1.0] {
                let rates = probe.compute(Role::Derivative, &[]);
                probe.time = lane.point.time + part * length;
                (0..rates.len())
                    .for_each(|i| probe.state[i] = lane.point.state[i] + part * length * rates[i]);
            }
            Meter::values(&probe, &mut self.values);
            let change = self.values[gap] - reading.value;
            if change.abs() > 4.0 * reading.band {
                return change;
            }
        }
        0.0
    }
}
