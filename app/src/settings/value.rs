//! Numbers as people write them in flags: `0.5`, `120deg`, `pi/2`, `[1, 2, 3]`, `rot_x(0.3)`.
//!
//! The functions return a bare message, so that they can serve as clap's value parsers.

use std::f64::consts::{PI, TAU};

use leastaction::Variable;
use leastaction::nalgebra::Quaternion;
use leastaction::system::Number;

use super::attitude;

/// Brackets and signs may nest this deep, which bounds the parser's stack.
const DEEPEST: usize = 64;

/// What `--set` can assign.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Number(f64),
    /// One value for each member of a family; a matrix is flattened by rows.
    List(Vec<f64>),
    /// The quaternion of a product of turns.
    Rotation([f64; 4]),
}

impl Value {
    /// One value for each of a family's `members`, unless it is a list of another length.
    pub(crate) fn for_members(&self, members: &[Variable]) -> Result<Vec<f64>, String> {
        let rotations = if members[0].is_quaternion() { members.len() / 4 } else { 0 };
        match (self, rotations) {
            (Self::Number(value), 0) => Ok(vec![*value; members.len()]),
            (Self::List(values), 0) => Ok(values.clone()),
            (Self::Rotation(_), 0) => Err("it is not a rotation".into()),
            (Self::Rotation(quaternion), _) => Ok(quaternion.repeat(rotations)),
            (Self::List(values), _) if values.len() == 4 * rotations => Ok(values.clone()),
            (Self::List(values), _) if values.len() == 9 * rotations => {
                Ok(values.chunks(9).map(attitude::of_matrix).collect::<Result<Vec<_>, _>>()?.concat())
            }
            _ => Err("it is a rotation; write it as rot_x(30deg)*rot([1,1,0],0.5), as a 3×3 matrix, or as a quaternion [w,x,y,z]".into()),
        }
    }
}

/// A number, a list of them, or a product of turns.
pub(crate) fn value(text: &str) -> Result<Value, String> {
    if text.trim_start().starts_with("rot") {
        let mut reader = Parser::new(text);
        let mut product = reader.turn()?;
        while reader.take('*') {
            product *= reader.turn()?;
        }
        return reader.finish().map(|()| Value::Rotation(attitude::parts(&product)));
    }
    if !text.trim_start().starts_with('[') {
        return number(text).map(Value::Number);
    }
    let mut reader = Parser::new(text);
    let mut values = Vec::new();
    reader.list(&mut values)?;
    reader.finish()?;
    Ok(Value::List(values))
}

/// The same for an angle or its rate, which is in degrees unless it is written with a unit or with π.
pub(crate) fn in_degrees(text: &str) -> Result<Value, String> {
    let text = text.trim().trim_end_matches("/s");
    let has_unit =
        ["pi", "π", "tau", "rad", "deg", "°"].iter().any(|unit| text.to_lowercase().contains(unit));
    Ok(match value(text)? {
        Value::Number(degrees) if !has_unit => Value::Number(degrees.to_radians()),
        Value::List(degrees) if !has_unit => {
            Value::List(degrees.into_iter().map(f64::to_radians).collect())
        }
        other => other,
    })
}

/// One finite number.
pub(crate) fn number(text: &str) -> Result<f64, String> {
    let mut reader = Parser::new(text);
    let value = reader.finite()?;
    reader.finish()?;
    Ok(value)
}

/// A formula that may read these names, which hide the constants. Its value need not be finite.
pub(crate) fn formula(text: &str, named: &[(&str, f64)]) -> Result<f64, String> {
    let mut reader = Parser { named, ..Parser::new(text) };
    let value = reader.sum()?;
    reader.finish().map(|()| value)
}

/// The text of each end of `LO..HI` or `LO..=HI`.
pub(crate) fn ends(text: &str) -> Result<(&str, &str), String> {
    if text.contains("...") {
        return Err("a range has two dots, as in 0..2 or 0..0.2; three could mean either".into());
    }
    let (low, high) = text.split_once("..").ok_or("write the range as LO..HI")?;
    Ok((low, high.strip_prefix('=').unwrap_or(high)))
}

/// `LO..HI`.
pub(crate) fn range(text: &str) -> Result<(f64, f64), String> {
    let (low, high) = ends(text)?;
    Ok((number(low)?, number(high)?))
}

pub(crate) fn positive(text: &str) -> Result<f64, String> {
    let value = number(text)?;
    if value > 0.0 { Ok(value) } else { Err("it must be above zero".into()) }
}

pub(crate) fn non_negative(text: &str) -> Result<f64, String> {
    let value = number(text)?;
    if value >= 0.0 { Ok(value) } else { Err("it must not be negative".into()) }
}

/// A whole number from one up, which may be written `1e6` or `1_000_000`.
pub(crate) fn count<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    whole_from(1, text)
}

/// The same from zero up.
pub(crate) fn whole<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    whole_from(0, text)
}

fn whole_from<T: TryFrom<u64>>(least: u64, text: &str) -> Result<T, String> {
    let whole = match text.trim().replace('_', "").parse::<u64>() {
        Ok(whole) => Some(whole),
        Err(_) => match number(text)? {
            value if value >= u64::MAX as f64 => return Err("it is too large".into()),
            // Beyond 2⁵³ the arithmetic of an expression rounds, which would merge two seeds.
            value if least == 0 && value >= 2_f64.powi(53) => {
                return Err("write a number this large in digits".into());
            }
            value => (value >= 0.0 && value.fract() == 0.0).then_some(value as u64),
        },
    };
    match whole.filter(|&whole| whole >= least) {
        Some(whole) => T::try_from(whole).map_err(|_| "it is too large".into()),
        None => Err(format!("it must be a whole number, {least} or more")),
    }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    named: &'a [(&'a str, f64)],
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self { rest: text, depth: 0, named: &[] }
    }

    fn take(&mut self, wanted: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, wanted: char) -> Result<(), String> {
        if self.take(wanted) { Ok(()) } else { Err(self.unexpected(&format!("`{wanted}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> String {
        match self.rest.trim().chars().take(20).collect::<String>() {
            found if found.is_empty() => format!("{wanted} is missing at the end"),
            found => format!("expected {wanted} at `{found}`"),
        }
    }

    fn finish(&mut self) -> Result<(), String> {
        if self.take(',') {
            return Err("write a decimal with a point, as 0.5, and a list as [1,2,3]".into());
        }
        if self.rest.is_empty() { Ok(()) } else { Err(self.unexpected("an operator")) }
    }

    fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, String>,
    ) -> Result<T, String> {
        if self.depth == DEEPEST {
            return Err(format!("it nests deeper than the limit of {DEEPEST}"));
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn list(&mut self, values: &mut Vec<f64>) -> Result<(), String> {
        self.expect('[')?;
        while !self.take(']') {
            if self.rest.starts_with('[') {
                self.nested(|reader| reader.list(values))?;
            } else {
                values.push(self.finite()?);
            }
            if !self.take(',') {
                return self.expect(']');
            }
        }
        Ok(())
    }

    /// `rot_x(angle)`, `rot_y(angle)`, `rot_z(angle)` or `rot(axis, angle)`.
    fn turn(&mut self) -> Result<Quaternion<f64>, String> {
        let (name, rest) = self.rest.split_once('(').unwrap_or_default();
        let place =
            ["rot_x", "rot_y", "rot_z", "rot"].iter().position(|&known| known == name.trim());
        let place =
            place.ok_or_else(|| self.unexpected("`rot_x(`, `rot_y(`, `rot_z(` or `rot(`"))?;
        self.rest = rest;
        let mut axis = Vec::new();
        if place < 3 {
            axis.extend((0..3).map(|k| f64::from(k == place)));
        } else {
            self.list(&mut axis)?;
            self.expect(',')?;
        }
        let angle = self.finite()?;
        self.expect(')')?;
        attitude::turn(&axis, angle)
    }

    fn finite(&mut self) -> Result<f64, String> {
        let value = self.sum()?;
        if value.is_finite() { Ok(value) } else { Err("it is not a finite number".into()) }
    }

    fn sum(&mut self) -> Result<f64, String> {
        let mut value = self.product()?;
        loop {
            if self.take('+') {
                value += self.product()?;
            } else if self.take('-') || self.take('−') {
                value -= self.product()?;
            } else {
                return Ok(value);
            }
        }
    }

    fn product(&mut self) -> Result<f64, String> {
        let mut value = self.signed()?;
        loop {
            if self.take('*') {
                value *= self.signed()?;
            } else if self.take('/') {
                value /= self.signed()?;
            } else {
                return Ok(value);
            }
        }
    }

    fn signed(&mut self) -> Result<f64, String> {
        self.nested(|reader| {
            if reader.take('-') || reader.take('−') {
                return Ok(-reader.signed()?);
            }
            if reader.take('+') {
                return reader.signed();
            }
            let base = reader.atom()?;
            let value = if reader.take('^') { Number::pow(base, reader.signed()?) } else { base };
            Ok(value * reader.unit())
        })
    }

    /// The factor that follows a number directly, as in `120deg` and `2pi`.
    fn unit(&mut self) -> f64 {
        let before = self.rest;
        if self.take('°') {
            return PI / 180.0;
        }
        constant(self.word()).unwrap_or_else(|| {
            self.rest = before;
            1.0
        })
    }

    fn word(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        let end = self.rest.find(|c: char| !c.is_alphabetic()).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        word
    }

    fn atom(&mut self) -> Result<f64, String> {
        if self.take('(') {
            let value = self.sum()?;
            return self.expect(')').map(|()| value);
        }
        let goes_on =
            |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || "_.[(".contains(c));
        let read = |&(name, value): &(&str, f64)| {
            Some((self.rest.strip_prefix(name).filter(|rest| !goes_on(rest))?, value))
        };
        if let Some((rest, value)) = self.named.iter().find_map(read) {
            self.rest = rest;
            return Ok(value);
        }
        let word = self.word();
        if word.is_empty() {
            return self.literal();
        }
        if let Some(value) = constant(word) {
            return Ok(value);
        }
        let function = match word.to_lowercase().as_str() {
            "true" => return Ok(1.0),
            "false" => return Ok(0.0),
            "nan" | "inf" | "infinity" => return Err("it is not a finite number".into()),
            "sqrt" => f64::sqrt,
            "sin" => Number::sin,
            "cos" => Number::cos,
            "tan" => Number::tan,
            "asin" => Number::asin,
            "acos" => Number::acos,
            "atan" => Number::atan,
            "exp" => Number::exp,
            "ln" => Number::ln,
            _ => return Err(format!("`{word}` is no number; write one as 0.5, 120deg or pi/2")),
        };
        self.expect('(')?;
        let argument = self.sum()?;
        self.expect(')').map(|()| function(argument))
    }

    fn literal(&mut self) -> Result<f64, String> {
        let bytes = self.rest.as_bytes();
        let digits = |from: usize| {
            let is_part = |byte: &&u8| byte.is_ascii_digit() || b"._".contains(byte);
            from + bytes[from..].iter().take_while(is_part).count()
        };
        let mut end = digits(0);
        if let Some(b'e' | b'E') = bytes.get(end) {
            end = digits(end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-'))));
        }
        let value = self.rest[..end].replace('_', "").parse();
        let value = value.map_err(|_| self.unexpected("a number"))?;
        self.rest = &self.rest[end..];
        Ok(value)
    }
}

fn constant(word: &str) -> Option<f64> {
    match word.to_lowercase().as_str() {
        "pi" | "π" => Some(PI),
        "tau" => Some(TAU),
        "deg" => Some(PI / 180.0),
        "rad" => Some(1.0),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_people_write() {
        let cases = [
            ("0.1", 0.1),
            (" -1e-3 ", -1e-3),
            ("120deg", 120_f64.to_radians()),
            ("-90 °", -PI / 2.0),
            ("pi/2", PI / 2.0),
            ("3pi/4", 3.0 * PI / 4.0),
            ("-2^2", -4.0),
            ("2^3^2", 512.0),
            ("1 - 2 - 3", -4.0),
            ("sqrt(2) * (1 + 1)", 2.0 * 2_f64.sqrt()),
            ("1_000", 1000.0),
        ];
        for (text, wanted) in cases {
            assert_eq!(number(text), Ok(wanted), "{text}");
        }
        assert_eq!(value("[[1, 2], [pi, 4,]]"), Ok(Value::List(vec![1.0, 2.0, PI, 4.0])));
        assert_eq!(
            formula("2pi / w[1] + tau * sqrt(s)", &[("w[1]", 2.0), ("tau", 3.0), ("s", 4.0)]),
            Ok(PI + 6.0)
        );
        assert_eq!(range("0..=180deg"), Ok((0.0, PI)));
        assert_eq!(count::<usize>("1e6"), Ok(1_000_000));
    }

    #[test]
    fn refuses_the_rest() {
        let deep = "(".repeat(100_000);
        for text in ["", "0,5", "nan", "1/0", "1e999", "1 2", "1.2.3", "3cm", "1e", "[1 2]", &deep]
        {
            assert!(value(text).is_err(), "{text}");
        }
        for text in ["0", "-1", "1.5", "1e30"] {
            assert!(count::<u64>(text).is_err(), "{text}");
        }
    }
}
