//! Which line names the columns, and what parts one cell from the next.

use super::fault;
use super::notation::excerpt;
use crate::suggestion::suggestion;

/// In order of preference. A space stands for any run of blanks.
const SEPARATORS: [char; 5] = ['\t', ';', ',', '|', ' '];
/// The names of columns that are for people, unless the model has an input so named.
#[rustfmt::skip]
const LABELS: [&str; 12] = [
    "sample", "index", "id", "name", "label", "description",
    "note", "notes", "remark", "remarks", "comment", "comments",
];
/// The header must be among this many lines.
const SEARCHED: usize = 100;

pub(super) enum Column<'n> {
    /// With the factor of its unit, if it gives one.
    Input { name: &'n str, unit: Option<f64> },
    /// Labels or remarks.
    Label,
    /// It must stay empty.
    Nameless,
}

pub(super) struct Header<'t, 'n> {
    pub line: usize,
    pub text: &'t str,
    /// `'\n'` where there is only one column.
    pub separator: char,
    pub columns: Vec<Column<'n>>,
}

impl<'t, 'n> Header<'t, 'n> {
    /// The line that names the most inputs, and the fewest other things. Those above it are a title.
    pub fn find(
        lines: impl Iterator<Item = (usize, &'t str)>,
        names: &[&'n str],
    ) -> Result<Self, String> {
        let mut best: Option<((usize, _), _, _, _)> = None;
        for (line, text) in lines.take(SEARCHED) {
            // NumPy writes its header as a comment.
            let bare = text.trim_start_matches(['#', ' ']);
            let is_data = split(bare, ' ')
                .all(|cell| cell.chars().all(|c| c.is_ascii_digit() || ",;|.+-eE\"".contains(c)));
            let is_data = is_data
                && bare.contains(|c: char| c.is_ascii_digit())
                && !bare.starts_with(['e', 'E']);
            // Rows of numbers end the search, lest the lines above a later header be lost as a title.
            if is_data && best.is_some_and(|((known, _), ..)| known > 0) {
                break;
            }
            for separator in ['\n']
                .into_iter()
                .chain(SEPARATORS.into_iter().filter(|&separator| bare.contains(separator)))
            {
                let cells = split(bare, separator)
                    .filter(|cell| !cell.is_empty())
                    .take(2 * names.len() + 64);
                let (known, other): (Vec<_>, Vec<_>) =
                    cells.partition(|cell| input(cell, names, |_| String::new()).is_ok());
                // Words of a title may happen to be names, so a line split at spaces must hold little else.
                let known =
                    if separator == ' ' && other.len() > known.len() { 0 } else { known.len() };
                // Where no line names anything, the first that looks like a header gets the blame.
                let unlike =
                    2 * usize::from(is_data) + usize::from(['\n', ' '].contains(&separator));
                let score =
                    (known, std::cmp::Reverse(if known == 0 { unlike } else { other.len() }));
                if best.is_none_or(|(highest, ..)| score > highest) {
                    best = Some((score, line, text, separator));
                }
            }
        }
        let (_, line, text, separator) =
            best.ok_or(": it is empty; it needs a header of names, and a row for each sample")?;
        let mut header = Self { line, text, separator, columns: Vec::new() };
        header.name_columns(names)?;
        Ok(header)
    }

    fn name_columns(&mut self, names: &[&'n str]) -> Result<(), String> {
        let mut seen = std::collections::HashSet::new();
        let hint = |name: &str| suggestion(name, names.iter().copied()).unwrap_or_else(|list| list);
        for (i, cell) in split(self.text.trim_start_matches(['#', ' ']), self.separator).enumerate()
        {
            let is_label = LABELS.iter().any(|label| cell.eq_ignore_ascii_case(label));
            self.columns.push(match input(cell, names, hint) {
                Ok((name, _)) if !seen.insert(name) => {
                    return Err(fault(self.line, i, format!("{name} has a column already")));
                }
                Ok((name, unit)) => Column::Input { name, unit },
                // pandas and R leave the first name out, over the labels of the rows.
                Err(_) if is_label || cell.is_empty() && i == 0 => Column::Label,
                Err(_) if cell.is_empty() => Column::Nameless,
                Err(reason) => return Err(fault(self.line, i, reason)),
            });
        }
        Ok(())
    }

    pub fn cells<'l>(&self, line: &'l str) -> impl Iterator<Item = &'l str> + use<'l> {
        split(line, self.separator)
    }
}

/// The cells of a line, without the blanks and quotes around them. Quotes and brackets hold a cell together.
fn split(line: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut quoted, mut bracketed) = (false, false);
    let cells = line.split(move |c: char| {
        quoted ^= c == '"';
        bracketed = c == '[' || bracketed && c != ']';
        !quoted && !bracketed && (c == separator || separator == ' ' && c == '\t')
    });
    let padding = |c: char| c.is_whitespace() || ['"', '\'', '\u{200b}', '\u{feff}'].contains(&c);
    cells
        .filter(move |cell| separator != ' ' || !cell.is_empty())
        .map(move |cell| cell.trim_matches(padding))
}

/// The input that a header cell names, and the factor of the unit after the name.
///
/// `hint` ends the message about an unknown name. It is slow among thousands of names.
fn input<'n>(
    cell: &str,
    names: &[&'n str],
    hint: impl Fn(&str) -> String,
) -> Result<(&'n str, Option<f64>), String> {
    let mut written: String = cell.split_whitespace().flat_map(str::chars).take(200).collect();
    let mut factor = None;
    for (unit, size) in [
        ("deg", 1_f64.to_radians()),
        ("°", 1_f64.to_radians()),
        ("deg/s", 1_f64.to_radians()),
        ("rad", 1.0),
        ("rad/s", 1.0),
    ] {
        for ending in [format!("({unit})"), format!("[{unit}]")] {
            if written.to_ascii_lowercase().ends_with(&ending) {
                written.truncate(written.len() - ending.len());
                factor = Some(size);
            }
        }
    }
    if let Some(name) = names.iter().find(|name| **name == written) {
        return Ok((name, factor));
    }
    let lower = cell.split_whitespace().collect::<Vec<_>>().join("_").to_lowercase();
    let spellings = [written.to_lowercase(), lower];
    match names.iter().filter(|name| spellings.contains(&name.to_lowercase())).collect::<Vec<_>>()[..]
    {
        [name] => Ok((name, factor)),
        [first, second, ..] => {
            Err(format!("`{written}` could be `{first}` or `{second}`; write it in the same case"))
        }
        [] => Err(format!(
            "`{}` is no parameter or starting value, and the header must name one for each column{}",
            excerpt(cell),
            hint(&written)
        )),
    }
}
