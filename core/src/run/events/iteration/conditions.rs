//! When the condition of a `when` counts as having turned true.

use super::super::EventFunctions;
use super::super::state::Side;
use super::{EventIteration, Firing, Lane, Occasion};
use crate::error::Cause;
use crate::method::time_scales;
use crate::model::Trigger;
use crate::model::{Definition, EventRule, Role};

/// A bounce no higher than this many times the noise in its gap counts towards Zeno behaviour.
const BOUNCE_IN_NOISE: f64 = 1e5;
const ZENO_LIMIT: u32 = 30;
/// How often impacts may arm conditions again at one instant.
const MOST_ROUNDS: u32 = 2000;

/// Each `when`, and whether its comparison is strict.
pub(super) fn conditions(definition: &Definition) -> Vec<(usize, bool)> {
    let strictness = |(event, rule): (usize, &EventRule)| match rule.trigger {
        Trigger::When { strict } => Some((event, strict)),
        _ => None,
    };
    definition.events.iter().enumerate().filter_map(strictness).collect()
}

impl EventIteration {
    /// Marks the conditions that are due on arrival.
    pub(super) fn test_conditions_on_arrival(&mut self, lane: &mut Lane<'_>) {
        for i in 0..self.conditions.len() {
            let (event, strict) = self.conditions[i];
            let estimate = self.estimates[event];
            if lane.occasion == Occasion::Step {
                let crossed = lane
                    .memory
                    .crossings
                    .iter()
                    .any(|crossing| crossing.gap == event && crossing.upward);
                self.firings[event] = if crossed { Firing::Due } else { Firing::Idle };
                continue;
            }
            let departure_sign = if estimate.is_on_boundary() {
                self.departure_sign(lane, event)
            } else {
                estimate.value
            };
            let holds = departure_sign > 0.0 || departure_sign == 0.0 && !strict;
            lane.memory.states[event].side = if holds { Side::Positive } else { Side::Negative };
            if holds && lane.point.definition.events[event].stops && self.would_stop(lane, event) {
                self.firings[event] = Firing::Due;
            }
        }
        if lane.occasion == Occasion::Step {
            self.retest_conditions(lane);
        }
    }

    /// Marks the conditions that have turned true, and arms those that have turned false.
    pub(super) fn retest_conditions(&mut self, lane: &mut Lane<'_>) {
        for i in 0..self.conditions.len() {
            let (event, strict) = self.conditions[i];
            let (estimate, event_state) = (self.estimates[event], &mut lane.memory.states[event]);
            let landed = !strict && !self.arrival[event].is_on_boundary();
            let holds = if estimate.is_on_boundary() {
                estimate.rate > 0.0 || landed
            } else {
                estimate.value > 0.0
            };
            if holds && event_state.side == Side::Negative && self.firings[event] == Firing::Idle {
                self.firings[event] = Firing::Due;
            } else if !holds && estimate.value < -estimate.band - event_state.hysteresis {
                event_state.side = Side::Negative;
            }
        }
    }

    /// After an impact, and from the estimates before it: a condition whose firing had made it false
    /// may fire again. So a wall written with `when` takes its turn among impacts, as a contact does.
    pub(super) fn rearm_after_impact(&mut self, lane: &mut Lane<'_>) -> Result<(), Cause> {
        for &(event, _) in &self.conditions {
            let estimate = self.estimates[event];
            let is_false =
                if estimate.is_on_boundary() { estimate.rate < 0.0 } else { estimate.value < 0.0 };
            if self.firings[event] == Firing::Fired && is_false {
                (self.firings[event], lane.memory.states[event].side) =
                    (Firing::Idle, Side::Negative);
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
    pub(super) fn leave_condition(&self, lane: &mut Lane<'_>, event: usize) -> Result<(), Cause> {
        let (estimate, arrival, now) =
            (self.estimates[event], self.arrival[event], lane.point.time);
        let (crossed, event_state) = (lane.has_crossed(event), &mut lane.memory.states[event]);
        let fired = self.firings[event] == Firing::Fired;
        let is_leaving = estimate.is_on_boundary() && estimate.rate < 0.0;
        if is_leaving || !estimate.is_on_boundary() && estimate.value < -event_state.hysteresis {
            event_state.side = Side::Negative;
        } else if fired || !estimate.is_on_boundary() && estimate.value > 0.0 {
            event_state.side = Side::Positive;
        }
        if !fired {
            return Ok(());
        }
        // A flight of duration T that lands at the rate ġ has reached the height |ġ| T / 4.
        let is_slight = arrival.rate.abs() * (now - event_state.last_crossing).abs()
            <= BOUNCE_IN_NOISE * arrival.noise;
        event_state.zeno_count = if is_slight && event_state.side == Side::Negative {
            event_state.zeno_count + 1
        } else {
            0
        };
        // The last firing sent the gap back, and it has crossed again with ġ < 0, before it could
        // turn. Only the error of a method of low order does that, once bounces are shorter than a step.
        let never_rose = event_state.bounced && crossed && arrival.rate < 0.0;
        (event_state.last_crossing, event_state.bounced) = (now, is_leaving);
        if event_state.zeno_count > ZENO_LIMIT || never_rose {
            return Err(Cause::PileUp {
                event: lane.point.definition.events[event].label.to_string(),
            });
        }
        Ok(())
    }

    /// The way that a gap on its boundary is about to go, or zero if it stays there.
    fn departure_sign(&mut self, lane: &mut Lane<'_>, gap: usize) -> f64 {
        let estimate = self.estimates[gap];
        if estimate.rate != 0.0 {
            return estimate.rate;
        }
        // x ← x₀ + (h / k) f(x) for k = 4, 3, 2, 1 is the Taylor polynomial of a linear motion by Horner's
        // rule. That sees the first few derivatives, which is all that a sign needs.
        let by_span =
            if self.span.is_normal() { [1e-6 * self.span, 0.1 * self.span] } else { [1e-12, 1e3] };
        let [shortest, longest] =
            time_scales(lane.point, lane.rates, self.clock.direction).unwrap_or(by_span);
        let lengths = std::iter::successors(Some(1e-12 * shortest), |length| Some(30.0 * length));
        let mut probe = lane.point.clone();
        for length in lengths.take_while(|&length| length < 0.3 * longest).take(64) {
            let length = length * self.clock.direction;
            probe.time = lane.point.time;
            probe.state.copy_from_slice(&lane.point.state);
            for part in [0.25, 1.0 / 3.0, 0.5, 1.0] {
                let rates = probe.compute(Role::Derivative, &[]);
                probe.time = lane.point.time + part * length;
                (0..rates.len())
                    .for_each(|i| probe.state[i] = lane.point.state[i] + part * length * rates[i]);
            }
            EventFunctions::values(&probe, &mut self.values);
            let change = self.values[gap] - estimate.value;
            if change.abs() > 4.0 * estimate.band {
                return change;
            }
        }
        0.0
    }
}
