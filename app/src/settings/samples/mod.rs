//! `--samples-from FILE`: a table with a column for each input and a row for each sample, however it was saved.

mod header;
mod notation;
mod records;
mod rows;
#[cfg(test)]
mod tests;
mod unit;

use std::path::Path;

use leastaction::AnyModel;

use super::{Context, degrees, text};
use crate::error::{Error, Result};
use header::Header;
use records::Sheet;

/// The largest file, in bytes: some ten million rows.
const LARGEST: u64 = 512 << 20;

/// The values of one input.
#[derive(Debug)]
pub(crate) struct Listed {
    /// As the model spells it.
    pub name: String,
    pub values: Vec<f64>,
    has_unit: bool,
}

#[derive(Debug)]
struct Table {
    columns: Vec<Listed>,
    /// Each as it follows the file's name.
    warnings: Vec<String>,
}

pub(crate) fn read(path: &Path, model: &AnyModel, context: &Context) -> Result<Vec<Listed>> {
    let inputs = model
        .parameters()
        .iter()
        .chain(model.series())
        .filter(|variable| variable.kind().is_input());
    let names: Vec<&str> = inputs.map(|variable| variable.name()).collect();
    let Table { columns, warnings } = parse(&text::read(path, LARGEST)?, &names)
        .map_err(|fault| Error::input(format!("{}{fault}", path.display())))?;
    warnings.iter().for_each(|doubt| context.warn(format!("{}{doubt}", path.display())));
    for Listed { name, values, .. } in columns.iter().filter(|column| !column.has_unit) {
        if let Some(doubt) = degrees::in_column(model, name, values) {
            context.warn(format!("{}: {doubt}", path.display()));
        }
    }
    Ok(columns)
}

/// What is wrong, as it follows the file's name. `column` counts from 0.
fn fault(line: usize, column: usize, reason: impl std::fmt::Display) -> String {
    format!(", line {line}, column {}: {reason}", column + 1)
}

fn parse(text: &str, names: &[&str]) -> Result<Table, String> {
    let header = Header::find(text, names)?;
    rows::read(&Sheet::new(text, header.separator), &header)
}

/// Empty cells alone, or the fence of a table that was copied out of Markdown.
fn is_blank(line: &str) -> bool {
    line.starts_with("```") || line.chars().all(|c| c.is_whitespace() || ",;|\"".contains(c))
}
