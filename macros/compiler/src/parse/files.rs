//! The files that a model names. They are read as its tokens are listed, so that no later stage touches a disk.
//!
//! The tokens of an included file follow its name, in braces. A URDF becomes a [`Robot`](crate::urdf::Robot).

use std::path::{Path, PathBuf};
use std::{fs, io};

use proc_macro2::Span;

use super::lexer::{Lexeme, Lexer};
use super::token::{Kind, TokenList};
use crate::diagnostics::{Mistake, Site};
use crate::{limits, urdf};

/// A file that has been read.
pub(super) struct File {
    path: PathBuf,
    /// Its path as the model writes it, from the folder of the model's own file.
    name: PathBuf,
    text: String,
    /// Where each line begins.
    lines: Vec<usize>,
}

/// What is wrong in a file, and at which byte.
#[derive(Debug)]
pub(crate) struct Fault {
    pub offset: usize,
    pub message: String,
}

impl File {
    fn read(path: &Path, name: PathBuf) -> io::Result<Self> {
        let (path, about) = (fs::canonicalize(path)?, fs::metadata(path)?);
        if !about.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        if about.len() > limits::FILE_BYTES {
            let most = limits::FILE_BYTES >> 20;
            return Err(io::Error::other(format!("it is larger than the limit of {most} MB")));
        }
        let bytes = fs::read(&path)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        if text.contains('\0') {
            return Err(io::Error::other("it is not text in UTF-8; save it in that encoding"));
        }
        // Old Windows tools end a file with Ctrl-Z.
        let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
        let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
        let lines = [0].into_iter().chain(text.match_indices('\n').map(|end| end.0 + 1)).collect();
        Ok(Self { path, name, text, lines })
    }

    /// `link.model:5:12`. A column counts bytes.
    fn place(&self, offset: usize) -> String {
        let line = self.lines.partition_point(|&start| start <= offset);
        format!("{}:{line}:{}", self.name.display(), offset - self.lines[line - 1] + 1)
    }
}

/// The folder of the Rust file that holds a token. Outside a macro, it is the working directory.
fn folder_of(span: Span) -> PathBuf {
    let file = proc_macro::is_available().then(|| span.unwrap().local_file()).flatten();
    file.and_then(|file| Some(file.parent()?.to_owned())).unwrap_or_default()
}

impl TokenList {
    /// Reads the file that the last token names, if it does. That token is from the last of the `open` files.
    pub(super) fn follow(&mut self, open: &[&File]) {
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
            self.include(at, &[open, &[&file]].concat())
        };
        if let Err(Fault { offset, message }) = read {
            self.tokens.truncate(at + 1);
            self.spans.truncate(at + 1);
            // The mistakes of the files that it included have lost their tokens.
            self.faults.retain(|fault| fault.site.first <= at);
            let message = format!("{}: {message}", file.place(offset));
            self.faults.push(Mistake { site: Site::at(at), message });
        }
    }

    fn open(&mut self, at: usize, open: &[&File]) -> Result<File, String> {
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
        let file = File::read(&path, name)
            .map_err(|why| format!("cannot read {}: {why}", path.display()))?;
        if open.iter().any(|outer| outer.path == file.path) {
            return Err(format!("{} includes itself", file.name.display()));
        }
        self.files.push(file.path.clone());
        Ok(file)
    }

    fn push_from(&mut self, kind: Kind, text: impl Into<String>, at: usize, place: String) -> Site {
        self.push(kind, text, self.spans[at]);
        let last = self.tokens.len() - 1;
        self.tokens[last].place = Some(place);
        Site::at(last)
    }

    /// Appends the tokens of the last of the `open` files, whose name is the token `at`.
    fn include(&mut self, at: usize, open: &[&File]) -> Result<(), Fault> {
        let file = open[open.len() - 1];
        let mut brackets = vec![(self.push_from(Kind::Open(0), "{", at, file.place(0)).first, 0)];
        for lexeme in Lexer::new(&file.text) {
            let Lexeme { kind, text, offset } = lexeme?;
            let fault = |message: String| Fault { offset, message };
            match kind {
                Kind::Open(_) => brackets.push((self.tokens.len(), offset)),
                Kind::Close => {
                    let pairs = |&(opening, _): &(usize, usize)| {
                        ["()", "[]", "{}"]
                            .contains(&&*format!("{}{text}", self.tokens[opening].text))
                    };
                    let opening = brackets.pop().filter(|last| !brackets.is_empty() && pairs(last));
                    let opening =
                        opening.ok_or_else(|| fault(format!("this `{text}` closes nothing")))?;
                    self.tokens[opening.0].kind = Kind::Open(self.tokens.len());
                }
                _ => {}
            }
            self.push_from(kind, text, at, file.place(offset));
            self.respect_limits(brackets.len()).map_err(|mistake| fault(mistake.message))?;
            self.follow(open);
        }
        if let [_, .., (_, offset)] = brackets[..] {
            return Err(Fault { offset, message: "this bracket is never closed".into() });
        }
        self.tokens[brackets[0].0].kind = Kind::Open(self.tokens.len());
        self.push_from(Kind::Close, "}", at, file.place(file.text.len()));
        Ok(())
    }

    fn read_robot(&mut self, at: usize, file: &File) -> Result<(), Fault> {
        // With the whole text as a token, the model's digest changes when the file does.
        self.push_from(Kind::Element, &file.text, at, file.place(0));
        let mut site = |offset| self.push_from(Kind::Element, "", at, file.place(offset));
        let robot = urdf::read(&file.text, &mut site)?;
        self.tokens[at].robot = Some(Box::new(robot));
        Ok(())
    }
}
