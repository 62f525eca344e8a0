//! Many copies of a model, advanced together on SIMD lanes.

use std::fmt;

use crate::model::{AnyModel, Kind, Point};
use crate::number::{Block, LaneSet, Pack};
use crate::run::{Ending, Engine};
use crate::{Error, Method, Variable};

/// Copies of a model that the caller advances in step, to be watched as they part.
///
/// Where an [`Ensemble`](crate::Ensemble) runs each sample to its end and forgets it, a cloud holds
/// every copy's present state. A copy that stops stays where it is, and one that fails drops out.
///
/// ```
/// use leastaction::__private::Cloud;
/// use leastaction::prelude::*;
///
/// model! {
///     struct Decay {
///         state x = 1;
///         der(x) = -x;
///     }
/// }
///
/// let model = AnyModel::new(&Decay::default());
/// let x = &model.find("x")?[0];
/// let mut cloud = Cloud::new(&model, Method::default(), 0.0, 100, |i, copy| copy.assign(x, i as f64))?;
/// cloud.advance_to(2_f64.ln())?;
/// assert!((cloud.points().flatten().last().unwrap().state()[0] - 49.5).abs() < 1e-6);
/// # Ok::<(), leastaction::Error>(())
/// ```
pub struct Cloud {
    model: AnyModel,
    blocks: Vec<Engine<Block>>,
    /// Whether each copy had a valid start.
    started: Vec<bool>,
    time: f64,
}

impl Cloud {
    /// Starts `copies` copies at time `from`, each as `vary` leaves it and moved onto the constraints.
    ///
    /// The method's budget of steps applies to each advance. It is an error if no copy can start.
    pub fn new(
        model: &AnyModel,
        method: impl Into<Method>,
        from: f64,
        copies: usize,
        mut vary: impl FnMut(usize, &mut AnyModel),
    ) -> Result<Self, Error> {
        let method = method.into();
        let block = |_| Engine::new(&model.definition, method, from, f64::INFINITY);
        let mut blocks =
            (0..copies.div_ceil(Block::WIDTH)).map(block).collect::<Result<Vec<_>, _>>()?;
        let mut refusal = None;
        let start = |index| {
            let mut copy = model.clone();
            vary(index, &mut copy);
            let started = blocks[index / Block::WIDTH].start(index % Block::WIDTH, &copy, true);
            started.map_err(|error| refusal = Some(error)).is_ok()
        };
        let started: Vec<bool> = (0..copies).map(start).collect();
        match refusal {
            Some(error) if !started.contains(&true) => Err(error),
            _ => Ok(Self { model: model.clone(), blocks, started, time: from }),
        }
    }

    /// The time that the copies have reached.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Steps every copy forward to exactly `time`.
    pub fn advance_to(&mut self, time: f64) -> Result<(), Error> {
        if !(time >= self.time && time.is_finite()) {
            return Err(Error::invalid(
                "time",
                format!("{time} does not lie ahead of t = {}", self.time),
            ));
        }
        for (engine, started) in self.blocks.iter_mut().zip(self.started.chunks(Block::WIDTH)) {
            engine.renew_budget();
            for lane in (0..started.len()).filter(|&lane| started[lane]) {
                if matches!(engine.ending(lane), None | Some(Ending::Done)) {
                    engine.continue_to(lane, time);
                }
            }
            while !engine.step.live.is_empty() {
                step_live_lanes(engine);
            }
        }
        self.time = time;
        Ok(())
    }

    /// Each copy as it is now, or `None` for one that has dropped out.
    pub fn points(&self) -> impl Iterator<Item = Option<Point>> {
        self.started.iter().enumerate().map(|(index, &started)| {
            let (engine, lane) = (&self.blocks[index / Block::WIDTH], index % Block::WIDTH);
            (started && !engine.has_failed(lane)).then(|| engine.lane(lane))
        })
    }

    /// Goes on with these parameters changed in every copy. One for which they are not valid drops out.
    pub fn set_parameters(&mut self, changes: &[(&Variable, f64)]) -> Result<(), Error> {
        let is_ours = |one: &Variable| {
            one.kind() == Kind::Parameter && self.model.parameters().get(one.index()) == Some(one)
        };
        if let Some((stranger, _)) = changes.iter().find(|(variable, _)| !is_ours(variable)) {
            return Err(Error::invalid(stranger.name(), "it is not a parameter of this model"));
        }
        let points: Vec<_> =
            self.points().enumerate().filter_map(|(index, point)| Some((index, point?))).collect();
        for (index, point) in points {
            let (engine, lane) = (&mut self.blocks[index / Block::WIDTH], index % Block::WIDTH);
            self.model
                .parameters
                .copy_from_slice(&point.held[point.definition.layout.parameters.clone()]);
            self.model.start_from(&point.variables());
            changes.iter().for_each(|&(variable, value)| self.model.assign(variable, value));
            if !matches!(engine.ending(lane), Some(Ending::Stopped))
                && engine.replace(lane, &self.model).is_err()
            {
                engine.step.live.remove(lane);
                self.started[index] = false;
            }
        }
        Ok(())
    }
}

/// One step, after which the lanes that were waiting can go on as they would have.
fn step_live_lanes(engine: &mut Engine<Block>) {
    let (waiting, proposals) =
        (LaneSet::all::<Block>().without(engine.step.live), engine.step.proposal);
    engine.attempt();
    engine.commit();
    for lane in waiting {
        // An integrator takes an idle lane for a finished one, and keeps nothing of it.
        engine.step.proposal.lanes_mut()[lane] = proposals.lanes()[lane];
        engine.step.fresh.insert(lane);
    }
}

impl fmt::Debug for Cloud {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cloud")
            .field("copies", &self.started.len())
            .field("time", &self.time)
            .finish_non_exhaustive()
    }
}
