//! What closed contacts do at an instant: impacts, and then coming to rest or letting go.

use super::Level;
use super::contact::{self, Contact};
use crate::error::Cause;
use crate::model::{Point, Role};

/// Inelastic impacts at one instant may converge without ending. After this many, the rest is one
/// inelastic impact.
const MOST_IMPACTS: usize = 200_000;

/// A contact whose gap is zero to within `tolerance`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Closed {
    pub place: (usize, usize),
    pub tolerance: f64,
}

/// A contact's rate in units of √W, so that those of all contacts can be compared.
fn speed(contact: &Contact) -> f64 {
    contact.normal().rate / contact.normal().length()
}

/// The [`speed`] that rounding of the velocities explains.
fn rounding(contacts: &[Contact], point: &Point) -> f64 {
    let velocities = &point.state[point.definition.layout.velocities()];
    let of_contact = |contact: &Contact| {
        let terms = contact.normal().gradient.iter().zip(velocities).map(|(g, v)| (g * v).abs());
        1e-13 * terms.sum::<f64>().max(contact.normal().rate.abs()) / contact.normal().length()
    };
    contacts.iter().map(of_contact).filter(|noise| noise.is_finite()).fold(0.0, f64::max)
}

/// A [`speed`] that the resting contacts, which have just been closed, do not reach.
pub(crate) fn drift(point: &Point) -> f64 {
    let speeds = contact::resting(point).into_iter().map(|contact| 4.0 * speed(&contact).abs());
    speeds.filter(|speed| speed.is_finite()).fold(0.0, f64::max)
}

/// Passes impacts on, one contact at a time, until no gap is closing in the `direction` of time.
/// A speed below `noise` counts as none; it is raised to suit the rates found here.
/// `struck` sees each contact's event, and the velocities after its impulse.
pub(crate) fn collide(
    point: &mut Point,
    closed: &[Closed],
    direction: f64,
    noise: &mut f64,
    mut struck: impl FnMut(usize, &Point),
) -> Result<(), Cause> {
    let mut contacts: Vec<Contact> =
        closed.iter().map(|closed| Contact::new(point, closed.place)).collect();
    contacts.retain(|contact| contact.normal().delassus(contact.normal()) > 0.0);
    *noise = noise.max(rounding(&contacts, point));
    let velocities = point.definition.layout.velocities();
    let lengths: Vec<f64> = contacts.iter().map(|contact| contact.normal().length()).collect();
    let mut next = 0;
    for _ in 0..MOST_IMPACTS {
        let mut in_turn = (next..contacts.len()).chain(0..next);
        let Some(hit) =
            in_turn.find(|&i| contacts[i].normal().rate * direction < -*noise * lengths[i])
        else {
            return Ok(());
        };
        let contact = contacts[hit].clone();
        let restitution = contact.restitution_in(direction);
        if !(restitution >= 0.0 && restitution.is_finite()) {
            let label = point.definition.events[contact.event].label.to_string();
            return Err(Cause::Restitution { contact: label, value: contact.restitution });
        }
        let impulse = contact.strike(restitution, &mut point.state[velocities.clone()]);
        for row in contacts.iter_mut().flat_map(|other| &mut other.rows) {
            row.rate += impulse * row.delassus(contact.normal());
        }
        struck(contact.event, point);
        next = hit + 1;
    }
    let (normals, rates): (Vec<_>, Vec<_>) =
        contacts.iter().map(|contact| (contact.normal(), contact.normal().rate)).unzip();
    contact::cancel(point, Level::Velocities, &normals, &rates);
    Ok(())
}

/// Decides which of the closed contacts rest: those that press, and whose bounce would be lower than
/// their tolerance or over within `brief`.
pub(crate) fn choose_resting(
    point: &mut Point,
    closed: &[Closed],
    direction: f64,
    noise: f64,
    brief: f64,
) {
    let mut contacts: Vec<Contact> =
        closed.iter().map(|closed| Contact::new(point, closed.place)).collect();
    let noise = noise.max(rounding(&contacts, point));
    let touching = point.definition.layout.touching.clone();
    point.held[touching].fill(0.0);
    let mut still: Vec<bool> = contacts
        .iter()
        .map(|contact| contact.normal().rate * direction <= noise * contact.normal().length())
        .collect();
    contacts
        .iter()
        .zip(&still)
        .for_each(|(contact, &still)| point.held[contact.flag] = f64::from(still));
    // The forces λ solve the linear complementarity problem 0 ≤ λ ⊥ W λ + a ≥ 0, where a is the gaps'
    // free acceleration. Murty's rule (*Opsearch* 11, 1974), always to mend the first fault, ends for
    // any positive definite W. The bound is for forces that depend on `touching`.
    for _ in 0..20 * (contacts.len() + 1) {
        let mut pressures = contact::support(point).into_iter();
        let rates = point.compute(Role::Derivative, &[]);
        let accelerations = &rates[point.definition.layout.velocities()];
        let fault = (0..contacts.len()).find(|&i| {
            if point.held[contacts[i].flag] > 0.0 {
                return pressures.next().is_some_and(|pressure| pressure < 0.0);
            }
            let ((acceleration, noise), speed) =
                (contacts[i].normal().acceleration(accelerations), contacts[i].normal().rate.abs());
            // A bounce rises by ġ² / 2|g̈|, for a time of |ġ / g̈|.
            let is_slight = speed * speed <= -2.0 * acceleration * closed[i].tolerance
                || speed <= -acceleration * brief;
            acceleration < -noise && (still[i] || is_slight)
        });
        let Some(i) = fault else { break };
        point.held[contacts[i].flag] = 1.0 - point.held[contacts[i].flag];
        if !std::mem::replace(&mut still[i], true) {
            contact::close(point);
            contacts = closed.iter().map(|closed| Contact::new(point, closed.place)).collect();
        }
    }
    contact::close(point);
}
