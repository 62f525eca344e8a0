//! Everything but accuracy that limits a step, and the choice of where each step ends.

use crate::Method;
use crate::clock::{Clock, INSTANT};
use crate::method::Step;
use crate::number::{LaneSet, Pack, Real, set_lane};

/// A step below this share of the time is not measured by the clock.
const FINE: f64 = 256.0 * f64::EPSILON;

/// How many lags long a step must be, to be worth iterating on.
const OVERLAP: f64 = 5.0;

pub(super) struct StepLimits<P> {
    clock: Clock,
    fixed_step: Option<f64>,
    /// Where the run ends.
    t_end: f64,
    /// The time that the next step must not pass: the end, a tick or a delay's breakpoint.
    t_stop: P,
    /// The longest that the next step may be, for a passing reason. It doubles with every step.
    h_max: P,
    /// The shortest lag, which a step exceeds only by so much that iterating on it pays, and the
    /// shortest neutral one, which no step exceeds.
    h_lag: [P; 2],
    /// The caller's limit on every step.
    h_user: f64,
    /// The time since the lane last started or jumped.
    elapsed: P,
    /// How far the lane is ahead of its clock, after steps that are too short for that to show.
    carry: P,
}

impl<P: Pack> StepLimits<P> {
    pub fn new(clock: Clock, t_end: f64, method: Method) -> Self {
        let zero = P::default();
        Self {
            clock,
            fixed_step: method.fixed_step(),
            t_end,
            t_stop: zero,
            h_max: zero,
            h_lag: [P::splat(f64::INFINITY); 2],
            h_user: method.max_step.min(f64::MAX / 4.0),
            elapsed: zero,
            carry: zero,
        }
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
        self.t_stop.lanes_mut()[lane] = time.clamp(f64::MIN, f64::MAX);
    }

    /// The same for the lanes that are `chosen`.
    #[inline(always)]
    pub fn stop_lanes_at<V: Real<Pack = P>>(&mut self, chosen: V, times: V) {
        let times = times.at_most(V::constant(f64::MAX)).at_least(V::constant(f64::MIN));
        chosen.if_positive(times, V::load(&self.t_stop)).store(&mut self.t_stop);
    }

    /// How many fixed steps of `h` each lane can surely take from `time`, before anything here would change one.
    #[inline(always)]
    pub fn free_steps<V: Real<Pack = P>>(&self, time: V, h: f64) -> V {
        let (t_stop, zero) = (V::load(&self.t_stop), V::constant(0.0));
        let spare = V::load(&self.h_max).at_most(V::constant(self.h_user)) - V::constant(2.0 * h);
        let latest =
            time.abs().at_least(t_stop.abs()).at_least(V::constant(self.clock.origin.abs()));
        let is_coarse = latest.neg_mul_add(V::constant(1e-9), V::constant(h));
        let steps = (t_stop - time).mul_sub(V::constant(1.0 / h), V::constant(0.5));
        V::load(&self.carry).if_zero(spare.at_most(is_coarse).if_positive(steps, zero), zero)
    }

    /// Takes in such steps, which have lasted this long.
    #[inline(always)]
    pub fn let_pass<V: Real<Pack = P>>(&mut self, time: V) {
        (V::load(&self.elapsed) + time).store(&mut self.elapsed);
    }

    pub fn h_max(&self, lane: usize) -> f64 {
        self.h_max.lanes()[lane]
    }

    /// For a lane that starts anew with a step of `first`.
    ///
    /// Steps that grow from a short one cannot miss the rhythm of an engaged support's force. A
    /// constraint row that is left out may be needed as soon as the mechanism moves.
    pub fn restart(&mut self, lane: usize, time: f64, first: f64, lags: [f64; 2], start: Caution) {
        self.jump(lane);
        set_lane(&mut self.h_lag, lane, &lags);
        self.h_max.lanes_mut()[lane] = match start {
            Caution::None => f64::INFINITY,
            Caution::EngagedSupport => first,
            Caution::LostRank => (1e-7 * first).max(64.0 * self.clock.resolution(time)),
        };
    }

    /// For a lane whose state or equations have jumped, so that a fast transient may follow.
    pub fn jump(&mut self, lane: usize) {
        (self.elapsed.lanes_mut()[lane], self.carry.lanes_mut()[lane]) = (0.0, 0.0);
    }

    /// For a lane in which a support has become engaged, and where a new run would try `first`.
    pub fn begin_rest(&mut self, lane: usize, first: impl FnOnce() -> f64) {
        self.h_max.lanes_mut()[lane] = self.fixed_step.map_or_else(first, |_| f64::INFINITY);
    }

    /// After a step of length `h` to `time`, which did or did not resolve the forces of the engaged
    /// supports. The step is not yet committed, so the limit is still to double.
    pub fn follow_forces(&mut self, lane: usize, time: f64, h: f64, is_resolved: bool) {
        if self.fixed_step.is_none() {
            let (h_max, least) = (self.h_max(lane), 1e-7 * (time - self.clock.origin).abs());
            // A step that a lag has held back says nothing against one that overlaps it.
            let lag = self.h_lag[0].lanes()[lane];
            let tried = if h >= 0.99 * lag { h.max(OVERLAP * lag) } else { h };
            self.h_max.lanes_mut()[lane] =
                if is_resolved { h_max.min(tried).max(h_max / 2.0) } else { (0.3 * h).max(least) };
        }
    }

    /// For a lane whose fixed step of `h` has failed by passing the edge of the equations' domain.
    pub fn retreat(&mut self, lane: usize, h: f64) {
        self.h_max.lanes_mut()[lane] = h / 4.0;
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
    ///
    /// A step is usually the difference of two times on the clock. One that is too short for that keeps
    /// its own length, and the clock follows as well as it can.
    #[inline(always)]
    pub fn plan<V: Real<Pack = P>>(&self, step: &mut Step<P>) {
        let (time, direction) = (V::load(&step.time), V::constant(self.clock.direction));
        let h_max = V::load(&self.h_max).at_most(V::constant(self.h_user));
        // A step may also be stretched by an instant, but not by so much that a rejected one is tried again as it was.
        let (h, stretch, slack) = match self.fixed_step {
            None => (V::load(&step.proposal), 1.01, 0.05),
            Some(h) => {
                // Counting from the origin keeps rounding from adding up, and resumes after an event.
                let (origin, h) = (V::constant(self.clock.origin), V::constant(h));
                let elapsed = (time - origin).abs()
                    + time.abs().at_least(origin.abs()) * V::constant(INSTANT);
                let count = (elapsed / h + V::constant(1e-9)).ceil();
                (((count * direction).mul_add(h, origin) - time).abs(), 1.0 + 1e-9, 1.0)
            }
        };
        let (lag, t_stop) = (V::load(&self.h_lag[0]), V::load(&self.t_stop));
        let h_max = h_max.at_most(V::load(&self.h_lag[1]));
        let h_max =
            (h.at_most(h_max) - lag * V::constant(OVERLAP)).if_positive(h_max, h_max.at_most(lag));
        let h = h.at_most(h_max);
        let reach = (h * V::constant(stretch)).at_most(h_max)
            + (time.abs() * V::constant(INSTANT)).at_most(h * V::constant(slack));
        let (beyond, size) = ((t_stop - time) * direction - reach, h * direction);
        let live = V::load(&step.live.flags());
        let end = live
            .if_positive(beyond.if_positive(time + (size + V::load(&self.carry)), t_stop), time);
        let is_fine = time.abs().mul_sub(V::constant(FINE), h).at_most(beyond).at_most(live);
        end.store(&mut step.end_time);
        is_fine.if_positive(size, end - time).store(&mut step.size);
    }

    /// Takes in a step, where `accepted` is 1, before the lanes move. Gives the lanes that are short of
    /// `t_stop`, and those whose next step is long enough to make progress.
    #[inline(always)]
    pub fn move_on<V: Real<Pack = P>>(
        &mut self,
        step: &Step<P>,
        accepted: V,
    ) -> (LaneSet, LaneSet) {
        let (time, end, size) = (V::load(&step.time), V::load(&step.end_time), V::load(&step.size));
        let (unseen, carry) = (size - (end - time), V::load(&self.carry));
        let is_fine = time.abs().mul_sub(V::constant(FINE), size.abs());
        accepted
            .if_positive(is_fine.if_positive(carry + unseen, V::constant(0.0)), carry)
            .store(&mut self.carry);
        let elapsed = size.abs().mul_add(accepted, V::load(&self.elapsed));
        elapsed.store(&mut self.elapsed);
        (V::load(&self.h_max) * (accepted + V::constant(1.0))).store(&mut self.h_max);
        let least =
            (elapsed.at_most(time.abs()) * V::constant(INSTANT)).at_least(V::constant(1e-290));
        let next = V::load(if self.fixed_step.is_some() { &self.h_max } else { &step.proposal });
        let resolved = LaneSet((next - least).positive_lanes());
        (LaneSet((V::load(&self.t_stop) - end).abs().positive_lanes()), resolved)
    }
}

/// Why the first steps of a lane must be shorter than accuracy asks.
pub(super) enum Caution {
    None,
    EngagedSupport,
    LostRank,
}
