//! Keeps the state on its constraints (Hairer, Lubich and Wanner, *Geometric Numerical Integration*,
//! §IV.4).
//!
//! With δ(r) = M⁻¹Aᵀ (A M⁻¹Aᵀ)⁻¹ r, Newton's steps q ← q − N(q) δ(g) close the constraints g = 0 on
//! positions. One step v ← v − δ(A v + b) then meets those on velocities, which are linear.

use std::ops::Range;

use super::Level;
use crate::model::element::{Element, NewtonStep};
use crate::model::signature::ResponseArgument;
use crate::model::{Definition, Inputs, Point, Role, assembly};
use crate::number::{LaneSet, Pack, set_lane};

const MOST_ITERATIONS: usize = 12;

pub(crate) struct Projection<E> {
    definition: Definition,
    /// Where the residuals of the positions are, and those of the velocities.
    parts: [Range<usize>; 2],
    residuals: Vec<E>,
    /// The argument of [`Role::Response`]: no force, and a target for each row.
    argument: Vec<E>,
    /// δ, and room for N(q) δ.
    correction: Vec<E>,
    displacement: Vec<E>,
    previous: Vec<E>,
    /// How large each residual may be, as of the latest closer look at its lane.
    allowed: Vec<E>,
}

impl<E: Element> Projection<E> {
    /// Nothing, for a model without constraints.
    pub fn new(definition: &Definition) -> Option<Self> {
        let (layout, rows) = (&definition.layout, definition.constraints.len());
        let parts = [Level::Positions, Level::Velocities].map(|level| level.residuals(definition));
        let zeros = |length| vec![E::default(); length];
        (rows > 0).then(|| Self {
            definition: definition.clone(),
            residuals: zeros(parts[1].end),
            allowed: zeros(parts[1].end),
            previous: zeros(layout.nq),
            parts,
            argument: zeros(layout.nv + rows),
            correction: zeros(layout.nv),
            displacement: zeros(definition.outputs_of(Role::Kinematics)),
        })
    }

    /// Projects the positions and then the velocities of `lanes`. The other banks are in `inputs`.
    pub fn apply(&mut self, inputs: Inputs<'_, E>, state: &mut [E], lanes: LaneSet) {
        let mut moving = if self.parts[0].is_empty() { LaneSet::NONE } else { lanes };
        for iteration in 0..MOST_ITERATIONS {
            if moving.is_empty() {
                break;
            }
            let at = Inputs { state, ..inputs };
            self.solve(at, Level::Positions);
            let change =
                self.definition.position_rates(at, &self.correction, &mut self.displacement);
            let (values, previous) =
                (&mut state[self.definition.layout.positions()], &mut self.previous);
            moving = E::correct(
                NewtonStep { values, correction: change, previous, is_first: iteration == 0 },
                moving,
            );
        }
        self.definition.normalise(state, &mut []);
        self.solve(Inputs { state, ..inputs }, Level::Velocities);
        let (values, previous) =
            (&mut state[self.definition.layout.velocities()], &mut self.previous);
        E::correct(
            NewtonStep { values, correction: &self.correction, previous, is_first: true },
            lanes,
        );
    }

    fn solve(&mut self, at: Inputs<'_, E>, level: Level) {
        self.definition.run(Role::Residuals, &at, &mut self.residuals);
        let residuals = &self.residuals[self.parts[level as usize].clone()];
        let targets =
            ResponseArgument::split(&mut self.argument[..], self.correction.len()).targets;
        targets.fill(E::default());
        targets[..residuals.len()].copy_from_slice(residuals);
        let at = Inputs { argument: &self.argument, ..at };
        self.definition.run(Role::Response, &at, &mut self.correction);
    }
}

impl<P: Pack> Projection<P> {
    /// Takes the residuals that a lane may have from `point`.
    pub fn allow(&mut self, lane: usize, point: &Point) {
        set_lane(&mut self.allowed, lane, &assembly::allowed_residuals(point));
    }

    /// The lanes in which some residual is so large that it needs a closer look.
    pub fn suspects(&mut self, at: Inputs<'_, P>) -> LaneSet {
        self.definition.run(Role::Residuals, &at, &mut self.residuals);
        let is_met = |lane: usize| {
            let mut pairs = self.residuals.iter().zip(&self.allowed);
            pairs.all(|(residual, allowed)| residual.lanes()[lane].abs() <= allowed.lanes()[lane])
        };
        LaneSet((0..P::WIDTH).map(|lane| u32::from(!is_met(lane)) << lane).sum())
    }
}

/// Projects one point, and makes its quaternions unit ones.
pub(crate) fn project<E: Element>(point: &mut Point<E>) {
    point.definition.normalise(&mut point.state, &mut []);
    if let Some(mut projection) = Projection::new(&point.definition) {
        let Point { time, state, held, driven, .. } = point;
        projection.apply(
            Inputs { time, state: &[], held, driven, argument: &[] },
            state,
            LaneSet::only(0),
        );
    }
}
