//! Turns the switches in the equations of motion.

use super::super::state::{Owner, Side};
use super::{EventIteration, Lane};
use crate::error::Cause;

/// This many turns in a row are chatter, if before each the gap's excursion |ġ| Δt since the last
/// was within the tolerance.
const ZENO_LIMIT: u32 = 40;

impl EventIteration {
    /// Turns the switches that have crossed. Says whether there were any.
    pub(super) fn turn_switches(&mut self, lane: &mut Lane<'_>) -> Result<bool, Cause> {
        let mut turned = false;
        for i in 0..lane.memory.crossings.len() {
            let crossing = lane.memory.crossings[i];
            let Owner::Switch(flag) = Owner::of(&lane.point.definition, crossing.gap) else {
                continue;
            };
            let before = lane.rates.to_vec();
            lane.point.held[flag] = if crossing.upward { 1.0 } else { -1.0 };
            self.read(lane);
            turned = true;

            // A kink, as in `abs`, cannot chatter: that takes a jump in the rates.
            let largest = before.iter().fold(0.0, |most, rate| rate.abs().max(most));
            let jumps = before
                .iter()
                .zip(&*lane.rates)
                .any(|(before, after)| (before - after).abs() > 1e-9 * largest);
            let arrival = self.arrival[crossing.gap];
            let swing = arrival.rate.abs()
                * (lane.point.time - lane.memory.states[crossing.gap].last_crossing).abs();
            let is_slight =
                jumps && swing <= self.tolerance_of(lane, crossing.gap) + 16.0 * arrival.noise;
            let event_state = &mut lane.memory.states[crossing.gap];
            (event_state.last_crossing, event_state.zeno_count) =
                (lane.point.time, if is_slight { event_state.zeno_count + 1 } else { 0 });
            if event_state.zeno_count > ZENO_LIMIT {
                let definition = &lane.point.definition;
                return Err(Cause::Chatter {
                    switch: definition.switches[flag - definition.layout.switches.start]
                        .to_string(),
                });
            }
        }
        Ok(turned)
    }

    /// Sets each switch that is off its boundary, or has no side yet. One that is wrong about the
    /// way it leaves its boundary crosses at once, and is put right then.
    pub(super) fn align_switches(&mut self, lane: &mut Lane<'_>) -> bool {
        let (first, flags) =
            (lane.point.definition.events.len(), lane.point.definition.layout.switches.clone());
        let mut changed = false;
        // One switch's gap may depend on another, so a change means another look.
        for _ in 0..=flags.len() {
            let mut again = false;
            for (flag, estimate) in
                lane.point.held[flags.clone()].iter_mut().zip(&self.estimates[first..])
            {
                let side = if !estimate.is_on_boundary() {
                    estimate.value.signum()
                } else if *flag == 0.0 && estimate.rate != 0.0 {
                    estimate.rate.signum()
                } else {
                    *flag
                };
                again |= std::mem::replace(flag, side) != side;
            }
            if !again {
                break;
            }
            changed = true;
            self.read(lane);
        }
        changed
    }

    pub(super) fn leave_switch(lane: &mut Lane<'_>, gap: usize, flag: usize) {
        lane.memory.states[gap].side = match lane.point.held[flag] {
            0.0 => Side::Neither,
            1.0 => Side::Positive,
            _ => Side::Negative,
        };
    }
}
