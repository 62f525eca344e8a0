//! What a model shows of itself: names, documents and labels. Its mathematics is the `Mechanism`,
//! whose lists are in the same order.

use crate::diagnostics::Site;

#[derive(Debug, Default)]
pub(crate) struct Interface {
    pub parameters: Vec<Declaration>,
    pub coordinates: Vec<Declaration>,
    pub states: Vec<Declaration>,
    pub discretes: Vec<Declaration>,
    pub outputs: Vec<Declaration>,
    pub requirements: Vec<Requirement>,
    pub constraints: Vec<Labelled>,
    pub events: Vec<EventRule>,
    pub captures: Vec<Labelled>,
    pub delays: Vec<Labelled>,
    pub figures: Vec<Figure>,
    pub dimensions: usize,
    pub dependencies: Dependencies,
}

impl Interface {
    /// How many parameters and variables are declared, counting a family once.
    pub fn names(&self) -> usize {
        [&self.parameters, &self.coordinates, &self.states, &self.discretes]
            .map(Vec::len)
            .iter()
            .sum()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Declaration {
    pub name: String,
    pub site: Site,
    pub doc: String,
    pub shape: Vec<usize>,
    pub defaults: Vec<f64>,
    pub angle: bool,
    pub guess: bool,
    pub hint: Option<Hint>,
}

impl Declaration {
    pub fn members(&self) -> usize {
        self.shape.iter().product()
    }

    /// The name of a coordinate's velocity.
    pub fn velocity(&self) -> String {
        format!("{}_dot", self.name)
    }
}

/// How many numbers these declare.
pub(crate) fn members(declarations: &[Declaration]) -> usize {
    declarations.iter().map(Declaration::members).sum()
}

/// Prints with `{:?}` as the run time's type of the same name, as do the other enums here.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hint {
    Slider(f64, f64),
    Toggle,
}

#[derive(Debug)]
pub(crate) struct Requirement {
    pub text: String,
    pub reads: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Labelled {
    pub label: String,
    pub site: Site,
}

#[derive(Debug)]
pub(crate) struct EventRule {
    pub label: String,
    pub site: Site,
    pub trigger: Trigger,
    /// Indices into the state followed by the discrete variables.
    pub writes: Vec<usize>,
    pub stops: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Trigger {
    When { strict: bool },
    Every,
    Contact,
}

#[derive(Debug)]
pub(crate) struct Figure {
    pub shape: Shape,
    pub label: String,
    pub color: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    Mass,
    Body,
    Rod,
    Spring,
    Line,
    Circle,
}

/// Each named quantity with the names that it reads, both in the order of their first mention.
#[derive(Debug, Default)]
pub(crate) struct Dependencies {
    pub entries: Vec<(String, Vec<String>)>,
    places: rustc_hash::FxHashMap<String, usize>,
    known: rustc_hash::FxHashSet<(usize, String)>,
}

impl Dependencies {
    pub fn add<T: AsRef<str>>(&mut self, name: &str, reads: impl IntoIterator<Item = T>) {
        let place = *self.places.entry(name.into()).or_insert(self.entries.len());
        if place == self.entries.len() {
            self.entries.push((name.into(), Vec::new()));
        }
        for read in reads {
            if read.as_ref() != name && self.known.insert((place, read.as_ref().into())) {
                self.entries[place].1.push(read.as_ref().into());
            }
        }
    }
}
