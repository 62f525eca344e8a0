//! What happens to one lane at a time: starts, restarts and failures.

use super::{Ending, Engine};
use crate::error::{Cause, Error};
use crate::model::{AnyModel, Point, start};
use crate::number::{Pack, lane_of, set_lane};
use crate::run::events::Occasion;
use crate::run::failure;
use crate::run::first_step::first_step;

impl<P: Pack> Engine<P> {
    /// Starts a run in a lane. It may end at once.
    pub fn start(&mut self, lane: usize, model: &AnyModel, project: bool) -> Result<(), Error> {
        start::begin(&mut self.point, model, self.clock.origin, project)?;
        self.check_motion(lane)?;
        for counter in [&mut self.steps, &mut self.stiffness] {
            counter.lanes_mut()[lane] = 0.0;
        }
        self.open_budget(lane);
        self.crawling.remove(lane);
        // Idle lanes get the same numbers, since stale or zero ones can send a kernel down slow paths.
        if self.step.live.is_empty() && self.ended.is_empty() {
            (0..P::WIDTH).for_each(|lane| self.store(lane));
        }
        let stopped = self.settle_start(lane, Occasion::Start)?;
        self.restart(lane, stopped);
        Ok(())
    }

    /// Chooses the constraint rows at `self.point`, and finds its rates.
    fn check_motion(&mut self, lane: usize) -> Result<(), Error> {
        self.choose_rows(lane);
        self.field.evaluations += 1;
        start::check_motion(&self.point, &mut self.rates)
    }

    /// Goes on from `self.point`, whose rates are in `self.rates`, with no memory of earlier steps.
    fn restart(&mut self, lane: usize, stopped: bool) {
        self.store(lane);
        if stopped {
            return self.end(lane, Ending::Stopped);
        }
        self.longest.lanes_mut()[lane] = self.field.histories[lane].longest_step();
        self.step.live.insert(lane);
        self.step.fresh.insert(lane);
        let length = self.method.fixed_step().unwrap_or_else(|| {
            self.field.evaluations += 1;
            first_step(&self.point, &self.rates, &self.method, self.clock.direction)
        });
        self.step.proposal.lanes_mut()[lane] = length;
        // A row left out may be needed as soon as the mechanism leaves a singular position.
        let lacks_rank = self.point.held[self.point.definition.layout.rows.clone()].contains(&0.0);
        let creep = (1e-7 * length).max(64.0 * self.clock.blur(self.point.time));
        let ceiling = if self.field.resting.has(lane) { length } else { f64::INFINITY };
        self.ceiling.lanes_mut()[lane] = if lacks_rank { creep } else { ceiling };
        self.aim(lane);
    }

    /// Sets the lane's horizon, or ends it if it is at the end of the run.
    pub(super) fn aim(&mut self, lane: usize) {
        self.horizon.lanes_mut()[lane] = self.next_pause(lane);
        if self.time(lane) == self.until {
            self.end(lane, Ending::Done);
        }
    }

    /// Moves the end of the run, for a lane that has not failed or stopped.
    pub fn continue_to(&mut self, lane: usize, until: f64) {
        self.until = until;
        self.take_ending(lane);
        self.step.live.insert(lane);
        self.aim(lane);
    }

    /// Replaces a lane's state and parameters in mid-run. After an error the lane is as it was.
    pub fn replace(&mut self, lane: usize, model: &AnyModel) -> Result<(), Error> {
        let before = self.lane(lane);
        let layout = &before.definition.layout;
        start::begin(&mut self.point, model, before.time, true)?;
        self.point.held[layout.captured.clone()]
            .copy_from_slice(&before.held[layout.captured.clone()]);
        self.check_motion(lane)?;
        let stopped = self.settle_start(lane, Occasion::Change)?;
        self.take_ending(lane);
        self.restart(lane, stopped);
        Ok(())
    }

    /// A copy of a lane at its present time.
    pub fn lane(&self, lane: usize) -> Point {
        let mut point = Point { time: self.time(lane), ..self.point.clone() };
        lane_of(&self.step.start, lane, &mut point.state);
        lane_of(&self.field.held, lane, &mut point.held);
        self.field.drive_point(lane, &mut point, self.time(lane));
        point
    }

    pub(super) fn load(&mut self, lane: usize) {
        self.point.time = self.time(lane);
        lane_of(&self.step.start, lane, &mut self.point.state);
        lane_of(&self.field.held, lane, &mut self.point.held);
        lane_of(&self.field.driven, lane, &mut self.point.driven);
        lane_of(&self.step.rates, lane, &mut self.rates);
    }

    pub(super) fn store(&mut self, lane: usize) {
        self.step.time.lanes_mut()[lane] = self.point.time;
        set_lane(&mut self.step.start, lane, &self.point.state);
        set_lane(&mut self.field.held, lane, &self.point.held);
        set_lane(&mut self.field.driven, lane, &self.point.driven);
        set_lane(&mut self.step.rates, lane, &self.rates);
        self.field.resting.remove(lane);
        if self.point.held[self.point.definition.layout.touching.clone()].contains(&1.0) {
            self.field.resting.insert(lane);
        }
    }

    pub(super) fn fail(&mut self, lane: usize, cause: Cause) {
        self.end(lane, Ending::Failed(Error::failed(self.time(lane), cause)));
    }

    /// Fails a lane whose step cannot be taken.
    pub(super) fn fail_step(&mut self, lane: usize) {
        self.load(lane);
        let [end, end_rates] = [&self.step.end, &self.step.end_rates]
            .map(|packs| packs.iter().map(|pack| pack.lanes()[lane]).collect::<Vec<_>>());
        let cause = match self.method.fixed_step() {
            Some(_) => failure::not_finite(&self.point, &end, &end_rates),
            None => failure::underflow(
                &self.point,
                &self.rates,
                &end,
                &end_rates,
                self.method.tolerance,
            ),
        };
        self.fail(lane, cause);
    }
}
