//! Runs a part of a study, and saves it now and then so that a killed run can resume.
//!
//! The rows that a part keeps are appended to a file beside the checkpoint. The checkpoint says how
//! many of them count, so those written after it are simply written again.

use std::fs::{File, OpenOptions};
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use leastaction::ensemble::{Part, Study};

use super::keep::KeptRows;
use super::part_file::{PartHeader, expect_end};
use crate::error::{Error, Result};
use crate::output::{OutputFile, is_stream};

/// The time between saves doubles from the first of these to the second.
const INTERVALS: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(30)];

pub(super) struct Checkpoint(OutputFile);

impl Checkpoint {
    pub fn check(path: &Path) -> Result<Self> {
        if is_stream(path) {
            return Err(Error::input(format!(
                "--checkpoint {}: it is a pipe or a device, and a checkpoint must be a file",
                path.display()
            )));
        }
        OutputFile::check("--checkpoint", path, &[]).map(Self)
    }

    fn refuse(&self, reason: impl std::fmt::Display) -> Error {
        let advice = "it is left as it is; to start afresh, remove it or name another file";
        Error::input(format!("--checkpoint {}: {reason}; {advice}", self.0.path().display()))
    }

    /// What was saved, if anything was, once it is known to be an earlier state of the `fresh` part.
    fn load(&self, fresh: &Part, kept: Option<&KeptRows>) -> Result<Option<(PartHeader, Part)>> {
        let mut input = match File::open(self.0.path()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => BufReader::new(opened.map_err(|error| self.refuse(error))?),
        };
        let mut read = || {
            Ok((PartHeader::read(&mut input)?, Part::read(&mut input)?, expect_end(&mut input)?))
        };
        let (header, part, ()) = read().map_err(|error: io::Error| self.refuse(error))?;
        if !part.is_same_study(fresh)
            || part.place() != fresh.place()
            || header.kept.as_ref() != kept
        {
            return Err(
                self.refuse("it is of another model, other settings or another kind of processor")
            );
        }
        Ok(Some((header, part)))
    }
}

/// The rows that a part has kept so far.
struct Spool {
    file: BufWriter<File>,
    path: PathBuf,
}

impl Spool {
    /// Checks the rows that the header counts, and goes on after them.
    fn open(checkpoint: Option<&Checkpoint>, header: &PartHeader, resumed: bool) -> Result<Self> {
        let Some(checkpoint) = checkpoint else {
            return Ok(Self {
                file: BufWriter::new(tempfile::tempfile().map_err(super::spill_error)?),
                path: std::env::temp_dir(),
            });
        };
        let path = checkpoint.0.path().with_added_extension("rows");
        let refuse = |error: io::Error| {
            checkpoint.refuse(format!("its rows in {}: {error}", path.display()))
        };
        let mut file = OpenOptions::new()
            .read(true)
            .write(true)
            .create(!resumed)
            .truncate(false)
            .open(&path)
            .map_err(refuse)?;
        let mut input = BufReader::new(&mut file);
        header
            .copy_rows(&path.display().to_string(), &mut input, None)
            .map_err(|error| checkpoint.refuse(error))?;
        let end = input.stream_position().map_err(refuse)?;
        file.set_len(end).and_then(|()| file.seek(io::SeekFrom::End(0))).map_err(refuse)?;
        Ok(Self { file: BufWriter::new(file), path })
    }

    fn error(&self, error: &io::Error) -> Error {
        Error::failed(format!("cannot write the samples' rows to {}: {error}", self.path.display()))
    }

    fn read_back(&mut self) -> io::Result<impl Read> {
        self.file.rewind()?;
        Ok(BufReader::with_capacity(1 << 16, self.file.get_mut()))
    }
}

/// A part with the rows that it keeps.
pub(super) struct PartRun {
    pub part: Part,
    header: PartHeader,
    spool: Option<Spool>,
    checkpoint: Option<Checkpoint>,
}

impl PartRun {
    pub fn begin(
        fresh: Part,
        kept: Option<KeptRows>,
        checkpoint: Option<Checkpoint>,
    ) -> Result<Self> {
        let saved =
            checkpoint.as_ref().map(|file| file.load(&fresh, kept.as_ref())).transpose()?.flatten();
        let resumed = saved.is_some();
        let (header, part) =
            saved.unwrap_or_else(|| (PartHeader::new(fresh.place().0, kept), fresh));
        let spool = header
            .kept
            .as_ref()
            .map(|_| Spool::open(checkpoint.as_ref(), &header, resumed))
            .transpose()?;
        Ok(Self { part, header, spool, checkpoint })
    }

    /// Runs the samples that are left.
    pub fn finish(&mut self, study: &Study, bar: &ProgressBar) -> Result {
        let samples = self.part.samples();
        bar.set_length(samples.end - samples.start);
        bar.set_position(samples.end - samples.start - self.part.remaining());
        bar.reset_eta();
        let mut interval = INTERVALS[0];
        loop {
            let was_finished = self.part.remaining() == 0;
            self.advance(study, self.checkpoint.is_some().then_some(interval))?;
            let began = Instant::now();
            if !was_finished {
                self.save()?;
            }
            if self.part.remaining() == 0 {
                return Ok(());
            }
            // On a slow disk, saving still takes only a tenth of the time.
            interval = (2 * interval).min(INTERVALS[1]).max(10 * began.elapsed());
        }
    }

    fn advance(&mut self, study: &Study, budget: Option<Duration>) -> Result {
        let PartHeader { kept, rows, rows_checksum, .. } = &mut self.header;
        let (Some(kept), Some(spool)) = (kept, &mut self.spool) else {
            return Ok(study.advance(&mut self.part, budget)?);
        };
        let (mut checksum, mut written) =
            (crc32fast::Hasher::new_with_initial(*rows_checksum), Ok(()));
        let mut bytes = Vec::new();
        study.advance_with(&mut self.part, budget, |sample| {
            written = kept.rows_of(&sample, study.times(), |row| {
                bytes.clear();
                bytes.extend(row.iter().flat_map(|value| value.to_le_bytes()));
                checksum.update(&bytes);
                *rows += 1;
                spool.file.write_all(&bytes)
            });
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        *rows_checksum = checksum.finalize();
        written.and_then(|()| spool.file.flush()).map_err(|error| spool.error(&error))
    }

    fn save(&self) -> Result {
        let Some(Checkpoint(file)) = &self.checkpoint else { return Ok(()) };
        if let Some(spool) = &self.spool {
            spool.file.get_ref().sync_data().map_err(|error| spool.error(&error))?;
        }
        file.write(|draft| self.header.write(&self.part, draft))
    }

    /// Writes it as a shard, with its rows.
    pub fn write(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.header.write(&self.part, out)?;
        if let Some(spool) = &mut self.spool {
            io::copy(&mut spool.read_back()?, out)?;
        }
        out.flush()
    }

    /// The part, once its rows are written to `file`.
    pub fn into_whole(mut self, file: Option<&OutputFile>) -> Result<Part> {
        if let (Some(kept), Some(spool), Some(file)) = (&self.header.kept, &mut self.spool, file) {
            let (mut rows, name) = (kept.begin(file)?, spool.path.display().to_string());
            let mut input = spool
                .read_back()
                .map_err(|error| Error::failed(format!("cannot read {name}: {error}")))?;
            self.header.copy_rows(&name, &mut input, Some(&mut rows))?;
            rows.finish()?;
        }
        Ok(self.part)
    }
}
