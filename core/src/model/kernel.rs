//! One function of a model, in every form that it can be run in.

use std::sync::Arc;

use super::tape::Tape;
use crate::number::{Block, Dual, LANES, Real, lane_of, set_lane};

/// Up to this length of state, latency and not throughput limits one trajectory, so its variables
/// are moved one at a time. The `single_runs` benchmark measures the gain.
pub(crate) const SHORT_STATE: usize = 8;

/// What a kernel reads; see [`Blueprint`](super::blueprint) for what each bank holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inputs<'a, T> {
    pub time: &'a T,
    pub state: &'a [T],
    pub held: &'a [T],
    pub driven: &'a [T],
    pub argument: &'a [T],
}

/// A kernel as generated Rust.
pub trait Code {
    /// The least lengths of the state, held, driven and argument banks, and of the outputs.
    const SIZES: [usize; 5];
    /// How many SIMD registers of lanes to keep in flight: 1, 2 or 4.
    const REGISTERS: usize;
    /// The straight-line code.
    fn run<V: Real>(io: &mut Io<'_, V>);
}

/// The inputs and outputs of [`Code`], for some of the lanes.
pub struct Io<'a, V: Real> {
    inputs: Inputs<'a, V::Pack>,
    outputs: &'a mut [V::Pack],
    first_lane: usize,
}

macro_rules! banks {
    ($($bank:ident)*) => {
        $(/// One input from this bank.
        #[inline(always)]
        pub fn $bank(&self, index: usize) -> V {
            self.read(&self.inputs.$bank[index])
        })*
    };
}

impl<V: Real> Io<'_, V> {
    banks!(held driven argument);

    /// One input from the state.
    #[inline(always)]
    pub fn state(&self, index: usize) -> V {
        let pack = &self.inputs.state[index];
        if V::WIDTH > 1 || self.inputs.state.len() > SHORT_STATE {
            return self.read(pack);
        }
        // A method has just stored these one by one. A load that the compiler had widened would wait
        // for all those stores to finish, where single ones let successive stages overlap.
        // SAFETY: the pointer comes from a reference.
        V::constant(unsafe { std::ptr::read_volatile(&V::lanes(pack)[0]) })
    }

    /// The time.
    #[inline(always)]
    pub fn time(&self) -> V {
        self.read(self.inputs.time)
    }

    /// Sets one output.
    #[inline(always)]
    pub fn store(&mut self, index: usize, value: V) {
        value.write(V::lanes_mut(&mut self.outputs[index]).split_at_mut(self.first_lane).1);
    }

    #[inline(always)]
    fn read(&self, pack: &V::Pack) -> V {
        V::read(V::lanes(pack).split_at(self.first_lane).1)
    }
}

#[inline(always)]
fn run_code<C: Code, V: Real>(inputs: &Inputs<'_, V::Pack>, outputs: &mut [V::Pack]) {
    // Cutting each bank to a constant length removes every later bounds check.
    let [state, held, driven, argument, results] = C::SIZES;
    let inputs = Inputs {
        time: inputs.time,
        state: &inputs.state[..state],
        held: &inputs.held[..held],
        driven: &inputs.driven[..driven],
        argument: &inputs.argument[..argument],
    };
    let mut io = Io { inputs, outputs: &mut outputs[..results], first_lane: 0 };
    for part in 0..V::lanes(inputs.time).len() / V::WIDTH {
        io.first_lane = part * V::WIDTH;
        C::run::<V>(&mut io);
    }
}

/// Runs native code, or says that this processor cannot.
type Native<P> = fn(&Inputs<'_, P>, &mut [P]) -> bool;

/// Code is compiled for one instruction set, to keep users' builds quick. An x86 processor
/// without AVX2 runs the tape.
#[cfg(target_arch = "x86_64")]
mod native {
    use super::{Block, Code, Inputs, Native, Real, run_code};
    use crate::number::{Avx, Avx2, Fused, Pair};

    fn run<C: Code, V: Real>(inputs: &Inputs<'_, V::Pack>, outputs: &mut [V::Pack]) -> bool {
        let Some(processor) = Avx2::detect() else { return false };
        processor.run(
            #[inline(always)]
            || run_code::<C, V>(inputs, outputs),
        );
        true
    }

    pub const fn scalar<C: Code>() -> Native<f64> {
        run::<C, Fused>
    }

    pub const fn lanes<C: Code>() -> Native<Block> {
        match C::REGISTERS {
            4 => run::<C, Pair<Pair<Avx>>>,
            2 => run::<C, Pair<Avx>>,
            _ => run::<C, Avx>,
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod native {
    use super::{Block, Code, Inputs, Native, Real, run_code};

    fn run<C: Code, V: Real>(inputs: &Inputs<'_, V::Pack>, outputs: &mut [V::Pack]) -> bool {
        run_code::<C, V>(inputs, outputs);
        true
    }

    pub const fn scalar<C: Code>() -> Native<f64> {
        run::<C, f64>
    }

    pub const fn lanes<C: Code>() -> Native<Block> {
        run::<C, crate::number::Array<4>>
    }
}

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
        self.scalar = Some(native::scalar::<C>());
        self
    }

    /// Adds native code for lanes.
    pub const fn lanes<C: Code>(mut self) -> Self {
        self.lanes = Some(native::lanes::<C>());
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
