//! The driver: starts lanes, steps them, and says how each ends.
//!
//! A step has two halves. [`Engine::attempt`] leaves it open, so that outputs can be read from
//! within it; [`Engine::commit`] moves to its end and does whatever is due there.

mod advance;
mod budget;
mod constraints;
mod interruptions;
mod lanes;
mod passage;

use super::Field;
use super::clock::Clock;
use super::events::history::History;
use super::projection::Projection;
use super::rows::Rows;
use crate::method::{Dense, Integrator, Step};
use crate::model::{Definition, Point};
use crate::number::{LaneSet, Pack};
use crate::{Error, Method};
use budget::Allowance;
use interruptions::Interruptions;
pub(crate) use passage::Passage;

/// Why a lane is no longer live.
#[derive(Clone, Debug)]
pub(crate) enum Ending {
    /// It reached the end of the run.
    Done,
    /// An event stopped it.
    Stopped,
    Failed(Error),
}

pub(crate) struct Engine<P> {
    pub field: Field<P>,
    pub step: Step<P>,
    pub clock: Clock,
    /// Where the run ends.
    pub until: f64,
    /// The accepted steps of each lane.
    pub steps: P,
    /// How many more each may take before its budget is looked at.
    portion: P,
    allowances: Vec<Allowance>,
    /// The lanes that have been crawling through a stiff problem.
    pub crawling: LaneSet,
    /// The lanes with an ending that has not been taken.
    pub ended: LaneSet,
    endings: Vec<Option<Ending>>,
    pub method: Method,
    integrator: Box<dyn Integrator<P>>,
    dense: Dense<P>,
    interpolated: bool,
    /// The time that the next step must not pass.
    horizon: P,
    /// The longest that the next step may be. It doubles with every step.
    ceiling: P,
    /// The longest that any step may be.
    longest: P,
    /// Up for each step that stability limits, and down for the others.
    stiffness: P,
    projection: Option<Projection<P>>,
    rows: Vec<Rows>,
    /// The lanes that are being extrapolated past a singular position.
    pub coasting: LaneSet,
    interruptions: Option<Box<Interruptions<P>>>,
    /// The instants that have been settled, where they are kept, each with the length that the log
    /// had on arrival.
    passages: Option<Vec<(Passage, usize)>>,
    /// Room for one lane and its rates.
    point: Point,
    rates: Vec<f64>,
}

impl<P: Pack> Engine<P> {
    /// Checks the settings. `until` may be infinite.
    pub fn new(
        definition: &Definition,
        method: Method,
        from: f64,
        until: f64,
    ) -> Result<Self, Error> {
        let clock = Clock::new(from, until)?;
        method.check(from, until)?;
        let dimension = definition.layout.dimension;
        let mut field = Field::new(definition);
        field.histories.fill(History::new(definition, method.scheme().order()));
        Ok(Self {
            integrator: method.scheme().integrator(
                definition,
                method.tolerance,
                method.fixed_step().is_none(),
            )?,
            field,
            step: Step::new(dimension),
            clock,
            until,
            steps: P::default(),
            portion: P::default(),
            allowances: vec![Allowance::default(); P::WIDTH],
            crawling: LaneSet::NONE,
            ended: LaneSet::NONE,
            endings: vec![None; P::WIDTH],
            method,
            dense: Dense::new(dimension),
            interpolated: false,
            horizon: P::default(),
            ceiling: P::default(),
            longest: P::splat(f64::INFINITY),
            stiffness: P::default(),
            interruptions: definition
                .is_hybrid()
                .then(|| Box::new(Interruptions::new(definition, clock, method))),
            projection: Projection::new(definition),
            coasting: LaneSet::NONE,
            rows: vec![Rows::default(); P::WIDTH],
            passages: None,
            point: Point::new(definition),
            rates: vec![0.0; dimension],
        })
    }

    /// The state within the open step, for the accepted lanes.
    #[inline]
    pub fn interpolate(&mut self) {
        if !std::mem::replace(&mut self.interpolated, true) {
            self.integrator.interpolate(&mut self.field, &self.step, &mut self.dense);
            self.interpolate_coasts();
        }
    }

    /// What [`interpolate`](Self::interpolate) found.
    pub fn dense(&self) -> &Dense<P> {
        &self.dense
    }

    pub fn time(&self, lane: usize) -> f64 {
        self.step.time.lanes()[lane]
    }

    pub fn has_failed(&self, lane: usize) -> bool {
        matches!(self.endings[lane], Some(Ending::Failed(_)))
    }

    pub fn ending(&self, lane: usize) -> Option<&Ending> {
        self.endings[lane].as_ref()
    }

    pub fn take_ending(&mut self, lane: usize) -> Option<Ending> {
        self.ended.remove(lane);
        self.endings[lane].take()
    }

    fn end(&mut self, lane: usize, ending: Ending) {
        self.step.live.remove(lane);
        self.step.accepted.remove(lane);
        self.ended.insert(lane);
        self.endings[lane] = Some(ending);
    }
}
