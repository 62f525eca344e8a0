//! The text of a file as tokens. Rust's own lexer would not say on which line each one is.

use std::collections::VecDeque;
use std::ops::Range;

use unicode_ident::{is_xid_continue, is_xid_start};

use super::files::Fault;
use super::token::{COMPOUNDS, Kind, within_limits};

pub(super) struct Lexeme {
    /// An opening bracket has the place of its partner among the file's lexemes.
    pub kind: Kind,
    pub text: String,
    pub bytes: Range<usize>,
}

impl Lexeme {
    /// Whether it is this word, mark or bracket.
    pub fn is(&self, text: &str) -> bool {
        self.text == text && self.kind.is_unquoted()
    }
}

/// Every lexeme of a text, whose brackets must pair off. There is room for `most`.
pub(super) fn lexemes(text: &str, most: usize) -> Result<Vec<Lexeme>, Fault> {
    let (mut all, mut open) = (Vec::<Lexeme>::new(), Vec::new());
    for lexeme in (Lexer { text, offset: 0, pending: VecDeque::new() }) {
        let lexeme = lexeme?;
        let fault = |message: String| Fault { offset: lexeme.bytes.start, message };
        match lexeme.kind {
            Kind::Open(_) => open.push(all.len()),
            Kind::Close => {
                let pairs = |&opening: &usize| {
                    ["()", "[]", "{}"].contains(&&*format!("{}{}", all[opening].text, lexeme.text))
                };
                let opening = open.pop().filter(pairs);
                let opening = opening
                    .ok_or_else(|| fault(format!("this `{}` closes nothing", lexeme.text)))?;
                all[opening].kind = Kind::Open(all.len());
            }
            _ => {}
        }
        within_limits(open.len() + 1, all.len() < most).map_err(fault)?;
        all.push(lexeme);
    }
    let unclosed = |&opening: &usize| Fault {
        offset: all[opening].bytes.start,
        message: "this bracket is never closed".into(),
    };
    open.last().map(unclosed).map_or(Ok(all), Err)
}

struct Lexer<'a> {
    text: &'a str,
    offset: usize,
    /// The rest of the attribute that a doc comment stands for.
    pending: VecDeque<Lexeme>,
}

fn begins_word(text: &str) -> bool {
    text.starts_with(|c| c == '_' || is_xid_start(c))
}

fn word_length(text: &str) -> usize {
    text.find(|c| !is_xid_continue(c)).unwrap_or(text.len())
}

/// As in Rust, the point of `0..N` or `1.x` is not the number's, and the sign of `1e-3` is.
fn number_length(text: &str) -> usize {
    let mut length = word_length(text);
    if text[length..]
        .strip_prefix('.')
        .is_some_and(|rest| !rest.starts_with('.') && !begins_word(rest))
    {
        length += 1 + word_length(&text[length + 1..]);
    }
    let has_exponent = text[..length].ends_with(['e', 'E']) && !text.starts_with("0x");
    if has_exponent && text[length..].starts_with(['+', '-']) {
        length += 1 + word_length(&text[length + 1..]);
    }
    length
}

/// Block comments nest.
fn comment_length(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    loop {
        match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
}

/// The value of the string with which `text` begins, and its length there.
fn string(text: &str) -> Result<(String, usize), &'static str> {
    let (mut value, mut letters) = (String::new(), text.char_indices().skip(1));
    loop {
        match letters.next().ok_or("this string is never closed")? {
            (end, '"') => return Ok((value, end + 1)),
            (_, '\\') => match letters.next() {
                Some((_, letter @ ('\\' | '"'))) => value.push(letter),
                _ => return Err("in a string, write `\\\\` for a backslash, or `/` in a path"),
            },
            (_, letter) => value.push(letter),
        }
    }
}

/// The same for `r"…"` or `r#"…"#`, if `text` begins with one that is closed.
fn raw_string(text: &str) -> Option<(&str, usize)> {
    let hashes = text[1..].bytes().take(255).take_while(|&byte| byte == b'#').count();
    let rest = text[1 + hashes..].strip_prefix('"')?;
    let length = rest.find(&format!("\"{}", &text[1..1 + hashes]))?;
    Some((&rest[..length], length + 2 * hashes + 3))
}

impl Lexer<'_> {
    /// Takes a token, a comment or a space from `rest`, which begins with `first`. Gives its length.
    fn take(&mut self, rest: &str, first: char) -> Result<usize, String> {
        let mut push = |kind, text: &str| {
            self.pending.push_back(Lexeme { kind, text: text.into(), bytes: 0..0 });
            text.len()
        };
        Ok(match first {
            _ if first.is_whitespace() => first.len_utf8(),
            '/' if rest.starts_with("//") => {
                let line = rest.lines().next().unwrap_or(rest);
                if let Some(doc) = line.strip_prefix("///").filter(|doc| !doc.starts_with('/')) {
                    let kinds = [
                        Kind::Mark,
                        Kind::Open(0),
                        Kind::Word,
                        Kind::Mark,
                        Kind::String,
                        Kind::Close,
                    ];
                    let attribute = kinds.into_iter().zip(["#", "[", "doc", "=", doc, "]"]);
                    attribute.for_each(|(kind, text)| _ = push(kind, text));
                }
                line.len()
            }
            '/' if rest.starts_with("/*") => {
                comment_length(rest).ok_or("this comment is never closed")?
            }
            '"' => {
                let (value, length) = string(rest)?;
                push(Kind::String, &value);
                length
            }
            'r' if rest[1..].trim_start_matches('#').starts_with('"') => {
                let (value, length) = raw_string(rest).ok_or("this string is never closed")?;
                push(Kind::String, value);
                length
            }
            'r' if rest.strip_prefix("r#").is_some_and(begins_word) => {
                2 + push(Kind::RawWord, &rest[2..][..word_length(&rest[2..])])
            }
            _ if begins_word(rest) => push(Kind::Word, &rest[..word_length(rest)]),
            '0'..='9' => push(Kind::Number, &rest[..number_length(rest)]),
            '(' | '[' | '{' => push(Kind::Open(0), &rest[..1]),
            ')' | ']' | '}' => push(Kind::Close, &rest[..1]),
            _ if first.is_ascii_punctuation() => {
                let compounds = COMPOUNDS.into_iter().filter(|mark| rest.starts_with(mark));
                push(Kind::Mark, compounds.max_by_key(|mark| mark.len()).unwrap_or(&rest[..1]))
            }
            char::REPLACEMENT_CHARACTER => {
                return Err("this is not UTF-8; save the file in that encoding".into());
            }
            _ => return Err(format!("the language has no use for the character {first:?}")),
        })
    }
}

impl Iterator for Lexer<'_> {
    type Item = Result<Lexeme, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.pending.is_empty() {
            let rest = &self.text[self.offset..];
            match self.take(rest, rest.chars().next()?) {
                Ok(length) => {
                    let bytes = self.offset..self.offset + length;
                    self.pending.iter_mut().for_each(|lexeme| lexeme.bytes = bytes.clone());
                    self.offset = bytes.end;
                }
                Err(message) => return Some(Err(Fault { offset: self.offset, message })),
            }
        }
        self.pending.pop_front().map(Ok)
    }
}
