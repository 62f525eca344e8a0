//! Compiles a model file, and words its mistakes as rustc does.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use leastaction_runtime::Description;

use crate::diagnostics::Mistake;
use crate::parse::Fault;
use crate::parse::files::File;
pub use crate::parse::files::{Reach, read_text, tidy};
use crate::parse::token::TokenList;

/// No more bytes than this are shown before a mistake on its line, or from its start on.
const WIDEST: usize = 4000;

/// A mistake, or a doubt, in a model file.
#[derive(Clone, Debug)]
pub struct Remark {
    /// What is wrong.
    pub message: String,
    /// The bytes that it is about, unless they are in a file that the model names.
    pub bytes: Option<Range<usize>>,
    /// The message over the file's name and its line, with a mark under the tokens.
    pub report: String,
}

/// What came of compiling a model file.
#[derive(Debug)]
pub struct Compiled {
    /// The model, or every mistake in it.
    pub outcome: Result<Description, Vec<Remark>>,
    /// The other files that have been read.
    pub files: Vec<PathBuf>,
    /// Whether it names a file outside a [`Reach::Folder`].
    pub has_strayed: bool,
}

/// Compiles `text` as that of the file at `path`, which need not exist. It gives what `model!` would.
///
/// ```
/// use leastaction_compiler::file::{Reach, compile};
///
/// let compiled = compile("decay.model".as_ref(), "state n = 1;\nder(n) = -rate * n;", Reach::Anywhere);
/// let report = &compiled.outcome.unwrap_err()[0].report;
/// assert!(report.contains("--> decay.model:2:11") && report.contains("^^^^"), "{report}");
/// ```
pub fn compile(path: &Path, text: &str, reach: Reach) -> Compiled {
    let name = PathBuf::from(path.file_name().unwrap_or_default());
    let folder = path.with_file_name("");
    let real = match &reach {
        Reach::Given(_) => name.clone(),
        _ => std::fs::canonicalize(Path::new(".").join(&folder))
            .unwrap_or(folder.clone())
            .join(&name),
    };
    let (own, mut list) = (File::new(real, name, text.into()), TokenList::with_reach(reach));
    let writer = Writer { own: &own, folder: &folder };
    let outcome = match list.push_file(&own) {
        Err(Fault { offset, message }) => Err(vec![writer.remark(
            Level::ERROR,
            message,
            &own,
            offset..text.ceil_char_boundary(offset + 1),
        )]),
        Ok(doc) => {
            let compilation = crate::compile_tokens(&list, &doc, text.into());
            let warning = |doubt| writer.of_mistake(Level::WARNING, &list, doubt).report.into();
            let warnings = compilation.interface.warnings.iter().map(warning).collect();
            match compilation.outcome {
                Ok((mut description, _)) => {
                    description.source.warnings = warnings;
                    Ok(description)
                }
                Err(mistakes) => Err(mistakes
                    .iter()
                    .map(|each| writer.of_mistake(Level::ERROR, &list, each))
                    .collect()),
            }
        }
    };
    let files = list.files.iter().map(|file| file.path.clone()).collect();
    Compiled { outcome, files, has_strayed: list.has_strayed }
}

struct Writer<'a> {
    own: &'a Rc<File>,
    /// The model's folder, as the user wrote it.
    folder: &'a Path,
}

impl Writer<'_> {
    fn of_mistake(
        &self,
        level: Level<'_>,
        list: &TokenList,
        Mistake { site, message }: &Mistake,
    ) -> Remark {
        let [(file, first), (other, last)] = [site.first, site.last]
            .map(|token| list.extents[token].clone().unwrap_or((self.own.clone(), 0..0)));
        let end = if Rc::ptr_eq(&file, &other) { last.end.max(first.end) } else { first.end };
        self.remark(level, message.clone(), &file, first.start..end)
    }

    fn remark(
        &self,
        level: Level<'_>,
        message: String,
        file: &Rc<File>,
        bytes: Range<usize>,
    ) -> Remark {
        let path = self.folder.join(&file.name);
        let (text, path) = (&file.text, path.to_string_lossy());
        let (line, first) = file.line_of(bytes.start);
        let title = level.primary_title(&*message);
        // The renderer takes long over each line that it is given.
        let group = if bytes.start - first > WIDEST {
            title.element(
                Origin::path(path)
                    .line(line)
                    .char_column(text[first..bytes.start].chars().count() + 1),
            )
        } else {
            let last = text.floor_char_boundary(bytes.start + WIDEST);
            let marked =
                AnnotationKind::Primary.span(bytes.start - first..bytes.end.min(last) - first);
            title.element(
                Snippet::source(&text[first..last]).line_start(line).path(path).annotation(marked),
            )
        };
        let report = Renderer::plain().render(&[group]);
        Remark { bytes: Rc::ptr_eq(file, self.own).then_some(bytes), report, message }
    }
}
