//! What a choice of modes does with slips in a plane, whose direction is [led](slip) within a reach of zero.

use super::Choice;
use super::Instant;
use crate::model::arithmetic::dot;
use crate::model::constraint::rows::Member;
use crate::model::constraint::slip;
use crate::model::{Law, Slip};

/// What is left of a plane slip is slight below this share of its reach.
pub(super) const SLIGHT: f64 = 0.25;

impl Choice<'_> {
    /// A plane slip that has nearly ended counts as still, so that it may stick together with the others. If it
    /// does not stick, or no modes have been found, it goes on as it is. Says whether there were any such.
    pub(super) fn let_slips_go_on(&mut self, is_found: bool) -> bool {
        let goes_on = |&i: &usize| {
            self.still[i]
                && self.rows.members[i].rows.len() == 2
                && self.rows.speed(i) > self.bands[i] + SLIGHT * self.slips[i].reach
                && (!is_found || self.held_slip(i).direction != [0.0; 2])
        };
        let going_on = Vec::from_iter((0..self.still.len()).filter(goes_on));
        going_on.iter().for_each(|&i| self.still[i] = false);
        !going_on.is_empty()
    }

    pub(super) fn held_slip(&self, member: usize) -> Slip<f64> {
        let declared = &self.definition.supports[self.rows.members[member].support];
        Slip::read(&self.point.held[self.definition.layout.slip_of(declared)])
    }

    pub(super) fn slip(&self, member: usize) -> [f64; 2] {
        self.components(member, |row| self.rows.list[row].rate)
    }

    /// What a friction takes from its slip in the reach time, with the forces of the latest trial.
    pub(super) fn braking(&self, member: usize) -> f64 {
        let Member { law, rows, coefficient, .. } = &self.rows.members[member];
        let reaction = self.definition.layout.reactions.start + self.rows.list[rows.start].number;
        let normal =
            if *law == Law::ContactFriction { self.point.driven[reaction - 1].abs() } else { 1.0 };
        coefficient * normal * self.rows.length(member).powi(2) * self.instant.reach_time
    }

    fn plane_slips(&self) -> Vec<usize> {
        (0..self.still.len()).filter(|&i| self.rows.members[i].rows.len() == 2).collect()
    }

    pub(super) fn reach_by_speed(&mut self) {
        let Instant { reach_share, tolerances, .. } = self.instant;
        for i in self.plane_slips() {
            // Steps may err by the tolerance, which must not turn the direction by much.
            let rows = self.rows.members[i].rows.clone();
            let error: f64 = rows.map(|row| self.rows.terms_along(row, tolerances)).sum();
            let least = (reach_share * self.rows.speed(i)).max(error / reach_share);
            self.slips[i].reach = self.slips[i].reach.max(least);
        }
    }

    /// Extends the reaches once the forces are known, and leaves the forces as they are.
    pub(super) fn reach_by_braking(&mut self) {
        for i in self.plane_slips() {
            let (held, rate, reach) = (self.held_slip(i), self.slip(i), self.braking(i));
            if held.direction != [0.0; 2] && reach > held.reach {
                let lead = held.lead.max(reach - self.rows.speed(i));
                let direction = slip::aim(slip::direction(held, rate), rate, lead);
                let declared = &self.definition.supports[self.rows.members[i].support];
                self.point.held[self.definition.layout.slip_of(declared)]
                    .copy_from_slice(&Slip { direction, lead, reach }.flatten());
            }
        }
    }

    /// What a plane slip holds. One that begins has this direction. One that goes on within its reach keeps its
    /// lag, since u is then mostly what turns the force, and says little of its direction.
    pub(super) fn plane_slip(&self, member: usize, direction: [f64; 2]) -> Slip<f64> {
        let (old, rate) = (self.slips[member], self.slip(member));
        let speed = self.rows.speed(member);
        let lead = (old.reach - speed).max(0.0);
        if self.still[member] {
            let lead = lead.max(3.0 * speed);
            return Slip { direction: slip::aim(direction, rate, lead), lead, reach: old.reach };
        }
        let is_led =
            lead > 0.0 && old.lead > 0.0 && dot(&rate, &old.direction) > self.bands[member];
        match is_led {
            true => slip::followed(old, rate, self.instant.reach_share).0,
            false => Slip { direction, lead, reach: old.reach },
        }
    }
}
