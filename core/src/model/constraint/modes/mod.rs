//! Chooses what each support does from an instant on: rest or lift, stick or slip, slide or leave.
//!
//! A support whose rate is zero is *still*, and only a still one has a choice. The forces of all that are
//! still solve one [complementarity problem](super::coulomb) in the accelerations. Its answer proposes
//! the modes, and the [`Solver`] that the steps will use has the last word on them.

mod search;
mod slips;

use self::slips::SLIGHT;
use super::rows::{Member, Rows};
use super::support::{self, Supported};
use super::{Allowance, Margin, Solver, impact, redundancy, slip};
use crate::error::Cause;
use crate::model::arithmetic::dot;
use crate::model::{Definition, Law, Point, Slip};

/// An acceleration below this share of the others does not show whether a support is letting go.
const DOUBTFUL: f64 = 1e-7;
/// A load that no sharing keeps this far within its limits counts as beyond them.
const LEAST_ROOM: f64 = 1e-8;
/// With n contacts closed, a bounce is not followed below n² times their tolerance, up to this many times.
const MOST_IN_CROWD: f64 = 1e3;
/// An acceleration below this share of the others is none.
const STILL: f64 = 4e-10;

/// A contact that is left out of a wedge may close by this many times its tolerance, as the bodies snap through.
const SNAP: f64 = 100.0;

/// A support that may have a choice.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate {
    pub support: usize,
    /// For a contact, a gap that is not worth following. Otherwise a rate that counts as zero.
    pub tolerance: f64,
    /// Whether it is a contact that has ended step after step while the clock stood still, as one in a wedge can.
    pub is_wedged: bool,
}

/// What a run knows of an instant.
pub(crate) struct Instant<'a> {
    /// The closed contacts with their frictions, the other frictions, and the switches that the motion has
    /// been driven onto, in order.
    pub candidates: &'a [Candidate],
    /// Of time.
    pub direction: f64,
    /// A rate below this, in units of √W, counts as zero.
    pub noise: f64,
    /// A bounce that would be over within this time is not followed.
    pub brief: f64,
    /// The absolute tolerance of each velocity and first-order variable, and the share of it that does not matter.
    pub tolerances: &'a [f64],
    pub negligible: f64,
    pub allowance: Allowance,
    /// The energy on arrival, for a model whose contacts have friction.
    pub energy: Option<f64>,
    /// The [reach](slip) of a plane slip is at least this share of its speed, and what its friction could
    /// take from that speed in this time.
    pub reach_share: f64,
    pub reach_time: f64,
}

pub(crate) enum Outcome {
    /// With the gaps of the supports that leave zero, each with how far it may first stray the wrong way.
    Chosen(Vec<(usize, f64)>),
    /// No finite forces were found, and this slipping contact is to blame.
    Jammed(usize),
}

/// Sets the modes in `point`, and stops the motion along every row that is then engaged.
pub(crate) fn choose(point: &mut Point, instant: &Instant<'_>) -> Result<Outcome, Cause> {
    let outcome = f64::with_solver(|solver| Choice::new(point, instant, solver)?.make())?;
    if matches!(outcome, Outcome::Chosen(_)) {
        let open = point.state.clone();
        support::close(point);
        // To end a slight bounce at a slipping contact pays back the friction that its flight would have been
        // spared. That is right to the tolerance, but where it shows as a gain of energy it is left out.
        if instant.energy.zip(point.energy()).is_some_and(|(before, now)| now > before) {
            point.state = open;
            support::close_without_friction(point);
        }
    }
    Ok(outcome)
}

struct Choice<'a> {
    definition: Definition,
    point: &'a mut Point,
    instant: &'a Instant<'a>,
    solver: &'a mut Solver<f64>,
    /// A member for each candidate.
    rows: Rows<f64>,
    still: Vec<bool>,
    /// The rate that counts as zero for each.
    bands: Vec<f64>,
    /// What each friction held on arrival, with the reach that it is to have.
    slips: Vec<Slip<f64>>,
    margins: Vec<Margin<f64>>,
    /// Whether some row was redundant in the latest trial.
    is_redundant: bool,
    /// A row that is all but redundant is left out if it would accelerate by less than this share of the others.
    stillness: f64,
    /// The contact with the greatest force in the latest proposal, if that is the force of a wedge; or one that is all but jammed.
    wedge: Option<usize>,
    /// The contacts that have been left out for that reason.
    freed: Vec<usize>,
}

impl<'a> Choice<'a> {
    fn new(
        point: &'a mut Point,
        instant: &'a Instant<'a>,
        solver: &'a mut Solver<f64>,
    ) -> Result<Self, Cause> {
        let definition = point.definition.clone();
        let rows = Rows::at(point, |each| {
            instant.candidates.binary_search_by_key(&each, |it| it.support).is_ok()
        });
        let held = |member: &Member<f64>| match member.law.is_friction() {
            true => Slip::read(
                &point.held[definition.layout.slip_of(&definition.supports[member.support])],
            ),
            false => Slip::default(),
        };
        let (slips, count) = (rows.members.iter().map(held).collect(), rows.members.len());
        let margins = vec![Margin::default(); definition.supports.len()];
        let (still, bands) = (vec![false; count], vec![0.0; count]);
        let mut choice = Self {
            definition,
            point,
            instant,
            solver,
            rows,
            still,
            bands,
            slips,
            margins,
            is_redundant: false,
            stillness: STILL,
            wedge: None,
            freed: (0..count).filter(|&i| instant.candidates[i].is_wedged).collect(),
        };
        choice.reach_by_speed();
        choice.find_still(instant.noise.max(impact::rounding(&choice.rows, choice.point)));
        for (member, &still) in
            choice.rows.members.iter().zip(&choice.still).filter(|pair| pair.0.law.is_friction())
        {
            slip::check_limits(choice.point, member)?;
            if still && member.static_coefficient < (1.0 - 1e-6) * member.coefficient {
                return Err(slip::bad_limits(choice.point, member));
            }
        }
        Ok(choice)
    }

    fn find_still(&mut self, noise: f64) {
        let (rows, Instant { candidates, direction, tolerances, negligible, .. }) =
            (&self.rows, self.instant);
        for (i, member) in rows.members.iter().enumerate() {
            let first = member.rows.start;
            let unseen: f64 =
                member.rows.clone().map(|row| negligible * rows.terms_along(row, tolerances)).sum();
            self.bands[i] =
                unseen + if member.law.is_switch() { 0.0 } else { noise * rows.length(i) };
            let is_zero = rows.speed(i) <= self.bands[i] + candidates[i].tolerance;
            let is_still = match member.law {
                Law::Contact => rows.list[first].rate * direction <= noise * rows.length(i),
                Law::Friction | Law::ContactFriction => {
                    let (Slip { direction, reach, .. }, slip) = (self.slips[i], self.slip(i));
                    is_zero || dot(&slip, &direction) < 0.0 && rows.speed(i) < SLIGHT * reach
                }
                Law::Switch | Law::SecondOrderSwitch => {
                    is_zero && self.sign(i) * rows.diagonal(first) > 0.0
                }
            };
            self.still[i] |= is_still;
        }
    }

    /// What makes a member's Wᵢᵢ positive. For a switch, that is so if its two sides lead towards each other.
    fn sign(&self, member: usize) -> f64 {
        match self.rows.members[member].law {
            Law::Switch => -self.instant.direction,
            Law::SecondOrderSwitch => -1.0,
            _ => 1.0,
        }
    }

    fn make(mut self) -> Result<Outcome, Cause> {
        let mut earlier: Option<(Vec<f64>, _)> = None;
        loop {
            self.stillness = STILL;
            self.freed.iter().for_each(|&i| self.still[i] = false);
            self.engage_all();
            let is_sound = self.find_fault().is_none() && self.solver.determinant().0 > 0.0;
            let (determinant, jamming) = self.solver.determinant();
            let is_found = is_sound || self.propose() || self.mend();
            if self.let_slips_go_on(is_found) {
                continue;
            }
            if !is_found {
                if let Some(wedge) = self.wedge.take().filter(|_| determinant > 0.0) {
                    self.freed.push(wedge);
                    continue;
                }
                let is_rough = |member: &&Member<f64>| member.law == Law::ContactFriction;
                let rough =
                    self.rows.members.iter().find(is_rough).map(|member| member.support - 1);
                // A bounce that could not come to rest is followed after all.
                if let Some((held, leaving)) = earlier.filter(|_| rough.is_some()) {
                    self.point.held[self.definition.layout.changing()].copy_from_slice(&held);
                    return Ok(Outcome::Chosen(leaving));
                }
                if let Some(contact) = jamming.or(rough) {
                    return Ok(Outcome::Jammed(contact));
                }
            }
            self.reach_by_braking();
            let leaving = self.leaving();
            if !self.capture_slight_bounces() {
                return Ok(Outcome::Chosen(leaving));
            }
            earlier = Some((self.point.held[self.definition.layout.changing()].to_vec(), leaving));
        }
    }

    fn is_engaged(&self, member: usize) -> bool {
        support::is_engaged(self.point, self.rows.members[member].support)
    }

    /// Engages a member, or else gives it a direction: that of its slip, or the side of its switch.
    fn set(&mut self, member: usize, is_engaged: bool, direction: [f64; 2]) {
        let (layout, index) = (&self.definition.layout, self.rows.members[member].support);
        let declared = &self.definition.supports[index];
        self.point.held[layout.engaged.start + index] = f64::from(is_engaged);
        if declared.law.is_friction() {
            let size = libm::hypot(direction[0], direction[1]);
            let direction =
                if is_engaged || size == 0.0 { [0.0; 2] } else { direction.map(|x| x / size) };
            let mut slip = Slip { direction, ..Slip::default() };
            if direction != [0.0; 2] && declared.columns.len() == 2 {
                slip = self.plane_slip(member, direction);
            }
            self.point.held[layout.slip_of(declared)].copy_from_slice(&slip.flatten());
        } else if declared.law.is_switch() {
            let side = if !is_engaged && direction[0] > 0.0 { 1.0 } else { -1.0 };
            self.point.held[layout.switches.start + declared.gap - self.definition.events.len()] =
                side;
        }
    }

    /// The two components of something that each of a member's rows has.
    fn components(&self, member: usize, of: impl Fn(usize) -> f64) -> [f64; 2] {
        let rows = &self.rows.members[member].rows;
        [rows.start, rows.start + 1].map(|row| if rows.contains(&row) { of(row) } else { 0.0 })
    }

    /// Engages a member if it is still, and otherwise lets it slip the way that it does.
    fn engage(&mut self, member: usize) {
        self.set(member, self.still[member], self.slip(member));
    }

    /// Rests or lifts a contact, with its friction.
    fn set_contact(&mut self, contact: usize, rests: bool) {
        self.set(contact, rests, [0.0; 2]);
        match self.rows.friction_of(contact) {
            Some(friction) if rests => self.engage(friction),
            Some(friction) => self.set(friction, false, [0.0; 2]),
            None => {}
        }
    }

    fn engage_all(&mut self) {
        self.point.held[self.definition.layout.modes()].fill(0.0);
        for i in 0..self.rows.members.len() {
            match self.rows.members[i].law {
                Law::Contact => self.set_contact(i, self.still[i]),
                Law::ContactFriction => {}
                law if law == Law::Friction || self.still[i] => self.engage(i),
                _ => {}
            }
        }
    }

    /// u̇ of a row in the latest trial.
    fn acceleration(&self, row: usize) -> f64 {
        self.rows.along(row, self.solver.accelerations()) + self.rows.list[row].bias
    }

    /// Tries the modes as they stand. Gives the first member whose mode breaks its law.
    fn find_fault(&mut self) -> Option<usize> {
        let (solver, definition) = (&mut *self.solver, &self.definition);
        support::find_free_rates(solver, self.point);
        solver.load(definition, self.point.inputs(&[]));
        let size = solver.size(definition);
        let free = Some((&solver.free[definition.layout.nq..], self.stillness * size));
        self.is_redundant = redundancy::review(self.point, &solver.rows, free);
        solver.hold_loaded(definition, &self.point.held, &mut self.point.driven);
        let allowance = self.instant.allowance.halved();
        solver.margins(definition, &self.point.held, allowance, &mut self.margins);
        // Where a pivot nears zero the force may be 0 / 0 (Génot and Brogliato, *European Journal of Mechanics A* 18,
        // 1999). Such a contact yields as a wedge does, and then either lifts or strikes.
        let is_slight = |&(_, pivot): &(usize, f64)| pivot > 0.0 && pivot < allowance.pivot();
        if let Some((row, _)) = self.solver.pivots().find(is_slight) {
            let owner = self.solver.rows.members.iter().find(|it| it.rows.start == row);
            self.wedge = owner.map(|it| self.member_of(it.support));
        }
        let free = &self.solver.free[definition.layout.nq..];
        (0..self.still.len()).filter(|&i| self.still[i]).find(|&i| {
            let member = &self.rows.members[i];
            if self.is_engaged(i) {
                return self.margins[member.support].value < 0.0;
            }
            let terms =
                |row: usize| self.rows.terms_along(row, free) + self.rows.list[row].bias.abs();
            let own = member.rows.clone().map(terms).sum::<f64>();
            let (terms, [first, second]) = (
                own.max(size * self.rows.length(i)),
                self.components(i, |row| self.acceleration(row)),
            );
            let declared = &self.definition.supports[member.support];
            match member.law {
                Law::Contact => first < -allowance.rounding() * terms,
                Law::Friction | Law::ContactFriction => {
                    let direction = slip::direction(self.held_slip(i), self.slip(i));
                    dot(&[first, second], &direction) < -10.0 * DOUBTFUL * terms
                }
                Law::Switch | Law::SecondOrderSwitch => {
                    let side = self.point.held
                        [definition.layout.switches.start + declared.gap - definition.events.len()];
                    side * self.sign(i) * first > 10.0 * DOUBTFUL * own
                }
            }
        })
    }

    fn member_of(&self, support: usize) -> usize {
        self.rows.members.partition_point(|member| member.support < support)
    }

    /// Makes still the contacts whose bounce would be lower than their tolerance, or over within the brief
    /// time. Says whether there were any.
    fn capture_slight_bounces(&mut self) -> bool {
        // In a crowd each bounce sets off others, so their number grows steeply as the least height falls.
        let closed =
            self.rows.members.iter().filter(|member| member.law == Law::Contact).count() as f64;
        let (mut fastest, allowed) = (None, (closed * closed).min(MOST_IN_CROWD));
        for i in (0..self.still.len()).filter(|&i| self.rows.members[i].law == Law::Contact) {
            let row = self.rows.members[i].rows.start;
            let (fall, speed) = (-self.acceleration(row), self.rows.speed(i));
            // A bounce rises by ġ² / 2|g̈|, for a time of |ġ / g̈|.
            let is_slight = speed * speed
                <= 2.0 * fall * allowed * self.instant.candidates[i].tolerance
                || speed <= fall * self.instant.brief;
            if !self.still[i] && is_slight && !self.freed.contains(&i) {
                self.still[i] = true;
                fastest = Some((speed / self.rows.length(i)).max(fastest.unwrap_or(0.0)));
            }
        }
        // To stop them disturbs the slips by as much.
        fastest.inspect(|&speed| self.find_still(4.0 * speed)).is_some()
    }

    /// The gaps that leave zero, each with its hysteresis. A slip may begin early by the least room, and so
    /// first go backward by the square of that. A plane slip may also do so by a few times what is left of it,
    /// since the force that turns it acts along it too, unless W is the same in every direction.
    fn leaving(&self) -> Vec<(usize, f64)> {
        let leaves = |&i: &usize| {
            self.rows.members[i].law != Law::Contact && self.still[i] && !self.is_engaged(i)
        };
        let strays = |i: usize| {
            let early = LEAST_ROOM * LEAST_ROOM * self.braking(i) / self.instant.reach_share;
            let is_plane = self.rows.members[i].rows.len() == 2;
            let reach = if is_plane { self.held_slip(i).reach } else { 0.0 };
            self.bands[i] + early + (4.0 * self.rows.speed(i)).min(SLIGHT * reach)
        };
        let gap = |i: usize| self.definition.supports[self.rows.members[i].support].gap;
        let freed =
            self.freed.iter().map(|&i| (gap(i), SNAP * self.instant.candidates[i].tolerance));
        (0..self.still.len()).filter(leaves).map(|i| (gap(i), strays(i))).chain(freed).collect()
    }
}
