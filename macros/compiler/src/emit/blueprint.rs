//! The static that describes a model to the run time. It is built as text and parsed once, which
//! in an unoptimised macro is many times faster than `quote!`.

use super::kernels::kernels;
use super::literal::{float, slice, strings};
use crate::derive::{Derived, Role};
use crate::interface::{Declaration, EventRule, Figure, Hint, Interface, members};
use crate::listing::Listing;

fn declarations(list: &[Declaration]) -> String {
    slice(list, |Declaration { name, doc, shape, defaults, angle, guess, hint, .. }| {
        let defaults = slice(defaults, |&value| float(value));
        let hint = match hint {
            None => "None".into(),
            Some(Hint::Toggle) => "Some(rt::Hint::Toggle)".into(),
            Some(Hint::Slider(low, high)) => format!("Some(rt::Hint::slider({low:?}, {high:?}))"),
        };
        format!(
            "rt::Declaration {{ name: {name:?}, doc: {doc:?}, shape: &{shape:?}, \
             defaults: {defaults}, angle: {angle}, guess: {guess}, hint: {hint} }}"
        )
    })
}

fn event(EventRule { label, trigger, writes, stops, .. }: &EventRule) -> String {
    format!(
        "rt::EventRule {{ label: {label:?}, trigger: rt::Trigger::{trigger:?}, \
         writes: &{writes:?}, stops: {stops} }}"
    )
}

fn figure(Figure { shape, label, color }: &Figure) -> String {
    format!("rt::Figure {{ shape: rt::Shape::{shape:?}, label: {label:?}, color: {color:?} }}")
}

fn named(declaration: &Declaration) -> (String, &Declaration) {
    (declaration.name.clone(), declaration)
}

/// `0 x, 1..4 theta`: where each name lies in its bank.
fn places<'a>(names: impl Iterator<Item = (String, &'a Declaration)>) -> String {
    let mut next = 0;
    let place = |(name, declaration): (String, &Declaration)| {
        let first = next;
        next += declaration.members();
        if declaration.shape.is_empty() {
            format!("{first} {name}")
        } else {
            format!("{first}..{next} {name}")
        }
    };
    names.map(place).collect::<Vec<_>>().join(", ")
}

/// The native code, under a key to its inputs.
fn readable(name: &str, model: &Interface, derived: &Derived, code: &str) -> String {
    let velocities = model.coordinates.iter().map(|coordinate| (coordinate.velocity(), coordinate));
    let state =
        model.coordinates.iter().map(named).chain(velocities).chain(model.states.iter().map(named));
    let mut text =
        format!("// The kernels of {name}. `V` is one number, or one to each SIMD lane.\n");
    if members(&model.coordinates) + members(&model.states) > 0 {
        text += &format!("// state: {}\n", places(state));
    }
    if !(model.parameters.is_empty() && model.discretes.is_empty()) {
        text += &format!(
            "// held: {}\n",
            places(model.parameters.iter().chain(&model.discretes).map(named))
        );
    }
    if derived.hoisted > 0 {
        text += &format!(
            "// held {}..{}: the outputs of Hoist\n",
            derived.held - derived.hoisted,
            derived.held
        );
    }
    if derived.kernel(Role::Derivative).is_some() && !code.contains("struct Derivative;") {
        text += "// Derivative is not compiled to native code: it runs from its tape.\n";
    }
    text + code
}

fn listing(listing: &Listing, model: &Interface, rust: &str) -> String {
    let Listing { text, latex, formulas, sympy, hamiltonian, operations } = listing;
    let dependencies = slice(&model.dependencies.entries, |(name, reads)| {
        format!("({name:?}, {})", strings(reads))
    });
    format!(
        "rt::Listing {{ text: {text:?}, latex: {latex:?}, formulas: {}, sympy: {sympy:?}, \
         rust: {rust:?}, hamiltonian: {hamiltonian:?}, dependencies: {dependencies}, \
         operations: {operations} }}",
        strings(formulas),
    )
}

/// The items of the generated module, which knows the run time as `rt`.
pub(crate) fn module(
    name: &str,
    doc: &str,
    digest: u64,
    model: &Interface,
    derived: &Derived,
    equations: &Listing,
) -> String {
    let is_plain = derived.held == members(&model.parameters) + derived.hoisted;
    let kernels = kernels(derived, is_plain && model.delays.is_empty());
    let requirements = slice(&model.requirements, |requirement| {
        format!(
            "rt::Requirement {{ text: {:?}, reads: {} }}",
            requirement.text,
            strings(&requirement.reads)
        )
    });
    let constraints = slice(&derived.rows, |row| {
        let label = &model.constraints[row.constraint].label;
        format!("rt::ConstraintRow {{ label: {label:?}, positional: {} }}", row.positional)
    });
    let fields = [
        ("name", format!("{name:?}")),
        ("doc", format!("{doc:?}")),
        ("digest", format!("{digest}")),
        ("parameters", declarations(&model.parameters)),
        ("coordinates", declarations(&model.coordinates)),
        ("states", declarations(&model.states)),
        ("discretes", declarations(&model.discretes)),
        ("outputs", declarations(&model.outputs)),
        ("captured", model.captures.len().to_string()),
        ("switches", strings(&derived.switches)),
        ("hoisted", derived.hoisted.to_string()),
        ("requirements", requirements),
        ("constraints", constraints),
        ("events", slice(&model.events, event)),
        ("delays", strings(model.delays.iter().map(|delay| &delay.label))),
        ("figures", slice(&model.figures, figure)),
        ("dimensions", model.dimensions.to_string()),
        ("quadratic", derived.quadratic.to_string()),
        ("autonomous", derived.autonomous.to_string()),
        ("conservative", derived.conservative.to_string()),
        ("kernels", kernels.list),
        ("recurrences", kernels.recurrences.into()),
        ("listing", listing(equations, model, &readable(name, model, derived, &kernels.code))),
    ];
    let fields = fields.map(|(field, value)| format!("{field}: {value},\n")).concat();
    format!(
        "{}\npub(super) type Direct = {};\n\
         static BLUEPRINT: rt::Blueprint = rt::Blueprint {{\n{fields}}};\n\
         static DEFINITION: rt::Lazy = rt::Lazy::new(&BLUEPRINT);\n\
         #[inline] pub(super) fn definition() -> &'static rt::Definition {{ DEFINITION.get() }}\n\
         pub(super) fn equations() -> rt::Equations {{ rt::typed::equations(&BLUEPRINT) }}\n",
        kernels.code, kernels.direct
    )
}
