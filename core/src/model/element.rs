//! What a bank of a kernel can hold: one number, a block of lanes, or a dual number.

use super::arithmetic::Arithmetic;
use super::matrix::LinearMap;
use super::rotation::normalise;
use super::{Definition, Inputs, Kernel, Role};
use crate::number::{Dual, InMemory, LaneSet, Number, Pack, PerPack, Real, dispatch};

pub(crate) trait Element: Arithmetic {
    fn evaluate(kernel: &Kernel, inputs: &Inputs<'_, Self>, outputs: &mut [Self]);
    /// Multiplies vectors that lie end to end by a matrix, each in a lane. It does nothing, and says so, for an
    /// element that is more than one number.
    fn apply(
        _: &LinearMap,
        _: &Inputs<'_, Self>,
        _vectors: &[Self],
        _products: &mut [Self],
    ) -> bool {
        false
    }
    /// Takes a step of Newton's method in `lanes`, and gives those that need another.
    fn correct(step: NewtonStep<'_, Self>, lanes: LaneSet) -> LaneSet;
    /// Divides a quaternion and its rates by its length.
    fn normalise(quaternion: &mut [Self], rates: &mut [Self]);
}

impl<P: Pack> Element for P {
    #[inline(always)]
    fn evaluate(kernel: &Kernel, inputs: &Inputs<'_, Self>, outputs: &mut [Self]) {
        kernel.run(inputs, outputs);
    }

    fn apply(map: &LinearMap, inputs: &Inputs<'_, P>, vectors: &[P], products: &mut [P]) -> bool {
        struct Apply;
        impl PerPack for Apply {
            type For<P: 'static> = Option<fn(&LinearMap, &Inputs<'_, P>, &[P], &mut [P], &mut [P])>;
        }
        let apply = P::choose::<Apply>(Some(LinearMap::apply), None);
        apply.map(|apply| apply(map, inputs, vectors, &mut [], products)).is_some()
    }

    fn correct(step: NewtonStep<'_, Self>, lanes: LaneSet) -> LaneSet {
        #[inline(always)]
        fn on_lanes<V: Real<Pack: Pack>>(step: NewtonStep<'_, V::Pack>, lanes: LaneSet) -> LaneSet {
            lanes.and(LaneSet(step.take(V::load(&lanes.flags())).positive_lanes()))
        }
        dispatch!(P, |V| on_lanes::<V>(step, lanes))
    }

    // Idle lanes come here too, and must keep their bits.
    fn normalise(quaternion: &mut [Self], rates: &mut [Self]) {
        dispatch!(P, |V| normalise::<V>(quaternion, rates, true));
    }
}

impl Element for Dual {
    fn evaluate(kernel: &Kernel, inputs: &Inputs<'_, Self>, outputs: &mut [Self]) {
        kernel.duals(inputs, outputs);
    }

    fn correct(step: NewtonStep<'_, Self>, lanes: LaneSet) -> LaneSet {
        lanes.and(LaneSet(step.take(Self::constant(lanes.flags())).value.positive_lanes()))
    }

    // The slopes must lose their part along the quaternion even where its value is a unit already.
    fn normalise(quaternion: &mut [Self], rates: &mut [Self]) {
        normalise::<Self>(quaternion, rates, false);
    }
}

/// x ← x − δ, with a test of convergence for each variable in its own units.
pub(crate) struct NewtonStep<'a, E> {
    pub values: &'a mut [E],
    pub correction: &'a [E],
    /// |δ| of the step before, or zero for a variable that has converged.
    pub previous: &'a mut [E],
    pub is_first: bool,
}

impl<E> NewtonStep<'_, E> {
    /// Steps where `chosen` is positive. The result is positive where another step is needed.
    ///
    /// Convergence is quadratic, so only rounding is left after a δ below 10⁻⁹ of x, or below 10⁻⁴ of
    /// the δ before. A δ that does not shrink is rounding itself.
    #[inline(always)]
    fn take<N: InMemory<Stored = E>>(self, chosen: N) -> N {
        let mut pending = N::constant(0.0);
        for ((value, correction), previous) in
            self.values.iter_mut().zip(self.correction).zip(self.previous)
        {
            let (old, correction, before) =
                (N::fetch(value), N::fetch(correction), N::fetch(previous));
            chosen.if_positive(old - correction, old).put(value);
            let size = correction.abs();
            let mut margin = size - old.abs() * N::constant(1e-9);
            if !self.is_first {
                margin = margin
                    .min(size - before * N::constant(1e-4))
                    .min(before * N::constant(0.7) - size);
            }
            margin.if_positive(size, N::constant(0.0)).put(previous);
            pending = margin.if_positive(margin, pending);
        }
        pending
    }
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
