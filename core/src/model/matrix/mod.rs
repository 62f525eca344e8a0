//! The two square matrices of a model, ∂ẋ/∂x and M, from whichever kernels it has.

mod colouring;
mod linear_map;
mod split;

pub(crate) use linear_map::LinearMap;

use super::signature::Tangent;
use super::tape::with_scratch;
use super::{Definition, Inputs, Role};
use crate::number::Dual;

/// ∂ẋ/∂x by columns.
pub(crate) fn jacobian_into(definition: &Definition, inputs: &Inputs<'_, f64>, matrix: &mut [f64]) {
    let size = definition.layout.dimension;
    if let Some(kernel) = definition.kernel(Role::Jacobian) {
        kernel.scalar(inputs, matrix);
    } else if let Some(kernel) = definition.kernel(Role::Tangent) {
        with_scratch(3 * size, &mut |scratch| {
            let (direction, outputs) = scratch.split_at_mut(size);
            for j in 0..size {
                direction[j] = 1.0;
                kernel.scalar(&Inputs { argument: direction, ..*inputs }, outputs);
                direction[j] = 0.0;
                matrix[j * size..][..size]
                    .copy_from_slice(Tangent::split(&outputs[..2 * size], size).product);
            }
        });
    } else {
        differentiate(definition, Role::Derivative, inputs, 0..size, matrix);
    }
}

/// M, which is symmetric.
pub(crate) fn mass_matrix_into(
    definition: &Definition,
    inputs: &Inputs<'_, f64>,
    matrix: &mut [f64],
) {
    match definition.kernel(Role::MassMatrix) {
        Some(kernel) => kernel.scalar(inputs, matrix),
        None => {
            differentiate(definition, Role::Momenta, inputs, definition.layout.velocities(), matrix)
        }
    }
}

/// The derivatives of a kernel by some of the state, a column for each.
fn differentiate(
    definition: &Definition,
    role: Role,
    inputs: &Inputs<'_, f64>,
    by: std::ops::Range<usize>,
    matrix: &mut [f64],
) {
    let Some(kernel) = definition.kernel(role) else { return };
    let (banks, rows) = ([inputs.state, inputs.held, inputs.driven], kernel.outputs());
    with_scratch::<Dual>(
        banks.iter().map(|bank| bank.len()).sum::<usize>() + rows,
        &mut |scratch| {
            scratch
                .iter_mut()
                .zip(banks.into_iter().flatten())
                .for_each(|(dual, &value)| dual.value = value);
            let (state, rest) = scratch.split_at_mut(banks[0].len());
            let (held, rest) = rest.split_at_mut(banks[1].len());
            let (driven, outputs) = rest.split_at_mut(banks[2].len());
            for (column, j) in by.clone().enumerate() {
                state[j].slope = 1.0;
                let time = &Dual::new(*inputs.time, 0.0);
                kernel.duals(
                    &Inputs { time, state, held, driven, argument: &[] },
                    &mut outputs[..rows],
                );
                state[j].slope = 0.0;
                matrix[column * rows..][..rows]
                    .iter_mut()
                    .zip(&*outputs)
                    .for_each(|(entry, output)| *entry = output.slope);
            }
        },
    );
}
