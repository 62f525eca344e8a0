//! Dense output of order 9 for a method that has none, from the ends of its step alone.
//!
//! It starts from the cubic Hermite polynomial. Each sweep evaluates the rates on the present
//! polynomial and fits one with those slopes, which gains an order (Enright, Jackson, Nørsett and
//! Thomsen, *ACM TOMS* 12, 1986).

use nalgebra::DMatrix;

use super::{Dense, Step};
use crate::method::RightHandSide;
use crate::number::{Pack, Real};

/// From the slopes of θ²(1 − θ)² Σⱼ θʲ bⱼ at the nodes to the b.
struct Fit<const N: usize> {
    nodes: [f64; N],
    weights: [[f64; N]; N],
}

impl<const N: usize> Fit<N> {
    fn new(nodes: [f64; N]) -> Self {
        let slopes = DMatrix::from_fn(N, N, |node, j| {
            let (theta, power) = (nodes[node], (j + 2) as f64);
            libm::pow(theta, j as f64 + 1.0) * (1.0 - theta) * (power * (1.0 - theta) - 2.0 * theta)
        });
        let inverse = slopes.try_inverse().expect("the nodes determine the fit");
        Self { nodes, weights: std::array::from_fn(|j| std::array::from_fn(|k| inverse[(j, k)])) }
    }

    #[inline(always)]
    fn sweep<V: Real<Pack: Pack>>(
        &self,
        rhs: &mut RightHandSide<V::Pack>,
        step: &Step<V::Pack>,
        dense: &mut Dense<V::Pack>,
        scratch: &mut [V::Pack],
    ) {
        let (length, size) = (step.start.len(), V::load(&step.size));
        let (state, rates) = scratch.split_at_mut(length);
        for (&node, rates) in self.nodes.iter().zip(rates.chunks_exact_mut(length.max(1))) {
            for (i, value) in state.iter_mut().enumerate() {
                horner(dense.component(i), V::constant(node)).store(value);
            }
            let mut time = step.time;
            size.mul_add(V::constant(node), V::load(&step.time)).store(&mut time);
            rhs.rates(&time, state, rates);
        }
        dense.resize(3 + N);
        for i in 0..length {
            let change = V::load(&step.end[i]) - V::load(&step.start[i]);
            let first = V::load(&step.rates[i]).mul_sub(size, change);
            let last = V::load(&step.end_rates[i]).mul_sub(size, change);
            let mut bubble = [V::constant(0.0); N];
            for (k, &theta) in self.nodes.iter().enumerate() {
                let beyond_cubic = V::load(&rates[k * length + i]).mul_sub(size, change)
                    - first * V::constant((1.0 - theta) * (1.0 - 3.0 * theta))
                    - last * V::constant(theta * (3.0 * theta - 2.0));
                for (term, weights) in bubble.iter_mut().zip(&self.weights) {
                    *term = beyond_cubic.mul_add(V::constant(weights[k]), *term);
                }
            }
            dense.set_hermite(i, step, &bubble);
        }
    }
}

/// Σₖ θᵏ `coefficients[k]`
#[inline(always)]
fn horner<V: Real>(coefficients: &[V::Pack], theta: V) -> V {
    let mut sum = V::constant(0.0);
    for coefficient in coefficients.iter().rev() {
        sum = sum.mul_add(theta, V::load(coefficient));
    }
    sum
}

pub(super) struct Bootstrap<P> {
    fits: (Fit<2>, Fit<4>, Fit<6>),
    /// A state, then the rates at each node.
    scratch: Vec<P>,
}

impl<P: Pack> Bootstrap<P> {
    pub fn new(dimension: usize) -> Self {
        // These keep each fit well conditioned. Gauss's or Lobatto's nodes would make it singular.
        let fits = (
            Fit::new([0.3, 0.7]),
            Fit::new([0.1, 0.3, 0.7, 0.9]),
            Fit::new([0.05, 0.15, 0.3, 0.7, 0.85, 0.95]),
        );
        Self { fits, scratch: vec![P::default(); (1 + 6) * dimension] }
    }

    #[inline(always)]
    pub fn fill<V: Real<Pack = P>>(
        &mut self,
        rhs: &mut RightHandSide<P>,
        step: &Step<P>,
        dense: &mut Dense<P>,
    ) {
        dense.resize(3);
        for i in 0..step.start.len() {
            dense.set_hermite::<V>(i, step, &[]);
        }
        for sweep in 0..6 {
            match sweep / 2 {
                0 => self.fits.0.sweep::<V>(rhs, step, dense, &mut self.scratch),
                1 => self.fits.1.sweep::<V>(rhs, step, dense, &mut self.scratch),
                _ => self.fits.2.sweep::<V>(rhs, step, dense, &mut self.scratch),
            }
        }
    }
}
