//! Paths that lead to a pipe or a device, and not to a file.

use std::fs::{self, OpenOptions};
use std::io::Seek;
use std::path::Path;

/// Whether something is there that is neither a file nor a folder, and may be read only once.
pub(crate) fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Whether what is written there can be written over, as in a file.
pub(super) fn can_rewind(path: &Path) -> bool {
    // Opening a named pipe would wait for its reader, and closing it would end that reader.
    #[cfg(unix)]
    if fs::metadata(path)
        .is_ok_and(|found| std::os::unix::fs::FileTypeExt::is_fifo(&found.file_type()))
    {
        return false;
    }
    !is_stream(path)
        || OpenOptions::new().write(true).open(path).and_then(|mut device| device.rewind()).is_ok()
}

/// Whether it is where standard output goes, as `/dev/stdout` is.
#[cfg(unix)]
pub(crate) fn is_standard_output(path: &Path) -> bool {
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;

    let identity = |found: fs::Metadata| (found.dev(), found.ino());
    let own = std::io::stdout().as_fd().try_clone_to_owned();
    let own = own.and_then(|own| fs::File::from(own).metadata()).map(identity);
    own.is_ok_and(|own| fs::metadata(path).is_ok_and(|found| identity(found) == own))
}

#[cfg(not(unix))]
pub(crate) fn is_standard_output(_: &Path) -> bool {
    false
}
