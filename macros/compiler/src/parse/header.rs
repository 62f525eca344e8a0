//! What surrounds the statements: attributes, visibility, `struct` and the name. This part is
//! ordinary Rust, so syn reads it.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Lit, Meta, Path, Token, Visibility};

use super::attribute::append_doc;
use crate::limits;

pub(crate) struct Header {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
}

impl Header {
    /// Splits a declaration into its header and its body.
    pub fn split(input: TokenStream) -> syn::Result<(Self, Group)> {
        let mut trees: Vec<TokenTree> = input.into_iter().collect();
        let is_body = |tree: &TokenTree| matches!(tree, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
        let place = trees.iter().position(is_body).unwrap_or(trees.len());
        let mut rest = trees.split_off(place).into_iter();
        let Some(TokenTree::Group(body)) = rest.next() else {
            let span = trees.first().map_or_else(Span::call_site, TokenTree::span);
            return Err(syn::Error::new(span, "a model is written `pub struct Name { … }`"));
        };
        if let Some(extra) = rest.next() {
            let message = "one `model!` holds one model, and nothing follows its closing brace";
            return Err(syn::Error::new(extra.span(), message));
        }
        refuse_depth(&trees)?;
        let header = (|input: ParseStream| {
            let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
            input.parse::<Token![struct]>()?;
            let name = input.parse()?;
            if !input.is_empty() {
                return Err(input.error("expected `{`: a model takes no generic parameters"));
            }
            Ok(Self { attributes, visibility, name })
        })
        .parse2(trees.into_iter().collect())?;
        Ok((header, body))
    }

    /// Those of its attributes that have one of these names.
    pub fn attributes_named(&self, names: &[&str]) -> TokenStream {
        let is_named =
            |attribute: &&Attribute| names.iter().any(|name| attribute.path().is_ident(name));
        self.attributes.iter().filter(is_named).map(ToTokens::to_token_stream).collect()
    }

    /// The traits that it derives, by the last part of each path.
    pub fn derived(&self) -> Vec<String> {
        let derives =
            self.attributes.iter().filter(|attribute| attribute.path().is_ident("derive"));
        let paths = derives
            .flat_map(|list| list.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated))
            .flatten();
        paths.filter_map(|path| Some(path.segments.last()?.ident.to_string())).collect()
    }

    /// The doc comment, so far as it is literal text.
    pub fn doc(&self) -> String {
        let mut doc = String::new();
        for attribute in &self.attributes {
            if let Meta::NameValue(pair) = &attribute.meta
                && pair.path.is_ident("doc")
                && let Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) = ungrouped(&pair.value)
            {
                append_doc(&mut doc, &line.value());
            }
        }
        doc
    }
}

fn ungrouped(mut value: &Expr) -> &Expr {
    while let Expr::Group(group) = value {
        value = &group.expr;
    }
    value
}

/// syn recurses on brackets and on prefix operators, so it is given only a modest number of both.
fn refuse_depth(trees: &[TokenTree]) -> syn::Result<()> {
    for tree in trees {
        let (mut pending, mut marks) = (vec![tree.clone()], 0);
        while let Some(next) = pending.pop() {
            match next {
                TokenTree::Group(group) => pending.extend(group.stream()),
                TokenTree::Punct(mark) if !matches!(mark.as_char(), ',' | ':') => {}
                _ => continue,
            }
            marks += 1;
            if marks > limits::ATTRIBUTE {
                let limit = limits::ATTRIBUTE;
                let message = format!("this is past the limit of {limit} brackets and operators");
                return Err(syn::Error::new(tree.span(), message));
            }
        }
    }
    Ok(())
}
