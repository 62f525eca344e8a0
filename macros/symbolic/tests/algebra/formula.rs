//! Expression trees, which are evaluated on dual numbers without the graph.

use crate::Bench;
use leastaction_symbolic::{Expr, Function, Relation};
use proptest::prelude::*;
use std::f64::consts::{PI, TAU};
use std::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Debug)]
pub enum Formula {
    Symbol(usize),
    Ratio(i64, i64),
    Call(Function, Box<Formula>),
    Binary(char, Box<[Formula; 2]>),
    /// `if a > b { c } else { d }`
    If(Box<[Formula; 4]>),
}

pub const X: Formula = Formula::Symbol(0);
pub const Y: Formula = Formula::Symbol(1);
pub const Z: Formula = Formula::Symbol(2);
pub const P: Formula = Formula::Symbol(3);
pub const Q: Formula = Formula::Symbol(4);

pub fn whole(n: i64) -> Formula {
    Formula::Ratio(n, 1)
}

macro_rules! operators {
    ($($name:ident $method:ident $sign:literal),*) => {$(
        impl $name for Formula {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self::Binary($sign, Box::new([self, other]))
            }
        }
    )*};
}
operators!(Add add '+', Sub sub '-', Mul mul '*', Div div '/');

impl Neg for Formula {
    type Output = Self;

    fn neg(self) -> Self {
        whole(0) - self
    }
}

impl Formula {
    pub fn call(self, function: Function) -> Self {
        Self::Call(function, Box::new(self))
    }

    pub fn pow(self, exponent: Self) -> Self {
        Self::Binary('^', Box::new([self, exponent]))
    }

    pub fn build(&self, bench: &mut Bench) -> Expr {
        match self {
            Self::Symbol(i) => bench.symbols[*i],
            Self::Ratio(top, bottom) => bench.graph.ratio(*top, *bottom),
            Self::Call(function, a) => {
                let a = a.build(bench);
                bench.graph.call(*function, a)
            }
            Self::Binary(sign, operands) => {
                let [a, b] = operands.each_ref().map(|operand| operand.build(bench));
                let graph = &mut bench.graph;
                match sign {
                    '+' => graph.add(a, b),
                    '-' => graph.sub(a, b),
                    '*' => graph.mul(a, b),
                    '/' => graph.div(a, b),
                    '^' => graph.pow(a, b),
                    '<' => graph.min(a, b),
                    '>' => graph.max(a, b),
                    _ => graph.atan2(a, b),
                }
            }
            Self::If(operands) => {
                let [a, b, c, d] = operands.each_ref().map(|operand| operand.build(bench));
                let condition = bench.graph.compare(a, Relation::Greater, b);
                bench.graph.select(condition, c, d)
            }
        }
    }

    /// The value and its change along `direction`, unless rounding could upset either: near a
    /// pole, a corner or the edge of a domain.
    pub fn dual(&self, point: [f64; 5], direction: [f64; 5]) -> Option<(f64, f64)> {
        let of = |formula: &Self| formula.dual(point, direction);
        let (value, change) = match self {
            Self::Symbol(i) => (point[*i], direction[*i]),
            Self::Ratio(top, bottom) => (*top as f64 / *bottom as f64, 0.0),
            Self::Call(function, a) => {
                let (a, da) = of(a)?;
                let (value, slope) = call(*function, a)?;
                (value, slope * da)
            }
            Self::Binary(sign, operands) => binary(*sign, of(&operands[0])?, of(&operands[1])?)?,
            Self::If(operands) => {
                let gap = clear(of(&operands[0])?.0 - of(&operands[1])?.0)?;
                of(&operands[if gap > 0.0 { 2 } else { 3 }])?
            }
        };
        (value.abs() < 1e2 && change.abs() < 1e3).then_some((value, change))
    }
}

fn clear(x: f64) -> Option<f64> {
    (x.abs() > 1e-2).then_some(x)
}

fn call(function: Function, x: f64) -> Option<(f64, f64)> {
    use Function::*;
    Some(match function {
        Sqrt => (x.sqrt(), 0.5 / clear(x)?.sqrt()),
        Abs => (x.abs(), clear(x)?.signum()),
        Sign => (clear(x)?.signum(), 0.0),
        Sin => (x.sin(), x.cos()),
        Cos => (x.cos(), -x.sin()),
        Tan => (x.tan(), x.cos().powi(-2)),
        Asin => (x.asin(), clear(1.0 - x * x)?.powf(-0.5)),
        Acos => (x.acos(), -clear(1.0 - x * x)?.powf(-0.5)),
        Atan => (x.atan(), x.atan().cos().powi(2)),
        Sinh => (x.sinh(), x.cosh()),
        Cosh => (x.cosh(), x.sinh()),
        Tanh => (x.tanh(), x.cosh().powi(-2)),
        Exp => (x.exp(), x.exp()),
        Ln => (x.ln(), 1.0 / clear(x)?),
        _ => clear((x / 2.0).cos()).map(|_| ((x + PI).rem_euclid(TAU) - PI, 1.0))?,
    })
}

fn binary(sign: char, (a, da): (f64, f64), (b, db): (f64, f64)) -> Option<(f64, f64)> {
    Some(match sign {
        '+' => (a + b, da + db),
        '-' => (a - b, da - db),
        '*' => (a * b, da * b + a * db),
        '/' => (a / clear(b)?, (da * b - a * db) / (b * b)),
        '^' => {
            let by_exponent = if db == 0.0 { 0.0 } else { db * a.ln() };
            (a.powf(b), a.powf(b) * (b * da / clear(a)? + by_exponent))
        }
        '<' | '>' if (clear(a - b)? < 0.0) == (sign == '<') => (a, da),
        '<' | '>' => (b, db),
        _ => (clear(a)?.atan2(b), (b * da - a * db) / (a * a + b * b)),
    })
}

fn leaf() -> impl Strategy<Value = Formula> {
    prop_oneof![
        4 => (0..5_usize).prop_map(Formula::Symbol),
        1 => (-4..5_i64, 1..4_i64).prop_map(|(top, bottom)| Formula::Ratio(top, bottom)),
    ]
}

fn joined(inner: BoxedStrategy<Formula>, signs: &'static [char]) -> impl Strategy<Value = Formula> {
    let operands = [inner.clone(), inner];
    (prop::sample::select(signs), operands)
        .prop_map(|(sign, pair)| Formula::Binary(sign, Box::new(pair)))
}

/// Anything in the language.
pub fn any_formula() -> impl Strategy<Value = Formula> {
    use Function::*;
    const FUNCTIONS: &[Function] =
        &[Sqrt, Abs, Sign, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Exp, Ln, Wrap];
    leaf().prop_recursive(6, 48, 2, |inner| {
        let exponent =
            prop_oneof![(-5..8_i64, 1..4_i64).prop_map(|(a, b)| Formula::Ratio(a, b)), leaf()];
        prop_oneof![
            8 => joined(inner.clone(), &['+', '-', '*', '*', '/']),
            1 => joined(inner.clone(), &['<', '>', 'a']),
            4 => (prop::sample::select(FUNCTIONS), inner.clone()).prop_map(|(f, a)| a.call(f)),
            2 => (inner.clone(), exponent).prop_map(|(a, b)| a.pow(b)),
            1 => prop::array::uniform4(inner).prop_map(|parts| Formula::If(Box::new(parts))),
        ]
    })
}

/// Polynomials in the sines and cosines of a few related angles, where simplifying has most to do.
pub fn trigonometric_formula() -> impl Strategy<Value = Formula> {
    let angles = prop::sample::select(vec![X, Y, X, Y, Z, X + Y, X - Y, Y - X + Z, P]);
    let wave = (angles, prop::sample::select(&[Function::Sin, Function::Cos][..]))
        .prop_map(|(a, f)| a.call(f));
    prop_oneof![6 => wave, 1 => leaf()].prop_recursive(5, 40, 2, |inner| {
        prop_oneof![
            8 => joined(inner.clone(), &['+', '-', '*', '+', '-', '*', '*', '/']),
            1 => (inner, 2..5_i64).prop_map(|(a, n)| a.pow(whole(n))),
        ]
    })
}
