//! Constants: exact fractions while they fit in 128 bits, and floating point beyond.

use std::ops::{Add, Mul, Neg};

/// A constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// A fraction in lowest terms, with a positive denominator.
    Exact(i128, i128),
    /// What a fraction becomes when it outgrows its digits.
    Rounded(f64),
}

impl Number {
    /// 0
    pub const ZERO: Self = Self::Exact(0, 1);
    /// 1
    pub const ONE: Self = Self::Exact(1, 1);

    /// A whole number.
    pub fn integer(value: i64) -> Self {
        Self::Exact(value.into(), 1)
    }

    /// The fraction `top / bottom`, for a `bottom` that is not zero.
    pub fn ratio(top: i64, bottom: i64) -> Self {
        Self::integer(top) * Self::integer(bottom).reciprocal()
    }

    /// The value of a decimal literal such as `1_000.5e-3`, unless it is malformed or infinite.
    pub fn parse(literal: &str) -> Option<Self> {
        let literal = literal.replace('_', "");
        let rounded = literal.parse::<f64>().ok().filter(|value| value.is_finite())?;
        Some(Self::parse_exactly(&literal).unwrap_or(Self::rounded(rounded)))
    }

    fn parse_exactly(literal: &str) -> Option<Self> {
        let (digits, exponent) = literal.split_once(['e', 'E']).unwrap_or((literal, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let top: i128 = format!("{whole}{fraction}").parse().ok()?;
        let exponent =
            exponent.parse::<i32>().ok()?.checked_sub(fraction.len().try_into().ok()?)?;
        let scale = 10_i128.checked_pow(exponent.unsigned_abs())?;
        if exponent < 0 {
            Self::reduced(top, scale)
        } else {
            Self::reduced(top.checked_mul(scale)?, 1)
        }
    }

    /// A floating-point value; exact if it is a small whole number.
    pub fn rounded(value: f64) -> Self {
        if value.fract() == 0.0 && value.abs() < 1e15 {
            Self::Exact(value as i128, 1)
        } else {
            Self::Rounded(value)
        }
    }

    fn reduced(top: i128, bottom: i128) -> Option<Self> {
        let divisor = if bottom == 1 { 1 } else { gcd(top.checked_abs()?, bottom) };
        (top != i128::MIN).then(|| Self::Exact(top / divisor, bottom / divisor))
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Rounded(value) => value,
            Self::Exact(top, 1) => top as f64,
            Self::Exact(top, bottom) if top.abs().max(bottom) < 1 << 53 => {
                top as f64 / bottom as f64
            }
            Self::Exact(top, bottom) => {
                divide(top.unsigned_abs(), bottom as u128).copysign(top as f64)
            }
        }
    }

    /// Its value if it is whole.
    pub fn to_integer(self) -> Option<i64> {
        match self {
            Self::Exact(top, 1) => top.try_into().ok(),
            _ => None,
        }
    }

    /// Whether it is below zero.
    pub fn is_negative(self) -> bool {
        match self {
            Self::Exact(top, _) => top < 0,
            Self::Rounded(value) => value < 0.0,
        }
    }

    /// Its magnitude.
    pub fn abs(self) -> Self {
        if self.is_negative() { -self } else { self }
    }

    /// One over it; infinite for zero.
    pub fn reciprocal(self) -> Self {
        match self {
            Self::Exact(top, bottom) if top != 0 => Self::Exact(bottom * top.signum(), top.abs()),
            _ => Self::rounded(1.0 / self.to_f64()),
        }
    }

    /// Its whole power.
    pub fn power(self, exponent: i64) -> Self {
        let exact = || {
            let Self::Exact(top, bottom) = self else { return None };
            let count = exponent.unsigned_abs().try_into().ok()?;
            let power = Self::reduced(top.checked_pow(count)?, bottom.checked_pow(count)?)?;
            Some(if exponent < 0 { power.reciprocal() } else { power })
        };
        exact().unwrap_or_else(|| {
            Self::rounded(leastaction_runtime::number::Number::pow(self.to_f64(), exponent as f64))
        })
    }

    /// Its square root, if that is a fraction.
    pub fn exact_root(self) -> Option<Self> {
        let Self::Exact(top, bottom) = self else { return None };
        let root = |n: i128| n.checked_isqrt().filter(|root| root * root == n);
        Some(Self::Exact(root(top)?, root(bottom)?))
    }
}

fn gcd(mut a: i128, mut b: i128) -> i128 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// Long division to 64 bits and a sticky bit, so that the one rounding is the right one.
fn divide(top: u128, bottom: u128) -> f64 {
    let (mut quotient, mut remainder, mut scale) = (top / bottom, top % bottom, 1.0);
    while quotient < 1 << 64 {
        remainder <<= 1;
        quotient = quotient << 1 | u128::from(remainder >= bottom);
        remainder %= bottom;
        scale *= 0.5;
    }
    (quotient | u128::from(remainder != 0)) as f64 * scale
}

impl Neg for Number {
    type Output = Self;

    fn neg(self) -> Self {
        match self {
            Self::Exact(top, bottom) => Self::Exact(-top, bottom),
            Self::Rounded(value) => Self::Rounded(-value),
        }
    }
}

impl Add for Number {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let exact = || {
            let (Self::Exact(a, b), Self::Exact(c, d)) = (self, other) else { return None };
            if b == d {
                return Self::reduced(a.checked_add(c)?, b);
            }
            let shared = gcd(b, d);
            let top = a.checked_mul(d / shared)?.checked_add(c.checked_mul(b / shared)?)?;
            Self::reduced(top, b.checked_mul(d / shared)?)
        };
        exact().unwrap_or_else(|| Self::rounded(self.to_f64() + other.to_f64()))
    }
}

impl Mul for Number {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let exact = || {
            let (Self::Exact(a, b), Self::Exact(c, d)) = (self, other) else { return None };
            Self::reduced(a.checked_mul(c)?, b.checked_mul(d)?)
        };
        exact().unwrap_or_else(|| Self::rounded(self.to_f64() * other.to_f64()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn decimal_literals_are_exact() {
        let number = |text| Number::parse(text).unwrap();
        assert_eq!(number("0.1") + number("0.2"), number("3e-1"));
        assert_eq!(number("1_000.5E-3"), Number::ratio(2001, 2000));
        assert_eq!((number("1.000000000000000000000001") + -Number::ONE).to_f64(), 1e-24);
        assert_eq!(Number::parse("1e999"), None);
        assert_eq!(number("1e-99999"), Number::ZERO);
    }

    #[test]
    fn fractions_that_outgrow_their_digits_are_rounded() {
        assert_eq!(Number::integer(2).power(200), Number::Rounded(2_f64.powi(200)));
        assert_eq!(Number::ratio(2, -3).power(-3), Number::ratio(-27, 8));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn long_literals_round_as_rust_rounds_them(text in "[0-9]{1,9}\\.[0-9]{1,32}(e-?[0-9])?") {
            prop_assert_eq!(Number::parse(&text).unwrap().to_f64(), text.parse::<f64>().unwrap());
        }
    }
}
