//! What to add to a message about an unknown name.

use leastaction::Error;

/// "; did you mean …?" if one of `known` is near `name`; otherwise a clause that lists them.
pub(crate) fn suggestion<'a>(
    name: &str,
    known: impl Iterator<Item = &'a str>,
) -> Result<String, String> {
    match Error::unknown("name", name, known) {
        Error::Unknown { help, likely: None, .. } => Err(format!("; {help}")),
        Error::Unknown { help, .. } => Ok(format!("; {help}")),
        _ => Err(String::new()),
    }
}
