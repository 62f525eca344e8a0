//! How lanes lie in memory.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Dual, LANES, Registers};

/// One value for each trajectory of a block.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(64))]
pub struct Block(pub [f64; LANES]);

macro_rules! lane_by_lane {
    ($($trait:ident $method:ident)*) => {$(
        impl $trait for Block {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                self.0.iter_mut().zip(other.0).for_each(|(a, b)| *a = a.$method(b));
                self
            }
        }
    )*};
}
lane_by_lane!(Add add Sub sub Mul mul Div div);

impl Neg for Block {
    type Output = Self;

    #[inline(always)]
    fn neg(mut self) -> Self {
        self.0.iter_mut().for_each(|x| *x = -*x);
        self
    }
}

/// What a bank can hold: the four operations on each lane, none of them fused.
pub(crate) trait Operators:
    Copy
    + Default
    + PartialEq
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
}

impl Operators for f64 {}
impl Operators for Block {}
impl Operators for Dual {}

/// One value for each trajectory in flight: `f64` for a single run, [`Block`] for an ensemble.
pub(crate) trait Pack:
    Operators + Send + Sync + std::fmt::Debug + Registers<Self> + 'static
{
    const WIDTH: usize;

    fn splat(value: f64) -> Self;
    fn lanes(&self) -> &[f64];
    fn lanes_mut(&mut self) -> &mut [f64];
    /// Whichever of the two is meant for this pack.
    fn choose<T: PerPack>(scalar: T::For<f64>, lanes: T::For<Block>) -> T::For<Self>;
}

/// Something that has a type for each pack, such as a function that is compiled for both.
pub(crate) trait PerPack {
    type For<P: 'static>;
}

impl Pack for f64 {
    const WIDTH: usize = 1;

    #[inline(always)]
    fn splat(value: f64) -> Self {
        value
    }
    #[inline(always)]
    fn lanes(&self) -> &[f64] {
        std::slice::from_ref(self)
    }
    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [f64] {
        std::slice::from_mut(self)
    }
    #[inline(always)]
    fn choose<T: PerPack>(scalar: T::For<f64>, _: T::For<Block>) -> T::For<Self> {
        scalar
    }
}

impl Pack for Block {
    const WIDTH: usize = LANES;

    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self([value; LANES])
    }
    #[inline(always)]
    fn lanes(&self) -> &[f64] {
        &self.0
    }
    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [f64] {
        &mut self.0
    }
    #[inline(always)]
    fn choose<T: PerPack>(_: T::For<f64>, lanes: T::For<Block>) -> T::For<Self> {
        lanes
    }
}

/// Copies one lane of `packs` into `values`.
#[inline]
pub(crate) fn lane_of<P: Pack>(packs: &[P], lane: usize, values: &mut [f64]) {
    for (value, pack) in values.iter_mut().zip(packs) {
        *value = pack.lanes()[lane];
    }
}

/// The same for some places only.
#[inline]
pub(crate) fn lane_at<P: Pack>(packs: &[P], lane: usize, places: &[usize], values: &mut [f64]) {
    places.iter().for_each(|&i| values[i] = packs[i].lanes()[lane]);
}

/// Copies `values` into one lane of `packs`.
#[inline]
pub(crate) fn set_lane<P: Pack>(packs: &mut [P], lane: usize, values: &[f64]) {
    for (pack, value) in packs.iter_mut().zip(values) {
        pack.lanes_mut()[lane] = *value;
    }
}

/// A set of lanes, which iterates over their numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LaneSet(pub u32);

impl LaneSet {
    pub const NONE: Self = Self(0);

    pub fn all<P: Pack>() -> Self {
        Self((1 << P::WIDTH) - 1)
    }
    pub fn only(lane: usize) -> Self {
        Self(1 << lane)
    }
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
    pub fn has(self, lane: usize) -> bool {
        self.0 >> lane & 1 == 1
    }
    pub fn insert(&mut self, lane: usize) {
        self.0 |= 1 << lane;
    }
    pub fn remove(&mut self, lane: usize) {
        self.0 &= !(1 << lane);
    }
    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
    /// 1 in the lanes of the set and 0 in the others, for [`if_positive`](super::Number::if_positive).
    #[inline(always)]
    pub fn flags<P: Pack>(self) -> P {
        let mut flags = P::default();
        for (lane, flag) in flags.lanes_mut().iter_mut().enumerate() {
            *flag = f64::from((self.0 >> lane & 1) as i32);
        }
        flags
    }
}

impl Iterator for LaneSet {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let lane = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}
