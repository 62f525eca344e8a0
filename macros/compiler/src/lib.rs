//! The compiler from leastaction's model language to equations of motion.
//!
//! [`describe()`] and [`describe_text`] give a model's [`Description`]. Their stages are `parse`,
//! `check`, [`derive`](mod@derive) and `listing`. [`expand`] is the whole of `model!`: it prints
//! that description, with native code and the model's structs beside it.

// Results must not depend on the system's maths library; see `clippy.toml`.
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod check;
pub mod derive;
mod describe;
mod diagnostics;
mod emit;
mod interface;
mod limits;
mod listing;
pub mod mechanism;
mod parse;
mod urdf;

extern crate proc_macro;

use leastaction_runtime::Description;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;

use diagnostics::{Diagnostics, Mistake};
use emit::NativeCode;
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
    let mut trees = input.into_iter();
    let is_end = |tree: &TokenTree| matches!(tree, TokenTree::Punct(mark) if mark.as_char() == ';');
    let core: TokenStream = trees.by_ref().take_while(|tree| !is_end(tree)).collect();
    let (header, tokens, Compilation { interface, outcome }) = match compile(trees.collect()) {
        Ok(compiled) => compiled,
        Err(error) => return error.into_compile_error(),
    };
    let (module, errors) = match &outcome {
        Ok((description, native)) => {
            let module = emit::module(description, native);
            let module = module.parse().expect("the emitter writes balanced tokens");
            (Some((module, description)), TokenStream::new())
        }
        Err(mistakes) => (None, tokens.error(mistakes).into_compile_error()),
    };
    let items = emit::items(&core, &header, &interface, &tokens, module);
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
    let flattened = list.flatten(body.into());
    list.push(Kind::End, "", Span::call_site());
    let mut compilation = match flattened {
        Ok(()) => stages_on_own_stack(&list.tokens, &header.doc()),
        Err(mistake) => {
            Compilation { interface: Interface::default(), outcome: Err(vec![mistake]) }
        }
    };
    // A file that was not read is the cause of whatever else is missing.
    if !list.faults.is_empty() {
        compilation.outcome = Err(list.faults.clone());
    }
    Ok((header, list, compilation))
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
