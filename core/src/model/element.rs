//! What a bank of a kernel can hold: one number, a block of lanes, or a dual number.

use super::{Definition, Inputs, Kernel, Role};
use crate::number::{Dual, InMemory, LaneSet, Number, Pack, Real, dispatch};

/// Convergence is quadratic, so after a relative correction this small, only rounding is left.
const CONVERGED: f64 = 1e-9;

pub(crate) trait Element: Copy + Default {
    fn evaluate(kernel: &Kernel, inputs: &Inputs<'_, Self>, outputs: &mut [Self]);
    /// Subtracts a correction in `lanes`, and gives those in which it was not yet small.
    fn correct(values: &mut [Self], correction: &[Self], lanes: LaneSet) -> LaneSet;
}

impl<P: Pack> Element for P {
    #[inline(always)]
    fn evaluate(kernel: &Kernel, inputs: &Inputs<'_, Self>, outputs: &mut [Self]) {
        kernel.run(inputs, outputs);
    }

    fn correct(values: &mut [Self], correction: &[Self], lanes: LaneSet) -> LaneSet {
        #[inline(always)]
        fn on_lanes<V: Real<Pack: Pack>>(
            values: &mut [V::Pack],
            by: &[V::Pack],
            lanes: LaneSet,
        ) -> LaneSet {
            lanes.and(LaneSet(subtract(values, by, V::load(&lanes.flags())).positive_lanes()))
        }
        dispatch!(P, |V| on_lanes::<V>(values, correction, lanes))
    }
}

impl Element for Dual {
    fn evaluate(kernel: &Kernel, inputs: &Inputs<'_, Self>, outputs: &mut [Self]) {
        kernel.duals(inputs, outputs);
    }

    fn correct(values: &mut [Self], correction: &[Self], lanes: LaneSet) -> LaneSet {
        let excess = subtract(values, correction, Self::constant(lanes.flags()));
        lanes.and(LaneSet(excess.value.positive_lanes()))
    }
}

/// Subtracts where `chosen` is positive, and gives max |δ| − 10⁻⁹ min(max |x|, 1).
#[inline(always)]
fn subtract<N: InMemory>(values: &mut [N::Stored], correction: &[N::Stored], chosen: N) -> N {
    let (mut change, mut size) = (N::constant(0.0), N::constant(0.0));
    for (value, correction) in values.iter_mut().zip(correction) {
        let (old, correction) = (N::fetch(value), N::fetch(correction));
        chosen.if_positive(old - correction, old).put(value);
        (change, size) = (correction.abs().max(change), old.abs().max(size));
    }
    // Beyond 1 a coordinate may be an angle of many turns, whose size says nothing of curvature.
    change - size.min(N::constant(1.0)) * N::constant(CONVERGED)
}

impl Definition {
    /// Runs a kernel, if the model has it.
    #[inline]
    pub(crate) fn run<E: Element>(&self, role: Role, inputs: &Inputs<'_, E>, outputs: &mut [E]) {
        if let Some(kernel) = self.kernel(role) {
            E::evaluate(kernel, inputs, outputs);
        }
    }

    /// q̇ = N(q) v at the positions of `inputs`: in `room`, or `v` itself where N is the identity.
    #[inline]
    pub(crate) fn position_rates<'a, E: Element>(
        &self,
        inputs: Inputs<'_, E>,
        v: &'a [E],
        room: &'a mut [E],
    ) -> &'a [E] {
        let Some(kernel) = self.kernel(Role::Kinematics) else { return v };
        E::evaluate(kernel, &Inputs { argument: v, ..inputs }, room);
        room
    }
}
