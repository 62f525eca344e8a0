//! The names of the parts of a kernel's outputs, and of its argument.
//!
//! The side that gives the numbers calls `flatten`, or writes to the parts of a `&mut [T]`. The
//! side that takes them calls `split` or `read`, which copy no list. A last part is all the rest
//! of the slice.

use alloc::vec::Vec;

/// `&[T]` or `&mut [T]`.
pub trait Slice: Sized {
    /// The first `length` items, and the rest.
    fn cut(self, length: usize) -> (Self, Self);
}

impl<T> Slice for &[T] {
    #[inline(always)]
    fn cut(self, length: usize) -> (Self, Self) {
        self.split_at(length)
    }
}

impl<T> Slice for &mut [T] {
    #[inline(always)]
    fn cut(self, length: usize) -> (Self, Self) {
        self.split_at_mut(length)
    }
}

/// Defines lists that lie end to end. Each but the last is given its length.
macro_rules! lists {
    ($($(#[$doc:meta])* $name:ident($($size:ident),*) {
        $($(#[$part_doc:meta])* $part:ident: $length:ident),*; $(#[$last_doc:meta])* $last:ident
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<S> {
            $($(#[$part_doc])* pub $part: S,)*
            $(#[$last_doc])* pub $last: S,
        }

        impl<S: Slice> $name<S> {
            /// The parts of `rest`, to read or to write.
            #[inline(always)]
            pub fn split(rest: S, $($size: usize),*) -> Self {
                $(let ($part, rest) = rest.cut($length);)*
                Self { $($part,)* $last: rest }
            }
        }

        impl<T: Clone> $name<&[T]> {
            /// The parts, end to end.
            pub fn flatten(self) -> Vec<T> {
                [$(self.$part,)* self.$last].concat()
            }
        }
    )*};
}

lists! {
    /// The outputs of [`Role::Start`](crate::Role::Start).
    Start(dimension) {
        /// The starting state vector.
        state: dimension;
        /// The starting discrete variables.
        discretes
    }

    /// The argument of [`Role::Start`](crate::Role::Start). Each part has an entry for each output.
    StartArgument(variables) {
        /// 1 where a given value replaces the declared one, also for the starting values that are
        /// written in terms of it.
        is_given: variables;
        /// The given values.
        values
    }

    /// The outputs of [`Role::Derivative`](crate::Role::Derivative).
    Derivative(nq, nv) {
        /// q̇ = N(q) v.
        position_rates: nq,
        /// v̇.
        accelerations: nv;
        /// The rates of the first-order variables.
        first_order
    }

    /// The outputs of [`Role::Tangent`](crate::Role::Tangent).
    Tangent(dimension) {
        /// ẋ.
        rates: dimension;
        /// ∂ẋ/∂x times the argument.
        product
    }

    /// What is computed once for all the vectors that a matrix is to multiply.
    Coefficients(value_count) {
        /// What comes with them at little cost.
        values: value_count;
        /// The held bank of the kernel that multiplies.
        coefficients
    }

    /// The outputs of [`Role::Hamilton`](crate::Role::Hamilton).
    Hamilton(nv) {
        /// One Newton step from the guess u: v = u + M⁻¹(p − ∂L/∂u).
        velocities: nv,
        /// ṗ at v.
        momentum_rates: nv;
        /// The rates of the first-order variables at v.
        first_order
    }

    /// The outputs of [`Role::Residuals`](crate::Role::Residuals).
    Residuals(positional_rows) {
        /// g of each positional row.
        positions: positional_rows;
        /// A v + b of every row.
        velocities
    }

    /// The argument of [`Role::Response`](crate::Role::Response).
    ResponseArgument(nv) {
        /// F.
        forces: nv;
        /// r, for every row.
        targets
    }

    /// The outputs of [`Role::Gaps`](crate::Role::Gaps).
    Gaps(event_count) {
        /// The gap of each event; 0 for an `every`.
        events: event_count;
        /// The g of each switch.
        switches
    }
}

/// Defines single numbers that are followed by a list.
macro_rules! headed_lists {
    ($($(#[$doc:meta])* $name:ident {
        $($(#[$part_doc:meta])* $part:ident),*; $(#[$last_doc:meta])* $last:ident
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<'a, T> {
            $($(#[$part_doc])* pub $part: T,)*
            $(#[$last_doc])* pub $last: &'a [T],
        }

        impl<'a, T: Copy> $name<'a, T> {
            /// The parts of a kernel's outputs.
            #[inline(always)]
            pub fn read(outputs: &'a [T]) -> Self {
                let (&[$($part),*], $last) = outputs.split_first_chunk().expect("too few outputs");
                Self { $($part,)* $last }
            }

            /// The parts, end to end.
            pub fn flatten(self) -> Vec<T> {
                [&[$(self.$part),*], self.$last].concat()
            }
        }
    )*};
}

headed_lists! {
    /// The outputs of [`Role::Jump`](crate::Role::Jump).
    Jump {
        /// 1 if its guard holds, and otherwise 0.
        fires,
        /// 1 if it stops the run, and otherwise 0.
        stops;
        /// The new value of each variable that it writes.
        values
    }

    /// The outputs of [`Role::Contact`](crate::Role::Contact).
    Contact {
        /// The coefficient of restitution.
        restitution;
        /// One [`ContactRow`] after another: the normal, and then any directions in which it sticks.
        rows
    }

    /// One direction in which a contact acts, where the relative velocity is u = G v + u₀. Along the
    /// normal, u is the rate of the gap.
    ContactRow {
        /// u.
        rate,
        /// u̇ − G v̇: its rate at zero accelerations.
        bias;
        /// The nv entries of G.
        gradient
    }
}

impl<'a, T: Copy> Contact<'a, T> {
    /// Each row, for a model with `nv` velocities.
    pub fn rows(self, nv: usize) -> impl Iterator<Item = ContactRow<'a, T>> {
        self.rows.chunks_exact(2 + nv).map(ContactRow::read)
    }
}

/// Defines a pair of numbers that a kernel gives once for each of several things.
macro_rules! pairs {
    ($($(#[$doc:meta])* $name:ident { $($(#[$part_doc:meta])* $part:ident),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<T> {
            $($(#[$part_doc])* pub $part: T,)*
        }

        impl<T: Copy> $name<T> {
            /// The pair with this index among a kernel's outputs.
            #[inline(always)]
            pub fn read(outputs: &[T], index: usize) -> Self {
                let [$($part),*] = outputs.as_chunks().0[index];
                Self { $($part),* }
            }

            /// The parts, in order.
            pub fn flatten(self) -> [T; 2] {
                [$(self.$part),*]
            }
        }
    )*};
}

pairs! {
    /// What [`Role::Schedule`](crate::Role::Schedule) gives for one `every`.
    Schedule {
        /// The time between firings.
        period,
        /// The time from the start to the first firing.
        first
    }

    /// What [`Role::Before`](crate::Role::Before) gives for one delay.
    Before {
        /// 1 if it has a `before`, and otherwise 0.
        is_given,
        /// That value.
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_flattened_is_read_back_by_name() {
        let (position_rates, accelerations) = (&[1, 2, 3][..], &[4, 5][..]);
        let flat = Derivative { position_rates, accelerations, first_order: &[6] }.flatten();
        let read = Derivative::split(&flat[..], 3, 2);
        assert_eq!((read.accelerations, read.first_order), (accelerations, &[6][..]));

        let rows = [7, 2].map(|rate| ContactRow { rate, bias: 3, gradient: &[4, 5] }.flatten());
        let flat = Contact { restitution: 1, rows: &rows.concat() }.flatten();
        let read = Contact::read(&flat).rows(2).nth(1).unwrap();
        assert_eq!((read.rate, read.bias, read.gradient), (2, 3, &[4, 5][..]));

        let flat = [1, 3].map(|period| Schedule { period, first: period + 1 }.flatten());
        assert_eq!(Schedule::read(flat.as_flattened(), 1).first, 4);
    }
}
