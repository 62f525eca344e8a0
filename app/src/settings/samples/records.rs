//! A table's text as records, which the `csv` crate splits.

use csv::{Reader, ReaderBuilder, StringRecord, Terminator};

/// The separator of a table with one column. No text holds it.
pub(super) const NO_SEPARATOR: char = '\0';

/// A text with the separator of its cells. A space stands for any run of blanks.
pub(super) struct Sheet {
    text: String,
    pub separator: char,
}

impl Sheet {
    pub fn new(text: &str, separator: char) -> Self {
        let mut tidy = String::with_capacity(text.len());
        let is_padding = |c| c != separator && [' ', '\t', '\u{feff}'].contains(&c);
        for line in text.lines() {
            if separator == ' ' {
                let words = line.split([' ', '\t', '\u{feff}']).filter(|word| !word.is_empty());
                tidy.extend(words.flat_map(|word| [word, " "]));
            } else {
                // A quote opens a cell only as its first character.
                let cells = line.split_inclusive(separator);
                tidy.extend(cells.map(|cell| match cell.trim_start_matches(is_padding) {
                    quoted if quoted.starts_with('"') => quoted,
                    _ => cell,
                }));
            }
            tidy.truncate(tidy.trim_end_matches(' ').len());
            tidy.push('\n');
        }
        Self { text: tidy, separator }
    }

    /// The records from the line with this number on.
    pub fn records(&self, line: usize) -> Records<'_> {
        Records::new(self.rest(line), self.separator, line)
    }

    /// The record that begins on this line, without the `#` that NumPy writes before a header.
    pub fn header(&self, line: usize) -> Option<Record<'_>> {
        Records::new(self.rest(line).trim_start_matches(['#', ' ']), self.separator, line).next()
    }

    fn rest(&self, line: usize) -> &str {
        &self.text[self.text.split_inclusive('\n').take(line - 1).map(str::len).sum()..]
    }
}

/// One row of a table, which takes several lines if a quoted cell holds line breaks.
pub(super) struct Record<'s> {
    /// The number of its first line.
    pub line: usize,
    pub text: &'s str,
    fields: StringRecord,
    separator: char,
}

impl Record<'_> {
    pub fn next_line(&self) -> usize {
        self.line + self.text.matches('\n').count() + 1
    }

    pub fn width(&self) -> usize {
        self.fields.len()
    }

    /// Its cells, without the blanks and quotes around them.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        let padding =
            |c: char| c.is_whitespace() || ['"', '\'', '\u{200b}', '\u{feff}'].contains(&c);
        self.fields.iter().map(move |field| field.trim_matches(padding))
    }

    /// Joins the cells that were typed as one within brackets or inner quotes, as `R[0,1]` is.
    pub fn rejoined(mut self) -> Self {
        let is_open =
            |cell: &str| cell.rfind('[') > cell.rfind(']') || cell.matches('"').count() % 2 == 1;
        if !self.fields.iter().any(is_open) {
            return self;
        }
        let (fields, separator) = (Vec::from_iter(&self.fields), self.separator.to_string());
        let (mut joined, mut first) = (StringRecord::new(), 0);
        while first < fields.len() {
            let runs = (1..=LONGEST_RUN.min(fields.len() - first))
                .map(|count| (count, fields[first..first + count].join(&separator)));
            // A run that is not in the text as it stands was quoted, and so was meant to be apart.
            let closed =
                runs.take_while(|(_, run)| self.text.contains(run)).find(|(_, run)| !is_open(run));
            let (count, cell) = closed.unwrap_or_else(|| (1, fields[first].into()));
            joined.push_field(&cell);
            first += count;
        }
        self.fields = joined;
        self
    }

    /// Whether each cell that spans lines ends in a quote. Otherwise a stray quote has swallowed rows.
    fn is_closed(&self) -> bool {
        let mut spanning = self.fields.iter().filter(|field| field.contains('\n'));
        spanning.all(|field| {
            let inside = field.trim_end_matches([' ', '\t']).replace('"', "\"\"");
            self.text.split_once(&format!("\"{inside}")).is_some_and(|(_, rest)| {
                rest.trim_start_matches([' ', '\t', '\n']).starts_with('"')
            })
        })
    }
}

/// The most pieces of a cell that brackets hold together.
const LONGEST_RUN: usize = 100;

pub(super) struct Records<'s> {
    text: &'s str,
    separator: char,
    reader: Reader<&'s [u8]>,
    /// The number of the line that the reader is at.
    line: usize,
}

impl<'s> Records<'s> {
    fn new(text: &'s str, separator: char, line: usize) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(separator as u8)
            .terminator(Terminator::Any(b'\n'))
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        Self { text, separator, reader, line }
    }

    fn read(&mut self) -> Option<Record<'s>> {
        let (start, mut fields) = (self.reader.position().byte() as usize, StringRecord::new());
        // Text in memory, in rows of any width, gives no error.
        self.reader.read_record(&mut fields).ok().filter(|&found| found)?;
        let read = &self.text[start..self.reader.position().byte() as usize];
        let line = self.line + read.bytes().take_while(|&byte| byte == b'\n').count();
        self.line += read.matches('\n').count();
        Some(Record { line, text: read.trim_matches('\n'), fields, separator: self.separator })
    }
}

impl<'s> Iterator for Records<'s> {
    type Item = Record<'s>;

    fn next(&mut self) -> Option<Record<'s>> {
        let rest = self.text[self.reader.position().byte() as usize..].trim_start_matches('\n');
        let record = self.read()?;
        if record.is_closed() {
            return Some(record);
        }
        // The stray quote holds no more than the rest of its line.
        let (line, rest) = rest.split_once('\n').unwrap_or((rest, ""));
        *self = Self::new(rest, self.separator, record.line + 1);
        Self::new(line, self.separator, record.line).read()
    }
}
