//! The module that hands a model to the run time. It is built as text and parsed once, which in an
//! unoptimised macro is many times faster than `quote!`.

use leastaction_runtime::{Declaration, Description};

use super::NativeCode;
use super::literal::Literal;
use crate::derive::{Derived, Role};
use crate::interface::{Interface, Located};

/// `0 x, 1..4 theta`: where each name lies in its bank.
fn places<'a>(names: impl Iterator<Item = &'a Located<Declaration>>) -> String {
    let mut next = 0;
    let place = |declaration: &Located<Declaration>| {
        let (first, name) = (next, &declaration.name);
        next += declaration.members();
        if declaration.shape.is_empty() && !declaration.rotation {
            format!("{first} {name}")
        } else {
            format!("{first}..{next} {name}")
        }
    };
    names.map(place).collect::<Vec<_>>().join(", ")
}

/// The native code, under a key to its inputs.
pub(crate) fn readable(name: &str, model: &Interface, derived: &Derived, code: &str) -> String {
    let velocities = model.velocities();
    let state = model.coordinates.iter().chain(&velocities).chain(&model.states);
    let mut text =
        format!("// The kernels of {name}. `V` is one number, or one to each SIMD lane.\n");
    if derived.layout.dimension > 0 {
        text += &format!("// state: {}\n", places(state));
    }
    if !(model.parameters.is_empty() && model.discretes.is_empty()) {
        text += &format!("// held: {}\n", places(model.parameters.iter().chain(&model.discretes)));
    }
    let hoisted = &derived.layout.hoisted;
    if !hoisted.is_empty() {
        text += &format!("// held {}..{}: the outputs of Hoist\n", hoisted.start, hoisted.end);
    }
    if derived.kernel(Role::Derivative).is_some() && !code.contains("struct Derivative;") {
        text += "// Derivative is not compiled to native code: it runs from its tape.\n";
    }
    text + code
}

/// The items of the generated module, which knows the run time as `rt`.
pub(crate) fn module(description: &Description, native: &NativeCode) -> String {
    let NativeCode { types, entries, recurrences, direct, on_demand } = native;
    let (description, entries) = (description.literal(), entries.join(", "));
    format!(
        "{types}{on_demand}\n{direct}\
         static DESCRIPTION: rt::Description = {description};\n\
         static DEFINITION: rt::Lazy = rt::Lazy::new(&DESCRIPTION, &[{entries}], {recurrences});\n\
         #[inline] pub(super) fn definition() -> &'static rt::Definition {{ DEFINITION.get() }}\n"
    )
}
