//! Finds the first crossing within one lane's step.
//!
//! The step is halved until, on each piece, interval arithmetic shows that every gap keeps its
//! side or is monotonic. So no crossing hides behind another, in a graze, or in a long step.

use super::history::History;
use super::meter::Bounds;
use super::root::narrow;
use super::watch::{Crossing, Owner, Side};
use super::{Memory, Meter};
use crate::method::Dense;
use crate::method::control::Tolerance;
use crate::model::blueprint::Trigger;
use crate::model::{Definition, Point};
use crate::number::{Dual, Interval};

/// Isolating a root takes fewer pieces than this. More are the mark of a gap that lies flat near
/// zero, as a conserved quantity does, and that intervals would never clear.
const PIECES_BEFORE_FLAT: usize = 150;
/// After this many, the step is cut where the search has got to.
const MOST_PIECES: usize = 1 << 14;

/// One lane's open step.
pub(crate) struct Path {
    pub dense: Dense<f64>,
    pub time: f64,
    pub end_time: f64,
    pub size: f64,
    pub end: Vec<f64>,
}

impl Path {
    pub fn new(dimension: usize) -> Self {
        Self {
            dense: Dense::new(dimension),
            time: 0.0,
            end_time: 0.0,
            size: 0.0,
            end: vec![0.0; dimension],
        }
    }

    /// Moves `point` to θ.
    pub fn place(&self, theta: f64, point: &mut Point) {
        if theta == 1.0 {
            point.time = self.end_time;
            point.state.copy_from_slice(&self.end);
        } else {
            point.time = self.time + theta * self.size;
            self.dense.state(0, theta, &mut point.state);
        }
    }

    /// The least difference in θ that matters to the clock.
    pub fn resolution(&self) -> f64 {
        (0.25 * f64::EPSILON * self.time.abs() / self.size.abs()).clamp(1e-20, 0.25)
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Verdict {
    Stays,
    Crosses,
    Unknown,
}

pub(crate) struct Search {
    pub meter: Meter,
    /// The gaps at the ends of the present piece.
    left: Vec<f64>,
    right: Vec<f64>,
    probe: Vec<f64>,
    /// The far ends of the pieces that wait.
    ends: Vec<f64>,
    shifted: Vec<f64>,
}

/// What a search works on.
struct Scope<'a> {
    path: &'a Path,
    point: &'a mut Point,
    history: Option<&'a History>,
}

impl Scope<'_> {
    fn place(&mut self, theta: f64) {
        self.path.place(theta, self.point);
        if let Some(history) = self.history {
            history.recall(self.point, self.path.time);
        }
    }

    fn gaps(&mut self, theta: f64, gaps: &mut [f64]) {
        self.place(theta);
        Meter::values(self.point, gaps);
    }
}

impl Search {
    pub fn new(definition: &Definition) -> Self {
        let meter = Meter::new(definition);
        let zeros = vec![0.0; meter.gaps.len()];
        Self {
            meter,
            left: zeros.clone(),
            right: zeros.clone(),
            probe: zeros,
            ends: Vec::new(),
            shifted: Vec::new(),
        }
    }

    /// Where to cut the step, if before or at `limit`; the crossings there go into `memory`.
    /// Conditions that only turn false on the way are armed again.
    pub(in crate::run) fn run(
        &mut self,
        path: &Path,
        limit: f64,
        point: &mut Point,
        history: &History,
        memory: &mut Memory,
        tolerance: Tolerance,
    ) -> Option<f64> {
        self.meter.hold(point);
        let scope = &mut Scope { path, point, history: self.meter.reads_delays.then_some(history) };
        scope.gaps(0.0, &mut self.left);
        self.ends.clear();
        self.ends.push(limit);
        let (mut from, mut pieces) = (0.0, 0);
        while let Some(&to) = self.ends.last() {
            pieces += 1;
            scope.gaps(to, &mut self.right);
            self.enclose(scope, from, to);
            let is_smallest = to - from <= 4.0 * (path.resolution() + f64::EPSILON * to);
            let verdict = self.judge(&scope.point.definition, memory);
            let is_flat = |search: &mut Self, scope: &mut Scope<'_>| {
                search.is_flat(scope, memory, from, to, tolerance)
            };
            if verdict == Verdict::Unknown
                && !is_smallest
                && !(pieces > PIECES_BEFORE_FLAT && is_flat(self, scope))
            {
                self.ends.push((from + to) / 2.0);
                continue;
            }
            if verdict != Verdict::Stays
                && let Some(theta) = self.cross(scope, memory, from, to)
            {
                return Some(theta);
            }
            self.ends.pop();
            std::mem::swap(&mut self.left, &mut self.right);
            from = to;
            if pieces > MOST_PIECES && to < limit {
                return Some(to);
            }
        }
        None
    }

    /// Bounds the gaps on a piece, and their change per length of it.
    fn enclose(&mut self, scope: &mut Scope<'_>, from: f64, to: f64) {
        let (path, meter) = (scope.path, &mut self.meter);
        let times = [from, to].map(|theta| path.time + theta * path.size);
        meter.time = Dual::new(
            Interval::between(times[0], times[1]),
            Interval::exactly((to - from) * path.size),
        );
        for &i in &meter.reads {
            self.shifted.clear();
            self.shifted.extend_from_slice(path.dense.component(i));
            meter.state[i] = range_of_polynomial(&mut self.shifted, from, to - from);
        }
        if scope.history.is_some() {
            // A delayed value is as smooth as the steps that it came from, so its curve bounds it.
            let [a, b, c] = [from, (from + to) / 2.0, to].map(|theta| {
                scope.place(theta);
                scope.point.driven.clone()
            });
            for (i, bounds) in meter.driven.iter_mut().enumerate() {
                let bend = (a[i] - 2.0 * b[i] + c[i]).abs();
                let value =
                    Interval::about((a[i] + c[i]) / 2.0, (c[i] - a[i]).abs() / 2.0 + 2.0 * bend);
                *bounds = Dual::new(value, Interval::about(c[i] - a[i], 8.0 * bend));
            }
        }
        meter.bound();
    }

    fn judge(&self, definition: &Definition, memory: &mut Memory) -> Verdict {
        let mut worst = Verdict::Stays;
        for (gap, watch) in memory.watches.iter_mut().enumerate() {
            if matches!(watch.signs(), [sign] if sign * self.left[gap] > watch.slack) {
                watch.slack = 0.0;
            }
            let inclusive = watch.is_inclusive(Owner::of(definition, gap));
            for &sign in watch.signs() {
                let signed = |bounds: Interval| if sign > 0.0 { bounds } else { -bounds };
                let (least, slope) = (
                    signed(self.meter.gaps[gap].value).low + watch.slack,
                    signed(self.meter.gaps[gap].slope),
                );
                let [first, last] =
                    [&self.left, &self.right].map(|gaps| sign * gaps[gap] + watch.slack);
                let is_past = |margin: f64| !(margin > 0.0 || margin == 0.0 && !inclusive);
                // From each end the margin falls no faster than the slope allows.
                let valley = first * slope.high - last * slope.low + slope.low * slope.high;
                let verdict = match (is_past(first), is_past(last)) {
                    (true, _) => Verdict::Crosses,
                    (_, true) if slope.high <= 0.0 => Verdict::Crosses,
                    (_, false)
                        if !is_past(least)
                            || slope.low >= 0.0
                            || slope.high <= 0.0
                            || valley > 0.0 =>
                    {
                        Verdict::Stays
                    }
                    _ => Verdict::Unknown,
                };
                worst = if verdict > worst { verdict } else { worst };
            }
        }
        worst
    }

    /// Whether every gap varies on this piece by far less than its margin, or by less than the
    /// integrator resolves. Gaps that intervals have cleared need not.
    fn is_flat(
        &mut self,
        scope: &mut Scope<'_>,
        memory: &Memory,
        from: f64,
        to: f64,
        tolerance: Tolerance,
    ) -> bool {
        let is_clear = |bounds: &Bounds| {
            bounds.value.low > 0.0
                || bounds.value.high < 0.0
                || bounds.slope.low > 0.0
                || bounds.slope.high < 0.0
        };
        let clear: Vec<bool> = self.meter.gaps.iter().map(is_clear).collect();
        self.meter.bound_about(scope.point, &scope.path.end, tolerance);
        // Irrational places, which no period is likely to fit.
        [0.236_068, 0.618_034, 0.854_102, 1.0].into_iter().all(|part| {
            scope.gaps(from + part * (to - from), &mut self.probe);
            memory.watches.iter().enumerate().all(|(gap, watch)| {
                let allowed = self.meter.spread(gap).max(1e-3 * self.left[gap].abs());
                watch.side == Side::Any
                    || clear[gap]
                    || (self.probe[gap] - self.left[gap]).abs() <= allowed
            })
        })
    }

    /// Locates the crossings on a piece where each gap has at most one.
    fn cross(
        &mut self,
        scope: &mut Scope<'_>,
        memory: &mut Memory,
        from: f64,
        to: f64,
    ) -> Option<f64> {
        let resolution = scope.path.resolution();
        let (mut first, mut rearms) = (f64::INFINITY, false);
        for (gap, watch) in memory.watches.iter().enumerate() {
            let owner = Owner::of(&scope.point.definition, gap);
            let inclusive = watch.is_inclusive(owner);
            let is_past = |margin: f64| margin < 0.0 || inclusive && margin == 0.0;
            for &sign in watch.signs() {
                let [before, after] =
                    [&self.left, &self.right].map(|gaps| sign * gaps[gap] + watch.slack);
                if !is_past(before) && !is_past(after) {
                    continue;
                }
                if matches!(owner, Owner::Event(Trigger::When { .. }))
                    && sign > 0.0
                    && !is_past(before)
                {
                    rearms = true;
                    continue;
                }
                let (outside, inside) = if is_past(before) {
                    (from, from)
                } else {
                    narrow((from, before), (to, after), resolution, inclusive, |theta| {
                        scope.gaps(theta, &mut self.probe);
                        sign * self.probe[gap] + watch.slack
                    })
                };
                // A contact stops just short, so that bodies never overlap.
                let theta = if owner == Owner::Event(Trigger::Contact) || inside <= 4.0 * resolution
                {
                    outside
                } else {
                    inside
                };
                let instant = 32.0 * resolution + 8.0 * f64::EPSILON * theta;
                if theta < first - instant {
                    memory.crossings.clear();
                }
                if theta <= first + instant {
                    let slope = self.meter.gaps[gap].slope;
                    let is_smooth = (slope.high - slope.low).is_finite() && !is_past(before);
                    memory.crossings.push(Crossing { gap, upward: sign < 0.0, is_smooth });
                    first = first.min(theta);
                }
            }
        }
        if first.is_finite() {
            return Some(first);
        }
        for (gap, watch) in memory.watches.iter_mut().enumerate().filter(|_| rearms) {
            let (owner, margin) =
                (Owner::of(&scope.point.definition, gap), self.right[gap] + watch.slack);
            if watch.side == Side::Positive
                && (margin < 0.0 || margin == 0.0 && watch.is_inclusive(owner))
            {
                (watch.side, watch.slack, watch.bounced) = (Side::Negative, 0.0, false);
            }
        }
        None
    }
}

/// Bounds a polynomial on `from..from + width`, and its derivative per that width.
fn range_of_polynomial(coefficients: &mut [f64], from: f64, width: f64) -> Bounds {
    let terms = coefficients.len();
    for i in (0..terms - 1).filter(|_| from != 0.0) {
        (i..terms - 1).rev().for_each(|k| coefficients[k] += from * coefficients[k + 1]);
    }
    // On [0, 1] a polynomial is a weighted mean of the partial sums of its coefficients.
    let (mut value, mut slope, mut power) = (coefficients[0], 0.0, 1.0);
    let mut bounds =
        Dual::new(Interval::exactly(value), Interval::exactly(coefficients[1] * width));
    for (k, coefficient) in coefficients.iter().enumerate().skip(1) {
        power *= width;
        (value, slope) = (value + coefficient * power, slope + k as f64 * coefficient * power);
        bounds.value = Interval::new(bounds.value.low.min(value), bounds.value.high.max(value));
        bounds.slope = Interval::new(bounds.slope.low.min(slope), bounds.slope.high.max(slope));
    }
    bounds
}
