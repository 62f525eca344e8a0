//! Which record names the columns, and what parts one cell from the next.

use std::cmp::Reverse;

use super::notation::excerpt;
use super::records::{NO_SEPARATOR, Record, Sheet};
use super::{fault, is_blank, unit};
use crate::suggestion::suggestion;

/// In order of preference.
pub(super) const SEPARATORS: [char; 6] = [NO_SEPARATOR, '\t', ';', ',', '|', ' '];
/// The names of columns that are for people, unless the model has an input so named.
#[rustfmt::skip]
const LABELS: [&str; 12] = [
    "sample", "index", "id", "name", "label", "description",
    "note", "notes", "remark", "remarks", "comment", "comments",
];
/// The header must begin among this many lines that are not blank.
pub(super) const SEARCHED: usize = 100;

pub(super) enum Column<'n> {
    /// With the factor of its unit, if it gives one.
    Input { name: &'n str, unit: Option<f64> },
    /// Labels or remarks.
    Label,
    /// It must stay empty.
    Nameless,
}

/// What a file with a header of the model's names holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Contents {
    /// Values of inputs, of which none may be missing.
    Inputs,
    /// Measurements at some times.
    Measurements,
}

pub(super) struct Header<'n> {
    pub contents: Contents,
    pub line: usize,
    /// The line after it.
    pub next_line: usize,
    pub text: String,
    pub separator: char,
    pub columns: Vec<Column<'n>>,
}

impl<'n> Header<'n> {
    /// The record that names the most inputs, and the fewest other things. Those above it are a title.
    pub fn find(text: &str, names: &[&'n str], contents: Contents) -> Result<Self, String> {
        let lines = (1..).zip(text.lines()).filter(|(_, line)| !is_blank(line));
        // A header that begins on the last line searched may go on below it.
        let reach = lines.clone().take(2 * SEARCHED).last().map_or(0, |(number, _)| number);
        let top = &text[..text.split_inclusive('\n').take(reach).map(str::len).sum()];
        let sheets = SEPARATORS.iter().filter(|&&mark| mark == NO_SEPARATOR || top.contains(mark));
        let sheets: Vec<_> = sheets.map(|&separator| Sheet::new(top, separator)).collect();

        let (mut best, mut next_line) = (None::<(Score, Record, &Sheet)>, 0);
        for (line, text) in lines.take(SEARCHED) {
            let is_data = is_data(text);
            if line < next_line {
                continue;
            }
            // Rows of numbers end the search, lest the lines above a later header be lost as a title.
            if is_data && best.as_ref().is_some_and(|((known, _), ..)| *known > 0) {
                break;
            }
            for sheet in &sheets {
                let Some(record) = sheet.header(line).filter(|record| {
                    record.line == line && (sheet.separator == NO_SEPARATOR || record.width() > 1)
                }) else {
                    continue;
                };
                let record = record.rejoined();
                let score = score(&record, sheet.separator, is_data, names);
                if best.as_ref().is_none_or(|(highest, ..)| score > *highest) {
                    best = Some((score, record, sheet));
                }
            }
            // The later lines of a quoted cell are no header.
            if let Some(((1.., _), _, sheet)) = &best {
                next_line = sheet.header(line).map_or(0, |record| record.next_line());
            }
        }
        let (_, record, sheet) =
            best.ok_or(": it is empty; it needs a header of names, and a row for each sample")?;
        let mut header = Self {
            contents,
            line: record.line,
            next_line: record.next_line(),
            text: record.text.into(),
            separator: sheet.separator,
            columns: columns(&record, names, contents)?,
        };
        if let Some(sheet) = sheets.iter().find(|sheet| header.lacks_row_names(sheet)) {
            header.separator = sheet.separator;
            header.columns.insert(0, Column::Label);
        }
        header.read_units(&Sheet::new(top, header.separator));
        Ok(header)
    }

    /// Takes in the first record under the names, if it holds nothing but their units.
    fn read_units(&mut self, sheet: &Sheet) {
        let first = sheet.records(self.next_line).find(|row| !is_blank(row.text));
        let Some(row) = first.filter(|row| row.width() == self.columns.len()) else { return };
        let factor = |(cell, column): (&str, &Column)| match column {
            Column::Input { unit: None, .. } => unit::alone(cell),
            Column::Input { unit, .. } => unit::alone(cell).filter(|it| Some(*it) == *unit),
            _ => Some(1.0),
        };
        let cells = || row.cells().zip(&self.columns);
        let names_one =
            cells().any(|(cell, it)| matches!(it, Column::Input { .. }) && !cell.is_empty());
        let Some(factors) = cells().map(factor).collect::<Option<Vec<_>>>().filter(|_| names_one)
        else {
            return;
        };
        for ((column, factor), cell) in self.columns.iter_mut().zip(factors).zip(row.cells()) {
            if let Column::Input { unit, .. } = column {
                *unit = unit.or((!["", "-"].contains(&unit::bare(cell))).then_some(factor));
            }
        }
        self.next_line = row.next_line();
    }

    /// R begins each row with its name in quotes, and gives those no cell in the header.
    fn lacks_row_names(&self, sheet: &Sheet) -> bool {
        let is_named = |row: Record| {
            let mut cells = row.cells();
            let name = cells.next().unwrap_or_default();
            row.width() == self.columns.len() + 1
                && row.text.starts_with('"')
                // Were every cell in quotes, the extra one might be half of a decimal.
                && row.text.matches('"').count() < 2 * row.width()
                && !name.contains(['.', ','])
                && cells.last() != Some("")
        };
        let rows = sheet.records(self.next_line).filter(|row| !is_blank(row.text));
        let mut rows = rows.take(SEARCHED / 2).peekable();
        [sheet.separator, NO_SEPARATOR].contains(&self.separator)
            && rows.peek().is_some()
            && rows.all(is_named)
    }
}

/// Two for each input that a record names, or one if its unit is not known; then how unlike a header it is.
type Score = (usize, Reverse<usize>);

fn score(record: &Record, separator: char, is_data: bool, names: &[&str]) -> Score {
    let cells = record.cells().filter(|cell| !cell.is_empty()).take(2 * names.len() + 64);
    let is_name = |name: &str| named(name, names, |_| String::new()).is_ok();
    let (mut known, mut other) = (0, 0);
    for cell in cells {
        match unit::split(cell) {
            Some((name, unit)) if is_name(name) => {
                known += 1 + usize::from(unit::factor(unit).is_some())
            }
            None if is_name(cell) => known += 2,
            _ => other += 1,
        }
    }
    // Words of a title may happen to be names, so a line split at spaces must hold little else.
    let known = if separator == ' ' && 2 * other > known { 0 } else { known };
    // Where no line names anything, the first that looks like a header gets the blame.
    let unlike = 2 * usize::from(is_data) + usize::from([NO_SEPARATOR, ' '].contains(&separator));
    (known, Reverse(if known == 0 { unlike } else { other }))
}

fn is_data(line: &str) -> bool {
    let bare = line.trim_start_matches(['#', ' ']);
    bare.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || ",;|.+-eE\"".contains(c))
        && bare.contains(|c: char| c.is_ascii_digit())
        && !bare.starts_with(['e', 'E'])
}

fn columns<'n>(
    header: &Record,
    names: &[&'n str],
    contents: Contents,
) -> Result<Vec<Column<'n>>, String> {
    let mut seen = std::collections::HashSet::new();
    let column = |(i, cell): (usize, &str)| match input(cell, names, contents) {
        Ok((name, _)) if !seen.insert(name) => {
            Err(fault(header.line, i, format!("{name} has a column already")))
        }
        Ok((name, unit)) => Ok(Column::Input { name, unit }),
        Err(_) if is_label(cell) || is_row_number(i, cell) => Ok(Column::Label),
        Err(_) if cell.is_empty() || cell.starts_with("Unnamed: ") => Ok(Column::Nameless),
        Err(reason) => Err(fault(header.line, i, reason)),
    };
    header.cells().enumerate().map(column).collect()
}

pub(super) fn is_label(cell: &str) -> bool {
    LABELS.iter().any(|label| cell.eq_ignore_ascii_case(label))
}

/// pandas and R leave the first name out, over the labels of the rows, and make one up when they read it.
pub(super) fn is_row_number(column: usize, cell: &str) -> bool {
    cell.is_empty() && column == 0 || cell.starts_with("Unnamed: 0") || cell == "...1"
}

/// The input that a header cell names, and the factor of the unit after the name.
fn input<'n>(
    cell: &str,
    names: &[&'n str],
    contents: Contents,
) -> Result<(&'n str, Option<f64>), String> {
    let hint = |name: &str| {
        let known = if contents == Contents::Inputs {
            "parameter or starting value"
        } else {
            "series, table or parameter"
        };
        let help = suggestion(name, names.iter().copied()).unwrap_or_else(|list| list);
        format!("is no {known}, and the header must name one for each column{help}")
    };
    let Some((name, unit)) = unit::split(cell) else {
        return Ok((named(cell, names, hint)?, None));
    };
    let name = named(name, names, hint)?;
    let factor = unit::factor(unit).ok_or_else(|| {
        format!(
            "`{}` is not an SI unit without a prefix, or deg; give {name} in the model's own unit",
            excerpt(unit)
        )
    })?;
    Ok((name, Some(factor)))
}

/// The input with this name, in any letter case that fits only one.
///
/// `hint` ends the message about an unknown name. It is slow among thousands of names.
fn named<'n>(
    cell: &str,
    names: &[&'n str],
    hint: impl Fn(&str) -> String,
) -> Result<&'n str, String> {
    let written: String = cell.split_whitespace().flat_map(str::chars).take(200).collect();
    if let Some(name) = names.iter().find(|name| **name == written) {
        return Ok(name);
    }
    let lower = cell.split_whitespace().collect::<Vec<_>>().join("_").to_lowercase();
    let spellings = [written.to_lowercase(), lower];
    match names.iter().filter(|name| spellings.contains(&name.to_lowercase())).collect::<Vec<_>>()[..]
    {
        [name] => Ok(name),
        [first, second, ..] => {
            Err(format!("`{written}` could be `{first}` or `{second}`; write it in the same case"))
        }
        [] => Err(format!("`{}` {}", excerpt(cell), hint(&written))),
    }
}
