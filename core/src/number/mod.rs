//! Lanes: the runtime's numbers on each instruction set, and the choice among those.

#[cfg(target_arch = "x86_64")]
mod avx2;
pub(crate) mod native;
mod pack;
#[cfg(target_arch = "x86_64")]
mod pair;
mod portable;
#[cfg(test)]
mod tests;

pub(crate) use leastaction_runtime::number::{Dual, InMemory, Interval, LANES, elementary};
pub use leastaction_runtime::number::{Number, Real, Scalar};
use leastaction_runtime::{lane_by_lane, operators};

#[cfg(target_arch = "x86_64")]
pub(crate) use avx2::{Avx, Avx2, Fused};
pub use pack::Block;
pub(crate) use pack::{LaneSet, Pack, PerPack, dispatch, lane_of, out_of_line, set_lane};
#[cfg(target_arch = "x86_64")]
pub(crate) use pair::Pair;
