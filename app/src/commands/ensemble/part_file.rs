//! The file that holds a shard or a checkpoint, which is also what one MPI rank sends to another.
//!
//! It is a line with a mark and a version, a line with the [`PartHeader`] and its checksum, and the
//! [`Part`]. In a shard, the rows that it keeps follow as little-endian numbers.

use std::io::{self, BufRead, BufReader, Read, Write};

use leastaction::ensemble::Part;
use serde::{Deserialize, Serialize};

use super::keep::KeptRows;
use crate::error::{Error, Result};
use crate::output::{OutputFile, Rows};

const MARK: &str = "leastaction ensemble part, format ";
const VERSION: &str = "1";
const LONGEST_LINE: u64 = 16 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct PartHeader {
    /// The part's number from 0, so that files can be put in order before they are read.
    pub index: u32,
    pub kept: Option<KeptRows>,
    pub rows: u64,
    pub rows_checksum: u32,
}

fn invalid(reason: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason.into())
}

impl PartHeader {
    /// That of a part with no rows yet.
    pub fn new(index: u32, kept: Option<KeptRows>) -> Self {
        Self { index, kept, rows: 0, rows_checksum: 0 }
    }

    pub fn write(&self, part: &Part, out: &mut dyn Write) -> io::Result<()> {
        self.write_alone(out)?;
        part.write(out)
    }

    pub fn write_alone(&self, out: &mut dyn Write) -> io::Result<()> {
        let json = serde_json::to_string(self)?;
        writeln!(out, "{MARK}{VERSION}\n{:08x} {json}", crc32fast::hash(json.as_bytes()))
    }

    /// Reads up to the part.
    pub fn read(input: &mut impl BufRead) -> io::Result<Self> {
        let mut line = |limit: u64| {
            let mut bytes = Vec::new();
            input
                .take(limit)
                .read_until(b'\n', &mut bytes)
                .map(|_| String::from_utf8_lossy(&bytes).trim_end_matches('\n').to_owned())
        };
        match line(MARK.len() as u64 + 8)?.strip_prefix(MARK) {
            Some(VERSION) => {}
            Some(other) => {
                return Err(invalid(format!(
                    "it is in format {other:?}, and this program reads format {VERSION}"
                )));
            }
            None => {
                return Err(invalid(
                    "it is not a shard or a checkpoint of an ensemble, or is damaged",
                ));
            }
        }
        let line = line(LONGEST_LINE)?;
        let intact = line.split_once(' ').filter(|(checksum, json)| {
            *checksum == format!("{:08x}", crc32fast::hash(json.as_bytes()))
        });
        intact
            .and_then(|(_, json)| serde_json::from_str(json).ok())
            .ok_or_else(|| invalid("it is damaged"))
    }

    /// Reads the rows and checks them, and adds them to `out`. `name` is that of `input`, for messages.
    pub fn copy_rows(
        &self,
        name: &str,
        input: &mut impl Read,
        mut out: Option<&mut Rows>,
    ) -> Result {
        let Some(kept) = &self.kept else { return Ok(()) };
        let (mut row, mut checksum) = (vec![0; 8 * kept.columns.len()], crc32fast::Hasher::new());
        for _ in 0..self.rows {
            input.read_exact(&mut row).map_err(|error| {
                Error::input(format!("{name}: it is damaged: its rows cannot be read: {error}"))
            })?;
            checksum.update(&row);
            if let Some(out) = &mut out {
                out.push(row.as_chunks().0.iter().map(|bytes| f64::from_le_bytes(*bytes)))?;
            }
        }
        if checksum.finalize() == self.rows_checksum {
            Ok(())
        } else {
            Err(Error::input(format!("{name}: its rows are damaged")))
        }
    }
}

/// Fails unless nothing is left to read.
pub(super) fn expect_end(input: &mut impl BufRead) -> io::Result<()> {
    if input.fill_buf()?.is_empty() {
        Ok(())
    } else {
        Err(invalid("it is damaged: something follows its end"))
    }
}

/// Joins named streams of parts, in order of their index, and writes their rows to `file`.
pub(super) fn gather<R: Read>(
    streams: impl Iterator<Item = Result<(String, R)>>,
    file: Option<&OutputFile>,
) -> Result<Part> {
    let mut rows: Option<(KeptRows, Rows)> = None;
    let mut read = |name: &str, stream: R| -> Result<Part> {
        let refuse = |error: io::Error| Error::input(format!("{name}: {error}"));
        let mut input = BufReader::with_capacity(1 << 16, stream);
        let (header, part) = (
            PartHeader::read(&mut input).map_err(refuse)?,
            Part::read(&mut input).map_err(refuse)?,
        );
        if part.remaining() > 0 {
            // A checkpoint, whose rows are elsewhere. The join refuses it.
            return Ok(part);
        }
        match (file, &header.kept, &rows) {
            (Some(file), Some(kept), None) => rows = Some((kept.clone(), kept.begin(file)?)),
            (Some(_), kept, known) if kept.as_ref() != known.as_ref().map(|known| &known.0) => {
                return Err(Error::input(format!(
                    "{name}: it was run with other settings or another --keep than the first part"
                )));
            }
            _ => {}
        }
        header.copy_rows(name, &mut input, rows.as_mut().map(|rows| &mut rows.1))?;
        expect_end(&mut input).map_err(refuse)?;
        Ok(part)
    };
    let (mut streams, mut current, mut fault) = (streams, None, None);
    let joined = Part::join(std::iter::from_fn(|| {
        current = None;
        let part =
            streams.next()?.and_then(|(name, stream)| read(current.insert(name).as_str(), stream));
        part.map_err(|error| fault = Some(error)).ok()
    }));
    if let Some(fault) = fault {
        return Err(fault);
    }
    let whole = joined.map_err(|error| {
        Error::input(current.map_or_else(|| error.to_string(), |name| format!("{name}: {error}")))
    })?;
    rows.map_or(Ok(()), |(_, rows)| rows.finish())?;
    Ok(whole)
}
