//! Kernels as generated Rust, and how they are run.

use super::Inputs;
use super::tape::with_scratch;
use crate::number::{Block, InFlight, LANES, Real, dispatch, lane_at, lane_of, set_lane};

/// Up to this length of state, latency and not throughput limits one trajectory, so its variables
/// are moved one at a time. The `single_runs` benchmark measures the gain.
pub(crate) const SHORT_STATE: usize = 8;

/// A kernel as generated Rust.
pub trait Code {
    /// The least lengths of the state, held, driven and argument banks, and of the outputs.
    const SIZES: [usize; 5];
    /// How many SIMD registers of lanes to keep in flight: 1, 2 or 4.
    const REGISTERS: usize;
    /// The straight-line code.
    fn run<V: Real>(io: &mut impl Io<V>);
}

/// The code of a kernel that a model does not need.
impl Code for () {
    const SIZES: [usize; 5] = [0; 5];
    const REGISTERS: usize = 1;

    #[inline(always)]
    fn run<V: Real>(_: &mut impl Io<V>) {}
}

/// The inputs and outputs of [`Code`].
pub trait Io<V> {
    /// The time.
    fn time(&self) -> V;
    /// One input from the state.
    fn state(&self, index: usize) -> V;
    /// One input from the held bank.
    fn held(&self, index: usize) -> V;
    /// One input from the driven bank.
    fn driven(&self, index: usize) -> V;
    /// One input from the argument.
    fn argument(&self, index: usize) -> V;
    /// Sets one output.
    fn store(&mut self, index: usize, value: V);
}

/// Some of the lanes of the banks, and what takes the outputs.
struct Banks<'a, V: Real, S> {
    inputs: Inputs<'a, V::Pack>,
    first_lane: usize,
    store: S,
}

macro_rules! banks {
    ($($bank:ident)*) => {
        $(#[inline(always)]
        fn $bank(&self, index: usize) -> V {
            V::load_from(&self.inputs.$bank[index], self.first_lane)
        })*
    };
}

impl<V: Real, S: FnMut(usize, V)> Io<V> for Banks<'_, V, S> {
    banks!(held driven argument);

    #[inline(always)]
    fn state(&self, index: usize) -> V {
        let pack = &self.inputs.state[index];
        if V::WIDTH > 1 || self.inputs.state.len() > SHORT_STATE {
            return V::load_from(pack, self.first_lane);
        }
        // A method has just stored these one by one. A load that the compiler had widened would wait
        // for all those stores to finish, where single ones let successive stages overlap.
        // SAFETY: the pointer comes from a reference.
        V::constant(unsafe { std::ptr::read_volatile(&V::lanes(pack)[0]) })
    }

    #[inline(always)]
    fn time(&self) -> V {
        V::load_from(self.inputs.time, self.first_lane)
    }

    #[inline(always)]
    fn store(&mut self, index: usize, value: V) {
        (self.store)(index, value);
    }
}

/// Runs code on the lanes from `first_lane` that fit a `V`. `store` must be `#[inline(always)]`.
#[inline(always)]
pub(crate) fn run_part<C: Code, V: Real>(
    inputs: &Inputs<'_, V::Pack>,
    first_lane: usize,
    store: impl FnMut(usize, V),
) {
    // Cutting each bank to a constant length removes every later bounds check.
    let [state, held, driven, argument, _] = C::SIZES;
    let inputs = Inputs {
        time: inputs.time,
        state: &inputs.state[..state],
        held: &inputs.held[..held],
        driven: &inputs.driven[..driven],
        argument: &inputs.argument[..argument],
    };
    C::run::<V>(&mut Banks { inputs, first_lane, store });
}

/// Runs code on every lane.
#[inline(always)]
pub(super) fn run_all<V: Real, C: Code>(inputs: &Inputs<'_, V::Pack>, outputs: &mut [V::Pack]) {
    let (inputs, outputs) = (*inputs, &mut outputs[..C::SIZES[4]]);
    for part in 0..V::PARTS {
        run_part::<C, V>(
            &inputs,
            part * V::WIDTH,
            #[inline(always)]
            |index, value| value.store_from(&mut outputs[index], part * V::WIDTH),
        );
    }
}

/// Runs code for one trajectory. One copy serves every set with fused multiply-add, and one the rest.
pub(super) fn run_scalar<C: Code>(inputs: &Inputs<'_, f64>, outputs: &mut [f64]) {
    dispatch!(f64, |V| run_all::<V, C>(inputs, outputs));
}

/// Runs code for a block of them. The portable set has no copy of its own, to keep users' builds quick.
pub(super) fn run_lanes<C: Code>(inputs: &Inputs<'_, Block>, outputs: &mut [Block]) {
    macro_rules! in_registers {
        ($count:literal) => {
            dispatch!(InFlight<$count>, |V| run_all::<V, C>(inputs, outputs), else {
                lane_by_lane(inputs, None, &mut outputs[..C::SIZES[4]], &run_scalar::<C>)
            })
        };
    }
    if const { C::REGISTERS == 4 } {
        in_registers!(4)
    } else if const { C::REGISTERS == 2 } {
        in_registers!(2)
    } else {
        in_registers!(1)
    }
}

/// Runs a kernel for one trajectory on each lane in turn.
#[inline(never)]
pub(super) fn lane_by_lane(
    inputs: &Inputs<'_, Block>,
    held_reads: Option<&[usize]>,
    outputs: &mut [Block],
    scalar: &dyn Fn(&Inputs<'_, f64>, &mut [f64]),
) {
    with_scratch(outputs.len(), &mut |results| {
        let results = &mut results[..outputs.len()];
        for_each_lane(inputs, held_reads, &mut |lane, inputs| {
            scalar(inputs, results);
            set_lane(outputs, lane, results);
        });
    });
}

/// Shows `visit` the number and the inputs of each lane: of the held bank only `held_reads`, if given.
pub(super) fn for_each_lane(
    inputs: &Inputs<'_, Block>,
    held_reads: Option<&[usize]>,
    visit: &mut dyn FnMut(usize, &Inputs<'_, f64>),
) {
    let banks = [inputs.state, inputs.held, inputs.driven, inputs.argument];
    with_scratch(banks.iter().map(|bank| bank.len()).sum(), &mut |scratch| {
        let (state, rest) = scratch.split_at_mut(inputs.state.len());
        let (held, rest) = rest.split_at_mut(inputs.held.len());
        let (driven, rest) = rest.split_at_mut(inputs.driven.len());
        let argument = &mut rest[..inputs.argument.len()];
        for lane in 0..LANES {
            lane_of(inputs.state, lane, state);
            match held_reads {
                Some(places) => lane_at(inputs.held, lane, places, held),
                None => lane_of(inputs.held, lane, held),
            }
            lane_of(inputs.driven, lane, driven);
            lane_of(inputs.argument, lane, argument);
            visit(lane, &Inputs { time: &inputs.time.0[lane], state, held, driven, argument });
        }
    });
}
