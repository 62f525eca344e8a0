//! One declared name as a field of a struct, which may lie within the structs of parts.

use leastaction_runtime::Declaration;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote};

use crate::check::NOT_FIELDS;
use crate::interface::Located;

pub(super) struct Field<'a> {
    pub declaration: &'a Declaration,
    pub doc: String,
    pub span: Span,
}

impl<'a> Field<'a> {
    /// The fields of some declarations of one kind, such as `parameter`.
    pub fn all(list: &'a [Located<Declaration>], spans: &[Span], kind: &str) -> Vec<Self> {
        let field = |Located { item: declaration, site }: &'a Located<Declaration>| {
            let name = declaration.name.rsplit('.').next().unwrap_or_default();
            let doc = if declaration.doc.is_empty() {
                format!("The {kind} `{name}`.")
            } else {
                declaration.doc.to_string()
            };
            Self { declaration, doc, span: spans[site.first] }
        };
        list.iter().map(field).collect()
    }

    /// Its type, where one number has the type `number`. The run time's items are under `rt`.
    pub fn kind(&self, number: &TokenStream, rt: &TokenStream) -> TokenStream {
        let one = if self.declaration.rotation {
            quote!(#rt::UnitQuaternion<#number>)
        } else {
            number.clone()
        };
        self.filled(one)
    }

    /// An array of its shape, as a type or as a value.
    pub fn filled(&self, member: TokenStream) -> TokenStream {
        let sizes =
            self.declaration.shape.iter().rev().map(|&size| Literal::usize_unsuffixed(size));
        sizes.fold(member, |inner, size| quote!([#inner; #size]))
    }

    /// A parameter's default, or else zeros and identities.
    pub fn default(&self, rt: &TokenStream) -> TokenStream {
        match &*self.declaration.defaults {
            [] if self.declaration.rotation => self.filled(quote!(#rt::UnitQuaternion::identity())),
            [] => self.filled(nested(&[0.0], &[])),
            all @ [first, ..] if all.iter().all(|value| value == first) => {
                self.filled(nested(all, &[]))
            }
            all => nested(all, &self.declaration.shape),
        }
    }

    /// A statement that copies it from `place` to `out[first..]`, or else from `values[first..]` to `place`.
    pub fn copy(
        &self,
        place: &TokenStream,
        first: usize,
        is_writing: bool,
        rt: &TokenStream,
    ) -> TokenStream {
        let Declaration { shape, rotation, .. } = self.declaration;
        let end = first + self.declaration.members();
        let flattenings = shape
            .iter()
            .skip(1)
            .map(|_| if is_writing { quote!(as_flattened) } else { quote!(as_flattened_mut) });
        let flat = quote!(#place #(.#flattenings())*);
        match (rotation, shape.is_empty(), is_writing) {
            (false, true, true) => quote!(out[#first] = #place;),
            (false, true, false) => quote!(#place = values[#first];),
            (false, false, true) => quote!(out[#first..#end].copy_from_slice(&#flat[..]);),
            (false, false, false) => quote!(#flat.copy_from_slice(&values[#first..#end]);),
            (true, true, true) => {
                quote!(#rt::typed::write_rotations(&[#place], &mut out[#first..#end]);)
            }
            (true, false, true) => {
                quote!(#rt::typed::write_rotations(&#flat[..], &mut out[#first..#end]);)
            }
            (true, true, false) => {
                quote!(#rt::typed::read_rotations(::core::slice::from_mut(&mut #place), &values[#first..#end]);)
            }
            (true, false, false) => {
                quote!(#rt::typed::read_rotations(&mut #flat[..], &values[#first..#end]);)
            }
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
pub(super) fn generated(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// A field's name, raw if it is a keyword of any edition. Only an output can have a name that no field can.
pub(super) fn identifier(name: &str, span: Span) -> Ident {
    let span = generated(span);
    if NOT_FIELDS.contains(&name) {
        return Ident::new(&format!("_{}_", name.trim_start_matches('$')), span);
    }
    let plain = Ident::new(name, span);
    let is_keyword = name == "gen" || syn::parse2::<Ident>(plain.to_token_stream()).is_err();
    if is_keyword { Ident::new_raw(name, span) } else { plain }
}
