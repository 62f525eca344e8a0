//! Runs recurrences from tapes: the same operations as generated ones, so the same bits.

use leastaction_symbolic::Recurrences;
use leastaction_symbolic::instruction::Program;

use super::coefficients::{Coefficients, driven};
use super::histories::Past;
use crate::model::Inputs;
use crate::model::tape::{Tape, interpret};
use crate::number::{Pack, Real, dispatch};

pub(crate) struct Interpreted<P> {
    code: Recurrences,
    /// The tapes of order 0 and of the later orders.
    tapes: [Tape; 2],
    registers: Vec<P>,
    heads: Vec<P>,
    sums: Vec<P>,
}

impl<P: Pack> Interpreted<P> {
    pub fn new(rates: &Tape) -> Self {
        let (registers, outputs) = (rates.registers, rates.outputs);
        let instructions = rates.instructions().collect();
        let code = Recurrences::new(&Program { instructions, registers, outputs });
        Self {
            tapes: [code.heads.encode(), code.order.encode()],
            registers: vec![P::default(); code.heads.registers.max(code.order.registers)],
            heads: vec![P::default(); code.heads.outputs],
            sums: vec![P::default(); code.convolutions.len() + code.shifts.len()],
            code,
        }
    }

    pub fn expand(&mut self, inputs: &Inputs<'_, P>, size: &P, into: &mut Coefficients<P>) {
        dispatch!(P, |V| self.raise::<V>(inputs, size, into));
    }

    #[inline(always)]
    fn raise<V: Real<Pack = P>>(
        &mut self,
        inputs: &Inputs<'_, P>,
        size: &P,
        into: &mut Coefficients<P>,
    ) {
        let (dimension, length) = (inputs.state.len(), self.code.order.outputs);
        let (width, held) = (dimension + self.code.roots, &mut self.heads[..]);
        into.make_room(width, length);
        let rows = &mut into.memory[..];
        interpret(&self.tapes[0], inputs, &mut self.registers, held);
        for i in 0..dimension {
            (V::load(&held[i]) * V::load(size)).store(&mut rows[i]);
        }
        for k in 1..into.order {
            let (past, rest) = rows.split_at_mut((k - 1) * length);
            let past = Past::<V>::new([&[], past], [0, length], 0, k - 1);
            let (sums, shifted) = self.sums.split_at_mut(self.code.convolutions.len());
            for (sum, &[a, b]) in sums.iter_mut().zip(&self.code.convolutions) {
                past.convolve([[a as usize, b as usize]])[0].store(sum);
            }
            for (latest, &history) in shifted.iter_mut().zip(&self.code.shifts) {
                past.latest(history as usize).store(latest);
            }
            let [order, reciprocal, mut integration] = driven(k).map(P::splat);
            (V::load(size) * V::load(&integration)).store(&mut integration);
            let (state, outputs) = rest.split_at_mut(dimension);
            let time = &if k == 1 { *size } else { P::default() };
            let driven = &[order, reciprocal, integration, *size];
            let inputs = Inputs { time, state, held, driven, argument: &self.sums };
            interpret(&self.tapes[1], &inputs, &mut self.registers, outputs);
        }
        into.series[..dimension].copy_from_slice(inputs.state);
        into.series[dimension..width].copy_from_slice(&held[dimension..width]);
        for k in 0..into.order {
            into.series[(k + 1) * width..][..width].copy_from_slice(&rows[k * length..][..width]);
        }
    }
}
