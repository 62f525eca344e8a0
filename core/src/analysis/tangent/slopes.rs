//! What the driver does to a point, on dual numbers: projection, contact forces and impacts.

use nalgebra::DVector;

use crate::model::Role;
use crate::model::point::DualPoint;
use crate::number::{Dual, Number};
use crate::run::events::contact::{self, Contact};

const MOST_PROJECTIONS: usize = 12;

/// One of the state vector and the discrete variables.
pub(crate) fn variable(point: &mut DualPoint, index: usize) -> &mut Dual {
    match index.checked_sub(point.state.len()) {
        None => &mut point.state[index],
        Some(discrete) => &mut point.held[point.definition.layout.discretes.start + discrete],
    }
}

/// Sets the slopes of the state vector and the discrete variables.
pub(crate) fn write(point: &mut DualPoint, vector: &[f64]) {
    vector.iter().enumerate().for_each(|(i, &slope)| variable(point, i).slope = slope);
}

/// Copies them.
pub(crate) fn read(point: &DualPoint, vector: &mut [f64]) {
    let discretes = &point.held[point.definition.layout.discretes.clone()];
    vector.iter_mut().zip(point.state.iter().chain(discretes)).for_each(|(to, x)| *to = x.slope);
}

/// Moves the point onto the constraints, least in the metric of M.
pub(crate) fn project(point: &mut DualPoint) {
    let (n, rows) = (point.definition.layout.coordinates, point.definition.constraints.clone());
    let positional = rows.iter().filter(|row| row.positional).count();
    let mut correct = |residuals: std::ops::Range<usize>, first: usize| {
        let mut targets = vec![Dual::default(); n + rows.len()];
        targets[n..][..residuals.len()]
            .copy_from_slice(&point.compute(Role::Residuals, &[])[residuals]);
        let correction = point.compute(Role::Response, &targets);
        point.state[first..].iter_mut().zip(&correction).for_each(|(x, &by)| *x = *x - by);
        correction.iter().all(|by| by.value.abs() <= 1e-9)
    };
    if positional > 0 {
        (0..MOST_PROJECTIONS).any(|_| correct(0..positional, 0));
    }
    if !rows.is_empty() {
        correct(positional..positional + rows.len(), n);
    }
}

/// Adds to the slopes of `values` the response to the impulses that cancel `excess`.
fn cancel(resting: &[Contact], excess: impl Iterator<Item = f64>, values: &mut [Dual]) {
    let impulses = contact::impulses(resting, -DVector::from_iterator(resting.len(), excess));
    for (contact, impulse) in resting.iter().zip(&impulses) {
        values.iter_mut().zip(&contact.response).for_each(|(x, by)| x.slope += impulse * by);
    }
}

/// Keeps the resting contacts closed and still, to first order.
pub(crate) fn close(point: &mut DualPoint, resting: &[Contact]) {
    if resting.is_empty() {
        return;
    }
    let gaps = point.compute(Role::Gaps, &[]);
    cancel(resting, resting.iter().map(|contact| gaps[contact.event].slope), &mut point.state);
    let rate = |contact: &Contact| point.compute(Role::Contact(contact.event), &[])[1].slope;
    let rates: Vec<f64> = resting.iter().map(rate).collect();
    cancel(resting, rates.into_iter(), &mut point.state[point.definition.layout.coordinates..]);
}

/// Gives the forces of the resting contacts, whose values are set, the slopes that keep the gaps
/// closed. Returns the slope of each one's size.
pub(crate) fn support(point: &mut DualPoint, resting: &[Contact]) -> Vec<f64> {
    if resting.is_empty() {
        return Vec::new();
    }
    let (n, forces) =
        (point.definition.layout.coordinates, point.definition.layout.contact_forces.clone());
    let total = DVector::from_iterator(n, point.driven[forces.clone()].iter().map(|f| f.value));
    let pushes = resting.iter().map(|contact| contact.response.dot(&total));
    let sizes = contact::impulses(resting, DVector::from_iterator(resting.len(), pushes));
    let shapes: Vec<Vec<Dual>> =
        resting.iter().map(|contact| point.compute(Role::Contact(contact.event), &[])).collect();
    for (i, force) in point.driven[forces.clone()].iter_mut().enumerate() {
        force.slope =
            shapes.iter().zip(&sizes).map(|(shape, size)| size * shape[3 + i].slope).sum();
    }
    let rates = point.compute(Role::Derivative, &[]);
    let opening = |shape: &Vec<Dual>| {
        shape[3..].iter().zip(&rates[n..]).fold(shape[2], |sum, (&g, &a)| sum + g * a).slope
    };
    let excess = DVector::from_iterator(resting.len(), shapes.iter().map(opening));
    let changes = contact::impulses(resting, -excess);
    for (contact, change) in resting.iter().zip(&changes) {
        let forces = point.driven[forces.clone()].iter_mut();
        forces.zip(&contact.gradient).for_each(|(force, g)| force.slope += change * g);
    }
    changes.data.into()
}

/// Applies the impulse of one impact, in this direction of time.
pub(crate) fn strike(point: &mut DualPoint, event: usize, direction: f64) {
    let (one, shape) = (Dual::constant(1.0), point.compute(Role::Contact(event), &[]));
    let mut force = shape[3..].to_vec();
    force.resize(force.len() + point.definition.constraints.len(), Dual::default());
    let response = point.compute(Role::Response, &force);
    let mobility = force.iter().zip(&response).fold(Dual::default(), |sum, (&g, &r)| sum + g * r);
    let restitution = if direction > 0.0 { shape[0] } else { one / shape[0] };
    let impulse = -(one + restitution) * shape[1] / mobility;
    let velocities = &mut point.state[point.definition.layout.coordinates..];
    velocities.iter_mut().zip(response).for_each(|(v, response)| *v = *v + impulse * response);
}

/// Runs the body of a `when` or an `every`.
pub(crate) fn jump(point: &mut DualPoint, event: usize) {
    let values = point.compute(Role::Jump(event), &[]);
    for (&index, &value) in point.definition.events[event].writes.clone().iter().zip(&values[2..]) {
        *variable(point, index) = value;
    }
    project(point);
}
