//! LU factors of σ − J for a real or a complex σ, with each lane's own pivots.

use crate::number::{Pack, Real};

/// A row takes over as the pivot where it is larger by this factor.
const PIVOT_THRESHOLD: f64 = 2.0;

/// A real number for `W` = 1, and a complex one for `W` = 2.
#[derive(Clone, Copy)]
struct Entry<V, const W: usize>([V; W]);

impl<V: Real, const W: usize> Entry<V, W> {
    #[inline(always)]
    fn new(real: V, imaginary: V) -> Self {
        let mut parts = [imaginary; W];
        parts[0] = real;
        Self(parts)
    }

    #[inline(always)]
    fn load(parts: &[V::Pack; W]) -> Self {
        Self::new(V::load(&parts[0]), V::load(&parts[W - 1]))
    }

    #[inline(always)]
    fn store(self, parts: &mut [V::Pack; W]) {
        for (value, part) in self.0.iter().zip(parts) {
            value.store(part);
        }
    }

    #[inline(always)]
    fn magnitude(self) -> V {
        if W == 1 { self.0[0].abs() } else { self.0[0].abs() + self.0[W - 1].abs() }
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        let (a, b, c, d) = (self.0[0], self.0[W - 1], other.0[0], other.0[W - 1]);
        Self::new(if W == 1 { a * c } else { b.neg_mul_add(d, a * c) }, b.mul_add(c, a * d))
    }

    /// `self - x y`
    #[inline(always)]
    fn less(self, x: Self, y: Self) -> Self {
        let (a, b, c, d) = (x.0[0], x.0[W - 1], y.0[0], y.0[W - 1]);
        let real = a.neg_mul_add(c, self.0[0]);
        let imaginary = b.neg_mul_add(c, a.neg_mul_add(d, self.0[W - 1]));
        Self::new(if W == 1 { real } else { b.mul_add(d, real) }, imaginary)
    }

    #[inline(always)]
    fn reciprocal(self) -> Self {
        let (a, b) = (self.0[0], self.0[W - 1]);
        let scale = V::constant(1.0) / if W == 1 { a } else { a.mul_add(a, b * b) };
        Self::new(if W == 1 { scale } else { a * scale }, -b * scale)
    }
}

/// Exchanges two entries in the lanes where `test` is positive.
#[inline(always)]
fn exchange<V: Real, const W: usize>(test: V, a: &mut [V::Pack; W], b: &mut [V::Pack; W]) {
    for (a, b) in a.iter_mut().zip(b) {
        let (first, second) = (V::load(a), V::load(b));
        test.if_positive(second, first).store(a);
        test.if_positive(first, second).store(b);
    }
}

#[derive(Default)]
pub(super) struct Factors<P, const W: usize> {
    /// L and U by rows, with the reciprocals of U's diagonal.
    entries: Vec<[P; W]>,
    /// In order, two rows and the lanes in which they were exchanged.
    exchanges: Vec<(usize, usize, P)>,
}

impl<P: Pack, const W: usize> Factors<P, W> {
    /// Factors `shift` − `size` J, where `jacobian` has `n` columns one after another.
    #[inline(always)]
    pub fn factor<V: Real<Pack = P>>(
        &mut self,
        n: usize,
        shift: [f64; W],
        size: V,
        jacobian: &[P],
    ) {
        self.entries.resize(n * n, [P::default(); W]);
        self.exchanges.clear();
        let (entries, jacobian) = (&mut self.entries[..n * n], &jacobian[..n * n]);
        for i in 0..n {
            for j in 0..n {
                let [real, imaginary] = if i == j { [shift[0], shift[W - 1]] } else { [0.0; 2] };
                let real = size.neg_mul_add(V::load(&jacobian[j * n + i]), V::constant(real));
                Entry::new(real, V::constant(imaginary)).store(&mut entries[i * n + j]);
            }
        }
        for k in 0..n {
            let (row, below) = entries[k * n..].split_at_mut(n);
            for i in k + 1..n {
                let other = &mut below[(i - k - 1) * n..][..n];
                let (pivot, rival) = (Entry::<V, W>::load(&row[k]), Entry::<V, W>::load(&other[k]));
                let test =
                    pivot.magnitude().neg_mul_add(V::constant(PIVOT_THRESHOLD), rival.magnitude());
                if test.positive_lanes() != 0 {
                    for (a, b) in row.iter_mut().zip(other) {
                        exchange(test, a, b);
                    }
                    let mut lanes = P::default();
                    test.store(&mut lanes);
                    self.exchanges.push((k, i, lanes));
                }
            }
            let reciprocal = Entry::<V, W>::load(&row[k]).reciprocal();
            reciprocal.store(&mut row[k]);
            for i in k + 1..n {
                let other = &mut below[(i - k - 1) * n..][..n];
                let share = Entry::load(&other[k]).times(reciprocal);
                share.store(&mut other[k]);
                // Skipping zeros makes the cost quadratic for a banded J.
                if n <= 4 || share.magnitude().positive_lanes() != 0 {
                    for (entry, above) in other[k + 1..].iter_mut().zip(&row[k + 1..]) {
                        Entry::load(entry).less(share, Entry::load(above)).store(entry);
                    }
                }
            }
        }
    }

    /// Replaces a right-hand side by the solution.
    #[inline(always)]
    pub fn solve<V: Real<Pack = P>>(&self, vector: &mut [[P; W]]) {
        let n = vector.len();
        let entries = &self.entries[..n * n];
        for (k, i, lanes) in &self.exchanges {
            let (upper, lower) = vector.split_at_mut(*i);
            exchange(V::load(lanes), &mut upper[*k], &mut lower[0]);
        }
        for i in 1..n {
            let mut rest = Entry::<V, W>::load(&vector[i]);
            for (entry, known) in entries[i * n..][..i].iter().zip(&*vector) {
                rest = rest.less(Entry::load(entry), Entry::load(known));
            }
            rest.store(&mut vector[i]);
        }
        for i in (0..n).rev() {
            let (row, mut rest) = (&entries[i * n..][..n], Entry::<V, W>::load(&vector[i]));
            for (entry, known) in row[i + 1..].iter().zip(&vector[i + 1..]) {
                rest = rest.less(Entry::load(entry), Entry::load(known));
            }
            rest.times(Entry::load(&row[i])).store(&mut vector[i]);
        }
    }
}
