//! How forces along the rows of contacts move the system, and the forces that keep resting contacts
//! closed.
//!
//! With the rows' gradients G, impulses λ change the rows' rates by W λ, where W = G M⁻¹Gᵀ is the
//! Delassus matrix (Brogliato, *Nonsmooth Mechanics*, 3rd ed., §5.1). M⁻¹ acts within the constraints.

use super::Level;
use super::delassus::{self, Row, add_multiple};
use crate::model::Trigger;
use crate::model::element::Element;
use crate::model::signature::{self, ContactRow, ResponseArgument};
use crate::model::{Definition, Point, Role};
use crate::number::Scalar;

/// Each contact's place among the events, and that of its `touching` flag in the held bank.
pub(crate) fn contacts(definition: &Definition) -> impl Iterator<Item = (usize, usize)> {
    let events =
        definition.events.iter().enumerate().filter(|(_, event)| event.trigger == Trigger::Contact);
    events.map(|(index, _)| index).zip(definition.layout.touching.clone())
}

/// One contact at one point.
#[derive(Clone, Debug)]
pub(crate) struct Contact<S = f64> {
    pub event: usize,
    pub flag: usize,
    pub restitution: S,
    /// The normal, along which the gap opens, and then any directions in which it sticks at rest.
    pub rows: Vec<Row<S>>,
}

impl<S: Scalar + Element> Contact<S> {
    pub fn new(point: &Point<S>, (event, flag): (usize, usize)) -> Self {
        let (outputs, nv) = (point.compute(Role::Contact(event), &[]), point.definition.layout.nv);
        let (outputs, targets) = (
            signature::Contact::read(&outputs),
            &vec![S::default(); point.definition.constraints.len()],
        );
        let row = |ContactRow { rate, bias, gradient }: ContactRow<'_, S>| {
            let push = ResponseArgument { forces: gradient, targets }.flatten();
            Row {
                rate,
                bias,
                gradient: gradient.to_vec(),
                response: point.compute(Role::Response, &push),
            }
        };
        Self {
            event,
            flag,
            restitution: outputs.restitution,
            rows: outputs.rows(nv).map(row).collect(),
        }
    }

    pub fn normal(&self) -> &Row<S> {
        &self.rows[0]
    }

    /// Newton's impact law: applies the impulse λ = −(1 + e) ġ / W that turns the gap's rate ġ into
    /// −e ġ, and gives it.
    pub fn strike(&self, restitution: S, velocities: &mut [S]) -> S {
        let normal = self.normal();
        let impulse = -(restitution + 1.0) * normal.rate / normal.delassus(normal);
        add_multiple(velocities, impulse, &normal.response);
        impulse
    }

    /// The e of an impact in this direction of time. Backward, an impact is undone.
    pub fn restitution_in(&self, direction: f64) -> S {
        if direction > 0.0 { self.restitution } else { S::constant(1.0) / self.restitution }
    }
}

pub(crate) fn resting<S: Scalar + Element>(point: &Point<S>) -> Vec<Contact<S>> {
    contacts(&point.definition)
        .filter(|&(_, flag)| point.held[flag].value() > 0.0)
        .map(|place| Contact::new(point, place))
        .collect()
}

fn all_rows<S>(contacts: &[Contact<S>]) -> Vec<&Row<S>> {
    contacts.iter().flat_map(|contact| &contact.rows).collect()
}

/// Moves the positions or the velocities as little as will cancel the `excess` of each row.
pub(super) fn cancel<S: Scalar + Element>(
    point: &mut Point<S>,
    level: Level,
    rows: &[&Row<S>],
    excess: &[S],
) {
    let found = delassus::solve(rows, excess, !point.definition.constraints.is_empty());
    point.shift(level, &found.response);
}

/// Sets the forces Gᵀλ of the resting contacts in `point`, with the λ that leaves no row an
/// acceleration. Gives how hard each contact presses, as λᵢ √Wᵢᵢ, which has the same units for all: negative
/// where it would have to pull.
pub(crate) fn support<S: Scalar + Element>(point: &mut Point<S>) -> Vec<S> {
    let forces = point.definition.layout.contact_forces.clone();
    point.driven[forces.clone()].fill(S::default());
    let contacts = resting(point);
    if contacts.is_empty() {
        return Vec::new();
    }
    let (rows, free) = (all_rows(&contacts), point.compute(Role::Derivative, &[]));
    let free = &free[point.definition.layout.velocities()];
    let (excess, noises): (Vec<S>, Vec<f64>) =
        rows.iter().map(|row| row.acceleration(free)).unzip();
    let found = delassus::solve(&rows, &excess, !point.definition.constraints.is_empty());
    point.driven[forces].copy_from_slice(&found.force);
    let noises = noises.iter().zip(&rows).map(|(noise, row)| noise / row.length());
    let (noise, mut first) = (noises.filter(|noise| noise.is_finite()).fold(0.0, f64::max), 0);
    let pressure = |contact: &Contact<S>| {
        let size = found.sizes[first];
        first += contact.rows.len();
        size * contact.normal().length() + noise
    };
    contacts.iter().map(pressure).collect()
}

/// Closes the gaps of the resting contacts, and stops their motion, where integration has let them drift.
pub(crate) fn close<S: Scalar + Element>(point: &mut Point<S>) {
    let contacts = resting(point);
    if contacts.is_empty() {
        return;
    }
    let gaps = point.compute(Role::Gaps, &[]);
    let (normals, excess): (Vec<_>, Vec<_>) =
        contacts.iter().map(|contact| (contact.normal(), gaps[contact.event])).unzip();
    cancel(point, Level::Positions, &normals, &excess);
    let contacts = resting(point);
    let rows = all_rows(&contacts);
    cancel(point, Level::Velocities, &rows, &Vec::from_iter(rows.iter().map(|row| row.rate)));
}
