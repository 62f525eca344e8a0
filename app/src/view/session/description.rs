//! The catalogue, a model and its settings, as the page is told of them.

use leastaction::scene::Hint;
use leastaction::{AnyModel, Equations, Scheme, Variable};
use serde_json::{Value, json};

use super::copies::most_copies;
use super::playback::ROWS_PER_SECOND;
use super::setup::{Setup, inputs};
use crate::catalogue::{Catalogue, Family};
use crate::scene::Framing;

pub(super) fn catalogue(catalogue: &Catalogue) -> Value {
    let family = |family: &Family| json!({ "stem": family.stem, "least": family.sizes.start(), "most": family.sizes.end() });
    let scheme =
        |scheme: &Scheme| json!({ "name": scheme.name(), "adaptive": scheme.is_adaptive() });
    json!({
        "models": catalogue.models().iter().map(AnyModel::name).collect::<Vec<_>>(),
        "families": catalogue.families().iter().map(family).collect::<Vec<_>>(),
        "schemes": Scheme::ALL.iter().map(scheme).collect::<Vec<_>>(),
    })
}

pub(super) fn model(model: &AnyModel, framing: &Framing) -> Value {
    let equations = model.equations();
    json!({
        "name": model.name(),
        "doc": model.doc(),
        "parameters": model.parameters().iter().map(variable).collect::<Vec<_>>(),
        "series": model.series().iter().map(variable).collect::<Vec<_>>(),
        "formulas": equations.map_or(&[][..], Equations::formulas),
        "dependencies": equations.map_or(&[][..], Equations::dependencies),
        "stage": framing.stage,
        "pace": framing.pace,
        "rows_per_second": ROWS_PER_SECOND,
        "most_copies": most_copies(model),
    })
}

fn variable(variable: &Variable) -> Value {
    json!({
        "name": variable.name(),
        "family": variable.family(),
        "doc": variable.doc(),
        "kind": format!("{:?}", variable.kind()).to_lowercase(),
        "angle": variable.is_angle(),
        "toggle": variable.hint() == Some(Hint::Toggle),
        "slider": if let Some(Hint::Slider { low, high, .. }) = variable.hint() { Some([low, high]) } else { None },
    })
}

pub(super) fn settings(setup: &Setup, pace: f64) -> Value {
    let model = setup.model();
    let start = model.projected_at(0.0).map(|point| point.values()).unwrap_or_default();
    let values = model.parameter_values().iter().chain(&start).take(inputs(&model).count());
    json!({
        "values": values.collect::<Vec<_>>(),
        "given": setup.given().collect::<Vec<_>>(),
        "stepping": setup.stepping,
        "copies": setup.copies,
        "spread": setup.spread,
        "varied": setup.varied.iter().flat_map(|(members, _)| members).map(Variable::name).collect::<Vec<_>>(),
        "command": setup.command(20.0 * pace),
    })
}
