//! The forces of the supports while each keeps its mode, on any kind of number.
//!
//! The engaged contacts and frictions act along their own gradients, and the [`Basis`] solves for them.
//! Two kinds of force do not: the friction of a contact that slips, which is a multiple of its normal
//! force, and the jump of a switch that is slid along. Each such *coupling* has one unknown y. The basis
//! gives what a unit of each does, and a small linear system then gives every y.

use super::Level;
use super::delassus::{Action, Basis};
use super::rows::Rows;
use crate::model::arithmetic::{add_multiple, refill};
use crate::model::element::Element;
use crate::model::{Definition, Inputs, Law, Role};

/// Below this [pivot](Solver::pivots), drift is undone without friction.
const LEAST_PIVOT_TO_CLOSE: f64 = 0.05;

/// A force with an unknown size y.
#[derive(Clone, Copy, Debug)]
struct Coupling<E> {
    /// The row whose λ equals y, for a slipping contact; or whose acceleration is zero, for a switch.
    row: usize,
    is_switch: bool,
    /// 1 in the lanes that have it.
    mask: E,
}

/// Its lists keep their room, so that a step allocates nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Solver<E> {
    pub(super) rows: Rows<E>,
    pub(super) basis: Basis<E>,
    couplings: Vec<Coupling<E>>,
    /// The [`Action`] of a unit of each, with what the engaged rows answer to it.
    actions: Vec<E>,
    /// The L U factors of their equations.
    factors: Vec<E>,
    /// Positive in the lanes where the friction of slipping contacts is left out.
    pub(super) frictionless: E,
    /// 1 in the lanes where anything is engaged.
    is_engaged: E,
    /// ẋ without the supports.
    pub(super) free: Vec<E>,
    /// The [`Action`] of all supports, whose response includes the free accelerations.
    total: Vec<E>,
    correction: Vec<E>,
    targets: Vec<E>,
    excess: Vec<E>,
    sizes: Vec<E>,
    displacement: Vec<E>,
}

/// Positive where a support has a force to solve for. That of a contact's friction goes with the contact.
#[inline]
fn presence<E: Element>(definition: &Definition, held: &[E], support: usize) -> E {
    let owner = support - usize::from(definition.supports[support].law == Law::ContactFriction);
    held[definition.layout.engaged.start + owner]
}

impl<E: Element> Solver<E> {
    fn action_length(&self) -> usize {
        2 * self.rows.width + self.rows.list.len()
    }

    /// Evaluates the rows that bear a force.
    pub(super) fn load(&mut self, definition: &Definition, at: Inputs<'_, E>) {
        self.rows.load(definition, at, |support| presence(definition, at.held, support));
    }

    /// Says whether it has left out any wedged rows, which it does only `without_wedges`.
    fn factor(&mut self, definition: &Definition, held: &[E], without_wedges: bool) -> bool {
        let (layout, one, length) = (&definition.layout, E::of(1.0), self.action_length());
        self.basis.masks.clear();
        self.couplings.clear();
        self.actions.clear();
        self.is_engaged = E::default();
        for member in &self.rows.members {
            let (engaged, is_switch) =
                (held[layout.engaged.start + member.support], member.law.is_switch());
            let redundant = |row: usize| {
                held[layout.redundant.start + self.rows.list[row].number].masked(engaged)
            };
            self.is_engaged = self.is_engaged.larger(engaged);
            for row in member.rows.clone() {
                let masks = [engaged - redundant(row), redundant(row)];
                self.basis.masks.push(if is_switch { Default::default() } else { masks });
            }
            let (row, mask) = match member.law {
                Law::ContactFriction => {
                    let slips = presence(definition, held, member.support) - engaged;
                    (member.rows.start - 1, self.frictionless.where_positive(E::default(), slips))
                }
                _ if is_switch => (member.rows.start, engaged - redundant(member.rows.start)),
                _ => continue,
            };
            if mask.is_positive_anywhere() {
                self.couplings.push(Coupling { row, is_switch, mask });
                self.actions.resize(length * self.couplings.len(), E::default());
                let action = &mut self.actions[length * (self.couplings.len() - 1)..];
                for row in member.rows.clone() {
                    let load = if is_switch { one } else { self.rows.list[row].drag };
                    add_load(&self.rows, row, load.masked(mask), action);
                }
            }
        }
        let weight = |row: usize| one + held[layout.penalties.start + self.rows.list[row].number];
        self.basis.factor(&self.rows, weight);
        let has_wedges = without_wedges && self.basis.drop_wedges(&self.rows);
        if has_wedges {
            self.basis.factor(&self.rows, weight);
        }
        refill(&mut self.targets, self.rows.list.len());
        for action in self.actions.chunks_exact_mut(length.max(1)) {
            cancel(&self.rows, &self.basis, &self.targets, &mut self.excess, action);
        }
        self.factor_couplings();
        has_wedges
    }

    /// The equations are y − λ = 0 for a slipping contact, and −u̇ = 0 for a switch. Each has a positive
    /// diagonal where the forces are well determined, so no rows are exchanged.
    fn factor_couplings(&mut self) {
        let (n, length) = (self.couplings.len(), self.action_length());
        self.factors.clear();
        for (i, coupling) in self.couplings.iter().enumerate() {
            for (j, action) in self.actions.chunks_exact(length).enumerate() {
                let identity = E::of(f64::from(i == j));
                let own = if coupling.is_switch { E::default() } else { identity };
                self.factors.push(
                    coupling
                        .mask
                        .where_positive(own - coupling.reading(&self.rows, action), identity),
                );
            }
        }
        for k in 0..n {
            let (row, below) = self.factors[k * n..].split_at_mut(n);
            row[k] = (E::of(1.0) / row[k]).masked(row[k].magnitude());
            for other in below.chunks_exact_mut(n) {
                other[k] = other[k] * row[k];
                let share = -other[k];
                add_multiple(&mut other[k + 1..], share, &row[k + 1..]);
            }
        }
    }

    /// The row of each slipping contact, with its pivot: the share of its normal force that its own friction does
    /// not undo. The force is proportional to 1 / pivot, and a negative pivot is Painlevé's paradox.
    pub(super) fn pivots(&self) -> impl Iterator<Item = (usize, E)> + Clone {
        let n = self.couplings.len();
        let slipping = self.couplings.iter().enumerate().filter(|(_, it)| !it.is_switch);
        slipping.map(move |(i, coupling)| {
            let inverse = self.factors[i * n + i];
            (coupling.row, (E::of(1.0) / inverse).masked(inverse.magnitude()))
        })
    }

    /// Adds to an [`Action`] the forces that make G a + target zero in every engaged row, where a is its response.
    fn complete(&mut self, action: &mut [E]) {
        cancel(&self.rows, &self.basis, &self.targets, &mut self.excess, action);
        let (n, length) = (self.couplings.len(), self.action_length());
        self.sizes.clear();
        for (i, coupling) in self.couplings.iter().enumerate() {
            let target = if coupling.is_switch { self.targets[coupling.row] } else { E::default() };
            let wanted = (coupling.reading(&self.rows, action) + target).masked(coupling.mask);
            let size =
                (0..i).fold(wanted, |rest, j| rest - self.factors[i * n + j] * self.sizes[j]);
            self.sizes.push(size);
        }
        for i in (0..n).rev() {
            let rest = (i + 1..n)
                .fold(self.sizes[i], |rest, j| rest - self.factors[i * n + j] * self.sizes[j]);
            self.sizes[i] = rest * self.factors[i * n + i];
            add_multiple(action, self.sizes[i], &self.actions[i * length..][..length]);
        }
    }

    /// The change that cancels the targets, in `correction`.
    fn correct(&mut self) {
        let mut correction = std::mem::take(&mut self.correction);
        refill(&mut correction, self.action_length());
        self.complete(&mut correction);
        self.correction = correction;
    }

    /// Finds ẋ without the supports, and clears their forces in `driven`. Gives it to be mended.
    pub fn find_free_rates(
        &mut self,
        definition: &Definition,
        at: Inputs<'_, E>,
        driven: &mut [E],
    ) -> &mut Vec<E> {
        let layout = &definition.layout;
        driven[layout.support_forces.start..].fill(E::default());
        refill(&mut self.free, layout.dimension - layout.carried);
        if let Some(kernel) =
            definition.own_derivative.as_ref().or(definition.kernel(Role::Derivative))
        {
            E::evaluate(kernel, &Inputs { driven, ..at }, &mut self.free);
        }
        &mut self.free
    }

    /// After [that](Self::find_free_rates), finds the forces of the supports and puts them in `driven`.
    pub(super) fn hold(&mut self, definition: &Definition, at: Inputs<'_, E>, driven: &mut [E]) {
        self.load(definition, Inputs { driven, ..at });
        self.hold_loaded(definition, at.held, driven);
    }

    /// The same, where the free rates have been taken away to be mended.
    pub fn hold_from(
        &mut self,
        free: Vec<E>,
        definition: &Definition,
        at: Inputs<'_, E>,
        driven: &mut [E],
    ) {
        self.free = free;
        self.hold(definition, at, driven);
    }

    pub(super) fn hold_loaded(&mut self, definition: &Definition, held: &[E], driven: &mut [E]) {
        self.factor(definition, held, false);
        let (layout, width, mut total) =
            (&definition.layout, self.rows.width, std::mem::take(&mut self.total));
        refill(&mut total, self.action_length());
        total[width..2 * width].copy_from_slice(&self.free[layout.nq..][..width]);
        for (i, row) in self.rows.list.iter().enumerate() {
            add_load(&self.rows, i, held[layout.preloads.start + row.number], &mut total);
            self.targets[i] = row.bias;
        }
        self.complete(&mut total);
        // One round of iterative refinement, so that what is held still has exactly no acceleration.
        for (i, row) in self.rows.list.iter().enumerate() {
            self.targets[i] = row.bias + self.rows.along(i, &total[width..]);
        }
        self.correct();
        for (i, (total, &correction)) in total.iter_mut().zip(&self.correction).enumerate() {
            let is_response = (width..2 * width).contains(&i);
            // The sum with zero makes −0 into 0, whatever the other lanes have added.
            *total = if is_response {
                total.corrected(correction)
            } else {
                *total + correction + E::default()
            };
        }
        let Action { force, loads, .. } = Action::split(&mut total, width);
        for (driven, force) in driven[layout.support_forces.clone()].iter_mut().zip(force) {
            *driven = force.masked(self.is_engaged);
        }
        for (row, load) in self.rows.list.iter().zip(loads) {
            driven[layout.reactions.start + row.number] = load.masked(self.is_engaged);
        }
        self.total = total;
    }

    /// The rates of the velocities and of any first-order columns, as [`hold`](Self::hold) found them.
    pub(super) fn accelerations(&self) -> &[E] {
        &self.total[self.rows.width..2 * self.rows.width]
    }

    /// The λ of each row, likewise.
    pub(super) fn loads(&self) -> &[E] {
        &self.total[2 * self.rows.width..]
    }

    /// The model's own ẋ, likewise.
    pub fn write_rates(&self, definition: &Definition, rates: &mut [E]) {
        rates[..self.free.len()].copy_from_slice(&self.free);
        for (rate, &held) in rates[definition.layout.nq..].iter_mut().zip(self.accelerations()) {
            *rate = self.is_engaged.where_positive(held, *rate);
        }
    }

    /// Closes the gaps of the resting contacts and stops the motion along every engaged row, where
    /// integration has let them drift. It begins at the level `from`, and moves the lanes in which `chosen` is positive.
    pub fn close(
        &mut self,
        definition: &Definition,
        at: Inputs<'_, E>,
        state: &mut [E],
        from: Level,
        chosen: E,
    ) {
        self.load(definition, Inputs { state, ..at });
        let has_gaps = from == Level::Positions
            && self.rows.members.iter().any(|member| member.gap.masked(chosen) != E::default());
        let mut has_wedges = self.factor(definition, at.held, has_gaps);
        // Near a jam the friction would magnify the correction by 1 / pivot, so there it is left out.
        let asked = self.frictionless;
        let shortfalls = self.pivots().map(|(_, pivot)| E::of(LEAST_PIVOT_TO_CLOSE) - pivot);
        let near_jam = shortfalls.fold(E::default(), E::larger);
        if near_jam.is_positive_anywhere() {
            self.frictionless = asked.larger(near_jam);
            has_wedges = self.factor(definition, at.held, has_gaps);
        }
        if has_gaps {
            for member in &self.rows.members {
                self.targets[member.rows.start] = member.gap.masked(chosen);
            }
            self.shift(definition, at, state, Level::Positions, chosen);
            if has_wedges {
                self.factor(definition, at.held, false);
            }
            self.rows.reload_rates(definition, Inputs { state, ..at }, |each| {
                presence(definition, at.held, each)
            });
        }
        // The second round removes the rounding of the first.
        for round in 0..2 {
            for (target, row) in self.targets.iter_mut().zip(&self.rows.list) {
                *target = row.rate;
            }
            if round == 0 {
                self.shift(definition, at, state, Level::Velocities, chosen);
                self.rows.reload_rates(definition, Inputs { state, ..at }, |each| {
                    presence(definition, at.held, each)
                });
            } else {
                self.correct();
                let changes = &self.correction[self.rows.width..2 * self.rows.width];
                for (x, &change) in state[definition.layout.nq..].iter_mut().zip(changes) {
                    *x = chosen.where_positive(x.corrected(change), *x);
                }
            }
        }
        self.frictionless = asked;
    }

    /// Moves the positions or the velocities by what cancels the targets.
    fn shift(
        &mut self,
        definition: &Definition,
        at: Inputs<'_, E>,
        state: &mut [E],
        level: Level,
        chosen: E,
    ) {
        self.correct();
        let (layout, changes) =
            (&definition.layout, &self.correction[self.rows.width..2 * self.rows.width]);
        let (first, changes) = match level {
            Level::Velocities => (layout.nq, changes),
            Level::Positions => {
                refill(&mut self.displacement, definition.outputs_of(Role::Kinematics));
                (
                    0,
                    definition.position_rates(
                        Inputs { state, ..at },
                        &changes[..layout.nv],
                        &mut self.displacement,
                    ),
                )
            }
        };
        for (x, &change) in state[first..].iter_mut().zip(changes) {
            *x = chosen.where_positive(*x + change + E::default(), *x);
        }
        if level == Level::Positions {
            definition.normalise(state, &mut []);
        }
    }
}

impl Solver<f64> {
    /// The determinant of the couplings' equations: 1 without slipping contacts, and negative where
    /// friction would drive one into its wall. With it is the support whose own pivot is least.
    pub(super) fn determinant(&self) -> (f64, Option<usize>) {
        let least = self.pivots().min_by(|a, b| a.1.total_cmp(&b.1));
        let owner = |(row, _)| self.rows.members.iter().find(|it| it.rows.start == row);
        (
            self.pivots().map(|(_, pivot)| pivot).product(),
            least.and_then(owner).map(|member| member.support),
        )
    }
}

impl<E: Element> Coupling<E> {
    /// What its equation sees of an [`Action`].
    #[inline]
    fn reading(&self, rows: &Rows<E>, action: &[E]) -> E {
        if self.is_switch {
            rows.along(self.row, &action[rows.width..])
        } else {
            action[2 * rows.width + self.row]
        }
    }
}

/// Adds a λ along one row to an [`Action`].
#[inline]
fn add_load<E: Element>(rows: &Rows<E>, row: usize, load: E, action: &mut [E]) {
    add_multiple(action, load, rows.action(row));
    action[2 * rows.width + row] = action[2 * rows.width + row] + load;
}

fn cancel<E: Element>(
    rows: &Rows<E>,
    basis: &Basis<E>,
    targets: &[E],
    excess: &mut Vec<E>,
    action: &mut [E],
) {
    let mut action = Action::split(action, rows.width);
    excess.clear();
    excess.extend(
        targets.iter().enumerate().map(|(row, &target)| target + rows.along(row, action.response)),
    );
    basis.cancel(excess, &mut action);
}
