//! Outputs, and the names of constraints and events. Each kind has names of its own, so that
//! `output tension = reaction(tension);` is no clash.

use super::Checker;
use super::quantity::Needs;
use super::scope::Meaning;
use super::value::Value;
use crate::diagnostics::{Site, likeliest};
use crate::interface::Located;
use crate::limits;
use crate::parse::syntax::{Class, Expression, Form, Member};

/// The name of a constraint or an event.
#[derive(Clone, Copy)]
pub(super) struct Label {
    family: usize,
    /// The function that takes it: `reaction`, `touching`, or none.
    reader: &'static str,
    site: Site,
    /// For a plain name that each turn of a loop takes anew, how many blocks enclose it.
    repeated: Option<usize>,
}

impl<'a> Checker<'a> {
    /// Declares a label, and gives it with its indices.
    pub(super) fn label(
        &mut self,
        member: &'a Member,
        reader: &'static str,
        value: Option<Value>,
    ) -> Option<String> {
        let name = &member.name;
        let key = (self.scope.frame(), name.text.as_str());
        let earlier = self.labels.get(&key).copied();
        let again =
            earlier.is_some_and(|label| label.site == name.site) && member.indices.is_empty();
        let family = match earlier {
            Some(label) if label.reader == reader && !again => label.family,
            Some(_) if !again => {
                return self.fail(name.site, format!("`{}` is already declared", name.text));
            }
            _ => self.new_family(member),
        };
        let repeated = again.then(|| self.scope.depth());
        self.labels.insert(key, Label { family, reader, site: name.site, repeated });
        self.join(family, member, value)
    }

    /// `reaction(name)` or `touching(name)`.
    pub(super) fn labelled(
        &mut self,
        reader: &str,
        argument: &'a Expression,
        site: Site,
    ) -> Option<Value> {
        let (base, indices) = argument.unsubscripted();
        let (kind, example) = match reader {
            "reaction" => ("constraint", "constraint rod: x^2 + y^2 = 1;"),
            _ => ("contact", "contact ground: y >= 0, restitution 0;"),
        };
        let (frame, name) = match &base.form {
            Form::Name(name) => (self.scope.frame(), name),
            Form::Field(owner, name) => (self.frame_of(owner)?, &name.text),
            _ => {
                let message = format!("`{reader}` takes the name of a {kind}, as in `{example}`");
                return self.fail(argument.site, message);
            }
        };
        let Some(&label) =
            self.labels.get(&(frame, name.as_str())).filter(|label| label.reader == reader)
        else {
            if self.broken_labels.contains(name.as_str()) {
                return None;
            }
            let known =
                self.labels.iter().filter(|(key, label)| key.0 == frame && label.reader == reader);
            let known = known.map(|(key, _)| key.1);
            let hint = match likeliest(name, known) {
                Some(likely) => format!("did you mean `{likely}`?"),
                None => format!("name one first, as in `{example}`"),
            };
            return self.fail(base.site, format!("no {kind} above is called `{name}`; {hint}"));
        };
        if label
            .repeated
            .is_some_and(|depth| frame != self.scope.frame() || self.scope.depth() < depth)
        {
            let message =
                format!("each turn of a loop has its own `{name}`; name them `{name}[i]`");
            return self.fail(base.site, message);
        }
        let value = self.family_member(label.family, name, base.site, indices)?;
        self.reads.push(format!("{reader}({})", self.scope.full_name(frame, name)).into());
        self.note_origin(value.entries(), site);
        Some(value)
    }

    pub(super) fn output(
        &mut self,
        member: &'a Member,
        source: &'a Expression,
        doc: &str,
    ) -> Option<()> {
        self.reads.clear();
        let value = self.stored(source);
        let value = value.filter(|x| {
            self.forbid(x.entries(), Needs::IMPOSSIBLE, source.site, "an output").is_some()
        });
        let name = self.scope.qualified(&member.name.text);
        let family = match self.outputs.get(&name) {
            Some(&family) => family,
            None => self.first_output(member, doc)?,
        };
        self.interface.dependencies.add(&name, &self.reads);
        self.join(family, member, value)?;
        Some(())
    }

    fn first_output(&mut self, member: &'a Member, doc: &str) -> Option<usize> {
        let name = &member.name;
        self.unreserved(name)?;
        let meaning = self.scope.own(&name.text).map(|binding| &binding.meaning);
        let is_variable =
            matches!(meaning, Some(Meaning::Declared(class, _)) if *class != Class::Constant);
        if is_variable || matches!(meaning, Some(Meaning::Uses(_))) {
            self.vacant(name, 0)?;
        }
        // Later expressions know it by its name, unless a `let` has that.
        let family = self.new_family(member);
        if self.scope.own(&name.text).is_none() {
            self.scope.bind_outermost(&name.text, Meaning::Family(family));
        }
        let full = self.scope.qualified(&name.text);
        self.outputs.insert(full.clone(), family);
        self.interface.outputs.push(Located::plain(full, self.kept(name.site), doc, Vec::new()));
        Some(family)
    }

    pub(super) fn gather_outputs(&mut self) {
        let mut declarations = std::mem::take(&mut self.interface.outputs);
        for declaration in &mut declarations {
            let (name, site) = (&*declaration.name, declaration.site);
            let Some(value) = self.gather(self.outputs[name], name, &[], site) else { continue };
            declaration.item.shape = value.shape().to_vec().into();
            self.mechanism.outputs.extend(value.entries());
            self.within_limit(self.mechanism.outputs.len(), limits::MEMBERS, "outputs", site);
        }
        self.interface.outputs = declarations;
    }
}
