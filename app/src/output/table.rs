//! Tables for people.

use std::fmt;

/// Aligned columns: numbers to the right, words to the left.
pub(crate) struct Table {
    lines: Vec<Vec<String>>,
}

impl Table {
    pub(crate) fn new(header: impl IntoIterator<Item = impl ToString>) -> Self {
        let mut table = Self { lines: Vec::new() };
        table.row(header);
        table
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.lines.push(cells.into_iter().map(|cell| cell.to_string()).collect());
    }

    /// A row of one label and some numbers.
    pub(crate) fn numbers(&mut self, label: impl ToString, values: impl IntoIterator<Item = f64>) {
        self.row(std::iter::once(label.to_string()).chain(values.into_iter().map(short)));
    }

    /// The width of a column, and whether it holds numbers.
    fn layout(&self, column: usize) -> (usize, bool) {
        let cells = self.lines.iter().filter_map(|line| line.get(column));
        let is_number =
            |cell: &String| cell.parse::<f64>().is_ok() || ["", "…", "—"].contains(&&**cell);
        let width = cells.clone().map(|cell| cell.chars().count()).max();
        (width.unwrap_or(0), cells.skip(1).all(is_number))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.lines.iter().map(Vec::len).max().unwrap_or(0);
        let layout: Vec<_> = (0..columns).map(|column| self.layout(column)).collect();
        for line in &self.lines {
            let pad = |(cell, &(width, numeric)): (&String, &(usize, bool))| {
                let fill = " ".repeat(width - cell.chars().count());
                if numeric { fill + cell } else { cell.clone() + &fill }
            };
            let cells: Vec<_> = line.iter().zip(&layout).map(pad).collect();
            writeln!(formatter, "{}", cells.join("  ").trim_end())?;
        }
        Ok(())
    }
}

/// A number to six significant digits, or a dash if it has no value.
pub(crate) fn short(value: f64) -> String {
    if !value.is_finite() {
        return "—".into();
    }
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    match rounded.abs() {
        0.0 => "0".into(),
        1e-4..1e6 => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}

/// The rows of a matrix that is stored by columns.
pub(crate) fn by_rows(entries: &[f64], rows: usize) -> Vec<Vec<f64>> {
    (0..rows).map(|row| entries.iter().skip(row).step_by(rows).copied().collect()).collect()
}

/// A matrix with named rows and columns, unless it is empty. Of a large one it gives only the size.
pub(crate) fn matrix_table(
    title: &str,
    rows: &[impl AsRef<str>],
    columns: &[impl AsRef<str>],
    entries: &[Vec<f64>],
) -> Option<String> {
    const LARGEST_SHOWN: usize = 24;
    if rows.is_empty() || columns.is_empty() {
        return None;
    }
    if rows.len().max(columns.len()) > LARGEST_SHOWN {
        return Some(format!("{title}: {} × {}; --json prints it\n", rows.len(), columns.len()));
    }
    let mut table = Table::new([title].into_iter().chain(columns.iter().map(AsRef::as_ref)));
    rows.iter()
        .zip(entries)
        .for_each(|(name, row)| table.numbers(name.as_ref(), row.iter().copied()));
    Some(table.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_rounded_and_aligned() {
        let mut table = Table::new(["name", "value"]);
        table.numbers("θ", [-0.0]);
        table.numbers("pi", [std::f64::consts::PI]);
        table.numbers("small", [1.25e-7]);
        assert_eq!(
            table.to_string(),
            "name     value\nθ            0\npi     3.14159\nsmall  1.25e-7\n"
        );
    }
}
