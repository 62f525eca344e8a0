//! The files that a model names. They are read as its tokens are listed, so that no later stage touches a disk.
//!
//! The tokens of an included file follow its name, in braces. A URDF becomes a [`Robot`](crate::urdf::Robot).

use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::{fs, io};

use leastaction_runtime::{List, Text};
use proc_macro2::Span;

use super::lexer::{Lexeme, lexemes};
use super::token::{Kind, TokenList};
use crate::diagnostics::{Mistake, Site};
use crate::{limits, urdf};

/// Which files a model may read.
#[derive(Clone, Debug, Default)]
pub enum Reach {
    /// Any.
    #[default]
    Anywhere,
    /// Those in this folder or below it.
    Folder(PathBuf),
    /// None on a disk, and these names with their texts.
    Given(List<(Text, Text)>),
}

/// A file that has been read.
pub(crate) struct File {
    pub path: PathBuf,
    /// Its path as the model writes it, from the folder of the model's own file.
    pub name: PathBuf,
    pub text: String,
    /// Where each line begins.
    lines: Vec<usize>,
}

/// What is wrong in a file, and at which byte.
#[derive(Debug)]
pub(crate) struct Fault {
    pub offset: usize,
    pub message: String,
}

/// The text of a file that a model is in or names, with `\n` at the end of each line.
///
/// # Errors
/// If it cannot be read, is not text, or is past the limit on size.
pub fn read_text(path: &Path) -> io::Result<String> {
    let about = fs::metadata(path)?;
    if !about.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    if about.len() > limits::FILE_BYTES {
        let most = limits::FILE_BYTES >> 20;
        return Err(io::Error::other(format!("it is larger than the limit of {most} MB")));
    }
    let bytes = fs::read(path)?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    if text.contains('\0') {
        return Err(io::Error::other("it is not text in UTF-8; save it in that encoding"));
    }
    Ok(tidy(&text))
}

/// The text with `\n` line ends, and without a byte-order mark or the Ctrl-Z with which old Windows tools end a file.
pub fn tidy(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
}

/// Whether a path stays within a folder at every step, so that not even the existence of a file outside can show.
fn stays_within(folder: &Path, path: &Path) -> bool {
    let (Ok(folder), mut walked) = (fs::canonicalize(folder), PathBuf::new()) else { return false };
    let Ok(relative) = path.strip_prefix(&folder) else { return false };
    relative.components().all(|part| {
        walked.push(part);
        let here = folder.join(&walked);
        let is_missing = || !here.is_symlink() && matches!(part, Component::Normal(_));
        fs::canonicalize(&here).map_or_else(|_| is_missing(), |real| real.starts_with(&folder))
    })
}

impl File {
    pub fn new(path: PathBuf, name: PathBuf, text: String) -> Rc<Self> {
        let lines = [0].into_iter().chain(text.match_indices('\n').map(|end| end.0 + 1)).collect();
        Rc::new(Self { path, name, text, lines })
    }

    /// The number of the line that holds a byte, from 1, and the byte at which it begins.
    pub fn line_of(&self, offset: usize) -> (usize, usize) {
        let line = self.lines.partition_point(|&start| start <= offset);
        (line, self.lines[line - 1])
    }

    /// `link.model:5:12`. A column counts bytes.
    fn place(&self, offset: usize) -> String {
        let (line, first) = self.line_of(offset);
        format!("{}:{line}:{}", self.name.display(), offset - first + 1)
    }
}

/// The folder of the Rust file that holds a token. Outside a macro, it is the working directory.
fn folder_of(span: Span) -> PathBuf {
    let file = proc_macro::is_available().then(|| span.unwrap().local_file()).flatten();
    file.and_then(|file| Some(file.parent()?.to_owned())).unwrap_or_default()
}

impl TokenList {
    /// Reads the file that the last token names, if it does. That token is from the last of the `open` files.
    pub(super) fn follow(&mut self, open: &[Rc<File>]) {
        let is_urdf = match &self.tokens[..] {
            [.., last] if last.kind != Kind::String => return,
            [.., word, _] if word.is("include") => false,
            [.., word, bracket, _] if word.is("urdf") && bracket.is("(") => true,
            _ => return,
        };
        let at = self.tokens.len() - 1;
        let file = match self.open(at, open) {
            Ok(file) => file,
            Err(message) => return self.faults.push(Mistake { site: Site::at(at), message }),
        };
        let read = if is_urdf {
            self.read_robot(at, &file)
        } else {
            self.include(at, &[open, std::slice::from_ref(&file)].concat())
        };
        if let Err(Fault { offset, message }) = read {
            self.tokens.truncate(at + 1);
            self.spans.truncate(at + 1);
            self.extents.truncate(at + 1);
            // The mistakes of the files that it included have lost their tokens.
            self.faults.retain(|fault| fault.site.first <= at);
            let message = format!("{}: {message}", file.place(offset));
            self.faults.push(Mistake { site: Site::at(at), message });
        }
    }

    fn open(&mut self, at: usize, open: &[Rc<File>]) -> Result<Rc<File>, String> {
        let written = Path::new(&self.tokens[at].text);
        let (path, name) = match open.last() {
            Some(outer) => (
                outer.path.with_file_name("").join(written),
                outer.name.with_file_name("").join(written),
            ),
            None => (folder_of(self.spans[at]).join(written), written.to_owned()),
        };
        if self.files.len() >= limits::FILES || open.len() >= limits::PART_DEPTH {
            let (files, depth) = (limits::FILES, limits::PART_DEPTH);
            return Err(format!(
                "this is past the limit of {files} files, or of {depth} within one another"
            ));
        }
        let refuse = |why: &dyn std::fmt::Display| format!("cannot read {}: {why}", path.display());
        let (real, text) = match &self.reach {
            Reach::Given(files) => {
                let given = files.iter().find(|(known, _)| Path::new(&**known) == name);
                let (_, text) = given.ok_or_else(|| {
                    refuse(&"this model is in no file, so it has no folder to read from")
                })?;
                (name.clone(), text.to_string())
            }
            Reach::Folder(folder) if !stays_within(folder, &path) => {
                self.has_strayed = true;
                return Err(format!(
                    "cannot read {}: the editor reads nothing outside the model's folder",
                    name.display()
                ));
            }
            _ => fs::canonicalize(&path)
                .and_then(|real| Ok((real, read_text(&path)?)))
                .map_err(|why| refuse(&why))?,
        };
        if open.iter().any(|outer| outer.path == real) {
            return Err(format!("{} includes itself", name.display()));
        }
        let known = self.files.iter().find(|file| file.path == real && file.name == name).cloned();
        let file = known.unwrap_or_else(|| File::new(real, name, text));
        self.files.push(file.clone());
        Ok(file)
    }

    /// Appends a token from a file. `at` is the token that names the file, or nothing for the model's own.
    pub(super) fn push_from(
        &mut self,
        kind: Kind,
        text: impl Into<String>,
        at: Option<usize>,
        file: &Rc<File>,
        bytes: Range<usize>,
    ) -> Site {
        self.push(kind, text, at.map_or_else(Span::call_site, |at| self.spans[at]));
        let last = self.tokens.len() - 1;
        self.tokens[last].place = at.map(|_| file.place(bytes.start));
        self.extents[last] = Some((file.clone(), bytes));
        Site::at(last)
    }

    pub(super) fn lex(&mut self, file: &File) -> Result<Vec<Lexeme>, Fault> {
        let lexed = lexemes(&file.text, limits::TOKENS.saturating_sub(self.lexed))?;
        self.lexed += lexed.len();
        Ok(lexed)
    }

    /// Appends the tokens of the last of the `open` files, whose name is the token `at`.
    fn include(&mut self, at: usize, open: &[Rc<File>]) -> Result<(), Fault> {
        let lexemes = self.lex(&open[open.len() - 1])?;
        self.push_block(&lexemes, Some(at), open)
    }

    /// Appends lexemes of the last of the `open` files, in braces.
    pub(super) fn push_block(
        &mut self,
        lexemes: &[Lexeme],
        at: Option<usize>,
        open: &[Rc<File>],
    ) -> Result<(), Fault> {
        let (file, mut brackets) = (&open[open.len() - 1], Vec::new());
        let end = lexemes.last().map_or(0, |last| last.bytes.end);
        let brace =
            |kind, text: &str, offset| Lexeme { kind, text: text.into(), bytes: offset..offset };
        let ends = [brace(Kind::Open(0), "{", 0), brace(Kind::Close, "}", end)];
        for Lexeme { kind, text, bytes } in ends[..1].iter().chain(lexemes).chain(&ends[1..]) {
            match kind {
                Kind::Open(_) => brackets.push(self.tokens.len()),
                Kind::Close => {
                    let (opening, here) =
                        (brackets.pop().expect("the lexer has paired them"), self.tokens.len());
                    self.tokens[opening].kind = Kind::Open(here);
                }
                _ => {}
            }
            self.push_from(*kind, text, at, file, bytes.clone());
            self.respect_limits(brackets.len())
                .map_err(|Mistake { message, .. }| Fault { offset: bytes.start, message })?;
            self.follow(open);
        }
        Ok(())
    }

    fn read_robot(&mut self, at: usize, file: &Rc<File>) -> Result<(), Fault> {
        // With the whole text as a token, the model's digest changes when the file does.
        self.push_from(Kind::Element, &file.text, Some(at), file, 0..0);
        let mut site = |offset| self.push_from(Kind::Element, "", Some(at), file, offset..offset);
        let robot = urdf::read(&file.text, &mut site)?;
        self.tokens[at].robot = Some(Box::new(robot));
        Ok(())
    }
}
