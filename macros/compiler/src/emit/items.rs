//! The two structs that a user sees, and their methods.

use leastaction_runtime::{Counts, Description, Layout, Role};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::field::{Field, generated};
use super::kernels::direct_types;
use super::record::{Record, Style};
use super::{Library, control};
use crate::diagnostics::Mistake;
use crate::interface::Interface;
use crate::parse::Header;
use crate::parse::token::TokenList;

/// Each warning as the use of a deprecated constant, which is how a macro warns in stable Rust.
fn warnings(header: &Header, model: &Interface, tokens: &TokenList) -> TokenStream {
    let attributes = header.attributes_named(&["cfg", "allow"]);
    let warning = |warning: &Mistake| {
        let (used, message) = (
            Ident::new("DOUBTFUL_MODEL", tokens.spans[warning.site.first]),
            tokens.message(warning),
        );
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

fn methods(
    (core, library): (&TokenStream, Library),
    state: &Ident,
    model: &Interface,
    layout: &Layout,
) -> TokenStream {
    let rt = quote!(#core::__private);
    let real = quote!(::core::primitive::f64);
    let [held, d, n] =
        [library.room(layout), layout.dimension, layout.nv].map(Literal::usize_unsuffixed);
    let n = n.into_token_stream();
    let method = |name: &str, doc: &str, result: TokenStream, last: Option<&TokenStream>| {
        let name = Ident::new(name, Span::call_site());
        quote! {
            #[doc = #doc]
            #[inline]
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
            Some(&quote!(__leastaction::DirectDerivative)),
        ),
        method(
            "jacobian",
            "The exact derivative of that rate by the state vector.",
            quote!(#rt::SMatrix<#real, #d, #d>),
            Some(&quote!(__leastaction::DirectJacobian)),
        ),
    ];
    if !model.coordinates.is_empty() {
        methods.extend([
            method(
                "mass_matrix",
                "M, in M q̈ = f.",
                quote!(#rt::SMatrix<#real, #n, #n>),
                Some(&quote!(#n, __leastaction::DirectMassMatrix)),
            ),
            method(
                "forcing",
                "f, in M q̈ = f, without the forces of constraint.",
                quote!(#rt::SVector<#real, #n>),
                Some(&quote!(#n, __leastaction::DirectForcing)),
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
    let (sizes, equations) = match library {
        Library::Bare => (quote!(::<_, #held>), quote!()),
        Library::Standard => (
            quote!(),
            quote! {
                /// The equations of motion. They display as text, and `complete()` is fit for a snapshot.
                #[must_use]
                pub fn equations() -> #rt::Equations {
                    #rt::typed::equations(__leastaction::definition())
                }
            },
        ),
    };
    quote! {
        /// The declared starting values, for these parameters. Guesses are solved for where they can be.
        #[must_use]
        pub fn start(&self) -> #state {
            #rt::typed::start #sizes (self)
        }

        #(#methods)*

        #equations
    }
}

/// Everything that `model!` expands to. Without the generated module it is a stub with the same fields and
/// methods, so that one mistake in the model is not followed by more in the code that uses it.
pub(crate) fn items(
    (core, library): (&TokenStream, Library),
    header: &Header,
    model: &Interface,
    tokens: &TokenList,
    module: Option<(TokenStream, &Description)>,
) -> TokenStream {
    let (name, spans, rt) = (&header.name, &tokens.spans[..], &quote!(#core::__private));
    let state = format_ident!("{}State", name, span = generated(name.span()));
    let (velocities, parameters) =
        (model.velocities(), Field::all(&model.parameters, spans, "parameter"));
    let variables = [
        (&model.coordinates, "coordinate"),
        (&velocities, "velocity"),
        (&model.states, "first-order variable"),
        (&model.discretes, "discrete variable"),
    ];
    let variables: Vec<Field<'_>> =
        variables.into_iter().flat_map(|(list, kind)| Field::all(list, spans, kind)).collect();
    let (derives, shared) = (derives(header), header.attributes_named(&["cfg", "allow", "derive"]));
    let (visibility, mut taken) =
        (&header.visibility, vec![state.to_string(), format!("{name}Outputs")]);
    let records = [(&parameters, "", "parameters"), (&variables, "State", "variables")].map(
        |(fields, suffix, contents)| {
            let (head, number) =
                (quote!(#derives #shared #visibility), quote!(::core::primitive::f64));
            let affixes = [format_ident!("{}", name).to_string(), suffix.into()];
            let style = Style { head, generics: quote!(), number, rt, affixes, contents };
            Record::new(fields, model, style, &mut taken, &|field| field.default(rt))
        },
    );

    let is_smooth = module.as_ref().is_none_or(|(_, description)| control::is_smooth(description));
    let (module, layout, has_jacobian) = match module {
        Some((module, description)) => {
            let has_jacobian =
                description.kernels.iter().any(|kernel| kernel.0 == Role::OutputProduct);
            (module, description.layout(), has_jacobian)
        }
        None => stub(model),
    };
    let (structs, traits) =
        (structs(header, &state, &records), traits(core, name, &state, &records));
    let has_jacobian = has_jacobian && library == Library::Standard;
    let control =
        control::traits((core, library), (name, &state), (model, spans), &layout, has_jacobian);
    let stepping = is_smooth.then(|| control::fixed_step(core, (name, &state), model, &layout));
    let (methods, warnings) =
        (methods((core, library), &state, model, &layout), warnings(header, model, tokens));
    let conditions = header.attributes_named(&["cfg"]);
    let bare_lints = (library == Library::Bare).then(|| quote!(, clippy::all));
    let files = tokens.files.iter().map(|file| file.path.to_string_lossy());
    quote! {
        #structs
        #warnings

        #conditions
        // A model's `pi` has become its digits by now.
        #[allow(clippy::approx_constant #bare_lints)]
        const _: () = {
            // These tell Cargo to build the crate again when a file changes.
            #(const _: &[::core::primitive::u8] = ::core::include_bytes!(#files);)*

            // A module, so that none of the user's items is in scope.
            mod __leastaction {
                use ::core::option::Option::{None, Some};
                use #core::__private as rt;
                #module
            }

            #traits
            #control
            #stepping

            impl #name {
                #methods
            }
        };
    }
}

/// The module of a model with mistakes, its sizes, and whether its outputs would have a Jacobian.
fn stub(model: &Interface) -> (TokenStream, Layout, bool) {
    let direct: TokenStream = direct_types(|_| None).parse().expect("they are Rust");
    let module = quote! {
        #direct
        pub(super) type InverseDynamics = ();
        pub(super) type OutputCoefficients = ();
        pub(super) type OutputProduct = ();
        pub(super) fn definition() -> &'static rt::Definition { ::core::unreachable!() }
    };
    let [nq, nv, first_order] = [&model.coordinates, &model.velocities(), &model.states]
        .map(|list| list.iter().map(|declaration| declaration.members()).sum());
    (module, Layout::new(Counts { nq, nv, first_order, ..Counts::default() }), nv > 0)
}

fn structs(header: &Header, state: &Ident, records: &[Record<'_>; 2]) -> TokenStream {
    let Header { attributes, visibility, name } = header;
    let [parameters, variables] = records.each_ref().map(|record| &record.definition);
    let parts = records.iter().map(|record| &record.parts);
    let undocumented = header.attributes_named(&["doc"]).is_empty();
    let doc = undocumented.then(|| quote!(#[doc = " A model; its fields are its parameters."]));
    let state_doc = format!(" The variables of a [`{name}`] at one instant.");
    let (derives, shared) = (derives(header), header.attributes_named(&["cfg", "allow", "derive"]));
    quote! {
        #doc
        #derives
        #(#attributes)*
        #visibility struct #name { #parameters }

        #[doc = #state_doc]
        #derives
        #shared
        #visibility struct #state { #variables }

        #(#parts)*
    }
}

fn traits(
    core: &TokenStream,
    name: &Ident,
    state: &Ident,
    [parameters, variables]: &[Record<'_>; 2],
) -> TokenStream {
    let (defaults, zeros) = (&parameters.value, &variables.value);
    let [write_parameters, write_values] =
        [parameters, variables].map(|record| record.copies(&quote!(self), true));
    let read_values = variables.copies(&quote!(state), false);
    quote! {
        #[automatically_derived]
        impl ::core::default::Default for #name {
            fn default() -> Self {
                Self { #defaults }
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
                let mut state = Self { #zeros };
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
