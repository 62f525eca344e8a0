//! The flags that commands share, to be flattened into each command's own.

mod attitude;
pub(crate) mod degrees;
pub(crate) mod effect;
mod inputs;
mod integration;
mod picture;
pub(crate) mod samples;
pub(crate) mod scenario;
mod table;
pub(crate) mod text;
pub(crate) mod value;
pub(crate) mod variation;

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::OnceLock;

use leastaction::{AnyModel, Kind, Variable};

pub(crate) use inputs::InputFlags;
pub(crate) use integration::{Integrate, IntegrationFlags, StartFlags, Stepping};

use crate::catalogue::{Catalogue, is_model_file};
use crate::error::{Error, Result};
use crate::output::{OutputFile, Units, note, warn};
use crate::plot::{PICTURE_FORMATS, PictureFile};
use picture::PictureFlags;
use scenario::Origins;
use table::TableFile;

/// What every command is given beside its own flags.
pub(crate) struct Context<'a> {
    pub catalogue: &'a Catalogue,
    /// Whether standard output is to be JSON.
    pub json: bool,
    /// Which flags came from a scenario file.
    pub origins: &'a Origins,
    /// Whether another process of the same job gives the warnings about the settings.
    pub is_quiet: bool,
    /// The model that the command has loaded, which knows whether its tables were read beyond their ends.
    pub loaded: &'a OnceLock<AnyModel>,
}

impl Context<'_> {
    pub(crate) fn warn(&self, message: String) {
        if !self.is_quiet {
            warn(message);
        }
    }

    /// Warns of a flag, given with its value, and says where in a scenario it stands.
    pub(crate) fn warn_of(&self, flag: &str, message: &str) {
        self.warn(self.origins.about(flag, message));
    }

    /// Warns if a flag gives an angle numbers, `written` between commas, that are likely degrees.
    pub(crate) fn check_angle(&self, flag: &str, model: &AnyModel, name: &str, written: &str) {
        degrees::in_flag(model, name, written).inspect(|doubt| self.warn_of(flag, doubt));
    }
}

/// The name that the user typed to start this program.
pub(crate) fn program_name() -> String {
    let path = std::env::args_os().next().unwrap_or_default();
    Path::new(&path).file_stem().map_or("leastaction".into(), |stem| stem.to_string_lossy().into())
}

/// Which model, and with what values.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct ModelFlags {
    /// The model's name, or a FILE.model; it may be left out if the program holds only one
    pub model: Option<String>,
    /// Set a parameter or a starting value: `l=0.5`, `a=120deg`, `a=pi/2`, `m=[1,2,3]`, `R=rot_x(0.3)`
    #[arg(long, value_name = "NAME=VALUE", help_heading = "Model")]
    pub set: Vec<Assignment>,
    /// Take a table's points from a CSV file: its first column, and its second or the one named
    #[arg(long, value_name = "NAME=FILE[:COLUMN]", help_heading = "Model")]
    pub table: Vec<TableFile>,
}

impl ModelFlags {
    /// The model with this name, and with every `--table`.
    pub(crate) fn tabulated(&self, name: Option<&str>, context: &Context) -> Result<AnyModel> {
        let mut model = match name.filter(|name| is_model_file(name)) {
            Some(path) => AnyModel::from_file(path)?,
            None => context.catalogue.find(name)?,
        };
        model
            .source_warnings()
            .for_each(|doubt| context.warn(doubt.trim_start_matches("warning: ").into()));
        model.renew_tables();
        self.table.iter().try_for_each(|table| table.fill(&mut model, context))?;
        context.loaded.get_or_init(|| model.clone());
        Ok(model)
    }

    /// The model, with every `--table` and `--set` applied in order.
    pub(crate) fn load(&self, context: &Context) -> Result<AnyModel> {
        let mut model = self.tabulated(self.model.as_deref(), context)?;
        for (variable, value) in self.given(&model, context)? {
            model.assign(&variable, value);
        }
        Ok(model)
    }

    /// The model as [`load`](Self::load) gives it, with the noise of a seed. Says how runs to `until` are integrated,
    /// if that is not as the flags have it.
    pub(crate) fn load_to_run(
        &self,
        seed: u64,
        (flags, until): (&IntegrationFlags, f64),
        context: &Context,
    ) -> Result<AnyModel> {
        let mut model = self.load(context)?;
        model.set_seed(seed);
        // Whatever is wrong with the settings is for the run itself to say.
        if let Ok(method) = flags.stepping.method()?.for_model(&model, flags.from, until) {
            flags.announce(method, context);
        }
        Ok(model)
    }

    /// The model as [`load`](Self::load) gives it, for an analysis that leaves its noise out. Says so if it has any.
    pub(crate) fn load_without_noise(&self, context: &Context) -> Result<AnyModel> {
        let model = self.load(context)?;
        if model.has_noise() {
            note("the model's noise is left out");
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
            let values = assignment.value.for_members(members);
            let values = values.map_err(|why| Error::input(format!("{flag}: {why}")))?;
            model.clone().set_each(&name, &values).map_err(refuse)?;
            let written = assignment.text.split_once('=').unwrap_or_default().1;
            context.check_angle(&flag, model, &name, written);
            given.extend(members.iter().cloned().zip(values));
        }
        Ok(given)
    }
}

/// The series, or the members of the family, that a flag names.
pub(crate) fn series<'a>(model: &'a AnyModel, flag: &str, name: &str) -> Result<&'a [Variable]> {
    let refuse = |cause: String| Error::input(format!("{flag} {name}: {cause}"));
    let known = model.series().iter().flat_map(|series| [series.family(), series.name()]);
    let unknown = |_| refuse(leastaction::Error::unknown("name", name.trim(), known).to_string());
    let members = model.find(name.trim()).map_err(unknown)?;
    if members[0].kind() == Kind::Parameter {
        return Err(refuse("it is a parameter, not a series".into()));
    }
    Ok(members)
}

/// The names of what a flag asks to be reported: a series, the members of a family, or a statistic of each.
pub(crate) fn tracked(model: &AnyModel, flag: &str, text: &str) -> Result<Vec<String>> {
    let statistic = leastaction::__private::split_statistic(text);
    let named = |member: &Variable| match statistic {
        Some((function, _)) => format!("{function}({})", member.name()),
        None => member.name().to_owned(),
    };
    let name = statistic.map_or(text, |call| call.1);
    Ok(series(model, flag, name)?.iter().map(named).collect())
}

/// The names in a list, which commas part unless they stand within brackets.
pub(crate) fn names(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let parts = |character| {
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        character == ',' && depth == 0
    };
    list.split(parts).map(str::trim).collect()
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

/// The seed of a command that draws nothing of its own.
#[derive(Clone, Copy, Debug, clap::Args)]
pub(crate) struct Seed {
    /// The seed of the model's noise, and of the draws in its events
    #[arg(long, value_name = "S", default_value = "0", value_parser = value::whole::<u64>, help_heading = "Model")]
    pub seed: u64,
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
    #[command(flatten)]
    picture: PictureFlags,
}

impl OutputFlags {
    /// The file of `--out`, checked: call this before the work starts.
    pub(crate) fn data_file(&self, extensions: &[&str]) -> Result<Option<OutputFile>> {
        self.out.as_deref().map(|path| OutputFile::check("--out", path, extensions)).transpose()
    }

    /// The file of `--plot`, checked: call this before the work starts.
    pub(crate) fn picture_file(&self, context: &Context) -> Result<Option<PictureFile>> {
        let Some(path) = &self.plot else {
            self.picture
                .any()
                .inspect(|flag| context.warn(format!("{flag} has no effect without --plot")));
            return Ok(None);
        };
        let file = OutputFile::check("--plot", path, PICTURE_FORMATS)?;
        Ok(Some(PictureFile { file, style: self.picture.style(context)? }))
    }

    pub(crate) fn units(&self, model: &AnyModel) -> Units {
        Units::new(model, self.degrees)
    }
}
