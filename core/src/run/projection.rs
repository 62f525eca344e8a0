//! Keeps the state on its constraints, by Newton steps that are least in the metric of M.

use super::Field;
use crate::model::assembly::SLACK;
use crate::model::{Definition, Point, Role};
use crate::number::{LaneSet, Pack, Real, dispatch};

const MOST_ITERATIONS: usize = 12;
/// Convergence is quadratic, so after a relative correction this small, only rounding is left.
const CONVERGED: f64 = 1e-9;

pub(crate) struct Projection<P> {
    coordinates: usize,
    positional: usize,
    residuals: Vec<P>,
    /// The argument of [`Role::Response`]: no force, and a target for each row.
    targets: Vec<P>,
    correction: Vec<P>,
}

impl<P: Pack> Projection<P> {
    /// Nothing, for a model without constraints.
    pub fn new(definition: &Definition) -> Option<Self> {
        let (n, rows) = (definition.layout.coordinates, &definition.constraints);
        let positional = rows.iter().filter(|row| row.positional).count();
        let [residuals, targets, correction] =
            [positional + rows.len(), n + rows.len(), n].map(|length| vec![P::default(); length]);
        (!rows.is_empty()).then_some(Self {
            coordinates: n,
            positional,
            residuals,
            targets,
            correction,
        })
    }

    /// Projects the positions and then the velocities of `lanes`.
    pub fn apply(&mut self, field: &Field<P>, time: &P, state: &mut [P], lanes: LaneSet) {
        let n = self.coordinates;
        let mut moving = if self.positional > 0 { lanes } else { LaneSet::NONE };
        for _ in 0..MOST_ITERATIONS {
            if moving.is_empty() {
                break;
            }
            self.solve(field, time, state, 0..self.positional);
            moving = dispatch!(P, |V| correct::<V>(&mut state[..n], &self.correction, moving));
        }
        self.solve(field, time, state, self.positional..self.residuals.len());
        dispatch!(P, |V| correct::<V>(&mut state[n..2 * n], &self.correction, lanes));
    }

    fn solve(
        &mut self,
        field: &Field<P>,
        time: &P,
        state: &[P],
        residuals: std::ops::Range<usize>,
    ) {
        field.run(Role::Residuals, time, state, &[], &mut self.residuals);
        let targets = &mut self.targets[self.coordinates..];
        targets.fill(P::default());
        targets[..residuals.len()].copy_from_slice(&self.residuals[residuals]);
        field.run(Role::Response, time, state, &self.targets, &mut self.correction);
    }

    /// The lanes in which some residual is so large that it needs a closer look.
    pub fn suspects(&mut self, field: &Field<P>, time: &P, state: &[P]) -> LaneSet {
        field.run(Role::Residuals, time, state, &[], &mut self.residuals);
        let is_met = |lane: usize| {
            self.residuals.iter().all(|residual| residual.lanes()[lane].abs() <= SLACK)
        };
        LaneSet((0..P::WIDTH).map(|lane| u32::from(!is_met(lane)) << lane).sum())
    }
}

/// Subtracts the correction in `lanes`, and returns those in which it was not yet small.
#[inline(always)]
fn correct<V: Real>(values: &mut [V::Pack], correction: &[V::Pack], lanes: LaneSet) -> LaneSet
where
    V::Pack: Pack,
{
    let chosen = V::load(&lanes.flags());
    let (mut change, mut size) = (V::constant(0.0), V::constant(0.0));
    for (value, correction) in values.iter_mut().zip(correction) {
        let (old, correction) = (V::load(value), V::load(correction));
        chosen.if_positive(old - correction, old).store(value);
        // Beyond 1 a coordinate may be an angle of many turns, whose size says nothing of curvature.
        (change, size) =
            (correction.abs().at_least(change), old.abs().at_least(size).at_most(V::constant(1.0)));
    }
    lanes.and(LaneSet((change - size * V::constant(CONVERGED)).positive_lanes()))
}

/// Projects one point.
pub(crate) fn project_point(point: &mut Point) {
    if let Some(mut projection) = Projection::<f64>::new(&point.definition) {
        let mut field = Field::new(&point.definition);
        field.held.copy_from_slice(&point.held);
        projection.apply(&field, &point.time, &mut point.state, LaneSet::only(0));
    }
}
