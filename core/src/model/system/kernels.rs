//! The kernels of every hand-written system.

use std::sync::Arc;

use super::declarations::Bound;
use super::{Declarations, Phase, System};
use crate::model::definition::Parts;
use crate::model::kernel::Custom;
use crate::model::{Inputs, Kernel, Role, signature};
use crate::number::{Dual, Scalar};

/// A kernel that is written once for plain and dual numbers. Its outputs are zero on entry.
pub(super) trait Formula: Send + Sync + 'static {
    fn run<S: Scalar>(&self, at: &Phase<'_, S>, argument: &[S], outputs: &mut [S]);
}

struct Generic<F> {
    formula: F,
    outputs: usize,
    coordinates: usize,
    dimension: usize,
    parameters: usize,
}

impl<F: Formula> Generic<F> {
    fn run<S: Scalar>(&self, inputs: &Inputs<'_, S>, outputs: &mut [S]) {
        let at = Phase {
            time: *inputs.time,
            state: &inputs.state[..self.dimension],
            parameters: &inputs.held[..self.parameters],
            coordinates: self.coordinates,
        };
        let outputs = &mut outputs[..self.outputs];
        outputs.fill(S::constant(0.0));
        self.formula.run(&at, inputs.argument, outputs);
    }
}

impl<F: Formula> Custom for Generic<F> {
    fn outputs(&self) -> usize {
        self.outputs
    }

    fn scalar(&self, inputs: &Inputs<'_, f64>, outputs: &mut [f64]) {
        self.run(inputs, outputs);
    }

    fn duals(&self, inputs: &Inputs<'_, Dual>, outputs: &mut [Dual]) {
        self.run(inputs, outputs);
    }
}

/// Gives the model a kernel, unless that would have no outputs.
pub(super) fn add(parts: &mut Parts, role: Role, outputs: usize, formula: impl Formula) {
    let layout = &parts.layout;
    let (coordinates, dimension) = (layout.nq, layout.dimension);
    let kernel = Generic { formula, outputs, coordinates, dimension, parameters: layout.held() };
    if outputs > 0 {
        parts.insert(role, Kernel::Custom(Arc::new(kernel)));
    }
}

/// Defines a [`Formula`] on a system, named for its [`Role`].
macro_rules! formulas {
    ($bound:ident: $($role:ident |$system:ident, $at:ident, $argument:pat_param, $outputs:ident| $body:expr;)*) => {$(
        struct $role<T>(Arc<T>);

        impl<T: $bound> Formula for $role<T> {
            fn run<S: Scalar>(&self, $at: &Phase<'_, S>, $argument: &[S], $outputs: &mut [S]) {
                let $system = &*self.0;
                $body
            }
        }
    )*};
}
pub(super) use formulas;

formulas! { System:
    Derivative |system, at, _, outputs| rates_into(system, at, outputs);
    Outputs |system, at, _, outputs| system.outputs(at, outputs);
    Scene |system, at, _, outputs| system.scene(at, outputs);
    Tangent |system, at, direction, outputs| {
        let mut rates = vec![Dual::constant_of(S::constant(0.0)); at.state.len()];
        along(at, 0.0, direction, |at| rates_into(system, at, &mut rates));
        let outputs = signature::Tangent::split(outputs, rates.len());
        for (i, rate) in rates.iter().enumerate() {
            (outputs.rates[i], outputs.product[i]) = (rate.value, rate.slope);
        }
    };
}

/// Writes ẋ over zeros.
pub(super) fn rates_into<S: Scalar>(system: &impl System, at: &Phase<'_, S>, rates: &mut [S]) {
    rates[..at.coordinates].copy_from_slice(at.velocities());
    system.derivative(at, rates);
}

/// Runs `work` on numbers that carry their derivatives along a direction in time and state.
pub(super) fn along<S: Scalar>(
    at: &Phase<'_, S>,
    time: f64,
    direction: &[S],
    work: impl FnOnce(&Phase<'_, Dual<S>>),
) {
    let moving = at.state.iter().zip(direction).map(|(&value, &slope)| Dual::new(value, slope));
    let numbers: Vec<_> =
        moving.chain(at.parameters.iter().copied().map(Dual::constant_of)).collect();
    let (state, parameters) = numbers.split_at(at.state.len());
    let time = Dual::new(at.time, S::constant(time));
    work(&Phase { time, state, parameters, coordinates: at.coordinates });
}

struct Start<T> {
    system: Arc<T>,
    declared: Vec<f64>,
}

impl<T: System> Formula for Start<T> {
    fn run<S: Scalar>(&self, at: &Phase<'_, S>, argument: &[S], state: &mut [S]) {
        state.iter_mut().zip(&self.declared).for_each(|(x, &value)| *x = S::constant(value));
        self.system.start(at.parameters, state);
        let argument = signature::StartArgument::split(argument, state.len());
        for (i, x) in state.iter_mut().enumerate() {
            *x = argument.is_given[i].if_positive(argument.values[i], *x);
        }
    }
}

struct Requirements(Vec<(usize, Bound)>);

impl Formula for Requirements {
    fn run<S: Scalar>(&self, at: &Phase<'_, S>, _: &[S], holds: &mut [S]) {
        for (holds, &(index, bound)) in holds.iter_mut().zip(&self.0) {
            let number = match index.checked_sub(at.parameters.len()) {
                None => at.parameters[index],
                Some(index) => at.state[index],
            };
            *holds = S::constant(f64::from(bound.admits(number.value())));
        }
    }
}

pub(super) fn insert<T: System>(parts: &mut Parts, system: &Arc<T>, declarations: &Declarations) {
    let (dimension, outputs) = (parts.layout.dimension, parts.layout.outputs.len());
    let drawn = parts.figures.iter().map(|figure| figure.shape().size()).sum();
    let bounds = declarations.bounds();
    let start = Start { system: system.clone(), declared: declarations.start() };
    add(parts, Role::Start, dimension, start);
    add(parts, Role::Requirements, bounds.len(), Requirements(bounds));
    add(parts, Role::Derivative, dimension, Derivative(system.clone()));
    add(parts, Role::Tangent, 2 * dimension, Tangent(system.clone()));
    add(parts, Role::Outputs, outputs, Outputs(system.clone()));
    add(parts, Role::Scene, drawn, Scene(system.clone()));
}
