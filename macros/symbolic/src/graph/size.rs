//! The natural size of an expression: what it comes to when no terms cancel and no sine is small.

use super::{Expr, Function, Graph, Kind, Level};

/// A magnitude in the units of the expression that it is the size of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// It is never negative. That of `l * sin(a) - x` is |l| + |x|.
    pub value: Expr,
    /// Whether it stays away from zero as the variables move.
    pub steady: bool,
}

impl Size {
    /// The size of 0.
    pub const ZERO: Self = Self { value: Expr::ZERO, steady: false };
    /// The size of 1, and of a sine.
    pub const ONE: Self = Self { value: Expr::ONE, steady: true };

    /// The size of a sum.
    pub fn plus(self, graph: &mut Graph, other: Self) -> Self {
        Self { value: graph.add(self.value, other.value), steady: self.steady || other.steady }
    }

    /// The size of a product.
    pub fn times(self, graph: &mut Graph, other: Self) -> Self {
        Self { value: graph.mul(self.value, other.value), steady: self.steady && other.steady }
    }
}

impl Graph {
    /// The size of each root.
    pub fn sizes(&mut self, roots: &[Expr]) -> Vec<Size> {
        use Function::*;
        let order = self.order_where(roots, |graph, x| graph.level(x) > Level::Parameter);
        let mut sizes: Vec<Size> = Vec::with_capacity(order.steps.len());
        let size_at = |graph: &mut Self, sizes: &[Size], at: usize, x: Expr| match sizes.get(at) {
            Some(&size) => size,
            None => Size { value: graph.call(Abs, x), steady: !x.is_zero() },
        };
        for &(x, at) in &order.steps {
            let node = self.node(x);
            let [a, b, c] = [0, 1, 2].map(|i| size_at(self, &sizes, at[i], node.operands[i]));
            sizes.push(match node.kind {
                Kind::Add | Kind::Min | Kind::Max => a.plus(self, b),
                Kind::Select(_) => b.plus(self, c),
                Kind::Mul => a.times(self, b),
                Kind::Div => Size { value: self.div(a.value, b.value), ..a },
                Kind::Pow if self.as_number(node.operands[1]).is_some() => {
                    Size { value: self.pow(a.value, node.operands[1]), ..a }
                }
                Kind::Call(function @ (Sqrt | Nonzero)) => {
                    Size { value: self.call(function, a.value), ..a }
                }
                Kind::Call(Abs | Finite | Frozen) => a,
                Kind::Call(Sin | Cos | Tanh | Asin | Acos | Atan | Sign | Wrap) | Kind::Atan2 => {
                    Size::ONE
                }
                _ => Size { value: self.call(Abs, x), steady: false },
            });
        }
        roots.iter().zip(&order.roots).map(|(&x, &at)| size_at(self, &sizes, at, x)).collect()
    }
}
