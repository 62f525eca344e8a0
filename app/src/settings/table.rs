//! `--table NAME=FILE` and `--table NAME=FILE:COLUMN`.

use std::path::Path;
use std::str::FromStr;

use leastaction::AnyModel;

use super::samples::{self, Wanted};
use super::{Context, split_name};
use crate::error::{Error, Result};
use crate::output::short;

#[derive(Clone, Debug)]
pub(crate) struct TableFile {
    name: String,
    source: String,
    pub text: String,
}

impl FromStr for TableFile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, source) = split_name(text, "NAME=FILE or NAME=FILE:COLUMN")?;
        Ok(Self { name, source: source.into(), text: text.into() })
    }
}

impl TableFile {
    /// Reads the points, and gives them to the model's table.
    pub(crate) fn fill(&self, model: &mut AnyModel, context: &Context) -> Result {
        let refuse = |error| Error::input(format!("--table {}: {error}", self.text));
        if model.tables().all(|(name, ..)| name != self.name) {
            return model.set_table(&self.name, []).map_err(refuse);
        }
        // A colon may also be part of the file's own name, as after a drive's letter.
        let (path, wanted) = match self.source.rsplit_once(':') {
            Some((path, column))
                if !Path::new(&self.source).exists() && Path::new(path).exists() =>
            {
                (Path::new(path), Wanted::Named(column.trim()))
            }
            _ => (Path::new(&self.source), Wanted::Second),
        };
        let table = samples::read_columns(path, wanted, context)?;
        let [arguments, values] = [0, 1].map(|k| &table.columns[k].values);
        if let Some(k) = (1..arguments.len()).find(|&k| arguments[k] <= arguments[k - 1]) {
            let does = if arguments[k] == arguments[k - 1] { "repeats" } else { "falls from" };
            return Err(Error::input(format!(
                "{}, line {}: the argument {} {does} that on line {}; the arguments of a table must rise",
                path.display(),
                table.lines[k],
                short(arguments[k]),
                table.lines[k - 1]
            )));
        }
        let points = arguments.iter().copied().zip(values.iter().copied());
        model.set_table(&self.name, points).map_err(refuse)
    }
}
