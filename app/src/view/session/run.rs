//! A run and its cloud, kept in step.

use std::time::{Duration, Instant};

use super::copies::Copies;
use super::playback::Playback;
use crate::scene::{Framing, Stage};
use crate::view::protocol::{Header, Status};

/// One answer plays at most this many seconds at the usual speed.
const LONGEST_ADVANCE: f64 = 100.0;

pub(super) struct LiveRun {
    pub playback: Playback,
    pub copies: Option<Copies>,
}

impl LiveRun {
    /// Plays `advance` of the model's time, or as much as `time_budget` allows, and adds the rows.
    pub(super) fn play(
        &mut self,
        framing: &Framing,
        advance: f64,
        time_budget: Duration,
        header: &mut Header,
        numbers: &mut Vec<f64>,
    ) {
        let deadline = Instant::now() + time_budget;
        let wanted =
            self.playback.point().time() + advance.clamp(0.0, LONGEST_ADVANCE * framing.pace);
        let reachable = self
            .copies
            .as_mut()
            .map_or(wanted, |copies| copies.reach(&framing.stage, wanted, deadline));
        // The one run gets time of its own, so that it keeps up with the cloud.
        let deadline = deadline.max(Instant::now() + time_budget / 5);
        self.playback.play(framing, reachable, deadline, header, numbers);
        header.lagging = self.playback.point().time() < wanted && header.status == Status::Running;
    }

    /// Adds the scene and the cloud as they are now.
    pub(super) fn describe(
        &self,
        stage: &Stage,
        density: Option<usize>,
        header: &mut Header,
        numbers: &mut Vec<f64>,
    ) {
        let point = self.playback.point();
        numbers.extend(stage.scene(point));
        if let Some(copies) = &self.copies {
            copies.describe(stage, point.time(), density, header, numbers);
        }
    }
}
