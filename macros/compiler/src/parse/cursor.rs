//! A place among the tokens, and the small steps that every rule of the grammar takes from it.

use super::syntax::Name;
use super::token::{Kind, Token, written};
use crate::diagnostics::{Diagnostics, Site};
use crate::limits;

/// A rule did not match, and its mistake has been reported.
#[derive(Debug)]
pub(super) struct Reported;

pub(super) type Parsed<T> = Result<T, Reported>;

pub(super) struct Cursor<'a> {
    /// Balanced in its brackets, and ended by [`Kind::End`].
    pub tokens: &'a [Token],
    pub place: usize,
    pub depth: usize,
    pub diagnostics: &'a mut Diagnostics,
}

impl<'a> Cursor<'a> {
    pub fn peek(&self) -> &'a Token {
        self.token(self.place)
    }

    pub fn token(&self, place: usize) -> &'a Token {
        &self.tokens[place.min(self.tokens.len() - 1)]
    }

    /// The place after the token or bracketed group at `place`.
    pub fn after(&self, place: usize) -> usize {
        match self.token(place).kind {
            Kind::Open(close) => close + 1,
            _ => place + 1,
        }
    }

    pub fn here(&self) -> Site {
        Site::at(self.place)
    }

    /// Everything from `first` to the last token taken.
    pub fn since(&self, first: usize) -> Site {
        Site::between(first, self.place.saturating_sub(1).max(first))
    }

    pub fn at_close(&self) -> bool {
        matches!(self.peek().kind, Kind::Close | Kind::End)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().is(text);
        self.place += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    /// Like [`expect`](Self::expect), but shows the form of the statement in its message.
    pub fn expect_in(&mut self, text: &str, example: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`, as in `{example}`")) }
    }

    pub fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        let token = self.peek();
        let found = match token.kind {
            Kind::String => "a string".into(),
            Kind::End => "the end of the model".into(),
            _ => format!("`{}`", written(std::slice::from_ref(token), |_| None)),
        };
        self.fail(self.here(), format!("expected {what}, found {found}"))
    }

    pub fn fail<T>(&mut self, site: Site, message: impl Into<String>) -> Parsed<T> {
        self.diagnostics.report(site, message);
        Err(Reported)
    }

    pub fn name(&mut self) -> Parsed<Name> {
        if !self.peek().is_name() {
            return self.expected("a name");
        }
        let name = Name { text: self.peek().text.clone(), site: self.here() };
        self.place += 1;
        Ok(name)
    }

    /// Runs a rule that may come back to itself.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            let message = format!("this nests deeper than the limit of {}", limits::NESTING);
            return self.fail(self.here(), message);
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    /// Runs a rule on all that a pair of brackets holds.
    pub fn within<T>(
        &mut self,
        open: &str,
        rule: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let close = self.after(self.place) - 1;
        self.expect(open)?;
        let value = rule(self)?;
        if self.place != close {
            return self.expected(&format!("`{}`", self.token(close).text));
        }
        self.place += 1;
        Ok(value)
    }

    /// Any number of items in brackets, with commas between them and perhaps after.
    pub fn list<T>(&mut self, open: &str, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.within(open, |cursor| {
            let mut items = Vec::new();
            while !cursor.at_close() {
                items.push(item(cursor)?);
                if !cursor.at_close() {
                    cursor.expect(",")?;
                }
            }
            Ok(items)
        })
    }

    /// One or more items with commas between them, and perhaps one before the `;`.
    pub fn separated<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") && !self.peek().is(";") {
            items.push(item(self)?);
        }
        Ok(items)
    }
}
