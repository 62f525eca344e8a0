//! What an analysis needs from a run beyond its series: each instant in full, and access to the state.

use super::Engine;
use crate::model::Point;
use crate::number::{Pack, lane_of};
use crate::run::Event;
use crate::run::events::Occasion;

/// One lane's way through an instant at which its steps paused.
pub(crate) struct Passage {
    pub lane: usize,
    /// The lane before anything happened.
    pub arrival: Point,
    /// The gaps whose crossing brought the instant about.
    pub crossings: Vec<usize>,
    pub events: Vec<Event>,
}

impl<P: Pack> Engine<P> {
    /// Keeps a [`Passage`] for each instant from now on. They take over the log.
    pub fn keep_passages(&mut self) {
        self.keep_log();
        self.passages = Some(Vec::new());
    }

    pub(super) fn note_arrival(&mut self, lane: usize, occasion: Occasion) {
        if self.passages.is_none() {
            return;
        }
        let logged = self.log().map_or(0, |log| log.len());
        if let (Some(passages), Some(interruptions)) = (&mut self.passages, &self.interruptions) {
            let crossings = interruptions.memories[lane].crossings.iter();
            let crossings =
                crossings.filter(|_| occasion == Occasion::Step).map(|each| each.gap).collect();
            let arrival = self.point.clone();
            passages.push((Passage { lane, arrival, crossings, events: Vec::new() }, logged));
        }
    }

    /// The passages since the last call, latest first. A start or a commit makes at most one a lane.
    pub fn take_passages(&mut self) -> Vec<Passage> {
        let kept = self.passages.as_mut().map(std::mem::take).unwrap_or_default();
        let complete = |(passage, logged): (Passage, usize)| Passage {
            events: self.log().map(|log| log.split_off(logged)).unwrap_or_default(),
            ..passage
        };
        kept.into_iter().rev().map(complete).collect()
    }

    /// Brings the rates up to date, after the caller has changed components of `step.start` that no
    /// gap or constraint reads.
    pub fn refresh_rates(&mut self) {
        self.field.anchor = self.step.time;
        self.field.rates(&self.step.time, &self.step.start, &mut self.step.rates);
    }

    /// Puts `point`, which holds what the lane holds, at θ in the lane's open step.
    pub fn place(&self, lane: usize, theta: f64, point: &mut Point) {
        let (start, size) = (self.time(lane), self.step.size.lanes()[lane]);
        point.time = theta.mul_add(size, start);
        lane_of(&self.field.held, lane, &mut point.held);
        self.dense.state(lane, theta, &mut point.state);
        self.field.drive_point(lane, point, start);
    }

    /// The θ at which a lane's open step ends: 1, unless it has been cut.
    pub fn reach(&self, lane: usize) -> f64 {
        (self.step.end_time.lanes()[lane] - self.time(lane)) / self.step.size.lanes()[lane]
    }
}
