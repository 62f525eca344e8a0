//! What the supports do at one [`Point`].

use std::cell::Cell;

use super::rows::Rows;
use super::{Allowance, Level, Margin, Solver, redundancy, slack};
use crate::model::element::Element;
use crate::model::{Definition, Inputs, Law, Point, Role, Slip, rank};
use crate::number::{Dual, Scalar};

/// A number for which each thread keeps a solver, so that a call allocates nothing.
pub(crate) trait Supported: Element + Scalar {
    fn with_solver<R>(work: impl FnOnce(&mut Solver<Self>) -> R) -> R;
}

macro_rules! supported {
    ($($number:ty)*) => {$(
        impl Supported for $number {
            fn with_solver<R>(work: impl FnOnce(&mut Solver<Self>) -> R) -> R {
                thread_local!(static SOLVER: Cell<Option<Box<Solver<$number>>>> = const { Cell::new(None) });
                let mut solver = SOLVER.take().unwrap_or_default();
                let result = work(&mut solver);
                SOLVER.set(Some(solver));
                result
            }
        }
    )*};
}
supported!(f64 Dual);

/// The places of the contacts among the supports.
pub(crate) fn contacts(definition: &Definition) -> impl Iterator<Item = usize> {
    (0..definition.supports.len()).filter(|&i| definition.supports[i].law == Law::Contact)
}

pub(crate) fn is_engaged<S: Supported>(point: &Point<S>, support: usize) -> bool {
    point.held[point.definition.layout.engaged.start + support].value() > 0.0
}

pub(crate) fn any_engaged<S: Supported>(point: &Point<S>) -> bool {
    point.held[point.definition.layout.engaged.clone()].iter().any(|flag| flag.value() > 0.0)
}

/// Engages a support or lets it go, with its friction if it is a contact.
pub(crate) fn engage(point: &mut Point, support: usize, engaged: bool) {
    let definition = point.definition.clone();
    let is_rough =
        definition.supports.get(support + 1).is_some_and(|next| next.law == Law::ContactFriction);
    for each in support..=support + usize::from(is_rough) {
        point.held[definition.layout.engaged.start + each] = f64::from(engaged);
        if definition.supports[each].law.is_friction() {
            point.held[definition.layout.slip_of(&definition.supports[each])].fill(0.0);
        }
    }
    point.held[definition.layout.sharing()].fill(0.0);
    let rows = Rows::at(point, |each| is_engaged(point, each));
    redundancy::review(point, &rows, None);
}

/// Leaves every switch that the motion slides along to its comparison.
pub(crate) fn release_switches(point: &mut Point) {
    let definition = point.definition.clone();
    for (i, declared) in definition.supports.iter().enumerate() {
        if declared.law.is_switch() && is_engaged(point, i) {
            engage(point, i, false);
            point.held[definition.layout.switches.start + declared.gap - definition.events.len()] =
                0.0;
            hold(point);
        }
    }
}

/// Makes a friction slip in the direction of `slip`, or stick if that is zero.
pub(crate) fn set_friction(point: &mut Point, friction: usize, slip: [f64; 2]) {
    let speed = libm::hypot(slip[0], slip[1]);
    engage(point, friction, speed == 0.0);
    if speed > 0.0 {
        let held = Slip { direction: slip.map(|x| x / speed), ..Slip::default() };
        point.held[point.definition.layout.slip_of(&point.definition.supports[friction])]
            .copy_from_slice(&held.flatten());
    }
}

/// The slip of a friction. One along a line has a second component of zero.
pub(crate) fn slip(point: &Point, friction: usize) -> [f64; 2] {
    let mut rows = Rows::default();
    rows.load(&point.definition, point.inputs(&[]), |support| f64::from(support == friction));
    [0, 1].map(|k| rows.list.get(k).map_or(0.0, |row| row.rate))
}

/// Finds ẋ without the supports. As in [`Point::rates_into`], a comparison decides where its branch is not defined.
pub(super) fn find_free_rates<S: Supported>(solver: &mut Solver<S>, point: &mut Point<S>) {
    let Point { definition, time, state, held, driven } = point;
    let at = Inputs { time, state, held, driven: &[], argument: &[] };
    let free = solver.find_free_rates(definition, at, driven);
    if !definition.switches.is_empty() && free.iter().any(|rate| !rate.value().is_finite()) {
        let mut held = held.clone();
        held[definition.layout.switches.clone()].fill(S::default());
        solver.find_free_rates(definition, Inputs { held: &held, ..at }, driven);
    }
}

/// Sets the forces in `point`, and shows `read` the solver that has found them.
fn solved<S: Supported, R>(
    point: &mut Point<S>,
    read: impl FnOnce(&Solver<S>, &Point<S>) -> R,
) -> R {
    S::with_solver(|solver| {
        find_free_rates(solver, point);
        let Point { definition, time, state, held, driven } = point;
        solver.hold(definition, Inputs { time, state, held, driven: &[], argument: &[] }, driven);
        read(solver, point)
    })
}

/// Sets the forces of the supports in `point`: those that leave no engaged row an acceleration.
pub(crate) fn hold<S: Supported>(point: &mut Point<S>) {
    if any_engaged(point) {
        solved(point, |_, _| ());
    } else {
        point.driven[point.definition.layout.support_forces.start..].fill(S::default());
    }
}

/// The same, and finds ẋ.
pub(crate) fn hold_rates(point: &mut Point, rates: &mut [f64]) {
    if !any_engaged(point) {
        hold(point);
        return point.rates_into(rates);
    }
    solved(point, |solver, point| {
        if point.definition.layout.carried > 0 {
            point.rates_into(rates);
        }
        solver.write_rates(&point.definition, rates);
    });
}

/// The same, and finds the margin of each support.
pub(crate) fn hold_margins<S: Supported>(
    point: &mut Point<S>,
    allowance: Allowance,
    margins: &mut [Margin<S>],
) {
    solved(point, |solver, point| {
        solver.margins(&point.definition, &point.held, allowance, margins)
    });
}

/// The same in a new list, for a state that is exact.
pub(crate) fn margins<S: Supported>(point: &mut Point<S>) -> Vec<Margin<S>> {
    let mut margins = vec![Margin::default(); point.definition.supports.len()];
    hold_margins(point, Allowance::new(1.0), &mut margins);
    margins
}

/// The slipping contact, if any, whose friction multiplies its normal force a thousand times or more.
pub(crate) fn jamming(point: &mut Point) -> Option<usize> {
    let (determinant, contact) = solved(point, |solver, _| solver.determinant());
    contact.filter(|_| determinant < 1e-3)
}

/// Closes the gaps of the resting contacts, and stops the motion along every engaged row.
pub(crate) fn close<S: Supported>(point: &mut Point<S>) {
    close_from(point, Level::Positions);
}

/// The same, where the impulses at slipping contacts bring no friction with them.
pub(super) fn close_without_friction(point: &mut Point) {
    f64::with_solver(|solver| solver.frictionless = 1.0);
    close(point);
    f64::with_solver(|solver| solver.frictionless = 0.0);
}

pub(super) fn close_from<S: Supported>(point: &mut Point<S>, level: Level) {
    if any_engaged(point) {
        let Point { definition, time, state, held, driven } = point;
        let at = Inputs { time, state: &[], held, driven, argument: &[] };
        S::with_solver(|solver| solver.close(definition, at, state, level, S::of(1.0)));
    }
}

/// One row of a contact or a friction.
pub(crate) struct HeldRow<S> {
    /// The gap, which is zero for a friction.
    pub gap: S,
    pub rate: S,
    /// Its derivative by each velocity.
    pub gradient: Vec<S>,
}

fn held_rows<S: Supported>(point: &Point<S>, wanted: impl Fn(usize) -> bool) -> Vec<HeldRow<S>> {
    let rows = Rows::at(point, &wanted);
    let members =
        rows.members.iter().filter(|member| wanted(member.support) && !member.law.is_switch());
    let each = members.flat_map(|member| member.rows.clone().map(|row| (member.gap, row)));
    each.map(|(gap, i)| HeldRow {
        gap,
        rate: rows.list[i].rate,
        gradient: rows.action(i)[..rows.nv].to_vec(),
    })
    .collect()
}

/// The rows of the contacts that rest and of the frictions that stick.
pub(crate) fn engaged_rows<S: Supported>(point: &Point<S>) -> Vec<HeldRow<S>> {
    held_rows(point, |support| is_engaged(point, support))
}

/// The derivative of a contact's gap by each displacement.
pub(crate) fn normal(point: &Point, contact: usize) -> Vec<f64> {
    held_rows(point, |support| support == contact).swap_remove(0).gradient
}

/// How far a contact may be broken by numbers that are given to six digits.
pub(crate) fn overlap_allowed(point: &Point, contact: usize) -> f64 {
    let (normal, scales) = (normal(point, contact), rank::inertial_scales(point));
    let of_motion = slack::of_motion(point, Level::Positions, &normal, &scales);
    slack::of_terms(point, Role::Gaps)[point.definition.supports[contact].gap].max(of_motion)
}

/// The contacts that are broken by more than that.
pub(crate) fn overrun(point: &Point) -> Vec<usize> {
    let mut contacts = Vec::from_iter(contacts(&point.definition));
    let gaps = if contacts.is_empty() { Vec::new() } else { point.compute(Role::Gaps, &[]) };
    contacts.retain(|&contact| {
        let depth = -gaps[point.definition.supports[contact].gap];
        depth > 0.0 && depth > overlap_allowed(point, contact)
    });
    contacts
}

/// Closes the gaps of these contacts to first order, and changes nothing but the positions.
pub(crate) fn push_out(point: &mut Point, contacts: &[usize]) {
    let (mut closed, layout) = (point.clone(), &point.definition.layout);
    closed.held[layout.modes()].fill(0.0);
    contacts.iter().for_each(|contact| closed.held[layout.engaged.start + contact] = 1.0);
    let rows = Rows::at(&closed, |each| is_engaged(&closed, each));
    redundancy::review(&mut closed, &rows, None);
    close_without_friction(&mut closed);
    point.state[layout.positions()].copy_from_slice(&closed.state[layout.positions()]);
}
