//! How far each engaged support is from letting go.

use super::Solver;
use crate::model::element::Element;
use crate::model::{Definition, Law};

/// What is put down to error, as shares of the accelerations that make up the forces.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    /// A force this far beyond its limit is rounding.
    rounding: f64,
    /// The others hold a redundant row still, for as long as its acceleration is below this.
    drift: f64,
    /// A slipping contact whose [pivot](Solver::pivots) is below this is all but jammed.
    pivot: f64,
}

impl Allowance {
    /// For a run with this relative tolerance.
    pub fn new(tolerance: f64) -> Self {
        Self { rounding: 1e-11, drift: (100.0 * tolerance).clamp(1e-9, 1e-2), pivot: 1e-3 }
    }

    /// What holds when modes are chosen, so that the fault which has ended a step is seen as one.
    pub fn halved(self) -> Self {
        Self { rounding: self.rounding / 2.0, drift: self.drift / 2.0, pivot: 2.0 * self.pivot }
    }

    pub(super) fn drift(self) -> f64 {
        self.drift
    }

    pub(super) fn pivot(self) -> f64 {
        self.pivot
    }

    pub(super) fn rounding(self) -> f64 {
        self.rounding
    }
}

/// Of one support. All are zero unless it is engaged.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Margin<E> {
    /// It is negative where the support can no longer keep its mode.
    pub value: E,
    /// Its force along its first row, and the size of all forces, in the same units.
    pub force: E,
    pub size: E,
}

impl<E: Element> Solver<E> {
    /// The largest acceleration that a contact or a friction has to cancel, divided by its √Wᵢᵢ.
    pub(super) fn size(&self, definition: &Definition) -> E {
        let members =
            (0..self.rows.members.len()).filter(|&i| !self.rows.members[i].law.is_switch());
        members.fold(E::default(), |most, i| {
            most.larger(self.terms(definition, i) * self.rows.length(i).inverse_or_zero())
        })
    }

    fn terms(&self, definition: &Definition, member: usize) -> E {
        let (rows, free) = (&self.rows, &self.free[definition.layout.nq..]);
        let terms = |row: usize| rows.terms_along(row, free) + rows.list[row].bias.magnitude();
        rows.members[member].rows.clone().fold(E::default(), |sum, row| sum + terms(row))
    }

    /// After [`hold`](Self::hold), the margin of each of the model's supports.
    ///
    /// That of a contact is λ √W, which has the same units for all. One that keeps λ within a radius R has
    /// (R² − |λ|²) / R in place of R − |λ|, since that is smooth where λ passes zero.
    pub fn margins(
        &self,
        definition: &Definition,
        held: &[E],
        allowance: Allowance,
        margins: &mut [Margin<E>],
    ) {
        let (rows, loads, half) = (&self.rows, self.loads(), E::of(0.5));
        let shared_size = self.size(definition);
        margins.fill(Margin::default());
        for (i, member) in rows.members.iter().enumerate() {
            let (length, first) = (rows.length(i), member.rows.start);
            let (size, scale, centre) = match member.law.is_switch() {
                true => (
                    self.terms(definition, i) * (length * length).inverse_or_zero() + half,
                    E::of(1.0),
                    half,
                ),
                false => (shared_size, length, E::default()),
            };
            let noise = size * E::of(allowance.rounding);
            let within = |limit: E| {
                let offsets =
                    loads[member.rows.clone()].iter().map(|&load| (load - centre) * scale);
                let square = offsets.fold(E::default(), |sum, offset| sum + offset * offset);
                let radius = (limit * scale).larger(E::default()) + noise;
                radius - square * radius.larger(square.root()).inverse_or_zero()
            };
            let mut value = match member.law {
                Law::Contact => loads[first] * scale + noise,
                Law::Friction => within(member.static_coefficient),
                Law::ContactFriction => within(member.static_coefficient * loads[first - 1]),
                Law::Switch | Law::SecondOrderSwitch => within(half),
            };
            let unit =
                if member.law.is_switch() { length * length } else { length }.inverse_or_zero();
            for row in member.rows.clone() {
                let acceleration = rows.along(row, self.accelerations()) + rows.list[row].bias;
                let excess = acceleration.magnitude() * unit - size * E::of(allowance.drift);
                value = excess.where_positive(-excess, value);
            }
            for (_, pivot) in self.pivots().filter(|&(row, _)| row == first) {
                let shortfall = E::of(allowance.pivot) - pivot;
                value = shortfall.where_positive(-shortfall * size, value);
            }
            let engaged = held[definition.layout.engaged.start + member.support];
            margins[member.support] = {
                let [value, force, size] =
                    [value, loads[first] * scale, size].map(|x| x.masked(engaged));
                Margin { value, force, size }
            };
        }
    }
}
