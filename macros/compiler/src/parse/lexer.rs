//! The text of an included file as tokens. Rust's own lexer would not say on which line each one is.

use std::collections::VecDeque;

use unicode_ident::{is_xid_continue, is_xid_start};

use super::files::Fault;
use super::token::{COMPOUNDS, Kind};

pub(super) struct Lexeme {
    /// An opening bracket does not know its partner yet.
    pub kind: Kind,
    pub text: String,
    pub offset: usize,
}

pub(super) struct Lexer<'a> {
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

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, pending: VecDeque::new() }
    }

    /// Takes a token, a comment or a space from `rest`, which begins with `first`. Gives its length.
    fn take(&mut self, rest: &str, first: char) -> Result<usize, String> {
        let mut push = |kind, text: &str| {
            self.pending.push_back(Lexeme { kind, text: text.into(), offset: self.offset });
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
                Ok(length) => self.offset += length,
                Err(message) => return Some(Err(Fault { offset: self.offset, message })),
            }
        }
        self.pending.pop_front().map(Ok)
    }
}
