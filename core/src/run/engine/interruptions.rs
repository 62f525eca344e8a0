//! Where the driver meets events, switches and delays.

use super::{Ending, Engine};
use crate::Method;
use crate::error::{Cause, Error};
use crate::model::Definition;
use crate::model::blueprint::Trigger;
use crate::number::{LaneSet, Pack, lane_of, set_lane};
use crate::run::Event;
use crate::run::clock::Clock;
use crate::run::events::{
    Instant, Memory, Occasion, Path, Schedule, Screen, Search, contact, find_release,
};
use crate::run::first_step::first_step;

pub(super) struct Interruptions<P> {
    pub(super) memories: Vec<Memory>,
    /// Absent where there is no gap to watch.
    screen: Option<Screen<P>>,
    search: Search,
    instant: Instant,
    path: Path,
    /// The lanes whose open step has been cut.
    cut: LaneSet,
}

impl<P: Pack> Interruptions<P> {
    pub fn new(definition: &Definition, clock: Clock, method: Method) -> Self {
        let search = Search::new(definition);
        let has_gaps = !definition.switches.is_empty()
            || definition.events.iter().any(|event| event.trigger != Trigger::Every);
        Self {
            memories: vec![Memory::new(definition); P::WIDTH],
            screen: has_gaps.then(|| Screen::new(definition, &search.meter)),
            search,
            instant: Instant::new(definition, clock, method),
            path: Path::new(definition.layout.dimension),
            cut: LaneSet::NONE,
        }
    }
}

impl<P: Pack> Engine<P> {
    /// Logs the events from now on.
    pub fn keep_log(&mut self) {
        if let Some(interruptions) = &mut self.interruptions {
            interruptions.instant.log = Some(Vec::new());
        }
    }

    /// The events since the log was last emptied.
    pub fn log(&mut self) -> Option<&mut Vec<Event>> {
        self.interruptions.as_mut()?.instant.log.as_mut()
    }

    /// The next time at which a lane must pause.
    pub(super) fn next_pause(&self, lane: usize) -> f64 {
        let Some(interruptions) = &self.interruptions else { return self.until };
        let tick = interruptions.memories[lane].schedule.next_before(self.until, self.clock);
        self.field.histories[lane].next_before(tick, self.clock)
    }

    /// Does what is due where `self.point` begins a run, or has been changed by the caller. Says
    /// whether the run stops there.
    pub(super) fn settle_start(&mut self, lane: usize, occasion: Occasion) -> Result<bool, Error> {
        self.note_arrival(lane, occasion);
        let Some(interruptions) = &mut self.interruptions else { return Ok(false) };
        let schedule = Schedule::new(&self.point, self.clock, occasion == Occasion::Change)?;
        let Interruptions { memories, instant, search, .. } = &mut **interruptions;
        let (memory, history) = (&mut memories[lane], &mut self.field.histories[lane]);
        let before = (occasion == Occasion::Change).then(|| (memory.clone(), history.clone()));
        if !self.point.definition.delays.is_empty() {
            if before.is_some() {
                history.take_lags(&self.point)?
            } else {
                history.begin(&self.point, self.clock)?
            }
        }
        memory.watches.fill(Default::default());
        memory.crossings.clear();
        memory.released = None;
        (memory.schedule, memory.elapsed) = (schedule, 0.0);
        let settled = instant.settle(
            occasion,
            &mut self.point,
            &mut self.rates,
            memory,
            history,
            &mut search.meter,
        );
        if let (Err(_), Some(before)) = (&settled, before) {
            (*memory, *history) = before;
        }
        self.follow(lane);
        settled.map(|settled| settled.stopped).map_err(|cause| match cause {
            Cause::Overlap { contact, depth } => {
                Error::invalid(contact, format!("the start breaks this contact by {depth:.3e}"))
            }
            cause => Error::failed(self.point.time, cause),
        })
    }

    fn follow(&mut self, lane: usize) {
        if let Some(Interruptions { screen: Some(screen), memories, .. }) =
            self.interruptions.as_deref_mut()
        {
            screen.follow(lane, &memories[lane].watches);
        }
    }

    /// Cuts each accepted lane's open step at its first crossing.
    pub(super) fn cut_steps(&mut self) {
        let has_delays = !self.field.definition.delays.is_empty();
        if self.step.accepted.is_empty()
            || !has_delays && self.interruptions.as_ref().is_none_or(|each| each.screen.is_none())
        {
            return;
        }
        self.interpolate();
        let screen = self.interruptions.as_mut().and_then(|each| each.screen.as_mut());
        let doubtful = screen.map_or(LaneSet::NONE, |screen| {
            screen.doubtful(&self.step, &self.dense, &self.field.held)
        });
        let closer_look = if has_delays {
            self.step.accepted
        } else {
            doubtful.or(self.field.resting.and(self.step.accepted))
        };
        for lane in closer_look {
            self.cut_step(lane, doubtful.has(lane));
            self.follow(lane);
        }
    }

    fn cut_step(&mut self, lane: usize, is_doubtful: bool) {
        self.load(lane);
        let Some(Interruptions { memories, search, path, cut, .. }) =
            self.interruptions.as_deref_mut()
        else {
            return;
        };
        let (step, history, memory) =
            (&mut self.step, &mut self.field.histories[lane], &mut memories[lane]);
        self.dense.extract(lane, &mut path.dense);
        lane_of(&step.end, lane, &mut path.end);
        [path.time, path.end_time, path.size] =
            [&step.time, &step.end_time, &step.size].map(|pack| pack.lanes()[lane]);

        let (mut theta, mut released) = (None, None);
        if self.field.resting.has(lane) {
            let release = find_release(path, &mut self.point, history);
            let flags = &self.point.held;
            let mut resting =
                contact::contacts(&self.point.definition).filter(|&(_, flag)| flags[flag] > 0.0);
            released = release.at.and_then(|(at, place)| Some((at, resting.nth(place)?.0)));
            theta = released.map(|(at, _)| at);
            // The ceiling doubles when the step is committed.
            let ceiling = &mut self.ceiling.lanes_mut()[lane];
            let least = 1e-7 * (path.end_time - self.clock.origin).abs();
            if self.method.fixed_step().is_none() {
                *ceiling = if release.is_resolved {
                    ceiling.min(path.size.abs()).max(*ceiling / 2.0)
                } else {
                    (0.3 * path.size.abs()).max(least)
                };
            }
        }
        if is_doubtful {
            theta = search
                .run(
                    path,
                    theta.unwrap_or(1.0),
                    &mut self.point,
                    history,
                    memory,
                    self.method.tolerance,
                )
                .or(theta);
        }
        if let Some(theta) = theta {
            path.place(theta, &mut self.point);
            let horizon = self.horizon.lanes()[lane];
            step.end_time.lanes_mut()[lane] = if self.clock.has_reached(self.point.time, horizon) {
                horizon
            } else {
                self.point.time
            };
            set_lane(&mut step.end, lane, &self.point.state);
            memory.elapsed = theta * path.size.abs();
            memory.released = released.filter(|&(at, _)| at == theta).map(|(_, event)| event);
            let proposal = &mut step.proposal.lanes_mut()[lane];
            *proposal = proposal.min(path.size.abs().max(*proposal * theta));
            cut.insert(lane);
        }
        if !self.point.definition.delays.is_empty() {
            history.push(path, step.end_time.lanes()[lane], &self.point.held);
        }
    }

    /// After a commit: keeps resting contacts closed, and does what is due in the lanes that have
    /// been cut or have come to a pause.
    pub(super) fn settle_steps(&mut self, paused: LaneSet) {
        let Some(interruptions) = &mut self.interruptions else { return };
        let paused = paused.or(std::mem::take(&mut interruptions.cut)).and(self.step.accepted);
        for lane in paused.or(self.field.resting.and(self.step.accepted)) {
            self.load(lane);
            if self.field.resting.has(lane) {
                contact::close(&mut self.point);
                self.store(lane);
            }
            if paused.has(lane) {
                self.settle_step(lane);
            } else {
                self.field.drive_point(lane, &mut self.point, self.step.time.lanes()[lane]);
                self.point.run(crate::model::Role::Derivative, &[], &mut self.rates);
                self.store(lane);
            }
        }
    }

    fn settle_step(&mut self, lane: usize) {
        self.note_arrival(lane, Occasion::Step);
        let Some(Interruptions { memories, instant, search, .. }) =
            self.interruptions.as_deref_mut()
        else {
            return;
        };
        let (memory, history) = (&mut memories[lane], &mut self.field.histories[lane]);
        history.pass(self.point.time, self.clock);
        let settled = instant.settle(
            Occasion::Step,
            &mut self.point,
            &mut self.rates,
            memory,
            history,
            &mut search.meter,
        );
        memory.elapsed = 0.0;
        self.field.evaluations += 1;
        let settled = match settled {
            Ok(settled) => settled,
            Err(cause) => return self.fail(lane, cause),
        };
        if settled.jumped {
            history.mark(self.point.time, 0);
            self.rows[lane].forget();
            self.coasting.remove(lane);
        }
        let was_resting = self.field.resting.has(lane);
        self.store(lane);
        if settled.stopped {
            return self.end(lane, Ending::Stopped);
        }
        self.follow(lane);
        self.step.fresh.insert(lane);
        if self.field.resting.has(lane) && !was_resting {
            // Steps that grow from a short one cannot miss the rhythm of the contact's force.
            let first = || first_step(&self.point, &self.rates, &self.method, self.clock.direction);
            self.ceiling.lanes_mut()[lane] =
                self.method.fixed_step().map_or_else(first, |_| f64::INFINITY);
        }
        self.aim(lane);
    }
}
