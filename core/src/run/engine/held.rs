//! Each lane's held bank as plain numbers, so that to load a lane copies no parameter.
//!
//! The parameters and the hoisted values are fixed from the start of a run. The engine's point borrows
//! the bank of the lane that is loaded, and only [what a run can change](Layout::changing) is copied
//! to and from the packs.

use leastaction_runtime::Layout;

use crate::number::{LaneSet, Pack, set_lane};

/// How many values are compared at a time.
const STRETCH: usize = 32;

pub(super) struct HeldBanks {
    /// One for each lane, whose fixed parts are those in the packs, and last a spare one.
    banks: Vec<Vec<f64>>,
    /// The one that the point has. Its place among the banks is empty.
    lent: usize,
}

impl HeldBanks {
    /// For a point whose own bank becomes the spare one.
    pub fn new(layout: &Layout, lanes: usize) -> Self {
        let mut banks = vec![vec![0.0; layout.held()]; lanes];
        banks.push(Vec::new());
        Self { banks, lent: lanes }
    }

    /// Takes back the bank in `held`, and puts that of a lane there.
    #[inline]
    pub fn lend(&mut self, lane: usize, held: &mut Vec<f64>) {
        std::mem::swap(held, &mut self.banks[self.lent]);
        std::mem::swap(held, &mut self.banks[lane]);
        self.lent = lane;
    }

    /// The same with the spare one, in which a start can be tried and leave every lane as it is.
    pub fn lend_spare(&mut self, held: &mut Vec<f64>) {
        self.lend(self.banks.len() - 1, held);
    }

    /// The bank of a lane, where `held` is the one that is lent. What a run can change may be stale.
    pub fn of<'a>(&'a self, lane: usize, held: &'a [f64]) -> &'a [f64] {
        if lane == self.lent { held } else { &self.banks[lane] }
    }

    /// Makes the spare bank, which is `held`, that of these lanes. Successive samples share most
    /// parameters, so only what differs is written to the packs.
    pub fn adopt<P: Pack>(&mut self, lanes: LaneSet, held: &[f64], packs: &mut [P]) {
        let differs = |old: &[f64], new: &[f64]| {
            old.iter().zip(new).fold(0, |bits, (a, b)| bits | (a.to_bits() ^ b.to_bits())) != 0
        };
        for lane in lanes {
            let stretches = self.banks[lane].chunks_mut(STRETCH).zip(held.chunks(STRETCH));
            for ((old, new), packs) in stretches.zip(packs.chunks_mut(STRETCH)) {
                if differs(old, new) {
                    old.copy_from_slice(new);
                    set_lane(packs, lane, new);
                }
            }
        }
    }
}
