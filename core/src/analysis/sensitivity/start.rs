//! How the start of a run depends on one input.

use nalgebra::{DMatrix, DVector};

use crate::analysis::tangent::slopes;
use crate::model::point::DualPoint;
use crate::model::{Point, Role};
use crate::number::Dual;
use crate::{AnyModel, Kind, Variable};

/// The checked `start` of `model` on dual numbers, whose slopes are derivatives by `input`.
pub(super) fn differentiate(model: &AnyModel, start: &Point, input: &Variable) -> DualPoint {
    let layout = &model.definition.layout;
    let (mut dual, count) = (start.to_duals(), layout.variables());
    let mut argument = vec![Dual::default(); 2 * count];
    let mut give = |index: usize, value: f64, slope: f64| {
        (argument[index].value, argument[count + index]) = (1.0, Dual::new(value, slope));
    };
    for (index, given) in model.given.iter().enumerate() {
        given.iter().for_each(|&value| give(index, value, 0.0));
    }
    match input.kind() {
        Kind::Parameter => dual.held[input.index()].slope = 1.0,
        _ => give(input.index(), start.variables()[input.index()], 1.0),
    }
    dual.hold(Role::Hoist, layout.hoisted.clone());
    let declared: Vec<f64> = dual.compute(Role::Start, &argument).iter().map(|x| x.slope).collect();
    slopes::write(&mut dual, &declared);
    dual.hold(Role::Capture, layout.captured.clone());
    if !model.definition.constraints.is_empty() {
        // As in assembly: the guesses move first, and all the coordinates take up what is left.
        let coordinates = &model.definition.series[..layout.coordinates];
        let guesses = coordinates.iter().filter(|q| q.is_guess()).map(Variable::index).collect();
        for free in [guesses, Vec::from_iter(0..layout.coordinates)] {
            assemble(&mut dual, start, &free);
        }
        dual.hold(Role::Capture, layout.captured.clone());
    }
    dual
}

/// The implicit function theorem: moves the slopes of the `free` coordinates and of their velocities
/// as little as will keep the constraints.
fn assemble(dual: &mut DualPoint, start: &Point, free: &[usize]) {
    let (n, rows) = (start.definition.layout.coordinates, &start.definition.constraints);
    let positional = rows.iter().filter(|row| row.positional).count();
    let matrix =
        DMatrix::from_row_slice(rows.len(), n, &start.compute(Role::ConstraintMatrix, &[]));
    for (offset, wanted) in [(0, 0..positional), (n, positional..positional + rows.len())] {
        if wanted.is_empty() || free.is_empty() {
            continue;
        }
        let residuals = dual.compute(Role::Residuals, &[]);
        let excess =
            DVector::from_iterator(wanted.len(), residuals[wanted].iter().map(|r| r.slope));
        let jacobian = matrix.rows(0, excess.len()).select_columns(free);
        let change = jacobian
            .try_svd(true, true, f64::EPSILON, 10_000)
            .and_then(|factors| factors.solve(&excess, 1e-10 * matrix.amax()).ok());
        for (k, &i) in free.iter().enumerate() {
            dual.state[offset + i].slope -= change.as_ref().map_or(f64::NAN, |change| change[k]);
        }
    }
}
