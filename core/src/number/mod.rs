//! Lanes: the runtime's numbers on each instruction set, and the choice among those.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod dispatch;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod fused;
mod instruction_set;
#[cfg(target_arch = "aarch64")]
mod neon;
mod pack;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod pair;
mod portable;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod register;
#[cfg(test)]
mod tests;

pub(crate) use leastaction_runtime::number::{Dual, InMemory, Interval, LANES, elementary};
pub use leastaction_runtime::number::{Number, Real, Scalar};
use leastaction_runtime::operators;

pub(crate) use dispatch::{InFlight, Registers, dispatch};
pub(crate) use instruction_set::InstructionSet;
pub use pack::Block;
pub(crate) use pack::{LaneSet, Operators, Pack, PerPack, lane_at, lane_of, set_lane};
