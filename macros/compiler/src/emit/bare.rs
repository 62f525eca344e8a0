//! The module of a model where there is no standard library: plain functions, with no description.

use leastaction_runtime::{Description, Role, Table};

use crate::diagnostics::Mistake;
use crate::export::{Kernels, Language, Syntax};
use crate::interface::Interface;
use crate::parse::MODEL_NAME;

/// The fields of the run time's `Definition`.
const FUNCTIONS: [(&str, Role); 9] = [
    ("start", Role::Start),
    ("derivative", Role::Derivative),
    ("jacobian", Role::Jacobian),
    ("mass_matrix", Role::MassMatrix),
    ("forcing", Role::Forcing),
    ("momenta", Role::Momenta),
    ("energy", Role::Energy),
    ("outputs", Role::Outputs),
    ("inverse_dynamics", Role::InverseDynamics),
];

/// The items of the generated module, which knows the run time as `rt`.
pub(crate) fn bare_module(
    model: &Description,
    interface: &Interface,
) -> Result<String, Vec<Mistake>> {
    let tables = Vec::from_iter(
        model.tables.iter().map(|rule| Table::new(rule.interpolation, &rule.points)),
    );
    let syntax = Syntax { language: Language::Bare, is_single: false };
    let (mut kernels, mut fields) =
        (Kernels::new(syntax, model, &tables, "plain".into()), String::new());
    let needs_std = |site, why: &str| {
        vec![Mistake { site, message: format!("this needs leastaction's `std` feature: {why}") }]
    };
    if let Some(guess) = interface.coordinates.iter().find(|each| each.guess) {
        return Err(needs_std(guess.site, "a start that is guessed with `~` has to be solved for"));
    }
    for (name, role) in FUNCTIONS {
        if let Some(why) = kernels.obstacle(role) {
            let table = kernels.empty_table(role).map(|table| interface.tables[table].site);
            return Err(needs_std(
                interface.delays.first().map(|delay| delay.site).or(table).unwrap_or(MODEL_NAME),
                &why,
            ));
        }
        kernels.entry(name, role, "");
        fields += &format!("{name}: plain_{name}, ");
    }
    Ok(format!(
        "{}\n{}pub(super) type InverseDynamics = ();\n\
         #[inline] pub(super) fn definition() -> &'static rt::Definition {{ &rt::Definition {{ {fields} }} }}\n",
        kernels.text,
        super::kernels::direct_types(|_| None)
    ))
}
