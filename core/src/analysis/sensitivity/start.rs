//! How the start of a run depends on one input.

use nalgebra::DVector;

use crate::model::constraint::Level;
use crate::model::point::DualPoint;
use crate::model::signature::StartArgument;
use crate::model::{Point, Role, assembly, rank};
use crate::number::Dual;
use crate::{AnyModel, Kind, Variable};

/// The checked `start` of `model` on dual numbers, whose slopes are derivatives by `input`.
pub(super) fn differentiate(model: &AnyModel, start: &Point, input: &Variable) -> DualPoint {
    let layout = &model.definition.layout;
    let (mut dual, count) = (start.to_duals(), layout.variables());
    let mut argument = vec![Dual::default(); 2 * count];
    let StartArgument { is_given, values } = StartArgument::split(&mut argument[..], count);
    let mut give = |index: usize, value: f64, slope: f64| {
        (is_given[index].value, values[index]) = (1.0, Dual::new(value, slope));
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
    dual.set_slopes(&declared);
    dual.hold(Role::Capture, layout.captured.clone());
    if !model.definition.constraints.is_empty() {
        // As in assembly: the guesses move first, and all the coordinates take up what is left.
        for free in [assembly::guesses(&model.definition), Vec::from_iter(0..layout.nv)] {
            assemble(&mut dual, start, &free);
        }
        dual.hold(Role::Capture, layout.captured.clone());
    }
    dual
}

/// The implicit function theorem: moves the slopes of the `free` coordinates and of their velocities
/// as little, in the metric of M, as will keep the constraints.
fn assemble(dual: &mut DualPoint, start: &Point, free: &[usize]) {
    let (mut matrix, units) = (assembly::constraint_matrix(start), rank::inertial_scales(start));
    matrix.column_iter_mut().zip(&units).for_each(|(mut column, &unit)| column *= unit);
    for level in [Level::Positions, Level::Velocities] {
        let wanted = level.residuals(&start.definition);
        if wanted.is_empty() || free.is_empty() {
            continue;
        }
        let residuals = dual.compute(Role::Residuals, &[]);
        let mut excess =
            DVector::from_iterator(wanted.len(), residuals[wanted].iter().map(|r| r.slope));
        let mut jacobian = matrix.rows(0, excess.len()).select_columns(free);
        for (i, mut row) in jacobian.row_iter_mut().enumerate() {
            // A row that the free coordinates enter only by rounding stays small.
            let length = row.norm().max(1e-12 * matrix.row(i).norm()).max(f64::MIN_POSITIVE);
            row /= length;
            excess[i] /= length;
        }
        let change = Some(jacobian)
            .filter(|jacobian| jacobian.iter().all(|entry| entry.is_finite()))
            .and_then(|jacobian| jacobian.try_svd(true, true, f64::EPSILON, 10_000))
            .and_then(|factors| factors.solve(&excess, 1e-10).ok());
        let mut whole = vec![Dual::default(); matrix.ncols()];
        for (k, &i) in free.iter().enumerate() {
            whole[i].slope = change.as_ref().map_or(f64::NAN, |change| -change[k] * units[i]);
        }
        dual.shift(level, &whole);
    }
}
