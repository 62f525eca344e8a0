//! One function of a model, in every form that it can be run in.

use std::sync::Arc;

use super::code::{Code, run};
use super::tape::Tape;
use crate::number::native::{FourRegisters, OneRegister, Single, TwoRegisters};
use crate::number::{Block, Dual, LANES, lane_of, set_lane};

/// What a kernel reads; see [`Blueprint`](super::blueprint) for what each bank holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inputs<'a, T> {
    pub time: &'a T,
    pub state: &'a [T],
    pub held: &'a [T],
    pub driven: &'a [T],
    pub argument: &'a [T],
}

/// Runs native code, or says that this processor cannot.
type Native<P> = fn(&Inputs<'_, P>, &mut [P]) -> bool;

/// A generated kernel: a tape, and native code where that is worth its build time.
#[derive(Clone, Copy, Debug)]
pub struct Compiled {
    tape: Tape,
    scalar: Option<Native<f64>>,
    lanes: Option<Native<Block>>,
}

impl Compiled {
    /// A kernel that runs from its tape.
    pub const fn new(code: &'static [u8], registers: usize, outputs: usize) -> Self {
        Self { tape: Tape { code, registers, outputs }, scalar: None, lanes: None }
    }

    /// Adds native code for one trajectory.
    pub const fn scalar<C: Code>(mut self) -> Self {
        self.scalar = Some(run::<C, Single>);
        self
    }

    /// Adds native code for lanes.
    pub const fn lanes<C: Code>(mut self) -> Self {
        self.lanes = Some(match C::REGISTERS {
            4 => run::<C, FourRegisters>,
            2 => run::<C, TwoRegisters>,
            _ => run::<C, OneRegister>,
        });
        self
    }
}

/// A kernel made at run time: part of a hand-written system, or built on other kernels.
pub(crate) trait Custom: Send + Sync {
    fn outputs(&self) -> usize;
    fn scalar(&self, inputs: &Inputs<'_, f64>, outputs: &mut [f64]);
    fn duals(&self, inputs: &Inputs<'_, Dual>, outputs: &mut [Dual]);

    fn lanes(&self, inputs: &Inputs<'_, Block>, outputs: &mut [Block]) {
        let banks = [inputs.state, inputs.held, inputs.driven, inputs.argument];
        let mut values = banks.map(|bank| vec![0.0; bank.len()]);
        let mut results = vec![0.0; self.outputs()];
        for lane in 0..LANES {
            banks.iter().zip(&mut values).for_each(|(bank, values)| lane_of(bank, lane, values));
            let [state, held, driven, argument] = &values;
            self.scalar(
                &Inputs { time: &inputs.time.0[lane], state, held, driven, argument },
                &mut results,
            );
            set_lane(outputs, lane, &results);
        }
    }
}

/// One function of a model.
#[derive(Clone)]
pub(crate) enum Kernel {
    Compiled(Compiled),
    Custom(Arc<dyn Custom>),
}

impl Kernel {
    pub fn outputs(&self) -> usize {
        match self {
            Self::Compiled(kernel) => kernel.tape.outputs,
            Self::Custom(kernel) => kernel.outputs(),
        }
    }

    pub fn tape(&self) -> Option<Tape> {
        match self {
            Self::Compiled(kernel) => Some(kernel.tape),
            Self::Custom(_) => None,
        }
    }

    #[inline]
    pub fn scalar(&self, inputs: &Inputs<'_, f64>, outputs: &mut [f64]) {
        match self {
            Self::Compiled(Compiled { scalar: Some(native), .. }) if native(inputs, outputs) => {}
            Self::Compiled(kernel) => kernel.tape.scalar(inputs, outputs),
            Self::Custom(kernel) => kernel.scalar(inputs, outputs),
        }
    }

    #[inline]
    pub fn lanes(&self, inputs: &Inputs<'_, Block>, outputs: &mut [Block]) {
        match self {
            Self::Compiled(Compiled { lanes: Some(native), .. }) if native(inputs, outputs) => {}
            Self::Compiled(kernel) => kernel.tape.lanes(inputs, outputs),
            Self::Custom(kernel) => kernel.lanes(inputs, outputs),
        }
    }

    pub fn duals(&self, inputs: &Inputs<'_, Dual>, outputs: &mut [Dual]) {
        match self {
            Self::Compiled(kernel) => kernel.tape.duals(inputs, outputs),
            Self::Custom(kernel) => kernel.duals(inputs, outputs),
        }
    }
}
