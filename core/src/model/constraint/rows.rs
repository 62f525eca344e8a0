//! The rows of some supports at one point, and how a force along each moves the system.
//!
//! With the rows' gradients G, impulses λ change the rows' rates by W λ, where W = G M⁻¹Gᵀ is the
//! Delassus matrix (Brogliato, *Nonsmooth Mechanics*, 3rd ed., §5.1). M⁻¹ acts within the constraints.

use std::ops::Range;

use crate::model::arithmetic::refill;
use crate::model::element::Element;
use crate::model::signature::{self, SupportRow};
use crate::model::{Definition, Inputs, Law, Point, Role};
use crate::number::Scalar;

/// One support among the [`Rows`].
#[derive(Clone, Debug)]
pub(super) struct Member<E> {
    /// Its place among the model's supports.
    pub support: usize,
    pub law: Law,
    pub rows: Range<usize>,
    /// These three are those of its [signature](signature::Support).
    pub gap: E,
    pub coefficient: E,
    pub static_coefficient: E,
}

/// One direction in which a support acts.
#[derive(Clone, Debug)]
pub(super) struct Row<E> {
    /// Its place among the rows of all the model's supports.
    pub number: usize,
    /// These three are those of its [signature](SupportRow).
    pub rate: E,
    pub bias: E,
    pub drag: E,
    entries: Range<usize>,
}

/// Its lists keep their room, so that to load it again allocates nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct Rows<E> {
    pub members: Vec<Member<E>>,
    pub list: Vec<Row<E>>,
    /// How many columns there are, and how many of those are velocities.
    pub width: usize,
    pub nv: usize,
    /// The entries of G that are not zero, each with its column.
    entries: Vec<(usize, E)>,
    /// For each row, the generalised force of a unit λ and then the accelerations from it.
    columns: Vec<E>,
    outputs: Vec<E>,
    argument: Vec<E>,
}

impl<E: Element> Rows<E> {
    /// Evaluates the supports whose `presence` is positive in some lane. In the other lanes all their
    /// numbers are zero.
    pub fn load(
        &mut self,
        definition: &Definition,
        at: Inputs<'_, E>,
        presence: impl Fn(usize) -> E,
    ) {
        (self.width, self.nv) = (definition.layout.support_forces.len(), definition.layout.nv);
        self.members.clear();
        self.list.clear();
        self.entries.clear();
        self.columns.clear();
        for support in 0..definition.supports.len() {
            let mask = presence(support);
            if mask.is_positive_anywhere() {
                self.add(definition, at, support, mask);
            }
        }
        self.respond(definition, at, presence);
    }

    /// Finds the accelerations from each row's force. An interpreter takes those of one trajectory all at once.
    fn respond(
        &mut self,
        definition: &Definition,
        at: Inputs<'_, E>,
        presence: impl Fn(usize) -> E,
    ) {
        let Self { width, nv, columns, argument, outputs, .. } = self;
        let (width, nv) = (*width, *nv);
        let map = definition.inverse_mass.as_deref().filter(|_| self.list.len() > 1);
        let is_done = map.is_some_and(|map| {
            argument.clear();
            columns.chunks_exact(2 * width).for_each(|action| argument.extend(&action[..nv]));
            refill(outputs, argument.len());
            E::apply(map, &at, argument, outputs)
        });
        for member in &self.members {
            let mask = presence(member.support);
            for row in member.rows.clone() {
                let (force, response) = columns[2 * width * row..][..2 * width].split_at_mut(width);
                if is_done {
                    response[..nv].copy_from_slice(&outputs[nv * row..][..nv]);
                } else {
                    refill(argument, nv + definition.constraints.len());
                    argument[..nv].copy_from_slice(&force[..nv]);
                    definition.run(Role::Response, &Inputs { argument, ..at }, &mut response[..nv]);
                }
                response.iter_mut().for_each(|entry| *entry = entry.masked(mask));
            }
        }
    }

    fn evaluate(&mut self, definition: &Definition, at: Inputs<'_, E>, support: usize, mask: E) {
        let role = Role::Support(definition.supports[support].gap);
        refill(&mut self.outputs, definition.outputs_of(role));
        definition.run(role, &at, &mut self.outputs);
        self.outputs.iter_mut().for_each(|output| *output = output.masked(mask));
    }

    fn add(&mut self, definition: &Definition, at: Inputs<'_, E>, support: usize, mask: E) {
        self.evaluate(definition, at, support, mask);
        let (declared, Self { width, nv, .. }) = (&definition.supports[support], &*self);
        let (width, nv, first) = (*width, *nv, self.list.len());
        let signature::Support { gap, coefficient, static_coefficient, mut rows } =
            signature::Support::read(&self.outputs);
        for (number, columns) in declared.rows().zip(declared.columns.iter()) {
            let SupportRow { rate, bias, drag, gradient } = SupportRow::read(rows);
            let start = self.entries.len();
            self.entries.extend(columns.iter().copied().zip(gradient.iter().copied()));
            self.list.push(Row { number, rate, bias, drag, entries: start..self.entries.len() });
            rows = &gradient[columns.len()..];

            self.columns.resize(2 * width * self.list.len(), E::default());
            let (force, response) =
                self.columns[2 * width * (self.list.len() - 1)..].split_at_mut(width);
            if declared.law.is_switch() {
                declared
                    .forced
                    .iter()
                    .zip(rows)
                    .for_each(|(&column, &entry)| force[column] = entry);
                response[nv..].copy_from_slice(&force[nv..]);
            } else {
                let moving = self.entries[start..].iter().filter(|entry| entry.0 < nv);
                moving.for_each(|&(column, entry)| force[column] = entry);
            }
        }
        let (law, rows) = (declared.law, first..self.list.len());
        self.members.push(Member { support, law, rows, gap, coefficient, static_coefficient });
    }

    /// Finds the rates again after the velocities have changed a little.
    pub fn reload_rates(
        &mut self,
        definition: &Definition,
        at: Inputs<'_, E>,
        presence: impl Fn(usize) -> E,
    ) {
        for i in 0..self.members.len() {
            let Member { support, rows, .. } = self.members[i].clone();
            self.evaluate(definition, at, support, presence(support));
            let mut outputs = signature::Support::read(&self.outputs).rows;
            for row in &mut self.list[rows] {
                let SupportRow { rate, gradient, .. } = SupportRow::read(outputs);
                (row.rate, outputs) = (rate, &gradient[row.entries.len()..]);
            }
        }
    }

    #[inline]
    pub fn gradient(&self, row: usize) -> &[(usize, E)] {
        &self.entries[self.list[row].entries.clone()]
    }

    /// The generalised force of a unit λ, and then the accelerations from it.
    #[inline]
    pub fn action(&self, row: usize) -> &[E] {
        &self.columns[2 * self.width * row..][..2 * self.width]
    }

    #[inline]
    pub fn response(&self, row: usize) -> &[E] {
        &self.action(row)[self.width..]
    }

    /// G x, for one row.
    #[inline]
    pub fn along(&self, row: usize, change: &[E]) -> E {
        self.gradient(row)
            .iter()
            .fold(E::default(), |sum, &(column, entry)| sum + entry * change[column])
    }

    /// Σ |Gⱼ xⱼ|: the size of the terms of that.
    #[inline]
    pub fn terms_along(&self, row: usize, change: &[E]) -> E {
        let terms =
            self.gradient(row).iter().map(|&(column, entry)| (entry * change[column]).magnitude());
        terms.fold(E::default(), |sum, term| sum + term)
    }

    /// Wᵢᵢ.
    #[inline]
    pub fn diagonal(&self, row: usize) -> E {
        self.along(row, self.response(row))
    }

    /// √|Wᵢᵢ|, averaged over a member's rows. Rates divided by it can be compared, whatever their units.
    #[inline]
    pub fn length(&self, member: usize) -> E {
        let rows = self.members[member].rows.clone();
        let share = E::of(1.0 / rows.len() as f64);
        (rows.fold(E::default(), |sum, row| sum + self.diagonal(row)).magnitude() * share).root()
    }

    /// The member that is the friction of this contact.
    #[inline]
    pub fn friction_of(&self, contact: usize) -> Option<usize> {
        Some(contact + 1)
            .filter(|&next| self.members.get(next).is_some_and(|it| it.law == Law::ContactFriction))
    }
}

impl<S: Element + Scalar> Rows<S> {
    /// Those of the supports that are `wanted`. The friction of a contact comes with it.
    pub fn at(point: &Point<S>, wanted: impl Fn(usize) -> bool) -> Self {
        let (mut rows, supports) = (Self::default(), &point.definition.supports);
        let owner =
            |support: usize| support - usize::from(supports[support].law == Law::ContactFriction);
        rows.load(&point.definition, point.inputs(&[]), |support| {
            S::of(f64::from(wanted(owner(support))))
        });
        rows
    }

    /// The rates after this change in the velocities.
    pub fn accelerate(&mut self, change: &[S]) {
        for row in 0..self.list.len() {
            self.list[row].rate = self.list[row].rate + self.along(row, change);
        }
    }
}

impl Rows<f64> {
    /// |u| of a member.
    pub fn speed(&self, member: usize) -> f64 {
        self.list[self.members[member].rows.clone()]
            .iter()
            .fold(0.0, |size, row| libm::hypot(size, row.rate))
    }
}
