//! The equations as a method sees them: rates from a time and a state.

use crate::model::{Definition, Inputs, Kernel, Role};
use crate::number::Pack;

/// The model in every lane, with what it holds fixed during a step.
pub(crate) struct Field<P> {
    pub definition: Definition,
    derivative: Option<Kernel>,
    pub held: Vec<P>,
    /// As the latest call of [`drive`](Self::drive) left it.
    pub driven: Vec<P>,
    pub evaluations: u64,
}

impl<P: Pack> Field<P> {
    pub fn new(definition: &Definition) -> Self {
        Self {
            definition: definition.clone(),
            derivative: definition.kernel(Role::Derivative).cloned(),
            held: vec![P::default(); definition.layout.held()],
            driven: vec![P::default(); definition.layout.driven()],
            evaluations: 0,
        }
    }

    /// ẋ.
    #[inline]
    pub fn rates(&mut self, time: &P, state: &[P], rates: &mut [P]) {
        self.evaluations += 1;
        if let Some(kernel) = &self.derivative {
            P::run(kernel, &self.inputs(time, state, &[]), rates);
        }
    }

    /// Finds the delayed values and the forces of resting contacts, for a kernel run next.
    pub fn drive(&mut self, _time: &P, _state: &[P]) {}

    #[inline]
    pub fn inputs<'a>(&'a self, time: &'a P, state: &'a [P], argument: &'a [P]) -> Inputs<'a, P> {
        Inputs { time, state, held: &self.held, driven: &self.driven, argument }
    }

    /// Runs a kernel, if the model has it.
    #[inline]
    pub fn run(&self, role: Role, time: &P, state: &[P], argument: &[P], outputs: &mut [P]) {
        if let Some(kernel) = self.definition.kernel(role) {
            P::run(kernel, &self.inputs(time, state, argument), outputs);
        }
    }
}
