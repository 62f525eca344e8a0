//! What a model shows of itself: names, documents and labels. Its mathematics is the `Mechanism`,
//! whose lists are in the same order.

use leastaction_runtime::{Declaration, EventRule, Figure, Requirement};

use crate::diagnostics::{Mistake, Site};
use crate::parse::syntax::Name;

#[derive(Debug, Default)]
pub(crate) struct Interface {
    pub parameters: Vec<Located<Declaration>>,
    pub coordinates: Vec<Located<Declaration>>,
    pub states: Vec<Located<Declaration>>,
    pub discretes: Vec<Located<Declaration>>,
    pub outputs: Vec<Located<Declaration>>,
    pub requirements: Vec<Requirement>,
    pub constraints: Vec<Located<String>>,
    pub events: Vec<Located<EventRule>>,
    pub captures: Vec<Located<String>>,
    pub delays: Vec<Located<String>>,
    pub figures: Vec<Figure>,
    pub dimensions: usize,
    pub dependencies: Dependencies,
    /// What is probably a mistake, and does not stop the model from compiling.
    pub warnings: Vec<Mistake>,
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

/// A part of the description, and where it is written.
#[derive(Clone, Debug)]
pub(crate) struct Located<T> {
    pub item: T,
    pub site: Site,
}

impl<T> std::ops::Deref for Located<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.item
    }
}

impl Located<Declaration> {
    /// A name with this shape, and no markings.
    pub fn plain(name: &Name, doc: &str, shape: Vec<usize>) -> Self {
        let (text, doc, shape) = (name.text.clone().into(), doc.to_owned().into(), shape.into());
        let item = Declaration { name: text, doc, shape, ..Declaration::default() };
        Self { item, site: name.site }
    }

    /// The name of a coordinate's velocity.
    pub fn velocity(&self) -> String {
        format!("{}_dot", self.name)
    }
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
