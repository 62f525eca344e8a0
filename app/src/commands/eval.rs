//! `eval`: the equations' values at one state.

use leastaction::{AnyModel, Kind, Point, Variable};
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Context, examples};
use crate::error::Result;
use crate::output::{Table, Units, by_rows, matrix_table, print_json, print_text, warn};
use crate::settings::{ModelFlags, value};

/// Evaluate the mass matrix, forcing, derivative and Jacobians at the starting state
#[derive(clap::Args)]
#[command(after_help = examples(&["eval double-pendulum --set a=90deg --set b_dot=-1"]))]
pub(super) struct Eval {
    #[command(flatten)]
    model: ModelFlags,
    /// The time at which to evaluate
    #[arg(long, value_name = "T", default_value = "0", value_parser = value::number, allow_hyphen_values = true)]
    time: f64,
    /// Move a state that is off the constraints onto them
    #[arg(long)]
    project: bool,
    /// Show angles in degrees in the table of the state; the matrices stay in radians
    #[arg(long, help_heading = "Output")]
    degrees: bool,
}

type Matrix = Vec<Vec<f64>>;

#[derive(Serialize)]
struct Report<'a> {
    model: &'a str,
    t: f64,
    /// The names of the state vector, which order the derivative and both Jacobians' rows.
    variables: Vec<&'a str>,
    /// The names that order the mass matrix, the forcing and the momenta.
    #[serde(skip)]
    displacements: Vec<&'a str>,
    parameters: Vec<&'a str>,
    state: &'a [f64],
    derivative: Vec<f64>,
    mass_matrix: Matrix,
    forcing: Vec<f64>,
    momenta: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    energy: Option<f64>,
    outputs: Map<String, Value>,
    jacobian: Matrix,
    parameter_jacobian: Matrix,
}

impl Eval {
    pub(super) fn execute(self, context: &Context) -> Result {
        let model = self.model.load(context)?;
        let point = if self.project { model.projected_at(self.time) } else { model.at(self.time) }?;
        let report = Report::new(&model, &point);
        for name in report.undefined() {
            warn(format!("{name} is not finite at this state"));
        }
        if context.json {
            print_json(&report)
        } else {
            print_text(report.tables(&Units::new(&model, self.degrees)).join("\n"))
        }
    }
}

impl<'a> Report<'a> {
    fn new(model: &'a AnyModel, point: &'a Point) -> Self {
        let (size, values, forcing) = (point.state().len(), point.values(), point.forcing());
        let outputs = model.series().iter().filter(|series| series.kind() == Kind::Output);
        let of_kind = |kind| model.series().iter().filter(move |series| series.kind() == kind);
        let has_rotations = model.series().iter().any(Variable::is_quaternion);
        let displacements = of_kind(if has_rotations { Kind::Velocity } else { Kind::Coordinate });
        Self {
            displacements: displacements.map(Variable::name).collect(),
            model: model.name(),
            t: point.time(),
            variables: model.series()[..size].iter().map(Variable::name).collect(),
            parameters: model.parameters().iter().map(Variable::name).collect(),
            state: point.state(),
            derivative: point.derivative().as_slice().to_vec(),
            mass_matrix: by_rows(point.mass_matrix().as_slice(), forcing.len()),
            forcing: forcing.as_slice().to_vec(),
            momenta: point.momenta().as_slice().to_vec(),
            energy: point.energy(),
            outputs: outputs.map(|one| (one.name().into(), values[one.index()].into())).collect(),
            jacobian: by_rows(point.jacobian().as_slice(), size),
            parameter_jacobian: by_rows(point.parameter_jacobian().as_slice(), size),
        }
    }

    fn undefined(&self) -> impl Iterator<Item = String> {
        let matrices =
            [("jacobian", &self.jacobian), ("parameter_jacobian", &self.parameter_jacobian)];
        let matrices =
            matrices.into_iter().filter(|(_, rows)| rows.iter().flatten().any(|v| !v.is_finite()));
        let outputs =
            self.outputs.iter().filter(|(_, value)| value.is_null()).map(|(name, _)| name.clone());
        let energy = self.energy.filter(|energy| !energy.is_finite()).map(|_| "energy".to_owned());
        matrices.map(|(name, _)| format!("part of {name}")).chain(outputs).chain(energy)
    }

    fn tables(&self, units: &Units) -> Vec<String> {
        let mut state = Table::new(["variable", "value", "derivative"]);
        for ((name, value), rate) in self.variables.iter().zip(self.state).zip(&self.derivative) {
            state.numbers(units.label(name), [value, rate].map(|x| x * units.scale(name)));
        }
        let mut tables = vec![state.to_string()];
        let coordinates = &self.displacements;
        let mechanics: Matrix =
            self.forcing.iter().zip(&self.momenta).map(|(f, p)| vec![*f, *p]).collect();
        tables.extend(matrix_table("mass matrix", coordinates, coordinates, &self.mass_matrix));
        tables.extend(matrix_table(
            "coordinate",
            coordinates,
            &["forcing", "momentum"],
            &mechanics,
        ));
        tables.extend(matrix_table("jacobian", &self.variables, &self.variables, &self.jacobian));
        tables.extend(matrix_table(
            "parameter jacobian",
            &self.variables,
            &self.parameters,
            &self.parameter_jacobian,
        ));
        let outputs = self
            .outputs
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_f64().unwrap_or(f64::NAN)));
        let outputs: Vec<_> = outputs.chain(self.energy.map(|energy| ("energy", energy))).collect();
        if !outputs.is_empty() {
            let mut table = Table::new(["output", "value"]);
            outputs.into_iter().for_each(|(name, value)| table.numbers(name, [value]));
            tables.push(table.to_string());
        }
        tables
    }
}
