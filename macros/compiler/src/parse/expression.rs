//! Expressions, by precedence climbing. `syn::Expr` will not do, since it reads `^` as XOR.

use leastaction_symbolic::Relation;

use super::cursor::{Cursor, Parsed};
use super::number::value;
use super::syntax::{Expression, Form, Link, Operator, Range};
use super::token::{Kind, Token};

/// What is said of a dot that follows anything but a part.
pub(crate) const NO_FIELDS: &str =
    "there are no methods or fields here: write `sin(x)`, `x^2`, `p[0]`";

/// The operator that a token is, and how tightly it binds.
fn operator(token: &Token) -> Option<(Operator, u8)> {
    if token.kind != Kind::Mark {
        return None;
    }
    Some(match token.text.as_str() {
        "||" => (Operator::Or, 1),
        "&&" => (Operator::And, 2),
        "<" => (Operator::Compare(Relation::Less), 3),
        "<=" => (Operator::Compare(Relation::LessOrEqual), 3),
        ">" => (Operator::Compare(Relation::Greater), 3),
        ">=" => (Operator::Compare(Relation::GreaterOrEqual), 3),
        "==" => (Operator::Compare(Relation::Equal), 3),
        "!=" => (Operator::Compare(Relation::NotEqual), 3),
        "+" => (Operator::Add, 4),
        "-" => (Operator::Subtract, 4),
        "*" => (Operator::Multiply, 5),
        "/" => (Operator::Divide, 5),
        "%" => (Operator::Remainder, 5),
        _ => return None,
    })
}

impl Cursor<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expression> {
        self.tighter_than(0)
    }

    /// An expression with no comparison at its top, for either side of an equation.
    pub(super) fn arithmetic(&mut self) -> Parsed<Expression> {
        self.tighter_than(3)
    }

    pub(super) fn range(&mut self) -> Parsed<Range> {
        let index = self.name()?;
        self.expect_in("in", "i in 0..N")?;
        let from = self.expression()?;
        let inclusive = self.eat("..=");
        if !inclusive {
            self.expect_in("..", "i in 0..N")?;
        }
        Ok(Range { index, from, to: self.expression()?, inclusive })
    }

    /// `[i][j]`, or `[i, j]`, or nothing.
    pub(super) fn indices(&mut self) -> Parsed<Vec<Expression>> {
        let mut indices = Vec::new();
        while self.peek().is("[") {
            indices.extend(self.within("[", |cursor| cursor.separated(Self::expression))?);
        }
        Ok(indices)
    }

    pub(super) fn finish(&self, first: usize, form: Form) -> Expression {
        Expression { form, site: self.since(first) }
    }

    fn tighter_than(&mut self, floor: u8) -> Parsed<Expression> {
        let first = self.place;
        let mut left = self.signed()?;
        while let Some((_, level)) = operator(self.peek()).filter(|(_, level)| *level > floor) {
            let mut links = Vec::new();
            while let Some((operator, _)) = operator(self.peek()).filter(|(_, l)| *l == level) {
                let site = self.here();
                self.place += 1;
                links.push(Link { operator, site, operand: self.tighter_than(level)? });
            }
            left = self.finish(first, Form::Chain(Box::new(left), links));
        }
        Ok(left)
    }

    fn signed(&mut self) -> Parsed<Expression> {
        self.nested(|cursor| {
            let first = cursor.place;
            let form = if cursor.eat("-") {
                Form::Negative(Box::new(cursor.signed()?))
            } else if cursor.eat("!") {
                Form::Not(Box::new(cursor.signed()?))
            } else if cursor.eat("+") {
                return cursor.signed();
            } else {
                return cursor.power();
            };
            Ok(cursor.finish(first, form))
        })
    }

    fn power(&mut self) -> Parsed<Expression> {
        let first = self.place;
        let base = self.atom()?;
        let base = self.suffixes(first, base)?;
        if self.peek().is("**") {
            return self.fail(self.here(), "the power is written `^`, as in `x^2`");
        }
        if !self.eat("^") {
            return Ok(base);
        }
        let exponent = self.signed()?;
        Ok(self.finish(first, Form::Power(Box::new(base), Box::new(exponent))))
    }

    /// The subscripts and the dotted names after `base`, which begins at `first`.
    pub(super) fn suffixes(&mut self, first: usize, mut base: Expression) -> Parsed<Expression> {
        let indices = self.indices()?;
        if !indices.is_empty() {
            base = self.finish(first, Form::Index(Box::new(base), indices));
        }
        if !self.peek().is(".") {
            return Ok(base);
        }
        if !self.token(self.place + 1).is_name() {
            return self.fail(self.here(), NO_FIELDS);
        }
        self.place += 1;
        let (owner, name) = (Box::new(base), self.name()?);
        let form = if self.peek().is("(") {
            Form::FieldCall(owner, name, self.list("(", Self::expression)?)
        } else {
            Form::Field(owner, name)
        };
        let field = self.finish(first, form);
        self.nested(|cursor| cursor.suffixes(first, field))
    }

    fn atom(&mut self) -> Parsed<Expression> {
        let (first, token) = (self.place, self.peek());
        let form = match token.kind {
            Kind::Number => self.number()?,
            Kind::Word if token.is("if") => self.conditional()?,
            Kind::Word | Kind::RawWord => self.name_or_call()?,
            Kind::Open(_) if token.is("[") => Form::Vector(self.list("[", Self::expression)?),
            Kind::Open(_) if token.is("(") => self.within("(", Self::bracketed)?.form,
            _ => return self.expected("an expression"),
        };
        Ok(self.finish(first, form))
    }

    fn bracketed(&mut self) -> Parsed<Expression> {
        let inner = self.expression()?;
        if self.peek().is(",") {
            return self.fail(self.here(), "a vector takes square brackets, as in `[x, y]`");
        }
        Ok(inner)
    }

    fn number(&mut self) -> Parsed<Form> {
        let (site, text) = (self.here(), &self.peek().text);
        let number = value(text).or_else(|why| self.fail(site, why))?;
        self.place += 1;
        Ok(Form::Number(number))
    }

    fn name_or_call(&mut self) -> Parsed<Form> {
        let name = self.name()?;
        if !self.peek().is("(") {
            return Ok(Form::Name(name.text));
        }
        if name.text == "sum" && self.token(self.place + 2).is("in") {
            return self.within("(", |cursor| {
                let range = cursor.range()?;
                cursor.expect_in(",", "sum(i in 0..N, m[i])")?;
                let term = cursor.expression()?;
                cursor.eat(",");
                Ok(Form::Sum(Box::new(range), Box::new(term)))
            });
        }
        Ok(Form::Call(name, self.list("(", Self::expression)?))
    }

    fn conditional(&mut self) -> Parsed<Form> {
        let mut branches = Vec::new();
        while self.eat("if") {
            branches.push((self.expression()?, self.within("{", Self::expression)?));
            self.expect_in("else", "if x > 0 { x } else { 0 }")?;
        }
        Ok(Form::If(branches, Box::new(self.within("{", Self::expression)?)))
    }
}
