//! The compiler from leastaction's model language to equations of motion.
//!
//! [`expand`] is the whole of `model!`. Its stages are `parse`, `check`, [`derive`](mod@derive),
//! [`listing`] and `emit`.

mod check;
pub mod derive;
mod diagnostics;
mod emit;
mod interface;
mod limits;
pub mod listing;
pub mod mechanism;
mod parse;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;

use diagnostics::{Diagnostics, Mistake};
use interface::Interface;
use parse::Header;
use parse::token::{Kind, Source, Token};

/// Room for the deepest nesting that the limits allow, in an unoptimised build.
const STACK: usize = 64 << 20;

/// Expands `path; declaration`, where the path leads to the `leastaction` crate.
///
/// Mistakes come back as `compile_error!`s, beside a stub of the model.
///
/// ```
/// let source = "leastaction; struct Decay { state n = 1; der(n) = -rate * n; }";
/// let expansion = leastaction_compiler::expand(source.parse().unwrap());
/// assert!(expansion.to_string().contains("unknown name `rate`"));
/// ```
pub fn expand(input: TokenStream) -> TokenStream {
    let mut trees = input.into_iter();
    let is_end = |tree: &TokenTree| matches!(tree, TokenTree::Punct(mark) if mark.as_char() == ';');
    let core: TokenStream = trees.by_ref().take_while(|tree| !is_end(tree)).collect();
    let (header, body) = match Header::split(trees.collect()) {
        Ok(parts) => parts,
        Err(error) => return error.into_compile_error(),
    };

    let mut source = Source::default();
    source.push_word(&header.name);
    let flattened = source.flatten(body.into());
    source.push(Kind::End, "", Span::call_site());
    let Compiled { interface, outcome } = match flattened {
        Ok(()) => compile_on_own_stack(&source.tokens, &header.doc()),
        Err(mistake) => Compiled::failed(mistake),
    };

    let (backing, mistakes) = match outcome {
        Ok((module, held)) => {
            let module = module.parse().expect("the emitter writes balanced tokens");
            (Some(emit::Backing { module, held }), Vec::new())
        }
        Err(mistakes) => (None, mistakes),
    };
    let errors: TokenStream = mistakes.iter().map(|mistake| source.error(mistake)).collect();
    let items = emit::items(&core, &header, &interface, &source.spans, backing);
    quote!(#errors #items)
}

struct Compiled {
    interface: Interface,
    /// The source of the generated module, and the length of the held bank.
    outcome: Result<(String, usize), Vec<Mistake>>,
}

impl Compiled {
    fn failed(mistake: Mistake) -> Self {
        Self { interface: Interface::default(), outcome: Err(vec![mistake]) }
    }
}

fn compile(tokens: &[Token], doc: &str) -> Compiled {
    let mut diagnostics = Diagnostics::default();
    let statements = parse::statements(tokens, &mut diagnostics);
    let check::Checked { mut interface, mut mechanism, derived, diagnostics } =
        check::check(tokens, &statements, diagnostics);
    let outcome = derived.ok_or_else(|| diagnostics.into_sorted()).map(|derived| {
        let listing = listing::listing(&mut mechanism, &derived);
        emit::add_derived(&mut interface, &derived);
        let digest = parse::token::digest(tokens);
        (emit::module(&mechanism.name, doc, digest, &interface, &derived, &listing), derived.held)
    });
    Compiled { interface, outcome }
}

/// The caller's stack is of unknown size: rustc's, an editor's or a test's.
fn compile_on_own_stack(tokens: &[Token], doc: &str) -> Compiled {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(STACK);
        match builder.spawn_scoped(scope, || compile(tokens, doc)) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => compile(tokens, doc),
        }
    })
}
