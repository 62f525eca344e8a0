//! The kernels of a model that carries perturbations.

use std::sync::Arc;

use super::{Bundle, slopes};
use crate::model::kernel::Custom;
use crate::model::{Inputs, Kernel, Point, Role};
use crate::number::{Block, Dual, Pack};
use crate::run::events::contact;

/// The kernels that replace the model's own.
pub(super) fn all(bundle: &Bundle) -> Vec<(Role, Arc<dyn Custom>)> {
    let layout = &bundle.base.layout;
    let tangent = bundle.base.kernel(Role::Tangent).cloned();
    let state_alone = layout.discretes.is_empty()
        && layout.touching.is_empty()
        && bundle.held.iter().all(Vec::is_empty);
    let derivative: Arc<dyn Custom> = match tangent.clone().filter(|_| state_alone) {
        Some(tangent) => Arc::new(Plain { tangent, size: layout.dimension, count: bundle.count() }),
        None => Arc::new(General(bundle.clone())),
    };
    let diagonal = Diagonal { bundle: bundle.clone(), derivative: derivative.clone(), tangent };
    vec![
        (Role::Start, Arc::new(Start(bundle.clone()))),
        (Role::Derivative, derivative),
        (Role::Tangent, Arc::new(diagonal)),
    ]
}

/// These kernels hold first derivatives already. Nothing asks for theirs, and nothing could
/// mistake this for them.
fn no_second_derivatives(outputs: &mut [Dual]) {
    outputs.fill(Dual::new(f64::NAN, f64::NAN));
}

/// The rates where only the state vector is perturbed: native code, on lanes too.
struct Plain {
    tangent: Kernel,
    size: usize,
    count: usize,
}

impl Plain {
    fn run<P: Pack>(&self, inputs: &Inputs<'_, P>, outputs: &mut [P]) {
        // Each call writes ẋ just before its own block; going backward, the next call replaces that.
        for first in (0..self.count).rev().map(|number| number * self.size) {
            let argument = &inputs.state[first + self.size..][..self.size];
            let outputs = &mut outputs[first..][..2 * self.size];
            self.tangent.run(&Inputs { argument, ..*inputs }, outputs);
        }
    }
}

impl Custom for Plain {
    fn outputs(&self) -> usize {
        (1 + self.count) * self.size
    }

    fn scalar(&self, inputs: &Inputs<'_, f64>, outputs: &mut [f64]) {
        self.run(inputs, outputs);
    }

    fn lanes(&self, inputs: &Inputs<'_, Block>, outputs: &mut [Block]) {
        self.run(inputs, outputs);
    }

    fn duals(&self, _: &Inputs<'_, Dual>, outputs: &mut [Dual]) {
        no_second_derivatives(outputs);
    }
}

/// The rates where parameters, discrete variables or contact forces are perturbed too.
struct General(Bundle);

impl Custom for General {
    fn outputs(&self) -> usize {
        self.0.carried().end
    }

    fn scalar(&self, inputs: &Inputs<'_, f64>, outputs: &mut [f64]) {
        let (bundle, carried) = (&self.0, self.0.carried());
        let point = Point {
            definition: bundle.base.clone(),
            time: *inputs.time,
            state: inputs.state[..carried.start].to_vec(),
            held: inputs.held.to_vec(),
            driven: inputs.driven.to_vec(),
        };
        point.run(Role::Derivative, &[], outputs);
        outputs[carried.clone()].fill(0.0);
        let resting = contact::resting(&point);
        let vectors = inputs.state[carried.clone()].chunks_exact(bundle.width());
        let changes = outputs[carried].chunks_exact_mut(bundle.width());
        for (number, (vector, change)) in vectors.zip(changes).enumerate() {
            let mut dual = bundle.lift(&point, number, vector);
            slopes::support(&mut dual, &resting);
            let rates = dual.compute(Role::Derivative, &[]);
            change.iter_mut().zip(rates).for_each(|(change, rate)| *change = rate.slope);
        }
    }

    fn duals(&self, _: &Inputs<'_, Dual>, outputs: &mut [Dual]) {
        no_second_derivatives(outputs);
    }
}

/// The diagonal blocks of the longer Jacobian. The rest is nilpotent, so Newton's iteration in an
/// implicit method converges without it.
struct Diagonal {
    bundle: Bundle,
    derivative: Arc<dyn Custom>,
    tangent: Option<Kernel>,
}

impl Custom for Diagonal {
    fn outputs(&self) -> usize {
        2 * self.bundle.carried().end
    }

    fn scalar(&self, inputs: &Inputs<'_, f64>, outputs: &mut [f64]) {
        let carried = self.bundle.carried();
        let (size, (rates, products)) =
            (carried.start, outputs[..self.outputs()].split_at_mut(carried.end));
        self.derivative.scalar(inputs, rates);
        products.fill(0.0);
        let mut results = vec![0.0; 2 * size];
        for first in std::iter::once(0).chain(carried.step_by(self.bundle.width())) {
            let argument = &inputs.argument[first..][..size];
            if let Some(tangent) = &self.tangent
                && argument.iter().any(|&component| component != 0.0)
            {
                tangent.scalar(&Inputs { argument, ..*inputs }, &mut results);
                products[first..][..size].copy_from_slice(&results[size..]);
            }
        }
    }

    fn duals(&self, _: &Inputs<'_, Dual>, outputs: &mut [Dual]) {
        no_second_derivatives(outputs);
    }
}

/// The model's own start, with perturbations of zero.
struct Start(Bundle);

impl Custom for Start {
    fn outputs(&self) -> usize {
        self.0.width() + self.0.carried().len()
    }

    fn scalar(&self, inputs: &Inputs<'_, f64>, outputs: &mut [f64]) {
        let (carried, all) = (self.0.carried(), self.outputs());
        let own = || (0..carried.start).chain(carried.end..all);
        let argument: Vec<f64> =
            own().chain(own().map(|i| all + i)).map(|i| inputs.argument[i]).collect();
        let mut values = vec![0.0; self.0.width()];
        if let Some(kernel) = self.0.base.kernel(Role::Start) {
            kernel.scalar(&Inputs { argument: &argument, ..*inputs }, &mut values);
        }
        outputs[carried.clone()].fill(0.0);
        own().zip(values).for_each(|(i, value)| outputs[i] = value);
    }

    fn duals(&self, _: &Inputs<'_, Dual>, outputs: &mut [Dual]) {
        no_second_derivatives(outputs);
    }
}
