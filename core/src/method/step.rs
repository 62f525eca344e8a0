//! What the driver and a method exchange.

use super::Dense;
use crate::method::RightHandSide;
use crate::number::{LaneSet, Pack, Real};

/// A method at work on one trajectory or on a block of them.
///
/// What happens in a lane must not depend on the other lanes, nor on how many there are.
pub(crate) trait Integrator<P>: Send {
    /// Tries a step in every live lane. Fills in `end`, `end_rates` and `accepted`, and for an
    /// adaptive method `proposal`, which must shrink after a rejection. It may shorten the step, by
    /// changing `size` and `end_time` together. With a fixed step, a rejection fails the run.
    fn attempt(&mut self, rhs: &mut RightHandSide<P>, step: &mut Step<P>);

    /// Gives the state within the step just attempted, for the accepted lanes.
    fn interpolate(&mut self, rhs: &mut RightHandSide<P>, step: &Step<P>, dense: &mut Dense<P>);
}

/// One step in each lane.
#[derive(Clone, Debug, Default)]
pub(crate) struct Step<P> {
    pub time: P,
    pub end_time: P,
    /// `end_time - time`: negative in backward time, and zero in a lane that is not live.
    pub size: P,
    pub start: Vec<P>,
    /// ẋ at the start.
    pub rates: Vec<P>,
    /// The lanes that hold a running trajectory. The others hold stale numbers.
    pub live: LaneSet,
    /// The lanes that have just started or jumped, for which a method forgets what it knew.
    pub fresh: LaneSet,
    /// The absolute tolerance of each variable, which is never zero.
    pub absolute: Vec<P>,
    /// The part of that which no shorter step would remove, as rounding causes it.
    pub noise: Vec<P>,
    /// Whether the driver wants `stiff` filled in.
    pub probes_stiffness: bool,

    pub end: Vec<P>,
    /// ẋ at the end.
    pub end_rates: Vec<P>,
    pub accepted: LaneSet,
    /// The length to try next; positive.
    pub proposal: P,
    /// The lanes in which stability, and not accuracy, limits the step.
    pub stiff: LaneSet,
}

impl<P: Pack> Step<P> {
    pub fn new(dimension: usize) -> Self {
        let zeros = vec![P::default(); dimension];
        Self {
            start: zeros.clone(),
            rates: zeros.clone(),
            end: zeros.clone(),
            absolute: zeros.clone(),
            noise: zeros.clone(),
            end_rates: zeros,
            ..Self::default()
        }
    }

    /// The error allowed in variable `i`, which goes from `a` to `b`: atolᵢ + rtol max(|a|, |b|).
    #[inline(always)]
    pub fn allowed<V: Real<Pack = P>>(&self, relative: f64, i: usize, a: V, b: V) -> V {
        a.abs().at_least(b.abs()).mul_add(V::constant(relative), V::load(&self.absolute[i]))
    }
}
