//! `part`, `use` and `include`.

use super::cursor::{Cursor, Parsed};
use super::syntax::{Action, Part, Source, Use};
use super::token::Kind;

impl Cursor<'_> {
    pub(super) fn part(&mut self) -> Parsed<Action> {
        let name = self.name()?;
        let parameters = if self.peek().is("(") { self.list("(", Self::name)? } else { Vec::new() };
        Ok(Action::Part(Part { name, parameters, body: self.block()? }))
    }

    pub(super) fn usage(&mut self) -> Parsed<Action> {
        let (first, member) = (self.place - 1, self.member()?);
        self.expect_in("=", "use upper = Link([0, 0]);")?;
        let name = self.name()?;
        let (source, arguments) = if !self.peek().is("(") {
            (Source::Part(name), Vec::new())
        } else if name.text == "urdf" && self.token(self.place + 1).kind == Kind::String {
            self.within("(", |cursor| {
                let (file, mut root) = (cursor.place, Vec::new());
                cursor.place += 1;
                while cursor.peek().kind == Kind::Element {
                    cursor.place += 1;
                }
                while cursor.eat(",") && !cursor.at_close() {
                    root.push(cursor.expression()?);
                }
                Ok((Source::Urdf(file), root))
            })?
        } else {
            (Source::Part(name), self.list("(", Self::expression)?)
        };
        Ok(Action::Use(Use { member, source, arguments, site: self.since(first) }))
    }

    pub(super) fn include(&mut self) -> Parsed<Action> {
        if self.peek().kind != Kind::String {
            return self.expected("the name of a file, as in `include \"link.model\";`");
        }
        self.place += 1;
        // A file that could not be read has no tokens, and has been reported.
        Ok(Action::Include(if self.peek().is("{") { self.block()? } else { Vec::new() }))
    }
}
