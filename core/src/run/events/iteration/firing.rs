//! Runs the bodies of events, and the impacts of contacts.

use super::super::state::Side;
use super::{EventIteration, Firing, Lane, Occasion};
use crate::error::Cause;
use crate::model::assembly;
use crate::model::constraint::contact::{Contact, contacts};
use crate::model::constraint::impact::{self, Closed};
use crate::model::constraint::project;
use crate::model::constraint::{Level, slack};
use crate::model::signature::Jump;
use crate::model::{Point, Role, rank};
use crate::run::Event;

/// Of the impacts at one instant, this many get an entry in the log; the last takes in the rest.
pub(crate) const MOST_LOGGED: usize = 256;
/// How many times in a row a contact may close while the clock all but stands still.
const ZENO_LIMIT: u32 = 10_000;

impl EventIteration {
    pub(super) fn would_stop(&mut self, lane: &Lane<'_>, event: usize) -> bool {
        lane.point.run(Role::Jump(event), &[], &mut self.jump);
        let Jump { fires, stops, .. } = Jump::read(&self.jump);
        fires > 0.0 && stops > 0.0
    }

    /// Runs an event's body if its guard holds. Says whether it changed anything, and whether it stops.
    pub(super) fn fire(
        &mut self,
        lane: &mut Lane<'_>,
        event: usize,
    ) -> Result<(bool, bool), Cause> {
        self.firings[event] = Firing::Fired;
        let stops = self.would_stop(lane, event);
        let Jump { fires, values, .. } = Jump::read(&self.jump);
        if fires <= 0.0 {
            return Ok((false, false));
        }
        let before = self.log.as_ref().map(|_| lane.point.variables());
        let point = &mut *lane.point;
        let rule = point.definition.events[event].clone();
        if let Some((&index, _)) =
            rule.writes.iter().zip(values).find(|(_, value)| !value.is_finite())
        {
            return Err(Cause::NotFinite {
                name: format!(
                    "{}, as `{}` sets it,",
                    point.definition.series[point.definition.layout.place_of(index)].name(),
                    rule.label
                ),
            });
        }
        let changed = point.assign(event, values);
        if changed && !point.definition.constraints.is_empty() {
            project(point);
            assembly::regain(point).map_err(|constraint| Cause::ConstraintLost { constraint })?;
        }
        if let (Some(log), Some(before)) = (&mut self.log, before) {
            log.push(entry(event, before, point));
        }
        Ok((changed, stops))
    }

    /// Finds how near counts as closed: what 10⁻³ of the absolute tolerance does to the gap, or less if
    /// the tolerance is loose. What is left of the gap and the speed of a resting contact counts too.
    pub(super) fn measure_contacts(&mut self, lane: &mut Lane<'_>) {
        let share = 1e-3 * (1e-6 / self.method.tolerance.relative).min(1.0);
        lane.functions.bound_about(lane.point, lane.rates, 0.0, share);
        let is_running = lane.occasion == Occasion::Step;
        for (event, flag) in contacts(&lane.point.definition) {
            let rests = is_running && lane.point.held[flag] > 0.0;
            let left = if rests { 4.0 * self.estimates[event].value.abs() } else { 0.0 };
            self.closeness[event] = lane.functions.spread(event).max(left);
        }
        self.rate_noise = if is_running { impact::drift(lane.point) } else { 0.0 };
    }

    fn closeness(&self, event: usize) -> f64 {
        self.closeness[event] + 64.0 * self.estimates[event].noise
    }

    pub(super) fn is_closed(&self, lane: &Lane<'_>, event: usize) -> bool {
        let hysteresis = lane.memory.states[event].hysteresis;
        self.estimates[event].value <= self.closeness(event) + hysteresis
    }

    /// Whether a closed contact is closing further.
    pub(super) fn is_striking(&self, lane: &Lane<'_>) -> bool {
        self.closed(lane).iter().any(|closed| self.estimates[closed.place.0].rate < 0.0)
    }

    fn closed(&self, lane: &Lane<'_>) -> Vec<Closed> {
        let closed =
            contacts(&lane.point.definition).filter(|&(event, _)| self.is_closed(lane, event));
        closed.map(|place| Closed { place, tolerance: self.closeness(place.0) }).collect()
    }

    /// Resolves the impacts of all closed contacts. Says whether there were any.
    pub(super) fn collide(&mut self, lane: &mut Lane<'_>) -> Result<bool, Cause> {
        let (closed, mut before, mut count) = (self.closed(lane), lane.point.variables(), 0);
        impact::collide(
            lane.point,
            &closed,
            self.clock.direction,
            &mut self.rate_noise,
            |event, point| {
                count += 1;
                match self.log.as_mut() {
                    Some(log) if count <= MOST_LOGGED => log.push(entry(
                        event,
                        std::mem::replace(&mut before, point.variables()),
                        point,
                    )),
                    Some(log) => {
                        log.last_mut().into_iter().for_each(|last| last.after = point.variables())
                    }
                    None => {}
                }
            },
        )?;
        if count > 0 {
            self.rearm_after_impact(lane)?;
        }
        Ok(count > 0)
    }

    /// Chooses the resting contacts. Says whether that changed anything.
    pub(super) fn rest(&mut self, lane: &mut Lane<'_>) -> Result<bool, Cause> {
        let mut closed = self.closed(lane);
        closed.retain(|closed| Some(closed.place.0) != lane.memory.released);
        for &Closed { place, .. } in &closed {
            let (event, depth) = (place.0, -self.estimates[place.0].value);
            let explained = self.closeness(event) + lane.memory.states[event].hysteresis;
            if depth > explained
                && depth
                    > explained
                        + 100.0 * self.tolerance_of(lane, event)
                        + overlap_allowed(lane.point, place)
            {
                return Err(Cause::Overlap {
                    contact: lane.point.definition.events[event].label.to_string(),
                    depth,
                });
            }
        }
        let touching = lane.point.definition.layout.touching.clone();
        let before = lane.point.held[touching.clone()].to_vec();
        if closed.is_empty() && !before.contains(&1.0) {
            return Ok(false);
        }
        // A method of first order cannot follow a bounce that is over within a few steps.
        let brief = self
            .method
            .fixed_step()
            .filter(|_| self.method.scheme().order() == 1)
            .map_or(0.0, |step| 4.0 * step);
        impact::choose_resting(lane.point, &closed, self.clock.direction, self.rate_noise, brief);
        Ok(before != lane.point.held[touching] || before.contains(&1.0))
    }

    pub(super) fn leave_contact(&self, lane: &mut Lane<'_>, event: usize) -> Result<(), Cause> {
        let rests = contacts(&lane.point.definition)
            .any(|(other, flag)| other == event && lane.point.held[flag] > 0.0);
        let (crossed, now, event_state) = (
            lane.has_crossed(event) || lane.memory.released == Some(event),
            lane.point.time,
            &mut lane.memory.states[event],
        );
        event_state.side = if rests { Side::Any } else { Side::Positive };
        if crossed {
            let is_stuck =
                (now - event_state.last_crossing).abs() <= 64.0 * self.clock.resolution(now);
            (event_state.last_crossing, event_state.zeno_count) =
                (now, if is_stuck { event_state.zeno_count + 1 } else { 0 });
        }
        if event_state.zeno_count > ZENO_LIMIT {
            return Err(Cause::PileUp {
                event: lane.point.definition.events[event].label.to_string(),
            });
        }
        Ok(())
    }
}

/// How far a contact may be broken by numbers that are given to six digits.
fn overlap_allowed(point: &Point, place: (usize, usize)) -> f64 {
    let (contact, scales) = (Contact::new(point, place), rank::inertial_scales(point));
    let of_motion = slack::of_motion(point, Level::Positions, &contact.normal().gradient, &scales);
    slack::of_terms(point, Role::Gaps)[place.0].max(of_motion)
}

fn entry(index: usize, before: Vec<f64>, point: &Point) -> Event {
    Event {
        index,
        name: point.definition.events[index].label.clone(),
        time: point.time,
        before,
        after: point.variables(),
    }
}
