//! The search for modes that break no law: by the complementarity problem, and failing that by pivoting.

use super::{Choice, DOUBTFUL, LEAST_ROOM, STILL};
use crate::model::Law;
use crate::model::constraint::coulomb::{Block, Problem, Set, Solution, length};
use crate::model::constraint::support;

/// A force within this share of its limit has reached it.
const AT_LIMIT: f64 = 1e-9;
/// A force this many times the loads is that of a wedge: bodies that are in line but for the tolerance.
const WEDGE: f64 = 1e3;

impl Choice<'_> {
    /// The problem of the members that are engaged, from the trial in which all were.
    fn pose(&self) -> Problem<f64> {
        let (rows, free) = (&self.solver.rows, &self.solver.free[self.definition.layout.nq..]);
        let switches = rows.members.iter().filter(|member| member.law.is_switch());
        // The λ of a switch is counted from the middle of its range.
        let halves = |row: usize| {
            switches
                .clone()
                .map(|it| rows.along(row, rows.response(it.rows.start)) / 2.0)
                .sum::<f64>()
        };
        let mut problem = Problem::new();
        for (i, member) in rows
            .members
            .iter()
            .enumerate()
            .filter(|pair| support::is_engaged(self.point, pair.1.support))
        {
            let set = match member.law {
                Law::Contact => Set::Normal,
                Law::Friction => Set::Disc(member.static_coefficient),
                Law::ContactFriction => Set::Cone(member.static_coefficient),
                Law::Switch | Law::SecondOrderSwitch => Set::Disc(0.5),
            };
            let sign = self.sign(self.member_of(member.support));
            problem.add(rows, i, set, sign, |row| {
                rows.along(row, free) + rows.list[row].bias + halves(row)
            });
        }
        problem.couple(rows, true);
        problem
            .blocks
            .iter_mut()
            .for_each(|block| block.member = self.member_of(rows.members[block.member].support));
        problem
    }

    /// Takes the modes from the complementarity problem. Says whether they have no fault.
    pub(super) fn propose(&mut self) -> bool {
        let mut problem = self.pose();
        loop {
            let found = problem.solve();
            self.wedge = problem.most_loaded(&found, WEDGE);
            if !found.is_converged {
                return false;
            }
            let is_beyond = |block: &Block<f64>, least: f64| {
                let [load, rate] =
                    [&found.loads, &found.rates].map(|list| length(&list[block.unknowns.clone()]));
                !matches!(block.set, Set::Normal)
                    && load >= (1.0 - AT_LIMIT) * problem.radius(block, &found.loads)
                    && rate >= least * found.size
            };
            let [clear, all] = [DOUBTFUL, 0.0]
                .map(|least| Vec::from_iter(problem.blocks.iter().map(|it| is_beyond(it, least))));
            let mut leaving = &clear;
            let mut is_sound = self.adopt(&problem, &found, &clear, false)
                || self.is_redundant && self.share_within_limits(&mut problem, &clear);
            if !is_sound {
                leaving = &all;
                is_sound = all != clear && self.adopt(&problem, &found, &all, false)
                    || self.is_redundant && self.adopt(&problem, &found, &all, true);
            }
            // The solution may have overlooked a slight wedge, which the steps can then overlook too.
            if !is_sound && self.stillness == STILL {
                self.stillness = self.instant.allowance.halved().drift().max(2.0 * STILL);
                continue;
            }
            // A friction that breaks away has its kinetic limit, which may change what the others do.
            let mut has_weakened = false;
            for (block, _) in problem.blocks.iter_mut().zip(leaving).filter(|pair| *pair.1) {
                let (member, length) = (&self.rows.members[block.member], block.length);
                if let (Law::Friction, Set::Disc(limit)) = (member.law, &mut block.set)
                    && *limit > member.coefficient * length
                {
                    (*limit, has_weakened) = (member.coefficient * length, true);
                }
            }
            if !has_weakened {
                return is_sound;
            }
        }
    }

    /// Sets the modes of a solution, in which the blocks that are `leaving` slip. With `preloaded`, redundant
    /// rows share their loads as they do in it. Says whether that has no fault.
    fn adopt(
        &mut self,
        problem: &Problem<f64>,
        found: &Solution<f64>,
        leaving: &[bool],
        preloaded: bool,
    ) -> bool {
        self.engage_all();
        for (block, &leaves) in problem.blocks.iter().zip(leaving) {
            let (i, loads) = (block.member, &found.loads[block.unknowns.clone()]);
            let (first, law) = (self.rows.members[i].rows.start, self.rows.members[i].law);
            match block.set {
                Set::Normal => self.set_contact(i, loads[0] > 1e-13 * found.size),
                _ if !(leaves && self.is_engaged(i)) => {}
                _ if law.is_switch() => self.set(i, false, [loads[0], 0.0]),
                _ => {
                    let rates = &found.rates[block.unknowns.clone()];
                    self.set(
                        i,
                        false,
                        self.components(i, |row| rates[row - first] - loads[row - first]),
                    );
                }
            }
            if preloaded && self.is_engaged(i) {
                // What is added to the loads goes where there is room for it.
                let room = match block.set {
                    Set::Normal => loads[0],
                    _ => problem.radius(block, &found.loads) - length(loads),
                };
                for (row, load) in self.rows.list[first..].iter().zip(loads) {
                    let layout = &self.definition.layout;
                    self.point.held[layout.preloads.start + row.number] =
                        load / block.length + if law.is_switch() { 0.5 } else { 0.0 };
                    self.point.held[layout.penalties.start + row.number] =
                        found.size / room.max(1e-12 * found.size);
                }
            }
        }
        self.find_fault().is_none()
    }

    /// Looks for a way in which redundant rows can share their load, and stay as far within their limits as
    /// may be. One at its limit would end the next step at once. Says whether it has found one.
    fn share_within_limits(&mut self, problem: &mut Problem<f64>, leaving: &[bool]) -> bool {
        let blocks = problem.blocks.clone();
        let mut holds_with = |room: f64| {
            for (block, _) in problem.blocks.iter_mut().zip(leaving).filter(|pair| !*pair.1) {
                if let Set::Disc(limit) | Set::Cone(limit) = &mut block.set {
                    *limit *= 1.0 - room;
                }
            }
            let found = problem.solve();
            problem.blocks.clone_from(&blocks);
            let stays = |(block, leaves): (&Block<f64>, &bool)| {
                *leaves
                    || matches!(block.set, Set::Normal)
                    || length(&found.rates[block.unknowns.clone()]) <= 0.01 * room * found.size
            };
            let is_held = room == LEAST_ROOM || blocks.iter().zip(leaving).all(stays);
            found.is_converged && is_held && self.adopt(problem, &found, leaving, true)
        };
        if blocks.iter().all(|block| matches!(block.set, Set::Normal)) || !holds_with(LEAST_ROOM) {
            return false;
        }
        let (mut enough, mut too_much, mut is_set) = (LEAST_ROOM, 1.0, true);
        while too_much > 2.0 * enough {
            let room = (enough * too_much).sqrt();
            is_set = holds_with(room);
            if is_set { enough = room } else { too_much = room }
        }
        is_set || holds_with(enough)
    }

    /// Changes the mode of the first member at fault until none is. That is Murty's rule (*Opsearch* 11, 1974),
    /// which ends for any positive definite W, however ill conditioned. Says whether it has ended.
    pub(super) fn mend(&mut self) -> bool {
        self.stillness = STILL;
        self.point.held[self.definition.layout.sharing()].fill(0.0);
        let (layout, mut tried) = (self.definition.layout.clone(), Vec::new());
        for _ in 0..20 * (self.still.len() + 1) {
            let Some(i) = self.find_fault() else { return true };
            // Rounding can make it cycle.
            let modes = self.point.held[layout.switches.start..layout.slips.end].to_vec();
            if tried.contains(&modes) {
                return false;
            }
            tried.push(modes);
            let (law, first) = (self.rows.members[i].law, self.definition.layout.reactions.start);
            let load =
                self.components(i, |row| self.point.driven[first + self.rows.list[row].number]);
            match law {
                Law::Contact => self.set_contact(i, !self.is_engaged(i)),
                _ if !self.is_engaged(i) => self.engage(i),
                _ if law.is_switch() => self.set(i, false, [load[0] - 0.5, 0.0]),
                _ => self.set(i, false, load.map(|x| -x)),
            }
        }
        self.find_fault().is_none()
    }
}
