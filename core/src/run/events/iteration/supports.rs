//! What the supports do from an instant on.

use super::super::state::Side;
use super::firing::entry;
use super::{EventIteration, Lane};
use crate::error::Cause;
use crate::method::time_scales;
use crate::model::constraint::impact::Round;
use crate::model::constraint::modes::{self, Candidate, Instant, Outcome};
use crate::model::constraint::{Allowance, support};
use crate::model::{Law, Point, Slip, Support};
use crate::run::Action;

/// How many times in a row a support may change while the clock all but stands still.
const ZENO_LIMIT: u32 = 10_000;
/// After this many of those, a contact is let go.
const MOST_REPEATS: u32 = 20;
/// How many tangential impacts one instant may have.
const MOST_JAMS: usize = 4;

fn slip_of(point: &Point, friction: &Support) -> Slip<f64> {
    Slip::read(&point.held[point.definition.layout.slip_of(friction)])
}

impl EventIteration {
    pub(super) fn note_energy(&mut self, lane: &Lane<'_>) {
        let is_rough =
            lane.point.definition.supports.iter().any(|it| it.law == Law::ContactFriction);
        self.energy = is_rough.then(|| lane.point.energy()).flatten();
    }

    /// The supports that may have a choice.
    fn candidates(&self, lane: &Lane<'_>) -> Vec<Candidate> {
        let supports = &lane.point.definition.supports;
        let has_slip_ended =
            supports.iter().any(|it| it.law.is_friction() && lane.has_crossed(it.gap));
        let candidate = |(support, declared): (usize, &Support)| {
            let (gap, is_engaged) = (declared.gap, support::is_engaged(lane.point, support));
            let (now, arrival) = (self.estimates[gap], self.arrival[gap]);
            // What a crossing has left of the gap counts as zero, until a jump changes it.
            let left = lane.memory.states[gap].hysteresis
                + if lane.has_crossed(gap) { 2.0 * arrival.band } else { 0.0 };
            let tolerance = match declared.law {
                Law::Contact => self.is_closed(lane, gap).then(|| self.closeness(gap))?,
                Law::ContactFriction if !self.is_closed(lane, gap - 1) => return None,
                // The slips of one body end together.
                Law::Friction | Law::ContactFriction => {
                    left + if has_slip_ended {
                        2.0 * slip_of(lane.point, declared).reach
                    } else {
                        0.0
                    }
                }
                _ if !(is_engaged || self.driven_onto.contains(&gap)) => return None,
                _ if self.driven_onto.contains(&gap)
                    || (now.value - arrival.value).abs() <= now.band =>
                {
                    let is_new = declared.law == Law::SecondOrderSwitch && !is_engaged;
                    let rate =
                        if declared.law == Law::Switch { arrival.value } else { arrival.rate };
                    2.0 * rate.abs()
                        + if is_new {
                            2.0 * now.rate.abs()
                        } else {
                            now.band * f64::from(declared.law == Law::Switch)
                        }
                }
                _ => return None,
            };
            let is_wedged = declared.law == Law::Contact
                && lane.memory.states[gap].zeno_count > MOST_REPEATS
                && (lane.memory.released == Some(support) || lane.has_crossed(gap));
            Some(Candidate { support, tolerance, is_wedged })
        };
        supports.iter().enumerate().filter_map(candidate).collect()
    }

    /// Chooses the mode of every support. Says whether that has changed anything, and whether it is a jump.
    /// To close contacts that rest already is none, or delays would pass one on for ever.
    pub(super) fn choose_modes(&mut self, lane: &mut Lane<'_>) -> Result<(bool, bool), Cause> {
        self.check_overlaps(lane)?;
        let (layout, mut candidates) =
            (lane.point.definition.layout.clone(), self.candidates(lane));
        let modes = layout.engaged.start..layout.slips.end;
        let before = lane.point.held[modes.clone()].to_vec();
        if candidates.is_empty() && before.iter().all(|&held| held == 0.0) {
            return Ok((false, false));
        }
        let columns = layout.nq..layout.nq + layout.support_forces.len();
        let tolerances = &lane.functions.absolute[columns].to_vec();
        let (reach_share, fixed_step) =
            (self.method.tolerance.relative.sqrt(), self.method.fixed_step());
        let instant = Instant {
            candidates: &[],
            direction: self.clock.direction,
            noise: self.rate_noise,
            // A method of first order cannot follow a bounce that is over within a few steps.
            brief: fixed_step
                .filter(|_| self.method.scheme().order() == 1)
                .map_or(0.0, |step| 4.0 * step),
            tolerances,
            negligible: self.negligible_share(),
            allowance: Allowance::new(self.method.tolerance.relative),
            energy: self.energy,
            reach_share,
            reach_time: fixed_step
                .map_or_else(|| reach_share * self.time_scale(lane), |step| 2.0 * step),
        };
        let mut jams = 0;
        self.leaving = loop {
            let instant = Instant { candidates: &candidates, noise: self.rate_noise, ..instant };
            match modes::choose(lane.point, &instant)? {
                Outcome::Chosen(leaving) => break leaving,
                Outcome::Jammed(_)
                    if jams < MOST_JAMS && self.collide(lane, Some(Round::Tangential))? =>
                {
                    jams += 1;
                }
                // At the edge of the paradox no such impact may be found. The contact then yields by its
                // tolerance, and strikes.
                Outcome::Jammed(contact) => {
                    let jammed = candidates.iter_mut().find(|it| it.support == contact);
                    if jammed.is_none_or(|it| std::mem::replace(&mut it.is_wedged, true)) {
                        let contact = lane.point.definition.label_of(contact).to_string();
                        return Err(Cause::Jammed { contact });
                    }
                }
            }
        };
        let has_changed = before != lane.point.held[modes];
        Ok((has_changed || support::any_engaged(lane.point), has_changed || jams > 0))
    }

    /// A time over which the forces on a slip that begins here change little.
    fn time_scale(&self, lane: &Lane<'_>) -> f64 {
        if lane.memory.steady > 0.0 || lane.point.definition.layout.slips.is_empty() {
            return lane.memory.steady;
        }
        let by_span = if self.span.is_normal() { 1e-6 * self.span } else { 1e-12 };
        time_scales(lane.point, lane.rates, 1.0)
            .map_or(by_span, |[shortest, _]| by_span.min(shortest))
    }

    /// Logs the frictions that have stuck or begun to slip.
    pub(super) fn log_frictions(&mut self, lane: &Lane<'_>) {
        let (Some(log), point) = (&mut self.log, &*lane.point) else { return };
        for (i, declared) in
            point.definition.supports.iter().enumerate().filter(|pair| pair.1.law.is_friction())
        {
            let sticks = support::is_engaged(point, i);
            if sticks != (self.was_engaged[i] > 0.0)
                && (sticks || slip_of(point, declared).direction != [0.0; 2])
            {
                log.push(entry(
                    declared.gap,
                    Action::Friction { sticks },
                    point.variables(),
                    point,
                ));
            }
        }
    }

    /// Sets the side that a support's gap is to keep, unless it is a switch's, and notices changes that pile up.
    pub(super) fn leave_support(&self, lane: &mut Lane<'_>, support: usize) -> Result<(), Cause> {
        let (declared, now) = (&lane.point.definition.supports[support], lane.point.time);
        let is_idle =
            declared.law.is_friction() && slip_of(lane.point, declared).direction == [0.0; 2];
        let has_changed = lane.memory.released == Some(support)
            || !declared.law.is_switch() && lane.has_crossed(declared.gap);
        let event_state = &mut lane.memory.states[declared.gap];
        if is_idle || support::is_engaged(lane.point, support) {
            event_state.side = Side::Any;
        } else if !declared.law.is_switch() {
            event_state.side = Side::Positive;
        }
        if has_changed {
            let is_stuck =
                (now - event_state.last_crossing).abs() <= 64.0 * self.clock.resolution(now);
            (event_state.last_crossing, event_state.zeno_count) =
                (now, if is_stuck { event_state.zeno_count + 1 } else { 0 });
        }
        if event_state.zeno_count <= ZENO_LIMIT {
            return Ok(());
        }
        let label = lane.point.definition.label_of(support).to_string();
        Err(match declared.law {
            Law::Switch | Law::SecondOrderSwitch => Cause::Chatter { switch: label },
            _ if lane.point.definition.layout.slips.is_empty() => Cause::PileUp { event: label },
            _ => Cause::Jammed { contact: label },
        })
    }
}
