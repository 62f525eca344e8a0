//! The two structs that a user sees, and their methods.

use leastaction_runtime::{Counts, Declaration, Layout};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::diagnostics::Mistake;
use crate::interface::{Interface, Located};
use crate::parse::Header;

struct Field<'a> {
    name: Ident,
    doc: String,
    declaration: &'a Declaration,
}

impl<'a> Field<'a> {
    fn new(declaration: &'a Located<Declaration>, spans: &[Span], kind: &str) -> Self {
        let Located { item: Declaration { name, doc, .. }, site } = declaration;
        let doc = if doc.is_empty() { format!("The {kind} `{name}`.") } else { doc.to_string() };
        Self { name: identifier(name, spans[site.first]), doc, declaration }
    }

    fn velocity(declaration: &'a Located<Declaration>, spans: &[Span]) -> Self {
        let name = identifier(&declaration.velocity(), spans[declaration.site.first]);
        Self { name, doc: format!("The velocity of `{}`.", declaration.name), declaration }
    }

    fn definition(&self) -> TokenStream {
        let Self { name, doc, declaration } = self;
        let sizes = declaration.shape.iter().rev().map(|&size| Literal::usize_unsuffixed(size));
        let kind =
            sizes.fold(quote!(::core::primitive::f64), |inner, size| quote!([#inner; #size]));
        // rustdoc takes the least indentation of all lines to be the margin.
        let lines = doc.lines().map(|line| format!(" {line}"));
        quote!(#(#[doc = #lines])* pub #name: #kind)
    }

    /// Its numbers as one slice, by the method `flatten` of nested arrays.
    fn flat(&self, owner: &TokenStream, flatten: &TokenStream) -> TokenStream {
        let name = &self.name;
        let flattenings = self.declaration.shape.iter().skip(1).map(|_| flatten);
        quote!(#owner.#name #(.#flattenings())*)
    }

    fn filled(&self, value: f64) -> TokenStream {
        let value = Literal::f64_unsuffixed(value).into_token_stream();
        self.declaration.shape.iter().rev().fold(value, |inner, size| quote!([#inner; #size]))
    }

    fn default(&self) -> TokenStream {
        match &*self.declaration.defaults {
            [] => self.filled(0.0),
            all @ [first, ..] if all.iter().all(|value| value == first) => self.filled(*first),
            all => nested(all, &self.declaration.shape),
        }
    }
}

fn nested(values: &[f64], shape: &[usize]) -> TokenStream {
    let Some((length, inner)) = shape.split_first() else {
        return Literal::f64_unsuffixed(values[0]).into_token_stream();
    };
    let members = values.chunks(values.len() / length).map(|member| nested(member, inner));
    quote!([#(#members),*])
}

/// The same place in the source, marked as the work of a macro. Lints on names and on dead code
/// pass over such a place, so no `allow` is needed, which a user's `forbid` would refuse.
fn generated(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// Each warning as the use of a deprecated constant, which is how a macro warns in stable Rust.
fn warnings(header: &Header, model: &Interface, spans: &[Span]) -> TokenStream {
    let attributes = header.attributes_named(&["cfg", "allow"]);
    let warning = |Mistake { site, message }: &Mistake| {
        let used = Ident::new("DOUBTFUL_MODEL", spans[site.first]);
        quote! {
            #attributes
            const _: () = {
                #[deprecated(note = #message)]
                const DOUBTFUL_MODEL: () = ();
                #used
            };
        }
    };
    model.warnings.iter().map(warning).collect()
}

/// A field's name, raw if it is a keyword of any edition.
fn identifier(name: &str, span: Span) -> Ident {
    let span = generated(span);
    let plain = Ident::new(name, span);
    let is_keyword = name == "gen" || syn::parse2::<Ident>(plain.to_token_stream()).is_err();
    if is_keyword { Ident::new_raw(name, span) } else { plain }
}

/// Statements that copy each field to the slice `out`, or from `values` to the fields of `state`.
fn copies(fields: &[Field<'_>], writing: bool) -> TokenStream {
    let mut end = 0;
    let copy = |field: &Field<'_>| {
        let (first, name) = (end, &field.name);
        end += field.declaration.members();
        match (field.declaration.shape.is_empty(), writing) {
            (true, true) => quote!(out[#first] = self.#name;),
            (true, false) => quote!(state.#name = values[#first];),
            (false, true) => {
                let flat = field.flat(&quote!(self), &quote!(as_flattened));
                quote!(out[#first..#end].copy_from_slice(&#flat[..]);)
            }
            (false, false) => {
                let flat = field.flat(&quote!(state), &quote!(as_flattened_mut));
                quote!(#flat.copy_from_slice(&values[#first..#end]);)
            }
        }
    };
    fields.iter().map(copy).collect()
}

/// The standard derives, less those that the user has asked for too.
fn derives(header: &Header) -> TokenStream {
    let asked = header.derived();
    let standard = [
        ("Clone", quote!(::core::clone::Clone)),
        ("Copy", quote!(::core::marker::Copy)),
        ("Debug", quote!(::core::fmt::Debug)),
        ("PartialEq", quote!(::core::cmp::PartialEq)),
    ];
    let wanted = standard.into_iter().filter(|(name, _)| !asked.iter().any(|other| other == name));
    let paths = wanted.map(|(_, path)| path);
    quote!(#[derive(#(#paths),*)])
}

fn methods(core: &TokenStream, state: &Ident, model: &Interface, layout: &Layout) -> TokenStream {
    let rt = quote!(#core::__private);
    let real = quote!(::core::primitive::f64);
    let [held, d, n] = [layout.held(), layout.dimension, layout.nv].map(Literal::usize_unsuffixed);
    let n = n.into_token_stream();
    let method = |name: &str, doc: &str, result: TokenStream, last: Option<&TokenStream>| {
        let name = Ident::new(name, Span::call_site());
        quote! {
            #[doc = #doc]
            #[must_use]
            pub fn #name(&self, t: #real, state: &#state) -> #result {
                #rt::typed::#name::<_, #held, #d, #last>(self, t, state)
            }
        }
    };
    let mut methods = vec![
        method(
            "derivative",
            "The rate of the state vector: coordinates, velocities, then first-order variables.",
            quote!(#rt::SVector<#real, #d>),
            Some(&quote!(__leastaction::Direct)),
        ),
        method(
            "jacobian",
            "The exact derivative of that rate by the state vector.",
            quote!(#rt::SMatrix<#real, #d, #d>),
            None,
        ),
    ];
    if !model.coordinates.is_empty() {
        methods.extend([
            method("mass_matrix", "M, in M q̈ = f.", quote!(#rt::SMatrix<#real, #n, #n>), Some(&n)),
            method(
                "forcing",
                "f, in M q̈ = f, without the forces of constraint.",
                quote!(#rt::SVector<#real, #n>),
                Some(&n),
            ),
            method(
                "momenta",
                "The generalised momenta ∂L/∂q̇.",
                quote!(#rt::SVector<#real, #n>),
                Some(&n),
            ),
            method("energy", "The energy Σ q̇ ∂L/∂q̇ − L.", real.clone(), None),
        ]);
    }
    quote! {
        /// The declared starting values, for these parameters. Guesses are solved for where they can be.
        #[must_use]
        pub fn start(&self) -> #state {
            #rt::typed::start(self)
        }

        #(#methods)*

        /// The equations of motion. They display as text, and `complete()` is fit for a snapshot.
        #[must_use]
        pub fn equations() -> #rt::Equations {
            #rt::typed::equations(__leastaction::definition())
        }
    }
}

/// Everything that `model!` expands to. Without the generated module it is a stub with the same fields and
/// methods, so that one mistake in the model is not followed by more in the code that uses it.
pub(crate) fn items(
    core: &TokenStream,
    header: &Header,
    model: &Interface,
    spans: &[Span],
    module: Option<(TokenStream, Layout)>,
) -> TokenStream {
    let fields = |list, kind| {
        <[Located<Declaration>]>::iter(list)
            .map(move |declaration| Field::new(declaration, spans, kind))
    };
    let parameters: Vec<Field<'_>> = fields(&model.parameters, "parameter").collect();
    let variables: Vec<Field<'_>> = fields(&model.coordinates, "coordinate")
        .chain(model.coordinates.iter().map(|coordinate| Field::velocity(coordinate, spans)))
        .chain(fields(&model.states, "first-order variable"))
        .chain(fields(&model.discretes, "discrete variable"))
        .collect();
    let state = format_ident!("{}State", header.name, span = generated(header.name.span()));
    let (module, layout) = module.unwrap_or_else(|| stub(model));
    let structs = structs(header, &state, &parameters, &variables);
    let traits = traits(core, &header.name, &state, &parameters, &variables);
    let (name, methods) = (&header.name, methods(core, &state, model, &layout));
    let conditions = header.attributes_named(&["cfg"]);
    let warnings = warnings(header, model, spans);
    quote! {
        #structs
        #warnings

        #conditions
        // A model's `pi` has become its digits by now.
        #[allow(clippy::approx_constant)]
        const _: () = {
            // A module, so that none of the user's items is in scope.
            mod __leastaction {
                use ::core::option::Option::{None, Some};
                use #core::__private as rt;
                #module
            }

            #traits

            impl #name {
                #methods
            }
        };
    }
}

fn stub(model: &Interface) -> (TokenStream, Layout) {
    let module = quote! {
        pub(super) type Direct = ();
        pub(super) fn definition() -> &'static rt::Definition { ::core::unreachable!() }
    };
    let [n, first_order] = [&model.coordinates, &model.states]
        .map(|list| list.iter().map(|declaration| declaration.members()).sum());
    (module, Layout::new(Counts { nq: n, nv: n, first_order, ..Counts::default() }))
}

fn structs(
    header: &Header,
    state: &Ident,
    parameters: &[Field<'_>],
    variables: &[Field<'_>],
) -> TokenStream {
    let Header { attributes, visibility, name } = header;
    let [parameters, variables] =
        [parameters, variables].map(|fields| fields.iter().map(Field::definition));
    let undocumented = header.attributes_named(&["doc"]).is_empty();
    let doc = undocumented.then(|| quote!(#[doc = " A model; its fields are its parameters."]));
    let state_doc = format!(" The variables of a [`{name}`] at one instant.");
    let (derives, shared) = (derives(header), header.attributes_named(&["cfg", "allow", "derive"]));
    quote! {
        #doc
        #derives
        #(#attributes)*
        #visibility struct #name { #(#parameters),* }

        #[doc = #state_doc]
        #derives
        #shared
        #visibility struct #state { #(#variables),* }
    }
}

fn traits(
    core: &TokenStream,
    name: &Ident,
    state: &Ident,
    parameters: &[Field<'_>],
    variables: &[Field<'_>],
) -> TokenStream {
    let assigned = |field: &Field<'_>| {
        let (name, value) = (&field.name, field.default());
        quote!(#name: #value)
    };
    let (defaults, zeros) = (parameters.iter().map(assigned), variables.iter().map(assigned));
    let (write_parameters, write_values) = (copies(parameters, true), copies(variables, true));
    let read_values = copies(variables, false);
    quote! {
        #[automatically_derived]
        impl ::core::default::Default for #name {
            fn default() -> Self {
                Self { #(#defaults),* }
            }
        }

        #[automatically_derived]
        impl #core::Model for #name {
            type State = #state;

            #[inline]
            fn definition(&self) -> &#core::__private::Definition {
                __leastaction::definition()
            }

            #[inline]
            fn write_parameters(&self, out: &mut [::core::primitive::f64]) {
                #write_parameters
            }
        }

        #[automatically_derived]
        impl #core::State for #state {
            #[inline]
            fn from_values(values: &[::core::primitive::f64]) -> Self {
                let mut state = Self { #(#zeros),* };
                #read_values
                state
            }

            #[inline]
            fn write_values(&self, out: &mut [::core::primitive::f64]) {
                #write_values
            }
        }
    }
}
