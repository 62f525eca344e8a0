//! The Taylor coefficients of the state in θ, where t = time + θ size.
//!
//! In powers of θ they neither overflow nor underflow, whatever the unit of time.

use crate::method::RightHandSide;
use crate::method::Step;
use crate::model::series::{Coefficients, CompiledSeries, Interpreted};
use crate::model::tape::Tape;
use crate::number::Pack;

pub(super) struct Expansion<P> {
    rates: Tape,
    compiled: Option<CompiledSeries>,
    /// Derived when it is first needed.
    interpreted: Option<Interpreted<P>>,
    coefficients: Coefficients<P>,
}

impl<P: Pack> Expansion<P> {
    pub fn new(rates: Tape, compiled: Option<CompiledSeries>, order: usize) -> Self {
        Self { rates, compiled, interpreted: None, coefficients: Coefficients::new(order) }
    }

    pub fn order(&self) -> usize {
        self.coefficients.order
    }

    /// Those of the state, and then of each root or power.
    #[inline(always)]
    pub fn coefficients(&self) -> &Coefficients<P> {
        &self.coefficients
    }

    pub fn expand(&mut self, rhs: &mut RightHandSide<P>, step: &Step<P>) {
        rhs.evaluations += 1;
        rhs.drive(&step.time, &step.start);
        let (inputs, into) = (rhs.inputs(&step.time, &step.start, &[]), &mut self.coefficients);
        match self.compiled {
            Some(code) => code.expand(&inputs, &step.size, into),
            None => {
                let code = self.interpreted.get_or_insert_with(|| Interpreted::new(&self.rates));
                code.expand(&inputs, &step.size, into);
            }
        }
    }
}
