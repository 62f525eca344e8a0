//! Rows of numbers, streamed to CSV or to NumPy's `.npy`.

use std::io::{self, Seek, Write};

use super::{Draft, OutputFile};
use crate::error::Result;

/// What `--out` can usually be: the formats of [`Rows`], and the command's JSON.
pub(crate) const DATA_FORMATS: &[&str] = &["csv", "tsv", "npy", "json"];

/// Every `.npy` header is padded to this, so that the final one fits over the first.
const NPY_HEADER: usize = 192;

/// A table on its way to a file, in the format of the file's extension.
pub(crate) struct Rows {
    draft: Draft,
    /// The byte between cells of text; `None` for `.npy`.
    separator: Option<u8>,
    columns: usize,
    rows: usize,
    group: Option<usize>,
}

impl Rows {
    pub(crate) fn begin(file: &OutputFile, header: &[impl AsRef<str>]) -> Result<Self> {
        let separator = match file.extension() {
            "npy" => None,
            "tsv" => Some(b'\t'),
            _ => Some(b','),
        };
        let mut rows =
            Self { draft: file.begin()?, separator, columns: header.len(), rows: 0, group: None };
        let written = match separator {
            Some(separator) => rows.write_names(header, separator),
            None => rows.write_npy_header(),
        };
        written.map_err(|error| rows.draft.error(&error))?;
        Ok(rows)
    }

    /// Gives a `.npy` array three axes, with this many rows on the middle one.
    pub(crate) fn in_groups_of(mut self, rows: usize) -> Self {
        self.group = Some(rows.max(1));
        self
    }

    /// Adds a row. In text, a value that is not finite is an empty cell.
    pub(crate) fn push(&mut self, row: impl IntoIterator<Item = f64>) -> Result {
        self.rows += 1;
        let written = match self.separator {
            Some(separator) => self.write_line(row, separator),
            None => {
                row.into_iter().try_for_each(|value| self.draft.write_all(&value.to_le_bytes()))
            }
        };
        written.map_err(|error| self.draft.error(&error))
    }

    /// Puts the file in place.
    pub(crate) fn finish(mut self) -> Result {
        if self.separator.is_none() {
            let written = self.draft.rewind().and_then(|()| self.write_npy_header());
            written.map_err(|error| self.draft.error(&error))?;
        }
        self.draft.commit()
    }

    fn write_names(&mut self, header: &[impl AsRef<str>], separator: u8) -> io::Result<()> {
        let mut writer =
            csv::WriterBuilder::new().delimiter(separator).from_writer(&mut self.draft);
        writer.write_record(header.iter().map(|name| as_text(name.as_ref())))?;
        writer.flush()
    }

    fn write_line(&mut self, row: impl IntoIterator<Item = f64>, separator: u8) -> io::Result<()> {
        let mut digits = zmij::Buffer::new();
        for (column, value) in row.into_iter().enumerate() {
            if column > 0 {
                self.draft.write_all(&[separator])?;
            }
            if value.is_finite() {
                let text = digits.format_finite(value);
                self.draft.write_all(text.strip_suffix(".0").unwrap_or(text).as_bytes())?;
            }
        }
        self.draft.write_all(b"\n")
    }

    /// Version 1.0 of the format that `numpy.lib.format` documents.
    fn write_npy_header(&mut self) -> io::Result<()> {
        let shape = match self.group {
            Some(group) => format!("({}, {group}, {})", self.rows / group, self.columns),
            None => format!("({}, {})", self.rows, self.columns),
        };
        let fields = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }}");
        let length = NPY_HEADER - 10;
        self.draft.write_all(b"\x93NUMPY\x01\x00")?;
        self.draft.write_all(&(length as u16).to_le_bytes())?;
        writeln!(self.draft, "{fields:width$}", width = length - 1)
    }
}

/// A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first.
fn as_text(name: &str) -> String {
    let is_formula =
        name.starts_with(['\t', '\r']) || name.trim().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{name}") } else { name.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(name: &str) -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        let file = OutputFile::check("--out", &folder.path().join(name), DATA_FORMATS).unwrap();
        let mut rows = Rows::begin(&file, &["t", "=1+1", "R[0,1]"]).unwrap();
        rows.push([1.0, 0.1 + 0.2, f64::NAN]).unwrap();
        rows.push([-2.5, 1e-300, 3.0]).unwrap();
        rows.finish().unwrap();
        std::fs::read(file.path()).unwrap()
    }

    #[test]
    fn csv_keeps_numbers_exact_and_names_text() {
        let wanted = "t,'=1+1,\"R[0,1]\"\n1,0.30000000000000004,\n-2.5,1e-300,3\n";
        assert_eq!(String::from_utf8(written("a.CSV")).unwrap(), wanted);
    }

    #[test]
    fn npy_has_an_aligned_header_with_the_final_shape() {
        let bytes = written("a.npy");
        let start = 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]));
        assert_eq!((start % 64, bytes[start - 1], bytes.len() - start), (0, b'\n', 48));
        assert!(String::from_utf8_lossy(&bytes[..start]).contains("'shape': (2, 3)"));
        assert_eq!(bytes[start + 24..start + 32], (-2.5_f64).to_le_bytes());
    }
}
