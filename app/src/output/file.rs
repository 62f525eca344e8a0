//! Output files that appear whole or not at all.
//!
//! Each is written under another name in the same folder, then renamed over the old one.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::interrupt::unfinished;
use super::stream::can_rewind;
use crate::error::{Error, Result};

/// A path that has been found fit to write to.
#[derive(Clone, Debug)]
pub(crate) struct OutputFile {
    path: PathBuf,
    extension: String,
}

impl OutputFile {
    /// Checks that the file can be written and has one of the `extensions`; any, if there are none.
    /// Whatever is at the path is left as it is.
    pub(crate) fn check(flag: &str, path: &Path, extensions: &[&str]) -> Result<Self> {
        let refuse = |cause: String| Error::input(format!("{flag} {}: {cause}", path.display()));
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if !extensions.is_empty() && !extensions.contains(&extension.as_str()) {
            return Err(refuse(format!("the name must end in .{}", extensions.join(" or ."))));
        }
        probe(path).map_err(|error| refuse(format!("cannot write there: {error}")))?;
        if extension == "npy" && !extensions.is_empty() && !can_rewind(path) {
            let cause = "a .npy file begins with its number of rows, so it cannot go to a pipe";
            return Err(refuse(format!("{cause}; write it to a file, or use .csv")));
        }
        Ok(Self { path: path.to_owned(), extension })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// In lower case, without the dot.
    pub(crate) fn extension(&self) -> &str {
        &self.extension
    }

    /// Begins the new contents, which replace the old at [`Draft::commit`].
    pub(crate) fn begin(&self) -> Result<Draft> {
        Draft::new(&self.path).map_err(|error| write_error(&self.path, &error))
    }

    /// Replaces the file with what `contents` writes.
    pub(crate) fn write(&self, contents: impl FnOnce(&mut Draft) -> io::Result<()>) -> Result {
        let mut draft = self.begin()?;
        contents(&mut draft).map_err(|error| draft.error(&error))?;
        draft.commit()
    }

    pub(crate) fn write_json(&self, value: &impl Serialize) -> Result {
        self.write(|draft| {
            serde_json::to_writer(&mut *draft, value)?;
            writeln!(draft)
        })
    }
}

fn write_error(path: &Path, error: &io::Error) -> Error {
    Error::failed(format!("cannot write {}: {error}", path.display()))
}

fn probe(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => Err(io::Error::other("it is a folder")),
        Ok(found) if found.permissions().readonly() => Err(io::Error::other("it is read-only")),
        // Opening a named pipe only to close it would end its reader.
        Ok(found) if !found.is_file() => Ok(()),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ if path.file_name().is_none()
            || path.to_string_lossy().ends_with(std::path::is_separator) =>
        {
            Err(io::Error::other("it names no file"))
        }
        _ => Draft::new(path).map(drop),
    }
}

/// The new contents of a file. Dropped without a commit, it leaves the old file alone.
pub(crate) struct Draft {
    file: BufWriter<File>,
    path: PathBuf,
    /// Absent for a device or a pipe, which is written directly.
    temporary: Option<PathBuf>,
}

impl Draft {
    fn new(path: &Path) -> io::Result<Self> {
        // Following links keeps a link a link.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let old = fs::metadata(&path).ok();
        let (file, temporary) = if old.as_ref().is_some_and(|old| !old.is_file()) {
            (OpenOptions::new().write(true).open(&path)?, None)
        } else {
            let (file, temporary) = create_beside(&path)?;
            if let Some(old) = old {
                // Some file systems have no permissions to keep.
                let _ = file.set_permissions(old.permissions());
            }
            (file, Some(temporary))
        };
        Ok(Self { file: BufWriter::with_capacity(1 << 16, file), path, temporary })
    }

    /// The error to report for a failed write to this file.
    pub(crate) fn error(&self, error: &io::Error) -> Error {
        write_error(&self.path, error)
    }

    pub(crate) fn commit(mut self) -> Result {
        self.replace().map_err(|error| self.error(&error))
    }

    fn replace(&mut self) -> io::Result<()> {
        self.file.flush()?;
        let Some(temporary) = &self.temporary else { return Ok(()) };
        self.file.get_ref().sync_all()?;
        let _not_interrupted = unfinished();
        fs::rename(temporary, &self.path)
    }
}

impl Write for Draft {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for Draft {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some(temporary) = &self.temporary {
            let mut unfinished = unfinished();
            unfinished.retain(|other| other != temporary);
            // After a commit there is nothing left to remove.
            let _ = fs::remove_file(temporary);
        }
    }
}

fn create_beside(path: &Path) -> io::Result<(File, PathBuf)> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(io::Error::other(format!("there is no folder {}", folder.display())));
    }
    let mut unfinished = unfinished();
    let created = tempfile::Builder::new()
        .prefix(".unfinished-")
        .make_in(folder, |name| OpenOptions::new().write(true).create_new(true).open(name))?;
    let (file, temporary) = created.keep()?;
    unfinished.push(temporary.clone());
    Ok((file, temporary))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("kept.csv");
        fs::write(&path, "old").unwrap();
        let file = OutputFile::check("--out", &path, &["csv"]).unwrap();
        let failed = file.write(|draft| {
            draft.write_all(&[0; 1 << 17])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(failed.unwrap_err().to_string().contains("kept.csv"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

        file.write(|draft| draft.write_all(b"new")).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    }
}
