//! `--samples-from FILE`: a table with a column for each input and a row for each sample, however it was saved.

mod header;
mod notation;
#[cfg(test)]
mod tests;

use std::path::Path;

use leastaction::AnyModel;

use super::text;
use crate::error::{Error, Result};
use header::{Column, Header};
use notation::Notation;

/// The largest file, in bytes: some ten million rows.
const LARGEST: u64 = 512 << 20;

/// Each input's name as the model spells it, with its values.
pub(crate) type Listed = Vec<(String, Vec<f64>)>;

pub(crate) fn read(path: &Path, model: &AnyModel) -> Result<Listed> {
    let inputs = model
        .parameters()
        .iter()
        .chain(model.series())
        .filter(|variable| variable.kind().is_input());
    let names: Vec<&str> = inputs.map(|variable| variable.name()).collect();
    parse(&text::read(path, LARGEST)?, &names)
        .map_err(|fault| Error::input(format!("{}{fault}", path.display())))
}

/// What is wrong, as it follows the file's name. `column` counts from 0.
fn fault(line: usize, column: usize, reason: impl std::fmt::Display) -> String {
    format!(", line {line}, column {}: {reason}", column + 1)
}

fn parse(text: &str, names: &[&str]) -> Result<Listed, String> {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !is_blank(line));
    let header = Header::find(lines.clone(), names)?;
    // Files that were joined end to end repeat their header.
    let rows = lines.filter(|&(number, line)| {
        number > header.line
            && !is_comment(line)
            && line.trim_start_matches('\u{feff}') != header.text
    });

    let cells = rows.clone().flat_map(|(_, line)| header.cells(line).zip(&header.columns));
    let notation = Notation::of(
        cells.filter(|(_, column)| matches!(column, Column::Input { .. })).map(|(cell, _)| cell),
        header.separator,
    );
    let mut values = vec![Vec::new(); header.columns.len()];
    for (number, line) in rows {
        read_row(&header, line, notation, &mut values)
            .map_err(|(column, reason)| fault(number, column, reason))?;
    }
    if values.iter().all(Vec::is_empty) {
        return Err(format!(": there are no rows under the header on line {}", header.line));
    }
    let named = header.columns.iter().zip(values).filter_map(|(column, values)| match column {
        Column::Input { name, .. } => Some((name.to_string(), values)),
        _ => None,
    });
    Ok(named.collect())
}

/// Empty cells alone, or the fence of a table that was copied out of Markdown.
fn is_blank(line: &str) -> bool {
    line.starts_with("```") || line.chars().all(|c| c.is_whitespace() || ",;|\"".contains(c))
}

/// A spreadsheet's `#DIV/0!`, `#N/A` and `####` are not comments, but values that went wrong.
fn is_comment(line: &str) -> bool {
    line.trim_start_matches([' ', '\t', '"']).strip_prefix('#').is_some_and(|rest| {
        !rest.starts_with(|c: char| c == '#' || c.is_uppercase() || !c.is_ascii())
    })
}

fn read_row(
    header: &Header,
    line: &str,
    notation: Notation,
    values: &mut [Vec<f64>],
) -> Result<(), (usize, String)> {
    let mut cells = header.cells(line);
    let nameless = |cell: &str| {
        format!(
            "`{}` has no name above it; if it is the end of a decimal, write 0.5 for 0,5",
            notation::excerpt(cell)
        )
    };
    for (i, (column, values)) in header.columns.iter().zip(values).enumerate() {
        match (column, cells.next().unwrap_or("")) {
            (Column::Input { name, .. }, "") => return Err((i, format!("{name} has no value"))),
            (Column::Input { name, unit }, cell) => values.push(
                notation.read(cell, *unit).map_err(|reason| (i, format!("{name}: {reason}")))?,
            ),
            (Column::Nameless, cell) if !cell.is_empty() => return Err((i, nameless(cell))),
            _ => {}
        }
    }
    match (header.columns.len()..).zip(cells).find(|(_, cell)| !cell.is_empty()) {
        Some((i, cell)) => Err((i, nameless(cell))),
        None => Ok(()),
    }
}
