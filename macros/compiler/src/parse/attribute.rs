//! Doc comments and the viewer's hints.

use super::cursor::{Cursor, Parsed};
use super::syntax::{Attributes, Control};
use super::token::Kind;
use crate::diagnostics::likeliest;

/// Adds one `#[doc]` attribute, less the space that follows `///`.
pub(super) fn append_doc(doc: &mut String, line: &str) {
    if !doc.is_empty() {
        doc.push('\n');
    }
    doc.push_str(line.strip_prefix(' ').unwrap_or(line).trim_end());
}

impl Cursor<'_> {
    pub(super) fn attributes(&mut self) -> Parsed<Attributes> {
        let mut attributes = Attributes::default();
        while self.eat("#") {
            self.within("[", |cursor| cursor.attribute(&mut attributes))?;
        }
        Ok(attributes)
    }

    fn attribute(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        // A `$meta` fragment arrives in brackets of its own.
        if self.peek().is("(") {
            return self.within("(", |cursor| cursor.attribute(attributes));
        }
        let name = self.name()?;
        match name.text.as_str() {
            "doc" => {
                self.expect("=")?;
                if self.peek().kind != Kind::String {
                    return self.expected("a string");
                }
                append_doc(&mut attributes.doc, &self.peek().text);
                self.place += 1;
            }
            "toggle" => attributes.control = Some((Control::Toggle, name.site)),
            "slider" => {
                let ends =
                    if self.at_close() { Vec::new() } else { self.list("(", Self::expression)? };
                let Ok(ends) = ends.try_into() else {
                    return self
                        .fail(name.site, "a slider has two ends, as in `#[slider(0.1, 2)]`");
                };
                attributes.control = Some((Control::Slider(ends), name.site));
            }
            unknown => {
                let hint = match likeliest(unknown, ["slider", "toggle"]) {
                    Some(known) => format!("did you mean `{known}`?"),
                    None => "a statement takes `#[slider(low, high)]` or `#[toggle]`".into(),
                };
                return self.fail(name.site, format!("unknown attribute `{unknown}`; {hint}"));
            }
        }
        Ok(())
    }
}
