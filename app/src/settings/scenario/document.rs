//! A scenario file, read into keys and the texts that their flags would take.

use std::ops::Range;
use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::{Error, Result};
use crate::settings::text;

const LARGEST: u64 = 1 << 20;

/// One key of the file.
pub(super) struct Setting {
    /// In lower case with hyphens, as its flag is spelled.
    pub key: String,
    /// The command under whose heading it stands, if any.
    pub command: Option<String>,
    pub place: String,
    pub entries: Vec<Entry>,
}

/// One use of a flag.
pub(super) struct Entry {
    pub text: String,
    pub place: String,
}

pub(super) fn read(path: &Path, commands: &[&str]) -> Result<Vec<Setting>> {
    let text = text::read(path, LARGEST)?;
    let text = if is_toml(&text) { text } else { text.split_inclusive('\n').map(mended).collect() };
    let document = Document { path, text: &text };
    let table = DeTable::parse(&text).map_err(|error| document.syntax_error(&error))?;
    let mut settings = Vec::new();
    for (key, value) in in_file_order(table.get_ref()) {
        let name = flag_spelling(key.get_ref());
        match value.get_ref().as_table().filter(|_| commands.contains(&name.as_str())) {
            Some(section) => {
                for (key, value) in in_file_order(section) {
                    document.push(&mut settings, Some(&name), key, value)?;
                }
            }
            None => document.push(&mut settings, None, key, value)?,
        }
    }
    Ok(settings)
}

/// The settings that apply to a command. Those under its own heading come last, and so win.
pub(super) fn for_command<'a>(settings: &'a [Setting], name: &str) -> Vec<&'a Setting> {
    let own: Vec<_> = settings.iter().filter(|one| one.command.as_deref() == Some(name)).collect();
    let replaced = |general: &Setting| {
        !super::BY_NAME.contains(&general.key.as_str())
            && own.iter().any(|one| one.key == general.key)
    };
    let general = settings.iter().filter(|one| one.command.is_none() && !replaced(one));
    general.chain(own.iter().copied()).collect()
}

fn is_toml(text: &str) -> bool {
    DeTable::parse(text).is_ok()
}

/// A line of a file that is not TOML as it stands, without the marks of where it was copied from.
fn mended(line: &str) -> String {
    match line.strip_prefix("```") {
        // As a comment, a manual's fence moves no line or column.
        Some(rest) => format!("###{rest}"),
        None if line.is_ascii() || is_toml(line) => line.to_owned(),
        None => line.chars().filter_map(untypeset).collect(),
    }
}

/// Undoes what word processors and web pages do to text.
pub(super) fn untypeset(character: char) -> Option<char> {
    match character {
        '“' | '”' | '„' => Some('"'),
        '‘' | '’' => Some('\''),
        '−' => Some('-'),
        '\u{a0}' | '\u{202f}' => Some(' '),
        '\u{200b}' | '\u{feff}' => None,
        other => Some(other),
    }
}

fn flag_spelling(key: &str) -> String {
    key.trim().trim_start_matches('-').to_lowercase().replace(['_', ' '], "-")
}

type Key<'a> = Spanned<std::borrow::Cow<'a, str>>;

/// Order matters: `theta` and then `theta[2]` is not `theta[2]` and then `theta`.
fn in_file_order<'a, 'i>(table: &'a DeTable<'i>) -> Vec<(&'a Key<'i>, &'a Spanned<DeValue<'i>>)> {
    let mut pairs: Vec<_> = table.iter().collect();
    pairs.sort_by_key(|(key, _)| key.span().start);
    pairs
}

struct Document<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Document<'_> {
    fn place(&self, span: Range<usize>) -> String {
        let (line, column) = text::line_and_column(self.text, span.start);
        format!("{}, line {line}, column {column}", self.path.display())
    }

    fn syntax_error(&self, error: &toml::de::Error) -> Error {
        let span = error.span().unwrap_or_default();
        let (line, _) = text::line_and_column(self.text, span.start);
        let written = self.text.lines().nth(line - 1).unwrap_or_default().trim();
        let written: String = written.chars().take(100).collect();
        Error::input(format!(
            "{}: {}\n  {written}\nA line is `key = value` or a `# comment`. Decimals take a point; \
             values such as \"120deg\" and keys such as \"theta[2]\" take quotes.",
            self.place(span),
            error.message().trim_end(),
        ))
    }

    fn push(
        &self,
        settings: &mut Vec<Setting>,
        command: Option<&str>,
        key: &Key,
        value: &Spanned<DeValue>,
    ) -> Result {
        let (name, place) = (flag_spelling(key.get_ref()), self.place(key.span()));
        if settings.iter().any(|other| other.key == name && other.command.as_deref() == command) {
            return Err(Error::input(format!("{place}: `{name}` is given twice")));
        }
        let entries = self.entries(value)?;
        settings.push(Setting { key: name, command: command.map(str::to_owned), place, entries });
        Ok(())
    }

    fn entries(&self, value: &Spanned<DeValue>) -> Result<Vec<Entry>> {
        let plain = |value: &Spanned<DeValue>| {
            Ok(Entry { text: self.written(value)?, place: self.place(value.span()) })
        };
        let named = |(name, value): (&Key, _)| {
            let text = format!("{}={}", name.get_ref().trim(), self.written(value)?);
            Ok(Entry { text, place: self.place(name.span()) })
        };
        match value.get_ref() {
            DeValue::Table(table) => in_file_order(table).into_iter().map(named).collect(),
            DeValue::Array(values) => values.iter().map(plain).collect(),
            _ => Ok(vec![plain(value)?]),
        }
    }

    /// The value as it would be typed after a flag.
    fn written(&self, value: &Spanned<DeValue>) -> Result<String> {
        Ok(match value.get_ref() {
            DeValue::String(text) => text.trim().to_owned(),
            DeValue::Integer(whole) => i128::from_str_radix(whole.as_str(), whole.radix())
                .map_or_else(|_| whole.to_string(), |whole| whole.to_string()),
            DeValue::Float(number) => number.as_str().to_owned(),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Array(values) => {
                let values: Result<Vec<_>> = values.iter().map(|one| self.written(one)).collect();
                format!("[{}]", values?.join(","))
            }
            DeValue::Datetime(_) | DeValue::Table(_) => {
                let place = self.place(value.span());
                return Err(Error::input(format!("{place}: expected a number, a text or a list")));
            }
        })
    }
}
