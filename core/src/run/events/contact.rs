//! The mechanics of contact: how a force along a gap's gradient moves the system, and the forces
//! that keep resting contacts closed.

use nalgebra::{DMatrix, DVector};

use crate::model::blueprint::Trigger;
use crate::model::{Definition, Point, Role};

/// Added to the diagonal, relatively, so that redundant contacts share their load.
const REGULARISATION: f64 = 1e-9;
/// A pull this small, relative to the accelerations that make it up, is rounding.
const NO_PULL: f64 = 1e-11;

/// Each contact's place among the events, and that of its `touching` flag in the held bank.
pub(crate) fn contacts(definition: &Definition) -> impl Iterator<Item = (usize, usize)> {
    let events =
        definition.events.iter().enumerate().filter(|(_, event)| event.trigger == Trigger::Contact);
    events.map(|(index, _)| index).zip(definition.layout.touching.clone())
}

/// One contact at one point.
#[derive(Clone, Debug)]
pub(crate) struct Contact {
    pub event: usize,
    pub flag: usize,
    pub restitution: f64,
    /// How fast the gap opens.
    pub rate: f64,
    /// The gap's acceleration when the coordinates have none.
    bias: f64,
    pub gradient: DVector<f64>,
    /// The change in the velocities from a unit impulse.
    pub response: DVector<f64>,
}

impl Contact {
    pub fn new(point: &Point, (event, flag): (usize, usize)) -> Self {
        let values = point.compute(Role::Contact(event), &[]);
        let mut force = values[3..].to_vec();
        let gradient = DVector::from_column_slice(&force);
        force.resize(force.len() + point.definition.constraints.len(), 0.0);
        let response = DVector::from_vec(point.compute(Role::Response, &force));
        Self {
            event,
            flag,
            restitution: values[0],
            rate: values[1],
            bias: values[2],
            gradient,
            response,
        }
    }

    /// The gap's rate from a unit impulse at `other`.
    pub fn mobility(&self, other: &Self) -> f64 {
        self.gradient.dot(&other.response)
    }

    /// The gap's acceleration for this ẋ, and the noise in it.
    pub fn acceleration(&self, rates: &[f64]) -> (f64, f64) {
        let terms = self
            .gradient
            .iter()
            .zip(&rates[self.gradient.len()..])
            .map(|(gradient, a)| gradient * a);
        let (sum, size) = terms.fold((self.bias, self.bias.abs()), |(sum, size), term| {
            (sum + term, size + term.abs())
        });
        (sum, NO_PULL * size)
    }
}

pub(crate) fn resting(point: &Point) -> Vec<Contact> {
    contacts(&point.definition)
        .filter(|&(_, flag)| point.held[flag] > 0.0)
        .map(|place| Contact::new(point, place))
        .collect()
}

/// The least impulses at `contacts` that change their gaps' rates by `change`.
pub(crate) fn impulses(contacts: &[Contact], change: DVector<f64>) -> DVector<f64> {
    let mobility =
        DMatrix::from_fn(contacts.len(), contacts.len(), |i, j| contacts[i].mobility(&contacts[j]));
    let mut regular = mobility.clone();
    regular.set_diagonal(
        &mobility
            .diagonal()
            .map(|entry| if entry > 0.0 { entry * (1.0 + REGULARISATION) } else { f64::MAX }),
    );
    let Some(factors) = regular.cholesky() else { return change * f64::NAN };
    let mut impulses = factors.solve(&change);
    for _ in 0..2 {
        impulses += factors.solve(&(&change - &mobility * &impulses));
    }
    impulses
}

/// Adds the response to these impulses to `values`, which are coordinates or velocities.
pub(crate) fn respond(contacts: &[Contact], impulses: &DVector<f64>, values: &mut [f64]) {
    for (contact, impulse) in contacts.iter().zip(impulses) {
        values
            .iter_mut()
            .zip(&contact.response)
            .for_each(|(value, response)| *value += impulse * response);
    }
}

/// Sets the forces of the resting contacts in `point`. Gives how hard each presses, as an
/// acceleration of its gap: negative where it would have to pull.
pub(crate) fn support(point: &mut Point) -> Vec<f64> {
    let forces = point.definition.layout.contact_forces.clone();
    point.driven[forces.clone()].fill(0.0);
    let contacts = resting(point);
    if contacts.is_empty() {
        return Vec::new();
    }
    let free = point.compute(Role::Derivative, &[]);
    let accelerations: Vec<(f64, f64)> =
        contacts.iter().map(|contact| contact.acceleration(&free)).collect();
    let sizes = impulses(
        &contacts,
        DVector::from_iterator(contacts.len(), accelerations.iter().map(|(a, _)| -a)),
    );
    for (contact, size) in contacts.iter().zip(&sizes) {
        point.driven[forces.clone()]
            .iter_mut()
            .zip(&contact.gradient)
            .for_each(|(force, gradient)| *force += size * gradient);
    }
    let noise = accelerations.iter().fold(0.0, |most, (_, noise)| noise.max(most));
    contacts
        .iter()
        .zip(&sizes)
        .map(|(contact, size)| size * contact.mobility(contact) + noise)
        .collect()
}

/// Closes the gaps of the resting contacts, and stops their motion, where integration has let them drift.
pub(crate) fn close(point: &mut Point) {
    let n = point.definition.layout.coordinates;
    let contacts = resting(point);
    if contacts.is_empty() {
        return;
    }
    let gaps = point.compute(Role::Gaps, &[]);
    let change =
        DVector::from_iterator(contacts.len(), contacts.iter().map(|contact| -gaps[contact.event]));
    respond(&contacts, &impulses(&contacts, change), &mut point.state[..n]);
    let contacts = resting(point);
    let change =
        DVector::from_iterator(contacts.len(), contacts.iter().map(|contact| -contact.rate));
    respond(&contacts, &impulses(&contacts, change), &mut point.state[n..2 * n]);
}
