//! The flags that commands share, to be flattened into each command's own.

pub(crate) mod samples;
pub(crate) mod scenario;
pub(crate) mod text;
pub(crate) mod value;
pub(crate) mod variation;

use std::path::{Path, PathBuf};
use std::str::FromStr;

use leastaction::{AnyModel, Kind, Method, Scheme, Variable};

use crate::catalogue::Catalogue;
use crate::error::{Error, Result};
use crate::output::{OutputFile, Units};
use scenario::Origins;

/// What every command is given beside its own flags.
pub(crate) struct Context<'a> {
    pub catalogue: &'a Catalogue,
    /// Whether standard output is to be JSON.
    pub json: bool,
    /// Which flags came from a scenario file.
    pub origins: &'a Origins,
}

/// The name that the user typed to start this program.
pub(crate) fn program_name() -> String {
    let path = std::env::args_os().next().unwrap_or_default();
    Path::new(&path).file_stem().map_or("leastaction".into(), |stem| stem.to_string_lossy().into())
}

/// Which model, and with what values.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct ModelFlags {
    /// The model's name; it may be left out if the program holds only one
    pub model: Option<String>,
    /// Set a parameter or a starting value: `l=0.5`, `a=120deg`, `a=pi/2`, `m=[1,2,3]`
    #[arg(long, value_name = "NAME=VALUE", help_heading = "Model")]
    pub set: Vec<Assignment>,
}

impl ModelFlags {
    /// The model, with every `--set` applied in order.
    pub(crate) fn load(&self, context: &Context) -> Result<AnyModel> {
        let mut model = context.catalogue.find(self.model.as_deref())?;
        for (variable, value) in self.given(&model, context)? {
            model.assign(&variable, value);
        }
        Ok(model)
    }

    /// What `--set` gives to each of a model's variables, in order.
    pub(crate) fn given(
        &self,
        model: &AnyModel,
        context: &Context,
    ) -> Result<Vec<(Variable, f64)>> {
        let mut given = Vec::new();
        for assignment in &self.set {
            let flag = format!("--set {}", assignment.text);
            let refuse = |error| Error::input(format!("{flag}: {error}"));
            let name = context.origins.spelling(&flag, &assignment.name, model);
            let members = model.find(&name).map_err(refuse)?;
            let values = assignment.value.for_members(members.len());
            model.clone().set_each(&name, &values).map_err(refuse)?;
            given.extend(members.iter().cloned().zip(values));
        }
        Ok(given)
    }
}

/// The series, or the members of the family, that a flag names.
pub(crate) fn series<'a>(model: &'a AnyModel, flag: &str, name: &str) -> Result<&'a [Variable]> {
    let refuse = |cause: String| Error::input(format!("{flag} {name}: {cause}"));
    let members = model.find(name.trim()).map_err(|error| refuse(error.to_string()))?;
    if members[0].kind() == Kind::Parameter {
        return Err(refuse("it is a parameter, not a series".into()));
    }
    Ok(members)
}

/// One `NAME=VALUE`.
#[derive(Clone, Debug)]
pub(crate) struct Assignment {
    pub name: String,
    pub value: value::Value,
    text: String,
}

impl FromStr for Assignment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = split_name(text, "NAME=VALUE")?;
        Ok(Self { name, value: value::value(value)?, text: text.to_owned() })
    }
}

/// Splits `NAME=REST`, and takes the spaces out of the name. `form` is shown if there is no name.
pub(crate) fn split_name<'a>(text: &'a str, form: &str) -> Result<(String, &'a str), String> {
    match text.split_once('=') {
        Some((name, rest)) if !name.trim().is_empty() => {
            Ok((name.split_whitespace().collect(), rest.trim()))
        }
        _ => Err(format!("write it as {form}")),
    }
}

/// Over what time to integrate, and how.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Integration")]
pub(crate) struct IntegrationFlags {
    /// The time at which to start
    #[arg(long, value_name = "T0", default_value = "0", value_parser = value::number, allow_hyphen_values = true)]
    pub from: f64,
    /// The time at which to end, which may be below T0 [default: T0 + 10; in lyapunov, poincare and
    /// chaos, T0 + 1000]
    #[arg(long, value_name = "T", value_parser = value::number, allow_hyphen_values = true)]
    pub until: Option<f64>,
    #[command(flatten)]
    pub stepping: MethodFlags,
}

impl IntegrationFlags {
    /// The end of the run; without `--until`, ten units of time after its start.
    pub(crate) fn until(&self) -> f64 {
        self.until.unwrap_or(self.from + 10.0)
    }

    pub(crate) fn method(&self) -> Method {
        self.stepping.method()
    }

    pub(crate) fn project(&self) -> bool {
        self.stepping.project
    }
}

/// The threads of a command that makes many runs.
#[derive(Clone, Copy, Debug, clap::Args)]
pub(crate) struct Threads {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "K", value_parser = value::count::<usize>)]
    threads: Option<usize>,
}

impl Threads {
    /// How many were asked for, or 0 for one on each core.
    pub(crate) fn count(self) -> usize {
        self.threads.unwrap_or(0)
    }
}

/// The method and its step control.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Integration")]
pub(crate) struct MethodFlags {
    #[arg(long, value_name = "NAME", value_parser = scheme, help = method_help())]
    pub method: Option<Scheme>,
    /// The relative and absolute tolerance of an adaptive method [default: 1e-9]
    #[arg(long, value_name = "X", value_parser = value::positive)]
    pub tol: Option<f64>,
    /// The relative tolerance alone
    #[arg(long, value_name = "X", value_parser = value::non_negative)]
    pub rtol: Option<f64>,
    /// The absolute tolerance alone
    #[arg(long, value_name = "X", value_parser = value::non_negative)]
    pub atol: Option<f64>,
    /// A fixed step, in place of a tolerance
    #[arg(long, value_name = "H", value_parser = value::positive, conflicts_with_all = ["tol", "rtol", "atol"])]
    pub step: Option<f64>,
    /// Give up after this many steps
    #[arg(long, value_name = "N", value_parser = value::count::<u64>)]
    pub max_steps: Option<u64>,
    /// Move a start that is off the constraints onto them
    #[arg(long)]
    pub project: bool,
}

impl MethodFlags {
    pub(crate) fn method(&self) -> Method {
        let mut method = self.method.map_or_else(Method::default, Method::new);
        if let Some(tolerance) = self.tol {
            method = method.tol(tolerance);
        }
        if let Some(tolerance) = self.rtol {
            method = method.rtol(tolerance);
        }
        if let Some(tolerance) = self.atol {
            method = method.atol(tolerance);
        }
        if let Some(step) = self.step {
            method = method.step(step);
        }
        if let Some(steps) = self.max_steps {
            method = method.max_steps(steps);
        }
        method
    }
}

fn scheme(name: &str) -> Result<Scheme, String> {
    name.trim().to_lowercase().replace('_', "-").parse().map_err(|error| format!("{error}"))
}

fn method_help() -> String {
    let names: Vec<_> = Scheme::ALL.iter().map(Scheme::to_string).collect();
    format!("The integrator: {} [default: {}]", names.join(", "), Scheme::default())
}

/// Where results go, beside standard output.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputFlags {
    /// Write the data to a file, in the format of its extension
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Draw a picture, in the format of its extension
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,
    /// Show angles in degrees, in tables and pictures
    #[arg(long)]
    pub degrees: bool,
}

impl OutputFlags {
    /// The file of `--out`, checked: call this before the work starts.
    pub(crate) fn data_file(&self, extensions: &[&str]) -> Result<Option<OutputFile>> {
        self.out.as_deref().map(|path| OutputFile::check("--out", path, extensions)).transpose()
    }

    /// The file of `--plot`, checked: call this before the work starts.
    pub(crate) fn picture_file(&self, extensions: &[&str]) -> Result<Option<OutputFile>> {
        self.plot.as_deref().map(|path| OutputFile::check("--plot", path, extensions)).transpose()
    }

    pub(crate) fn units(&self, model: &AnyModel) -> Units {
        Units::new(model, self.degrees)
    }
}
