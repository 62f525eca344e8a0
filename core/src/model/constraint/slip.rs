//! Keeps the held direction of a plane slip up with the slip itself.
//!
//! The force −F u / |u| relaxes the direction of u at the rate F W / |u|, which has no bound where slipping
//! begins or ends. So within a small `reach` of zero the force is against u + lead d, with the direction d
//! of the step before. With a reach of √tol of the speeds, that changes the motion by about the tolerance.

use super::rows::Member;
use crate::error::Cause;
use crate::model::element::Element;
use crate::model::signature::{self, SupportRow};
use crate::model::tape::with_scratch;
use crate::model::{Definition, Inputs, Point, Role, Slip};

/// After a step, in the lanes where `chosen` is positive. `share` is √tol.
pub(crate) fn follow<E: Element>(
    definition: &Definition,
    at: Inputs<'_, E>,
    held: &mut [E],
    chosen: E,
    share: f64,
) {
    for support in definition.supports.iter().filter(|support| support.columns.len() == 2) {
        let place = definition.layout.slip_of(support);
        let old = Slip::read(&held[place.clone()]);
        let is_slipping =
            (old.direction[0].magnitude() + old.direction[1].magnitude()).masked(chosen);
        if !is_slipping.is_positive_anywhere() {
            continue;
        }
        let (role, mut slip) = (Role::Support(support.gap), [E::default(); 2]);
        with_scratch(definition.outputs_of(role), &mut |outputs| {
            definition.run(role, &Inputs { held, ..at }, outputs);
            let first = SupportRow::read(signature::Support::read(outputs).rows);
            slip = [first.rate, SupportRow::read(&first.gradient[support.columns[0].len()..]).rate];
        });
        let (new, is_followed) = followed(old, slip, E::of(share));
        let is_updated = is_followed.masked(is_slipping);
        held[place]
            .iter_mut()
            .zip(new.flatten())
            .for_each(|(held, new)| *held = is_updated.where_positive(new, *held));
    }
}

fn length<E: Element>([x, y]: [E; 2]) -> E {
    (x * x + y * y).root()
}

/// w = u + lead d, which the force is against.
fn led<E: Element>(held: Slip<E>, slip: [E; 2]) -> [E; 2] {
    [0, 1].map(|k| slip[k] + held.lead * held.direction[k])
}

/// The unit vector that a slipping friction's force is against.
pub(super) fn direction(held: Slip<f64>, slip: [f64; 2]) -> [f64; 2] {
    let led = led(held, slip);
    if held.lead > 0.0 { led.map(|x| x / length(led)) } else { held.direction }
}

/// What is held once d has become w / |w|, and a number that is positive if w is on the side of the old d.
pub(super) fn followed<E: Element>(old: Slip<E>, slip: [E; 2], share: E) -> (Slip<E>, E) {
    let led = led(old, slip);
    let (speed, along) = (length(slip), led[0] * old.direction[0] + led[1] * old.direction[1]);
    let reach = old.reach.larger(speed * share);
    let direction = led.map(|component| component / length(led));
    let new = Slip { direction, lead: (reach - speed).larger(E::default()), reach };
    (new, length(led).masked(along))
}

/// The d to hold so that the force is exactly against the unit vector e, whatever the slip u. It is the unit vector
/// for which u + lead d = s e, with s = u · e + √(lead² − (u × e)²).
pub(super) fn aim(e: [f64; 2], u: [f64; 2], lead: f64) -> [f64; 2] {
    if u == [0.0; 2] || lead == 0.0 {
        return e;
    }
    let [along, across] = [u[0] * e[0] + u[1] * e[1], u[0] * e[1] - u[1] * e[0]].map(|x| x / lead);
    let s = along + (1.0 - across * across).max(0.0).sqrt();
    [0, 1].map(|k| s * e[k] - u[k] / lead)
}

/// Refuses a friction whose limit is negative or not a number.
pub(super) fn check_limits(point: &Point, friction: &Member<f64>) -> Result<(), Cause> {
    let limits = [friction.coefficient, friction.static_coefficient];
    match limits.iter().all(|limit| *limit >= 0.0 && limit.is_finite()) {
        true => Ok(()),
        false => Err(bad_limits(point, friction)),
    }
}

pub(super) fn bad_limits(point: &Point, friction: &Member<f64>) -> Cause {
    Cause::FrictionLimit {
        friction: point.definition.label_of(friction.support).to_string(),
        limit: friction.coefficient,
        static_limit: friction.static_coefficient,
    }
}
