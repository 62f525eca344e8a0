//! A file of numbers whose columns have any names, or none: the points of a table, or an overlay.

use std::cmp::Reverse;

use super::header::{Column, Contents, Header, SEARCHED, SEPARATORS, is_label, is_row_number};
use super::notation::{Notation, excerpt};
use super::records::{Record, Sheet};
use super::rows::{self, is_comment};
use super::unit::bare;
use super::{Table, is_blank, unit};

/// Which columns are wanted beside the first.
#[derive(Clone, Copy)]
pub(crate) enum Wanted<'a> {
    Second,
    /// By its name, or by its number from 1.
    Named(&'a str),
    /// All that hold numbers.
    All,
}

/// The first column, and then those that are wanted.
pub(super) fn parse(text: &str, wanted: Wanted) -> Result<Table, String> {
    let top = &text[..text.split_inclusive('\n').take(2 * SEARCHED).map(str::len).sum()];
    let sheets = SEPARATORS.iter().rev().map(|&separator| Sheet::new(top, separator));
    let sheet = sheets.max_by_key(fitness).expect("there are separators");
    let records = Vec::from_iter(sheet.records(1).filter(|record| !is_blank(record.text)));
    let first = records.iter().position(is_row).ok_or(
        ": no row with two numbers was found; it needs a column of arguments and one of values",
    )?;
    let (above, row) = (&records[..first], &records[first]);
    let Heading { record, units, next_line } = Heading::find(&sheet, above, row);

    let mut cells = Vec::from_iter(record.iter().flat_map(Record::cells).map(str::to_owned));
    let has_header = !cells.is_empty();
    if has_header && row.width() == cells.len() + 1 && row.text.starts_with('"') {
        // R gives the names of its rows no cell in the header.
        let is_all_quoted = row.text.matches('"').count() == 2 * row.width();
        cells.splice(..0, (!is_all_quoted).then(String::new));
    }
    if !has_header {
        cells.resize(row.width(), String::new());
    }
    let named = |(i, cell): (usize, &String)| {
        let (name, unit) = unit::split(cell).map_or((&**cell, None), |(a, b)| (a, Some(b)));
        let below = units.as_ref().and_then(|units| Some(bare(units.cells().nth(i)?)));
        let name = if name.is_empty() { format!("column {}", i + 1) } else { name.into() };
        (name, unit.or(below).filter(|unit| !unit.is_empty()).map(str::to_owned))
    };
    let names = Vec::from_iter(cells.iter().enumerate().map(named));

    let is_index = |&i: &usize| {
        has_header && filled(row) > i + 2 && (is_row_number(i, &cells[i]) || is_label(&cells[i]))
    };
    let argument = (0..cells.len() - 1).take_while(is_index).count();
    let values = match wanted {
        Wanted::Second => vec![argument + 1],
        Wanted::Named(name) => vec![place(name, &cells, &names, argument)?],
        Wanted::All => (argument + 1..names.len())
            .filter(|&i| row.cells().nth(i).is_some_and(Notation::is_number))
            .collect(),
    };

    let mut warnings = Vec::new();
    let column = |i: usize| match names.get(i) {
        Some((name, unit)) if i == argument || values.contains(&i) => {
            let factor = unit.as_deref().and_then(unit::factor);
            warnings.extend(unit.iter().filter(|_| factor.is_none()).map(|unit| {
                format!(": {name} is in `{}`; its numbers are taken as they stand", excerpt(unit))
            }));
            Column::Input { name, unit: factor }
        }
        _ if has_header && i > argument && cells[i].is_empty() => Column::Nameless,
        _ => Column::Label,
    };
    let header = Header {
        contents: Contents::Inputs,
        line: record.as_ref().map_or(0, |record| record.line),
        next_line,
        text: record.as_ref().map_or("", |record| record.text).into(),
        separator: sheet.separator,
        columns: (0..cells.len()).map(column).collect(),
    };
    let mut table = rows::read(&Sheet::new(text, header.separator), &header)?;
    if !matches!(wanted, Wanted::All) {
        table.warnings.append(&mut warnings);
    }
    Ok(table)
}

/// How many records hold two numbers, and how little else they hold.
fn fitness(sheet: &Sheet) -> (usize, Reverse<usize>) {
    let (mut rows, mut other) = (0, 0);
    for record in sheet.records(1).filter(|record| numbers(record) >= 2) {
        let words = record.cells().filter(|cell| !Notation::is_number(cell));
        (rows, other) = (rows + 1, other + words.map(str::len).sum::<usize>());
    }
    (rows, Reverse(other))
}

fn numbers(record: &Record) -> usize {
    record.cells().filter(|cell| Notation::is_number(cell)).count()
}

/// How many cells it has, up to the last that is not empty.
fn filled(record: &Record) -> usize {
    let cells = record.cells().enumerate().filter(|(_, cell)| !cell.is_empty());
    cells.last().map_or(0, |(i, _)| i + 1)
}

fn begins_with_number(record: &Record) -> bool {
    record.cells().next().is_some_and(Notation::is_number)
}

/// Whether it holds two numbers or more, after at most one label.
fn is_row(record: &Record) -> bool {
    let is_labelled = || {
        record.cells().next().is_some_and(|label| !label.is_empty())
            && numbers(record) + 1 == filled(record)
    };
    !is_comment(record.text)
        && numbers(record) >= 2
        && (begins_with_number(record) || is_labelled())
}

/// What stands above the rows.
struct Heading<'s> {
    /// The names of the columns, if they have any.
    record: Option<Record<'s>>,
    /// A record of units under those.
    units: Option<Record<'s>>,
    next_line: usize,
}

impl<'s> Heading<'s> {
    /// From the records `above` the first good `row`. Any that begin with a number, below the names, are bad rows.
    fn find(sheet: &'s Sheet, above: &[Record], row: &Record) -> Self {
        let heading = |record: &Record| {
            let cells = sheet.header(record.line)?.rejoined();
            // Any sentence has several words, and a comment may have commas.
            let must_match = sheet.separator == ' ' || is_comment(record.text);
            let is_r = row.text.starts_with('"') && filled(&cells) + 1 == filled(row);
            let fits =
                if must_match { filled(&cells) == filled(row) || is_r } else { filled(&cells) > 1 };
            let lacks_argument = filled(&cells) == 2 && cells.cells().next() == Some("");
            (fits && !lacks_argument && !begins_with_number(&cells)).then_some(cells)
        };
        let (comments, plain): (Vec<_>, Vec<_>) =
            above.iter().partition(|record| is_comment(record.text));
        let mut found = Vec::from_iter(plain.iter().copied().filter_map(heading));
        // Under a header of words, a record with a number is a bad row.
        if found.iter().any(|names| numbers(names) == 0 && filled(names) >= filled(row)) {
            found.retain(|names| numbers(names) == 0);
        }
        if found.is_empty() {
            found.extend(comments.into_iter().filter_map(heading).next_back());
        }
        let Some(last) = found.pop() else {
            let first = plain.into_iter().find(|it| {
                it.width() > 1
                    && (begins_with_number(it) || numbers(it) > 0 && it.width() == row.width())
            });
            return Self { record: None, units: None, next_line: first.unwrap_or(row).line };
        };
        let next_line = last.next_line();
        let has_units =
            last.cells().any(|cell| !cell.is_empty() && unit::factor(bare(cell)).is_some());
        match found.pop().filter(|names| has_units && filled(names) == filled(row)) {
            Some(names) => Self { record: Some(names), units: Some(last), next_line },
            None => Self { record: Some(last), units: None, next_line },
        }
    }
}

/// The place of the column that a user names.
fn place(
    name: &str,
    cells: &[String],
    names: &[(String, Option<String>)],
    argument: usize,
) -> Result<usize, String> {
    let exactly = |i: &usize| cells[*i] == name || names[*i].0 == name;
    let loosely = |i: &usize| names[*i].0.to_lowercase() == name.to_lowercase();
    let mut found = Vec::from_iter((0..cells.len()).filter(exactly));
    if found.is_empty() {
        found.extend((0..cells.len()).filter(loosely));
    }
    let by_number = name.parse().ok().filter(|number| (1..=cells.len()).contains(number));
    match (&found[..], by_number.map(|number: usize| number - 1)) {
        (&[i], _) | (&[], Some(i)) if i > argument => Ok(i),
        (&[_], _) | (&[], Some(_)) => Err(format!(
            ": the values must stand to the right of the arguments, and `{name}` does not"
        )),
        ([], None) => {
            let known = Vec::from_iter(names.iter().take(20).map(|(name, _)| excerpt(name)));
            Err(format!(": it has no column `{name}`; there are {}", known.join(", ")))
        }
        _ => Err(format!(": several columns are called `{name}`; give the number of one")),
    }
}
