//! From statements to a mechanism: names are resolved, loops unrolled, functions expanded and
//! vectors taken apart, and every mistake on the way is reported.

mod array;
mod builtin;
mod contact;
mod declaration;
mod drawing;
mod equation;
mod event;
mod expression;
mod history;
mod label;
mod names;
mod noise;
mod operators;
mod part;
mod physics;
mod probe;
mod quantity;
mod rigid;
mod robot;
mod rotation;
mod scope;
mod statement;
mod table;
mod value;
mod whole;

use std::borrow::Cow;

use leastaction_symbolic::{Expr, Graph};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::derive::{Derived, derive};
use crate::diagnostics::{Diagnostics, Site};
use crate::interface::Interface;
use crate::limits;
use crate::mechanism::Mechanism;
use crate::parse::syntax::Statement;
use crate::parse::token::{Token, written};
pub(crate) use declaration::NOT_FIELDS;
use quantity::{Needs, Quantity};
use scope::{Meaning, Scope};
pub(crate) use value::member_names;

/// A model after checking. With mistakes it is partial, and good only for a stub.
pub(crate) struct Checked {
    pub interface: Interface,
    pub mechanism: Mechanism,
    /// Absent if there are mistakes.
    pub derived: Option<Derived>,
    pub diagnostics: Diagnostics,
}

/// A value to capture, or to delay by a lag and with a value before the start.
type HistoryKey = (Expr, Option<(Expr, Option<Expr>)>);

/// A frame, and a name in it.
type Key<'a> = (usize, &'a str);

#[derive(Default)]
struct Checker<'a> {
    tokens: &'a [Token],
    diagnostics: Diagnostics,
    mechanism: Mechanism,
    interface: Interface,

    // Names.
    scope: Scope<'a>,
    declared: FxHashMap<Key<'a>, Site>,
    families: Vec<value::Family>,
    /// The family of each output, by its full name.
    outputs: FxHashMap<String, usize>,
    labels: FxHashMap<Key<'a>, label::Label>,
    broken_labels: FxHashSet<&'a str>,

    // Parts.
    uses: Vec<part::Uses>,
    /// The frame of each link and joint of a robot.
    elements: FxHashMap<Key<'a>, usize>,
    /// The place of each part, function and constant that an included file has declared, by its frame.
    included: FxHashSet<(usize, &'a str)>,
    /// The frame of the `use` at hand, or 0.
    instance: usize,
    /// For the frame of each `use`: how deep it lies, and how a message names it and those that led to it.
    contexts: FxHashMap<usize, (usize, String)>,

    // Symbols.
    quantities: FxHashMap<Expr, Quantity>,
    /// By node, once it has been asked for.
    needs: Vec<Option<Needs>>,
    toggles: FxHashSet<Expr>,
    remembered: FxHashMap<HistoryKey, Expr>,
    /// For each rotation.
    spins: Vec<rotation::Spin>,

    // What the rules for the whole model need.
    /// Where each variable is declared, is given its start by `init`, and has its equation.
    sites: FxHashMap<Expr, Site>,
    start_sites: FxHashMap<Expr, Site>,
    equations: FxHashMap<Expr, Site>,
    energy_site: Option<Site>,
    positions: Vec<physics::Point>,
    fields: Vec<physics::Point>,
    rigid: Vec<rigid::BodySites>,
    /// Other matrices that must be rotations, and where they are written.
    attitudes: Vec<(crate::vector::Matrix, (Site, String))>,
    /// Whether no mistake has hidden a variable, an inertia or a constraint.
    complete: bool,
    /// Whether no mistake has hidden an equation.
    equations_known: bool,

    // The statement at hand.
    reads: Vec<Cow<'a, str>>,
    origins: Vec<(Needs, Site)>,
    effects: Option<event::Effects>,
    in_requirement: bool,
    calls: Vec<Site>,

    // The limits.
    depth: usize,
    turns: usize,
    spent: usize,
    halted: bool,
}

/// Checks a model and derives its equations, since some mistakes show only then.
pub(crate) fn check(
    tokens: &[Token],
    statements: &[Statement],
    diagnostics: Diagnostics,
) -> Checked {
    let mechanism = Mechanism::new(&tokens[0].text);
    let mut checker = Checker {
        tokens,
        diagnostics,
        mechanism,
        complete: true,
        equations_known: true,
        ..Checker::default()
    };
    checker.quantities.insert(checker.mechanism.time, Quantity::Time);
    checker.quantities.insert(checker.mechanism.energy, Quantity::Energy);
    names::survey(statements, 0, &mut checker.declared);
    checker.statements(statements);
    checker.gather_outputs();
    checker.place_writes();
    let derived = checker.conclude().filter(|_| checker.diagnostics.is_empty());
    let Checker { interface, mechanism, diagnostics, .. } = checker;
    Checked { interface, mechanism, derived, diagnostics }
}

impl Checker<'_> {
    fn conclude(&mut self) -> Option<Derived> {
        self.spend(0, crate::parse::MODEL_NAME)?;
        self.check_whole();
        derive(&mut self.mechanism)
            .map_err(|errors| errors.iter().for_each(|error| self.explain(error)))
            .ok()
    }

    fn graph(&mut self) -> &mut Graph {
        &mut self.mechanism.graph
    }

    /// The source of a site, with the present value of each loop index in place of its name.
    fn text(&self, site: Site) -> String {
        written(&self.tokens[site.first..=site.last], |name| match self.scope.meaning(name) {
            Some(Meaning::Index(index)) => Some(index.to_string()),
            _ => None,
        })
    }

    /// The same as a name for a figure, an event or a constraint, which tells one use of a part from another.
    fn label_of(&self, site: Site) -> String {
        let (text, prefix) = (self.text(site), self.scope.full_name(self.instance, ""));
        match prefix.strip_suffix('.') {
            None => text,
            Some(_) if site.first == site.last => format!("{prefix}{text}"),
            Some(path) => format!("{text} in {path}"),
        }
    }

    /// A site that is kept to be blamed later.
    fn kept(&self, site: Site) -> Site {
        Site { instance: self.instance, ..site }
    }

    fn report(&mut self, site: Site, message: impl Into<String>) {
        // Past a limit, values are meaningless and so are the mistakes in them.
        if self.halted || self.mechanism.graph.is_exhausted() {
            return;
        }
        let context =
            self.calls.first().map(|&call| format!(" (in the call `{}`)", self.text(call)));
        let uses =
            self.contexts.get(&site.instance.max(self.instance)).map_or("", |known| &known.1);
        let message = message.into() + &context.unwrap_or_default() + uses;
        self.diagnostics.report(Site { instance: 0, ..site }, message);
    }

    fn fail<T>(&mut self, site: Site, message: impl Into<String>) -> Option<T> {
        self.report(site, message);
        None
    }

    /// Applies `check` to every item, even after one has failed.
    fn each<'i, I, T>(
        &mut self,
        items: &'i [I],
        mut check: impl FnMut(&mut Self, &'i I) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut results = Vec::with_capacity(items.len());
        for item in items {
            if let Some(result) = check(self, item) {
                results.push(result);
            }
        }
        (results.len() == items.len()).then_some(results)
    }

    /// Reports a limit, after which nothing more is checked.
    fn halt<T>(&mut self, site: Site, message: String) -> Option<T> {
        if !std::mem::replace(&mut self.halted, true) {
            self.diagnostics.report(site, message);
        }
        None
    }

    fn within_limit(&mut self, count: usize, limit: usize, what: &str, site: Site) -> Option<()> {
        if count > limit {
            return self.halt(site, format!("this is past the limit of {limit} {what}"));
        }
        Some(())
    }

    /// Counts work towards the limit on expansion.
    fn spend(&mut self, work: usize, site: Site) -> Option<()> {
        self.spent += work;
        if self.halted || self.mechanism.graph.is_exhausted() {
            return self.halt(site, whole::too_large());
        }
        let what = "operations, with loops unrolled and functions expanded";
        self.within_limit(self.spent, limits::EXPANSION, what, site)
    }
}

impl Default for Mechanism {
    fn default() -> Self {
        Self::new("")
    }
}
