//! Everything but accuracy that limits a step, and the choice of where each step ends.

use crate::clock::{Clock, INSTANT};
use crate::method::Step;
use crate::number::{LaneSet, Pack, Real};

pub(super) struct StepLimits<P> {
    clock: Clock,
    fixed_step: Option<f64>,
    /// Where the run ends.
    t_end: f64,
    /// The time that the next step must not pass: the end, a tick or a delay's breakpoint.
    t_stop: P,
    /// The longest that the next step may be, for a passing reason. It doubles with every step.
    h_max: P,
    /// The shortest lag, which no step may exceed.
    h_lag: P,
}

impl<P: Pack> StepLimits<P> {
    pub fn new(clock: Clock, t_end: f64, fixed_step: Option<f64>) -> Self {
        let (t_stop, h_max, h_lag) = (P::default(), P::default(), P::splat(f64::INFINITY));
        Self { clock, fixed_step, t_end, t_stop, h_max, h_lag }
    }

    pub fn t_end(&self) -> f64 {
        self.t_end
    }

    pub fn end_at(&mut self, time: f64) {
        self.t_end = time;
    }

    pub fn t_stop(&self) -> &P {
        &self.t_stop
    }

    pub fn stop_at(&mut self, lane: usize, time: f64) {
        self.t_stop.lanes_mut()[lane] = time;
    }

    pub fn h_max(&self, lane: usize) -> f64 {
        self.h_max.lanes()[lane]
    }

    /// For a lane that starts anew with a step of `first`.
    ///
    /// Steps that grow from a short one cannot miss the rhythm of a resting contact's force. A
    /// constraint row that is left out may be needed as soon as the mechanism moves.
    pub fn restart(&mut self, lane: usize, time: f64, first: f64, lag: f64, start: Caution) {
        self.h_lag.lanes_mut()[lane] = lag;
        self.h_max.lanes_mut()[lane] = match start {
            Caution::None => f64::INFINITY,
            Caution::RestingContact => first,
            Caution::LostRank => (1e-7 * first).max(64.0 * self.clock.resolution(time)),
        };
    }

    /// For a lane in which a contact has come to rest, and where a new run would try `first`.
    pub fn begin_rest(&mut self, lane: usize, first: impl FnOnce() -> f64) {
        self.h_max.lanes_mut()[lane] = self.fixed_step.map_or_else(first, |_| f64::INFINITY);
    }

    /// After a step of length `h` to `time`, which did or did not resolve the forces of the resting
    /// contacts. The step is not yet committed, so the limit is still to double.
    pub fn follow_forces(&mut self, lane: usize, time: f64, h: f64, is_resolved: bool) {
        if self.fixed_step.is_none() {
            let (h_max, least) = (self.h_max(lane), 1e-7 * (time - self.clock.origin).abs());
            self.h_max.lanes_mut()[lane] =
                if is_resolved { h_max.min(h).max(h_max / 2.0) } else { (0.3 * h).max(least) };
        }
    }

    /// For a lane that nears a singular position, and may go `h` towards it.
    pub fn approach_singularity(&mut self, lane: usize, h: f64) {
        self.h_max.lanes_mut()[lane] = self.h_max(lane).min(h);
    }

    /// For a lane that is to be extrapolated for `h` past one, or has just been and may go `h` on.
    pub fn pass_singularity(&mut self, lane: usize, h: f64) {
        self.h_max.lanes_mut()[lane] = h;
    }

    /// Chooses where each lane's step ends. One that would end within 1% of `t_stop` ends there.
    #[inline(always)]
    pub fn plan<V: Real<Pack = P>>(&self, step: &mut Step<P>) {
        let (time, direction) = (V::load(&step.time), V::constant(self.clock.direction));
        let h_max = V::load(&self.h_max).at_most(V::load(&self.h_lag));
        let (h, stretch) = match self.fixed_step {
            None => (V::load(&step.proposal), 1.01),
            Some(h) => {
                // Counting from the origin keeps rounding from adding up, and resumes after an event.
                let (origin, h) = (V::constant(self.clock.origin), V::constant(h));
                let elapsed = (time - origin).abs()
                    + time.abs().at_least(origin.abs()) * V::constant(INSTANT);
                let count = (elapsed / h + V::constant(1e-9)).ceil();
                (((count * direction).mul_add(h, origin) - time).abs(), 1.0 + 1e-9)
            }
        };
        let (h, t_stop) = (h.at_most(h_max), V::load(&self.t_stop));
        let reach = (h * V::constant(stretch)).at_most(h_max) + time.abs() * V::constant(INSTANT);
        let end =
            ((t_stop - time) * direction - reach).if_positive(h.mul_add(direction, time), t_stop);
        let end = V::load(&step.live.flags()).if_positive(end, time);
        end.store(&mut step.end_time);
        (end - time).store(&mut step.size);
    }

    /// Doubles `h_max` where `accepted` is 1, and gives the lanes that are short of `t_stop`.
    #[inline(always)]
    pub fn move_on<V: Real<Pack = P>>(&mut self, accepted: V, time: V) -> LaneSet {
        (V::load(&self.h_max) * (accepted + V::constant(1.0))).store(&mut self.h_max);
        LaneSet((V::load(&self.t_stop) - time).abs().positive_lanes())
    }
}

/// Why the first steps of a lane must be shorter than accuracy asks.
pub(super) enum Caution {
    None,
    RestingContact,
    LostRank,
}
