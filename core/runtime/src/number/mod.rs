//! The kinds of number that equations run on: one `f64`, lanes, duals and intervals.

mod dual;
pub mod elementary;
mod float;
mod interval;

use core::ops::{Add, Div, Mul, Neg, Sub};

use crate::{Table, TableCall};
pub use dual::Dual;
pub use interval::Interval;

/// How many trajectories advance together: several registers, which hides the latency of each.
pub const LANES: usize = 16;

/// It is public only for the instruction sets of `leastaction`, which does not export it.
#[doc(hidden)]
pub mod sealed {
    pub trait Sealed {}
}

/// The arithmetic and the functions of the model language, on any kind of number.
pub trait Number:
    sealed::Sealed
    + Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// The number with this fixed value.
    fn constant(value: f64) -> Self;
    /// `self * b + c`, with one rounding on an instruction set that has that.
    #[inline(always)]
    fn mul_add(self, b: Self, c: Self) -> Self {
        self * b + c
    }
    /// `self * b - c`, likewise.
    #[inline(always)]
    fn mul_sub(self, b: Self, c: Self) -> Self {
        self.mul_add(b, -c)
    }
    /// `c - self * b`, likewise.
    #[inline(always)]
    fn neg_mul_add(self, b: Self, c: Self) -> Self {
        (-self).mul_add(b, c)
    }
    /// `then` where `self > 0`, and `otherwise` elsewhere.
    fn if_positive(self, then: Self, otherwise: Self) -> Self;
    /// `then` where `self >= 0`, and `otherwise` elsewhere.
    fn if_non_negative(self, then: Self, otherwise: Self) -> Self;
    /// `then` where `self == 0`, and `otherwise` elsewhere.
    fn if_zero(self, then: Self, otherwise: Self) -> Self;
    /// The absolute value.
    fn abs(self) -> Self;
    /// −1, 0 or 1.
    #[inline(always)]
    fn sign(self) -> Self {
        let zero_or_nan = self.abs() * Self::constant(0.0);
        self.if_positive(
            Self::constant(1.0),
            (-self).if_positive(Self::constant(-1.0), zero_or_nan),
        )
    }
    /// The smaller of the two, and NaN if either is.
    fn min(self, other: Self) -> Self;
    /// The larger of the two, and NaN if either is.
    fn max(self, other: Self) -> Self;
    /// The least whole number that is not below this one.
    fn ceil(self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// The sine and the cosine.
    fn sin_cos(self) -> (Self, Self);
    /// The sine.
    #[inline(always)]
    fn sin(self) -> Self {
        self.sin_cos().0
    }
    /// The cosine.
    #[inline(always)]
    fn cos(self) -> Self {
        self.sin_cos().1
    }
    /// The tangent.
    #[inline(always)]
    fn tan(self) -> Self {
        let (sin, cos) = self.sin_cos();
        sin / cos
    }
    /// The inverse sine.
    fn asin(self) -> Self;
    /// The inverse cosine.
    fn acos(self) -> Self;
    /// The inverse tangent.
    fn atan(self) -> Self;
    /// The angle of the point (`x`, `self`).
    fn atan2(self, x: Self) -> Self;
    /// The hyperbolic sine.
    fn sinh(self) -> Self;
    /// The hyperbolic cosine.
    fn cosh(self) -> Self;
    /// The hyperbolic tangent.
    fn tanh(self) -> Self;
    /// The exponential.
    fn exp(self) -> Self;
    /// The natural logarithm.
    fn ln(self) -> Self;
    /// `self` to a power.
    fn pow(self, exponent: Self) -> Self;
    /// This slope, or every slope where a function may jump because `test` may be on either side
    /// of zero. Only an interval can be in such doubt.
    #[doc(hidden)]
    #[inline(always)]
    fn unless_jumping(self, _test: Self) -> Self {
        self
    }
}

/// One number, perhaps with a derivative attached: what a hand-written `System`
/// computes with.
pub trait Scalar:
    Number
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
{
    /// The plain value, for branches and look-ups. No derivative passes through it.
    fn value(self) -> f64;
}

/// One or more `f64` side by side, in registers.
///
/// Every lane gets the same bits as one `f64` would on the same instruction set. An implementation may
/// need instructions that not every processor has, so code that is generic over this trait must
/// be `#[inline(always)]` all the way up to `dispatch!`, closures included.
pub trait Real: Number {
    /// How a whole set of lanes lies in memory: `f64` or a block.
    type Pack: Copy + Default;
    /// How many lanes this type holds; a whole pack may take several.
    const WIDTH: usize;
    /// How many SIMD registers it fills.
    const REGISTERS: usize = 1;
    /// How many of this type make a pack.
    const PARTS: usize = size_of::<Self::Pack>() / size_of::<f64>() / Self::WIDTH;

    /// Reads the first `WIDTH` of `values`.
    fn read(values: &[f64]) -> Self;
    /// Writes the first `WIDTH` of `values`.
    fn write(self, values: &mut [f64]);
    /// The lanes of a pack.
    fn lanes(pack: &Self::Pack) -> &[f64];
    /// The lanes of a pack, to write to.
    fn lanes_mut(pack: &mut Self::Pack) -> &mut [f64];
    /// A bit for each lane that is above zero.
    fn positive_lanes(self) -> u32;
    /// The larger of the two, or `other` if either is NaN: one instruction.
    fn at_least(self, other: Self) -> Self;
    /// The smaller of the two, or `other` if either is NaN: one instruction.
    fn at_most(self, other: Self) -> Self;

    /// Runs `work`, which must be `#[inline(always)]`, in a function of its own that is compiled for
    /// this type's instructions.
    #[inline(never)]
    fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
    /// A power between −1 and 1 of a positive, finite number, to 0.3% plus 5% of the exponent.
    #[inline(always)]
    fn rough_power(self, exponent: f64) -> Self {
        (self.ln() * Self::constant(exponent)).exp()
    }
    /// Reads a whole pack.
    #[inline(always)]
    fn load(pack: &Self::Pack) -> Self {
        Self::read(Self::lanes(pack))
    }
    /// Writes a whole pack.
    #[inline(always)]
    fn store(self, pack: &mut Self::Pack) {
        self.write(Self::lanes_mut(pack));
    }
    /// Reads the lanes of a pack from this one on.
    #[inline(always)]
    fn load_from(pack: &Self::Pack, first_lane: usize) -> Self {
        Self::read(Self::lanes(pack).split_at(first_lane).1)
    }
    /// Writes the lanes of a pack from this one on.
    #[inline(always)]
    fn store_from(self, pack: &mut Self::Pack, first_lane: usize) {
        self.write(Self::lanes_mut(pack).split_at_mut(first_lane).1);
    }
    /// The sines and cosines of independent angles, whose work can overlap.
    #[inline(always)]
    fn sin_cos_each<const N: usize>(angles: [Self; N]) -> [(Self, Self); N] {
        let mut results = [(Self::constant(0.0), Self::constant(0.0)); N];
        for i in 0..N {
            results[i] = angles[i].sin_cos();
        }
        results
    }
}

/// A number that computes in registers and rests in memory in another form.
pub trait InMemory: Number {
    /// Its form in memory.
    type Stored: Copy + Default;
    /// Reads it from memory.
    fn fetch(stored: &Self::Stored) -> Self;
    /// Writes it to memory.
    fn put(self, stored: &mut Self::Stored);
    /// What [`Opcode::LookUp`](crate::instruction::Opcode::LookUp) gives for this argument.
    fn look_up(self, held: Self, call: TableCall, tables: &[Table]) -> Self;
}

impl<V: Real> InMemory for V {
    type Stored = V::Pack;

    #[inline(always)]
    fn fetch(stored: &V::Pack) -> Self {
        V::load(stored)
    }
    #[inline(always)]
    fn put(self, stored: &mut V::Pack) {
        self.store(stored);
    }
    #[inline(always)]
    fn look_up(self, held: Self, call: TableCall, tables: &[Table]) -> Self {
        if held.positive_lanes() == (1 << V::WIDTH) - 1 {
            return V::constant(0.0);
        }
        let (mut values, mut numbers) = ([0.0; LANES], [0.0; LANES]);
        self.write(&mut values);
        held.write(&mut numbers);
        call.apply(tables, &mut values[..V::WIDTH], &numbers);
        V::read(&values)
    }
}

/// Implements the four operators and negation from expressions in `a` and `b`.
#[doc(hidden)]
#[macro_export]
macro_rules! operators {
    ([$($generics:tt)*] $type:ty, |$a:ident, $b:ident| $add:expr, $sub:expr, $mul:expr, $div:expr, $neg:expr) => {
        $crate::operators!(@binary [$($generics)*] $type, Add add $a $b $add);
        $crate::operators!(@binary [$($generics)*] $type, Sub sub $a $b $sub);
        $crate::operators!(@binary [$($generics)*] $type, Mul mul $a $b $mul);
        $crate::operators!(@binary [$($generics)*] $type, Div div $a $b $div);
        impl<$($generics)*> ::core::ops::Neg for $type {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                let $a = self;
                $neg
            }
        }
        impl<$($generics)*> $crate::number::sealed::Sealed for $type {}
    };
    (@binary [$($generics:tt)*] $type:ty, $trait:ident $method:ident $a:ident $b:ident $body:expr) => {
        impl<$($generics)*> ::core::ops::$trait for $type {
            type Output = Self;
            #[inline(always)]
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                $body
            }
        }
    };
}
