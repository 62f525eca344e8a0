//! Fields with dotted names, as structs within structs.
//!
//! A family of parts is an array. One whose members differ, or that has gaps, is a tuple struct.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;
use rustc_hash::FxHashMap;

use super::field::{Field, generated, identifier};
use crate::interface::Interface;

/// What a name or a subscript leads to.
enum Node {
    /// A field, by its place in the list.
    Leaf(usize),
    /// The members of a part, each under its name; or those of a family, with an empty name.
    Branch(Vec<(String, Node)>),
    /// A subscript that is not used.
    Gap,
}

impl Node {
    fn child(&mut self, name: &str, index: Option<usize>) -> Option<&mut Self> {
        if let Self::Gap = self {
            *self = Self::Branch(Vec::new());
        }
        let Self::Branch(members) = self else { return None };
        // The fields of one part come together, so the last is nearly always the one.
        let place = index.or_else(|| members.iter().rposition(|member| member.0 == name));
        let place = place.unwrap_or(members.len());
        members.resize_with(members.len().max(place + 1), || (name.into(), Self::Gap));
        Some(&mut members[place].1)
    }

    fn insert(&mut self, name: &str, leaf: usize) -> Option<()> {
        let mut node = self;
        for step in name.split(['.', '[']) {
            let index = step.strip_suffix(']').and_then(|index| index.parse().ok());
            node = node.child(if index.is_some() { "" } else { step }, index)?;
        }
        *node = Self::Leaf(leaf);
        Some(())
    }
}

/// How the structs of a record are written.
pub(super) struct Style<'a> {
    /// What goes before `struct`.
    pub head: TokenStream,
    /// Their generic parameters, if any.
    pub generics: TokenStream,
    /// The type of one number, and the path of the run time's items.
    pub number: TokenStream,
    pub rt: &'a TokenStream,
    /// What their names begin and end with, and what they hold, for their doc comments.
    pub affixes: [String; 2],
    pub contents: &'static str,
}

/// One struct, with those of its parts.
pub(super) struct Record<'a> {
    fields: &'a [Field<'a>],
    model: &'a Interface,
    style: Style<'a>,
    /// The name of each inner struct, by its kind of part and its members.
    names: FxHashMap<String, Ident>,
    /// The definitions of the inner structs.
    pub parts: TokenStream,
    /// Its own fields, as they are defined and as they are given values.
    pub definition: TokenStream,
    pub value: TokenStream,
    /// For each field, the steps that lead to it, as in `.leg[0].a`.
    paths: Vec<TokenStream>,
}

/// The type of a node and an expression for it.
struct Built {
    kind: TokenStream,
    value: TokenStream,
    /// Each field within it, and the steps that lead there.
    paths: Vec<(usize, TokenStream)>,
}

impl<'a> Record<'a> {
    /// `value` gives an expression for each field. `taken` has the names of the structs so far.
    pub fn new(
        fields: &'a [Field<'a>],
        model: &'a Interface,
        style: Style<'a>,
        taken: &mut Vec<String>,
        value: &dyn Fn(&Field<'_>) -> TokenStream,
    ) -> Self {
        let mut root = Node::Branch(Vec::new());
        fields
            .iter()
            .enumerate()
            .for_each(|(leaf, field)| _ = root.insert(&field.declaration.name, leaf));
        let (parts, paths) = (TokenStream::new(), vec![TokenStream::new(); fields.len()]);
        let (definition, names) = (TokenStream::new(), FxHashMap::default());
        let mut record = Self {
            fields,
            model,
            style,
            names,
            parts,
            definition,
            value: TokenStream::new(),
            paths,
        };
        let Node::Branch(members) = root else { return record };
        let built = record.members(&members, "", taken, value);
        built.paths.into_iter().for_each(|(leaf, path)| record.paths[leaf] = path);
        Self { definition: built.kind, value: built.value, ..record }
    }

    /// Statements that copy each field of `owner` to the slice `out`, or from `values` to the fields.
    pub fn copies(&self, owner: &TokenStream, is_writing: bool) -> TokenStream {
        let mut end = 0;
        let copy = |(field, path): (&Field<'_>, &TokenStream)| {
            let first = end;
            end += field.declaration.members();
            // In a model with mistakes, a name may have been given twice.
            (!path.is_empty())
                .then(|| field.copy(&quote!(#owner #path), first, is_writing, self.style.rt))
        };
        self.fields.iter().zip(&self.paths).filter_map(copy).collect()
    }

    fn build(
        &mut self,
        node: &Node,
        path: &str,
        taken: &mut Vec<String>,
        value: &dyn Fn(&Field<'_>) -> TokenStream,
    ) -> Built {
        let members = match node {
            Node::Gap => return Built { kind: quote!(()), value: quote!(()), paths: Vec::new() },
            &Node::Leaf(leaf) => {
                let (field, Style { number, rt, .. }) = (&self.fields[leaf], &self.style);
                return Built {
                    kind: field.kind(number, rt),
                    value: value(field),
                    paths: vec![(leaf, quote!())],
                };
            }
            Node::Branch(members) => members,
        };
        let generics = self.style.generics.clone();
        if members.iter().all(|member| !member.0.is_empty()) {
            let Built { kind, value, paths } =
                self.members(members, &format!("{path}."), taken, value);
            let instance = self.model.instances.iter().find(|each| each.path == path);
            let name =
                self.declare(instance.map_or("Part", |each| &each.kind), quote!({ #kind }), taken);
            return Built { kind: quote!(#name #generics), value: quote!(#name { #value }), paths };
        }
        let build = |(index, member): (usize, &(String, Node))| {
            self.build(&member.1, &format!("{path}[{index}]"), taken, value)
        };
        let built: Vec<Built> = members.iter().enumerate().map(build).collect();
        let first = built[0].kind.to_string();
        let is_array = built.iter().all(|each| each.kind.to_string() == first);
        let step = |(index, each): (usize, &Built)| {
            let index = Literal::usize_unsuffixed(index);
            let step = if is_array { quote!([#index]) } else { quote!(.#index) };
            Vec::from_iter(each.paths.iter().map(|(leaf, rest)| (*leaf, quote!(#step #rest))))
        };
        let paths = built.iter().enumerate().flat_map(step).collect();
        let (kinds, values): (Vec<_>, Vec<_>) =
            built.into_iter().map(|each| (each.kind, each.value)).unzip();
        if is_array {
            let (kind, length) = (&kinds[0], Literal::usize_unsuffixed(kinds.len()));
            return Built { kind: quote!([#kind; #length]), value: quote!([#(#values),*]), paths };
        }
        let name = self.declare("Family", quote!((#(pub #kinds),*);), taken);
        Built { kind: quote!(#name #generics), value: quote!(#name(#(#values),*)), paths }
    }

    /// The named members of a struct. Its `kind` is their definitions.
    fn members(
        &mut self,
        members: &[(String, Node)],
        prefix: &str,
        taken: &mut Vec<String>,
        value: &dyn Fn(&Field<'_>) -> TokenStream,
    ) -> Built {
        let mut whole = Built { kind: quote!(), value: quote!(), paths: Vec::new() };
        for (name, node) in members.iter().filter(|member| !member.0.is_empty()) {
            let path = format!("{prefix}{name}");
            let Built { kind, value, paths } = self.build(node, &path, taken, value);
            let (doc, span) = match node {
                &Node::Leaf(leaf) => (self.fields[leaf].doc.clone(), self.fields[leaf].span),
                _ => {
                    let own = self
                        .model
                        .instances
                        .iter()
                        .find(|each| each.path == path && !each.doc.is_empty());
                    (
                        own.map_or_else(|| format!("The part `{name}`."), |each| each.doc.clone()),
                        Span::call_site(),
                    )
                }
            };
            // rustdoc takes the least indentation of all lines to be the margin.
            let (name, lines) =
                (identifier(name, span), doc.lines().map(|line| format!(" {line}")));
            whole.kind.extend(quote!(#(#[doc = #lines])* pub #name: #kind,));
            whole.value.extend(quote!(#name: #value,));
            whole.paths.extend(paths.into_iter().map(|(leaf, rest)| (leaf, quote!(.#name #rest))));
        }
        whole
    }

    /// The name of the struct for a kind of part with this body, which is defined if it is new.
    fn declare(&mut self, kind: &str, body: TokenStream, taken: &mut Vec<String>) -> Ident {
        let Style { head, generics, affixes: [prefix, suffix], contents, .. } = &self.style;
        let define = || {
            let numbered = (1..).map(|number| match number {
                1 => format!("{prefix}{kind}{suffix}"),
                _ => format!("{prefix}{kind}{number}{suffix}"),
            });
            let name = numbered.into_iter().find(|name| !taken.contains(name)).unwrap_or_default();
            let (ident, doc) = (
                Ident::new(&name, generated(Span::call_site())),
                format!(" The {contents} of a part."),
            );
            taken.push(name);
            self.parts.extend(quote!(#[doc = #doc] #head struct #ident #generics #body));
            ident
        };
        self.names.entry(format!("{kind} {body}")).or_insert_with(define).clone()
    }
}
