//! Stops a run that comes so near a singular mass matrix that rounding spoils its accelerations.
//!
//! With a relative pivot p they err by about ε / p, which step control does not always see. The
//! motion is fast there, so M is looked at only when the steps have become far shorter than they were.

use super::Engine;
use crate::error::Cause;
use crate::model::{Point, rank};
use crate::number::{LaneSet, Pack, Real, lane_of, set_lane};

pub(super) struct Conditioning<P> {
    /// The step below which M is next looked at.
    alarm: P,
    /// The positions at which each lane started.
    start: Vec<P>,
}

impl<P: Pack> Conditioning<P> {
    pub fn new(nq: usize) -> Self {
        Self { alarm: P::default(), start: vec![P::default(); nq] }
    }

    pub fn reset(&mut self, lane: usize, start: &Point) {
        self.alarm.lanes_mut()[lane] = 0.0;
        set_lane(&mut self.start, lane, &start.state);
    }

    /// The lanes whose next step is below a thousandth of their longest, or a quarter of that at the
    /// last look.
    #[inline(always)]
    pub fn alarmed<V: Real<Pack = P>>(&mut self, accepted: V, size: &P, proposal: &P) -> LaneSet {
        let alarm =
            (V::load(size).abs() * accepted * V::constant(1e-3)).at_least(V::load(&self.alarm));
        let excess = (alarm - V::load(proposal)) * accepted;
        excess.if_positive(V::load(proposal) * V::constant(0.25), alarm).store(&mut self.alarm);
        LaneSet(excess.positive_lanes())
    }
}

impl<P: Pack> Engine<P> {
    /// The failure to report if rounding in a lane's accelerations is above `error`, and was far less at
    /// its start. A model that is always ill-conditioned is left alone.
    pub(super) fn near_singularity(&mut self, lane: usize, error: f64) -> Option<Cause> {
        self.load(lane);
        let cause = rank::singularity(&self.point, f64::EPSILON / error)?;
        lane_of(&self.conditioning.start, lane, &mut self.point.state);
        rank::singularity(&self.point, 1e3 * f64::EPSILON / error).is_none().then_some(cause)
    }
}
