//! Uses of parts, and the names that a dot reaches in them.

use std::collections::BTreeMap;

use heck::ToUpperCamelCase;

use super::scope::{Binding, Meaning};
use super::value::indexed;
use super::{Checker, NOT_FIELDS, names};
use crate::diagnostics::{Site, counted, likeliest};
use crate::interface::Instance;
use crate::limits;
use crate::parse::NO_FIELDS;
use crate::parse::syntax::{Expression, Form, Member, Name, Source, Use};

/// The uses that share a name: one, or a family.
#[derive(Default)]
pub(super) struct Uses {
    rank: usize,
    /// The frame of each, unless it was a mistake.
    frames: BTreeMap<Vec<usize>, Option<usize>>,
    /// Whether a subscript was a mistake, so that a gap is not news.
    spoiled: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn use_part(&mut self, usage: &'a Use, doc: &str) -> Option<()> {
        let (name, indices) = (&usage.member.name, self.indices(&usage.member.indices));
        let family = self.uses_named(&usage.member);
        let Some(indices) = indices else {
            self.uses[family?].spoiled = true;
            return None;
        };
        let path = self.scope.qualified(&indexed(&name.text, &indices));
        let family = family?;
        if indices.len() != self.uses[family].rank {
            let rank = counted(self.uses[family].rank, "subscript");
            return self.fail(
                usage.member.site,
                format!("`{}` was first declared with {rank}", name.text),
            );
        }
        if self.uses[family].frames.contains_key(&indices) {
            let looped = indices.is_empty() && self.scope.depth() > 0;
            let hint =
                if looped { format!("; in a loop, write `{}[i]`", name.text) } else { "".into() };
            return self.fail(usage.member.site, format!("`{path}` is already declared{hint}"));
        }
        // In Rust a family has a member for every subscript up to the greatest.
        let room = indices.iter().fold(1, |room: usize, index| room.saturating_mul(index + 1));
        let count = room.max(self.interface.instances.len() + 1);
        self.within_limit(count, limits::PARTS, "uses of parts", usage.member.site)?;
        self.within_limit(indices.len(), limits::RANK, "subscripts", usage.member.site)?;
        let (kind, frame) = match &usage.source {
            Source::Part(part) => (part.text.clone(), self.instantiate(part, usage, &path)),
            Source::Urdf(file) => {
                (name.text.to_upper_camel_case(), self.robot(*file, usage, &path))
            }
        };
        self.interface.instances.push(Instance { path, kind, doc: doc.into() });
        self.uses[family].frames.insert(indices, frame);
        frame.map(drop)
    }

    fn uses_named(&mut self, member: &'a Member) -> Option<usize> {
        let name = &member.name;
        match self.scope.own(&name.text).map(|binding| &binding.meaning) {
            Some(&Meaning::Uses(family)) => return Some(family),
            Some(Meaning::Spoiled) => return None,
            _ => self.vacant(name, 0)?,
        }
        if NOT_FIELDS.contains(&name.text.as_str()) {
            return self.fail(
                name.site,
                format!("`{}` cannot be the name of a field in Rust; choose another", name.text),
            );
        }
        self.uses.push(Uses { rank: member.indices.len(), ..Uses::default() });
        self.scope.bind_outermost(&name.text, Meaning::Uses(self.uses.len() - 1));
        Some(self.uses.len() - 1)
    }

    fn instantiate(&mut self, name: &Name, usage: &'a Use, path: &str) -> Option<usize> {
        let values = self.each(&usage.arguments, Self::evaluate);
        let (binding, part) = match self.scope.find(&name.text).cloned() {
            Some(binding @ Binding { meaning: Meaning::Part(part), .. }) => (binding, part),
            Some(Binding { meaning: Meaning::Spoiled, .. }) => return None,
            _ => {
                let parts = self.scope.names(|meaning| matches!(meaning, Meaning::Part(_)));
                let hint = match likeliest(&name.text, parts) {
                    Some(likely) => format!("did you mean `{likely}`?"),
                    None if name.text == "urdf" => "write `urdf(\"robot.urdf\")`".into(),
                    None => format!(
                        "declare it first, with `part {}(…) {{ … }}` or an `include`",
                        name.text
                    ),
                };
                return self.fail(name.site, format!("unknown part `{}`; {hint}", name.text));
            }
        };
        if usage.arguments.len() != part.parameters.len() {
            let (wanted, given) =
                (counted(part.parameters.len(), "argument"), usage.arguments.len());
            return self
                .fail(usage.site, format!("`{}` takes {wanted}, and is given {given}", name.text));
        }
        let values = values?;
        for parameter in &part.parameters {
            self.interface.dependencies.add(&format!("{path}.{}", parameter.text), &self.reads);
        }
        self.within_use(usage, path, Some(&binding), |checker| {
            for (parameter, value) in part.parameters.iter().zip(values) {
                checker.bind(parameter, Some(Meaning::Argument(value)));
            }
            names::survey(&part.body, checker.scope.frame(), &mut checker.declared);
            checker.statements(&part.body);
            Some(())
        })
    }

    /// Runs `body` in a new frame, and gives that. Its mistakes name the `use`.
    pub(super) fn within_use(
        &mut self,
        usage: &Use,
        path: &str,
        part: Option<&Binding<'_>>,
        body: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<usize> {
        let (depth, outer_context) = self.contexts.get(&self.instance).cloned().unwrap_or_default();
        self.within_limit(depth + 1, limits::PART_DEPTH, "parts within one another", usage.site)?;
        let place =
            self.tokens[usage.site.first].place.as_ref().map(|place| format!(" at {place}"));
        let context = format!(" (in `{}`{})", self.text(usage.site), place.unwrap_or_default());
        let outer = self.scope.enter_frame(path, part);
        let (frame, outer_instance) = (self.scope.frame(), self.instance);
        self.contexts.insert(frame, (depth + 1, context + &outer_context));
        self.instance = frame;
        let done = body(self);
        self.instance = outer_instance;
        self.scope.leave(outer);
        done.map(|()| frame)
    }

    /// What a plain or a dotted name is bound to. There is nothing for a plain name that is not in sight,
    /// or for any other expression.
    pub(super) fn bound(&mut self, source: &'a Expression) -> Option<Option<Binding<'a>>> {
        match &source.form {
            Form::Name(name) => Some(self.scope.find(name).cloned()),
            Form::Field(owner, name) => self.field(owner, name).map(Some),
            _ => Some(None),
        }
    }

    /// `owner.name`
    pub(super) fn field(&mut self, owner: &'a Expression, name: &Name) -> Option<Binding<'a>> {
        let frame = self.frame_of(owner)?;
        self.member_of(frame, owner, name)
    }

    fn member_of(&mut self, frame: usize, owner: &Expression, name: &Name) -> Option<Binding<'a>> {
        if let Some(binding) = self.scope.member(frame, &name.text) {
            return Some(binding.clone());
        }
        let (owner, text) = (self.text(owner.site), &name.text);
        let elements = self.elements.keys().filter(|key| key.0 == frame).map(|key| key.1);
        let mut known: Vec<&str> = self.scope.members(frame).chain(elements).collect();
        known.sort_unstable();
        let hint = match (self.elements.get(&(frame, text)), likeliest(text, known.iter().copied()))
        {
            (Some(&inner), _) if self.scope.member(inner, "position").is_some() => {
                format!("; write `{owner}.{text}.position` or `{owner}.{text}.rotation`")
            }
            (Some(_), _) => "; that joint is fixed".into(),
            (None, Some(likely)) => format!("; did you mean `{likely}`?"),
            (None, None) if known.len() <= 8 && !known.is_empty() => {
                format!("; it has `{}`", known.join("`, `"))
            }
            _ => String::new(),
        };
        self.fail(name.site, format!("`{owner}` has no value called `{text}`{hint}"))
    }

    /// The frame of what stands before a dot.
    pub(super) fn frame_of(&mut self, owner: &'a Expression) -> Option<usize> {
        let (base, indices) = owner.unsubscripted();
        let binding = match &base.form {
            Form::Field(outer, name) => {
                let frame = self.frame_of(outer)?;
                match self.elements.get(&(frame, &name.text)).filter(|_| indices.is_empty()) {
                    Some(&element) => return Some(element),
                    None => Some(self.member_of(frame, outer, name)?),
                }
            }
            _ => self.bound(base)?,
        };
        let Some(Binding { name, meaning: Meaning::Uses(family), .. }) = binding else {
            self.evaluate(owner)?;
            return self.fail(Site::at(owner.site.last + 1), NO_FIELDS);
        };
        let (indices, Uses { rank, frames, spoiled }) =
            (self.indices(indices)?, &self.uses[family]);
        let message = match frames.get(&indices) {
            Some(&frame) => return frame,
            None if *spoiled => return None,
            None if indices.len() != *rank => {
                format!("`{name}` takes {}", counted(*rank, "subscript"))
            }
            None => format!("`{}` is out of range, or not declared yet", indexed(name, &indices)),
        };
        self.fail(owner.site, message)
    }
}
