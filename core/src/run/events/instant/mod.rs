//! Everything that happens at one instant of one lane.

mod conditions;
mod firing;
mod switches;

pub(crate) use firing::MOST_LOGGED;

use super::history::History;
use super::meter::ROUNDING;
use super::watch::Owner;
use super::{Memory, Meter};
use crate::Method;
use crate::error::Cause;
use crate::model::blueprint::Trigger;
use crate::model::{Definition, Point, Role};
use crate::run::Event;
use crate::run::clock::Clock;
use crate::run::field::drive_point;

/// Why a lane has paused.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Occasion {
    /// The run begins.
    Start,
    /// A step has ended at a crossing, a tick, a breakpoint or the end.
    Step,
    /// The caller has changed the state or the parameters.
    Change,
}

/// What an instant did.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Settled {
    /// Whether the state or the equations changed.
    pub jumped: bool,
    pub stopped: bool,
}

/// One gap, as it stands.
#[derive(Clone, Copy, Debug, Default)]
struct Reading {
    value: f64,
    /// In the direction of integration; zero where rounding could give either sign.
    rate: f64,
    /// Within this of zero it is on its boundary.
    band: f64,
    /// The part of the band that is rounding; the rest is the slack that it crossed with.
    noise: f64,
}

impl Reading {
    fn is_on_boundary(self) -> bool {
        self.value.abs() <= self.band
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Turn {
    #[default]
    Idle,
    Due,
    Fired,
}

/// Room to settle an instant in.
pub(crate) struct Instant {
    clock: Clock,
    method: Method,
    values: Vec<f64>,
    readings: Vec<Reading>,
    /// The readings on arrival.
    arrival: Vec<Reading>,
    turns: Vec<Turn>,
    jump: Vec<f64>,
    /// How often impacts have armed a condition again, and the closing rate that is rounding to them.
    rounds: u32,
    rate_noise: f64,
    /// The events that have fired, where a log is kept.
    pub log: Option<Vec<Event>>,
}

/// The lane that is being settled.
struct Lane<'a> {
    point: &'a mut Point,
    /// ẋ at the point, as of the latest reading.
    rates: &'a mut [f64],
    memory: &'a mut Memory,
    history: &'a History,
    meter: &'a mut Meter,
    occasion: Occasion,
}

impl Lane<'_> {
    fn has_crossed(&self, gap: usize) -> bool {
        self.memory.crossings.iter().any(|crossing| crossing.gap == gap)
    }

    fn refresh_rates(&mut self) {
        drive_point(self.point, self.history, self.point.time);
        self.point.run(Role::Derivative, &[], self.rates);
    }
}

impl Instant {
    pub fn new(definition: &Definition, clock: Clock, method: Method) -> Self {
        let gaps = definition.events.len() + definition.switches.len();
        let readings = vec![Reading::default(); gaps];
        let (turns, jump) = (
            vec![Turn::Idle; definition.events.len()],
            vec![0.0; 2 + definition.layout.variables()],
        );
        Self {
            clock,
            method,
            values: vec![0.0; gaps],
            arrival: readings.clone(),
            readings,
            turns,
            jump,
            rounds: 0,
            rate_noise: 0.0,
            log: None,
        }
    }

    /// Fires what is due, in source order and each once; chooses the resting contacts and the
    /// switches; and sets every watch for the motion that follows, whose ẋ it leaves in `rates`.
    pub(in crate::run) fn settle(
        &mut self,
        occasion: Occasion,
        point: &mut Point,
        rates: &mut [f64],
        memory: &mut Memory,
        history: &History,
        meter: &mut Meter,
    ) -> Result<Settled, Cause> {
        let lane = &mut Lane { point, rates, memory, history, meter, occasion };
        let mut settled = Settled::default();
        self.arrival.fill(Reading { value: f64::NAN, ..Reading::default() });
        self.read(lane);
        for crossing in lane.memory.crossings.iter().filter(|crossing| crossing.is_smooth) {
            let reading = &mut self.readings[crossing.gap];
            reading.band = reading.band.max(reading.value.abs());
        }
        self.arrival.copy_from_slice(&self.readings);
        self.turns.fill(Turn::Idle);
        (self.rounds, self.rate_noise) = (0, 0.0);
        lane.memory
            .schedule
            .take_due(lane.point.time, self.clock, |event| self.turns[event] = Turn::Due);
        settled.jumped = self.turn_switches(lane)? | self.align_switches(lane);
        let has_contacts = !lane.point.definition.layout.touching.is_empty();
        // What rests at the start is part of the start, and not something that then happens.
        if has_contacts
            && occasion != Occasion::Step
            && !self.is_striking(lane)
            && self.rest(lane)?
        {
            self.read(lane);
            self.align_switches(lane);
            self.arrival.copy_from_slice(&self.readings);
        }
        self.greet_conditions(lane);
        let (mut may_collide, mut may_rest) = (has_contacts, has_contacts);
        loop {
            let events = &lane.point.definition.events;
            let is_contact = |event: usize| events[event].trigger == Trigger::Contact;
            let is_next = |&event: &usize| {
                self.turns[event] == Turn::Due
                    || is_contact(event) && may_collide && self.is_closed(lane, event)
            };
            let changed = match (0..events.len()).find(is_next) {
                Some(event) if is_contact(event) => {
                    may_collide = false;
                    self.collide(lane)?
                }
                Some(event) => {
                    let (changed, stops) = self.fire(lane, event)?;
                    if stops {
                        return Ok(Settled { jumped: true, stopped: true });
                    }
                    may_collide |= changed && has_contacts;
                    may_rest |= changed && has_contacts;
                    changed
                }
                None if std::mem::take(&mut may_rest) => self.rest(lane)?,
                None => break,
            };
            if changed {
                settled.jumped = true;
                self.read(lane);
                self.align_switches(lane);
                self.retest_conditions(lane);
            }
        }
        self.set_watches(lane)?;
        lane.memory.crossings.clear();
        lane.memory.released = None;
        Ok(settled)
    }

    fn read(&mut self, lane: &mut Lane<'_>) {
        lane.refresh_rates();
        Meter::values(lane.point, &mut self.values);
        lane.meter.bound_about(lane.point, lane.rates, ROUNDING);
        // The state at a cut carries the rounding of the whole polynomial up to it.
        let blur = self.clock.blur(lane.point.time) + 64.0 * f64::EPSILON * lane.memory.elapsed;
        for (gap, reading) in self.readings.iter_mut().enumerate() {
            let slope = lane.meter.gaps[gap].slope;
            let is_signed =
                (slope.low > 0.0 || slope.high < 0.0) && (slope.high - slope.low).is_finite();
            let rate =
                if is_signed { self.clock.direction * (slope.low + slope.high) / 2.0 } else { 0.0 };
            let slack = if lane.has_crossed(gap) { lane.memory.watches[gap].slack } else { 0.0 };
            let noise = lane.meter.spread(gap) + rate.abs() * blur;
            let value = self.values[gap];
            *reading = match self.arrival[gap] {
                // A jump that leaves the gap alone leaves it as near its boundary as it came.
                arrival if arrival.value == value => Reading { rate, ..arrival },
                _ => Reading { value, rate, band: noise + slack, noise },
            };
        }
    }

    /// How much of a gap the integrator's error could account for.
    fn tolerance_of(&self, lane: &mut Lane<'_>, gap: usize) -> f64 {
        lane.meter.bound_about(lane.point, lane.rates, self.method.tolerance);
        lane.meter.spread(gap)
    }

    fn set_watches(&mut self, lane: &mut Lane<'_>) -> Result<(), Cause> {
        let layout = &lane.point.definition.layout;
        let drifts = !layout.rows.is_empty() || !layout.touching.is_empty();
        for gap in 0..self.readings.len() {
            let reading = self.readings[gap];
            let owner = Owner::of(&lane.point.definition, gap);
            match owner {
                Owner::Event(Trigger::Every) => continue,
                Owner::Event(Trigger::When { .. }) => self.watch_condition(lane, gap)?,
                Owner::Event(Trigger::Contact) => self.watch_contact(lane, gap)?,
                Owner::Switch(flag) => Self::watch_switch(lane, gap, flag),
            }
            // Between projections, a gap that a constraint holds at zero wanders by the tolerance.
            let wanders = drifts && reading.rate == 0.0 && reading.is_on_boundary();
            let band = reading.noise + if wanders { self.tolerance_of(lane, gap) } else { 0.0 };
            let watch = &mut lane.memory.watches[gap];
            let margin =
                watch.signs().iter().map(|sign| sign * reading.value).fold(f64::INFINITY, f64::min);
            watch.slack =
                if margin > band { 0.0 } else { (band - margin.min(0.0)).max(f64::MIN_POSITIVE) };
        }
        Ok(())
    }
}
