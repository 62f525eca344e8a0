//! The elementary functions, with their symmetries and exact values.

use super::{Expr, Function, Graph, Kind, Level, Test};
use crate::Number;

impl Graph {
    /// A function of `x`.
    pub fn call(&mut self, function: Function, x: Expr) -> Expr {
        use Function::*;
        if x.is_negated() {
            match function {
                Abs | Cos | Cosh => return self.call(function, -x),
                Sign | Sin | Tan | Asin | Atan | Sinh | Tanh | Frozen => {
                    return -self.call(function, -x);
                }
                _ => {}
            }
        }
        if self.level(x) == Level::Constant
            && let Some(value) = self.exact_value(function, x)
        {
            return value;
        }
        let node = self.node(x);
        let [a, b, _] = node.operands;
        match (function, node.kind) {
            (Sqrt, Kind::Mul) if a == b && !x.is_negated() => self.call(Abs, a),
            (Abs, _) if self.is_non_negative(x) => x,
            (Frozen, _) if self.level(x) < Level::Varying => x,
            (Sin | Cos | Tan, Kind::Call(Wrap)) if self.node(a).kind != node.kind => {
                self.call(function, a)
            }
            _ => self.intern(Kind::Call(function), [x, Expr::ZERO, Expr::ZERO]),
        }
    }

    fn exact_value(&mut self, function: Function, x: Expr) -> Option<Expr> {
        use Function::*;
        let (factor, rest) = self.coefficient(x);
        if rest == Expr::PI && matches!(function, Sin | Cos) {
            let sixths = (factor * Number::integer(6)).to_integer()? % 12;
            let twice = match (sixths + if function == Cos { 3 } else { 0 }) % 12 {
                0 | 6 => 0,
                1 | 5 => 1,
                3 => 2,
                7 | 11 => -1,
                9 => -2,
                _ => return None,
            };
            return Some(self.ratio(twice, 2));
        }
        match function {
            _ if rest != Expr::ONE => None,
            Sin | Tan | Asin | Atan | Sinh | Tanh | Sign | Wrap if x.is_zero() => Some(x),
            Cos | Cosh | Exp if x.is_zero() => Some(Expr::ONE),
            Ln | Acos if x == Expr::ONE => Some(Expr::ZERO),
            Sign => Some(Expr::ONE),
            Sqrt => factor.exact_root().map(|root| self.number(root)),
            _ => None,
        }
    }

    /// The length of a vector.
    pub fn norm(&mut self, components: &[Expr]) -> Expr {
        let square = self.dot(components, components);
        self.call(Function::Sqrt, square)
    }

    /// The angle of the point (x, y).
    pub fn atan2(&mut self, y: Expr, x: Expr) -> Expr {
        self.intern(Kind::Atan2, [y, x, Expr::ZERO])
    }

    /// The smaller of `a` and `b`.
    pub fn min(&mut self, a: Expr, b: Expr) -> Expr {
        match self.is_less(a, b) {
            Some(less) => {
                if less {
                    a
                } else {
                    b
                }
            }
            None => self.intern(Kind::Min, [a.min(b), a.max(b), Expr::ZERO]),
        }
    }

    /// The larger of `a` and `b`.
    pub fn max(&mut self, a: Expr, b: Expr) -> Expr {
        match self.is_less(a, b) {
            Some(less) => {
                if less {
                    b
                } else {
                    a
                }
            }
            None => self.intern(Kind::Max, [a.min(b), a.max(b), Expr::ZERO]),
        }
    }

    fn is_less(&self, a: Expr, b: Expr) -> Option<bool> {
        if a == b {
            return Some(false);
        }
        let difference = self.as_number(a)? + -self.as_number(b)?;
        (!difference.to_f64().is_nan()).then(|| difference.is_negative())
    }

    /// `then` where `gap` passes the test, and `otherwise` elsewhere.
    pub fn branch(&mut self, test: Test, gap: Expr, then: Expr, otherwise: Expr) -> Expr {
        if then == otherwise {
            return then;
        }
        if let Some(gap) = self.constant_value(gap) {
            return if test.holds(gap) { then } else { otherwise };
        }
        let gap = if test == Test::Zero { gap.unsigned() } else { gap };
        let negate = if then.is_zero() { otherwise.is_negated() } else { then.is_negated() };
        let operands = [gap, then.negated_if(negate), otherwise.negated_if(negate)];
        self.intern(Kind::Select(test), operands).negated_if(negate)
    }
}
