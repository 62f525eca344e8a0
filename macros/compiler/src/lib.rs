//! The compiler from leastaction's model language to equations of motion.
//!
//! [`describe()`], [`describe_text`] and [`file::compile`] give a model's [`Description`]. Their stages are `parse`,
//! `check`, [`derive`](mod@derive) and `listing`. [`expand`] is the whole of `model!`: it prints
//! that description, with native code and the model's structs beside it.

// Results must not depend on the system's maths library; see `clippy.toml`.
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod check;
pub mod derive;
mod describe;
mod diagnostics;
mod emit;
pub mod export;
pub mod file;
mod interface;
mod limits;
mod listing;
pub mod mechanism;
mod parse;
mod urdf;
mod vector;

extern crate proc_macro;

use leastaction_runtime::Description;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;

use diagnostics::{Diagnostics, Mistake};
use emit::{Library, NativeCode};
use interface::Interface;
use parse::Header;
use parse::token::{Kind, Token, TokenList};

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
    expand_for(Library::Standard, input)
}

/// The same where `leastaction` is built without its `std` feature.
pub fn expand_bare(input: TokenStream) -> TokenStream {
    expand_for(Library::Bare, input)
}

fn expand_for(library: Library, input: TokenStream) -> TokenStream {
    let mut trees = input.into_iter();
    let is_end = |tree: &TokenTree| matches!(tree, TokenTree::Punct(mark) if mark.as_char() == ';');
    let core: TokenStream = trees.by_ref().take_while(|tree| !is_end(tree)).collect();
    let (header, tokens, Compilation { interface, outcome }) = match compile(trees.collect()) {
        Ok(compiled) => compiled,
        Err(error) => return error.into_compile_error(),
    };
    let module = outcome.as_ref().map_err(Vec::clone).and_then(|(description, native)| {
        let module = match library {
            Library::Standard => emit::module(description, native),
            Library::Bare => emit::bare_module(description, &interface)?,
        };
        Ok((module.parse().expect("the emitter writes balanced tokens"), description))
    });
    let errors = module.as_ref().err().map(|mistakes| tokens.error(mistakes).into_compile_error());
    let items = emit::items((&core, library), &header, &interface, &tokens, module.ok());
    quote!(#errors #items)
}

/// Compiles a declaration, as `model!` takes it, to the description that `model!` would print.
///
/// # Errors
/// Every mistake, in the order of the source.
pub fn describe(declaration: TokenStream) -> syn::Result<Description> {
    let (_, tokens, Compilation { outcome, .. }) = compile(declaration)?;
    outcome.map(|(description, _)| description).map_err(|mistakes| tokens.error(&mistakes))
}

/// The same as [`describe()`], from text. The paths of any files start from the working directory.
///
/// ```
/// use leastaction_compiler::describe_text;
///
/// let fall = describe_text("struct Fall { coord y = 1; mass 1 at [0, y]; gravity [0, -9.81]; }")?;
/// assert_eq!((&*fall.name, fall.nq, fall.nv), ("Fall", 1, 1));
///
/// let error = describe_text("struct Decay { state n = 1; der(n) = -rate * n; }").unwrap_err();
/// assert!(error.to_string().contains("unknown name `rate`"));
/// # Ok::<(), syn::Error>(())
/// ```
///
/// # Errors
/// Text that is not Rust's tokens, or every mistake in the model.
pub fn describe_text(declaration: &str) -> syn::Result<Description> {
    describe(declaration.parse()?)
}

struct Compilation {
    interface: Interface,
    outcome: Result<(Description, NativeCode), Vec<Mistake>>,
}

/// It fails only if there is no header to make a stub from.
fn compile(declaration: TokenStream) -> syn::Result<(Header, TokenList, Compilation)> {
    let (header, body) = Header::split(declaration)?;
    let mut list = TokenList::default();
    list.push_word(&header.name);
    let written = body.span().source_text();
    let flattened = list.flatten(body.into());
    list.push(Kind::End, "", Span::call_site());
    let compilation = match flattened {
        Ok(()) => compile_tokens(&list, &header.doc(), list.declaration(&header.doc(), written)),
        Err(mistake) => {
            let mistakes = if list.faults.is_empty() { vec![mistake] } else { list.faults.clone() };
            Compilation { interface: Interface::default(), outcome: Err(mistakes) }
        }
    };
    Ok((header, list, compilation))
}

fn compile_tokens(list: &TokenList, doc: &str, text: String) -> Compilation {
    let mut compilation = stages_on_own_stack(&list.tokens, doc);
    // A file that was not read is the cause of whatever else is missing.
    if !list.faults.is_empty() {
        compilation.outcome = Err(list.faults.clone());
    }
    if let Ok((description, _)) = &mut compilation.outcome {
        description.source = list.source(text);
    }
    compilation
}

fn stages(tokens: &[Token], doc: &str) -> Compilation {
    let mut diagnostics = Diagnostics::default();
    let statements = parse::statements(tokens, &mut diagnostics);
    let check::Checked { mut interface, mut mechanism, derived, diagnostics } =
        check::check(tokens, &statements, diagnostics);
    let outcome = derived.ok_or_else(|| diagnostics.into_sorted()).map(|derived| {
        let native = emit::native_code(&derived);
        let digest = parse::token::digest(tokens);
        let [mut listing, complete] =
            listing::listings(&mut mechanism, &interface, &derived, digest);
        listing.rust = emit::readable(&mechanism.name, &interface, &derived, &native.types).into();
        listing::dependencies::add_derived(&mut interface, &derived);
        let description = Description {
            name: mechanism.name.into(),
            doc: doc.to_owned().into(),
            digest,
            complete,
            ..describe::body(&interface, &derived, listing)
        };
        (description, native)
    });
    Compilation { interface, outcome }
}

/// The caller's stack is of unknown size: rustc's, an editor's or a test's.
fn stages_on_own_stack(tokens: &[Token], doc: &str) -> Compilation {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(STACK);
        match builder.spawn_scoped(scope, || stages(tokens, doc)) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => stages(tokens, doc),
        }
    })
}
