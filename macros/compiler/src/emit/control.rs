//! The traits through which a controller calls a model.

use leastaction_runtime::instruction::Bank;
use leastaction_runtime::{Description, Layout, Role, Trigger};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

use super::Library;
use super::field::Field;
use super::record::{Record, Style};
use crate::interface::Interface;
use crate::limits;

/// The implementations of those that apply. `has_jacobian` says whether the outputs have been differentiated.
pub(super) fn traits(
    (core, library): (&TokenStream, Library),
    (name, state): (&Ident, &Ident),
    (model, spans): (&Interface, &[Span]),
    layout: &Layout,
    has_jacobian: bool,
) -> TokenStream {
    let (rt, real) = (quote!(#core::__private), quote!(::core::primitive::f64));
    let outputs = model.outputs.iter().map(|output| output.members()).sum();
    let [held, d, n, m] =
        [library.room(layout), layout.dimension, layout.nv, outputs].map(Literal::usize_unsuffixed);
    let mut traits = TokenStream::new();
    if layout.nv > 0 {
        traits.extend(quote! {
            #[automatically_derived]
            impl #core::control::InverseDynamics<#n> for #name {
                #[inline]
                fn inverse_dynamics(&self, t: #real, state: &#state, accelerations: &[#real; #n]) -> #rt::SVector<#real, #n> {
                    #rt::typed::inverse_dynamics::<_, #held, #d, #n, __leastaction::InverseDynamics>(self, t, state, accelerations)
                }
            }
        });
    }
    if !(1..=limits::NAMES).contains(&model.outputs.len()) {
        return traits;
    }
    // These structs can be named only through the trait, so their names cannot clash with a user's.
    let head = quote!(#[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug, ::core::cmp::PartialEq)] pub);
    let affixes = [quote::format_ident!("{}", name).to_string(), "Outputs".into()];
    let style = Style {
        head: head.clone(),
        generics: quote!(<T>),
        number: quote!(T),
        rt: &rt,
        affixes,
        contents: "outputs",
    };
    let (fields, values) = (
        Field::all(&model.outputs, spans, "output"),
        quote::format_ident!("{}Outputs", name, span = Span::call_site()),
    );
    let mut taken = vec![name.to_string(), state.to_string(), values.to_string()];
    let record =
        Record::new(&fields, model, style, &mut taken, &|field| field.filled(quote!(values[0])));
    let (Record { parts, definition, value, .. }, copies) =
        (&record, record.copies(&quote!(named), false));
    traits.extend(quote! {
        #parts

        #head struct #values<T> { #definition }

        #[automatically_derived]
        impl #core::control::Outputs for #name {
            type Named<T> = #values<T>;

            #[inline]
            fn outputs(&self, t: #real, state: &#state) -> #values<#real> {
                <Self as #core::control::Outputs>::named(&#rt::typed::outputs::<_, #held, #d, #m>(self, t, state))
            }

            #[inline]
            fn named<T: ::core::marker::Copy>(values: &[T]) -> #values<T> {
                let mut named = #values { #value };
                #copies
                named
            }
        }
    });
    if has_jacobian {
        traits.extend(quote! {
            #[automatically_derived]
            impl #core::control::OutputJacobian<#n> for #name {
                #[inline]
                fn output_jacobian<const ROWS: ::core::primitive::usize>(
                    &self,
                    t: #real,
                    state: &#state,
                    rows: impl ::core::ops::FnOnce(#values<#core::control::Row>) -> [#core::control::Row; ROWS],
                ) -> #rt::SMatrix<#real, ROWS, #n> {
                    #rt::typed::output_jacobian::<_, __leastaction::OutputCoefficients, __leastaction::OutputProduct, #held, #d, #n, #m, ROWS>(self, t, state, rows)
                }
            }
        });
    }
    traits
}

/// Whether ẋ is a function of the time and the state, and is all that moves the model.
pub(super) fn is_smooth(model: &Description) -> bool {
    let captured = model.layout().captured;
    let reads_start = |(role, tape): &(Role, leastaction_runtime::Tape)| {
        *role == Role::Derivative && tape.loads_any(Bank::Held, &captured)
    };
    model.events.iter().all(|event| event.trigger == Trigger::Table)
        && model.delays.is_empty()
        && model.noises.names.is_empty()
        && !model.kernels.iter().any(reads_start)
}

/// The implementation of `FixedStep`.
pub(super) fn fixed_step(
    core: &TokenStream,
    (name, state): (&Ident, &Ident),
    model: &Interface,
    layout: &Layout,
) -> TokenStream {
    let (real, mut rotations, mut next) = (quote!(::core::primitive::f64), Vec::new(), 0);
    for coordinate in &model.coordinates {
        let places = next..next + coordinate.members();
        next = places.end;
        rotations.extend(places.step_by(4).filter(|_| coordinate.rotation));
    }
    let [variables, d] = [layout.variables(), layout.dimension].map(Literal::usize_unsuffixed);
    quote! {
        #[automatically_derived]
        impl #core::control::FixedStep for #name {
            #[inline]
            fn rk4_step(&self, t: #real, state: &#state, step: #real) -> #state {
                #core::__private::rk4_step::<_, #variables, #d>(|t, state| self.derivative(t, state), t, state, step, &[#(#rotations),*])
            }
        }
    }
}
