//! Text files in whatever encoding and line endings they were saved with.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{UTF_16BE, UTF_16LE};
use leastaction::__private::file::tidy;

use crate::error::{Error, Result};

/// The file as UTF-8 with `\n` line ends and no byte-order mark; refused past `limit` bytes.
pub(crate) fn read(path: &Path, limit: u64) -> Result<String> {
    let refuse = |cause: String| Error::input(format!("cannot read {}: {cause}", path.display()));
    let too_large = || refuse(format!("it is larger than the limit of {} MB", limit >> 20));
    let file = File::open(path).map_err(|error| refuse(error.to_string()))?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > limit) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    file.take(limit + 1).read_to_end(&mut bytes).map_err(|error| refuse(error.to_string()))?;
    if bytes.len() as u64 > limit {
        return Err(too_large());
    }
    let text = decode(&bytes);
    if text.contains('\0') {
        return Err(refuse("it is not a text file".into()));
    }
    Ok(tidy(&text))
}

fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let encoding = match bytes {
        // `chardetng` never answers UTF-16, which `decode` knows only by its byte-order mark.
        [1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, ..] => UTF_16BE,
        _ => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            detector.guess(None, Utf8Detection::Allow)
        }
    };
    encoding.decode(bytes).0
}

/// The line and column, from one, of a byte offset.
pub(crate) fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let line_start = before.rfind('\n').map_or(0, |end| end + 1);
    (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
}
