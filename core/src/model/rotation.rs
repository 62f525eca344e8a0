//! Coordinates that are rotations. Each is a unit quaternion among the positions, and three velocities.
//!
//! A small change of the state therefore has fewer components than the state: a *displacement* along each
//! velocity, which for a rotation is a turn δθ about one of its own axes, and then the changes of all the rest.

use std::borrow::Cow;
use std::ops::Range;

use super::constraint::Level;
use super::definition::Parts;
use super::element::Element;
use super::{Point, Role};
use crate::number::{InMemory, Scalar};

/// How far |q|² may be from 1. A quaternion that has just been divided by its length is within this.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// Divides a quaternion by its length, and its `rates` too, since q̇ is linear in q. With `is_lazy`, one that
/// is a unit to rounding keeps its bits.
#[inline(always)]
pub(super) fn normalise<N: InMemory>(
    quaternion: &mut [N::Stored],
    rates: &mut [N::Stored],
    is_lazy: bool,
) {
    let (one, mut square) = (N::constant(1.0), N::constant(0.0));
    for part in &*quaternion {
        square = N::fetch(part).mul_add(N::fetch(part), square);
    }
    let mut factor = one / square.sqrt();
    if is_lazy {
        factor = (N::constant(ROUNDING) - (square - one).abs()).if_positive(one, factor);
    }
    for part in quaternion.iter_mut().chain(rates) {
        (N::fetch(part) * factor).put(part);
    }
}

/// q ⊗ exp(θ/2): the attitude after a turn by the rotation vector θ, in its own axes.
pub(crate) fn turned([w, x, y, z]: [f64; 4], turn: [f64; 3]) -> [f64; 4] {
    let angle = turn.iter().map(|part| part * part).sum::<f64>().sqrt();
    let (sine, a) = libm::sincos(angle / 2.0);
    let [b, c, d] = turn.map(|part| if angle > 0.0 { sine * part / angle } else { 0.0 });
    [
        w * a - x * b - y * c - z * d,
        w * b + x * a + y * d - z * c,
        w * c - x * d + y * a + z * b,
        w * d + x * c - y * b + z * a,
    ]
}

impl Parts {
    /// For each rotation, the place of its first position and that of its first velocity among the velocities.
    pub(crate) fn rotation_places(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rotations.iter().enumerate().map(|(earlier, &first)| (first, first - earlier))
    }

    /// The positions that velocity `j` moves: one, or a quaternion.
    pub(crate) fn positions_of(&self, j: usize) -> Range<usize> {
        match self.rotation_places().take_while(|place| place.1 <= j).last() {
            Some((position, velocity)) if j < velocity + 3 => position..position + 4,
            Some((position, velocity)) => j + position + 1 - velocity..j + position + 2 - velocity,
            None => j..j + 1,
        }
    }

    /// The place among the velocities of the rate of position `i`, unless that is part of a quaternion.
    pub(crate) fn velocity_of(&self, i: usize) -> Option<usize> {
        (!self.series[i].is_quaternion())
            .then(|| i - self.rotations.partition_point(|&first| first < i))
    }

    /// Whether the displacement along velocity `j` is an angle.
    pub(crate) fn is_turn(&self, j: usize) -> bool {
        let position = &self.series[self.positions_of(j).start];
        position.is_angle() || position.is_quaternion()
    }

    /// The name of that displacement: its coordinate's, or the like of `R_turn[0]`.
    pub(crate) fn displacement_name(&self, j: usize) -> String {
        let (position, velocity) =
            (&self.series[self.positions_of(j).start], &self.series[self.layout.nq + j]);
        match position.is_quaternion() {
            true => {
                format!("{}_turn{}", position.family(), &velocity.name()[velocity.family().len()..])
            }
            false => position.name().into(),
        }
    }

    /// Makes each quaternion of a state a unit one. `rates` are those of the state, or are empty.
    #[inline]
    pub(crate) fn normalise<E: Element>(&self, state: &mut [E], rates: &mut [E]) {
        for &first in &self.rotations {
            E::normalise(
                &mut state[first..first + 4],
                rates.get_mut(first..first + 4).unwrap_or_default(),
            );
        }
    }
}

#[expect(private_bounds, reason = "the method is not public")]
impl<E: Element + Scalar> Point<E> {
    /// Makes a small change, which has displacements in place of positions.
    pub(crate) fn displace(&mut self, change: &[E]) {
        let (nq, (displacements, rest)) =
            (self.definition.layout.nq, change.split_at(self.definition.layout.nv));
        self.shift(Level::Positions, displacements);
        self.state[nq..].iter_mut().zip(rest).for_each(|(x, &change)| *x = *x + change);
    }
}

impl Point {
    /// How many components a small change has.
    pub(crate) fn change_length(&self) -> usize {
        self.state.len() - self.definition.rotations.len()
    }

    /// How far the positions are from zero along each velocity. A rotation counts as 2 sin(θ/2) times its axis.
    pub(crate) fn displacements(&self) -> Cow<'_, [f64]> {
        let mut values = Cow::from(&self.state[self.definition.layout.positions()]);
        for &first in self.definition.rotations.iter().rev() {
            let twice = 2_f64.copysign(values.to_mut().remove(first));
            values.to_mut()[first..first + 3].iter_mut().for_each(|part| *part *= twice);
        }
        values
    }

    /// The change of the state vector that a small change stands for.
    pub(crate) fn lifted(&self, change: &[f64]) -> Vec<f64> {
        let (displacements, rest) = change.split_at(self.definition.layout.nv);
        let mut room = vec![0.0; self.definition.outputs_of(Role::Kinematics)];
        [self.definition.position_rates(self.inputs(&[]), displacements, &mut room), rest].concat()
    }

    /// The rate of a small `change`, given the change in ẋ that it makes. A turn has δθ̇ = δω − ω × δθ.
    pub(crate) fn rate_of_change(&self, change: &[f64], mut slopes: Vec<f64>) -> Vec<f64> {
        let (nq, nv) = (self.definition.layout.nq, self.definition.layout.nv);
        for (_, first) in self.definition.rotation_places() {
            let (spin, turn) = (&self.state[nq + first..], &change[first..]);
            let rates = [(0, 1, 2), (1, 2, 0), (2, 0, 1)]
                .map(|(i, j, k)| change[nv + first + i] - (spin[j] * turn[k] - spin[k] * turn[j]));
            slopes.splice(first..first + 4, rates);
        }
        slopes
    }
}
