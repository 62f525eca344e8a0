//! Numeric literals, read exactly.

use leastaction_symbolic::Number;

use crate::limits;

const SUFFIXES: [&str; 13] =
    ["", "f64", "f32", "usize", "isize", "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64"];

/// The value of a literal, or what is wrong with it.
pub(super) fn value(literal: &str) -> Result<Number, String> {
    // Another procedural macro can hand over a literal with its sign inside.
    match literal.strip_prefix('-') {
        Some(magnitude) => unsigned(magnitude).map(|number| -number),
        None => unsigned(literal),
    }
}

fn unsigned(literal: &str) -> Result<Number, String> {
    if literal.len() > limits::DIGITS {
        return Err(format!("this number is longer than the limit of {} digits", limits::DIGITS));
    }
    let text = literal.replace('_', "");
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if let Some(digits) = text.strip_prefix(prefix) {
            let value = u128::from_str_radix(digits, radix)
                .map_err(|_| format!("write `{literal}` in decimal"))?;
            return unsigned(&value.to_string());
        }
    }
    let (whole, rest) = leading_digits(&text);
    let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), leading_digits);
    let suffix = after_exponent(rest);
    let number = &text[..text.len() - suffix.len()];
    if !SUFFIXES.contains(&suffix) {
        return Err(format!("a product needs its sign: write `{number} * {suffix}`"));
    }
    if whole.chars().chain(fraction.chars()).all(|digit| digit == '0') {
        return Ok(Number::ZERO);
    }
    Number::parse(number)
        .filter(|number| number.to_f64() != 0.0)
        .ok_or_else(|| format!("`{literal}` is past the limits of an `f64`, 5e-324 and 1.8e308"))
}

fn leading_digits(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()))
}

fn after_exponent(text: &str) -> &str {
    let Some(signed) = text.strip_prefix(['e', 'E']) else { return text };
    match leading_digits(signed.strip_prefix(['+', '-']).unwrap_or(signed)) {
        ("", _) => text,
        (_, suffix) => suffix,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_are_exact() {
        for (literal, top, bottom) in [
            ("9.81", 981, 100),
            ("1_000", 1000, 1),
            ("-2.", -2, 1),
            ("0.05e-3f64", 1, 20_000),
            ("0e999", 0, 1),
            ("0xff", 255, 1),
        ] {
            assert_eq!(value(literal), Ok(Number::ratio(top, bottom)), "{literal}");
        }
    }

    #[test]
    fn a_unit_or_a_huge_exponent_is_explained() {
        assert!(value("90deg").unwrap_err().contains("`90 * deg`"));
        assert!(value("1e999999999999").unwrap_err().contains("limit"));
        assert!(value("1e-999").unwrap_err().contains("limit"));
    }
}
