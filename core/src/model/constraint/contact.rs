//! How forces along the rows of contacts move the system, and the forces that keep resting contacts
//! closed.
//!
//! With the rows' gradients G, impulses λ change the rows' rates by W λ, where W = G M⁻¹Gᵀ is the
//! Delassus matrix (Brogliato, *Nonsmooth Mechanics*, 3rd ed., §5.1). M⁻¹ acts within the constraints.

use super::Level;
use crate::model::Trigger;
use crate::model::element::Element;
use crate::model::linear::{self, dot};
use crate::model::signature::{self, ContactRow, ResponseArgument};
use crate::model::{Definition, Point, Role};
use crate::number::Scalar;

/// Added to the diagonal of W, relatively, so that redundant contacts share their load.
const REGULARISATION: f64 = 1e-9;
/// A pull this small, relative to the accelerations that make it up, is rounding.
const NO_PULL: f64 = 1e-11;

/// Each contact's place among the events, and that of its `touching` flag in the held bank.
pub(crate) fn contacts(definition: &Definition) -> impl Iterator<Item = (usize, usize)> {
    let events =
        definition.events.iter().enumerate().filter(|(_, event)| event.trigger == Trigger::Contact);
    events.map(|(index, _)| index).zip(definition.layout.touching.clone())
}

/// One direction in which a contact can act.
#[derive(Clone, Debug)]
pub(crate) struct Row<S> {
    /// The relative velocity in that direction.
    pub rate: S,
    /// The rate of that, when the velocities do not change.
    bias: S,
    /// Its derivatives by the velocities.
    pub gradient: Vec<S>,
    /// The change in the velocities from a unit impulse.
    response: Vec<S>,
}

impl<S: Scalar> Row<S> {
    /// The entry of W: this row's rate from a unit impulse along `other`.
    pub fn delassus(&self, other: &Self) -> S {
        dot(&self.gradient, &other.response)
    }

    /// The row's acceleration for these accelerations of the system, and the noise in it.
    pub fn acceleration(&self, accelerations: &[S]) -> (S, f64) {
        let terms = self.gradient.iter().zip(accelerations).map(|(&gradient, &a)| gradient * a);
        let (sum, size) = terms.fold((self.bias, self.bias.value().abs()), |(sum, size), term| {
            (sum + term, size + term.value().abs())
        });
        (sum, NO_PULL * size)
    }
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

fn add_multiple<S: Scalar>(values: &mut [S], factor: S, vector: &[S]) {
    values.iter_mut().zip(vector).for_each(|(value, &entry)| *value = *value + factor * entry);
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

/// The least λ with W λ = −`excess`. Two rounds of iterative refinement undo the regularisation.
fn impulses<S: Scalar>(rows: &[&Row<S>], excess: &[S]) -> Vec<S> {
    let n = rows.len();
    let delassus: Vec<S> = rows.iter().flat_map(|a| rows.iter().map(|b| a.delassus(b))).collect();
    let mut factors = delassus.clone();
    for entry in factors.iter_mut().step_by(n + 1) {
        *entry = entry.if_positive(*entry * (1.0 + REGULARISATION), S::constant(f64::MAX));
    }
    linear::factor(&mut factors, n, f64::NEG_INFINITY, None);
    let (mut impulses, mut change) = (vec![S::constant(0.0); n], excess.to_vec());
    for _ in 0..3 {
        (0..n).for_each(|i| change[i] = excess[i] + dot(&delassus[i * n..][..n], &impulses));
        linear::solve(&factors, &mut change);
        add_multiple(&mut impulses, S::constant(-1.0), &change);
    }
    impulses
}

/// Moves the positions or the velocities as little as will cancel the `excess` of each row.
pub(super) fn cancel<S: Scalar + Element>(
    point: &mut Point<S>,
    level: Level,
    rows: &[&Row<S>],
    excess: &[S],
) {
    let mut change = vec![S::default(); point.definition.layout.nv];
    for (row, impulse) in rows.iter().zip(impulses(rows, excess)) {
        add_multiple(&mut change, impulse, &row.response);
    }
    point.shift(level, &change);
}

/// Sets the forces Gᵀλ of the resting contacts in `point`, with the λ that leaves no row an
/// acceleration. Gives how hard each contact presses, as the acceleration Wᵢᵢ λᵢ of its gap: negative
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
    let sizes = impulses(&rows, &excess);
    for (row, &size) in rows.iter().zip(&sizes) {
        add_multiple(&mut point.driven[forces.clone()], size, &row.gradient);
    }
    let (noise, mut first) = (noises.into_iter().fold(0.0, f64::max), 0);
    let pressure = |contact: &Contact<S>| {
        let size = sizes[first];
        first += contact.rows.len();
        size * contact.normal().delassus(contact.normal()) + noise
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
