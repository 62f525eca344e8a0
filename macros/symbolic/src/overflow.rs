//! Rewriting what is finite although a part of it overflows, such as 1/(1 + eᵘ) for a large u.
//!
//! A part that grows exponentially is kept as m eˢ, with a moderate mantissa m and a shift s ≥ 0.
//! A quotient or a logarithm then needs no large number:
//!
//! ```text
//! 1/(1 + m eˢ) = e⁻ˢ/(e⁻ˢ + m)        ln(1 + m eˢ) = ln(e⁻ˢ + m) + s
//! ```
//!
//! These are identities, so derivatives of every order are right too. For eᵘ, the shift is what u has
//! beyond [`STEEP`]. Until then the mantissa is the part as it was written. Both are continuous, so
//! intervals still bound the result closely.

use crate::{Expr, Function, Graph, Kind, Level, Number, TINY, Test};
use rustc_hash::FxHashMap;

/// The exponent beyond which an exponential is shifted. The twentieth power of e³² is still finite.
const STEEP: i64 = 32;

/// e to the [`STEEP`]: the mantissa of a shifted exponential.
const MANTISSA: f64 = 78_962_960_182_680.69;

/// The largest constant exponent with which a power of a moderate number counts as moderate.
const MILD_POWER: f64 = 16.0;

/// `mantissa` times e to the `shift`.
#[derive(Clone, Copy)]
struct Scaled {
    mantissa: Expr,
    shift: Expr,
}

impl Scaled {
    fn plain(x: Expr) -> Self {
        Self { mantissa: x, shift: Expr::ZERO }
    }

    fn is_plain(self) -> bool {
        self.shift.is_zero()
    }
}

#[derive(Default)]
struct Rewriter {
    /// The scaled form of each node that may overflow.
    scaled: FxHashMap<Expr, Scaled>,
    /// e⁻ˢ, for each shift s for which it takes no further exponential.
    decays: FxHashMap<Expr, Expr>,
}

impl Graph {
    /// The same values, in forms in which no exponential overflows on the way to a finite result.
    pub fn avoid_overflow(&mut self, roots: &[Expr]) -> Vec<Expr> {
        let mut rewriter = Rewriter::default();
        self.rewrite(roots, |graph, x, operands| {
            (graph.level(x) > Level::Constant).then(|| rewriter.node(graph, x, operands))?
        })
    }
}

impl Rewriter {
    /// Notes the scaled form of `x`, and gives its new value if that differs.
    fn node(&mut self, graph: &mut Graph, x: Expr, [a, b, _]: [Expr; 3]) -> Option<Expr> {
        use Function::*;
        let node = graph.node(x);
        let [first, second] = [(0, a), (1, b)].map(|(i, new)| self.operand(node.operands[i], new));
        let (mut value, is_plain) = (None, first.is_plain() && second.is_plain());
        let scaled = match node.kind {
            Kind::Call(Exp) => {
                let exponent = self.saturated(graph, first);
                value = (!is_plain).then(|| graph.call(Exp, exponent));
                self.exponential(graph, exponent)
            }
            Kind::Call(function @ (Sinh | Cosh)) => hyperbolic(graph, function, a),
            Kind::Pow if first.is_plain() => self.steep_power(graph, a, b)?,
            _ if is_plain => return None,
            Kind::Add => self.sum(graph, first, second),
            Kind::Mul => product(graph, first, second),
            Kind::Div if second.is_plain() => {
                Scaled { mantissa: graph.div(first.mantissa, b), ..first }
            }
            Kind::Div => {
                let excess = graph.sub(second.shift, first.shift);
                let decay = self.decay(graph, excess);
                let top = graph.mul(first.mantissa, decay);
                return Some(graph.div(top, second.mantissa));
            }
            // (m eˢ)ᵖ = mᵖ eᵖˢ
            Kind::Pow | Kind::Call(Sqrt) => {
                let exponent = if node.kind == Kind::Pow { b } else { graph.ratio(1, 2) };
                let mantissa = graph.pow(first.mantissa, exponent);
                let shift = graph.mul(exponent, first.shift);
                if graph.as_number(exponent).is_some() {
                    Scaled { mantissa, shift }
                } else {
                    let growth = graph.call(Exp, shift);
                    value = Some(graph.mul(mantissa, growth));
                    let growth = self.exponential(graph, shift);
                    product(graph, Scaled::plain(mantissa), growth)
                }
            }
            Kind::Call(Ln) => {
                let logarithm = graph.call(Ln, first.mantissa);
                return Some(graph.add(logarithm, first.shift));
            }
            Kind::Call(function @ (Tanh | Atan)) => {
                let argument = self.saturated(graph, first);
                return Some(graph.call(function, argument));
            }
            _ => return None,
        };
        self.scaled.insert(x, scaled);
        value
    }

    fn operand(&self, old: Expr, new: Expr) -> Scaled {
        self.scaled.get(&old.unsigned()).map_or(Scaled::plain(new), |&scaled| Scaled {
            mantissa: scaled.mantissa.negated_if(old.is_negated()),
            ..scaled
        })
    }

    /// e⁻ˢ
    fn decay(&self, graph: &mut Graph, shift: Expr) -> Expr {
        self.decays.get(&shift).copied().unwrap_or_else(|| graph.call(Function::Exp, -shift))
    }

    /// m eˢ with eˢ at most 10¹⁵⁰, for a function that has long reached its limit by then.
    fn saturated(&self, graph: &mut Graph, x: Scaled) -> Expr {
        if x.is_plain() {
            return x.mantissa;
        }
        let (decay, least) = (self.decay(graph, x.shift), graph.float(TINY));
        let decay = graph.max(decay, least);
        graph.div(x.mantissa, decay)
    }

    fn exponential(&mut self, graph: &mut Graph, u: Expr) -> Scaled {
        self.growth(graph, u, [u, Expr::ONE], |graph, exponent| graph.call(Function::Exp, exponent))
    }

    /// aᵇ = eᵘ, with u = b ln a.
    fn steep_power(&mut self, graph: &mut Graph, base: Expr, exponent: Expr) -> Option<Scaled> {
        if graph.constant_value(exponent).is_some_and(|value| value.abs() <= MILD_POWER) {
            return None;
        }
        let logarithm = graph.call(Function::Ln, base);
        let u = graph.mul(exponent, logarithm);
        Some(
            self.growth(graph, u, [exponent, logarithm], |graph, exponent| {
                graph.pow(base, exponent)
            }),
        )
    }

    /// eᵘ, which is `raise(exponent)` for u = `exponent` × `logarithm`. One call gives the mantissa
    /// where u is mild. Where it is steep, u is mirrored in [`STEEP`], and the call gives m e⁻ˢ.
    fn growth(
        &mut self,
        graph: &mut Graph,
        u: Expr,
        [exponent, logarithm]: [Expr; 2],
        raise: impl FnOnce(&mut Graph, Expr) -> Expr,
    ) -> Scaled {
        let steep = steepness(graph, u);
        let (limit, two) = (graph.integer(STEEP), graph.integer(2));
        let mirrored = graph.mul_add(two, limit, -u);
        let mirrored = graph.div(mirrored, logarithm);
        let exponent = graph.branch(Test::Positive, steep, mirrored, exponent);
        let power = raise(graph, exponent);
        let largest = graph.float(MANTISSA);
        let decay = graph.div(power, largest);
        let [mantissa, shift, decay] = [(largest, power), (steep, Expr::ZERO), (decay, Expr::ONE)]
            .map(|(shifted, mild)| graph.branch(Test::Positive, steep, shifted, mild));
        self.decays.insert(shift, decay);
        Scaled { mantissa, shift }
    }

    /// The term with the smaller shift is brought to the larger.
    fn sum(&self, graph: &mut Graph, a: Scaled, b: Scaled) -> Scaled {
        let excess = graph.sub(a.shift, b.shift);
        let (shift, factors) = if b.is_plain() || excess.is_zero() {
            (a.shift, [Expr::ONE, self.decay(graph, excess)])
        } else if a.is_plain() {
            (b.shift, [self.decay(graph, b.shift), Expr::ONE])
        } else {
            let distance = graph.branch(Test::Positive, excess, excess, -excess);
            let decay = self.decay(graph, distance);
            let mut choose =
                |then, otherwise| graph.branch(Test::Positive, excess, then, otherwise);
            (choose(a.shift, b.shift), [choose(Expr::ONE, decay), choose(decay, Expr::ONE)])
        };
        Scaled { mantissa: graph.dot(&factors, &[a.mantissa, b.mantissa]), shift }
    }
}

/// What is positive where eᵘ is shifted.
fn steepness(graph: &mut Graph, u: Expr) -> Expr {
    let limit = graph.integer(STEEP);
    graph.sub(u, limit)
}

fn product(graph: &mut Graph, a: Scaled, b: Scaled) -> Scaled {
    Scaled { mantissa: graph.mul(a.mantissa, b.mantissa), shift: graph.add(a.shift, b.shift) }
}

/// For a large |u|, cosh u is ½ e^|u|, and sinh u is that with the sign of u.
fn hyperbolic(graph: &mut Graph, function: Function, u: Expr) -> Scaled {
    let size = graph.call(Function::Abs, u);
    let steep = steepness(graph, size);
    let sign = if function == Function::Sinh { graph.call(Function::Sign, u) } else { Expr::ONE };
    let (half, mild) =
        (graph.scale(Number::rounded(MANTISSA / 2.0), sign), graph.call(function, u));
    Scaled {
        mantissa: graph.branch(Test::Positive, steep, half, mild),
        shift: graph.branch(Test::Positive, steep, steep, Expr::ZERO),
    }
}
