//! The macro's input as one flat list, so that no later stage recurses as deep as its brackets.

use std::ops::Range;
use std::rc::Rc;

use proc_macro2::{Delimiter, Punct, Spacing, Span, TokenStream, TokenTree};

use super::files::{File, Reach};
use crate::diagnostics::{Mistake, Site};
use crate::limits;
use crate::urdf::Robot;

/// Operators of several characters. Other joint marks, as in `x<-1` and `x^-2`, stay apart.
pub(super) const COMPOUNDS: [&str; 13] =
    ["<=", ">=", "==", "!=", "&&", "||", "..", "..=", "+=", "-=", "*=", "/=", "**"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    /// A word written with `r#`, which is never a keyword.
    RawWord,
    /// Its text is as written.
    Number,
    /// Its text is the string's value.
    String,
    /// A literal of a kind that the language has no use for.
    Foreign,
    Mark,
    /// Something in a URDF. These follow the file's name, so that a mistake can be laid on one.
    Element,
    /// An opening bracket, with the place of its partner. The invisible group round a
    /// `macro_rules!` fragment is written as round brackets.
    Open(usize),
    Close,
    End,
}

impl Kind {
    /// Whether its text can be a keyword or a mark, as that of `r#if` or `"if"` cannot.
    pub fn is_unquoted(self) -> bool {
        !matches!(self, Self::RawWord | Self::String)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub text: String,
    /// For a token from another file, its place there: `link.model:5:12`.
    pub place: Option<String>,
    /// For the name of a URDF, what the file holds.
    pub robot: Option<Box<Robot>>,
}

impl Token {
    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::RawWord)
    }

    /// Whether it is this word, mark or bracket.
    pub fn is(&self, text: &str) -> bool {
        self.text == text && self.kind.is_unquoted()
    }
}

/// The tokens, and the span of each. Spans cannot leave the compiler's thread; tokens can.
#[derive(Default)]
pub(crate) struct TokenList {
    pub tokens: Vec<Token>,
    /// A token from another file has the span of the string by which the macro's input leads there.
    pub spans: Vec<Span>,
    /// For a token from a file, that file and its bytes there.
    pub extents: Vec<Option<(Rc<File>, Range<usize>)>>,
    /// The files that the model has named, and what was wrong with any.
    pub files: Vec<Rc<File>>,
    pub faults: Vec<Mistake>,
    /// Which files it may read, and whether it has named another.
    pub reach: Reach,
    pub has_strayed: bool,
    /// How many lexemes all those files have.
    pub(super) lexed: usize,
}

impl TokenList {
    pub fn with_reach(reach: Reach) -> Self {
        Self { reach, ..Self::default() }
    }

    /// Appends the tokens of `tree`, which leaves the brackets unbalanced if it is past a limit.
    pub fn flatten(&mut self, tree: TokenTree) -> Result<(), Mistake> {
        let mut levels = vec![(TokenStream::from(tree).into_iter(), None)];
        let mut joint = false;
        while let Some((trees, opening)) = levels.last_mut() {
            let after_joint = std::mem::take(&mut joint);
            match trees.next() {
                Some(TokenTree::Group(group)) => {
                    let (open, close) = brackets(group.delimiter());
                    let trees = group.stream().into_iter();
                    if group.delimiter() == Delimiter::None && trees.clone().nth(1).is_none() {
                        levels.push((trees, None));
                    } else {
                        levels.push((trees, Some((self.tokens.len(), close, group.span_close()))));
                        self.push(Kind::Open(0), open, group.span_open());
                    }
                }
                Some(TokenTree::Punct(mark)) => {
                    self.push_mark(&mark, after_joint);
                    joint = mark.spacing() == Spacing::Joint;
                }
                Some(TokenTree::Ident(word)) => self.push_word(&word),
                Some(TokenTree::Literal(literal)) => {
                    self.push_literal(literal);
                    self.follow(&[]);
                }
                None => {
                    if let Some((open, close, span)) = *opening {
                        self.tokens[open].kind = Kind::Open(self.tokens.len());
                        self.push(Kind::Close, close, span);
                    }
                    levels.pop();
                }
            }
            self.respect_limits(levels.len())?;
        }
        Ok(())
    }

    /// One error that holds all of these, each of which underlines its tokens.
    pub fn error(&self, mistakes: &[Mistake]) -> syn::Error {
        let mut errors = mistakes.iter().map(|mistake @ Mistake { site, .. }| {
            let ends = [site.first, site.last].map(|place| {
                let mut end = Punct::new('.', Spacing::Alone);
                end.set_span(self.spans[place]);
                TokenTree::from(end)
            });
            syn::Error::new_spanned(TokenStream::from_iter(ends), self.message(mistake))
        });
        let mut all = errors
            .next()
            .unwrap_or_else(|| syn::Error::new(self.spans[0], "this model cannot be compiled"));
        all.extend(errors);
        all
    }

    /// The message of a mistake, after its place if that is in another file.
    pub fn message(&self, Mistake { site, message }: &Mistake) -> String {
        let place = self.tokens[site.first].place.as_ref();
        place.map_or_else(|| message.clone(), |place| format!("{place}: {message}"))
    }

    pub fn push(&mut self, kind: Kind, text: impl Into<String>, span: Span) {
        self.tokens.push(Token { kind, text: text.into(), place: None, robot: None });
        self.spans.push(span);
        self.extents.push(None);
    }

    pub fn push_word(&mut self, word: &proc_macro2::Ident) {
        let text = word.to_string();
        match text.strip_prefix("r#") {
            Some(bare) => self.push(Kind::RawWord, bare, word.span()),
            None => self.push(Kind::Word, text, word.span()),
        }
    }

    fn push_mark(&mut self, mark: &Punct, after_joint: bool) {
        if after_joint && let Some(last) = self.tokens.last_mut() {
            let compound = format!("{}{}", last.text, mark.as_char());
            if COMPOUNDS.contains(&compound.as_str()) {
                last.text = compound;
                return;
            }
        }
        self.push(Kind::Mark, mark.as_char(), mark.span());
    }

    fn push_literal(&mut self, literal: proc_macro2::Literal) {
        let (text, span) = (literal.to_string(), literal.span());
        if text.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
            self.push(Kind::Number, text, span);
        } else if text.starts_with(['"', 'r'])
            && let syn::Lit::Str(string) = syn::Lit::new(literal)
        {
            self.push(Kind::String, string.value(), span);
        } else {
            self.push(Kind::Foreign, text, span);
        }
    }

    pub(super) fn respect_limits(&self, depth: usize) -> Result<(), Mistake> {
        let site = Site::at(self.tokens.len().saturating_sub(1));
        within_limits(depth, self.tokens.len() <= limits::TOKENS)
            .map_err(|message| Mistake { site, message })
    }
}

pub(super) fn within_limits(depth: usize, has_room: bool) -> Result<(), String> {
    if depth > limits::NESTING {
        Err(format!("brackets nest deeper than the limit of {}", limits::NESTING))
    } else if has_room {
        Ok(())
    } else {
        Err(format!("the model is longer than the limit of {} tokens", limits::TOKENS))
    }
}

fn brackets(delimiter: Delimiter) -> (&'static str, &'static str) {
    match delimiter {
        Delimiter::Parenthesis | Delimiter::None => ("(", ")"),
        Delimiter::Bracket => ("[", "]"),
        Delimiter::Brace => ("{", "}"),
    }
}

/// `tokens` as a person would write them, with the names that `replace` knows replaced, and cut
/// short if they are too long for a message.
pub(crate) fn written(tokens: &[Token], replace: impl Fn(&str) -> Option<String>) -> String {
    spelled(tokens, 160, replace)
}

/// The same, cut short after `longest` bytes.
pub(super) fn spelled(
    tokens: &[Token],
    longest: usize,
    replace: impl Fn(&str) -> Option<String>,
) -> String {
    let ends_operand = |token: &Token| match token.kind {
        Kind::Word => !matches!(token.text.as_str(), "if" | "in" | "else"),
        Kind::Mark | Kind::Open(_) => false,
        _ => true,
    };
    let mut text = String::new();
    let (mut glued, mut after_operand) = (true, false);
    for token in tokens.iter().filter(|token| token.kind != Kind::Element) {
        if text.len() > longest {
            return text + "…";
        }
        let any = |marks: &[&str]| marks.iter().any(|mark| token.is(mark));
        let clings = any(&[",", ")", "]", "^", "..", "..=", ":", ";", "."]);
        if !(glued || clings || after_operand && any(&["(", "["])) {
            text.push(' ');
        }
        let is_own = token.is_name() && !text.ends_with('.') || text.ends_with("..");
        match is_own.then(|| replace(&token.text)).flatten() {
            None if token.kind == Kind::String => text.push_str(&format!("{:?}", token.text)),
            Some(replacement) => text.push_str(&replacement),
            None => text.push_str(&token.text),
        }
        glued =
            any(&["(", "[", "^", "..", "..=", "!", ".", "#"]) || !after_operand && any(&["-", "+"]);
        after_operand = ends_operand(token);
    }
    text
}

/// The FNV-1a hash of the tokens, less doc comments and other attributes. Checkpoints and shards
/// know their model by it, so it must never change.
pub(crate) fn digest(tokens: &[Token]) -> u64 {
    let (mut hash, mut at) = (0xcbf2_9ce4_8422_2325_u64, 0);
    while let Some(token) = tokens.get(at) {
        at += 1;
        match tokens.get(at).map(|next| next.kind) {
            Some(Kind::Open(partner)) if token.is("#") => at = partner + 1,
            _ => {
                let mix =
                    |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
                hash = token.text.bytes().chain([0xff]).fold(hash, mix);
            }
        }
    }
    hash
}
